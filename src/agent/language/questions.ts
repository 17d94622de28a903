// Questions about now and the past. They only look, so where several points fit, all are told.
import type { Point } from "../../plant/point.ts";
import { amountsIn, type When, whenIn } from "./amounts.ts";
import { hasNoun } from "./cues.ts";
import { type Fit, hasRole, isId, type Word } from "./fit.ts";
import { goalOf } from "./goals.ts";
import { type Found, isFarFetched, isNumeric, isQuantity, type Looking, lookUp } from "./lookup.ts";
import type { Clause } from "./moods.ts";
import type { Context, Meaning, Reading } from "./reading.ts";
import { denotes, has, hasConcept, is, isGrammar, isIdle, isNumber, type Token } from "./token.ts";
import { convert, DEGREES, quantityOf } from "./units.ts";

const MAX_LISTED = 12;
const MAX_TIED = 6;
const DIFFERENCES = ["difference", "than", "above", "below", "reaches"] as const;

/** `clauses` are those that ask, and `hints` the words around them. Gives the words that aren't names too. */
export function questionIn(
  clauses: readonly Clause[],
  hints: readonly Token[],
  context: Context,
): [Reading, Token[]] | [] {
  const { last, names, now } = context;
  const own = clauses.flatMap(({ tokens }) => tokens);
  // "And pump 2?" asks the last question again.
  const goesOn =
    has(own, "same", "other") || clauses[0]?.joints.length !== 0 || own.every((one) => isIdle(one) || isId(one));
  const earlier = goesOn && !whenIn(own, now) ? (last.question ?? []) : [];
  const all = [...own, ...earlier.filter((one) => !hasConcept(one) || one.values.units)];
  const time = whenIn(all, now);
  const sides = clauses.flatMap(({ tokens }) => sidesOf(tokens.filter((token) => !time?.used.includes(token))));
  const recalled = goesOn || has(own, "it") ? last.points.flatMap((point) => names.hintsOf(point)) : [];
  // "How cold was it last night?" asks for a number too.
  const isCompared = compares(all) || (time !== undefined && has(all, "remark"));
  const groups = groupsOf(sides, all, isCompared, [...hints, ...recalled], context);
  const found = withSetpoint(all, isCompared ? alike(groups) : groups.flat(), context);
  const [first] = found;
  if (!first || isFarFetched(first)) return [];
  const points = [...new Set(found.map(({ point }) => point))];
  const meaning =
    beyondValues(all, points, time?.when) ?? aboutValues(all, points, first.fit, groups.length > 1, context);
  const unaccounted = [...new Set(groups.flatMap(([best]) => best?.unaccounted ?? []))].map(({ raw }) => raw);
  const rest = all.filter((token) => !token.isNoun && !isId(token) && isGrammar(token));
  return [{ ...meaning, cost: first.cost, unaccounted, isSure: unaccounted.length === 0 }, rest];
}

function compares(tokens: readonly Token[]): boolean {
  if (has(tokens, "highest", "lowest", "mean", "total", "difference", "than")) return true;
  return has(tokens, "which") && has(tokens, "up", "down", "more");
}

/** "Is the hall colder than the kitchen" has two. */
function sidesOf(tokens: Token[]): Token[][] {
  const at = tokens.findIndex((token, place) => is(token, "than") && hasNoun(tokens.slice(place + 1)));
  if (at <= 0 || amountsIn(tokens.slice(at)).some(({ lead }) => lead === tokens[at])) return [tokens];
  return [tokens.slice(0, at + 1), tokens.slice(at)];
}

/** The points for each side that names something. `all` are the words of the whole question. */
function groupsOf(
  sides: Token[][],
  all: readonly Token[],
  isCompared: boolean,
  hints: readonly Token[],
  context: Context,
): Found[][] {
  const suits = ({ entry }: Fit<Point>) => !isCompared || isNumeric(entry.subject);
  const named = sides.filter((side) => hasNoun(side) || side.some(isNumber));
  if (named.length <= 1) {
    const isGroup = has(all, "highest", "lowest", "mean", "total", "difference", "which", "all", "any");
    return [lookUpRange(sides.flat(), { hints, subjects: context.last.points, isGroup, suits }, context)];
  }
  // What one side leaves out, it has from the others: "the hall and the kitchen lights".
  const isOfSort = (token: Token) => isQuantity(token) || is(token, "generic", "setpoint");
  const isDevice = (token: Token) => denotes(token, "devices");
  return named.map((side) => {
    const lacksName = side.every((token) => !token.isNoun || isOfSort(token));
    const lacksDevice = !isCompared && !side.some(isDevice);
    const others = sides.filter((other) => other !== side).flat();
    const lent = others.filter((token) => lacksName || isOfSort(token) || (lacksDevice && isDevice(token)));
    return lookUpRange(side, { hints: [...lent, ...hints], suits }, context);
  });
}

/** "The mean of zones 1 to 3". */
function lookUpRange(tokens: Token[], looking: Looking, context: Context): Found[] {
  const at = tokens.findIndex(
    (one, place) => is(one, "to") && isNumber(tokens[place - 1]) && isNumber(tokens[place + 1]),
  );
  if (at < 0 || !has(tokens, "mean", "total", "highest", "lowest")) return lookUp(tokens, looking, context);
  const [from = 0, to = 0] = [tokens[at - 1]?.number, tokens[at + 1]?.number];
  const isWithin = (word: Word) => word.isNumber && Number(word.stem) >= from && Number(word.stem) <= to;
  const suits = (fit: Fit<Point>) => looking.suits?.(fit) !== false && fit.entry.phrases[0]?.some(isWithin) === true;
  return lookUp(tokens.toSpliced(at - 1, 3), { ...looking, suits }, context);
}

/** Only what has one unit can be compared: the commonest that each group has. Sensors come before their setpoints. */
function alike(groups: readonly Found[][]): Found[] {
  const unitOf = ({ fit }: Found) => fit.entry.unit;
  const isSensor = ({ point }: Found) => !point.write;
  const sensed = groups.map((group) => (group.some(isSensor) ? group.filter(isSensor) : group));
  const isInEach = (unit?: string) => sensed.every((group) => group.length === 0 || group.map(unitOf).includes(unit));
  const shared = [...Map.groupBy(sensed.flat(), unitOf)].filter(([unit]) => isInEach(unit)).map(([, some]) => some);
  // "Which silo has more in it?" asks for a level.
  const sharesIn = (some: Found[]) => some.filter((one) => unitOf(one) === "%").length;
  return shared.sort((a, b) => b.length - a.length || sharesIn(b) - sharesIn(a))[0] ?? sensed.flat();
}

/** "How far is it from its setpoint?" is about two points. */
function withSetpoint(tokens: readonly Token[], found: Found[], context: Context): Found[] {
  const [only, other] = found;
  if (!only || other || !has(tokens, "setpoint") || !has(tokens, ...DIFFERENCES)) return found;
  const plain = tokens.filter((token) => !is(token, "setpoint"));
  const [sensor, setpoint] = [false, true].map((isSetpoint) => {
    const suits = ({ entry }: Fit<Point>) =>
      hasRole(entry, "setpoint") === isSetpoint && entry.unit === only.fit.entry.unit;
    return lookUp(plain, { suits }, context)[0];
  });
  return sensor && setpoint ? [sensor, setpoint] : found;
}

/** Undefined if it asks about the values as they are now. */
function beyondValues(tokens: readonly Token[], points: Point[], when: When | undefined): Meaning | undefined {
  const [point] = points;
  if (point?.write && has(tokens, "why")) return { kind: "why", point };
  if (point?.write && has(tokens, "limits")) return { kind: "read", asks: "limits", points: [point] };
  // The highest of one point is over time, and so is "today's".
  const isOverTime = has(tokens, "highest", "lowest", "mean") && (points.length === 1 || when || has(tokens, "was"));
  const isToday = when && "period" in when && when.period === "today" && !has(tokens, "was");
  const isPast = (when && !isToday) || isOverTime || has(tokens, "trend");
  return isPast && points.length <= MAX_TIED ? { kind: "past", points, when: when ?? { period: "day" } } : undefined;
}

/** `fit` is that of the first point. With `isList`, the points were named one by one. */
function aboutValues(
  tokens: readonly Token[],
  points: Point[],
  fit: Fit<Point>,
  isList: boolean,
  { names }: Context,
): Meaning {
  const { subject: point, unit } = fit.entry;
  const base = { kind: "read", points, unit: unitAskedFor(tokens, unit) } as const;
  if (points.length === 1) {
    const limit = isNumeric(point) ? limitIn(fit) : undefined;
    return limit === undefined ? { ...base, asks: "values" } : { ...base, asks: "against", limit };
  }
  const isAlike = points.every((one) => isNumeric(one) && names.unitOf(one) === unit);
  const asks = isAlike && comparisonIn(tokens, points.length);
  if (asks) return { ...base, asks };
  const state = has(tokens, "which", "any") && !isNumeric(point) ? goalOf(fit, fit.rest)?.to : undefined;
  if (state !== undefined && typeof state !== "number")
    return { ...base, points: points.filter(({ shape }) => shape.kind === point.shape.kind), asks: "those", state };
  const most = isList || has(tokens, "all", "which", "any") ? MAX_LISTED : MAX_TIED;
  return points.length > most ? { kind: "which", points } : { ...base, asks: "values" };
}

/** "In Fahrenheit". */
function unitAskedFor(tokens: readonly Token[], own: string | undefined): string | undefined {
  const standsAlone = (token: Token, at: number) => !isNumber(tokens[at - 1]) && !is(token, "article");
  const units = tokens.filter(standsAlone).map(({ values }) => values.units);
  return units.find((unit) => unit && unit !== DEGREES && quantityOf(unit) === quantityOf(own));
}

/** "Is it above 20?" */
function limitIn({ rest, entry }: Fit<Point>): number | undefined {
  const amount = amountsIn(rest).find(({ lead }) =>
    is(lead, "above", "below", "to", "at", "from", "at_least", "at_most", "reaches"),
  );
  return amount && convert(amount.number, amount.unit, entry.unit);
}

function comparisonIn(tokens: readonly Token[], count: number) {
  if (has(tokens, "mean")) return "mean";
  if (has(tokens, "total")) return "total";
  if (count === 2 && has(tokens, ...DIFFERENCES, "highest", "up", "more", "lowest", "down")) return "difference";
  if (has(tokens, "highest", "up", "more")) return "highest";
  return has(tokens, "lowest", "down") ? "lowest" : undefined;
}
