import * as z from "zod";
import { cronOf, isClockSet, MAX_SETBACK_MS } from "../base/calendar.ts";
import { type Cancel, type Clock, every, Wakeup } from "../base/clock.ts";
import { messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { nearest } from "../base/text.ts";
import {
  adjustable,
  type Expression,
  type Inputs,
  type Reader,
  readSetting,
  type Setting,
} from "../conditions/expression.ts";
import { NEEDS_PLACE, nextTime, parseTimeOfDay } from "../conditions/time-of-day.ts";
import type { Path } from "../config/document.ts";
import { delay, duration, expression, text, timeZone } from "../config/fields.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point } from "../plant/point.ts";
import type { SiteScope } from "../plant/site-scope.ts";
import type { Watcher } from "../plant/watcher.ts";
import type { Values } from "../store/saved.ts";

interface When {
  condition: Expression;
  forMs: Setting;
}

interface Schedule {
  next(afterWallMs: number, reader?: Pick<Reader, "value">): number | undefined;
  /** The one that holds its time of day. */
  point?: string;
}

export interface Watched {
  plant: Plant;
  watcher: Watcher;
  saved: Values;
}

export const FIRED_PREFIX = "fired:";

export type Trigger = { source: string } & (
  | ({ kind: "when" } & When)
  | { kind: "alarm"; alarm: string }
  | { kind: "every"; periodMs: number }
  | { kind: "report"; point: string }
  | ({ kind: "calendar" } & Schedule)
);

const TICK_MS = 1000;
/** A time that was missed by more than this, as when the clock steps ahead, is skipped. */
const MAX_LATE_MS = 60_000;

export const triggerSettings = z.strictObject({
  when: expression.optional(),
  for: delay("0s", "7d").optional(),
  alarm: text().optional(),
  report: text().optional(),
  every: duration("100ms", "21d").optional(),
  cron: text(100).optional(),
  at: text(64).optional(),
  timezone: timeZone.optional(),
});

export function readTrigger(given: unknown, path: Path, scope: SiteScope): Trigger | undefined {
  const { document } = scope;
  const settings = document.parse(triggerSettings, given, path);
  if (!settings) return undefined;
  const { for: lasting, timezone = scope.place.timezone, ...kinds } = settings;
  const { when, alarm, report, every: periodMs, cron, at = "" } = kinds;
  if (Object.keys(kinds).length !== 1)
    return void document.complain(path, "needs exactly one of when, alarm, report, every, cron and at");
  if (lasting && when === undefined) document.complain([...path, "for"], "applies only to when");
  if (when !== undefined) {
    const condition = scope.condition(when, [...path, "when"]);
    const forMs = scope.delay(lasting, [...path, "for"]) ?? 0;
    return condition && { kind: "when", source: `when ${when}`, condition, forMs };
  }
  if (report !== undefined) return readReport(report, [...path, "report"], scope);
  if (periodMs !== undefined) return { kind: "every", source: `every ${periodMs / 1000} s`, periodMs };
  if (alarm !== undefined) {
    if (scope.alarms.has(alarm)) return { kind: "alarm", source: `alarm ${alarm}`, alarm };
    const near = nearest(alarm, scope.alarms);
    return void document.complain([...path, "alarm"], `names no alarm.${near ? ` Did you mean ${near}?` : ""}`);
  }
  const key = cron === undefined ? "at" : "cron";
  try {
    const schedule = cron === undefined ? scheduleAt(at, scope, timezone) : { next: cronOf(cron, timezone, true) };
    return { kind: "calendar", source: `${key} ${cron ?? at}`, ...schedule };
  } catch (error) {
    return void document.complain([...path, key], `is wrong: ${messageOf(error).replace(/^Cron\w*: /, "")}`);
  }
}

function readReport(name: string, path: Path, scope: SiteScope): Trigger | undefined {
  const point = scope.point(name, path);
  if (!point) return undefined;
  if (!point.pushes && point.initial === undefined)
    return void scope.document.complain(
      path,
      `is ${name}, which sends no messages. Name a point of an MQTT device, or use when`,
    );
  // Or the same value, written twice, would be sent once.
  if (point.initial !== undefined && point.write) point.write.always = true;
  return { kind: "report", source: `report ${name}`, point: name };
}

/** Throws if it is none. */
function scheduleAt(at: string, scope: SiteScope, timezone: string | undefined): Schedule {
  if (/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(at))
    return { next: cronOf(at.replace(" ", "T").replace(/^.{16}$/, "$&:00"), timezone, false) };
  const place = { ...scope.place, timezone };
  const fixed = parseTimeOfDay(at);
  if (fixed && fixed.after !== "midnight" && !scope.hasSun) throw new Error(NEEDS_PLACE);
  if (fixed) return { next: (afterWallMs) => nextTime(fixed, afterWallMs, place) };
  if (scope.points.get(at)?.type !== "text")
    throw new Error(
      'give a time of each day, as "07:30" or "sunset-15m", a point that holds one, or one moment, as 2027-03-01T07:30',
    );
  scope.usedAsTime(at);
  const next: Schedule["next"] = (afterWallMs, reader) => {
    const time = parseTimeOfDay(String(reader?.value(at)));
    return time && nextTime(time, afterWallMs, place);
  };
  return { next, point: at };
}

/** What it goes by. */
export function triggerInputs(trigger: Trigger): Partial<Inputs> {
  if (trigger.kind === "when") return trigger.condition;
  if (trigger.kind === "alarm") return { alarms: [trigger.alarm] };
  return { points: trigger.kind !== "every" && trigger.point ? [trigger.point] : [] };
}

/** For a schedule that goes on across restarts. */
export interface Past {
  /** When it last fired, or was first seen. */
  lastWallMs: number;
  /** All the times that it missed then make one firing. */
  catchesUp: boolean;
}

/** Calls `fire` each time until cancelled. */
export function arm(
  trigger: Trigger,
  site: Watched,
  { clock, notices }: Services,
  fire: () => void,
  past?: Past,
): Cancel {
  switch (trigger.kind) {
    case "when":
      return onTurningTrue(trigger, site, clock, fire);
    case "alarm":
      return notices.on(({ event, alarm }) => event === "alarm.raised" && alarm === trigger.alarm && fire());
    case "report":
      return site.plant.messages.on((point) => point === trigger.point && fire());
    case "every":
      return past ? onPeriod(trigger.periodMs, past, clock, fire) : every(clock, trigger.periodMs, fire);
    case "calendar":
      return onCalendar(trigger, site.watcher, clock, fire, past);
  }
}

/** Where it is kept whether a `when` has fired since it was last false. */
export function firedKey({ condition, forMs }: When): string {
  return `${FIRED_PREFIX}${typeof forMs === "number" ? forMs : forMs.source} ${condition.source}`;
}

function pushersOf(names: readonly string[], plant: Plant): NonNullable<Point["pushes"]>[] {
  return names.flatMap((name) => plant.find(name)?.pushes ?? pushersOf(plant.find(name)?.formula?.points ?? [], plant));
}

/**
 * It must have been seen false first. Bad data is neither, and pauses the `for`.
 * A device that only speaks of changes never says that it is still dry, so there what was seen before a restart counts.
 * With nothing on record, a first word is news, unless it is the answer to the start's own question.
 */
function onTurningTrue(when: When, { plant, watcher, saved }: Watched, clock: Clock, fire: () => void): Cancel {
  const { condition, forMs } = when;
  const pushers = pushersOf(condition.points, plant);
  const isPushed = pushers.length > 0;
  const hasFired = saved.get(firedKey(when), z.boolean());
  const keep = (fired: boolean) => isPushed && saved.set(firedKey(when), fired);
  let awaitsFirstWord = isPushed && watcher.evaluate(condition) === null && hasFired !== true;
  let isArmed = awaitsFirstWord && (hasFired === false || pushers.includes("changes"));
  /** For how long it has been true, up to `trueFromMs`. */
  let lastedMs = 0;
  let trueFromMs: number | undefined;
  const timer = new Wakeup(clock, () => look());
  const look = () => {
    const result = watcher.evaluate(condition);
    const nowMs = clock.monotonic();
    awaitsFirstWord &&= result === null;
    isArmed ||= result === false || (awaitsFirstWord && watcher.isReady(condition));
    if (result === false || (result === true && !isArmed)) keep(result);
    lastedMs = result === false ? 0 : lastedMs + nowMs - (trueFromMs ?? nowMs);
    trueFromMs = result === true && isArmed ? nowMs : undefined;
    const leftMs = trueFromMs === undefined ? Infinity : (readSetting(forMs, watcher) ?? Infinity) - lastedMs;
    timer.set(leftMs > 0 ? nowMs + leftMs : Infinity);
    if (leftMs > 0) return;
    isArmed = false;
    keep(true);
    fire();
  };
  const unwatch = watcher.watch([condition, ...adjustable(forMs)], look);
  look();
  return () => {
    unwatch();
    timer.cancel();
  };
}

/** The first period is what is left of the last. A clock that is unset, or was put back, can't make it longer than a whole one. */
function onPeriod(periodMs: number, { lastWallMs, catchesUp }: Past, clock: Clock, fire: () => void): Cancel {
  const goneMs = Math.max(0, clock.now() - lastWallMs);
  let cancel = clock.after(catchesUp ? Math.max(0, periodMs - goneMs) : periodMs - (goneMs % periodMs), () => {
    cancel = every(clock, periodMs, fire);
    fire();
  });
  return () => cancel();
}

/** Looks at the wall clock each second, since a timer set for the whole wait wouldn't notice a step. */
function onCalendar(schedule: Schedule, watcher: Watcher, clock: Clock, fire: () => void, past?: Past): Cancel {
  const next = (afterWallMs: number) => schedule.next(afterWallMs, watcher);
  const readTime = () => schedule.point && watcher.value(schedule.point);
  let time = readTime();
  let firedMs = past?.lastWallMs ?? -Infinity;
  let seenMs = past?.lastWallMs ?? clock.now();
  let dueMs = next(seenMs);
  return every(clock, TICK_MS, () => {
    const nowMs = clock.now();
    if (!isClockSet(nowMs)) return;
    if (time !== readTime()) {
      time = readTime();
      dueMs = next(Math.max(nowMs - TICK_MS, firedMs));
    }
    // Nothing was missed in the years that an unset clock leaps over.
    if (!isClockSet(seenMs)) dueMs = next(nowMs);
    if (nowMs < seenMs) dueMs = next(firedMs - nowMs > MAX_SETBACK_MS ? nowMs : Math.max(nowMs, firedMs));
    seenMs = nowMs;
    if (dueMs === undefined || nowMs < dueMs) return;
    const isOnTime = nowMs - dueMs <= MAX_LATE_MS;
    dueMs = next(nowMs);
    if (!isOnTime && !past?.catchesUp) return;
    firedMs = nowMs;
    fire();
  });
}
