import { useEffect, useRef, useState } from "preact/hooks";
import type { HistoryRow } from "../plant/history/operations.ts";
import type { PointView } from "../runtime/describe.ts";
import { shown, when } from "./parts.tsx";
import { t } from "./words.ts";

const HEIGHT = 280;
const MARGIN = { left: 56, right: 12, top: 14, bottom: 26 };
const MINUTE_MS = 60_000;
const TICKS_MIN = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440, 2880, 10_080];

export interface ChartProps {
  point: PointView;
  rows: HistoryRow[];
  fromMs: number;
  toMs: number;
  /** The rows' step. A longer gap between two is left open. */
  stepMs: number;
  /** Alarms, or a rule's firings. */
  spans: { fromMs: number; toMs: number; label: string }[];
  writes: { atMs: number; label: string }[];
}

/** Runs of rows with no gap in them. */
export function runsOf(rows: readonly HistoryRow[], stepMs: number): HistoryRow[][] {
  const runs: HistoryRow[][] = [];
  for (const [at, row] of rows.entries()) {
    if (!(Date.parse(row.time) - Date.parse(rows[at - 1]?.time ?? "") <= 1.5 * stepMs)) runs.push([]);
    runs.at(-1)?.push(row);
  }
  return runs;
}

function levelsOf(
  { kind, states, thresholds }: PointView,
  rows: readonly HistoryRow[],
): [value: number, label: string][] {
  if (kind !== "number") return (states ?? [t("off"), t("on")]).map((state, at) => [at, state]);
  const values = [...rows.flatMap(({ min, max }) => [min, max]), ...thresholds.map(({ limit }) => limit)];
  const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const size = 10 ** Math.floor(Math.log10(rough));
  const step = size * ([1, 2, 5].find((times) => times * size >= rough) ?? 10);
  const [first, last] = [Math.ceil(low / step - 1), Math.floor(high / step + 1)];
  return Array.from({ length: last - first + 1 }, (_, at) => [(first + at) * step, shown((first + at) * step)]);
}

function ticksOf(fromMs: number, toMs: number, most: number): [wallMs: number, label: string][] {
  const stepMs = (TICKS_MIN.find((minutes) => (toMs - fromMs) / (minutes * MINUTE_MS) <= most) ?? 20_160) * MINUTE_MS;
  const offsetMs = new Date(toMs).getTimezoneOffset() * MINUTE_MS;
  const format: Intl.DateTimeFormatOptions =
    stepMs >= 1440 * MINUTE_MS
      ? { month: "short", day: "numeric" }
      : { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const ticks: [number, string][] = [];
  for (let atMs = Math.ceil((fromMs - offsetMs) / stepMs) * stepMs + offsetMs; atMs <= toMs; atMs += stepMs)
    ticks.push([atMs, new Date(atMs).toLocaleString(document.documentElement.lang, format)]);
  return ticks;
}

export function Chart({ point, rows, fromMs, toMs, stepMs, spans, writes }: ChartProps) {
  const frame = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(600);
  const [pointed, setPointed] = useState<HistoryRow>();
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(entry?.contentRect.width ?? 600));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, []);
  const levels = levelsOf(point, rows);
  const [low, high] = [levels[0]?.[0] ?? 0, levels.at(-1)?.[0] ?? 1];
  const [right, floor] = [width - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (wallMs: number) =>
    MARGIN.left + Math.min(1, Math.max(0, (wallMs - fromMs) / (toMs - fromMs))) * (right - MARGIN.left);
  const y = (value: number) => floor - ((value - low) / (high - low || 1)) * (floor - MARGIN.top);
  // Each row stands for its whole step.
  const trace = (run: readonly HistoryRow[], key: "min" | "mean" | "max") =>
    run.flatMap((row) =>
      [0, stepMs].map((laterMs) => `${x(Date.parse(row.time) + laterMs).toFixed(1)},${y(row[key]).toFixed(1)}`),
    );
  const aim = ({ offsetX }: PointerEvent) => {
    const away = ({ time }: HistoryRow) => Math.abs(x(Date.parse(time) + stepMs / 2) - offsetX);
    setPointed(
      rows.reduce<HistoryRow | undefined>((best, row) => (best && away(best) <= away(row) ? best : row), undefined),
    );
  };
  const told = (value: number) =>
    point.kind === "number" ? shown(Number(value.toPrecision(5)), point.unit) : levels[Math.round(value)]?.[1];
  const row = pointed ?? rows.at(-1);
  return (
    <figure class="chart" ref={frame}>
      <svg
        width={width}
        height={HEIGHT}
        role="img"
        aria-label={point.label}
        onPointerMove={aim}
        onPointerLeave={() => setPointed(undefined)}
      >
        {levels.map(([value, label]) => (
          <g>
            <line class="grid" x1={MARGIN.left} x2={right} y1={y(value)} y2={y(value)} />
            <text x={MARGIN.left - 6} y={y(value) + 4} text-anchor="end">
              {label}
            </text>
          </g>
        ))}
        {ticksOf(fromMs, toMs, width / 90).map(([atMs, label]) => (
          <text x={Math.min(x(atMs), width - 22)} y={HEIGHT - 6} text-anchor="middle">
            {label}
          </text>
        ))}
        {spans.map((span) => (
          <rect
            class="span"
            x={Math.min(x(span.fromMs), right - 3)}
            width={Math.max(3, x(span.toMs) - x(span.fromMs))}
            y={MARGIN.top}
            height={floor - MARGIN.top}
          >
            <title>{span.label}</title>
          </rect>
        ))}
        {runsOf(rows, stepMs).map((run) => (
          <g>
            <polygon class="band" points={[...trace(run, "max"), ...trace(run, "min").reverse()].join(" ")} />
            <polyline class="trace" points={trace(run, point.kind === "state" ? "max" : "mean").join(" ")} />
          </g>
        ))}
        {point.thresholds.map(({ alarm, kind, limit }) => (
          <g>
            <line class="threshold" x1={MARGIN.left} x2={right} y1={y(limit)} y2={y(limit)} />
            <text x={MARGIN.left + 6} y={y(limit) - 5}>{`${alarm} ${kind === "above" ? ">" : "<"} ${limit}`}</text>
          </g>
        ))}
        {writes.map(({ atMs, label }) => (
          <path class="write" d={`M${x(atMs)},${floor - 10}l6,10h-12z`}>
            <title>{label}</title>
          </path>
        ))}
        {pointed && (
          <line
            class="threshold"
            x1={x(Date.parse(pointed.time))}
            x2={x(Date.parse(pointed.time))}
            y1={MARGIN.top}
            y2={floor}
          />
        )}
      </svg>
      <figcaption class="quiet">
        {row
          ? `${when(row.time)}: ${told(row.mean)} (${told(row.min)} … ${told(row.max)})`
          : t("Nothing is recorded for this time.")}
        <span>
          <i class="key" /> {t("alarm or firing")} · ▲ {t("write")} · ╌ {t("threshold")}
        </span>
      </figcaption>
    </figure>
  );
}
