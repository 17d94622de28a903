import { isAbsolute, normalize } from "node:path";
import * as z from "zod";
import type { StepReader } from "../automation/steps/reader.ts";
import { type Step, setsOf } from "../automation/steps/step.ts";
import { readTrigger, type Trigger } from "../automation/triggers.ts";
import { ROLLOUTS, type Rollout } from "../base/operation.ts";
import { flatMapSliced, type Sliced } from "../base/slices.ts";
import { canonicalJson, isRecord } from "../base/text.ts";
import type { Path } from "../config/document.ts";
import { duration, expression, section, text } from "../config/fields.ts";
import { topicName } from "../links/mqtt/broker.ts";
import { ON_ERRORS } from "./jobs/job.ts";
import { JobReader, request } from "./jobs/reader.ts";

export const rolloutSettings = section({
  agreement: z.number().min(50).max(100).default(95),
  period: duration("1s", "366d").prefault("14d"),
  decisions: z.int().min(1).max(1000).default(10),
});
export type RolloutSettings = z.output<typeof rolloutSettings>;

const isReport = (file: string) => !isAbsolute(file) && /^reports\/.*[^/]$/.test(normalize(file));

const taskSettings = section({
  description: text(200).optional(),
  trigger: z
    .union([z.literal("manual"), z.record(z.string(), z.unknown())], {
      error: "must be a block, such as { every: 1h }",
    })
    .nullish(),
  catch_up: z.boolean().default(true),
  role: z.enum(["viewer", "operator"]).default("viewer"),
  rollout: z.enum(ROLLOUTS).default("auto"),
  tools: z.array(text()).max(32).optional(),
  timeout: duration("50ms", "21d").optional(),
  memory: section({ store_conversation: z.boolean().default(false), store_tool_results: z.boolean().default(false) }),
  instruction: request.optional(),
  steps: z.array(z.unknown()).min(1).optional(),
  on_error: z.enum(ON_ERRORS).default("stop"),
  verify: expression.optional(),
  verify_within: duration("0s", "1d").prefault(0),
  result: section({
    file: text(200).refine(isReport, "must lie in the home's reports/, as reports/daily.md").optional(),
    topic: topicName.optional(),
    notify: z
      .union([z.string(), z.array(z.string()).max(16)])
      .default([])
      .transform((given) => [given].flat()),
  }),
});

const fromOutside = z.strictObject({
  topic: topicName.optional(),
  webhook: z
    .string()
    .regex(/^[\w-]{1,64}$/, "must be a name of letters, digits, - and _")
    .optional(),
});

export interface TaskConfig
  extends Omit<z.output<typeof taskSettings>, "trigger" | "steps" | "instruction" | "verify" | "verify_within"> {
  name: string;
  /** Differs whenever the task does, but for its rollout. */
  print: string;
  /** Differs whenever its schedule does. */
  timing: string;
  rollout: Rollout;
  trigger: Trigger | { kind: "topic" | "webhook" | "manual"; source: string; name: string };
  steps: Step[];
  /** The tools that it names. */
  needs: string[];
  /** A model may choose what one of its steps does. */
  asksModel: boolean;
}

interface Site {
  timezone: string | undefined;
  /** The site's own on the broker, if it has one. */
  topic: string | undefined;
}

export function* configureTasks(tasks: Record<string, unknown>, reader: StepReader, site: Site): Sliced<TaskConfig[]> {
  const { document } = reader.scope;
  const configs = yield* flatMapSliced(
    Object.entries(tasks),
    ([name, given]) => readTask(name, given, reader, site) ?? [],
  );
  const heard = configs.flatMap(({ trigger }) => (trigger.kind === "topic" ? trigger.name : []));
  for (const { name, result } of configs) {
    const path = ["tasks", name, "result", "topic"];
    if (result.topic === undefined) continue;
    if (site.topic === undefined) document.complain(path, "needs the mqtt section of config.yaml");
    else if (/(?:^|\/)cmd\/[^/]+$|\/set$/.test(result.topic))
      document.complain(path, "is where commands are sent. Choose another");
    else if (heard.includes(result.topic))
      document.complain(path, "triggers a task, which could go on for ever. Choose another");
  }
  return configs;
}

function readTask(name: string, given: unknown, { scope, notifiers }: StepReader, site: Site): TaskConfig | undefined {
  const { document } = scope;
  const path = ["tasks", name];
  document.checkName(path);
  if (name === "agent") document.complain(path, "has the name that `rollout` gives the agent. Choose another");
  const settings = document.parse(taskSettings, given, path);
  if (!settings) return undefined;
  const { trigger: when, steps: listed, instruction, verify, verify_within: within, ...rest } = settings;
  if ((listed === undefined) === (instruction === undefined))
    return void document.complain(path, "needs either instruction or steps");
  if (verify !== undefined && !scope.condition(verify, [...path, "verify"])) return undefined;
  // With `verify`, that alone says whether the instruction worked.
  const own = listed ?? [{ ask: instruction, ...(verify !== undefined && { on_error: "skip" }) }];
  const all =
    verify === undefined
      ? own
      : [...own, { verify, within: `${within}ms`, on_error: rest.on_error === "undo" ? "undo" : "stop" }];
  const steps = new JobReader(scope, notifiers, [...path, "steps"]).read(all, [...path, "steps"]);
  if (rest.role === "viewer" && setsOf(steps).length > 0)
    document.warn(path, "sets points, which is refused without role: operator");
  for (const notifier of rest.result.notify.filter((one) => !notifiers.has(one)))
    document.complain([...path, "result", "notify"], `names ${notifier}, which isn't under notifiers`);
  const called = [...JSON.stringify(all).matchAll(/"call":"([^"{]+)"/g)].map(([, tool = ""]) => tool);
  for (const tool of called.filter((one) => rest.tools?.includes(one) === false))
    document.complain([...path, "tools"], `must have ${tool}, which a step calls`);
  const trigger = readTaskTrigger(when, [...path, "trigger"], scope, site);
  const printOf = (value: unknown) => Bun.hash(canonicalJson(value)).toString(36);
  const print = printOf({ ...(isRecord(given) && given), rollout: undefined });
  return (
    trigger && {
      ...rest,
      name,
      print,
      timing: printOf([when, site.timezone]),
      trigger,
      steps,
      needs: [...new Set([...called, ...(rest.tools ?? [])])],
      asksModel: /"ask":|"recover":true/.test(JSON.stringify(all)),
    }
  );
}

function readTaskTrigger(
  given: unknown,
  path: Path,
  scope: StepReader["scope"],
  site: Site,
): TaskConfig["trigger"] | undefined {
  const { document } = scope;
  if (!isRecord(given) || Object.keys(given).length === 0) return { kind: "manual", source: "by hand", name: "" };
  if (!("topic" in given || "webhook" in given)) {
    const trigger = readTrigger(given, path, scope);
    if (trigger?.kind === "every" && trigger.periodMs < 1000)
      document.complain([...path, "every"], "must be at least 1s. For less, use a rule");
    if (trigger?.kind === "calendar" && !trigger.point && trigger.next(Date.now()) === undefined)
      document.warn([...path, "at"], "has passed");
    return trigger;
  }
  const { topic, webhook } = document.parse(fromOutside, given, path) ?? {};
  if (topic !== undefined && webhook !== undefined)
    return void document.complain(path, "needs either topic or webhook");
  if (topic !== undefined && site.topic === undefined)
    document.complain([...path, "topic"], "needs the mqtt section of config.yaml");
  const kind = topic === undefined ? "webhook" : "topic";
  return { kind, source: `${kind} ${topic ?? webhook}`, name: topic ?? webhook ?? "" };
}
