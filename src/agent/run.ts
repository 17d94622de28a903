import { isoTime } from "../base/clock.ts";
import { type Envelope, type ErrorBody, errorBody, Failure, failed } from "../base/errors.ts";
import type { Action, Call, Caller, Progress, Role, TraceEntry } from "../base/operation.ts";
import { askerOf } from "../base/privacy.ts";
import type { Services } from "../base/services.ts";
import { clip, newId } from "../base/text.ts";
import { Deadline, unlessAborted } from "../base/waiting.ts";
import type { ToolCall } from "../models/provider.ts";
import type { Point, Value } from "../plant/point.ts";

const MAX_TRACED_CHARS = 2000;

export interface Answer {
  reply: string;
  run: string;
  actions: Action[];
  /** While a reading waits for a yes: the question, with its numbered rivals. The reply begins with it. */
  question?: string;
}

/** Runs a command as any channel would. It never throws. */
export type Dispatch = (command: string, given: unknown, call: Call) => Promise<Envelope>;

export interface RunSummary extends Answer {
  status: "running" | "waiting" | "done" | "failed" | "cancelled" | "interrupted";
  request: string;
  who: string;
  /** Missing from a run that data version 4 or older has stored. */
  channel?: string;
  role?: Role;
  started: string;
  error?: ErrorBody;
}

/** A request that no person waits for: a task's, or a diagnosis. It gives way to any who does. */
export interface BackgroundRequest {
  /** Shown beside the request, as data. */
  facts: readonly string[];
  /** The only ones that it may use. Without it, those that the request calls for. */
  tools?: readonly string[];
  /** The most that it may do, where its words are code's and bound nothing. */
  risk?: "none" | "low";
  points?: Point[];
  /** It must answer with one of these. */
  answers?: string[];
  /** Left to choose, a small model calls every tool, and then repeats the last result in place of its answer. */
  looksOnce?: boolean;
  endsOnSuccess?: boolean;
  keepsConversation?: boolean;
  timeoutMs?: number;
  /** Throws to keep the call from being made. */
  beforeEffect?(call: ToolCall): Promise<void>;
  /** Is handed each wait for a person. */
  onWait?<T>(outcome: Promise<T>, pending: Action): Promise<T>;
}

/** No model, and no agent of another box. */
export function isPerson({ channel, via, run }: Caller): boolean {
  return channel !== "mcp" && via === undefined && run === undefined;
}

/** One request, from its first word to its last reply. It outlives its caller while it waits for a confirmation. */
export class Run {
  readonly id = newId("r");
  readonly caller: Caller;
  readonly actions: Action[] = [];
  /** What the points that it wrote had before. */
  readonly previous: [point: string, value: Value][] = [];
  readonly trace: TraceEntry[] = [];
  readonly deadline: Deadline;
  readonly summary: RunSummary;
  /** Set if code didn't account for all of a person's words. Each effect is then confirmed, after this question. */
  readBack: string | undefined;
  /** What its reply says last, after the gate's report. */
  afterword: string | undefined;
  private readonly controller = new AbortController();
  private readonly startedMs: number;
  private readonly listeners = new Set<(progress: Progress) => void>();
  private shown = "";
  private stop = Promise.withResolvers<RunSummary>();

  constructor(
    readonly request: string,
    private readonly asker: Caller,
    timeoutMs: number,
    private readonly services: Services,
    readonly background?: BackgroundRequest,
    private readonly commands?: Dispatch,
  ) {
    const { clock, say, redact } = services;
    this.caller = { ...asker, run: this.id };
    this.startedMs = clock.monotonic();
    const late = () => new Failure("timeout", say.timedOut(this.id, timeoutMs / 1000));
    this.deadline = new Deadline(clock, timeoutMs, late, this.controller.signal);
    const identity = { run: this.id, request: redact(request), ...askerOf(asker), started: isoTime(clock.now()) };
    this.summary = { ...identity, status: "running", reply: "", actions: this.actions };
  }

  get signal(): AbortSignal {
    return this.deadline.signal;
  }

  get isPersons(): boolean {
    return !this.background && isPerson(this.asker);
  }

  /** For whom its tools run. */
  get actor(): Caller {
    const { caller, readBack } = this;
    return readBack === undefined || caller.rollout === "shadow" ? caller : { ...caller, rollout: "approve" };
  }

  /** Runs a command that code has read in the request: as the person's own, if it is a person who asked. */
  async dispatch(command: string, given: unknown): Promise<Envelope> {
    const call = { caller: this.isPersons ? this.asker : this.caller, signal: this.signal };
    return (
      (await this.commands?.(command, given, call)) ?? failed(new Failure("forbidden", this.services.say.onlyAPerson))
    );
  }

  cancel(why: Failure): void {
    this.controller.abort(why);
  }

  /** Adds to the trace, without secrets and within a bound. */
  note(stage: string, details: Record<string, unknown>): void {
    const clean = (_key: string, value: unknown) =>
      typeof value === "string" ? clip(this.services.redact(value), MAX_TRACED_CHARS) : value;
    const entry = { stage, at_ms: this.elapsedMs(), ...JSON.parse(JSON.stringify(details, clean)) };
    this.trace.push(entry);
    this.services.log.debug("run.step", { run: this.id, ...entry });
    this.show({ kind: "trace", entry, run: this.id });
  }

  elapsedMs(): number {
    return Math.round(this.services.clock.monotonic() - this.startedMs);
  }

  show(progress: Progress): void {
    if (progress.kind !== "trace") this.shown = progress.kind === "text" ? this.shown + progress.text : "";
    for (const listener of this.listeners) listener(progress);
  }

  /** Passes on the run's progress until it next stops: for a confirmation, or for good. */
  async follow({ progress }: Pick<Call, "progress">, signal?: AbortSignal): Promise<RunSummary> {
    if (this.summary.status !== "running" && this.summary.status !== "waiting") return { ...this.summary };
    const listener = (event: Progress) => progress?.(event);
    if (this.shown !== "") listener({ kind: "text", text: this.shown });
    this.listeners.add(listener);
    return await unlessAborted(this.stop.promise, signal).finally(() => this.listeners.delete(listener));
  }

  /** Answers whoever follows with `reply`, and waits for a person without counting the time. */
  async park<T>(reply: string, outcome: Promise<T>): Promise<T> {
    this.halt("waiting", [this.readBack, reply].filter(Boolean).join("\n"), this.readBack || undefined);
    const result = await this.deadline.excluding(outcome);
    this.summary.status = "running";
    return result;
  }

  finish(reply: string, cause?: unknown): void {
    const error = cause === undefined ? undefined : errorBody(cause);
    const stopped = ["cancelled", "stopping", "stopped"].includes(error?.code ?? "") ? "cancelled" : "failed";
    this.note("end", { reply, error: error?.code });
    this.summary.error = error;
    this.halt(error ? stopped : "done", reply);
    this.deadline[Symbol.dispose]();
  }

  private halt(status: RunSummary["status"], reply: string, question?: string): void {
    const { redact } = this.services;
    Object.assign(this.summary, { status, reply: redact(reply), question: question && redact(question) });
    this.stop.resolve({ ...this.summary, actions: [...this.actions] });
    this.stop = Promise.withResolvers();
  }
}
