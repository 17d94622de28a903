// A log, as a logger, a database or a spreadsheet has saved it, as changes to replay.
import { DAY_MS, HOUR_MS, localStamp, zoneOf } from "../../base/calendar.ts";
import { Failure } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import type { Change } from "../../plant/history/changes.ts";
import type { Point, Value } from "../../plant/point.ts";
import { parseNumber, parseValue } from "../../plant/values.ts";
import { decode } from "../decoding.ts";
import { type DecimalMark, findDecimalMark, readNumber, readYesNo } from "../import/numbers.ts";
import { linesOf } from "../import/sheet.ts";
import { LogColumns, MIDNIGHT, type Series } from "./columns.ts";
import { hasClock, readStamp } from "./stamps.ts";
import { BadLine, type Row, readTable, type Table } from "./table.ts";
import { momentsOf } from "./times.ts";

const MAX_BYTES = 32 * 1024 * 1024;
const MAX_SPAN_MS = 366 * DAY_MS;
/** Now and then, two changes fall within one second. */
const MAX_CLASHING_SHARE = 0.05;
const SUMMARY =
  /^(?:(?:sub|grand )?totals?|sum(?:me)?|gesamt|average|avg|mean|mittel(?:wert)?|min(?:imum)?|max(?:imum)?|count|合计|总计|平均值?)(?!\p{L})/iu;

export interface Samples {
  /** In order. A value holds until the next. */
  changes: Change[];
  /** The step of an export that has a row for each stretch of time. 0 for a log of values. */
  resolutionMs: number;
  /** What was passed over or assumed. */
  notes: string[];
}

/** What the log is read for. */
export interface Site {
  inputs: readonly Point[];
  points: readonly Point[];
  timezone: string | undefined;
}

export async function readSamples(path: string, site: Site): Promise<Samples> {
  const file = Bun.file(path);
  if (!(await file.exists())) throw new Failure("not_found", `There is no ${path}.`);
  if (file.size > MAX_BYTES) throw new Failure("too_large", `${path} is larger than 32 MiB.`);
  try {
    return samplesIn(decode(await file.bytes()).text, site);
  } catch (error) {
    throw error instanceof BadLine ? new Failure("usage", `${path}:${error.message}`) : error;
  }
}

export function samplesIn(text: string, { inputs, points, timezone }: Site): Samples {
  const columns = new LogColumns(inputs, points);
  const table = readTable(text, columns.fitness);
  if (!table) throw new BadLine(1, "There is no header with a column named time, and one for each point.");
  const times = columns.timesOf(table);
  const timeIn = (row: Row) => timeOf(row, times);
  const notes = new Set<string>();
  const units = takeUnitRows(table, timeIn);
  dropCutRow(table, timeIn, notes);
  dropSummaries(table, timeIn, notes);
  carryDates(table.rows, times);

  const title = [table.titles, ...units.map(({ cells }) => cells)]
    .flatMap((cells) => times.map((at) => cells[at]))
    .join(" ");
  const hints = { title, headerLine: table.headerLine, above: table.above, siteZone: zoneOf(timezone) };
  const all = columns.seriesOf(table, times);
  const moments = new Map<Row, number>();
  for (const rows of runsOf(all, table))
    for (const [at, wallMs] of momentsOf(
      rows.map((row) => ({ line: row.line, text: timeIn(row) })),
      hints,
      notes,
    ).entries())
      moments.set(rows[at] as Row, wallMs);

  const changes = all.flatMap((series) => changesOf(series, table, units, moments, notes)).sort(byTime);
  const [first, last] = [changes[0]?.[0], changes.at(-1)?.[0]];
  if (first === undefined || last === undefined)
    throw new BadLine(table.headerLine, "There are no values of these rules' points under this header.");
  if (last - first > MAX_SPAN_MS) throw new Failure("too_large", "The log spans more than a year.");
  const [only] = all;
  const isExport = only && table.titles[only.at] === "mean" && only.point.name !== "mean";
  if (!isExport) return { changes, resolutionMs: 0, notes: [...notes, ...gapsIn(changes, timezone)] };
  const resolutionMs = changes.reduce(
    (least, [time], at) => Math.min(least, (changes[at + 1]?.[0] ?? Infinity) - time || least),
    DAY_MS,
  );
  return { changes: [...changes, ...extremesOf(only, table, moments)].sort(byTime), resolutionMs, notes: [...notes] };
}

function timeOf({ cells }: Row, times: readonly number[]): string {
  const [first = "", ...more] = times.map((at) => cells[at] ?? "");
  return [hasClock(more[0] ?? "") ? first.replace(MIDNIGHT, "") : first, ...more].join(" ").trim();
}

/** A sheet may give the date only in each day's first row. */
function carryDates(rows: readonly Row[], [dateAt = 0, clockAt = -1]: readonly number[]): void {
  for (const [at, { cells }] of rows.entries())
    if (!cells[dateAt] && hasClock(cells[clockAt] ?? "")) cells[dateAt] = rows[at - 1]?.cells[dateAt] ?? "";
}

/** A replay can't tell a logger that was down from a value that didn't change. */
function gapsIn(changes: readonly Change[], timezone: string | undefined): string[] {
  const gaps = changes.slice(1).map(([toMs], at) => ({ toMs, forMs: toMs - (changes[at]?.[0] ?? toMs) }));
  const sorted = gaps.filter(({ forMs }) => forMs > 0).sort((a, b) => b.forMs - a.forMs);
  const [longest, usual] = [sorted[0], sorted[sorted.length >> 1]];
  if (!longest || !usual || sorted.length < 5 || longest.forMs < Math.max(HOUR_MS, usual.forMs * 20)) return [];
  const [from, to] = [longest.toMs - longest.forMs, longest.toMs].map((wallMs) => localStamp(wallMs, timezone));
  return [`The log has no row from ${from} to ${to}. Its values are taken to have held, and not to have aged.`];
}

function byTime([a]: Change, [b]: Change): number {
  return a - b;
}

/** The rows whose times follow one another: all that have a value, or each point's where they share a column. */
function runsOf(all: readonly Series[], { rows }: Table): Row[][] {
  if (new Set(all.map(({ at }) => at)).size < all.length) return all.map((series) => series.rows);
  const used = new Set(all.flatMap((series) => series.rows));
  return [rows.filter((row) => used.has(row))];
}

/** Those right under the header that have no time and no number. */
function takeUnitRows({ rows }: Table, timeIn: (row: Row) => string): Row[] {
  const isData = (row: Row) =>
    readStamp(timeIn(row)) !== undefined || row.cells.some((cell) => /^[+-]?\d[\d.,:/ -]*$/.test(cell));
  return rows.splice(0, Math.max(0, rows.findIndex(isData)));
}

/** A file that was copied while it was being written may stop anywhere, such as after the 4 of 41.5. */
function dropCutRow({ rows, ending }: Table, timeIn: (row: Row) => string, notes: Set<string>): void {
  const last = rows.at(-1);
  const before = rows.slice(-51, -1);
  if (ending === "line end" || !last || before.length === 0 || SUMMARY.test(timeIn(last))) return;
  const at = last.cells.length - 1;
  const cell = last.cells[at] ?? "";
  const above = before.map(({ cells }) => cells[at] ?? "").filter(Boolean);
  const decimalsOf = (text: string) => /^[+-]?[\d.,]*[.,](\d+)$/.exec(text)?.[1]?.length ?? 0;
  const numbers = above.filter((text) => /\d$/.test(text));
  // Only a logger that prints a fixed number of decimals ends one with 0.
  const isFixed = numbers.some((text) => /[.,]\d*0$/.test(text));
  const signs = [
    before.every(({ cells }) => cells.length > last.cells.length),
    ending === "open quote",
    /\d[.,]$/.test(cell) || (cell === "-" && !above.includes(cell)),
    isFixed && /^[+-]?[\d.,]+$/.test(cell) && numbers.every((text) => decimalsOf(text) > decimalsOf(cell)),
    /^\p{L}+$/u.test(cell) && !above.includes(cell) && above.some((text) => text.startsWith(cell)),
    cell.length > 0 &&
      above.length > 0 &&
      above.every(
        (text) => readStamp(text) !== undefined && /^\d{4}-|\d:\d/.test(text) && text.length > cell.length + 1,
      ),
  ];
  if (!signs.includes(true)) return;
  rows.pop();
  notes.add(`Line ${last.line} is cut short, and is left out.`);
}

/** Totals and averages: the rows that say so, and those at the end with no time. */
function dropSummaries(table: Table, timeIn: (row: Row) => string, notes: Set<string>): void {
  const lastTimed = table.rows.findLastIndex((row) => /^\d/.test(timeIn(row)) || readStamp(timeIn(row)) !== undefined);
  const isSummary = (row: Row, at: number) =>
    (at > lastTimed && lastTimed >= 0) ||
    (!/^\d/.test(timeIn(row)) && SUMMARY.test(timeIn(row) || (row.cells.find(Boolean) ?? "")));
  const { true: summaries, false: rows = [] } = Object.groupBy(table.rows, (row, at) => String(isSummary(row, at)));
  table.rows = rows;
  if (summaries) notes.add(`Left out, for having no time: ${linesOf(summaries)}.`);
}

function cellsOf({ rows }: Pick<Series, "rows">, at: number): string[] {
  return rows.map(({ cells }) => cells[at] ?? "");
}

function changesOf(
  series: Series,
  table: Table,
  units: readonly Row[],
  moments: ReadonlyMap<Row, number>,
  notes: Set<string>,
): Change[] {
  const { point, at, rows } = series;
  const { titles, separator, headerLine } = table;
  const unitAt = titles.findIndex((title) => /^(?:units?|uom|unit.of.measurement|einheit|单位)$/i.test(title));
  const qualityAt = titles.findIndex((title) => /^(?:quality|status)$/i.test(title));
  // In OPC DA 192 is good and 0 bad. In OPC UA, 0 is good.
  const isOpcDa = rows.some(({ cells }) => cells[qualityAt] === "192");
  const isBad = (quality = "") => /^bad/i.test(quality) || (isOpcDa && Number(quality || 192) < 64);
  for (const { line, cells } of [{ line: headerLine, cells: titles }, ...units])
    checkUnit(point, cells[at] ?? "", line);
  for (const [unit, [row]] of Map.groupBy(rows, ({ cells }) => cells[unitAt] ?? ""))
    checkUnit(point, unit, row?.line ?? 0);
  const mark = markOf([cellsOf(series, at), table.rows.slice(0, 1000).flatMap(({ cells }) => cells)], separator);

  const seen = new Map<number, { value: Value | null; line: number }>();
  const clashes: { line: number; otherLine: number }[] = [];
  const changes = rows.flatMap((row): Change[] => {
    const { line, cells } = row;
    const cell = cells[at] ?? "";
    const value = isBad(cells[qualityAt]) ? null : valueIn(point, cell, mark);
    if (value === undefined) refuseValue(point, cell, line);
    const wallMs = moments.get(row) ?? 0;
    const other = seen.get(wallMs);
    if (other?.value === value) return [];
    if (other) clashes.push({ line, otherLine: other.line });
    seen.set(wallMs, { value, line });
    return [[wallMs + Number(other !== undefined), point.name, value]];
  });
  const [clash] = clashes;
  if (clash && clashes.length > rows.length * MAX_CLASHING_SHARE)
    throw new BadLine(
      clash.line,
      `${point.name} has another value for the same time on line ${clash.otherLine}. Two sensors may share the column, or the times have lost their seconds.`,
    );
  if (clash) notes.add(`Played just after another value of ${point.name} for the same time: ${linesOf(clashes)}.`);
  return changes;
}

/** An export doesn't say when its extremes were, so each is touched for a moment within its step. */
function extremesOf(series: Series, { titles, separator }: Table, moments: ReadonlyMap<Row, number>): Change[] {
  const { point, at, rows } = series;
  const mark = markOf([cellsOf(series, at)], separator);
  return rows.flatMap((row) =>
    ["min", "mean", "max", "mean"].flatMap((title, nth): Change[] => {
      const value = valueIn(point, row.cells[titles.indexOf(title)] ?? "", mark);
      return typeof value === "number" ? [[(moments.get(row) ?? 0) + nth + 1, point.name, value]] : [];
    }),
  );
}

// A log's cells as a point's values. A decimal mark shows only in the whole column.

const NO_VALUE =
  /^(?:null|none|nil|[+-]?nan|[+-]?inf(?:inity)?|n[/.]?a\.?|#[\w/!?]+|#+|bad|err(?:or)?|unavailable|unknown|undefined|offline|missing|no data|-+|\?+)$/i;
/** Units of one kind. A log in another of them than the point's would be misread by a factor or an offset. */
const KINDS = [
  ["°C", "°F", "K"],
  ["Pa", "hPa", "kPa", "MPa", "mbar", "bar", "psi"],
  ["mW", "W", "kW", "MW"],
  ["Wh", "kWh", "MWh"],
  ["mA", "A", "kA"],
  ["mV", "V", "kV"],
  ["mm", "cm", "m", "ft"],
  ["l/s", "l/min", "l/h", "m3/h", "gpm"],
];

/** The mark of the first of these columns that shows one. A file with commas between its cells has points. */
function markOf(columns: readonly (readonly string[])[], separator: string): DecimalMark | undefined {
  const numbers = (cells: readonly string[]) => cells.map((cell) => cell.replace(/(?<=\d) ?[\p{L}°%].*$/u, ""));
  for (const cells of columns) {
    const mark = findDecimalMark(numbers(cells));
    if (mark) return mark;
  }
  const hasCommas = columns[0]?.some((cell) => cell.includes(","));
  return separator === ";" || hasCommas ? undefined : ".";
}

/** Null is bad data. Undefined for what is no value of the point's. */
function valueIn(point: Point, cell: string, mark: DecimalMark | undefined): Value | null | undefined {
  const { kind } = point.shape;
  const state = kind === "state" ? parseValue(point, cell) : undefined;
  if (state !== undefined) return state;
  if (NO_VALUE.test(cell)) return null;
  if (kind === "boolean") return parseValue(point, cell) ?? readYesNo(cell.replace(/(?<=^[01])[.,]0+$/, ""));
  if (kind !== "number") return parseValue(point, cell);
  const unit = point.unit?.normalize("NFKC");
  const bare = unit && cell.endsWith(unit) ? cell.slice(0, -unit.length).trimEnd() : cell;
  if (isTwoWay(bare) && mark === undefined) return undefined;
  const isWide = /^-?\d{16,}$/.test(bare);
  return (
    (isWide ? undefined : (readNumber(bare, mark) ?? parseNumber(bare.replace(",", ".")))) ?? parseValue(point, bare)
  );
}

function refuseValue(point: Point, cell: string, line: number): never {
  const cause = isTwoWay(cell) ? ": no other value shows whether that mark is for thousands or for decimals" : "";
  throw new BadLine(line, `"${clip(cell, 40)}" is no clear value of ${point.name}${cause}.`);
}

function isTwoWay(cell: string): boolean {
  return /^[+-]?[1-9]\d{0,2}[.,]\d{3}(?![\d.,e])/i.test(cell);
}

/** `said` is the column's title, or its cell in a row or a column of units. */
function checkUnit(point: Point, said: string, line: number): void {
  const own = plainUnit(point.unit ?? "");
  const unit = plainUnit(/[([]([^([]*)[)\]]$/.exec(said)?.[1] ?? said.split(/ |\/(?=°)/).at(-1) ?? "");
  const isInName = [point.name, point.label, ...point.aliases].includes(said);
  const isOther =
    KINDS.some((kind) => kind.includes(own) && kind.includes(unit)) ||
    /^(?:[x×*] ?|1\/)?(?:0[.,]0*1|10+) ?[\p{L}°%]*$/u.test(unit);
  if (unit !== own && !isInName && isOther && !/^\d+$|\d ?(?:s|min|h|m)$/.test(unit))
    throw new BadLine(
      line,
      `The log has ${point.name} in ${unit}, and the point is in ${point.unit ?? "whole units"}. Convert the column.`,
    );
}

function plainUnit(unit: string): string {
  const [, scale] =
    /^(?:deg(?:rees?)?\.? ?|[°o*] ?)?(c(?:elsius)?|f(?:ahrenheit)?)$/i.exec(unit.normalize("NFKC")) ?? [];
  return scale ? `°${scale.charAt(0).toUpperCase()}` : unit.normalize("NFKC").replace(/^kelvin$/i, "K");
}
