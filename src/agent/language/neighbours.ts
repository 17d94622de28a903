// An order among its neighbours. What it leaves out, it has from the other clauses or from the last turn.
import type { Point } from "../../plant/point.ts";
import { amountsIn } from "./amounts.ts";
import { hasAction, hasCue, hasNoun, leadOf } from "./cues.ts";
import { isId } from "./fit.ts";
import { hasGoal } from "./goals.ts";
import { type Clause, isJoinedBy, mayOrder, tokensOf } from "./moods.ts";
import type { Around, Option } from "./options.ts";
import { guessesFor, type Orders, ordersIn } from "./orders.ts";
import type { Context } from "./reading.ts";
import { has, is, isIdle, lastWordOf, sizeOf, type Token } from "./token.ts";

/** A clause where it stands. */
export interface Place {
  clause: Clause;
  next: Clause | undefined;
  clauses: readonly Clause[];
  /** The last order before it in this request. */
  before: Orders | undefined;
  /** What "it" stands for. */
  subjects: readonly Point[];
  context: Context;
}

export type Order = Orders & { around: Around };

/** With more words than these left over, a clause is about something else. One with no verb may have fewer. */
const MAX_UNACCOUNTED = { order: 7, bare: 2 };

export function orderAt(place: Place): Order {
  const { clause, context } = place;
  const order = completed(place);
  const guesses = isWhole(order) ? [] : guessesFor(clause, order.options, context);
  const options = guesses.length > 0 ? guesses : order.options.filter((option) => isCredible(option, clause));
  const isDoubted = order.around.cues.length > 0 ? borrowsUnasked(place) : mayBeNews(place);
  if (isDoubted) return { ...order, options: options.map((option) => ({ ...option, isClear: false })) };
  const [best, ...others] = options;
  if (!best || !isAnswer(best, place)) return { ...order, options };
  return { ...order, options: [{ ...best, isClear: others.length === 0 && hasGoal(best) }, ...others] };
}

/** Its verb comes first or last, as in an order. */
export function isImperative(tokens: readonly Token[]): boolean {
  return (is(leadOf(tokens), "verb") || is(lastWordOf(tokens), "verb")) && !has(tokens, "look");
}

function isWhole({ options: [best] }: Orders): boolean {
  return best !== undefined && hasGoal(best);
}

function othersOf({ clause, clauses }: Place): Clause[] {
  return clauses.filter((other) => other !== clause);
}

/** It goes on from the clause before. */
function isListed(clause: Clause): boolean {
  return isJoinedBy(clause, "and", "pause", "then") || has(clause.tokens, "same", "correct", "other");
}

/** The last reply asked which point was meant. */
function isChoosing({ before, context: { last } }: Place): boolean {
  return !before && last.isOpen === true && last.points.length > 1;
}

/** "And pump 2", "no, the other one". */
function continuesLastTurn(place: Place): boolean {
  const { joints, tokens } = place.clause;
  return !place.before && (joints.length > 0 || has(tokens, "same", "correct", "other") || isChoosing(place));
}

function completed(place: Place): Order {
  const { clause, subjects, context } = place;
  const plain: Around = { hints: hintsAt(place), subjects, cues: [] };
  const read = (around: Around): Order => ({ ...ordersIn(clause, around, context), around });
  let order = read(plain);
  const cues = isOnlyName(place) && !standsAlone(order, place) ? cuesFor(place, plain) : undefined;
  if (cues?.length) {
    const keeps = isChoosing(place) ? (point: Point) => context.last.points.includes(point) : undefined;
    const borrowed = read({ ...plain, cues, keeps });
    if (borrowed.options[0]?.fit.named || hasNoun(clause.tokens) || has(clause.tokens, "other")) order = borrowed;
  }
  if (isWhole(order) || !has(clause.tokens, "it") || !has(clause.tokens, "verb")) return order;
  // "The sheet says 95 °F, so set it to that".
  const [amount, another] = othersOf(place).flatMap(({ tokens }) => amountsIn(tokens).filter(({ unit }) => unit));
  return amount && !another ? read({ ...plain, cues: amount.tokens }) : order;
}

function hintsAt(place: Place): Token[] {
  if (isChoosing(place)) return [];
  const { clause, subjects, context } = place;
  const refersBack = isListed(clause) || has(clause.tokens, "it") || !hasNoun(clause.tokens) || context.last.isOpen;
  const points = refersBack ? subjects.slice(0, 2) : [];
  return [...tokensOf(othersOf(place)), ...points.flatMap((point) => context.names.hintsOf(point))];
}

function isOnlyName({ clause: { tokens }, next, context }: Place): boolean {
  const isOfName = (token: Token) =>
    token.isNoun ||
    isId(token) ||
    isIdle(token) ||
    is(token, "same", "other", "correct", "all", "it", "at", "to", "is");
  // In "turn pump 1 and pump 2 off", the verb says nothing yet.
  if (!tokens.every((token) => isOfName(token) || (is(token, "verb") && isJoinedBy(next, "and")))) return false;
  const names = hasNoun(tokens) || tokens.some(isId) || has(tokens, "other");
  return names && (!hasCue(tokens) || (context.last.isOpen === true && !has(tokens, "verb", "to")));
}

/** What looks like a name may hold its own value: "mode auto". */
function standsAlone({ options: [best] }: Orders, place: Place): boolean {
  const { tokens } = place.clause;
  if (!best || !hasGoal(best) || best.isWeak || isChoosing(place)) return false;
  if (has(tokens, "correct", "verb") || place.context.last.isOpen) return true;
  return (best.fit.named > 0 && hasNoun(tokens)) || (best.point.shape.kind === "state" && !tokens.some(isId));
}

/** "Start pump 1 and pump 2", "pump 1 and pump 2 off", "the same for pump 2". */
function cuesFor(place: Place, around: Around): readonly Token[] | undefined {
  const earlier = isListed(place.clause) ? place.before?.options[0] : undefined;
  const lender = earlier ?? endOfList(place, around);
  if (lender) return lender.cues;
  return continuesLastTurn(place) ? place.context.last.order : undefined;
}

function endOfList({ clause, next, clauses, context }: Place, around: Around): Option | undefined {
  if (!isJoinedBy(next, "and", "pause")) return undefined;
  const later = clauses.slice(clauses.indexOf(clause) + 1);
  const end = later.find((other) => hasCue(other.tokens) && !isJoinedBy(other, "because"));
  if (!end || !mayOrder(end) || is(leadOf(end.tokens), "verb")) return undefined;
  return ordersIn(end, around, context).options[0];
}

function isCredible(option: Option, { tokens, mood }: Clause): boolean {
  const { point, unaccounted, isWeak } = option;
  const most = mood === "order" || isImperative(tokens) ? MAX_UNACCOUNTED.order : MAX_UNACCOUNTED.bare;
  if (sizeOf(unaccounted) > most) return false;
  if (mood === "order")
    return hasGoal(option) || (point.write !== undefined && (isImperative(tokens) || hasCue(tokens)));
  if (!hasGoal(option) || (!point.write && !has(tokens, "to"))) return false;
  return !isWeak || unaccounted.length === 0 || has(tokens, "to", "on", "off", "by", "bit");
}

/** It has its order from the last turn, and no word such as "the same" says so. */
function borrowsUnasked(place: Place): boolean {
  return continuesLastTurn(place) && !isChoosing(place) && !has(place.clause.tokens, "same", "correct");
}

/** A value out of the blue, or a name and a number beside a proper order: "tank 80, stop the pump". */
function mayBeNews({ clause: { tokens, mood }, clauses, before, context }: Place): boolean {
  if (mood !== "bare") return false;
  if (!has(tokens, "to", "by", "on", "off") && clauses.some((other) => other.mood === "order")) return true;
  return !hasNoun(tokens) && !has(tokens, "correct", "more", "bit", "it") && !context.last.isOpen && !before;
}

/** It gives the value that the last reply asked for. */
function isAnswer({ unaccounted, fit }: Option, { clause: { tokens }, context }: Place): boolean {
  const isShort = tokens.length <= 3 && !hasNoun(tokens);
  return context.last.isOpen === true && isShort && unaccounted.length === 0 && !fit.isLoose;
}

/** Among other clauses, a number alone orders nothing unless it corrects one. */
export function isStray({ around }: Order, { clause: { tokens }, clauses }: Place): boolean {
  if (hasNoun(tokens) || hasAction(tokens) || around.cues.length > 0) return false;
  return clauses.length > 1 && !has(tokensOf(clauses), "correct", "no");
}
