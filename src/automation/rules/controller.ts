// What a maintained rule asks of its goal: a switch, a formula, a loop or a group.
import type { Value } from "../../plant/point.ts";

export interface Decision {
  /** For each of the rule's points, in order. One with no value is left alone. */
  values: (Value | undefined)[];
  /** When to decide again with no new sample, on the monotonic clock. */
  dueMs?: number;
  /** Its writes are history, and the audit has only the first of a run of them. */
  isLoopStep?: boolean;
}

export interface Controller {
  /** Null on bad data. Throws if it comes to a value that the point doesn't take. */
  decide(nowMs: number): Decision | null;
  /** The rule has made its points safe, and asks nothing of it until further notice. */
  rest?(): void;
  /** The reason for that point's value, with the live values. */
  because(point: string): string;
  view?(): { loop: LoopView } | { group: GroupView };
}

export interface LoopView {
  /** It is `tracking` while a higher claim has its output, and `resting` while the rule keeps that safe. */
  state: "controlling" | "tracking" | "resting";
  measure: number | null;
  setpoint: number | null;
  /** With `cycle`, the share of the time in per cent. */
  output: number | null;
}

export interface GroupView {
  demand: number | null;
  members: { point: string; running: boolean; run_hours: number; passed_over: string | null }[];
}

/** On and off delays: a wish counts once it has lasted. No wish counts at once. */
export class Delayed {
  value: boolean | undefined;
  /** When the wish that waits will count. */
  dueMs: number | undefined;
  private wish: boolean | undefined;
  private sinceMs = 0;

  update(wish: boolean | undefined, delayMs: number, nowMs: number): boolean | undefined {
    if (wish !== this.wish) [this.wish, this.sinceMs] = [wish, nowMs];
    const waits = wish !== undefined && wish !== this.value && nowMs < this.sinceMs + delayMs;
    this.dueMs = waits ? this.sinceMs + delayMs : undefined;
    if (!waits) this.value = wish;
    return this.value;
  }

  reset(): void {
    this.update(undefined, 0, 0);
  }
}
