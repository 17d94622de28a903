// A log's times as moments. The order of a date's numbers, the zone and a repeated hour show only in the whole column.
import { DAY_MS } from "../../base/calendar.ts";
import { clip } from "../../base/text.ts";
import { type DateOrder, dayOf, readStamp, readZone, type Stamp } from "./stamps.ts";
import { BadLine } from "./table.ts";

const FORMATS: readonly (readonly [DateOrder, RegExp])[] = [
  ["ymd", /\b(?:y{2,4}|j{2,4})[./-]m{1,3}[./-][dt]{1,2}\b/i],
  ["dmy", /\b[dt]{1,2}[./-]m{1,3}[./-](?:y|j)+\b|day.?first/i],
  ["mdy", /\bm{1,3}[./-]d{1,2}[./-]y+\b|month.?first/i],
];
const ZONE_IN_TEXT =
  /(?<![a-z])(?:(?:UTC|GMT) ?[+-][\d:]+|[a-z]+(?:\/[a-z_-]+){1,2}|[a-z]{3,4})(?![a-z])|(?<![\w:])[+-]\d\d:?\d\d/gi;
const NAMES_ZONE = /(?:time.?zone|zeitzone|时区|\btz)\W+\w/i;

export interface TimeCell {
  line: number;
  text: string;
}

/** What the log says about its times, other than in their cells. */
export interface TimeHints {
  /** The column's title, with any row of units under it. */
  title: string;
  headerLine: number;
  above: readonly string[];
  siteZone: string;
}

/** The moments of one series of rows, in its order. */
export function momentsOf(cells: readonly TimeCell[], hints: TimeHints, notes: Set<string>): number[] {
  refuseShortDates(cells);
  const read = cells.map((cell) => ({ ...cell, stamp: readStamp(cell.text) ?? refuse(cell) }));
  const written = read.filter((cell): cell is Written => typeof cell.stamp !== "number");
  const order = orderOf(written, hints);
  const zone = written.some(({ stamp }) => !stamp.zone) ? zoneOf(hints) : hints.siteZone;
  const days = new Map<string, Day>();
  const choices = read.map(({ stamp, ...cell }) => {
    if (typeof stamp === "number") return [stamp];
    const day = days.getOrInsertComputed(`${stamp.date} ${stamp.order} ${stamp.zone}`, () =>
      dayIn(dayOf(stamp, stamp.order ?? order) ?? refuse(cell), stamp.zone ?? zone),
    );
    const moments = day(stamp.dayMs);
    if (moments.length > 0) return moments;
    throw new BadLine(
      cell.line,
      `Clocks in ${zone} skip ${quoted(cell)}. If the logger keeps one time all year, add its offset to the time's title, as in "Time (UTC+1)".`,
    );
  });
  const isNewestFirst = (choices[0]?.[0] ?? 0) > (choices.at(-1)?.[0] ?? 0);
  const inDoubt = (at: number) =>
    notes.add(
      `Clocks in ${zone} show ${quoted(cells[isNewestFirst ? cells.length - 1 - at : at])} twice. The log has that hour once, and it is taken for the first.`,
    );
  return isNewestFirst ? chosen(choices.reverse(), inDoubt).reverse() : chosen(choices, inDoubt);
}

type Written = TimeCell & { stamp: Stamp };

function quoted(cell: TimeCell | undefined): string {
  return `"${clip(cell?.text ?? "", 40)}"`;
}

function refuse(cell: TimeCell): never {
  const isRounded = /^[\d.,]+e\+\d+$/i.test(cell.text);
  const why = isRounded
    ? "is a time that a spreadsheet has rounded. Save the column with all its digits"
    : "isn't a date and time such as 2026-03-01 14:05, or seconds since 1970";
  throw new BadLine(cell.line, `${quoted(cell)} ${why}.`);
}

/** Of a year with two digits or four. */
function isRecent(year: number): boolean {
  const ago = Temporal.Now.plainDateISO().year - (year < 100 ? 2000 + year : year);
  return ago >= 0 && ago <= 6;
}

/** 1303261400 is a moment of 2011, and 13 March 2026 at 14:00. */
function refuseShortDates(cells: readonly TimeCell[]): void {
  const fits = ({ text }: TimeCell) =>
    isRecent(Number(/^1\d(?:0[1-9]|1[0-2])(\d\d)(?:[01]\d|2[0-3])[0-5]\d$/.exec(text)?.[1]));
  const [first] = cells;
  if (first && cells.every(fits) && !isRecent(new Date(Number(first.text) * 1000).getUTCFullYear()))
    throw new BadLine(
      first.line,
      `${quoted(first)} may be seconds since 1970, or a day, month, year and time. Write it as 2026-03-13 14:00.`,
    );
}

/** For the dates that are three bare numbers with no year of four digits first. */
function orderOf(cells: readonly Written[], { title, above }: TimeHints): DateOrder {
  const open = [...Map.groupBy(cells, ({ stamp }) => String(stamp.order ?? stamp.date)).values()]
    .flatMap(([first]) => first ?? [])
    .filter(({ stamp }) => !stamp.order);
  const [said] = [title, ...above].flatMap((text) => FORMATS.find(([, format]) => format.test(text))?.[0] ?? []);
  const [example] = open;
  if (said || !example) return said ?? "dmy";
  const against = (order: DateOrder) => open.find(({ stamp }) => !dayOf(stamp, order));
  const [notDayFirst, notMonthFirst] = [against("dmy"), against("mdy")];
  if (notDayFirst && notDayFirst === notMonthFirst) refuse(notDayFirst);
  if (notDayFirst && notMonthFirst)
    throw new BadLine(
      notDayFirst.line,
      `${quoted(notDayFirst)} can't have the day first, and ${quoted(notMonthFirst)} on line ${notMonthFirst.line} can't have the month first.`,
    );

  const mayBeYearFirst = open.every(
    ({ stamp }) => dayOf(stamp, "ymd") && isRecent(stamp.date[0]) && !isRecent(stamp.date[2]),
  );
  const hasDots = /^\D*\d+\. ?\d+\./.test(example.text);
  const isSameEitherWay = open.every(({ stamp: { date } }) => date[0] === date[1]);
  if (!mayBeYearFirst && (notDayFirst || notMonthFirst || hasDots || isSameEitherWay))
    return notDayFirst ? "mdy" : "dmy";
  const other = mayBeYearFirst ? "year" : "month";
  throw new BadLine(
    example.line,
    `${quoted(example)} may have the day or the ${other} first. Say which in the time's title, as in "Time (dd/mm/yyyy)" or "Time (${mayBeYearFirst ? "yy/mm/dd" : "mm/dd/yyyy"})".`,
  );
}

/** For the times that name none. */
function zoneOf({ title, above, siteZone, headerLine }: TimeHints): string {
  for (const text of [
    title,
    ...above.filter(
      (line) => NAMES_ZONE.test(line) || (/time|date|zeit/i.test(line) && !/\d[./-]\d+[./-]\d/.test(line)),
    ),
  ]) {
    const names =
      text
        .replace(/utc|gmt|(?<=[([])Z(?=[)\]])|zulu/gi, (name) => (/gmt/i.test(name) ? " GMT" : " UTC"))
        .match(ZONE_IN_TEXT) ?? [];
    const known = names.filter((name) => name !== "West" && readZone(name));
    // "Europe/Berlin (UTC+1)" gives the offset of the day of the export.
    const name = known.find((one) => one.includes("/")) ?? known[0];
    const unknown = names.find((one) => /^[A-Z]{1,2}[SD]T$/.test(one));
    if (!name && unknown)
      throw new BadLine(
        headerLine,
        `${unknown} is the name of several zones. Put one such as UTC+1 or Europe/London in its place.`,
      );
    const zone = name && readZone(name);
    if (!zone && text !== title && NAMES_ZONE.test(text) && !/local|lokal|本地/i.test(text))
      throw new BadLine(
        headerLine,
        `The zone in "${clip(text, 60)}" isn't known. Put one such as UTC+1 or Europe/London in its place.`,
      );
    if (!zone) continue;
    // CET over a column stands for summer time too, where the site has both.
    const isSeason = /^(?!UTC|GMT)[a-z]+$/i.test(name);
    const year = Temporal.Now.plainDateISO().year;
    const isSites = [1, 7].some(
      (month) => new Temporal.PlainDate(year, month, 1).toZonedDateTime(siteZone).offset === zone,
    );
    return isSeason && isSites ? siteZone : zone;
  }
  return siteZone;
}

/** Gives the moments at which clocks show a time of that day: none in an hour that is skipped, and two in one that is repeated. */
type Day = (dayMs: number) => number[];

function dayIn(date: Temporal.PlainDate, zone: string): Day {
  const start = date.toZonedDateTime(zone);
  if (start.hoursInDay === 24 && start.hour === 0) {
    const startMs = start.epochMilliseconds;
    return (dayMs) => [startMs + dayMs];
  }
  return (dayMs) => {
    const shown = date.toPlainDateTime().add({ milliseconds: dayMs });
    const both = (["earlier", "later"] as const).map((disambiguation) =>
      shown.toZonedDateTime(zone, { disambiguation }),
    );
    const real = both.filter((moment) => moment.toPlainDateTime().equals(shown));
    return [...new Set(real.map((moment) => moment.epochMilliseconds))];
  };
}

/** In a repeated hour, the rows from the one where the time steps back are of its second pass. */
function chosen(choices: readonly number[][], inDoubt: (at: number) => void): number[] {
  const moments = choices.map(([first = 0]) => first);
  for (let from = 0; from < choices.length; from++) {
    let to = from;
    while (choices[to]?.length === 2 && Math.abs((moments[to] ?? 0) - (moments[from] ?? 0)) < DAY_MS) to++;
    if (to === from) continue;
    const hour = moments.slice(from, to);
    const stepsBack = hour.findIndex((moment, at) => moment < (hour[at - 1] ?? moment));
    const isHourly = hour.length % 2 === 0 && hour.every((moment) => moment === hour[0]);
    const turn = isHourly ? hour.length / 2 : stepsBack;
    if (turn < 0) inDoubt(from);
    else for (let at = from + turn; at < to; at++) moments[at] = choices[at]?.[1] ?? 0;
    from = to - 1;
  }
  return moments;
}
