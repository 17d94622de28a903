import { isoTime } from "../base/clock.ts";
import { Damper } from "../base/damper.ts";
import { type ErrorCode, messageOf } from "../base/errors.ts";
import { Emitter } from "../base/events.ts";
import { type Caller, isAutomation, type Status } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import type { Value } from "../plant/point.ts";
import type { Store } from "../store/store.ts";
import { AuditChain } from "./audit-chain.ts";

export interface AuditEntry extends Caller {
  operation: string;
  /** `sending` stands before a write goes out. With no outcome after it, the process died in between. */
  status: Status | "sending";
  point?: string;
  previous?: Value | null;
  value?: Value;
  /** Those of anything but a write. */
  arguments?: Record<string, unknown>;
  /** The device already had the value, so nothing was sent. */
  unchanged?: true;
  override?: true;
  /** What refused it, or on what ground it went ahead. */
  check?: string;
  /** Of the claim that was written. */
  level?: string;
  code?: ErrorCode;
  message?: string;
  reason?: string;
  approval?: string;
  decided_by?: string;
  /** How many like it before it have no record of their own. */
  skipped?: number;
}

export type AuditRecord = AuditEntry & { id: number; time: string; hash: string | null };

export interface AuditFilter {
  limit: number;
  /** Ids. */
  after?: number;
  before?: number;
  status?: AuditEntry["status"];
  /** A record fits that has this text in any field, or is of one of the `points`. */
  text?: string;
  points?: readonly string[];
  fromMs?: number;
}

/** Any other refusal's check has the name of its code. */
const CHECKS: Partial<Record<ErrorCode, string>> = {
  stopped: "stop",
  forbidden: "role",
  invalid_arguments: "schema",
  invalid_value: "range",
  out_of_range: "range",
  held: "hold",
  budget_spent: "budget",
  denied: "confirmation",
  expired: "confirmation",
  changed: "confirmation",
};

const MAX_OWED = 1000;
const IS_WRITE = "entry ->> 'operation' = 'write' AND entry ->> 'unchanged' IS NULL";
const OF_POINTS = `entry ->> 'point' IN (SELECT value FROM json_each(?)) AND ${IS_WRITE}`;
const ARRIVED = "entry ->> 'status' IN ('done', 'unknown') OR entry ->> 'code' = 'not_verified'";

const OUTCOMES = ["done", "failed", "unknown"] as const;
/**
 * It spares each start a scan of the whole audit. No migration makes it, since a start waits only a moment for those,
 * and only a site with limits on its writes needs it.
 */
const BY_POINT = "CREATE INDEX IF NOT EXISTS audit_by_point ON audit (json_extract(entry, '$.point'))";

/** Each has a ration of its own, so that a rare writer or outcome never hides behind a busy one. */
function sourceOf({ who, operation, status }: AuditEntry): string {
  return `${who} ${operation} ${status}`;
}

/** The record of every effect and refusal. */
export class Audit {
  readonly chain: AuditChain;
  /** Each outcome, as it is noted. */
  readonly noted: Emitter<AuditEntry>;
  /** The disk didn't take a record. It gives how many only the log has now: none, if that one is owed. */
  readonly lost: Emitter<number>;
  /** Whether a restart needs this write's record to keep a limit. */
  isCounted: (entry: AuditEntry) => boolean = () => false;
  /** By point: what alarms, rules and interlocks do to it. */
  readonly routine: Damper<{ entry: AuditEntry; wallMs: number }>;
  private readonly owed: { entry: AuditEntry; wallMs: number }[] = [];

  constructor(
    private readonly store: Store,
    private readonly services: Services,
  ) {
    this.chain = new AuditChain(store);
    this.noted = new Emitter(services.log);
    this.lost = new Emitter(services.log);
    this.routine = new Damper(
      services.clock,
      ({ entry, wallMs }, skipped) => void this.keep({ ...entry, skipped: skipped || undefined }, wallMs, false),
    );
  }

  /** Durable on return; throws otherwise. */
  record(entry: AuditEntry): Promise<void> {
    const { point = "" } = entry;
    const isSpent = (status: AuditEntry["status"]) => this.routine.isSpent(point, sourceOf({ ...entry, status }));
    if (entry.status === "sending" && this.isRoutine(entry) && OUTCOMES.some(isSpent)) return Promise.resolve();
    if (this.isRoutine(entry)) this.routine.release(point);
    else this.routine.makeWay(point);
    return this.append(entry, this.services.clock.now());
  }

  /**
   * For what has already happened, and can't be refused any more. Never throws: the log takes what the disk won't.
   * With `isOwed`, such a record is kept until the disk does take it.
   */
  async note(entry: AuditEntry, isOwed = false): Promise<void> {
    const wallMs = this.services.clock.now();
    this.noted.emit(entry);
    const { point = "" } = entry;
    if (!this.isRoutine(entry)) this.routine.makeWay(point);
    else if (!this.routine.admit(point, sourceOf(entry), { entry, wallMs })) return;
    await this.keep(entry, wallMs, isOwed);
  }

  private isRoutine(entry: AuditEntry): boolean {
    const isClaims = isAutomation(entry) || entry.level === "interlock" || entry.check === "pulse";
    const isUnsent = entry.status === "refused" || (entry.status === "failed" && entry.code !== "not_verified");
    return entry.point !== undefined && isClaims && (isUnsent || !this.isCounted(entry));
  }

  private append(entry: AuditEntry, wallMs: number): Promise<void> {
    const check = entry.status === "refused" && entry.code ? (CHECKS[entry.code] ?? entry.code) : entry.check;
    return this.chain.append(isoTime(wallMs), JSON.stringify({ ...entry, check }));
  }

  private async keep(entry: AuditEntry, wallMs: number, isOwed: boolean): Promise<void> {
    const { who, operation, point, value, status, code, skipped } = entry;
    const fields = { who, operation, point, value, status, code, skipped };
    this.services.log.info("audit", fields);
    await this.append(entry, wallMs).catch((error) => {
      const isKept = isOwed && this.owed.length < MAX_OWED;
      if (isKept) this.owed.push({ entry, wallMs });
      else this.services.log.error("audit.lost", { ...fields, error: messageOf(error) });
      this.lost.emit(isKept ? 0 : 1);
    });
  }

  /** Records what is owed, with the times at which it happened. Throws while the disk still fails. */
  async catchUp(): Promise<void> {
    const owed = this.owed.splice(0);
    await Promise.all(owed.map(({ entry, wallMs }) => this.append(entry, wallMs))).catch((error) => {
      this.owed.unshift(...owed);
      throw error;
    });
  }

  /** When the latest writes to these points, `most` of each, reached their device or may have. The oldest come first. */
  sentWrites(points: readonly string[], most: number): Promise<{ point: string; wallMs: number }[]> {
    return this.latestWrites(points, most, ARRIVED);
  }

  /** For each of these points, the last write that may have reached its device. */
  async lastWrites(points: readonly string[]): Promise<{ point: string; value: Value; wallMs: number }[]> {
    const writes = await this.latestWrites(points, 1, `${ARRIVED} OR entry ->> 'status' = 'sending'`);
    return writes.map(({ point, wallMs, json }) => ({ point, wallMs, value: JSON.parse(json) }));
  }

  /** Whether writes to these points from just before that time may have been left out. */
  async skipsAt(wallMs: number, points: readonly string[]): Promise<boolean> {
    const sql = `SELECT * FROM audit WHERE time > ? AND entry ->> 'point' IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT 1`;
    const [next] = await this.records(sql, isoTime(wallMs), JSON.stringify(points));
    return Boolean(next?.skipped);
  }

  /** The last of these operations that took effect by then: on one of the points, or on none. */
  async lastBy(
    wallMs: number | undefined,
    operations: readonly string[],
    points: readonly string[],
    evenUnchanged = false,
  ): Promise<AuditRecord | undefined> {
    for (const point of points) this.routine.release(point);
    const sql = `SELECT * FROM audit WHERE time <= coalesce(?, time) AND entry ->> 'operation' IN (SELECT value FROM json_each(?))
      AND (entry ->> 'point' IS NULL OR entry ->> 'point' IN (SELECT value FROM json_each(?)))
      AND entry ->> 'status' = 'done' ${evenUnchanged ? "" : "AND entry ->> 'unchanged' IS NULL"} ORDER BY id DESC LIMIT 1`;
    return (
      await this.records(
        sql,
        wallMs === undefined ? null : isoTime(wallMs),
        JSON.stringify(operations),
        JSON.stringify(points),
      )
    )[0];
  }

  /** Those that may have reached the device, the latest first. */
  writesTo(
    points: readonly string[],
    { fromMs, toMs }: { fromMs: number; toMs: number },
    limit: number,
  ): Promise<AuditRecord[]> {
    const sql = `SELECT * FROM audit WHERE time >= ? AND time < ? AND ${OF_POINTS} AND (${ARRIVED}) ORDER BY id DESC LIMIT ?`;
    return this.records(sql, isoTime(fromMs), isoTime(toMs), JSON.stringify(points), limit);
  }

  /** The one from which on none has been dropped. */
  firstOfAll(): Promise<AuditRecord[]> {
    return this.records(
      "SELECT * FROM audit WHERE id > (SELECT iif(hash = '', 0, id) FROM audit_anchor) ORDER BY id LIMIT 1",
    );
  }

  /** The first from that time on. */
  acknowledgements(alarms: readonly string[], fromMs: number, limit: number): Promise<AuditRecord[]> {
    const sql = `SELECT * FROM audit WHERE time >= ? AND instr(entry, '"operation":"ack"') AND entry ->> 'status' = 'done'
      AND entry ->> '$.arguments.name' IN (SELECT value FROM json_each(?)) ORDER BY id LIMIT ?`;
    return this.records(sql, isoTime(fromMs), JSON.stringify(alarms), limit);
  }

  /** The latest that fit, or with `after` the first. Either way, the oldest comes first. */
  async page({
    limit,
    after,
    before,
    status,
    text = "",
    points = [],
    fromMs = 0,
  }: AuditFilter): Promise<AuditRecord[]> {
    // The cheap tests come first, so that few entries are parsed.
    const sql = `SELECT * FROM audit WHERE id > ?1 AND id < ?2 AND time >= ?3
      AND (?4 IS NULL OR instr(entry, ?4) AND entry ->> 'status' = ?4)
      AND (?5 = '' OR ?6 <> '[]' AND entry ->> 'point' IN (SELECT value FROM json_each(?6))
        OR instr(lower(entry), lower(?7)) AND EXISTS (SELECT 1 FROM json_tree(entry) WHERE instr(lower(atom), lower(?5))))
      ORDER BY id ${after === undefined ? "DESC" : ""} LIMIT ?8`;
    const bounds = [after ?? 0, before ?? Number.MAX_SAFE_INTEGER, isoTime(fromMs), status ?? null];
    const records = await this.records(
      sql,
      ...bounds,
      text,
      JSON.stringify(points),
      JSON.stringify(text).slice(1, -1),
      limit,
    );
    return after === undefined ? records.reverse() : records;
  }

  private async latestWrites(points: readonly string[], most: number, condition: string) {
    if (points.length === 0) return [];
    // On a disk that can't be written, the scan still serves.
    await Promise.all([this.chain.settled(), this.store.run([[BY_POINT]]).catch(() => {})]);
    const sql = `SELECT wanted.value AS point, round(unixepoch(time, 'subsec') * 1000) AS wallMs, coalesce(entry -> 'value', '0') AS json
      FROM json_each(?) AS wanted CROSS JOIN audit WHERE audit.id IN (
        SELECT id FROM audit WHERE json_extract(entry, '$.point') = wanted.value AND ${IS_WRITE} AND (${condition})
        ORDER BY id DESC LIMIT ?) ORDER BY audit.id`;
    return await this.store.run<{ point: string; wallMs: number; json: string }>([[sql, JSON.stringify(points), most]]);
  }

  private async records(sql: string, ...parameters: (string | number | null)[]): Promise<AuditRecord[]> {
    await this.chain.settled();
    const rows = await this.store.run<{ id: number; time: string; entry: string; hash: string | null }>([
      [sql, ...parameters],
    ]);
    return rows.map(({ id, time, entry, hash }) => ({ id, time, ...JSON.parse(entry), hash }));
  }
}
