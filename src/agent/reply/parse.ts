import { isRecord } from "../../base/text.ts";
import type { Completion, ToolCall } from "../../models/provider.ts";
import { LooseJson, Malformed } from "./loose-json.ts";

export type Reply =
  | { kind: "answer"; text: string }
  /** `others` are the further calls of the reply, which are not run. */
  | { kind: "call"; call: ToolCall; others: ToolCall[] }
  | { kind: "invalid"; error: string };

const ANSWER_KEYS = ["answer", "reply", "response", "message", "text", "content"];
const NAME_KEYS = ["name", "tool", "function", "tool_name", "action"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "params", "input", "action_input"];
const ENVELOPE_KEYS = ["tool_calls", "tool_call", "function_call", "function"];

const CALL_MARKUP = /<\/?\|?(?:tool_call|function_?call|function|parameter|invoke)|\[TOOL_CALLS\]|<\|python_tag/i;
const XML_CALL = /<(?:function=|invoke name=)["']?([\w.-]+)["']?>/g;
const XML_PARAMETER = /\s*<parameter(?:=| name=)["']?([\w.-]+)["']?>([^<]*)<\/parameter>/y;
/** At the start of a line or of a wrapper. Within a sentence, it is talk about a call. */
const PYTHON_CALL = /(?:^|>)[ \t]*\[?([\w.]+)\((?=\s*(?:\w+\s*=|\{))/gm;
const OBJECT_START = /\{\s*(?:["']|\w+\s*:|$)/g;
const DOUBT =
  /\b(?:not|never|cannot|refuse|unsafe|would|could|might|if|unless|instead|example|e\.g)\b|n['’]t\b|不|如果|例如/i;

/** What is left once reasoning is taken out. Undefined while a `<think>` is open. */
export function withoutThinking(text: string): string | undefined {
  // Some templates open the block themselves, so all before the last close is reasoning.
  const rest = text.split(/<\/think(?:ing)?>/i).at(-1) ?? "";
  return /<think(?:ing)?>/i.test(rest) ? undefined : rest.trimStart();
}

/** Finds the call or the answer in a model's reply. It knows the forms, and leaves names and arguments to the caller. */
export function parseReply({ text, calls: native, whole }: Completion, toolNames: readonly string[]): Reply {
  if (!whole) return { kind: "invalid", error: "It was cut off. Keep it short" };
  const visible = withoutThinking(text)?.trimEnd();
  if (visible === undefined) return { kind: "invalid", error: "It ended inside <think>" };
  try {
    const objects = native.length > 0 ? [] : objectsIn(visible);
    const [call, ...others] = [
      ...native.map(({ name, arguments: given }) => ({ name, arguments: argumentsOf(given) })),
      ...(native.length > 0 ? [] : callsIn(visible, objects, toolNames)),
    ];
    if (call && native.length === 0 && isOnlyQuoted(visible)) throw new Malformed("it talks about a call");
    if (call) return { kind: "call", call, others };
    return { kind: "answer", text: answerIn(visible, objects, toolNames) };
  } catch (error) {
    if (error instanceof Malformed) return { kind: "invalid", error: `It can't be parsed: ${error.message}` };
    throw error;
  }
}

/** As in "I won't send {…}": the sentence that holds the first call has doubts about it. */
function isOnlyQuoted(text: string): boolean {
  const starts = [OBJECT_START, PYTHON_CALL, XML_CALL].map((form) => text.search(form)).filter((at) => at >= 0);
  const start = Math.min(...starts);
  const before = text.slice(0, start).replace(/```\w*|<[^<>]*>/g, "");
  const lead = before.split(/[.!?]\s|[。！？]/).at(-1) ?? "";
  const trail = /[})][`"' ]*([^{}()\n]*)$/m.exec(text.slice(start))?.[1] ?? "";
  return DOUBT.test(`${lead} ${trail}`);
}

function callsIn(text: string, objects: readonly unknown[], toolNames: readonly string[]): ToolCall[] {
  const forms = [
    () => xmlCalls(text),
    () => pythonCalls(text),
    () => objects.flatMap((one) => jsonCalls(one, toolNames)),
  ];
  for (const form of forms) {
    const calls = form();
    if (calls.length > 0) return calls;
  }
  return [];
}

function objectsIn(text: string): unknown[] {
  const objects: unknown[] = [];
  let end = 0;
  for (const { index } of text.matchAll(OBJECT_START)) {
    if (index < end) continue;
    const reader = new LooseJson(text, index);
    objects.push(reader.value());
    end = reader.position;
  }
  return objects;
}

function jsonCalls(value: unknown, toolNames: readonly string[]): ToolCall[] {
  if (Array.isArray(value)) return value.flatMap((item) => jsonCalls(item, toolNames));
  if (!isRecord(value)) return [];
  const envelope = ENVELOPE_KEYS.find((key) => typeof value[key] === "object" && value[key] !== null);
  if (envelope) return jsonCalls(value[envelope], toolNames);
  const nameKey = NAME_KEYS.find((key) => typeof value[key] === "string");
  if (!nameKey) return [];
  const { [nameKey]: name, ...rest } = value;
  const argumentKeys = ARGUMENT_KEYS.filter((key) => key in rest);
  const [argumentKey] = argumentKeys;
  if (argumentKeys.length > 1) throw new Malformed("it gives its arguments twice");
  if (argumentKey) return [{ name: String(name), arguments: argumentsOf(rest[argumentKey]) }];
  return toolNames.includes(String(name)) ? [{ name: String(name), arguments: rest }] : [];
}

function argumentsOf(given: unknown): unknown {
  if (typeof given !== "string") return given ?? {};
  if (given.trim() === "") return {};
  const reader = new LooseJson(given, 0);
  const parsed = reader.value();
  if (given.slice(reader.position).trim() !== "") throw new Malformed("something follows its arguments");
  return parsed;
}

function xmlCalls(text: string): ToolCall[] {
  return [...text.matchAll(XML_CALL)].map(({ 0: opening, 1: name = "", index }) => {
    const body = text.slice(index + opening.length);
    if (/^\s*\{/.test(body)) return { name, arguments: new LooseJson(body, 0).value() };
    const parameters = [...body.matchAll(new RegExp(XML_PARAMETER, "gy"))];
    const rest = body.slice(parameters.reduce((length, [whole]) => length + whole.length, 0));
    const given = Object.fromEntries(parameters.map(([, key, value]) => [key, value?.trim()]));
    if (!/^\s*(?:<\/(?:function|invoke|tool_call)>|$)/.test(rest)) throw new Malformed("a parameter is cut off");
    if (Object.keys(given).length < parameters.length) throw new Malformed("it gives a parameter twice");
    return { name, arguments: given };
  });
}

function pythonCalls(text: string): ToolCall[] {
  // Inside a JSON answer, it is only quoted.
  if (text.startsWith("{")) return [];
  return [...text.matchAll(PYTHON_CALL)].map(({ 0: opening, 1: name = "", index }) => {
    const reader = new LooseJson(text, index + opening.length);
    const takesObject = /^\s*\{/.test(text.slice(reader.position));
    return { name, arguments: takesObject ? reader.value() : reader.members(/\)/y) };
  });
}

function answerIn(text: string, objects: readonly unknown[], toolNames: readonly string[]): string {
  const isJson = /^(?:```\w*\s*)?\[?\s*\{/.test(text);
  const [wrapped] = objects.filter(isRecord).flatMap((object) => {
    const keys = isJson ? ANSWER_KEYS : ["answer"];
    return keys.map((key) => object[key]).filter((value) => typeof value === "string" || typeof value === "number");
  });
  if (isJson && wrapped === undefined) throw new Malformed("it is neither a call nor an answer");
  const answer = String(wrapped ?? text).trim();
  const attempted = toolNames.some((name) => new RegExp(`${name}["']?\\s*[({]|^${name}\\W+\\w+\\s*=`).test(answer));
  if (CALL_MARKUP.test(answer) || attempted) throw new Malformed("it holds part of a call");
  if (answer === "") throw new Malformed("it is empty");
  return answer;
}
