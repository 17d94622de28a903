// A whole request that orders nothing: a question, or talk.
import type { Point } from "../../plant/point.ts";
import { clockIn, whenIn } from "./amounts.ts";
import { hasNoun, leadOf } from "./cues.ts";
import { type Clause, mayOrder, tokensOf } from "./moods.ts";
import { questionIn } from "./questions.ts";
import type { Context, Parse, Reading } from "./reading.ts";
import { has, is, isGrammar, isIdle, lastWordOf, type Token, wordsOf } from "./token.ts";

export const MAX_TARGETS = 8;

/** `isName` if its words are only a point's name, whatever they seem to say. */
export function asQuestion(base: Parse, clauses: readonly Clause[], isName: boolean, context: Context): Parse {
  const tokens = tokensOf(clauses);
  const asking = isName ? clauses : clauses.filter((clause, at) => asks(clause, clauses[at - 1], tokens));
  const isDirect = asking.some((clause) => clause.mood === "question" && hasNoun(clause.tokens));
  const others = clauses.filter((clause) => !asking.includes(clause));
  const onAlarms = asAlarmQuestion(base, clauses, asking, context);
  if (onAlarms) return onAlarms;
  const [reading, question] = questionOf(clauses, asking, others, context);
  const points = pointsIn(reading);
  const isRemark = !isDirect && clauses.some(({ mood }) => mood === "musing" || mood === "chore");
  const isAsked = reading !== undefined && !isRemark;
  // "How long has it run?" takes no judgement where a counter knows.
  const isCounted = reading?.isSure === true && points?.some(({ counter }) => counter) === true;
  const mood = isAsked && (base.mood !== "command" || reading.isSure) ? "question" : base.mood;
  return {
    ...base,
    mood,
    readings: reading ? [reading] : [],
    targets: [...new Set([...(points ?? []), ...base.targets])].slice(0, MAX_TARGETS),
    mayWrite: mood !== "question" && !has(tokens, "alarm") && clauses.every(mayCallForChange),
    needsJudgement: !isAsked || (!isCounted && isMusing(clauses, others)) || asksForMore(reading, clauses, asking),
    isGeneral: base.isGeneral || (has(tokens, "why", "other") && base.targets.length > 0),
    topic: { points: points ?? base.targets.slice(0, 1), question, isOpen: reading?.kind === "which" },
  };
}

/** Whether the clause may be a part of the question. `all` are the words of the request. */
function asks(clause: Clause, before: Clause | undefined, all: readonly Token[]): boolean {
  const { tokens, mood } = clause;
  if (mood === "condition") {
    // "Check if it runs", "what was it when it was 3 o'clock".
    const isObject = has(before?.tokens ?? [], "look", "ask");
    const isTime = clockIn(tokens) !== undefined && !hasNoun(tokens);
    return (isObject || isTime) && !has(all, "advice");
  }
  if (tokens.every(isIdle)) return false;
  if (mood === "question") return true;
  if (!mayOrder(clause) && mood !== "later") return false;
  // "Do something about it" leaves the means open.
  if (is(lastWordOf(tokens), "wish")) return false;
  // Beside another clause, how things are is only the reason for asking.
  if (has(tokens, "remark") && all.length > tokens.length) return false;
  return hasNoun(tokens) || tokens.every((token) => isGrammar(token) || token.number !== undefined);
}

function asAlarmQuestion(
  base: Parse,
  clauses: readonly Clause[],
  asking: readonly Clause[],
  context: Context,
): Parse | undefined {
  const tokens = tokensOf(clauses);
  const clause = clauses.find((one) => has(one.tokens, "alarm"));
  if (!clause || has(tokens, "suppose", "if")) return undefined;
  if (!asking.includes(clause) && clause.tokens.length > 2) return undefined;
  const unaccounted = wordsOf(tokens.filter((token) => !isGrammar(token) && !token.isNoun));
  const when = whenIn(tokens, context.now)?.when;
  return {
    ...base,
    mood: "question",
    readings: [{ kind: "alarms", when, cost: 0, unaccounted, isSure: unaccounted.length === 0 }],
    needsJudgement: has(tokens, "why", "chore", "paper") || is(leadOf(clause.tokens), "advice"),
  };
}

function questionOf(
  clauses: readonly Clause[],
  asking: readonly Clause[],
  others: readonly Clause[],
  context: Context,
): ReturnType<typeof questionIn> {
  if (asking.length === 0) return [];
  const hints = tokensOf(others);
  // "The shower ran cold at 7, what was the temperature then?"
  const borrowsTime = has(tokensOf(asking), "was") && !whenIn(tokensOf(asking), context.now);
  const time = (borrowsTime && whenIn(hints, context.now)?.used) || [];
  const timed = asking.map((clause, at) => (at === 0 ? { ...clause, tokens: [...clause.tokens, ...time] } : clause));
  if (hasNoun(tokensOf(asking)) || !hasNoun(hints)) return questionIn(timed, hints, context);
  // "We need the pressure, what is it?" has its name in the remark.
  const unjoined = clauses.map((clause) => ({ ...clause, joints: [] }));
  return questionIn(unjoined, [], context);
}

function pointsIn(reading: Reading | undefined): Point[] | undefined {
  if (!reading) return undefined;
  if ("points" in reading) return reading.points;
  return "point" in reading ? [reading.point] : [];
}

/** "It's stuffy" may. News of an output, a question and a musing don't. */
function mayCallForChange(clause: Clause): boolean {
  if (clause.mood !== "news") return mayOrder(clause);
  return !has(clause.tokens, "was", "said", "done", "on", "off", "open", "close", "verb");
}

function isMusing(clauses: readonly Clause[], others: readonly Clause[]): boolean {
  const tokens = tokensOf(clauses);
  if (tokens.some((token) => is(token, "suppose") || (is(token, "advice") && !is(token, "why")))) return true;
  return (has(tokens, "maybe") && has(tokens, "if", "verb")) || others.some(({ mood }) => mood === "condition");
}

/** It asks for a cause, for papers, or for an event: that is a question in the past tense that names no time. */
function asksForMore({ kind, isSure }: Reading, clauses: readonly Clause[], asking: readonly Clause[]): boolean {
  const tokens = tokensOf(asking);
  const isOfEvent = kind === "read" && !isSure && has(tokens, "was");
  return isOfEvent || has(tokens, "chore", "paper") || (kind !== "why" && has(tokensOf(clauses), "why"));
}
