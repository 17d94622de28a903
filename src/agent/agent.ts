import { every } from "../base/clock.ts";
import { Failure, messageOf } from "../base/errors.ts";
import type { Action, Call } from "../base/operation.ts";
import { askerOf } from "../base/privacy.ts";
import type { Services } from "../base/services.ts";
import { inSlices } from "../base/slices.ts";
import { clip } from "../base/text.ts";
import { atMost, onAbort } from "../base/waiting.ts";
import type { Message } from "../models/provider.ts";
import { Answering } from "./answering.ts";
import { Names } from "./language/names.ts";
import { answerIn, MAX_PARSED_CHARS } from "./language/parse.ts";
import { type Reading, sure } from "./language/reading.ts";
import type { StopCall } from "./language/stop.ts";
import type { AgentParts } from "./parts.ts";
import { fixedPrompt, withNotes } from "./prompt.ts";
import { type BackgroundRequest, type Dispatch, isPerson, Run, type RunSummary } from "./run.ts";
import { type Thread, Threads } from "./threads.ts";
import { specOf } from "./toolbox.ts";

export interface Request {
  text: string;
  conversation: string | undefined;
  /** Set if it mentions the emergency stop, which hasn't been engaged for it. */
  stop: StopCall | undefined;
  dispatch: Dispatch;
}

/** A yes, a no, or the readings that a number chooses: two, if it is also the number in another's name. */
type Answer = "yes" | "no" | Reading[];

const MAX_RUNNING = 8;
const WARM_RETRY_MS = 60_000;
/** Of the prompt's room: the most that the fixed prompt and the notes take together. */
const NOTES_SHARE = 0.7;

/** Starts a run for each request, and takes the answers to the questions that runs put. */
export class Agent {
  private readonly fixedPrompt: Message;
  private readonly stopping = new AbortController();
  private readonly retired = new AbortController();
  private readonly threads: Threads;
  private learning: Promise<Names> | undefined;
  private readonly working = new Set<Promise<void>>();

  constructor(
    private readonly parts: AgentParts,
    private readonly services: Services,
  ) {
    this.threads = new Threads(services.clock);
    this.fixedPrompt = fixedPrompt(parts.site, parts.toolbox.basics.map(specOf));
  }

  /** Warms the model now, and again whenever it is found to have been down. */
  keepWarm(): void {
    const { models, runs } = this.parts;
    void this.warm();
    const retry = () => models?.primary.status().state === "unavailable" && runs.active.size === 0 && this.warm();
    onAbort(this.lifetime, every(this.services.clock, WARM_RETRY_MS, retry));
  }

  async warm(): Promise<void> {
    const { models } = this.parts;
    if (models) await models.primary.warm(await this.currentPrompt(), this.lifetime);
  }

  private get lifetime(): AbortSignal {
    return AbortSignal.any([this.stopping.signal, this.retired.signal]);
  }

  /** With the notes and the skills as they are now. */
  async currentPrompt(): Promise<Message> {
    const { siteMemory, toolbox, models } = this.parts;
    const [notes] = await Promise.all([siteMemory.notes.snapshot(), toolbox.library.refresh()]);
    const room = Math.min(models?.primary.promptRoom ?? Infinity, models?.fallback?.promptRoom ?? Infinity);
    const { prompt, isCut } = withNotes(
      this.fixedPrompt,
      notes,
      toolbox.library.skills.filter(({ folder }) => folder),
      room * NOTES_SHARE,
    );
    if (isCut) siteMemory.notes.problems.push(this.services.say.notesCut);
    return prompt;
  }

  /** Returns when the run ends or waits for a confirmation. Until then, the call's signal cancels it. */
  async ask(request: Request, call: Call): Promise<RunSummary> {
    const { runs, settings } = this.parts;
    const { say } = this.services;
    this.stopping.signal.throwIfAborted();
    const thread = this.threads.get(call.caller, request.conversation);
    const answer = thread && (await this.answerIn(request.text, thread));
    const waiting = thread && this.approvalOf(thread.run);
    if (waiting && (answer === "yes" || answer === "no")) return await this.decide(thread.run, answer, request, call);
    // A question that was put is answered by the next words, or not at all.
    if (waiting && (thread.run.readBack !== undefined || answer) && isPerson(call.caller))
      await this.decide(thread.run, "no", request, { ...call, progress: undefined });
    const running = [...runs.active.values()].filter((run) => run.summary.status === "running");
    if (running.length >= MAX_RUNNING && !request.stop) throw new Failure("busy", say.busy);

    const run = new Run(request.text, call.caller, settings.run_timeout, this.services, undefined, request.dispatch);
    const stopped = run.follow(call);
    const unlisten = onAbort(call.signal, () => run.cancel(new Failure("cancelled", say.cancelled)));
    const given = givenBy(answer, request, thread);
    const work = this.perform(run, request.conversation, thread, given).finally(() => this.working.delete(work));
    this.working.add(work);
    const summary = await stopped.finally(unlisten);
    // To choose a rival that was read back is to confirm it. High risk is shown with its values first.
    const [choice, doubt] = Array.isArray(answer) ? answer : [];
    const isHighRisk = choice?.kind === "set" && choice.point.write?.risk === "high";
    const isConfirmed = waiting && choice && !doubt && !isHighRisk && isPerson(call.caller) && this.approvalOf(run);
    return isConfirmed ? await this.decide(run, "yes", request, call) : summary;
  }

  /** Runs a background request to its end, and gives how that went. The call's signal cancels it. */
  async work(text: string, background: BackgroundRequest, call: Call): Promise<RunSummary & { effects: Action[] }> {
    const { settings, toolbox } = this.parts;
    const run = new Run(text, call.caller, background.timeoutMs ?? settings.run_timeout, this.services, background);
    const unlisten = onAbort(call.signal, () => run.cancel(call.signal.reason));
    await this.perform(run).finally(unlisten);
    return { ...run.summary, effects: toolbox.effects(run) };
  }

  /** Frees what can be built again. */
  shed(): void {
    this.learning = undefined;
  }

  /** Another has taken its place. */
  retire(): void {
    this.retired.abort();
  }

  async stop(): Promise<void> {
    const why = new Failure("stopping", this.services.say.stopping);
    this.stopping.abort(why);
    for (const run of this.parts.runs.active.values()) run.cancel(why);
    await atMost(this.services.clock, 2000, Promise.all(this.working));
  }

  /** Built in slices, when the first request needs it. */
  private names(): Promise<Names> {
    this.learning ??= inSlices(Names.learn(this.parts.vocabulary));
    return this.learning;
  }

  private approvalOf(run: Run): string | undefined {
    return run.actions.find(({ approval }) => approval && this.parts.approvals.isWaiting(approval))?.approval;
  }

  private async answerIn(text: string, { run, choices }: Thread): Promise<Answer | undefined> {
    const { lexer } = await this.names();
    const isOfStop = run.actions.some(({ tool, status }) => tool === "estop" && status === "pending");
    const answer = answerIn(lexer.sentence(text.slice(0, MAX_PARSED_CHARS)), isOfStop);
    if (typeof answer !== "number") return answer;
    const listed = choices[answer - 1];
    const isNamed = (one: Reading) =>
      one.kind === "set" && lexer.name(one.point.label).some(({ number }) => number === answer);
    const [named, another] = choices.filter(isNamed);
    if (!listed) return undefined;
    if (named && !another && named !== listed)
      return [named, listed].map((one) => ({ ...one, cost: 0, isSure: false }));
    return answer === 1 && this.approvalOf(run) ? "yes" : [listed];
  }

  /** Answers the confirmation that the run waits for, and goes on with it. */
  private async decide(run: Run, answer: "yes" | "no", { dispatch }: Request, call: Call): Promise<RunSummary> {
    const approval = this.approvalOf(run) ?? "";
    if (!isPerson(call.caller)) throw new Failure("forbidden", this.services.say.agentCantApprove);
    const next = run.follow(call);
    const envelope = await dispatch(answer === "yes" ? "approve" : "deny", { approval }, call);
    if (!envelope.ok && this.parts.approvals.isWaiting(approval))
      throw new Failure(envelope.error.code, envelope.error.message);
    return await next.finally(
      onAbort(call.signal, () => run.cancel(new Failure("cancelled", this.services.say.cancelled))),
    );
  }

  /** Never throws. */
  private async perform(run: Run, name?: string, before?: Thread, given?: Reading[]): Promise<void> {
    const { toolbox, siteMemory, runs } = this.parts;
    const thread: Thread = { run, topic: { points: [] }, choices: [] };
    this.threads.set(run.caller, name, thread);
    runs.opened(run);
    try {
      const [names, conversation] = await Promise.all([this.names(), siteMemory.conversations.open(run.caller, name)]);
      const fixed = async () => (conversation.fixed ??= await this.currentPrompt());
      const turn = { thread, before, conversation, isNamed: name !== undefined, given, names, fixed };
      await new Answering(turn, this.parts, this.services).finish();
    } catch (error) {
      run.finish([...new Set([messageOf(error), ...toolbox.report(run)])].join("\n"), error);
    }
    runs.closed(run);
    if (run.background) return;
    this.rememberChanges(run);
    this.services.notices.emit({
      event: "run.finished",
      run: run.id,
      asker: askerOf(run.caller),
      message: run.summary.reply,
    });
  }

  private rememberChanges(run: Run): void {
    const { who, channel } = run.caller;
    const done = this.parts.toolbox
      .effects(run)
      .filter(
        ({ status, tool }) => status === "done" && !/^(?:memory|log_add|skill_draft|rule_draft|plan)$/.test(tool),
      );
    const text = this.services.say.asked(
      who,
      clip(run.summary.request, 200),
      done.map(({ message }) => clip(message, 200)),
    );
    if (done.length > 0) this.parts.remember({ kind: "run", text, source: `${who} (${channel}), run ${run.id}` });
  }
}

/** What a request means with no parsing: it answers the last reply's question, or mentions the stop. */
function givenBy(answer: Answer | undefined, { stop }: Request, thread: Thread | undefined): Reading[] | undefined {
  if (Array.isArray(answer)) return answer;
  if (answer === "no" && thread?.topic.isOpen) return [sure({ kind: "withdrawn" })];
  if (stop === "talk") return [sure({ kind: "stop", call: "talk" })];
  return stop && [{ ...sure({ kind: "stop", call: "doubt" }), isSure: false }];
}
