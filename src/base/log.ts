import { write } from "node:fs";
import { appendFile, mkdir, rename, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { type Clock, isoTime } from "./clock.ts";
import { clip, jsonOf } from "./text.ts";

type Fields = Record<string, unknown>;
export type Log = Record<"debug" | "info" | "warn" | "error", (event: string, fields?: Fields) => void>;
export type Redact = (text: string) => string;
/** Writes text somewhere, off the main thread. It may stall for ever, or reject. */
export type Sink = (text: string) => Promise<void>;

/** A flood of alarms logs three lines for each, in one turn. */
const MAX_QUEUED_LINES = 5000;
const MAX_FIELD_CHARS = 500;
/** Hiding anything shorter would garble ordinary text, and protect nothing. */
const MIN_SECRET_CHARS = 4;

export function redactor(secrets: readonly string[]): Redact {
  const longestFirst = secrets.filter(({ length }) => length >= MIN_SECRET_CHARS).sort((a, b) => b.length - a.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), text);
}

/** JSON lines to each sink. It never waits: when a sink falls behind, its lines are dropped and counted. */
export class Logger implements Log {
  private readonly outlets: Outlet[];

  constructor(
    private readonly clock: Clock,
    private readonly redact: Redact,
    sinks: readonly Sink[],
    private readonly verbose = false,
  ) {
    this.outlets = sinks.map((sink) => new Outlet(sink, (lines) => this.line("warn", "log.dropped", { lines })));
  }

  readonly debug = (event: string, fields?: Fields) => {
    if (this.verbose) this.write("debug", event, fields);
  };
  readonly info = (event: string, fields?: Fields) => this.write("info", event, fields);
  readonly warn = (event: string, fields?: Fields) => this.write("warn", event, fields);
  readonly error = (event: string, fields?: Fields) => this.write("error", event, fields);

  /** Whether a sink is losing lines. */
  get isDropping(): boolean {
    return this.outlets.some(({ dropped }) => dropped > 0);
  }

  async flushed(): Promise<void> {
    await Promise.all(this.outlets.map((outlet) => outlet.draining));
  }

  private write(level: string, event: string, fields: Fields = {}): void {
    const line = this.line(level, event, fields);
    for (const outlet of this.outlets) outlet.push(line);
  }

  private line(level: string, event: string, fields: Fields): string {
    const clean = (_key: string, value: unknown) =>
      typeof value === "string" ? clip(this.redact(value), MAX_FIELD_CHARS) : value;
    return `${jsonOf({ time: isoTime(this.clock.now()), level, event, ...fields }, clean)}\n`;
  }
}

class Outlet {
  draining: Promise<void> | undefined;
  private readonly queued: string[] = [];
  dropped = 0;

  constructor(
    private readonly sink: Sink,
    private readonly droppedLine: (lines: number) => string,
  ) {}

  push(line: string): void {
    if (this.queued.length < MAX_QUEUED_LINES) this.queued.push(line);
    else this.dropped++;
    this.draining ??= this.drain();
  }

  private async drain(): Promise<void> {
    while (this.queued.length > 0) {
      const lines = this.queued.splice(0);
      const dropped = this.dropped;
      this.dropped = 0;
      await this.sink(lines.join("") + (dropped > 0 ? this.droppedLine(dropped) : "")).catch(() => {
        this.dropped += dropped + lines.length;
      });
    }
    this.draining = undefined;
  }
}

const MAX_FILE_BYTES = 1024 * 1024;
const RETRY_MS = 10;

/** Not `console.log` or `process.stdout`, which freeze the event loop once nobody reads the other end. */
function descriptor(fd: number): Sink {
  const writeSome = (bytes: Buffer) =>
    new Promise<number>((resolve, reject) =>
      write(fd, bytes, (error, written) => {
        if (error?.code === "EAGAIN") setTimeout(resolve, RETRY_MS, 0);
        else if (error) reject(error);
        else resolve(written);
      }),
    );
  return async (text) => {
    let rest = Buffer.from(text);
    while (rest.length > 0) rest = rest.subarray(await writeSome(rest));
  };
}

export const standardOutput = descriptor(1);
export const standardError = descriptor(2);

/** Appends to a file, and keeps one older file beside it. */
export function rotatingFile(path: string): Sink {
  return async (text) => {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await appendFile(path, text);
    if ((await stat(path)).size > MAX_FILE_BYTES) await rename(path, `${path}.1`);
  };
}
