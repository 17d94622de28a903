// What outlasts a restart of an alarm: its state in `state.db`, and its latch or `disable` among the lock-outs.
import * as z from "zod";
import { type Clock, Wakeup } from "../../base/clock.ts";
import { RATION } from "../../base/damper.ts";
import { leftOf, type SavedTimer, savedSpan } from "../../store/saved.ts";
import type { Engine } from "../engine.ts";
import { setsOf } from "../steps/step.ts";
import type { AlarmConfig } from "./config.ts";
import { holds, type Progress, progress } from "./response.ts";
import { type AlarmState, isActive, NORMAL } from "./state.ts";

export const ALARM_PREFIX = "alarm:";
const CALM_MS = 60_000;
/** Chatter often comes in bursts. Only a rest this long starts its count anew. */
const RESTED_MS = 10 * 60_000;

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
  /** Its raises that were chatter, and when the last one was. */
  private chatter = { raises: 0, atMs: -Infinity, isCalm: true };
  /** What is on disk, if that is a raise whose steps are done. `standing` is all but the raise itself, as JSON. */
  private onDisk: { standing: string; holds: Progress["holds"] } | undefined;
  private readonly calm: Wakeup;

  constructor(
    private readonly alarm: { readonly config: AlarmConfig; save(): void },
    private readonly engine: Engine,
    private readonly clock: Clock,
  ) {
    this.calm = new Wakeup(clock, () => this.settle());
  }

  /**
   * One that goes on chattering stays on disk as raised, with its steps done, until it is calm. Whatever it was at a
   * crash, the next start then holds its outputs or runs `on_clear`.
   */
  get isKeptActive(): boolean {
    return this.onDisk !== undefined && this.isRestless;
  }

  noteRaise(isChattering: boolean): void {
    if (!isChattering) return;
    const atMs = this.clock.monotonic();
    const raises = atMs - this.chatter.atMs < RESTED_MS ? this.chatter.raises + 1 : 1;
    this.chatter = { raises, atMs, isCalm: false };
  }

  /** Someone else has written this point. A start must not run `on_clear` over that. */
  noteWrite(point: string): void {
    if (!this.isKeptActive || !setsOf(this.alarm.config.onClear).some((set) => set.point === point)) return;
    this.onDisk = undefined;
    this.alarm.save();
  }

  /** Ends the keeping, so that the disk has the alarm as it is. */
  settle(): void {
    this.calm.cancel();
    const wasRestless = this.isRestless;
    this.chatter.isCalm = true;
    if (wasRestless) this.alarm.save();
  }

  write(snapshot: Snapshot): void {
    const { key, isRestless } = this;
    const { saved, lockouts } = this.engine;
    const { onRaise, outline } = this.alarm.config;
    const next = this.toSaved(snapshot);
    const { abnormal, ...flags } = next.flags;
    const holds = next.progress?.holds ?? [];
    const { latched, disabled } = flags;
    const lockout = { disabled, latch: latched ? holds : undefined, sinceWallMs: next.sinceWallMs };
    lockouts.set(key, latched || disabled ? lockout : undefined);

    if (isRestless) this.calm.set(this.clock.monotonic() + CALM_MS);
    const standing = JSON.stringify([flags, next.escalated, next.shelf, isRestless, outline.print]);
    if (isRestless && this.isOnDisk(standing, holds)) return;

    const isWhole = abnormal && next.progress?.step === onRaise.length;
    this.onDisk = isWhole ? { standing, holds } : undefined;
    next.isKeptActive = (isWhole && isRestless) || undefined;
    const isUntouched = next.sinceWallMs === undefined && !disabled && !next.shelf;
    if (isUntouched) saved.set(key, undefined);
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

  /** It chatters, and its steps do the same each time and no harm if they run once more. */
  private get isRestless(): boolean {
    if (this.chatter.isCalm || this.chatter.raises <= RATION.most) return false;
    const { onRaise, onClear } = this.alarm.config;
    const isPulse = ({ point }: { point: string }) => this.engine.plant.find(point)?.write?.pulseMs !== undefined;
    return [...onRaise, ...onClear].every(
      ({ waits, reads, sets = [] }) => !waits && (sets.length === 0 || !reads) && !sets.some(isPulse),
    );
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

  private isOnDisk(standing: string, holds: Progress["holds"]): boolean {
    const { onDisk } = this;
    return standing === onDisk?.standing && holds.every((hold) => onDisk.holds.some((it) => Bun.deepEquals(it, hold)));
  }

  /** While it is latched, its cause may come and go with no effect. */
  private hasOnlyCauseChanged(next: SavedAlarm): boolean {
    const before = this.engine.saved.get(this.key, savedAlarm);
    if (!before) return false;
    return Bun.deepEquals({ ...before, flags: { ...before.flags, abnormal: !before.flags.abnormal } }, next);
  }
}
