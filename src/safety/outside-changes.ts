import { HOUR_MS } from "../base/calendar.ts";
import type { Caller } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point, Value } from "../plant/point.ts";
import { holdsValue } from "../plant/values.ts";
import type { Audit } from "./audit.ts";

const OUTSIDE: Caller = { who: "outside", channel: "device", role: "viewer" };
/** After a change is audited, the next waits this long, so that a restless register can't push all else out. */
const REST_MS = { least: 1000, most: HOUR_MS };

/** A write that failed its read-back, and shows within this time, is still ours. */
const MAY_BE_LATE_MS = 60_000;
const MAY_PASS_MS = 10_000;

/** Compares what one output reads as with what was written: it settles `unknown` writes, and audits changes from outside. */
export class OutsideChanges {
  /** What the audit last said of it. */
  private audited: Value | undefined;
  /** Our last write, until a read shows it, or it can no longer be late. */
  private last: { value: Value; inDoubt: boolean; untilMs: number } | undefined;
  /** One that another followed before it showed. A slow device may yet pass through its value. */
  private passing: { value: Value; untilMs: number } | undefined;
  private restMs = 0;
  private restsUntilMs = -Infinity;

  constructor(
    private readonly parts: { plant: Plant; audit: Audit },
    private readonly services: Services,
  ) {}

  sent(value: Value, outcome: string): void {
    if (outcome === "done") this.audited = value;
    const lateMs = outcome === "done" ? 0 : MAY_BE_LATE_MS;
    this.last = { value, inDoubt: outcome === "unknown", untilMs: this.services.clock.monotonic() + lateMs };
  }

  overtaken(value: Value): void {
    this.passing = { value, untilMs: this.services.clock.monotonic() + MAY_PASS_MS };
  }

  onSample(point: Point, value: Value): void {
    const { plant, audit } = this.parts;
    const { audited, last } = this;
    const arrived = last !== undefined && holdsValue(point, value, last.value);
    const mayBeLate = last !== undefined && this.services.clock.monotonic() < last.untilMs;
    if (last && (last.inDoubt || (arrived && mayBeLate))) {
      const entry = { ...OUTSIDE, operation: "settle", point: point.name, value: last.value, check: "read_back" };
      void audit.note({ ...entry, status: arrived ? "done" : "failed", message: plant.describe(point.name) });
    }
    this.last = last && mayBeLate && !arrived ? { ...last, inDoubt: false } : undefined;
    if (arrived || audited === undefined) this.audited = value;
    else if (!holdsValue(point, value, audited) && !this.isPassing(point, value)) this.noteChange(point.name, value);
  }

  private isPassing(point: Point, value: Value): boolean {
    const { passing } = this;
    return (
      passing !== undefined &&
      this.services.clock.monotonic() < passing.untilMs &&
      holdsValue(point, value, passing.value)
    );
  }

  private noteChange(point: string, value: Value): void {
    const nowMs = this.services.clock.monotonic();
    if (nowMs < this.restsUntilMs) return;
    const isRestless = nowMs < this.restsUntilMs + Math.max(this.restMs, 60_000);
    this.restMs = isRestless ? Math.min(REST_MS.most, this.restMs * 2) : REST_MS.least;
    this.restsUntilMs = nowMs + this.restMs;
    void this.parts.audit.note({
      ...OUTSIDE,
      operation: "outside_change",
      point,
      previous: this.audited,
      value,
      status: "done",
    });
    this.audited = value;
  }
}
