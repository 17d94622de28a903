// Gathers a report from the records, by command or on its schedule.
import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { AlarmConfig } from "../../automation/alarms/config.ts";
import type { Journal } from "../../automation/journal.ts";
import { arm, type Watched } from "../../automation/triggers.ts";
import { DAY_MS, localStamp, zoned } from "../../base/calendar.ts";
import type { Cancel } from "../../base/clock.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";
import type { Services } from "../../base/services.ts";
import { inSlices } from "../../base/slices.ts";
import { readSetting } from "../../conditions/expression.ts";
import type { History } from "../../plant/history/history.ts";
import type { Audit } from "../../safety/audit.ts";
import type { ReportConfig } from "./config.ts";
import { figuresOf, type Limit, type Stretch } from "./figures.ts";
import { MAX_LISTED, type Report, ReportPage } from "./page.ts";

const SAVED_PREFIX = "report:";
const MAX = { steps: 9000, cells: 50_000, days: 732, files: 1000 };

export interface ReportParts extends Watched {
  history: History;
  journal: Journal;
  audit: Audit;
  config(): {
    site: { name?: string; timezone?: string };
    alarms: readonly AlarmConfig[];
    reports: readonly ReportConfig[];
  };
}

/** The last whole one. A week begins on Monday. */
export function lastPeriod(period: ReportConfig["period"], nowMs: number, timezone: string | undefined): Stretch {
  const now = zoned(nowMs, timezone);
  const end = now.subtract({ days: { day: 0, week: now.dayOfWeek - 1, month: now.day - 1 }[period] }).startOfDay();
  return { fromMs: end.subtract({ [`${period}s`]: 1 }).startOfDay().epochMilliseconds, toMs: end.epochMilliseconds };
}

/** Steps are counted from each midnight, so that they keep to the site's clock when that changes. */
function edgesOf({ fromMs, toMs }: Stretch, stepMs: number, timezone: string | undefined): number[] {
  const edges = [fromMs];
  for (let day = zoned(fromMs, timezone).startOfDay(); day.epochMilliseconds < toMs; ) {
    const startMs = day.epochMilliseconds;
    day = day.add({ days: 1 }).startOfDay();
    for (let atMs = startMs; atMs < day.epochMilliseconds; atMs += stepMs === DAY_MS ? Infinity : stepMs)
      if (atMs > fromMs && atMs < toMs) edges.push(atMs);
  }
  return [...edges, toMs];
}

export async function gather(
  report: ReportConfig,
  stretch: Stretch,
  parts: ReportParts,
  { clock, say }: Services,
): Promise<ReportPage> {
  const { plant, watcher, history, audit } = parts;
  const { site, alarms } = parts.config();
  const lengthMs = stretch.toMs - stretch.fromMs;
  const mostSteps = Math.min(MAX.steps, Math.floor(MAX.cells / report.points.length));
  if (lengthMs <= 0)
    throw new Failure("invalid_arguments", say.invalidArguments("report", "since must lie before until"));
  if (lengthMs > mostSteps * report.step || lengthMs > MAX.days * DAY_MS)
    throw new Failure("too_large", say.report.tooLong(mostSteps, MAX.days));
  const edges = edgesOf(stretch, report.step, site.timezone);
  const own = alarms.filter(({ condition }) => condition.points.some((point) => report.points.includes(point)));
  const limitsOf = (point: string) =>
    own.flatMap(({ condition: { threshold, points } }): Limit[] => {
      const value = threshold && points[0] === point ? readSetting(threshold.limit, watcher) : null;
      return threshold && value !== null ? [{ kind: threshold.kind, value }] : [];
    });
  const figures = [];
  for (const name of report.points) figures.push(await figuresOf(plant.point(name), limitsOf(name), edges, history));
  const [journalFromMs, raised, writes, [first], [last]] = await Promise.all([
    parts.journal.cutBeforeMs(own.map(({ name }) => name)),
    alarmsIn(own, stretch, parts),
    audit.writesTo(
      report.points.flatMap((name) => [name, plant.point(name).was ?? name]),
      stretch,
      MAX_LISTED,
    ),
    audit.firstOfAll(),
    audit.page({ limit: 1 }),
  ]);
  const about = { title: report.title ?? report.name, site: site.name, timezone: site.timezone, madeMs: clock.now() };
  const isCut = raised.isCut || writes.length === MAX_LISTED;
  return new ReportPage(
    {
      ...about,
      edges,
      figures,
      alarms: raised.alarms,
      writes: writes.reverse(),
      isCut,
      journalFromMs,
      audit: { first, last },
    },
    say,
  );
}

/** Each raise with its clear, and with the acknowledgement that came before the alarm's next raise. */
async function alarmsIn(configs: readonly AlarmConfig[], stretch: Stretch, { journal, audit }: ReportParts) {
  const names = configs.map(({ name }) => name);
  const changes = (await journal.changes(names, stretch, MAX_LISTED)).reverse();
  // The audit keeps the name that a thing had at the time.
  const everyName = configs.flatMap(({ name, was = name }) => [name, was]);
  const acknowledgements = await audit.acknowledgements(everyName, stretch.fromMs, 4 * MAX_LISTED);
  const alarms: Report["alarms"] = [];
  for (const { name, was = name, message } of configs) {
    const own = changes.filter(({ alarm }) => alarm === name);
    const raises: { raisedMs?: number }[] = own.flatMap(({ event, time }) =>
      event === "raised" ? { raisedMs: time } : [],
    );
    if (await journal.wasActive(name, stretch.fromMs - 1)) raises.unshift({});
    for (const [at, { raisedMs }] of raises.entries()) {
      const isOfIt = (wallMs: number) => wallMs >= (raisedMs ?? 0) && wallMs < (raises[at + 1]?.raisedMs ?? Infinity);
      const clearedMs = own.find(({ event, time }) => event === "cleared" && isOfIt(time))?.time;
      const acknowledged = acknowledgements.find(
        (one) => [name, was].includes(String(one.arguments?.name)) && isOfIt(Date.parse(one.time)),
      );
      alarms.push({ name, message: message.includes("{{") ? "" : message, raisedMs, clearedMs, acknowledged });
    }
  }
  return { alarms: alarms.sort((a, b) => (a.raisedMs ?? 0) - (b.raisedMs ?? 0)), isCut: changes.length === MAX_LISTED };
}

/** Makes each report when it is due, keeps it in `reports/`, and tells its notifiers. One that was due while the box was off is made at the start. */
export class ReportScheduler {
  readonly problems = new Map<string, string>();
  private disarms: Cancel[] = [];

  constructor(
    private readonly parts: ReportParts & { home: string },
    private readonly services: Services,
  ) {}

  start(): void {
    const { parts, services } = this;
    this.stop();
    for (const name of this.problems.keys())
      if (!parts.config().reports.some((report) => report.name === name)) this.problems.delete(name);
    this.disarms = parts.config().reports.flatMap((report) => {
      if (!report.trigger) return [];
      const key = SAVED_PREFIX + report.name;
      const lastWallMs = parts.saved.get(key, z.number()) ?? services.clock.now();
      parts.saved.set(key, lastWallMs);
      return arm(report.trigger, parts, services, () => void this.make(report), { lastWallMs, catchesUp: true });
    });
  }

  stop(): void {
    for (const disarm of this.disarms.splice(0)) disarm();
  }

  /** Never throws. */
  private async make(report: ReportConfig): Promise<void> {
    const { parts, services } = this;
    const { clock, say, notices } = services;
    const { name, period, notify } = report;
    const { timezone } = parts.config().site;
    const [folder, nowMs] = [join(parts.home, "reports", name), clock.now()];
    try {
      const stretch = lastPeriod(period, nowMs, timezone);
      const page = await gather(report, stretch, parts, services);
      const file = join(folder, `${name}-${localStamp(stretch.fromMs, timezone).slice(0, 10)}.html`);
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await replaceFile(file, await inSlices(page.html()));
      const kept = (await readdir(folder)).filter((one) => /-\d{4}-\d\d-\d\d\.html$/.test(one)).sort();
      for (const old of kept.slice(0, -MAX.files)) await rm(join(folder, old));
      this.problems.delete(name);
      parts.saved.set(SAVED_PREFIX + name, nowMs);
      notices.emit({ event: "report.made", notify, file, message: page.summary });
    } catch (error) {
      const message = say.report.failed(name, messageOf(error));
      this.problems.set(name, message);
      notices.emit({ event: "report.failed", notify, message });
    }
  }
}
