import { orNothing } from "./errors.ts";

export function clip(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${text.slice(0, maxChars - 1).toWellFormed()}…`;
}

/** What could steer a terminal, or reorder or break a line: all control characters but the line feed, and direction overrides. */
const CONTROLS = /(?!\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu;

/** All text leaves through this. For a person, the controls are dropped; `shown` puts something else in their place. */
export function printable(
  text: string,
  shown = (control: string): string => (/[\t\p{Z}]/u.test(control) ? " " : ""),
): string {
  return text.replace(CONTROLS, shown);
}

/** JSON that is safe to print. The controls are escaped, so a program still gets the text as it was. */
export function jsonOf(value: unknown, replacer?: (key: string, value: unknown) => unknown): string {
  const escaped = (control: string) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return printable(JSON.stringify(value, replacer) ?? "", escaped);
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** The search for a hint gives up after comparing so many pairs of letters: some milliseconds. */
const MAX_COMPARISONS = 300_000;

/** The candidate that `word` is most likely a slip for, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  const budget = { comparisons: MAX_COMPARISONS };
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(Math.min(word.length, 24) / 3)) + 1;
  for (const candidate of candidates) {
    if (budget.comparisons < 0) break;
    if (Math.abs(candidate.length - word.length) >= bestDistance) continue;
    const distance = editDistance(typed, candidate.toLowerCase(), bestDistance, budget);
    if (distance >= bestDistance) continue;
    best = candidate;
    bestDistance = distance;
  }
  return best;
}

/** Exact only below `tooFar`. */
function editDistance(from: string, to: string, tooFar: number, budget: { comparisons: number }): number {
  let same = 0;
  while (same < from.length && from[same] === to[same]) same++;
  const distances = [0];
  for (let column = 1; column <= to.length - same; column++) distances.push(column);
  for (let row = 1; row <= from.length - same; row++) {
    let [diagonal, left, least] = [row - 1, row, row];
    distances[0] = row;
    for (let column = 1; column < distances.length; column++) {
      const above = distances[column] ?? 0;
      const isSame = from.charCodeAt(same + row - 1) === to.charCodeAt(same + column - 1);
      left = Math.min(diagonal + (isSame ? 0 : 1), above + 1, left + 1);
      distances[column] = left;
      least = Math.min(least, left);
      diagonal = above;
    }
    budget.comparisons -= distances.length;
    if (least >= tooFar) return tooFar;
  }
  return distances.at(-1) ?? 0;
}

/** Random, so that an id from before a restart never names something new. */
export function newId(prefix: string): string {
  return `${prefix}-${Buffer.from(crypto.getRandomValues(new Uint8Array(4))).toString("hex")}`;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Printing or walking a value takes time by the square of its depth, and can't be paused. */
const MAX_JSON_DEPTH = 64;

function isTooDeep(json: string): boolean {
  let depth = 0;
  let isInText = false;
  for (let at = 0; at < json.length && depth <= MAX_JSON_DEPTH; at++) {
    const sign = json[at];
    if (sign === '"') isInText = !isInText;
    else if (sign === "\\") at++;
    else if (!isInText && (sign === "[" || sign === "{")) depth++;
    else if (!isInText && (sign === "]" || sign === "}")) depth--;
  }
  return depth > MAX_JSON_DEPTH;
}

/** The parsed value, or undefined when the text isn't JSON, or is nested too deeply. */
export function parseJson(text: string): unknown {
  if (isTooDeep(text)) return undefined;
  return orNothing(() => JSON.parse(text));
}

/** The same text whatever the order of the keys. */
export function canonicalJson(value: unknown): string {
  const sorted = (_key: string, inner: unknown) =>
    isRecord(inner) ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))) : inner;
  return JSON.stringify(value ?? null, sorted);
}

/** A figure without the noise of its arithmetic: seven digits, but never fewer than three decimals. */
export function readable(value: number): number {
  return Number(Math.abs(value) < 10_000 ? value.toPrecision(7) : value.toFixed(3));
}
