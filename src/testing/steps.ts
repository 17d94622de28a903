// The steps of a test: how they are written, and how they are written back.
import * as z from "zod";
import { isRecord, nearest } from "../base/text.ts";
import type { Expression } from "../conditions/expression.ts";
import { duration, expression, scalar, text } from "../config/fields.ts";
import type { Value } from "../plant/point.ts";

/** A step that the explorer has made has no line. */
export type Step = { line?: number } & (
  | { kind: "wait"; forMs: number }
  | { kind: "set"; values: ReadonlyMap<string, Value> }
  | { kind: "expect"; condition: Expression; withinMs: number; forMs: number }
  | { kind: "lose" | "restore"; name: string }
  | { kind: "restart"; how: "crash" | "orderly"; downMs: number }
  /** `refused` is an error's code, or true for any. If it is undefined, either outcome will do. */
  | { kind: "command"; text: string; name: string; given: object; refused: boolean | string | undefined }
);

const time = duration("0s", "366d");

export const stepSchemas = {
  wait: z.strictObject({ wait: time }),
  set: z.strictObject({ set: z.record(z.string(), scalar, { error: "must be points with values, as { level: 30 }" }) }),
  expect: z.strictObject({ expect: expression, within: time.prefault(0), for: time.prefault(0) }),
  lose: z.strictObject({ lose: text() }),
  restore: z.strictObject({ restore: text() }),
  restart: z.strictObject({ restart: z.enum(["crash", "orderly"]), for: time.prefault(0) }),
  command: z.strictObject({ command: text(1000), refused: z.union([z.boolean(), text(40)]).default(false) }),
};

const KINDS = ["wait", "set", "expect", "lose", "restore", "restart", "command"] as const;

export function kindOf(block: unknown, complain: (message: string) => void): Step["kind"] | undefined {
  const keys = isRecord(block) ? Object.keys(block) : [];
  const [kind, other] = KINDS.filter((one) => keys.includes(one));
  if (kind && !other) return kind;
  const near = keys.map((key) => nearest(key, KINDS)).find(Boolean);
  const hint = near ? `Did you mean ${near}?` : `It needs one of the keys ${KINDS.join(", ")}`;
  complain(other ? `is both ${kind} and ${other}. Make them two steps` : `isn't a step. ${hint}`);
  return undefined;
}

/** As a block of a file. */
export function written(step: Step): Record<string, unknown> {
  switch (step.kind) {
    case "wait":
      return { wait: timeOf(step.forMs) };
    case "set":
      return { set: Object.fromEntries(step.values) };
    case "expect":
      return { expect: step.condition.source, within: timeOf(step.withinMs), for: timeOf(step.forMs) };
    case "lose":
    case "restore":
      return { [step.kind]: step.name };
    case "restart":
      return step.downMs > 0 ? { restart: step.how, for: timeOf(step.downMs) } : { restart: step.how };
    case "command":
      return step.refused ? { command: step.text, refused: true } : { command: step.text };
  }
}

function timeOf(ms: number): string {
  return ms % 1000 === 0 ? `${ms / 1000}s` : `${ms}ms`;
}
