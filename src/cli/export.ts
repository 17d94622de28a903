// Results that a shell writes out whole, a page at a time.
import type { Command } from "../base/command.ts";
import { csvLine } from "../base/csv.ts";
import { Failure } from "../base/errors.ts";
import { type CommandName, resultOf, type Session } from "../channels/session.ts";
import { COMMANDS } from "../runtime/commands.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

const ROWS_PER_PAGE = 500;

type Row = Record<string, unknown>;

async function rowsOf(name: CommandName, given: object, session: Session): Promise<Row[]> {
  const result: unknown = await resultOf(session.call(name, given));
  return Array.isArray(result) ? result : [];
}

/** Of a command that takes `after` and `limit`, and whose rows have an `id`. */
async function* pagesOf(name: CommandName, session: Session, given = {}): AsyncGenerator<Row[]> {
  for (let after: unknown = 0; ; ) {
    const page = await rowsOf(name, { ...given, after, limit: ROWS_PER_PAGE }, session);
    if (page.length === 0) return;
    yield page;
    after = page.at(-1)?.id;
  }
}

export async function exportCsv(
  { name, columns: columnsFor, isPaged }: NonNullable<Command["csv"]> & { name: CommandName },
  given: object,
  session: Session,
  { out, json, flags }: Invocation,
): Promise<Outcome> {
  if (json) throw new Failure("usage", "Give --csv or --json, not both.");
  const columns = columnsFor(given);
  const pages =
    isPaged && flags.limit === undefined ? pagesOf(name, session, given) : [await rowsOf(name, given, session)];
  // It goes with the first page, so that a refusal leaves no output.
  let heading = csvLine(columns);
  for await (const page of pages) {
    out.write(heading + page.map((row) => csvLine(columns.map((column) => row[column]))).join(""));
    heading = "";
    await out.flushed();
  }
  out.write(heading);
  return {};
}

export async function exportMemories(session: Session, invocation: Invocation): Promise<Outcome> {
  const all = [];
  for await (const page of pagesOf("memory-export", session)) {
    if (invocation.json) all.push(...page);
    tell(invocation, COMMANDS["memory-export"].print(page, invocation.paint, COMMANDS));
    await invocation.out.flushed();
  }
  return { result: all };
}
