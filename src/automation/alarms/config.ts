import * as z from "zod";
import { SEVERITIES } from "../../base/events.ts";
import { en } from "../../base/messages/en.ts";
import { flatMapSliced, type Sliced } from "../../base/slices.ts";
import { isRecord } from "../../base/text.ts";
import {
  adjustable,
  type Expression,
  type Inputs,
  inputsOf,
  type Reader,
  readSetting,
  type Setting,
} from "../../conditions/expression.ts";
import type { Path } from "../../config/document.ts";
import { delay, duration, expression, quantity, scalar, text } from "../../config/fields.ts";
import { asMeant } from "../../plant/config.ts";
import type { Point, Value } from "../../plant/point.ts";
import type { SiteScope } from "../../plant/site-scope.ts";
import { describeAllowed, parseValue } from "../../plant/values.ts";
import { type Filler, withValues } from "../steps/kinds.ts";
import type { StepReader } from "../steps/reader.ts";
import type { Step } from "../steps/step.ts";
import { type Outline, outlineOf } from "./outline.ts";

export interface AlarmConfig {
  onDelayMs: Setting;
  offDelayMs: Setting;
  latch: boolean;
  /** The runtime has made it, and those are told of it who hear of the runtime's own alarms. */
  isOwn?: boolean;
  name: string;
  /** Its name before a rename. */
  was?: string;
  condition: Condition;
  suppressWhen?: Expression;
  severity: (typeof SEVERITIES)[number];
  message: string;
  /** Gives `message` with the values in it. */
  fillMessage?: Filler;
  runbook?: Filler;
  onRaise: Step[];
  onClear: Step[];
  escalations: { afterMs: number; steps: Step[]; outline: Outline }[];
  /** Of `on_raise`. */
  outline: Outline;
}

const steps = z.unknown().optional();
export const escalation = z.strictObject({ after: duration("100ms", "7d"), steps });

export const alarmSettings = z.strictObject({
  was: text().optional(),
  point: text().optional(),
  above: quantity.optional(),
  below: quantity.optional(),
  equals: scalar.optional(),
  deadband: z.union([z.number().min(0), expression]).optional(),
  when: expression.optional(),
  clear_when: expression.optional(),
  suppress_when: expression.optional(),
  on_delay: delay("0s", "7d").prefault(0),
  off_delay: delay("0s", "7d").prefault(0),
  latch: z.boolean().default(false),
  severity: z.enum(SEVERITIES).default("medium"),
  message: text(500).optional(),
  runbook: text(2000).optional(),
  on_raise: steps,
  on_clear: steps,
  escalate: z.unknown().optional(),
});

export function* configureAlarms(alarms: Record<string, unknown>, reader: StepReader): Sliced<AlarmConfig[]> {
  const { scope } = reader;
  const { document } = scope;
  const configs = yield* flatMapSliced(Object.entries(alarms), ([name, given]): AlarmConfig | [] => {
    const path = ["alarms", name];
    document.checkName(path);
    const settings = document.parse(alarmSettings, given, path);
    // What it refers to is checked even when another key is wrong.
    const loose = isRecord(given) ? given : {};
    const pointName = settings?.point ?? loose.point;
    const point = typeof pointName === "string" ? scope.point(pointName, [...path, "point"]) : undefined;
    const onRaise = readActions(loose.on_raise, [...path, "on_raise"], reader);
    const onClear = readActions(loose.on_clear, [...path, "on_clear"], reader);
    const escalations = readEscalations(loose.escalate, [...path, "escalate"], reader);
    const condition = settings && readCondition(settings, point, scope, path);
    if (!settings || !condition) return [];
    const { severity, message = "", runbook, latch } = settings;
    const suppressWhen = scope.condition(settings.suppress_when, [...path, "suppress_when"]);
    return {
      name,
      was: settings.was,
      condition,
      suppressWhen,
      severity,
      message,
      fillMessage: withValues(message, [...path, "message"], reader),
      runbook: runbook === undefined ? undefined : withValues(runbook, [...path, "runbook"], reader),
      latch,
      onDelayMs: scope.delay(settings.on_delay, [...path, "on_delay"]) ?? 0,
      offDelayMs: scope.delay(settings.off_delay, [...path, "off_delay"]) ?? 0,
      onRaise,
      onClear,
      escalations,
      outline: outlineOf(loose.on_raise, onRaise),
    };
  });
  checkForCircles(configs, scope);
  return configs;
}

/** Alarms that wait for each other's first judgement would never have one. */
function checkForCircles(configs: readonly AlarmConfig[], scope: SiteScope): void {
  const askedBy = ({ condition, suppressWhen }: AlarmConfig) =>
    [condition, suppressWhen].flatMap((part) => (part ? scope.alarmsBehind(part) : []));
  const asks = new Map(configs.map((config) => [config.name, askedBy(config)]));
  const visited = new Set<string>();
  const visit = (name: string, trail: readonly string[]): void => {
    if (trail.includes(name))
      scope.document.complain(
        ["alarms", name],
        `depends on itself: ${[...trail.slice(trail.indexOf(name)), name].join(" → ")}`,
      );
    if (visited.has(name)) return;
    visited.add(name);
    for (const other of asks.get(name) ?? []) visit(other, [...trail, name]);
  };
  for (const name of asks.keys()) visit(name, []);
}

/** An alarm's `set` doesn't wait for the device, so of two in a row to one point only the last would count. */
function readActions(given: unknown, path: Path, reader: StepReader): Step[] {
  const sinceWait = new Set<unknown>();
  for (const [index, step] of (Array.isArray(given) ? given : []).entries()) {
    if (!isRecord(step)) continue;
    if ("wait" in step || "if" in step) sinceWait.clear();
    if (sinceWait.has(step.set))
      reader.scope.document.complain([...path, index], `sets ${step.set} a second time, with no wait between`);
    if ("set" in step) sinceWait.add(step.set);
  }
  return reader.read(given, path);
}

function readEscalations(given: unknown, path: Path, reader: StepReader): AlarmConfig["escalations"] {
  const { document } = reader.scope;
  const levels = given === undefined ? [] : [given].flat();
  if (levels.length > 8) document.complain(path, "has more than 8 levels");
  const read = levels.flatMap((level, index) => {
    const where = Array.isArray(given) ? [...path, index] : path;
    const settings = document.parse(escalation, level, where);
    if (!settings) return [];
    const steps = readActions(settings.steps, [...where, "steps"], reader);
    return { afterMs: settings.after, steps, outline: outlineOf(settings.steps, steps) };
  });
  return read.sort((a, b) => a.afterMs - b.afterMs);
}

function readCondition(
  settings: z.output<typeof alarmSettings>,
  point: Point | undefined,
  scope: SiteScope,
  path: Path,
): Condition | undefined {
  const { above, below, equals, deadband, when } = settings;
  const refuse = (where: Path, message: string) => void scope.document.complain([...path, ...where], message);
  if ([above, below, equals, when].filter((given) => given !== undefined).length !== 1) {
    return refuse([], "needs exactly one of above, below, equals and when");
  }
  if (when !== undefined) {
    if (deadband !== undefined) return refuse(["deadband"], "doesn't apply to when. Use clear_when");
    const raises = scope.condition(when, [...path, "when"]);
    const condition =
      raises && expressionCondition(raises, scope.condition(settings.clear_when, [...path, "clear_when"]));
    return condition && point ? { ...condition, points: [...new Set([point.name, ...condition.points])] } : condition;
  }
  if (settings.clear_when !== undefined) return refuse(["clear_when"], "goes with when. Use deadband");
  if (settings.point === undefined) return refuse(["point"], "is missing");
  if (!point) return undefined;
  if (equals !== undefined) {
    if (deadband !== undefined) return refuse(["deadband"], "doesn't apply to equals");
    const value = parseValue(point, asMeant(point, equals, scope.document, [...path, "equals"]));
    if (value !== undefined) return thresholdCondition(point.name, { kind: "equals", value });
    return refuse(["equals"], `must be a value of ${point.name}: ${describeAllowed(point, en)}`);
  }
  const kind = above === undefined ? "below" : "above";
  if (point.shape.kind !== "number") return refuse([kind], `needs a number, and ${point.name} isn't one. Use equals`);
  const limit = scope.quantity(above ?? below, [...path, kind]) ?? 0;
  return thresholdCondition(point.name, {
    kind,
    limit,
    deadband: scope.quantity(deadband, [...path, "deadband"]) ?? 0,
  });
}

export function stepsOf({ onRaise, onClear, escalations }: AlarmConfig): Step[] {
  return [...onRaise, ...escalations.flatMap(({ steps }) => steps), ...onClear];
}

interface Condition extends Inputs {
  source: string;
  threshold?: { kind: "above" | "below"; limit: Setting };
  /** Null on bad or stale data. `wasAbnormal` is for its deadband. */
  isAbnormal(reader: Reader, wasAbnormal: boolean): boolean | null;
}

type Threshold = { kind: "above" | "below"; limit: Setting; deadband: Setting } | { kind: "equals"; value: Value };

export function thresholdCondition(point: string, threshold: Threshold): Condition {
  if (threshold.kind === "equals") {
    const isAbnormal = (reader: Reader) => {
      const value = reader.value(point);
      return value === null ? null : value === threshold.value;
    };
    return {
      ...inputsOf([{ points: [point] }]),
      source: `${point} == ${JSON.stringify(threshold.value)}`,
      isAbnormal,
    };
  }
  const { kind, limit, deadband } = threshold;
  const isAbove = kind === "above";
  const isAbnormal = (reader: Reader, wasAbnormal: boolean) => {
    const value = reader.value(point);
    const raisesAt = readSetting(limit, reader);
    const band = wasAbnormal ? readSetting(deadband, reader) : 0;
    if (value === null || raisesAt === null || band === null) return null;
    const line = band > 0 ? Number((isAbove ? raisesAt - band : raisesAt + band).toPrecision(15)) : raisesAt;
    return isAbove ? Number(value) > line : Number(value) < line;
  };
  return {
    ...inputsOf([{ points: [point] }, ...adjustable(limit, deadband)]),
    source: `${point} ${isAbove ? ">" : "<"} ${typeof limit === "number" ? limit : limit.source}`,
    threshold: { kind, limit },
    isAbnormal,
  };
}

/** With `clearWhen`, it stays abnormal until that is true and `when` is false. */
function expressionCondition(when: Expression, clearWhen: Expression | undefined): Condition {
  return {
    ...inputsOf([when, clearWhen]),
    source: when.source,
    isAbnormal(reader, wasAbnormal) {
      const result = when.evaluate(reader);
      if (result !== false || !wasAbnormal || !clearWhen) return result === null ? null : result === true;
      const clears = clearWhen.evaluate(reader);
      return clears === null ? null : !clears;
    },
  };
}
