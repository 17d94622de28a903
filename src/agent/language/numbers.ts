// Numbers, in digits or in words of any language.
import type { Sense } from "./dictionary.ts";
import { is, isNumber, type Token } from "./token.ts";

/** The number that one word is. `decimal` is the language's mark. */
export function numberIn(text: string, { values }: Sense, decimal: string): Partial<Token> {
  const spelled = values.numbers ?? values.multipliers ?? values.ordinals;
  if (spelled !== undefined) return { number: Number(spelled), isOrdinal: values.ordinals !== undefined };
  const [, mark] = /^[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*$/.exec(text) ?? [];
  if (mark && mark !== decimal) return { number: Number(text.replaceAll(mark, "")), isDoubtful: true };
  return /^\d+(?:[.,]\d+)?$/.test(text) ? { number: Number(text.replace(",", ".")), isDoubtful: Boolean(mark) } : {};
}

/** A number, and the place after its last token. */
interface Run {
  number: number;
  end: number;
  isDoubtful?: boolean;
}

/** Makes one token of each number, with its sign, its decimals, and the words that mark it as a name. */
export function withNumbers(tokens: readonly Token[]): Token[] {
  const result: Token[] = [];
  let end = 0;
  for (const [at, first] of tokens.entries()) {
    if (at < end) continue;
    const run = numberAt(tokens, at);
    if (!run) {
      result.push(first);
      continue;
    }
    const isNth = is(tokens[run.end], "nth");
    end = isNth ? run.end + 1 : run.end;
    const lead = is(result.at(-1), "minus", "number") ? result.pop() : undefined;
    const number = is(lead, "minus") ? -run.number : run.number;
    const isOrdinal = first.isOrdinal || isNth || is(lead, "number");
    const place = { from: (lead ?? first).from, to: tokens[end - 1]?.to ?? first.to };
    const roles = end === at + 1 && !lead ? first.roles : [];
    const isDoubtful = first.isDoubtful || run.isDoubtful;
    result.push({ ...first, ...place, roles, number, isOrdinal, isDoubtful, stems: [String(number)] });
  }
  return result;
}

/** "Two point five", "point five", "two and a half". */
function numberAt(tokens: readonly Token[], at: number): Run | undefined {
  const hasDecimalsAt = (place: number) => is(tokens[place], "point") && isDigit(tokens[place + 1]);
  if (!isNumber(tokens[at]) && (!hasDecimalsAt(at) || is(tokens[at], "oclock"))) return undefined;
  let { number, end } = wholeAt(tokens, at);
  // "To one twenty", but not "pump one twenty".
  const isHundreds =
    is(tokens[at - 1], "to", "by") && isDigit(tokens[at]) && end === at + 1 && tokens[at]?.values.numbers;
  const tens = isHundreds && tokens[end]?.values.numbers ? wholeAt(tokens, end) : undefined;
  if (tens && tens.number >= 10 && tens.number < 100)
    return { ...tens, number: number * 100 + tens.number, isDoubtful: true };
  if (hasDecimalsAt(end) && !is(tokens[end + 2], "nth")) {
    let digits = "";
    for (end++; isDigit(tokens[end]); end++) digits += tokens[end]?.number;
    number = Number(`${number}.${digits}`);
  }
  if (is(tokens[end], "and_half")) return { number: number + 0.5, end: end + 1 };
  return end > at ? { number, end } : undefined;
}

function isDigit(token: Token | undefined): boolean {
  return token?.number !== undefined && !token.isOrdinal && token.number < 10 && Number.isInteger(token.number);
}

/** "Two hundred sixty" is one number, and "two sixty" is two. */
function wholeAt(tokens: readonly Token[], from: number): Run {
  // `group` awaits a multiplier, and the next word must be less than `room`.
  let [total, group, room] = [0, 0, Infinity];
  let end = from;
  for (let token = tokens[end]; token?.number !== undefined; token = tokens[++end]) {
    const { number, values } = token;
    const isTens = values.numbers !== undefined && number >= 20 && number % 10 === 0;
    if (values.multipliers !== undefined) {
      total = number > total ? (total + group || 1) * number : total + (group || 1) * number;
      [group, room] = [0, number];
      continue;
    }
    if (end > from && (values.numbers === undefined || number >= room)) break;
    if (end > from && number === 0) continue;
    // In Chinese, a last digit that touches the hundreds counts tens.
    const last = end > from ? tokens[end - 1] : undefined;
    const isShort = last?.values.multipliers && last.to === token.from && !tokens[end + 1]?.values.multipliers;
    group += isShort ? (number * room) / 10 : number;
    room = isTens ? 10 : 0;
  }
  return { number: total + group, end };
}
