import * as z from "zod";
import { type Notice, SEVERITIES } from "../base/events.ts";
import type { Values } from "../store/saved.ts";
import type { Outbox, StoredEvent } from "./outbox.ts";

const MAX_EVENTS_PER_RANK = 100;
const EVENTS_AT_ONCE = 200;

/** For events that have no severity. One that ends a state has the rank of the one that began it, and can't pass it. */
const IMPLIED_SEVERITY: Partial<Record<Notice["event"], string>> = {
  "estop.engaged": "critical",
  "estop.released": "critical",
  "interlock.tripped": "high",
  "output.failed": "high",
  "output.interrupted": "high",
  "device.lost": "high",
  "device.restored": "high",
  "approval.requested": "medium",
};

/** From 0 for low to 3 for critical. */
export function rankOf({ event, severity = IMPLIED_SEVERITY[event] }: Pick<Notice, "event" | "severity">): number {
  return Math.max(0, SEVERITIES.map(String).indexOf(severity ?? ""));
}

/**
 * Looks past the event that a notifier's cursor is at, so that later ones can go before it or with it. Those of one
 * rank always go in order, so one `seq` a rank tells which have been sent.
 */
export class Backlog {
  private lanes = emptyLanes();

  constructor(
    private readonly key: string,
    private readonly outbox: Outbox,
    private readonly saved: Values,
  ) {}

  /** Word of a gap isn't in the outbox, so it can't have gone ahead. */
  isSent(event: StoredEvent): boolean {
    return event.event !== "events.dropped" && event.seq <= (this.sentThrough[rankOf(event)] ?? 0);
  }

  /** `events` are the first that waited of their ranks, and in order within each. */
  markSentAhead(events: readonly StoredEvent[]): void {
    if (events.length === 0) return;
    const through = [...this.sentThrough];
    for (const event of events) through[rankOf(event)] = event.seq;
    this.saved.set(this.key, through);
  }

  /** The highest rank that has more waiting than was read. What stands behind those may be news. */
  get overflowingRank(): number {
    return this.lanes.findLast(({ events }) => events.length >= MAX_EVENTS_PER_RANK)?.rank ?? 0;
  }

  /** For when other events are wanted than before. */
  forget(): void {
    this.lanes = emptyLanes();
  }

  /** The first unsent events of each rank after `seq`, oldest first. */
  async after(seq: number, isWanted: (event: StoredEvent) => boolean): Promise<StoredEvent[]> {
    const { lanes } = this;
    const waits = (event: StoredEvent) => isWanted(event) && !this.isSent(event);
    for (const lane of lanes) {
      lane.events = lane.events.filter((event) => event.seq > seq && waits(event));
      lane.readThrough = Math.max(lane.readThrough, seq);
    }
    for (;;) {
      const open = lanes.filter(({ events }) => events.length < MAX_EVENTS_PER_RANK);
      const read = await this.outbox.after(Math.min(...open.map((lane) => lane.readThrough)), EVENTS_AT_ONCE);
      if (read.length === 0) return lanes.flatMap(({ events }) => events).sort((a, b) => a.seq - b.seq);
      for (const event of read) {
        for (const lane of open) {
          if (event.seq <= lane.readThrough || lane.events.length >= MAX_EVENTS_PER_RANK) continue;
          lane.readThrough = event.seq;
          if (lane.rank === rankOf(event) && waits(event)) lane.events.push(event);
        }
      }
    }
  }

  private get sentThrough(): number[] {
    return this.saved.get(this.key, z.array(z.number())) ?? SEVERITIES.map(() => 0);
  }
}

function emptyLanes(): { rank: number; readThrough: number; events: StoredEvent[] }[] {
  return SEVERITIES.map((_, rank) => ({ rank, readThrough: 0, events: [] }));
}
