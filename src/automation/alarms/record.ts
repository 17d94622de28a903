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
  /** It was chattering, so this stands for any of its later raises and clears. */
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
  /** What its steps had set isn't on record. */
  wasKeptActive: boolean;
  /** What the lock-outs have beyond `state.db`: the raise of a latch, or the `disable` of an active alarm. */
  unannounced?: "raise" | "clear";
}

/** Reads and writes one alarm's record, and spares the disk while it chatters. */
export class AlarmRecord {
  /** Its raises that were chatter. */
  readonly chatter: Streak;
  /** Set while the disk has it as just raised: the rest of its state then, as JSON. */
  private keptWith: string | undefined;

  constructor(
    private readonly alarm: { readonly config: AlarmConfig; save(): void },
    private readonly engine: Engine,
    private readonly clock: Clock,
  ) {
    this.chatter = new Streak(clock, CHATTER, () => alarm.save());
  }

  /**
   * One that goes on chattering stays on disk as just raised, with no step done, until it is calm. Whatever it was at a
   * crash, the next start then runs `on_raise` or `on_clear`, as one more flip would have.
   */
  get isKeptActive(): boolean {
    return this.keptWith !== undefined;
  }

  /** Someone else has written this point. A start must not run `on_clear` over that. */
  noteWrite(point: string): void {
    if (!this.isKeptActive || !setsOf(this.alarm.config.onClear).some((set) => set.point === point)) return;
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

    const mayBeKept = this.chatter.isLong && !latched && !disabled && escalated === 0 && this.isRepeatable;
    const rest = mayBeKept ? JSON.stringify([unacknowledged, shelf, this.alarm.config.outline.print]) : undefined;
    if (mayBeKept && rest === this.keptWith) return;
    this.keep(abnormal && progress ? rest : undefined);

    const isUntouched = sinceWallMs === undefined && !disabled && !shelf;
    if (this.isKeptActive && progress)
      saved.set(key, { ...next, isKeptActive: true, progress: { ...progress, step: 0, holds: [] } });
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
    const wasKeptActive = before?.isKeptActive === true && !latch;
    const sinceWallMs = wasKeptActive ? clock.now() : before?.sinceWallMs;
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
    const restored: Restored = { state, sinceWallMs, shelf, message, wasKeptActive, progress: undefined };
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

  /** What its steps have set and leased may wait for the disk only while a start would run them again. */
  private keep(rest: string | undefined): void {
    if (this.isKeptActive && rest === undefined) this.engine.saved.hurry();
    this.keptWith = rest;
  }

  /** Its steps do no harm if they run once more: none is a pulse or a dose, or builds on what they have set. */
  private get isRepeatable(): boolean {
    const { onRaise, onClear } = this.alarm.config;
    const steps = [...onRaise, ...onClear];
    const isRead = (point: string) => steps.some(({ reads }) => reads?.points?.includes(point));
    const isPulse = (point: string) => this.engine.plant.find(point)?.write?.pulseMs !== undefined;
    return !setsOf(steps).some(({ point, isLease }) => isLease || isPulse(point) || isRead(point));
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
