import type { Clock } from "../base/clock.ts";
import { parseJson } from "../base/text.ts";
import { sleep } from "../base/waiting.ts";
import type { EndpointSettings } from "./config.ts";
import { bodyJson, bodyLines, HttpError, send, withExtras } from "./http.ts";
import { StreamedReply } from "./openai-reply.ts";
import type { Completion, Listener, Message, ModelRequest, Provider } from "./provider.ts";
import { functionOf } from "./schema.ts";

const MAX_RETRIES = 2;
const MAX_RETRY_WAIT_MS = 10_000;

/** Any server with `POST /chat/completions`. */
export class OpenAiProvider implements Provider {
  /** Those that have turned a refusal into a reply. */
  adjustments: readonly Adjustment[] = [];
  private readonly replies = new WeakSet<object>();

  constructor(
    private readonly address: string,
    private readonly settings: EndpointSettings,
    private readonly clock: Clock,
  ) {}

  async complete(request: ModelRequest, { signal, heard }: Listener): Promise<Completion> {
    const response = await this.post(request, signal);
    const reply = new StreamedReply();
    this.replies.add(reply);
    for await (const event of eventsOf(response)) {
      const text = reply.add(event);
      if (text !== undefined) heard(text);
    }
    return reply.completion(request.maxTokens ?? this.settings.max_tokens);
  }

  private readonly ownReply = (message: Message): StreamedReply | undefined => {
    const original = message.role === "assistant" && message.original;
    return original instanceof StreamedReply && this.replies.has(original) ? original : undefined;
  };

  private async post(request: ModelRequest, signal: AbortSignal): Promise<Response> {
    const url = `${this.address.replace(/\/+$/, "")}/chat/completions`;
    const bodyWith = (adjustments: readonly Adjustment[]) =>
      requestBody(request, this.settings, { adjustments, ownReply: this.ownReply });
    let { adjustments } = this;
    for (let retries = 0; ; ) {
      const body = bodyWith(adjustments);
      try {
        const response = await send(url, { method: "POST", body, signal }, this.settings.api_key);
        this.adjustments = adjustments;
        return response;
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        const called = [400, 404, 422].includes(error.status) ? adjustmentsFor(error.message) : [];
        const next = called.find((adjustment) => bodyWith([...adjustments, adjustment]) !== body);
        if (next) {
          adjustments = [...adjustments, next];
          continue;
        }
        const waitMs = this.retryWaitMs(error, ++retries);
        if (waitMs === undefined) throw error;
        await sleep(this.clock, waitMs, signal);
      }
    }
  }

  private retryWaitMs({ status, retryAfter }: HttpError, retry: number): number | undefined {
    if (retry > MAX_RETRIES || !([408, 409, 429].includes(status) || status >= 500)) return undefined;
    const askedMs = /^[\d.]+$/.test(retryAfter ?? "")
      ? Number(retryAfter) * 1000
      : Date.parse(retryAfter ?? "") - this.clock.now();
    const waitMs = Number.isNaN(askedMs) ? 250 * 2 ** retry : Math.max(0, askedMs);
    return waitMs <= MAX_RETRY_WAIT_MS ? waitMs : undefined;
  }
}

/** The JSON of each server-sent event, or of the whole body from a server that doesn't stream. */
async function* eventsOf(response: Response): AsyncGenerator<unknown> {
  if (response.headers.get("content-type")?.includes("application/json")) {
    yield await bodyJson(response);
    return;
  }
  for await (const line of bodyLines(response)) {
    if (!line.startsWith("data:")) continue;
    const data = line.slice("data:".length).trim();
    if (data === "[DONE]") return;
    if (data !== "") yield parseJson(data);
  }
}

// The body of a chat completion. Servers differ in what they take, and each says so in its refusal: no model is known by name.

/** Changes to a request, each with the refusal that calls for it. The first that fits, and isn't made yet, is tried. */
const ADJUSTMENTS = [
  ["reasoning_effort is none", /\breasoning_effort\b/],
  ["no temperature", /\btemperature\b/],
  ["no stream_options", /\bstream_options\b|\binclude_usage\b/],
  ["max_completion_tokens for max_tokens", /\bmax_tokens\b/],
  ["no limit of tokens", /\bmax_(?:completion_)?tokens\b/],
  [
    "no reasoning replayed",
    /^(?=.*(?:\breasoning(?:_content|_details)?\b|extra_content))(?=.*(?:unsupported|unknown|not permitted|not allowed))/i,
  ],
  ["other models' calls as text", /thought.?signature|\breasoning_content\b|thinking.{0,8} block/i],
  ["thinking is disabled", /\breasoning_content\b/],
  [
    "no tools",
    /no endpoints found that support tool|(?:n't|not) support\w* (?:for )?(?:tool|function)|\btools?\W{1,3}(?:\w+ ){0,2}not supported|\btools?\b.{0,20}\brequires? --|(?:unsupported|unknown|unrecognized)\b.{0,30}\btools\b(?![[.])/i,
  ],
] as const;

type Adjustment = (typeof ADJUSTMENTS)[number][0];

/** Those that the refusal calls for, the likeliest first. */
function adjustmentsFor(refusal: string): Adjustment[] {
  return ADJUSTMENTS.flatMap(([adjustment, pattern]) => (pattern.test(refusal) ? adjustment : []));
}

interface Dialect {
  adjustments: readonly Adjustment[];
  /** The server's own reply that a message stands for. */
  ownReply(message: Message): StreamedReply | undefined;
}

function requestBody(
  { messages, tools, maxTokens }: ModelRequest,
  settings: EndpointSettings,
  dialect: Dialect,
): string {
  const has = (adjustment: Adjustment) => dialect.adjustments.includes(adjustment);
  const body: Record<string, unknown> = { model: settings.name, messages: convert(messages, dialect), stream: true };
  const limit = has("max_completion_tokens for max_tokens") ? "max_completion_tokens" : "max_tokens";
  if (!has("no limit of tokens")) body[limit] = maxTokens ?? settings.max_tokens;
  if (!has("no stream_options")) body.stream_options = { include_usage: true };
  if (!has("no temperature")) body.temperature = settings.temperature;
  if (!has("no tools") && tools.length > 0) body.tools = tools.map(functionOf);
  if (has("reasoning_effort is none")) body.reasoning_effort = "none";
  if (has("thinking is disabled")) body.thinking = { type: "disabled" };
  return JSON.stringify(withExtras(body, settings.extra_body));
}

/** A call's result comes right after it. Only a reply's first call is run, so only that is replayed. */
function convert(messages: readonly Message[], { adjustments, ownReply }: Dialect): object[] {
  const ids = new Set<string>();
  let callId: string | undefined;
  return messages.map((message, place) => {
    const { role, content } = message;
    if (role === "tool") return callId ? { role, tool_call_id: callId, content } : { role: "user", content };
    callId = undefined;
    if (message.role !== "assistant") return { role, content };

    const own = ownReply(message);
    const replayed = adjustments.includes("no reasoning replayed") ? undefined : own;
    const [ownCall] = own?.calls ?? [];
    const isText =
      adjustments.includes("no tools") || (!ownCall && adjustments.includes("other models' calls as text"));
    if (!message.call || isText) return { role, content, ...replayed?.reasoning };
    // Nine letters and digits, which the strictest servers ask for.
    callId = ownCall?.id && !ids.has(ownCall.id) ? ownCall.id : `call${String(place).padStart(5, "0")}`;
    ids.add(callId);
    const call = { name: message.call.name, arguments: JSON.stringify(message.call.arguments) };
    const tool_calls = [{ ...replayed?.calls[0]?.extras, id: callId, type: "function", function: call }];
    return { role, content: null, ...replayed?.reasoning, tool_calls };
  });
}
