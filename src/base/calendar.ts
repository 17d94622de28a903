export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const WEEK_MS = 7 * DAY_MS;
/** A clock that is put back by up to this much repeats nothing. Further than that, it was simply wrong before. */
export const MAX_SETBACK_MS = 3 * HOUR_MS;
/** A clock that reads earlier than this code was written has never been set. */
const EARLIEST_MS = Date.UTC(2026, 0, 1);

export function isClockSet(wallMs: number): boolean {
  return wallMs >= EARLIEST_MS;
}

/** The given zone, or else the machine's. */
export function zoneOf(timeZone: string | undefined): string {
  return timeZone ?? Temporal.Now.timeZoneId();
}

export function zoned(wallMs: number, timeZone: string | undefined): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(Math.floor(wallMs)).toZonedDateTimeISO(zoneOf(timeZone));
}

/** `2026-03-01 14:05` */
export function localStamp(wallMs: number, timeZone: string | undefined): string {
  return zoned(wallMs, timeZone).toPlainDateTime().toString({ smallestUnit: "minute" }).replace("T", " ");
}

export function minuteOfDay(wallMs: number, timeZone: string | undefined): number {
  const { hour, minute } = zoned(wallMs, timeZone);
  return hour * 60 + minute;
}

export function startOfDay(wallMs: number, timeZone: string | undefined): number {
  return zoned(wallMs, timeZone).startOfDay().epochMilliseconds;
}

/** The moment at which clocks in the zone show what UTC shows at `shownMs`. */
export function wallTimeOf(shownMs: number, timeZone: string | undefined): number {
  if (Number.isNaN(shownMs)) return shownMs;
  return zoned(shownMs, "UTC").toPlainDateTime().toZonedDateTime(zoneOf(timeZone)).epochMilliseconds;
}

/** When a cron pattern, or one moment, next comes. Throws if it is no pattern. */
export function cronOf(
  pattern: string,
  timezone: string | undefined,
  mustRecur: boolean,
): (afterWallMs: number) => number | undefined {
  // Not an import: a site with no schedule never loads it.
  const { Cron }: typeof import("croner") = require("croner");
  const cron = new Cron(pattern, { timezone });
  if (mustRecur && !cron.nextRun(new Date(EARLIEST_MS))) throw new Error("that day never comes");
  return (afterWallMs) => cron.nextRun(new Date(afterWallMs))?.getTime();
}
