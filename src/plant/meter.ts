// How much a meter has counted, from readings that may wrap, glitch, or come from another meter. Every figure of use comes from here.

import * as z from "zod";
import { atOnce, flatMapSliced, type Sliced } from "../base/slices.ts";
import type { CounterRules, Point } from "./point.ts";

/** A value, and when it was first and last seen, on the wall clock. */
const reading = z.object({ value: z.number(), fromMs: z.number(), untilMs: z.number() });
type MeterReading = z.output<typeof reading>;

export const meterReadings = z.array(reading);

/** A glitch is known for one only when it has passed, so the steps between this many distinct readings stay open. */
const OPEN_READINGS = 8;
/** A step is no use if it is this many times what the steps around it would explain. */
const OUT_OF_LINE = 1000;
/** Nor is it ever doubted unless it adds this share of the reading. */
const LEAP = 0.1;
/** A step that more than doubles the reading is doubted sooner: from this size, and this far out of line. */
const DOUBLING = { least: 100, outOfLine: 20 };
/** With no other step to go by, it waits for one if it is this large. */
const LONE_DOUBLING = 1000;
/** A reading that has stood for this long was more than a spike. */
const SPIKE_MS = 15 * 60_000;
/** A meter wraps from within this share of its end. */
const NEAR_END = 0.01;

/** A counter is reset at its next tick, and history keeps times to the second. */
const RESET_LAG_MS = 2000;

/** What was used between two moments. */
export interface Use {
  amount: number;
  fromMs: number;
  toMs: number;
}

export class Meter {
  constructor(
    /** The oldest first. */
    readonly readings: MeterReading[] = [],
  ) {}

  /** The steps that a later reading may yet revise. */
  get open(): Use[] {
    const { readings } = this;
    return readings.flatMap((to, at) => {
      const from = readings[at - 1];
      return from ? { amount: this.amountOf(from, to), fromMs: from.untilMs, toMs: to.fromMs } : [];
    });
  }

  /** Gives what it adds to the total, which is less than 0 when it shows an earlier rise to have been a glitch. */
  add(value: number, wallMs: number, settled?: Use[]): number {
    const { readings } = this;
    const last = readings.at(-1);
    if (last?.value === value) {
      last.untilMs = wallMs;
      return 0;
    }
    const before = sumOf(this.open);
    readings.splice(this.glitchStart(value, wallMs));
    const anchor = readings.at(-1);
    if (anchor?.value === value) anchor.untilMs = wallMs;
    else readings.push({ value, fromMs: wallMs, untilMs: wallMs });
    const { open } = this;
    if (readings.length <= OPEN_READINGS) return sumOf(open) - before;
    readings.shift();
    if (open[0]) settled?.push(open[0]);
    return (open[0]?.amount ?? 0) + sumOf(this.open) - before;
  }

  /** Where a glitch begins that this value ends, by coming back to just above an earlier reading. With none, the end. */
  private glitchStart(value: number, wallMs: number): number {
    const { readings } = this;
    const anchors = readings.filter(
      (anchor, at) => anchor.value <= value && this.isGlitch(anchor, readings.slice(at + 1), value, wallMs),
    );
    const nearest = anchors.toSorted((a, b) => a.value - b.value).at(-1);
    return nearest ? readings.indexOf(nearest) + 1 : readings.length;
  }

  /** Whether the readings between the anchor and this value were wrong, and no reset. */
  private isGlitch(anchor: MeterReading, between: readonly MeterReading[], value: number, wallMs: number): boolean {
    const [first] = between;
    const values = between.map((one) => one.value);
    if (!first || values.every((one) => one >= anchor.value && one <= value)) return false;
    if (first.value < anchor.value) return !isSteadyClimb([...values, value]);
    // A meter that is back at 0 after counting has been reset.
    if (anchor.value === 0) return between.length === 1 && wallMs - first.fromMs < SPIKE_MS;
    if (between.length <= 2 && values.every((one) => one > value)) return true;
    const rise = first.value - anchor.value;
    const isNear = value - anchor.value <= LEAP * Math.max(...values.map((one) => Math.abs(one - value)));
    return isNear && rise > 3 * (this.explained(anchor, first) ?? 0);
  }

  private amountOf(from: MeterReading, to: MeterReading): number {
    const rise = to.value - from.value;
    const explained = this.explained(from, to);
    if (rise > 0) return isAnotherMeter(from.value, rise, explained) ? 0 : rise;
    // A meter that sleeps reads 0 too, and only its next reading tells.
    if (to.value === 0 && to === this.readings.at(-1)) return 0;
    const wrapped = overTheEnd(from.value, to.value);
    if (wrapped !== undefined && wrapped <= 100 * (explained ?? Infinity)) return wrapped;
    // A meter that was reset has counted up from 0 since.
    const isFromZero = to.value > 0 && to.value < -rise && to.value <= 2 * (explained ?? 0);
    return isFromZero ? to.value : 0;
  }

  /** The most that the other rises would lead one to expect of this step. Undefined if there are none. */
  private explained(from: MeterReading, to: MeterReading): number | undefined {
    const elapsedMs = to.fromMs - from.untilMs;
    const expected = this.readings.flatMap((other, at) => {
      const before = this.readings[at - 1];
      if (!before || other === to || other.value <= before.value) return [];
      return (other.value - before.value) * Math.max(1, elapsedMs / Math.max(1, other.fromMs - before.fromMs));
    });
    return expected.length > 0 ? Math.max(...expected) : undefined;
  }
}

/** Or the same one, as it wakes. */
function isAnotherMeter(from: number, rise: number, explained: number | undefined): boolean {
  const doubles = rise > Math.abs(from) && rise > DOUBLING.least;
  if (explained === undefined) return doubles && rise > LONE_DOUBLING;
  if (doubles) return rise > DOUBLING.outOfLine * explained;
  return rise > LEAP * Math.abs(from) && rise > OUT_OF_LINE * explained;
}

/** As a meter counts up after a reset: in three rises or more, none of which is most of the way. */
function isSteadyClimb(values: readonly number[]): boolean {
  const rises = values.slice(1).map((value, at) => value - (values[at] ?? 0));
  const whole = rises.reduce((sum, rise) => sum + rise, 0);
  return rises.length >= 3 && rises.every((rise) => rise > 0 && rise <= whole / 2);
}

function sumOf(uses: readonly Use[]): number {
  return uses.reduce((sum, { amount }) => sum + amount, 0);
}

/** The rise, if the meter ran out of digits or bits between these two values. Its scale may be any power of ten. */
function overTheEnd(from: number, to: number): number | undefined {
  const isSigned = to < 0;
  const rises = (isSigned ? [2 ** 15, 2 ** 31] : [1, 2 ** 16, 2 ** 32]).flatMap((range) => {
    const end = range * 10 ** Math.ceil(Math.log10(from / range) + 1e-12);
    const [before, after] = [end - from, isSigned ? to + end : to];
    const isNear = before <= NEAR_END * end && Math.abs(after) <= NEAR_END * end;
    return isNear && end >= 100 ? before + after : [];
  });
  return rises.length > 0 ? Math.min(...rises) : undefined;
}

type Readings = readonly (readonly [wallMs: number, value: number])[];

/** What was used in a stretch, from readings in and around it. A step that crosses an end of it is shared by time. */
export function useBetween(readings: Readings, fromMs: number, toMs: number, counter?: CounterRules): number {
  return atOnce(usesOf(readings, counter)).reduce((sum, use) => sum + use.amount * shareOf(use, fromMs, toMs), 0);
}

export function usesOf(readings: Readings, counter?: CounterRules): Sliced<Use[]> {
  return counter ? usesOfCounter(readings, counter) : usesOfMeter(readings);
}

/** Whether the figure of a stretch is how far the point rose, and not its mean. */
export function countsUp({ stateClass, unit = "" }: Point): boolean {
  return stateClass ? stateClass !== "measurement" : /^(?:[kMG]?(?:Wh|varh|VAh)|m³|m3)$/i.test(unit);
}

function* usesOfMeter(readings: Readings): Sliced<Use[]> {
  const meter = new Meter();
  const settled: Use[] = [];
  for (const [wallMs, value] of readings) yield void meter.add(value, wallMs, settled);
  return [...settled, ...meter.open];
}

/** One of our own needs no guessing: it is known when it is reset, and any other fall takes back a glitch. */
function usesOfCounter(readings: Readings, { reset }: CounterRules): Sliced<Use[]> {
  let resetAtMs = -Infinity;
  return flatMapSliced(readings.slice(1), ([toMs, value], at): Use => {
    const [fromMs, before] = readings[at] ?? [toMs, value];
    if (resetAtMs + RESET_LAG_MS < fromMs) resetAtMs = reset?.next(fromMs - RESET_LAG_MS) ?? Infinity;
    const isReset = value < before && resetAtMs <= toMs + RESET_LAG_MS;
    return { amount: isReset ? value : value - before, fromMs: toMs, toMs };
  });
}

/** How much of the first stretch lies in the second. */
export function shareOf(stretch: Omit<Use, "amount">, fromMs: number, toMs: number): number {
  if (stretch.toMs <= stretch.fromMs) return Number(stretch.toMs >= fromMs && stretch.toMs < toMs);
  const overlapMs = Math.min(stretch.toMs, toMs) - Math.max(stretch.fromMs, fromMs);
  return Math.max(0, overlapMs) / (stretch.toMs - stretch.fromMs);
}
