// What a report says of one point, worked out from the finest record that is kept.
import { DAY_MS, HOUR_MS } from "../../base/calendar.ts";
import { groupSliced, inSlices, type Sliced } from "../../base/slices.ts";
import type { History } from "../../plant/history/history.ts";
import { merge, type Rollup, readingsIn } from "../../plant/history/track.ts";
import { countsUp, shareOf, usesOf } from "../../plant/meter.ts";
import type { Point } from "../../plant/point.ts";

/** So that a month of minutes is never in memory at once. */
const READ_AT_ONCE_MS = 4 * DAY_MS;
/** A roll-up's seconds are rounded, and its timer may be late. */
const SLACK_S = 5;

export interface Stretch {
  fromMs: number;
  toMs: number;
}

export interface Limit {
  kind: "above" | "below";
  value: number;
}

/** The record tells only a step's extremes, so the time beyond a limit is known between two bounds. */
export interface Excursion extends Stretch {
  limit: Limit;
  worst: number;
  leastS: number;
  mostS: number;
}

export interface Figures {
  point: Point;
  limits: Limit[];
  /** For each step of the report. Undefined where nothing was recorded. */
  rows: (Rollup | undefined)[];
  /** Of a counter or a meter: its use in each step. */
  uses?: number[];
  excursions: Excursion[];
  gaps: (Stretch & { missingS: number })[];
  /** Up to when only hourly figures were left. */
  hourlyUntilMs?: number;
}

/** `edges` are the starts of the report's steps, and its end. */
export async function figuresOf(
  point: Point,
  limits: Limit[],
  edges: readonly number[],
  history: History,
): Promise<Figures> {
  const [fromMs = 0, toMs = 0] = [edges[0], edges.at(-1)];
  const tally = new Tally(
    { point, limits, rows: edges.slice(1).map(() => undefined), excursions: [], gaps: [] },
    edges,
  );
  const fineFromMs = await history.fineFromMs();
  const readings: [number, number][] = [];
  let readUntilMs = -Infinity;
  // A meter's use begins at its last reading before the start.
  for (let atMs = fromMs - HOUR_MS; atMs < toMs; atMs += READ_AT_ONCE_MS) {
    const read = await history.read(point.name, atMs, Math.min(toMs, atMs + READ_AT_ONCE_MS), history.stepMs);
    const pieces = read.filter(({ time }) => time > readUntilMs);
    readUntilMs = pieces.at(-1)?.time ?? readUntilMs;
    // A row from when `history.step` was longer tells that by its seconds.
    const fineMs = (seconds: number) =>
      seconds * 1000 > history.stepMs + 1000 ? Math.round(seconds) * 1000 : history.stepMs;
    await inSlices(tally.addAll(pieces, ({ time, seconds }) => (time < fineFromMs ? HOUR_MS : fineMs(seconds))));
    if (countsUp(point)) for (const reading of await readingsOf(point, pieces)) readings.push(reading);
  }
  tally.noteGapUntil(toMs);
  if (!countsUp(point)) return tally.figures;
  const uses = edges.slice(1).map(() => 0);
  let first = 0;
  for (const use of await inSlices(usesOf(readings, point.counter))) {
    while ((edges[first + 1] ?? Infinity) <= use.fromMs) first++;
    for (let at = first; at < uses.length && (edges[at] ?? 0) <= use.toMs; at++)
      uses[at] = (uses[at] ?? 0) + use.amount * shareOf(use, edges[at] ?? 0, edges[at + 1] ?? 0);
  }
  return { ...tally.figures, uses };
}

/** A counter may be reset within an hour, so it needs every step. For a meter, the extremes of each quarter do. */
async function readingsOf({ counter }: Point, pieces: readonly Rollup[]): Promise<[number, number][]> {
  if (counter) return readingsIn(pieces);
  const quarters = await inSlices(groupSliced(pieces, ({ time }) => time - (time % (HOUR_MS / 4))));
  return readingsIn([...quarters].flatMap(([time, some]) => merge(time, some) ?? []));
}

class Tally {
  private row = 0;
  private seenUntilMs: number;

  constructor(
    readonly figures: Figures,
    private readonly edges: readonly number[],
  ) {
    this.seenUntilMs = edges[0] ?? 0;
  }

  *addAll(pieces: readonly Rollup[], lengthOf: (piece: Rollup) => number): Sliced<void> {
    const [fromMs = 0, toMs = 0] = [this.edges[0], this.edges.at(-1)];
    for (const piece of pieces) {
      const endMs = piece.time + lengthOf(piece);
      const within = { fromMs: Math.max(fromMs, piece.time), toMs: Math.min(toMs, endMs) };
      if (endMs > fromMs) this.add(piece, within, (lengthOf(piece) - (within.toMs - within.fromMs)) / 1000);
      if (endMs > fromMs && lengthOf(piece) >= HOUR_MS) this.figures.hourlyUntilMs = Math.min(toMs, endMs);
      yield;
    }
  }

  noteGapUntil(toMs: number): void {
    if (toMs > this.seenUntilMs) this.noteGap({ fromMs: this.seenUntilMs, toMs }, (toMs - this.seenUntilMs) / 1000);
  }

  /** An hourly figure stands in each shorter step that it covers. `outsideS` of it lie beyond the report's ends. */
  private add(piece: Rollup, stretch: Stretch, outsideS: number): void {
    const { edges, figures } = this;
    while ((edges[this.row + 1] ?? Infinity) <= stretch.fromMs) this.row++;
    for (let at = this.row; at < figures.rows.length && (edges[at] ?? 0) < stretch.toMs; at++) {
      const share = { ...piece, seconds: piece.seconds * shareOf(stretch, edges[at] ?? 0, edges[at + 1] ?? 0) };
      const before = figures.rows[at];
      figures.rows[at] = merge(edges[at] ?? 0, before ? [before, share] : [share]);
    }
    this.noteGapUntil(stretch.fromMs);
    const missingS = (stretch.toMs - stretch.fromMs) / 1000 - piece.seconds;
    if (missingS > SLACK_S) this.noteGap(stretch, missingS);
    this.seenUntilMs = stretch.toMs;
    for (const limit of figures.limits) this.judge(piece, stretch, outsideS, limit);
  }

  private noteGap(stretch: Stretch, missingS: number): void {
    const last = this.figures.gaps.at(-1);
    if (last?.toMs !== stretch.fromMs) this.figures.gaps.push({ ...stretch, missingS });
    else Object.assign(last, { toMs: stretch.toMs, missingS: last.missingS + missingS });
  }

  private judge({ min, max, seconds }: Rollup, stretch: Stretch, outsideS: number, limit: Limit): void {
    const isAbove = limit.kind === "above";
    const isBeyond = (value: number) => (isAbove ? value > limit.value : value < limit.value);
    const [worst, best] = isAbove ? [max, min] : [min, max];
    if (!isBeyond(worst)) return;
    const { excursions, limits } = this.figures;
    const open = excursions.slice(-2 * limits.length).find((one) => one.limit === limit && one.toMs >= stretch.fromMs);
    const excursion = open ?? { ...stretch, limit, worst, leastS: 0, mostS: 0 };
    if (!open) excursions.push(excursion);
    excursion.toMs = stretch.toMs;
    excursion.worst = (isAbove ? Math.max : Math.min)(excursion.worst, worst);
    excursion.mostS += outsideS > 0 ? Math.min(seconds, (stretch.toMs - stretch.fromMs) / 1000) : seconds;
    if (isBeyond(best)) excursion.leastS += Math.max(0, seconds - outsideS);
  }
}
