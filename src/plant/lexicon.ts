import { flatMapSliced, type Sliced } from "../base/slices.ts";
import type { Point } from "./point.ts";

const NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const SAME_WORD = new Map([["temp", "temperature"], ...NUMBER_WORDS.map((word, n) => [word, String(n)] as const)]);
const FILLERS = new Set(["the", "的"]);
const COMMON_WORDS = new Set("a an and at by for from i in is it of off on or to up we with you".split(" "));

/** Lower-case words, numbers and single Chinese characters: `Rack3_temp` is `rack`, `3`, `temperature`. */
export function wordsOf(text: string): string[] {
  const spaced = text
    .normalize("NFKC")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .replace(/['’]s\b/gi, "");
  const words =
    spaced.toLowerCase().match(/\p{sc=Han}|(?:(?<![\p{L}\d])-)?\d+(?:\.\d+)?|[[\p{L}\p{M}]--\p{sc=Han}]+/gv) ?? [];
  return words.filter((word) => !FILLERS.has(word)).map((word) => SAME_WORD.get(word) ?? word);
}

export function isNumeral(word: string): boolean {
  return /^-?\d/.test(word);
}

/** Words without their plural. A number counts only with the word before it, as in `rack#3`. */
export function termsOf(words: readonly string[]): string[] {
  const stems = words.map((word) => (word.length > 3 ? word.replace(/(?<!s)s$/, "") : word));
  return stems.map((stem, at) => (isNumeral(stem) ? `${stems[at - 1] ?? stems[at + 1]}#${stem}` : stem));
}

export interface Match {
  point: Point;
  score: number;
}

/** What the site's points are called. */
export class Lexicon {
  private readonly byPhrase = new Map<string, Set<Point>>();
  private readonly byTerm = new Map<string, Set<Point>>();
  private readonly termsByPoint = new Map<Point, Set<string>>();

  constructor(
    readonly points: readonly Point[],
    known = points,
  ) {
    for (const point of known) this.add(point);
  }

  static *learn(points: readonly Point[]): Sliced<Lexicon> {
    const lexicon = new Lexicon(points, []);
    yield* flatMapSliced(points, (point) => lexicon.add(point));
    return lexicon;
  }

  private add(point: Point): void {
    const names = [point.name, point.label, ...point.aliases];
    const inArea = point.area ? names.map((name) => `${point.area} ${name}`) : [];
    const phrases = [...names, ...inArea].map(wordsOf);
    const terms = new Set(phrases.flatMap(termsOf).filter((term) => !COMMON_WORDS.has(term)));
    for (const phrase of phrases) this.byPhrase.getOrInsertComputed(phrase.join(" "), () => new Set()).add(point);
    for (const term of terms) this.byTerm.getOrInsertComputed(term, () => new Set()).add(point);
    this.termsByPoint.set(point, terms);
  }

  /** The one point that the whole phrase names. Undefined if it names none, or several. */
  named(phrase: string): Point | undefined {
    const turned = phrase.replace(/^(.+?) (?:of|in|for|on) (.+)$/i, "$2 $1");
    const [points] = [phrase, turned].flatMap((form) => this.byPhrase.get(wordsOf(form).join(" ") || "?") ?? []);
    const candidates = [...(points ?? [])];
    return candidates.length === 1 ? candidates[0] : candidates.find((point) => point.name === phrase);
  }

  /** The points that the text may be about, the likeliest first. Rare words count for more. */
  rank(text: string): Match[] {
    const terms = new Set(termsOf(wordsOf(text)).filter((term) => this.byTerm.has(term)));
    const scores = new Map<Point, number>();
    for (const term of terms) {
      const points = this.byTerm.get(term) ?? new Set<Point>();
      const weight = Math.log(1 + this.termsByPoint.size / points.size);
      for (const point of points) scores.set(point, (scores.get(point) ?? 0) + weight);
    }
    const numbered = [...terms].filter((term) => term.includes("#"));
    return [...scores]
      .filter(([point]) => !this.isAnother(point, numbered))
      .map(([point, score]) => ({ point, score }))
      .sort((a, b) => b.score - a.score);
  }

  /** The points that tie for first in `rank`. */
  likeliest(text: string): Point[] {
    const matches = this.rank(text);
    return matches.filter(({ score }) => score >= (matches[0]?.score ?? 0) - 1e-9).map(({ point }) => point);
  }

  knows(term: string): boolean {
    return this.byTerm.has(term);
  }

  /** Whether it is like "rack 7", on a site that has racks with other numbers. */
  lacks(phrase: string): boolean {
    const [numbered] = termsOf(wordsOf(phrase)).filter((term) => term.includes("#"));
    if (!numbered || this.knows(numbered)) return false;
    return this.byTerm.keys().some((term) => term.startsWith(`${family(numbered)}#`));
  }

  /** Rack 2's fan has nothing to do with a text about rack 3. */
  isAboutAnother(text: string, point: Point): boolean {
    return this.isAnother(
      point,
      termsOf(wordsOf(text)).filter((term) => term.includes("#") && this.knows(term)),
    );
  }

  private isAnother(point: Point, numbered: readonly string[]): boolean {
    const own = [...(this.termsByPoint.get(point) ?? [])].filter((term) => term.includes("#"));
    const rivals = numbered.filter((term) => own.some((other) => family(other) === family(term)));
    return rivals.length > 0 && !rivals.some((term) => own.includes(term));
  }
}

function family(term: string): string {
  return term.slice(0, term.indexOf("#"));
}
