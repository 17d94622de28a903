// Text to tokens, by a language's dictionary and the site's own names.
import { LANGUAGES } from "../../base/messages/index.ts";
import { type Atom, atomsOf, type Dictionary, dictionaryNow, keyOf, NO_SENSE, type Sense } from "./dictionary.ts";
import { numberIn, withNumbers } from "./numbers.ts";
import { type Mended, Speller } from "./speller.ts";
import { hasConcept, is, isGrammar, isNumber, isSwitching, type Token } from "./token.ts";
import { isBlocker, isNounRole, type Pack, type Role } from "./words.ts";

const MIN_PART_LETTERS = 4;
const MAX_COMPOUND_LETTERS = 40;
const IS_LETTERS = /^[\p{L}--\p{sc=Han}]+$/v;
const NO_TIMES = { days: undefined, hours: undefined, weekdays: undefined, months: undefined };

export class Lexer {
  /** The stems of the site's names and states. */
  readonly stems = new Set<string>();
  /** Two stems that follow each other in a name, or one that is a whole name or a state. */
  readonly pairs = new Set<string>();
  /** Of the site's names. */
  readonly speller = new Speller([]);
  private readonly endings: string[];
  private readonly spellers = new Map<Dictionary, Speller>();

  /** The first dictionary is of the site's language, and the second of English. */
  constructor(readonly dictionaries: readonly [Dictionary, ...Dictionary[]]) {
    this.endings = dictionaries.slice(0, 2).flatMap(({ pack }) => pack.endings);
    this.endings.sort((a, b) => b.length - a.length);
  }

  stemOf(word: string): string {
    const ending = this.endings.find((one) => word.endsWith(one) && word.length - one.length >= 3) ?? "";
    const stem = word.slice(0, word.length - ending.length);
    return stem.length > 3 && stem.at(-1) === stem.at(-2) && IS_LETTERS.test(stem) ? stem.slice(0, -1) : stem;
  }

  /** Of a name in the config, which is taken as it is written. */
  name(text: string): Token[] {
    const atoms = atomsOf(text);
    const dictionary = this.languageOf(atoms);
    const parts = atoms.flatMap((atom) => {
      const own = this.partsOf(atom, dictionary);
      // A compound that is misspelt doesn't come apart, and is mended whole.
      if (own.length > 1) this.speller.add(atom.text);
      return own;
    });
    return withNumbers(this.segment(parts, dictionary, false));
  }

  sentence(text: string, mends = true): Token[] {
    const atoms = atomsOf(text);
    const dictionary = this.languageOf(atoms);
    const slips = new Map<number, Token["slip"]>();
    const mended = this.joined(atoms).flatMap((atom) => {
      const parts = this.partsOf(atom, dictionary);
      if (!mends || parts.every((part) => this.knows(part.text, dictionary))) return parts;
      const slip = this.mend(atom.text, dictionary);
      if (!slip) return parts;
      slips.set(atom.from, slip.isPlain ? "plain" : "guess");
      return this.partsOf({ ...atom, text: slip.word }, dictionary);
    });
    const tokens = withNumbers(this.segment(mended, dictionary, true));
    return tokens.map((token, at) => ({
      ...token,
      ...this.inContext(token, tokens[at - 1], tokens[at + 1], text),
      slip: slips.get(token.from),
    }));
  }

  spellerOf(dictionary: Dictionary): Speller {
    return this.spellers.getOrInsertComputed(dictionary, () => new Speller(dictionary.words()));
  }

  /** What its neighbours and the site's names say of a token. */
  private inContext(token: Token, before: Token | undefined, after: Token | undefined, text: string): Partial<Token> {
    const { stems, from, to } = token;
    const raw = text.slice(from, to);
    const isOfCompound = before?.from === from || after?.from === from;
    const isOfTag = !isOfCompound && (text[from - 1] === "_" || text[to] === "_");
    const isOurs = stems.every((stem) => this.stems.has(stem));
    const isRun = isOurs && stems.slice(1).every((stem, at) => this.isPair(stems[at], stem));
    const isLinked = this.isPair(before?.stems.at(-1), stems[0]) || this.isPair(stems.at(-1), after?.stems[0]);
    const inName = isOfTag || (isRun && (isLinked || isAcronym(token, raw, text)));
    const isName = inName || (this.pairs.has(stems.join(" ")) && !is(token, "verb", "greeting"));
    const isThing = !isGrammar(token) && !is(token, "remark") && (isOurs || hasConcept(token));
    const isNoun = !isNumber(token) && (isName || isThing);
    const isNumbering = isNumber(token) && this.isPair(before?.stems.at(-1), "#");
    const facts = { raw, isOurs, inName, isNoun, isNumbering };
    if (isOfCompound || isOfTag) return { ...facts, roles: token.roles.filter(isNounRole), values: {} };
    if (isName) return { ...facts, roles: rolesInName(token), values: { ...token.values, ...NO_TIMES } };
    return this.isForeignNo(token) ? { ...facts, roles: ["not"] } : facts;
  }

  private isPair(first: string | undefined, second: string | undefined): boolean {
    return this.pairs.has(`${first} ${second}`);
  }

  /** The one that knows the most of the text. A part of a phrase counts only in Chinese, where it is half a word. */
  private languageOf(atoms: readonly Atom[]): Dictionary {
    const knows = (one: Dictionary, text: string) =>
      IS_LETTERS.test(text) ? one.meaningOf(text) : /\p{L}/u.test(text) && one.ofPack.get(text);
    const known = this.dictionaries.map((one) => atoms.filter(({ text }) => knows(one, text)).length);
    return this.dictionaries[known.indexOf(Math.max(...known))] ?? this.dictionaries[0];
  }

  /** A no counts in whatever language it is said. */
  private isForeignNo({ roles, text }: Token): boolean {
    return roles.length === 0 && this.dictionaries.some((one) => is(one.get(text), "not"));
  }

  private knows(word: string, dictionary: Dictionary): boolean {
    return !IS_LETTERS.test(word) || this.stems.has(this.stemOf(word)) || this.senseOf(word, dictionary) !== undefined;
  }

  /** A noun means the same in any of its forms, and a verb no longer orders. */
  private senseOf(word: string, dictionary: Dictionary): Sense | undefined {
    const exact = dictionary.meaningOf(word);
    if (exact) return exact;
    const isVerb = (base: Sense) => is(base, "verb", "chore", "wait", "aux");
    const verb = basesOf(word, dictionary.pack.verb_endings, dictionary).find(isVerb);
    if (verb) {
      const roles = verb.roles.filter((role) => role !== "verb" && role !== "look");
      return { ...verb, values: {}, roles: [...roles, "done"] };
    }
    const isNoun = (base: Sense) => (hasConcept(base) || base.roles.some(isNounRole)) && !base.values.units;
    const noun = basesOf(word, this.endings, dictionary).find(isNoun);
    return noun ? { ...noun, roles: noun.roles.filter(isNounRole) } : dictionary.get(word);
  }

  /** "Back wash", on a site that has a backwash. */
  private joined(atoms: readonly Atom[]): Atom[] {
    const isOneWord = (head: string, tail: string) => {
      const stem = tail.length > 1 && IS_LETTERS.test(head + tail) ? this.stemOf(head + tail) : "";
      return stem.length > head.length && this.stems.has(stem);
    };
    const all: Atom[] = [];
    for (const atom of atoms) {
      const last = all.at(-1);
      if (!last || !isOneWord(last.text, atom.text)) all.push(atom);
      else all.splice(-1, 1, { text: last.text + atom.text, from: last.from, to: atom.to });
    }
    return all;
  }

  /** A compound comes apart at the name of a thing, in a label as in a sentence. */
  private partsOf(atom: Atom, dictionary: Dictionary): Atom[] {
    const { text } = atom;
    if (text.length > MAX_COMPOUND_LETTERS || !IS_LETTERS.test(text) || this.senseOf(text, dictionary)) return [atom];
    for (let at = MIN_PART_LETTERS - 1; at < text.length - 2; at++) {
      const [head, tail] = [text.slice(0, at), text.slice(at)];
      const sense = tail.length >= MIN_PART_LETTERS ? this.senseOf(tail, dictionary) : undefined;
      const isThing = sense && hasConcept(sense) && !sense.values.units;
      if (isThing || this.isPair(this.stemOf(head), this.stemOf(tail)))
        return [...this.partsOf({ ...atom, text: head }, dictionary), { ...atom, text: tail }];
    }
    return [atom];
  }

  /** The site's words come first. */
  private mend(typed: string, dictionary: Dictionary): Mended | undefined {
    const own = this.speller.mend(typed, true);
    const general = own?.isPlain ? undefined : this.spellerOf(dictionary).mend(typed, false);
    if (!general) return own;
    const sense = dictionary.get(general.word) ?? NO_SENSE;
    if (general.isPlain && (typed.length > 3 || is(sense, "verb"))) return general;
    if (typed.length === 3 && is(sense, "article", "and", "on", "off", "to") && !own) return general;
    // A guess may turn any real word into another, so it is made only for a thing or a verb.
    const isWorthIt = is(sense, "verb") || (hasConcept(sense) && typed.length > 5);
    return own ?? (isWorthIt ? general : undefined);
  }

  /** Cuts the atoms so that phrases, and runs of a name's words, are as long as they can be. */
  private segment(atoms: readonly Atom[], dictionary: Dictionary, hasNames: boolean): Token[] {
    const stems = atoms.map(({ text }) => this.stemOf(text));
    // For each place, the first piece of the best way to cut the rest. A run of a name has no sense.
    const best: { score: number; end: number; sense?: Sense }[] = [];
    for (let from = atoms.length - 1; from >= 0; from--) {
      const offer = (end: number, bonus: number, sense?: Sense) => {
        const score = (end - from) ** 2 + bonus + (best[end]?.score ?? 0);
        if (score >= (best[from]?.score ?? 0)) best[from] = { score, end, sense };
      };
      let phrase = atoms[from]?.text ?? "";
      offer(from + 1, 0, this.senseOf(phrase, dictionary) ?? NO_SENSE);
      for (let end = from + 2; end <= atoms.length && dictionary.get(phrase); end++) {
        phrase += ` ${atoms[end - 1]?.text}`;
        const sense = dictionary.meaningOf(phrase);
        // In Chinese, "one point" is also "a bit".
        if (sense && !(is(sense, "bit") && isWithinNumber(atoms, from, end, dictionary))) offer(end, 0.1, sense);
      }
      for (let end = from + 2; hasNames && this.isPair(stems[end - 2], stems[end - 1]); end++) offer(end, 0);
    }
    const tokens: Token[] = [];
    for (let from = 0, step = best[0]; step; from = step.end, step = best[from]) {
      const own = atoms.slice(from, step.end);
      if (step.sense) tokens.push(tokenOf(own, stems.slice(from, step.end), step.sense, dictionary.pack));
      else tokens.push(...this.segment(own, dictionary, false));
    }
    return tokens;
  }
}

/** The senses of what is left of a word without one of the endings: "raising" is of "raise", and "setting" of "set". */
function basesOf(word: string, endings: readonly string[], dictionary: Dictionary): Sense[] {
  return endings
    .filter((ending) => word.endsWith(ending) && word.length - ending.length >= 2)
    .map((ending) => word.slice(0, -ending.length))
    .flatMap((base) => [
      base,
      ...dictionary.pack.silent_endings.map((ending) => base + ending),
      base.replace(/(.)\1$/, "$1"),
    ])
    .flatMap((form) => dictionary.get(form) ?? []);
}

function isWithinNumber(atoms: readonly Atom[], from: number, end: number, dictionary: Dictionary): boolean {
  const isNumeral = (at: number) => {
    const sense = dictionary.get(atoms[at]?.text ?? "");
    return is(sense, "point") || (sense?.values.numbers ?? sense?.values.multipliers) !== undefined;
  };
  return isNumeral(from) && isNumeral(end - 1) && (isNumeral(from - 1) || isNumeral(end));
}

function tokenOf(atoms: readonly Atom[], stems: string[], sense: Sense, { decimal, plural_endings }: Pack): Token {
  const text = keyOf(atoms);
  const [from, to] = [atoms[0]?.from ?? 0, atoms.at(-1)?.to ?? 0];
  const number = numberIn(text, sense, decimal);
  const isPlural = text !== stems.join(" ") && plural_endings.some((ending) => text.endsWith(ending));
  return {
    text,
    raw: text,
    stems,
    from,
    to,
    isPlural,
    ...sense,
    ...number,
    inName: false,
    isOurs: false,
    isNoun: false,
  };
}

/** "DO" among small letters is dissolved oxygen, and no verb. */
function isAcronym(token: Token, raw: string, text: string): boolean {
  return /^\p{Lu}{2,}$/u.test(raw) && /\p{Ll}/u.test(text) && !is(token, "verb", "on", "off", "not", "no");
}

/** A word of a name keeps what it says of a value, since "pump on" may be an order as well as a label. */
function rolesInName(token: Token): Role[] {
  return token.roles.filter((role) => {
    if (role === "verb") return isSwitching(token) && !hasConcept(token);
    if (role === "filler") return is(token, "at", "own");
    if (role === "on" || role === "done") return !hasConcept(token);
    return !isBlocker(role);
  });
}

/** One that knows no site. */
export function plainLexer(): Lexer {
  return new Lexer([dictionaryNow("en"), ...LANGUAGES.map(dictionaryNow)]);
}
