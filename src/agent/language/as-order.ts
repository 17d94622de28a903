// A whole request as an order: its readings, or why it is refused.
import type { Phrase } from "../../base/messages/phrase.ts";
import { takesValue } from "../../plant/values.ts";
import { MAX_PLAN_STEPS } from "../drafts.ts";
import { amountsIn } from "./amounts.ts";
import { hasAction } from "./cues.ts";
import { hasGoal } from "./goals.ts";
import { type Clause, type Mood, tokensOf } from "./moods.ts";
import { joltIn, readingsOf, type Schedule } from "./plans.ts";
import { type Context, type Parse, type Reading, sure } from "./reading.ts";
import { chosenOf, pointsOf, type SetStep, type Steps, setsOf } from "./steps.ts";
import { has, is, isIdle, type Token } from "./token.ts";

const MAX_WAYS = 4;

export interface Request {
  clauses: readonly Clause[];
  read: Steps;
  schedule: Schedule | undefined;
}

/** Undefined if nothing in it is an order. */
export function asOrder(base: Parse, request: Request, context: Context): Parse | undefined {
  const { clauses, read, schedule } = request;
  if (isWithdrawn(request)) {
    const topic = { points: base.targets.slice(0, 1) };
    return { ...base, mood: "talk", readings: [sure({ kind: "withdrawn" })], topic };
  }
  if (!(ordersChange(request) || ordersReport(request)) || isWondering(clauses)) return undefined;
  const parsed = outlineOf(base, request);
  const { hindrance, stranger, steps, isPartial } = read;
  if (hindrance === "later" && !parsed.isStanding) return refused(parsed, (say) => say.onlyNow);
  if (stranger !== undefined) return refused(parsed, (say) => say.unknownPoint(stranger, undefined));
  if (lacksOnlyName(request)) {
    const topic = { points: [], isOpen: true, order: tokensOf(clauses) };
    return { ...parsed, mayWrite: true, readings: [sure({ kind: "which", points: [] })], topic };
  }
  if (setsOf(steps).flatMap(chosenOf).length > MAX_PLAN_STEPS)
    return refused(parsed, (say) => say.tooManyOutputs(MAX_PLAN_STEPS));
  const readings = hindrance
    ? []
    : withUndo(withFigure(readingsOf(read, schedule, context), read, context), clauses, context);
  const [best] = readings;
  const jolted = best?.kind === "plan" && joltIn(best.steps);
  if (jolted) return refused(parsed, (say) => say.onlyOnce(jolted));
  const mayWrite = !parsed.isStanding && !has(tokensIn(clauses, "condition"), "subject", "maybe");
  if (best?.kind === "which")
    return { ...parsed, readings, mayWrite, topic: { ...parsed.topic, points: best.points, isOpen: true } };
  const topic = { ...parsed.topic, isOpen: best?.kind === "set" && !hasGoal(best) };
  const needsJudgement =
    !best || isPartial || (topic.isOpen && parsed.isComplex) || (best.kind === "rule" && !best.isSure);
  return { ...parsed, readings, mayWrite, topic, needsJudgement };
}

/** "Sorry, I meant pump 2" also puts back the output that was changed by mistake. */
function withUndo(readings: Reading[], clauses: readonly Clause[], { last }: Context): Reading[] {
  const [best] = readings;
  const [mistaken, another] = last.previous ?? [];
  const isCorrection = has(tokensOf(clauses), "correct") || is(clauses[0]?.tokens[0], "no");
  if (!isCorrection || best?.kind !== "set" || !mistaken || another) return readings;
  const [point, before] = mistaken;
  if (point === best.point || !hasGoal(best) || typeof best.by === "object") return readings;
  const steps = [
    { set: point.name, to: before },
    { set: best.point.name, to: best.to, by: best.by },
  ];
  return [{ ...best, kind: "plan", steps, isSure: false }, ...readings];
}

/** In "more air, say 70", the figure may be the value. */
function withFigure(readings: Reading[], { unaccounted }: Steps, { value }: Context): Reading[] {
  const [best, ...others] = readings;
  const [figure, another] = amountsIn(unaccounted);
  if (best?.kind !== "set" || typeof best.by !== "string" || !figure || another || figure.unit) return readings;
  const now = value(best.point);
  const isOtherWay = typeof now === "number" && figure.number > now !== (best.by === "up");
  if (isOtherWay || !takesValue(best.point, figure.number)) return readings;
  return [{ ...best, by: undefined, to: figure.number }, best, ...others];
}

function tokensIn(clauses: readonly Clause[], mood: Mood): Token[] {
  return tokensOf(clauses.filter((clause) => clause.mood === mood));
}

function isFuture(clauses: readonly Clause[]): boolean {
  return has(tokensIn(clauses, "condition"), "when", "becomes", "for");
}

function ordersChange({ clauses, read }: Request): boolean {
  const isForLater = ({ mood, tokens }: Clause) => mood === "later" && hasAction(tokens);
  return setsOf(read.steps).length > 0 || read.isPartial || clauses.some(isForLater);
}

/** "Tell me when it is full", "read it and log it". */
function ordersReport({ clauses, read: { steps } }: Request): boolean {
  return steps.some(({ kind }) => (kind === "tell" && isFuture(clauses)) || (kind === "log" && steps.length > 1));
}

function isWithdrawn(request: Request): boolean {
  const { clauses, read } = request;
  if (ordersChange(request)) return read.hindrance === "withdrawn";
  if (clauses.some(({ mood }) => mood === "question")) return false;
  return read.hindrance === "withdrawn" || clauses.some(({ mood, tokens }) => mood === "forbid" && hasAction(tokens));
}

/** "Start the pump, or should I wait?" */
function isWondering(clauses: readonly Clause[]): boolean {
  return has(tokensIn(clauses, "question"), "advice", "maybe") && !has(tokensOf(clauses), "please", "polite");
}

/** "Turn it off", with nothing said before. */
function lacksOnlyName({ clauses, read }: Request): boolean {
  if (!read.isNameless || read.hindrance || setsOf(read.steps).length > 0) return false;
  return clauses.filter(({ tokens }) => !tokens.every(isIdle)).length === 1;
}

/** All that holds of it, whatever its readings are. */
function outlineOf(base: Parse, { clauses, read: { steps, isPartial }, schedule }: Request): Parse {
  const chosen = setsOf(steps).flatMap(chosenOf);
  const points = pointsOf(chosen);
  const orders = setsOf(steps).flatMap(waysOf);
  if (isPartial) orders.push([]);
  return {
    ...base,
    mood: "command",
    targets: [...new Set([...points, ...base.targets])],
    orders,
    isComplex: base.isComplex || steps.length + Number(isPartial) > 1 || chosen.length > 1 || base.isConditional,
    isStanding: schedule !== undefined || isFuture(clauses),
    topic: { points, order: chosen.at(-1)?.cues },
  };
}

/** Each member of a group is an order of its own. */
function waysOf({ options, isGroup }: SetStep): Parse["orders"] {
  const settings = options.map(({ point, to, by, isClear, unaccounted, fit }) => {
    const isStated = isClear || (unaccounted.length > 0 && fit.saysHead);
    return { kind: "set" as const, point, to, by, isStated };
  });
  return isGroup ? settings.map((one) => [one]) : [settings.slice(0, MAX_WAYS)];
}

function refused(parsed: Parse, why: Phrase): Parse {
  return { ...parsed, readings: [sure({ kind: "refusal", why })], topic: { points: [] } };
}
