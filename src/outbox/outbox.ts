import * as z from "zod";
import { isoTime } from "../base/clock.ts";
import { commandsOn, limitFlag } from "../base/command.ts";
import { Damper } from "../base/damper.ts";
import { Emitter, type Notice } from "../base/events.ts";
import { shownTo } from "../base/privacy.ts";
import type { Services } from "../base/services.ts";
import { listing, local } from "../base/style.ts";
import { clip } from "../base/text.ts";
import type { Statement } from "../store/protocol.ts";
import type { Rows, Saved, Values } from "../store/saved.ts";
import type { Store } from "../store/store.ts";

export type StoredEvent = Notice & { seq: number; time: string };

/** Beyond the `latest`, routine events go, so that a night of them can't push out a page that is still to be sent. */
const KEPT = { latest: 20_000, all: 25_000, pruneEvery: 100 };
/** Events wait in memory for the disk. While it fails, they are forwarded from there. */
const MAX_UNSAVED = { failing: 2000, working: 50_000 };
export const CURSOR_PREFIX = "cursor:";
const DROPPED_KEY = "outbox:dropped";
/** In a file that a full disk can take: numbers have been given that `state.db` doesn't have. */
const AHEAD_KEY = "outbox:ahead";
const PRUNE_ROUTINE = `DELETE FROM events WHERE seq <= (SELECT seq FROM events ORDER BY seq DESC LIMIT 1 OFFSET ?)
  AND (event ->> 'event' = 'output.set' OR event ->> 'quiet' IS NOT NULL)`;
const PRUNE =
  "DELETE FROM events WHERE seq <= (SELECT seq FROM events ORDER BY seq DESC LIMIT 1 OFFSET ?) RETURNING seq";
const MAX_MESSAGE_CHARS = 8000;

export function isRoutine({ event, quiet }: Notice): boolean {
  return event === "output.set" || quiet !== undefined;
}

export function insertOf(event: StoredEvent): Statement {
  return ["INSERT OR IGNORE INTO events VALUES (?, ?)", event.seq, JSON.stringify(event)];
}

/** These come as often as automation acts. */
const OF_OUTPUTS: readonly Notice["event"][] = ["output.set", "output.shadowed", "output.failed", "interlock.tripped"];

/** Whose ration an event comes out of, and among which events it keeps its order. Undefined if it is always stored. */
function rationOf({ event, quiet, alarm, point }: Notice): { subject: string; source: string } | undefined {
  const isOfNoisyAlarm = alarm !== undefined && (quiet === "chatter" || quiet === "shelved");
  const isState = event === "alarm.raised" || event === "alarm.cleared";
  if (isOfNoisyAlarm && isState) return { subject: `alarm ${alarm}`, source: "state" };
  if (isOfNoisyAlarm) return { subject: `${event} ${alarm}`, source: event };
  return OF_OUTPUTS.includes(event) ? { subject: `point ${point}`, source: event } : undefined;
}

export interface OutboxParts {
  store: Store;
  saved: Saved;
  latch: Values;
}

/** Every event, stored once and in order. Each consumer goes through them at its own pace, with a cursor. */
export class Outbox {
  readonly added: Emitter<void>;
  /** How many events were just dropped, before they could be saved. */
  readonly lost: Emitter<number>;
  /** Why the last events couldn't be saved. A nearly full disk may still take smaller writes. */
  problem: string | undefined;
  readonly routine: Damper<{ notice: Notice; wallMs: number }>;
  private unsaved: StoredEvent[] = [];
  lastSeq: number;
  private readonly store: Store;
  private readonly saved: Saved;
  private sincePruning = Infinity;
  private countedThrough = 0;

  constructor(
    private readonly parts: OutboxParts,
    private readonly services: Services,
  ) {
    this.store = parts.store;
    this.saved = parts.saved;
    this.added = new Emitter(services.log);
    this.lost = new Emitter(services.log);
    this.routine = new Damper(services.clock, ({ notice, wallMs }, skipped) =>
      this.keep({ ...notice, skipped: skipped || undefined }, wallMs),
    );
    // If the last number can't be read, one from the clock lies beyond any that was given.
    this.lastSeq = services.clock.now();
  }

  /** `isLost` if the site has run before, and its `state.db` is gone. */
  async load(isWanted: () => boolean, isLost: boolean): Promise<void> {
    const [row] = await this.store.run<{ seq: number | null }>([["SELECT max(seq) AS seq FROM events"]]);
    // A cursor is ahead of the table if events were forwarded from memory, and then lost with it.
    const cursors = this.saved.names(CURSOR_PREFIX).map((consumer) => this.cursor(consumer));
    const isBehind = isLost || this.store.replacements > 0 || this.parts.latch.get(AHEAD_KEY, z.boolean());
    if (isWanted()) this.lastSeq = Math.max(isBehind ? this.lastSeq : 0, row?.seq ?? 0, ...cursors);
  }

  /** Gives false if it is held back, as one of a great many from its source. */
  add(notice: Notice): boolean {
    const wallMs = this.services.clock.now();
    const ration = rationOf(notice);
    if (ration && !this.routine.admit(ration.subject, ration.source, { notice, wallMs })) return false;
    // What was held back of its alarm or its point happened first.
    if (!ration && notice.alarm) this.routine.release(`alarm ${notice.alarm}`);
    if (!ration && notice.point) this.routine.release(`point ${notice.point}`);
    this.keep(notice, wallMs);
    return true;
  }

  private keep(notice: Notice, wallMs: number): void {
    const { log, redact } = this.services;
    const { event, ...fields } = notice;
    log.info(event, event === "run.finished" ? { run: fields.run } : fields);
    const message = clip(redact(notice.message), MAX_MESSAGE_CHARS);
    this.unsaved.push({ ...notice, message, seq: ++this.lastSeq, time: isoTime(wallMs) });
    this.trim();
    this.saved.owe("events", () => this.rows());
    this.added.emit();
  }

  /** The last event that was dropped though it wasn't routine. A consumer before it may have missed something. */
  get droppedThrough(): number {
    return this.saved.get(DROPPED_KEY, z.number()) ?? 0;
  }

  /** The next events after `seq`. They are durable first, unless the disk fails. */
  async after(seq: number, limit: number): Promise<StoredEvent[]> {
    if (seq >= this.lastSeq) return [];
    await this.flush().catch(() => {});
    const waiting = this.unsaved.filter((event) => event.seq > seq);
    if (waiting[0]?.seq === seq + 1) return waiting.slice(0, limit);
    const select = "SELECT event FROM events WHERE seq > ? ORDER BY seq LIMIT ?";
    const rows = await this.store.run<{ event: string }>([[select, seq, limit]]).catch((error) => {
      if (waiting.length === 0) throw error;
      return [];
    });
    return rows.length > 0 ? rows.map(({ event }) => JSON.parse(event)) : waiting.slice(0, limit);
  }

  async latest(limit: number): Promise<StoredEvent[]> {
    await this.flush().catch(() => {});
    const rows = await this.store.run<{ event: string }>([
      ["SELECT event FROM events ORDER BY seq DESC LIMIT ?", limit],
    ]);
    return [...rows.reverse().map(({ event }) => JSON.parse(event)), ...this.unsaved].slice(-limit);
  }

  /** A new consumer starts with what comes next. */
  cursor(consumer: string): number {
    const seq = this.saved.get(CURSOR_PREFIX + consumer, z.number());
    if (seq === undefined) this.advance(consumer, this.lastSeq);
    return seq ?? this.lastSeq;
  }

  advance(consumer: string, seq: number | undefined): void {
    this.saved.set(CURSOR_PREFIX + consumer, seq);
  }

  /** Makes these the only consumers of their kind. A new one gets every event from now on. */
  keepCursors(kind: string, names: readonly string[]): void {
    for (const name of this.saved.names(CURSOR_PREFIX + kind))
      if (!names.includes(name)) this.advance(kind + name, undefined);
    for (const name of names) this.cursor(kind + name);
  }

  flush(): Promise<void> {
    return this.saved.flush();
  }

  /** What the disk doesn't take now counts as lost. It stays owed, so that no last write saves a change without its event. */
  async close(): Promise<void> {
    await this.saved.close().catch(() => {
      const count = this.unsaved.filter(({ seq }) => seq > this.countedThrough).length;
      this.countedThrough = this.lastSeq;
      if (count > 0) this.lose(count);
    });
  }

  private lose(count: number): void {
    this.services.log.error("events.lost", { count, error: this.problem });
    this.lost.emit(count);
  }

  private trim(): void {
    const most = this.problem ? MAX_UNSAVED.failing : MAX_UNSAVED.working;
    if (this.unsaved.length <= most) return;
    // A tenth at a time, so that each event of a storm doesn't cost a search.
    const count = this.unsaved.length - most * 0.9;
    const byWorth = [...this.unsaved.filter(isRoutine), ...this.unsaved.filter((event) => !isRoutine(event))];
    const dropped = new Set(byWorth.slice(0, count));
    this.unsaved = this.unsaved.filter((event) => !dropped.has(event));
    this.lose(count);
    this.noteDropped([...dropped].findLast((event) => !isRoutine(event))?.seq);
  }

  private noteDropped(seq = 0): void {
    if (seq > this.droppedThrough) this.saved.set(DROPPED_KEY, seq);
  }

  private rows(): Rows {
    const { lastSeq } = this;
    const statements = this.unsaved.map(insertOf);
    const ended = (problem: string | undefined) => {
      const { length } = this.unsaved;
      this.problem = problem;
      this.parts.latch.set(AHEAD_KEY, problem === undefined ? undefined : true);
      if (problem !== undefined) return this.trim();
      this.unsaved = this.unsaved.filter(({ seq }) => seq > lastSeq);
      this.sincePruning += length - this.unsaved.length;
      if (this.sincePruning >= KEPT.pruneEvery) this.prune().catch(() => {});
    };
    return { statements, ended };
  }

  private async prune(): Promise<void> {
    this.sincePruning = 0;
    const dropped = await this.store.run<{ seq: number }>([
      [PRUNE_ROUTINE, KEPT.latest],
      [PRUNE, KEPT.all],
    ]);
    this.noteDropped(dropped.reduce((last, { seq }) => Math.max(last, seq), 0));
  }
}

const command = commandsOn<{ outbox: Outbox }>("records");

export const outboxCommands = [
  command({
    name: "events",
    summary: "Show the latest events",
    flags: limitFlag(),
    examples: ["events --limit 50"],
    input: () => z.strictObject({ limit: z.int().min(1).max(1000).default(20) }),
    role: "viewer",
    async run({ limit }, { outbox }, { caller }) {
      outbox.routine.releaseAll();
      return (await outbox.latest(limit)).map((event) => shownTo(caller, event));
    },
    returns: "The latest [events](events.md), oldest first",
    print: (events, paint) =>
      listing("No events yet.", ["TIME", "EVENT", ""], paint, events, ({ time, event, message, quiet }) => ({
        cells: [local(time), quiet ? `${event} (${quiet})` : event, clip(message, 160)],
      })),
  }),
];
