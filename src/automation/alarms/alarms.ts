import { Failure } from "../../base/errors.ts";
import { Emitter } from "../../base/events.ts";
import type { Services } from "../../base/services.ts";
import { clip, nearest } from "../../base/text.ts";
import { inputsOf } from "../../conditions/expression.ts";
import type { Engine } from "../engine.ts";
import { Alarm, type AlarmView } from "./alarm.ts";
import type { AlarmConfig } from "./config.ts";
import { Folding } from "./folding.ts";
import { outlineOf } from "./outline.ts";
import { ALARM_PREFIX } from "./record.ts";
import { isActive, nameOf } from "./state.ts";

/** The runtime's own alarms have a colon in their name, as no configured one can. */
export type SystemAlarm = `${
  | "lost"
  | "failed"
  | "disturbed"
  | "interrupted"
  | "blind"
  | "halted"
  | "stopped"
  | "setpoint"
  | "config"
  | "state"}:${string}`;

/** Their cause outlasts a restart, so one that was active stays so until it is reported gone. */
const LASTING = /^(?:lost|interrupted|blind|halted|stopped|setpoint|config|state):/;
/** They tell of something that happened once, so they stand until someone has seen them. */
const UNTIL_ACKNOWLEDGED = /^(?:interrupted:|setpoint:|config:deploy$)/;

const MAX_FAILED_JUDGEMENTS = 3;

/** Every alarm of the site: the configured ones, and those that the runtime raises about itself. */
export class Alarms {
  readonly folding: Folding;
  /** An alarm's state has changed. */
  readonly changed: Emitter<string>;
  private readonly configured = new Map<string, Alarm>();
  private readonly system = new Map<string, Alarm>();
  /** Of the system alarms whose cause lasts. */
  private readonly causes = new Set<string>();
  private order = 0;
  /** Who hears of each of the runtime's own alarms. */
  notifiersOf: (alarm: string) => string[] = () => [];

  constructor(
    private readonly engine: Engine,
    private readonly services: Services,
  ) {
    this.folding = new Folding((name) => this.isActive(name) === true, services);
    this.changed = new Emitter(services.log);
    engine.watcher.alarms = this;
    this.changed.on((name) => {
      const isSeen = UNTIL_ACKNOWLEDGED.test(name) && this.system.get(name)?.state.unacknowledged === false;
      if (isSeen && this.causes.delete(name)) this.system.get(name)?.judge();
    });
  }

  /** An alarm keeps its state for as long as it keeps its name, or is renamed with `was`. Nothing is judged until `start`. */
  configure(configs: readonly AlarmConfig[]): void {
    const names = new Set(configs.map(({ name }) => name));
    const renamed = new Set(configs.map(({ was }) => was));
    for (const [name, alarm] of this.configured) {
      if (names.has(name)) continue;
      // The alarm of the new name starts from what this one has saved, as after a restart.
      if (renamed.has(name)) alarm.response.withdraw();
      alarm.remove();
    }
    const before = new Map(this.configured);
    this.configured.clear();
    for (const config of configs) {
      const alarm = before.get(config.name) ?? this.make(config);
      alarm.config = config;
      this.configured.set(config.name, alarm);
      this.order = Math.max(this.order, alarm.response.progress?.order ?? 0);
    }
  }

  start(): void {
    for (const alarm of this.configured.values()) alarm.start();
    for (const name of this.engine.saved.names(ALARM_PREFIX)) {
      if (name.includes(":") && !this.system.has(name)) this.systemAlarm(name).start();
      else if (!name.includes(":") && !this.configured.has(name)) this.engine.saved.set(ALARM_PREFIX + name, undefined);
    }
  }

  stop(): void {
    for (const alarm of this.all()) alarm.stop();
    this.folding.close();
  }

  /** Someone has written this point, or a rule has let go of it.  */
  noteWrite(point: string, byAlarm: string | undefined): void {
    const restated = this.configured.get(byAlarm ?? "")?.record.clearsTo(point);
    for (const { record } of this.configured.values()) record.noteWrite(point, restated);
  }

  cancelClearing(): void {
    this.saveAsTheyAre();
    for (const { response } of this.configured.values()) response.cancelClearing();
  }

  /** Before anything that a chattering alarm's record wouldn't survive. */
  saveAsTheyAre(): void {
    for (const { record } of this.configured.values()) record.chatter.pause();
  }

  /** Raises a system alarm with this message, or clears it with none. */
  report(name: SystemAlarm, problem: string | undefined): void {
    if (problem === undefined && !this.causes.delete(name)) return;
    const alarm = this.system.get(name) ?? this.systemAlarm(name);
    if (problem !== undefined) {
      this.causes.add(name);
      alarm.config.message = clip(problem.replace(/[.。]$/, ""), 500);
    }
    alarm.judge();
  }

  /** Those of this kind whose cause lasts, by what follows the colon. */
  reported(kind: string): string[] {
    if (this.causes.size === 0) return [];
    return [...this.causes].filter((name) => name.startsWith(`${kind}:`)).map((name) => name.slice(kind.length + 1));
  }

  /** A system alarm is listed only while it needs someone's attention. */
  list(): AlarmView[] {
    const noteworthy = [...this.system.values()].filter(({ state }) => nameOf(state) !== "normal");
    return [...this.configured.values(), ...noteworthy].map((alarm) => alarm.view());
  }

  /** Those in service that have had no data to judge for this long. */
  blindFor(ms: number): Alarm[] {
    const sinceMs = this.services.clock.monotonic() - ms;
    return [...this.configured.values()].filter(({ blindSinceMs = Infinity }) => blindSinceMs <= sinceMs);
  }

  /** Those that can no longer be judged. */
  stalled(): string[] {
    return [...this.configured].flatMap(([name, { failedJudgements }]) =>
      failedJudgements >= MAX_FAILED_JUDGEMENTS ? name : [],
    );
  }

  names(): string[] {
    return [...this.configured.keys(), ...this.system.keys()];
  }

  find(name: string): Alarm | undefined {
    return this.configured.get(name) ?? this.system.get(name);
  }

  named(name: string): Alarm {
    const alarm = this.find(name);
    if (alarm) return alarm;
    throw new Failure("not_found", this.services.say.noAlarm(clip(name, 80), nearest(name, this.configured.keys())));
  }

  /** Null when it isn't active, and has no good data to say so. */
  isActive(name: string): boolean | null {
    const { state } = this.find(name) ?? {};
    if (!state) return null;
    return isActive(state) || (state.blind && !state.disabled ? null : false);
  }

  isJudged(name: string): boolean {
    return this.find(name)?.isJudged ?? false;
  }

  private all(): Alarm[] {
    return [...this.configured.values(), ...this.system.values()];
  }

  private make(config: AlarmConfig): Alarm {
    const notifiersOf = (name: string) => (this.find(name)?.config.isOwn ? this.notifiersOf(name) : undefined);
    return new Alarm(
      config,
      { folding: this.folding, changed: this.changed, nextOrder: () => ++this.order, notifiersOf },
      this.engine,
      this.services,
    );
  }

  private systemAlarm(name: string): Alarm {
    const condition = { ...inputsOf([]), source: name, isAbnormal: () => this.causes.has(name) };
    const plain = { onDelayMs: 0, offDelayMs: 0, latch: false, isOwn: true, onRaise: [], onClear: [], escalations: [] };
    const alarm = this.make({ name, condition, severity: "high", message: "", outline: outlineOf([], []), ...plain });
    if (alarm.state.abnormal && LASTING.test(name)) this.causes.add(name);
    this.system.set(name, alarm);
    return alarm;
  }
}
