// Lead and lag: keeps as many of a group's members running as are asked for.
import * as z from "zod";
import { HOUR_MS } from "../../base/calendar.ts";
import type { Services } from "../../base/services.ts";
import { readSetting } from "../../conditions/expression.ts";
import { clamp, round } from "../../conditions/functions.ts";
import type { Engine } from "../engine.ts";
import type { Controller, Decision, GroupView } from "./controller.ts";
import { type GroupGoal, proofAlarmOf } from "./group-config.ts";

export const GROUP_PREFIX = "group:";

const TICK_MS = 1000;
const SAVE_EVERY_MS = 5000;

const savedGroup = z.object({ runMs: z.record(z.string(), z.number()), lastStarted: z.string().optional() });

interface Member {
  name: string;
  /** The group wants it on, or someone above the group has it on. */
  isWanted: boolean;
  /** Since when, on the monotonic clock. */
  wantedAtMs: number;
  isRunning: boolean;
  /** It was asked to start, and its output never went on. */
  isStuck: boolean;
  runMs: number;
}

export class Group implements Controller {
  private readonly members: Member[];
  private lastStarted: string | undefined;
  private changedAtMs = -Infinity;
  private savedAtMs = -Infinity;
  /** Undefined until it has taken over, and while it rests. */
  private atMs: number | undefined;

  constructor(
    private readonly rule: { name: string; points: readonly string[]; goal: GroupGoal },
    private readonly engine: Engine,
    private readonly services: Services,
  ) {
    const { runMs = {}, lastStarted } = engine.saved.get(GROUP_PREFIX + rule.name, savedGroup) ?? {};
    this.lastStarted = lastStarted;
    this.members = rule.points.map((name) => {
      const kept = runMs[name] ?? runMs[engine.plant.find(name)?.was ?? ""] ?? 0;
      return { name, isWanted: false, wantedAtMs: 0, isRunning: false, isStuck: false, runMs: kept };
    });
  }

  decide(nowMs: number): Decision | null {
    const { members } = this;
    const demand = this.demand();
    const delayMs = readSetting(this.rule.goal.delayMs, this.engine.watcher);
    if (demand === null || delayMs === null) return null;
    if (this.atMs === undefined) this.takeOver(nowMs);
    for (const member of members) this.follow(member, nowMs);
    this.atMs = nowMs;
    while (nowMs >= this.changedAtMs + delayMs && this.change(demand, nowMs)) this.changedAtMs = nowMs;
    if (this.changedAtMs === nowMs || nowMs - this.savedAtMs >= SAVE_EVERY_MS) this.save(nowMs);
    const tickMs = (Math.floor(nowMs / TICK_MS) + 1) * TICK_MS;
    const dueMs = this.changedAtMs + delayMs > nowMs ? Math.min(tickMs, this.changedAtMs + delayMs) : tickMs;
    return { values: members.map(({ isWanted }) => isWanted), dueMs };
  }

  rest(): void {
    this.atMs = undefined;
    for (const member of this.members) member.isWanted = member.isRunning = false;
  }

  because(point: string): string {
    const { watcher } = this.engine;
    const { say } = this.services;
    const { demand } = this.rule.goal;
    const member = this.members.find(({ name }) => name === point);
    const running = this.members.filter(({ isWanted }) => isWanted).map(({ name }) => name);
    const asked = say.groupRuns(
      this.demand() ?? 0,
      typeof demand === "number" ? undefined : watcher.explain(demand),
      running,
    );
    const why = member && !member.isWanted ? this.whyPassedOver(member) : undefined;
    return why ? say.passedOver(asked, point, why) : asked;
  }

  view(): { group: GroupView } {
    const members = this.members.map((member) => ({
      point: member.name,
      running: this.engine.plant.value(member.name) === true,
      run_hours: round(member.runMs / HOUR_MS, 3),
      passed_over: this.whyPassedOver(member) ?? null,
    }));
    return { group: { demand: this.demand(), members } };
  }

  private save(nowMs: number): void {
    const runMs = Object.fromEntries(this.members.map((member) => [member.name, Math.round(member.runMs)]));
    this.engine.saved.setSoon(GROUP_PREFIX + this.rule.name, { runMs, lastStarted: this.lastStarted });
    this.savedAtMs = nowMs;
  }

  private demand(): number | null {
    const demand = readSetting(this.rule.goal.demand, this.engine.watcher);
    return demand === null ? null : clamp(round(demand), 0, this.members.length);
  }

  /** Those that run go on running. They may have been started a moment ago. */
  private takeOver(nowMs: number): void {
    for (const member of this.members.filter(({ name }) => this.engine.plant.value(name) === true)) {
      this.want(member, nowMs);
      this.changedAtMs = nowMs;
    }
  }

  /** Takes in what has happened to it. The place of one that drops out is filled with no delay. */
  private follow(member: Member, nowMs: number): void {
    const { plant, claims, watcher } = this.engine;
    const { name, isWanted } = member;
    const isOn = plant.value(name) === true;
    if (member.isRunning) member.runMs += nowMs - (this.atMs ?? nowMs);
    const wasRunning = member.isRunning;
    member.isRunning = isOn;
    const above = claims.above(name, "rule");
    const proveWithinMs = readSetting(this.rule.goal.proveWithinMs, watcher) ?? 0;
    const shouldAnswer = plant.point(name).write?.verify && !this.engine.isShadow;
    const isLate = plant.value(name) === false && shouldAnswer && nowMs - member.wantedAtMs > proveWithinMs;
    const wasStuck = member.isStuck;
    if (isOn) [member.isStuck, member.wantedAtMs] = [false, wasRunning ? member.wantedAtMs : nowMs];
    else if (isWanted && isLate && !wasRunning && !above) member.isStuck = true;
    if (above) member.isWanted = (above.value ?? isOn) === true;
    else if (!isOn && this.engine.mustWait?.(name, true)) member.isWanted = false;
    const hasDropped = !member.isWanted || (wasRunning && this.isLost(member)) || (member.isStuck && !wasStuck);
    if (isWanted && hasDropped) this.changedAtMs = -Infinity;
  }

  /** Starts or stops one, if that is called for and one can. */
  private change(demand: number, nowMs: number): boolean {
    const { claims, mustWait } = this.engine;
    const wanted = this.members.filter(({ isWanted }) => isWanted);
    const doubtful = wanted.filter((member) => this.isLost(member) || member.isStuck || this.hasFailed(member));
    const count = wanted.length - doubtful.length;
    if (count === demand && doubtful.length === 0) return false;
    const isOurs = ({ name }: Member) => !claims.above(name, "rule");
    // One that is lost or stuck is asked for until another has its place, or it isn't needed.
    for (const member of doubtful.filter(isOurs).slice(Math.max(0, demand - count))) member.isWanted = false;
    if (count < demand) {
      const free = this.inTurn().filter((member) => !member.isWanted && !this.whyPassedOver(member));
      const next = free.find(({ isStuck }) => !isStuck) ?? (wanted.length < demand ? free[0] : undefined);
      if (!next) return false;
      this.want(next, nowMs);
      this.lastStarted = next.name;
      const replaced = wanted.length >= demand && doubtful.find((member) => member.isWanted && isOurs(member));
      if (replaced) replaced.isWanted = false;
      return true;
    }
    const running = this.inTurnToStop().filter((member) => member.isWanted && isOurs(member));
    const next = running.find(({ name }) => !mustWait?.(name, false)) ?? running[0];
    if (count === demand || !next) return false;
    next.isWanted = false;
    return true;
  }

  private want(member: Member, nowMs: number): void {
    member.isWanted = true;
    member.wantedAtMs = nowMs;
  }

  /** The next to start first. */
  private inTurn(): Member[] {
    const { members } = this;
    const { rotate } = this.rule.goal;
    if (rotate === "run_time") return members.toSorted((a, b) => a.runMs - b.runMs);
    const first = rotate === "none" ? 0 : members.findIndex(({ name }) => name === this.lastStarted) + 1;
    return [...members.slice(first), ...members.slice(0, first)];
  }

  private inTurnToStop(): Member[] {
    if (this.rule.goal.rotate !== "each_start") return this.inTurn().reverse();
    return this.members.toSorted((a, b) => a.wantedAtMs - b.wantedAtMs);
  }

  private isLost({ name }: Member): boolean {
    const { plant } = this.engine;
    return plant.value(name) === null && plant.point(name).write?.verify === true;
  }

  private hasFailed({ name }: Member): boolean {
    return this.engine.watcher.isActive(proofAlarmOf(name)) === true;
  }

  /** Why the group can't start it. */
  private whyPassedOver(member: Member): string | undefined {
    const { say } = this.services;
    const above = this.engine.claims.above(member.name, "rule");
    if (above) return say.memberTaken(above.level, above.owner);
    if (this.isLost(member)) return say.memberLost;
    return !member.isRunning && this.engine.mustWait?.(member.name, true) ? say.memberRests : undefined;
  }
}
