// What must hold throughout: a file's `never`, and the runtime's own promises. It goes by the field, and not by the claims.
import type { Clock } from "../base/clock.ts";
import { en } from "../base/messages/en.ts";
import { type Expression, inputsOf, type Reader } from "../conditions/expression.ts";
import { isVirtual, type Point, type Value } from "../plant/point.ts";
import { formatValue, holdsValue, isOn, isResting, takesValue } from "../plant/values.ts";
import type { Field } from "./field.ts";
import type { Never } from "./suite.ts";

/** How long an output that can be reached may take to go safe. A retry after a loss lies within it. */
const GRACE_MS = 2000;

/** Something that didn't hold. */
export interface Breach {
  /** The same for the same thing, whenever it happens. */
  key: string;
  line?: number;
  /** A condition that is shown with its values, and whose outputs are explained. */
  condition?: Expression;
  points: readonly string[];
  message: string;
}

interface Watch {
  breach: Breach;
  inputs: Pick<Expression, "points" | "tick">;
  isSo(): boolean | null;
  forMs: number;
  /** It also holds while the daemon is down. */
  isStrict?: boolean;
  againWithinMs?: number;
  /** When it last turned true, while it is, and when it last turned false. */
  trueFromMs?: number;
  endedAtMs?: number;
}

export class Monitor {
  breach: Breach | undefined;
  isStopped = false;
  isDown = false;
  private readonly watches: Watch[];
  private readonly stoppedAtMs = new Map<string, number>();
  private readonly watched: ReadonlySet<string>;
  private readonly isTimed: boolean;
  private hasNews = true;
  private dueMs = Infinity;

  /**
   * `reader` knows no output that the daemon can't reach, since it can't answer for that.
   * With `whole`, which knows all, a `never` has no such excuse.
   */
  constructor(
    nevers: readonly Never[],
    private readonly field: Field,
    { reader, whole }: { reader: Reader; whole?: Reader },
    private readonly clock: Clock,
  ) {
    const outputs = [...field.points.values()].filter((point) => point.write?.safe !== undefined && !isVirtual(point));
    this.watches = [
      ...nevers.map((never) => ({ ...watchOf(never, whole ?? reader), isStrict: whole !== undefined })),
      ...outputs.flatMap((point) => this.promisesOf(point, reader)),
    ];
    this.watched = new Set(this.watches.flatMap(({ inputs }) => inputs.points));
    this.isTimed = this.watches.some(({ inputs }) => inputs.tick !== "never");
    field.onMove = (point) => this.hear(point);
    field.onWrite = (point, value) => this.judgeWrite(point, value);
  }

  /** That point has changed, or with none anything may have. */
  hear(point?: string): void {
    this.hasNews ||= point === undefined || this.watched.has(point);
  }

  judge(): void {
    const nowMs = this.clock.monotonic();
    if (!this.hasNews && !this.isTimed && nowMs < this.dueMs) return;
    this.hasNews = false;
    let dueMs = Infinity;
    for (const watch of this.watches) {
      if (this.isDown && !watch.isStrict) continue;
      const isSo = watch.isSo();
      if (isSo !== true) {
        // After a gap in what is known, it may have been true all along.
        if (isSo === null) watch.endedAtMs = undefined;
        else if (watch.trueFromMs !== undefined) watch.endedAtMs = nowMs;
        watch.trueFromMs = undefined;
        continue;
      }
      watch.trueFromMs ??= nowMs;
      const { trueFromMs, endedAtMs = -Infinity, againWithinMs, forMs } = watch;
      if (againWithinMs !== undefined && trueFromMs - endedAtMs >= againWithinMs) continue;
      // A moment more, so that what happens at one instant is over.
      if (nowMs > trueFromMs + forMs) this.breach ??= watch.breach;
      else dueMs = Math.min(dueMs, trueFromMs + forMs + 1);
    }
    if (dueMs < this.dueMs || nowMs >= this.dueMs) this.wakeAt(dueMs);
  }

  /** The daemon is back, and can't answer for the time that it was down. */
  resume(): void {
    this.isDown = false;
    for (const watch of this.watches)
      if (!watch.isStrict && watch.againWithinMs === undefined) watch.trueFromMs = undefined;
    this.hear();
  }

  fault(message: string): void {
    this.breach ??= { key: "fault", points: [], message: `The runtime had a fault: ${message}` };
  }

  private wakeAt(dueMs: number): void {
    this.dueMs = dueMs;
    if (dueMs < Infinity) this.clock.after(dueMs - this.clock.monotonic(), () => {});
  }

  private promisesOf(point: Point, reader: Reader): Watch[] {
    const { name, write } = point;
    const isUnsafe = () => {
      const value = reader.value(name);
      return value !== null && !holdsValue(point, value, write?.safe ?? value);
    };
    const promise = (key: string, cause: string, applies: () => boolean): Watch => ({
      breach: {
        key: `${key} ${name}`,
        points: [name],
        message: `The runtime broke a promise: ${name} isn't safe, though ${cause}.`,
      },
      inputs: inputsOf([{ points: [name] }, write?.interlock]),
      isSo: () => isUnsafe() && applies(),
      forMs: GRACE_MS,
    });
    const { interlock } = write ?? {};
    if (!write?.verify) return [];
    const stop = promise("stop", "the stop is engaged", () => this.isStopped);
    if (!interlock) return [stop];
    const isSeen = () => interlock.points.every((input) => reader.value(input) !== null);
    return [
      stop,
      promise("interlock", `${interlock.source} is false`, () => interlock.evaluate(reader) === false && isSeen()),
    ];
  }

  private judgeWrite(point: Point, value: Value): void {
    const { name, unit, write } = point;
    const nowMs = this.clock.monotonic();
    const wasOn = isOn(this.field.values.get(name) ?? false);
    const broken = (key: string, what: string) => {
      const message = `The runtime broke a promise: it set ${name} to ${formatValue(value, unit, en)} ${what}.`;
      this.breach ??= { key: `${key} ${name}`, points: [name], message };
    };
    if (wasOn && !isOn(value)) this.stoppedAtMs.set(name, nowMs);
    if (isResting(point, value)) return;
    if (!takesValue(point, value)) broken("limits", "outside its limits");
    if (this.isStopped) broken("stopped", "under the emergency stop");
    const restedMs = nowMs - (this.stoppedAtMs.get(name) ?? -Infinity);
    if (!wasOn && isOn(value) && restedMs < (write?.minOffMs ?? 0)) broken("min_off", "within its min_off");
  }
}

function watchOf({ when, forMs, againWithinMs, line }: Never, reader: Reader): Watch {
  let how = forMs > 0 ? ` for ${en.duration(forMs / 1000)}` : "";
  if (againWithinMs !== undefined) how = ` again within ${en.duration(againWithinMs / 1000)}`;
  const breach = {
    key: `never ${line}`,
    line,
    condition: when,
    points: when.points,
    message: `This must never be so${how}:`,
  };
  const isSo = () => {
    const result = when.evaluate(reader);
    return result === null ? null : result === true;
  };
  return { breach, inputs: when, isSo, forMs, againWithinMs };
}
