// One clause as an order for one point: what it would want of it, how likely that is, and whether there is doubt.
import type { Point, Value } from "../../plant/point.ts";
import { parseValue } from "../../plant/values.ts";
import { type Amount, amountsIn } from "./amounts.ts";
import { CUES, hasCue, hasNoun, isOfName, leadOf } from "./cues.ts";
import { COST, type Fit, hasRole } from "./fit.ts";
import { type Goal, goalOf, hasGoal, type Wanted } from "./goals.ts";
import type { Clause } from "./moods.ts";
import type { Context } from "./reading.ts";
import { strangerIn } from "./strangers.ts";
import { denotes, has, hasConcept, is, isGrammar, isIdle, isNumber, isSwitching, sizeOf, type Token } from "./token.ts";
import type { Role } from "./words.ts";

export interface Option extends Goal {
  point: Point;
  cost: number;
  unaccounted: Token[];
  /** Its words leave no doubt, whatever other options there are. */
  isClear: boolean;
  fit: Fit<Point>;
  /** Too little speaks for it to stand beside an order that is plainer. */
  isWeak: boolean;
  /** The words that say what to do, for a clause that has none of its own. */
  cues: Token[];
}

/** What the words around a clause add to it. */
export interface Around {
  hints: readonly Token[];
  /** What "it" stands for. */
  subjects: readonly Point[];
  /** Taken over from another clause. */
  cues: readonly Token[];
  keeps?(point: Point): boolean;
}

/** A clause in its setting. `tokens` are its own and the cues that it takes over. */
export interface Order {
  clause: Clause;
  around: Around;
  tokens: readonly Token[];
  context: Context;
}

/** What the words say of one point. */
interface Candidate {
  point: Point;
  fit: Fit<Point>;
  goal: Wanted;
  amounts: Amount[];
  unaccounted: Token[];
}

/** What is added to the cost of a name's fit. */
export const PRIOR = {
  readOnly: 0.5,
  unsuited: 0.35,
  noGoal: 0.6,
  isAlready: 0.1,
  headless: 0.15,
  verbNamed: -0.4,
  otherSort: 0.1,
};

// biome-ignore format: a line for each kind
const OF_ORDERS: Role[] = [
  ...CUES, "verb", "to", "by", "at", "from", "for", "plus", "bit", "fully", "done",
  "it", "all", "same", "other", "wish", "correct", "yes", "then", "and",
];

/** Neither, if the words don't suit the point. `stranger` are the words for something else that they are about. */
export function optionOf(fit: Fit<Point>, order: Order): { option?: Option; stranger?: Token[] } {
  const { clause, tokens, context } = order;
  const point = fit.entry.subject;
  const goal = goalIn(tokens, fit);
  const unaccounted = fit.rest.filter((token) => !isAccounted(token, fit, goal, order));
  const stranger = strangerIn(fit, tokens, unaccounted);
  if (stranger) return { stranger: clause.tokens.filter((one) => one === stranger || one.isNoun || fit.own.has(one)) };
  if (!goal) return {};
  const candidate = { point, fit, goal, unaccounted, amounts: amountsIn(fit.rest) };
  const isAlready = goal.to !== undefined && parseValue(point, goal.to) === context.value(point);
  // Said with no verb up front, what is so already is news.
  const isNews = isAlready && clause.isCut && clause.mood === "bare" && has(tokens, "done");
  // A clause that borrows its value has only a name.
  const hasTwoValues =
    order.around.cues.length > 0 && clause.tokens.some((one) => isNumber(one) && goal.used.includes(one));
  if (isNews || hasTwoValues || !isMeant(candidate, tokens)) return {};
  const isTelling = tellsWhat(candidate, order);
  const isClear = isTelling && isBeyondDoubt(candidate, order) && soundsLikeOrder(candidate, order);
  const isWeak = !hasGoal(goal) || (!isClear && (!isTelling || isThin(candidate, clause)));
  const cost = costOf(candidate) + (isTelling ? 0 : PRIOR.headless) + (isAlready ? PRIOR.isAlready : 0);
  const cues = fit.rest.filter((token) => !unaccounted.includes(token));
  return { option: { point, to: goal.to, by: goal.by, cost, unaccounted, isClear, isWeak, fit, cues } };
}

/** A word of the label may do twice: as a state after "to", or as the verb in "open gate", for "Open gate". */
function goalIn(tokens: readonly Token[], fit: Fit<Point>): Wanted | undefined {
  const mayBeState = (at: number) => fit.entry.states.length > 0 && has(tokens.slice(0, at).slice(-2), "to");
  const words = tokens.filter((token, at) => fit.rest.includes(token) || mayBeState(at));
  const plain = goalOf(fit, words);
  if (!plain || hasGoal(plain) || has(fit.rest, "verb")) return plain;
  const withCues = tokens.filter((token) => fit.rest.includes(token) || isSwitching(token));
  const doubled = goalOf(fit, withCues);
  return doubled && hasGoal(doubled) ? { ...doubled, isLoose: true } : plain;
}

function isAccounted(token: Token, fit: Fit<Point>, goal: Wanted | undefined, { clause, tokens }: Order): boolean {
  if (is(token, "is", "subject") && !is(token, "own")) return has(tokens, "please", "polite", "wish");
  // In Chinese, a last "of" makes a statement of it.
  if (is(token, "own") && token === clause.tokens.at(-1) && hasCue(clause.tokens)) return false;
  if (goal?.used.includes(token) || fit.own.has(token) || token.values.days === "0") return true;
  // "Thanks for the pump start".
  if (is(token, "thanks") && token === clause.tokens[0]) return false;
  // "One" is idle in "the cellar one", and a part of the value in "to one oh five".
  if (isIdle(token)) return !isNumber(token) || !amountsIn(fit.rest).some((amount) => amount.tokens.includes(token));
  if (isOfName(token) && !is(token, "generic")) return false;
  if (is(token, "generic", "setpoint"))
    return fit.entry.subject.shape.kind === "number" || !denotes(token, "quantities");
  if (!is(token, ...OF_ORDERS)) return false;
  if (!hasConcept(token) || token.values.units !== undefined) return true;
  // "Faster" may be said of anything, but "dimmer" and "warmer" may not.
  const isParticular = denotes(token, "devices") || token.concepts.includes("quantities temperature");
  return is(token, "up", "down", "max", "min") && !isParticular;
}

function namesState({ point, goal }: Candidate): boolean {
  return point.shape.kind === "state" && goal.used.length > 0;
}

function namesSetpoint({ entry, said }: Fit<Point>): boolean {
  return hasRole(entry, "setpoint") && entry.phrases.some((words) => words.some((word) => said.has(word)));
}

/** "Boost the hot water", where there is a "Hot water boost". */
function isNamedByVerb({ rest, own }: Fit<Point>): boolean {
  return rest.some((token) => own.has(token) && token.isOurs && is(token, "up", "down") && !hasConcept(token));
}

/** A point that isn't named needs a hint or a word such as "warmer", and no other thing may be named. */
function isMeant(candidate: Candidate, tokens: readonly Token[]): boolean {
  const { fit, unaccounted } = candidate;
  if (fit.named > 0 || namesState(candidate)) return true;
  const isThing = (token: Token) => !isGrammar(token) && is(tokens[tokens.indexOf(token) - 1], "article");
  if (hasNoun(unaccounted) || unaccounted.some(isThing)) return false;
  return fit.said.size > 0 || fit.rest.some((token) => fit.own.has(token));
}

/** The words tell what sort of thing is meant, and not only where it is. */
function tellsWhat(candidate: Candidate, { tokens, around }: Order): boolean {
  const { entry, said, rest, saysHead } = candidate.fit;
  if (saysHead || around.keeps || namesState(candidate) || namesSetpoint(candidate.fit)) return true;
  if (candidate.amounts.some(({ unit }) => unit !== undefined && unit !== "%")) return true;
  if (has(rest, "open", "close") && hasRole(entry, "opens")) return true;
  // "Everything in the pit".
  return (
    has(tokens, "all") && entry.area.length > 0 && entry.area.every((word) => said.has(word) || is(word, "generic"))
  );
}

/** Of the point and of the value. */
function isBeyondDoubt(candidate: Candidate, { clause, tokens, around, context }: Order): boolean {
  const { point, fit, goal, amounts, unaccounted } = candidate;
  if (isWrongWay(candidate, context.value(point)) || (has(tokens, "other") && around.subjects.length === 0))
    return false;
  if (unaccounted.length > 0 || goal.isLoose || fit.isLoose || clause.isCut) return false;
  // A counter shares its name with what it counts, and a write wipes it.
  if (fit.entry.subject.counter) return false;
  if (fit.cost >= COST.accessory || isNamedByVerb(fit)) return false;
  if (has(tokens, "wish") || tokens.some(({ slip }) => slip === "guess")) return false;
  // In "fan 40", the number may be that of a fan.
  const mayBeName = ({ unit, lead, tokens: [first] }: Amount) =>
    first?.isNumbering && !unit && !is(lead, "to", "by", "at");
  if (!fit.isWhole && amounts.some(mayBeName)) return false;
  // In "floor 0.3 deeper", a word that no pack has as a direction may be one.
  const mayBeStep = ({ lead, tokens: own }: Amount) => {
    const next = tokens[tokens.findLastIndex((token) => own.includes(token)) + 1];
    return !is(lead, "to", "at") && next !== undefined && denotes(next, "quantities") && !next.inName;
  };
  if (goal.by === undefined && amounts.some(mayBeStep)) return false;
  // "Stop" alone is no order for the one point that has a state called "stopped".
  const isNamedByState = namesState(candidate) && !goal.used.every(isSwitching);
  const isSubject = around.subjects.includes(point) && (around.subjects.length > 1 || !has(tokens, "all"));
  return fit.named > 0 || isNamedByState || namesSetpoint(fit) || isSubject;
}

/** "Lower it to 25", when it is at 20. "Run it down". */
function isWrongWay({ fit: { rest }, goal: { to } }: Candidate, now: Value | null): boolean {
  const [isUp, isDown] = [has(rest, "up"), has(rest, "down")];
  if (to === true) return isDown;
  if (typeof to !== "number" || typeof now !== "number" || (isUp && isDown)) return false;
  return to < now ? isUp : to > now && (isDown || has(rest, "close"));
}

function soundsLikeOrder(candidate: Candidate, { clause, tokens, around }: Order): boolean {
  if (clause.mood === "order" && !isAdjective(clause.tokens)) return true;
  return around.keeps !== undefined || has(around.cues, "verb") || isTerse(candidate, tokens);
}

/** "Vent open" may tell how it is. */
function isAdjective(tokens: readonly Token[]): boolean {
  const verbs = tokens.filter((token) => is(token, "verb"));
  return !has(tokens, "please", "polite") && !is(leadOf(tokens), "verb") && verbs.every((token) => is(token, "remark"));
}

/** With no verb, only what nobody would say as news: "fan on", "fan to 40", "fan up a bit", "mode auto". */
function isTerse({ point, fit, goal, amounts: [amount] }: Candidate, tokens: readonly Token[]): boolean {
  const { rest } = fit;
  if (has(rest, "correct", "same") || rest.some(({ values }) => values.factors)) return true;
  if (is(tokens[0], "article") || saysWhere(fit, tokens)) return false;
  // "Off by 2" tells of an error.
  if (has(rest, "off") && has(rest, "by")) return false;
  if (has(rest, "to", "by", "plus", "bit", "more")) return true;
  if (amount) {
    const isNamed = hasRole(fit.entry, "setpoint") ? has(tokens, "setpoint") : fit.saysHead;
    const isValue = amount.unit !== undefined || Math.abs(amount.number) >= 10 || !Number.isInteger(amount.number);
    return !is(amount.lead, "at") && (goal.by !== undefined || (isNamed && isValue));
  }
  if (point.shape.kind === "state")
    return has(rest, "on", "off") || (goal.used.length > 0 && !has(goal.used, "open", "close"));
  if (goal.by !== undefined) return rest.some(hasConcept);
  return goal.to !== undefined && has(rest, "on", "off", "max", "min");
}

/** "Man on the mixer". */
function saysWhere({ own }: Fit<Point>, tokens: readonly Token[]): boolean {
  const at = tokens.findIndex((token) => is(token, "on", "off") && !own.has(token));
  if (at < 0 || tokens.slice(0, at).some((token) => own.has(token))) return false;
  return is(tokens[at + 1], "article") || !tokens.slice(0, at).every((token) => is(token, "please", "greeting"));
}

/** Little speaks for it, though it has a goal. */
function isThin({ point, fit, goal, unaccounted }: Candidate, { mood }: Clause): boolean {
  if (!point.write || (goal.isUnsuited && goal.isLoose)) return true;
  return unaccounted.length > 0 && (fit.named < 1 || mood === "bare");
}

function costOf({ point, fit, goal, unaccounted }: Candidate): number {
  let cost = fit.cost + sizeOf(unaccounted);
  if (isNamedByVerb(fit)) cost += PRIOR.verbNamed;
  // "Speed" was said, and it is a position.
  if (fit.rest.some((token) => is(token, "generic") && hasConcept(token) && !fit.own.has(token)))
    cost += PRIOR.otherSort;
  if (!point.write) cost += PRIOR.readOnly;
  if (!hasGoal(goal)) cost += PRIOR.noGoal;
  if (goal.isUnsuited) cost += PRIOR.unsuited;
  return cost;
}
