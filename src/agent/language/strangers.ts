// Words that show a request to be about something else than the name that fits them best.
import { type Fit, isId, type Word } from "./fit.ts";
import { denotes, is, isGrammar, sizeOf, type Token } from "./token.ts";

/** `left` are the tokens that nothing accounts for. */
export function strangerIn(fit: Fit<unknown>, tokens: readonly Token[], left: readonly Token[]): Token | undefined {
  if (left.length === 0) return undefined;
  return otherModifier(fit, tokens, left) ?? left.find((token) => namesOther(fit, token, tokens));
}

/** "The garage light", where there is an attic light: other words stand where the name has those that tell it apart. */
function otherModifier(fit: Fit<unknown>, tokens: readonly Token[], left: readonly Token[]): Token | undefined {
  // A word that opens the sentence may be its verb, though the name has it too.
  const startsName = (token: Token, at: number) =>
    fit.own.has(token) && (token.isNoun || isId(token) || at > 1 || is(tokens[at - 1], "article"));
  const start = tokens.findIndex(startsName);
  if (fit.isWhole || start < 0) return undefined;
  const before = tokens.slice(0, start).filter((token) => !is(token, "own"));
  const mayModify = (token: Token) =>
    left.includes(token) && !is(token, "remark") && (token.inName || !isGrammar(token));
  const modifiers = before.slice(before.findLastIndex((token) => !mayModify(token)) + 1);
  if (modifiers.every((token) => token.isOurs && !token.inName && !denotes(token, "places"))) return undefined;
  const saysOwn = fit.entry.phrases[0]?.some((word) => fit.said.has(word) && isModifier(word));
  return sizeOf(modifiers) >= (saysOwn ? 1.5 : 1) ? modifiers[0] : undefined;
}

function isModifier(word: Word): boolean {
  return (
    !word.isId && !word.isGrammar && !is(word, "generic") && !denotes(word, "devices") && !denotes(word, "quantities")
  );
}

/** Pump 3 of two, the light in another room, or the attic's fan where there is only its light. */
function namesOther(fit: Fit<unknown>, token: Token, tokens: readonly Token[]): boolean {
  const { entry, own, said, isWhole, saysHead } = fit;
  const [label = []] = entry.phrases;
  const at = tokens.indexOf(token);
  const [followsName, precedesName] = [tokens[at - 1], tokens[at + 1]].map((one) => one?.isNoun && own.has(one));
  if (isId(token)) {
    const isName = followsName || token.isOrdinal || token.inName || token.isNumbering;
    return isName === true && !is(token, "article", "filler") && !tokens[at + 1]?.values.units;
  }
  if (!token.isNoun || is(token, "generic")) return false;
  if (denotes(token, "places"))
    return !isWhole && [...label, ...entry.area].some((word) => denotes(word, "places") && !said.has(word));
  const isDevice = denotes(token, "devices");
  const saysQuantity = [...own].some((one) => denotes(one, "quantities") && !one.inName);
  if (!isDevice && (saysQuantity || !denotes(token, "quantities"))) return false;
  if (!followsName) return !saysHead;
  // "The atrium air conditioner" may be the atrium's setpoint.
  const maySupplyDevice = isWhole && isDevice && !label.some((word) => denotes(word, "devices"));
  return !precedesName && !maySupplyDevice;
}
