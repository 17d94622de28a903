// `why POINT`: the claims are the explanation.
import * as z from "zod";
import { type AlarmConfig, stepsOf } from "../automation/alarms/config.ts";
import type { RuleConfig } from "../automation/rules/config.ts";
import { setsOf } from "../automation/steps/step.ts";
import { localStamp } from "../base/calendar.ts";
import { isoTime } from "../base/clock.ts";
import { commandsOn } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import type { Services } from "../base/services.ts";
import { local, type Paint, table } from "../base/style.ts";
import { oneLine } from "../base/text.ts";
import { atMost } from "../base/waiting.ts";
import { moment, type SiteTime } from "../config/fields.ts";
import type { Explained } from "../plant/explain.ts";
import { pointName } from "../plant/operations.ts";
import type { Point, Value } from "../plant/point.ts";
import { formatValue } from "../plant/values.ts";

import type { AuditRecord } from "../safety/audit.ts";
import { type Claim, LEVELS, type Level } from "../safety/claims.ts";
import type { SiteConfig } from "./config.ts";
import type { Records } from "./records.ts";
import type { Reflex } from "./reflex.ts";

/** A disk that hangs leaves `last_change` empty, and doesn't keep the claims from being told. */
const AUDIT_WAIT_MS = 3000;
/** The asker's clock may be a little ahead. */
const AHEAD_MS = 60_000;
const CHANGES = ["write", "settle", "outside_change"];

export interface Why {
  point: string;
  /** Set if it is about the past. */
  at?: string;
  value: Value | null;
  unit: string | null;
  /** Of a counter or a computed point: how its value comes about. */
  because?: string;
  /** The winner's name. */
  owner: string | null;
  /** The highest first. */
  claims: { level: Level; owner: string; value: Value | null; since: string; because: string }[];
  /** What keeps the winner from the wire. `reason` is an error code, `pending` or `writing`. */
  waiting: { reason: string; message: string; until: string | null } | null;
  last_change: { time: string; by: string; previous: Value | null; value: Value | null; because: string | null } | null;
  /** The rules and alarms that could move the point, and why each doesn't now. */
  idle: { kind: "alarm" | "rule"; name: string; because: string }[];
}

const command = commandsOn<{ config(): SiteConfig; reflex: Reflex; records: Records } & SiteTime>("plant");

export const whyCommands = [
  command({
    name: "why",
    summary: "Explain who has a point, why, and what could move it",
    operands: "POINT",
    flags: { at: { value: "WHEN", help: "a time, or how long ago: answer from the audit" } },
    examples: ["why pump", "why pump --at 2026-03-01T03:15"],
    input: () => z.strictObject({ point: pointName, at: moment.optional() }),
    role: "viewer",
    run({ point: name, at }, parts, { signal }) {
      const explainer = new Explainer(parts.config(), parts.reflex, parts.records, parts);
      const point = parts.reflex.plant.point(name);
      return at ? explainer.past(point, at(parts)) : explainer.now(point, signal);
    },
    returns:
      "[Who has it, and why](safety.md#why): `{point, at?, value, unit, because?, owner, claims, waiting, last_change, idle}`",
    print: whyView,
  }),
];

class Explainer {
  constructor(
    private readonly config: SiteConfig,
    private readonly reflex: Reflex,
    private readonly records: Records,
    private readonly services: Services,
  ) {}

  async now(point: Point, signal: AbortSignal): Promise<Why> {
    const { plant, claims, interlocks, catchUp, watching } = this.reflex;
    const { name } = point;
    const guards = point.write?.interlock?.points.map((input) => plant.point(input)) ?? [];
    await catchUp([point, ...guards], signal);
    const last = await atMost(
      this.services.clock,
      AUDIT_WAIT_MS,
      this.records.audit.lastBy(undefined, CHANGES, namesOf(point)),
    );
    interlocks.judge(plant.point(name));
    const owners = claims
      .of(name)
      .filter(({ level }) => level !== "fallback")
      .map(({ owner }) => owner);
    const idle = [
      ...this.config.alarms.flatMap((alarm) => this.idleAlarm(alarm, name)),
      ...this.config.rules.flatMap((rule) => this.idleRule(rule, name)),
    ];
    return {
      point: name,
      value: plant.value(name),
      unit: point.unit ?? null,
      because: this.originOf(point),
      owner: claims.winner(name)?.owner ?? null,
      claims: claims.of(name).map((claim) => this.viewOf(claim)),
      waiting: watching
        ? this.waitingOf(name)
        : { reason: "needs_daemon", message: this.services.say.alarmsNeedDaemon, until: null },
      last_change: changeOf(last),
      idle: watching ? idle.filter((one) => !owners.includes(one.name)) : [],
    };
  }

  /** The audit has the stop, manual and each claim's write with its reason, and its release. */
  async past(point: Point, wallMs: number): Promise<Why> {
    const { audit, journal } = this.records;
    const { say } = this.services;
    if (wallMs > this.services.clock.now() + AHEAD_MS) throw new Failure("invalid_arguments", say.whyAhead);
    const [held, last, stop, manual, isRough] = await Promise.all([
      audit.lastBy(wallMs, ["write", "release"], namesOf(point), true),
      audit.lastBy(wallMs, CHANGES, namesOf(point)),
      audit.lastBy(wallMs, ["estop", "estop-release"], []),
      audit.lastBy(wallMs, ["manual", "auto"], namesOf(point)),
      audit.skipsAt(wallMs, namesOf(point)),
    ]);
    const claims: Why["claims"] = [];
    if (stop?.operation === "estop" && point.write) {
      const because = say.stopped(stop.who, stop.reason ?? null);
      claims.push({
        level: "stop",
        owner: "emergency stop",
        value: point.write.safe ?? null,
        since: stop.time,
        because,
      });
    }
    const manualMs = 1000 * Number(manual?.arguments?.for_s ?? Infinity);
    if (manual?.operation === "manual" && wallMs < Date.parse(manual.time) + manualMs)
      claims.push({
        level: "manual",
        owner: manual.who,
        value: null,
        since: manual.time,
        because: say.inManual(point.name, manual.who),
      });
    const level = (["interlock", "alarm", "sequence", "rule"] as const).find((one) => one === held?.level);
    if (held?.operation === "write" && level && (level !== "alarm" || (await journal.wasActive(held.who, wallMs))))
      claims.push({ level, owner: held.who, value: held.value ?? null, since: held.time, because: held.reason ?? "" });
    claims.sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
    const past = {
      value: last?.value ?? held?.value ?? null,
      because: isRough ? say.whyRough : undefined,
      owner: claims[0]?.owner ?? null,
      claims,
      last_change: changeOf(last),
    };
    return { point: point.name, at: isoTime(wallMs), unit: point.unit ?? null, ...past, waiting: null, idle: [] };
  }

  private originOf({ name, counter, formula }: Point): string | undefined {
    const { plant, watcher } = this.reflex;
    const { say } = this.services;
    const period = plant.periods.get(name);
    if (!counter || !period) return formula && watcher.explain(formula);
    const how = say.counts[counter.kind](watcher.explain(counter.input));
    const counted = say.counted(how, localStamp(period.startWallMs, this.config.site.timezone));
    return period.unseenMs < 1000 ? counted : `${counted} ${say.unseen(say.duration(period.unseenMs / 1000))}`;
  }

  private viewOf({ level, owner, value, since, because }: Claim): Why["claims"][number] {
    return { level, owner, value: value ?? null, since: isoTime(since || 0), because: because() };
  }

  private waitingOf(point: string): Why["waiting"] {
    const { clock, say } = this.services;
    const winner = this.reflex.claims.winner(point);
    const { waiting, problem, isRight = true } = this.reflex.outputs.reconciler(point) ?? {};
    if (winner?.isPending && winner.level !== "sequence")
      return { reason: "pending", message: say.notJudged(winner.owner), until: null };
    if (waiting)
      return {
        reason: waiting.code,
        message: waiting.message,
        until: isoTime(clock.now() + waiting.untilMs - clock.monotonic()),
      };
    return isRight ? null : { reason: "writing", message: problem ?? say.onTheWire, until: null };
  }

  private idleAlarm(alarm: AlarmConfig, point: string): Why["idle"] {
    const { say } = this.services;
    const { watcher, alarms } = this.reflex;
    const { name, condition, suppressWhen } = alarm;
    const { state } = alarms.find(name) ?? {};
    if (!state || !setsOf(stepsOf(alarm)).some((set) => set.point === point)) return [];
    const idle = (because: string): Why["idle"] => [{ kind: "alarm", name, because }];
    if (state.disabled) return idle(say.outOfService(name));
    if (alarms.isActive(name)) return idle(say.notReached(name));
    if (state.suppressed) return idle(say.suppressed(watcher.explain(suppressWhen)));
    const result = condition.isAbnormal(watcher, false);
    return idle(result ? say.inDelay(watcher.explain(condition)) : this.unmet(condition, result));
  }

  private idleRule(rule: RuleConfig, point: string): Why["idle"] {
    const { say } = this.services;
    const { watcher, rules } = this.reflex;
    const points =
      rule.kind === "maintained" ? rule.points : setsOf([...rule.steps, ...rule.onFailure]).map((set) => set.point);
    if (!points.includes(point)) return [];
    const idle = (because: string): Why["idle"] => [{ kind: "rule", name: rule.name, because }];
    const { state, problem } = rules.list().find(({ name }) => name === rule.name) ?? {};
    if (state !== "enabled") return idle(problem ?? say.outOfService(rule.name));
    if (rule.kind === "maintained") return idle(rules.because(rule.name, point));
    const { trigger } = rule;
    const result = trigger.kind === "when" ? watcher.evaluate(trigger.condition) : true;
    return idle(
      trigger.kind === "when" && result !== true ? this.unmet(trigger.condition, result) : say.notFired(trigger.source),
    );
  }

  private unmet(condition: Explained, result: unknown): string {
    const { say } = this.services;
    const part = this.reflex.watcher.explain(condition, "unmet");
    return result === null ? say.isUnknown(part) : say.isFalse(part);
  }
}

function namesOf({ name, was }: Point): string[] {
  return was === undefined ? [name] : [name, was];
}

function changeOf(record: AuditRecord | undefined): Why["last_change"] {
  if (!record) return null;
  const { time, who, previous = null, value = null, reason = null } = record;
  return { time, by: who, previous, value, because: reason };
}

export function whyView(
  { point, at, value, unit, because, owner, claims, waiting, last_change: last, idle }: Why,
  paint: Paint,
): string {
  const shown = (given: Why["value"]) => formatValue(given, unit, en);
  const written = value === null ? "had not been written" : `was last set to ${shown(value)}`;
  const head = at
    ? `At ${local(at)}, by the audit, ${point} ${written}, and ${owner ?? "nobody"} had it.`
    : `${point} is ${shown(value)}, and ${owner ?? "nobody"} has it.`;
  const claimRows = claims.map((claim) => ({
    cells: [
      claim.level,
      claim.owner,
      claim.value === null ? "" : shown(claim.value),
      local(claim.since),
      claim.because,
    ],
  }));
  const idleRows = idle.map(({ kind, name, because }) => ({ cells: [`${kind} ${name}`, because] }));
  const lines = because ? [head, because] : [head];
  if (waiting) lines.push(`Waiting${waiting.until ? ` until ${local(waiting.until)}` : ""}: ${waiting.message}`);
  if (last)
    lines.push(
      `Last change: ${local(last.time)}, by ${last.by}, from ${shown(last.previous)} to ${shown(last.value)}${last.because ? `: ${last.because}` : "."}`,
    );
  const parts = [lines.map(oneLine).join("\n")];
  if (claimRows.length > 0) parts.push(table(["CLAIM", "OWNER", "WANTS", "SINCE", "BECAUSE"], claimRows, paint));
  if (idleRows.length > 0) parts.push(table(["COULD MOVE IT", "BUT"], idleRows, paint));
  return parts.join("\n\n");
}
