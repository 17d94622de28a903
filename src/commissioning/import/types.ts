import { ORDERS } from "../../drivers/modbus/codec.ts";
import { wordsOf } from "./headers.ts";

/** A data type as a list names it. What it leaves open is undefined. */
export interface NamedType {
  kind: "integer" | "float" | "boolean" | "string" | "bcd" | "mod10k" | "reserved";
  bits?: number;
  signed?: boolean;
  /** Its bits are separate flags, so its values aren't states. */
  flags?: boolean;
  /** The 8 of `string[8]`: registers in some lists, characters in others. */
  size?: number;
  /** Which byte of its register an 8-bit value is. */
  half?: "h" | "l";
  order?: StatedByteOrder;
}

const signed = (bits?: number): NamedType => ({ kind: "integer", signed: true, bits });
const unsigned = (bits?: number): NamedType => ({ kind: "integer", signed: false, bits });

/** Matched against the name without spaces or punctuation. A first group is the width in bits. */
const NAMES: readonly (readonly [RegExp, NamedType])[] = [
  [/^(?:bool|boolean|bit|1bit|binary|digital|coil|布尔型?|位|开关量)$/, { kind: "boolean" }],
  [
    /^(?:ieee(?:754)?)?(?:float|floatingpoint|real|fp|f(?=\d)|flt|gleitkomma|浮点[数型]?)(16|32|64)?(?:ieee754)?$/,
    { kind: "float" },
  ],
  [/^(?:single|ieee754|单精度浮点[数型]?)$/, { kind: "float", bits: 32 }],
  [/^(?:double|lreal|双精度浮点[数型]?)$/, { kind: "float", bits: 64 }],
  [
    /^(?:uint|u(?=\d)|ui|unsigned(?:int|integer)?|(?:int|integer)unsigned|acc|e(?=\d)|enum|enumeration|hex|无符号(?:整[数型]|数)?)(8|16|32|64)?t?$/,
    unsigned(),
  ],
  [
    /^(?:s?int(?=\d)|int|integer|[si](?=\d)|signed(?:int|integer)?|(?:int|integer)signed|ganzzahl|(?:有符号)?整[数型]|有符号数?)(8|16|32|64)?t?$/,
    signed(),
  ],
  [/^(?:int|integer)(8|16|32|64)u$/, unsigned()],
  [/^(?:int|integer)(8|16|32|64)s$/, signed()],
  [/^(?:bitfield|bitmap|bitmask|bits|flags?)(8|16|32)?$/, { ...unsigned(), flags: true }],
  [/^(?:byte|usint|uchar|unsignedchar)$/, unsigned(8)],
  [/^(?:u?word|ushort|unsigned(?:short|word)(?:int)?|无符号短整型)(16)?$/, unsigned(16)],
  [/^(?:(?:signed)?short(?:int)?|signedword|sunssf|(?:有符号)?短整型)(16)?$/, signed(16)],
  [/^(?:dword|doubleword|udint|ulong|unsignedlong(?:int)?|无符号长整型)(32|64)?$/, unsigned(32)],
  [/^(?:dint|(?:signed)?long(?:int)?|(?:有符号)?长整型)(32|64)?$/, signed(32)],
  [/^(?:qword|lword|ulint|ulonglong)$/, unsigned(64)],
  [/^(?:lint|llong|longlong)$/, signed(64)],
  [/^bcd(16|32)?$/, { kind: "bcd" }],
  [/^lbcd$/, { kind: "bcd", bits: 32 }],
  [/^(?:mod10k|mod10000|m10k)$/, { kind: "mod10k" }],
  [/^(?:reserved?|pad|padding|spare|保留|预留)\d*$/, { kind: "reserved" }],
  [/^(8|16|32|64)$/, { kind: "integer" }],
];

/** The letters of Python's `struct`. */
const STRUCT: Record<string, NamedType> = {
  h: signed(16),
  H: unsigned(16),
  i: signed(32),
  I: unsigned(32),
  l: signed(32),
  L: unsigned(32),
  q: signed(64),
  Q: unsigned(64),
  e: { kind: "float", bits: 16 },
  f: { kind: "float", bits: 32 },
  d: { kind: "float", bits: 64 },
};

const ORDER_SUFFIX =
  /(abcd|cdab|badc|dcba|be|le|sw|(?:big|little)endian|(?:word)?swap(?:ped)?|inverse|reversed?|[ml]swfirst)$/;
const ORDER_BY_SUFFIX: Record<string, string> = {
  be: "ABCD",
  sw: "CDAB",
  mswfirst: "ABCD",
  lswfirst: "CDAB",
  wordswap: "CDAB",
  wordswapped: "CDAB",
};

export function readType(cell: string): NamedType | undefined {
  if (cell.length > 60) return undefined;
  const [, endian, letter = ""] = /^([<>!])([a-z])$/i.exec(cell) ?? [];
  const packed = STRUCT[letter];
  if (packed) return { ...packed, order: endian === "<" ? "unclear" : "ABCD" };

  const [, first = "", remark = ""] = /^([^(,]+)[(,](.*)$/.exec(cell) ?? [];
  const [main, order] = [first && readType(first.trim()), readByteOrder(remark)];
  if (main && order) return { ...main, order };
  // "INT (Signed16)" says one thing twice.
  const again = main ? lookUp(remark.toLowerCase().replace(/[\s)]/g, "").replace("bitstring", "bits")) : undefined;
  if (main && again?.bits && again.kind === main.kind && (main.bits ?? again.bits) === again.bits)
    return { ...again, signed: again.signed ?? main.signed };

  const lower = cell.toLowerCase();
  const word = lower.replace(/[\s_()[\],.-]/g, "");
  const text = /^(?:string|str|ascii(?:string)?|text|chars?(?=\d)|utf8|字符串|ascii码)[*x]?(\d+)?$/.exec(word);
  if (text) return { kind: "string", size: text[1] ? Number(text[1]) : undefined };
  // An array, or a number that a spreadsheet put there.
  if (/^\d+$/.test(word) || (/\[\d+\]/.test(lower) && !lower.startsWith("reserved"))) return undefined;
  const plain = lookUp(word);
  if (plain) return plain;

  const [, byte = "", half] = /^(.*(?:8|byte))(h|l)(?:i|o|igh|ow)?(?:byte)?$/.exec(word) ?? [];
  const inHalf = lookUp(byte);
  if (inHalf) return { ...inHalf, half: half === "h" ? "h" : "l" };
  const suffix = ORDER_SUFFIX.exec(word)?.[0] ?? /^swapped/.exec(word)?.[0];
  const ordered = suffix === undefined ? undefined : lookUp(word.replace(suffix, ""));
  if (!suffix || !ordered) return undefined;
  // Of one register there is only one other order.
  if (suffix === "le" && ordered.bits === 16) return { ...ordered, order: "BADC" };
  return { ...ordered, order: readByteOrder(ORDER_BY_SUFFIX[suffix] ?? suffix) ?? "unclear" };
}

function lookUp(word: string): NamedType | undefined {
  // "32-bit unsigned" and "unsigned 32 bit" are both unsigned32.
  const width = /(8|16|32|64)(?:bits?|位)/.exec(word);
  const name = width ? `${word.replace(width[0], "")}${width[1]}` : word;
  for (const [pattern, type] of NAMES) {
    const match = pattern.exec(name);
    if (match) return { ...type, bits: match[1] ? Number(match[1]) : type.bits };
  }
  return undefined;
}

export type ByteOrder = (typeof ORDERS)[number];

/** "Little-endian" and "swapped" are `unclear`: tools use them for opposite orders. */
export type StatedByteOrder = ByteOrder | "unclear";

const LOW_WORD_FIRST =
  /\b(low?|least significant) (word|register) first|\blsw (first|msw)|words? swap|swap(ped)? words?|word order (is )?(little|low)|低字在前/;
const HIGH_WORD_FIRST =
  /\b(high|hi|most significant) (word|register) first|\bmsw (first|lsw)|word order (is )?(big|high)|高字在前/;
const LOW_BYTE_FIRST =
  /bytes? swap|swap(ped)? (words? (and )?)?bytes?|bytes? (and )?words? swap|low byte first|低字节在前/;
const BIG = /big ?endian|byte order (is )?big|endian(ness)? big|大端/;
const VAGUE = /little|swap|inver[st]|revers|小端|vertauscht/;

/** The order that a cell or a title states, if it speaks of one. */
export function readByteOrder(text: string): StatedByteOrder | undefined {
  const words = wordsOf(text).replace(/\b([a-d]{2}) ([a-d]{2})\b/g, "$1$2");
  const [named, another] = ORDERS.filter((order) => new RegExp(`\\b${order}\\b`, "i").test(words));
  if (named) return another ? "unclear" : named;
  const [lowWord, highWord] = [LOW_WORD_FIRST.test(words), HIGH_WORD_FIRST.test(words)];
  const rest = words.replace(LOW_WORD_FIRST, "");
  const denies = /\b(no|not|false|nein|nicht)\b|\b0$/.test(rest) && (lowWord || highWord || BIG.test(rest));
  if (denies || (lowWord && highWord) || VAGUE.test(rest) || LOW_BYTE_FIRST.test(words)) return "unclear";
  if (lowWord) return "CDAB";
  return highWord || BIG.test(words) ? "ABCD" : undefined;
}

const ORDER_BY_SWAP: Record<string, ByteOrder> = {
  byte: "BADC",
  word: "CDAB",
  "word byte": "DCBA",
  "byte word": "DCBA",
};

/** The order that a cell under "Swap" gives by naming what is swapped. */
export function readSwap(header: string, cell: string): ByteOrder | undefined {
  const what = wordsOf(cell).replace(/s\b| and\b/g, "");
  return wordsOf(header) === "swap" && Object.hasOwn(ORDER_BY_SWAP, what) ? ORDER_BY_SWAP[what] : undefined;
}

/** Whether a text says that a register's two bytes are swapped. "Little-endian" is as often said of words alone. */
export function swapsBytes(text: string): boolean {
  const words = wordsOf(text);
  return [...words.matchAll(new RegExp(LOW_BYTE_FIRST, "g"))].some(
    ({ index, 0: phrase }) =>
      !/\b(no|not) $/.test(words.slice(0, index)) &&
      !/^\w* (no?|false|off|0|nein)\b/.test(words.slice(index + phrase.length)),
  );
}
