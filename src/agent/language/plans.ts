// Steps as readings: one setting, a plan, or a rule.
import type { Point } from "../../plant/point.ts";
import { parseValue } from "../../plant/values.ts";
import { type DraftedRule, MAX_PLAN_STEPS, type PlanStep, RESULT } from "../drafts.ts";
import { hasGoal } from "./goals.ts";
import type { Option } from "./options.ts";
import { MARGIN, ordersIn } from "./orders.ts";
import { type Context, type Meaning, type Reading, sure } from "./reading.ts";
import { chosenOf, type Guard, pointsOf, type SetStep, type Step, type Steps, setsOf } from "./steps.ts";
import { has, is, type Token, wordsOf } from "./token.ts";

const MAX_RIVALS = 8;
const MAX_WAIT_SECONDS = 120;
/** Costs that differ by less than this differ only in the length of the names. */
const TIE = 0.06;

/** Empty for "from now on". */
export type Schedule = Pick<DraftedRule, "at" | "cron">;

/** A condition as an expression, and the points that it reads. */
interface Case {
  points: Point[];
  source?: string;
}

/** None if code can't put the steps together. */
export function readingsOf(read: Steps, schedule: Schedule | undefined, context: Context): Reading[] {
  const { steps, unaccounted, isPartial } = read;
  const [only, second] = steps;
  if (steps.every(({ kind }) => kind === "read")) return [];
  if (only?.kind === "set" && !second && !only.guard && !only.isGroup && !isByClock(schedule))
    return settingsOf(only.options, unaccounted, schedule !== undefined || isPartial, context);
  const isRule = schedule || steps.some(({ guard }) => guard?.conditions.some(({ isFuture }) => isFuture));
  const meaning = isRule ? ruleOf(steps, schedule, context) : planOf(withoutNeedless(steps, context), context);
  if (!meaning) return [];
  const sets = setsOf(steps);
  const chosen = sets.flatMap(chosenOf);
  const left = [...unaccounted, ...chosen.flatMap((option) => option.unaccounted)];
  const isSure =
    left.length === 0 &&
    !isPartial &&
    sets.every(isSettled) &&
    chosen.every((one) => one.isClear && !starterOf(one, context));
  return [{ ...meaning, cost: left.length, unaccounted: wordsOf(left), isSure }];
}

/** An order for a group alone leaves out those that are so already. If all are, the reply says that of each. */
function withoutNeedless(steps: readonly Step[], { value }: Context): readonly Step[] {
  const [only, second] = steps;
  if (only?.kind !== "set" || second || only.guard) return steps;
  const options = only.options.filter(({ point, to }) => to === undefined || parseValue(point, to) !== value(point));
  return only.isGroup && options.length > 0 ? [{ ...only, options }] : steps;
}

function isByClock(schedule: Schedule | undefined): boolean {
  return schedule?.at !== undefined || schedule?.cron !== undefined;
}

/** "If any rack is hot, …". */
function isForAny({ guard }: Step): boolean {
  return guard?.conditions[0]?.cases[1] !== undefined;
}

function isAlone([best, second]: readonly Option[]): boolean {
  return best !== undefined && (!second || second.cost - best.cost > MARGIN);
}

/** There is no doubt which outputs it is for. */
function isSettled(step: SetStep): boolean {
  if (step.isGroup) return has([...step.clause.tokens, ...step.around.cues], "all");
  return isAlone(step.options) || isForAny(step);
}

function settingsOf(
  options: readonly Option[],
  others: readonly Token[],
  isDoubted: boolean,
  context: Context,
): Reading[] {
  const [best] = options;
  if (!best) return [];
  const tied = options.filter(({ cost }) => cost - best.cost < TIE);
  const points = pointsOf(tied);
  const isTie = points.length > 1;
  const readings = options.slice(0, MAX_RIVALS).map(({ point, to, by, cost, unaccounted, isClear }, at): Reading => {
    const left = wordsOf([...unaccounted, ...others]);
    const isBest = at < tied.length && (isTie || isAlone(options));
    const isSure = isBest && isClear && left.length === 0 && !isDoubted;
    return { kind: "set", point, to, by, cost, unaccounted: left, isSure };
  });
  if (isTie && (best.unaccounted.length === 0 || points.length > 3)) {
    const choices = points.length === tied.length ? readings.slice(0, tied.length) : [];
    return [sure({ kind: "which", points }), ...choices];
  }
  const starter = starterOf(best, context);
  if (!starter || !readings[0]) return readings;
  const first = { ...readings[0], isSure: false };
  const steps = [
    { set: best.point.name, to: best.to },
    { set: starter.name, to: true },
  ];
  return [{ ...first, kind: "plan", steps }, first];
}

/** "Start the fan at 60" is for its switch as well as for its speed. */
function starterOf({ point, fit, to }: Option, { names, value }: Context): Point | undefined {
  const saysWhere = (token: Token, at: number) => is(token, "at") && !is(fit.rest[at - 1], "verb");
  const starts = fit.rest.some((token, at) => is(token, "on") && !is(token, "open") && !saysWhere(token, at));
  if (!starts || typeof to !== "number" || point.shape.kind !== "number") return undefined;
  const isSwitch = ({ write, shape }: Point) => write !== undefined && shape.kind === "boolean";
  const { fits } = names.points.search(names.hintsOf(point), { keeps: isSwitch, limit: 4 });
  const own = fits.find(({ isWhole, rest }) => isWhole && rest.every((token) => is(token, "generic")));
  return own && value(own.entry.subject) === false ? own.entry.subject : undefined;
}

/** With "any", "its fan" is looked for beside each point that the condition is about. */
function chosenIn({ points }: Case, step: SetStep, context: Context): Option[] {
  const [point] = points;
  if (!point || !isForAny(step) || !has(step.clause.tokens, "it")) return chosenOf(step);
  const around = { ...step.around, hints: context.names.hintsOf(point), subjects: points };
  return chosenOf({ ...step, options: ordersIn(step.clause, around, context).options });
}

/** With "any", each case stands alone. Otherwise the conditions make one. None for a mix of the two. */
function casesOf(guard: Guard | undefined): Case[] {
  if (!guard) return [{ points: [] }];
  const all = guard.conditions.flatMap(({ cases }) => cases);
  if (guard.conditions.length === 1) return all.map(({ point, source }) => ({ points: [point], source }));
  if (all.length > guard.conditions.length) return [];
  return [{ points: pointsOf(all), source: all.map(({ source }) => source).join(` ${guard.joint} `) }];
}

/** A rule has either one condition or a time, and sets fixed values. */
function ruleOf(steps: readonly Step[], schedule: Schedule | undefined, context: Context): Meaning | undefined {
  const guard = steps[0]?.guard;
  const does = (kind: Step["kind"]) => steps.some((step) => step.kind === kind);
  if (does("wait") || does("read") || steps.some((step) => step.guard !== guard || step.isElse)) return undefined;
  const durations = [...new Set(guard?.conditions.map(({ forSeconds }) => forSeconds))];
  if (durations.length > 1 || Boolean(guard) === isByClock(schedule)) return undefined;
  const rules: DraftedRule[] = [];
  for (const one of casesOf(guard)) {
    const options = setsOf(steps).flatMap((step) => chosenIn(one, step, context));
    const set = options.flatMap(({ point, to }) => (to === undefined ? [] : { point: point.name, to }));
    if (set.length < options.length) return undefined;
    rules.push({ when: one.source, for: durations[0], ...schedule, set, tell: does("tell"), log: does("log") });
  }
  return rules.length > 0 ? { kind: "rule", rules } : undefined;
}

function planOf(steps: readonly Step[], context: Context): Meaning | undefined {
  if (!steps.some(({ kind }) => kind === "set" || kind === "log")) return undefined;
  const plan: PlanStep[] = [];
  for (const [at, step] of steps.entries()) {
    const { guard } = step;
    if (guard && steps[at - 1]?.guard === guard) continue;
    const block = steps.filter((other) => other.guard === guard);
    const drafts = guard ? guardedDrafts(guard, block, plan, context) : draftsOf([step], { points: [] }, context);
    if (!drafts) return undefined;
    plan.push(...drafts);
  }
  return plan.length <= MAX_PLAN_STEPS ? { kind: "plan", steps: plan } : undefined;
}

/** The steps under one guard, to follow those of `plan`. A plan's steps are numbered from 1. */
function guardedDrafts(guard: Guard, block: readonly Step[], plan: readonly PlanStep[], context: Context) {
  const cases = casesOf(guard);
  const isForEach = (step: Step) => !step.isElse && (step.kind !== "set" || has(step.clause.tokens, "it"));
  if (cases.length === 0 || (cases.length > 1 && !block.every(isForEach))) return undefined;
  const needed = new Set(cases.flatMap(({ points }) => points.map(({ name }) => name)));
  const unread = [...needed].filter((name) => !plan.some(({ read }) => read?.includes(name)));
  const drafts: PlanStep[] = unread.length > 0 ? [{ read: unread }] : [];
  const [thens, elses] = [block.filter(({ isElse }) => !isElse), block.filter(({ isElse }) => isElse)];
  for (const one of cases) {
    const [met, unmet] = [draftsOf(thens, one, context), draftsOf(elses, one, context)];
    if (!met || !unmet) return undefined;
    const first = plan.length + drafts.length + 1;
    drafts.push(
      ...chained(met, { when: one.source }, first),
      ...chained(unmet, { instead_of: first }, first + met.length),
    );
  }
  return drafts;
}

/** Only the first has the condition, since it may change what that reads. The others follow it by its `number`. */
function chained(drafts: readonly PlanStep[], condition: PlanStep, number: number): PlanStep[] {
  return drafts.map((draft, at) => (at === 0 ? { ...draft, ...condition } : { ...draft, after: [number] }));
}

/** Undefined if a plan can't hold one of them. A `tell` needs no step, since the reply tells what was done. */
function draftsOf(steps: readonly Step[], about: Case, context: Context): PlanStep[] | undefined {
  const drafts = steps.flatMap((step): PlanStep | undefined | (PlanStep | undefined)[] => {
    if (step.kind === "set") return chosenIn(about, step, context).flatMap((option) => settingDrafts(option, context));
    if (step.kind === "read") return { read: step.points.map(({ name }) => name) };
    if (step.kind === "wait") return step.seconds <= MAX_WAIT_SECONDS ? { wait: step.seconds } : undefined;
    return step.kind === "log" ? { log: RESULT } : [];
  });
  return drafts.every((draft) => draft !== undefined) ? drafts : undefined;
}

function settingDrafts(option: Option, context: Context): (PlanStep | undefined)[] {
  const starter = starterOf(option, context);
  return [settingDraft(option, context), ...(starter ? [{ set: starter.name, to: true }] : [])];
}

function settingDraft({ point, to, by }: Option, { value }: Context): PlanStep | undefined {
  if (typeof by !== "object") return hasGoal({ to, by }) ? { set: point.name, to, by } : undefined;
  const now = value(point);
  return typeof now === "number" ? { set: point.name, to: now * by.times } : undefined;
}

/** The output that is set twice with no wait between, which would only jolt it. */
export function joltIn(steps: readonly PlanStep[]): string | undefined {
  const written = new Set<string>();
  for (const { set, wait, when, after, instead_of } of steps) {
    if (set && !instead_of && written.has(set)) return set;
    if (set && !when && !after) written.add(set);
    if (wait) written.clear();
  }
  return undefined;
}
