export type Node =
  | { kind: "literal"; value: number | boolean | string }
  | { kind: "name"; name: string }
  | { kind: "call"; name: string; operands: Node[] }
  | { kind: "operator"; operator: string; operands: Node[] };

/** What is wrong with an expression, as the end of a sentence. */
export class ExpressionError extends Error {}

const MAX_DEPTH = 32;
const NAME_TOKEN = /[\p{L}_][\p{L}\p{N}_]*(?:-[\p{L}\p{N}_]+)*/u;
const TOKEN = new RegExp(
  `\\s*(?:(?<number>(?:\\d+(?:\\.\\d+)?|\\.\\d+)(?:e[+-]?\\d+)?)(?![\\p{L}\\d._])|(?<text>"[^"]*"|'[^']*')|(?<word>${NAME_TOKEN.source})|(?<sign>[<>=!]=|[-+*/%<>(),]))`,
  "uy",
);
const BOOLEANS = new Map([
  ...["true", "on"].map((word) => [word, true] as const),
  ...["false", "off"].map((word) => [word, false] as const),
]);
/** From the loosest to the tightest. `not` binds looser than a comparison, which is why no parser of JavaScript serves. */
export const LEVELS = [["or"], ["and"], ["not"], ["<", "<=", ">", ">=", "==", "!="], ["+", "-"], ["*", "/", "%"]];
const HINTS = new Map([
  ["=", "=="],
  ["&", "and"],
  ["|", "or"],
  ["!", "not"],
  ...[..."“”‘’„"].map((quote) => [quote, "straight quotes"] as const),
  ["≥", ">="],
  ["≤", "<="],
]);

type Token = { text: string; literal?: Extract<Node, { kind: "literal" }>; isWord?: boolean };

/** `isName` settles whether `a-b` is one name or a difference. */
export function parse(source: string, isName: (word: string) => boolean): Node {
  const tokens = tokenise(source, isName);
  let at = 0;
  const take = (...texts: string[]) =>
    tokens[at] && !tokens[at]?.literal && texts.includes(tokens[at]?.text ?? "") ? tokens[at++]?.text : undefined;
  const unexpected = () =>
    new ExpressionError(tokens[at] ? `${tokens[at]?.text} isn't expected there` : "it ends too early");

  function level(index: number, depth: number): Node {
    if (depth > MAX_DEPTH) throw new ExpressionError("it is nested too deeply");
    const operators = LEVELS[index];
    if (!operators) return operand(depth);
    if (operators[0] === "not") {
      return take("not")
        ? { kind: "operator", operator: "not", operands: [level(index, depth + 1)] }
        : level(index + 1, depth);
    }
    let left = level(index + 1, depth);
    for (let operator = take(...operators); operator; operator = take(...operators)) {
      left = { kind: "operator", operator, operands: [left, level(index + 1, depth)] };
    }
    return left;
  }

  function operand(depth: number): Node {
    if (take("-"))
      return {
        kind: "operator",
        operator: "-",
        operands: [{ kind: "literal", value: 0 }, level(LEVELS.length, depth + 1)],
      };
    if (take("(")) return closed(level(0, depth + 1));
    const token = tokens[at];
    if (!token || !(token.literal || token.isWord) || LEVELS.flat().includes(token.text)) throw unexpected();
    at++;
    if (token.literal) return token.literal;
    if (!take("(")) return { kind: "name", name: token.text };
    if (take(")")) return { kind: "call", name: token.text, operands: [] };
    const operands = [level(0, depth + 1)];
    while (take(",")) operands.push(level(0, depth + 1));
    return closed({ kind: "call", name: token.text, operands });
  }

  function closed(node: Node): Node {
    if (!take(")")) throw unexpected();
    return node;
  }

  const tree = level(0, 0);
  if (at < tokens.length) throw unexpected();
  return tree;
}

function tokenise(source: string, isName: (word: string) => boolean): Token[] {
  const tokens: Token[] = [];
  const pattern = new RegExp(TOKEN);
  while (source.slice(pattern.lastIndex).trim() !== "") {
    const rest = source.slice(pattern.lastIndex).trim();
    const { number, text, word, sign } = pattern.exec(source)?.groups ?? {};
    if (number) tokens.push({ text: number, literal: { kind: "literal", value: Number(number) } });
    else if (text) tokens.push({ text, literal: { kind: "literal", value: text.slice(1, -1) } });
    else if (sign) tokens.push({ text: sign });
    else if (word) {
      const name = isName(word) ? word : word.replace(/-.*/, "");
      pattern.lastIndex -= word.length - name.length;
      const value = isName(name) ? undefined : BOOLEANS.get(name);
      tokens.push(
        value === undefined ? { text: name, isWord: true } : { text: name, literal: { kind: "literal", value } },
      );
    } else {
      const hint = HINTS.get(rest.charAt(0)) ?? (/^\d+(?:ms|[smhd])\b/.test(rest) ? 'quotes, as in "5m"' : undefined);
      throw new ExpressionError(`${rest.split(/\s/, 1)[0]?.slice(0, 20)} can't be read${hint ? `. Use ${hint}` : ""}`);
    }
  }
  return tokens;
}

export function textOf(node: Node | undefined): string | undefined {
  return node?.kind === "literal" && typeof node.value === "string" ? node.value : undefined;
}
