import { Database } from "bun:sqlite";
import { Failure, failed } from "../base/errors.ts";
import { migrate, runAll } from "../store/database.ts";
import type { Disk } from "../store/disk.ts";
import { asidePaths, isRead, type Reply, type Schema, type StoreRequest } from "../store/protocol.ts";
import type { SimulatedProcess } from "./process.ts";

const WRITE_MS = 4;

/** Making the tables and preparing their statements takes longer than a whole history, so they are used again. */
const spare: Record<Schema, Database[]> = { state: [], memory: [] };

function emptyDatabase(schema: Schema): Database {
  const used = spare[schema].pop();
  if (used) return used;
  const database = new Database(":memory:", { strict: true });
  migrate(database, schema);
  database.run("SAVEPOINT empty");
  return database;
}

/** A disk in memory, with the real SQL on real SQLite. A write takes time, so a crash can come in the middle of it. */
export class SimulatedDisk {
  /** A `full` disk still takes a write over what is there. */
  condition: "good" | "full" | "read_only" = "good";
  /** What the next job finds of `state.db`: nothing to salvage, or no way to read it. */
  damage: "corrupt" | "unreadable" | undefined;
  readonly files = new Map<string, string>();
  private readonly databases = new Map<Schema, Database>();

  constructor(private readonly writeMs = WRITE_MS) {}

  /** The disk as one life of the daemon has it. What that hasn't written by its death is lost. */
  mount(process: SimulatedProcess): Disk {
    const later = <T>(work: () => T): Promise<T> =>
      new Promise((resolve) => process.after(this.writeMs, () => resolve(0))).then(work);
    const write = (path: string, text: string, needsRoom: boolean) =>
      later(() => {
        if (this.condition === "read_only" || (this.condition === "full" && needsRoom))
          throw new Error(`the disk is ${this.condition}`);
        this.files.set(path, text);
      });
    return {
      clock: process,
      connect: () => ({ exchange: (job) => later(() => this.answer(job)), close() {} }),
      exists: (path) => this.files.has(path),
      read: (path) => this.files.get(path),
      replace: (path, text) => write(path, text, true),
      overwrite: (path, text) => write(path, text, !this.files.has(path)),
    };
  }

  /** Its `state.db`, if there is one. */
  get state(): Database | undefined {
    return this.databases.get("state");
  }

  /** Takes the place of its `state.db`. */
  replaceState(database: Database): void {
    this.discard("state");
    this.databases.set("state", database);
  }

  [Symbol.dispose](): void {
    for (const schema of this.databases.keys()) this.discard(schema);
  }

  private answer(job: StoreRequest): Reply {
    if ("close" in job) return { ok: true, result: { rows: [], changed: false } };
    const { path, schema, statements } = job;
    const refusal = (why: string) => failed(new Failure("store_failed", `${path}: ${why}.`));
    const writes = !statements.every(isRead);
    if (schema === "state" && this.damage === "corrupt" && this.condition === "good") {
      const [setAside = ""] = asidePaths(path);
      this.damage = undefined;
      this.discard(schema);
      this.files.set(setAside, "");
      return { ...(writes ? refusal("it is corrupt") : this.answer(job)), setAside };
    }
    if (schema === "state" && this.damage) return refusal(`it is ${this.damage}`);
    if (writes && this.condition !== "good") return refusal(`the disk is ${this.condition}`);
    if (schema === "state") this.files.set(path, "");
    try {
      return { ok: true, result: runAll(this.databases.getOrInsertComputed(schema, emptyDatabase), statements) };
    } catch (error) {
      return failed(error);
    }
  }

  private discard(schema: Schema): void {
    const database = this.databases.get(schema);
    if (!database) return;
    this.databases.delete(schema);
    // One that came from a backup has no way back to empty.
    if (!database.inTransaction) {
      database.close();
      return;
    }
    database.run("ROLLBACK TO empty");
    spare[schema].push(database);
  }
}
