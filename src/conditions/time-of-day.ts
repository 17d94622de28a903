// Times of day, by the clock or by the sun, and days of the week.
import { DAY_MS, minuteOfDay, zoned, zoneOf } from "../base/calendar.ts";
import { toMs } from "../config/fields.ts";

export interface Place {
  timezone?: string;
  latitude?: number;
  longitude?: number;
}

export interface TimeOfDay {
  after: "midnight" | "sunrise" | "sunset";
  minutes: number;
}

/** A moment, as the site's clocks show it. The sun's times are minutes from midnight too, and may lie outside the day. */
export interface Day {
  minute: number;
  /** Monday is 1. */
  weekday: number;
  sunrise?: number;
  sunset?: number;
}

export const NEEDS_PLACE = "the sun's times need site.latitude and site.longitude";

const DAY_MINUTES = 1440;
const NOON = 720;
const WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/** `22:00`, `sunset`, `sunrise+30m` */
export function parseTimeOfDay(text: string): TimeOfDay | undefined {
  const [, hours, minutes] = /^([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)$/.exec(text) ?? [];
  if (hours) return { after: "midnight", minutes: Number(hours) * 60 + Number(minutes) };
  const [, event, sign, offset = "0"] =
    /^(sunrise|sunset)(?: ?([+-]) ?([\d.]+ ?[mh]))?$/.exec(text.toLowerCase()) ?? [];
  const offsetMinutes = Math.round(toMs(offset) / 60_000);
  if (!event || !(offsetMinutes <= NOON)) return undefined;
  return { after: event === "sunrise" ? "sunrise" : "sunset", minutes: sign === "-" ? -offsetMinutes : offsetMinutes };
}

/** `mon-fri`, `sat,sun`, `fri-mon` */
export function parseWeekdays(text: string): Set<number> | undefined {
  const indexOf = (word: string) => WEEKDAYS.findIndex((day) => word.length >= 3 && day.startsWith(word));
  const days = new Set<number>();
  for (const range of text.toLowerCase().replaceAll(" ", "").split(",")) {
    const [first = -1, last = first, ...others] = range.split("-").map(indexOf);
    if (first < 0 || last < 0 || others.length > 0) return undefined;
    for (let step = 0; step <= (last - first + 7) % 7; step++) days.add(((first + step) % 7) + 1);
  }
  return days;
}

export function dayOf(wallMs: number, place: Place): Day {
  const time = zoned(wallMs, place.timezone);
  const noonMs = time.withPlainTime("12:00").epochMilliseconds;
  return { minute: time.hour * 60 + time.minute, weekday: time.dayOfWeek, ...sunTimes(noonMs, place) };
}

function minuteOf({ after, minutes }: TimeOfDay, day: Day): number | undefined {
  const origin = after === "midnight" ? 0 : day[after];
  return origin === undefined ? undefined : origin + minutes;
}

/** From the first time up to the second, over midnight if need be. */
export function isBetween(day: Day, from: TimeOfDay, to: TimeOfDay): boolean | null {
  const [start, end] = [minuteOf(from, day), minuteOf(to, day)];
  if (start === undefined || end === undefined) return null;
  // "From sunset to 22:00" is no time at all when the sun sets later than that, and not nearly all day.
  const mayWrap = from.after === to.after || (!isMorning(from) && isMorning(to));
  if (start === end || (start > end && !mayWrap)) return false;
  const length = end > start ? end - start : end - start + DAY_MINUTES;
  return (day.minute - start + 2 * DAY_MINUTES) % DAY_MINUTES < length;
}

function isMorning({ after, minutes }: TimeOfDay): boolean {
  return after === "midnight" ? minutes < NOON : after === "sunrise";
}

/** When it next comes. */
export function nextTime(time: TimeOfDay, afterWallMs: number, place: Place): number | undefined {
  const today = zoned(afterWallMs, place.timezone).toPlainDate();
  const zone = zoneOf(place.timezone);
  for (let days = -1; days <= 2; days++) {
    const date = today.add({ days });
    const minute = minuteOf(time, dayOf(date.toZonedDateTime(zone).epochMilliseconds, place));
    if (minute === undefined) break;
    const wallMs = date
      .toPlainDateTime()
      .add({ minutes: Math.round(minute) })
      .toZonedDateTime(zone).epochMilliseconds;
    if (wallMs > afterWallMs) return wallMs;
  }
  return undefined;
}

const J2000_MS = Date.UTC(2000, 0, 1, 12);
const sin = (degrees: number) => Math.sin((degrees * Math.PI) / 180);
const cos = (degrees: number) => sin(degrees + 90);

/** The sunrise equation, for the sun's upper edge with refraction: its centre is then 0.833° below the horizon. */
function sunTimes(noonMs: number, { latitude, longitude, timezone }: Place): Pick<Day, "sunrise" | "sunset"> {
  if (latitude === undefined || longitude === undefined) return {};
  const days = Math.round((noonMs - J2000_MS) / DAY_MS + longitude / 360) - longitude / 360;
  const anomaly = 357.5291 + 0.98560028 * days;
  const alongEcliptic = anomaly + 1.9148 * sin(anomaly) + 0.02 * sin(2 * anomaly) + 282.9372 + 0.0000471 * days;
  const transitMs = J2000_MS + (days + 0.0053 * sin(anomaly) - 0.0069 * sin(2 * alongEcliptic)) * DAY_MS;
  const declination = (Math.asin(sin(alongEcliptic) * sin(23.4397)) * 180) / Math.PI;
  const cosHourAngle = (sin(-0.833) - sin(latitude) * sin(declination)) / (cos(latitude) * cos(declination));
  const transit = minuteOfDay(transitMs, timezone) + (transitMs % 60_000) / 60_000;
  const halfDay = (Math.acos(Math.max(-1, Math.min(1, cosHourAngle))) / Math.PI) * NOON;
  // In a polar night or day the two meet between two minutes, so that each minute is on the right side of them.
  const nudge = halfDay < NOON ? 0.1 : -0.1;
  return { sunrise: Math.round(transit - halfDay) - 0.3 - nudge, sunset: Math.round(transit + halfDay) - 0.3 + nudge };
}
