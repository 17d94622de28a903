import * as z from "zod";
import { messageOf } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import type { Complain, ConfigDocument, Path } from "../config/document.ts";
import { duration, expression, scalar, text } from "../config/fields.ts";
import { type Point, STATE_CLASSES, type Value } from "./point.ts";
import { acceptValue, formatValue } from "./values.ts";

const writeSettings = z.strictObject({
  min: z.number().optional(),
  max: z.number().optional(),
  safe: scalar.optional(),
  auto: z
    .union([z.boolean(), z.tuple([z.number(), z.number()])], { error: "must be true, or a range such as [40, 100]" })
    .default(false),
  risk: z.enum(["low", "high"]).default("low"),
  role: z.enum(["operator", "admin"]).optional(),
  verify: z.boolean().default(true),
  always: z.boolean().default(false),
  budget: z.strictObject({ writes: z.int().min(1).max(10_000), per: duration("1s", "366d") }).optional(),
  max_change: z.number().positive().optional(),
  min_on: duration("0s", "7d").optional(),
  min_off: duration("0s", "7d").optional(),
  pulse: duration("10ms", "1h").optional(),
  interlock: expression.optional(),
  on_exit: z.enum(["safe", "keep", "relinquish"]).default("safe"),
});

/** The keys that a point has under any driver. */
export const commonPointSettings = z.strictObject({
  was: text().optional(),
  label: text().optional(),
  area: text().optional(),
  aliases: z.array(text()).max(16).default([]),
  hidden: z.boolean().optional(),
  unit: text(24).optional(),
  state_class: z.enum(STATE_CLASSES).optional(),
  write: writeSettings.optional(),
});

export type FromDriver = Pick<
  Point,
  "name" | "device" | "shape" | "freshForMs" | "needsDaemon" | "guarded" | "pushes" | "commandSlot"
>;

export function definePoint(
  fromDriver: FromDriver,
  settings: z.output<typeof commonPointSettings>,
  document: ConfigDocument,
  path: Path,
): Point {
  const { label = fromDriver.name, was, area, aliases, hidden, unit, write } = settings;
  const point: Point = { ...fromDriver, was, label, area, aliases, hidden, unit, stateClass: settings.state_class };
  if (point.stateClass && point.shape.kind !== "number")
    document.complain([...path, "state_class"], `is for numbers, and this point is a ${point.shape.kind}`);
  if (!write) return point;
  const { min, max, auto, risk, role, verify, always, safe, budget } = write;
  point.write = {
    min,
    max,
    auto,
    risk,
    role,
    verify,
    // The value may be there by another party's command, which can go at any time.
    always: always || point.commandSlot !== undefined,
    onExit: write.on_exit,
    budget: budget && { writes: budget.writes, perMs: budget.per },
    maxChange: write.max_change,
    minOnMs: write.min_on,
    minOffMs: write.min_off,
    pulseMs: write.pulse,
  };
  if (write.on_exit === "relinquish" && !point.commandSlot)
    document.complain([...path, "write", "on_exit"], "can be relinquish only for a BACnet point");
  checkLimits(point, write, (key, message) => document.complain([...path, "write", key], message));
  if (safe !== undefined) point.write.safe = configuredValue(point, safe, document, [...path, "write", "safe"]);
  return point;
}

/** A value that the config will have written to a point. It is checked now, not when it is needed. */
export function configuredValue(point: Point, given: Value, document: ConfigDocument, path: Path): Value | undefined {
  try {
    return acceptValue(point, asMeant(point, given, document, path), en);
  } catch (error) {
    document.complain(path, `can't be written: ${messageOf(error)}`);
    return undefined;
  }
}

/** For a text or a state, 007 isn't 7. */
export function asMeant({ shape }: Point, given: Value, document: ConfigDocument, path: Path): Value {
  return shape.kind === "text" || shape.kind === "state" ? document.asTyped(path, given) : given;
}

function checkLimits({ shape }: Point, write: z.output<typeof writeSettings>, complain: Complain): void {
  const range = typeof write.auto === "boolean" ? undefined : write.auto;
  if (write.interlock !== undefined && write.safe === undefined) {
    complain("interlock", "needs a safe value beside it, to which the point goes when the interlock trips");
  }
  const restsAtZero =
    shape.kind === "boolean" || (shape.kind === "number" && (write.min ?? 0) <= 0 && (write.max ?? 0) >= 0);
  if (write.pulse !== undefined && write.safe === undefined && !restsAtZero) {
    complain("pulse", "needs a safe value beside it, to which the point returns");
  }
  for (const key of shape.kind === "state" || shape.kind === "text" ? (["min_on", "min_off"] as const) : []) {
    if (write[key] !== undefined) complain(key, `needs an on and an off, and this point is a ${shape.kind}`);
  }
  if (shape.kind !== "number") {
    for (const [key, given] of Object.entries({
      min: write.min,
      max: write.max,
      auto: range,
      max_change: write.max_change,
    })) {
      if (given !== undefined) complain(key, `is a limit for numbers, and this point is a ${shape.kind}`);
    }
    return;
  }
  const { min = shape.min, max = shape.max } = write;
  const natural = `${formatValue(shape.min, undefined, en)} to ${formatValue(shape.max, undefined, en)}`;
  for (const [key, limit] of Object.entries({ min, max })) {
    if (limit < shape.min || limit > shape.max) complain(key, `lies outside what the point's type holds, ${natural}`);
  }
  if (min > max) complain("min", `must not be above max, which is ${max}`);
  else if (range && !(min <= range[0] && range[0] <= range[1] && range[1] <= max)) {
    complain("auto", `must be a range from low to high within ${min} to ${max}`);
  }
}
