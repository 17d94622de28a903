import * as z from "zod";
import { localStamp } from "../base/calendar.ts";
import { isoTime } from "../base/clock.ts";
import { messageOf } from "../base/errors.ts";
import { type Action, operation } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import type { StoredEvent } from "../outbox/outbox.ts";
import { boundsOf, stretchFields } from "../plant/history/operations.ts";
import type { Statement } from "../store/protocol.ts";
import type { Saved } from "../store/saved.ts";
import type { Store } from "../store/store.ts";
import type { Alarms } from "./alarms/alarms.ts";

const MAX_ROWS = 50_000;
const MAX_TOLD = 6;

const ADD = `INSERT INTO alarm_log (time, alarm, event)
  SELECT ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM events WHERE seq = ?)`;
/** A raise that no clear follows counts up to the end of the stretch. */
const OCCURRENCES = `
  SELECT alarm, sum(time >= ?2) AS times, max(time) AS lastMs, sum(min(ended, ?3) - max(time, ?2)) AS activeMs
  FROM (SELECT alarm, time, event, lead(time, 1, ?3) OVER (PARTITION BY alarm ORDER BY id) AS ended
    FROM alarm_log WHERE ?1 IS NULL OR alarm = ?1)
  WHERE event = 'raised' AND time < ?3 AND ended >= ?2 GROUP BY alarm ORDER BY times DESC, lastMs DESC`;

export interface Occurrences {
  alarm: string;
  times: number;
  lastMs: number;
  activeMs: number;
}

/** When each alarm raised and cleared. */
export class Journal {
  constructor(
    private readonly store: Store,
    private readonly saved: Saved,
    private readonly services: Services,
  ) {}

  /** They go into the event's transaction, and add nothing if that is run again. */
  rowsOf({ event, alarm, seq, time }: StoredEvent): Statement[] {
    if (!alarm || (event !== "alarm.raised" && event !== "alarm.cleared")) return [];
    return [
      [ADD, Date.parse(time), alarm, event.slice("alarm.".length), seq],
      ["DELETE FROM alarm_log WHERE id <= (SELECT max(id) FROM alarm_log) - ?", MAX_ROWS],
    ];
  }

  rename(from: string, to: string): void {
    this.saved
      .settled()
      .then(() => this.store.run([["UPDATE alarm_log SET alarm = ? WHERE alarm = ?", to, from]]))
      .catch((error) => this.services.log.warn("journal.lost", { alarm: to, error: messageOf(error) }));
  }

  /** Undefined unless the oldest have been dropped. */
  async cutBeforeMs(): Promise<number | undefined> {
    const [first] = await this.store.run<{ id: number; time: number }>([
      ["SELECT id, time FROM alarm_log ORDER BY id LIMIT 1"],
    ]);
    return first && first.id > 1 ? first.time : undefined;
  }

  /** Whether the alarm was active then. */
  async wasActive(alarm: string, wallMs: number): Promise<boolean> {
    await this.saved.settled();
    const sql = "SELECT event FROM alarm_log WHERE alarm = ? AND time <= ? ORDER BY id DESC LIMIT 1";
    return (await this.store.run<{ event: string }>([[sql, alarm, wallMs]]))[0]?.event === "raised";
  }

  /** Of one alarm or of all, the most frequent first. */
  async occurrences(alarm: string | undefined, fromMs: number, toMs: number): Promise<Occurrences[]> {
    await this.saved.settled();
    return await this.store.run([[OCCURRENCES, alarm ?? null, fromMs, toMs]]);
  }

  /** The latest first. */
  async changes(alarms: readonly string[], { fromMs, toMs }: { fromMs: number; toMs: number }, limit: number) {
    await this.saved.settled();
    const sql = `SELECT time, alarm, event FROM alarm_log
      WHERE time >= ? AND time < ? AND alarm IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ?`;
    return await this.store.run<{ time: number; alarm: string; event: "raised" | "cleared" }>([
      [sql, fromMs, toMs, JSON.stringify(alarms), limit],
    ]);
  }
}

export function journalTool(journal: Journal, alarms: Alarms, timezone: string | undefined, { clock, say }: Services) {
  return operation({
    name: "alarm_history",
    description: "Get which alarms were raised, how often, when last, and for how long.",
    input: z.strictObject({ alarm: z.string().max(200).optional(), ...stretchFields() }),
    role: "viewer",
    async run(given): Promise<Action> {
      const [fromMs, toMs] = boundsOf(given, clock.now(), timezone);
      const found = await journal.occurrences(
        given.alarm ? alarms.named(given.alarm).config.name : undefined,
        fromMs,
        toMs,
      );
      const at = (wallMs: number) => localStamp(wallMs, timezone);
      const lines = found
        .slice(0, MAX_TOLD)
        .map(({ alarm, times, lastMs, activeMs }) =>
          say.occurrences(alarm, times, at(lastMs), say.duration(activeMs / 1000)),
        );
      const message = say.alarmsInPast(say.range(at(fromMs), at(toMs - 1)), lines, found.length - lines.length);
      const result = found.map(({ alarm, times, lastMs, activeMs }) => ({
        alarm,
        times,
        last: isoTime(lastMs),
        active_s: Math.round(activeMs / 1000),
      }));
      return { tool: "alarm_history", arguments: given, status: "done", message, result };
    },
  });
}
