// The emergency stop fails safe the other way: a call for it counts, whatever else the sentence holds.
import { LANGUAGES } from "../../base/messages/index.ts";
import { atOnce, type Sliced } from "../../base/slices.ts";
import { isTimed } from "./amounts.ts";
import { isPastTime } from "./cues.ts";
import { atomsOf, Dictionary, dictionaryOf, packOf, phrasesIn } from "./dictionary.ts";
import { Lexer } from "./lexer.ts";
import { Speller } from "./speller.ts";
import { denotes, has, is, isGrammar, isIdle, type Token } from "./token.ts";
import type { Role, Words } from "./words.ts";

/** `talk` asks about the stop, forbids it, releases it or tells of it. `doubt` may be either. */
export type StopCall = "engage" | "doubt" | "talk";

/** Of the words around a mention, in characters. No more is read, however long the text. */
const REACH = 120;
const MAX_MENTIONS = 3;
const OF_TALK: Role[] = [
  "query",
  "ask",
  "aux",
  "advice",
  "help",
  "look",
  "release",
  "reset",
  "was",
  "done",
  "chore",
  "not",
  "off",
];

interface Finder {
  names: string[];
  /** Finds them among a text's atoms. */
  pattern: RegExp;
  /** Knows the words of the names. */
  speller: Speller;
  lexer?: Lexer;
}

/** The stop's name among the words around it. `before` and `after` are of its own clause, `earlier` and `later` of others. */
interface Mention {
  earlier: Token[];
  before: Token[];
  name: Token | undefined;
  after: Token[];
  later: Token[];
  /** `after`, unless that only gives the reason: "emergency stop the belt is on fire". */
  own: Token[];
  /** The nearest words that count, on either side. */
  last: Token | undefined;
  next: Token | undefined;
  /** A verb or a please comes just before it. */
  isCalled: boolean;
  isPolite: boolean;
  isUrgent: boolean;
  /** The sentence tells of a danger. */
  isAlarming: boolean;
}

/** By the site's own names for the stop. */
const finders = new Map<string, Finder>();

export function isStopRequest(text: string): boolean {
  return atOnce(stopIn(text)) === "engage";
}

/** It needs no site and no agent, and loads the languages only for a text that says more than the stop's name. `own` are the site's words. */
export function* stopIn(typed: string, own: Words = {}): Sliced<StopCall | undefined> {
  const finder = finders.getOrInsertComputed(String(own.estop ?? ""), () => finderOf(own));
  const text = respelt(typed, finder.speller);
  const atoms = atomsOf(text);
  const spaced = atoms.map((atom) => atom.text).join(" ");
  const found = [...spaced.matchAll(finder.pattern)];
  if (found[0]?.[0] === spaced.replace(/(?: [.!。])+$/, "")) return "engage";
  if (found.length === 0) return undefined;
  finder.lexer ??= yield* lexerWith(finder.names);
  const { lexer } = finder;
  const calls = [...found.slice(0, MAX_MENTIONS), ...found.slice(MAX_MENTIONS).slice(-1)].flatMap(({ index }) => {
    const from = atoms[spaced.slice(0, index).split(" ").length - 1]?.from ?? 0;
    const tokens = lexer.sentence(text.slice(Math.max(0, from - REACH), from + REACH), false);
    return tokens.flatMap((token, at) => (is(token, "estop") ? (callAt(tokens, at) ?? []) : []));
  });
  return (["engage", "doubt", "talk"] as const).find((call) => calls.includes(call));
}

/** In a hurry, people mistype: "EMERGNCY STOPPP", "emergency, stop!!!" */
function respelt(text: string, speller: Speller): string {
  const mend = (word: string) => {
    const mended = speller.mend(word.toLowerCase().replace(/(.)\1{2,}/g, "$1"), false);
    return mended?.isPlain ? mended.word : word;
  };
  return text.replace(/[a-z]{4,}/gi, mend).replace(/([!.])\1+/g, "$1");
}

function finderOf(own: Words): Finder {
  const all = [own, ...LANGUAGES.map((language) => packOf(language).words)];
  const names = all.flatMap((words) => phrasesIn(words.estop ?? []));
  const spaced = names.map((name) => atomsOf(name).map(({ text }) => text)).sort((a, b) => b.length - a.length);
  const choices = spaced.map((atoms) => RegExp.escape(atoms.join(" ")));
  const pattern = new RegExp(`(?<![^ ])(?:${choices.join("|")})(?![^ ])`, "g");
  return { names, pattern, speller: new Speller(spaced.flat()) };
}

/** The sentence may be in one language, and the name of the stop in another. But the German "Not-Halt" is no name for it in English. */
function* lexerWith(names: readonly string[]): Sliced<Lexer> {
  const dictionaries: Dictionary[] = [];
  for (const language of LANGUAGES) {
    const base = yield* dictionaryOf(language);
    const forbids = (name: string) => {
      const [first, ...others] = atomsOf(name).map(({ text }) => base.get(text));
      return (
        first?.roles.includes("not") && others.length > 0 && others.every((sense) => sense?.roles.includes("verb"))
      );
    };
    dictionaries.push(yield* new Dictionary(base.pack, base).learn({ estop: names.filter((name) => !forbids(name)) }));
  }
  return new Lexer(dictionaries as [Dictionary]);
}

function callAt(tokens: readonly Token[], at: number): StopCall | undefined {
  const mention = mentionAt(tokens, at);
  if (isForGroup(mention) || isOfDevice(mention)) return undefined;
  if (asks(mention) || isDeclined(mention) || isTold(mention)) return mayCall(mention) ? "doubt" : "talk";
  if (isSupposed(mention))
    return has([...mention.after, ...mention.later], "ask", "advice", "query") ? "talk" : "doubt";
  return isPlain(mention) && !isHedged(mention) && !isTopic(mention) ? "engage" : "doubt";
}

/** The words that seem to decline it may belong to its reason: "it's not stopping hit the stop". */
function mayCall({ before, after, later, last, isAlarming }: Mention): boolean {
  if (has(later, "hurry", "yes") || (has(after, "please", "hurry") && has(after, "is", "verb") && !has(after, "chore")))
    return true;
  if (is(later[0], "query")) return false;
  if (has(after, "please") && has(after, "hurry") && !has(before, "not", "release", "reset")) return true;
  const verb = before.findLast((token) => !is(token, "article"));
  const isOrdered = is(verb, "verb") && !is(verb, "release", "reset", "off");
  const isGoverned = is(last, "subject", "aux", "ask", "advice", "why", "was") || (is(last, "not") && !is(last, "no"));
  return isAlarming || (isOrdered && !isGoverned) || (has(before, "not") && is(last, "off"));
}

function mentionAt(tokens: readonly Token[], at: number): Mention {
  const isBreak = (token: Token) => is(token, "end", "query", "pause", "because", "and", "then");
  // Nobody stops for commas: "his arm is stuck emergency stop".
  const isCry = (token: Token, place: number) =>
    is(token, "danger") && !has(tokens.slice(0, place + 1).slice(-3, -1), "not", "if", "when", "ask", "advice");
  const start = tokens.slice(0, at).findLastIndex((token, place) => isBreak(token) || isCry(token, place)) + 1;
  const breakAt = tokens.findIndex((token, place) => place > at && isBreak(token));
  const end = breakAt < 0 ? tokens.length : breakAt;
  const [before, after] = [tokens.slice(start, at), tokens.slice(at + 1, end)];
  const next = after.find(counts);
  const isReason = is(after[0], "article", "subject", "it", "danger", "hurry") || is(next, "subject", "it");
  return {
    earlier: tokens.slice(0, start),
    before,
    name: tokens[at],
    after,
    later: tokens.slice(end),
    own: isReason ? [] : after,
    last: before.findLast((token) => counts(token) && !is(token, "verb", "to", "it")),
    next,
    isCalled: has(before.slice(-3), "verb", "please", "polite"),
    isPolite: has([...before, ...after], "polite"),
    isUrgent: has(tokens, "danger", "hurry"),
    isAlarming: has(tokens, "danger"),
  };
}

function counts(token: Token): boolean {
  return is(token, "aux") || !(isIdle(token) || is(token, "generic", "estop", "danger", "hurry", "all", "yes"));
}

/** "Stop everything" is the stop, and "stop everything in the yard" an order for a group. */
function isForGroup({ before, name, after, isUrgent, isAlarming }: Mention): boolean {
  const [first] = after;
  if (!is(name, "all") || (isAlarming && !is(first, "at"))) return false;
  // In Chinese the place comes first, with no space after it.
  const followsPlace = before.at(-1)?.to === name?.from && !before.every(isGrammar);
  return is(first, "at") || first?.isNoun === true || (followsPlace && !isUrgent);
}

/** "Open all stop valves", "close the emergency shutoff valve". */
function isOfDevice({ before, after: [first] }: Mention): boolean {
  return first !== undefined && denotes(first, "devices") && has(before, "open", "close");
}

/** Its name heads something else: "e-stop, how does it work?", "e-stop: released", "checked the guards, e-stop". */
function isTopic({ earlier, after, later, isCalled, isAlarming }: Mention): boolean {
  if (isCalled || isAlarming) return false;
  const isOfIt = !later.some(({ isNoun }) => isNoun) && has(later, ...OF_TALK);
  const isInList = earlier.length > 0 && has(later.slice(0, 2), "and");
  return isOfIt || isInList || has(after, "yes") || has(earlier, "chore", "look", "paper");
}

function asks({ before, own, isPolite, isCalled }: Mention): boolean {
  if (!isCalled && has([...before, ...own], "look")) return true;
  return !isPolite && (has([...before, ...own], "ask", "why", "advice") || is(before.find(counts), "aux", "look"));
}

/** It is released or forbidden. */
function isDeclined({ before, own, last, next }: Mention): boolean {
  if (has(before, "release", "reset") || is(last, "off") || is(next, "release", "reset")) return true;
  return (is(last, "not") && !is(last, "is")) || (is(next, "not") && own.length > 0 && own.length <= 4);
}

/** "He pressed the stop", "the stop is stiff", "test the stop". */
function isTold({ before, after, own, last, next, isCalled, isUrgent }: Mention): boolean {
  const wasDone = before.some((token, at) => is(token, "done") && is(before[at - 1], "verb")) || is(last, "was");
  if (wasDone || [...before, ...after].some(isPastTime) || has(before, "chore", "paper")) return true;
  if (isCalled) return false;
  return (
    is(next, "is", "was", "done", "wish") ||
    is(after[0], "was") ||
    (!isUrgent && has(own, "is", "was", "done", "paper", "chore", "wish"))
  );
}

function isSupposed({ earlier, before, own }: Mention): boolean {
  return has([...earlier, ...before, ...own], "suppose", "if", "when") || has(own, "if_after", "later");
}

/** "Hit the stop", or its name alone, or its name and then a danger. */
function isPlain({ before, after, own, last, isCalled, isAlarming }: Mention): boolean {
  const [only, another] = own.filter(counts);
  // "They want the stop documented", "press the red button to record".
  const isDescribed = only !== undefined && !another && !only.isNoun && !has(after, "danger");
  if (last || isDescribed || is(own[0], "to")) return false;
  if (isCalled) return true;
  if (has(before.slice(-2), "article", "own") || (is(after[0], "part") && only)) return false;
  return !only || (isAlarming && !is(only, "part"));
}

function isHedged({ earlier, before, own, later, isPolite, isUrgent }: Mention): boolean {
  const isUnsure = has(before.slice(-4), "said", "maybe", "not", "later", "was") || has(own, "maybe");
  const isTakenBack = has([...own, ...later.slice(0, 3)].filter(counts), "retract", "no");
  const isAsked = is(later[0], "query") && !isPolite;
  const isQuoted = is(earlier.at(-2), "not", "said") && !isUrgent;
  const isSecondStep = is(earlier.at(-1), "then") && earlier.length > 1;
  const isOwnDeed = has(before.slice(-3), "subject") && has(before.slice(-2), "verb") && !isPolite;
  const isForLater = isSecondStep || isTimed(before) || isTimed(own);
  return isUnsure || isTakenBack || isAsked || isQuoted || isOwnDeed || isForLater;
}

/** Where a text names another box. */
export function mentionOf(box: string, text: string): RegExpExecArray | null {
  return new RegExp(`(?<![\\p{L}\\d_-])${RegExp.escape(box)}(?![\\p{L}\\d_-])`, "iu").exec(text);
}
