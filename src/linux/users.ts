import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Socket } from "node:net";
import { orNothing } from "../base/errors.ts";
import { libc } from "./libc.ts";

const SOL_SOCKET = 1;
const SO_PEERCRED = 17;
const PR_SET_DUMPABLE = 4;

/** The process and the user at the other end of a Unix socket, by the kernel's word. */
export function peerOf(socket: Socket): { pid?: number; uid?: number } {
  const fd = (socket as Socket & { _handle?: { fd?: number } })._handle?.fd ?? -1;
  const credentials = new Uint32Array(3); // struct ucred: pid, uid, gid
  const size = new Uint32Array([credentials.byteLength]);
  return libc.getsockopt(fd, SOL_SOCKET, SO_PEERCRED, credentials, size) === 0
    ? { pid: credentials[0], uid: credentials[1] }
    : {};
}

/** Reads /etc/passwd itself, since `getpwuid` may block on a directory server. */
export async function userName(uid: number | undefined): Promise<string> {
  const passwd = await readFile("/etc/passwd", "utf8").catch(() => "");
  return nameIn(passwd, uid) ?? `uid ${uid ?? "unknown"}`;
}

export function groupName(gid: number): string | undefined {
  return orNothing(() => nameIn(readFileSync("/etc/group", "utf8"), gid));
}

/** /etc/passwd and /etc/group both have the name first, and the number third. */
function nameIn(file: string, id: number | undefined): string | undefined {
  const entries = file.split("\n").map((line) => line.split(":"));
  return entries.find((fields) => fields[2] === String(id))?.[0];
}

export function becomeUser(uid: number, gid: number, groups: number[]): void {
  process.setgroups?.([gid, ...groups]);
  process.setgid?.(gid);
  process.setuid?.(uid);
  // Otherwise its own /proc entries stay root's, and a skill's process can't be started from /proc/PID/exe.
  libc.prctl(PR_SET_DUMPABLE, 1, 0, 0, 0);
}
