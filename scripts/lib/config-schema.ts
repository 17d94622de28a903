// The JSON Schema of config.yaml, from the schemas that load it. Those take each block apart, so here they are joined.

import * as z from "zod";
import { agentSettings } from "../../src/agent/config.ts";
import { alarmSettings, escalation } from "../../src/automation/alarms/config.ts";
import { maintainedSettings, stagedSettings, triggeredSettings } from "../../src/automation/rules/config.ts";
import { BASIC_STEPS } from "../../src/automation/steps/kinds.ts";
import { triggerSettings } from "../../src/automation/triggers.ts";
import { httpSettings } from "../../src/channels/http/config.ts";
import { modbusServerSettings, servedSettings } from "../../src/channels/modbus/config.ts";
import { discoverySettings, mqttSettings, publishing } from "../../src/channels/mqtt/config.ts";
import { consoleSettings } from "../../src/channels/serial/config.ts";
import { wecomSettings } from "../../src/channels/wecom/config.ts";
import { instanceSettings } from "../../src/config/templates.ts";
import { DRIVERS } from "../../src/drivers/config.ts";
import { opSettings } from "../../src/drivers/mcu/config.ts";
import { deviceSettings as virtual, pointSettings as virtualPoint } from "../../src/drivers/virtual/config.ts";
import { memorySettings } from "../../src/memory/config.ts";
import { modelSettings } from "../../src/models/config.ts";
import { notifierSettings } from "../../src/outbox/config.ts";
import { exportSettings } from "../../src/outbox/export-config.ts";
import { historySettings } from "../../src/plant/history/config.ts";
import { runtimeSettings, sections, siteSettings, stopSettings } from "../../src/runtime/config.ts";
import { pageSettings } from "../../src/runtime/pages.ts";
import { skillSettings } from "../../src/skills/config.ts";
import { rolloutSettings } from "../../src/tasks/config.ts";
import { reportSettings } from "../../src/tasks/reports/config.ts";

type Json = z.core.JSONSchema.BaseSchema;

const ref = (name: string): Json => ({ $ref: `#/definitions/${name}` });
const anyOf = (...choices: Json[]): Json => ({ anyOf: choices });
const named = (each: Json): Json => ({ type: ["object", "null"], additionalProperties: each }) as Json;

/** It must never flag what `check` takes: an empty block, a number for a text, a variable, a key that comes from elsewhere. */
function loosen({ jsonSchema: node }: { jsonSchema: Json }): void {
  const { type, default: usual } = node;
  delete node.required;
  if (type === "object") Object.assign(node, { type: ["object", "null"] });
  else if (type === "string" && !node.enum && !node.const && !node.pattern)
    Object.assign(node, { type: ["string", "number", "boolean"] });
  else if (typeof type === "string" && type !== "array" && !node.const) {
    const strict = { ...node, default: undefined };
    for (const key of Object.keys(node)) delete node[key];
    Object.assign(node, anyOf(strict, ref("variable")), { default: usual });
  }
}

/** `parts` take the places of those keys, where the schema has them. */
function json(schema: z.ZodType, parts: Record<string, Json> = {}): Json {
  const { $schema: _, ...made } = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    override: loosen,
  });
  for (const [key, part] of Object.entries(parts)) if (made.properties?.[key]) made.properties[key] = part;
  return made;
}

const steps = Object.fromEntries(
  ["on_raise", "on_clear", "on_failure", "steps", "then", "else"].map((key) => [key, ref("steps")]),
);
/** With a `template`, it has the same keys and a few more, and `false` leaves a point out. */
function device({ device: own, point }: { device: z.ZodType; point: z.ZodType }): Json {
  const made = json(own, { points: named(anyOf(json(point), { const: false })), ops: named(json(opSettings)) });
  const properties = { ...json(instanceSettings).properties, ...made.properties };
  return { ...made, properties };
}
const orSwitch = (block: z.ZodType) => anyOf(json(z.boolean()), json(block));

export const CONFIG_SCHEMA = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "hermes-edge config",
  ...json(sections, {
    site: json(siteSettings),
    model: json(modelSettings),
    memory: json(memorySettings),
    agent: json(agentSettings),
    runtime: json(runtimeSettings),
    history: json(historySettings),
    estop: json(stopSettings),
    skills: json(skillSettings),
    console: json(consoleSettings),
    http: json(httpSettings),
    pages: json(pageSettings),
    modbus_server: json(modbusServerSettings, { points: named(json(servedSettings)) }),
    exports: named(json(exportSettings)),
    reports: named(json(reportSettings, { trigger: json(triggerSettings) })),
    wecom: json(wecomSettings),
    rollout: json(rolloutSettings),
    notifiers: named(json(notifierSettings)),
    mqtt: json(mqttSettings, { publish_points: orSwitch(publishing), home_assistant: orSwitch(discoverySettings) }),
    devices: named(
      anyOf(
        ...Object.values(DRIVERS).map(({ schemas }) => device(schemas())),
        device({ device: virtual, point: virtualPoint }),
      ),
    ),
    alarms: named(
      json(alarmSettings, {
        ...steps,
        escalate: anyOf(ref("escalation"), { type: "array", items: ref("escalation") }),
      }),
    ),
    rules: named(
      anyOf(
        json(maintainedSettings),
        json(stagedSettings),
        json(triggeredSettings, { ...steps, trigger: json(triggerSettings) }),
      ),
    ),
  }),
  definitions: {
    variable: { type: "string", pattern: "\\$\\{" },
    escalation: json(escalation, steps),
    steps: {
      type: ["array", "null"],
      items: anyOf(...Object.values(BASIC_STEPS).map(({ schema }) => json(schema, steps))),
    },
  },
};

if (import.meta.main) await Bun.write("config/config.schema.json", `${JSON.stringify(CONFIG_SCHEMA, null, 1)}\n`);
