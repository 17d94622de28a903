import * as z from "zod";
import type { Messages } from "../../base/messages/en.ts";
import { isRecord } from "../../base/text.ts";
import type { Setting } from "../../conditions/expression.ts";
import type { ConfigDocument, Path } from "../../config/document.ts";
import { delay, expression, quantity, text } from "../../config/fields.ts";
import type { SiteScope } from "../../plant/site-scope.ts";

const MAX_MEMBERS = 32;
const USUAL_PROVE_WITHIN = "10s";

export const groupSettings = z.strictObject({
  stage: z.array(text()).min(1).max(MAX_MEMBERS),
  demand: quantity,
  proof: z.record(z.string(), expression).default({}),
  prove_within: delay("100ms", "1d").prefault(USUAL_PROVE_WITHIN),
  delay: delay("0s", "1d").prefault(0),
  rotate: z.enum(["run_time", "each_start", "none"]).default("run_time"),
});

export interface GroupGoal {
  kind: "group";
  /** True is 1. */
  demand: Setting;
  proveWithinMs: Setting;
  delayMs: Setting;
  rotate: z.output<typeof groupSettings>["rotate"];
}

export function proofAlarmOf(member: string): string {
  return `${member}_unproved`;
}

export function readGroup(
  settings: z.output<typeof groupSettings>,
  scope: SiteScope,
  path: Path,
): GroupGoal | undefined {
  const { document } = scope;
  const { stage, proof, rotate } = settings;
  for (const [at, name] of stage.entries()) {
    const where = [...path, "stage", at];
    if (stage.indexOf(name) < at) document.complain(where, `is ${name} a second time`);
    if ((scope.points.get(name)?.type ?? "boolean") !== "boolean")
      document.complain(where, `is ${name}, which is no switch`);
  }
  for (const name of Object.keys(proof).filter((one) => !stage.includes(one)))
    document.complain([...path, "proof", name], `is none of ${stage.join(", ")}`);
  const delayMs = scope.delay(settings.delay, [...path, "delay"]) ?? 0;
  const proveWithinMs = scope.delay(settings.prove_within, [...path, "prove_within"]) ?? 0;
  const goal = { kind: "group", delayMs, proveWithinMs, rotate } as const;
  if (typeof settings.demand === "number") return { ...goal, demand: settings.demand };
  const given = scope.expression(settings.demand, undefined, [...path, "demand"]);
  if (given?.type === "text")
    return void document.complain([...path, "demand"], "must give a number, or true or false");
  const evaluate: NonNullable<typeof given>["evaluate"] = (reader) => {
    const result = given?.evaluate(reader) ?? null;
    return result === null ? null : Number(result);
  };
  return given && { ...goal, demand: { ...given, evaluate } };
}

/**
 * Each proof is an ordinary latched alarm that holds its member off. An alarm of that name in the config adds its keys.
 * Gives the names of those that have no steps of the config's own.
 */
export function addProofAlarms(
  { rules, alarms }: Record<"rules" | "alarms", Record<string, unknown>>,
  document: ConfigDocument,
  say: Messages,
): Set<string> {
  const plain = new Set<string>();
  for (const [rule, block] of Object.entries(rules)) {
    if (!isRecord(block) || !Array.isArray(block.stage) || !isRecord(block.proof)) continue;
    for (const [member, proof] of Object.entries(block.proof)) {
      if (!block.stage.includes(member)) continue;
      const name = proofAlarmOf(member);
      const own = isRecord(alarms[name]) ? alarms[name] : {};
      if (own.on_raise === undefined) plain.add(name);
      alarms[name] = {
        when: `${member} and not (${proof})`,
        on_delay: block.prove_within ?? USUAL_PROVE_WITHIN,
        latch: true,
        severity: "high",
        message: say.unproved(member),
        ...own,
        on_raise: [{ set: member, to: false }, ...[own.on_raise ?? []].flat()],
      };
      document.derive(["alarms", name, "when"], [{ document, path: ["rules", rule, "proof", member] }]);
      document.derive(["alarms", name], [{ document, path: ["rules", rule, "proof"] }]);
    }
  }
  return plain;
}
