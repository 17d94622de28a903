import { timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { HOUR_MS } from "../../base/calendar.ts";
import type { Cancel } from "../../base/clock.ts";
import { Failure } from "../../base/errors.ts";
import type { Caller } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import type { Audit } from "../../safety/audit.ts";
import { leftOf, type Saved, savedSpan, spanOf } from "../../store/saved.ts";
import type { ConsoleConfig } from "./config.ts";

/** Each further miss doubles the lock-out. */
const LOCK_OUT = { afterMisses: 3, firstMs: 60_000, mostMs: HOUR_MS };
const FORGET_AFTER_MS = 30 * 60_000;
const KEY = "console:misses";
const kept = z.object({ misses: z.number(), lock: savedSpan.optional() });

/** Who is at the console. The PIN raises the role until `/logout`, or until no key has come for a while. */
export class Login {
  private isRaised = false;
  private misses: number;
  private lockedUntilMs: number;
  private cancelIdle: Cancel = () => {};

  constructor(
    private readonly config: ConsoleConfig,
    private readonly parts: { saved: Saved; audit: Audit; wentIdle(): void },
    private readonly services: Services,
  ) {
    const { clock } = services;
    const { misses = 0, lock } = parts.saved.get(KEY, kept) ?? {};
    this.misses = misses;
    this.lockedUntilMs = clock.monotonic() + (lock ? leftOf(lock, clock.now()) : 0);
  }

  get caller(): Caller {
    const { role, pin_role } = this.config;
    return { who: "console", channel: "console", role: this.isRaised ? pin_role : role };
  }

  private checkOpen(): void {
    const leftMs = this.lockedUntilMs - this.services.clock.monotonic();
    if (leftMs > 0) throw new Failure("forbidden", this.services.say.lockedOut(Math.ceil(leftMs / 1000)));
  }

  /** Throws unless it is right. A miss is on disk before it is told, so that pulling the plug gains no tries. */
  async enter(pin: string): Promise<void> {
    const { saved, audit } = this.parts;
    const { clock, say } = this.services;
    const digest = (text: string) => Bun.CryptoHasher.hash("sha256", text);
    this.checkOpen();
    const isRight = timingSafeEqual(digest(pin), digest(this.config.pin ?? ""));
    this.misses = isRight ? 0 : this.misses + 1;
    const over = this.misses - LOCK_OUT.afterMisses;
    const lockMs = over < 0 ? 0 : Math.min(LOCK_OUT.mostMs, LOCK_OUT.firstMs * 2 ** over);
    this.lockedUntilMs = clock.monotonic() + lockMs;
    saved.set(KEY, isRight ? undefined : { misses: this.misses, lock: spanOf(lockMs, clock.now()) });
    this.isRaised = isRight;
    this.touch();
    const outcome = isRight ? ({ status: "done" } as const) : ({ status: "refused", code: "forbidden" } as const);
    await Promise.all([saved.whyUnsaved(), audit.note({ ...this.caller, operation: "login", ...outcome })]);
    if (!isRight)
      throw new Failure("forbidden", `${say.wrongPin} ${lockMs > 0 ? say.lockedOut(lockMs / 1000) : ""}`.trim());
  }

  /** Somebody has typed a line. */
  touch(): void {
    this.cancelIdle();
    this.cancelIdle = this.services.clock.after(
      this.isRaised ? this.config.idle_logout : FORGET_AFTER_MS,
      this.parts.wentIdle,
    );
  }

  leave(): void {
    if (this.isRaised) void this.parts.audit.note({ ...this.caller, operation: "logout", status: "done" });
    this.isRaised = false;
    this.cancelIdle();
  }
}
