// A point's history, as a chart draws it and says it.
import type { HistoryRow } from "../plant/history/operations.ts";
import type { PointView } from "../runtime/describe.ts";
import { shown } from "./format.ts";
import { t } from "./words.ts";

export interface Step {
  fromMs: number;
  toMs: number;
  min: number;
  /** The mean of a number, and otherwise a state that really was. */
  value: number;
  max: number;
}

/** In order, and with no overlap. Where one ends before the next begins, nothing was recorded. */
export function stepsOf({ kind }: Pick<PointView, "kind">, rows: readonly HistoryRow[], nowMs: number): Step[] {
  return rows.map(({ time, until, min, mean, max, min_at, max_at }, at) => {
    const fromMs = Date.parse(time);
    const nextMs = Date.parse(rows[at + 1]?.time ?? "") || Math.max(nowMs, fromMs + 1);
    const later = Date.parse(min_at) > Date.parse(max_at) ? min : max;
    return { fromMs, toMs: Math.min(Date.parse(until), nextMs), min, value: kind === "number" ? mean : later, max };
  });
}

/** Runs with no gap in them. */
export function runsOf(steps: readonly Step[]): Step[][] {
  const runs: Step[][] = [];
  for (const [at, step] of steps.entries()) {
    if (steps[at - 1]?.toMs !== step.fromMs) runs.push([]);
    runs.at(-1)?.push(step);
  }
  return runs;
}

export function statesOf({ states }: Pick<PointView, "states">): readonly string[] {
  return states ?? [t("off"), t("on")];
}

export function describeStep(point: Pick<PointView, "kind" | "states" | "unit">, step: Step | undefined): string {
  if (!step) return t("not recorded");
  const { min, value, max } = step;
  const text = (one: number) => (point.kind === "number" ? shown(one, point.unit) : (statesOf(point)[one] ?? "?"));
  if (min === max) return text(min);
  if (point.kind !== "number") return `${text(min)} … ${text(max)}`;
  const decimals = Math.max(...[min, max].map((end) => shown(end).split(".")[1]?.length ?? 0));
  return `${text(Number(value.toFixed(decimals + 1)))} (${shown(min)} … ${shown(max)})`;
}
