import * as z from "zod";
import type { Clock } from "../base/clock.ts";
import { Failure } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import { TurnQueue } from "../base/queue.ts";
import type { Services } from "../base/services.ts";
import { Deadline, sleep } from "../base/waiting.ts";
import type { Store } from "../store/store.ts";
import type { EndpointSettings } from "./config.ts";
import { explainFailure, HttpError, wasTurnedAway } from "./http.ts";
import {
  type Completion,
  type Listener,
  type Message,
  type ModelRequest,
  type Provider,
  WARM_UP_TOKENS,
  warmUpOf,
} from "./provider.ts";
import { estimateMessages, estimateTokens } from "./tokens.ts";

const PRIORITY = { person: 0, background: 1 };
const MAX_WAITING = 16;
const MAX_REPLY_CHARS = 32_768;
/** Loading from an SD card and reading a cold prompt can take minutes. */
const WARM_TIMEOUT_MS = 10 * 60_000;
/** To load and to read. With the usual timeouts, that leaves the fallback a minute of the run. */
const MAX_PREPARING_MS = 210_000;
/** To read one token of a prompt: a 3B model on a Pi 4. */
const SLOWEST_TOKEN_MS = 400;
const MIN_TOKENS_TO_TIME = 8;
/** Beside its reply's, for a model that runs out of tokens while it reasons: first the one, and then the other. */
const REASONING_TOKENS = [3584, 15_872];
const FAILURES_TO_OPEN = 2;
const FIRST_REST_MS = 30_000;
const LONGEST_REST_MS = 5 * 60_000;

export interface ModelStatus {
  provider: string;
  name: string;
  address: string;
  state: "untried" | "warming" | "ready" | "unavailable";
  error: string | null;
}

export interface Endpoint {
  settings: EndpointSettings;
  address: string;
  provider: Provider;
  budget?: TokenBudget;
}

/** One configured model, with what guards it: a queue, a timeout on silence, a breaker and a budget. */
export class Model {
  readonly breaker: Breaker;
  readonly name: string;
  /** How many tokens a prompt may have. */
  readonly promptRoom: number;
  /** Whether it is sent the tools themselves, beside their description in the prompt. */
  readonly takesTools: boolean;
  private readonly queue: TurnQueue;
  private state: Pick<ModelStatus, "state" | "error"> = { state: "untried", error: null };
  /** It has been silent for too long, and hasn't answered since. */
  private isStuck = false;
  private tokenMs = SLOWEST_TOKEN_MS;
  private reasoningTokens = 0;
  private yielding: AbortController | undefined;
  private background: AbortController | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly services: Services,
  ) {
    const { name, context, max_tokens } = endpoint.settings;
    this.name = name;
    this.promptRoom = context - max_tokens;
    this.takesTools = endpoint.settings.provider !== "ollama" || endpoint.settings.native_tools;
    this.breaker = new Breaker(services.clock);
    this.queue = new TurnQueue(MAX_WAITING, () => new Failure("busy", services.say.busy));
  }

  status(): ModelStatus {
    const { settings, address } = this.endpoint;
    return { provider: settings.provider, name: settings.name, address, ...this.state };
  }

  /** In words, how its requests differ from the usual ones. */
  get adjustments(): string[] {
    const room = this.reasoningTokens > 0 ? ["more tokens for reasoning, unless extra_body sets the limit"] : [];
    return [...(this.endpoint.provider.adjustments ?? []), ...room];
  }

  /** A person's request, which pushes background work aside. Throws the signal's reason, or a `Failure` of the model. */
  complete(request: ModelRequest, listener: Listener): Promise<Completion> {
    this.background?.abort();
    this.yielding?.abort();
    return this.queue.run(PRIORITY.person, () => this.answered(request, listener), listener.signal);
  }

  /** Like `complete`, but a person's request pushes it aside, and it then starts over. */
  async completeWhenFree(request: ModelRequest, listener: Listener): Promise<Completion> {
    for (;;) {
      const yielding = new AbortController();
      const job = () => {
        this.yielding = yielding;
        return this.answered(request, { ...listener, signal: AbortSignal.any([listener.signal, yielding.signal]) });
      };
      try {
        return await this.queue.run(PRIORITY.background, job, listener.signal);
      } catch (error) {
        if (!yielding.signal.aborted || listener.signal.aborted) throw error;
      }
    }
  }

  /** Loads the model, and has it read the fixed prompt into its cache. Never throws. */
  async warm(prefix: Message, signal: AbortSignal): Promise<void> {
    const { provider } = this.endpoint;
    if (!provider.load || this.background) return;
    const { clock, log } = this.services;
    const background = new AbortController();
    this.background = background;
    if (this.state.state === "untried") this.state = { state: "warming", error: null };
    using deadline = new Deadline(clock, WARM_TIMEOUT_MS, () => new Error(this.services.say.notLoadedInTime), signal);
    try {
      // Loading isn't pushed aside: Ollama would drop the half-loaded model, and start again for the person.
      await provider.load(deadline.signal);
      const yielding = AbortSignal.any([deadline.signal, background.signal]);
      const read = () => provider.complete(warmUpOf([prefix]), { signal: yielding, heard() {} });
      await this.queue.run(PRIORITY.background, read, yielding);
      this.available();
      log.info("model.ready", { model: this.name });
    } catch (error) {
      if (!background.signal.aborted && !signal.aborted) this.unavailable(error);
    } finally {
      this.background = undefined;
    }
  }

  private async answered(request: ModelRequest, listener: Listener): Promise<Completion> {
    const { maxTokens: replyTokens = this.endpoint.settings.max_tokens } = request;
    const completion = await this.metered({ ...request, maxTokens: replyTokens }, listener);
    const more = REASONING_TOKENS.find((tokens) => tokens > this.reasoningTokens);
    if (!completion.isSpentOnReasoning || !more || replyTokens === WARM_UP_TOKENS) return completion;
    this.reasoningTokens = more;
    // The listener has heard the start of this one. It is refused as cut off, and the next try has the room.
    return completion.text === "" ? await this.answered(request, listener) : completion;
  }

  private async metered(asked: ModelRequest & { maxTokens: number }, listener: Listener): Promise<Completion> {
    const { budget, provider, settings } = this.endpoint;
    const promptTokens = tokensOf(asked);
    // Only a server that we load the model into goes by our `context`.
    const room = Math.min(provider.load ? settings.context : Infinity, budget ? await budget.left() : Infinity);
    const extra = Math.max(0, Math.min(this.reasoningTokens, room - promptTokens - asked.maxTokens));
    const request = { ...asked, maxTokens: asked.maxTokens + (asked.maxTokens === WARM_UP_TOKENS ? 0 : extra) };
    if (!budget) return await this.timed(request, listener, () => {});
    const reserved = promptTokens + request.maxTokens;
    await budget.reserve(reserved, this.services.say);
    let cost = reserved;
    try {
      const completion = await this.timed(request, listener, () => {
        cost = 0;
      });
      const written = completion.text + JSON.stringify(completion.calls);
      cost = (completion.promptTokens ?? promptTokens) + (completion.outputTokens ?? estimateTokens(written));
      return completion;
    } finally {
      await budget.add(cost - reserved).catch(() => {});
    }
  }

  private async timed(request: ModelRequest, { signal, heard }: Listener, turnedAway: () => void): Promise<Completion> {
    const { provider, settings } = this.endpoint;
    const { say } = this.services;
    const silent = () => new Error(say.modelSilent(settings.timeout / 1000));
    using deadline = new Deadline(this.services.clock, settings.timeout, silent, signal);
    const preparing = new AbortController();
    this.excuseSilence(request, deadline, AbortSignal.any([preparing.signal, deadline.signal])).catch(() => {});
    let chars = 0;
    const listener = {
      signal: deadline.signal,
      heard(text: string) {
        chars += text.length;
        if (chars > MAX_REPLY_CHARS) throw new Error(say.replyOverChars(MAX_REPLY_CHARS));
        preparing.abort();
        deadline.restart();
        heard(text);
      },
    };
    try {
      const completion = await provider.complete(request, listener);
      const { outputMs, outputTokens = 0 } = completion;
      // Reading a token is never slower than writing one, and only the time to write is free of the cache's effect.
      if (outputMs && outputTokens >= MIN_TOKENS_TO_TIME) this.tokenMs = (2 * outputMs) / outputTokens;
      this.available();
      return completion;
    } catch (error) {
      signal.throwIfAborted();
      if (wasTurnedAway(error)) turnedAway();
      // The room for reasoning may be more than the server has.
      if (error instanceof HttpError && error.status === 400)
        this.reasoningTokens = Math.floor(this.reasoningTokens / 2);
      this.isStuck ||= deadline.signal.aborted;
      this.breaker.failed();
      throw this.unavailable(deadline.signal.aborted ? deadline.signal.reason : error);
    } finally {
      preparing.abort();
    }
  }

  /** Before its first token, a server that shows signs of life has time to load the model, and then to read the prompt. */
  private async excuseSilence(request: ModelRequest, deadline: Deadline, signal: AbortSignal): Promise<void> {
    const { provider, settings } = this.endpoint;
    const { clock } = this.services;
    if (!provider.ping || !provider.load || this.isStuck) return;
    let untilMs = clock.monotonic() + MAX_PREPARING_MS;
    const pause = () => sleep(clock, settings.timeout / 3, signal);
    await pause();
    await provider.ping(signal);
    provider
      .load(signal)
      .then(() => clock.monotonic() + tokensOf(request) * this.tokenMs)
      .catch(() => 0)
      .then((readByMs) => {
        untilMs = Math.min(untilMs, readByMs);
      });
    while (!signal.aborted && clock.monotonic() <= untilMs) {
      deadline.restart();
      await pause();
      await provider.ping(signal);
    }
  }

  private available(): void {
    this.breaker.succeeded();
    this.isStuck = false;
    this.state = { state: "ready", error: null };
  }

  private unavailable(cause: unknown): Failure {
    const failure = explainFailure(cause, this.endpoint.settings, this.endpoint.address, this.services);
    const { code, message: error } = failure;
    if (error !== this.state.error) this.services.log.warn("model.failed", { model: this.name, code, error });
    this.state = { state: "unavailable", error };
    return failure;
  }
}

function tokensOf({ messages, tools }: ModelRequest): number {
  return estimateMessages(messages) + estimateTokens(JSON.stringify(tools));
}

/** Opens after failures in a row, for a rest that doubles each time that the next try fails too. */
class Breaker {
  private failures = 0;
  private closesAtMs = Number.NEGATIVE_INFINITY;

  constructor(private readonly clock: Clock) {}

  get open(): boolean {
    return this.clock.monotonic() < this.closesAtMs;
  }

  succeeded(): void {
    this.failures = 0;
    this.closesAtMs = Number.NEGATIVE_INFINITY;
  }

  failed(): void {
    if (this.open || ++this.failures < FAILURES_TO_OPEN) return;
    const restMs = Math.min(LONGEST_REST_MS, FIRST_REST_MS * 2 ** (this.failures - FAILURES_TO_OPEN));
    this.closesAtMs = this.clock.monotonic() + restMs;
  }
}

const usage = z.object({ day: z.string(), tokens: z.number() });

/** A cap on a model's tokens per day, kept across restarts. */
export class TokenBudget {
  private used: z.output<typeof usage> | undefined;

  constructor(
    private readonly key: string,
    private readonly limit: number,
    private readonly today: () => string,
    private readonly store: Store,
  ) {}

  async left(): Promise<number> {
    this.used ??= await this.store.fact(this.key, usage);
    return this.limit - this.spent();
  }

  /** Counts the most that a request can cost before it is sent, so that neither a crash nor a failure hides it. */
  async reserve(tokens: number, say: Messages): Promise<void> {
    if (tokens > (await this.left())) throw new Failure("budget_spent", say.tokensSpent(this.limit));
    await this.add(tokens);
  }

  /** Corrects a reservation, once the real cost is known. */
  async add(tokens: number): Promise<void> {
    this.used = { day: this.today(), tokens: Math.max(0, this.spent() + tokens) };
    await this.store.setFact(this.key, this.used);
  }

  private spent(): number {
    return this.used?.day === this.today() ? this.used.tokens : 0;
  }
}
