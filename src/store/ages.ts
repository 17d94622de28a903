import * as z from "zod";
import { HOUR_MS, isClockSet, WEEK_MS } from "../base/calendar.ts";
import { type Cancel, every, isoTime } from "../base/clock.ts";
import type { Services } from "../base/services.ts";
import type { Saved } from "./saved.ts";
import type { Store } from "./store.ts";

export const CLOCK_KEY = "clock";
const LOOK_EVERY_MS = 5000;
const SAVE_EVERY_MS = HOUR_MS;
/** Less than this is drift. */
const LEAST_JUMP_MS = 60_000;
/** At a start, a jump can't be told from time spent switched off. Less than this is taken for that, and nobody is told. */
const LEAST_TOLD_AT_START_MS = WEEK_MS;
const MAX_SKIPS = 100;

/** A stretch that the wall clock passed over while the daemon wasn't counting. */
const skip = z.object({ toMs: z.number(), forMs: z.number() });
const kept = z.object({ seenMs: z.number(), skips: z.array(skip) });

export interface Cutoffs {
  /** Whatever is stamped before this time is surely older than `ageMs`. */
  cutoff(ageMs: number): number;
}

/** How old stored things are. Only time that the daemon has run through counts, so a clock that jumps ages nothing. */
export class Ages implements Cutoffs {
  /** The oldest first. */
  private skips: z.output<typeof skip>[] = [];
  /** The last reading of a clock that was set. Until it is loaded, nothing is of any known age. */
  private seen: { wallMs: number; monotonicMs: number } | undefined;
  private isFirstLook = true;
  private cancels: Cancel[] = [];

  constructor(
    private readonly saved: Saved,
    private readonly services: Services,
  ) {}

  /** A `state.db` without this record goes by the daemon's last start. */
  async load(store: Store): Promise<void> {
    const { clock } = this.services;
    const { seenMs = await store.fact("started", z.number()), skips = [] } = this.saved.get(CLOCK_KEY, kept) ?? {};
    this.skips = skips;
    if (this.saved.isLoaded) this.seen = { wallMs: seenMs ?? clock.now(), monotonicMs: clock.monotonic() };
  }

  /** For the daemon. */
  start(): void {
    const { clock } = this.services;
    this.cancels = [every(clock, LOOK_EVERY_MS, () => this.look()), every(clock, SAVE_EVERY_MS, () => this.save())];
    this.look();
    this.save();
  }

  stop(): void {
    if (this.cancels.length > 0) this.save();
    for (const cancel of this.cancels.splice(0)) cancel();
  }

  cutoff(ageMs: number): number {
    const nowMs = this.services.clock.now();
    this.look();
    if (!this.seen || !isClockSet(nowMs)) return 0;
    return this.skips.reduceRight((atMs, { toMs, forMs }) => (toMs > atMs ? atMs - forMs : atMs), nowMs - ageMs);
  }

  private look(): void {
    const { clock, notices, say } = this.services;
    const { seen, isFirstLook } = this;
    const [wallMs, monotonicMs] = [clock.now(), clock.monotonic()];
    if (!seen || !isClockSet(wallMs)) return;
    const dueMs = seen.wallMs + monotonicMs - seen.monotonicMs;
    const jumpMs = wallMs - dueMs;
    this.seen = { wallMs, monotonicMs };
    this.isFirstLook = false;
    if (Math.abs(jumpMs) < LEAST_JUMP_MS) return;
    if (jumpMs > 0) this.add({ toMs: wallMs, forMs: jumpMs });
    else this.goBack(wallMs);
    this.save();
    if (!isFirstLook || Math.abs(jumpMs) >= LEAST_TOLD_AT_START_MS)
      notices.emit({ event: "clock.jumped", message: say.clockJumped(isoTime(dueMs), isoTime(wallMs)) });
  }

  private add(latest: z.output<typeof skip>): void {
    const [first, second] = this.skips;
    if (first && second && this.skips.length >= MAX_SKIPS)
      this.skips.splice(0, 2, { toMs: second.toMs, forMs: first.forMs + second.forMs });
    this.skips.push(latest);
  }

  /** What was skipped beyond this time is still to come. */
  private goBack(wallMs: number): void {
    this.skips = this.skips
      .map(({ toMs, forMs }) => ({ toMs: Math.min(toMs, wallMs), forMs: forMs - Math.max(0, toMs - wallMs) }))
      .filter(({ forMs }) => forMs > 0);
  }

  private save(): void {
    if (this.seen) this.saved.set(CLOCK_KEY, { seenMs: this.seen.wallMs, skips: [...this.skips] });
  }
}
