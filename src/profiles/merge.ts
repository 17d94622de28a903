// What a restore doesn't take back: whatever would move the plant, let someone in again, or be told or done twice.

import type { Database } from "bun:sqlite";
import * as z from "zod";
import { ALARM_PREFIX, lockedAlarm } from "../automation/alarms/record.ts";
import { lockedRule } from "../automation/rules/rules.ts";
import { isoTime } from "../base/clock.ts";
import { Failure, orNothing } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import type { Caller } from "../base/operation.ts";
import { clip, isRecord, parseJson } from "../base/text.ts";
import { dropRevoked, REVOKED_KEY, revoke, revokedIn, TOKEN_PREFIX, tokensIn } from "../channels/http/tokens.ts";
import { SETPOINT_PREFIX } from "../drivers/virtual/device.ts";
import { CURSOR_PREFIX, insertOf } from "../outbox/outbox.ts";
import { adoptLockouts, MOVED_KEY } from "../runtime/lockouts.ts";
import { appending, HEAD, type Link } from "../safety/audit-chain.ts";
import { MANUAL_PREFIX } from "../safety/manual.ts";
import { RUNTIME, type StopView, stopOf } from "../safety/stop.ts";
import { CLOCK_KEY } from "../store/ages.ts";
import { runAll } from "../store/database.ts";
import type { Entries } from "../store/latch.ts";
import type { Statement } from "../store/protocol.ts";
import { Values } from "../store/saved.ts";
import { USED_PREFIX } from "../tasks/curator.ts";
import { endJob, type Job, rowsOf } from "../tasks/jobs/job.ts";
import { TASK_PREFIX } from "../tasks/tasks.ts";

/** The saved keys that go back to the backup's. All others say how things stand now, and stay the home's. */
const RESTORED = [SETPOINT_PREFIX, TOKEN_PREFIX, USED_PREFIX, CLOCK_KEY];
/** The records that only ever grow, by their keys. */
const CONTINUED = { audit: "id", events: "seq", alarm_log: "id" };
const MAX_MESSAGE_CHARS = 4000;

const anything = z.unknown();
const paused = z.looseObject({ paused: z.literal(true) });
const savedAlarm = z.looseObject({ flags: z.looseObject({ latched: z.boolean() }) });

/** The state of a home, or of a backup. */
export interface HomeState {
  hasRun: boolean;
  database: Database | undefined;
  lockouts: Entries | "missing" | "unreadable";
  stop: StopView | "unreadable" | undefined;
}

export interface RestoreContext {
  caller: Caller;
  backupTime: string;
  nowMs: number;
}

export interface Merged {
  lockouts: Entries;
  /** To be engaged. Without it, the home's file stays as it is. */
  stop: StopView | undefined;
  differences: string[];
}

/** Changes the backup's database, and only reads the home's. */
export function merge(home: HomeState, backup: HomeState & { database: Database }, context: RestoreContext): Merged {
  const { database } = backup;
  const ownSaved = orNothing(() => home.database && savedIn(home.database));
  const present = ownSaved && home.database;
  const before = ownSaved ?? new Values();
  const saved = savedIn(database);
  const [ownLocks, lockouts] = [lockoutsOf(home, before), lockoutsOf(backup, saved)];
  const wasRestored = hasRecord(present, "restore");
  const goesOn = present !== undefined && orNothing(() => continueRecords(present, database)) === true;
  const resets = goesOn && !areLost(home, ownSaved) ? dropResetLatches(ownLocks, lockouts) : [];
  const differences = [...resets, ...mergeLockouts(ownLocks, lockouts)];
  const stop = stopFor(home, backup, areLost(home, ownSaved) || areLost(backup, saved), context.nowMs);
  if (stop) differences.push(en.stopped(stop.who, stop.reason));
  else if (home.stop && !backup.stop) differences.push("The emergency stop stays engaged.");

  // A token that the home lacks was revoked, unless an earlier restore may have taken it.
  const isRevoked = (name: string) => goesOn && (!wasRestored || hasRecord(present, "token-revoke", name));
  differences.push(...mergeTokens(before, saved, lockouts, isRevoked), ...mergeSaved(before, saved, goesOn));
  if (!goesOn) forgetPresent(database, saved);
  if (goesOn) settleDeadLetters(database, present);
  differences.push(...abandonJobs(database, present, context.nowMs));
  saved.set(MOVED_KEY, true);
  runAll(database, [
    ["DELETE FROM saved"],
    ...saved.names("").map((key): Statement => {
      return ["INSERT INTO saved VALUES (?, ?)", key, JSON.stringify(saved.get(key, anything) ?? null)];
    }),
    ...recordsOf(database, present, differences, context),
  ]);
  const entries = lockouts.names("").map((key) => [key, lockouts.get(key, anything)]);
  return { lockouts: Object.fromEntries(entries), stop, differences };
}

function savedIn(database: Database): Values {
  const rows = database.query<{ key: string; value: string }, []>("SELECT key, value FROM saved").all();
  return new Values(new Map(rows.map(({ key, value }) => [key, parseJson(value)])));
}

function lastOf(database: Database | undefined, table: keyof typeof CONTINUED): number {
  const select = `SELECT max(${CONTINUED[table]}) AS last FROM ${table}`;
  return orNothing(() => database?.query<{ last: number | null }, []>(select).get()?.last) ?? 0;
}

/** Data version 4 and older have them in `state.db`, and they are moved out of `saved` here. */
function lockoutsOf({ lockouts }: HomeState, saved: Values): Values {
  const found = new Values(new Map(isRecord(lockouts) ? Object.entries(lockouts) : []));
  if (!isRecord(lockouts) || !saved.get(MOVED_KEY, anything))
    for (const key of adoptLockouts(found, saved)) saved.set(key, undefined);
  return found;
}

function areLost({ lockouts, hasRun }: HomeState, saved: Values | undefined): boolean {
  if (lockouts !== "missing") return lockouts === "unreadable";
  return hasRun && (!saved || saved.get(MOVED_KEY, anything) === true);
}

function stopFor(home: HomeState, backup: HomeState, isInDoubt: boolean, nowMs: number): StopView | undefined {
  if (home.stop) return undefined;
  if (typeof backup.stop === "object") return backup.stop;
  const reason = "the restore couldn't read all lock-outs. Check which points belong in manual";
  return isInDoubt || backup.stop ? stopOf(RUNTIME, reason, nowMs) : undefined;
}

/** A latch that came back would have its holds written, which moves the plant. */
function dropResetLatches(own: Values, lockouts: Values): string[] {
  return lockouts.names(ALARM_PREFIX).flatMap((name) => {
    const key = ALARM_PREFIX + name;
    const { latch, disabled } = lockouts.get(key, lockedAlarm) ?? {};
    if (!latch || own.get(key, lockedAlarm)?.latch) return [];
    lockouts.set(key, disabled ? { disabled } : undefined);
    return `${name} was reset since the backup, and stays so.`;
  });
}

/** What either has locked is locked. */
function mergeLockouts(own: Values, lockouts: Values): string[] {
  const [now, then] = [statesOf(own), statesOf(lockouts)];
  for (const key of own.names("").filter((one) => one !== REVOKED_KEY)) {
    const [mine, theirs] = [own.get(key, anything), lockouts.get(key, anything)];
    const { latch, disabled } = lockouts.get(key, lockedAlarm) ?? {};
    const both = isRecord(mine) && isRecord(theirs) && !key.startsWith(MANUAL_PREFIX);
    lockouts.set(
      key,
      both ? { ...theirs, ...mine, latch: mine.latch ?? latch, disabled: mine.disabled || disabled } : mine,
    );
  }
  revoke(revokedIn(own), lockouts);
  return [
    ...[...now.difference(then)].map((state) => `${state}, though the backup doesn't have that.`),
    ...[...then.difference(now)].map((state) => `${state}, as in the backup.`),
  ];
}

function statesOf(lockouts: Values): Set<string> {
  const states = lockouts.names("").flatMap((key) => {
    const { latch, disabled } = lockouts.get(key, lockedAlarm) ?? {};
    const kinds = [
      key.startsWith(MANUAL_PREFIX) && en.lockoutKinds.manual,
      latch && en.lockoutKinds.latched,
      lockouts.get(key, lockedRule)?.halted && en.lockoutKinds.halted,
      disabled && en.lockoutKinds.disabled,
      lockouts.get(key, paused) && "paused",
    ];
    return kinds.flatMap((kind) => (kind ? `${key.replace(/^\w+:/, "")} is ${kind}` : []));
  });
  return new Set(states);
}

/** If the home's records go on from the backup's, it is the same site at a later time. They are then all kept. */
function continueRecords(present: Database, database: Database): boolean {
  const goesOn = (table: "audit" | "events") => {
    const last = lastOf(database, table);
    const [own, backedUp] = [present, database].map((one) =>
      one.query(`SELECT * FROM ${table} WHERE ${CONTINUED[table]} = ?`).get(last),
    );
    return lastOf(present, table) >= last && (own === null || Bun.deepEquals(own, backedUp));
  };
  if (!goesOn("audit") || !goesOn("events")) return false;
  const take = (table: string, condition: string) => {
    using rows = present.prepare<Record<string, string | number | null>, []>(
      `SELECT * FROM ${table} WHERE ${condition}`,
    );
    using insert = database.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${rows.columnNames.map(() => "?")})`);
    for (const row of rows.iterate()) insert.run(...Object.values(row));
  };
  database.transaction(() => {
    for (const table of ["audit", "events", "alarm_log"] as const)
      take(table, `${CONTINUED[table]} > ${lastOf(database, table)}`);
    for (const table of ["audit_anchor", "audit_kept", "command_ids", "facts"]) {
      database.run(`DELETE FROM ${table}`);
      // The home may not have been opened since an upgrade.
      if (present.query("SELECT 1 FROM sqlite_schema WHERE name = ?").get(table)) take(table, "true");
    }
    database.run(
      "DELETE FROM audit WHERE id <= (SELECT id FROM audit_anchor) AND hash IS NOT NULL AND id NOT IN (SELECT id FROM audit_kept)",
    );
  })();
  return true;
}

function hasRecord(database: Database | undefined, operation: string, name: string | null = null): boolean {
  const select = `SELECT 1 FROM audit WHERE entry ->> 'operation' = ? AND entry ->> 'status' = 'done'
    AND entry ->> '$.arguments.name' IS ?`;
  return Boolean(orNothing(() => database?.query(select).get(operation, name)));
}

function mergeTokens(before: Values, saved: Values, lockouts: Values, isRevoked: (name: string) => boolean): string[] {
  const lackedBy = (other: Values, of: Values) => tokensIn(of).filter(({ key }) => !other.get(key, anything));
  const newer = lackedBy(saved, before);
  const gone = lackedBy(before, saved).flatMap(({ key, token }) => (isRevoked(token.name) ? key : []));
  revoke(gone, lockouts);
  return [
    ...dropRevoked(saved, lockouts).map((name) => `The token ${name} stays revoked.`),
    ...newer.map(({ token }) => `The token ${token.name} isn't in the backup, and no longer works.`),
  ];
}

function mergeSaved(before: Values, saved: Values, goesOn: boolean): string[] {
  const differences: string[] = [];
  const hasRun = before.names("").length > 0;
  for (const key of new Set([...before.names(""), ...saved.names("")])) {
    const [now, then] = [before.get(key, anything), saved.get(key, anything)];
    const name = key.replace(/^\w+:/, "");
    if (key.startsWith(SETPOINT_PREFIX) && hasRun && now !== then)
      differences.push(`${name} goes from ${now ?? "its initial value"} to ${then ?? "its initial value"}.`);
    if (goesOn && !RESTORED.some((prefix) => key.startsWith(prefix))) saved.set(key, now);
  }
  return differences;
}

/** Nothing is known of the time since. What was due, unsent or active then must not be made up for now. */
function forgetPresent(database: Database, saved: Values): void {
  database.run("DELETE FROM facts WHERE key LIKE ?", [`${TASK_PREFIX}%`]);
  for (const name of saved.names(CURSOR_PREFIX)) saved.set(CURSOR_PREFIX + name, lastOf(database, "events"));
  for (const name of saved.names(ALARM_PREFIX)) {
    const kept = saved.get(ALARM_PREFIX + name, savedAlarm);
    if (kept && !kept.flags.latched)
      saved.set(ALARM_PREFIX + name, {
        ...kept,
        flags: { ...kept.flags, abnormal: false },
        escalated: 0,
        progress: undefined,
      });
  }
}

/** One that was retried or cancelled since must not be offered for a second run. */
function settleDeadLetters(database: Database, present: Database | undefined): void {
  const dead = database.query<{ id: string }, []>("SELECT id FROM jobs WHERE shelf = 'dead'").all();
  const select = "SELECT job FROM jobs WHERE id = ?";
  for (const { id } of dead) {
    const since = orNothing(() => present?.query<{ job: string }, [string]>(select).get(id));
    if (since) runAll(database, rowsOf(JSON.parse(since.job), String));
    else if (since === null)
      database.run("UPDATE jobs SET shelf = 'ended', job = json_remove(job, '$.isDead') WHERE id = ?", [id]);
  }
}

/** A job that was open may have run since. One that is open now has lost the config that it began with. */
function abandonJobs(database: Database, present: Database | undefined, nowMs: number): string[] {
  const openIn = (one: Database | undefined) =>
    orNothing(() => one?.query<{ job: string }, []>("SELECT job FROM jobs WHERE shelf = 'open' ORDER BY seq").all()) ??
    [];
  const jobs = [...openIn(database), ...openIn(present)].map(({ job }): Job => JSON.parse(job));
  return [...new Map(jobs.map((job) => [job.job, job])).values()].map((job) => {
    const select = "SELECT job ->> 'status' AS status FROM jobs WHERE id = ? AND shelf != 'open'";
    const since = orNothing(() => present?.query<{ status: string }, [string]>(select).get(job.job)?.status);
    const fate = since
      ? `It had ended as ${since} since the backup.`
      : "Its steps may have been done since the backup.";
    endJob(job, new Failure("interrupted", `A restore found it open. ${fate}`), nowMs);
    runAll(database, rowsOf({ ...job, isDead: true, approval: undefined }, String));
    return `The job ${job.job} of ${job.task ?? "a plan"} was open, and is now a dead letter.`;
  });
}

/** The event's number comes from the clock, which lies beyond any that this box or another has given since the backup. */
function recordsOf(
  database: Database,
  present: Database | undefined,
  differences: readonly string[],
  { caller, backupTime, nowMs }: RestoreContext,
): Statement[] {
  const time = isoTime(nowMs);
  const message = clip(
    [`${caller.who} restored the backup of ${backupTime}.`, ...differences].join("\n"),
    MAX_MESSAGE_CHARS,
  );
  const seq = 1 + Math.max(nowMs, Date.parse(backupTime) || 0, lastOf(database, "events"), lastOf(present, "events"));
  const entry = JSON.stringify({ ...caller, operation: "restore", status: "done", message });
  const head = database.query<Link, []>(HEAD).get() ?? { id: 0, hash: "" };
  return [insertOf({ event: "state.restored", message, seq, time }), ...appending(head, [{ time, entry }]).statements];
}
