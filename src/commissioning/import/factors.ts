import type { Role } from "./headers.ts";
import { type DecimalMark, isPowerOfTen, readNumber, tidy } from "./numbers.ts";

/** A number that scales. Unless it is `definite`, the list hasn't said whether it multiplies or divides. */
export interface Factor {
  number: number;
  definite: boolean;
}

/** `0.1`, `x0.1`, `/10`, `1/10`, `10^-1`, or `FIX1` for one decimal place. Nothing is evaluated. */
export function readFactor(cell: string, mark?: DecimalMark): Factor | undefined {
  const bare = readNumber(cell, mark);
  if (bare !== undefined) return { number: bare, definite: false };
  const [, exponent, places] = /^(?:[x×*] ?)?10 ?\^ ?\(?([+-]?\d)\)?$|^fix(\d)$/i.exec(cell) ?? [];
  if (exponent || places) return { number: Number(`1e${exponent ?? `-${places}`}`), definite: true };
  const [, times, after, over] = /^[x×*] ?(.+)$|^(.+?) ?[x×]$|^(?:1? ?\/|÷|divided? by) ?(.+)$/i.exec(cell) ?? [];
  const number = readNumber(times ?? after ?? over ?? "", mark);
  if (!number) return undefined;
  // "x10" is as often what the device did as what the reader must do.
  return over ? { number: tidy(1 / number), definite: true } : { number, definite: Math.abs(number) <= 1 };
}

export interface Measure {
  unit?: string;
  factor?: Factor;
}

const UNIT = String.raw`[\p{L}°%‰][^=]*?`;
const LEADING = new RegExp(String.raw`^((?:[x×*] ?|1/|10\^)?[\d.,-]*\d(?:e-?\d)?) ?[*×]? ?(${UNIT})$`, "iu");
const TRAILING = new RegExp(String.raw`^(${UNIT}) ?\(?((?:[x×*/÷] ?|(?<=[ (]))[\d.,^/-]*\d)\)?$`, "iu");
const NOT_A_UNIT = /^(enum\w*|ascii|string|text|bool\w*|bit(s|field|map|mask)?|hex|no units?|unitless)$/i;

/** A unit, and the scale inside it: `0.1V`, `10 mA`, `V/10`. Undefined if it has a number that isn't understood. */
export function readMeasure(given: string, mark?: DecimalMark): Measure | undefined {
  const cell = given.replace(/^\[(.*)\]$|^\(([^()]*)\)$/, "$1$2");
  if (cell === "" || cell === "1" || NOT_A_UNIT.test(cell)) return {};
  if (cell.length > 100 || /^[=+@]/.test(cell) || /tenth|hundredth|thousandth|zehntel|hundertstel/i.test(cell))
    return undefined;
  const alone = readFactor(cell, mark);
  if (alone) return { factor: { ...alone, definite: alone.definite || Math.abs(alone.number) < 1 } };

  const [, before = "", unitAfter] = LEADING.exec(cell) ?? [];
  const leading = readFactor(before, mark);
  if (leading && unitAfter && !/[\d.,]{2}|[x×*] ?\d/.test(unitAfter))
    return { unit: unitAfter, factor: { ...leading, definite: leading.definite || /^[\d.,]/.test(before) } };
  const [, unitBefore, behind = ""] = TRAILING.exec(cell) ?? [];
  const trailing = readFactor(behind, mark);
  if (trailing && unitBefore && isPowerOfTen(trailing.number))
    return { unit: unitBefore, factor: { ...trailing, definite: trailing.definite || trailing.number < 1 } };

  // Digits that belong to a unit: m3, W/m^2, 1/min, mmH2O, l/100km, mV/2V.
  const rest = cell.replace(/^1\/(?=\p{L})|\/\d+(?=\p{L})|(?<=[\p{L}^])-?[1-4](?![\d.,])/gu, "");
  return /\d|⁻/.test(rest) ? undefined : { unit: cell };
}

const SPEAKS_OF_SCALE = new RegExp(
  [
    String.raw`(?<![\d.,]|(?:v|version|rev\w*)[.:]? ?)0[.,]0*1 ?(?![\d.,~ -]|to\b|bis\b)[\p{L}°%]`,
    String.raw`(?<![\d.,~-] ?|(?:v|version|rev\w*)[.:]? ?)0[.,]0*1\)?$`,
    String.raw`(?:(?<![\p{L}\d])x|[×*÷]|(?<!\d{2})/) ?(?:10+|256|0[.,]\d+)(?![\d\p{L}/])`,
    String.raw`(?<![\d.,])10+ ?[x×倍](?![a-z\d])`,
    String.raw`(?:divided?|multipl\w+|scaled?|factor|faktor|gain|geteilt|units?|steps?)(?: by| of| with| durch)?[ :=]+(?:10+|0[.,]\d)`,
    String.raw`(?<![\d.,#a-z])[1-9]\d+ ?(?:=|≙|corresponds to|means|equals|represents|entspricht|对应|表示|代表) ?[+-]?\d(?!x)`,
    String.raw`(?<![\d.,])10+ ?(?:times|fach)|(?:multipl(?:y|ied)|divided?) (?:it )?(?:by|with)|scal\w+ factor (?:in|at|is)\b`,
    String.raw`(?:resolution|auflösung|lsb|分辨率)(?: of| is)?[ :=]*0[.,]\d|\bin 1/\d|\bq\d+(?:\.\d+)? format|fixed.point`,
    String.raw`tenths|hundredths|zehntel|\d decimal|nachkommastelle|放大|扩大|缩小|除以|乘以|位小数`,
  ].join("|"),
  "iu",
);

/** Whether a name or a remark says that the value is scaled. */
export function speaksOfScale(prose: string): boolean {
  return SPEAKS_OF_SCALE.test(prose);
}

/** Not "offset 2", which numbers a setting, nor "offset -10..10", which is a setting's range. */
const SHIFT = String.raw`(?:[+-] ?[1-9]\d*|[1-9]\d+)(?!\d| ?(?:\.\.|…|~|-|to\b|bis\b))`;
const SPEAKS_OF_OFFSET = new RegExp(
  [
    `(?<!(?:address|register|byte|bit) )(?:offset|bias|偏移量?)(?: of| by| is)?[ :=]*${SHIFT}`,
    String.raw`(?<![\d.…~])[+-][1-9]\d* ?\S{0,2} offset`,
    String.raw`\b(?:value|raw|data|reading|wert)(?:[+-]| [+-] | minus | plus )[1-9]\d+(?![\d.]*(?: ?\p{L}|[=:]))`,
    String.raw`\bsubtract \d`,
  ].join("|"),
  "iu",
);

/** Whether a remark says that the value is shifted. */
export function speaksOfOffset(prose: string): boolean {
  return SPEAKS_OF_OFFSET.test(prose);
}

// Cells that say how to convert a raw value, such as `raw / 10`, wherever they stand. Nothing is evaluated.

/** What lists call the raw value. A lone x is that only beside an operator. */
const RAW =
  /\b(?:raw(?:[ _]?(?:value|val|data))?|reg(?:ister)?(?: value)?|value|val|data|reading|counts?|(?:roh)?wert)\b|原始值|寄存器值|数?值|\b[xnv](?= ?[*×·/÷+-] ?[\d.])|(?<=\d ?[*×·] ?)[xnv]\b/giu;
const STORED = /\b(?:raw|reg|stored|modbus|rohwert|counts?\b|data\b)|原始|寄存器/i;
const WORDS: readonly (readonly [RegExp, string])[] = [
  [/\b(?:divided? (?:it )?by|div|geteilt durch|durch)\b|除以|÷/giu, "/"],
  [/\b(?:multipl(?:y|ied) (?:it )?(?:by|with)|times|mal)\b|乘以|[×·]|(?<=§ ?)x(?= ?[\d.])/giu, "*"],
];
const NUMBER = String.raw`-?[\d.,]*\d(?:e-?\d)?`;
const PLAIN = new RegExp(`^(?:§ ?)?([*/]) ?(${NUMBER})$|^(${NUMBER}) ?\\* ?§$`, "i");
const ARITHMETIC =
  /§\)? ?(?:[*/^]|<<|>>) ?\(?-?[\d.]|\d\)? ?[*/] ?\(?§|^\(?§ ?[+-] ?\d[\d.,]*(?:\)|$| ?[*/])|^[*/] ?-?[\d.]|\d ?\S{0,4} ?(?:per|\/) ?(?:bit|lsb|digit|step|§)$|^1 ?(?:bit|lsb|digit|§) ?= ?[\d.]/i;

/** With § for the raw value, signs for words, and without a result's name before it. */
function plainly(cell: string): string {
  const right = cell.replace(/^(?:\p{L}[^=]{0,24})?= ?(?=.*\d)/u, "").replace(RAW, "§");
  return WORDS.reduce((text, [words, sign]) => text.replace(words, sign), right).trim();
}

/** Whether the cell has arithmetic on the raw value. */
export function hasArithmetic(cell: string): boolean {
  const isShorthand = /^x ?\d[\d.,]*\b|^[\d.,]*\d ?[x×]$/.test(cell) && !/^[0134]x$/.test(cell);
  return cell.length <= 200 && (isShorthand || ARITHMETIC.test(plainly(cell)));
}

/** Whether a cell of an unknown column reads as a scale: two ranges, a fixed-point format, a mask, or a bare step. */
export function hintsAtScale(cell: string): boolean {
  return /\d ?\S{0,3} ?(?:=|->|→|≙) ?-?[\d.,]+ ?(?:\.{2,3}|…|-|~|to) ?\+?\d|^u?q\d+(?:\.\d+)?$|^: ?10+$|implied|^#+[.,]#+$|^1e-\d$|^0[.,]\d+(?: ?[\p{L}°]\S{0,4})?$/iu.test(
    cell,
  );
}

/** Undefined unless the whole cell is one multiplication or division. */
export function readConversion(cell: string, mark?: DecimalMark): Factor | undefined {
  const text = plainly(cell);
  const [, sign = "*", after, before] = PLAIN.exec(text) ?? [];
  const number = readNumber(after ?? before ?? "", mark);
  const factor = number ? readFactor(sign + number, ".") : undefined;
  const [, result] = /^(\p{L}[^=]{0,24})=/u.exec(cell) ?? [];
  // "register = value * 10" says what the device did.
  if (factor && STORED.test(result ?? ""))
    return STORED.test(cell.slice(result?.length)) ? undefined : { number: tidy(1 / factor.number), definite: true };
  // "multiply by 10" and "raw * 10" say what the reader must do. "x10" and "value * 10" don't.
  if (factor)
    return {
      ...factor,
      definite: factor.definite || result !== undefined || STORED.test(cell) || /multiply/i.test(cell),
    };
  const shorthand = readNumber(cell, mark) === undefined ? readFactor(cell, mark) : undefined;
  return shorthand && (hasArithmetic(cell) || isPowerOfTen(shorthand.number)) ? shorthand : undefined;
}

export const DIRECTIONS = ["multiply", "divide"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** What a column's numbers do. `powers` are small whole numbers that may be factors, exponents or decimal places. */
export type Reading = Direction | "exponent" | "decimals" | "powers" | undefined;

/** A bare number from a column of scales. */
interface Sample {
  number: number;
  isFine: boolean;
}

/** Nobody measures these in steps of ten, so their rows show which way a column works. */
export function isFineUnit(unit: string): boolean {
  return /^(hz|%|% ?rh|°[cf]?|deg(rees?)? ?(c|f|celsius)|ph)$/i.test(unit);
}

export function isSmallWhole(number: number): boolean {
  return Number.isInteger(number) && Math.abs(number) <= 6;
}

export function powersIn(samples: readonly Sample[]): "exponent" | "powers" | undefined {
  const numbers = samples.map(({ number }) => number);
  if (!numbers.every(isSmallWhole) || numbers.every((number) => number === 1)) return undefined;
  const areExponents = numbers.some((number) => number < -1) || (numbers.includes(-1) && numbers.includes(0));
  return areExponents ? "exponent" : "powers";
}

/** A "scale" of 10 multiplies in one vendor's list and divides in the next. Undefined if the rows don't show which. */
export function directionOf(samples: readonly Sample[], role: Role | undefined): Direction | undefined {
  const fractions = samples.filter(({ number }) => number !== 0 && Math.abs(number) < 1);
  const wholes = samples.filter(({ number }) => Math.abs(number) > 1);
  const mustMultiply = fractions.some(({ isFine }) => isFine);
  const mustDivide = wholes.some(({ isFine, number }) => isFine && number >= 10);
  if (role === "multiplier" || role === "resolution")
    return mustDivide && fractions.length === 0 ? undefined : "multiply";
  if (mustMultiply) return mustDivide ? undefined : "multiply";
  if (fractions.length > 0 && fractions.length >= wholes.length) return mustDivide ? undefined : "multiply";
  return mustDivide || role === "gain" ? "divide" : undefined;
}
