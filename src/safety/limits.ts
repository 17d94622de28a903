import { Failure, messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { atMost } from "../base/waiting.ts";
import type { Point, Value, WritablePoint } from "../plant/point.ts";
import { formatValue, isOn, isResting } from "../plant/values.ts";
import type { Audit } from "./audit.ts";
import { type Ground, isProtective } from "./claims.ts";

/** How long a write waits to learn when its motor last switched. */
const RECALL_WAIT_MS = 500;

/** A refusal that time alone lifts. */
export class TooSoon extends Failure {
  constructor(
    code: "budget_spent" | "min_on" | "min_off",
    message: string,
    /** On the monotonic clock. */
    readonly untilMs: number,
  ) {
    super(code, message);
  }
}

/** The limits that depend on a point's past: `max_change`, `min_on`, `min_off`, `budget`. The audit carries it over a restart. */
export class Limits {
  /** Resolves once the writes from before are counted, or are known to be lost. */
  recalled: Promise<unknown> = Promise.resolve();
  private recalls = 0;
  /** On the monotonic clock, the oldest first, and no more than the budget allows. */
  private readonly sentAtMs = new Map<string, number[]>();
  /** `isSure` is false after a write that may not have arrived, and while the output can't be read. */
  private readonly switched = new Map<string, { on: boolean; atMs: number; isSure: boolean }>();
  private readonly known = new Set<string>();

  constructor(
    private readonly audit: Audit,
    private readonly services: Services,
  ) {}

  configure(points: readonly Point[]): void {
    // By each name that the audit may know them by.
    const fresh = (kind: string, limited: readonly Point[]) => {
      const unknown = limited.filter(({ name }) => !this.known.has(kind + name) && this.known.add(kind + name));
      return new Map(unknown.flatMap((point) => [point.name, point.was ?? point.name].map((name) => [name, point])));
    };
    for (const { name, was = "" } of points) {
      const before = this.switched.get(was);
      if (before && !this.switched.has(name)) this.switched.set(name, before);
    }
    const budgeted = fresh(
      "budget:",
      points.filter(({ write }) => write?.budget),
    );
    const recalls = [this.recallBudgets(budgeted), this.recallSwitching(fresh("time:", points.filter(hasMinimumTime)))];
    this.recalls++;
    this.recalled = Promise.all([this.recalled, ...recalls])
      .catch((error) => this.services.log.error("limits.lost", { error: messageOf(error) }))
      .finally(() => this.recalls--);
  }

  /** What a write must wait for before it is checked, if anything. A disk that hangs keeps back only a person's, and a motor's start. */
  recalling(point: WritablePoint, value: Value, ground: Ground): Promise<unknown> | undefined {
    const isFree = isResting(point, value) && !bindsSafe(ground);
    if (this.recalls === 0 || isFree || !(hasMinimumTime(point) || point.write.budget)) return undefined;
    const isStart = isOn(value) && Boolean(point.write.minOffMs);
    return ground === "manual" || isStart ? this.recalled : atMost(this.services.clock, RECALL_WAIT_MS, this.recalled);
  }

  /** Throws the refusal. */
  check(point: WritablePoint, previous: Value | null, value: Value, ground: Ground): void {
    if (!isResting(point, value) && !isProtective(ground)) this.checkChange(point, previous, value);
    const refusal = this.tooSoon(point, value, ground);
    if (refusal) throw refusal;
  }

  /** Only `min_on` ever holds back the safe value, and only automation's. A protective write heeds only `min_off`. */
  tooSoon(point: WritablePoint, value: Value, ground: Ground): TooSoon | undefined {
    if (isResting(point, value)) return !isOn(value) && bindsSafe(ground) ? this.minimumTime(point, value) : undefined;
    if (isProtective(ground)) return isOn(value) ? this.minimumTime(point, value) : undefined;
    return this.minimumTime(point, value) ?? this.budget(point);
  }

  /** A write has arrived, or may have. Only a read makes it sure. */
  sent(point: Point, value: Value, isAcknowledged: boolean): void {
    const atMs = this.services.clock.monotonic();
    const last = this.switched.get(point.name);
    this.count(point, atMs);
    const changesNothing = isAcknowledged && last?.isSure && last.on === isOn(value);
    if (hasMinimumTime(point) && !changesNothing)
      this.switched.set(point.name, { on: isOn(value), atMs, isSure: false });
  }

  /** A motor needs its rest whoever stopped it. */
  seen(point: Point, value: Value | null): void {
    if (!hasMinimumTime(point)) return;
    const last = this.switched.get(point.name);
    if (value === null) {
      if (last) last.isSure = false;
    } else if (last?.on === isOn(value)) last.isSure = true;
    else
      this.switched.set(point.name, {
        on: isOn(value),
        atMs: last ? this.services.clock.monotonic() : -Infinity,
        isSure: true,
      });
  }

  private checkChange({ name, unit, write: { maxChange } }: WritablePoint, previous: Value | null, value: Value): void {
    const { say } = this.services;
    if (maxChange === undefined) return;
    if (previous !== null && Number(Math.abs(Number(value) - Number(previous)).toPrecision(6)) <= maxChange) return;
    const show = (shown: Value | null) => formatValue(shown, unit, say);
    throw new Failure("max_change", say.maxChange(name, show(maxChange), show(previous), show(value)));
  }

  private minimumTime({ name, write }: WritablePoint, value: Value): TooSoon | undefined {
    const last = this.switched.get(name);
    if (!last || last.on === isOn(value)) return undefined;
    const untilMs = last.atMs + ((last.on ? write.minOnMs : write.minOffMs) ?? 0);
    const seconds = Math.ceil((untilMs - this.services.clock.monotonic()) / 1000);
    if (seconds <= 0) return undefined;
    return new TooSoon(last.on ? "min_on" : "min_off", this.services.say.minimumTime(name, last.on, seconds), untilMs);
  }

  private budget({ name, write: { budget } }: WritablePoint): TooSoon | undefined {
    const oldestMs = budget && this.sentAtMs.get(name)?.at(-budget.writes);
    if (!budget || oldestMs === undefined) return undefined;
    const untilMs = oldestMs + budget.perMs;
    const seconds = Math.ceil((untilMs - this.services.clock.monotonic()) / 1000);
    return seconds > 0
      ? new TooSoon("budget_spent", this.services.say.writesSpent(name, budget.writes, seconds), untilMs)
      : undefined;
  }

  private count({ name, write }: Point, atMs: number): void {
    if (!write?.budget) return;
    const times = this.sentAtMs.get(name) ?? [];
    times.splice(times.findLastIndex((other) => other <= atMs) + 1, 0, atMs);
    times.splice(0, times.length - write.budget.writes);
    this.sentAtMs.set(name, times);
  }

  private async recallBudgets(points: ReadonlyMap<string, Point>): Promise<void> {
    const most = Math.max(...points.values().map(({ write }) => write?.budget?.writes ?? 0));
    for (const { point: name, wallMs } of await this.audit.sentWrites([...points.keys()], most)) {
      const point = points.get(name);
      if (point) this.count(point, this.monotonicOf(wallMs));
    }
  }

  private async recallSwitching(points: ReadonlyMap<string, Point>): Promise<void> {
    const startedMs = this.services.clock.monotonic();
    const writes = await this.audit.lastWrites([...points.keys()]);
    for (const [point, { value, wallMs }] of new Map(
      writes.map((last) => [points.get(last.point)?.name ?? "", last]),
    )) {
      const seen = this.switched.get(point) ?? { on: isOn(value), atMs: -Infinity, isSure: false };
      // If it switched while nobody watched, that may have been a moment ago.
      const atMs = seen.on === isOn(value) ? this.monotonicOf(wallMs) : startedMs;
      this.switched.set(point, { ...seen, atMs: Math.max(seen.atMs, atMs) });
    }
  }

  /** A record from the future means that the clock is unset, and is counted as just made. */
  private monotonicOf(wallMs: number): number {
    const { clock } = this.services;
    return clock.monotonic() - Math.max(0, clock.now() - wallMs);
  }
}

/** A restart learns from the audit what a budget has spent, and when a motor last switched. */
export function isCounted(point: Point, previous: Value | null | undefined, value: Value): boolean {
  const switches = previous == null || isOn(previous) !== isOn(value);
  return point.write?.budget !== undefined || (switches && hasMinimumTime(point));
}

function bindsSafe(ground: Ground): boolean {
  return ground === "automation" || ground === "lease";
}

function hasMinimumTime({ write }: Point): boolean {
  return Boolean(write?.minOnMs || write?.minOffMs);
}
