import { existsSync, readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { type Clock, systemClock } from "../base/clock.ts";
import { Failure, failed, systemCode } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { PhrasedError } from "../base/messages/phrase.ts";
import { dropFromCache } from "../linux/libc.ts";
import type { Reply, StoreRequest } from "./protocol.ts";

/** The way to the databases. It takes one job at a time. */
export interface Connection {
  exchange(job: StoreRequest): Promise<Reply>;
  close(): void;
}

/** Where a site keeps its state. A simulation brings its own. */
export interface Disk {
  /** The time that it works in. */
  clock: Clock;
  connect(): Connection;
  exists(path: string): boolean;
  /** Undefined if there is no such file. Throws if it can't be read. */
  read(path: string): string | undefined;
  /** Durable on return. After a power cut the file is the old one or the new. */
  replace(path: string, text: string): Promise<void>;
  /** Durable on return. Writes over the start of a file that is kept `roomBytes` long, so a full disk can take it. */
  overwrite(path: string, text: string, roomBytes: number): Promise<void>;
}

const PAGE_BYTES = 4096;
/** In the binary every module has the bundle's root for its address. */
const WORKER_URL = import.meta.url.includes("/$bunfs/") ? "./store/worker.ts" : new URL("worker.ts", import.meta.url);

export const systemDisk: Disk = {
  clock: systemClock,
  exists: existsSync,
  replace: replaceFile,

  connect() {
    const worker = new Worker(WORKER_URL, { smol: true });
    let deliver: (reply: Reply) => void = () => {};
    worker.onmessage = (event: MessageEvent<Reply>) => deliver(event.data);
    worker.onerror = (event) => deliver(failed(new Failure("store_failed", event.message)));
    return {
      exchange: (job) =>
        new Promise((resolve) => {
          deliver = resolve;
          worker.postMessage(job);
        }),
      close: () => worker.terminate(),
    };
  },

  read(path) {
    try {
      return readFileSync(path, "utf8");
    } catch (error) {
      if (systemCode(error) === "ENOENT") return undefined;
      throw error;
    }
  },

  async overwrite(path, text, roomBytes) {
    const bytes = Buffer.from(text);
    const padding = (length: number) => " ".repeat(Math.max(0, roomBytes - length));
    await using file = await open(path, "r+").catch(() => undefined);
    if (!file) return await replaceFile(path, text + padding(bytes.length));
    // It grows before it must, and before anything is overwritten: a write that is cut short would spoil it.
    const { size } = await file.stat();
    if (size < roomBytes) await file.write(padding(size), size).catch(() => {});
    if (size < bytes.length && (await file.stat()).size < bytes.length)
      throw new PhrasedError((say) => say.noRoomToGrow(path));
    const { bytesWritten } = await file.write(bytes, 0, bytes.length, 0);
    if (bytesWritten < bytes.length) throw new PhrasedError((say) => say.partlyWritten(path));
    await file.datasync();
    // A file that was read or written whole may be cached in one piece, and a few bytes then dirty all of it.
    if (size > PAGE_BYTES) dropFromCache(file.fd);
  },
};
