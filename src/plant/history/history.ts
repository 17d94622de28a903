import { HOUR_MS } from "../../base/calendar.ts";
import type { Cancel } from "../../base/clock.ts";
import { messageOf } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { flatMapSliced, groupSliced, inSlices } from "../../base/slices.ts";
import type { Cutoffs } from "../../store/ages.ts";
import type { Plant } from "../plant.ts";
import type { Point } from "../point.ts";
import type { Archive, NamedSample } from "./archive.ts";
import { type HistorySettings, historySettings, stepFor } from "./config.ts";
import { merge, numberOf, type Rollup, refined, Track } from "./track.ts";

/** Changes kept in memory, at 16 bytes each: for the whole site, and the least and the most for a point. */
const KEPT_CHANGES = { site: 128 * 1024, least: 16, most: 1024 };
const DETAIL_BEFORE_MS = 10 * 60_000;
const DETAIL_AFTER_MS = 5 * 60_000;
/** So often that the pages it frees are used again before a checkpoint has to write them. */
const TIDY_EVERY_MS = 10 * 60_000;
const MAX_SAMPLES_READ = 20_000;
/** Rows a job, so that an audit record never waits long behind one. */
const ROWS_AT_ONCE = 2000;

/** Recent changes in memory, roll-ups on disk, and every change around an alarm. */
export class History {
  stepMs = 60_000;
  private settings: HistorySettings = historySettings.parse({});
  private readonly tracks = new Map<string, { point: Point; track: Track }>();
  /** For each point: on the monotonic clock, until when it is wanted in detail; on the wall clock, what is saved. */
  private readonly details = new Map<string, { untilMs: number; savedMs: number }>();
  /** The points whose changes are to be saved now. */
  private readonly due = new Set<string>();
  private opened: { time: number; cancel: Cancel } | undefined;
  private saving: Promise<void> = Promise.resolve();
  private tidiedTurn: number | undefined;

  constructor(
    private readonly plant: Plant,
    private readonly archive: Archive,
    private readonly ages: Cutoffs,
    private readonly services: Services,
  ) {
    plant.recorders.push((name, value, wallMs, monotonicMs) => {
      const kept = this.opened && this.tracks.get(name);
      kept?.track.add(numberOf(kept.point, value), wallMs, monotonicMs);
    });
  }

  /** The `alarmed` points keep more of their changes. */
  configure(settings: HistorySettings, alarmed: ReadonlySet<string>): void {
    const points = this.plant.points.filter(({ shape }) => shape.kind !== "text");
    const { site, least, most } = KEPT_CHANGES;
    const share = (count: number) => Math.min(most, Math.max(least, Math.floor(site / count)));
    // In place, since a reload does this in the one step that it can't pause.
    for (const point of points) {
      const kept = this.tracks.get(point.name);
      if (kept) kept.point = point;
      else {
        const renamed = this.tracks.get(point.was ?? "")?.track;
        const track = renamed ?? new Track(share(alarmed.has(point.name) ? alarmed.size : points.length));
        this.tracks.set(point.name, { point, track });
      }
    }
    for (const [name, { point }] of this.tracks.size > points.length ? this.tracks : [])
      if (this.plant.find(name) !== point) this.tracks.delete(name);
    this.settings = settings;
    const renames = points.filter(({ was }) => was !== undefined).map(({ name, was = name }) => [was, name] as const);
    if (renames.length > 0)
      this.saving = this.saving.then(() => this.archive.rename(renames)).catch((error) => this.lost(error));
    this.stepMs = settings.step ?? stepFor(points.length);
  }

  start(): void {
    if (this.settings.isOff) return;
    const { clock } = this.services;
    if (!this.opened) this.plant.resample();
    const nowMs = clock.now();
    const intoMs = nowMs % this.stepMs;
    for (const { track } of this.tracks.values()) track.restart(nowMs);
    const turn = () => {
      this.saving = this.save();
      this.start();
    };
    // A moment past the boundary, since a timer can fire early.
    this.opened = { time: nowMs - intoMs, cancel: clock.after(this.stepMs - intoMs + 2, turn) };
  }

  async stop(): Promise<void> {
    this.opened?.cancel();
    const saving = this.save();
    this.opened = undefined;
    await Promise.all([this.saving, saving]);
  }

  /** Resolves when the last step's roll-ups are on disk, or lost. */
  settled(): Promise<void> {
    return this.saving;
  }

  /** Saves these points' changes from before now, and goes on saving them for a while. */
  keepDetail(points: readonly string[]): void {
    const { clock } = this.services;
    const fresh = points.filter((name) => !this.wantsDetail(name));
    for (const name of points) {
      const savedMs = Math.max(this.details.get(name)?.savedMs ?? 0, clock.now() - DETAIL_BEFORE_MS);
      this.details.set(name, { untilMs: clock.monotonic() + DETAIL_AFTER_MS, savedMs: Math.min(savedMs, clock.now()) });
    }
    if (fresh.length > 0 && this.due.size === 0)
      this.saving = this.saving.then(() => this.saveDetails()).catch((error) => this.lost(error));
    for (const name of fresh) this.due.add(name);
  }

  /** The stretch in pieces of `stepMs`. Below the roll-ups' own step, it is as fine as what was kept. */
  async read(point: string, fromMs: number, toMs: number, stepMs: number): Promise<Rollup[]> {
    await this.saving;
    const track = this.tracks.get(point)?.track;
    const current = this.opened && track?.rollup(this.opened.time, this.services.clock.monotonic());
    const firstMs = fromMs - (fromMs % this.stepMs);
    const stored = await this.archive.rollups(point, firstMs, toMs, stepMs >= HOUR_MS);
    let pieces = [...stored, ...(current && current.time >= firstMs && current.time < toMs ? [current] : [])];
    if (stepMs < this.stepMs) {
      const saved = await this.archive.samples(point, firstMs, toMs, MAX_SAMPLES_READ);
      const recent = track?.samples() ?? [];
      const unbrokenFromMs = recent[0]?.[0] ?? Infinity;
      const samples = [...saved.filter(([time]) => time < unbrokenFromMs), ...recent];
      const scale = { spanMs: this.stepMs, stepMs, unbrokenFromMs, nowMs: this.services.clock.now() };
      pieces = (await refined(pieces, samples, scale)).filter(
        ({ time, seconds }) => time < toMs && time + seconds * 1000 >= fromMs,
      );
    }
    const groups = await inSlices(groupSliced(pieces, ({ time }) => time - (time % stepMs)));
    const times = new Float64Array(groups.keys()).sort();
    const rollupAt = (time: number) => {
      const whole = merge(time, groups.get(time) ?? []);
      return whole ? this.withTrueState(point, whole) : [];
    };
    return await inSlices(flatMapSliced(times, rollupAt));
  }

  /** Before this time, only hourly figures are left. */
  async fineFromMs(): Promise<number> {
    await this.saving;
    return Math.min(await this.archive.fineFromMs(), this.opened?.time ?? Infinity);
  }

  async stepsAfter(...asked: Parameters<Archive["stepsAfter"]>): ReturnType<Archive["stepsAfter"]> {
    await this.saving;
    return (await this.archive.stepsAfter(...asked)).map((step) => this.withTrueState(step.point, step));
  }

  /** Its value now, as history counts it. */
  latest(name: string): number | undefined {
    const number = numberOf(this.plant.point(name), this.plant.value(name));
    return Number.isNaN(number) ? undefined : number;
  }

  /** A mean of states may be one that never was, so it gives way to the later of two that were. */
  private withTrueState<Step extends Omit<Rollup, "time" | "seconds">>(point: string, step: Step): Step {
    if (this.plant.find(point)?.shape.kind !== "state") return step;
    return { ...step, mean: step.min_at > step.max_at ? step.min : step.max };
  }

  private wantsDetail(name: string): boolean {
    return (this.details.get(name)?.untilMs ?? -Infinity) > this.services.clock.monotonic();
  }

  private async save(): Promise<void> {
    if (!this.opened) return;
    const { clock } = this.services;
    const { time } = this.opened;
    const monotonicMs = clock.monotonic();
    const rollups = [...this.tracks].flatMap(([name, { track }]) => {
      const rollup = track.rollup(time, monotonicMs);
      return rollup ? [[name, rollup] as const] : [];
    });
    const turn = Math.floor(clock.now() / TIDY_EVERY_MS);
    for (const [name, { untilMs }] of this.details) if (untilMs + this.stepMs >= monotonicMs) this.due.add(name);
    try {
      for (let at = 0; at < rollups.length; at += ROWS_AT_ONCE)
        await this.archive.add(time, rollups.slice(at, at + ROWS_AT_ONCE), this.takeDue());
      await this.saveDetails();
    } catch (error) {
      this.lost(error);
    }
    // On a full disk too, where it is what makes room.
    if (turn === this.tidiedTurn || !this.opened) return;
    await this.archive.tidy(clock.now(), this.settings, this.ages).then(
      () => {
        this.tidiedTurn = turn;
      },
      (error) => this.lost(error),
    );
  }

  /** A flood's points go in a few jobs, one after the other. */
  private async saveDetails(): Promise<void> {
    while (this.due.size > 0) {
      const samples = this.takeDue();
      if (samples.length > 0) await this.archive.addSamples(samples);
    }
  }

  /** The unsaved changes of as many points that are due as fill a job. */
  private takeDue(): NamedSample[] {
    const taken: NamedSample[] = [];
    for (const name of this.due) {
      if (taken.length >= ROWS_AT_ONCE) break;
      this.due.delete(name);
      const detail = this.details.get(name);
      if (!detail) continue;
      const samples =
        this.tracks
          .get(name)
          ?.track.samples()
          .filter(([time]) => time > detail.savedMs) ?? [];
      detail.savedMs = samples.at(-1)?.[0] ?? detail.savedMs;
      for (const sample of samples) taken.push([name, ...sample]);
    }
    return taken;
  }

  private lost(error: unknown): void {
    this.due.clear();
    this.services.log.warn("history.lost", { error: messageOf(error) });
  }
}
