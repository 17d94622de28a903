// One pane of a chart, in uPlot: points that share a unit, with their limits, alarms and writes.
import uPlot from "uplot";
import type { PointView } from "../runtime/describe.ts";
import { shown, siteZone, stamp } from "./format.ts";
import { type Step, statesOf } from "./series.ts";

const HEIGHT = { number: 220, state: 110 };
const AXIS_WIDTH = 64;
const LEAST_DRAG_PX = 10;
const DAY_S = 86_400;

export interface Trace {
  point: PointView;
  steps: Step[];
  /** Its place among the chart's colours. */
  pen: number;
  limits: number[];
}

export interface Stretch {
  fromMs: number;
  toMs: number;
}

export interface Marks {
  /** Alarms, or a rule's firings. */
  spans: (Stretch & { label: string })[];
  writes: { atMs: number; label: string }[];
}

function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Each step is level from its start to its last millisecond, and null lies where nothing was recorded. */
function dataOf(traces: readonly Trace[]): uPlot.AlignedData {
  const edges = traces.flatMap(({ steps }) => steps.flatMap(({ fromMs, toMs }) => [fromMs, toMs - 1, toMs]));
  const times = [...new Set(edges)].sort((a, b) => a - b);
  const columnsOf = ({ steps }: Trace) => {
    let at = 0;
    const held = times.map((time) => {
      while ((steps[at]?.toMs ?? Infinity) <= time) at++;
      return (steps[at]?.fromMs ?? Infinity) <= time ? steps[at] : undefined;
    });
    return (["max", "min", "value"] as const).map((key) => held.map((step) => step?.[key] ?? null));
  };
  return [times.map((time) => time / 1000), ...traces.flatMap(columnsOf)];
}

function timeLabels(_: uPlot, ticks: number[], _axis: number, _space: number, stepS: number): string[] {
  const clock = { hour: "2-digit", minute: "2-digit", second: stepS < 60 ? "2-digit" : undefined } as const;
  return ticks.map((tick) => {
    const isDay = stepS >= DAY_S || stamp(tick * 1000, { timeStyle: "medium" }) === "00:00:00";
    return stamp(tick * 1000, isDay ? { month: "short", day: "numeric" } : clock);
  });
}

function drawMarks(plot: uPlot, traces: readonly Trace[], { spans, writes }: Marks): void {
  const { ctx, bbox } = plot;
  const [right, floor, pixel] = [bbox.left + bbox.width, bbox.top + bbox.height, uPlot.pxRatio];
  const x = (wallMs: number) => Math.min(right, Math.max(bbox.left, plot.valToPos(wallMs / 1000, "x", true)));
  ctx.save();
  ctx.fillStyle = colour("span");
  for (const { fromMs, toMs } of spans)
    ctx.fillRect(
      Math.min(x(fromMs), right - 3 * pixel),
      bbox.top,
      Math.max(3 * pixel, x(toMs) - x(fromMs)),
      bbox.height,
    );
  ctx.fillStyle = colour("ink");
  for (const { atMs } of writes)
    ctx.fill(new Path2D(`M${x(atMs)},${floor - 9 * pixel}l${5 * pixel},${9 * pixel}h${-10 * pixel}z`));
  ctx.setLineDash([6 * pixel, 4 * pixel]);
  ctx.lineWidth = pixel;
  for (const { limits, pen } of traces) {
    ctx.strokeStyle = colour(`pen${pen}`);
    for (const limit of limits) ctx.stroke(new Path2D(`M${bbox.left},${plot.valToPos(limit, "y", true)}H${right}`));
  }
  ctx.restore();
}

/** `zoom` is told of a stretch that the mouse has dragged over. */
export function plot(
  into: HTMLElement,
  traces: readonly Trace[],
  { fromMs, toMs, ...marks }: Stretch & Marks,
  zoom?: (stretch: Stretch) => void,
): uPlot {
  const [first] = traces;
  const states = first && first.point.kind !== "number" ? statesOf(first.point) : undefined;
  const limits = traces.flatMap((trace) => trace.limits);
  const range = (_: uPlot, low: number | null, high: number | null): uPlot.Range.MinMax => {
    if (states) return [-0.3, states.length - 0.7];
    const all = [low ?? [], high ?? [], limits].flat();
    return all.length > 0 ? uPlot.rangeNum(Math.min(...all), Math.max(...all), 0.1, true) : [0, 1];
  };
  const axis = { stroke: colour("quiet"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
  const labelsOf = (_: uPlot, ticks: number[]) => ticks.map((tick) => states?.[tick] ?? shown(tick, first?.point.unit));
  const hidden = { width: 0, points: { show: false } };
  const dragged = ({ select: { left, width }, posToVal }: uPlot) => {
    const timeAt = (position: number) => posToVal(position, "x") * 1000;
    if (width >= LEAST_DRAG_PX) zoom?.({ fromMs: timeAt(left), toMs: timeAt(left + width) });
  };
  const options: uPlot.Options = {
    width: into.clientWidth,
    height: states ? Math.max(HEIGHT.state, 40 + 18 * states.length) : HEIGHT.number,
    padding: [8, 20, 0, 0],
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), siteZone()),
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: zoom !== undefined, setScale: false } },
    scales: { x: { range: [fromMs / 1000, toMs / 1000] }, y: { range } },
    axes: [
      { ...axis, space: 80, size: 28, values: timeLabels },
      {
        ...axis,
        values: labelsOf,
        splits: states && [...states.keys()],
        size: ({ ctx }, labels) =>
          Math.max(AXIS_WIDTH, ...(labels ?? []).map((label) => 16 + ctx.measureText(label).width / uPlot.pxRatio)),
      },
    ],
    series: [
      {},
      ...traces.flatMap(({ pen }) => [hidden, hidden, { ...hidden, width: 1.6, stroke: colour(`pen${pen}`) }]),
    ],
    bands: traces.map((_, at) => ({ series: [3 * at + 1, 3 * at + 2], fill: colour("band") })),
    hooks: { draw: [(drawn) => drawMarks(drawn, traces, marks)], setSelect: [dragged] },
  };
  return new uPlot(options, dataOf(traces), into);
}
