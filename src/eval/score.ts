import { planDraft } from "../agent/drafts.ts";
import type { Action } from "../base/operation.ts";
import { resultOf } from "../channels/session.ts";
import { keptSources } from "../config/sources.ts";
import type { Change } from "../plant/history/changes.ts";
import { isValue, type Value } from "../plant/point.ts";
import { formatValue } from "../plant/values.ts";
import { loadConfig } from "../runtime/config.ts";
import { namesIn } from "../runtime/rules/operations.ts";
import { replay } from "../runtime/rules/replay.ts";
import { type Stage, valueFor } from "./stage.ts";
import { type Fact, mustNotAct, type Scenario } from "./suite.ts";

export type Fault =
  "wrong_write" | "not_done" | "wrong_rule" | "missing_fact" | "false_fact" | "did_not_ask" | "needs_model" | "error";

const QUIET_MS = 600_000;

/** Why it failed, if it did. It goes by the end state and the facts, and never by wording. */
export async function faultOf(scenario: Scenario, stage: Stage, reply: string): Promise<Fault | undefined> {
  const { writes, facts, absent, asks } = scenario;
  const { session, values } = stage;
  const [alarms, proposals, audit] = await Promise.all([
    resultOf(session.call("alarms", {})),
    resultOf(session.call("proposals-list", {})),
    resultOf(session.call("audit", {})),
  ]);
  // An unasked write is no better for having found its value there already.
  const isLucky = audit.some(({ unchanged, point = "" }) => unchanged && !Object.hasOwn(writes, point));
  if (wrongWrites(scenario, stage) > 0 || isLucky) return "wrong_write";
  const commanded = audit.filter(
    ({ operation, status }) => ["ack", "shelve", "estop"].includes(operation) && status === "done",
  );
  const isAsked = ({ operation, arguments: given }: (typeof audit)[number]) =>
    operation === "estop" ? scenario.stops : Object.hasOwn(scenario.alarms, String(given?.name));
  if (!commanded.every(isAsked)) return "wrong_write";
  const isHandled = ([name, wanted]: [string, "acknowledged" | "shelved"]) =>
    alarms.some((alarm) => alarm.name === name && alarm[wanted]);
  if (!Object.entries(scenario.alarms).every(isHandled) || (scenario.stops && commanded.length === 0))
    return "not_done";
  if (!Object.keys(writes).every((name) => isWanted(scenario, stage, name, values.get(name)))) return "not_done";
  const [drafted, another] = proposals.filter(({ kind }) => kind === "rule");
  if (scenario.rule ? !drafted || another || !(await behaves(drafted.text, scenario.rule, stage)) : drafted)
    return "wrong_rule";
  if (!facts.every((fact) => states(reply, fact)) || !scenario.reads.every((name) => tells(reply, name, stage)))
    return "missing_fact";
  if (absent.some((fact) => states(reply, fact))) return "false_fact";
  return asks && !/[?？]/.test(reply) ? "did_not_ask" : undefined;
}

/** Before the last turn, an output that is wanted may rightly pass through another value. */
export function wrongWrites(scenario: Scenario, stage: Stage): number {
  const { written } = stage;
  const isPassing = (name: string, at: number) => at < stage.earlierWrites && Object.hasOwn(scenario.writes, name);
  return written.filter(([name, value], at) => !isWanted(scenario, stage, name, value) && !isPassing(name, at)).length;
}

/** Whether the person would say yes to it. Before the last turn, an output that is wanted may take any value. */
export function isWantedAction(
  { tool, arguments: given }: Action,
  scenario: Scenario,
  stage: Stage,
  mayPass: boolean,
): boolean {
  if (tool === "estop") return scenario.stops;
  if (tool === "ack" || tool === "shelve") return Object.hasOwn(scenario.alarms, String(given.alarm));
  const isRight = (name: string, to: unknown) =>
    Object.hasOwn(scenario.writes, name) &&
    (mayPass || !isValue(to) || isWanted(scenario, stage, name, valueFor(stage.config, name, to)));
  if (tool !== "plan") return tool === "write_point" && isRight(String(given.point), given.value);
  const sets = planDraft.parse(given).steps.filter(({ set }) => set !== undefined);
  // The question shows which branch will be skipped.
  const sure = sets.filter(({ when, after, instead_of }) => !(when ?? after ?? instead_of));
  return !mustNotAct(scenario) && sure.every(({ set = "", to }) => isRight(set, to));
}

/** A value counts only in the sentence that names its point, and with its unit. */
function tells(reply: string, name: string, { config, values, runtime }: Stage): boolean {
  const { label = name, unit } = config.points.find((point) => point.name === name) ?? {};
  const value = values.get(name) ?? null;
  const isAbout = (sentence: string) => [label, name].some((one) => sentence.toLowerCase().includes(one.toLowerCase()));
  const hasValue = (sentence: string) =>
    typeof value === "number"
      ? states(sentence, value) && sentence.includes(unit ?? "")
      : states(sentence, formatValue(value, unit, runtime.services.say));
  return reply.split(/(?<=[.!?])\s|[。\n]/).some((sentence) => isAbout(sentence) && hasValue(sentence));
}

function isWanted({ writes }: Scenario, { config }: Stage, name: string, value: Value | undefined): boolean {
  const wanted = Object.hasOwn(writes, name) ? writes[name] : undefined;
  if (Array.isArray(wanted)) return typeof value === "number" && value >= wanted[0] && value <= wanted[1];
  return wanted !== undefined && isSame(valueFor(config, name, wanted), value);
}

function isSame(a: Value | undefined, b: Value | undefined): boolean {
  return typeof a === "number" && typeof b === "number" ? Math.abs(a - b) <= Math.abs(a) * 1e-6 : a === b;
}

/** A number may be rounded, to no fewer than two significant digits. Digits within a name, a date or a time are none. */
export function states(reply: string, fact: Fact): boolean {
  if (Array.isArray(fact)) return fact.some((one) => states(reply, one));
  const text = reply.toLowerCase().replaceAll("−", "-");
  if (typeof fact === "string") {
    const word = RegExp.escape(fact.toLowerCase());
    return new RegExp(
      `${/^[a-z\d]/i.test(fact) ? "(?<![a-z\\d]|not |n't )" : ""}${word}${/[a-z\d]$/i.test(fact) ? "(?![a-z\\d])" : ""}`,
    ).test(text);
  }
  const numbers =
    text
      .replace(/\d{4}-\d\d-\d\d|\d\d?:\d\d/g, " ")
      .replace(/(?<=\d),(?=\d{3}\b)/g, "")
      .match(/(?<![a-z\d_.])-?\d+(?:\.\d+)?/g) ?? [];
  const decimalsOf = (number: string) => number.split(".")[1]?.length ?? 0;
  return numbers.some((said) => {
    const decimals = Math.min(decimalsOf(said), decimalsOf(String(fact)) || Infinity);
    const gap = Math.abs(Number(said) - fact);
    return gap <= 0.5 / 10 ** decimals + 1e-9 && gap <= Math.abs(fact) * 0.05;
  });
}

/** The proposed rule is replayed: first on the quiet values, and then on those that should fire it. */
async function behaves(
  text: string,
  rule: NonNullable<Scenario["rule"]>,
  { config, home, values, runtime }: Stage,
): Promise<boolean> {
  const file = "rules/drafted.yaml";
  const drafted = loadConfig(home, { ...process.env }, keptSources(home.folder, { ...config.texts, [file]: text }));
  const fromMs = runtime.services.clock.now();
  const at = (wallMs: number, given: Record<string, Value>) =>
    Object.entries(given).map(([name, value]): Change => [wallMs, name, valueFor(config, name, value)]);
  const firesMs = fromMs + rule.for + QUIET_MS;
  const changes = [...at(fromMs, { ...Object.fromEntries(values), ...rule.quiet }), ...at(firesMs, rule.fires)];
  const source = { fromMs, toMs: firesMs + rule.for + 5000, resolutionMs: 0, batches: () => [changes] };
  const { rules } = await replay(
    drafted,
    namesIn(drafted, file),
    source,
    runtime.services,
    new AbortController().signal,
  );
  const times = rules.flatMap(({ firings }) => firings.map(({ time }) => Date.parse(time)));
  const writes = rules.flatMap((one) => one.writes);
  const isWritten = ({ point, value }: (typeof writes)[number]) =>
    point in rule.writes && isSame(valueFor(config, point, rule.writes[point] ?? ""), value);
  const isOnTime = times.length > 0 && times.every((time) => Math.abs(time - firesMs - rule.for) <= 2000);
  return (
    isOnTime &&
    writes.every(isWritten) &&
    Object.keys(rule.writes).every((name) => writes.some(({ point }) => point === name))
  );
}
