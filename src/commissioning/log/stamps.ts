import { DAY_MS } from "../../base/calendar.ts";
import { orNothing } from "../../base/errors.ts";

// The ways in which loggers and spreadsheets write a date, a time of day and a zone. One cell at a time.

/** Day, month and year, in the order in which they are written. */
export type DateOrder = "dmy" | "mdy" | "ymd";

export interface Stamp {
  /** As written. */
  date: [number, number, number];
  /** Undefined where only the whole column can tell. */
  order?: DateOrder;
  /** Since midnight, by the clock on the wall. */
  dayMs: number;
  zone?: string;
}

/** Day 0 of a spreadsheet's serial dates. */
const SERIAL_START = Temporal.PlainDate.from("1899-12-30");
const MONTHS = "jan feb m(?:ar|är|rz) apr ma[iy] jun jul aug sep o[ck]t nov de[cz]"
  .split(" ")
  .map((start) => new RegExp(`^${start}`, "i"));
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun|mo|di|mi|do|fr|sa|so)[a-z]*[.,]* |(?:星期|周)./i;
const CLOCK = /T?(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?: ?([ap])\.? ?m\b\.?| Uhr)?/i;
const COMPACT = /^(20\d\d)(\d\d)(\d\d)(?:[T _-]?(\d\d)(\d\d)?(\d\d)?)?(Z|[+-]\d{4})?$/;
const EPOCH = /^(1\d{9})(?:[.,](\d+)|((?:\d{3}){1,3}))?$/;
const OFFSET = /^(?:UTC|GMT)? ?([+-])(\d\d?)(?::?(\d\d))?$/i;
/** Those that name one offset the world over. CST, IST and BST don't. */
const ABBREVIATIONS = new Map(
  Object.entries({
    "+00:00": "Z UTC GMT WET",
    "+01:00": "CET MEZ WEST",
    "+02:00": "CEST MESZ EET",
    "+03:00": "EEST",
    "+09:00": "JST",
    "+10:00": "AEST",
    "+11:00": "AEDT",
    "-04:00": "EDT",
    "-05:00": "EST CDT",
    "-06:00": "MDT",
    "-07:00": "MST PDT",
    "-08:00": "PST",
  }).flatMap(([offset, names]) => names.split(" ").map((name) => [name, offset] as const)),
);

/** `UTC+1`, `+0100`, `CET` or `Europe/Berlin`, as `Temporal` names that zone. */
export function readZone(text: string): string | undefined {
  const [, sign, hours = "", minutes = "00"] = OFFSET.exec(text) ?? [];
  if (sign)
    return Number(hours) <= 14 && Number(minutes) < 60 ? `${sign}${hours.padStart(2, "0")}:${minutes}` : undefined;
  if (text.includes("/")) return orNothing(() => Temporal.Now.zonedDateTimeISO(text).timeZoneId);
  return ABBREVIATIONS.get(text.toUpperCase());
}

export function hasClock(cell: string): boolean {
  return CLOCK.test(cell);
}

/** A number is a moment since 1970, in milliseconds. Undefined for what is no time. */
export function readStamp(cell: string): Stamp | number | undefined {
  if (cell.length > 80) return undefined;
  const [, seconds, fraction, finer] = EPOCH.exec(cell) ?? [];
  if (seconds) return Number(seconds) * 1000 + Math.round(Number(`0.${fraction ?? finer ?? 0}`) * 1000);
  return readCompact(cell) ?? readSerial(cell) ?? readWritten(cell);
}

function readCompact(cell: string): Stamp | undefined {
  const [, year, month, day, hour = "0", minute = "0", second = "0", zone] = COMPACT.exec(cell) ?? [];
  const dayMs = dayMsOf(Number(hour), Number(minute), Number(second));
  if (!year || dayMs === undefined) return undefined;
  return { date: [Number(year), Number(month), Number(day)], order: "ymd", dayMs, zone: zone && readZone(zone) };
}

/** Days since 1900, from 1982 to 2091. A spreadsheet shows too few decimals to give more than the second. */
function readSerial(cell: string): Stamp | undefined {
  const [, days, decimals = ""] = /^([3-6]\d{4})(?:[.,](\d+))?$/.exec(cell) ?? [];
  if (!days) return undefined;
  const { year, month, day } = SERIAL_START.add({ days: Number(days) });
  const stepMs = decimals.length < 5 ? 60_000 : 1000;
  return {
    date: [year, month, day],
    order: "ymd",
    dayMs: Math.round((Number(`0.${decimals}`) * DAY_MS) / stepMs) * stepMs,
  };
}

function readWritten(given: string): Stamp | undefined {
  const cell = given.replace(
    /(?<=\d[./-]\d{2,4} \d\d?)\.(\d\d)(?:\.(\d\d))?$/,
    (_, minute, second = "00") => `:${minute}:${second}`,
  );
  const clock = CLOCK.exec(cell);
  if (!clock) return readDate(cell, 0);
  const [whole, hour, minute, second = "0", letter] = clock;
  const [before, chinese] = cell.slice(0, clock.index).split(/([上下])午/);
  const half = letter?.toLowerCase() ?? chinese;
  if (half && Number(hour) > 12) return undefined;
  const hours = half ? (Number(hour) % 12) + (half === "p" || half === "下" ? 12 : 0) : Number(hour);
  const dayMs = dayMsOf(hours, Number(minute), Number(second.replace(",", ".")));
  if (dayMs === undefined) return undefined;

  // The zone's long name may follow its offset in brackets. The year, or the whole date, may stand behind the time.
  const after = cell.slice(clock.index + whole.length).replace(/(?<=\d) ?[[(].*/, "");
  const [, named = "", rest = ""] = /^ ?\(?((?:UTC|GMT)? ?[+-][\d:]+|[a-z_/]+)?\)?(.*)$/i.exec(after) ?? [];
  const zone = readZone(named.trim());
  const date = zone ? `${before} ${rest.replace(/^ [A-Z]{3,4}$/, "")}` : `${before} ${after}`;
  const stamp = readDate(date, dayMs);
  return stamp && { ...stamp, zone };
}

function dayMsOf(hour: number, minute: number, second: number): number | undefined {
  const dayMs = Math.round(((hour * 60 + minute) * 60 + second) * 1000);
  return minute < 60 && second <= 60 && dayMs <= DAY_MS ? dayMs : undefined;
}

function readDate(given: string, dayMs: number): Stamp | undefined {
  const text = given.trim().replace(WEEKDAY, "");
  if (COMPACT.test(text)) return text.length === 8 ? withDayMs(readCompact(text), dayMs) : undefined;
  const parts = text.replace(/(?<=\d)(?:st|nd|rd|th)\b|\b(?:at|um|of)\b|[年月日]/gi, " ").match(/\d+|\p{L}+/gu) ?? [];
  const monthAt = parts.findIndex((part) => /\D/.test(part));
  const numbers = parts.map((part, at) =>
    at === monthAt ? MONTHS.findIndex((month) => month.test(part)) + 1 : Number(part),
  );
  const [first, second, third] = numbers;
  if (!first || !second || third === undefined || Number.isNaN(third) || parts.length > 3 || monthAt === 2)
    return undefined;
  const date: Stamp["date"] = [first, second, third];
  if (first > 999 || text.includes("年")) return { date, order: "ymd", dayMs };
  if (monthAt >= 0) return { date, order: monthAt === 0 ? "mdy" : "dmy", dayMs };
  return { date, dayMs };
}

function withDayMs(stamp: Stamp | undefined, dayMs: number): Stamp | undefined {
  return stamp && { ...stamp, dayMs };
}

/** Undefined if there is no such day. */
export function dayOf({ date: [first, second, third] }: Stamp, order: DateOrder): Temporal.PlainDate | undefined {
  const [year, month, day] = { ymd: [first, second, third], dmy: [third, second, first], mdy: [third, first, second] }[
    order
  ] as Stamp["date"];
  const fullYear = year < 100 ? 2000 + year : year;
  if (fullYear < 1970 || fullYear > 2200) return undefined;
  return orNothing(() => new Temporal.PlainDate(fullYear, month, day));
}
