// What a run of tokens holds: a name, a verb, or a cue, which says what is to become of a value.
import { amountsIn } from "./amounts.ts";
import { has, is, isGrammar, isIdle, type Token } from "./token.ts";
import type { Role } from "./words.ts";

export const JOINTS: Role[] = ["end", "query", "pause", "and", "or", "then", "because", "else", "except"];
export const CUES: Role[] = ["on", "off", "open", "close", "up", "down", "more", "max", "min", "undo"];

export function hasCue(tokens: readonly Token[]): boolean {
  const isValue = ({ values }: Token) => values.shares !== undefined || values.factors !== undefined;
  // "Full" and "open" may only tell how things are.
  const isRemark = (token: Token) => is(token, "remark") && !has(tokens, "bit", "more", "verb");
  if (tokens.some((token) => isValue(token) || (is(token, ...CUES) && !isOfName(token) && !isRemark(token))))
    return true;
  return amountsIn(tokens).some(({ unit, lead }) => unit !== undefined || is(lead, "to", "by", "at", "plus"));
}

export function hasAction(tokens: readonly Token[]): boolean {
  return has(tokens, "verb") || hasCue(tokens);
}

/** "On" and "to" keep their use beside a name: "pump on" may be a label, and is an order all the same. */
export function isOfName(token: Token): boolean {
  return token.inName && !is(token, "on", "off", "open", "close", "to", "at", "own", "article");
}

export function hasNoun(tokens: readonly Token[]): boolean {
  return tokens.some(({ isNoun, isOrdinal }) => isNoun || isOrdinal);
}

/** "Yesterday", "last night", "an hour ago". */
export function isPastTime(token: Token): boolean {
  const { days, hours = "" } = token.values;
  return is(token, "ago", "last") || Number(days) < 0 || hours.startsWith("-");
}

/** The first word that counts. */
export function leadOf(tokens: readonly Token[]): Token | undefined {
  const isSkipped = (token: Token) => isIdle(token) || is(token, "filler", "correct", "yes", "wish", ...JOINTS);
  return tokens.find((token) => is(token, "verb", "aux", "look", "always") || !isSkipped(token));
}

/** An unknown word and then "the" or "it": that word stands where a verb would. */
export function startsLikeOrder(tokens: readonly Token[]): boolean {
  const lead = leadOf(tokens);
  if (!lead || lead.isNoun || isGrammar(lead)) return false;
  return is(tokens[tokens.indexOf(lead) + 1], "article", "it");
}
