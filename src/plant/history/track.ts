import { flatMapSliced, groupSliced, inSlices, type Sliced } from "../../base/slices.ts";
import type { Point, Value } from "../point.ts";

/** What a point did over a stretch of time. */
export interface Rollup {
  /** The stretch's start. All times here are wall milliseconds. */
  time: number;
  min: number;
  mean: number;
  max: number;
  /** How long it had a good value, which is the weight of its mean. */
  seconds: number;
  min_at: number;
  max_at: number;
}

/** A null value is where its data went bad. */
export type Sample = [time: number, value: number | null];

/** One point's latest changes, and its running roll-up. A sample allocates nothing. NaN stands for bad data. */
export class Track {
  private ring: Float64Array | undefined;
  private changes = 0;
  private value = Number.NaN;
  private sinceMs = 0;
  private min = Infinity;
  private max = -Infinity;
  private minAt = 0;
  private maxAt = 0;
  private area = 0;
  private heldMs = 0;

  constructor(public capacity: number) {}

  add(value: number, wallMs: number, monotonicMs: number): void {
    if (Object.is(value, this.value)) return;
    this.advance(monotonicMs);
    this.value = value;
    this.note(wallMs);
    this.ring ??= new Float64Array(this.capacity * 2);
    const at = (this.changes++ * 2) % this.ring.length;
    this.ring[at] = wallMs;
    this.ring[at + 1] = value;
  }

  /** The oldest first. */
  samples(): Sample[] {
    const { ring, changes } = this;
    if (!ring) return [];
    const count = Math.min(changes, ring.length / 2);
    return Array.from({ length: count }, (_, index) => {
      const at = ((changes - count + index) * 2) % ring.length;
      const value = ring[at + 1] ?? Number.NaN;
      return [ring[at] ?? 0, Number.isNaN(value) ? null : value];
    });
  }

  /** Undefined if it has had no good value since `restart`. */
  rollup(time: number, monotonicMs: number): Rollup | undefined {
    this.advance(monotonicMs);
    const { min, max, area, heldMs } = this;
    if (min > max) return undefined;
    const mean = heldMs > 0 && min < max ? area / heldMs : (min + max) / 2;
    return { time, min, mean, max, seconds: Math.max(heldMs, 1) / 1000, min_at: this.minAt, max_at: this.maxAt };
  }

  restart(wallMs: number): void {
    this.min = Infinity;
    this.max = -Infinity;
    this.area = 0;
    this.heldMs = 0;
    this.note(wallMs);
  }

  private advance(monotonicMs: number): void {
    if (!Number.isNaN(this.value)) {
      this.area += this.value * (monotonicMs - this.sinceMs);
      this.heldMs += monotonicMs - this.sinceMs;
    }
    this.sinceMs = monotonicMs;
  }

  private note(wallMs: number): void {
    if (this.value < this.min) {
      this.min = this.value;
      this.minAt = wallMs;
    }
    if (this.value > this.max) {
      this.max = this.value;
      this.maxAt = wallMs;
    }
  }
}

/** Undefined for none. */
export function merge(time: number, rollups: readonly Rollup[]): Rollup | undefined {
  const [first, ...others] = rollups;
  if (!first) return undefined;
  const lowest = others.reduce((best, one) => (one.min < best.min ? one : best), first);
  const highest = others.reduce((best, one) => (one.max > best.max ? one : best), first);
  const seconds = rollups.reduce((sum, one) => sum + one.seconds, 0);
  const mean = rollups.reduce((sum, one) => sum + one.mean * one.seconds, 0) / seconds;
  return { time, seconds, mean, min: lowest.min, min_at: lowest.min_at, max: highest.max, max_at: highest.max_at };
}

/** The values that are known to have been there, in order, each with its time. */
export function readingsIn(rollups: readonly Rollup[]): [wallMs: number, value: number][] {
  return rollups.flatMap(({ min, min_at, max, max_at }) => {
    const extremes: [number, number][] = [
      [min_at, min],
      [max_at, max],
    ];
    return max_at < min_at ? extremes.reverse() : extremes;
  });
}

interface Scale {
  /** The length of a roll-up, and of the finer steps that are wanted. */
  spanMs: number;
  stepMs: number;
  /** From here on no change is missing. Before it, a sample is known to hold only within its own roll-up. */
  unbrokenFromMs: number;
  nowMs: number;
}

function piece(time: number, value: number, heldMs: number): Rollup {
  const seconds = Math.max(heldMs, 0.001) / 1000;
  return { time, min: value, mean: value, max: value, seconds, min_at: time, max_at: time };
}

/** How long each value held: from when it came, from the next step, from the roll-up that it ended in, and from its last step. */
function held(samples: readonly Sample[], { spanMs, stepMs, unbrokenFromMs, nowMs }: Scale): Sliced<Rollup[]> {
  const stepOf = (time: number) => time - (time % stepMs);
  const spanOf = (time: number) => time - (time % spanMs);
  return flatMapSliced(samples, ([fromMs, value], index) => {
    if (value === null) return [];
    const nextMs = samples[index + 1]?.[0] ?? Math.max(nowMs, fromMs);
    const untilMs = fromMs >= unbrokenFromMs ? nextMs : Math.min(nextMs, spanOf(fromMs) + spanMs);
    const later = [stepOf(fromMs) + stepMs, spanOf(untilMs), stepOf(untilMs)];
    const times = [...new Set([fromMs, ...later.filter((time) => time > fromMs && time < untilMs)])].sort(
      (a, b) => a - b,
    );
    // The roll-ups in between speak for themselves.
    return times.map((time, at) =>
      piece(time, value, Math.min(times[at + 1] ?? untilMs, spanOf(time) + spanMs) - time),
    );
  });
}

/** Puts samples in place of the roll-ups that they lie in, and keeps the extremes that they don't account for. */
export async function refined(rollups: readonly Rollup[], samples: readonly Sample[], scale: Scale): Promise<Rollup[]> {
  const pieces = await inSlices(
    held(
      samples.toSorted(([a], [b]) => a - b),
      scale,
    ),
  );
  const bySpan = await inSlices(groupSliced(pieces, ({ time }) => time - (time % scale.spanMs)));
  const coarse = flatMapSliced(rollups, (rollup) => {
    const own = bySpan.get(rollup.time);
    if (!own) return [rollup];
    // The samples may begin in its middle, and that is no gap.
    const unsampledS = Math.min(
      rollup.seconds - (merge(0, own)?.seconds ?? 0),
      ((own[0]?.time ?? 0) - rollup.time) / 1000,
    );
    if (unsampledS * 1000 >= Math.max(2000, scale.stepMs)) return [{ ...rollup, seconds: unsampledS }];
    const missed = (["min", "max"] as const).filter((end) => !own.some(({ mean }) => mean === rollup[end]));
    return missed.map((end) => piece(rollup[`${end}_at`], rollup[end], 0));
  });
  return (await inSlices(coarse)).concat(pieces);
}

/** The value that a number on record stands for. A boolean's may be a mean. */
export function valueFrom({ shape }: Point, number: number): Value | null {
  if (shape.kind === "state") return shape.states[Math.round(number)] ?? null;
  return shape.kind === "boolean" ? number >= 0.5 : number;
}

/** A boolean is 0 or 1, and a state is its place in the point's list. */
export function numberOf({ shape }: Point, value: Value | null): number {
  if (value === null) return Number.NaN;
  return shape.kind === "state" ? shape.states.indexOf(String(value)) : Number(value);
}
