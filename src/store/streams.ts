import type { Clock } from "../base/clock.ts";
import { Streak } from "../base/damper.ts";
import type { Values } from "./saved.ts";

/** A little over 5 s, so that a rule which runs every 5 s makes a stream. */
const GAPS = { pauseMs: 5500, forgetMs: 5500 };
/** Steps that follow a rare write may belong with it, as a reset does with the copy of a total. */
const AFTER_RARE_MS = 500;

/** A rule that sets a setpoint all the time has it saved once a minute, and when it stops. */
export class Streams {
  /** By setpoint and rule. */
  private readonly streaks = new Map<string, Streak>();
  private rareAtMs = -Infinity;

  constructor(
    private readonly saved: Values,
    private readonly clock: Clock,
  ) {}

  /** Notes a write, and says whether it may wait for the disk. Any other takes the streams along. */
  mayWait(point: string, rule: string | undefined): boolean {
    const nowMs = this.clock.monotonic();
    const begin = () => new Streak(this.clock, GAPS, () => this.saved.hurry());
    const streak = rule === undefined ? undefined : this.streaks.getOrInsertComputed(`${point} ${rule}`, begin);
    streak?.extend();
    if (streak?.isLong) return nowMs - this.rareAtMs > AFTER_RARE_MS;
    this.rareAtMs = nowMs;
    this.save();
    return false;
  }

  /** Has the disk take the streams now, if there are any. */
  save(): void {
    if (this.streaks.values().some(({ isLong }) => isLong)) this.saved.hurry();
  }
}
