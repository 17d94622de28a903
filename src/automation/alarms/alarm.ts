import { type Cancel, isoTime, Wakeup } from "../../base/clock.ts";
import type { Emitter, Notice } from "../../base/events.ts";
import type { Services } from "../../base/services.ts";
import { adjustable, readSetting } from "../../conditions/expression.ts";
import type { Quality } from "../../plant/point.ts";
import { type SavedTimer, spanOf } from "../../store/saved.ts";
import type { Engine } from "../engine.ts";
import { notifiersOf } from "../steps/step.ts";
import type { AlarmConfig } from "./config.ts";
import type { Folding } from "./folding.ts";
import { AlarmRecord, type Restored } from "./record.ts";
import { Response } from "./response.ts";
import {
  type AlarmInput,
  type AlarmState,
  type Behaviour,
  dueAtMs,
  isActive,
  nameOf,
  nextState,
  withDelays,
} from "./state.ts";

export interface AlarmView {
  name: string;
  active: boolean;
  /** False from a raise until someone acknowledges it, even if it has cleared since. */
  acknowledged: boolean;
  shelved: boolean;
  severity: AlarmConfig["severity"];
  /** When it was last raised or cleared. */
  since: string | null;
  state: ReturnType<typeof nameOf>;
  /** It stays active until `reset`. */
  latched: boolean;
  shelved_until: string | null;
  chattering: boolean;
  /** The first that its condition names. */
  point: string | null;
  /** That of its data. Unless it is good, the alarm can neither raise nor clear. */
  quality: Quality;
  message: string;
}

/** What a person who looks at an alarm is told besides. */
export interface AlarmDetails {
  suppressed: boolean;
  /** With the live values. Both are null while it is clear and acknowledged. */
  condition: string | null;
  runbook: string | null;
  /** As it stands now, since an operator may adjust it. */
  limit: { kind: "above" | "below"; value: number } | null;
}

const MAX_READINGS_TOLD = 3;
/** An alarm that its own steps flip would spin. After this many flips, each this close, it waits before it clears. */
const SPIN = { flips: 20, withinMs: 20, restMs: 1000 };

export interface Annunciator {
  folding: Folding;
  nextOrder(): number;
  changed: Emitter<string>;
  /** Who hears of one of the runtime's own alarms. */
  notifiersOf(alarm: string): string[] | undefined;
}

/** One alarm on the reflex path: each sample goes through the state machine, and a raise goes straight to the gate. */
export class Alarm {
  state: AlarmState;
  /** Its data has had a first poll. */
  isJudged = false;
  /** Since when it has had no data to judge, on the monotonic clock. */
  blindSinceMs: number | undefined;
  readonly response: Response;
  readonly record: AlarmRecord;
  private sinceWallMs: number | undefined;
  private shelf: SavedTimer | undefined;
  private unannounced: Restored["unannounced"];
  private unwatch: Cancel = () => {};
  private readonly timer: Wakeup;
  /** The config's, with the delays as they were last read. */
  private behaviour: Behaviour;
  private spin = { flips: 0, atMs: -Infinity };
  /** How many judgements in a row have thrown. */
  failedJudgements = 0;
  private judging: "no" | "yes" | "again" = "no";

  constructor(
    public config: AlarmConfig,
    private readonly panel: Annunciator,
    private readonly engine: Engine,
    private readonly services: Services,
  ) {
    this.response = new Response(this, engine, services);
    this.behaviour = { ...config, onDelayMs: 0, offDelayMs: 0 };
    this.timer = new Wakeup(services.clock, () => {
      this.judge();
      this.schedule();
    });
    this.record = new AlarmRecord(this, engine, services.clock);
    const restored = this.record.read(panel.nextOrder);
    this.state = restored.state;
    this.sinceWallMs = restored.sinceWallMs;
    this.shelf = restored.shelf;
    this.unannounced = restored.unannounced;
    config.message = restored.message ?? config.message;
    if (restored.progress) this.response.restore(restored.progress);
  }

  /** Also after its config has changed. */
  start(): void {
    const { condition, suppressWhen, onDelayMs, offDelayMs, latch, escalations } = this.config;
    this.behaviour = { ...this.behaviour, latch, escalations };
    const wasJudged = this.isJudged;
    this.unwatch();
    const inputs = [condition, suppressWhen, ...adjustable(onDelayMs, offDelayMs)];
    this.unwatch = this.engine.watcher.watch(inputs, () => this.judge(), "changes");
    if (!this.config.latch && this.state.latched) this.apply({ kind: "unlatch" });
    this.announceRestored();
    this.judge();
    if (wasJudged) this.response.resume();
    this.schedule();
  }

  stop(): void {
    this.unwatch();
    this.timer.cancel();
    this.response.halt();
    this.record.chatter.pause();
  }

  /** It is gone from the config. */
  remove(): void {
    this.stop();
    this.response.end();
    this.record.remove();
  }

  /** A step's write can change its own data before the raise is over, so such a judgement waits its turn. */
  judge(): void {
    if (this.judging !== "no") {
      this.judging = "again";
      return;
    }
    try {
      this.exclusively(() => this.judgeOnce());
      this.failedJudgements = 0;
    } catch (error) {
      this.failedJudgements++;
      // It must be tried again even if its data stays the same.
      this.engine.plant.resample();
      throw error;
    }
  }

  command(input: AlarmInput, who: string): void {
    const { say } = this.services;
    const { name } = this.config;
    if (input.kind === "shelve") this.shelf = spanOf(input.forMs, this.services.clock.now());
    if (input.kind === "ack" && this.state.unacknowledged)
      this.announce("alarm.acknowledged", say.alarmAcknowledged(name, who));
    if (input.kind === "shelve")
      this.announce("alarm.shelved", say.alarmShelved(name, who, Math.ceil(input.forMs / 60_000)));
    this.exclusively(() => this.apply(input));
    if (input.kind === "disable") this.response.end();
    this.judge();
  }

  /** A notice of one that is shelved or folded is marked as quiet. */
  emit(notice: Notice): void {
    const { name, severity } = this.config;
    const quiet = this.state.shelvedUntilMs === undefined ? this.panel.folding.fold(name, severity, notice) : "shelved";
    this.services.notices.emit({ ...notice, quiet });
  }

  save(): void {
    const { state, sinceWallMs, shelf } = this;
    this.record.write({ state, sinceWallMs, shelf, progress: this.response.progress });
    this.panel.changed.emit(this.config.name);
  }

  /** Of its raise, or of that level of escalation. */
  noticeOf(level: number): Notice {
    const raised = this.raisedNotice();
    const { afterMs } = this.config.escalations[level - 1] ?? {};
    if (afterMs === undefined) return raised;
    return {
      ...raised,
      event: "alarm.escalated",
      message: this.services.say.alarmEscalated(Math.ceil(afterMs / 1000), raised.message),
    };
  }

  view(): AlarmView {
    const { state, sinceWallMs } = this;
    const { name, severity, condition } = this.config;
    const shelved = state.shelvedUntilMs !== undefined;
    return {
      name,
      active: isActive(state),
      acknowledged: !state.unacknowledged,
      shelved,
      severity,
      since: sinceWallMs === undefined ? null : isoTime(sinceWallMs),
      state: nameOf(state),
      latched: state.latched,
      shelved_until: shelved && this.shelf ? isoTime(this.shelf.untilWallMs) : null,
      chattering: this.panel.folding.isChattering(name),
      point: condition.points[0] ?? null,
      quality: this.quality,
      message: this.message,
    };
  }

  details(): AlarmDetails {
    const { state, services } = this;
    const { plant, watcher } = this.engine;
    const { condition, runbook } = this.config;
    const isOpen = isActive(state) || state.unacknowledged;
    const value = condition.threshold ? readSetting(condition.threshold.limit, watcher) : null;
    return {
      suppressed: state.suppressed,
      condition: isOpen && condition.points.length > 0 ? watcher.explain(condition) : null,
      runbook: (isOpen && runbook?.({ plant, watcher, services })) || null,
      limit: condition.threshold && value !== null ? { kind: condition.threshold.kind, value } : null,
    };
  }

  private get quality(): Quality {
    const { plant, watcher } = this.engine;
    const { condition } = this.config;
    if (condition.isAbnormal(watcher, this.state.abnormal) !== null) return "good";
    return condition.points.some((point) => plant.reading(point).quality === "stale") ? "stale" : "bad";
  }

  private get message(): string {
    const { plant, watcher } = this.engine;
    return this.config.fillMessage?.({ plant, watcher, services: this.services }) ?? this.config.message;
  }

  private exclusively(change: () => void): void {
    try {
      this.judging = "yes";
      change();
      while (this.wantsAnother()) this.judgeOnce();
    } finally {
      this.judging = "no";
    }
  }

  private wantsAnother(): boolean {
    const wanted = this.judging === "again";
    this.judging = "yes";
    return wanted;
  }

  private judgeOnce(): void {
    const { watcher } = this.engine;
    const { condition, suppressWhen, name } = this.config;
    const wasAbnormal = this.state.abnormal;
    const abnormal = condition.isAbnormal(watcher, wasAbnormal);
    const isFirst = !this.isJudged;
    const hasData = () => abnormal !== null || watcher.isReady(condition);
    const knowsSuppression = () => !suppressWhen || watcher.isReady(suppressWhen);
    const isReady = !isFirst || (hasData() && knowsSuppression());
    const suppressed = suppressWhen !== undefined && watcher.evaluate(suppressWhen) === true;
    this.isJudged = isReady;
    const isBlind = (!isReady || abnormal === null) && !suppressed && !this.state.disabled;
    this.blindSinceMs = isBlind ? (this.blindSinceMs ?? this.services.clock.monotonic()) : undefined;
    const wasActive = isActive(this.state);
    this.apply({ kind: "judge", abnormal: isReady ? abnormal : null, suppressed: isReady && suppressed });
    // Its deadband or `clear_when` counts only while it is abnormal, and may be unreadable.
    if (this.state.abnormal !== wasAbnormal) this.judging = "again";
    if (!isFirst || !isReady) return;
    if (wasActive) this.response.resume();
    watcher.alarmChanged(name);
  }

  private apply(input: AlarmInput): void {
    const nowMs = this.services.clock.monotonic();
    const before = this.state;
    const isSpinning = this.spin.flips >= SPIN.flips;
    this.readDelays(isSpinning);
    this.state = nextState(this.behaviour, this.state, input, nowMs);
    if (this.state === before) return;
    const flipped = isActive(this.state) !== isActive(before);
    if (flipped) {
      const isQuick = nowMs - this.spin.atMs < SPIN.withinMs + (isSpinning ? SPIN.restMs : 0);
      this.spin = { flips: isQuick ? this.spin.flips + 1 : 0, atMs: nowMs };
      this.sinceWallMs = this.services.clock.now();
      this.flip();
    }
    if (this.state.escalated > before.escalated) this.escalate();
    if (before.shelvedUntilMs !== undefined && this.state.shelvedUntilMs === undefined) this.unshelve();
    this.schedule();
    this.save();
    if (flipped || this.state.blind !== before.blind || this.state.disabled !== before.disabled)
      this.engine.watcher.alarmChanged(this.config.name);
  }

  /** A delay that can't be read holds nothing up. */
  private readDelays(isSpinning: boolean): void {
    const { watcher } = this.engine;
    const { behaviour } = this;
    const onDelayMs = readSetting(this.config.onDelayMs, watcher) ?? 0;
    const offDelayMs = Math.max(readSetting(this.config.offDelayMs, watcher) ?? 0, isSpinning ? SPIN.restMs : 0);
    if (onDelayMs === behaviour.onDelayMs && offDelayMs === behaviour.offDelayMs) return;
    this.behaviour = { ...behaviour, onDelayMs, offDelayMs };
    this.state = withDelays(this.state, behaviour, this.behaviour);
  }

  private flip(): void {
    const { name } = this.config;
    if (isActive(this.state)) {
      this.panel.folding.raised(name);
      if (this.panel.folding.isChattering(name)) this.record.chatter.extend();
      this.emit(this.raisedNotice());
      this.response.raise(this.panel.nextOrder());
      return;
    }
    const notice = this.emitCleared();
    this.response.end(this.state.disabled ? undefined : notice);
  }

  private emitCleared(): Notice {
    const { name, severity } = this.config;
    const { say } = this.services;
    const notice = {
      event: "alarm.cleared",
      alarm: name,
      severity,
      message: say.alarmCleared(name, this.whyCleared()),
    } as const;
    this.emit({ ...notice, notify: this.panel.notifiersOf(name) });
    return notice;
  }

  private whyCleared(): string {
    const { say } = this.services;
    if (this.state.disabled) return say.outOfService(this.config.name);
    if (this.state.suppressed) return say.suppressed(this.config.suppressWhen?.source ?? "");
    return this.readings();
  }

  private escalate(): void {
    this.emit(this.noticeOf(this.state.escalated));
    this.response.escalate(this.state.escalated);
  }

  private announceRestored(): void {
    const { unannounced } = this;
    if (!unannounced) return;
    this.unannounced = undefined;
    if (unannounced === "clear") {
      this.emitCleared();
    } else {
      this.emit(this.raisedNotice());
      this.response.resume();
    }
    this.save();
  }

  /** When shelving ends, an unacknowledged alarm is sent to its notifiers. */
  private unshelve(): void {
    const { name, onRaise } = this.config;
    const stands = isActive(this.state);
    const message = this.services.say.alarmUnshelved(name, stands ? this.raisedNotice().message : "");
    if (!stands || !this.state.unacknowledged) this.announce("alarm.unshelved", message);
    else this.announce("alarm.unshelved", message, this.panel.notifiersOf(name) ?? notifiersOf(onRaise));
  }

  private announce(event: Notice["event"], message: string, notify?: string[]): void {
    this.services.notices.emit({ event, alarm: this.config.name, severity: this.config.severity, message, notify });
  }

  private raisedNotice(): Notice {
    const { name, severity } = this.config;
    return {
      event: "alarm.raised",
      alarm: name,
      severity,
      notify: this.panel.notifiersOf(name),
      message: this.services.say.alarmRaised(severity, name, this.message, this.readings()).trim(),
    };
  }

  private readings(): string {
    return this.config.condition.points
      .slice(0, MAX_READINGS_TOLD)
      .map((point) => this.engine.plant.describe(point))
      .join(" ");
  }

  /** A delay ends on time, even when that falls between two polls. */
  private schedule(): void {
    this.timer.set(dueAtMs(this.behaviour, this.state));
  }
}
