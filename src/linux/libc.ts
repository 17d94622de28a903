import { dlopen, read } from "bun:ffi";
import { getSystemErrorName } from "node:util";

const SIGNATURES = {
  __errno_location: { args: [], returns: "ptr" },
  adjtimex: { args: ["ptr"], returns: "i32" },
  dup: { args: ["i32"], returns: "i32" },
  dup2: { args: ["i32", "i32"], returns: "i32" },
  flock: { args: ["i32", "i32"], returns: "i32" },
  getsockopt: { args: ["i32", "i32", "i32", "ptr", "ptr"], returns: "i32" },
  // Variadic in C. On x64 and arm64 Linux, a fixed third argument is passed the same way.
  ioctl: { args: ["i32", "u64", "ptr"], returns: "i32" },
  memfd_create: { args: ["ptr", "u32"], returns: "i32" },
  posix_fadvise: { args: ["i32", "i64", "i64", "i32"], returns: "i32" },
  prctl: { args: ["i32", "u64", "u64", "u64", "u64"], returns: "i32" },
  sendto: { args: ["i32", "ptr", "u64", "i32", "ptr", "u32"], returns: "i64" },
  socket: { args: ["i32", "i32", "i32"], returns: "i32" },
  tcflush: { args: ["i32", "i32"], returns: "i32" },
} as const;

export const libc = dlopen("libc.so.6", SIGNATURES).symbols;

const errno = libc.__errno_location();

/** Throws an error with a `code` such as `ENOTTY`, as `node:fs` does. */
export function ioctl(fd: number, request: number, argument: NodeJS.TypedArray | null = null): void {
  if (libc.ioctl(fd, request, argument) >= 0) return;
  const code = errno ? getSystemErrorName(-read.i32(errno)) : "EIO";
  throw Object.assign(new Error(`${code}: ioctl 0x${request.toString(16)} failed`), { code });
}

const POSIX_FADV_DONTNEED = 4;

/** Has the kernel forget its copy of what the disk has of this file. */
export function dropFromCache(fd: number): void {
  libc.posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}
