import type { Agent } from "../../agent/agent.ts";
import type { DiagnosisRequest } from "../../automation/engine.ts";
import { known } from "../../automation/steps/kinds.ts";
import { notifiersOf, runSteps, type Step, type StepHost, setsOf } from "../../automation/steps/step.ts";
import { Wording } from "../../automation/steps/wording.ts";
import { errorBody, Failure, hasCode, messageOf } from "../../base/errors.ts";
import { type Action, type Caller, type Consent, failedAction, rolloutFor } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { clip } from "../../base/text.ts";
import { atMost } from "../../base/waiting.ts";
import type { Expression } from "../../conditions/expression.ts";
import type { Plant } from "../../plant/plant.ts";
import type { Value } from "../../plant/point.ts";
import { isResting } from "../../plant/values.ts";
import type { Watcher } from "../../plant/watcher.ts";
import type { Audit } from "../../safety/audit.ts";
import type { Gate, PlanConsent, WriteAction } from "../../safety/gate.ts";
import type { Leases } from "../../safety/leases.ts";
import { orThrow, writeTool } from "../../safety/operations.ts";
import type { Tool } from "../../skills/load.ts";
import { leftOf, spanOf } from "../../store/saved.ts";
import { CALLED_OFF, type Job, type JobStore, type OnError, type StepRecord } from "./job.ts";

/** A step, with what decides whether it runs and what its failure means. */
export interface GuardedStep {
  step: Step;
  /** Its place within the step that holds it. */
  name: string;
  when: Expression | undefined;
  /** Positions in its own list, from 1. */
  after: number[];
  /** It runs only if that step's `when` was false. */
  insteadOf: number | undefined;
  /** Later steps rely on it, so it is never skipped unless it says so itself. */
  guard: "verify" | "confirm" | undefined;
  onError: OnError | undefined;
  /** It has an effect that nothing can read back, and that isn't saved by the step itself. */
  tells: boolean;
}

const MAX_TEXT_CHARS = 2000;
const SAFE_WAIT_MS = 200;
export const MAX_RESULT_CHARS = 6000;

export interface JobParts {
  plant: Plant;
  watcher: Watcher;
  gate: Gate;
  leases: Leases;
  audit: Audit;
  jobStore: JobStore;
  /** How to cancel each plan that is under way, by its job. */
  plans: Map<string, (why: Failure) => void>;
  /** Reads them from their devices now, all at once. */
  refresh(points: readonly string[], signal: AbortSignal): Promise<void>;
  tool(name: string): Promise<Tool | undefined>;
  /** Throws when no run may start. */
  agent(): Agent;
  log(who: string, text: string): void;
  diagnose(request: DiagnosisRequest): void;
  remember(text: string, source: string): void;
}

/** How a task or a plan wants its job run. */
export interface JobOptions {
  caller: Caller;
  onError: OnError;
  tools?: readonly string[];
  memory?: { store_conversation: boolean; store_tool_results: boolean };
  lastResult?: string;
  timeoutMs?: number;
  /** Is handed each long wait. With `pending`, it is for a person. */
  onWait<T>(work: Promise<T>, pending?: Action): Promise<T>;
  /** What a plan was confirmed on. A step that finds otherwise throws `changed`, and is left to be planned again. */
  basis?: { consent: Consent; previous: Map<string, Value | null>; truths: Map<string, boolean> };
}

/** Where in its job a step runs, and for whom. */
export interface StepContext {
  key: string;
  scope: string;
  entry: StepRecord;
  caller: Caller;
  signal: AbortSignal;
}

export type JobHost = StepHost & Required<Pick<StepHost, "wait">> & StepContext & { execution: Execution };

/** Runs steps against a job's record. A step that is on record as over is never run again, so a job can go on after a restart. */
export class Execution {
  readonly wording: Wording;
  /** The step that failed asks for what came before it to be undone. */
  mustUndo = false;
  private steps: readonly Step[] = [];

  constructor(
    readonly job: Job,
    readonly options: JobOptions,
    readonly parts: JobParts,
    readonly services: Services,
  ) {
    this.wording = new Wording(parts.plant, services.say);
  }

  get isShadowed(): boolean {
    return rolloutFor(this.options.caller, this.parts.gate.policy.rollout) === "shadow";
  }

  get hasShadowed(): boolean {
    return this.job.steps.some(({ effect }) => effect?.status === "shadowed");
  }

  /** Throws what ended it early. */
  async run(steps: readonly Step[], given: AbortSignal): Promise<void> {
    const revoked = new AbortController();
    const signal = AbortSignal.any([given, revoked.signal]);
    using _ = this.parts.leases.onRevoked(this.job.job, (message) =>
      revoked.abort(new Failure("interrupted", message)),
    );
    const entry: StepRecord = { key: "", does: "", state: "begun", scope: "" };
    this.steps = steps;
    await runSteps(steps, this.host({ key: "", scope: "", entry, caller: this.options.caller, signal }));
    signal.throwIfAborted();
    this.parts.leases.close(this.job.job);
  }

  /** What the steps so far have found. One item of a `for_each` sees nothing of the others. */
  texts(scope = ""): string[] {
    const visible = this.job.steps.filter((entry) => scope.startsWith(entry.scope) || entry.scope.startsWith(scope));
    return visible.flatMap(({ text }) => text || []);
  }

  shadow(entry: StepRecord, tool: string): void {
    entry.effect = { tool, arguments: {}, status: "shadowed" };
  }

  async step(guarded: GuardedStep, outer: JobHost): Promise<void> {
    const { job } = this;
    const key = outer.key ? `${outer.key}/${guarded.name}` : guarded.name;
    const kept = job.steps.find((entry) => entry.key === key);
    if (kept && kept.state !== "begun" && (await this.stillHolds(guarded, kept, outer))) return;
    const entry: StepRecord = kept ?? {
      key,
      does: guarded.step.words(this.wording),
      state: "begun",
      scope: outer.scope,
    };
    if (!kept) job.steps.push(entry);
    try {
      const skipped = kept ? undefined : await this.whySkipped(guarded, entry, outer);
      if (skipped) entry.note = skipped;
      else await this.perform(guarded, this.host({ ...outer, key, entry }));
      entry.state = skipped ? "skipped" : "done";
      entry.text &&= clip(entry.text, MAX_TEXT_CHARS);
      entry.note &&= clip(entry.note, MAX_TEXT_CHARS);
    } catch (error) {
      this.fail(guarded, entry, outer.signal.aborted ? outer.signal.reason : error, outer.signal.aborted);
    }
    // If this is lost, a restart finds the step in doubt, which is safe.
    await this.parts.jobStore.save(job).catch(() => {});
  }

  /** Puts on record that an effect is about to happen. Throws if the disk won't take that. */
  async announce(entry: StepRecord, tool: string, given: Record<string, unknown>): Promise<void> {
    entry.effect = { tool, arguments: given, status: "sending" };
    await this.parts.jobStore.save(this.job).catch((error) => {
      entry.effect = undefined;
      throw new Failure("not_recorded", this.services.say.notRecorded(messageOf(error)));
    });
  }

  /** Through the gate and any confirmation. Never throws. */
  async use(
    tool: Tool,
    given: Record<string, unknown>,
    { caller, signal }: Pick<StepContext, "caller" | "signal">,
  ): Promise<Action> {
    const { gate } = this.parts;
    const consent = this.options.basis && { ...this.options.basis.consent, tool: tool.name };
    const first = await gate
      .call(tool, given, { caller, signal, consent })
      .catch((error) => failedAction(tool.name, given, error));
    return await gate.approvals.follow(first, signal, (pending, outcome) => this.options.onWait(outcome, pending));
  }

  write(
    point: string,
    value: Value,
    place: Pick<StepContext, "caller" | "signal">,
    previous: Value | null | undefined,
    isLease: boolean,
  ): Promise<Action & Partial<WriteAction>> {
    const { gate } = this.parts;
    const agreed: PlanConsent = { ...this.options.basis?.consent, previous };
    const reason = `job ${this.job.job}`;
    const tool: Tool = {
      ...writeTool(gate),
      run: (_, call) => gate.write({ point, value, reason, step: { run: this.job.job, isLease } }, call, agreed),
    };
    return this.use(tool, { point, value }, place);
  }

  host({ key, scope, entry, caller, signal }: StepContext): JobHost {
    const { parts, services, job, options } = this;
    const { plant, watcher } = parts;
    const result = () => clip(this.texts(scope).join("\n"), MAX_RESULT_CHARS);
    const variables: Record<string, () => string | undefined> = {
      result,
      payload: () => job.payload,
      last_result: () => options.lastResult,
    };
    return {
      key,
      scope,
      entry,
      caller,
      signal,
      plant,
      watcher,
      services,
      execution: this,
      variable: (name) => variables[name]?.() ?? "",
      decide(judge) {
        entry.choice ??= judge();
        return entry.choice === true;
      },
      async wait(limitMs, wait) {
        entry.wait ??= spanOf(limitMs, services.clock.now());
        await parts.jobStore.save(job).catch(() => {});
        await options.onWait(wait(leftOf(entry.wait, services.clock.now())));
      },
      set: async (point, value, isLease) => {
        await parts.gate.awaitMinimumTime(point, value, job.job, signal);
        const announced = this.announce(entry, "write_point", { point, value });
        // Going safe needs no disk, and nor does the end of a lease.
        if (isLease || !(isResting(plant.point(point), value) || parts.leases.has(job.job, point))) await announced;
        else await atMost(services.clock, SAFE_WAIT_MS, announced);
        const action = await this.write(point, value, { caller, signal }, options.basis?.previous.get(key), isLease);
        const { status, previous = null } = action;
        entry.effect = { tool: "write_point", arguments: { point, value }, status, previous };
        const shown = (given: Value | null) => this.wording.value(point, given);
        if (previous !== null)
          entry.does = services.say.change(this.wording.label(point), shown(previous), shown(value));
        orThrow(action);
        // A plan's note tells what was found and done.
        if (job.task === null) entry.text = services.say.done(entry.does);
      },
      log: (text) => parts.log(caller.who, text),
      notify: (notifiers, text) =>
        services.notices.emit({
          event: "notify",
          cause: "task",
          notify: [...notifiers],
          task: job.task ?? undefined,
          job: job.job,
          message: text ?? (result() || `${caller.who}: ${job.cause}`),
        }),
      diagnose: (afterMs) =>
        parts.diagnose({
          kind: "rule",
          name: caller.who,
          message: result() || job.cause,
          inputs: [],
          afterMs,
          outputs: setsOf(this.steps).map(({ point }) => point),
          notifiers: notifiersOf(this.steps),
        }),
      failed(error) {
        throw error;
      },
    };
  }

  /** When a task's job goes on, what its guards found before may be old: a `verify` runs again, as does a `confirm` that wasn't needed then. */
  private async stillHolds({ guard, step, when }: GuardedStep, entry: StepRecord, host: JobHost): Promise<boolean> {
    const { steps, task } = this.job;
    const written = steps.slice(steps.indexOf(entry)).map(({ effect }) => effect?.arguments.point);
    const isOld =
      guard === "verify"
        ? entry.state === "done" && !step.reads?.points?.some((name) => written.includes(name))
        : guard === "confirm" && entry.choice === false && when && host.watcher.evaluate(when) !== false;
    if (task === null || !isOld) return true;
    Object.assign(entry, { state: "begun", note: undefined, choice: undefined });
    return false;
  }

  private async whySkipped(
    { when, after, insteadOf }: GuardedStep,
    entry: StepRecord,
    host: JobHost,
  ): Promise<string | undefined> {
    const { say } = this.services;
    const { key } = entry;
    const at = (position: number) =>
      this.job.steps.find((one) => one.key === key.replace(/\d+$/, String(position - 1)));
    // Where the rest is real, what was only shadowed hasn't happened.
    const isDone = (one?: StepRecord) =>
      one?.state === "done" && (this.isShadowed || one.effect?.status !== "shadowed");
    const undone = after.find((position) => !isDone(at(position)));
    if (undone) return say.afterUndone(undone);
    if (insteadOf && !(at(insteadOf)?.state === "skipped" && at(insteadOf)?.choice === false))
      return say.otherBranch(insteadOf);
    if (!when) return undefined;
    await this.parts.refresh(when.points, host.signal);
    const isMet = known(when, host) === true;
    const words = this.wording.condition(when);
    if (this.options.basis?.truths.get(key) === !isMet) throw new Failure("changed", say.basisChanged(words));
    if (isMet) return undefined;
    entry.choice = false;
    return say.notMet(words);
  }

  private async perform({ step, tells }: GuardedStep, host: JobHost): Promise<void> {
    const { entry, signal } = host;
    if (entry.effect?.status === "done") return;
    if (tells && this.isShadowed) return this.shadow(entry, "tell");
    const running = step.run(host);
    if (tells) {
      // In the same turn, and so in the transaction that has its event or its note.
      entry.effect = { tool: "tell", arguments: {}, status: "done" };
      void this.parts.jobStore.keep(this.job);
    }
    await running;
    // A list of steps, and a wait, end quietly when they are cut short.
    if (entry.effect?.status !== "done") signal.throwIfAborted();
  }

  /** Throws, unless the step may be skipped. */
  private fail(guarded: GuardedStep, entry: StepRecord, error: unknown, isAborted: boolean): void {
    const usual = guarded.guard && this.options.onError === "skip" ? "stop" : this.options.onError;
    const { onError = usual } = guarded;
    const { steps } = this.job;
    const { code, message } = errorBody(error);
    if (code === "stopping") throw error;
    if (this.options.basis && hasCode(error, "changed")) {
      steps.splice(steps.indexOf(entry), 1);
      throw error;
    }
    const isCalledOff = CALLED_OFF.includes(code);
    const isSkipped = onError === "skip" && !isCalledOff && !isAborted;
    const isInnermost = !steps.some(({ key }) => key.startsWith(`${entry.key}/`));
    entry.state = isSkipped ? "skipped" : "failed";
    entry.note = clip(message, MAX_TEXT_CHARS);
    if (isCalledOff || isSkipped) this.mustUndo = false;
    else if (isInnermost) this.mustUndo = onError === "undo";
    else this.mustUndo ||= onError === "undo" && this.options.onError !== "undo";
    if (!isSkipped) throw error;
    const points = guarded.step.sets?.map(({ point }) => point) ?? [];
    this.parts.leases.interrupt(({ run, point }) => run === this.job.job && points.includes(point));
  }
}
