// What an observer can know of a site from its notices, its readings and the replies to commands. It shares no code with the runtime.
import type { Notice } from "../../base/events.ts";
import type { Value } from "../../plant/point.ts";
import { LEVELS, type Output, type Rule, type Site, stemOf } from "./plan.ts";

/** Something that is so, isn't, or may be either: while a command is under way, or after a crash that may have lost it. */
export class Fact {
  /** What was last true, or last asked for. */
  value = false;
  isSure = true;
  /** How many ticks of a working disk have gone by since it changed. */
  age = Infinity;

  get is(): boolean {
    return this.isSure && this.value;
  }

  get may(): boolean {
    return !this.isSure || this.value;
  }

  get isOnDisk(): boolean {
    return this.age >= 2;
  }

  set(value: boolean, isSure = true): void {
    this.value = value;
    this.isSure = isSure;
    this.age = 0;
  }
}

type Subject = "stop" | "manual" | "disabled" | "latched" | "active" | "cleared" | "touched";

export class Knowledge {
  /** Counts every change, so that one can tell that nothing has happened. */
  changes = 0;
  isExiting = false;
  /** The names of the runtime's own alarms that were ever raised. */
  readonly raised = new Set<string>();
  readonly halted = new Set<string>();
  readonly facts = new Map<`${Subject} ${string}`, Fact>();
  /** By stem, in this life of the daemon. */
  private readonly readings = new Map<string, Value | null>();

  constructor(readonly site: Site) {}

  fact(subject: Subject, stem = ""): Fact {
    return this.facts.getOrInsertComputed(`${subject} ${stem}`, () => new Fact());
  }

  set(subject: Subject, stem: string, value: boolean, isSure = true): void {
    this.changes++;
    this.fact(subject, stem).set(value, isSure);
  }

  /** Undefined before its first poll. */
  reading(stem: string): Value | null | undefined {
    return this.readings.get(stem);
  }

  sampled(stem: string, value: Value | null): void {
    if (this.readings.get(stem) === value) return;
    this.readings.set(stem, value);
    if (stem.startsWith("i")) this.changes++;
    else this.fact("touched", stem).age = 0;
  }

  heard({ event, point = "", alarm = "", rule = "" }: Notice): void {
    if (event === "estop.engaged" || event === "estop.released") this.set("stop", "", event === "estop.engaged");
    if (event === "manual.taken" || event === "manual.released")
      this.set("manual", stemOf(point), event === "manual.taken");
    if (event === "rule.halted") this.halted.add(stemOf(rule));
    if (event !== "alarm.raised" && event !== "alarm.cleared") return;
    if (alarm.includes(":")) return void this.raised.add(stemOf(alarm));
    const stem = stemOf(alarm);
    this.set("active", stem, event === "alarm.raised");
    if (event === "alarm.raised" && this.site.alarms[Number(stem.slice(1))]?.latch) this.set("latched", stem, true);
  }

  /** Only what the disk had is still sure. An alarm that isn't latched is judged anew. */
  died(): void {
    this.isExiting = false;
    this.readings.clear();
    for (const fact of this.facts.values()) if (!fact.isOnDisk) fact.isSure = false;
    for (const at of this.site.alarms.keys()) this.doubtAlarm(`a${at}`);
  }

  doubtAlarm(stem: string): void {
    const isLatched = this.fact("latched", stem).is && !this.fact("disabled", stem).may;
    this.set("active", stem, true, isLatched);
  }

  /** The files that kept them can't be read. */
  loseLockouts(): void {
    for (const [key, fact] of this.facts) if (/^(?:manual|disabled|latched|active) /.test(key)) fact.isSure = false;
  }

  isInterlockMet({ interlock }: Output): boolean {
    const level = interlock === undefined ? LEVELS.mid : this.reading(`i${interlock}`);
    return level === LEVELS.mid || level === LEVELS.high;
  }

  /** Whether the stop, an interlock or the exit may want the output safe now. */
  mayBeProtected(output: Output): boolean {
    return this.fact("stop").may || !this.isInterlockMet(output) || (this.isExiting && !output.keepsOnExit);
  }

  /** What each alarm that may be active could be holding at the output, the most severe first. */
  holdsOn(at: number): { values: number[]; last: number; severity: number; isSure: boolean; stem: string }[] {
    const resting = this.site.outputs[at]?.safe ?? 0;
    const holds = this.site.alarms.flatMap(({ output, value, burstMs, escalation, severity }, index) => {
      const stem = `a${index}`;
      const active = this.fact("active", stem);
      const isSure = active.is && !this.fact("disabled", stem).may;
      const last = burstMs === undefined ? value : resting;
      if (!active.may) return [];
      if (output === at) return { values: [value, last], last, severity, isSure, stem };
      return escalation?.output === at
        ? { values: [escalation.value], last: escalation.value, severity, isSure: false, stem }
        : [];
    });
    return holds.sort((a, b) => b.severity - a.severity);
  }

  ruleOn(at: number): (Rule & { stem: string; mayRun: boolean; runs: boolean }) | undefined {
    const index = this.site.rules.findIndex(({ output }) => output === at);
    const rule = this.site.rules[index];
    const stem = `r${index}`;
    const disabled = this.fact("disabled", stem);
    return rule && { ...rule, stem, mayRun: !disabled.is, runs: !disabled.may && !this.halted.has(stem) };
  }

  /** What the output's rule surely wants, if anything. */
  wantedByRule(at: number): number | undefined {
    const rule = this.ruleOn(at);
    const level = rule && this.reading(`i${rule.input}`);
    if (!rule?.runs || level === undefined) return undefined;
    if (level === null) return this.site.outputs[at]?.safe;
    if (level === LEVELS.mid && rule.hasBand) return undefined;
    return level === LEVELS.low ? rule.value : 0;
  }
}
