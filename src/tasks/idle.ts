import { type Cancel, every } from "../base/clock.ts";
import { messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";

const LOOK_EVERY_MS = 20_000;
const QUIET_MS = 60_000;
const AGAIN_MS = 30 * 60_000;

export interface IdleWork {
  /** What can't wait for a quiet minute, which on a busy site never comes. */
  upkeep(): Promise<void>;
  /** Must end soon after the signal aborts. It is run again from its start. */
  whenIdle(signal: AbortSignal): Promise<void>;
  isBusy(): boolean;
}

/** Runs chores after a quiet minute, and ends them at once when a person or an alarm needs the box. */
export class Idle {
  private quietSinceMs: number;
  private doneAtMs = -Infinity;
  private yielding = new AbortController();
  private working: Promise<void> | undefined;
  private readonly cancel: Cancel;

  constructor(
    private readonly work: IdleWork,
    private readonly services: Services,
  ) {
    this.quietSinceMs = services.clock.monotonic();
    this.cancel = every(services.clock, LOOK_EVERY_MS, () => {
      this.working ??= this.look().finally(() => {
        this.working = undefined;
      });
    });
  }

  disturb(): void {
    this.quietSinceMs = this.services.clock.monotonic();
    this.doneAtMs = -Infinity;
    this.yielding.abort();
  }

  async settled(): Promise<void> {
    await this.working;
  }

  stop(): Promise<void> {
    this.cancel();
    this.disturb();
    return this.settled();
  }

  private async look(): Promise<void> {
    const { clock, log } = this.services;
    const yielding = new AbortController();
    this.yielding = yielding;
    try {
      await this.work.upkeep();
      const isDue = clock.monotonic() - this.doneAtMs >= AGAIN_MS;
      if (!isDue || clock.monotonic() - this.quietSinceMs < QUIET_MS || this.work.isBusy()) return;
      this.doneAtMs = clock.monotonic();
      await this.work.whenIdle(yielding.signal);
    } catch (error) {
      if (!yielding.signal.aborted) log.warn("chores.failed", { error: messageOf(error) });
    }
  }
}
