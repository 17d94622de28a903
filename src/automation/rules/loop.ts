// A PID loop on the plant: when it steps, where it starts from, and what it does while it doesn't have its output.
import * as z from "zod";
import type { Services } from "../../base/services.ts";
import { readSetting, type Setting } from "../../conditions/expression.ts";
import { clamp, round } from "../../conditions/functions.ts";
import type { Point, Value } from "../../plant/point.ts";
import { acceptValue, formatValue, holdsValue, isResting, limitsOf, takesValue } from "../../plant/values.ts";
import type { Engine } from "../engine.ts";
import type { Controller, Decision, LoopView } from "./controller.ts";
import type { LoopGoal } from "./loop-config.ts";
import { biasOf, Pid, type Sample, TimeProportion, type Tuning } from "./pid.ts";

export const LOOP_PREFIX = "loop:";

/** After a restart within this time, it goes back to the output that it had. */
const RESUME_MS = 5 * 60_000;
/** An output that has taken none of its values for this long, and for three steps, is stuck where it is. */
const STUCK_MS = 10_000;
/** A step that is later than this many periods counts as no longer. */
const MAX_LATE_STEPS = 3;
/** It writes no finer than this share of its range. */
const RESOLUTION = 1e-4;

/** `output` is left out while it rests. */
const savedLoop = z.object({
  output: z.number().optional(),
  wallMs: z.number(),
  cycle: z.object({ forMs: z.number(), onForMs: z.number() }).optional(),
});

/** A loop while it runs. */
interface Run {
  pid: Pid;
  pulses: TimeProportion | undefined;
  steppedAtMs: number;
  /** When the output last moved, or had the loop's value. */
  followedAtMs: number;
  seen: Value | null;
  /** Where the output last was, as far as is known. */
  present: number;
}

export class Loop implements Controller {
  private run: Run | undefined;
  private wanted: Value | undefined;

  constructor(
    private readonly rule: { name: string; point: string; goal: LoopGoal },
    private readonly engine: Engine,
    private readonly services: Services,
  ) {}

  decide(nowMs: number): Decision | null {
    const { plant } = this.engine;
    const { goal } = this.rule;
    const [sample, tuning] = [this.sample(), this.tuning()];
    if (!sample || !tuning) return null;
    const point = plant.point(this.rule.point);
    const actual = plant.value(point.name);
    const isFirst = !this.run;
    this.run ??= this.begin(point, sample, tuning, nowMs);
    const { run } = this;
    const { pid, pulses } = run;
    const isDue = nowMs >= run.steppedAtMs + goal.everyMs;
    const elapsedMs = Math.min(nowMs - run.steppedAtMs, MAX_LATE_STEPS * goal.everyMs);
    const isStuck = this.isStuck(run, point, actual, nowMs);
    // A switch says nothing of a share. An output that can't be read is taken to follow, until it counts as stuck.
    if (typeof actual === "number") run.present = actual;
    else if (!isStuck) run.present = pid.output;
    const { present } = run;
    if (this.isOverridden || (isStuck && isDue)) pid.track(present, sample, tuning);
    if (!this.isOverridden && (isDue || isFirst))
      pid.step(sample, tuning, elapsedMs, this.mostChange(point, tuning, elapsedMs));
    const pulseDueMs = pulses?.update(pid.output / 100, nowMs) ?? Infinity;
    if (isDue) {
      run.steppedAtMs = nowMs;
      this.save(pid.output, nowMs);
    }
    this.wanted = pulses ? pulses.isOn : this.valueFor(point, pid.output, present, tuning);
    return { values: [this.wanted], dueMs: Math.min(run.steppedAtMs + goal.everyMs, pulseDueMs), isLoopStep: true };
  }

  rest(): void {
    const nowMs = this.services.clock.monotonic();
    this.run?.pulses?.update(0, nowMs);
    this.save(undefined, nowMs);
    this.run = undefined;
  }

  because(): string {
    const { watcher, plant } = this.engine;
    const { say } = this.services;
    const { point, goal } = this.rule;
    const setpoint = typeof goal.setpoint === "number" ? String(goal.setpoint) : watcher.explain(goal.setpoint);
    const unit = goal.cycleMs === undefined ? plant.find(point)?.unit : "%";
    const output = formatValue(this.view().loop.output, unit, say);
    return say.loopHolds(
      watcher.explain(goal.measure),
      setpoint,
      output,
      goal.cycleMs && say.duration(goal.cycleMs / 1000),
    );
  }

  view(): { loop: LoopView } {
    const { watcher } = this.engine;
    const { measure, setpoint } = this.rule.goal;
    const output = this.run ? Number(this.run.pid.output.toPrecision(4)) : null;
    const running = this.isOverridden ? "tracking" : "controlling";
    const values = { measure: readSetting(measure, watcher), setpoint: readSetting(setpoint, watcher), output };
    return { loop: { state: this.run ? running : "resting", ...values } };
  }

  /** In shadow the plant doesn't answer, so the output means nothing to a later run. */
  private save(output: number | undefined, nowMs: number): void {
    if (!this.run) return;
    const { pulses } = this.run;
    const cycle = pulses && { forMs: nowMs - pulses.startMs, onForMs: pulses.onForMs };
    const kept = this.engine.isShadow ? undefined : { output, cycle, wallMs: this.services.clock.now() };
    this.engine.saved.setSoon(LOOP_PREFIX + this.rule.name, kept);
  }

  private get isOverridden(): boolean {
    return this.engine.claims.above(this.rule.point, "rule") !== undefined;
  }

  /** An output that is under way is taken over as it is. From rest, the error moves it at once. */
  private begin(point: Point, sample: Sample, tuning: Tuning, nowMs: number): Run {
    const { cycleMs } = this.rule.goal;
    const seen = this.engine.plant.value(point.name);
    const kept = this.engine.saved.get(LOOP_PREFIX + this.rule.name, savedLoop);
    const agoMs = this.services.clock.now() - (kept?.wallMs ?? 0);
    const before = Math.abs(agoMs) < RESUME_MS ? kept?.output : undefined;
    const present = typeof seen === "number" ? seen : biasOf(tuning);
    const isUnderWay =
      present > tuning.min && !isResting(point, present) && (tuning.integralMs > 0 || before !== undefined);
    const pid = new Pid(tuning.integralMs > 0 ? present : biasOf(tuning));
    const from = isUnderWay && typeof seen === "number" ? present : before;
    if (from !== undefined) pid.track(from, sample, tuning);
    // A ramp starts where the output is.
    if (typeof seen === "number") pid.output = seen;
    const { minOnMs = 0, minOffMs = 0 } = point.write ?? {};
    const cycle = kept?.cycle && { startMs: nowMs - agoMs - kept.cycle.forMs, onForMs: kept.cycle.onForMs };
    const pulses = cycleMs === undefined ? undefined : new TimeProportion({ cycleMs, minOnMs, minOffMs }, nowMs, cycle);
    return { pid, pulses, steppedAtMs: nowMs, followedAtMs: nowMs, seen, present };
  }

  /** Its writes fail or must wait, which is a limit like any other. */
  private isStuck(run: Run, point: Point, actual: Value | null, nowMs: number): boolean {
    const follows = actual !== run.seen || (this.wanted !== undefined && holdsValue(point, actual, this.wanted));
    if (follows || !point.write?.verify || run.pulses) run.followedAtMs = nowMs;
    run.seen = actual;
    return nowMs - run.followedAtMs > Math.max(STUCK_MS, MAX_LATE_STEPS * this.rule.goal.everyMs);
  }

  private mostChange({ write }: Point, { min, max }: Tuning, elapsedMs: number): number {
    const { ramp } = this.rule.goal;
    const most = write?.maxChange ?? Infinity;
    if (!ramp) return most;
    const perMs = "perSecond" in ramp ? ramp.perSecond / 1000 : (max - min) / ramp.wholeRangeMs;
    return Math.min(most, perMs * elapsedMs);
  }

  private valueFor(point: Point, output: number, present: number, { min, max }: Tuning): Value {
    const limits = limitsOf(point);
    const most = point.write?.maxChange ?? Infinity;
    const decimals = clamp(Math.ceil(-Math.log10((max - min) * RESOLUTION)), 0, 12);
    const value = clamp(clamp(round(output, decimals), present - most, present + most), limits.min, limits.max);
    // A register's step may lie just outside a limit.
    const isTaken = takesValue(point, value) || this.wanted === undefined;
    return isTaken ? acceptValue(point, value, this.services.say) : (this.wanted ?? value);
  }

  private sample(): Sample | undefined {
    const { goal } = this.rule;
    const [measure, setpoint] = [this.read(goal.measure), this.read(goal.setpoint)];
    return Number.isNaN(measure + setpoint) ? undefined : { measure, setpoint };
  }

  /** Limits that are the wrong way round are bad data too. */
  private tuning(): Tuning | undefined {
    const { gain, integralMs, derivativeMs, deadband, min, max, isDirect } = this.rule.goal;
    const numbers = {
      gain: Math.max(0, this.read(gain)),
      integralMs: this.read(integralMs),
      derivativeMs: this.read(derivativeMs),
      deadband: this.read(deadband),
      min: this.read(min),
      max: this.read(max),
    };
    return Object.values(numbers).some(Number.isNaN) || numbers.min > numbers.max
      ? undefined
      : { ...numbers, isDirect };
  }

  private read(setting: Setting): number {
    return readSetting(setting, this.engine.watcher) ?? Number.NaN;
  }
}
