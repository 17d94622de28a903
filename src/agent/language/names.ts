// What the site's points and alarms are called, and which of them some words may mean.
import { LANGUAGES, type Language } from "../../base/messages/index.ts";
import type { Sliced } from "../../base/slices.ts";
import type { Point } from "../../plant/point.ts";
import { atomsOf, Dictionary, dictionaryOf, keyOf } from "./dictionary.ts";
import { type Entry, type Fit, fitOf, isId, type State, type Word } from "./fit.ts";
import { Lexer } from "./lexer.ts";
import { has, isGrammar, isNumber, type Token, weightOf } from "./token.ts";
import { quantityOf } from "./units.ts";
import type { Words } from "./words.ts";

/** How many are looked at closely for one phrase, unless it is about a group. */
const MAX_CANDIDATES = 40;
export const MAX_GROUP = 200;
/** The work that one request may take, in close looks at a name. To rank this many points costs as much as one. */
const MAX_FITS = 1000;
const POINTS_FOR_A_FIT = 500;
/** What runs on for longer than this is a remark, and no name. */
const MAX_NAME_CHARS = 80;
const COUNTED = { on_time: "runtime", count: "cycles", increase: "consumption", integral: "total" };

const NO_STATES: State[] = [];

export interface NamedAlarm {
  name: string;
  message: string;
  point?: string | null;
}

export interface Vocabulary {
  language: Language;
  words: Words;
  points: readonly Point[];
  alarms: readonly NamedAlarm[];
}

export interface Search<Subject> {
  /** Words from around the phrase. They may complete a name, and cost nothing if they don't. */
  hints?: readonly Token[];
  keeps?(subject: Subject): boolean;
  limit?: number;
}

/** Finds the few names that are worth a close look, within a bound on the work for one request. */
export class Index<Subject> {
  readonly entries = new Map<Subject, Entry<Subject>>();
  private readonly list: Entry<Subject>[] = [];
  /** By stem or concept: places in `list`. */
  private readonly postings = new Map<string, number[]>();
  private fitsLeft = MAX_FITS;

  add(entry: Entry<Subject>): void {
    const place = this.list.push(entry) - 1;
    this.entries.set(entry.subject, entry);
    const states = entry.states.flatMap(({ tokens }) => tokens.flatMap((token) => [...token.stems, ...token.concepts]));
    const own = entry.words.flatMap(({ stem, concepts }) => [stem, ...concepts]);
    for (const key of new Set([...own, ...states, entry.quantity ?? ""]))
      this.postings.getOrInsert(key, []).push(place);
  }

  has(concept: string): boolean {
    return this.postings.has(concept);
  }

  /** `isCut` if others fit as well as the best of these. */
  search(tokens: readonly Token[], { hints = [], keeps, limit = MAX_CANDIDATES }: Search<Subject> = {}) {
    const room = Math.min(limit, Math.max(1, this.fitsLeft));
    const fitsOf = (entries: readonly Entry<Subject>[]) => {
      this.fitsLeft -= entries.length * (1 + (tokens.length + hints.length) / 8);
      return entries.map((entry) => fitOf(entry, tokens, hints));
    };
    const groups = this.ranked(tokens, hints, keeps, limit);
    this.fitsLeft -= this.list.length / POINTS_FOR_A_FIT;
    const fits: Fit<Subject>[] = [];
    for (const group of groups) {
      if (fits.length + group.length <= room) {
        fits.push(...fitsOf(group));
        continue;
      }
      // A crowd that shares fewer words is left out, unless its first shows that it fits as well after all.
      const mostSaid = Math.max(0, ...fits.map(({ said }) => said.size));
      const isCut = fitsOf(group.slice(0, 1)).some(({ said }) => said.size >= mostSaid);
      return { fits: isCut ? [...fits, ...fitsOf(group.slice(0, room - fits.length))] : fits, isCut };
    }
    return { fits, isCut: false };
  }

  /** In groups that share as many words with the tokens, the best first. Each has at most one more than `limit`. */
  private ranked(tokens: readonly Token[], hints: readonly Token[], keeps: Search<Subject>["keeps"], limit: number) {
    if (this.fitsLeft <= 0) return [];
    const scores = this.scoresOf(tokens, hints);
    const groups: Entry<Subject>[][] = [];
    for (let place = 0; place < scores.length; place++) {
      const score = scores[place] ?? 0;
      if (score === 0 || (groups[score]?.length ?? 0) > limit) continue;
      const entry = this.list[place];
      if (!entry || keeps?.(entry.subject) === false) continue;
      groups[score] ??= [];
      groups[score].push(entry);
    }
    return Object.values(groups).reverse();
  }

  /** By place in `list`. */
  private scoresOf(tokens: readonly Token[], hints: readonly Token[]): Uint16Array {
    const weights = new Map<string, number>();
    for (const token of [...hints, ...tokens]) {
      const weight = tokens.includes(token) && (token.isNoun || isNumber(token)) ? 4 : 2;
      for (const concept of token.concepts) weights.set(concept, 2);
      for (const stem of token.stems) weights.set(stem, weight * weightOf([stem]));
    }
    const scores = new Uint16Array(this.list.length);
    for (const [key, weight] of weights) {
      for (const place of this.postings.get(key) ?? []) scores[place] = (scores[place] ?? 0) + weight;
    }
    return scores;
  }

  /** Gives the next request its share of work. */
  renew(): void {
    this.fitsLeft = MAX_FITS;
  }

  /** The request was too much work to be read to its end. */
  get isSpent(): boolean {
    return this.fitsLeft <= 0;
  }
}

export class Names {
  readonly points = new Index<Point>();
  readonly alarms = new Index<NamedAlarm>();
  /** A site's names have few distinct words, so each is kept once. */
  private readonly words = new Map<string, Word>();
  private readonly areas = new Map<string, Word[]>();
  private readonly states = new Map<string, State[]>();

  private constructor(readonly lexer: Lexer) {}

  static *learn({ language, words, points, alarms }: Vocabulary): Sliced<Names> {
    const units = [...new Set(points.flatMap(({ unit }) => unit ?? []))];
    const dictionaries: [Dictionary, ...Dictionary[]] = [yield* siteDictionary(language, units, words)];
    for (const other of new Set<Language>(["en", ...LANGUAGES])) {
      if (other !== language) dictionaries.push(yield* siteDictionary(other, units, words));
    }
    const names = new Names(new Lexer(dictionaries));
    for (const dictionary of dictionaries) yield void names.lexer.spellerOf(dictionary);
    const byName = new Map(points.map((point) => [point.name, point]));
    const aliasesByLabel = new Map(points.filter(({ aliases }) => aliases[0]).map((one) => [one.label, one.aliases]));
    for (const point of points) {
      const inherited = inheritedAliases(point.label, aliasesByLabel);
      yield names.addPoint(point, [...inherited, ...counterNames(point, byName)]);
    }
    for (const alarm of alarms) {
      const point = byName.get(alarm.point ?? "");
      const texts = [alarm.name, alarm.message, ...(point ? [point.label, point.name, ...point.aliases] : [])];
      yield void names.alarms.add({ ...names.entryOf(alarm, texts, point?.area), isLiteral: true });
    }
    return names;
  }

  /** The words of its label and its area, to find its like by. */
  hintsOf(point: Point): Token[] {
    return this.lexer.sentence(`${point.area ?? ""} ${point.label}`.slice(0, 2 * MAX_NAME_CHARS));
  }

  /** The symbol that the packs have for its unit, however the config spells that. */
  unitOf(point: Point): string | undefined {
    return this.points.entries.get(point)?.unit;
  }

  private addPoint(point: Point, inherited: readonly string[]): undefined {
    const { label, aliases, name, area, shape } = point;
    const entry = this.entryOf(point, [label, ...aliases, ...inherited, name], area);
    for (const words of [...entry.phrases, entry.area]) this.addPairs(words);
    const named = shape.kind === "state" ? shape.states : [];
    const states = this.states.getOrInsertComputed(named.join("\n"), () => named.map((one) => this.stateOf(one)));
    const unit = this.symbolOf(point.unit);
    const quantity = shape.kind === "state" ? "mode" : quantityOf(unit);
    this.points.add({ ...entry, states, unit, quantity: quantity && `quantities ${quantity}` });
  }

  private addPairs(words: readonly Word[]): void {
    const { pairs } = this.lexer;
    for (const [at, word] of words.entries()) {
      if (words.length === 1) pairs.add(word.stem);
      if (at > 0) pairs.add(`${words[at - 1]?.stem} ${word.stem}`);
      if (at > 0 && word.isNumber) pairs.add(`${words[at - 1]?.stem} #`);
    }
  }

  private stateOf(state: string): State {
    const tokens = this.lexer.name(state);
    for (const token of tokens) this.wordsOf(token);
    // A state called "maintenance" or "night" is no chore and no time.
    if (!has(tokens, "on", "off", "open", "close", "no", "not"))
      for (const { stems } of tokens) this.lexer.pairs.add(stems.join(" "));
    return { state, tokens };
  }

  private symbolOf(unit: string | undefined): string | undefined {
    if (!unit || quantityOf(unit)) return unit;
    const [only, more] = this.lexer.name(unit);
    return more ? unit : (only?.values.units ?? unit);
  }

  private entryOf<Subject>(subject: Subject, texts: readonly string[], area = ""): Entry<Subject> {
    const wordsIn = (text: string) =>
      this.lexer.name(text.slice(0, MAX_NAME_CHARS)).flatMap((token) => this.wordsOf(token));
    const phrases = [...new Set(texts)].map(wordsIn).filter((words) => words.length > 0);
    const place = this.areas.getOrInsertComputed(area, wordsIn);
    return { subject, phrases, words: [...new Set([...phrases.flat(), ...place])], area: place, states: NO_STATES };
  }

  private wordsOf(token: Token): Word[] {
    if (!/[\p{L}\d]/u.test(token.text)) return [];
    const atoms = token.text.split(" ");
    return token.stems.map((stem, at) =>
      this.words.getOrInsertComputed(`${token.text}/${stem}`, () => {
        this.lexer.stems.add(stem);
        this.lexer.speller.add(atoms[at] ?? "");
        const concepts = isId(token) ? [] : token.concepts;
        const { roles } = token;
        return { stem, roles, concepts, isId: isId(token), isNumber: isNumber(token), isGrammar: isGrammar(token) };
      }),
    );
  }
}

/** If "Pump 1" is also P-101, "Pump 1 speed" is also "P-101 speed". */
function inheritedAliases(label: string, aliasesByLabel: ReadonlyMap<string, readonly string[]>): string[] {
  if (aliasesByLabel.size === 0) return [];
  const cuts = label.slice(0, MAX_NAME_CHARS).matchAll(/ |(?<=\p{sc=Han})(?=.)/gu);
  return [...cuts].flatMap(({ index }) => {
    const [head, tail] = [label.slice(0, index), label.slice(index)];
    const after = aliasesByLabel.get(head)?.map((alias) => alias + tail) ?? [];
    const before = aliasesByLabel.get(tail.trim())?.map((alias) => `${head} ${alias}`) ?? [];
    return /^ ?\d/.test(tail) ? before : [...after, ...before];
  });
}

/** A language with the site's own words, and those of its units that the pack lacks. */
function* siteDictionary(language: Language, units: readonly string[], words: Words): Sliced<Dictionary> {
  const base = yield* dictionaryOf(language);
  const lacking = units.filter((unit) => !base.get(keyOf(atomsOf(unit)))?.values.units);
  const rows = lacking.map((unit) => [unit, [unit.replace(/[()[\]|]/g, " ")]]);
  const dictionary = yield* new Dictionary(base.pack, base).learn({ units: Object.fromEntries(rows) });
  return yield* dictionary.learn(words);
}

/** A counter is also called after what it counts, whatever its own tag. The packs have the synonyms. */
function counterNames({ counter }: Point, byName: ReadonlyMap<string, Point>): string[] {
  const subject = byName.get(counter?.input.source.trim() ?? "");
  const noun = counter && COUNTED[counter.kind];
  return subject && noun ? [`${subject.label} ${noun}`] : [];
}
