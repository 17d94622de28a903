// What a language pack may hold, and a site's own `words`. languages/en.yaml says what each key means.
import * as z from "zod";

/** These keep a sentence from being an order for now. Within a point's name they are only a part of that name. */
// biome-ignore format: a line for each kind
const BLOCKERS = [
  "not", "no", "retract", "correct", "maybe", "suppose", "said", "was", "later", "chore", "paper",
  "ask", "aux", "advice", "why", "look", "subject", "is", "except", "alarm", "all", "any", "remark", "verb",
  "highest", "lowest", "mean", "total", "difference", "which", "limits", "trend", "value",
  "and", "or", "then", "because", "than", "if", "if_after", "when", "always", "else", "pause", "end",
] as const;

/** These say what sort of thing a noun is. */
const NOUN_ROLES = ["opens", "inverts", "accessory", "setpoint", "generic"] as const;

// biome-ignore format: a line for each kind
export const ROLES = [
  ...BLOCKERS,
  ...NOUN_ROLES,
  "filler", "article", "own", "done", "tag", "please", "polite", "wish", "query", "it", "other", "same",
  "first", "thanks", "excess",
  "on", "off", "open", "close", "up", "down", "more", "bit", "max", "min", "fully", "undo",
  "to", "by", "at", "from", "for", "number", "nth", "point", "minus", "plus", "and_half", "prefix", "per",
  "above", "below", "at_least", "at_most", "reaches", "becomes", "wait", "log", "tell",
  "ago", "last", "since", "every", "workday", "am", "pm", "oclock",
  "estop", "danger", "hurry", "part", "release", "ack", "shelve", "unshelve", "reset", "yes", "help", "greeting",
  "note", "remember", "preference", "skill", "address",
] as const;
export type Role = (typeof ROLES)[number];

export function isBlocker(role: Role): boolean {
  return BLOCKERS.some((one) => one === role);
}

export function isNounRole(role: Role): boolean {
  return NOUN_ROLES.some((one) => one === role);
}

/** Their keys are the values that the words stand for. */
// biome-ignore format: a line for each kind
export const VALUE_TABLES = [
  "numbers", "multipliers", "ordinals", "shares", "factors", "units",
  "days", "hours", "weekdays", "months",
] as const;
export type ValueTable = (typeof VALUE_TABLES)[number];

/** Their keys name one thing in every language. */
export const CONCEPT_TABLES = ["devices", "quantities", "places", "synonyms"] as const;
export type ConceptTable = (typeof CONCEPT_TABLES)[number];

/** A list, or a text with commas. `(a|b)` is a choice, and `[a]` may be left out. */
export type Phrases = string | string[];
export type Words = Partial<Record<Role, Phrases> & Record<ValueTable | ConceptTable, Record<string, Phrases>>>;

export interface Pack {
  /** Taken off a word, so that its forms match each other. */
  endings: string[];
  /** These make of a verb a form that tells and doesn't order: "he sets", "raising". */
  verb_endings: string[];
  /** These mark a noun as several things. */
  plural_endings: string[];
  /** A word may drop one of these before an ending: "raise", "raising". */
  silent_endings: string[];
  /** The mark between a number and its decimals. */
  decimal: string;
  /** For `eval --site`: a plain and a roundabout way to ask and to order, a prohibition and a musing. `{}` is a label. */
  samples: Record<"reads" | "orders" | "idle", string[]>;
  words: Words;
}

/** A site's own are plain phrases, so that their number is bounded. */
export function wordsSchema(): z.ZodType<Words> {
  const phrase = z.string().regex(/^[^()[\]|]{1,200}$/, "must be words, with commas between phrases");
  const phrases = z.union([phrase, z.array(phrase).max(64)], { error: "must be words, or a list of them" });
  const table = z.record(z.string().max(40), phrases).refine((rows) => Object.keys(rows).length <= 200, "has over 200");
  return z.strictObject({
    ...Object.fromEntries(ROLES.map((role) => [role, phrases.optional()])),
    ...Object.fromEntries([...VALUE_TABLES, ...CONCEPT_TABLES].map((name) => [name, table.optional()])),
  });
}
