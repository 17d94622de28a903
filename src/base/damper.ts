// A rule that follows a reading, or an alarm that chatters, would wear a card out with its records.
// So each source gets a ration of single records. Past that its latest stands for the rest, with their number.
import type { Cancel, Clock } from "./clock.ts";

/** In a row; and for each period in which it had nothing held back. */
export const RATION = { most: 30, refill: 3 };
const PERIOD_MS = 5 * 60_000;

interface Source<Item> {
  left: number;
  held?: { item: Item; count: number };
}

export class Damper<Item> {
  private readonly sources = new Map<string, Source<Item>>();
  private cancelTimer: Cancel | undefined;

  /** `record` gets the latest that was held back, and how many before it that stands for. */
  constructor(
    private readonly clock: Clock,
    private readonly record: (item: Item, skipped: number) => void,
  ) {}

  /** Whether the item is to be recorded now. If not, it is held back, until the period ends at the latest. */
  admit(key: string, item: Item): boolean {
    const source = this.sources.getOrInsertComputed(key, () => ({ left: RATION.most }));
    // All dampers turn together, so that their records share a write.
    this.cancelTimer ??= this.clock.after(PERIOD_MS - (this.clock.monotonic() % PERIOD_MS), () => this.turn());
    if (source.left > 0) {
      source.left--;
      return true;
    }
    source.held = { item, count: (source.held?.count ?? 0) + 1 };
    return false;
  }

  isSpent(key: string): boolean {
    return this.sources.get(key)?.left === 0;
  }

  /** Before any other record of the same subject, so that the order stays true. */
  release(key: string): void {
    const source = this.sources.get(key);
    if (!source?.held) return;
    const { item, count } = source.held;
    source.held = undefined;
    this.record(item, count - 1);
  }

  releaseAll(): void {
    for (const key of this.sources.keys()) this.release(key);
  }

  close(): void {
    this.releaseAll();
    this.cancelTimer?.();
  }

  private turn(): void {
    for (const [key, source] of this.sources) {
      if (!source.held) source.left += RATION.refill;
      if (source.left >= RATION.most) this.sources.delete(key);
    }
    this.releaseAll();
    this.cancelTimer = this.sources.size > 0 ? this.clock.after(PERIOD_MS, () => this.turn()) : undefined;
  }
}
