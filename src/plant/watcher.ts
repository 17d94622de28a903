import { isClockSet } from "../base/calendar.ts";
import { type Cancel, every } from "../base/clock.ts";
import { Emitter } from "../base/events.ts";
import type { Services } from "../base/services.ts";
import { type Expression, type Inputs, inputsOf, type Reader, type Result } from "../conditions/expression.ts";
import { type Day, dayOf, type Place } from "../conditions/time-of-day.ts";
import { type Statistic, Window } from "../conditions/window.ts";
import type { Values } from "../store/saved.ts";
import { type Explained, explain } from "./explain.ts";
import type { Plant } from "./plant.ts";
import type { Hearing } from "./slot.ts";
import { Timers } from "./timers.ts";

const TICK_MS = 250;

/** Evaluates expressions on the plant, and says when one may have changed. */
export class Watcher implements Reader {
  /** Set by whoever judges the alarms. */
  alarms: Pick<Reader, "isActive"> & { isJudged(alarm: string): boolean } = {
    isActive: () => null,
    isJudged: () => false,
  };
  /** Set by whoever has the claims. */
  isManual: Reader["isManual"] = () => false;
  private place: Place = {};
  private readonly timers: Timers;
  private windows = new Map<string, Map<number, Window>>();
  private readonly alarmChanges: Emitter<string>;
  private readonly ticks: Record<"moment" | "minute", Emitter<void>>;
  private ticking = { listeners: 0, stop: () => {} };
  private minute: { ofEpoch: number; day: Day | null } | undefined;

  constructor(
    private readonly plant: Plant,
    saved: Values,
    private readonly services: Services,
  ) {
    this.timers = new Timers(this, saved, services.clock);
    this.alarmChanges = new Emitter(services.log);
    this.ticks = { moment: new Emitter(services.log), minute: new Emitter(services.log) };
    plant.recorders.push((name, value) => {
      const windows = this.windows.size > 0 && this.windows.get(name);
      if (windows)
        for (const window of windows.values())
          window.add(value === null ? null : Number(value), services.clock.monotonic());
    });
  }

  /** A window that was kept before goes on with what it has, unless its point is redefined. */
  configure(expressions: readonly Expression[], place: Place, redefined: Iterable<string> = []): void {
    const before = this.windows;
    for (const point of redefined) before.delete(point);
    this.windows = new Map();
    this.place = place;
    this.minute = undefined;
    for (const { point, windowMs } of expressions.flatMap(({ windows }) => windows)) {
      const window = before.get(point)?.get(windowMs) ?? new Window(windowMs);
      const value = this.plant.value(point);
      window.add(value === null ? null : Number(value), this.services.clock.monotonic());
      this.windows.set(point, (this.windows.get(point) ?? new Map<number, Window>()).set(windowMs, window));
    }
    this.timers.configure(expressions.flatMap(({ timers }) => timers));
  }

  evaluate(expression: Expression): Result {
    return expression.evaluate(this);
  }

  /** The condition with its live values, or only the part of it that is `unmet`. */
  explain(condition: Explained | undefined, part: "whole" | "unmet" = "whole"): string {
    return condition ? explain(condition, part, { plant: this.plant, reader: this, say: this.services.say }) : "";
  }

  /** Until each of its points has had a first poll, an unknown result says nothing about the plant. */
  isReady({ points, alarms }: Pick<Expression, "points" | "alarms">): boolean {
    return (
      points.every((point) => this.plant.wasSampled(point)) && alarms.every((alarm) => this.alarms.isJudged(alarm))
    );
  }

  /** Calls the listener with each sample of their points, each change of their alarms, and as time passes. */
  watch(expressions: readonly (Partial<Inputs> | undefined)[], listener: () => void, hearing?: Hearing): Cancel {
    const { points, alarms, tick } = inputsOf(expressions);
    const cancels = points.map((point) => this.plant.watch(point, () => listener(), hearing));
    if (alarms.length > 0) cancels.push(this.alarmChanges.on((alarm) => alarms.includes(alarm) && listener()));
    if (tick !== "never") cancels.push(this.onTick(tick, () => listener()));
    return () => {
      for (const cancel of cancels.splice(0)) cancel();
    };
  }

  alarmChanged(alarm: string): void {
    this.alarmChanges.emit(alarm);
  }

  isActive(alarm: string): boolean | null {
    return this.alarms.isActive(alarm);
  }

  value(point: string): Result {
    return this.plant.find(point) ? this.plant.value(point) : null;
  }

  ageSeconds(point: string): number {
    return this.plant.find(point) ? this.plant.ageMs(point) / 1000 : 0;
  }

  statistic(statistic: Statistic, point: string, windowMs: number): number | null {
    if (this.value(point) === null) return null;
    return this.windows.get(point)?.get(windowMs)?.statistic(statistic, this.services.clock.monotonic()) ?? null;
  }

  sinceSeconds(timer: string): number | null {
    return this.timers.sinceSeconds(timer);
  }

  previous(point: string): number | null {
    return this.plant.periods.get(point)?.previous ?? null;
  }

  today(): Day | null {
    const wallMs = this.services.clock.now();
    const ofEpoch = Math.floor(wallMs / 60_000);
    if (ofEpoch !== this.minute?.ofEpoch)
      this.minute = { ofEpoch, day: isClockSet(wallMs) ? dayOf(wallMs, this.place) : null };
    return this.minute.day;
  }

  close(): void {
    this.timers.close();
  }

  /** The minute is looked for at each tick, since the wall clock may step. */
  private startTicking(): Cancel {
    let day = this.today();
    return every(this.services.clock, TICK_MS, () => {
      this.ticks.moment.emit();
      if (this.today() === day) return;
      day = this.today();
      this.ticks.minute.emit();
    });
  }

  private onTick(tick: "moment" | "minute", listener: () => void): Cancel {
    const { ticking } = this;
    if (ticking.listeners++ === 0) ticking.stop = this.startTicking();
    const unlisten = this.ticks[tick].on(listener);
    return () => {
      unlisten();
      if (--ticking.listeners === 0) ticking.stop();
    };
  }
}
