import { constants, Database, type Statement as Prepared } from "bun:sqlite";
import { closeSync, existsSync, mkdirSync, openSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Failure, systemCode } from "../base/errors.ts";
import { MEMORY_MIGRATIONS, MIGRATIONS } from "./migrations.ts";
import type { Outcome, Schema, Statement } from "./protocol.ts";

const SCHEMAS = { state: MIGRATIONS, memory: MEMORY_MIGRATIONS };

/** A checkpoint copies each page once, however often it has changed, so rare ones spare the card. */
const LOG_PAGES = 4000;

export function openDatabase(path: string, schema: Schema = "state"): Database {
  if (isEmpty(path)) throw Object.assign(new Error("the file has been emptied"), { code: "SQLITE_CORRUPT" });
  if (existsSync(path)) refuseNewer(path, schema);
  else {
    if (schema === "memory") mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    closeSync(openSync(path, "a", 0o600));
  }
  const database = new Database(path, { strict: true });
  try {
    // A commit writes each page that it touches in full. A file keeps the size that it was made with.
    if (schema === "state") database.run("PRAGMA page_size = 2048");
    // With anything less than FULL, a power cut loses rows that were acknowledged.
    database.run("PRAGMA busy_timeout = 1000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    database.run("PRAGMA cache_size = -512; PRAGMA temp_store = MEMORY");
    database.run(`PRAGMA wal_autocheckpoint = ${LOG_PAGES}; PRAGMA journal_size_limit = ${LOG_PAGES * 4096}`);
    migrate(database, schema);
    return database;
  } catch (error) {
    database.close();
    if (isEmpty(path)) rmSync(path);
    throw error;
  }
}

/** SQLite takes an empty file for a new one. None is left behind here, so one that is found has lost its contents. */
function isEmpty(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.size === 0;
}

export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(?:CORRUPT|NOTADB)/.test(systemCode(error) ?? "");
}

/** For a full or read-only disk, on which the latches and holds from before must still be read. */
export function openToRead(path: string): Database {
  // With no log beside it, SQLite would have to make files even to read, unless it is told that nothing can change.
  const hasLog = (statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ?? 0) > 0;
  const address = `file:${encodeURIComponent(path)}?${hasLog ? "readonly_shm" : "immutable"}=1`;
  return new Database(address, constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI);
}

function versionOf(database: Database): number {
  return database.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;
}

/** Looks through a read-only connection, so that a newer file is left as it is. */
export function refuseNewer(path: string, schema: Schema): void {
  using database = new Database(path, { readonly: true });
  // A backup may hold the file for a moment, and a start without it would lose manual and every latch.
  database.run("PRAGMA busy_timeout = 4000");
  const version = versionOf(database);
  if (version <= SCHEMAS[schema].length) return;
  throw new Failure(
    "newer_data",
    `${path} is from a newer hermes-edge (data version ${version}; this one knows up to ${SCHEMAS[schema].length}). ` +
      "Upgrade hermes-edge, or move the file away.",
  );
}

/** In one transaction. */
export function runAll(open: Database, statements: readonly Statement[]): Outcome {
  // `query` keeps 20 statements. Each that it drops holds memory, unknown to the collector, until a collection comes.
  using finalizer = new DisposableStack();
  const prepared = new Map<string, Prepared>();
  const run = ([sql, ...values]: Statement) =>
    prepared.getOrInsertComputed(sql, () => finalizer.use(open.prepare(sql))).all(...values);
  const changes = () => open.query<{ total: number }, []>("SELECT total_changes() AS total").get()?.total;
  const before = changes();
  const results = open.transaction(() => statements.map(run))();
  return { rows: results.at(-1) ?? [], changed: changes() !== before };
}

export function migrate(database: Database, schema: Schema): void {
  const from = versionOf(database);
  for (const [index, sql] of SCHEMAS[schema].entries()) {
    if (index >= from) database.transaction(() => database.run(`${sql}; PRAGMA user_version = ${index + 1}`))();
  }
}
