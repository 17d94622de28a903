// A small model is good at which, and bad at whether. So it chooses among orders, or among points to read, and never between the two.
import { messageOf } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import type { Model } from "../models/model.ts";
import type { Message } from "../models/provider.ts";
import { parseValue } from "../plant/values.ts";
import { labelAmong } from "./answers.ts";
import { type Acting, wordsFor } from "./by-code.ts";
import type { Goal } from "./language/goals.ts";
import { MARGIN } from "./language/orders.ts";
import type { Reading, Setting } from "./language/reading.ts";
import { asData, versionOf } from "./prompt.ts";

/** A question that leaves this many words unexplained may be about another point. */
const DOUBTFUL_COST = 2;
const MAX_OPTIONS = 12;
const MAX_TOKENS = 48;

/** The readings with the model's choice first. If it can't choose, or has no need to, they are as they were. */
export async function chosenAmong(
  readings: readonly Reading[],
  model: Model,
  fixed: () => Promise<Message>,
  acting: Acting,
): Promise<readonly Reading[]> {
  const { run } = acting;
  const options = optionsIn(readings, acting).slice(0, MAX_OPTIONS);
  // Only a grammar makes a choice of a few tokens, and only Ollama's is relied on.
  if (options.length < 2 || model.takesTools || model.breaker.open) return readings;
  const words = options.map((option) => asData(restated(option, options)));
  const startedMs = run.elapsedMs();
  try {
    const system = await fixed();
    const messages: Message[] = [system, { role: "user", content: `Restate: ${asData(run.request)}` }];
    const format = { type: "string", enum: [...new Set(words)] };
    const request = { messages, tools: [], format, maxTokens: MAX_TOKENS };
    const { text, promptTokens, outputTokens } = await model.complete(request, { signal: run.signal, heard() {} });
    const usage = { prompt_tokens: promptTokens, output_tokens: outputTokens, took_ms: run.elapsedMs() - startedMs };
    run.note("choice", { model: model.name, prompt_version: versionOf(system), ...usage, options: words, raw: text });
    const chosen = options[words.findIndex((one) => JSON.stringify(one) === text.trim())];
    return chosen
      ? [{ ...chosen, cost: readings[0]?.cost ?? 0 }, ...options.filter((one) => one !== chosen)]
      : readings;
  } catch (error) {
    run.signal.throwIfAborted();
    run.note("model_error", { model: model.name, error: messageOf(error) });
    return readings;
  }
}

function restated(option: Reading, options: readonly Reading[]): string {
  if (option.kind !== "read") return wordsFor(option, options, en) ?? "";
  const points = options.flatMap((one) => (one.kind === "read" ? one.points : []));
  return `read ${option.points.map((point) => labelAmong(point, points)).join(", ")}`;
}

/** Where code has evidence, a small model only spoils its choice. So there are none unless code is guessing. */
function optionsIn(readings: readonly Reading[], acting: Acting): Reading[] {
  const [best] = readings;
  if (!best || best.unaccounted.length === 0) return [];
  if (best.kind === "read" && best.asks === "values" && best.points.length === 1 && best.cost >= DOUBTFUL_COST)
    return [...new Set([...best.points, ...acting.targets])].map((point) => ({ ...best, points: [point] }));
  if (best.kind !== "set") return [];
  const options = readings.flatMap((one) => {
    if (one.kind !== "set" || !one.point.write || one.cost - best.cost > MARGIN) return [];
    return goalsFor(one, acting).map((goal) => ({ ...one, ...goal }));
  });
  return [...new Map(options.map((one) => [JSON.stringify([one.point.name, one.to, one.by]), one])).values()];
}

/** Its own, unless it has none, or that would change nothing. Then they are all that the point's kind allows. */
function goalsFor({ point, to, by }: Setting, { parts: { plant } }: Acting): Goal[] {
  const { shape, name } = point;
  const changes = (value: Goal["to"]) => value !== undefined && parseValue(point, value) !== plant.value(name);
  if (by !== undefined || changes(to) || shape.kind === "text") return [{ to, by }];
  if (shape.kind === "number") return to === undefined ? [{ by: "up" }, { by: "down" }] : [{ to }];
  const values = shape.kind === "state" ? shape.states : [true, false];
  return values.filter((value) => changes(value) || to !== undefined).map((value) => ({ to: value }));
}
