// Whether a clause is an order at all.
import { durationIn, isTimed } from "./amounts.ts";
import { hasAction, hasCue, hasNoun, isPastTime, leadOf, startsLikeOrder } from "./cues.ts";
import { has, is, isGrammar, lastWordOf, type Token } from "./token.ts";
import type { Role } from "./words.ts";

/**
 * An `order` has a verb or a please. A `bare` one has neither, and is an order if it holds a name and a value: "pump off".
 * `news` is of how things are or what was done, a `musing` of what might be, and a `chore` of work on a thing or its papers.
 */
export type Mood =
  "order" | "bare" | "condition" | "question" | "forbid" | "retract" | "news" | "musing" | "chore" | "later";

export interface Part {
  tokens: Token[];
  /** The words and signs that join it to the one before. */
  joints: Role[];
  sentence: number;
  /** It was parted from its neighbour by a guess, with no word or sign between. */
  isCut: boolean;
}

export interface Clause extends Part {
  mood: Mood;
}

export function mayOrder({ mood }: Clause): boolean {
  return mood === "order" || mood === "bare";
}

export function isJoinedBy(part: Part | undefined, ...roles: Role[]): boolean {
  return part?.joints.some((joint) => roles.includes(joint)) === true;
}

/** With no pause or other word beside it, "then" makes a clause wait for the one before. */
export function followsOnThen(part: Part | undefined): boolean {
  return part?.joints.length === 1 && part.joints[0] === "then";
}

export function tokensOf(clauses: readonly Part[]): Token[] {
  return clauses.flatMap(({ tokens }) => tokens);
}

/** `isAsked` if the sentence around it makes it a question. */
export function moodOf(tokens: readonly Token[], isAsked: boolean): Mood {
  const lead = leadOf(tokens);
  if (has(tokens, "retract") || (!isAsked && isOnlyNo(tokens))) return "retract";
  if (asks(tokens, lead)) return "question";
  if (has(tokens, "suppose")) return "musing";
  if (has(tokens, "if", "if_after", "when")) return "condition";
  if (isAsked || asksForSum(tokens)) return "question";
  if (is(lead, "later") || (is(lead, "wait") && !durationIn(tokens))) return "later";
  if (has(tokens, "not")) return forbids(tokens, lead) ? "forbid" : "news";
  if (prevents(tokens, lead)) return "forbid";
  if (has(tokens, "maybe")) return "musing";
  if (isStatement(tokens) || tellsOfPast(tokens, lead) || tellsOfDeed(tokens, lead)) return "news";
  if (isChore(tokens)) return "chore";
  if (isTimed(tokens)) return "later";
  return isRequest(tokens) || has(tokens, "verb") ? "order" : "bare";
}

function isRequest(tokens: readonly Token[]): boolean {
  return has(tokens, "please", "polite", "wish");
}

/** All of them, if there is no verb. */
function beforeVerb(tokens: readonly Token[]): readonly Token[] {
  const at = tokens.findIndex((token) => is(token, "verb"));
  return at < 0 ? tokens : tokens.slice(0, at);
}

/** "No, wait". */
function isOnlyNo(tokens: readonly Token[]): boolean {
  if (!has(tokens, "no", "not", "wait") || has(tokens, "subject", "is")) return false;
  const isEmpty = tokens.every((token) => isGrammar(token) && token.number === undefined);
  return isEmpty && !hasNoun(tokens) && !hasCue(tokens);
}

function asks(tokens: readonly Token[], lead: Token | undefined): boolean {
  // In "this is slow", the subject has come first.
  const isInverted = is(lead, "aux") && !is(lead, "polite", "verb") && !is(tokens[0], "it");
  if (has(tokens, "ask", "why", "advice", "help") || isInverted) return true;
  if (!has(tokens, "look") || has(tokens, "subject", "maybe")) return false;
  if (is(tokens.at(-1), "look") || (is(lead, "look") && !is(lead, "verb"))) return true;
  // In "give me the level on the tank", "on" says where.
  const saysWhere = (token: Token, next?: Token) => is(token, "at") && (is(next, "article") || next?.isNoun);
  return !hasCue(tokens.filter((token, at) => !saysWhere(token, tokens[at + 1])));
}

/** "Highest tank level", but not "fan to highest". */
function asksForSum(tokens: readonly Token[]): boolean {
  const isSum = (token: Token | undefined, at: number) =>
    is(token, "highest", "lowest", "mean", "total", "trend", "difference") && !is(tokens[at - 1], "to", "at", "it");
  const opensWithSum = isSum(tokens[0], 0) && !is(tokens[0], "verb") && !is(tokens[1], "article");
  return opensWithSum || (tokens.some(isSum) && !(has(tokens, "verb") && hasCue(tokens)));
}

/** Its "not" is about something to do: "the pump is not on" is only news. */
function forbids(tokens: readonly Token[], lead: Token | undefined): boolean {
  if (has(tokens, "verb")) return true;
  if (isStatement(tokens)) return false;
  return hasCue(tokens) || is(lead, "not") || is(lastWordOf(tokens), "not") || has(tokens, "subject");
}

/** "Stop the valve from closing", "stop the fan going up". But "stop the pump running" does stop it. */
function prevents(tokens: readonly Token[], lead: Token | undefined): boolean {
  if (!lead || !is(lead, "verb") || !is(lead, "off") || is(lead, "close", "done")) return false;
  return tokens.slice(tokens.indexOf(lead) + 2).some((token, at, rest) => {
    const [before, next] = [rest[at - 1], rest[at + 1]];
    if (!is(token, "done", "remark", "reaches", "becomes") || token.inName || is(before, "article")) return false;
    if (is(before, "from")) return !token.isNoun;
    const isChange =
      is(token, "off", "open", "close", "up", "down") || is(next, "to", "on", "off", "up", "down", "above", "below");
    return (
      ((isChange && is(token, "done")) || (is(token, "becomes") && !next)) &&
      (!before || before.isNoun || before.inName || before.number !== undefined)
    );
  });
}

/** "The pump's on", but not "the pump's valve". */
function isStatement(tokens: readonly Token[]): boolean {
  const isCopula = (token: Token, at: number, all: readonly Token[]) =>
    is(token, "is") && !(is(token, "own") && all[at + 1]?.isNoun);
  return !isRequest(tokens) && beforeVerb(tokens).some(isCopula);
}

function tellsOfPast(tokens: readonly Token[], lead: Token | undefined): boolean {
  if (has(is(lead, "verb") ? beforeVerb(tokens) : tokens, "was", "said")) return true;
  return tokens.some(isPastTime) && hasCue(tokens);
}

/** "We start the pump", "pump started". */
function tellsOfDeed(tokens: readonly Token[], lead: Token | undefined): boolean {
  if (isRequest(tokens)) return false;
  const before = beforeVerb(tokens);
  const isDone = (token: Token) =>
    is(token, "done") && (!token.inName || token === tokens.at(-1)) && !(is(token, "verb") && has(before, "greeting"));
  // "Swing the gate shut" begins with a verb that no pack has.
  const isLed = is(lead, "verb") || (startsLikeOrder(tokens) && is(tokens.at(-1), "verb"));
  return has(before, "subject") || (!isLed && tokens.some(isDone));
}

/** After the name in an order, a word for work gives only its reason: "stop the pump for cleaning". */
function isChore(tokens: readonly Token[]): boolean {
  const nounAt = tokens.findIndex(({ isNoun }) => isNoun);
  const isReason = (at: number) =>
    nounAt >= 0 && at >= nounAt && !is(tokens[at - 1], "own", "article") && hasCue(tokens);
  return has(tokens, "paper") || tokens.some((token, at) => is(token, "chore") && !isReason(at));
}

/** What was said before may govern an order: "don't start it and run the fan", "he said, start the pump". */
export function moodAfter(before: Clause | undefined, clause: Clause): Mood {
  if (before?.sentence !== clause.sentence || !mayOrder(clause) || !governs(before, clause)) return clause.mood;
  return before.mood === "retract" ? "forbid" : before.mood;
}

function governs(before: Clause, clause: Clause): boolean {
  const { tokens } = before;
  const isJoined = isJoinedBy(clause, "and", "or");
  switch (before.mood) {
    case "forbid":
      return followsOnThen(clause) || isUnfinished(before) || (isJoined && hasAction(tokens));
    case "retract":
      return has(tokens, "not") && (!has(tokens, "retract", "no") || followsOnThen(clause));
    case "musing":
      return isJoined || isUnfinished(before) || has(tokens, "suppose");
    case "question":
      return isJoined && hasNoun(tokens) && !has(tokens, "look");
    case "news":
      if (is(tokens.at(-1), "said") && !hasCue(tokens)) return true;
      if (isJoined) return has(tokens, "was", "said", "subject", "done");
      return isJoinedBy(clause, "then") && has(tokens, "was", "said");
    case "later":
      return isJoined || isJoinedBy(clause, "then") || (isUnfinished(before) && has(tokens, "later"));
    default:
      return false;
  }
}

/** It is about nothing of its own: "maybe, start the pump". */
function isUnfinished({ tokens, mood }: Clause): boolean {
  if (hasNoun(tokens) || has(tokens, "it", "is", "remark")) return false;
  return mood === "later" || tokens.filter((token) => !isGrammar(token)).length < 2;
}
