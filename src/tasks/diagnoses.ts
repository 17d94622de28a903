import * as z from "zod";
import type { Agent } from "../agent/agent.ts";
import type { Alarms } from "../automation/alarms/alarms.ts";
import type { Diagnosis } from "../automation/alarms/operations.ts";
import type { DiagnosisRequest } from "../automation/engine.ts";
import type { Journal } from "../automation/journal.ts";
import { DAY_MS, localStamp } from "../base/calendar.ts";
import { type Cancel, isoTime } from "../base/clock.ts";
import { Failure, messageOf } from "../base/errors.ts";
import type { Trend } from "../base/messages/en.ts";
import type { Caller } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { clip, readable } from "../base/text.ts";
import type { History } from "../plant/history/history.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point, Value } from "../plant/point.ts";
import { formatValue, holdsValue } from "../plant/values.ts";
import type { Audit } from "../safety/audit.ts";
import type { Saved } from "../store/saved.ts";

const PREFIX = "diagnosis:";
/** It may look, and nothing else. */
const DIAGNOSTICIAN: Caller = { who: "diagnosis", channel: "task", role: "viewer" };
/** Each alarm that joins puts the diagnosis off, but by no more than this in all. */
const MAX_EXTRA_WAIT_MS = 60_000;
/** An alarm that chatters, and the rest of a flood, share the diagnosis of this long before. */
const SHARED_FOR_MS = 10 * 60_000;
const LOOKS = ["read_point", "point_history", "alarm_history"];
const MAX_ABOUT = 50;
const MAX_OPINION_CHARS = 1500;

const diagnosis = z.object({
  time: z.string(),
  about: z.array(z.string()),
  evidence: z.array(z.string()),
  opinion: z.string().nullable(),
});
/** The first alarm of an upset keeps the diagnosis, and the others keep its key. */
const kept = z.union([diagnosis, z.string()]);

export interface DiagnosisParts extends EvidenceParts {
  saved: Saved;
  /** Undefined when there is no model to ask, or no memory to spare. */
  agent(): Agent | undefined;
}

/** Looks into alarms: the evidence first, which is saved at once, and then a model's reading of it. */
export class Diagnoses {
  private readonly evidence: Evidence;
  private waiting: Case[] = [];
  private cancelTimer: Cancel = () => {};
  private current: Promise<void> | undefined;
  private isWorking = false;
  private last: { key: string; atMs: number } | undefined;
  private readonly askedAtMs = new Map<string, number>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly parts: DiagnosisParts,
    private readonly services: Services,
  ) {
    this.evidence = new Evidence(parts, services);
  }

  of(alarm: string): Diagnosis | null {
    const { saved } = this.parts;
    const own = saved.get(`${PREFIX}alarm:${alarm}`, kept);
    const found = typeof own === "string" ? saved.get(PREFIX + own, diagnosis) : own;
    return found && (found.about.includes(alarm) || found.about.length >= MAX_ABOUT) ? found : null;
  }

  /** Returns at once: it is on the reflex path. */
  request(request: DiagnosisRequest): void {
    const { plant, alarms, saved } = this.parts;
    const { clock } = this.services;
    const atMs = clock.monotonic();
    const key = keyOf(request);
    const isRecent = (sinceMs = -Infinity) => atMs - sinceMs < SHARED_FOR_MS;
    const isRepeat =
      isRecent(this.askedAtMs.get(key)) &&
      (request.kind === "rule" || alarms.folding.isChattering(request.name) || alarms.folding.isFlooding);
    if (isRepeat || this.waiting.some((other) => keyOf(other) === key)) return;
    this.askedAtMs.set(key, atMs);
    const shared = this.last && isRecent(this.last.atMs) && alarms.folding.isFlooding ? this.last : undefined;
    const earlier = shared && saved.get(PREFIX + shared.key, diagnosis);
    if (shared && earlier) {
      const joining = [...this.waiting.splice(0), request];
      this.save(
        shared.key,
        { ...earlier, about: [...new Set([...earlier.about, ...joining.map(({ name }) => name)])] },
        joining,
      );
      return;
    }
    const values = new Map(request.inputs.map((name) => [name, plant.find(name) ? plant.value(name) : null]));
    this.waiting.push({ ...request, wallMs: clock.now(), atMs, values });
    this.schedule();
  }

  /** Forgets the diagnoses of what the config no longer has. */
  keepOnly(keys: ReadonlySet<string>): void {
    const { saved } = this.parts;
    for (const key of saved.names(PREFIX)) if (!keys.has(key)) saved.set(PREFIX + key, undefined);
  }

  /** What still waits gets its evidence, with no model. */
  async stop(): Promise<void> {
    this.stopping.abort(new Failure("stopping", this.services.say.stopping));
    this.cancelTimer();
    await Promise.all([this.current, this.diagnose(this.waiting.splice(0))]);
  }

  private schedule(): void {
    const { clock } = this.services;
    const [first] = this.waiting;
    this.cancelTimer();
    if (!first || this.stopping.signal.aborted) return;
    const wantedMs = this.waiting.reduce((latest, { atMs, afterMs }) => Math.max(latest, atMs + afterMs), 0);
    const dueMs = Math.min(wantedMs, first.atMs + first.afterMs + MAX_EXTRA_WAIT_MS);
    this.cancelTimer = clock.after(Math.max(0, dueMs - clock.monotonic()), () => {
      const work = this.diagnose(this.waiting.splice(0));
      this.current = Promise.all([this.current, work]).then(() => {});
    });
  }

  /** Never throws. */
  private async diagnose(cases: readonly Case[]): Promise<void> {
    const { clock, say, notices, redact } = this.services;
    const [first] = cases;
    if (!first) return;
    const key = keyOf(first);
    const about = cases.map(({ name }) => name);
    const evidence = (await this.evidence.gather(cases).catch(() => [first.message])).map(redact);
    const time = isoTime(clock.now());
    this.last = { key, atMs: clock.monotonic() };
    this.save(key, { time, about, evidence, opinion: null }, cases);
    const opinion = await this.opinionOn(evidence, cases);
    const latest = this.parts.saved.get(PREFIX + key, diagnosis);
    if (latest?.time === time) this.save(key, { ...latest, opinion }, []);
    const message = [
      say.diagnosis(about.slice(0, MAX_ABOUT)),
      ...evidence,
      ...(opinion ? [say.opinion(opinion)] : []),
    ].join("\n");
    const told = cases.filter(
      ({ kind, name }) => kind === "rule" || this.parts.alarms.find(name)?.state.shelvedUntilMs === undefined,
    );
    const notify = [...new Set(told.flatMap(({ notifiers }) => notifiers))];
    notices.emit({
      event: "alarm.diagnosed",
      [first.kind]: first.name,
      notify,
      message,
      quiet: told.length === 0 ? "shelved" : undefined,
    });
  }

  /** One at a time: with the model still busy on the last, the evidence stands alone. */
  private async opinionOn(evidence: readonly string[], cases: readonly Case[]): Promise<string | null> {
    const agent = this.parts.agent();
    if (!agent || this.isWorking || this.stopping.signal.aborted) return null;
    this.isWorking = true;
    try {
      const points = this.evidence.pointsOf(cases.flatMap(({ inputs, outputs }) => [...inputs, ...outputs]));
      const background = { facts: evidence, points, tools: LOOKS, risk: "none", looksOnce: true } as const;
      const call = { caller: DIAGNOSTICIAN, signal: this.stopping.signal };
      const { reply, error } = await agent.work(this.services.say.diagnosisRequest, background, call);
      if (error) throw new Error(reply);
      return clip(reply, MAX_OPINION_CHARS) || null;
    } catch (error) {
      this.services.log.warn("diagnosis.no_opinion", { error: messageOf(error) });
      return null;
    } finally {
      this.isWorking = false;
    }
  }

  private save(key: string, found: Diagnosis, sharers: readonly DiagnosisRequest[]): void {
    const { saved } = this.parts;
    for (const other of sharers) saved.set(PREFIX + keyOf(other), key);
    saved.set(PREFIX + key, { ...found, about: found.about.slice(0, MAX_ABOUT) });
  }
}

export function keyOf({ kind, name }: Pick<DiagnosisRequest, "kind" | "name">): string {
  return `${kind}:${name}`;
}

const BEFORE_MS = 10 * 60_000;
const WRITES_WITHIN_MS = DAY_MS;
const EARLIER_WITHIN_MS = 30 * DAY_MS;
const MOST = { inquiries: 3, points: 3, related: 6, writes: 4, records: 300 };

interface EvidenceParts {
  plant: Plant;
  history: History;
  alarms: Alarms;
  journal: Journal;
  audit: Audit;
  timezone(): string | undefined;
}

/** A request for a diagnosis, with the time and its inputs' values as they were when it was made. */
interface Case extends DiagnosisRequest {
  wallMs: number;
  atMs: number;
  values: ReadonlyMap<string, Value | null>;
}

/** Gathers the facts of a diagnosis. Code does it, so they are there with no model, and can be trusted. */
class Evidence {
  constructor(
    private readonly parts: EvidenceParts,
    private readonly services: Services,
  ) {}

  /** A sentence each. The first cases get the detail, since the first alarm of an upset is nearest to its cause. */
  async gather(cases: readonly Case[]): Promise<string[]> {
    // What a broken disk can't give is left out.
    const orNone = (lines: Promise<string[]>) => lines.catch(() => []);
    const lines: string[] = [];
    const detailed = cases.slice(0, MOST.inquiries);
    for (const one of detailed) {
      const trends = await Promise.all(this.pointsOf(one.inputs).map((point) => this.trend(point, one)));
      const runbook = one.runbook ? [this.services.say.runbook(one.runbook)] : [];
      lines.push(one.message, ...this.actions(one), ...trends.flat(), ...(await orNone(this.earlier(one))), ...runbook);
    }
    const named = detailed.flatMap(({ inputs, outputs }) => [...inputs, ...outputs]);
    return [...new Set([...lines, ...this.related(named), ...(await orNone(this.writes(named)))])];
  }

  pointsOf(names: readonly string[]): Point[] {
    return [...new Set(names)].flatMap((name) => this.parts.plant.find(name) ?? []).slice(0, MOST.points);
  }

  private actions({ kind, name }: Case): string[] {
    const { plant, alarms } = this.parts;
    const { say } = this.services;
    if (kind !== "alarm") return [];
    const holds = alarms.find(name)?.response.progress?.holds.slice(0, MOST.points) ?? [];
    const taken = holds.flatMap(([held, value]) => {
      const point = plant.find(held);
      if (!point?.write?.verify) return [];
      const found = plant.value(held);
      return say.actionTaken(
        held,
        formatValue(value, point.unit, say),
        formatValue(found, point.unit, say),
        holdsValue(point, found, value),
      );
    });
    return [say.standing(name, alarms.isActive(name) === true), ...taken];
  }

  private async trend(point: Point, { wallMs, atMs, values }: Case): Promise<string[]> {
    const { plant, history } = this.parts;
    const { say, clock } = this.services;
    const [then, now] = [values.get(point.name), plant.value(point.name)];
    if (typeof then !== "number" || typeof now !== "number") return [plant.describe(point.name)];
    const show = (value: number) => formatValue(readable(value), point.unit, say);
    const trend: Trend = now > then ? "rising" : now < then ? "falling" : "steady";
    const since = say.effect(point.label, trend, Math.round((clock.monotonic() - atMs) / 1000), show(then), show(now));
    const [oldest] = await history.read(point.name, wallMs - BEFORE_MS, wallMs, 1000).catch(() => []);
    if (!oldest) return [since];
    const before = Math.abs(oldest.min - then) > Math.abs(oldest.max - then) ? oldest.min : oldest.max;
    return [say.before(point.label, show(before), Math.max(1, Math.round((wallMs - oldest.time) / 1000))), since];
  }

  private async earlier({ kind, name, wallMs }: Case): Promise<string[]> {
    const { say } = this.services;
    if (kind !== "alarm") return [];
    const raisedMs = Date.parse(this.parts.alarms.find(name)?.view().since ?? "");
    const [found] = await this.parts.journal.occurrences(
      name,
      wallMs - EARLIER_WITHIN_MS,
      Math.floor(Math.min(raisedMs || wallMs, wallMs)) - 50,
    );
    if (!found) return [say.noEarlier(name)];
    return [
      say.earlier(
        say.occurrences(
          name,
          found.times,
          localStamp(found.lastMs, this.parts.timezone()),
          say.duration(found.activeMs / 1000),
        ),
      ),
    ];
  }

  /** Points that are named like these, or share their area, come first; then their device's others in the same unit. */
  private related(names: readonly string[]): string[] {
    const { plant } = this.parts;
    const subjects = this.pointsOf(names);
    const stemOf = ({ name }: Point) => name.split(/[_-]/, 1)[0];
    const closeness = (point: Point, subject: Point) =>
      4 * Number(stemOf(point) === stemOf(subject)) +
      2 * Number(point.area !== undefined && point.area === subject.area) +
      Number(point.device === subject.device && point.unit === subject.unit);
    const scored = plant.points
      .filter(({ name, beats }) => !beats && !names.includes(name))
      .map((point) => ({ point, score: Math.max(0, ...subjects.map((subject) => closeness(point, subject))) }));
    const nearest = scored
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, MOST.related);
    return nearest.length === 0
      ? []
      : [this.services.say.related(nearest.map(({ point }) => plant.describe(point.name)).join(" "))];
  }

  private async writes(names: readonly string[]): Promise<string[]> {
    const { plant, audit, timezone } = this.parts;
    const { say, clock } = this.services;
    const records = (await audit.page({ limit: MOST.records })).filter(
      ({ point = "", previous, value, status, time, unchanged }) =>
        names.includes(point) &&
        value !== undefined &&
        previous !== undefined &&
        !unchanged &&
        status !== "sending" &&
        clock.now() - Date.parse(time) < WRITES_WITHIN_MS,
    );
    return records.slice(-MOST.writes).map(({ time, who, point = "", previous = null, value = null, status, code }) => {
      const show = (shown: Value | null) => formatValue(shown, plant.find(point)?.unit, say);
      return say.earlierWrite(
        localStamp(Date.parse(time), timezone()),
        who,
        say.change(point, show(previous), show(value)),
        code ?? status,
      );
    });
  }
}
