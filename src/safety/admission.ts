import { Failure } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import { type Caller, hasRole, isAutomation, type Operation } from "../base/operation.ts";
import { clip, isRecord } from "../base/text.ts";
import { explain } from "../config/explain.ts";
import type { Point } from "../plant/point.ts";

/** A schema's check can't be paused. The most that any command takes is the 10,000 names of a `read`. */
const MAX_VALUES = 12_000;
/** More than fit into the message. */
const MAX_EXPLAINED = 40;

function countValues(given: unknown): number {
  const values = [given];
  for (let at = 0; at < values.length && values.length <= MAX_VALUES; at++) {
    const value = values[at];
    const inner = isRecord(value) ? Object.values(value) : value;
    if (Array.isArray(inner)) values.push(...inner.slice(0, MAX_VALUES));
  }
  return values.length;
}

export function checkRole({ name, role }: Pick<Operation, "name" | "role">, caller: Caller, say: Messages): void {
  if (!hasRole(caller, role)) throw new Failure("forbidden", say.forbidden(name, role, caller.role));
}

/** An admin wrote the alarms and rules, so they may move any point. */
export function checkRoleFor({ name, write }: Point, caller: Caller, say: Messages): void {
  if (write?.role && !isAutomation(caller)) checkRole({ name, role: write.role }, caller, say);
}

export function parseArguments<Input>(
  operation: Pick<Operation<Input>, "name" | "input">,
  given: unknown,
  say: Messages,
): Input {
  if (countValues(given) > MAX_VALUES)
    throw new Failure("invalid_arguments", say.invalidArguments(operation.name, `it has over ${MAX_VALUES} values`));
  let explained = 0;
  const parsed = operation.input.safeParse(given, {
    error: (issue) => (explained++ < MAX_EXPLAINED ? explain(issue) : ""),
  });
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, MAX_EXPLAINED)
    .map(({ path, message }) => `${path.join(".") || "the call"} ${message}`);
  const summary = problems.map((problem) => problem.replace(/[.?]$/, "")).join("; ");
  throw new Failure("invalid_arguments", say.invalidArguments(operation.name, clip(summary, 400)));
}
