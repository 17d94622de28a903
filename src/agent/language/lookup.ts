// The points that some words are about, where nothing is to be set.
import type { Point } from "../../plant/point.ts";
import { type Amount, amountsIn } from "./amounts.ts";
import { hasNoun } from "./cues.ts";
import { COST, type Fit, fitOf, hasRole } from "./fit.ts";
import { MAX_GROUP } from "./names.ts";
import { MARGIN } from "./orders.ts";
import type { Context } from "./reading.ts";
import { strangerIn } from "./strangers.ts";
import { denotes, has, is, isGrammar, isIdle, isNumber, isSwitching, sizeOf, type Token } from "./token.ts";

/** What is added to the cost of a name's fit. A setpoint that isn't asked for ranks just below a name said in part. */
const PRIOR = { otherQuantity: 0.6, setting: -0.4, setpoint: COST.partial + 0.02, noSwitch: 0.1, noNumber: 0.04 };

export interface Found {
  point: Point;
  fit: Fit<Point>;
  cost: number;
  unaccounted: Token[];
}

export interface Looking {
  hints?: readonly Token[];
  subjects?: readonly Point[];
  suits?(fit: Fit<Point>): boolean;
  /** All that fit the words, in whatever else their names differ. */
  isGroup?: boolean;
  /** The runners-up too. */
  isRanked?: boolean;
}

export function isQuantity(token: Token): boolean {
  return denotes(token, "quantities") && !is(token, "article");
}

export function isNumeric({ shape }: Point): boolean {
  return shape.kind === "number";
}

/** The points that the words fit best. */
export function lookUp(tokens: readonly Token[], looking: Looking, { names }: Pick<Context, "names">): Found[] {
  const { hints = [], subjects = [], suits = () => true, isGroup, isRanked } = looking;
  const rank = (fits: readonly Fit<Point>[]) =>
    fits
      .filter((fit) => suits(fit))
      .map((fit) => foundOf(fit, tokens))
      .filter(({ fit, unaccounted }) => isRanked || !strangerIn(fit, tokens, unaccounted))
      .sort((a, b) => a.cost - b.cost);
  const entries = refersBack(tokens) ? subjects.flatMap((point) => names.points.entries.get(point) ?? []) : [];
  if (entries.length > 0) return rank(entries.map((entry) => fitOf(entry, tokens, names.hintsOf(entry.subject))));
  const isOther = has(tokens, "other");
  const keeps = (point: Point) => !isOther || !subjects.includes(point);
  const search = (some: readonly Token[]) => {
    const { fits, isCut } = names.points.search(tokens, { hints: some, keeps, limit: isGroup ? MAX_GROUP : undefined });
    // Of a group that is cut short, the highest or the mean would be wrong.
    if (isCut && isGroup) return [];
    // "The other one" is named by the hints alone.
    const found = rank(fits.filter(({ own }) => own.size > 0 || (isOther && some.length > 0)));
    return isRanked ? found : nearBest(found, isGroup);
  };
  const own = search([]);
  const [best, second] = own;
  const lacksQuantity = !tokens.some(isQuantity) && hints.some(isQuantity);
  const isSettled = second ? isGroup : best?.fit.isWhole && best.unaccounted.length === 0 && !lacksQuantity;
  return isSettled || hints.length === 0 ? own : search(hints);
}

/** Little speaks for it, and some words speak of something else: "the vet's name" is not about the vent. */
export function isFarFetched({ fit, unaccounted }: Found): boolean {
  const isSlight = fit.named > 0 ? fit.isLoose && fit.named < 2 : fit.own.size === 0 && fit.said.size === 0;
  return isSlight && sizeOf(unaccounted) >= 1;
}

/** It names nothing, so it is about what was last spoken of. */
function refersBack(tokens: readonly Token[]): boolean {
  const namesKind = (token: Token) => token.concepts.some((one) => !one.startsWith("synonyms"));
  if (hasNoun(tokens) || tokens.some(namesKind) || has(tokens, "other")) return false;
  return has(tokens, "it") || !(has(tokens, "was", "advice") || tokens.some(isNumber));
}

/** A name that was said whole has hardly any rivals. In a group, the longer names of its like count too. */
function nearBest(found: readonly Found[], isGroup = false): Found[] {
  const [best] = found;
  if (!best) return [];
  const marginFor = ({ isWhole, saysHead }: Fit<Point>) => {
    if (!best.fit.isWhole) return MARGIN;
    if (!isGroup) return COST.generic / 3;
    return saysHead && !isWhole ? MARGIN + COST.partial : MARGIN;
  };
  return found.filter(({ cost, fit }) => cost - best.cost <= marginFor(fit));
}

function foundOf(fit: Fit<Point>, tokens: readonly Token[]): Found {
  const limits = amountsIn(fit.rest)
    .filter(isLimit)
    .flatMap((amount) => amount.tokens);
  const unaccounted = fit.rest.filter(
    (token) => !limits.includes(token) && (!isAccounted(token, fit) || modifies(token, tokens, fit)),
  );
  return { point: fit.entry.subject, fit, cost: costOf(fit, tokens, unaccounted), unaccounted };
}

/** It is there to be compared with. "In tank 2" is a name, and "at 11" may be a time. */
function isLimit({ number, unit, lead, tokens: [first] }: Amount): boolean {
  if (unit !== undefined) return true;
  const mayBeTime = is(lead, "at") && Number.isInteger(number) && number <= 24;
  return lead !== undefined && isGrammar(lead) && !first?.isNumbering && !mayBeTime;
}

/** In Chinese, "oil temperature" is no name for the room's. */
function modifies(token: Token, tokens: readonly Token[], { own }: Fit<Point>): boolean {
  const next = tokens[tokens.indexOf(token) + 1];
  const isPrefix = next !== undefined && next.from === token.to && own.has(next) && isQuantity(next);
  return isPrefix && is(token, "remark") && !isGrammar(token) && !own.has(token);
}

function isAccounted(token: Token, { own, entry, saysHead }: Fit<Point>): boolean {
  if (own.has(token) || isIdle(token)) return true;
  // "How full is the tank?" isn't answered by its temperature.
  if (isQuantity(token) && entry.quantity !== undefined && !saysHead) return false;
  if (is(token, "remark", "filler")) return true;
  const isSaid = ({ stems }: Token) => stems.some((stem) => token.stems.includes(stem));
  if (entry.states.some((state) => state.tokens.some(isSaid))) return true;
  if (is(token, "generic")) return isNumeric(entry.subject) || !isQuantity(token);
  if (isNumber(token) || (token.inName && !isSwitching(token))) return false;
  return isGrammar(token) || is(token, "setpoint");
}

function costOf(fit: Fit<Point>, tokens: readonly Token[], unaccounted: readonly Token[]): number {
  const { entry, rest, own } = fit;
  const point = entry.subject;
  let cost = fit.cost + sizeOf(unaccounted);
  cost += PRIOR.otherQuantity * rest.filter((token) => isQuantity(token) && !own.has(token)).length;
  // "What is it set to?"
  const isSet = (token: Token) => is(token, "done") && is(token, "verb") && !is(token, "off");
  const asksSetting = has(tokens, "setpoint", "limits") || rest.some(isSet);
  if (asksSetting && point.write && isNumeric(point)) cost += PRIOR.setting;
  if (!asksSetting && hasRole(entry, "setpoint")) cost += PRIOR.setpoint;
  if (has(rest, "value") && !isNumeric(point)) cost += PRIOR.noNumber;
  const asksSwitch = rest.some(isSwitching) && !has(rest, "value");
  if (asksSwitch && isNumeric(point) && !(entry.unit === "%" && hasRole(entry, "opens"))) cost += PRIOR.noSwitch;
  return cost;
}
