// What a model's answer says of points must be so, and must be about what was asked.
import type { Point, Value } from "../../plant/point.ts";
import { limitsOf } from "../../plant/values.ts";
import { type Amount, amountsIn } from "../language/amounts.ts";
import { clausesOf } from "../language/clauses.ts";
import { lookUp } from "../language/lookup.ts";
import type { Names } from "../language/names.ts";
import { has, is, type Token } from "../language/token.ts";
import { convert, quantityOf } from "../language/units.ts";

const SENTENCE = /.{1,400}?(?:[.!?](?=\s)|[。！？\n]|$)|.{400}/gs;
const NUMBER = /(?<![\p{L}\d_.-])-?\d+(?:\.\d+)?/gu;

export interface Grounds {
  names: Names;
  live(point: string): Value | null;
  isStopped: boolean;
  /** The points that the answer may be about. Undefined: any. */
  related: readonly Point[] | undefined;
  /** What the request, memory and the tools have said. With a `point`, it was said of that one alone. */
  told: readonly { text: string; point?: unknown }[];
}

/** Why the text mustn't be shown, if it mustn't. */
export function ungrounded(text: string, grounds: Grounds): string | undefined {
  const { names, related, isStopped } = grounds;
  let subjects: Point[] = related?.slice(0, 1) ?? [];
  const mentioned: Point[] = [];
  for (const sentence of text.match(SENTENCE) ?? []) {
    names.points.renew();
    for (const { tokens } of clausesOf(names.lexer.sentence(sentence, false))) {
      const isHedged = has(tokens, "not", "maybe", "suppose", "if", "when", "ask", "advice");
      if (!isStopped && tokens.some(claimsStop)) return "The emergency stop is not engaged, and you can't engage it";
      const found = lookUp(tokens, { subjects }, { names }).filter(
        ({ fit }) => fit.saysHead || fit.named >= 2 || has(tokens, "it"),
      );
      const points = found.map(({ point }) => point);
      if (points.length > 0) subjects = points;
      if (has(tokens, "is") || amountsIn(tokens).length > 0) mentioned.push(...points);
      const amounts = isHedged
        ? []
        : amountsIn(found[0]?.fit.rest ?? tokens).filter((amount) => isStated(amount, tokens));
      const wrong = amounts.find((amount) => !isBorneOut(amount, points, tokens, grounds));
      const [point] = points;
      if (wrong && !point) return `No point that was asked about reads ${wrong.number}`;
      if (wrong && point)
        return `${point.name} is ${[grounds.live(point.name) ?? "unknown", point.unit].join(" ").trim()}, not ${wrong.tokens.map(({ raw }) => raw).join(" ")}`;
    }
  }
  const [stray] = related && !mentioned.some((point) => related.includes(point)) ? mentioned : [];
  return stray && `The request isn't about ${stray.name}`;
}

/** Whether the token names the stop, in full or as in "stop engaged", and no word beside it denies or supposes that. */
function claimsStop(token: Token, at: number, clause: readonly Token[]): boolean {
  const counts = (one: Token) => !is(one, "article", "filler") && (!is(one, "is", "was") || is(one, "not"));
  const [before, after] = [clause.slice(0, at).filter(counts), clause.slice(at + 1).filter(counts)];
  const isShortName =
    is(token, "verb") &&
    is(token, "off") &&
    !is(token, "done") &&
    is(after[0], "done") &&
    !after[0]?.inName &&
    !after[1]?.isNoun;
  if (!is(token, "estop") && !isShortName) return false;
  const lead = before.findLast((one) => !is(one, "verb", "to", "subject"));
  return !is(lead, "not", "maybe") && !has(before, "if") && !has(after.slice(0, 2), "not", "maybe");
}

/** It is given as a point's value, and is no time, count, step or limit. */
function isStated({ unit, lead, tokens: [first] }: Amount, clause: readonly Token[]): boolean {
  if (
    is(lead, "above", "below", "by", "from", "than", "at_least", "at_most", "for", "difference") ||
    has(clause, "limits", "accessory", "advice", "difference")
  )
    return false;
  if (first?.number === undefined || quantityOf(unit) === "time") return false;
  const next = clause[clause.indexOf(first) + 1];
  return unit !== undefined || (is(lead, "is", "was", "at") && (next === undefined || next.roles.length > 0));
}

/** A number is tied to its point and its unit: it is that point's value, or one that was told of it. */
function isBorneOut(
  amount: Amount,
  named: readonly Point[],
  clause: readonly Token[],
  { names, live, related, told }: Grounds,
): boolean {
  const { number, unit } = amount;
  const decimals = String(number).split(".")[1]?.length ?? 0;
  const isNear = (value: unknown, point: Point) => {
    const said =
      typeof value === "number"
        ? convert(value, names.unitOf(point) ?? "", unit === "°" ? undefined : (unit ?? names.unitOf(point) ?? ""))
        : undefined;
    const shown = unit === "°" && quantityOf(names.unitOf(point)) === "temperature" ? value : said;
    return typeof shown === "number" && Math.abs(shown - number) <= 0.5001 / 10 ** decimals;
  };
  const numbersOf = (point: Point | undefined) =>
    told.flatMap((one) =>
      one.point === undefined || one.point === point?.name ? (one.text.match(NUMBER)?.map(Number) ?? []) : [],
    );
  if (named.length === 0 && numbersOf(undefined).includes(number)) return true;
  const candidates = named.length > 0 ? named : (related ?? [...names.points.entries.keys()]);
  return candidates.some((point) => {
    const ends = point.write && has(clause, "to", "max", "min") ? Object.values(limitsOf(point)) : [];
    const past = named.length > 0 || related ? numbersOf(point) : [];
    return (
      [live(point.name), ...ends, ...past].some((value) => isNear(value, point)) ||
      (named.length > 0 &&
        numbersOf(undefined).includes(number) &&
        !isNear(live(point.name), point) &&
        live(point.name) !== number)
    );
  });
}
