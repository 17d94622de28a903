import type { Cancel, Clock } from "../base/clock.ts";

type Backlog = Record<"timers" | "inputs", (() => void)[]>;

/** One life of the daemon. Its timers, and all that reaches it from outside, go through here, so it can be paused and killed. */
export class SimulatedProcess implements Clock {
  isAlive = true;
  /** What came due during a pause. */
  private backlog: Backlog | undefined;

  constructor(
    private readonly world: Clock,
    readonly isPunctual = false,
  ) {}

  now(): number {
    return this.world.now();
  }

  monotonic(): number {
    return this.world.monotonic();
  }

  after(delayMs: number, action: () => void): Cancel {
    let isCancelled = false;
    const cancel = this.world.after(delayMs, () => this.run("timers", () => isCancelled || action()));
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  /** Bytes, a reply of the disk's, or a command. */
  receive(action: () => void): void {
    this.run("inputs", action);
  }

  get isPaused(): boolean {
    return this.backlog !== undefined;
  }

  /** As an event loop does, it wakes to its overdue timers first, and only then reads what has arrived. */
  pause(forMs: number): void {
    if (this.backlog) return;
    const backlog: Backlog = { timers: [], inputs: [] };
    this.backlog = backlog;
    this.world.after(forMs, () => {
      this.backlog = undefined;
      for (const action of backlog.timers) this.after(0, action);
      for (const action of backlog.inputs) this.world.after(0, () => this.receive(action));
    });
  }

  private run(kind: "timers" | "inputs", action: () => void): void {
    if (this.backlog) this.backlog[kind].push(action);
    else if (this.isAlive) action();
  }
}
