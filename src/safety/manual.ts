import * as z from "zod";
import { type Cancel, isoTime } from "../base/clock.ts";
import type { Caller } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { scalar } from "../config/fields.ts";
import type { Plant } from "../plant/plant.ts";
import type { Value, WritablePoint } from "../plant/point.ts";
import { formatValue, holdsValue } from "../plant/values.ts";
import { leftOf, savedSpan, spanOf, type Values } from "../store/saved.ts";
import type { Audit } from "./audit.ts";
import type { Claims } from "./claims.ts";
import type { Outputs } from "./outputs.ts";

export interface ManualView {
  point: string;
  who: string;
  since: string;
  until: string | null;
}

export const MANUAL_PREFIX = "manual:";
const TIMER: Caller = { who: "timer", channel: "runtime", role: "admin" };
/** `value` is what it was left at. */
const savedManual = z.object({
  who: z.string(),
  since: z.string(),
  span: savedSpan.optional(),
  value: scalar.optional(),
});
type Taken = z.output<typeof savedManual>;

/** Points that a person has taken from alarms, rules and the agent. Nothing is written to one, but a change from outside is told. */
export class Manual {
  /** Those that aren't as they were left. */
  readonly disturbed = new Set<string>();
  private readonly taken = new Map<string, { state: Taken; cancel?: Cancel }>();

  constructor(
    private readonly parts: { plant: Plant; claims: Claims; outputs: Outputs; audit: Audit; lockouts: Values },
    private readonly services: Services,
  ) {
    parts.outputs.written.on(({ point, value }) => this.leaveAt(point, value));
    parts.outputs.seen.on((point) => this.onSample(point));
    parts.plant.reconnected.on((device) => {
      for (const name of this.taken.keys()) {
        const { device: own, write } = parts.plant.point(name);
        if (own === device && !write?.verify) this.disturb(name, services.say.manualUnknown(name, device));
      }
    });
  }

  /** Takes up what the lock-outs have. */
  configure(): void {
    const { plant, lockouts } = this.parts;
    for (const point of new Set([...this.taken.keys(), ...lockouts.names(MANUAL_PREFIX)])) {
      const state = plant.find(point)?.write && lockouts.get(MANUAL_PREFIX + point, savedManual);
      if (!state || !this.taken.has(point)) this.apply(point, state);
    }
  }

  view(point: string): ManualView | undefined {
    const { who, since = "", span } = this.taken.get(point)?.state ?? {};
    return who === undefined ? undefined : { point, who, since, until: span ? isoTime(span.untilWallMs) : null };
  }

  list(): ManualView[] {
    return [...this.taken.keys()].flatMap((point) => this.view(point) ?? []);
  }

  take(point: string, caller: Caller, forMs: number | undefined): void {
    const { plant, lockouts, audit } = this.parts;
    const { clock, say, notices } = this.services;
    const span = forMs === undefined ? undefined : spanOf(forMs, clock.now());
    const state = { who: caller.who, since: isoTime(clock.now()), span, value: plant.value(point) ?? undefined };
    lockouts.set(MANUAL_PREFIX + point, state);
    this.apply(point, state);
    void audit.note({
      ...caller,
      operation: "manual",
      point,
      arguments: forMs ? { for_s: forMs / 1000 } : undefined,
      status: "done",
    });
    notices.emit({ event: "manual.taken", point, message: say.manualTaken(point, caller.who) });
  }

  release(point: string, caller: Caller): void {
    this.parts.outputs.relinquisher.giveBack(point);
    if (!this.taken.has(point)) return;
    void this.parts.audit.note({ ...caller, operation: "auto", point, status: "done" });
    this.services.notices.emit({ event: "manual.released", point, message: this.services.say.manualReleased(point) });
    this.parts.lockouts.set(MANUAL_PREFIX + point, undefined);
    this.apply(point, undefined);
  }

  close(): void {
    for (const { cancel } of this.taken.values()) cancel?.();
  }

  private apply(point: string, state: Taken | undefined): void {
    const { claims } = this.parts;
    const { clock } = this.services;
    this.taken.get(point)?.cancel?.();
    this.taken.delete(point);
    this.disturbed.delete(point);
    claims.release(point, "manual");
    if (!state) return;
    const { who: owner, span } = state;
    const because = () => this.services.say.inManual(point, owner);
    this.taken.set(point, {
      state,
      cancel: span && clock.after(leftOf(span, clock.now()), () => this.release(point, TIMER)),
    });
    claims.set(
      point,
      { level: "manual", ground: "manual", owner, channel: "person", value: undefined, because },
      Date.parse(state.since),
    );
  }

  private leaveAt(point: string, value: Value | undefined): void {
    const taken = this.taken.get(point);
    if (!taken) return;
    taken.state = { ...taken.state, value };
    this.disturbed.delete(point);
    this.parts.lockouts.set(MANUAL_PREFIX + point, taken.state);
  }

  private onSample(point: WritablePoint): void {
    const { say } = this.services;
    const { name, unit, write } = point;
    const left = this.taken.get(name)?.state;
    const found = left && write.pulseMs === undefined ? this.parts.plant.value(name) : null;
    if (!left || found === null) return;
    if (left.value === undefined) this.leaveAt(name, found);
    else if (holdsValue(point, found, left.value)) this.disturbed.delete(name);
    else
      this.disturb(
        name,
        say.manualDisturbed(name, formatValue(found, unit, say), formatValue(left.value, unit, say), left.who),
      );
  }

  private disturb(point: string, message: string): void {
    if (this.disturbed.has(point) || !this.parts.claims.isEnforced) return;
    this.disturbed.add(point);
    this.services.notices.emit({ event: "output.disturbed", point, message });
  }
}
