// Amounts and times, for orders, questions and conditions alike.
import type { Period } from "../../plant/history/operations.ts";
import { has, is, isIdle, isNumber, type Token } from "./token.ts";
import { convert, DEGREES, quantityOf } from "./units.ts";

export interface Amount {
  number: number;
  unit?: string;
  /** The word before it, such as "to" or "by". */
  lead?: Token;
  tokens: Token[];
}

/** "21.5 degrees", "half a bar", "an hour". */
export function amountsIn(tokens: readonly Token[]): Amount[] {
  const amounts: Amount[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const measure = measureAt(tokens, at);
    if (!measure) continue;
    const { number, unit, from, to } = measure;
    const lead = leadBefore(tokens, from);
    if (unit !== undefined || is(lead, "to", "by", "at", "above", "below") || !isName(tokens[at], number))
      amounts.push({ number, unit, lead, tokens: tokens.slice(from, to) });
    at = to - 1;
  }
  return withRate(amounts, tokens);
}

/** The number at that place with its unit, and the tokens that they span. */
function measureAt(tokens: readonly Token[], at: number) {
  const token = tokens[at];
  if (!token || token.isOrdinal) return undefined;
  const next = token.values.shares && is(tokens[at + 1], "article") ? at + 2 : at + 1;
  const suffix = tokens[next]?.values.units && !is(tokens[next], "prefix") ? unitOf(tokens[next]) : undefined;
  const number = token.number ?? impliedBy(token, suffix);
  if (number === undefined) return undefined;
  // In Chinese, "per cent" and "Celsius" come first.
  const hasPrefix = is(tokens[at - 1], "prefix") && (suffix === undefined || suffix === DEGREES);
  const unit = hasPrefix ? unitOf(tokens[at - 1]) : suffix;
  const [from, to] = [hasPrefix ? at - 1 : at, suffix === undefined ? at + 1 : next + 1];
  const tenths = unit === undefined ? 0 : tenthsAt(tokens, to, suffix ?? unit);
  if (tenths === 0) return { number, unit, from, to };
  return { number: number + (Math.sign(number || 1) * tenths) / 10, unit, from, to: to + 1 };
}

/** A symbol counts as it was typed, since mW is not MW. */
function unitOf(token: Token | undefined): string | undefined {
  return quantityOf(token?.raw) ? token?.raw : token?.values.units;
}

/** Before a unit, "half" and "an" are numbers. */
function impliedBy(token: Token, unit: string | undefined): number | undefined {
  if (unit === undefined) return undefined;
  if (token.values.shares) return Number(token.values.shares);
  const isOne = is(token, "article") && !is(token, "it") && (token.values.units === "A" || isTime(unit));
  return isOne ? 1 : undefined;
}

/** After a unit: "an hour and a half", and in Chinese "28 degrees 5". */
function tenthsAt(tokens: readonly Token[], at: number, unit: string): number {
  const token = tokens[at];
  if (is(token, "and_half")) return 5;
  if (unit !== DEGREES || token?.number === undefined || token.isOrdinal) return 0;
  return token.from === tokens[at - 1]?.to && token.number < 10 ? token.number : 0;
}

function leadBefore(tokens: readonly Token[], at: number): Token | undefined {
  // In "to plus 5", the plus is only a sign.
  const isSigned = is(tokens[at - 1], "plus") && is(tokens[at - 2], "to", "at");
  const before = tokens.slice(0, isSigned ? at - 1 : at);
  return before.findLast((token) => !isIdle(token) || is(token, "to", "by", "at", "for", "from", "on"));
}

/** "The cellar one" has no amount in it, and nor has "silo 2". */
function isName(token: Token | undefined, number: number): boolean {
  if (is(token, "filler") || token?.inName) return true;
  return token?.isNumbering === true && Number.isInteger(number) && number > 0 && number < 10;
}

function isTime(unit: string | undefined): boolean {
  return quantityOf(unit) === "time";
}

/** "600 litres an hour" is one amount, in whatever order the language has it. */
function withRate(amounts: Amount[], tokens: readonly Token[]): Amount[] {
  const at = tokens.findIndex((token, place) => is(token, "per") && isTime(tokens[place + 1]?.values.units));
  if (at < 0) return amounts;
  const per = tokens.slice(at, at + 2);
  const rateOf = ({ unit }: Amount) => `${unit}/${per[1]?.values.units}`;
  const rate = amounts.find((amount) => quantityOf(rateOf(amount)));
  if (!rate) return amounts;
  const lead = rate.lead && per.includes(rate.lead) ? tokens[at - 1] : rate.lead;
  const others = amounts.filter((amount) => amount !== rate && amount.tokens[0] !== per[0]);
  return [...others, { ...rate, lead, unit: rateOf(rate), tokens: [...rate.tokens, ...per] }];
}

export function durationIn(tokens: readonly Token[]): (Amount & { seconds: number }) | undefined {
  const amount = amountsIn(tokens).find(({ unit }) => isTime(unit));
  return amount && { ...amount, seconds: convert(amount.number, amount.unit, "s") ?? 0 };
}

/** A time of day. */
interface Clock {
  minutes: number;
  /** It may be in the morning or in the evening. */
  isVague: boolean;
  tokens: Token[];
}

/** "Noon", "14:30", "7 pm". */
export function clockIn(tokens: readonly Token[]): Clock | undefined {
  for (const [at, token] of tokens.entries()) {
    const named = Number(token.values.hours);
    if (named >= 0) return { minutes: named * 60, isVague: false, tokens: [token] };
    const [hour = token.number, minute] = /^(\d\d?):(\d\d)$/.exec(token.text)?.slice(1).map(Number) ?? [];
    // "At 5 this morning".
    const isOfDay = is(tokens[at - 1], "at") && hoursIn(tokens.slice(at + 1, at + 3)) && !tokens[at + 1]?.values.units;
    const isMarked = minute !== undefined || isOfDay || is(tokens[at + 1], "oclock", "am", "pm");
    if (!isMarked || hour === undefined || hour > 24 || !Number.isInteger(hour)) continue;
    const marks = tokens.slice(at + 1, at + 3).filter((one) => is(one, "oclock", "am", "pm", "and_half"));
    return { ...timeOf(hour, minute, marks, hoursIn(tokens)?.[0]), tokens: [token, ...marks] };
  }
  return undefined;
}

/** `from` is the hour at which the part of the day begins, if one was named. */
function timeOf(hour: number, minute: number | undefined, marks: readonly Token[], from: number | undefined) {
  const past = minute ?? (has(marks, "and_half") ? 30 : 0);
  const isMarked = has(marks, "am", "pm");
  if (hour > 12 || (!isMarked && from === undefined))
    return { minutes: hour * 60 + past, isVague: hour < 12 && minute === undefined };
  const start = from ?? 0;
  const isLate = has(marks, "pm") || start >= 12 || (start < 0 && hour > 6);
  // Twelve in the evening may be midnight.
  const isVague = hour === 12 && !isMarked && start >= 18;
  return { minutes: ((hour % 12) + (isLate ? 12 : 0)) * 60 + past, isVague };
}

/** A part of the day, in hours from its midnight. Last night begins before that. */
function hoursIn(tokens: readonly Token[]): number[] | undefined {
  const span = tokens.map(({ values }) => values.hours).find((hours) => hours?.includes(".."));
  return span?.split("..").map(Number);
}

/** It speaks of another time than now. "Today" doesn't. */
export function isTimed(tokens: readonly Token[]): boolean {
  const isOtherTime = (token: Token, at: number) => {
    const { days = "0", weekdays, hours, months } = token.values;
    if (months && (isNumber(tokens[at - 1]) || isNumber(tokens[at + 1]))) return true;
    return (days !== "0" || weekdays || hours) && !is(token, "greeting");
  };
  return has(tokens, "later", "every") || tokens.some(isOtherTime) || clockIn(tokens) !== undefined;
}

/** A stretch of the past, or with no `until` a moment. Both are as the site's clocks showed them. */
export type When = { period: Period } | { on: string; until?: string } | { choices: string[] };

type Day = Temporal.PlainDate;
type Moment = Temporal.PlainDateTime;

const DAY_SECONDS = 86_400;
/** Some thirty years. Far more would overflow a date. */
const MAX_SECONDS = 1e9;
const PERIOD_SECONDS: Record<number, Period> = { 3600: "hour", 86400: "day", 604800: "week", 2592000: "month" };

export function whenIn(tokens: readonly Token[], now: Moment): { when: When; used: Token[] } | undefined {
  const today = now.toPlainDate();
  const { days, used } = daysIn(tokens, today);
  const clock = clockIn(tokens);
  const span = spanIn(tokens);
  used.push(...(clock?.tokens ?? []), ...(span?.tokens ?? []), ...tokens.filter(({ values }) => values.hours));
  if (days.length > 1) return { when: { choices: days.map(String) }, used };
  let [day] = days;
  if (span && span.seconds < MAX_SECONDS) {
    const isAgo = has(tokens, "ago");
    if (!isAgo || span.seconds < DAY_SECONDS) return { when: backFrom(now, span.seconds, isAgo), used };
    day ??= today.subtract({ days: Math.round(span.seconds / DAY_SECONDS) });
  }
  // A time that today hasn't reached yet is yesterday's.
  const minutes = clock?.minutes ?? (hoursIn(tokens)?.[0] ?? Number.NaN) * 60;
  const isAhead = minutes > now.hour * 60 + now.minute && !(clock && (hoursIn(tokens)?.[0] ?? 0) < 0);
  if (!Number.isNaN(minutes)) day ??= today.subtract({ days: Number(isAhead) });
  return day && { when: within(day, clock, tokens, now), used };
}

/** "Two hours ago", "the last hour", "this week". */
function spanIn(tokens: readonly Token[]): { seconds: number; tokens: Token[] } | undefined {
  const looksBack = has(tokens, "last", "ago", "since", "was", "trend", "highest", "lowest", "mean");
  const duration = looksBack && durationIn(tokens);
  if (duration) return duration;
  const unit = tokens.find(({ values }, at) => isTime(values.units) && has(tokens.slice(0, at), "last", "it"));
  return unit && { seconds: convert(1, unit.values.units, "s") ?? 0, tokens: [unit] };
}

function backFrom(now: Moment, seconds: number, isAgo: boolean): When {
  const start = now.subtract({ seconds: Math.round(seconds) });
  if (isAgo) return { on: stamp(start) };
  const period = PERIOD_SECONDS[seconds];
  return period ? { period } : since(start, now);
}

/** A time of that day, a part of it, or all of it. */
function within(day: Day, clock: Clock | undefined, tokens: readonly Token[], now: Moment): When {
  const at = (minutes: number) => day.toPlainDateTime().add({ minutes });
  const hours = hoursIn(tokens);
  const [from = 0, to = 24] = hours ?? [];
  const minutes = clock?.minutes ?? from * 60;
  // Ten o'clock last night was yesterday.
  const start = at(from < 0 && minutes >= 12 * 60 ? minutes - 24 * 60 : minutes);
  if (has(tokens, "since")) return since(start, now);
  if (clock) return { on: stamp(start) };
  const period = (["today", "yesterday"] as const)[day.until(now.toPlainDate()).days];
  return period && !hours ? { period } : { on: stamp(start), until: stamp(at(to * 60)) };
}

function since(start: Moment, now: Moment): When {
  return { on: stamp(start), until: stamp(now.add({ minutes: 1 })) };
}

function stamp(time: Moment): string {
  return time.toString({ smallestUnit: "minute" }).replace("T", " ");
}

/** The latest days up to today that the words can mean: two, for 03/04. */
function daysIn(tokens: readonly Token[], today: Day): { days: Day[]; used: Token[] } {
  for (const [at, token] of tokens.entries()) {
    const days = daysOf(token, today);
    if (days.length > 0) return { days, used: [token] };
    if (!token.values.months) continue;
    const beside = [1, -1, 2, -2].map((step) => tokens[at + step]).filter(isNumber);
    const day = beside.find((one) => one?.isOrdinal) ?? beside[0];
    if (day) return { days: latest(today, Number(token.values.months), day.number ?? 0), used: [token, day] };
  }
  return { days: [], used: [] };
}

/** "Yesterday", "Monday", or a date in digits. */
function daysOf({ text, values: { days, weekdays } }: Token, today: Day): Day[] {
  if (days) return [today.add({ days: Number(days) })];
  if (weekdays) return [today.subtract({ days: ((today.dayOfWeek - Number(weekdays) + 6) % 7) + 1 })];
  if (!/^\d+[-/]|^\d+\.\d+\./.test(text)) return [];
  const [a = 0, b = 0, c] = text.split(/[-/.]/).map(Number);
  if (a > 31) return latest(today, b, c ?? 0, a);
  return a === b ? latest(today, a, b, c) : [...latest(today, b, a, c), ...latest(today, a, b, c)];
}

/** None if there is no such date. */
function latest(today: Day, month: number, day: number, year?: number): Day[] {
  if (!(month >= 1 && month <= 12 && day >= 1)) return [];
  const date = today.with({ year: year === undefined ? today.year : (year % 100) + 2000, month, day });
  if (date.day !== day) return [];
  const isAhead = year === undefined && Temporal.PlainDate.compare(date, today) > 0;
  return [isAhead ? date.subtract({ years: 1 }) : date];
}
