// How well some words name one point or alarm. Costs are in words: one that isn't accounted for costs 1.
import { denotes, has, hasConcept, is, isGrammar, isIdle, isNumber, type Token, weightOf } from "./token.ts";
import type { Role } from "./words.ts";

/** A word of a name. */
export interface Word {
  stem: string;
  roles: readonly Role[];
  concepts: readonly string[];
  /** A number or a letter, which tells twins apart. */
  isId: boolean;
  isNumber: boolean;
  isGrammar: boolean;
}

export interface State {
  state: string;
  tokens: Token[];
}

/** All that a point or an alarm is called. */
export interface Entry<Subject> {
  subject: Subject;
  /** Its label, its aliases and its tag. */
  phrases: Word[][];
  /** Those of its names and its area. */
  words: Word[];
  area: Word[];
  states: State[];
  unit?: string;
  /** The concept of what its unit measures. */
  quantity?: string;
  /** Its names are sentences, so any word may be one of theirs. */
  isLiteral?: boolean;
}

export interface Fit<Subject> {
  entry: Entry<Subject>;
  /** The tokens that aren't a part of its name. */
  rest: Token[];
  /** The tokens that belong to it. "Warmer" does, and is among the rest as well. */
  own: Set<Token>;
  said: Set<Word>;
  /** How many words of its names were said, hints aside. */
  named: number;
  cost: number;
  /** One of its names was said, with all the words that matter. */
  isWhole: boolean;
  /** The word for what it is was said: "the tank" is not the tank's valve. */
  saysHead: boolean;
  /** It rests on a guess at a spelling, or at a synonym. */
  isLoose: boolean;
}

export const COST = {
  /** Words of the name were left out, and each of them costs `unsaid` besides. */
  partial: 0.3,
  unsaid: 0.005,
  /** For a word of that role that was left out. */
  generic: 0.05,
  accessory: 0.8,
  guess: 0.15,
  synonym: 0.04,
  /** A synonym that the site uses for something else. */
  rival: 0.45,
  rivalQuantity: 0.35,
  /** The word is only of its area. */
  area: 0.03,
  hint: -0.1,
};

/** The words of a name that one token says. */
interface Match {
  words: Word[];
  cost: number;
}

const NO_MATCH: Match = { words: [], cost: 0 };

export function isId(token: Token): boolean {
  return isNumber(token) || /^[a-z]$/.test(token.text);
}

export function hasRole(entry: Entry<unknown>, role: Role): boolean {
  return entry.phrases.some((words) => has(words, role));
}

function shares(word: Word, token: Token): boolean {
  return word.concepts.some((concept) => token.concepts.includes(concept));
}

function matches(word: Word | undefined, token: Token | undefined): boolean {
  return word !== undefined && token !== undefined && (token.stems.includes(word.stem) || shares(word, token));
}

/** "Warm" is for anything in °C, whatever it is called. */
function measures({ quantity }: Entry<unknown>, token: Token): boolean {
  return quantity !== undefined && token.concepts.includes(quantity);
}

export function fitOf<Subject>(entry: Entry<Subject>, tokens: readonly Token[], hints: readonly Token[]): Fit<Subject> {
  const said = new Set<Word>();
  const fit: Fit<Subject> = {
    entry,
    rest: [],
    own: new Set(),
    said,
    named: 0,
    cost: 0,
    isWhole: false,
    saysHead: false,
    isLoose: false,
  };
  let hasRival = false;
  for (const [at, token] of tokens.entries()) {
    const match = isId(token) ? idMatch(fit, token, tokens[at - 1], tokens[at + 1], hints) : wordMatch(fit, token);
    addToken(fit, token, match);
    hasRival ||= match.words.length > 0 && match.cost === COST.rival;
  }
  addHints(fit, hints);
  const isSaid = (word: Word) => said.has(word);
  const costs = entry.phrases.map((phrase) => unsaidCost(phrase, said));
  const least = Math.min(...costs);
  fit.cost += least;
  fit.isWhole = least < COST.partial && entry.phrases[costs.indexOf(least)]?.some(isSaid) === true;
  fit.saysHead = fit.isWhole || entry.phrases.some((phrase) => headsOf(phrase).some(isSaid));
  fit.isLoose ||= (hasRival && fit.named < 2) || (fit.named > 0 && !fit.isWhole && [...fit.own].every(saysLittle));
  return fit;
}

function addToken(fit: Fit<unknown>, token: Token, { words, cost }: Match): void {
  const { entry, said } = fit;
  // Said again, a word may be that of a state.
  const isNew = words.some((word) => !said.has(word));
  const mayName = isId(token) || token.inName || !isGrammar(token) || entry.isLiteral;
  if (!isNew || !mayName) fit.rest.push(token);
  // "How long" is rather about the counter of a thing than about the thing.
  if (words.length === 0 && is(token, "advice") && hasConcept(token)) fit.cost += COST.partial;
  if (words.length === 0 && (isId(token) || !measures(entry, token))) return;
  fit.own.add(token);
  if (words.length === 0) {
    fit.cost += COST.synonym;
    fit.isLoose ||= token.slip === "guess";
    return;
  }
  for (const word of words) said.add(word);
  const isGeneric = !hasConcept(token) && words.every((word) => is(word, "generic"));
  if (isNew && !isIdle(token) && !isGeneric) fit.named += weightOf(token.stems);
  fit.cost += token.slip === "guess" ? cost + COST.guess : cost;
  fit.isLoose ||= token.slip === "guess" || cost === COST.guess;
  if (!entry.phrases.some((phrase) => words.some((word) => phrase.includes(word)))) fit.cost += COST.area;
}

function addHints(fit: Fit<unknown>, hints: readonly Token[]): void {
  const { entry, said } = fit;
  const hasNumber = hints.length > 0 && [...fit.own].some(isNumber);
  for (const hint of hints.filter(mayHint)) {
    const found = entry.words.filter((word) => !said.has(word) && matches(word, hint) && !(word.isNumber && hasNumber));
    for (const word of found) said.add(word);
    if (found.length > 0 || measures(entry, hint)) fit.cost += COST.hint * (isId(hint) ? 2 : 1);
  }
}

function mayHint(token: Token): boolean {
  if (isIdle(token)) return false;
  if (isId(token)) return token.inName || token.isOrdinal === true;
  return token.inName || hasConcept(token) || !isGrammar(token);
}

/** Such as a Chinese character that only stands somewhere in a name. */
function saysLittle(token: Token): boolean {
  return is(token, "generic") || (weightOf(token.stems) < 1 && !token.inName && !hasConcept(token));
}

/** By its spelling, or else by what it means. */
function wordMatch({ entry, said }: Fit<unknown>, token: Token): Match {
  // Most tokens have nothing to do with most names.
  if (!entry.words.some((word) => matches(word, token))) return NO_MATCH;
  const isFree = entry.isLiteral || !isGrammar(token);
  const same = entry.words.filter((word) => token.stems.includes(word.stem) && (isFree || !said.has(word)));
  const alike = entry.words.filter((word) => shares(word, token));
  const isSpelt = token.stems.every((stem) => same.some((word) => word.stem === stem));
  const mayName = isFree || token.isNoun || alike.length > 0 || is(token, "verb");
  if (isSpelt && mayName) return { words: [...same, ...alike], cost: 0 };
  if (!token.isOurs || !token.isNoun) return { words: alike, cost: COST.synonym };
  return { words: alike, cost: denotes(token, "quantities") ? COST.rivalQuantity : COST.rival };
}

/** A number is a part of a name where it stands beside another part. */
function idMatch(
  { entry, said }: Fit<unknown>,
  token: Token,
  before: Token | undefined,
  after: Token | undefined,
  hints: readonly Token[],
): Match {
  const isIt = (word: Word) => word.isId && word.stem === token.stems[0];
  if (!entry.words.some(isIt)) return NO_MATCH;
  const isAmount = is(before, "to", "by", "at", "above", "below") || after?.values.units !== undefined;
  const isByNoun = before?.isNoun || after?.isNoun;
  const tag = entry.phrases.length > 1 ? entry.phrases.at(-1) : undefined;
  const costIn = (phrase: readonly Word[]) => {
    const place = phrase.findIndex((word) => isIt(word) && !said.has(word));
    if (place < 0) return Infinity;
    // Room 1's door 2 is not room 2's door 1.
    const hasTwo = isNumber(token) && phrase.filter((word) => word.isNumber).length > 1;
    const isBeside = (other: Token | undefined, step: number) => {
      if (hasTwo) return matches(phrase[place + step], other);
      return other !== undefined && !isIdle(other) && phrase.some((word) => matches(word, other));
    };
    if (isBeside(before, -1) && (token.inName || !isAmount)) return 0;
    if (isBeside(after, 1) && token.isOrdinal) return 0;
    // "Two dampers" counts them.
    if (isBeside(after, 1) && token.inName) return after?.text === after?.stems.join(" ") ? 0 : COST.guess;
    if (!isNumber(token) || phrase === tag || (hasTwo && isByNoun)) return Infinity;
    if (token.isOrdinal) return 0;
    if (isAmount) return Infinity;
    if (isByNoun) return COST.guess;
    return hints.length > 0 ? 0 : Infinity;
  };
  const cost = Math.min(costIn(entry.area), ...entry.phrases.map(costIn));
  return cost < Infinity ? { words: entry.words.filter(isIt), cost } : NO_MATCH;
}

function unsaidCost(phrase: readonly Word[], said: ReadonlySet<Word>): number {
  let [cost, isPartial] = [0, false];
  // "The valve" is no whole name for the control valve.
  const head = phrase.at(-1);
  const saysOnlyHead = head && denotes(head, "devices") && phrase.every((word) => said.has(word) === (word === head));
  const isModifier = (word: Word) => saysOnlyHead && !denotes(word, "quantities");
  for (const word of phrase) {
    if (said.has(word) || (!word.isId && is(word, "article", "own", "at"))) continue;
    if (is(word, "accessory")) cost += COST.accessory * weightOf([word.stem]);
    else if (is(word, "generic", "setpoint") && !isModifier(word)) cost += COST.generic * weightOf([word.stem]);
    else [cost, isPartial] = [cost + COST.unsaid, true];
  }
  return isPartial ? cost + COST.partial : cost;
}

/** The last word for a device, or else the last noun, and the last word for a quantity. */
function headsOf(phrase: readonly Word[]): Word[] {
  const isNoun = (word: Word) => !word.isId && !word.isGrammar && !is(word, "generic");
  const thing = phrase.findLast((word) => denotes(word, "devices")) ?? phrase.findLast(isNoun);
  const quantity = phrase.findLast((word) => denotes(word, "quantities"));
  return [thing, quantity].filter((word) => word !== undefined);
}
