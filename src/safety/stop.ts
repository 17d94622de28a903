import * as z from "zod";
import { type Cancel, isoTime, Wakeup } from "../base/clock.ts";
import { Failure } from "../base/errors.ts";
import type { Caller } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { clip, oneLine } from "../base/text.ts";
import type { Expression } from "../conditions/expression.ts";
import type { Plant } from "../plant/plant.ts";
import type { Watcher } from "../plant/watcher.ts";
import type { Disk } from "../store/disk.ts";
import { Latch, readLatch } from "../store/latch.ts";
import type { Audit } from "./audit.ts";
import type { Claims } from "./claims.ts";

const stopView = z.object({ who: z.string(), channel: z.string(), since: z.string(), reason: z.string().nullable() });
export type StopView = z.output<typeof stopView>;

export interface StopInput {
  condition: Expression;
  /** It engages the stop once it has been unknown for this long. */
  unknownForMs: number;
}

export const RUNTIME: Caller = { who: "hermes-edge", channel: "runtime", role: "admin" };
const INPUT: Caller = { who: "stop input", channel: "point", role: "operator" };
const MAX_REASON_CHARS = 500;

export function stopOf(
  { who, channel }: Pick<StopView, "who" | "channel">,
  reason: string | undefined,
  nowMs: number,
): StopView {
  return { who, channel, since: isoTime(nowMs), reason: clip(oneLine(reason ?? ""), MAX_REASON_CHARS) || null };
}

/** The stop that the file holds, if any. */
export function readStop(path: string, disk: Disk): StopView | "unreadable" | undefined {
  const found = readLatch(path, disk);
  if (found === "unreadable") return found;
  if (found === "missing" || Object.keys(found).length === 0) return undefined;
  const stop = stopView.safeParse(found).data;
  return stop ? { ...stop, reason: stop.reason && oneLine(stop.reason) } : "unreadable";
}

/** The emergency stop: latched in memory first, and then in a file of its own. */
export class Stop {
  engaged: StopView | null = null;
  input: StopInput | undefined;
  readonly latch: Latch;
  private untilEngaged = new AbortController();
  /** When the last stop that was released began. A write of the release may have failed. */
  private released: string | undefined;
  private unknownSinceMs: number | undefined;
  private pausedMs = 0;
  private unwatch: Cancel[] = [];
  private readonly wakeup: Wakeup;

  constructor(
    path: string,
    private readonly parts: { plant: Plant; watcher: Watcher; claims: Claims; audit: Audit; disk: Disk },
    private readonly services: Services,
  ) {
    this.latch = new Latch(path, parts.disk, undefined, services);
    this.engaged = this.inFile() ?? null;
    this.wakeup = new Wakeup(services.clock, () => this.check());
  }

  /** Aborts when the stop is engaged, and so drops what waits. */
  get signal(): AbortSignal {
    return this.untilEngaged.signal;
  }

  configure(input: StopInput | undefined): void {
    this.input = input;
    this.updateClaims();
  }

  /** For the daemon: watches the input, and has the file in place before the disk can fill. */
  watch(): void {
    const check = () => this.check();
    const isFirst = this.unwatch.length === 0;
    this.close();
    this.unwatch = [
      this.parts.watcher.watch([this.input?.condition], check),
      this.parts.plant.swept.on(check),
      () => this.wakeup.cancel(),
    ];
    if (isFirst) this.load();
    check();
    if (isFirst && this.latch.found === "missing") this.latch.replace(this.engaged ?? {});
  }

  /** Only ever engages. A command that gets no answer from the daemon sets the file itself. */
  load(): void {
    const found = this.engaged ? undefined : this.inFile();
    if (found && found.since !== this.released)
      void this.engage({ ...found, role: "operator" }, found.reason ?? undefined);
  }

  /** Judges the input by the data of this instant, and reads the file after a pause. */
  check(): void {
    const { plant, watcher } = this.parts;
    const { clock, say } = this.services;
    const pausedMs = plant.pausedMs();
    const hasPaused = pausedMs !== this.pausedMs;
    this.pausedMs = pausedMs;
    if (hasPaused) this.load();
    const { input } = this;
    const result = input && watcher.evaluate(input.condition);
    this.unknownSinceMs = result === null ? (this.unknownSinceMs ?? clock.monotonic()) : undefined;
    if (!input || this.engaged) return;
    const dueMs = (this.unknownSinceMs ?? Infinity) + input.unknownForMs;
    if (result === true) void this.engage(INPUT, input.condition.source);
    else if (clock.monotonic() >= dueMs) void this.engage(RUNTIME, say.stopInputUnknown(input.condition.source));
    else if (this.unwatch.length > 0) this.wakeup.set(dueMs);
  }

  get isInputUnknown(): boolean {
    return this.input !== undefined && this.parts.watcher.evaluate(this.input.condition) === null;
  }

  refusal(): Failure | undefined {
    return this.engaged
      ? new Failure("stopped", this.services.say.stopped(this.engaged.who, this.engaged.reason))
      : undefined;
  }

  /** Acts at once. Resolves when it is recorded, or known not to be. */
  engage({ who, channel, role }: Caller, reason: string | undefined): Promise<unknown> {
    const { clock, say, notices } = this.services;
    const stop = stopOf({ who, channel }, reason, clock.now());
    this.engaged ??= stop;
    this.latch.replace(this.engaged);
    this.updateClaims();
    this.untilEngaged.abort(this.refusal());
    this.untilEngaged = new AbortController();
    notices.emit({ event: "estop.engaged", message: say.stopEngaged(stop.who, stop.reason) });
    const noted = this.parts.audit.note({
      who,
      channel,
      role,
      operation: "estop",
      reason: stop.reason ?? undefined,
      status: "done",
    });
    return Promise.all([this.latch.whyUnsaved(), noted]);
  }

  async release(caller: Caller): Promise<void> {
    const { say, notices } = this.services;
    if (!this.engaged) return;
    const condition = this.input?.condition;
    const result = condition && this.parts.watcher.evaluate(condition);
    if (condition && result !== false)
      throw new Failure("still_active", say.stopInputActive(condition.source, result === null));
    this.released = this.engaged.since;
    this.engaged = null;
    this.latch.replace({});
    const noted = this.parts.audit.note({ ...caller, operation: "estop-release", status: "done" });
    notices.emit({ event: "estop.released", message: say.stopReleased(caller.who) });
    this.updateClaims();
    await Promise.all([this.latch.whyUnsaved(), noted]);
  }

  problems(): string[] {
    const { say } = this.services;
    const { problem } = this.latch;
    const problems = problem ? [say.latchNotSaved(problem)] : [];
    if (this.isInputUnknown) problems.push(say.stopInputBlind);
    return problems;
  }

  close(): void {
    for (const cancel of this.unwatch.splice(0)) cancel();
  }

  private inFile(): StopView | undefined {
    const { clock, say } = this.services;
    const found = readStop(this.latch.path, this.parts.disk);
    if (found !== "unreadable") return found;
    return this.released === undefined ? stopOf(RUNTIME, say.latchUnreadable(this.latch.path), clock.now()) : undefined;
  }

  private updateClaims(): void {
    const { plant, claims } = this.parts;
    const { engaged } = this;
    const because = () => this.refusal()?.message ?? this.services.say.stillStopped;
    const claim = { level: "stop", ground: "stop", owner: "emergency stop", channel: "runtime", because } as const;
    for (const { name, write } of plant.points) {
      if (!write) continue;
      if (engaged) claims.set(name, { ...claim, value: write.safe }, Date.parse(engaged.since));
      else claims.release(name, "stop");
    }
  }
}
