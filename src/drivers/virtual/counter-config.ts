import * as z from "zod";
import { cronOf, HOUR_MS, zoned } from "../../base/calendar.ts";
import { messageOf } from "../../base/errors.ts";
import type { Path } from "../../config/document.ts";
import { duration, expression, text } from "../../config/fields.ts";
import type { CounterRules, Point } from "../../plant/point.ts";
import { msOfUnit, type SiteScope } from "../../plant/site-scope.ts";

export const COUNTER_KINDS = ["on_time", "count", "integral", "increase"] as const;

export const counterSettings = z.strictObject({
  on_time: expression.optional(),
  count: expression.optional(),
  integral: expression.optional(),
  increase: expression.optional(),
  per: duration("1ms", "366d").optional(),
  reset: text(100).optional(),
});
type Settings = z.output<typeof counterSettings> & { decimals?: number };

/** The start of the next period. */
const PERIODS: Record<string, (now: Temporal.ZonedDateTime) => Temporal.ZonedDateTime> = {
  hourly: (now) => now.add({ minutes: 60 - now.minute }).round({ smallestUnit: "minute", roundingMode: "floor" }),
  daily: (now) => now.add({ days: 1 }).startOfDay(),
  weekly: (now) => now.add({ days: 8 - now.dayOfWeek }).startOfDay(),
  monthly: (now) => now.add({ days: now.daysInMonth + 1 - now.day }).startOfDay(),
};

/** Makes a counter of the point. */
export function configureCounter(
  point: Point,
  kind: CounterRules["kind"],
  settings: Settings,
  scope: SiteScope,
  path: Path,
): Point | undefined {
  const refuse = (where: Path, message: string) => void scope.document.complain([...path, ...where], message);
  const isOfCondition = kind === "on_time" || kind === "count";
  const input = scope.expression(settings[kind] ?? "", isOfCondition ? "boolean" : "number", [...path, kind]);
  if (!input) return undefined;
  const subject = input.source.trim() === input.points[0] ? scope.point(input.points[0], path) : undefined;
  const unit = point.unit ?? { on_time: "h", increase: subject?.unit, count: undefined, integral: undefined }[kind];
  const perMs = {
    on_time: msOfUnit(unit ?? ""),
    integral: settings.per ?? perOf(subject?.unit),
    count: 1,
    increase: 1,
  }[kind];
  if (perMs === undefined && kind === "on_time") return refuse(["unit"], "must be s, min or h");
  if (perMs === undefined) return refuse([], "needs per: the time that its input is a rate per, such as 1h for m³/h");
  if (kind === "increase" && subject?.unit && plain(subject.unit) !== plain(unit ?? ""))
    return refuse(
      ["unit"],
      `isn't that of ${subject.name}, ${subject.unit}. To convert, write a sum: ${subject.name} / 1000`,
    );
  for (const key of ["safe", "pulseMs"] as const)
    if (point.write?.[key] !== undefined)
      return refuse(["write", key.replace("Ms", "")], "would wipe the counter. Take it out");
  const reset = settings.reset === undefined ? undefined : readReset(settings.reset, scope, [...path, "reset"]);
  const isSigned = kind === "integral";
  return {
    ...point,
    unit,
    stateClass: point.stateClass ?? (isSigned && !reset ? "total" : "total_increasing"),
    // It moves by itself, so another value than was written is no change from outside.
    write: point.write && { ...point.write, min: point.write.min ?? (isSigned ? undefined : 0), verify: false },
    counter: { kind, input, perMs, reset, decimals: settings.decimals ?? (kind === "count" ? 0 : undefined) },
  };
}

function plain(unit: string): string {
  return unit.normalize("NFKC").toLowerCase();
}

/** The time that a unit is a rate per, where it says so. Power adds up to hours: kW to kWh. */
function perOf(unit = ""): number | undefined {
  return /^[kMG]?(?:W|VA|var)$|^m?A$/.test(unit) ? HOUR_MS : msOfUnit(unit.split("/")[1] ?? "");
}

function readReset(source: string, scope: SiteScope, path: Path): CounterRules["reset"] {
  const { timezone } = scope.place;
  const following = Object.hasOwn(PERIODS, source) ? PERIODS[source] : undefined;
  if (following) return { source, next: (afterWallMs) => following(zoned(afterWallMs, timezone)).epochMilliseconds };
  try {
    const next = cronOf(source, timezone, true);
    return { source, next: (afterWallMs) => next(afterWallMs) ?? Number.MAX_SAFE_INTEGER };
  } catch (error) {
    const hint = source.includes(" ") ? `: ${messageOf(error)}` : "";
    return void scope.document.complain(path, `must be hourly, daily, weekly, monthly or a cron${hint}`);
  }
}
