// Several points over one stretch of time: a pane for each unit, and their values under the finger.
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type uPlot from "uplot";
import type { HistoryRow } from "../plant/history/operations.ts";
import type { PointView } from "../runtime/describe.ts";
import { boxNow, when } from "./format.ts";
import type { Live } from "./live.ts";
import { type Marks, plot, type Stretch, type Trace } from "./plot.ts";
import { describeStep, stepsOf } from "./series.ts";
import { t } from "./words.ts";

export const MAX_TRACES = 6;
/** A write is told when the finger is within this share of the chart from it. */
const NEAR = 0.02;
const MAX_LISTED = 4;

interface ChartProps extends Marks {
  live: Live;
  points: readonly PointView[];
  rows: readonly HistoryRow[];
  stretch: Stretch;
  zoom?(stretch: Stretch): void;
}

export function Chart({ live, points, rows, stretch, zoom, ...marks }: ChartProps) {
  const [atMs, setAt] = useState<number>();
  const traces = useMemo(() => {
    const traceOf = (point: PointView, pen: number): Trace => {
      const own = rows.filter((row) => row.point === point.name);
      return {
        point,
        pen,
        steps: stepsOf(point, own, boxNow()),
        limits: live.limitsOf(point.name).map(({ value }) => value),
      };
    };
    return points.map(traceOf);
  }, [rows]);
  const paneOf = ({ point }: Trace) => (point.kind === "number" ? `unit ${point.unit}` : point.name);
  const { fromMs, toMs } = stretch;
  const spans = marks.spans.filter((span) => span.toMs >= fromMs && span.fromMs <= toMs);
  const writes = marks.writes.filter((write) => write.atMs >= fromMs && write.atMs <= toMs);
  const view = { ...stretch, spans, writes };
  const isNear = (span: Stretch) =>
    atMs !== undefined && Math.max(span.fromMs - atMs, atMs - span.toMs) <= NEAR * (toMs - fromMs);
  const near = [...spans.filter(isNear), ...writes.filter((write) => isNear({ fromMs: write.atMs, toMs: write.atMs }))];
  const stepAt = ({ steps }: Trace) =>
    atMs === undefined ? steps.at(-1) : steps.find((step) => step.fromMs <= atMs && atMs < step.toMs);
  return (
    <figure class="chart" data-spans={spans.length} data-writes={writes.length}>
      <figcaption>
        {traces.map((trace) => (
          <p>
            <i class={`pen pen${trace.pen}`} /> {trace.point.label}: <b>{describeStep(trace.point, stepAt(trace))}</b>{" "}
            <span class="quiet">{when(atMs ?? stepAt(trace)?.toMs ?? null)}</span>
          </p>
        ))}
        <p class="quiet">
          {near.length > 0 ? (
            near
              .slice(0, MAX_LISTED)
              .map(({ label }) => label)
              .join(" · ")
          ) : (
            <>
              <i class="key" /> {t("alarm or firing")} · ▲ {t("write")} · ╌ {t("limit")}
            </>
          )}
        </p>
      </figcaption>
      {[...new Set(traces.map(paneOf))].map((key) => (
        <Pane key={key} traces={traces.filter((trace) => paneOf(trace) === key)} {...{ view, zoom, atMs, setAt }} />
      ))}
    </figure>
  );
}

interface PaneProps extends Pick<ChartProps, "zoom"> {
  traces: Trace[];
  view: Stretch & Marks;
  atMs: number | undefined;
  setAt(atMs: number | undefined): void;
}

function Pane({ traces, view, zoom, atMs, setAt }: PaneProps) {
  const frame = useRef<HTMLDivElement>(null);
  const drawn = useRef<uPlot>(undefined);
  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const own = plot(element, traces, view, zoom);
    const observer = new ResizeObserver(() => own.setSize({ width: element.clientWidth, height: own.height }));
    observer.observe(element);
    drawn.current = own;
    return () => {
      observer.disconnect();
      own.destroy();
    };
  }, [traces[0], JSON.stringify(view), document.documentElement.dataset.theme]);
  useEffect(() => {
    const left = atMs === undefined ? -10 : (drawn.current?.valToPos(atMs / 1000, "x") ?? 0);
    // A mouse has the line where it belongs already, and may be dragging.
    if (Math.abs(left - (drawn.current?.cursor.left ?? 0)) > 2) drawn.current?.setCursor({ left, top: 0 });
  }, [atMs]);
  const aim = ({ clientX }: PointerEvent) => {
    const { left = 0, width = 1 } = drawn.current?.over.getBoundingClientRect() ?? {};
    const share = Math.min(1, Math.max(0, (clientX - left) / width));
    setAt(view.fromMs + share * (view.toMs - view.fromMs));
  };
  return (
    <div
      class="pane"
      ref={frame}
      role="img"
      aria-label={traces.map(({ point }) => point.label).join(", ")}
      onPointerDown={aim}
      onPointerMove={aim}
      onPointerLeave={({ pointerType }) => pointerType === "mouse" && setAt(undefined)}
    />
  );
}
