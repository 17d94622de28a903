// One clause as an order: each output that it may be for, with what it would want of it.
import type { Point } from "../../plant/point.ts";
import { hasCue, hasNoun, leadOf, startsLikeOrder } from "./cues.ts";
import { type Fit, fitOf, hasRole, isId } from "./fit.ts";
import { hasGoal } from "./goals.ts";
import type { Clause } from "./moods.ts";
import { type Around, type Option, type Order, optionOf, PRIOR } from "./options.ts";
import type { Context } from "./reading.ts";
import { denotes, has, is, isNumber, type Token } from "./token.ts";

export interface Orders {
  /** The likeliest first. */
  options: Option[];
  /** It means each of them. */
  isGroup: boolean;
  /** The words for something that the site lacks. */
  stranger?: string;
}

interface Ranked {
  options: Option[];
  stranger?: Token[];
}

/** Options that lie closer than this are rivals. */
export const MARGIN = 0.2;

/** Sensors are looked at too, so that the reply can say that one can't be set. */
const MAX_SENSORS = 4;
/** Of the words that a guess at a verb may leave unaccounted for. */
const MAX_UNKNOWN = 3;

export function ordersIn(clause: Clause, around: Around, context: Context): Orders {
  const tokens = [...clause.tokens, ...around.cues];
  const order = { clause, around, tokens, context };
  const meant = forSubjects(order);
  const goals = meant.options.filter(hasGoal);
  if (goals.length > 0) return { options: goals, isGroup: goals.length > 1 && has(tokens, "all", "it") };
  const borrows = around.cues.length > 0;
  const isEach = has(tokens, "all") || isPlural(clause.tokens);
  const own = search(order, []);
  const [best, second] = own.options;
  const isSettled = !borrows && best?.isClear && (isEach || !second || second.cost - best.cost > MARGIN);
  const { options, stranger } = isSettled || around.hints.length === 0 ? own : search(order, around.hints);
  const members = isEach ? groupOf(options) : [];
  if (members.length > 1 && (has(tokens, "all") || !options[0]?.fit.isWhole))
    return { options: borrows ? members.map(doubted) : members, isGroup: true };
  if (options.length > 0) return { options, isGroup: false };
  const words = meant.stranger ?? own.stranger ?? stranger ?? lackingIn(order);
  return { options, isGroup: false, stranger: words && spelt(words) };
}

/** With no name of its own, it is about what "it" stands for. */
function forSubjects(order: Order): Ranked {
  const { clause, around, tokens, context } = order;
  const { names } = context;
  // "And 16" names another of the same.
  if (hasNoun(clause.tokens) || has(tokens, "other") || (around.cues.length > 0 && clause.tokens.some(isId)))
    return { options: [] };
  const entries = around.subjects
    .filter(({ write }) => write)
    .flatMap((point) => names.points.entries.get(point) ?? []);
  const fits = entries.map((entry) => fitOf(entry, tokens, names.hintsOf(entry.subject)));
  // In "the pump is slow, make it faster", "it" is not the pump's switch.
  const isStep = has(tokens, "up", "down") && !has(tokens, "on", "off", "open", "close");
  return ranked(isStep ? fits.filter(({ entry }) => entry.subject.shape.kind !== "boolean") : fits, order);
}

function search(order: Order, hints: readonly Token[]): Ranked {
  const { around, tokens, context } = order;
  const { points } = context.names;
  const barred = has(tokens, "other") ? around.subjects : [];
  const keeps = (point: Point) => around.keeps?.(point) !== false && !barred.includes(point);
  const outputs = points.search(tokens, { hints, keeps: (point) => point.write !== undefined && keeps(point) });
  const sensors = points.search(tokens, { keeps: (point) => !point.write && keeps(point), limit: MAX_SENSORS });
  const { options, stranger } = ranked([...outputs.fits, ...sensors.fits.filter(({ isWhole }) => isWhole)], order);
  return { options: outputs.isCut ? options.map(doubted) : options, stranger };
}

function ranked(fits: readonly Fit<Point>[], order: Order): Ranked {
  const all = fits.map((fit) => optionOf(fit, order));
  const options = all.flatMap(({ option }) => option ?? []).sort((a, b) => a.cost - b.cost);
  return { options, stranger: all.find(({ stranger }) => stranger)?.stranger };
}

function doubted(option: Option): Option {
  return { ...option, isClear: false };
}

/** "The fans" is, and "room 2's lights" isn't. */
function isPlural(tokens: readonly Token[]): boolean {
  if (tokens.some((token) => isNumber(token) && (token.inName || token.isOrdinal || token.isNumbering))) return false;
  return tokens.some((token, at) => token.isNoun && token.isPlural && tokens[at + 1]?.from !== token.from);
}

/** Its nouns, if one is for a kind of device that the site has none of. */
function lackingIn({ clause, tokens, context }: Order): Token[] | undefined {
  const isLacking = (token: Token) =>
    token.isNoun && denotes(token, "devices") && !token.concepts.some((one) => context.names.points.has(one));
  return tokens.some(isLacking) ? clause.tokens.filter(({ isNoun }) => isNoun) : undefined;
}

/** Chinese has no spaces. */
function spelt(tokens: readonly Token[]): string {
  return tokens.map(({ raw }) => raw).join(tokens.some(({ text }) => text >= "\u3400") ? "" : " ");
}

/** Those that fit as well as the best, in whatever else their names differ. */
function groupOf(options: readonly Option[]): Option[] {
  const outputs = options.filter((one) => one.point.write && hasGoal(one) && !hasRole(one.fit.entry, "accessory"));
  const [best] = outputs;
  if (!best) return [];
  const alike = outputs
    .filter(
      ({ unaccounted, fit }) => unaccounted.length <= best.unaccounted.length && fit.own.size >= best.fit.own.size,
    )
    // "All fans off" is for their switches, where they have any.
    .filter((one) => best.point.shape.kind === "number" || !(isSetting(one) || belongsToSwitch(one, outputs)));
  const headed = alike.filter(({ fit }) => fit.saysHead);
  // "Everything in the pump room" is not only for its pumps, unless the words around name them.
  const isHinted = options.some(({ fit }) => fit.saysHead && fit.said.size > fit.own.size * 2);
  const { entry, said } = best.fit;
  const saysArea = entry.area.length > 0 && entry.area.every((word) => said.has(word));
  const isOfArea = saysArea && !isHinted && alike.every(saysOnlyArea);
  return isOfArea || headed.length === 0 ? alike : headed;
}

/** A number that sets how a thing runs, and doesn't switch it as a dimmer does. */
function isSetting({ point, fit }: Option): boolean {
  const isSpeed = fit.entry.phrases[0]?.some(
    (word) => is(word, "generic") && word.concepts.includes("quantities speed"),
  );
  return point.shape.kind === "number" && (point.unit !== "%" || isSpeed === true);
}

/** "Dosing pump stroke", beside "Dosing pump". */
function belongsToSwitch({ point }: Option, others: readonly Option[]): boolean {
  const owns = (other: Point) => other.shape.kind === "boolean" && point.label.startsWith(other.label);
  return point.shape.kind === "number" && others.some((other) => owns(other.point));
}

function saysOnlyArea({ fit: { said, entry } }: Option): boolean {
  return [...said].every((word) => entry.area.includes(word) || is(word, "generic"));
}

/** "Wake the pump": a switch that is named has one sensible order, whatever the verb. */
export function guessesFor(clause: Clause, options: readonly Option[], context: Context): Option[] {
  const [best] = options;
  if (!best || hasCue(clause.tokens) || has(clause.tokens, "look", "value")) return [];
  const { unaccounted } = best;
  const hasUnknownVerb = clause.mood === "order" && unaccounted.length > 0 && !hasNoun(unaccounted);
  if (
    unaccounted.length > MAX_UNKNOWN ||
    !(hasUnknownVerb || is(leadOf(clause.tokens), "verb") || startsLikeOrder(clause.tokens))
  )
    return [];
  return options
    .filter(({ point, cost }) => point.write && point.shape.kind === "boolean" && cost - best.cost < MARGIN)
    .filter(({ fit }) => fit.saysHead && fit.named > 0 && !fit.isLoose)
    .flatMap((option) => {
      const guess = { ...option, to: context.value(option.point) !== true, isClear: false, isWeak: true };
      return [guess, { ...guess, to: !guess.to, cost: option.cost + PRIOR.isAlready }];
    });
}
