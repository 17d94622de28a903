// What is said beside an order: whether it only gives a reason, or puts the order off, takes it back or casts doubt on it.
import { durationIn } from "./amounts.ts";
import { CUES, hasAction, hasCue, hasNoun, leadOf } from "./cues.ts";
import { isId } from "./fit.ts";
import { type Clause, followsOnThen, isJoinedBy, mayOrder } from "./moods.ts";
import type { Option } from "./options.ts";
import { denotes, has, is, isGrammar, isIdle, sizeOf, type Token } from "./token.ts";
import type { Role } from "./words.ts";

const OF_REMARKS: Role[] = [
  ...CUES,
  ...(["remark", "is", "was", "it", "subject", "bit", "at", "all", "done", "becomes", "to", "for"] as const),
];

/** The words that may change what is meant. A remark on how things are has none, if all of its words are known and it is about no other place. */
export function doubtsIn(remark: Clause, next: Clause | undefined, orders: readonly Option[]): Token[] {
  const words = remark.tokens.filter((token) => !isIdle(token));
  const isOfName = (token: Token) =>
    orders.some(({ fit }) => [...fit.said].some(({ stem }) => token.stems.includes(stem)));
  // "In the attic".
  if (remark.mood === "bare" && words.every(isOfName)) return [];
  if (!isReason(remark, next)) return words;
  const isNamedInFull = orders.some(({ fit }) => fit.isWhole);
  return words.filter((token) => {
    if (token.slip === "guess" || is(token, "not", "said", "maybe")) return true;
    if (token.isNoun || token.inName) return denotes(token, "places") && !isNamedInFull && !isOfName(token);
    return !is(token, ...OF_REMARKS);
  });
}

function isReason({ tokens, mood, isCut }: Clause, next: Clause | undefined): boolean {
  // With no pause after it, "the truck has left" may be what the order waits for.
  const isSetOff = has(tokens, "is") || next?.joints.length !== 0;
  return mood === "news" && has(tokens, "remark") && isSetOff && !isCut && !isJoinedBy(next, "then");
}

/** In Chinese, "it is dark then turn it on" is for when it gets dark. */
export function isAwaited({ tokens, mood }: Clause, next: Clause | undefined): boolean {
  if (!next || !followsOnThen(next) || !has(next.tokens, "verb")) return false;
  return mood === "news" || has(tokens, "done", "remark", "chore");
}

/** "In ten minutes", as a clause of its own. */
export function isDelay({ tokens }: Clause, next: Clause | undefined): boolean {
  const duration = durationIn(tokens);
  if (!duration || has(tokens, "is", "to", "correct")) return false;
  return (isJoinedBy(next, "then") || !hasNoun(tokens)) && !hasCueBeside(duration.tokens, tokens);
}

export function hasCueBeside(duration: readonly Token[], tokens: readonly Token[]): boolean {
  return hasCue(tokens.filter((token) => !duration.includes(token)));
}

/** The time in it is that of something else: "inspection tomorrow". */
export function isOtherPlan({ tokens }: Clause): boolean {
  if (durationIn(tokens) || hasAction(tokens) || is(leadOf(tokens), "later")) return false;
  return tokens.some((token) => !isGrammar(token) && token.number === undefined);
}

/** "Pump 1 or 2". */
export function isAlternative(clause: Clause): boolean {
  return isJoinedBy(clause, "or") && mayOrder(clause);
}

/** "…, he says" and "…, is that wise" leave no order standing. */
export function isAboutOrder(clause: Clause): boolean {
  const { tokens, mood } = clause;
  if (hasNoun(tokens) || isJoinedBy(clause, "because")) return false;
  const asks = mood === "question" && has(tokens, "ask", "aux") && !has(tokens, "look", "tell", "log", "polite");
  // "We found a needle" is a reason, and "he says" a quotation.
  const quotes = has(tokens, "said") && sizeOf(tokens.filter((token) => !isGrammar(token))) < 2;
  return quotes || (asks && has(tokens, "it", "which"));
}

/** "…, maybe", "…, no it has cleared". */
export function isHedge({ tokens, mood }: Clause): boolean {
  if (is(tokens[0], "no") && is(tokens[1], "it", "subject")) return true;
  return mood === "musing" && !hasNoun(tokens) && tokens.every(isGrammar) && !has(tokens, "look");
}

/** Its "not" forbids nothing that could be done here: "we don't want puddles". */
export function isNegativeReason({ tokens, mood }: Clause): boolean {
  if (mood !== "forbid" || hasAction(tokens) || has(tokens, "correct")) return false;
  const words = tokens.filter((token) => !isGrammar(token));
  const hasSubject = has(tokens, "subject") || words[0] === tokens[0];
  return sizeOf(words) >= (hasSubject ? 1 : 2);
}

/** "To 50, not 15". */
export function isContrast({ tokens, mood }: Clause): boolean {
  if (mood !== "forbid" || hasNoun(tokens) || has(tokens, "verb", "it", "on", "off")) return false;
  return is(leadOf(tokens), "not") && (hasCue(tokens) || tokens.some(isId));
}

/** After a "no", it has a name or a value to put in the place of the last. */
export function isReplacement(clause: Clause): boolean {
  const { tokens } = clause;
  const isKnown = tokens.every((token) => token.isNoun || isGrammar(token) || isId(token));
  return (
    mayOrder(clause) && isKnown && !has(tokens, "subject") && (hasNoun(tokens) || tokens.some(isId) || hasCue(tokens))
  );
}
