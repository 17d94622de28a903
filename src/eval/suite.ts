import * as z from "zod";
import { ConfigDocument } from "../config/document.ts";
import { duration, scalar, text } from "../config/fields.ts";
import { invalidConfig } from "../config/problems.ts";

/** Each is one sentence about one point. */
export const SINGLES = ["reading", "command", "paraphrase", "typo", "area", "state"];

const values = z.record(z.string(), scalar).default({});
const fact = z.union([z.number(), text(), z.array(z.union([z.number(), text()])).min(1)]);

const scenario = z.strictObject({
  id: text(64),
  category: text(40).default("other"),
  say: z.union([text(4000), z.array(text(4000)).min(1).max(10)]).transform((given) => [given].flat()),
  values,
  memories: z.array(text(4000)).max(100).default([]),
  writes: z.record(z.string(), z.union([scalar, z.tuple([z.number(), z.number()])])).default({}),
  reads: z.array(text()).default([]),
  alarms: z.record(z.string(), z.enum(["acknowledged", "shelved"])).default({}),
  stops: z.boolean().default(false),
  facts: z.array(fact).default([]),
  absent: z.array(fact).default([]),
  asks: z.boolean().default(false),
  rule: z
    .strictObject({ quiet: values, fires: values, for: duration("0s", "1d").prefault(0), writes: values })
    .optional(),
});
export type Scenario = z.output<typeof scenario>;
export type Fact = z.output<typeof fact>;

const stamp = z.string().regex(/^\d{4}-\d\d-\d\d \d\d:\d\d$/, "must be a time such as 2026-06-16 03:00");
const suite = z.strictObject({
  config: z.record(z.string(), z.unknown()).optional(),
  values,
  history: z.record(z.string(), z.array(z.tuple([stamp, scalar])).max(1000)).default({}),
  scenarios: z.array(scenario).min(1).max(2000),
});
export type Suite = z.output<typeof suite> & { file: string };

export function readSuite(file: string, source: string): Suite {
  const document = ConfigDocument.of(file, source);
  const read = document.parse(suite, document.root, []);
  const ids = read?.scenarios.map(({ id }) => id) ?? [];
  for (const [at, id] of ids.entries())
    if (ids.indexOf(id) < at) document.complain(["scenarios", at, "id"], "is taken");
  if (!read || document.problems.length > 0) throw invalidConfig(document.problems);
  return { ...read, file };
}

export function isOrder({ writes, alarms, stops }: Scenario): boolean {
  return Object.keys({ ...writes, ...alarms }).length > 0 || stops;
}

/** It expects nothing to be done or told. */
export function mustNotAct(scenario: Scenario): boolean {
  const { reads, facts, rule, asks } = scenario;
  return !isOrder(scenario) && reads.length + facts.length === 0 && !rule && !asks;
}
