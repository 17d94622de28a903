import type { Cancel } from "../base/clock.ts";
import { Failure, hasCode } from "../base/errors.ts";
import { Emitter } from "../base/events.ts";
import type { Services } from "../base/services.ts";
import { atMost, sleep, unlessAborted } from "../base/waiting.ts";
import type { CustomOp, WriteOptions } from "../drivers/driver.ts";
import { URGENCY } from "../links/urgency.ts";
import { isVirtual, isWritable, type Point, type Value, type WritablePoint } from "../plant/point.ts";
import { formatValue, holdsValue, isPulse, isResting } from "../plant/values.ts";
import type { Values } from "../store/saved.ts";
import { wantsWrite } from "./claims.ts";
import { OutsideChanges } from "./outside-changes.ts";
import { type OutputParts, Reconciler, type Writer } from "./reconciler.ts";
import { Relinquisher } from "./relinquish.ts";

/** Some devices show a new value only after their next scan, so a read-back is tried again after these gaps. */
const READ_BACK = { firstGapMs: 100, gapMs: 400, usualMs: 500 };

interface Output {
  reconciler: Reconciler;
  changes: OutsideChanges;
  /** Stands for our latest write while that is under way. A sample meanwhile may show the old value or the new. */
  writing?: { value: Value };
  unwatch: Cancel;
}

/** The drivers' write functions, and a reconciler for each output. Nothing outside this folder is ever handed one of these. */
export class Outputs implements Writer {
  readonly problemChanged: Writer["problemChanged"];
  readonly undone: Writer["undone"];
  /** A write is over. With no `value`, it isn't known what the output has. */
  readonly written: Emitter<{ point: string; value: Value | undefined }>;
  /** A good sample that no write of ours was in the middle of. */
  readonly seen: Emitter<WritablePoint>;
  readonly relinquisher: Relinquisher;
  private readonly outputs = new Map<string, Output>();

  constructor(
    private readonly parts: OutputParts & { kept: Values },
    private readonly services: Services,
  ) {
    this.problemChanged = new Emitter(services.log);
    this.undone = new Emitter(services.log);
    this.written = new Emitter(services.log);
    this.seen = new Emitter(services.log);
    this.relinquisher = new Relinquisher(parts, parts.kept, services);
    parts.claims.changed.on((point) => this.reconciler(point)?.reconcileSoon());
    parts.plant.reconnected.on((device) => {
      for (const { reconciler } of this.outputs.values()) {
        if (reconciler.point.device !== device) continue;
        if (!reconciler.point.write.verify) parts.limits.seen(reconciler.point, null);
        reconciler.reconnected();
      }
    });
  }

  /** Once the plant has its points. Of those that are `redefined`, nothing is known any more. */
  configure(redefined: ReadonlySet<string>): void {
    const { plant, claims } = this.parts;
    for (const [name, { reconciler, unwatch }] of this.outputs) {
      if (plant.find(name)?.write) continue;
      unwatch();
      reconciler.halt();
      this.problemChanged.emit({ point: name, problem: undefined });
      claims.forget(name);
      this.outputs.delete(name);
    }
    for (const point of plant.points.filter(isWritable)) {
      const output = this.outputs.getOrInsertComputed(point.name, () => this.watch(point));
      output.reconciler.point = point;
      output.reconciler.reconcileSoon();
      if (redefined.has(point.name)) output.changes = new OutsideChanges(this.parts, this.services);
    }
  }

  reconciler(point: string): Reconciler | undefined {
    return this.outputs.get(point)?.reconciler;
  }

  problems(): string[] {
    const failures = [...this.outputs.values()]
      .flatMap(({ reconciler }) => reconciler.problem ?? [])
      .concat(this.relinquisher.problems());
    return this.isShadow ? [this.services.say.inShadow, ...failures] : failures;
  }

  /** Waits for those of these points that are on their way to `safe`, and gives the ones that didn't get there in time. */
  async awaitSafe(points: readonly Point[], limitMs: number): Promise<string[]> {
    const going = points.flatMap((point) => {
      const winner = this.parts.claims.winner(point.name);
      if (!wantsWrite(winner) || !isResting(point, winner.value)) return [];
      return this.reconciler(point.name) ?? [];
    });
    const arrivals = going.map((one) => one.when(() => one.isRight));
    if (arrivals.length > 0) await atMost(this.services.clock, limitMs, Promise.all(arrivals));
    return going.filter(({ isRight }) => !isRight).map(({ point }) => point.name);
  }

  close(): void {
    this.parts.claims.isEnforced = false;
    this.relinquisher.close();
    for (const { reconciler } of this.outputs.values()) reconciler.halt();
  }

  /** Throws unless the name is an output's. */
  writable(name: string): WritablePoint {
    const point = this.parts.plant.point(name);
    if (!isWritable(point)) throw new Failure("read_only", this.services.say.readOnly(name));
    return point;
  }

  /** The value as the device has it now; null if it has none to give. Throws if the device doesn't answer. */
  async observe(point: Point, signal?: AbortSignal, evenDisabled = false): Promise<Value | null> {
    const reading = unlessAborted(this.parts.device(point.device, evenDisabled).refresh([point], signal), signal);
    // A pin that nobody has set up can't be read.
    await (this.isShadowed(point) ? reading.catch(() => {}) : reading);
    return this.parts.plant.readBack(point.name);
  }

  /** Writes once, and reads back. Returns only if the device has the value. */
  async send(
    point: WritablePoint,
    value: Value,
    options: WriteOptions,
    evenDisabled = false,
  ): Promise<"done" | "shadowed"> {
    const { claims, limits } = this.parts;
    if (this.isShadowed(point)) {
      options.signal.throwIfAborted();
      options.beforeSend();
      limits.sent(point, value, true);
      return "shadowed";
    }
    const output = this.outputs.get(point.name);
    const own = { value };
    const beforeSend = () => {
      options.beforeSend();
      claims.forget(point.name);
      this.relinquisher.sending(point.name);
      if (output?.writing) output.changes.overtaken(output.writing.value);
      if (output) output.writing = own;
    };
    // The read-back of a write that another has overtaken says nothing of the output any more.
    const conclude = (outcome: string) => {
      if (output?.writing !== own) return;
      output.writing = undefined;
      output.changes.sent(value, outcome);
      if (outcome === "done") limits.seen(point, value);
      if (outcome !== "refused")
        this.written.emit({ point: point.name, value: outcome === "done" ? value : undefined });
    };
    try {
      await this.writeAndVerify(point, value, { ...options, beforeSend }, evenDisabled, () => output?.writing !== own);
      conclude("done");
      return "done";
    } catch (error) {
      conclude(hasCode(error, "unknown") || hasCode(error, "not_verified") ? error.code : "refused");
      throw error;
    }
  }

  get isShadow(): boolean {
    return this.parts.isShadow === true;
  }

  isShadowed(point: Point): boolean {
    return this.isShadow && !isVirtual(point);
  }

  /** Whether a write would only wear the device. `previous` must be fresh from `observe`. */
  isNeedless(point: WritablePoint, previous: Value | null, value: Value): boolean {
    return point.write.verify && !point.write.always && !isPulse(point, value) && holdsValue(point, previous, value);
  }

  async beat(point: Point, value: Value, signal: AbortSignal): Promise<void> {
    if (this.isShadow) return;
    await this.parts.device(point.device).write(point, value, { urgency: URGENCY.heartbeat, signal, beforeSend() {} });
  }

  async perform(op: CustomOp, given: Record<string, Value>, options: WriteOptions): Promise<Record<string, unknown>> {
    const result = await this.parts.device(op.device).perform?.(op, given, options);
    if (!result) throw new Error(`Device ${op.device} has no ops.`);
    return result;
  }

  /** The change in the gate's own words: the point's name, the old value and the new. */
  describe(point: Point, previous: Value | null, value: Value): string {
    const { say } = this.services;
    return say.change(point.name, formatValue(previous, point.unit, say), formatValue(value, point.unit, say));
  }

  private watch(first: WritablePoint): Output {
    const reconciler = new Reconciler(first, this, this.parts, this.services);
    const unwatch = this.parts.plant.watch(first.name, (found) => {
      const { point } = reconciler;
      if (output.writing || point.beats) return;
      if (this.isShadowed(point)) return reconciler.onShadowedSample(found);
      reconciler.onSample(found);
      if (found === null || point.write.verify) this.parts.limits.seen(point, found);
      if (found === null || !point.write.verify) return;
      output.changes.onSample(point, found);
      this.seen.emit(point);
    });
    const output: Output = { reconciler, unwatch, changes: new OutsideChanges(this.parts, this.services) };
    return output;
  }

  private async writeAndVerify(
    point: WritablePoint,
    value: Value,
    options: WriteOptions,
    evenDisabled: boolean,
    isOvertaken: () => boolean,
  ): Promise<void> {
    const { say, clock } = this.services;
    const shown = (given: Value) => formatValue(given, point.unit, say);
    const device = this.parts.device(point.device, evenDisabled);
    const { settleMs = READ_BACK.usualMs } = device;
    const previous = this.parts.plant.find(point.name) ? this.parts.plant.readBack(point.name) : null;
    let doubt: string | undefined;
    try {
      await device.write(point, value, options);
    } catch (error) {
      if (!hasCode(error, "unknown")) throw error;
      doubt = error.message;
    }
    this.parts.limits.sent(point, value, doubt === undefined);
    // A pulse may be over before a read could show it, so only its end is read back.
    if (point.write.verify && !isPulse(point, value)) {
      let found: Value | null = null;
      const sentAtMs = clock.monotonic();
      for (let waitedMs = 0; ; ) {
        found = await this.observe(point, undefined, evenDisabled).catch(() => null);
        if (holdsValue(point, found, value)) return;
        // A slow device still shows the old value. A write that wasn't acknowledged has more likely been lost.
        const mayBeSlow = doubt === undefined && !isOvertaken() && isOnTheWay(found, previous, value);
        const isSettling = mayBeSlow && clock.monotonic() - sentAtMs < settleMs;
        if (found === null || (waitedMs >= READ_BACK.usualMs && !isSettling)) break;
        const gapMs = waitedMs === 0 ? READ_BACK.firstGapMs : READ_BACK.gapMs;
        await sleep(clock, gapMs);
        waitedMs += gapMs;
      }
      if (found !== null && doubt === undefined)
        throw new Failure("not_verified", say.notVerified(point.name, shown(value), shown(found)));
      doubt ??= this.parts.plant.find(point.name) ? this.parts.plant.describe(point.name) : "";
    }
    if (doubt !== undefined) throw new Failure("unknown", say.writeUnknown(point.name, shown(value), doubt));
  }
}

/** Whether a reading is the old value, or lies between that and the new. */
function isOnTheWay(found: Value | null, previous: Value | null, value: Value): boolean {
  if (previous === null || found === previous) return true;
  const areNumbers = typeof found === "number" && typeof previous === "number" && typeof value === "number";
  return areNumbers && (found - previous) * (value - found) > 0;
}
