// Requests that need no point looked up: a note, words for another box, a greeting.
import { clausesOf } from "./clauses.ts";
import { hasCue } from "./cues.ts";
import { type Clause, mayOrder } from "./moods.ts";
import type { Context, Meaning } from "./reading.ts";
import { mentionOf } from "./stop.ts";
import { has, is, isIdle, type Token } from "./token.ts";

/** "Note that …", "remember that …", "save this as a skill". What follows is kept as it was typed. */
export function recordIn(text: string, tokens: readonly Token[]): Meaning | undefined {
  const lead = tokens.find((token) => !isIdle(token));
  if (!lead || !is(lead, "skill", "note", "remember")) return undefined;
  const rest = text
    .slice(lead.to)
    .replace(/^[\s:：,，]+/, "")
    .trim();
  if (is(lead, "skill")) return { kind: "skill", name: rest.replace(/[.!。]+$/, "") || undefined };
  if (rest === "" || is(tokens.at(-1), "query")) return undefined;
  if (is(lead, "note")) return { kind: "note", text: rest };
  const next = tokens.find((token) => token.from >= lead.to && !is(token, "pause"));
  return { kind: is(next, "preference") ? "preference" : "fact", text: rest };
}

export function talkIn(tokens: readonly Token[]): Meaning | undefined {
  const isTalk = (token: Token) => isIdle(token) || is(token, "help", "end", "query", "pause", "yes", "and", "then");
  if (!tokens.every(isTalk)) return undefined;
  if (has(tokens, "help")) return { kind: "help" };
  return has(tokens, "greeting") ? { kind: "greeting" } : undefined;
}

/** A name that this site's own points have too counts only if it is addressed. */
export function boxesIn(text: string, context: Context): string[] {
  return context.peers.filter((box) => mentionOf(box, text) && !isOurs(box, context));
}

function isOurs(box: string, { names: { lexer } }: Context): boolean {
  return lexer.name(box).every(({ stems }) => stems.every((stem) => lexer.stems.has(stem)));
}

/** "gw2: any alarms?", "ask gw2 …" and "… on gw2" go to that box's agent as they are. */
export function peerIn(text: string, tokens: readonly Token[], context: Context): Meaning | undefined {
  for (const box of context.peers) {
    const said = saidTo(box, text, tokens, context);
    if (said)
      return { kind: "peer", box, text: said, isOrder: clausesOf(context.names.lexer.sentence(said)).some(isOrder) };
  }
  return undefined;
}

function saidTo(box: string, text: string, tokens: readonly Token[], context: Context): string | undefined {
  const from = mentionOf(box, text)?.index;
  if (from === undefined) return undefined;
  const to = from + box.length;
  const [before, after] = [tokens.filter((token) => token.to <= from), tokens.filter((token) => token.from >= to)];
  const isFirst = before.every((token) => isIdle(token) || is(token, "address"));
  if (isFirst && (has(before, "address") || after[0]?.text === ":")) {
    const start = after.find((token, at) => at > 1 || !is(token, "pause", "to"));
    return start && text.slice(start.from);
  }
  const isLast = is(before.at(-1), "at", "from") && after.every((token) => is(token, "end", "query"));
  // "Stop the fan here and on gw2" is about more than the one box.
  const isShared = has(before, "and", "or", "then", "pause", "same", "than", "not", "except");
  if (!isLast || isShared || isOurs(box, context)) return undefined;
  return text.slice(0, before.at(-1)?.from).trim() + text.slice(to);
}

function isOrder(clause: Clause): boolean {
  return (mayOrder(clause) && hasCue(clause.tokens)) || (clause.mood === "order" && !has(clause.tokens, "look"));
}
