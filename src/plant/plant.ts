import { type Cancel, every, isoTime } from "../base/clock.ts";
import { Failure } from "../base/errors.ts";
import { Emitter } from "../base/events.ts";
import type { Phrase } from "../base/messages/phrase.ts";
import type { Services } from "../base/services.ts";
import { inSlices } from "../base/slices.ts";
import { clip, nearest } from "../base/text.ts";
import { Lexicon } from "./lexicon.ts";
import type { Period, Point, Quality, Reading, Value } from "./point.ts";
import { type Arrival, arrivalOf, type Derivation, doubt, type Hearing, lastGoodMs, type Reply, Slot } from "./slot.ts";
import { formatValue } from "./values.ts";

type Recorder = (name: string, value: Value | null, wallMs: number, monotonicMs: number) => void;

/** Less than this is a restart or a lost poll, and not worth a sentence. */
const TOLD_UNSEEN_S = 60;
const SWEEP_MS = 200;
/** A sweep that is later than this shows that the process stood still. */
const LATE_SWEEP_MS = 50;
/** Our own pause is not the device's fault, so up to this much of it doesn't age a value. */
const MAX_EXCUSED_MS = 5000;

/** Reads the points from their devices if polling doesn't keep them current. Failures become bad quality. */
export type CatchUp = (points: readonly Point[], signal: AbortSignal) => Promise<void>;

/** Every point of the site, and what is known of it now. */
export class Plant {
  points: readonly Point[] = [];
  /** These see every change, before any watcher does. One that starts late calls `resample`. */
  readonly recorders: Recorder[] = [];
  /** The point whose sample set off what is running now. */
  cause: string | undefined;
  /** A driver names a device here when it is back after a loss, a new connection or a reboot, and may have forgotten its outputs. */
  readonly reconnected: Emitter<string>;
  /** A driver names a point here for each message that has its value, and for each write of a setpoint. */
  readonly messages: Emitter<string>;
  readonly swept: Emitter<void>;
  /** By counter. */
  readonly periods = new Map<string, Period>();
  private sweptAtMs = Infinity;
  private pausesMs = 0;
  private names: Lexicon | undefined;
  private learning: Promise<Lexicon> | undefined;
  private slots = new Map<string, Slot>();
  private untold: Slot[] | undefined;
  /** The clock is read once for samples that come together. */
  private readonly arrival: Arrival = { wallMs: 0, monotonicMs: 0, pausedMs: 0 };
  /** By depth: the derivations whose inputs have new samples, each with its cause. */
  private readonly due: Map<Derivation, string>[] = [];
  private computingFor: string | undefined;
  /** The one that is being reported. */
  private reply: Reply | undefined;
  private epoch = 0;
  /** No value can go stale before this, on the monotonic clock. */
  private staleFromMs = -Infinity;

  constructor(
    points: readonly Point[],
    private readonly services: Services,
  ) {
    this.reconnected = new Emitter(services.log);
    this.messages = new Emitter(services.log);
    this.swept = new Emitter(services.log);
    this.configure(points, new Set());
  }

  /** A point keeps its watchers, and its value unless it is among those that now mean something else. */
  configure(points: readonly Point[], redefined: ReadonlySet<string>): void {
    const { clock, say } = this.services;
    const unread = { value: null, error: say.notReadYet, wasSampled: false, wentStale: false };
    const [wallMs, monotonicMs] = [clock.now(), clock.monotonic()];
    // In place, since a reload does this in the one step that it can't pause.
    for (const point of points) {
      const slot = this.slots.get(point.name);
      if (!slot) this.slots.set(point.name, new Slot(point, unread.error, wallMs, monotonicMs));
      else if (redefined.has(point.name)) Object.assign(slot, { point, goodAtMs: lastGoodMs(slot) }, unread);
      else slot.point = point;
    }
    if (this.slots.size > points.length) this.slots = new Map(points.map(({ name }) => [name, this.slot(name)]));
    this.points = points;
    this.staleFromMs = -Infinity;
    this.resample();
    this.shed();
  }

  /** Has the next sample of each point go to the recorders and watchers, changed or not. */
  resample(): void {
    this.epoch++;
  }

  /** What its points are called. It is built when first needed. */
  get lexicon(): Lexicon {
    this.names ??= new Lexicon(this.points);
    return this.names;
  }

  /** Builds the lexicon in slices. A request awaits this before it uses one. */
  async learnNames(): Promise<void> {
    if (this.names) return;
    const { points } = this;
    this.learning ??= inSlices(Lexicon.learn(points));
    const lexicon = await this.learning;
    if (lexicon.points === this.points) this.names ??= lexicon;
  }

  /** Frees what can be built again. */
  shed(): void {
    this.names = this.learning = undefined;
  }

  /** Has watchers told when a value goes stale, which no sample announces, and notices when the process has stood still. */
  startSweeping(): Cancel {
    if (this.services.clock.isPunctual && this.points.every(({ freshForMs }) => freshForMs === Infinity))
      return () => {};
    this.sweptAtMs = this.services.clock.monotonic();
    const stop = every(this.services.clock, SWEEP_MS, () => {
      const nowMs = this.services.clock.monotonic();
      this.pausedMs(nowMs);
      this.sweptAtMs = nowMs;
      if (nowMs >= this.staleFromMs) this.markStale(nowMs);
      this.swept.emit();
    });
    return () => {
      stop();
      this.sweptAtMs = Infinity;
    };
  }

  /** How long the process has stood still in all, as under SIGSTOP or a swap storm. */
  pausedMs(nowMs = this.services.clock.monotonic()): number {
    if (nowMs - this.sweptAtMs > SWEEP_MS + LATE_SWEEP_MS) {
      this.pausesMs += nowMs - this.sweptAtMs;
      this.sweptAtMs = nowMs;
    }
    return this.pausesMs;
  }

  /** The points of a device that is out of service read as bad, whatever it says. */
  setOutOfService(isOut: (device: string) => boolean): void {
    for (const slot of this.slots.values()) {
      const { name, device } = slot.point;
      if (!isOut(device)) slot.hidden = undefined;
      else if (!slot.hidden || !slot.wasSampled) {
        slot.hidden = undefined;
        this.reportBad(name, this.services.say.outOfService(device));
        slot.hidden = { value: null };
      }
    }
  }

  /** Watchers hear of these samples only when all are in and computed on, so that no condition sees half of one reply. */
  together(report: () => void): void {
    if (this.untold) {
      report();
      return;
    }
    const untold: Slot[] = [];
    this.untold = untold;
    this.noteArrival();
    try {
      report();
      this.computeDue();
    } finally {
      this.untold = this.computingFor = undefined;
    }
    for (const slot of untold) this.tell(slot);
  }

  /**
   * Like `together`, for a reply that comes at each poll. `report` must report all of its points, or with `onlyChanges`
   * at least those whose bytes differ from the last time. Watchers of `samples` hear of the others too.
   */
  reportReply(reply: Reply, report: (onlyChanges: boolean) => void): void {
    this.together(() => {
      const onlyChanges = reply.epoch === this.epoch;
      reply.epoch = this.epoch;
      this.reply = reply;
      const untold = this.untold ?? [];
      const first = untold.length;
      try {
        report(onlyChanges);
      } catch (error) {
        reply.epoch = undefined;
        throw error;
      } finally {
        this.reply = undefined;
      }
      reply.arrive(this.arrival);
      if (!onlyChanges)
        reply.watched = untold.slice(first).filter((slot) => slot.hearingRepeats > 0 || slot.derivations);
      for (const slot of reply.watched) if (slot.turn < reply.turn) this.spread(slot, false);
    });
  }

  /** Has it computed with each sample of its inputs, before any watcher hears of that. */
  derive(inputs: readonly string[], derivation: Derivation): Cancel {
    const slots = inputs.map((name) => this.slot(name));
    for (const slot of slots) {
      slot.derivations = (slot.derivations ?? new Set()).add(derivation);
      doubt(slot);
    }
    return () => {
      for (const slot of slots) slot.derivations?.delete(derivation);
    };
  }

  wasSampled(name: string): boolean {
    return this.slots.get(name)?.wasSampled ?? false;
  }

  /** Since its last good sample, or else since the start. */
  ageMs(name: string): number {
    const slot = this.slot(name);
    return slot.point.isReplayed && slot.value !== null ? 0 : this.services.clock.monotonic() - lastGoodMs(slot);
  }

  find(name: string): Point | undefined {
    return this.slots.get(name)?.point;
  }

  /** The name of the point that was called so, if it has been renamed. */
  renamed(name: string): string {
    return (this.slots.has(name) ? undefined : this.points.find(({ was }) => was === name)?.name) ?? name;
  }

  /** Like `find`, but throws a refusal that suggests the nearest name. */
  point(name: string): Point {
    return this.slot(name).point;
  }

  report(name: string, value: Value): void {
    this.sample(name, value, undefined);
  }

  reportBad(name: string, error: string | Phrase): void {
    this.sample(name, null, typeof error === "string" ? error : error(this.services.say));
  }

  /** Calls the listener with each sample of the point. Null is a bad one, or its going stale. */
  watch(name: string, listener: (value: Value | null) => void, hearing: Hearing = "samples"): Cancel {
    const slot = this.slot(name);
    let hearsRepeats = hearing === "samples";
    if (hearsRepeats && slot.hearingRepeats++ === 0) doubt(slot);
    slot.samples ??= new Emitter(this.services.log);
    const unlisten = slot.samples.on(listener);
    return () => {
      if (hearsRepeats) slot.hearingRepeats--;
      hearsRepeats = false;
      unlisten();
    };
  }

  /** The value if it is good, or else null. */
  value(name: string): Value | null {
    const slot = this.slot(name);
    return this.quality(slot) === "good" ? slot.value : null;
  }

  /** For reading a write back: like `value`, but also of a device that is out of service. */
  readBack(name: string): Value | null {
    const { hidden } = this.slot(name);
    return hidden ? hidden.value : this.value(name);
  }

  reading(name: string): Reading {
    const slot = this.slot(name);
    const { value, error, point } = slot;
    const reading = {
      name,
      value,
      unit: point.unit ?? null,
      quality: this.quality(slot),
      time: isoTime(arrivalOf(slot).wallMs),
      error,
    };
    return point.counter ? { ...reading, unseen_s: this.unseenSeconds(name) } : reading;
  }

  /** The reading as a sentence, which never passes off an old or missing value as current. */
  describe(name: string): string {
    const { say, clock } = this.services;
    const slot = this.slot(name);
    const { label, unit } = slot.point;
    const value = formatValue(slot.value, unit, say);
    switch (this.quality(slot)) {
      case "good": {
        const unseen = slot.point.counter ? this.unseenSeconds(name) : 0;
        return say.reading(label, value) + (unseen >= TOLD_UNSEEN_S ? ` ${say.unseen(say.duration(unseen))}` : "");
      }
      case "stale":
        return say.staleReading(label, value, Math.round((clock.monotonic() - lastGoodMs(slot)) / 1000));
      case "bad":
        return say.badReading(label, slot.error ?? "");
    }
  }

  private unseenSeconds(counter: string): number {
    return Math.round((this.periods.get(counter)?.unseenMs ?? 0) / 1000);
  }

  private sample(name: string, value: Value | null, error: string | undefined): void {
    const slot = this.slot(name);
    const { reply } = this;
    if (slot.hidden) {
      slot.hidden.value = value;
      if (reply) reply.epoch = undefined;
      return;
    }
    const isChanged = slot.value !== value;
    if (value === null) slot.goodAtMs = lastGoodMs(slot);
    if (slot.reply !== reply) doubt(slot);
    slot.reply = reply;
    slot.turn = reply ? reply.turn + 1 : 0;
    slot.value = value;
    slot.error = error;
    if (!this.untold) this.noteArrival();
    slot.wallMs = this.arrival.wallMs;
    slot.monotonicMs = this.arrival.monotonicMs;
    slot.pausedMs = this.arrival.pausedMs;
    slot.wasSampled = true;
    slot.wentStale = false;

    for (const record of this.recorders) record(name, value, slot.wallMs, slot.monotonicMs);
    this.spread(slot, isChanged);
  }

  private noteArrival(): void {
    this.arrival.wallMs = this.services.clock.now();
    this.arrival.monotonicMs = this.services.clock.monotonic();
    this.arrival.pausedMs = this.pausedMs(this.arrival.monotonicMs);
  }

  private spread(slot: Slot, isChanged: boolean): void {
    slot.cause = this.computingFor ?? slot.point.name;
    if (!this.untold) {
      if (slot.derivations) this.together(() => this.spread(slot, isChanged));
      else this.tell(slot);
      return;
    }
    if (slot.samples || slot.derivations) this.untold.push(slot);
    if (!slot.derivations) return;
    for (const derivation of slot.derivations) {
      const due = this.due[derivation.depth] ?? new Map<Derivation, string>();
      this.due[derivation.depth] = due;
      if (isChanged || !due.has(derivation)) due.set(derivation, slot.cause);
    }
  }

  private computeDue(): void {
    for (const due of this.due) {
      for (const [derivation, cause] of due ?? []) {
        due.delete(derivation);
        this.computingFor = cause;
        derivation.compute();
      }
    }
  }

  private tell(slot: Slot): void {
    const { cause } = this;
    this.cause ??= slot.cause;
    slot.samples?.emit(slot.wentStale ? null : slot.value);
    this.cause = cause;
  }

  private quality(slot: Slot): Quality {
    if (slot.value === null) return "bad";
    if (!slot.wentStale && !this.isStale(slot, this.services.clock.monotonic())) return "good";
    // Whoever has seen it stale must hear of its next sample.
    doubt(slot);
    return "stale";
  }

  private isStale(slot: Slot, nowMs: number): boolean {
    const { monotonicMs, pausedMs } = arrivalOf(slot);
    const overdueMs = nowMs - monotonicMs - slot.point.freshForMs;
    return overdueMs > 0 && overdueMs > Math.min(MAX_EXCUSED_MS, this.pausedMs(nowMs) - pausedMs);
  }

  private markStale(nowMs: number): void {
    let nextMs = Infinity;
    for (const slot of this.slots.values()) {
      const isGood = !slot.wentStale && slot.value !== null;
      nextMs = Math.min(nextMs, (isGood ? arrivalOf(slot).monotonicMs : nowMs) + slot.point.freshForMs);
      if (!isGood || !this.isStale(slot, nowMs)) continue;
      slot.wentStale = true;
      doubt(slot);
      for (const record of this.recorders) record(slot.point.name, null, this.services.clock.now(), nowMs);
      this.spread(slot, true);
    }
    this.staleFromMs = nextMs;
  }

  private slot(name: string): Slot {
    const slot = this.slots.get(name);
    if (slot) return slot;
    throw new Failure(
      "unknown_point",
      this.services.say.unknownPoint(clip(name, 80), nearest(name, this.slots.keys())),
    );
  }
}
