import * as z from "zod";
import { HOUR_MS } from "../base/calendar.ts";
import { type Cancel, every } from "../base/clock.ts";
import type { Services } from "../base/services.ts";
import type { Store } from "../store/store.ts";
import type { Memory } from "./request-queue.ts";

const CHECK_EVERY_MS = 1000;
const SHED_AT = 0.8;
const GRACE_MS = 10_000;
/** A full collection stalls the reflex path for some milliseconds, so it isn't done at every check. */
const SHED_EVERY_MS = 5000;
/** Left to itself, the engine lets old garbage pile up for many minutes, and the heap keeps some of the room that took. */
const COLLECT = { afterGrowthMb: 4, everyMs: 30_000 };
const EXITS_FOR_REFLEX_ONLY = 3;
const EXITS_KEY = "memory_exits";

export interface GuardParts extends Memory {
  /** Drops what can be built again. */
  shed(): void;
  /** A full garbage collection. */
  collect(): void;
  /** Called once, when memory has stayed above the limit for too long. */
  exceeded(): void;
}

/** No flag of Bun's caps the heap, so the daemon watches its own. */
export class MemoryGuard {
  /** While this is set, no new run starts. */
  low = false;
  stop: Cancel = () => {};
  private shedAtMs = Number.NEGATIVE_INFINITY;
  private collected: { atMs: number; usedMb: number } | undefined;
  private overSinceMs: number | undefined;

  constructor(
    private readonly parts: GuardParts,
    private readonly services: Services,
  ) {}

  start(): void {
    this.stop = every(this.services.clock, CHECK_EVERY_MS, () => this.check());
    this.check();
  }

  private check(): void {
    const { usedMb, shed, collect, exceeded } = this.parts;
    const limitMb = this.parts.limitMb();
    const { clock, say, notices } = this.services;
    const nowMs = clock.monotonic();
    let used = usedMb();
    this.collected ??= { atMs: nowMs, usedMb: used };
    const isShort = used >= limitMb * SHED_AT && nowMs - this.shedAtMs >= SHED_EVERY_MS;
    const hasGrown =
      used >= this.collected.usedMb + COLLECT.afterGrowthMb && nowMs - this.collected.atMs >= COLLECT.everyMs;
    if (isShort) {
      this.shedAtMs = nowMs;
      shed();
    }
    if (isShort || hasGrown) {
      collect();
      used = usedMb();
      this.collected = { atMs: nowMs, usedMb: used };
    }
    // Freed pages go back to the system a moment later.
    this.collected.usedMb = Math.min(this.collected.usedMb, used);
    if (this.low !== used >= limitMb * SHED_AT) {
      this.low = !this.low;
      const low = { event: "memory.low", message: say.lowMemory } as const;
      notices.emit(this.low ? low : { event: "memory.recovered", message: say.memoryRecovered });
    }
    this.overSinceMs = used > limitMb ? (this.overSinceMs ?? nowMs) : undefined;
    if (this.overSinceMs === undefined || nowMs - this.overSinceMs < GRACE_MS) return;
    this.stop();
    exceeded();
  }
}

async function recentExits(store: Store, nowMs: number): Promise<number[]> {
  const exits = await store.fact(EXITS_KEY, z.array(z.number()));
  // A clock that was set back must not make old exits count for ever.
  return (exits ?? []).filter((wallMs) => Math.abs(nowMs - wallMs) < HOUR_MS);
}

export async function recordMemoryExit(store: Store, nowMs: number): Promise<void> {
  await store.setFact(EXITS_KEY, [...(await recentExits(store, nowMs)), nowMs].slice(-EXITS_FOR_REFLEX_ONLY));
}

export async function mustStayReflexOnly(store: Store, nowMs: number): Promise<boolean> {
  return (await recentExits(store, nowMs)).length >= EXITS_FOR_REFLEX_ONLY;
}
