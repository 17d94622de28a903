import { localStamp } from "./calendar.ts";

export type Cancel = () => void;

export interface Clock {
  /** Wall time in ms since 1970. It can jump, so it is for labels only. */
  now(): number;
  /** Time in ms that only moves forward. Every delay and age uses it. */
  monotonic(): number;
  after(delayMs: number, action: () => void): Cancel;
  /** It is simulated, and no timer of it is ever late. */
  readonly isPunctual?: boolean;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  monotonic: () => performance.now(),
  after(delayMs, action) {
    const timer = setTimeout(action, delayMs);
    return () => clearTimeout(timer);
  },
};

export function isoTime(wallMs: number): string {
  return new Date(wallMs).toISOString();
}

/** `2026-03-01 14:05 Sunday`, in the given zone or else the machine's. */
export function localTime(wallMs: number, timeZone: string | undefined): string {
  return `${localStamp(wallMs, timeZone)} ${new Date(wallMs).toLocaleString("en-US", { timeZone, weekday: "long" })}`;
}

/** Runs `action` each period until cancelled. A late turn is skipped, never made up for. */
export function every(clock: Clock, periodMs: number, action: () => void): Cancel {
  let dueAt = clock.monotonic() + periodMs;
  let cancel = clock.after(periodMs, turn);
  function turn(): void {
    const now = clock.monotonic();
    dueAt += periodMs * Math.max(1, Math.ceil((now - dueAt) / periodMs));
    cancel = clock.after(dueAt - now, turn);
    action();
  }
  return () => cancel();
}

/** One timer, for a moment that may move. If it fires a little early, its owner sets the same moment again. */
export class Wakeup {
  private dueMs = Infinity;
  private cancelTimer: Cancel | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly action: () => void,
  ) {}

  /** On the monotonic clock. Infinity is never. */
  set(dueMs: number): void {
    if (dueMs === this.dueMs || Math.abs(dueMs - this.dueMs) < 1) return;
    this.cancel();
    if (dueMs === Infinity) return;
    this.dueMs = dueMs;
    this.cancelTimer = this.clock.after(Math.max(0, Math.ceil(dueMs - this.clock.monotonic())), () => {
      this.dueMs = Infinity;
      this.action();
    });
  }

  cancel(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    this.dueMs = Infinity;
  }
}
