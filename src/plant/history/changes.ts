import { HOUR_MS } from "../../base/calendar.ts";
import type { Point, Value } from "../point.ts";
import type { History } from "./history.ts";
import { type Rollup, valueFrom } from "./track.ts";

/** A point takes a value. Null is where its data is bad, or missing. */
export type Change = [wallMs: number, point: string, value: Value | null];

const FINEST_MS = 1000;
const AT_ONCE_MS = 6 * HOUR_MS;

/** The recorded past of some points, as changes to play again. */
export class Recording {
  /** The longest stretch that had to stand for several values. 0 if none did. */
  resolutionMs = 0;

  constructor(
    private readonly history: History,
    private readonly points: readonly Point[],
    readonly fromMs: number,
    readonly toMs: number,
  ) {}

  /** In order, a few hours at a time. */
  async *batches(): AsyncGenerator<Change[]> {
    for (let startMs = this.fromMs - (this.fromMs % HOUR_MS); startMs < this.toMs; startMs += AT_ONCE_MS) {
      const endMs = Math.min(this.toMs, startMs + AT_ONCE_MS);
      const changes: Change[][] = [];
      for (const point of this.points) changes.push(await this.changesOf(point, startMs, endMs));
      yield changes.flat().sort(([a], [b]) => a - b);
    }
  }

  private async changesOf(point: Point, fromMs: number, toMs: number): Promise<Change[]> {
    const { history } = this;
    const { name, shape } = point;
    const spans = await history.read(name, fromMs, toMs, history.stepMs);
    const pieces = (await history.read(name, fromMs, toMs, FINEST_MS)).filter(({ time }) => time >= fromMs);
    const changes = pieces.flatMap((piece) =>
      this.valuesIn(piece, shape.kind === "number").map(
        ([time, number]): Change => [time, name, valueFrom(point, number)],
      ),
    );
    const gaps = spans.flatMap(({ time, seconds }, at): Change[] => {
      const endMs =
        time +
        (seconds * 1000 > history.stepMs * 1.5
          ? Math.max(seconds * 1000, time % HOUR_MS === 0 ? HOUR_MS : 0)
          : history.stepMs);
      return endMs < (spans[at + 1]?.time ?? toMs) ? [[endMs, name, null]] : [];
    });
    const opening: Change[] = (spans[0]?.time ?? Infinity) > fromMs ? [[fromMs, name, null]] : [];
    return [...opening, ...changes, ...gaps];
  }

  /** A number holds its mean, and touches each extreme when it did. A mean of states is none, so there each extreme holds. */
  private valuesIn({ time, min, mean, max, seconds, min_at, max_at }: Rollup, isNumber: boolean): [number, number][] {
    if (min === max) return [[time, min]];
    const extremes = [[min_at, min] as [number, number], [max_at, max] as [number, number]].sort(([a], [b]) => a - b);
    if (seconds * 1000 <= FINEST_MS * 2) return extremes;
    this.resolutionMs = Math.max(
      this.resolutionMs,
      seconds * 1000 > this.history.stepMs * 1.5 ? HOUR_MS : this.history.stepMs,
    );
    if (!isNumber) return extremes;
    const touches = extremes.flatMap(([at, value]): [number, number][] => [
      [at, value],
      [at + FINEST_MS / 2, mean],
    ]);
    return [[time, mean], ...touches];
  }
}
