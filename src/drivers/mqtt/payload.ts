// Messages as firmware really prints them.
import type { Sliced } from "../../base/slices.ts";
import { isRecord, parseJson } from "../../base/text.ts";
import type { Value } from "../../plant/point.ts";
import { parseNumber } from "../../plant/values.ts";

export interface Payload {
  text: string;
  json: unknown;
  /** The same with each number as its digits, so that a serial number or a version loses none. */
  asTyped(): unknown;
}

const TOKEN = new RegExp(
  [
    String.raw`"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?`,
    // A value with no quotes, or none at all, up to the next key.
    String.raw`:(?!\s*["'{[])[^"'{}[\]]{0,200}?(?=,\s*(?:[,"'}]|[a-z_]\w*\s*:)|\})`,
    // A comma that separates nothing. Within a list it may stand for a value, so there it stays.
    String.raw`,(?=\s{0,9}(?:[}\]]|,\s{0,9}["'][^"']{0,99}["']:))|(?<=\{\s{0,9}),`,
    String.raw`[^\s"'{}[\]:,]+`,
  ].join("|"),
  "gis",
);
const TEXT_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** Spaces, line ends, ETX, EOT and the Ctrl-Z of modems. */
const ENDS = " \t\r\n\x03\x04\x1a";
const ONLINE = /^(?:on(?:line)?|true|yes|up|alive|(?:re)?connected|available|ready|ok|init|alert|sleeping|birth|born)$/;
const OFFLINE =
  /^(?:off|false|no)$|\b(?:offline|down|dead|lost|disconnected|unavailable|gone|died|not (?:online|connected|available|alive))\b/;
/** The first that a message has counts. A state or a status may be of anything. */
const AVAILABILITY_KEYS = [
  /^(?:online|alive|connected|connection|available|availability|lwt)$/i,
  /^(?:state|status)$/i,
];

/** Without `keepsDigits`, `asTyped` gives the numbers as `json` has them. */
export function* readPayload(given: string, keepsDigits: boolean): Sliced<Payload> {
  const text = unpadded(given);
  let source = text;
  let json = parseJson(text);
  // A fixed buffer may have a NUL inside a text of the JSON, or old bytes behind the NUL that ends it.
  for (const broken of /^[{[]/.test(text) ? new Set([given, text]) : []) {
    if (json !== undefined) break;
    source = yield* mended(broken);
    json = parseJson(source);
  }
  if (json === undefined || !keepsDigits) return { text, json, asTyped: () => json };
  const quoted = yield* replaced(source, TEXT_OR_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`));
  const typed: unknown = JSON.parse(quoted);
  return { text, json, asTyped: () => typed };
}

function* replaced(text: string, tokens: RegExp, replace: (token: string) => string): Sliced<string> {
  let result = "";
  let end = 0;
  for (const { 0: token, index } of text.matchAll(tokens)) {
    result += text.slice(end, index) + replace(token);
    end = index + token.length;
    yield;
  }
  return result + text.slice(end);
}

/** Up to its NUL, and without the spaces, line ends, frame marks and erased flash around it. Binary data stays as it is. */
export function unpadded(text: string): string {
  const [head = ""] = text.split("\0", 1);
  const behind = text.slice(head.length);
  if (/[^\P{Cc}\s\0]/u.test(behind)) return text;
  let to = head.length;
  while (head.endsWith("\uFFFD\uFFFD", to) || (to < head.length && head[to - 1] === "\uFFFD")) to--;
  while (to > 0 && ENDS.includes(head.charAt(to - 1))) to--;
  const bare = head.slice(head.startsWith("\x02") ? 1 : 0, to).trim();
  return bare === "" && /[^\0]/.test(behind) ? text : bare;
}

/** One value that JSON doesn't allow, such as `nan` or `007`, must not cost the others. */
function mended(text: string): Sliced<string> {
  const whole = text.slice(text.search(/[{[]/), Math.max(text.lastIndexOf("}"), text.lastIndexOf("]")) + 1);
  return replaced(whole, TOKEN, (token) => {
    if (token === ",") return "";
    if (token.startsWith(":")) return `:${asJson(token.slice(1).trim())}`;
    if (!/^["']/.test(token)) return asJson(token);
    const inner = token.startsWith("'")
      ? token.slice(1, -1).replace(/\\'|(?<!\\)"/g, (one) => (one === '"' ? '\\"' : "'"))
      : token.slice(1, -1);
    const escaped = inner.replace(/\\(?:["\\/bfnrt]|u[\da-fA-F]{4})|[\\\p{Cc}]/gu, (one) =>
      one.length > 1 ? one : JSON.stringify(one).slice(1, -1),
    );
    return token.length > 1 && token.at(-1) === token[0] ? `"${escaped}"` : token;
  });
}

function asJson(word: string): string {
  if (/^(?:null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)$/.test(word)) return word;
  if (/^(?:true|false)$/i.test(word)) return word.toLowerCase();
  return /^(?:[+-]?(?:nan|inf(?:inity)?|ovf|none|nil|undefined))?$/i.test(word) ? "null" : JSON.stringify(word);
}

/** `1,200` may be either of two numbers, so it is none. */
export function numberIn(raw: Value, unit?: string): number | undefined {
  if (typeof raw !== "string") return typeof raw === "number" ? raw : undefined;
  const ended = raw.replace(/;$/, "");
  const bare = (unit && ended.endsWith(unit) ? ended.slice(0, -unit.length) : ended).trim().replace(/^([+-]) +/, "$1");
  return parseNumber(/^[+-]?[1-9]\d{0,2},\d{3}$/.test(bare) ? "" : bare.replace(",", "."));
}

/** Undefined for words that say neither, or both. */
export function availabilityIn({ text, json }: Payload): "online" | "offline" | undefined {
  if (!isRecord(json)) return meaningOf(typeof json === "string" ? json : text);
  const entries = Object.entries(json);
  const said = AVAILABILITY_KEYS.map((keys) => entries.filter(([key]) => keys.test(key))).find(
    ({ length }) => length > 0,
  );
  // Beside other keys, a state of OFF is a relay's.
  const isOfRelay = (value: unknown) => /^(?:on|off)$/i.test(String(value)) && entries.length > 1;
  const [meaning, other] = new Set(said?.flatMap(([, value]) => (!isOfRelay(value) && meaningOf(String(value))) || []));
  return other ? undefined : meaning;
}

function meaningOf(said: string): "online" | "offline" | undefined {
  const number = parseNumber(said);
  if (number !== undefined && number < 0) return undefined;
  const words = said
    .toLowerCase()
    .replace(/[\s_-]+/g, " ")
    .trim();
  if (number === 0 || OFFLINE.test(words)) return "offline";
  return number || ONLINE.test(words) ? "online" : undefined;
}

// Where in a message a value stands, as people write that for other tools.

/** A key in brackets and quotes, an index, or a key up to the next dot. */
const SEGMENT = /\.?\[ *(?:"([^"]*)"|'([^']*)'|([^\]"'*?,]+?)) *\]|\.?([^.[\]*]+)/y;

/** Undefined for what isn't the path of one value, such as a wildcard. */
export function keysOf(path: string | readonly string[]): readonly string[] | undefined {
  if (typeof path !== "string") return path;
  if (path.startsWith("/"))
    return path
      .slice(1)
      .split("/")
      .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  const bare = path.replace(/^\{\{ *(.*?) *\}\}$/, "$1").replace(/^(?:\$|value_json)(?=[.[])/, "");
  const keys: string[] = [];
  const segment = new RegExp(SEGMENT);
  while (segment.lastIndex < bare.length) {
    const [, double, single, index, plain] = segment.exec(bare) ?? [];
    const key = double ?? single ?? index ?? plain;
    if (key === undefined || /^-?\d*:|^-\d+$/.test(index ?? "") || /[|{}]/.test(plain ?? "")) return undefined;
    keys.push(key);
  }
  return keys.length > 0 && bare !== "$" ? keys : undefined;
}

/** A key may have dots in it, as a meter's `16.7.0` has. Null under a null, and undefined if there is no such key. */
export function valueAt(json: unknown, keys: readonly string[]): unknown {
  if (keys.length === 0 || json === null) return json;
  if (typeof json !== "object") return undefined;
  for (let count = 1; count <= keys.length; count++) {
    const inner = Object.getOwnPropertyDescriptor(json, keys.slice(0, count).join("."));
    const found = inner?.enumerable ? valueAt(inner.value, keys.slice(count)) : undefined;
    if (found !== undefined) return found;
  }
  return undefined;
}
