// A Counter32 starts again at 0 when it is full. As a point it goes on rising, over restarts of this daemon too.
import * as z from "zod";
import type { Values } from "../../store/saved.ts";

const RANGE = 2 ** 32;
/** A count is saved when it has moved into another of these parts of its range, which is enough to tell a wrap by. */
const PARTS = 8;
const TICKS_PER_HOUR = 360_000;

const savedWraps = z.object({ uptime: z.number().optional(), totals: z.record(z.string(), z.number()) });

export class CounterWraps {
  /** By OID: its last count, with 2³² for each wrap. */
  private readonly totals: Map<string, number>;
  private uptime: number | undefined;

  constructor(
    private readonly key: string,
    private readonly saved: Values | undefined,
  ) {
    const kept = saved?.get(key, savedWraps);
    this.totals = new Map(Object.entries(kept?.totals ?? {}));
    this.uptime = kept?.uptime;
  }

  /** Gives whether the agent has restarted, which sets its counters back. Its uptime wraps too, after 497 days. */
  noteUptime(uptime: number): boolean {
    const before = this.uptime ?? 0;
    const hasRestarted = uptime < before && uptime + RANGE - before > 24 * TICKS_PER_HOUR;
    const isNewHour = Math.floor(uptime / TICKS_PER_HOUR) !== Math.floor(before / TICKS_PER_HOUR);
    const isWorthSaving = this.totals.size > 0 && (hasRestarted || isNewHour);
    this.uptime = uptime;
    if (hasRestarted) this.totals.clear();
    if (isWorthSaving) this.save();
    return hasRestarted;
  }

  /** A fall is a wrap if that makes it a rise of less than a quarter of the range. Otherwise someone has cleared the counter. */
  total(oid: string, count: number): number {
    const before = this.totals.get(oid);
    const last = (before ?? 0) % RANGE;
    const rise = count >= last ? count - last : count + RANGE - last;
    const total = count < last && rise >= RANGE / 4 ? count : (before ?? 0) + rise;
    this.totals.set(oid, total);
    const partOf = (value: number) => Math.floor((value * PARTS) / RANGE);
    if (before === undefined || partOf(before) !== partOf(total)) this.save();
    return total;
  }

  private save(): void {
    this.saved?.setSoon(this.key, { uptime: this.uptime, totals: Object.fromEntries(this.totals) });
  }
}
