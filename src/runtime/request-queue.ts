import type { Command } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { TurnQueue } from "../base/queue.ts";
import type { Services } from "../base/services.ts";
import { ownTurn, SHARING, UNPAUSED } from "../base/slices.ts";
import { isRecord } from "../base/text.ts";
import { Deadline, sleep } from "../base/waiting.ts";

/** A request that can give more rows than this is large. */
const FEW_ROWS = 200;
const MAX_WAITING = 64;
/** For its turn. */
const MAX_WAIT_MS = 60_000;
/** Of the memory limit. Above the first, a request gives the collector a moment. Above the second, it doesn't start. */
const MARKS = { slow: 0.7, full: 0.9 };
const SLOW_WAIT_MS = 200;
/** From its arrival. The memory guard makes a full collection within this. */
const FULL_WAIT_MS = 6000;
/** Longer than an unread reply is held. What is in use after that isn't owed to requests, so one more may run. */
const REST_MS = 12_000;

export interface Memory {
  limitMb(): number;
  usedMb(): number;
}

/** The most rows that a command can give, going by its arguments as they came. */
export function rowsOf({ rows }: Command, given: unknown, sitePoints: number): number {
  const fields = isRecord(given) ? given : {};
  if (rows) return rows(fields, sitePoints);
  return typeof fields.limit === "number" ? fields.limit : 0;
}

/** Large requests run one at a time, and only while memory has room. Nothing that has an effect comes this way. */
export class RequestQueue {
  private readonly queue: TurnQueue;
  private endedAtMs = -Infinity;

  constructor(
    private readonly memory: Memory,
    private readonly services: Services,
    private readonly pace = SHARING,
  ) {
    this.queue = new TurnQueue(MAX_WAITING, () => new Failure("busy", services.say.busy));
  }

  /** What only looks gives way: to the reflex path, to commands with an effect, and to the memory cap. */
  async look<Result>(rows: number, job: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    if (this.pace === UNPAUSED) return await job();
    return await (rows > FEW_ROWS ? this.run(job, signal) : ownTurn().then(job));
  }

  async run<Result>(job: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    const untilMs = this.services.clock.monotonic() + FULL_WAIT_MS;
    const inTurn = async () => {
      await this.awaitRoom(untilMs, signal);
      await ownTurn();
      return await job().finally(() => {
        this.endedAtMs = this.services.clock.monotonic();
      });
    };
    const { clock, say } = this.services;
    using waiting = new Deadline(clock, MAX_WAIT_MS, () => new Failure("busy", say.busy), signal);
    return await this.queue.run(0, inTurn, waiting.signal);
  }

  private async awaitRoom(untilMs: number, signal: AbortSignal): Promise<void> {
    const { clock, say } = this.services;
    const isAbove = (mark: number) => this.memory.usedMb() > this.memory.limitMb() * mark;
    const restedMs = () => clock.monotonic() - this.endedAtMs;
    if (restedMs() < SLOW_WAIT_MS && clock.monotonic() < untilMs && isAbove(MARKS.slow)) {
      Bun.gc(false);
      await sleep(clock, SLOW_WAIT_MS, signal);
    }
    while (restedMs() < REST_MS && isAbove(MARKS.full)) {
      if (clock.monotonic() >= untilMs) throw new Failure("busy", say.busy);
      await sleep(clock, SLOW_WAIT_MS, signal);
    }
  }
}
