// Values and times as the page shows them. Every time is in the site's zone, as those in the box's own sentences are.
import { readable } from "../base/text.ts";
import type { Value } from "../plant/point.ts";
import { t } from "./words.ts";

let timeZone: string | undefined;
let aheadMs = 0;

export function followClock(status: { timezone: string; time: string }): void {
  timeZone = status.timezone;
  aheadMs = Date.parse(status.time) - Date.now();
}

export function siteZone(): string {
  return timeZone ?? "UTC";
}

/** By the box's clock, which a phone's needn't match. */
export function boxNow(): number {
  return Date.now() + aheadMs;
}

export function shown(value: Value | null | undefined, unit?: string | null): string {
  if (value === null || value === undefined) return "—";
  if (typeof value === "boolean") return t(value ? "on" : "off");
  const text = String(typeof value === "number" ? readable(value) : value);
  return unit ? `${text} ${unit}` : text;
}

export function stamp(time: string | number, parts: Intl.DateTimeFormatOptions): string {
  return new Date(time).toLocaleString(document.documentElement.lang, { ...parts, timeZone, hourCycle: "h23" });
}

/** With the date unless that is today. */
export function when(time: string | number | null): string {
  if (time === null) return "—";
  const isToday = stamp(time, { dateStyle: "short" }) === stamp(boxNow(), { dateStyle: "short" });
  const day = isToday ? {} : ({ month: "short", day: "numeric" } as const);
  return stamp(time, { ...day, hour: "2-digit", minute: "2-digit", second: "2-digit" });
}

/** The box keeps who drafted or noted something as `agent for NAME (CHANNEL), run ID`. */
export function byWhom(source: string): string {
  return t(
    source
      .replace(/, run r-\w+$/, "")
      .replace(/^agent for /, () => `${t("The agent, for")} `)
      .replace(/^(?:alarm|task|rule)(?= )/, (kind) => t(kind)),
  );
}
