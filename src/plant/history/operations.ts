import * as z from "zod";
import { DAY_MS, HOUR_MS, localStamp, startOfDay, WEEK_MS, wallTimeOf } from "../../base/calendar.ts";
import { isoTime } from "../../base/clock.ts";
import { commandsOn } from "../../base/command.ts";
import { Failure } from "../../base/errors.ts";
import type { Messages, Trend } from "../../base/messages/en.ts";
import { type Action, operation } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { flatMapSliced, inSlices } from "../../base/slices.ts";
import { local } from "../../base/style.ts";
import { readable } from "../../base/text.ts";
import { duration, moment } from "../../config/fields.ts";
import { useBetween } from "../meter.ts";
import { pointName } from "../operations.ts";
import type { Plant } from "../plant.ts";
import type { Point } from "../point.ts";
import { formatValue } from "../values.ts";
import type { History } from "./history.ts";
import { merge, type Rollup, readingsIn, valueFrom } from "./track.ts";

export interface HistoryParts {
  plant: Plant;
  history: History;
  timezone: string | undefined;
}

const MAX_ROWS = 20_000;
const MAX_POINTS = 32;
const USUAL_ROWS = 1500;
/** A value that wanders by more than this share of itself isn't steady. */
const STEADY_SHARE = 0.2;
const STEPS_S = [1, 10, 60, 300, 900, 3600, 21_600, 86_400];
const SPANS_MS = { hour: HOUR_MS, day: DAY_MS, week: WEEK_MS, month: 30 * DAY_MS };

export const PERIODS = ["hour", "today", "yesterday", "day", "week", "month"] as const;
export type Period = (typeof PERIODS)[number];

/** How a tool is told a stretch: a period that ends now, or a day, or from `on` until `until`. */
export function stretchFields() {
  const stamp = z
    .string()
    .max(16)
    .refine(
      (given) => /^\d{4}-\d\d-\d\d(?: \d\d:\d\d)?$/.test(given) && !Number.isNaN(Date.parse(given)),
      "must be a date such as 2026-03-01, perhaps with a time",
    );
  return { period: z.enum(PERIODS).default("day"), on: stamp.optional(), until: stamp.optional() };
}

export function boundsOf(
  { period, on, until }: { period: Period; on?: string; until?: string },
  nowMs: number,
  timezone: string | undefined,
): [from: number, to: number] {
  const at = (stamp: string, days = 0) =>
    wallTimeOf(Date.parse(`${stamp.replace(/^.{10}$/, "$& 00:00")}Z`) + days * SPANS_MS.day, timezone);
  if (on) return [at(on), until ? at(until) : at(on, 1)];
  const today = startOfDay(nowMs, timezone);
  if (period === "yesterday") return [startOfDay(today - 1, timezone), today];
  return [period === "today" ? today : nowMs - SPANS_MS[period], nowMs + 1];
}

const command = commandsOn<HistoryParts>("plant");

const RANGE_FLAGS = {
  since: { value: "WHEN", help: "a time, or how long ago (default 24h)" },
  until: { value: "WHEN", help: "a time, or how long ago (default: now)" },
  step: { value: "TIME", help: "how much time each row covers" },
};

export const historyCommands = [
  command({
    name: "history",
    summary: "Show what points did",
    operands: "POINT…",
    arguments: ({ operands: [point, ...more], flags: { since, until, step } }) => ({
      ...(more.length > 0 ? { points: [point, ...more] } : { point }),
      ...{ since, until, step },
    }),
    flags: RANGE_FLAGS,
    shell: { flags: { ...RANGE_FLAGS, csv: { help: "print CSV" } } },
    csv: { columns: (given) => [...("points" in given ? ["point"] : []), "time", "min", "mean", "max"] },
    examples: [
      "history rack3_temp --since 2h",
      "history rack3_temp --since 2026-03-01 --until 2026-03-08 --step 1h --csv",
    ],
    input: () =>
      z.strictObject({
        point: pointName.optional(),
        points: z.array(pointName).min(1).max(MAX_POINTS).optional(),
        since: moment.prefault("24h"),
        until: moment.optional(),
        step: duration("1ms", "366d").optional(),
      }),
    role: "viewer",
    rows: () => MAX_ROWS,
    async run({ point, points, since, until, step }, parts): Promise<HistoryRow[]> {
      const { plant, history, clock, say } = parts;
      const [fromMs, toMs] = [since(parts), until?.(parts) ?? clock.now() + 1];
      const refusal = (problem: string) => new Failure("invalid_arguments", say.invalidArguments("history", problem));
      if (fromMs >= toMs) throw refusal("since must lie before until");
      if ((point === undefined) === (points === undefined)) throw refusal("it needs either point or points");
      const names = [...new Set(points ?? [point ?? ""])].map((name) => recorded(plant.point(name), say).name);
      const mostRows = Math.min(USUAL_ROWS, MAX_ROWS / names.length - 1);
      const stepMs = step ?? 1000 * (STEPS_S.find((seconds) => toMs - fromMs <= seconds * 1000 * mostRows) ?? 86_400);
      let rows: HistoryRow[] = [];
      for (const name of names) {
        const rollups = await history.read(name, fromMs, toMs, stepMs);
        if (rows.length + rollups.length > MAX_ROWS) throw new Failure("too_large", say.tooManyRows(MAX_ROWS));
        rows = rows.concat(await inSlices(flatMapSliced(rollups, (one) => rowOf(one, stepMs, points && name))));
      }
      return rows;
    },
    returns: "`[{time, until, min, mean, max, min_at, max_at}]`. With `points`, each row has its `point` too.",
    print(rows) {
      const charts = [...Map.groupBy(rows, ({ point }) => point)];
      return charts.map(([point, own]) => (point ? `${point}\n${chart(own)}` : chart(own))).join("\n\n") || chart([]);
    },
  }),
];

function rowOf({ time, seconds, min, mean, max, min_at, max_at }: Rollup, stepMs: number, point?: string): HistoryRow {
  // A roll-up's seconds are rounded, and a timer may be a moment late.
  const steps = Math.max(1, Math.round((seconds * 1000) / stepMs));
  return {
    point,
    time: isoTime(time),
    until: isoTime(time + steps * stepMs),
    min,
    mean: Number(mean.toPrecision(13)),
    max,
    min_at: isoTime(min_at),
    max_at: isoTime(max_at),
  };
}

/** By the middle values of its first and its last quarter, so that one spike, or a meter's passing 0, hides no rise. */
export function trendOf(means: readonly number[]): Trend {
  const at = (some: readonly number[], share: number) =>
    some.toSorted((a, b) => a - b)[Math.round(share * (some.length - 1))] ?? 0;
  const count = Math.ceil(means.length / 4);
  const change = at(means.slice(-count), 0.5) - at(means.slice(0, count), 0.5);
  const ends = (means.at(-1) ?? 0) - (means[0] ?? 0);
  // A late step has moved no quarter yet.
  const isStep = Math.abs(ends) > 0.75 * (at(means, 1) - at(means, 0));
  if (Math.abs(change) > (at(means, 0.9) - at(means, 0.1)) / 3) return change > 0 ? "rising" : "falling";
  if (isStep) return ends > 0 ? "rising" : "falling";
  return at(means, 0.9) - at(means, 0.1) > Math.abs(at(means, 0.5)) * STEADY_SHARE ? "varying" : "steady";
}

/** Peak, low, mean and trend as a sentence. Code does the sums, since a small model can't. */
async function describePast(
  { history, timezone }: HistoryParts,
  point: Point,
  [fromMs, toMs]: readonly [number, number],
  { say, clock }: Services,
): Promise<{ message: string; result: object | null }> {
  const stepMs = toMs - fromMs > SPANS_MS.day * 2 ? SPANS_MS.hour : history.stepMs;
  const rollups = await history.read(recorded(point, say).name, fromMs, toMs, stepMs);
  const whole = merge(fromMs, rollups);
  const at = (wallMs: number) => localStamp(wallMs, timezone);
  const stretch = say.range(at(fromMs), at(toMs - 1));
  if (!whole) return { message: say.noHistory(point.label, stretch), result: null };
  const { shape } = point;
  const show = (value: number) => formatValue(valueFrom(point, readable(value)), point.unit, say);
  const round = (value: number) =>
    Number(value.toFixed(Math.max(0, Math.min(6, 2 - Math.floor(Math.log10(whole.max - whole.min || 1))))));
  const latest = toMs > clock.now() ? history.latest(point.name) : undefined;
  const [first, last] = [round(rollups[0]?.mean ?? 0), round(latest ?? rollups.at(-1)?.mean ?? 0)];
  const trend = trendOf([...rollups.map((one) => one.mean), ...(latest === undefined ? [] : [latest])]);
  const { min, max, min_at, max_at, mean } = whole;
  const result = { min, min_at: isoTime(min_at), max, max_at: isoTime(max_at), mean: round(mean), first, last, trend };
  if (point.counter) {
    const before = await history.read(point.name, fromMs - stepMs, fromMs, stepMs);
    const counted = Number(useBetween(readingsIn([...before, ...rollups]), fromMs, toMs, point.counter).toFixed(3));
    return { message: say.countedIn(point.label, stretch, show(counted)), result: { ...result, counted } };
  }
  if (shape.kind === "boolean")
    return { message: say.pastShare(point.label, stretch, Math.round(mean * 100), show(last)), result };
  if (shape.kind === "state") return { message: say.pastStates(point.label, stretch, show(first), show(last)), result };
  const extremes = { max: show(max), maxAt: at(max_at), min: show(min), minAt: at(min_at) };
  return {
    message: say.past(
      point.label,
      stretch,
      { ...extremes, mean: show(result.mean), first: show(first), last: show(last) },
      trend,
    ),
    result,
  };
}

/** The value that is on record nearest to a time, within an hour of it. */
async function describeMoment({ history, timezone }: HistoryParts, point: Point, wallMs: number, { say }: Services) {
  const rollups = await history.read(
    recorded(point, say).name,
    wallMs - SPANS_MS.hour,
    wallMs + SPANS_MS.hour,
    history.stepMs,
  );
  const [nearest] = rollups.sort((a, b) => Math.abs(a.time - wallMs) - Math.abs(b.time - wallMs));
  if (!nearest) return { message: say.noHistory(point.label, localStamp(wallMs, timezone)), result: null };
  const { label, unit } = point;
  const value = valueFrom(point, readable(nearest.mean));
  return {
    message: say.wasAt(label, formatValue(value, unit, say), localStamp(nearest.time, timezone)),
    result: { time: isoTime(nearest.time), value },
  };
}

export function historyTool(parts: HistoryParts, services: Services) {
  return operation({
    name: "point_history",
    description: "Get a point's peak, low, mean and trend, and when they were.",
    input: z.strictObject({ point: pointName, ...stretchFields() }),
    role: "viewer",
    async run(given): Promise<Action> {
      const { timezone, plant } = parts;
      const point = plant.point(given.point);
      const bounds = boundsOf(given, services.clock.now(), timezone);
      const past = await (given.on?.includes(":") && !given.until
        ? describeMoment(parts, point, bounds[0], services)
        : describePast(parts, point, bounds, services));
      return { tool: "point_history", arguments: given, status: "done", ...past };
    },
  });
}

function recorded(point: Point, say: Messages): Point {
  if (point.shape.kind === "text") throw new Failure("invalid_value", say.textHasNoHistory(point.name));
  return point;
}

export interface HistoryRow {
  point?: string;
  time: string;
  /** Later than one step, where a value stayed as it was or only a coarser record is kept. */
  until: string;
  min: number;
  mean: number;
  max: number;
  min_at: string;
  max_at: string;
}

const COLUMNS = 64;
const LINES = 12;

/** Each column spans its stretch's lowest to highest value, so that no peak is averaged away. A gap stays empty. */
export function chart(rows: readonly HistoryRow[]): string {
  const [first, last] = [rows[0], rows.at(-1)];
  if (!first || !last) return "Nothing is recorded for that time.";
  const lowest = rows.reduce((best, row) => (row.min < best.min ? row : best));
  const highest = rows.reduce((best, row) => (row.max > best.max ? row : best));
  const lineOf = (value: number) => Math.round(((value - lowest.min) / (highest.max - lowest.min || 1)) * (LINES - 1));
  const spanMs = Date.parse(last.time) - Date.parse(first.time);
  const columnOf = (wallMs: number) =>
    Math.round(Math.min(1, (wallMs - Date.parse(first.time)) / (spanMs || 1)) * (COLUMNS - 1));
  const columns = new Map<number, HistoryRow[]>();
  for (const row of rows) {
    const from = columnOf(Date.parse(row.time));
    for (let column = from; column === from || column < columnOf(Date.parse(row.until)); column++)
      columns.getOrInsert(column, []).push(row);
  }
  const cell = (column: number, line: number) => {
    const own = columns.get(column) ?? [];
    const mean = own.reduce((sum, row) => sum + row.mean, 0) / own.length;
    if (lineOf(mean) === line) return "█";
    return own.some(({ max }) => lineOf(max) >= line) && own.some(({ min }) => lineOf(min) <= line) ? "│" : " ";
  };
  const show = (value: number) => String(readable(value));
  const labels = new Map([
    [LINES - 1, show(highest.max)],
    [0, show(lowest.min)],
  ]);
  const width = Math.max(...[...labels.values()].map(({ length }) => length));
  const lines = Array.from({ length: highest.max > lowest.min ? LINES : 1 }, (_, line) => {
    const cells = Array.from({ length: COLUMNS }, (_, column) => cell(column, line));
    return `${(labels.get(line) ?? "").padStart(width)} ┤${cells.join("")}`.trimEnd();
  });
  return [
    ...lines.reverse(),
    `${" ".repeat(width + 2)}${local(first.time)}${local(last.time).padStart(COLUMNS - local(first.time).length)}`,
    `Highest ${show(highest.max)} at ${local(highest.max_at)}, lowest ${show(lowest.min)} at ${local(lowest.min_at)}.`,
  ].join("\n");
}
