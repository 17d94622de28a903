import type * as z from "zod";
import { clip, isRecord, nearest } from "../base/text.ts";

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a block of keys",
  record: "a block of keys",
};

/** As many as a list of problems shows. */
const MAX_UNKNOWN_KEYS = 101;

/** It can't be a key that has run into its value, or an address. */
const PLAIN_KEY = /^[^:=@/]*$/;

export function shownKey(key: PropertyKey): string {
  return PLAIN_KEY.test(String(key)) || /^mobile:\+?\d+$/.test(String(key)) ? String(key) : "…";
}

/** Which of the values that are found a message may show. A slip can put a secret anywhere in its block, or in the block's place. */
type Quoting = "all" | "words" | "none";

/** Words a schema's complaint so that it follows the key's name. Unknown keys get one line each. */
export function explain(issue: z.core.$ZodRawIssue, quoting: Quoting = "all"): string | undefined {
  const { input } = issue;
  if (issue.code === "unrecognized_keys") {
    const isStray = (key: string) => quoting === "none" && isRecord(input) && input[key] === null;
    return issue.keys
      .slice(0, MAX_UNKNOWN_KEYS)
      .map((key) => unknownKey(key, issue.inst, quoting === "all" || (PLAIN_KEY.test(key) && !isStray(key))))
      .join("\n");
  }
  if (input === undefined) return "is missing";
  const isForBlock = issue.code === "invalid_type" && ["object", "record"].includes(issue.expected);
  // A line that is indented too far, or has lost its colon, runs into the value above it.
  const isWord = !isForBlock && !(typeof input === "string" && /\s\S+\s|[:=@]\D/.test(input));
  const found = describe(input, quoting === "all" || (quoting === "words" && isWord));
  switch (issue.code) {
    case "invalid_type":
      return `must be ${KINDS[issue.expected] ?? issue.expected}, not ${found}`;
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.join(", ")}, not ${found}`;
    case "invalid_union": {
      const forms = issue.errors.flatMap(([first]) => (first?.path.length === 0 ? formsFor(first) : []));
      return forms.length > 0 ? `must be ${[...new Set(forms)].join(", or ")}, not ${found}` : undefined;
    }
    case "too_small":
      if (issue.origin === "string") return "must not be empty";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}${measure(issue.origin, found)}`;
    case "too_big":
      return `must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}${measure(issue.origin, found)}`;
    default:
      return undefined;
  }
}

/** What one of several alternatives would have taken. */
function formsFor(issue: z.core.$ZodIssue): string[] {
  if (issue.code === "invalid_type") return [KINDS[issue.expected] ?? issue.expected];
  return issue.code === "invalid_value" ? issue.values.map(String) : [];
}

function measure(origin: string, found: string): string {
  if (origin === "string") return " characters long";
  return origin === "array" ? " items long" : `, not ${found}`;
}

function describe(input: unknown, quotes: boolean): string {
  if (input === null) return "empty";
  if (Array.isArray(input)) return "a list";
  if (isRecord(input)) return "a block of keys";
  if (!quotes) return typeof input === "number" ? "this number" : "this text";
  if (typeof input !== "string") return String(input);
  return input.length > 60 ? "a long text" : JSON.stringify(input);
}

function unknownKey(key: string, schema: unknown, quotes: boolean): string {
  const valid = isRecord(schema) && isRecord(schema.shape) ? Object.keys(schema.shape) : [];
  const near = nearest(key, valid);
  const hint = near ? `Did you mean "${near}"?` : `The keys here are: ${valid.join(", ") || "none"}.`;
  if (quotes) return `has an unknown key ${JSON.stringify(clip(key, 60))}. ${hint}`;
  return `has an unknown key. A colon needs a space after it, and a value with a comma needs quotes. ${hint}`;
}
