import * as z from "zod";
import { flatMapSliced, type Sliced } from "../../base/slices.ts";
import { isRecord } from "../../base/text.ts";
import { adjustable, type Expression, type Setting } from "../../conditions/expression.ts";
import type { ConfigDocument, Path } from "../../config/document.ts";
import { delay, expression, scalar, text } from "../../config/fields.ts";
import { configuredValue } from "../../plant/config.ts";
import type { Value, WritablePoint } from "../../plant/point.ts";
import { type StepReader, target } from "../steps/reader.ts";
import type { Step } from "../steps/step.ts";
import { readTrigger, type Trigger } from "../triggers.ts";
import { type GroupGoal, groupSettings, readGroup } from "./group-config.ts";
import { type LoopGoal, loopSettings, readLoop } from "./loop-config.ts";
import type { Delays, FollowGoal, SwitchGoal } from "./simple-goals.ts";

interface Named {
  name: string;
  /** Its name before a rename. */
  was?: string;
  /** Differs whenever the rule does. */
  print: string;
  /** Its print with the old names of renamed points and alarms. */
  formerPrint: string;
}

export type Goal = SwitchGoal | FollowGoal | LoopGoal | GroupGoal;

export interface MaintainedConfig extends Named {
  kind: "maintained";
  /** The outputs that it keeps. Only a group has several. */
  points: string[];
  goal: Goal;
  enable: { when: Expression; delays: Delays } | undefined;
  /** All that it goes by. */
  inputs: Expression[];
}
export type TriggeredConfig = Named & { kind: "triggered"; trigger: Trigger; steps: Step[]; onFailure: Step[] };
export type RuleConfig = MaintainedConfig | TriggeredConfig;

const anyMaintained = {
  was: text().optional(),
  enable_when: expression.optional(),
  on_delay: delay("0s", "7d").optional(),
  off_delay: delay("0s", "7d").optional(),
};

export const maintainedSettings = z.strictObject({
  ...anyMaintained,
  set: text(),
  on_when: expression.optional(),
  off_when: expression.optional(),
  on_value: scalar.optional(),
  off_value: scalar.optional(),
  to: target.optional(),
  pid: loopSettings.optional(),
});

export const stagedSettings = z.strictObject({ ...anyMaintained, ...groupSettings.shape });

export const triggeredSettings = z.strictObject({
  was: text().optional(),
  trigger: z.record(z.string(), z.unknown()),
  steps: z.array(z.unknown()).min(1),
  on_failure: z.unknown().optional(),
});

export function* configureRules(
  rules: Record<string, unknown>,
  reader: StepReader,
  formerNames: ReadonlyMap<string, string>,
): Sliced<RuleConfig[]> {
  const { scope } = reader;
  const configs = yield* flatMapSliced(Object.entries(rules), ([name, given]): RuleConfig | [] => {
    const path = ["rules", name];
    scope.document.checkName(path);
    const { was, ...own } = isRecord(given) ? given : {};
    const { timezone, latitude, longitude } = scope.place;
    const source = JSON.stringify(latitude === undefined ? [own, timezone] : [own, timezone, latitude, longitude]);
    const named = {
      name,
      was: text().safeParse(was).data,
      print: Bun.hash(source).toString(36),
      formerPrint: Bun.hash(source.replace(/\w+\b(?!":)/g, (word) => formerNames.get(word) ?? word)).toString(36),
    };
    if (isRecord(given) && ["set", "on_when", "off_when", "pid", "stage"].some((key) => key in given))
      return readMaintained(named, given, path, reader) ?? [];
    const settings = scope.document.parse(triggeredSettings, given, path);
    if (!settings) return [];
    const trigger = readTrigger(settings.trigger, [...path, "trigger"], scope);
    const steps = reader.read(settings.steps, [...path, "steps"]);
    const onFailure = reader.read(settings.on_failure, [...path, "on_failure"]);
    return trigger ? { ...named, kind: "triggered", trigger, steps, onFailure } : [];
  });
  checkKeepers(configs, scope.document);
  return configs;
}

function checkKeepers(configs: readonly RuleConfig[], document: ConfigDocument): void {
  const keepers = new Map<string, string>();
  const advice = "A point can have only one such rule: join their conditions into one";
  for (const { name, points, goal } of configs.filter((config) => config.kind === "maintained")) {
    for (const [at, point] of points.entries()) {
      const first = keepers.getOrInsert(point, name);
      const path = goal.kind === "group" ? ["rules", name, "stage", at] : ["rules", name, "set"];
      if (first !== name) document.complain(path, `is ${point}, which the rule ${first} keeps too. ${advice}`);
    }
  }
}

function readMaintained(
  named: Named,
  given: Record<string, unknown>,
  path: Path,
  reader: StepReader,
): MaintainedConfig | undefined {
  const { scope } = reader;
  const { document } = scope;
  const settings =
    "stage" in given ? document.parse(stagedSettings, given, path) : document.parse(maintainedSettings, given, path);
  if (!settings) return undefined;
  const onMs = scope.delay(settings.on_delay, [...path, "on_delay"]) ?? 0;
  const delays = { onMs, offMs: scope.delay(settings.off_delay, [...path, "off_delay"]) ?? 0 };
  const enableWhen = scope.condition(settings.enable_when, [...path, "enable_when"]);
  const points = "stage" in settings ? settings.stage : [settings.set];
  const outputs = points.map((name, at) =>
    keptOutput(name, "stage" in settings ? [...path, "stage", at] : [...path, "set"], reader),
  );
  const goal =
    "stage" in settings ? readGroup(settings, scope, path) : readGoal(settings, outputs[0], delays, path, reader);
  if (!goal || outputs.includes(undefined)) return undefined;
  const hasOff = goal.kind === "group" || (goal.kind === "loop" && goal.cycleMs !== undefined);
  if (!hasOff && outputs[0]?.write.safe === undefined)
    document.warn([...path, "set"], "has no safe value, so bad data leaves it as it is");
  if (goal.kind !== "switch" && settings.enable_when === undefined)
    for (const key of ["on_delay", "off_delay"] as const)
      if (settings[key] !== undefined)
        document.complain([...path, key], "needs on_when or enable_when, which it delays");
  const enable = enableWhen && { when: enableWhen, delays: goal.kind === "switch" ? { onMs: 0, offMs: 0 } : delays };
  const inputs = adjustable(...settingsOf(goal), enableWhen, delays.onMs, delays.offMs);
  return { ...named, kind: "maintained", points, goal, enable, inputs };
}

function keptOutput(name: string, path: Path, reader: StepReader): WritablePoint | undefined {
  const { document } = reader.scope;
  const point = reader.output(name, path);
  if (point?.counter) return void document.complain(path, "is a counter, which can't be kept at a value");
  if (point?.write.pulseMs !== undefined)
    return void document.complain(path, "is a pulse, which can't be kept on. Use a trigger and steps");
  return point;
}

function readGoal(
  settings: z.output<typeof maintainedSettings>,
  point: WritablePoint | undefined,
  delays: Delays,
  path: Path,
  reader: StepReader,
): Goal | undefined {
  const { scope } = reader;
  const { document } = scope;
  const refuse = (where: Path, message: string) => void document.complain([...path, ...where], message);
  const { to, pid, on_when, off_when, on_value, off_value } = settings;
  const onWhen = scope.condition(on_when, [...path, "on_when"]);
  const offWhen = scope.condition(off_when, [...path, "off_when"]);
  const switches = [on_when, off_when, on_value, off_value].some((key) => key !== undefined);
  if (!point) return undefined;
  if (pid) {
    if (switches || to !== undefined)
      return refuse(["pid"], "doesn't go with to, on_when and off_when. Use enable_when");
    return readLoop(pid, point, scope, [...path, "pid"]);
  }
  if (to !== undefined) {
    if (switches) return refuse(["to"], "doesn't go with on_when and off_when. Use on_value and off_value");
    const value = reader.target(point, to, [...path, "to"]);
    if (typeof value === "object") return { kind: "follow", value };
    return value === undefined ? undefined : refuse(["to"], "must be { value: EXPRESSION }");
  }
  if (on_when === undefined) return refuse([], "needs on_when, to or pid");
  const on = configuredValue(point, on_value ?? "on", document, [...path, "on_value"]);
  const off = configuredValue(point, off_value ?? "off", document, [...path, "off_value"]);
  return onWhen && on !== undefined && off !== undefined
    ? { kind: "switch", onWhen, offWhen, on, off, delays }
    : undefined;
}

function settingsOf(goal: Goal): (Setting | undefined)[] {
  switch (goal.kind) {
    case "switch":
      return [goal.onWhen, goal.offWhen];
    case "follow":
      return [goal.value];
    case "loop":
      return [
        goal.measure,
        goal.setpoint,
        goal.gain,
        goal.integralMs,
        goal.derivativeMs,
        goal.deadband,
        goal.min,
        goal.max,
      ];
    case "group":
      return [goal.demand, goal.delayMs, goal.proveWithinMs];
  }
}

/** The values that it may want, or what it works them out from. */
export function valuesOf(goal: Goal): (Value | Expression)[] {
  if (goal.kind === "switch") return [goal.on, goal.off];
  if (goal.kind === "group") return [true, false];
  return [goal.kind === "loop" ? goal.measure : goal.value];
}

export function describeRule(config: RuleConfig): string {
  if (config.kind === "triggered") return config.trigger.source;
  const { points, goal, enable } = config;
  const does = describeGoal(points.join(", "), goal);
  return enable ? `${does}, while ${enable.when.source}` : does;
}

function describeGoal(points: string, goal: Goal): string {
  const sourceOf = (setting: Setting) => (typeof setting === "number" ? setting : setting.source);
  switch (goal.kind) {
    case "switch":
      return `${points} on when ${goal.onWhen.source}${goal.offWhen ? `, off when ${goal.offWhen.source}` : ""}`;
    case "follow":
      return `${points} follows ${goal.value.source}`;
    case "loop":
      return `${points} holds ${goal.measure.source} at ${sourceOf(goal.setpoint)}`;
    case "group":
      return `of ${points}, as many run as ${sourceOf(goal.demand)}`;
  }
}
