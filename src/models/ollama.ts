import { Ollama, type Message as OllamaMessage } from "ollama/browser";
import * as z from "zod";
import { PhrasedError } from "../base/messages/phrase.ts";
import { isRecord, parseJson } from "../base/text.ts";
import type { EndpointSettings } from "./config.ts";
import { bodyLines, HttpError, send, withExtras } from "./http.ts";
import {
  type Completion,
  type Listener,
  MAX_CALLS,
  type Message,
  type ModelRequest,
  type Provider,
} from "./provider.ts";
import { functionOf, plainSchema } from "./schema.ts";

const USUAL_TEMPERATURE = 0.3;

const chunk = z.object({
  message: z
    .object({
      content: z.string().nullish(),
      thinking: z.string().nullish(),
      tool_calls: z.array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) })).nullish(),
    })
    .nullish(),
  done: z.boolean().optional(),
  done_reason: z.string().optional(),
  prompt_eval_count: z.number().optional(),
  eval_count: z.number().optional(),
  prompt_eval_duration: z.number().optional(),
  eval_duration: z.number().optional(),
});

/**
 * The official client, over a `fetch` of ours. Alone it can't abort before the first token, prints to the console,
 * and skips a broken line, which could turn 60 into 6.
 */
export function ollamaClient(address: string, signal: AbortSignal, apiKey?: string): Ollama {
  const guarded = async (url: string | URL | Request, init?: RequestInit) => {
    const response = await send(String(url), { ...init, signal }, apiKey);
    return new Response(checkedLines(response));
  };
  const host = address.replace(/\/+$/, "").replace(/\/v1$/, "");
  return new Ollama({ host, fetch: Object.assign(guarded, { preconnect: fetch.preconnect }) });
}

function checkedLines(response: Response): ReadableStream<Uint8Array> {
  const lines = bodyLines(response);
  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>) => {
    const { done, value: line } = await lines.next();
    if (done) controller.close();
    else if (parseJson(line) === undefined) controller.error(new PhrasedError((say) => say.notOllamaJson));
    else controller.enqueue(Buffer.from(`${line}\n`));
  };
  // No reading ahead: an error would discard the lines that are queued before it.
  return new ReadableStream({ pull }, { highWaterMark: 0 });
}

/** Ollama's native API: `/v1` can't set the context's size, or keep a model loaded. */
export class OllamaProvider implements Provider {
  private capabilities: readonly string[] | undefined;

  constructor(
    private readonly address: string,
    private readonly settings: EndpointSettings,
  ) {}

  async load(signal: AbortSignal): Promise<void> {
    await this.complete({ messages: [], tools: [] }, { signal, heard() {} });
  }

  async ping(signal: AbortSignal): Promise<void> {
    const { models } = await ollamaClient(this.address, signal, this.settings.api_key).ps();
    if (!Array.isArray(models)) throw new PhrasedError((say) => say.notModelList);
  }

  async complete(
    { messages, tools, format, maxTokens }: ModelRequest,
    { signal, heard }: Listener,
  ): Promise<Completion> {
    const { name: model, context, max_tokens, keep_alive, api_key, native_tools, extra_body } = this.settings;
    const { temperature = USUAL_TEMPERATURE } = this.settings;
    const client = ollamaClient(this.address, signal, api_key);
    // If this fails, the request itself will say why.
    this.capabilities ??= (await client.show({ model }).catch(() => undefined))?.capabilities;
    // By default, tools are described in the prompt and parsed by us: Ollama's own parser swallows and misreads malformed calls.
    const request = {
      model,
      messages: messages.map((message) => this.convert(message)),
      format: format && !native_tools ? plainSchema(format) : undefined,
      tools: native_tools ? tools.map(functionOf) : undefined,
      think: this.capabilities?.includes("thinking") ? false : undefined,
      keep_alive: Math.round(keep_alive / 1000),
      // Without these two, an overflow silently drops the request itself.
      truncate: false,
      shift: false,
      options: { temperature, num_ctx: context, num_predict: maxTokens ?? max_tokens, repeat_penalty: 1 },
    };
    const completion: Completion = { text: "", calls: [], whole: false };
    let hasThought = false;
    for await (const line of await client.chat({ ...withExtras(request, extra_body), stream: true })) {
      const part = chunk.safeParse(line).data;
      if (!part) throw new PhrasedError((say) => say.notChatReply);
      completion.text += part.message?.content ?? "";
      const calls = (part.message?.tool_calls ?? []).map((call) => call.function);
      completion.calls = [...completion.calls, ...calls].slice(0, MAX_CALLS);
      heard(part.message?.content ?? "");
      hasThought ||= Boolean(part.message?.thinking);
      if (part.done)
        Object.assign(completion, ending(part), { isSpentOnReasoning: hasThought && part.done_reason === "length" });
    }
    return completion;
  }

  private convert(message: Message): OllamaMessage {
    const { role, content } = message;
    if (message.role === "assistant" && message.call && this.settings.native_tools) {
      const { name, arguments: given } = message.call;
      return { role, content: "", tool_calls: [{ function: { name, arguments: isRecord(given) ? given : {} } }] };
    }
    if (message.role !== "tool") return { role, content };
    // The template of a model without tools leaves tool messages out. The text itself says whose it is.
    const hasTools = this.capabilities?.includes("tools") ?? true;
    return hasTools ? { role, content, tool_name: message.tool } : { role: "user", content };
  }
}

function ending(last: z.output<typeof chunk>): Partial<Completion> {
  const ms = (nanoseconds: number | undefined) => nanoseconds && Math.round(nanoseconds / 1e6);
  return {
    whole: (last.done_reason ?? "stop") === "stop",
    promptTokens: last.prompt_eval_count,
    outputTokens: last.eval_count,
    promptMs: ms(last.prompt_eval_duration),
    outputMs: ms(last.eval_duration),
  };
}

/** Throws if no Ollama answers. */
export async function hasModel(address: string, model: string, signal: AbortSignal, apiKey?: string): Promise<boolean> {
  const { models } = await ollamaClient(address, signal, apiKey).list();
  return models.some(({ name }) =>
    [model, `${model}:latest`].some((form) => form.toLowerCase() === name.toLowerCase()),
  );
}

export interface Embedder {
  model: string;
  /** A vector for each text, all of one length. */
  embed(texts: string[], signal: AbortSignal): Promise<number[][]>;
}

const vectors = z.array(z.array(z.number()).min(1).max(8192));

export function ollamaEmbedder(address: string, model: string, apiKey: string | undefined): Embedder {
  let isChecked = false;
  const embed = async (input: string[], signal: AbortSignal) => {
    const client = ollamaClient(address, signal, apiKey);
    // A chat model answers too, with vectors that find nothing.
    const { capabilities } = isChecked ? {} : await client.show({ model }).catch(() => ({ capabilities: undefined }));
    if (capabilities && !capabilities.includes("embedding")) throw new PhrasedError((say) => say.noEmbeddingModel);
    const { data } = vectors.safeParse((await client.embed({ model, input, keep_alive: "24h" })).embeddings);
    if (data?.length !== input.length || data.some(({ length }) => length !== data[0]?.length))
      throw new PhrasedError((say) => say.notEmbeddings);
    isChecked = true;
    return data;
  };
  const explain = (error: unknown): never => {
    if (error instanceof HttpError && error.status === 404) throw new PhrasedError((say) => say.notPulled(model));
    throw error;
  };
  return { model, embed: (input, signal) => embed(input, signal).catch(explain) };
}
