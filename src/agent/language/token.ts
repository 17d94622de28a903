import type { Sense } from "./dictionary.ts";
import { type ConceptTable, isNounRole, type Role } from "./words.ts";

/** A word, a phrase or a number of a sentence, with all that it can mean. */
export interface Token extends Sense {
  /** Its atoms, with spaces between. */
  text: string;
  /** As it was typed. */
  raw: string;
  from: number;
  to: number;
  stems: string[];
  isPlural: boolean;
  number?: number;
  /** "The second", "no. 2": a name, and no amount. */
  isOrdinal?: boolean;
  /** "1,500" reads differently by country. */
  isDoubtful?: boolean;
  /** It stands beside a word that it also stands beside in one of the site's names. */
  inName: boolean;
  /** A number after a word that the site numbers: "pump 3", whether or not there is one. */
  isNumbering?: boolean;
  /** The site's names have it. */
  isOurs: boolean;
  /** It is one of the site's words, or names a thing in any site. */
  isNoun: boolean;
  /** It was misspelt. A `plain` slip can hardly be another word. */
  slip?: "plain" | "guess";
}

/** Whether it has any of the roles. */
export function is(token: Pick<Sense, "roles"> | undefined, ...roles: Role[]): boolean {
  if (token) for (const role of token.roles) if (roles.includes(role)) return true;
  return false;
}

export function has(tokens: readonly Pick<Sense, "roles">[], ...roles: Role[]): boolean {
  for (const token of tokens) for (const role of token.roles) if (roles.includes(role)) return true;
  return false;
}

/** It says nothing of what is to be done, or to what. */
export function isIdle(token: Token): boolean {
  return is(token, "greeting", "article") || (is(token, "filler", "own", "please", "polite") && !hasConcept(token));
}

/** It belongs to the language's grammar, and is no noun. */
export function isGrammar(token: Sense): boolean {
  if (token.roles.some((role) => role !== "remark" && !isNounRole(role))) return true;
  return Object.values(token.values).some((value) => value !== undefined);
}

export function isNumber(token: Token | undefined): boolean {
  return token?.number !== undefined;
}

/** It names something that the packs know: "lock" does, and "on" doesn't. */
export function hasConcept({ concepts }: Pick<Sense, "concepts">): boolean {
  return concepts.length > 0;
}

/** It speaks of one of two states. */
export function isSwitching(token: Token): boolean {
  return is(token, "on", "off", "open", "close");
}

/** A Chinese character counts as half a word. */
export function weightOf(stems: readonly string[]): number {
  return stems.reduce((sum, stem) => sum + (stem >= "\u3400" ? 0.5 : 1), 0);
}

/** In words. */
export function sizeOf(tokens: readonly Token[]): number {
  return tokens.reduce((sum, { stems }) => sum + weightOf(stems), 0);
}

/** Whether it names a thing of that table, such as a device or a place. */
export function denotes({ concepts }: Pick<Sense, "concepts">, table: ConceptTable): boolean {
  return concepts.some((concept) => concept.startsWith(table));
}

/** The last that counts. In Chinese and German, the verb may stand there. */
export function lastWordOf(tokens: readonly Token[]): Token | undefined {
  return tokens.findLast((token) => !isIdle(token));
}

/** As they were typed, and in that order. */
export function wordsOf(tokens: readonly Token[]): string[] {
  return [...new Set(tokens)].sort((a, b) => a.from - b.from).map(({ raw }) => raw);
}
