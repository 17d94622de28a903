// Where the plant keeps each point's latest sample.
import type { Emitter } from "../base/events.ts";
import type { Point, Value } from "./point.ts";

/** When a sample came. */
export interface Arrival {
  wallMs: number;
  monotonicMs: number;
  /** The plant's `pausedMs` then. */
  pausedMs: number;
}

/** With `changes`, a sample that came in the same bytes as the one before may be left out. */
export type Hearing = "samples" | "changes";

export interface Derivation {
  /** More than that of any computed point that it reads. */
  depth: number;
  compute(): void;
}

/** It is changed in place, so that polling allocates nothing. */
export class Slot implements Arrival {
  value: Value | null = null;
  monotonicMs = 0;
  pausedMs = 0;
  /** The reply that its sample came in. Each later one that leaves it out says that it is unchanged. */
  reply: Reply | undefined;
  /** The `turn` of that reply in which it was last reported. */
  turn = 0;
  /** Set while its device is out of service: what that last said, which only a read-back may see. */
  hidden?: { value: Value | null };
  wasSampled = false;
  /** Its watchers have been told that its value is too old. */
  wentStale = false;
  samples?: Emitter<Value | null>;
  /** How many of their listeners also hear of a sample that is unchanged. */
  hearingRepeats = 0;
  /** What is computed from it. */
  derivations?: Set<Derivation>;
  /** The point whose sample led to its last one. */
  cause?: string;

  constructor(
    public point: Point,
    public error: string | undefined,
    public wallMs: number,
    /** While it is bad: when it last was good. */
    public goodAtMs: number,
  ) {}
}

/**
 * A reply that a device gives again and again, with the same points. They share its time, so that those which are
 * unchanged cost nothing. A driver only keeps it for `Plant.reportReply`.
 */
export class Reply implements Arrival {
  wallMs = 0;
  monotonicMs = -Infinity;
  pausedMs = 0;
  /** How often it has come. */
  turn = 0;
  /** The plant's `epoch`, for as long as each of its points is as it left it. */
  epoch: number | undefined;
  /** Those of its points whose repeats something hears, or is computed from. */
  watched: Slot[] = [];

  arrive({ wallMs, monotonicMs, pausedMs }: Arrival): void {
    this.turn++;
    this.wallMs = wallMs;
    this.monotonicMs = monotonicMs;
    this.pausedMs = pausedMs;
  }
}

export function arrivalOf(slot: Slot): Arrival {
  return slot.reply && slot.reply.turn > slot.turn ? slot.reply : slot;
}

export function lastGoodMs(slot: Slot): number {
  return slot.value === null ? slot.goodAtMs : arrivalOf(slot).monotonicMs;
}

/** Has the slot's reply reported in full the next time. */
export function doubt({ reply }: Slot): void {
  if (reply) reply.epoch = undefined;
}
