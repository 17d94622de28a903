// A report's chart of one point, as SVG that prints in black and white.
import { readable } from "../../base/text.ts";
import type { Figures } from "./figures.ts";

const [WIDTH, HEIGHT] = [720, 190];
const MARGIN = { left: 64, right: 40, top: 8, bottom: 22 };
const TIME_LABELS = 5;

/** `stamp` gives a time as text that needs no escaping. */
export function chartOf(
  { rows, uses, limits, gaps, excursions }: Figures,
  edges: readonly number[],
  stamp: (wallMs: number) => string,
): string {
  const [fromMs = 0, toMs = 1] = [edges[0], edges.at(-1)];
  const steps = rows.map((row, at) => {
    const use = uses?.[at];
    return row && (use === undefined ? row : { min: 0, mean: use, max: use });
  });
  const lines = uses ? [] : limits.map(({ value }) => value);
  const values = [...steps.flatMap((step) => (step ? [step.min, step.max] : [])), ...lines];
  const [least, most] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
  const rough = (most - least || Math.abs(most) || 1) / 4;
  const size = 10 ** Math.floor(Math.log10(rough));
  const tick = size * ([1, 2, 5].find((times) => times * size >= rough) ?? 10);
  const [first, last] = [Math.floor(least / tick), Math.floor(most / tick) + 1];
  const [right, floor] = [WIDTH - MARGIN.right, HEIGHT - MARGIN.bottom];
  const x = (wallMs = 0) =>
    Number((MARGIN.left + ((wallMs - fromMs) / (toMs - fromMs)) * (right - MARGIN.left)).toFixed(1));
  const y = (value: number) =>
    Number((floor - ((value / tick - first) / (last - first)) * (floor - MARGIN.top)).toFixed(1));
  const across = (kind: string, value: number) => `<path class="${kind}" d="M${MARGIN.left},${y(value)}H${right}"/>`;
  const shade = (kind: string, stretches: Figures["gaps" | "excursions"]) => {
    const boxes = stretches.map(
      (one) =>
        `M${x(one.fromMs)},${MARGIN.top}h${Math.max(1, x(one.toMs) - x(one.fromMs)).toFixed(1)}V${floor}H${x(one.fromMs)}z`,
    );
    return `<path class="${kind}" d="${[...new Set(boxes)].join("")}"/>`;
  };
  const levels = Array.from({ length: last - first + 1 }, (_, at) => (first + at) * tick);
  const times = Array.from(
    { length: TIME_LABELS },
    (_, at) => edges[Math.round((at * (edges.length - 1)) / (TIME_LABELS - 1))] ?? 0,
  );
  const band = steps.map((step, at) =>
    step ? `M${x(edges[at])},${y(step.max)}H${x(edges[at + 1])}V${y(step.min)}H${x(edges[at])}z` : "",
  );
  const mean = steps.map((step, at) =>
    step ? `${steps[at - 1] ? "L" : "M"}${x(edges[at])},${y(step.mean)}H${x(edges[at + 1])}` : "",
  );
  return [
    `<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img">`,
    shade("gap", gaps),
    shade("excursion", excursions),
    ...levels.map(
      (level) =>
        `${across("grid", level)}<text x="${MARGIN.left - 6}" y="${y(level) + 4}" text-anchor="end">${readable(level)}</text>`,
    ),
    ...times.map(
      (time) => `<text x="${x(time)}" y="${HEIGHT - 5}" text-anchor="middle">${stamp(time).slice(5)}</text>`,
    ),
    `<path class="band" d="${band.join("")}"/><path class="mean" d="${mean.join("")}"/>`,
    ...lines.map((value) => across("limit", value)),
    "</svg>",
  ].join("");
}
