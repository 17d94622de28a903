import * as z from "zod";
import { localStamp } from "../base/calendar.ts";
import { isoTime } from "../base/clock.ts";
import { messageOf } from "../base/errors.ts";
import type { Notice } from "../base/events.ts";
import { type Action, operation } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { boundsOf, stretchFields } from "../plant/history/operations.ts";
import type { Statement } from "../store/protocol.ts";
import type { Rows, Saved } from "../store/saved.ts";
import type { Store } from "../store/store.ts";
import type { Alarms } from "./alarms/alarms.ts";

const MAX_ROWS = 50_000;
const PRUNE_EVERY = 1000;
/** How many alarms a reply in words names. */
const MAX_NAMED = 6;

/** A job that timed out may have landed, so what reaches up to the table's last row is left out. */
const ADD = `INSERT INTO alarm_log (time, alarm, event) SELECT value ->> 0, value ->> 1, value ->> 2 FROM json_each(?1)
  WHERE key > coalesce((SELECT max(key) FROM json_each(?1)
    WHERE value = (SELECT json_array(time, alarm, event) FROM alarm_log ORDER BY id DESC LIMIT 1)), -1) ORDER BY key`;
/** The alarms with the most rows give way, so that one which chatters can't push out the others' past. A mark stays. */
const OLDEST = `SELECT id FROM (SELECT id, row_number() OVER (PARTITION BY alarm ORDER BY id DESC) AS nth FROM alarm_log)
  ORDER BY nth DESC, id LIMIT max(0, (SELECT count(*) FROM alarm_log) - ${MAX_ROWS})`;
const PRUNE: Statement[] = [
  [`UPDATE alarm_log SET event = 'cut' WHERE (SELECT max(id) FROM alarm_log) > ${MAX_ROWS} AND id IN (${OLDEST})`],
  [
    "DELETE FROM alarm_log WHERE event = 'cut' AND id NOT IN (SELECT max(id) FROM alarm_log WHERE event = 'cut' GROUP BY alarm)",
  ],
];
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
  private readonly unsaved: [time: number, alarm: string, event: string][] = [];
  private sincePruning = 0;

  constructor(
    private readonly store: Store,
    private readonly saved: Saved,
    private readonly services: Services,
  ) {}

  /** It goes into the transaction of its event, if that `isStored`, and else to the disk within the minute. */
  add({ event, alarm }: Notice, isStored: boolean): void {
    if (!alarm || (event !== "alarm.raised" && event !== "alarm.cleared")) return;
    if (this.unsaved.length < MAX_ROWS)
      this.unsaved.push([this.services.clock.now(), alarm, event.slice("alarm.".length)]);
    this.saved[isStored ? "owe" : "oweSoon"]("journal", () => this.rows());
  }

  rename(from: string, to: string): void {
    this.settled()
      .then(() => this.store.run([["UPDATE alarm_log SET alarm = ? WHERE alarm = ?", to, from]]))
      .catch((error) => this.services.log.warn("journal.lost", { alarm: to, error: messageOf(error) }));
  }

  /** Undefined unless the oldest of one of them have been dropped. */
  async cutBeforeMs(alarms: readonly string[]): Promise<number | undefined> {
    const sql =
      "SELECT max(time) AS time FROM alarm_log WHERE event = 'cut' AND alarm IN (SELECT value FROM json_each(?))";
    return (await this.store.run<{ time: number | null }>([[sql, JSON.stringify(alarms)]]))[0]?.time ?? undefined;
  }

  /** Whether the alarm was active then. */
  async wasActive(alarm: string, wallMs: number): Promise<boolean> {
    await this.settled();
    const sql = "SELECT event FROM alarm_log WHERE alarm = ? AND time <= ? ORDER BY id DESC LIMIT 1";
    return (await this.store.run<{ event: string }>([[sql, alarm, wallMs]]))[0]?.event === "raised";
  }

  /** Of one alarm or of all, the most frequent first. */
  async occurrences(alarm: string | undefined, fromMs: number, toMs: number): Promise<Occurrences[]> {
    await this.settled();
    return await this.store.run([[OCCURRENCES, alarm ?? null, fromMs, toMs]]);
  }

  /** The latest first. */
  async changes(alarms: readonly string[], { fromMs, toMs }: { fromMs: number; toMs: number }, limit: number) {
    await this.settled();
    const sql = `SELECT time, alarm, event FROM alarm_log
      WHERE time >= ? AND time < ? AND event != 'cut' AND alarm IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ?`;
    return await this.store.run<{ time: number; alarm: string; event: "raised" | "cleared" }>([
      [sql, fromMs, toMs, JSON.stringify(alarms), limit],
    ]);
  }

  private settled(): Promise<unknown> {
    if (this.unsaved.length > 0) this.saved.hurry();
    return this.saved.settled();
  }

  private rows(): Rows {
    const count = this.unsaved.length;
    const ended = (problem: string | undefined) => {
      if (problem !== undefined) return;
      this.unsaved.splice(0, count);
      this.sincePruning += count;
      if (this.sincePruning < PRUNE_EVERY) return;
      this.sincePruning = 0;
      this.store.run(PRUNE).catch(() => {});
    };
    return { statements: [[ADD, JSON.stringify(this.unsaved)]], ended };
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
        .slice(0, MAX_NAMED)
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
