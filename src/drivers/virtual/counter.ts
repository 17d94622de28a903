import * as z from "zod";
import { isClockSet, MAX_SETBACK_MS } from "../../base/calendar.ts";
import type { Cancel, Clock } from "../../base/clock.ts";
import type { Result } from "../../conditions/expression.ts";
import { round } from "../../conditions/functions.ts";
import { Meter, meterReadings, shareOf } from "../../plant/meter.ts";
import type { Plant } from "../../plant/plant.ts";
import type { CounterRules, Period, Point } from "../../plant/point.ts";
import type { Watcher } from "../../plant/watcher.ts";
import type { Values } from "../../store/saved.ts";

export const COUNTER_PREFIX = "counter:";

export const TICK_MS = 1000;
/** How old what it hands to the disk's next write may be. */
const HAND_OVER_MS = 4000;
/** After more resets than this in one outage, it goes straight to the present. */
const MAX_RESETS_MADE_UP = 1000;

const savedCounter = z.object({
  kind: z.string(),
  /** The input and the reset that `wasOn`, `readings` and the period's end are of. */
  input: z.string(),
  reset: z.string().optional(),
  /** In the counter's unit. `unitMs` is the length of that for a time. */
  total: z.number(),
  unitMs: z.number().optional(),
  wallMs: z.number(),
  period: z.object({
    startWallMs: z.number(),
    endWallMs: z.number().optional(),
    unseenMs: z.number(),
    previous: z.number().optional(),
    previousStartWallMs: z.number().optional(),
    previousUnseenMs: z.number().optional(),
  }),
  wasOn: z.boolean().optional(),
  readings: meterReadings,
});

/** Adds up a time, edges, a rate or a meter's use. It holds while its input is bad, and notes for how long. */
export class Counter {
  private total = 0;
  private period: Period;
  private meter = new Meter();
  /** The input's last known state, for `count`. */
  private wasOn: boolean | undefined;
  /** The input, as it has been since `atMs` on the monotonic clock. */
  private input: Result = null;
  private atMs: number;
  private handedOverAtMs = -Infinity;
  private reported: number | undefined;
  private unwatch: Cancel | undefined;

  constructor(
    private readonly point: Point,
    private readonly rules: CounterRules,
    private readonly parts: { plant: Plant; watcher: Watcher; saved: Values },
    private readonly clock: Clock,
  ) {
    this.atMs = clock.monotonic();
    this.period = { startWallMs: clock.now(), unseenMs: 0 };
    this.restore();
  }

  /** From here on, `update` must be called each tick. */
  start(): void {
    this.unwatch = this.parts.watcher.watch([this.rules.input], () => this.update());
    this.update();
  }

  stop(): void {
    if (!this.unwatch) return;
    this.unwatch();
    this.advance();
    this.parts.saved.setSoon(COUNTER_PREFIX + this.point.name, this.snapshot());
  }

  /** What it didn't see before says nothing of the new total. */
  set(total: number): void {
    this.advance();
    this.total = total;
    this.period.unseenMs = 0;
    this.meter = new Meter(this.meter.readings.slice(-1));
    this.parts.saved.set(COUNTER_PREFIX + this.point.name, this.snapshot());
    this.report();
  }

  report(): void {
    const { plant } = this.parts;
    const { previous } = this.period;
    this.reported = this.rounded(this.total);
    plant.periods.set(this.point.name, { ...this.period, previous: previous && this.rounded(previous) });
    plant.report(this.point.name, this.reported);
  }

  update(): void {
    const { kind, input } = this.rules;
    const { period, total } = this;
    const wasBlind = this.input === null;
    this.advance();
    this.input = this.parts.watcher.evaluate(input);
    if (kind === "count" && this.input !== null) {
      if (this.input && this.wasOn === false) this.total++;
      this.wasOn = this.input === true;
    }
    if (kind === "increase" && this.input !== null) this.readMeter(Number(this.input));
    if (this.atMs - this.handedOverAtMs >= HAND_OVER_MS) {
      this.handedOverAtMs = this.atMs;
      this.parts.saved.setSoon(COUNTER_PREFIX + this.point.name, this.snapshot(), () => this.snapshot());
    }
    const hasMoved = total !== this.total && this.rounded(this.total) !== this.reported;
    if (wasBlind || period !== this.period || hasMoved) this.report();
  }

  private advance(): void {
    const nowMs = this.clock.monotonic();
    this.pass(nowMs - this.atMs);
    this.atMs = nowMs;
  }

  /** Accounts for the time that has just ended, and makes the resets that fell in it. */
  private pass(elapsedMs: number): void {
    const { reset } = this.rules;
    const wallMs = this.clock.now();
    let leftMs = elapsedMs;
    if (reset && isClockSet(wallMs)) {
      const isAdrift = !isClockSet(this.period.startWallMs) || wallMs < this.period.startWallMs - MAX_SETBACK_MS;
      if (isAdrift) this.period = { ...this.period, startWallMs: wallMs, endWallMs: undefined };
      this.period.endWallMs ??= reset.next(wallMs);
      for (let made = 1; (this.period.endWallMs ?? Infinity) <= wallMs; made++) {
        const endWallMs = made < MAX_RESETS_MADE_UP ? (this.period.endWallMs ?? wallMs) : wallMs;
        const insideMs = Math.max(0, leftMs - (wallMs - endWallMs));
        this.accrue(insideMs);
        leftMs -= insideMs;
        this.beginPeriod(endWallMs, reset.next(endWallMs));
      }
    }
    this.accrue(leftMs);
  }

  private accrue(forMs: number): void {
    const { kind, perMs } = this.rules;
    if (this.input === null) this.period.unseenMs += forMs;
    else if (kind === "on_time" || kind === "integral") this.total += (Number(this.input) * forMs) / perMs;
  }

  private beginPeriod(startWallMs: number, endWallMs: number): void {
    const { period, total } = this;
    // Nothing is known of a period that it saw none of, and that is no 0.
    const wasMissed = total === 0 && period.unseenMs >= startWallMs - period.startWallMs - TICK_MS;
    const previous = wasMissed ? undefined : total;
    const ended = { previous, previousStartWallMs: period.startWallMs, previousUnseenMs: period.unseenMs };
    this.period = { startWallMs, endWallMs, unseenMs: 0, ...ended };
    this.total = 0;
  }

  /** What the meter counted across a reset, as in an outage, is shared between the periods by time. */
  private readMeter(value: number): void {
    const { period } = this;
    const toMs = this.clock.now();
    const stretch = { fromMs: this.meter.readings.at(-1)?.untilMs ?? toMs, toMs };
    const amount = this.meter.add(value, toMs);
    const { startWallMs, previousStartWallMs, previous = 0 } = period;
    const isAcross = previousStartWallMs !== undefined && stretch.fromMs < startWallMs && startWallMs <= toMs;
    if (isAcross && amount >= 0 && isClockSet(stretch.fromMs)) {
      this.total += amount * shareOf(stretch, startWallMs, Infinity);
      this.period = { ...period, previous: previous + amount * shareOf(stretch, previousStartWallMs, startWallMs) };
      return;
    }
    this.total += amount;
    if (amount >= 0 || this.total >= 0) return;
    // The glitch that is taken back came before the reset.
    this.period = { ...period, previous: period.previous && Math.max(0, previous + this.total) };
    this.total = 0;
  }

  /** Unless the config says otherwise: three decimals, or six digits if that is finer. */
  private rounded(total: number): number {
    const decimals = this.rules.decimals ?? Math.min(9, Math.max(3, 5 - Math.floor(Math.log10(Math.abs(total)))));
    return round(total, decimals);
  }

  private snapshot(): z.output<typeof savedCounter> {
    const { kind, input, reset, perMs } = this.rules;
    return {
      kind,
      input: input.source,
      reset: reset?.source,
      total: this.total,
      unitMs: kind === "on_time" ? perMs : undefined,
      wallMs: this.clock.now(),
      period: { ...this.period },
      wasOn: this.wasOn,
      readings: this.meter.readings.map((reading) => ({ ...reading })),
    };
  }

  /** The total goes on under another input or unit of time, but not as another kind of counter. */
  private restore(): void {
    const { kind, input, reset, perMs } = this.rules;
    const kept = this.parts.saved.get(COUNTER_PREFIX + this.point.name, savedCounter);
    if (kept?.kind !== kind) return;
    const scale = (kept.unitMs ?? perMs) / perMs;
    this.total = kept.total * scale;
    this.period = { ...kept.period, previous: kept.period.previous && kept.period.previous * scale };
    if (kept.reset !== reset?.source) this.period.endWallMs = undefined;
    if (kept.input === input.source) {
      this.wasOn = kept.wasOn;
      this.meter = new Meter(kept.readings);
    }
    this.pass(isClockSet(kept.wallMs) ? Math.max(0, this.clock.now() - kept.wallMs) : 0);
  }
}
