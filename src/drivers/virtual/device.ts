import { type Cancel, every, isoTime } from "../../base/clock.ts";
import { en } from "../../base/messages/en.ts";
import type { Services } from "../../base/services.ts";
import { atMost } from "../../base/waiting.ts";
import type { Expression } from "../../conditions/expression.ts";
import { scalar } from "../../config/fields.ts";
import { URGENCY } from "../../links/urgency.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Point, Value } from "../../plant/point.ts";
import { acceptValue, limitsOf, takesValue } from "../../plant/values.ts";
import type { Watcher } from "../../plant/watcher.ts";
import type { Values } from "../../store/saved.ts";
import type { Device, SiteAccess, WriteOptions } from "../driver.ts";
import type { DeviceHealth } from "../health.ts";
import { Counter, TICK_MS } from "./counter.ts";

const SAVE_WAIT_MS = 8000;

/** Setpoints and counters, which are kept across restarts, and values computed from other points. */
export class VirtualDevice implements Device {
  private unwatch: Cancel[] = [];
  private readonly counters = new Map<string, Counter>();

  constructor(
    readonly name: string,
    /** Each comes after those that it is computed from. */
    private readonly members: readonly VirtualPoint[],
    private readonly parts: SiteAccess & { plant: Plant },
    private readonly services: Services,
  ) {}

  async startPolling(): Promise<void> {
    const { plant, watcher } = this.parts;
    plant.together(() => {
      for (const member of this.members) {
        if ("computed" in member) this.unwatch.push(keepComputed(member, plant, watcher));
        else this.sample(member);
      }
    });
    const counters = [...this.counters.values()];
    const update = () => {
      for (const counter of counters) counter.update();
    };
    for (const counter of counters) counter.start();
    if (counters.length > 0) this.unwatch.push(every(this.services.clock, TICK_MS, update));
  }

  async refresh(points: readonly Point[]): Promise<void> {
    for (const member of this.members) if (points.some(({ name }) => name === member.point.name)) this.sample(member);
  }

  async write(point: Point, value: Value, options: WriteOptions): Promise<void> {
    const { signal, beforeSend, urgency, isRestated, rule } = options;
    const { saved, streams, plant } = this.parts;
    signal.throwIfAborted();
    beforeSend();
    const counter = this.counterOf(point);
    const mayWait = !counter && (isRestated || streams.mayWait(point.name, rule));
    if (counter) counter.set(Number(value));
    else {
      saved[mayWait ? "setSoon" : "set"](SETPOINT_PREFIX + point.name, value);
      plant.report(point.name, value);
      plant.messages.emit(point.name);
    }
    // A person's `done` must outlast a power cut. An alarm's write never waits for the disk.
    if (urgency === URGENCY.command && !mayWait) await atMost(this.services.clock, SAVE_WAIT_MS, saved.flush());
  }

  health(): DeviceHealth {
    const quiet = { errors: 0, skipped_polls: 0, error: null };
    return {
      name: this.name,
      driver: "virtual",
      address: "this box",
      online: true,
      last_read: isoTime(this.services.clock.now()),
      ...quiet,
    };
  }

  close(): void {
    for (const cancel of this.unwatch) cancel();
    for (const counter of this.counters.values()) counter.stop();
  }

  /** Made at its first use, since at a reload the counter before it is still counting when this device is opened. */
  private counterOf(point: Point): Counter | undefined {
    const { name, counter } = point;
    return (
      counter &&
      this.counters.getOrInsertComputed(name, () => new Counter(point, counter, this.parts, this.services.clock))
    );
  }

  private sample(member: VirtualPoint): void {
    const { plant, watcher } = this.parts;
    const counter = this.counterOf(member.point);
    if (counter) counter.report();
    else if ("computed" in member) compute(member, plant, watcher);
    else plant.report(member.point.name, setpointOf(member.point, this.parts.saved));
  }
}

type Computed = { point: Point; computed: Expression; depth: number };
export type VirtualPoint = Computed | { point: Point };

function compute({ point, computed }: Computed, plant: Plant, watcher: Watcher): void {
  if (!watcher.isReady(computed)) return;
  const value = watcher.evaluate(computed);
  if (value === null) plant.reportBad(point.name, (say) => say.noInputValue);
  else plant.report(point.name, value);
}

export function keepComputed(member: Computed, plant: Plant, watcher: Watcher): Cancel {
  const { computed, depth } = member;
  const again = () => compute(member, plant, watcher);
  const cancels = [
    plant.derive(computed.points, { depth, compute: again }),
    watcher.watch([{ ...computed, points: [] }], again),
  ];
  again();
  return () => {
    for (const cancel of cancels) cancel();
  };
}

export const SETPOINT_PREFIX = "virtual:";

/** What was last written to it, under its name or the one before. */
export function keptSetpoint({ name, was = name }: Point, saved: Values): Value | undefined {
  return saved.get(SETPOINT_PREFIX + name, scalar) ?? saved.get(SETPOINT_PREFIX + was, scalar);
}

/** A kept number outside the limits gives way to the nearest one, and any other value that no longer fits to `initial`. */
export function setpointOf(point: Point, saved: Values): Value {
  const kept = keptSetpoint(point, saved);
  if (kept !== undefined && takesValue(point, kept)) return acceptValue(point, kept, en);
  if (typeof kept !== "number" || point.shape.kind !== "number") return point.initial ?? 0;
  const { min, max } = limitsOf(point);
  return Math.min(max, Math.max(min, kept));
}
