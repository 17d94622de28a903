import * as z from "zod";
import { isClockSet } from "../base/calendar.ts";
import type { Cancel, Clock } from "../base/clock.ts";
import type { Expression, Inputs, Result } from "../conditions/expression.ts";
import type { Values } from "../store/saved.ts";

const PREFIX = "since:";

interface Timer {
  condition: Expression;
  /** When it ceased to be true, on the monotonic clock. Undefined while it is true. */
  fromMs: number | undefined;
}

/** For `since`: when each condition was last true. That outlasts a restart. One that never was counts from its first day. */
export class Timers {
  private timers = new Map<string, Timer>();
  private unwatch: Cancel[] = [];

  constructor(
    private readonly watcher: {
      evaluate(expression: Expression): Result;
      watch(expressions: Inputs[], listener: () => void): Cancel;
    },
    private readonly saved: Values,
    private readonly clock: Clock,
  ) {}

  configure(conditions: readonly Expression[]): void {
    const before = this.timers;
    this.close();
    this.timers = new Map();
    for (const condition of conditions) {
      const { source: name } = condition;
      if (this.timers.has(name)) continue;
      this.timers.set(name, { condition, fromMs: (before.get(name) ?? this.restore(name)).fromMs });
      this.unwatch.push(this.watcher.watch([condition], () => this.sinceSeconds(name)));
    }
    for (const name of this.saved.names(PREFIX)) if (!this.timers.has(name)) this.saved.set(PREFIX + name, undefined);
  }

  /** 0 while it is true, and unknown while it is. */
  sinceSeconds(name: string): number | null {
    const timer = this.timers.get(name);
    if (!timer) return null;
    const isTrue = this.watcher.evaluate(timer.condition);
    const nowMs = this.clock.monotonic();
    if ((isTrue === true) !== (timer.fromMs === undefined)) {
      timer.fromMs = isTrue ? undefined : nowMs;
      this.saved.setSoon(PREFIX + name, isTrue ? undefined : this.clock.now());
    }
    return isTrue === null ? null : Math.round(nowMs - (timer.fromMs ?? nowMs)) / 1000;
  }

  close(): void {
    for (const cancel of this.unwatch.splice(0)) cancel();
  }

  private restore(name: string): Pick<Timer, "fromMs"> {
    const wallMs = this.saved.get(PREFIX + name, z.number());
    if (wallMs === undefined || !isClockSet(wallMs)) return { fromMs: undefined };
    return { fromMs: this.clock.monotonic() - Math.max(0, this.clock.now() - wallMs) };
  }
}
