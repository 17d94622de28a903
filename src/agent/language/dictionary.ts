// A language pack, as the lexer looks words up in it.
import common from "../../../languages/common.yaml" with { type: "text" };
import de from "../../../languages/de.yaml" with { type: "text" };
import en from "../../../languages/en.yaml" with { type: "text" };
import zh from "../../../languages/zh.yaml" with { type: "text" };
import type { Language } from "../../base/messages/index.ts";
import { atOnce, type Sliced } from "../../base/slices.ts";
import { quantityOf } from "./units.ts";
import {
  CONCEPT_TABLES,
  type Pack,
  type Phrases,
  ROLES,
  type Role,
  VALUE_TABLES,
  type ValueTable,
  type Words,
} from "./words.ts";

const SOURCES: Record<Language | "common", string> = { common, en, zh, de };

/** All that a word or a phrase can mean. Its neighbours decide which it does. */
export interface Sense {
  roles: readonly Role[];
  values: Partial<Record<ValueTable, string>>;
  /** Such as `devices pump`. */
  concepts: readonly string[];
}
export const NO_SENSE: Sense = { roles: [], values: {}, concepts: [] };

/** A word, a number, a date, a sign or one Chinese character, and where it stands. */
export interface Atom {
  text: string;
  from: number;
  to: number;
}

const DATE_OR_TIME = /\d{4}-\d\d-\d\d|\d\d?(?:\.\d\d?\.|\/\d\d?\/)\d{2,4}(?![\d.])|\d\d?\/\d\d?(?!\d)|\d\d?:\d\d(?!\d)/;
const WORD = /(?:'(?=\p{L}{1,2}(?!\p{L})))?(?:\p{Lu}?\p{Ll}{2,}(?=\p{Lu})|[[\p{L}\p{M}]--\p{sc=Han}]+)/v;
/** A hyphen or an underscore within a word only parts it. */
const SIGN = /(?<![[\p{L}\d]--\p{sc=Han}])-|-(?![\p{L}\d])|[^\s_\-\uFE0F]|\n/v;
const ATOM = new RegExp(`${DATE_OR_TIME.source}|\\d+(?:[.,]\\d+)*|${WORD.source}|${SIGN.source}`, "gv");

/** In lower case and without accents. Only wide forms are folded: full normalisation would read 10² as 102. */
export function atomsOf(text: string): Atom[] {
  const narrow = text.replace(/[\uFF01-\uFF0B\uFF0D-\uFF5E]/g, (wide) => wide.normalize("NFKC")).replaceAll("’", "'");
  return [...narrow.matchAll(ATOM)].map(({ 0: found, index }) => {
    const plain = found
      .toLowerCase()
      .normalize("NFD")
      .replace(/[\u0300-\u036F]/g, "");
    const isMinus = found === "-" && /\d/.test(narrow[index + 1] ?? "");
    return { text: isMinus ? "−" : plain, from: index, to: index + found.length };
  });
}

/** As a dictionary keys a phrase. */
export function keyOf(atoms: readonly Atom[]): string {
  return atoms.map(({ text }) => text).join(" ");
}

export function phrasesIn(phrases: Phrases): string[] {
  return (typeof phrases === "string" ? phrases.split(",") : phrases).flatMap(expanded);
}

function expanded(phrase: string): string[] {
  const [group, choice, optional] = /\(([^()[\]]*)\)|\[([^()[\]]*)\]/.exec(phrase) ?? [];
  if (group === undefined) return [phrase];
  const forms = choice?.split("|") ?? [...(optional ?? "").split("|"), ""];
  return [...new Set(forms.flatMap((form) => expanded(phrase.replace(group, form))))];
}

export class Dictionary {
  /** By a phrase's atoms, with spaces between. The start of a phrase, and each of its words, is there at least with `NO_SENSE`. */
  private readonly senses = new Map<string, Sense>();

  constructor(
    readonly pack: Pack,
    private readonly base?: Dictionary,
  ) {}

  /** With none of the words that were learnt on top of its pack's. */
  get ofPack(): Dictionary {
    return this.base?.pack === this.pack ? this.base.ofPack : this;
  }

  get(phrase: string): Sense | undefined {
    return this.senses.get(phrase) ?? this.base?.get(phrase);
  }

  /** Undefined for what is only a part of a phrase. */
  meaningOf(phrase: string): Sense | undefined {
    const sense = this.get(phrase);
    return sense === NO_SENSE ? undefined : sense;
  }

  /** What a slip of the keys may have been meant for. */
  words(): string[] {
    const own = [...this.senses.keys()].filter((key) => !key.includes(" ") && this.meaningOf(key));
    return [...own, ...(this.base?.words() ?? [])];
  }

  *learn(words: Words): Sliced<this> {
    for (const [key, given] of Object.entries(words)) {
      const rows = typeof given === "string" || Array.isArray(given) ? { "": given } : given;
      for (const [value, phrases] of Object.entries(rows ?? {})) {
        const sense = senseOfRow(key, value);
        for (const phrase of phrasesIn(phrases)) this.add(phrase, sense);
        yield;
      }
    }
    return this;
  }

  private add(phrase: string, sense: Sense): void {
    let key = "";
    for (const { text } of atomsOf(phrase)) {
      for (const part of [key, text]) if (part !== "" && !this.get(part)) this.senses.set(part, NO_SENSE);
      key = key === "" ? text : `${key} ${text}`;
    }
    const known = this.meaningOf(key);
    this.senses.set(key, known ? merged(known, sense) : sense);
  }
}

/** `key` is a role, or a table that has a row called `value`. */
function senseOfRow(key: string, value: string): Sense {
  if (CONCEPT_TABLES.some((table) => table === key)) return { ...NO_SENSE, concepts: [`${key} ${value}`] };
  const table = VALUE_TABLES.find((one) => one === key);
  if (!table) return { ...NO_SENSE, roles: ROLES.filter((role) => role === key) };
  const quantity = table === "units" && quantityOf(value);
  return { roles: [], values: { [table]: value }, concepts: quantity ? [`quantities ${quantity}`] : [] };
}

function merged(a: Sense, b: Sense): Sense {
  return {
    roles: [...a.roles, ...b.roles],
    values: { ...a.values, ...b.values },
    concepts: [...a.concepts, ...b.concepts],
  };
}

const packs = new Map<string, Pack>();
const dictionaries = new Map<string, Dictionary>();

/** The packs are compiled in, so they aren't checked again here. */
export function packOf(language: Language | "common"): Pack {
  return packs.getOrInsertComputed(language, () => Bun.YAML.parse(SOURCES[language]) as Pack);
}

/** Each is built once. The common one has signs, units, and the English names of things, which tags use in any country. */
export function* dictionaryOf(language: Language | "common"): Sliced<Dictionary> {
  const known = dictionaries.get(language);
  if (known) return known;
  const base = language === "common" ? undefined : yield* dictionaryOf("common");
  const dictionary = yield* new Dictionary(packOf(language), base).learn(packOf(language).words);
  dictionaries.set(language, dictionary);
  return dictionary;
}

export function dictionaryNow(language: Language): Dictionary {
  return atOnce(dictionaryOf(language));
}
