import * as z from "zod";
import type { Journal } from "../automation/journal.ts";
import { HOUR_MS, startOfDay } from "../base/calendar.ts";
import { type Action, operation } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { readable } from "../base/text.ts";
import type { HistoryParts } from "../plant/history/operations.ts";
import { merge, readingsIn } from "../plant/history/track.ts";
import { countsUp, useBetween } from "../plant/meter.ts";
import { pointName } from "../plant/operations.ts";
import { formatValue } from "../plant/values.ts";

/** A glitch or an outage at midnight is known for one by the readings on its other side. */
const AROUND_MS = 12 * HOUR_MS;

type Day = readonly [fromMs: number, toMs: number];

/** Yesterday against the day before. Code does the sums. */
export function comparisonTool({ plant, history, timezone }: HistoryParts, journal: Journal, { clock, say }: Services) {
  const ofPoint = async (name: string, days: readonly Day[]) => {
    const { label, unit, counter } = plant.point(name);
    const isCounter = countsUp(plant.point(name));
    const figureOf = async ([fromMs, toMs]: Day) => {
      const around = await history.read(name, fromMs - AROUND_MS, toMs + AROUND_MS, history.stepMs);
      const whole = merge(
        fromMs,
        around.filter(({ time }) => time >= fromMs && time < toMs),
      );
      const figure = isCounter ? useBetween(readingsIn(around), fromMs, toMs, counter) : whole?.mean;
      return {
        figure: whole && readable(figure ?? 0),
        isWhole: (whole?.seconds ?? 0) * 1000 > toMs - fromMs - HOUR_MS,
      };
    };
    const found = await Promise.all(days.map(figureOf));
    const [yesterday = null, before = null] = found.map(({ figure }) => figure);
    const percent =
      yesterday !== null && before && isCounter ? Math.round((100 * (yesterday - before)) / before) : undefined;
    const change = percent === undefined ? "" : ` (${percent > 0 ? "+" : ""}${percent} %)`;
    const sentence = say[isCounter ? "usedOn" : "meanOn"](
      label,
      formatValue(yesterday, unit, say),
      formatValue(before, unit, say),
      change,
    );
    return {
      message: found.every(({ isWhole }) => isWhole) ? sentence : `${sentence} ${say.partlyRecorded}`,
      result: { yesterday, before },
    };
  };
  const ofAlarms = async (days: readonly Day[]) => {
    const found = await Promise.all(days.map((day) => journal.occurrences(undefined, ...day)));
    const [yesterday = 0, before = 0] = found.map((rows) => rows.reduce((sum, { times }) => sum + times, 0));
    const each = found[0]
      ?.filter(({ times }) => times > 0)
      .slice(0, 6)
      .map(({ alarm, times }) => `${alarm} ×${times}`);
    return { message: say.alarmsOn(yesterday, before, each ?? []), result: { yesterday, before } };
  };
  return operation({
    name: "day_comparison",
    description: "Compare yesterday with the day before: a point's use or mean, or with no point the alarms.",
    input: z.strictObject({ point: pointName.optional() }),
    role: "viewer",
    async run(given): Promise<Action> {
      const today = startOfDay(clock.now(), timezone);
      const yesterday = startOfDay(today - 1, timezone);
      const days: Day[] = [
        [yesterday, today],
        [startOfDay(yesterday - 1, timezone), yesterday],
      ];
      const found = await (given.point === undefined ? ofAlarms(days) : ofPoint(given.point, days));
      return { tool: "day_comparison", arguments: given, status: "done", ...found };
    },
  });
}
