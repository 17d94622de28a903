// What the agent may draft beside a single call. The tools themselves are handed to it.
import * as z from "zod";
import { scalar } from "../config/fields.ts";
import { pointName } from "../plant/operations.ts";

export const MAX_PLAN_STEPS = 16;
/** As a step's `log`: what the steps before it have found and done. */
export const RESULT = "{{ result }}";
const condition = z.string().min(1).max(300);

const planStep = z
  .strictObject({
    read: z.union([pointName, z.array(pointName).min(1).max(32)]).optional(),
    set: pointName.optional(),
    to: scalar.optional(),
    /** `up` and `down` are one notch. */
    by: z.union([z.number(), z.enum(["up", "down"])]).optional(),
    log: z.string().min(1).max(300).optional(),
    wait: z.number().positive().max(600).optional(),
    verify: condition.optional(),
    call: z.string().max(200).optional(),
    with: z.record(z.string(), z.unknown()).optional(),
    when: condition.optional(),
    after: z.array(z.int().min(1)).max(MAX_PLAN_STEPS).optional(),
    instead_of: z.int().min(1).optional(),
    on_error: z.enum(["undo", "skip", "stop"]).optional(),
  })
  .refine(
    ({ set, to, by }) => [to, by].filter((given) => given !== undefined).length === Number(set !== undefined),
    "needs either to or by with set",
  );
export type PlanStep = z.output<typeof planStep>;

export const planDraft = z.strictObject({ steps: z.array(planStep).min(1).max(MAX_PLAN_STEPS) });
export const PLAN_TOOL = {
  name: "plan",
  description:
    'Do a request of several steps in one call, such as {"steps":[{"read":"hall_temp"},{"set":"heater","to":"on","when":"hall_temp < 18"},{"log":"Heated the hall","after":[2]}]}',
};

const draftedRule = z
  .strictObject({
    when: condition.optional(),
    for: z.union([z.number(), z.string().max(10)]).optional(),
    at: z.string().max(40).optional(),
    cron: z.string().max(100).optional(),
    set: z
      .array(z.strictObject({ point: pointName, to: scalar }))
      .max(8)
      .default([]),
    tell: z.boolean().default(false),
    log: z.boolean().default(false),
  })
  .refine(({ set, tell, log }) => set.length > 0 || tell || log, "must set, tell or log");
export type DraftedRule = z.output<typeof draftedRule>;

export const ruleDraft = z.strictObject({ rules: z.array(draftedRule).min(1).max(32) });
export const RULE_TOOL = {
  name: "rule_draft",
  description:
    'Propose a standing order, one rule for each place, such as {"rules":[{"when":"hall_temp < 18","for":"5m","set":[{"point":"heater","to":"on"}],"tell":true}]}. For a time of each day, give "at":"07:30" in place of when',
};
