import { dirname } from "node:path";
import type * as z from "zod";
import { atOnce, type Sliced } from "../base/slices.ts";
import { isRecord } from "../base/text.ts";
import { explain, shownKey } from "./explain.ts";
import { hasSecret } from "./fields.ts";
import { type Outline, outlineOf } from "./outline.ts";
import { invalidConfig, type Problem } from "./problems.ts";
import { Variables } from "./variables.ts";

export type Path = readonly PropertyKey[];
/** Reports a problem with one key of the block that is being read. */
export type Complain = (key: string, message: string) => void;

interface Place {
  document: ConfigDocument;
  path: Path;
}

/** A key or an item of the file. */
interface Entry {
  line: number;
  value: unknown;
  /** The characters of a number or a boolean, where they aren't the usual ones. */
  typed?: string;
  inner?: Map<string, Entry>;
}

/** Where the deepest existing key of a path stands, its entry, and how many keys after it are missing. */
interface Found extends Omit<Problem, "message"> {
  entry: Entry;
  missing: number;
}

const NAME = /^[\p{L}_][\p{L}\p{N}_-]{0,63}$/u;

/** A YAML file being checked. Each folder parses its own part, and all problems are gathered with their lines. */
export class ConfigDocument {
  private readonly sources = new Map<string, Place[]>();

  private constructor(
    private readonly file: string,
    private readonly top: Entry,
    readonly problems: Problem[],
    readonly warnings: Problem[],
  ) {}

  /** Throws when the text isn't YAML, since nothing more can be said of it then. */
  static of(file: string, source: string, variables = new Variables({}, undefined)): ConfigDocument {
    return atOnce(ConfigDocument.from(file, outlineOf(file, source, variables)));
  }

  static *from(file: string, { rows, problems, warnings }: Outline): Sliced<ConfigDocument> {
    /** The last entry at each depth. */
    const trail: Entry[] = [];
    for (const [depth, key, line, value, typed] of rows ?? []) {
      const entry = { line, value, typed };
      const holder = trail[depth - 1];
      trail[depth] = entry;
      if (!holder) continue;
      holder.inner = (holder.inner ?? new Map()).set(key, entry);
      Reflect.set(Object(holder.value), key, value);
      yield;
    }
    if (!trail[0]) throw invalidConfig(problems);
    return new ConfigDocument(file, trail[0], problems, warnings);
  }

  get root(): unknown {
    return this.top.value;
  }

  /** Frees the lines of a section that has been checked. Steps that are read later keep the document in memory. */
  forgetLines(section: string): void {
    this.top.inner?.delete(section);
    for (const path of this.sources.keys()) if (path.startsWith(`["${section}"`)) this.sources.delete(path);
  }

  /** What paths in it are relative to. */
  get folder(): string {
    return dirname(this.file);
  }

  /** Parses the part at `path`. An unknown key is reported, but doesn't keep the rest from being checked. */
  parse<T>(schema: z.ZodType<T>, given: unknown, path: Path): T | undefined {
    const attempt = (value: unknown) =>
      schema.safeParse(value, { error: (issue) => explain(issue, hasSecret(schema) ? "none" : "words") });
    let result = attempt(given);
    const retyped = wantingText(result.error?.issues ?? []);
    let known = given;
    for (const inner of retyped) known = this.retype(known, inner, [...path, ...inner]);
    if (retyped.length > 0) result = attempt(known);
    if (result.success) return result.data;
    for (const issue of result.error.issues) {
      const where = [...path, ...issue.path];
      if (issue.code !== "unrecognized_keys") {
        this.complain(where, issue.message);
        continue;
      }
      const messages = issue.message.split("\n");
      for (const [index, key] of issue.keys.entries()) {
        this.problems.push(this.problem(where, messages[index] ?? "has an unknown key", [...where, key]));
        known = without(known, [...issue.path, key]);
      }
    }
    return schema.safeParse(known).data;
  }

  /** The characters that YAML has taken for this number or boolean, as `004711` for 4711. Any other value stays as it is. */
  asTyped<Other>(path: Path, value: Other | number | boolean): Other | string {
    if (typeof value !== "number" && typeof value !== "boolean") return value;
    const entry = this.placesOf(path).find(({ entry, missing }) => missing === 0 && !entry.inner)?.entry;
    return (Object.is(entry?.value, value) && entry?.typed) || String(value);
  }

  /** In place, so that a reload and `describe` see the text too. */
  private retype(value: unknown, [key, ...rest]: Path, path: Path): unknown {
    if (key === undefined) return this.asTyped(path, value);
    if (typeof value === "object" && value !== null && Object.hasOwn(value, key))
      Reflect.set(value, key, this.retype(Reflect.get(value, key), rest, path));
    return value;
  }

  /** Takes over the problems of another file of the config. */
  include(other: ConfigDocument): void {
    this.problems.push(...other.problems);
    this.warnings.push(...other.warnings);
  }

  /** Reports the last key of `path` unless it can serve as a name. */
  checkName(path: Path): void {
    if (NAME.test(String(path.at(-1)))) return;
    this.complain(path, "isn't a usable name: start with a letter, and use at most 64 letters, digits, _ and -");
  }

  lineOf(path: Path): number {
    return this.find(path).line;
  }

  /** `message` follows the key's name: "must be a number". */
  complain(path: Path, message: string): void {
    this.problems.push(this.problem(path, message));
  }

  warn(path: Path, message: string): void {
    this.warnings.push(this.problem(path, message));
  }

  /** Says that the part at `path` was put together from other places, so that a problem gets the right file and line. */
  derive(path: Path, sources: readonly Place[]): void {
    this.sources.getOrInsert(JSON.stringify(path), []).push(...sources);
  }

  private problem(path: Path, message: string, at = path): Problem {
    const subject = path.length > 0 ? shownPath(path) : "The file";
    const [{ file, line } = this.find(at)] = this.placesOf(at);
    return { file, line, message: `${subject} ${message}${/[.?]$/.test(message) ? "" : "."}` };
  }

  /** All places that `path` may come from. The one that has the most of it is first. */
  private placesOf(path: Path): Found[] {
    const derived = path.flatMap((_, at) =>
      (this.sources.get(JSON.stringify(path.slice(0, at + 1))) ?? []).map((source) =>
        source.document.find([...source.path, ...path.slice(at + 1)]),
      ),
    );
    const own = this.find(path);
    const isAnywhere = own.missing < path.length - 1 || own.missing === 0;
    return [...(isAnywhere ? [own] : []), ...derived].sort((a, b) => a.missing - b.missing);
  }

  private find(path: Path): Found {
    let entry = this.top;
    let missing = path.length;
    for (const key of path) {
      const inner = entry.inner?.get(String(key));
      if (!inner) break;
      entry = inner;
      missing--;
    }
    return { file: this.file, line: entry.line, entry, missing };
  }
}

/** The places where a text was wanted, and YAML gave something else. */
function wantingText(issues: readonly z.core.$ZodIssue[]): Path[] {
  return issues.flatMap((issue) => {
    if (issue.code === "invalid_type") return issue.expected === "string" ? [issue.path] : [];
    if (issue.code !== "invalid_union" || issue.errors.flat().some(isOfWrongNumber)) return [];
    return issue.errors.flatMap(wantingText).map((path) => [...issue.path, ...path]);
  });
}

/** Where a number would do too, one that is out of range is no text. */
function isOfWrongNumber(issue: z.core.$ZodIssue): boolean {
  return issue.code === "invalid_type" ? issue.expected === "int" : "origin" in issue && issue.origin === "number";
}

/** A slip can make a key of a secret: `headers: { Authorization Bearer x }`. */
function shownPath(path: Path): string {
  const isInSecret = path[0] === "notifiers" && path.length > 3 && (path[2] === "headers" || path[2] === "body");
  return (isInSecret ? [...path.slice(0, 3), "…"] : path).map(shownKey).join(".");
}

function without(value: unknown, [key, ...rest]: Path): unknown {
  if (Array.isArray(value)) return value.map((item, index) => (index === key ? without(item, rest) : item));
  if (!isRecord(value)) return value;
  const { [String(key)]: inner, ...others } = value;
  return rest.length === 0 ? others : { ...others, [String(key)]: without(inner, rest) };
}
