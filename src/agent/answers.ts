// The answers that code gives from the live values. It does the sums, and says which readings it had to do without.
import type { AlarmView } from "../automation/alarms/alarm.ts";
import { localStamp } from "../base/calendar.ts";
import { Failure } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import { clip } from "../base/text.ts";
import type { Plant } from "../plant/plant.ts";
import type { Point, Value } from "../plant/point.ts";
import { describeAllowed, formatValue } from "../plant/values.ts";
import type { Names } from "./language/names.ts";
import type { Question } from "./language/reading.ts";
import { convert } from "./language/units.ts";

const MAX_NAMED = 8;

export function alarmsNow(alarms: readonly AlarmView[] | undefined, say: Messages): string {
  if (!alarms) throw new Failure("needs_daemon", say.alarmsNeedDaemon);
  const blind = alarms.filter(({ quality }) => quality !== "good").map(({ name }) => name);
  const active = say.activeAlarms(alarms.filter((alarm) => alarm.active).map(describeAlarm));
  return blind.length > 0 ? `${active} ${say.blindAlarms(blind)}` : active;
}

export function describeAlarm({ name, message }: AlarmView): string {
  return message ? `${name} (${clip(message, 100)})` : name;
}

/** What the command `why` gives, as far as a sentence needs it. */
export interface Why {
  claims: { owner: string; because: string }[];
  waiting: { message: string } | null;
  last_change: { time: string; by: string; previous: Value | null; value: Value | null; because: string | null } | null;
  idle: { name: string; because: string }[];
}

export function explain(
  point: Point,
  { claims, waiting, last_change: last, idle }: Why,
  timezone: string | undefined,
  say: Messages,
): string {
  const show = (value: Value | null) => formatValue(value, point.unit, say);
  const [winner] = claims;
  const lines = [winner ? say.whyHeld(winner.owner, winner.because) : say.whyFree];
  if (waiting) lines.push(waiting.message);
  if (last)
    lines.push(
      say.whyLast(
        localStamp(Date.parse(last.time), timezone),
        last.by,
        show(last.previous),
        show(last.value),
        last.because,
      ),
    );
  return [...lines, ...idle.slice(0, MAX_NAMED).map(({ name, because }) => say.whyIdle(name, because))].join("\n");
}

export function answerTo(question: Question, plant: Plant, names: Names, say: Messages): string {
  const { points, unit } = question;
  const [first, second] = points;
  if (!first) return "";
  const numberOf = ({ name }: Point) => Number(plant.value(name));
  const tidy = (number: number, point: Point, isDifference = false) => {
    const converted = unit ? convert(number, names.unitOf(point) ?? "", unit, isDifference) : undefined;
    if (converted === undefined) return formatValue(Number(number.toPrecision(10)), point.unit, say);
    return formatValue(converted, unit, say);
  };
  const reading = (point: Point) => {
    const isConverted =
      unit !== undefined && unit !== names.unitOf(point) && typeof plant.value(point.name) === "number";
    const text = isConverted ? say.reading(point.label, tidy(numberOf(point), point)) : plant.describe(point.name);
    return text.replace(point.label, () => labelAmong(point, points));
  };
  const good = points.filter(({ name }) => plant.value(name) !== null);
  const unread = points
    .filter((point) => !good.includes(point))
    .slice(0, MAX_NAMED)
    .map(reading);
  const all = (...sentences: string[]) => sentences.filter(Boolean).join(" ");
  if (question.asks === "limits") return all(say.takesOnly(first.label, describeAllowed(first, say)), reading(first));
  if (question.asks === "values" || good.length === 0 || (points.length <= 2 && unread.length > 0))
    return all(...points.slice(0, 12).map(reading));
  const gap = (a: number, b: number) => tidy(Math.abs(Number((a - b).toFixed(6))), first, true);
  switch (question.asks) {
    case "against": {
      const [value, limit] = [numberOf(first), question.limit];
      return all(
        reading(first),
        value === limit ? "" : say.offBy(gap(value, limit), value > limit, tidy(limit, first)),
      );
    }
    case "difference": {
      const [high = first, low = first] = [first, second ?? first].sort((a, b) => numberOf(b) - numberOf(a));
      const isEqual = numberOf(high) === numberOf(low);
      return all(
        ...points.map(reading),
        isEqual ? "" : say.higherBy(labelAmong(high, points), gap(numberOf(high), numberOf(low))),
      );
    }
    case "highest":
    case "lowest": {
      const end = Math[question.asks === "highest" ? "max" : "min"](...good.map(numberOf));
      const labels = good
        .filter((point) => numberOf(point) === end)
        .slice(0, MAX_NAMED)
        .map(({ label }) => label);
      return all(say.extremeOf(labels, question.asks === "highest", good.length, tidy(end, first)), ...unread);
    }
    case "mean":
    case "total": {
      const sum = good.reduce((total, point) => total + numberOf(point), 0);
      const isMean = question.asks === "mean";
      const result = isMean ? Number((sum / good.length).toPrecision(4)) : sum;
      return all(say.summed(isMean, good.length, tidy(result, first)), ...unread);
    }
    case "those": {
      const labels = good.filter(({ name }) => plant.value(name) === question.state).map(({ label }) => label);
      const state = formatValue(question.state, undefined, say);
      return all(say.thoseOf(labels.length, good.length, state, labels.slice(0, 20)), ...unread);
    }
  }
}

/** With its tag, if another has the same label. */
export function labelAmong(point: Point, points: readonly Point[]): string {
  const isShared = points.some((other) => other !== point && other.label === point.label);
  return isShared && point.label !== point.name ? `${point.label} (${point.name})` : point.label;
}

/** With `areNumbered`, a number answers it. */
export function whichOf(points: readonly Point[], say: Messages, areNumbered = false): string {
  const labels = points
    .slice(0, MAX_NAMED)
    .map((point, at) => (areNumbered ? `(${at + 1}) ` : "") + labelAmong(point, points));
  return say.whichOne(labels, Math.max(0, points.length - MAX_NAMED));
}
