// "If the level is below 20", as an expression.
import type { Point } from "../../plant/point.ts";
import { amountsIn, durationIn, isTimed } from "./amounts.ts";
import type { Fit } from "./fit.ts";
import { goalOf } from "./goals.ts";
import { lookUp } from "./lookup.ts";
import type { Context } from "./reading.ts";
import { has, is, type Token } from "./token.ts";
import { convert } from "./units.ts";

export interface Condition {
  /** "Any rack is above 38" has one for each rack. */
  cases: { point: Point; source: string }[];
  forSeconds?: number;
  /** It speaks of what may come about, and not of how things are. */
  isFuture: boolean;
  unaccounted: Token[];
}

/** Of two that are said, the first here counts: "reaches at least 20". */
const COMPARISONS = ["above", "below", "at_least", "at_most", "reaches"] as const;
const OPERATORS = { above: ">", below: "<", at_least: ">=", at_most: "<=" };

export function compares(tokens: readonly Token[]): boolean {
  return has(tokens, ...COMPARISONS) && amountsIn(tokens).length > 0;
}

export function conditionIn(
  given: readonly Token[],
  subjects: readonly Point[],
  context: Context,
): Condition | undefined {
  if (has(given, "subject", "was", "maybe") || isTimed(given) || given.some(({ isDoubtful }) => isDoubtful))
    return undefined;
  const duration = has(given, "for") || amountsIn(given).length > 1 ? durationIn(given) : undefined;
  const isOfDuration = (token: Token) =>
    duration?.tokens.includes(token) || (token === duration?.lead && is(token, ...COMPARISONS));
  const tokens = given.filter((token) => !isOfDuration(token)).map(affirmed);
  const sourceOf = (fit: Fit<Point>) => (compares(fit.rest) ? comparisonOf(fit, context) : stateOf(fit));
  const hints = subjects.flatMap((point) => context.names.hintsOf(point));
  const isGroup = has(tokens, "any");
  const found = lookUp(tokens, { hints, subjects, isGroup, suits: (fit) => sourceOf(fit) !== undefined }, context);
  // Of a rack's sensor and its fan, "the rack is over 40" means the sensor.
  const sensed = found.filter(({ point }) => !point.write);
  const chosen = sensed.length > 0 ? sensed : found;
  const [first, ...others] = chosen;
  if (!first || !others.every(({ point }) => isGroup && point.unit === first.point.unit)) return undefined;
  const isGuessed = first.fit.isLoose || (!first.fit.saysHead && first.point.shape.kind !== "number");
  const guessed = tokens.filter(({ isNoun }) => isNoun && isGuessed);
  return {
    cases: chosen.map(({ point, fit }) => ({ point, source: sourceOf(fit) ?? "" })),
    forSeconds: duration?.seconds,
    isFuture: duration !== undefined || has(tokens, "becomes", "when"),
    unaccounted: [...first.unaccounted, ...guessed],
  };
}

/** For "unless". Undefined where that isn't simply the other way round: of any of several points, or of what is yet to come. */
export function opposite(condition: Condition): Condition | undefined {
  const [only, another] = condition.cases;
  if (!only || another || condition.isFuture) return undefined;
  return { ...condition, cases: [{ ...only, source: `not (${only.source})` }] };
}

/** "Stays" forbids a change in an order, and denies nothing in a condition. */
function affirmed(token: Token): Token {
  return is(token, "becomes") ? { ...token, roles: token.roles.filter((role) => role !== "not") } : token;
}

function comparisonOf({ entry, rest }: Fit<Point>, { value }: Context): string | undefined {
  const { subject: point, unit } = entry;
  const [amount, another] = amountsIn(rest);
  const isTwoSided = has(rest, "above", "at_least") && has(rest, "below", "at_most");
  if (point.shape.kind !== "number" || another || isTwoSided || has(rest, "not")) return undefined;
  const limit = amount && convert(amount.number, amount.unit, unit);
  const role = COMPARISONS.find((one) => has(rest, one));
  if (limit === undefined || !role) return undefined;
  if (role !== "reaches") return `${point.name} ${OPERATORS[role]} ${limit}`;
  // A limit is reached from the side that the value is on now.
  const now = value(point);
  if (typeof now !== "number" || now === limit) return undefined;
  return `${point.name} ${now < limit ? ">=" : "<="} ${limit}`;
}

function stateOf(fit: Fit<Point>): string | undefined {
  const { name, shape } = fit.entry.subject;
  const goal = shape.kind === "number" ? undefined : goalOf(fit, fit.rest);
  if (goal?.to === undefined || goal.isLoose || goal.isUnsuited) return undefined;
  return `${name} ${has(fit.rest, "not") ? "!=" : "=="} ${JSON.stringify(goal.to)}`;
}
