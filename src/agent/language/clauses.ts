// Takes a request apart into clauses, and gives each its mood.
import { amountsIn, isTimed } from "./amounts.ts";
import { CUES, hasAction, hasCue, hasNoun, isPastTime, JOINTS, leadOf } from "./cues.ts";
import { type Clause, isJoinedBy, moodAfter, moodOf, type Part, tokensOf } from "./moods.ts";
import { denotes, has, is, isGrammar, isIdle, isNumber, lastWordOf, type Token } from "./token.ts";
import type { Role } from "./words.ts";

/** A verb that follows one of these belongs with it. */
const BINDERS: Role[] = [
  ...(["to", "for", "article", "subject", "verb", "aux", "please", "polite", "wish"] as const),
  ...(["not", "maybe", "suppose", "said", "advice", "why", "ask"] as const),
];

export function clausesOf(tokens: readonly Token[]): Clause[] {
  const { parts, asked } = split(tokens.map(asMeant));
  const clauses: Clause[] = [];
  for (const part of merged(parts)) {
    const sentence = parts.filter((other) => other.sentence === part.sentence);
    const isAsked = isChoice(sentence) || (asked.has(part.sentence) && asksThroughout(sentence));
    const clause = { ...part, mood: moodOf(part.tokens, isAsked) };
    if (clause.mood === "news" && mayBeOrder(part)) [clause.mood, clause.isCut] = ["bare", true];
    const isSupposed = has(tokensOf(sentence.slice(0, sentence.indexOf(part))), "suppose");
    clause.mood = isSupposed && clause.mood !== "question" ? "musing" : moodAfter(clauses.at(-1), clause);
    clauses.push(clause);
  }
  return clauses;
}

/** A word by its neighbours. A verb may be a noun: "crack in the valve", "drop of the pressure", "boiler fire". */
function asMeant(token: Token, at: number, tokens: readonly Token[]): Token {
  // "No sorry I meant 45".
  if (is(token, "no") && is(tokens[at + 1], "correct") && tokens.slice(at + 2, at + 5).some(isNumber))
    return { ...token, roles: ["correct"] };
  if (is(token, "is") && is(tokens[at - 1], "correct") && isNumber(tokens[at + 1])) return { ...token, roles: ["to"] };
  // "Valve too open".
  if (is(token, "excess") && isDegree(tokens[at + 1])) return { ...token, roles: ["remark", "is"] };
  if (!is(token, "verb") || token.inName || is(tokens[at - 1], "please", "polite", "wish")) return token;
  const [next, after] = tokens.slice(at + 1, at + 3);
  const isPlace = is(next, "at", "own") && (is(token, "danger") || !is(next, "verb", "to", "it", ...CUES));
  const isPlaced = isPlace && (is(after, "article") || after?.isNoun) && !hasCue(tokens.slice(at + 2));
  const hasObject = leadOf(tokens) === token && (is(next, "article", "it") || next?.isNoun);
  const isNoun = is(token, "danger")
    ? isPlaced || !(hasObject || is(tokens[at + 2], "up"))
    : isPlaced && leadOf(tokens) === token;
  return isNoun ? { ...token, roles: ["remark", "is"] } : token;
}

function isDegree(token: Token | undefined): boolean {
  return token !== undefined && (is(token, "remark", "open", "close") || denotes(token, "quantities"));
}

/** "Pump on or off". */
function isChoice(sentence: readonly Part[]): boolean {
  const isStated = has(sentence[0]?.tokens ?? [], "is");
  const isOther = (tokens: readonly Token[]) =>
    has(tokens, "on", "off", "open", "close") || (isStated && !has(tokens, "is", "maybe"));
  return sentence.some((part) => isJoinedBy(part, "or") && part.tokens.length <= 3 && isOther(part.tokens));
}

/** Its question mark isn't that of a polite order, nor of the last clause alone: "stop the fan, is it loud?" */
function asksThroughout(sentence: readonly Part[]): boolean {
  const tokens = tokensOf(sentence);
  const endsInQuestion = sentence.length > 1 && has(sentence.at(-1)?.tokens ?? [], "ask", "aux");
  return !has(tokens, "polite") && (!endsInQuestion || has(tokens, "advice", "maybe"));
}

/** In Chinese, "pump stop" with the mark of a thing done is an order as well as news. */
function mayBeOrder({ tokens, isCut }: Part): boolean {
  if (has(tokens, "is", "was", "said", "subject") || !hasCue(tokens)) return false;
  const endsInDeed = is(tokens.at(-1), "done") && is(lastWordOf(tokens), "verb");
  // So are "valve shut" and "valve put 30", whose verbs have one form for both.
  const hasTwofoldVerb = has(tokens, "done") && tokens.every((token) => !is(token, "done") || is(token, "verb"));
  const isKnown = tokens.every((token) => token.isNoun || isNumber(token) || isGrammar(token));
  return isCut || ((endsInDeed || hasTwofoldVerb) && isKnown && hasNoun(tokens) && !isTimed(tokens));
}

/** At the words and signs that join clauses. `asked` has the sentences that end in a question mark. */
function split(tokens: readonly Token[]): { parts: Part[]; asked: Set<number> } {
  const parts: Part[] = [];
  const asked = new Set<number>();
  let part: Part = { tokens: [], joints: [], sentence: 0, isCut: false };
  const close = () => {
    if (part.tokens.length === 0) return;
    parts.push(...cut(part));
    part = { ...part, tokens: [], joints: [] };
  };
  for (const [at, token] of tokens.entries()) {
    const joint = jointOf(token, part.tokens, tokens.slice(at + 1));
    const isListed = token.isOrdinal && repeatsOrdinal(part.tokens, tokens.slice(at + 1));
    if (joint || isListed || startsCondition(token, part.tokens)) close();
    if (isListed) part.joints.push("and");
    if (joint) part.joints.push(joint);
    // A joint that says more than that stays, and a question mark belongs to what it ends.
    const owner = joint === "query" ? (parts.at(-1) ?? part) : part;
    if (
      !joint ||
      is(token, "verb", "polite", "if") ||
      (is(token, "plus") && is(token, joint) && !tokens[at + 1]?.isNoun) ||
      (joint === "pause" && is(token, "not"))
    )
      owner.tokens.push(token);
    if (is(token, "if_after")) close();
    if (joint === "query") asked.add(part.sentence);
    if (joint === "end" || joint === "query") part.sentence++;
  }
  close();
  return { parts, asked };
}

function namesTime(tokens: readonly Token[]): boolean {
  return isTimed(tokens) || tokens.some(isPastTime) || tokens[0]?.number !== undefined;
}

function jointOf(token: Token, before: readonly Token[], after: readonly Token[]): Role | undefined {
  const [next] = after;
  // In Chinese, a "not" at the end asks.
  const isTag = is(token, "tag") && hasNoun(before) && (!next || is(next, "query", "end", "pause"));
  // "Since Monday" gives no reason.
  if (is(token, "since") && namesTime(after.slice(0, 2))) return undefined;
  // "Pumps 1+2", "level + pressure".
  const isBetweenNames = before.at(-1)?.isNumbering || before.at(-1)?.inName || before.at(-1)?.isNoun;
  const joinsNumbers = isNumber(before.at(-1)) && before.at(-1)?.to === token.from && next?.from === token.to;
  const isSign = is(token, "plus") || (is(token, "per") && !/\p{L}/u.test(token.text));
  if (isSign && isBetweenNames && (next?.isNoun || joinsNumbers)) return "and";
  // "All the pumps but pump 2".
  if (is(token, "except") && has(before, "all") && !hasAction(after) && !has(after, "is")) return "except";
  return isTag ? "query" : JOINTS.find((role) => is(token, role));
}

/** In Chinese the word for "if" may follow its subject, so a name before it is no clause yet. */
function startsCondition(token: Token, before: readonly Token[]): boolean {
  return is(token, "if", "when") && (has(before, "tell", "look", "ask", "is") || hasAction(before));
}

/** "No. 1 pump no. 2 pump" is a list. Takes the words on either side of the second number. */
function repeatsOrdinal(before: readonly Token[], after: readonly Token[]): boolean {
  const first = before.findLastIndex(({ isOrdinal }) => isOrdinal);
  const between = before.slice(first + 1);
  return first >= 0 && between.length <= 2 && between.every(({ text }, at) => text === after[at]?.text);
}

/** "Pump 2, off" is one clause. */
function merged(parts: readonly Part[]): Part[] {
  const isOnlyName = ({ tokens }: Part) =>
    tokens.every((token) => token.isNoun || token.number !== undefined || isIdle(token)) && !hasCue(tokens);
  const isOnlyValue = (part: Part) => !hasNoun(part.tokens) && hasCue(part.tokens) && !isJoinedBy(part, "and");
  const all: Part[] = [];
  for (const part of parts) {
    const last = all.at(-1);
    if (last && isOnlyName(last) && isOnlyValue(part)) all.splice(-1, 1, { ...last, tokens: tokensOf([last, part]) });
    else all.push(last ? withNameOf(last, part) : part);
  }
  return all;
}

/** In "pumps 1 and 2 on", the second number is a pump's too. */
function withNameOf({ tokens: before }: Part, part: Part): Part {
  const [first, ...rest] = part.tokens;
  const isListed = isJoinedBy(part, "and") && before.at(-1)?.isNumbering && !hasCue(before);
  if (!isListed || !first || !Number.isInteger(first.number) || hasNoun(rest) || !hasCue(rest)) return part;
  const name = before.slice(before.slice(0, -1).findLastIndex(({ isNoun }) => !isNoun) + 1, -1);
  if (rest[0]?.values.units) return part;
  return {
    ...part,
    tokens: [...name.map((token) => ({ ...token })), { ...first, inName: true, isNumbering: true }, ...rest],
  };
}

/** Dictated words have no commas: "it's hot in here start the fan", "pump 1 on pump 2 off". */
function cut(part: Part): Part[] {
  for (let at = 1; at < part.tokens.length; at++) {
    const [left, right] = [part.tokens.slice(0, at), part.tokens.slice(at)];
    const isOrder = hasNoun(left) && hasCue(left);
    const isListed = isOrder && listsOrder(left, right);
    const endsOrder =
      isListed || (isOrder && (isSpacedOff(left, right) || startsRemark(left, right) || startsRetraction(right)));
    const isComplete = isOrder || has(left, "is", "was", "above", "below", "becomes", "reaches", "remark", "done");
    if (!endsOrder && !(isComplete && startsOrder(left, right)) && !endsRemark(left, right)) continue;
    const isGuess = isListed || has(left, "not", "ask", "aux", "said", "maybe", "was");
    const rest = cut({ ...part, tokens: right, joints: [], isCut: isGuess });
    return [{ ...part, tokens: left, isCut: part.isCut || isGuess }, ...rest];
  }
  return [part];
}

/** "It's hot | start the fan". */
function startsOrder(left: readonly Token[], right: readonly Token[]): boolean {
  const [first] = right;
  if (!is(first, "verb", "polite", "please", "tell") || is(left.at(-1), ...BINDERS)) return false;
  const isGoverned = has(left, "not", "was", "said", "later", "maybe", "suppose", "advice", "ask", "chore");
  if (isGoverned && !is(first, "polite", "please") && !has(left, "if", "when")) return false;
  const hasObject = has(right, "it") || hasNoun(right.filter((token) => !is(token, "generic")));
  return is(first, "tell") || (hasObject && (has(right, "tell") || hasAction(right)));
}

/** "Pump 1 on | pump 2 off". */
function listsOrder(left: readonly Token[], right: readonly Token[]): boolean {
  if (!hasNoun(right.slice(0, 1)) || is(right[0], "and_half") || is(left[0], "done")) return false;
  if (has(left, "is", "aux", "ask", "was", "said", "subject", "not", "if", "when")) return false;
  return endsInValue(left) && hasCue(right);
}

function endsInValue(tokens: readonly Token[]): boolean {
  const last = tokens.at(-1);
  // After a verb, "on" may say where.
  if (is(last, "on", "off", "done")) return !(is(last, "at") && has(tokens, "verb"));
  return !last?.inName && amountsIn(tokens).at(-1)?.tokens.at(-1) === last;
}

/** "Start the fan | it's hot". */
function startsRemark(left: readonly Token[], right: readonly Token[]): boolean {
  if (is(left.at(-1), "to", "at", "verb", "article") || has(left, "ask", "aux", "if", "when")) return false;
  if (is(right[0], "subject", "it")) return has(right, "is", "subject");
  return is(right[0], "article") && has(left, "verb") && has(right.slice(1, 4), "is");
}

/** "Start the fan | no wait". */
function startsRetraction([first, second]: readonly Token[]): boolean {
  return is(first, "retract", "correct") || (is(first, "no") && is(second, "wait", "correct", "not", "retract"));
}

/** In Chinese, "it got hot | fan start". */
function endsRemark(left: readonly Token[], right: readonly Token[]): boolean {
  const last = left.at(-1);
  if (!last || last.inName || !right[0]?.isNoun || !hasAction(right)) return false;
  if (is(last, "done") && has(left, "remark") && has(right, "verb")) return true;
  if (!isUnspaced(last) || has(right, "done", "is", "was")) return false;
  const isGoverned = has(left, "not", "said", "was", "maybe", "suppose", "if", "when", "later", "ask", "advice");
  const isWhole = is(last, "done") || (has(left.slice(0, -1), "is") && right[0].inName && has(right, "verb"));
  return isWhole && !isGoverned;
}

/** In a script that has no spaces, a space is a comma, unless a value or a verb alone follows it. */
function isSpacedOff(left: readonly Token[], right: readonly Token[]): boolean {
  const [last, first] = [left.at(-1), right[0]];
  if (!last || !first || first.from <= last.to || !isUnspaced(first) || is(last, "to", "at")) return false;
  return hasNoun(right) || has(right, "remark", "is") || !right.every((token) => isGrammar(token) || isNumber(token));
}

function isUnspaced({ text }: Token): boolean {
  return text >= "\u3400";
}
