import { HOUR_MS } from "../../base/calendar.ts";
import type { Cutoffs } from "../../store/ages.ts";
import type { Statement } from "../../store/protocol.ts";
import type { Store } from "../../store/store.ts";
import type { HistorySettings } from "./config.ts";
import type { Rollup, Sample } from "./track.ts";

/** With three floats, and its share of a page that isn't full. */
const ROW_BYTES = 72;
/** Of the size cap. */
const SHARES = { fine: 0.55, hourly: 0.35, samples: 0.1 };
/** Keeps a job short. It is more than an hour adds at any step. */
const MAX_PRUNED_AT_ONCE = 480;

/** A job's rows reach the main thread in one piece. */
const ROWS_PER_PAGE = 2000;

const NAMES = "INSERT OR IGNORE INTO history_points (name) SELECT value ->> 0 FROM json_each(?)";
const POINT = "(SELECT id FROM history_points WHERE name = ?1)";

const ADD_FINE = `
  INSERT INTO rollups
  SELECT 0, ?1, id, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6
  FROM (SELECT value FROM json_each(?2)) JOIN history_points ON name = value ->> 0 WHERE true ORDER BY id
  ON CONFLICT DO UPDATE SET
    min_at = iif(excluded.min < min, excluded.min_at, min_at), min = min(min, excluded.min),
    max_at = iif(excluded.max > max, excluded.max_at, max_at), max = max(max, excluded.max),
    mean = (mean * seconds + excluded.mean * excluded.seconds) / (seconds + excluded.seconds),
    seconds = seconds + excluded.seconds`;
/** One point's steps of an hour, found by their keys. To sort all points' steps would take megabytes. */
const STEPS = `rollup_times AS t CROSS JOIN rollups AS r
  ON t.hourly = 0 AND t.time >= ?1 AND t.time < ?1 + 3600 AND (r.hourly, r.time, r.point) = (0, t.time, p.id)`;
const ADD_HOURLY = `
  INSERT OR REPLACE INTO rollups
  SELECT 1, ?1, p.id, min(min), sum(mean * seconds) / sum(seconds), max(max), sum(seconds),
    (SELECT r.time - ?1 + min_at FROM ${STEPS} ORDER BY min, r.time LIMIT 1),
    (SELECT r.time - ?1 + max_at FROM ${STEPS} ORDER BY max DESC, r.time LIMIT 1)
  FROM history_points AS p CROSS JOIN ${STEPS} GROUP BY p.id`;
const COUNT = `
  INSERT OR REPLACE INTO rollup_times SELECT ?1, ?2, count(*) FROM rollups WHERE hourly = ?1 AND time = ?2`;
const UNROLLED = `
  SELECT DISTINCT time - time % 3600 AS hour FROM rollup_times WHERE hourly = 0 AND hour < ?
    AND hour NOT IN (SELECT time FROM rollup_times WHERE hourly = 1) ORDER BY hour DESC LIMIT 4`;
const LAST_TO_PRUNE = `
  SELECT max(time) FROM (
    SELECT time FROM (SELECT time, sum(rows) OVER (ORDER BY time DESC) AS kept FROM rollup_times WHERE hourly = ?1)
    WHERE time < ?2 OR kept > ?3 ORDER BY time LIMIT ${MAX_PRUNED_AT_ONCE})`;
const FINE_SECONDS = `
  SELECT total(seconds) AS seconds FROM rollups WHERE hourly = 0 AND time >= ?2 AND time < ?2 + 3600 AND point = ${POINT}`;
const READ = `
  SELECT r.time * 1000 AS time, min, mean, max, seconds, (r.time + min_at) * 1000 AS min_at, (r.time + max_at) * 1000 AS max_at
  FROM rollup_times AS t CROSS JOIN rollups AS r ON (r.hourly, r.time, r.point) = (t.hourly, t.time, ${POINT})
  WHERE t.hourly = ?2 AND t.time >= ?3 AND t.time < ?4 AND t.time - t.time % 3600 NOT IN (SELECT value FROM json_each(?5))
  ORDER BY t.time LIMIT ${ROWS_PER_PAGE}`;

export type NamedSample = [point: string, ...Sample];

function adding(samples: readonly NamedSample[]): Statement[] {
  const insert = `INSERT INTO samples (point, time, value)
    SELECT id, value ->> 1, value ->> 2 FROM (SELECT value FROM json_each(?)) JOIN history_points ON name = value ->> 0`;
  const rows = JSON.stringify(samples);
  return samples.length > 0
    ? [
        [NAMES, rows],
        [insert, rows],
      ]
    : [];
}

/** One point's step. `id` orders the points within it, and `min_at` and `max_at` are seconds into it. */
export type NamedRollup = Omit<Rollup, "time" | "seconds"> & { point: string; timeS: number; id: number };

/**
 * History on disk. Roll-ups are keyed by time first, so that a minute's rows fill a few pages at the end.
 * Keyed by point, they would touch a page each, and write thirty times as much. Their times are in seconds.
 */
export class Archive {
  constructor(
    private readonly store: Store,
    /** For a step's rows, which can share a transaction with what else is written each minute. */
    private readonly commit = (statements: Statement[]): Promise<unknown> => store.run(statements),
  ) {}

  /** The samples share its write. */
  async add(
    timeMs: number,
    rollups: readonly (readonly [string, Rollup])[],
    samples: readonly NamedSample[] = [],
  ): Promise<void> {
    const time = timeMs / 1000;
    const offset = (wallMs: number) => Math.floor(wallMs / 1000) - time;
    const rows = JSON.stringify(
      rollups.map(([name, { min, mean, max, seconds, min_at, max_at }]) => [
        name,
        min,
        mean,
        max,
        Math.round(seconds) || seconds,
        offset(min_at),
        offset(max_at),
      ]),
    );
    // After a clock was set back, an hour that is already rolled up can get more.
    const reopen: Statement = ["DELETE FROM rollup_times WHERE hourly = 1 AND time = ?", time - (time % 3600)];
    await this.commit([[NAMES, rows], [ADD_FINE, time, rows], [COUNT, 0, time], reopen, ...adding(samples)]);
  }

  async addSamples(samples: readonly NamedSample[]): Promise<void> {
    await this.store.run(adding(samples));
  }

  /** Moves what is kept under each old name to the new one, beside whatever that has already. */
  async rename(renames: readonly (readonly [from: string, to: string])[]): Promise<void> {
    const rows = await this.store.run<{ id: number; name: string }>([["SELECT id, name FROM history_points"]]);
    const ids = new Map(rows.map(({ id, name }) => [name, id]));
    for (const [from, to] of renames) {
      const [old, young] = [ids.get(from), ids.get(to)];
      if (old === undefined) continue;
      const merging: Statement[] =
        young === undefined
          ? []
          : [
              ["UPDATE OR REPLACE rollups SET point = ? WHERE point = ?", old, young],
              ["UPDATE samples SET point = ? WHERE point = ?", old, young],
              ["DELETE FROM history_points WHERE id = ?", young],
            ];
      await this.store.run([...merging, ["UPDATE history_points SET name = ? WHERE id = ?", to, old]]);
    }
  }

  /** Rolls up the hours that have ended, and drops what is too old or too much. */
  async tidy(nowMs: number, { keep, keep_hourly, max_mb }: HistorySettings, ages: Cutoffs): Promise<void> {
    const hours = await this.store.run<{ hour: number }>([[UNROLLED, (nowMs - (nowMs % HOUR_MS)) / 1000]]);
    for (const { hour } of hours)
      await this.store.run([
        [ADD_HOURLY, hour],
        [COUNT, 1, hour],
      ]);
    const maxRows = (share: number) => Math.floor((max_mb * 2 ** 20 * share) / ROW_BYTES);
    const prune = (hourly: number, keepMs: number, share: number): Statement[] =>
      ["rollups", "rollup_times"].map((table) => [
        `DELETE FROM ${table} WHERE hourly = ?1 AND time <= (${LAST_TO_PRUNE})`,
        hourly,
        ages.cutoff(keepMs) / 1000,
        maxRows(share),
      ]);
    const oldSamples = "SELECT id FROM (SELECT id, time FROM samples ORDER BY id LIMIT 10000) WHERE time < ?";
    await this.store.run([
      ...prune(0, keep, SHARES.fine),
      ...prune(1, keep_hourly, SHARES.hourly),
      ["DELETE FROM samples WHERE id <= (SELECT max(id) FROM samples) - ?", maxRows(SHARES.samples)],
      [`DELETE FROM samples WHERE id IN (${oldSamples})`, ages.cutoff(keep_hourly)],
    ]);
  }

  /** Hours serve where nothing finer is kept, and with `coarse` wherever a whole one fits. */
  async rollups(point: string, fromMs: number, toMs: number, coarse: boolean): Promise<Rollup[]> {
    const read = async (hourly: number, from: number, without: readonly Rollup[]) => {
      const skipped = JSON.stringify(without.map(({ time }) => time / 1000));
      const rows: Rollup[] = [];
      for (;;) {
        const next = (rows.at(-1)?.time ?? from - 1) + 1;
        const page = await this.store.run<Rollup>([[READ, point, hourly, next / 1000, toMs / 1000, skipped]]);
        rows.push(...page);
        if (page.length < ROWS_PER_PAGE) return rows;
      }
    };
    const fineFromMs = await this.fineFromMs();
    const all = await read(1, fromMs - (fromMs % HOUR_MS), []);
    // The hour in which the steps begin may have had none before them, as on a new box.
    const border = all.find(({ time }) => time < fineFromMs && fineFromMs < time + HOUR_MS);
    const [steps] = border
      ? await this.store.run<{ seconds: number }>([[FINE_SECONDS, point, border.time / 1000]])
      : [];
    const isGone = (hour: Rollup) =>
      hour.time < fineFromMs && (hour !== border || hour.seconds > (steps?.seconds ?? 0) + 1);
    const isWhole = ({ time }: Rollup) => time >= fromMs && time + HOUR_MS <= toMs;
    const hours = all.filter((hour) => (fromMs < fineFromMs && isGone(hour)) || (coarse && isWhole(hour)));
    return hours.concat(await read(0, fromMs, hours));
  }

  /** Before this time, only hourly figures are left. */
  async fineFromMs(): Promise<number> {
    const [oldest] = await this.store.run<{ time: number | null }>([
      ["SELECT min(time) * 1000 AS time FROM rollup_times WHERE hourly = 0"],
    ]);
    return oldest?.time ?? Infinity;
  }

  /** The steps of all points in order, after one row and before a time. */
  stepsAfter({ timeS, id }: Pick<NamedRollup, "timeS" | "id">, beforeS: number, limit: number): Promise<NamedRollup[]> {
    const select = `SELECT name AS point, time AS timeS, id, min, mean, max, min_at, max_at FROM rollups CROSS JOIN history_points ON id = rollups.point
      WHERE hourly = 0 AND (time, rollups.point) > (?, ?) AND time < ? ORDER BY time, rollups.point LIMIT ?`;
    return this.store.run([[select, timeS, id, beforeS, limit]]);
  }

  async samples(point: string, fromMs: number, toMs: number, limit: number): Promise<Sample[]> {
    const select = `SELECT time, value FROM samples WHERE point = ${POINT} AND time >= ?2 AND time < ?3 ORDER BY time LIMIT ?4`;
    const rows = await this.store.run<{ time: number; value: number | null }>([[select, point, fromMs, toMs, limit]]);
    return rows.map(({ time, value }) => [time, value]);
  }
}
