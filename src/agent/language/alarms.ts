// Acknowledging and shelving, in words.
import { durationIn } from "./amounts.ts";
import { type Clause, isJoinedBy, mayOrder, tokensOf } from "./moods.ts";
import { MARGIN } from "./orders.ts";
import type { AlarmCommand, Context, Reading } from "./reading.ts";
import { has, is, isGrammar, isIdle, lastWordOf, sizeOf, type Token, wordsOf } from "./token.ts";

/** For how long an alarm is shelved if the words don't say. That is always read back. */
const USUAL_SHELF_S = 3600;
const MAX_AT_ONCE = 16;

interface Candidate {
  alarms: string[];
  cost: number;
  unaccounted: Token[];
  isLoose: boolean;
}

/** None if no clause orders anything of an alarm. */
export function alarmReadings(clauses: readonly Clause[], context: Context): Reading[] {
  const main = clauses.find((clause) => commandIn(clause.tokens) && isOrder(clause));
  if (!main || clauses.some(({ mood }) => mood === "retract" || mood === "condition")) return [];
  const excepts = (clause: Clause) =>
    isJoinedBy(clause, "except") || (has(clause.tokens, "not") && has(main.tokens, "all"));
  const from = clauses.findIndex((clause) => clause !== main && excepts(clause));
  const exceptions = from < 0 ? [] : clauses.slice(from).filter((clause) => clause !== main);
  const tokens = tokensOf(clauses.filter((clause) => !exceptions.includes(clause)));
  const command = commandIn(tokens) ?? "ack";
  const duration = durationIn(tokensOf(clauses));
  const shelves = command === "shelve";
  if (!shelves && (duration || main.mood === "later")) return [];
  const forSeconds = shelves ? (duration?.seconds ?? USUAL_SHELF_S) : undefined;
  const words = tokens.filter((token) => !duration?.tokens.includes(token) && !isOfCommand(token));
  const named = namedBy(words, context);
  const meant = named.length > 0 ? named : ringingFor(words, has(tokens, "all"), context);
  const found = exceptions.length > 0 ? without(meant, exceptions, context) : meant;
  const [best, second] = found;
  const isAlone = !best || !second || second.cost - best.cost > MARGIN;
  const isClear = main.mood !== "later" && has(tokens, command) && (!shelves || duration !== undefined);
  return found.map(({ alarms, cost, unaccounted, isLoose }, at) => {
    const isSure = at === 0 && isAlone && isClear && !isLoose && unaccounted.length === 0;
    return { kind: "alarm", command, forSeconds, alarms, cost, unaccounted: wordsOf(unaccounted), isSure };
  });
}

function commandIn(tokens: readonly Token[]): AlarmCommand["command"] | undefined {
  const said = (["unshelve", "shelve"] as const).find((role) => has(tokens, role));
  if (said) return said;
  if (!has(tokens, "ack")) {
    if (!has(tokens, "alarm") || !has(tokens, "reset", "off", "close")) return undefined;
    if (has(tokens, "reset")) return "reset";
  }
  // To silence one for a while is to shelve it.
  return durationIn(tokens) ? "shelve" : "ack";
}

/** An alarm's name may read like news, so a verb at the end counts for more. */
function isOrder(clause: Clause): boolean {
  const { tokens, mood } = clause;
  if (mood !== "news") return mayOrder(clause) || mood === "later";
  return is(lastWordOf(tokens), "verb") && !has(tokens, "not", "was", "done", "ask", "aux", "maybe", "advice");
}

function isOfCommand(token: Token): boolean {
  return isIdle(token) || is(token, "alarm", "ack", "shelve", "unshelve", "reset", "for", "it", "all");
}

function matters(token: Token): boolean {
  return !isGrammar(token) || is(token, "not", "maybe", "said", "except", "later") || token.number !== undefined;
}

/** The likeliest first. */
function namedBy(words: readonly Token[], context: Context): Candidate[] {
  const ringing = context.ringing();
  const fits = context.names.alarms.search(words).fits.filter(({ named }) => named > 0);
  const found = fits.map(({ entry: { subject }, rest, own, isLoose }) => ({
    alarms: [subject.name],
    cost: sizeOf(words.filter((token) => !own.has(token))) + (ringing.includes(subject.name) ? 0 : 2 * MARGIN),
    unaccounted: rest.filter((token) => !own.has(token) && matters(token)),
    isLoose,
  }));
  return found.sort((a, b) => a.cost - b.cost);
}

/** "… except the heat alarm". It is read back, and there is no reading if an exception names no alarm. */
function without(candidates: readonly Candidate[], exceptions: readonly Clause[], context: Context): Candidate[] {
  const spared = exceptions.map(
    ({ tokens }) =>
      namedBy(
        tokens.filter((token) => !isOfCommand(token)),
        context,
      )[0]?.alarms[0],
  );
  if (spared.includes(undefined)) return [];
  return candidates
    .map((one) => ({ ...one, alarms: one.alarms.filter((name) => !spared.includes(name)), isLoose: true }))
    .filter(({ alarms }) => alarms.length > 0);
}

/** With no name, it is for all that ring, or for any one of them. */
function ringingFor(words: readonly Token[], isForAll: boolean, context: Context): Candidate[] {
  const ringing = context.ringing();
  const groups = isForAll || ringing.length === 0 ? [ringing.slice(0, MAX_AT_ONCE)] : ringing.map((name) => [name]);
  const isLoose = ringing.length > MAX_AT_ONCE;
  return groups.map((alarms) => ({ alarms, cost: 0, unaccounted: words.filter(matters), isLoose }));
}
