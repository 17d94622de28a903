// What the words around a point's name want of it. A point's kind says what they can mean.
import type { Point, Value } from "../../plant/point.ts";
import type { Adjustment } from "../../plant/values.ts";
import { type Amount, amountsIn } from "./amounts.ts";
import { isOfName } from "./cues.ts";
import { type Entry, type Fit, hasRole, type State } from "./fit.ts";
import { has, hasConcept, is, isIdle, isNumber, type Token } from "./token.ts";
import { convert } from "./units.ts";
import type { Role } from "./words.ts";

/** With neither, the order hasn't said. */
export interface Goal {
  to?: Value;
  by?: Adjustment;
}

export interface Wanted extends Goal {
  /** The tokens beyond plain cues that it accounts for. */
  used: Token[];
  /** The words could as well mean something else. */
  isLoose?: boolean;
  /** They would suit a point of another kind better. */
  isUnsuited?: boolean;
}

/** Which way the words point, by each pair of roles. True is up, open or on, and undefined is unsaid. */
type Way = boolean | undefined;

/** What a number's order is measured against. */
interface Scale {
  unit?: string;
  min?: number;
  max?: number;
}

/** In the order in which they count for a point that has states. */
const STATE_CUES: Role[] = ["max", "min", "off", "close", "open", "on", "up", "down"];
/** The states that a cue means besides those that have its role. */
const LIKE_ROLE: Partial<Record<Role, Role>> = { up: "open", down: "close" };
const LIKE_CONCEPT: Partial<Record<Role, string>> = { max: "synonyms fast", min: "synonyms slow" };

export function hasGoal({ to, by }: Goal): boolean {
  return to !== undefined || by !== undefined;
}

/** Undefined if the words don't suit the point. */
export function goalOf(fit: Fit<Point>, tokens: readonly Token[]): Wanted | undefined {
  const { shape } = fit.entry.subject;
  if (shape.kind === "text") return undefined;
  const free = tokens.filter((token) => !isOfName(token) || fit.own.has(token) || shape.kind === "state");
  // In "the light on the porch", "on" says where.
  const isPlace = (token: Token, at: number) =>
    is(token, "at") && is(token, "on") && (is(tokens[at + 1], "article") || isNumber(tokens[at + 1]));
  const plain = free.filter((token, at) => !isPlace(token, at));
  const words = has(plain, "on", "off", "open", "close", "up", "down") ? plain : free;
  if (shape.kind === "state") return stateGoal(fit.entry, words);
  return shape.kind === "boolean" ? switchGoal(fit, words) : numberGoal(fit.entry, words, amountsIn(tokens));
}

/** In "stop the running pump" and "cut the dosing", the verb counts. */
function wayOf(tokens: readonly Token[], yes: Role, no: Role): Way {
  const said = tokens.filter((one) => is(one, yes) !== is(one, no));
  const plain = said.filter((one) => !hasConcept(one));
  const token = plain.findLast((one) => is(one, "verb") || !is(one, "done", "remark")) ?? plain.at(-1) ?? said[0];
  return token && is(token, yes);
}

function isContrary(tokens: readonly Token[], yes: Role, no: Role): boolean {
  const plain = tokens.filter((one) => !hasConcept(one) && is(one, yes) !== is(one, no));
  return has(plain, yes) && has(plain, no);
}

/** It is meant as a value, and is no part of a name. */
function isMeasure({ unit, lead }: Amount): boolean {
  return unit !== undefined || is(lead, "to", "by");
}

function switchGoal({ entry, own }: Fit<Point>, tokens: readonly Token[]): Wanted | undefined {
  const [amount, another] = amountsIn(tokens);
  const isDigit = amount && !another && !amount.unit && is(amount.lead, "to") && [0, 1].includes(amount.number);
  if (isDigit) return { to: amount.number === 1, used: amount.tokens };
  if ((amount && isMeasure(amount)) || tokens.some(({ values }) => values.shares ?? values.factors)) return undefined;
  // "Lock" is on for a lock, and says nothing of a door.
  const cues = tokens.filter((token, at) => !hasConcept(token) || (own.has(token) && !is(tokens[at - 1], "article")));
  const plain = cues.filter((token) => !hasConcept(token));
  const on = wayOf(has(plain, "open", "close", "down") ? plain : cues, "on", "off");
  const open = wayOf(cues, "open", "close");
  const isLoose = isContrary(cues, "on", "off") || isContrary(cues, "open", "close");
  // An open valve is on, and an open breaker is off.
  const isInverted = hasRole(entry, "inverts");
  if (on !== undefined) {
    const isUnsuited = cues.some((token) => is(token, "max", "min", "more", "bit") && !is(token, "on", "off"));
    return { to: on, used: [], isLoose: isLoose || isUnsuited || (isInverted && open !== undefined), isUnsuited };
  }
  if (open !== undefined) {
    const isUnsuited = isInverted || !hasRole(entry, "opens");
    return { to: isInverted ? undefined : open, used: [], isLoose: isLoose || isUnsuited, isUnsuited };
  }
  const way = wayOf(cues, "up", "down") ?? wayOf(cues, "max", "min") ?? (has(cues, "more") || undefined);
  const to = isInverted ? undefined : way;
  return { to, used: [], isLoose: true, isUnsuited: to !== undefined };
}

function stateGoal(entry: Entry<Point>, tokens: readonly Token[]): Wanted | undefined {
  const named = statesNamed(entry, tokens);
  const [best, second] = named;
  const used = named.flatMap((one) => one.used);
  const others = tokens.filter((token) => !used.includes(token));
  // "Stop the defrost" names the state that is to end.
  const isEnded = best && (best.rank < 0 || (has(others, "off") && !has(best.tokens, "off", "close")));
  if (best && !isEnded) {
    const moves = has(others, "close") || (has(others, "open") && !has(others, "on"));
    const isOpposed = moves && !has(best.tokens, "open", "close", "off");
    return { to: best.state, used, isLoose: isOpposed || second?.rank === best.rank };
  }
  if (amountsIn(tokens).some(isMeasure)) return undefined;
  const cues = STATE_CUES.filter((role) => has(others, role));
  for (const cue of cues) {
    const [only, other] = entry.states.filter((one) => one.state !== best?.state && isMeantBy(cue, one));
    if (only && !other) return { to: only.state, used, isLoose: best !== undefined || cue in LIKE_ROLE };
  }
  return { used, isLoose: true, isUnsuited: cues.length > 0 };
}

function isMeantBy(cue: Role, { tokens }: State): boolean {
  return (
    has(tokens, cue, LIKE_ROLE[cue] ?? cue) || tokens.some((one) => one.concepts.includes(LIKE_CONCEPT[cue] ?? ""))
  );
}

/** The likeliest first. One after "from" has a rank below 0. */
function statesNamed({ states, phrases: [label = []] }: Entry<Point>, tokens: readonly Token[]) {
  const stems = states.flatMap((state) => state.tokens.flatMap((word) => word.stems));
  const means = (token: Token, word: Token) =>
    word.concepts.some((one) => token.concepts.includes(one) && !one.startsWith("devices"));
  const spells = (token: Token, word: Token) =>
    token.stems.every((stem) => stems.includes(stem)) && word.stems.some((stem) => token.stems.includes(stem));
  const isTelling = (word: Token) =>
    !is(word, "generic") && !isIdle(word) && !word.stems.every((stem) => label.some((one) => one.stem === stem));
  const named = states.flatMap((state) => {
    const used = tokens.filter((token) => state.tokens.some((word) => spells(token, word) || means(token, word)));
    const said = used.flatMap((token) => token.stems);
    const isSaid = (word: Token) =>
      word.stems.every((stem) => said.includes(stem)) || used.some((one) => means(one, word));
    const needed = state.tokens.some(isTelling) ? state.tokens.filter(isTelling) : state.tokens;
    if (!used[0] || !needed.every(isSaid)) return [];
    const lead = tokens.slice(0, tokens.indexOf(used[0])).findLast((one) => !is(one, "article"));
    return { ...state, used, rank: said.length + (is(lead, "to") ? 10 : 0) - (is(lead, "from") ? 20 : 0) };
  });
  return named.sort((a, b) => b.rank - a.rank);
}

function numberGoal(entry: Entry<Point>, tokens: readonly Token[], amounts: readonly Amount[]): Wanted | undefined {
  const { unit, subject } = entry;
  const { min = unit === "%" ? 0 : undefined, max = unit === "%" ? 100 : undefined } = subject.write ?? {};
  const scale = { unit, min, max };
  const olds = amounts.filter(({ lead }) => is(lead, "from"));
  const news = amounts.filter((one) => !olds.includes(one));
  const amount = news.findLast(({ lead }) => is(lead, "to", "by")) ?? news.findLast((one) => one.unit) ?? news.at(-1);
  const used = [...olds.flatMap((one) => one.tokens), ...(amount?.tokens ?? [])];
  const cues = tokens.filter((token) => !used.includes(token));
  const goal = amount ? amountGoal(amount, scale, cues) : (ratioGoal(scale, cues) ?? cueGoal(entry, scale, cues));
  const isTorn = isContrary(cues, "up", "down") || isContrary(cues, "open", "close") || isContrary(cues, "max", "min");
  return goal && { used, ...goal, isLoose: goal.isLoose || isTorn };
}

/** `up` is the direction that was said, and `implied` that of a verb such as "open" or "start". */
function waysIn(cues: readonly Token[]): { up: Way; open: Way; implied: Way } {
  const open = wayOf(cues, "open", "close");
  return { up: wayOf(cues, "up", "down"), open, implied: open ?? wayOf(cues, "on", "off") };
}

/** "Double it", "half open", "down by a third". */
function ratioGoal({ unit, min, max }: Scale, cues: readonly Token[]): Wanted | undefined {
  const factor = cues.find(({ values }) => values.factors);
  if (factor) return { by: { times: Number(factor.values.factors) }, used: [factor] };
  const share = cues.find(({ values }) => values.shares);
  if (!share) return undefined;
  const [part, used] = [Number(share.values.shares), [share]];
  const { up, open, implied } = waysIn(cues);
  if (!has(cues, "to") && (has(cues, "by") || up !== undefined)) {
    const isUp = up ?? implied;
    if (isUp === undefined) return { used };
    return { by: { times: isUp ? 1 + part : 1 - part }, used, isLoose: !has(cues, "by") };
  }
  const whole = unit === "%" ? 100 : max;
  // "Close it a quarter" may leave a quarter or three.
  const isLoose = (unit !== "%" && min !== 0) || (open === false && part !== 0.5 && !has(cues, "to"));
  return { to: whole && Number((whole * part).toPrecision(3)), used, isLoose, isUnsuited: isLoose && unit !== "%" };
}

/** With no figure: "flat out", "up a bit", "off". */
function cueGoal(entry: Entry<Point>, { unit, min, max }: Scale, cues: readonly Token[]): Partial<Wanted> | undefined {
  const { up, open, implied } = waysIn(cues);
  const end =
    wayOf(cues, "max", "min") ?? wayOf(cues, "highest", "lowest") ?? (has(cues, "fully") ? (up ?? implied) : undefined);
  // On a drive that also runs backwards, the lowest value is full reverse.
  const least = unit === "%" ? Math.max(0, min ?? 0) : min;
  if (end !== undefined) return { to: end ? max : least };
  // "Open it up" is no step, and "open it a bit" is.
  let step = open === undefined ? up : undefined;
  if (has(cues, "more", "plus", "bit")) step = up ?? implied ?? (has(cues, "more", "plus") || undefined);
  // "Down to …" has a value in mind.
  if (step !== undefined) return { by: step ? "up" : "down", isLoose: (up ?? open) === undefined || has(cues, "to") };
  if (implied === undefined) return {};
  const isUnsuited = open === undefined || !hasRole(entry, "opens");
  // A valve is opened, and only perhaps turned on.
  const isLoose = up === !implied || (implied && open === undefined && hasRole(entry, "opens"));
  if (unit === "%") return { to: implied ? "on" : "off", isLoose, isUnsuited };
  return !implied && min === 0 ? { to: 0, isLoose: true, isUnsuited } : undefined;
}

/** "To 40" is a value, and "up 5" a step. */
function amountGoal(amount: Amount, scale: Scale, cues: readonly Token[]): Partial<Wanted> | undefined {
  const { number, lead } = amount;
  const { up, implied } = waysIn(cues);
  const way = up ?? (has(cues, "more", "plus") ? (implied ?? true) : undefined);
  const isAimed = is(lead, "to", "at") && !is(lead, "by");
  // "Knock 2 off".
  const isTakenOff =
    !isAimed &&
    has(cues, "off", "close") &&
    number !== 0 &&
    (number <= 50 || (amount.unit ?? scale.unit ?? "%") !== "%");
  const isNegative = !isAimed && number < 0 && scale.min !== undefined && scale.min >= 0;
  const isStep = is(lead, "by", "plus") || isNegative || isTakenOff || (!isAimed && way !== undefined);
  const goal = isStep ? stepBy(amount, scale, !isNegative && (way ?? implied)) : setTo(amount, scale);
  if (!goal) return undefined;
  // "At 7" may be a time. "Close it 80 %" may leave 80 % or 20 %.
  const isHour = typeof goal.to === "number" && goal.to <= 24 && !amount.unit;
  const mayBeTime = isHour && is(lead, "at") && !is(lead, "to") && (way ?? implied) !== undefined;
  const mayBeStep = !isStep && implied === false && !is(lead, "to") && goal.to !== 0;
  const mayBeValue = isNegative || (isTakenOff && way === undefined && has(cues, "close") && !is(lead, "by"));
  const isDoubtful = has(cues, "max", "min") || amount.tokens.some((token) => token.isDoubtful);
  return { ...goal, isLoose: goal.isLoose || mayBeTime || mayBeStep || mayBeValue || isDoubtful };
}

/** Per cent, for a point in another unit, are of its present value. */
function stepBy({ number, unit }: Amount, scale: Scale, isUp: Way): Partial<Wanted> | undefined {
  const step = convert(number, unit, scale.unit, true);
  if (isUp === undefined) return step === undefined ? undefined : {};
  const sign = isUp ? 1 : -1;
  if (step !== undefined) return { by: sign * Math.abs(step) };
  const share = convert(number, unit, "%");
  return share === undefined ? undefined : { by: { times: 1 + (sign * share) / 100 }, isLoose: true, isUnsuited: true };
}

/** Per cent, for a point in another unit, are of its highest value. */
function setTo({ number, unit }: Amount, { unit: own, min, max }: Scale): Partial<Wanted> | undefined {
  const to = convert(number, unit, own);
  if (to !== undefined) return { to, isUnsuited: to < (min ?? to) || to > (max ?? to) };
  const share = convert(number, unit, "%");
  if (share === undefined || max === undefined) return undefined;
  return { to: (max * share) / 100, isLoose: true, isUnsuited: true };
}
