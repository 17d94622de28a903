// The plant of a test: what is really there, whatever the daemon knows of it. It outlasts the daemon's restarts.
import { type Clock, every } from "../base/clock.ts";
import type { Reader, Result } from "../conditions/expression.ts";
import { clamp } from "../conditions/functions.ts";
import { isVirtual, type Point, type Value } from "../plant/point.ts";
import { limitsOf } from "../plant/values.ts";
import type { Model, Test } from "./suite.ts";

/** The models move this often, unless a loop or a lag of the site is quicker. */
const TICK_MS = { usual: 1000, least: 20 };
const TICKS_IN_A_LAG = 10;

/** What the daemon that runs now has of the field. */
export interface Wiring {
  /** These have a new value, or have been lost or restored. */
  changed(points: readonly Point[], isMessage: boolean): void;
  deviceChanged(device: string): void;
}

interface Motion {
  model: Model;
  point: Point;
  /** What it will follow once its delay is over, the oldest first. */
  coming: { atMs: number; value: Value }[];
  target: Value | undefined;
  /** A step has set it, and it stays so until it is restored. */
  isStuck: boolean;
  /** The daemon has yet to hear of its value. */
  hasMoved: boolean;
}

export class Field {
  readonly values = new Map<string, Value>();
  /** Devices and points. */
  readonly lost = new Set<string>();
  readonly points: ReadonlyMap<string, Point>;
  wiring: Wiring | undefined;
  /** Is told of each write before it has its effect. */
  onWrite: (point: Point, value: Value) => void = () => {};
  /** Is told of each point that a model has moved, whether or not the daemon can see it. */
  onMove: (point: string) => void = () => {};
  private readonly motions: Map<string, Motion>;
  private movedAtMs = 0;

  constructor(
    points: readonly Point[],
    { given, models }: Pick<Test, "given" | "models">,
    /** Reads the field where it can, and the daemon otherwise. */
    private readonly reader: Reader,
    private readonly clock: Clock,
  ) {
    this.points = new Map(points.map((point) => [point.name, point]));
    const motionOf = (model: Model): [string, Motion] | [] => {
      const point = this.points.get(model.point);
      return point
        ? [point.name, { model, point, coming: [], target: undefined, isStuck: false, hasMoved: false }]
        : [];
    };
    this.motions = new Map(models.map(motionOf).filter((entry) => entry.length === 2));
    for (const point of points)
      if (!isVirtual(point) || this.motions.has(point.name))
        this.values.set(point.name, given.get(point.name) ?? atRest(point));
  }

  /** `quickestMs` is the period of the site's quickest loop. */
  start(quickestMs: number): void {
    if (this.motions.size === 0) return;
    const lags = [...this.motions.values()].map(({ model }) => ("lagMs" in model && model.lagMs) || Infinity);
    const tickMs = clamp(Math.min(quickestMs, Math.min(...lags) / TICKS_IN_A_LAG), TICK_MS.least, TICK_MS.usual);
    every(this.clock, Math.round(tickMs), () => this.tick());
    this.tick();
  }

  isLost({ name, device }: Point): boolean {
    return this.lost.size > 0 && (this.lost.has(device) || this.lost.has(name));
  }

  /** The daemon's. */
  write(point: Point, value: Value): void {
    this.onWrite(point, value);
    this.change(new Map([[point.name, value]]));
  }

  /** A step's. What follows another at once would be overwritten, so that stays as it is set. */
  set(values: ReadonlyMap<string, Value>): void {
    for (const name of values.keys()) {
      const motion = this.motions.get(name);
      if (motion && "lagMs" in motion.model && motion.model.lagMs === 0) motion.isStuck = true;
    }
    this.wiring?.changed(this.change(values), true);
  }

  setLost(name: string, isLost: boolean): void {
    const point = this.points.get(name);
    const motion = this.motions.get(name);
    if (motion && !isLost) motion.isStuck = false;
    if (this.lost.has(name) === isLost) return;
    if (isLost) this.lost.add(name);
    else this.lost.delete(name);
    if (point) this.wiring?.changed([point], false);
    this.wiring?.deviceChanged(name);
  }

  private change(values: ReadonlyMap<string, Value>): Point[] {
    this.move();
    for (const [name, value] of values) this.values.set(name, value);
    if (this.motions.size > 0) this.clock.after(0, () => this.tick());
    return [...values.keys()].flatMap((name) => this.points.get(name) ?? []);
  }

  private tick(): void {
    this.move();
    const moved: Point[] = [];
    for (const motion of this.motions.values()) {
      if (motion.hasMoved) moved.push(motion.point);
      motion.hasMoved = false;
    }
    if (moved.length > 0) this.wiring?.changed(moved, false);
  }

  /** Brings the models up to now. One whose formula is unknown stays where it is. */
  private move(): void {
    const nowMs = this.clock.monotonic();
    const elapsedMs = nowMs - this.movedAtMs;
    this.movedAtMs = nowMs;
    for (const motion of this.motions.values()) {
      const { point, model, isStuck } = motion;
      const old = this.values.get(point.name);
      const next = this.nextValue(motion, Number(old), elapsedMs, nowMs);
      const value = typeof next === "number" ? clamp(next, model.min, model.max) : next;
      if (value === null || value === old || isStuck) continue;
      this.values.set(point.name, value);
      motion.hasMoved = true;
      this.onMove(point.name);
    }
  }

  private nextValue(motion: Motion, old: number, elapsedMs: number, nowMs: number): Result {
    const { model, coming } = motion;
    if ("perMinute" in model) return old + (Number(model.perMinute.evaluate(this.reader) ?? 0) * elapsedMs) / 60_000;
    const before = motion.target;
    const wanted = model.follows.evaluate(this.reader);
    if (model.delayMs === 0) motion.target = wanted ?? before;
    else if (wanted !== null && wanted !== (coming.at(-1)?.value ?? before)) {
      coming.push({ atMs: nowMs + model.delayMs, value: wanted });
      // A number changes at every tick anyway.
      if (typeof wanted !== "number") this.clock.after(model.delayMs, () => this.tick());
    }
    while (coming.length > 0 && (coming[0]?.atMs ?? 0) <= nowMs) motion.target = coming.shift()?.value;
    if (model.lagMs === 0) return motion.target ?? null;
    // The time that has passed was spent on the way to the target before.
    if (before === undefined) return old;
    const gap = (old - Number(before)) * Math.exp(-elapsedMs / model.lagMs);
    return Math.abs(gap) < 1e-9 ? before : Number(before) + gap;
  }
}

/** What a point has that the test gives no value. */
export function atRest(point: Point): Value {
  const { shape, write, initial } = point;
  const usual = { boolean: false, text: "", state: shape.kind === "state" ? shape.states[0] : "", number: undefined };
  const { min, max } = limitsOf(point);
  return initial ?? write?.safe ?? usual[shape.kind] ?? clamp(0, min, max);
}
