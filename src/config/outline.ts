// From the text of a YAML file to plain rows. The library can't be paused, and takes 200 times the text's size in
// memory. So the daemon has a long file parsed by a process of its own, and only takes in the rows.
import { deserialize, serialize } from "node:v8";
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Pair, visit } from "yaml";
import { Failure, messageOf } from "../base/errors.ts";
import { awaited, type Sliced } from "../base/slices.ts";
import { becomeSubordinate, OWN_COMMAND } from "../linux/process.ts";
import type { Environment } from "./home.ts";
import type { Problem } from "./problems.ts";
import { parseYaml, syntaxMessage } from "./syntax.ts";
import { checkTyping } from "./typing.ts";
import { Variables } from "./variables.ts";

/** A key or an item, after the one that holds it. A block or a list is empty here, and the deeper rows fill it. */
export type Row = [depth: number, key: string, line: number, value: unknown, typed?: string];

export interface Outline {
  /** Undefined when the text isn't YAML. */
  rows?: Iterable<Row>;
  problems: Problem[];
  warnings: Problem[];
}

export type Outliner = (file: string, source: string, variables: Variables) => Sliced<Outline>;

/** Up to this, parsing takes less time than starting a process holds up the thread. */
const SHORT_FILE_CHARS = 4096;
const ROWS_A_BATCH = 500;
const PARSE_TIMEOUT_MS = 300_000;
/** Measured on points that are written out in full, a line each. */
const PARSER_BYTES_PER_CHAR = 210;

/** What the other process takes for the longest of these texts. */
export function parserMemoryMb(texts: readonly string[]): number {
  return Math.ceil((Math.max(0, ...texts.map(({ length }) => length)) * PARSER_BYTES_PER_CHAR) / 2 ** 20);
}

export function outlineOf(file: string, source: string, variables: Variables): Outline {
  const lines = new LineCounter();
  const yaml = parseYaml(source, lines);
  const problems: Problem[] = [];
  const warnings: Problem[] = [];
  const noteIn = (list: Problem[]) => (offset: number, message: string) =>
    list.push({ file, line: lines.linePos(offset).line, message });
  const remarks = { complain: noteIn(problems), warn: noteIn(warnings) };
  for (const error of [...yaml.errors, ...yaml.warnings]) remarks.complain(error.pos[0], syntaxMessage(error, source));
  if (problems.length > 0 || !checkTyping(yaml, source, variables, remarks)) return { problems, warnings };
  try {
    return { rows: rowsOf(yaml, lines), problems, warnings };
  } catch {
    if (problems.length === 0) remarks.complain(0, "A << must name a block of keys.");
    return { problems, warnings };
  }
}

function rowsOf(yaml: Document, lines: LineCounter): Row[] {
  const anchors = new Map<string, unknown>();
  const targets = new Map<unknown, unknown>();
  visit(yaml, {
    Node(_, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  /** The block's own keys go before those that `<<` brings. */
  const pairsOf = (block: unknown): [string | undefined, Pair][] => {
    const map = targets.get(block) ?? block;
    if (isSeq(map)) return map.items.toReversed().flatMap(pairsOf);
    if (!isMap(map)) return [];
    const own = map.items.map((pair): [string | undefined, Pair] => [isScalar(pair.key) ? pair.key.source : "", pair]);
    return [...pairsOf(own.findLast(([key]) => key === "<<")?.[1].value), ...own];
  };
  const rows: Row[] = [];
  const add = (depth: number, key: string, line: number, value: unknown, given: unknown): void => {
    const node = targets.get(given) ?? given;
    if (typeof value !== "object" || value === null) {
      const typed = isScalar(node) && typeof value !== "string" ? node.source : undefined;
      rows.push(typed && typed !== String(value) ? [depth, key, line, value, typed] : [depth, key, line, value]);
      return;
    }
    rows.push([depth, key, line, Array.isArray(value) ? [] : {}]);
    const pairs = new Map(isMap(node) ? pairsOf(node) : []);
    for (const [inner, item] of Object.entries(value)) {
      const pair = pairs.get(inner);
      const marker = isSeq(node) ? node.items[Number(inner)] : pair?.key;
      const itsLine = isNode(marker) && marker.range ? lines.linePos(marker.range[0]).line : line;
      // `checkTyping` has refused that key.
      if (inner !== "__proto__") add(depth + 1, inner, itsLine, item, pair ? pair.value : marker);
    }
  };
  add(0, "", lines.linePos(0).line, yaml.toJS({ maxAliasCount: -1 }), yaml.contents);
  return rows;
}

export const outlineHere: Outliner = function* (file, source, variables) {
  yield;
  return outlineOf(file, source, variables);
};

interface Question {
  file: string;
  source: string;
  values: Environment;
}

interface Answer extends Omit<Outline, "rows"> {
  batches?: Uint8Array[];
  secrets: string[];
}

export const outlineApart: Outliner = function* (file, source, variables) {
  if (source.length <= SHORT_FILE_CHARS) return yield* outlineHere(file, source, variables);
  const answering = ask({ file, source, values: variables.values }).catch((error) => {
    throw new Failure("internal", `Can't read ${file}: ${messageOf(error)}.`);
  });
  const { batches, secrets, ...remarks } = yield* awaited(answering);
  variables.secrets.push(...new Set(secrets));
  return { ...remarks, rows: batches?.values().flatMap((batch): Row[] => deserialize(batch)) };
};

async function ask(question: Question): Promise<Answer> {
  const child = Bun.spawn([...OWN_COMMAND, "--yaml-process"], {
    cwd: "/",
    env: {},
    stdin: serialize(question),
    stderr: "ignore",
    timeout: PARSE_TIMEOUT_MS,
  });
  const [bytes, status] = await Promise.all([new Response(child.stdout).bytes(), child.exited]);
  if (status !== 0) throw new Error(`its parser ended with status ${status}, perhaps for lack of memory`);
  return deserialize(bytes);
}

/** The other process. */
export async function serveOutline(): Promise<never> {
  const output = becomeSubordinate();
  const { file, source, values }: Question = deserialize(await Bun.stdin.bytes());
  const variables = new Variables(values, undefined);
  const { rows, ...remarks } = outlineOf(file, source, variables);
  const batches = rows && [...Map.groupBy(rows, (_, at) => Math.floor(at / ROWS_A_BATCH)).values()].map(serialize);
  const answer: Answer = { ...remarks, batches, secrets: variables.secrets };
  await Bun.write(Bun.file(output), serialize(answer));
  process.exit(0);
}
