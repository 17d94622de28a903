// What outlasts a restart of an alarm: its state in `state.db`, and its latch or `disable` among the lock-outs.
import * as z from "zod";
import type { Clock } from "../../base/clock.ts";
import { Streak } from "../../base/damper.ts";
import { leftOf, type SavedTimer, savedSpan } from "../../store/saved.ts";
import type { Engine } from "../engine.ts";
import { setsOf } from "../steps/step.ts";
import type { AlarmConfig } from "./config.ts";
import { holds, type Progress, progress } from "./response.ts";
import { type AlarmState, isActive, NORMAL } from "./state.ts";

export const ALARM_PREFIX = "alarm:";
/** Chatter often comes in bursts, so its count outlasts a pause. */
const CHATTER = { pauseMs: 60_000, forgetMs: 10 * 60_000 };

const savedAlarm = z.object({
  flags: z.object({ abnormal: z.boolean(), latched: z.boolean(), unacknowledged: z.boolean(), disabled: z.boolean() }),
  escalated: z.number(),
  shelf: savedSpan.optional(),
  sinceWallMs: z.number().optional(),
  progress: progress.optional(),
  /** It was chattering, so `sinceWallMs` is that of an earlier raise. */
  isKeptActive: z.boolean().optional(),
  /** Of one of the runtime's own. */
  message: z.string().optional(),
});
type SavedAlarm = z.output<typeof savedAlarm>;

/** What must outlast `state.db`. `latch` has the holds of one that is latched, and `sinceWallMs` says of which raise. */
export const lockedAlarm = z.object({
  disabled: z.boolean().optional(),
  latch: holds.optional(),
  sinceWallMs: z.number().optional(),
});

/** All that is kept of an alarm. */
export interface Snapshot {
  state: AlarmState;
  /** When it was last raised or cleared. */
  sinceWallMs: number | undefined;
  shelf: SavedTimer | undefined;
  /** Set while it is active. */
  progress: Progress | undefined;
}

export interface Restored extends Snapshot {
  message: string | undefined;
  /** What the lock-outs have beyond `state.db`: the raise of a latch, or the `disable` of an active alarm. */
  unannounced?: "raise" | "clear";
}

/** Reads and writes one alarm's record, and spares the disk while it chatters. */
export class AlarmRecord {
  /** Its raises that were chatter. */
  readonly chatter: Streak;
  /** Set while it is kept active: the raise that the disk has, and as JSON the rest of its state. */
  private kept: { holds: Progress["holds"]; rest: string } | undefined;

  constructor(
    private readonly alarm: { readonly config: AlarmConfig; save(): void },
    private readonly engine: Engine,
    private readonly clock: Clock,
  ) {
    this.chatter = new Streak(clock, CHATTER, () => alarm.save());
  }

  /**
   * One that goes on chattering stays on disk as raised, with its steps done, until it is calm. Whatever it was at a
   * crash, the next start then holds its outputs or runs `on_clear`.
   */
  get isKeptActive(): boolean {
    return this.kept !== undefined;
  }

  /** What a start that finds it clear would write there, if it is kept active. */
  clearsTo(point: string): unknown {
    return this.kept && setsOf(this.alarm.config.onClear).findLast((set) => set.point === point)?.to;
  }

  /** A start must not run `on_clear` over someone's write, unless that writer's own would have the same value `restated`. */
  noteWrite(point: string, restated: unknown): void {
    const own = this.clearsTo(point);
    if (own === undefined || own === restated) return;
    this.keep(undefined);
    this.alarm.save();
  }

  write(snapshot: Snapshot): void {
    const { key } = this;
    const { saved, lockouts } = this.engine;
    const next = this.toSaved(snapshot);
    const { progress, sinceWallMs, shelf, escalated } = next;
    const { abnormal, latched, unacknowledged, disabled } = next.flags;
    const latch = latched ? (progress?.holds ?? []) : undefined;
    lockouts.set(key, latched || disabled ? { disabled, latch, sinceWallMs } : undefined);

    const { onRaise, outline } = this.alarm.config;
    const holds = progress?.holds ?? [];
    const isPlain = !latched && !disabled && escalated === 0;
    const mayBeKept = this.chatter.isLong && isPlain && saved.problem === undefined && this.isRepeatable;
    const rest = JSON.stringify([unacknowledged, shelf, outline.print]);
    if (mayBeKept && this.isCovered(holds, rest)) return;
    this.keep(mayBeKept && abnormal && progress?.step === onRaise.length ? { holds, rest } : undefined);

    const isUntouched = sinceWallMs === undefined && !disabled && !shelf;
    if (this.isKeptActive) saved.set(key, { ...next, isKeptActive: true });
    else if (isUntouched) saved.set(key, undefined);
    else if (latched && this.hasOnlyCauseChanged(next)) saved.setSoon(key, next);
    else saved.set(key, next);
  }

  remove(): void {
    this.engine.saved.set(this.key, undefined);
    this.engine.lockouts.set(this.key, undefined);
  }

  /** The lock-outs say whether it is latched or disabled, whatever has become of `state.db`. */
  read(nextOrder: () => number): Restored {
    const { clock, key } = this;
    const { disabled = false, latch, sinceWallMs: latchedMs } = this.engine.lockouts.get(key, lockedAlarm) ?? {};
    const before = this.engine.saved.get(key, savedAlarm);
    const { flags, escalated = 0, shelf, message, progress: stored } = before ?? {};
    const sinceWallMs = before?.isKeptActive && !latch ? clock.now() : before?.sinceWallMs;
    const latched = latch !== undefined;
    const isOfAnotherRaise = latched && (latchedMs ?? sinceWallMs) !== sinceWallMs;
    const progress = isOfAnotherRaise ? undefined : stored;
    const state = {
      ...NORMAL,
      ...flags,
      // One whose reset was saved only among the lock-outs still has to clear.
      abnormal: !disabled && Boolean(flags?.abnormal || (progress && !latched)),
      disabled,
      latched,
      escalated,
      raisedAtMs: clock.monotonic() - Math.max(0, clock.now() - (sinceWallMs ?? 0)),
      shelvedUntilMs: shelf && clock.monotonic() + leftOf(shelf, clock.now()),
    };
    const restored: Restored = { state, sinceWallMs, shelf, message, progress: undefined };
    if (!isActive(state)) return { ...restored, unannounced: disabled && stored ? "clear" : undefined };
    if (latched && !progress) {
      restored.unannounced = "raise";
      restored.sinceWallMs = clock.now();
      restored.state = { ...state, unacknowledged: true, escalated: 0, raisedAtMs: clock.monotonic() };
    }
    const { outline, escalations: levels } = this.alarm.config;
    const kept = progress ?? { order: nextOrder(), holds: [], step: 0, outline, escalations: [] };
    // A level with no place on record counts as over.
    const escalations = levels
      .slice(0, restored.state.escalated)
      .map(({ steps, outline }, at) => kept.escalations[at] ?? { step: steps.length, outline });
    return { ...restored, progress: { ...kept, escalations, holds: latch ?? kept.holds } };
  }

  private get key(): string {
    return ALARM_PREFIX + this.alarm.config.name;
  }

  /** What its steps leave behind may wait for the disk only while a start would bring it about again. */
  private keep(kept: typeof this.kept): void {
    if (this.kept && !kept) this.engine.saved.hurry();
    this.kept = kept;
  }

  private isCovered(holds: Progress["holds"], rest: string): boolean {
    const { kept } = this;
    return rest === kept?.rest && holds.every((hold) => kept.holds.some((one) => Bun.deepEquals(one, hold)));
  }

  /** Every raise comes to the same holds at once, and `on_clear` does no harm if it runs once more. */
  private get isRepeatable(): boolean {
    const { onRaise, onClear } = this.alarm.config;
    const steps = [...onRaise, ...onClear];
    const isPulse = (point: string) => this.engine.plant.find(point)?.write?.pulseMs !== undefined;
    if (onRaise.some(({ waits }) => waits) || steps.some(({ reads, sets }) => reads && sets?.length)) return false;
    return !setsOf(steps).some(({ point, isLease }) => isLease || isPulse(point));
  }

  private toSaved({ state, sinceWallMs, shelf, progress }: Snapshot): SavedAlarm {
    const { abnormal, latched, unacknowledged, disabled, escalated, shelvedUntilMs } = state;
    const { name, message } = this.alarm.config;
    return {
      flags: { abnormal, latched, unacknowledged, disabled },
      escalated,
      shelf: shelvedUntilMs === undefined ? undefined : shelf,
      sinceWallMs,
      progress: structuredClone(progress),
      message: name.includes(":") ? message : undefined,
    };
  }

  /** While it is latched, its cause may come and go with no effect. */
  private hasOnlyCauseChanged(next: SavedAlarm): boolean {
    const before = this.engine.saved.get(this.key, savedAlarm);
    if (!before) return false;
    return Bun.deepEquals({ ...before, flags: { ...before.flags, abnormal: !before.flags.abnormal } }, next);
  }
}
