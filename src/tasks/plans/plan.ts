import { PLAN_TOOL, type PlanStep, planDraft } from "../../agent/drafts.ts";
import { DAY_MS, localStamp } from "../../base/calendar.ts";
import { ERROR_STATUS, Failure, hasCode } from "../../base/errors.ts";
import { type Action, type Call, operation } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { clip } from "../../base/text.ts";
import type { Tool } from "../../skills/load.ts";
import { askPerson } from "../jobs/confirmation.ts";
import { Execution, type JobOptions, type JobParts } from "../jobs/execution.ts";
import { endJob, type Job, newJob, reportOf } from "../jobs/job.ts";
import { undo } from "../jobs/recovery.ts";
import { type DryRun, dryRun, pointsOf, withReadsJoined } from "./dry-run.ts";

const MAX_ROUNDS = 4;
const FAILURES = `task IS NULL AND job ->> 'status' = 'failed' AND job ->> 'queued' >= ?
  AND EXISTS (SELECT 1 FROM json_each(job, '$.planned.points') WHERE value IN (SELECT value FROM json_each(?)))`;
const SIMILAR_FOR_MS = 30 * DAY_MS;

export interface PlanParts extends JobParts {
  timezone: string | undefined;
}

/** The agent's tool for a request of several steps. */
export function planTool(parts: PlanParts, services: Services): Tool {
  return {
    ...operation({
      ...PLAN_TOOL,
      input: planDraft,
      role: "operator",
      risk: "low",
      actuates: true,
      timeoutMs: null,
      run: (given, call) => new Plan(given, call, parts, services).start(),
    }),
    needsOffer: true,
  };
}

/** How the latest plans about any of these points failed, a sentence each. */
export async function earlierFailures(
  points: readonly string[],
  { jobStore, timezone }: PlanParts,
  { clock, say }: Services,
): Promise<string[]> {
  const since = new Date(clock.now() - SIMILAR_FOR_MS).toISOString();
  const jobs = await jobStore.where(FAILURES, 2, since, JSON.stringify(points)).catch(() => []);
  return jobs.map(({ queued, error }) =>
    say.failedBefore(localStamp(Date.parse(queued), timezone), clip(error?.message ?? "", 200)),
  );
}

/** One plan: checked, confirmed whole, and carried out by code. What it rested on is checked again, and it is planned anew if that has changed. */
class Plan {
  private readonly draft: PlanStep[];
  private readonly job: Job;
  private readonly execution: Execution;
  /** Resolves when it next needs a person, or ends. */
  private stop = Promise.withResolvers<Action>();
  private readonly cancelling = new AbortController();
  private readonly signal: AbortSignal;

  constructor(
    private readonly given: { steps: PlanStep[] },
    call: Call,
    private readonly parts: PlanParts,
    private readonly services: Services,
  ) {
    const { caller } = call;
    const onWait: JobOptions["onWait"] = (work, pending) => {
      if (pending) this.halt(pending);
      return work;
    };
    this.signal = AbortSignal.any([call.signal, this.cancelling.signal]);
    this.draft = withReadsJoined(given.steps);
    this.job = newJob(
      { task: null, priority: "person", cause: `for ${caller.who}, run ${caller.run}` },
      services.clock.now(),
    );
    this.execution = new Execution(this.job, { caller, onError: "undo", onWait }, parts, services);
  }

  /** Throws if the gate refuses it in the dry run, and then nothing was done. */
  async start(): Promise<Action> {
    const first = await dryRun(this.draft, this.execution, this.signal);
    const { promise } = this.stop;
    this.parts.plans.set(this.job.job, (why) => this.cancelling.abort(why));
    void this.carryOut(first).then(
      () => this.end(undefined),
      (error) => this.end(error),
    );
    return await promise;
  }

  private async carryOut(first: DryRun): Promise<void> {
    const { execution, job, draft } = this;
    const { signal } = this;
    const { say } = this.services;
    const [failure] = await earlierFailures(pointsOf(draft), this.parts, this.services);
    let checked = first;
    let why: string | undefined;
    job.planned = { steps: first.steps.map((step) => step.words(execution.wording)), points: pointsOf(draft) };
    job.status = "running";
    for (let round = 1; ; round++) {
      const { steps, previous, truths, asks, hasEffects } = checked;
      const shown = [checked.change, failure?.replace(/[.。]$/, "")].filter(Boolean).join(". ");
      const change = why === undefined ? shown : say.replanned(why, shown);
      const question = { tool: PLAN_TOOL.name, arguments: this.given, change, reply: () => this.stop.promise };
      const mustAsk = asks || (why !== undefined && hasEffects && !execution.isShadowed);
      try {
        const consent = mustAsk ? await askPerson(execution, question, signal) : {};
        if (mustAsk) await this.checkBasis(checked);
        execution.options.basis = { consent, previous, truths };
        return await execution.run(steps, signal);
      } catch (error) {
        if (!hasCode(error, "changed") || round === MAX_ROUNDS) throw error;
        why = error.message;
      }
      checked = await dryRun(draft, execution, signal).catch((error) => {
        execution.mustUndo = job.steps.length > 0 && (draft[job.steps.length]?.on_error ?? "undo") === "undo";
        throw error;
      });
    }
  }

  /** Before the first write, so that a plan doesn't begin which is known not to end. */
  private async checkBasis(confirmed: DryRun): Promise<void> {
    const { execution, draft } = this;
    const { say } = this.services;
    const now = await dryRun(draft, execution, this.signal).catch((error) => {
      throw new Failure("changed", error.message);
    });
    const flipped = [...confirmed.truths].filter(([key, truth]) => now.truths.get(key) !== truth);
    const moved = [...confirmed.previous].filter(
      ([key, value]) => now.previous.has(key) && now.previous.get(key) !== value,
    );
    const what = [
      ...flipped.map(([key]) => execution.wording.condition({ source: draft[Number(key)]?.when ?? "" })),
      ...moved.map(([key]) => execution.wording.label(draft[Number(key)]?.set ?? "")),
    ];
    if (what.length > 0) throw new Failure("changed", say.basisChanged(what.join(", ")));
  }

  private async end(cause: unknown): Promise<void> {
    const { execution, job } = this;
    const { say, clock } = this.services;
    if (execution.mustUndo) await undo(execution, this.signal);
    this.parts.leases.interrupt(({ run }) => run === job.job);
    this.parts.plans.delete(job.job);
    // Left open, it becomes a dead letter at the next start, as after a crash.
    const unfinished = hasCode(cause, "stopping") && job.steps.length > 0 ? { ...job } : undefined;
    job.status = execution.hasShadowed ? "shadowed" : "done";
    endJob(job, cause, clock.now());
    const { error } = job;
    const report = job.steps.length > 0 ? reportOf(job, say) : [];
    if (error && !report.some((line) => line.includes(error.message))) report.unshift(error.message);
    const message = report.join("\n");
    job.result = message;
    await this.parts.jobStore.keep(unfinished ?? job);
    const steps = job.steps.flatMap(({ effect, state, does }): Action[] => {
      if (!effect || effect.tool === "tell" || state === "undone") return [];
      const status = effect.status === "sending" ? "unknown" : effect.status;
      return [{ tool: effect.tool, arguments: effect.arguments, status, message: does }];
    });
    // After a write has gone out, "refused" would say that nothing happened.
    const hasActed = job.steps.some(({ effect }) => effect && effect.status !== "refused");
    const code = error && hasActed && ERROR_STATUS[error.code] === "refused" ? "tool_failed" : error?.code;
    const status = code ? ERROR_STATUS[code] : execution.hasShadowed ? "shadowed" : "done";
    this.stop.resolve({
      tool: PLAN_TOOL.name,
      arguments: this.given,
      status,
      message,
      steps,
      error: code && { code, message },
    });
  }

  private halt(pending: Action): void {
    const { stop } = this;
    const next = Promise.withResolvers<Action>();
    this.stop = next;
    stop.resolve({ ...pending, next: () => next.promise });
  }
}
