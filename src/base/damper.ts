// A rule that follows a reading, or an alarm that chatters, would wear a card out with its records.
// So each source gets a ration of single records. Past that the latest stands for the rest, with their number.
import { type Cancel, type Clock, Wakeup } from "./clock.ts";

/** In a row; and for each period in which it had nothing held back. */
export const RATION = { most: 30, refill: 3 };
const PERIOD_MS = 5 * 60_000;

/** What records are about, such as an output. They stay in their order. */
interface Subject<Item> {
  /** By source. `isBusy`: it had something held back in this period. */
  rations: Map<string, { left: number; isBusy: boolean }>;
  held?: { item: Item; count: number };
  /** The source whose ration paid for the last record. Whoever comes after it is recorded too. */
  lastPaid?: string;
}

export class Damper<Item> {
  private readonly subjects = new Map<string, Subject<Item>>();
  private cancelTimer: Cancel | undefined;

  /** `record` gets the latest that was held back, and how many before it that stands for. */
  constructor(
    private readonly clock: Clock,
    private readonly record: (item: Item, skipped: number) => void,
  ) {}

  /** Whether the item is to be recorded now. If not, it is held back, until the period ends at the latest. */
  admit(key: string, source: string, item: Item): boolean {
    const subject = this.subjects.getOrInsertComputed(key, () => ({ rations: new Map() }));
    const ration = subject.rations.getOrInsertComputed(source, () => ({ left: RATION.most, isBusy: false }));
    // All dampers turn together, so that their records share a write.
    this.cancelTimer ??= this.clock.after(PERIOD_MS - (this.clock.monotonic() % PERIOD_MS), () => this.turn());
    const takesOver = subject.lastPaid !== undefined && subject.lastPaid !== source;
    subject.lastPaid = ration.left > 0 ? source : undefined;
    if (ration.left === 0 && !takesOver) {
      ration.isBusy = true;
      subject.held = { item, count: (subject.held?.count ?? 0) + 1 };
      return false;
    }
    ration.left = Math.max(0, ration.left - 1);
    this.release(key);
    return true;
  }

  isSpent(key: string, source: string): boolean {
    return this.subjects.get(key)?.rations.get(source)?.left === 0;
  }

  /** Before a record of the subject that isn't rationed. */
  makeWay(key: string): void {
    this.release(key);
    const subject = this.subjects.get(key);
    if (subject) subject.lastPaid = "";
  }

  release(key: string): void {
    const subject = this.subjects.get(key);
    if (!subject?.held) return;
    const { item, count } = subject.held;
    subject.held = undefined;
    this.record(item, count - 1);
  }

  releaseAll(): void {
    for (const key of this.subjects.keys()) this.release(key);
  }

  close(): void {
    this.releaseAll();
    this.cancelTimer?.();
  }

  private turn(): void {
    this.releaseAll();
    for (const [key, { rations }] of this.subjects) {
      for (const [source, ration] of rations) {
        if (!ration.isBusy) ration.left += RATION.refill;
        ration.isBusy = false;
        if (ration.left >= RATION.most) rations.delete(source);
      }
      if (rations.size === 0) this.subjects.delete(key);
    }
    this.cancelTimer = this.subjects.size > 0 ? this.clock.after(PERIOD_MS, () => this.turn()) : undefined;
  }
}

/** Tells when something keeps happening, past its ration, so that its state may wait for the disk until it pauses. */
export class Streak {
  private count = 0;
  private atMs = -Infinity;
  private isPaused = true;
  private readonly timer: Wakeup;

  /** A gap of `pauseMs` is a pause, and one of `forgetMs` starts the count anew. Only a long streak's pause is told. */
  constructor(
    private readonly clock: Clock,
    private readonly gaps: { pauseMs: number; forgetMs: number },
    private readonly onPause: () => void,
  ) {
    this.timer = new Wakeup(clock, () => this.pause());
  }

  get isLong(): boolean {
    return !this.isPaused && this.count > RATION.most;
  }

  extend(): void {
    const nowMs = this.clock.monotonic();
    this.count = nowMs - this.atMs < this.gaps.forgetMs ? this.count + 1 : 1;
    this.atMs = nowMs;
    this.isPaused = false;
    this.timer.set(nowMs + this.gaps.pauseMs);
  }

  pause(): void {
    const wasLong = this.isLong;
    this.timer.cancel();
    this.isPaused = true;
    if (wasLong) this.onPause();
  }
}
