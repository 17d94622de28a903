import * as z from "zod";
import { type Cancel, type Clock, isoTime } from "../base/clock.ts";
import { messageOf } from "../base/errors.ts";
import { parseJson } from "../base/text.ts";
import { atMost } from "../base/waiting.ts";
import { Batcher } from "./batcher.ts";
import type { Statement } from "./protocol.ts";
import type { Store } from "./store.ts";

const RETRY_MS = 5000;
const MINUTE_MS = 60_000;
/** History writes just after each full minute too. It comes first, and takes this write along. */
const PAST_MINUTE_MS = 20;
/** A latch file that hangs keeps events from going out no longer than this. */
const FIRST_WAIT_MS = 2000;

/** A stretch of time that a restart doesn't end. Only the wall clock runs through one. */
export const savedSpan = z.object({ untilWallMs: z.number(), forMs: z.number() });
export type SavedTimer = z.output<typeof savedSpan>;

export function spanOf(forMs: number, nowMs: number): SavedTimer {
  return { untilWallMs: nowMs + forMs, forMs };
}

/** A clock that is unset or was put back can't make it longer than it was. */
export function leftOf({ untilWallMs, forMs }: SavedTimer, nowMs: number): number {
  return Math.min(forMs, Math.max(0, untilWallMs - nowMs));
}

/** State by key, in memory alone. */
export class Values {
  /** Why the last write to the disk failed. */
  problem: string | undefined;

  constructor(protected readonly values = new Map<string, unknown>()) {}

  get<T>(key: string, schema: z.ZodType<T>): T | undefined {
    return this.values.has(key) ? schema.safeParse(this.values.get(key)).data : undefined;
  }

  /** What follows the prefix, for each key that has it. */
  names(prefix: string): string[] {
    return [...this.values.keys()].filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  }

  /** Undefined removes it. */
  set(key: string, value: unknown): void {
    if (value === undefined) this.values.delete(key);
    else this.values.set(key, value);
  }

  /** For what changes all the time: a power cut may lose the last minute of it. `latest` gives it anew for that write. */
  setSoon(key: string, value: unknown, _latest?: () => unknown): void {
    this.set(key, value);
  }

  /** Has what waits for the minute's write go now. */
  hurry(): void {}

  /** What is kept under the new key already stays. */
  rename(from: string, to: string): void {
    if (!this.values.has(from)) return;
    if (!this.values.has(to)) this.set(to, this.values.get(from));
    this.set(from, undefined);
  }

  copy(): Values {
    return new Values(new Map(this.values));
  }
}

/** State that outlasts a restart. It is used from memory, so a broken disk stops nothing, and is written behind. */
export abstract class WriteBehind extends Values {
  /** What must reach the disk before it. */
  readonly first: WriteBehind[] = [];
  /** The keys that have changed. Undefined while the disk has all, or is being given it. */
  private dirty: Set<string> | undefined;
  private readonly batcher = new Batcher<void>(() => this.write());
  /** The write that has yet to begin. */
  private next: Promise<void> | undefined;
  private cancelRetry: Cancel | undefined;
  private soon: { keys: Map<string, (() => unknown) | undefined>; cancel: Cancel } | undefined;
  private recovery: PromiseWithResolvers<void> | undefined;

  constructor(protected readonly clock: Clock) {
    super();
  }

  /** A write that fails is tried again. */
  override set(key: string, value: unknown): void {
    if (!this.soon?.keys.delete(key) && Bun.deepEquals(value, this.values.get(key))) return;
    super.set(key, value);
    this.markDirty([key]);
  }

  override setSoon(key: string, value: unknown, latest?: () => unknown): void {
    if (!this.soon?.keys.has(key) && Bun.deepEquals(value, this.values.get(key))) return;
    super.set(key, value);
    this.writeSoon().set(key, latest);
  }

  override hurry(): void {
    const { soon } = this;
    for (const other of this.first) other.hurry();
    if (!soon) return;
    this.soon = undefined;
    soon.cancel();
    for (const [key, latest] of soon.keys) if (latest) this.values.set(key, latest());
    this.markDirty(soon.keys.keys());
  }

  /** For a new file. */
  rewrite(): void {
    this.markDirty(this.values.keys());
  }

  /** All that was set is durable on return; throws otherwise. */
  flush(): Promise<void> {
    this.next ??= this.batcher.add();
    return this.next;
  }

  /** Resolves when the writes so far have ended, well or not. It starts none. */
  settled(): Promise<unknown> {
    return this.batcher.settled();
  }

  /** Resolves when all that was set is durable, however long the disk fails. */
  eventually(): Promise<void> {
    return this.flush().catch(() => {
      this.recovery ??= Promise.withResolvers();
      return this.recovery.promise;
    });
  }

  /** Waits for the disk. For a change that is in force whatever the disk says. */
  whyUnsaved(): Promise<string | undefined> {
    return this.flush().then(() => undefined, messageOf);
  }

  close(): Promise<void> {
    this.hurry();
    return this.flush().finally(() => this.stopRetrying());
  }

  /** Makes these keys durable, as they are at the call. */
  protected abstract writeOut(keys: readonly string[]): Promise<unknown>;

  /** Gives the keys for that write. */
  protected writeSoon(): Map<string, unknown> {
    const waitMs = () => MINUTE_MS - (this.clock.now() % MINUTE_MS) + PAST_MINUTE_MS;
    this.soon ??= { keys: new Map(), cancel: this.clock.after(waitMs(), () => this.hurry()) };
    return this.soon.keys;
  }

  protected awaitFirst(): Promise<unknown> {
    return atMost(this.clock, FIRST_WAIT_MS, Promise.allSettled(this.first.map((other) => other.flush())));
  }

  protected markDirty(keys: Iterable<string>): void {
    this.dirty ??= new Set();
    for (const key of keys) this.dirty.add(key);
    if (!this.next) this.flush().catch(() => {});
  }

  /** The one retry of a failing disk. */
  protected retryLater(keys: ReadonlySet<string> = new Set()): void {
    this.dirty = new Set(keys).union(this.dirty ?? keys);
    this.cancelRetry ??= this.clock.after(RETRY_MS, () => this.flush().catch(() => {}));
  }

  private stopRetrying(): void {
    this.cancelRetry?.();
    this.cancelRetry = undefined;
  }

  private async write(): Promise<void> {
    const { dirty } = this;
    this.next = undefined;
    if (!dirty) return;
    this.dirty = undefined;
    this.stopRetrying();
    try {
      await this.writeOut([...dirty]);
      this.problem = undefined;
      this.recovery?.resolve();
      this.recovery = undefined;
    } catch (error) {
      this.problem = messageOf(error);
      this.retryLater(dirty);
      throw error;
    }
  }
}

/** Rows of another table, as they are when a transaction begins. They may be written twice. */
export interface Rows {
  statements: Statement[];
  /** Called when they are durable, or with the reason why they aren't. */
  ended?(problem: string | undefined): void;
}

/**
 * The state that is kept in `state.db`. All that changes in one turn of the event loop goes into one transaction,
 * with the events that tell of it, so a crash never keeps one without the other.
 */
export class Saved extends WriteBehind {
  isLoaded = false;
  private readonly owed = new Map<string, () => Rows>();
  private offered: Statement[] = [];

  constructor(
    private readonly store: Store,
    clock: Clock,
  ) {
    super(clock);
  }

  /** `isWanted` is asked when the rows are in: once the site runs without them, they would only confuse it. */
  async load(isWanted: () => boolean): Promise<void> {
    const rows = await this.store.run<{ key: string; value: string }>([["SELECT key, value FROM saved"]]);
    if (!isWanted()) return;
    for (const { key, value } of rows) this.values.set(key, parseJson(value));
    this.isLoaded = true;
  }

  /** Adds rows to this turn's transaction, and to each one after it until the disk has them. Later ones of the same name take their place. */
  owe(name: string, rows: () => Rows): void {
    this.owed.set(name, rows);
    this.markDirty([]);
  }

  /** The same for the next transaction that there is, within the minute. */
  oweSoon(name: string, rows: () => Rows): void {
    this.owed.set(name, rows);
    this.writeSoon();
  }

  /** Adds statements to this turn's transaction alone. Durable on return; throws otherwise. */
  offer(statements: readonly Statement[]): Promise<void> {
    this.offered.push(...statements);
    this.markDirty([]);
    return this.flush();
  }

  protected async writeOut(keys: readonly string[]): Promise<void> {
    const statementOf = (key: string): Statement =>
      this.values.has(key)
        ? ["INSERT OR REPLACE INTO saved VALUES (?, ?)", key, JSON.stringify(this.values.get(key))]
        : ["DELETE FROM saved WHERE key = ?", key];
    const owed = [...this.owed];
    const rows = owed.map(([, take]) => take());
    const statements = [...keys.map(statementOf), ...this.offered, ...rows.flatMap((one) => one.statements)];
    this.owed.clear();
    this.offered = [];
    await this.awaitFirst();
    try {
      if (statements.length > 0) await this.store.run(statements, "audit");
    } catch (error) {
      for (const [name, take] of owed) this.owed.getOrInsert(name, take);
      for (const { ended } of rows) ended?.(messageOf(error));
      throw error;
    }
    for (const { ended } of rows) ended?.(undefined);
  }
}

/** How many were lost, and when the first and the last of them were. */
interface Missing {
  count: number;
  from: string;
  to: string;
}

/** Counts what the disk didn't take, until the disk has taken a record of that. */
export class Gap extends WriteBehind {
  private missing: Missing | undefined;
  private underWay: Missing | undefined;
  private isClosed = false;

  constructor(
    clock: Clock,
    /** Durable on return; throws otherwise. */
    private readonly record: (missing: Missing) => Promise<void>,
  ) {
    super(clock);
  }

  get count(): number {
    return (this.underWay?.count ?? 0) + (this.missing?.count ?? 0);
  }

  /** With 0, nothing is missing, and `record` is still called until the disk takes it. */
  add(count: number): void {
    const time = isoTime(this.clock.now());
    this.missing = joined(this.missing, { count, from: time, to: time });
    if (!this.isClosed && !this.underWay) this.retryLater();
  }

  /** Tries once more. */
  override close(): Promise<void> {
    this.isClosed = true;
    return super.close().catch(() => {});
  }

  protected async writeOut(): Promise<void> {
    const told = this.missing;
    [this.underWay, this.missing] = [told, undefined];
    try {
      if (told) await this.record(told);
      if (this.missing) this.retryLater();
    } catch (error) {
      this.missing = joined(told, this.missing);
      throw error;
    } finally {
      this.underWay = undefined;
    }
  }
}

function joined(earlier: Missing | undefined, later: Missing | undefined): Missing | undefined {
  return earlier && later
    ? { count: earlier.count + later.count, from: earlier.from, to: later.to }
    : (earlier ?? later);
}
