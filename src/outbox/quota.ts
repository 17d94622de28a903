import * as z from "zod";
import { DAY_MS } from "../base/calendar.ts";
import type { Clock } from "../base/clock.ts";
import type { Values } from "../store/saved.ts";

/** This share of a day's messages is spread evenly over the day, so that no part of it is silent. */
const PACED_SHARE = 0.4;
/** By rank, from low to critical: the share of the limit that it must leave for those above it. */
const KEPT_SHARES = [0.3, 0.22, 0.14, 0];

/** `slots` has, by notifier, the last slot in which it sent. */
const usage = z.object({ day: z.number(), used: z.number(), slots: z.record(z.string(), z.number()) });

/** ntfy counts from midnight UTC, and so do we. */
export function untilNextDayMs(wallMs: number): number {
  return DAY_MS - (wallMs % DAY_MS);
}

/**
 * Spends a service's daily limit so that it lasts. The day is cut into slots, and each notifier has one message a slot
 * whatever happens. The rest may be sent at any time, but each rank leaves some to the ranks above it.
 */
export class DailyQuota {
  private readonly slotsPerDay: number;

  constructor(
    /** `key` is where the count is saved. It is one count for all of the `notifiers`. */
    private readonly share: { key: string; limit: number; notifiers: number },
    private readonly saved: Values,
    private readonly clock: Clock,
  ) {
    this.slotsPerDay = Math.max(1, Math.floor((share.limit * PACED_SHARE) / share.notifiers));
  }

  get limit(): number {
    return this.share.limit;
  }

  get day(): number {
    return Math.floor(this.clock.now() / DAY_MS);
  }

  get untilNextSlotMs(): number {
    return Math.max(1, Math.ceil(((this.slot + 1) * DAY_MS) / this.slotsPerDay - (this.clock.now() % DAY_MS)));
  }

  /** How many messages of this rank may go now, besides the slot's own. */
  spare(rank: number): number {
    const { limit, notifiers } = this.share;
    const paced = (this.slotsPerDay - this.slot) * notifiers;
    return limit - this.today.used - paced - Math.ceil(limit * (KEPT_SHARES[rank] ?? 0));
  }

  allows(notifier: string, rank: number): boolean {
    return this.today.slots[notifier] !== this.slot || this.spare(rank) > 0;
  }

  spend(notifier: string): void {
    const { day, used, slots } = this.today;
    this.saved.set(this.share.key, { day, used: used + 1, slots: { ...slots, [notifier]: this.slot } });
  }

  private get slot(): number {
    return Math.floor(((this.clock.now() % DAY_MS) * this.slotsPerDay) / DAY_MS);
  }

  private get today(): z.output<typeof usage> {
    const counted = this.saved.get(this.share.key, usage);
    return counted?.day === this.day ? counted : { day: this.day, used: 0, slots: {} };
  }
}
