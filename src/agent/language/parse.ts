// text ─▶ tokens ─▶ clauses ─▶ readings, ranked. No word of any language stands in this folder: those are in languages/.
import type { Point } from "../../plant/point.ts";
import { alarmReadings } from "./alarms.ts";
import { clockIn } from "./amounts.ts";
import { asOrder } from "./as-order.ts";
import { asQuestion, MAX_TARGETS } from "./as-question.ts";
import { clausesOf } from "./clauses.ts";
import { hasCue, hasNoun, leadOf } from "./cues.ts";
import type { Fit } from "./fit.ts";
import { isFarFetched, lookUp } from "./lookup.ts";
import { type Clause, type Mood, tokensOf } from "./moods.ts";
import type { Schedule } from "./plans.ts";
import { type Context, type Meaning, type Parse, type Reading, sure } from "./reading.ts";
import { pointsOf, stepsIn } from "./steps.ts";
import { has, is, isGrammar, isIdle, type Token, wordsOf } from "./token.ts";
import { boxesIn, peerIn, recordIn, talkIn } from "./verbatim.ts";

/** Of a longer request only the start is read, for a note or for what it is about. It writes nothing unless read back. */
export const MAX_PARSED_CHARS = 400;
const MAX = { tokens: 90, clauses: 12 };

interface Sentence {
  /** Without those of the schedule. */
  tokens: readonly Token[];
  schedule?: Schedule;
}

export function parse(text: string, context: Context): Parse {
  const { points, alarms } = context.names;
  points.renew();
  alarms.renew();
  const parsed = parseText(text, context);
  const isSpent = points.isSpent || alarms.isSpent;
  points.renew();
  return isSpent ? { ...parsed, readings: [], orders: [], needsJudgement: true } : parsed;
}

function parseText(text: string, context: Context): Parse {
  const all = context.names.lexer.sentence(text.slice(0, MAX_PARSED_CHARS));
  const sentence = withoutSchedule(all.slice(0, MAX.tokens));
  const clauses = clausesOf(sentence.tokens);
  const isWhole = text.length <= MAX_PARSED_CHARS && all.length <= MAX.tokens && clauses.length <= MAX.clauses;
  const blank = blankParse(sentence.tokens, clauses);
  let meaning = recordIn(text, all);
  if (isWhole) meaning ??= peerIn(text, all, context) ?? talkIn(all);
  if (meaning) {
    const topic = { points: context.last.points };
    return { ...blank, readings: [sure(meaning)], needsJudgement: meaning.kind === "greeting", topic };
  }
  const base = { ...blank, boxes: boxesIn(text, context), targets: targetsIn(sentence.tokens, context) };
  if (isWhole) return parseClauses(base, sentence, clauses, context);
  const mayWrite = base.mood === "command" && !hasMood(clauses, "forbid", "retract");
  return { ...base, mayWrite, needsJudgement: true };
}

function parseClauses(
  base: Parse,
  { tokens, schedule }: Sentence,
  clauses: readonly Clause[],
  context: Context,
): Parse {
  const command: Parse = { ...base, mood: "command" };
  const onAlarms = alarmReadings(clauses, context);
  if (onAlarms.length > 0) return { ...command, readings: onAlarms };
  const undo = undoIn(clauses, context);
  const { points } = context.last;
  if (undo) return { ...command, targets: points, readings: [undo], topic: { points } };
  const point = pointNamed(tokens, context);
  if (point && isOrderItself(point, context)) {
    const reading = { ...sure({ kind: "set", point, to: true }), isSure: false };
    return { ...command, readings: [reading], topic: { points: [point] } };
  }
  if (point || isAboutAlarms(clauses)) return asQuestion(base, clauses, point !== undefined, context);
  const read = stepsIn(clauses, context);
  const known = { ...base, forbidden: read.forbidden };
  return asOrder(known, { clauses, read, schedule }, context) ?? asQuestion(known, clauses, false, context);
}

function hasMood(clauses: readonly Clause[], ...moods: Mood[]): boolean {
  return clauses.some(({ mood }) => moods.includes(mood));
}

function moodOfAll(clauses: readonly Clause[]): Parse["mood"] {
  if (hasMood(clauses, "order", "later")) return "command";
  return hasMood(clauses, "question") ? "question" : "talk";
}

function blankParse(tokens: readonly Token[], clauses: readonly Clause[]): Parse {
  return {
    readings: [],
    mood: moodOfAll(clauses),
    targets: [],
    mayWrite: false,
    forbidden: [],
    orders: [],
    isComplex: clauses.filter(({ mood }) => mood === "order").length > 1,
    isConditional: hasMood(clauses, "condition"),
    isGeneral: tokens.every((token) => isGrammar(token) || is(token, "remark") || token.number !== undefined),
    boxes: [],
    isStanding: false,
    needsJudgement: false,
    topic: { points: [] },
  };
}

/** "From now on" and "every day at 7" make a standing order of the rest. */
function withoutSchedule(tokens: readonly Token[]): Sentence {
  const clock = has(tokens, "every") ? clockIn(tokens) : undefined;
  if (!clock || clock.isVague || tokens.some(({ values }) => values.weekdays)) {
    if (!is(leadOf(tokens), "always")) return { tokens };
    return { schedule: {}, tokens: tokens.filter((token) => !is(token, "always")) };
  }
  const [hour, minute] = [Math.floor(clock.minutes / 60) % 24, clock.minutes % 60];
  const at = [hour, minute].map((part) => String(part).padStart(2, "0")).join(":");
  const schedule = has(tokens, "workday") ? { cron: `${minute} ${hour} * * 1-5` } : { at };
  const leadsClock = (token: Token, place: number) => is(token, "at") && tokens[place + 1] === clock.tokens[0];
  const isOfTime = (token: Token) => clock.tokens.includes(token) || is(token, "every", "always") || token.values.hours;
  return { schedule, tokens: tokens.filter((token, place) => !isOfTime(token) && !leadsClock(token, place)) };
}

function targetsIn(tokens: readonly Token[], context: Context): Point[] {
  const subjects = has(tokens, "it") ? context.last.points : [];
  const found = lookUp(tokens, { isRanked: true, subjects }, context).filter((one) => !isFarFetched(one));
  const best = found[0]?.fit;
  if (!best) return [];
  const numbers = tokens.filter((token) => token.number !== undefined && best.own.has(token));
  const hasOtherNumber = ({ entry, own }: Fit<Point>) =>
    entry.phrases[0]?.some(({ isNumber }) => isNumber) && !numbers.every((token) => own.has(token));
  return pointsOf(found.filter(({ fit }) => fit.named >= best.named - 1 && !hasOtherNumber(fit))).slice(0, MAX_TARGETS);
}

/** "Undo that". */
function undoIn(clauses: readonly Clause[], { last: { previous = [] } }: Context): Reading | undefined {
  const [first, second] = previous;
  const main = clauses.find(
    ({ tokens }) => has(tokens, "undo") && !has(tokens, "not", "ask", "aux", "maybe", "if", "later"),
  );
  if (!first || !main || main.mood === "question" || hasNoun(main.tokens)) return undefined;
  const isValue = (token: Token) => token.number !== undefined || (!is(token, "undo") && hasCue([token]));
  if (main.tokens.some(isValue)) return undefined;
  const isAccounted = (token: Token) => isIdle(token) || is(token, "undo", "it", "verb", "no", "correct", "to");
  const unaccounted = wordsOf(tokensOf(clauses).filter((token) => !isAccounted(token)));
  const steps = previous.toReversed().map(([point, to]) => ({ set: point.name, to }));
  const meaning: Meaning = second ? { kind: "plan", steps } : { kind: "set", point: first[0], to: first[1] };
  return { ...meaning, cost: 0, unaccounted, isSure: unaccounted.length === 0 };
}

/** The point whose name is all that was said. A label may read like an order: "Pump on". */
function pointNamed(tokens: readonly Token[], context: Context): Point | undefined {
  if (tokens.length < 2 || !tokens.every(({ inName }) => inName) || context.last.isOpen) return undefined;
  const [best] = lookUp(tokens, {}, context);
  if (!best || (best.point.write && is(tokens[0], "verb"))) return undefined;
  return best.fit.isWhole && best.fit.rest.length === 0 ? best.point : undefined;
}

/** "Flush sludge line" is, and "Flush valve" isn't. */
function isOrderItself(point: Point, { names, value }: Context): boolean {
  const [first, ...others] = names.points.entries.get(point)?.phrases[0] ?? [];
  if (!point.write || value(point) !== false || !first?.roles.includes("verb")) return false;
  const isOtherDevice = (concept: string) => concept.startsWith("devices") && !first.concepts.includes(concept);
  return !others.some(({ concepts }) => concepts.some(isOtherDevice));
}

/** It speaks of an alarm, and no other clause orders anything of a point. */
function isAboutAlarms(clauses: readonly Clause[]): boolean {
  const ordersPoint = ({ mood, tokens }: Clause) =>
    mood === "order" && hasCue(tokens) && hasNoun(tokens) && !has(tokens, "alarm");
  return has(tokensOf(clauses), "alarm") && !hasMood(clauses, "condition") && !clauses.some(ordersPoint);
}

/** What a few words say to a question: yes, no, or the number of a choice. */
export function answerIn(tokens: readonly Token[], isOfStop = false): "yes" | "no" | number | undefined {
  // Whoever is asked about the stop has no time to choose their words.
  const isUrged = has(tokens, "yes", "danger", "hurry") && !has(tokens, "no", "not", "retract", "wait", "query", "ask");
  if (isOfStop && isUrged) return "yes";
  // "Just a second" chooses nothing.
  const asksForTime = (token: Token, at: number) =>
    is(token, "wait") || (token.values.units === "s" && isOne(tokens[at - 1]));
  if (tokens.some(asksForTime) && !has(tokens, "no", "not", "retract")) return undefined;
  // "The back one" names a point, though "back" is mostly idle.
  const isSkipped = (token: Token) =>
    is(token, "end", "pause", "article", "please") || (isIdle(token) && !token.isOurs && token.number === undefined);
  const words = tokens.filter((token) => is(token, "yes", "no") || !isSkipped(token));
  if (words.length === 0) return undefined;
  // Any other word may change a yes: "confirm first", "ok but".
  const isBeside = (token: Token) => is(token, "please", "thanks", "hurry") || !/[\p{L}\d?]/u.test(token.text);
  if (words.every((token) => is(token, "yes")))
    return tokens.every((token) => is(token, "yes") || isBeside(token)) ? "yes" : undefined;
  const declines = (token: Token) => is(token, "no", "not", "retract", "wait", "correct");
  if (words.every(declines) && has(words, "no", "not", "retract")) return "no";
  // In "the second one" and "that one", "one" is no number.
  const isPronoun = (token: Token) => token.number === 1 && is(token, "filler") && tokens.length > 1;
  const [first, second] = words.filter((token) => !is(token, "yes", "no") && !isPronoun(token));
  return second ? undefined : first?.number;
}

/** "One", or an article that may stand for it. */
function isOne(token: Token | undefined): boolean {
  return token?.number === 1 || (is(token, "article") && is(token, "per"));
}
