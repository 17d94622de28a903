import { close, closeSync, constants, open, openSync, writeSync } from "node:fs";
import { promisify } from "node:util";
import { systemCode } from "../base/errors.ts";
import { libc } from "./libc.ts";

const WRITE_RETRY_MS = { first: 2, most: 100 };
const O_CLOEXEC = 0o2000000;

/**
 * A non-blocking descriptor of a device, on the event loop.
 * `Bun.file(fd).writer()` and `tty.ReadStream` are no use here: both make it block.
 */
export class Descriptor {
  private reader: { read(): Promise<{ value?: Uint8Array }>; cancel(): Promise<void> } | undefined;
  private closing: Promise<void> | undefined;

  /** Takes over `fd`, which must be non-blocking. */
  constructor(readonly fd: number) {}

  /** Off the main thread, since a USB adapter takes its time. */
  static async open(path: string): Promise<Descriptor> {
    const { O_RDWR, O_NOCTTY, O_NONBLOCK } = constants;
    return new Descriptor(await promisify(open)(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  }

  get isOpen(): boolean {
    return this.closing === undefined;
  }

  /** The next bytes. Undefined once it is closed, or the device has gone. */
  async read(): Promise<Uint8Array | undefined> {
    if (!this.isOpen) return undefined;
    this.reader ??= Bun.file(this.fd).stream().getReader();
    return (await this.reader.read()).value;
  }

  /** Gives false if it was closed before all was written. */
  async write(bytes: Uint8Array): Promise<boolean> {
    let written = 0;
    let retryMs = WRITE_RETRY_MS.first;
    while (written < bytes.length && this.isOpen) {
      try {
        written += writeSync(this.fd, bytes, written);
        retryMs = WRITE_RETRY_MS.first;
      } catch (error) {
        if (systemCode(error) !== "EAGAIN") throw error;
        await Bun.sleep(retryMs);
        retryMs = Math.min(WRITE_RETRY_MS.most, retryMs * 2);
      }
    }
    return written === bytes.length;
  }

  /** Never rejects. The reader goes first, since it holds a copy of the descriptor. */
  close(): Promise<void> {
    this.closing ??= Promise.allSettled([this.reader?.cancel()]).then(() => promisify(close)(this.fd).catch(() => {}));
    return this.closing;
  }
}

const LOCK_EX = 2;
const LOCK_NB = 4;
const LOCK_UN = 8;

/**
 * Locks a file or folder, unless another process has it, and gives what unlocks it.
 * The kernel releases it when the process dies, so no lock is ever left behind.
 */
export function tryLock(path: string): (() => void) | undefined {
  const fd = openSync(path, "r");
  if (tryLockDescriptor(fd)) return () => closeSync(fd);
  closeSync(fd);
  return undefined;
}

/** The lock lasts until every copy of the descriptor is closed. */
export function tryLockDescriptor(fd: number): boolean {
  return libc.flock(fd, LOCK_EX | LOCK_NB) === 0;
}

export function unlockDescriptor(fd: number): void {
  libc.flock(fd, LOCK_UN);
}
