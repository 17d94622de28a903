import * as z from "zod";
import { isoTime } from "../base/clock.ts";
import { commandsOn, limitFlag } from "../base/command.ts";
import { Damper } from "../base/damper.ts";
import { Failure, messageOf } from "../base/errors.ts";
import { Emitter } from "../base/events.ts";
import { type Action, type Caller, operation, type Rollout, rolloutFor } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { listing, local } from "../base/style.ts";
import type { Saved } from "../store/saved.ts";
import type { Store } from "../store/store.ts";

export interface LogEntry {
  time: string;
  who: string;
  text: string;
}

const MAX_ENTRIES = 20_000;
const MAX_TEXT_CHARS = 2000;

/** What people, the agent, alarms and rules note down. */
export class Logbook {
  readonly added: Emitter<LogEntry>;
  /** By author: the notes of steps. */
  readonly routine: Damper<{ who: string; text: string }>;

  constructor(
    private readonly store: Store,
    private readonly saved: Saved,
    private readonly services: Services,
  ) {
    this.added = new Emitter(services.log);
    this.routine = new Damper(services.clock, ({ who, text }, skipped) => this.keep(who, text, skipped));
  }

  /** Durable on return; throws otherwise. */
  async add(who: string, text: string): Promise<LogEntry> {
    const { clock, redact, say } = this.services;
    if (text.length > MAX_TEXT_CHARS) throw new Failure("too_large", say.tooLong(MAX_TEXT_CHARS));
    const entry = { time: isoTime(clock.now()), who, text: redact(text) };
    await this.saved.offer([
      ["INSERT INTO logbook (time, who, text) VALUES (?, ?, ?)", entry.time, who, entry.text],
      ["DELETE FROM logbook WHERE id <= last_insert_rowid() - ?", MAX_ENTRIES],
    ]);
    this.added.emit(entry);
    return entry;
  }

  /** For a step, which never waits for the disk. */
  note(who: string, text: string): void {
    if (this.routine.admit(who, who, { who, text })) this.keep(who, text, 0);
  }

  /** The latest entries, oldest first. */
  async list(limit: number, sinceMs = 0): Promise<LogEntry[]> {
    this.routine.releaseAll();
    await this.saved.settled();
    const select = "SELECT time, who, text FROM logbook WHERE time >= ? ORDER BY id DESC LIMIT ?";
    return (await this.store.run<LogEntry>([[select, isoTime(sinceMs), limit]])).reverse();
  }

  private keep(who: string, text: string, skipped: number): void {
    const end = skipped > 0 ? ` ${this.services.say.standsFor(skipped)}` : "";
    this.add(who, text.slice(0, MAX_TEXT_CHARS - end.length) + end).catch((error) =>
      this.services.log.warn("logbook.lost", { who, text, error: messageOf(error) }),
    );
  }
}

const note = () => z.strictObject({ text: z.string().trim().min(1) });

function authorOf({ who, run }: Caller): string {
  return run === undefined ? who : `agent for ${who}`;
}

const command = commandsOn<{ logbook: Logbook }>("records");

export const logbookCommands = [
  command({
    name: "log-add",
    summary: "Note something in the logbook",
    operands: "TEXT…",
    examples: ['log add "Changed the filter of rack 3"'],
    input: note,
    role: "operator",
    risk: "low",
    run: ({ text }, { logbook }, { caller }) => logbook.add(authorOf(caller), text),
    returns: "`{time, who, text}`",
    print: () => "Noted.",
  }),
  command({
    name: "log-list",
    summary: "Show the logbook's latest entries",
    flags: limitFlag(),
    examples: ["log list --limit 50"],
    input: () => z.strictObject({ limit: z.int().min(1).max(1000).default(20) }),
    role: "viewer",
    run: ({ limit }, { logbook }) => logbook.list(limit),
    returns: "The latest entries, oldest first",
    print: (entries, paint) =>
      listing("The logbook is empty.", ["TIME", "WHO", "NOTE"], paint, entries, ({ time, who, text }) => ({
        cells: [local(time), who, text],
      })),
  }),
];

/** A note moves nothing in the plant, so nobody confirms it. Under `shadow` the agent has no effects at all. */
export function logbookTool(logbook: Logbook, rollout: Rollout, { say }: Services) {
  return operation({
    name: "log_add",
    description: "Note a text in the logbook.",
    input: note(),
    role: "operator",
    risk: "low",
    async run(given, { caller }): Promise<Action> {
      const action = { tool: "log_add", arguments: given };
      if (rolloutFor(caller, rollout) === "shadow")
        return { ...action, status: "shadowed", message: say.shadowed(say.noting(given.text)) };
      await logbook.add(authorOf(caller), given.text);
      return { ...action, status: "done", message: say.done(say.noting(given.text)) };
    },
  });
}
