// The small trend beside a value.
import { useEffect, useState } from "preact/hooks";
import type { HistoryRow } from "../plant/history/operations.ts";
import type { PointView } from "../runtime/describe.ts";
import { call } from "./api.ts";
import { boxNow } from "./format.ts";
import { runsOf, stepsOf } from "./series.ts";
import { t } from "./words.ts";

const [WIDTH, HEIGHT] = [300, 36];
const SPAN_MS = 30 * 60_000;
const STEP_MS = 10_000;
/** A row that is only scrolled past asks for nothing. */
const DWELL_MS = 300;
const POINTS_AT_ONCE = 32;

/** Those that wait for the next request, which serves them all. */
const waiting = new Set<{ point: string; take(rows: HistoryRow[]): void }>();
let isLoading = false;

async function loadWaiting(): Promise<void> {
  if (isLoading) return;
  isLoading = true;
  while (waiting.size > 0) {
    await new Promise((resolve) => setTimeout(resolve, DWELL_MS));
    const served = [...waiting].slice(0, POINTS_AT_ONCE);
    if (served.length === 0) break;
    for (const one of served) waiting.delete(one);
    const points = served.map(({ point }) => point);
    const envelope = await call("history", { points, since: SPAN_MS / 1000, step: STEP_MS / 1000 });
    if (envelope.ok) for (const { point, take } of served) take(envelope.result.filter((row) => row.point === point));
  }
  isLoading = false;
}

export function Spark({ point, limits }: { point: PointView; limits: readonly number[] }) {
  const [rows, take] = useState<HistoryRow[]>([]);
  useEffect(() => {
    const wish = { point: point.name, take };
    const load = () => void (waiting.add(wish) && loadWaiting());
    const timer = setInterval(load, STEP_MS);
    load();
    return () => {
      clearInterval(timer);
      waiting.delete(wish);
    };
  }, [point.name]);
  const nowMs = boxNow();
  const steps = stepsOf(point, rows, nowMs);
  const values = [...steps.map(({ value }) => value), ...limits];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  // A box that has only just started has less to show.
  const spanMs = Math.min(SPAN_MS, nowMs - (steps[0]?.fromMs ?? 0));
  const x = (wallMs: number) => (WIDTH * Math.max(0, 1 - (nowMs - wallMs) / spanMs)).toFixed(1);
  const y = (value: number) => (high === low ? HEIGHT / 2 : 2 + ((high - value) / (high - low)) * (HEIGHT - 4));
  return (
    <svg
      class="spark"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      preserveAspectRatio="none"
      role="img"
      aria-label={t("The latest trend")}
    >
      {limits.map((limit) => (
        <line class="threshold" x2={WIDTH} y1={y(limit)} y2={y(limit)} />
      ))}
      {runsOf(steps).map((run) => (
        <polyline
          class="trace"
          points={run.map(({ fromMs, toMs, value }) => `${x(fromMs)},${y(value)} ${x(toMs)},${y(value)}`).join(" ")}
        />
      ))}
    </svg>
  );
}
