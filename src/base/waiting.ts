import type { Cancel, Clock } from "./clock.ts";

/** Calls `action` when the signal aborts, or at once if it already has. */
export function onAbort(signal: AbortSignal | undefined, action: () => void): Cancel {
  if (signal?.aborted) action();
  else signal?.addEventListener("abort", action, { once: true });
  return () => signal?.removeEventListener("abort", action);
}

/** Stops waiting when the signal aborts. The work itself goes on, so it must have no effect. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const unlisten = onAbort(signal, () => reject(signal?.reason));
    work.then(resolve, reject).finally(unlisten);
  });
}

export async function sleep(clock: Clock, delayMs: number, signal?: AbortSignal): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const cancel = clock.after(delayMs, resolve);
  await unlessAborted(promise, signal).finally(cancel);
}

/** Long enough for the event loop to read and hand on what piled up during a pause. */
export const CATCH_UP_MS = 50;
/** A timer that is later than this shows that the process stood still. */
const LATE_TIMER_MS = 10;
/** So that a loop which is always late still has timeouts. */
const MAX_CATCH_UPS = 3;

/**
 * `clock.after`, for declaring that something didn't arrive. After a pause, overdue timers fire before any socket is
 * read. So the last millisecond is a timer of its own, and a late timer is followed by time to catch up.
 */
export function afterReading(clock: Clock, delayMs: number, action: () => void): Cancel {
  const firstMs = Math.max(0, delayMs - 1);
  let dueAtMs = clock.monotonic() + firstMs;
  let extensions = 0;
  let cancel = clock.after(firstMs, check);
  function check(): void {
    const nowMs = clock.monotonic();
    const isLate = nowMs - dueAtMs > LATE_TIMER_MS;
    if (extensions > 0 && (!isLate || extensions > MAX_CATCH_UPS)) {
      action();
      return;
    }
    const moreMs = isLate ? CATCH_UP_MS : 1;
    extensions++;
    dueAtMs = nowMs + moreMs;
    cancel = clock.after(moreMs, check);
  }
  return () => cancel();
}

/** Lets samples and their alarms go first. Long work on the main thread awaits this between its parts. */
export function giveWay(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/** Waits for `work` to settle, either way, but no longer than the limit. Gives its value if it has one by then. */
export async function atMost<T>(clock: Clock, limitMs: number, work: Promise<T>): Promise<T | undefined> {
  const { promise, resolve } = Promise.withResolvers<T | undefined>();
  const cancel = clock.after(limitMs, () => resolve(undefined));
  work.then(resolve, () => resolve(undefined));
  const value = await promise;
  cancel();
  return value;
}

/** A `Deadline` for an answer, which is overdue as `afterReading` judges. */
export function answerDeadline(clock: Clock, limitMs: number, reason: () => Error, parent?: AbortSignal): Deadline {
  const after: Clock["after"] = (delayMs, action) => afterReading(clock, delayMs, action);
  return new Deadline({ monotonic: () => clock.monotonic(), after }, limitMs, reason, parent);
}

/** A signal that aborts with its parent, or when its time is up. Declare it with `using`. */
export class Deadline {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private readonly unlisten: Cancel;
  private cancelTimer: Cancel = () => {};
  private dueAt = 0;

  constructor(
    private readonly clock: Pick<Clock, "monotonic" | "after">,
    private readonly limitMs: number,
    private readonly reason: () => Error,
    parent?: AbortSignal,
  ) {
    this.unlisten = onAbort(parent, () => this.controller.abort(parent?.reason));
    this.restart();
  }

  restart(limitMs = this.limitMs): void {
    this.cancelTimer();
    this.dueAt = this.clock.monotonic() + limitMs;
    this.cancelTimer = this.clock.after(limitMs, () => this.controller.abort(this.reason()));
  }

  /** Waits for `work` without counting the time. */
  async excluding<T>(work: Promise<T>): Promise<T> {
    const leftMs = this.dueAt - this.clock.monotonic();
    this.cancelTimer();
    return await work.finally(() => this.restart(leftMs));
  }

  [Symbol.dispose](): void {
    this.cancelTimer();
    this.unlisten();
    // Ends whatever was started under the signal and left unfinished, such as a half-read response.
    this.controller.abort();
  }
}

/** 250 ms, doubling with each failure up to 5 s. */
export function backoffMs(failures: number): number {
  return Math.min(5000, 250 * 2 ** (failures - 1));
}

/** Tries up to three times, 1 s and then 4 s apart. */
export async function retried<T>(
  clock: Clock,
  work: () => Promise<T>,
  mayRetry: (error: unknown) => boolean,
  signal: AbortSignal,
): Promise<T> {
  for (const delayMs of [1000, 4000]) {
    try {
      return await work();
    } catch (error) {
      if (signal.aborted || !mayRetry(error)) throw error;
    }
    await sleep(clock, delayMs, signal);
  }
  return await work();
}
