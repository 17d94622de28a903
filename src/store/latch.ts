// What keeps machines still is kept outside SQLite: a line of JSON and its checksum, written in place.

import { en } from "../base/messages/en.ts";
import { PhrasedError } from "../base/messages/phrase.ts";
import type { Services } from "../base/services.ts";
import { isRecord, parseJson } from "../base/text.ts";
import type { Disk } from "./disk.ts";
import { WriteBehind } from "./saved.ts";

export type Entries = Record<string, unknown>;

/** What a file is kept long enough for, however little it holds. */
const LEAST_ROOM_BYTES = 4096;
/** For lock-outs and leases: some 600 entries, so that as many can be added on a full disk. */
export const LATCH_ROOM_BYTES = 64 * 1024;

function checksum(text: string): string {
  return Bun.hash.crc32(text).toString(16).padStart(8, "0");
}

/** A write that was torn leaves it `unreadable`. */
export function readLatch(path: string, disk: Disk): Entries | "missing" | "unreadable" {
  try {
    const content = disk.read(path);
    if (content === undefined) return "missing";
    const [text = "", sum] = content.split("\n", 2);
    const entries = sum === checksum(text) ? parseJson(text) : undefined;
    if (entries === null) return {};
    return isRecord(entries) ? entries : "unreadable";
  } catch {
    return "unreadable";
  }
}

export function latchText(entries: Entries): string {
  const text = JSON.stringify(Object.keys(entries).length > 0 ? entries : null);
  return `${text}\n${checksum(text)}\n`;
}

/** Durable on return. The file always has room for twice as much. */
export function writeLatch(path: string, entries: Entries, disk: Disk, roomBytes?: number): Promise<void> {
  return writeText(path, latchText(entries), disk, roomBytes);
}

function writeText(path: string, text: string, disk: Disk, roomBytes = LEAST_ROOM_BYTES): Promise<void> {
  return disk.overwrite(path, text, Math.max(roomBytes, 2 * Buffer.byteLength(text)));
}

/** State by key, in a file that a full disk can still take. */
export class Latch extends WriteBehind {
  /** How the file was at the start. */
  readonly found: "good" | "missing" | "unreadable";
  /** What this process last wrote. An entry that came and went between two writes needs none. */
  private onDisk: string | undefined;
  private rewrites = 0;

  constructor(
    readonly path: string,
    private readonly disk: Disk,
    private readonly roomBytes?: number,
    private readonly services: Pick<Services, "say"> = { say: en },
  ) {
    super(disk.clock);
    const entries = readLatch(path, disk);
    this.found = typeof entries === "string" ? entries : "good";
    if (typeof entries !== "string") for (const [key, value] of Object.entries(entries)) this.values.set(key, value);
  }

  get entries(): Entries {
    return Object.fromEntries(this.values);
  }

  override rewrite(): void {
    this.onDisk = undefined;
    this.rewrites++;
    super.rewrite();
  }

  /** Takes the place of all that it has. */
  replace(entries: object): void {
    this.values.clear();
    for (const [key, value] of Object.entries(entries)) this.values.set(key, value);
    this.rewrite();
  }

  protected async writeOut(): Promise<void> {
    const text = latchText(this.entries);
    if (text === this.onDisk) return;
    this.onDisk = undefined;
    const { rewrites } = this;
    await this.awaitFirst();
    try {
      await writeText(this.path, text, this.disk, this.roomBytes);
      if (rewrites === this.rewrites) this.onDisk = text;
    } catch (error) {
      throw error instanceof PhrasedError ? new Error(error.phrase(this.services.say)) : error;
    }
  }
}
