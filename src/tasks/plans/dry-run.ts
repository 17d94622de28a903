import type { PlanStep } from "../../agent/drafts.ts";
import type { Step } from "../../automation/steps/step.ts";
import { Failure } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import { ConfigDocument } from "../../config/document.ts";
import type { Value } from "../../plant/point.ts";
import { SiteScope } from "../../plant/site-scope.ts";
import { acceptValue, holdsValue, movedBy } from "../../plant/values.ts";
import { checkRole, parseArguments } from "../../safety/admission.ts";
import { decide } from "../../safety/policy.ts";
import type { Execution, GuardedStep, JobOptions } from "../jobs/execution.ts";
import { JobReader } from "../jobs/reader.ts";
import { whyKept } from "../jobs/recovery.ts";

/** An earlier step of the plan may be what lifts these. */
const MAY_PASS = ["interlock", "max_change", "min_on", "min_off"];

/** What is left of a plan, as it would go on the plant as it is now. */
export interface DryRun extends Omit<NonNullable<JobOptions["basis"]>, "consent"> {
  steps: Step[];
  /** The whole of it in words, with its undoing. */
  change: string;
  /** The gate would have a person confirm one of its steps. */
  asks: boolean;
  hasEffects: boolean;
}

/** Reads that follow each other, and that nothing depends on, become one step, whose points are read at once. */
export function withReadsJoined(draft: readonly PlanStep[]): PlanStep[] {
  const needed = new Set(draft.flatMap(({ after = [], instead_of = [] }) => [after, instead_of].flat()));
  const isFree = (at: number) =>
    draft[at]?.read !== undefined &&
    !draft[at].when &&
    !draft[at].instead_of &&
    !draft[at].after?.length &&
    !needed.has(at + 1);
  const steps: PlanStep[] = [];
  const positions = [0];
  for (const [at, step] of draft.entries()) {
    const last = steps.at(-1);
    if (last && isFree(at) && isFree(at - 1) && last.on_error === step.on_error)
      last.read = [last.read ?? [], step.read ?? []].flat();
    else
      steps.push({
        ...step,
        after: step.after?.map((position) => positions[position] ?? position),
        instead_of: step.instead_of && positions[step.instead_of],
      });
    positions.push(steps.length);
  }
  return steps;
}

export function pointsOf(draft: readonly PlanStep[]): string[] {
  return [...new Set(draft.flatMap(({ read = [], set = [] }) => [read, set].flat()))];
}

/** Checks the steps that are left against the gate, and writes nothing. Throws if one of them can't work. */
export async function dryRun(draft: readonly PlanStep[], execution: Execution, signal: AbortSignal): Promise<DryRun> {
  const { job, parts, options, wording, services } = execution;
  const { plant, gate, watcher } = parts;
  const { say } = services;
  const { caller } = options;
  await parts.refresh(
    pointsOf(draft).map((name) => plant.point(name).name),
    signal,
  );
  const resolved = withValues(draft, execution);
  const { steps, guarded } = compile(resolved, execution);
  await parts.refresh(
    guarded.flatMap(({ when }) => when?.points ?? []),
    signal,
  );

  const checked: DryRun = {
    steps,
    change: "",
    asks: false,
    hasEffects: false,
    previous: new Map(),
    truths: new Map(),
  };
  const lines = job.steps.map(({ state, does }) => `${does} [${say.outcomes[state === "begun" ? "left" : state]}]`);
  const undoing = job.steps.flatMap(({ effect }) =>
    effect?.status === "done" ? undoingOf(String(effect.arguments.point), effect.previous, effect.arguments.value) : [],
  );
  const skipped = new Set(job.steps.flatMap(({ state }, at) => (state === "done" ? [] : at + 1)));
  const written = new Map<string, Value>();
  let hasWaited = false;

  function undoingOf(name: string, previous: Value | null | undefined, value: unknown): string[] {
    const point = plant.find(name);
    if (!point || previous === undefined || previous === null || previous === value) return [];
    const accepted = acceptValue(point, String(value), say);
    return whyKept(point, previous, accepted) ? [] : [say.toSet(wording.label(name), wording.value(name, previous))];
  }

  async function tryWrite(
    key: string,
    name: string,
    given: Value,
    { onError, step: own }: GuardedStep,
  ): Promise<string> {
    const step = { run: job.job, isLease: written.has(name) || own.sets?.[0]?.isLease === true };
    const dry = await gate.write({ point: name, value: given, dry_run: true, step }, { caller, signal });
    const point = plant.point(name);
    const isAhead =
      hasWaited || written.has(name) || point.write?.interlock?.points.some((input) => written.has(input));
    if (dry.error && onError !== "skip" && !(isAhead && MAY_PASS.includes(dry.error.code)))
      throw new Failure(dry.error.code, dry.error.message);
    const previous = written.get(name) ?? plant.value(name);
    if (!written.has(name)) checked.previous.set(key, previous);
    written.set(name, dry.value);
    checked.asks ||= point.write !== undefined && decide(gate.policy, caller, point.write, dry.value) === "confirm";
    if (!holdsValue(point, previous, dry.value)) undoing.push(...undoingOf(name, previous, dry.value));
    return say.change(wording.label(name), wording.value(name, previous), wording.value(name, dry.value));
  }

  async function tryCall(name: string, given: unknown): Promise<void> {
    const tool = await parts.tool(name);
    if (!tool || tool.name === "write_point") throw new Failure("not_found", say.noTool(name));
    checkRole(tool, caller, say);
    parseArguments(tool, given, say);
    if (tool.risk === "none") return;
    checked.hasEffects = true;
    checked.asks ||= decide(gate.policy, caller, { risk: tool.risk, auto: false }, true) === "confirm";
    if (tool.undo) undoing.push(say.using(name, JSON.stringify(given), true));
  }

  for (const [at, one] of guarded.entries()) {
    const { set, to, call, with: given = {}, wait } = resolved[at] ?? {};
    const { when, after, insteadOf, onError } = one;
    if (at < job.steps.length) continue;
    // A condition on what the plan itself will bring about can only be judged when it is reached.
    const isSettled = when && !hasWaited && !when.points.some((name) => written.has(name));
    const truth = isSettled ? watcher.evaluate(when) : true;
    if (when && truth === null) throw refusal(at, new Failure("bad_reading", say.unknownResult(when.source)), say);
    if (isSettled) checked.truths.set(one.name, truth === true);
    const isTwin = (other: GuardedStep, place: number) =>
      place < at && when?.points.some((name) => resolved[place]?.set === name && other.when?.points.includes(name));
    if (!hasWaited && guarded.some(isTwin)) throw refusal(at, new Failure("invalid_arguments", say.useInsteadOf), say);
    const otherTruth =
      insteadOf && (checked.truths.get(String(insteadOf - 1)) ?? job.steps[insteadOf - 1]?.state === "done");
    if (otherTruth) skipped.add(at + 1);
    let line = one.step.words(wording);
    if (truth !== true || after.some((position) => skipped.has(position))) skipped.add(at + 1);
    try {
      if (!skipped.has(at + 1) && set !== undefined && to !== undefined) line = await tryWrite(one.name, set, to, one);
      if (!skipped.has(at + 1) && call !== undefined) await tryCall(call, given);
    } catch (error) {
      throw refusal(at, error, say);
    }
    hasWaited ||= wait !== undefined;
    if (when) line = say.toBranch(wording.condition(when), line, "");
    if (insteadOf) line = say.insteadOf(line, insteadOf);
    if (after.length > 0) line = say.onlyAfter(line, after);
    if (onError === "skip" || onError === "stop") line = say.onError(line, onError);
    lines.push(skipped.has(at + 1) ? say.notNow(line) : line);
  }
  const mayUndo = undoing.length > 0 && guarded.some(({ onError = "undo" }) => onError === "undo");
  const change = mayUndo ? say.withUndo(say.planOf(lines), undoing.toReversed()) : say.planOf(lines);
  return { ...checked, change, hasEffects: checked.hasEffects || written.size > 0 };
}

/** A step's failure as the whole plan's. `at` counts from 0. */
function refusal(at: number, error: unknown, say: Messages): unknown {
  return error instanceof Failure ? new Failure(error.code, say.planRefused(at + 1, error.message)) : error;
}

/** Code does the sums: `by` becomes a value, which is what is shown and confirmed. */
function withValues(draft: readonly PlanStep[], { job, parts: { plant }, services: { say } }: Execution): PlanStep[] {
  const latest = new Map<string, Value>();
  return draft.map(({ by, ...step }, at) => {
    if (step.set === undefined) return step;
    // It is over, and only keeps the others in their places.
    if (at < job.steps.length) return { log: job.steps[at]?.does };
    const isConditional = ({ when, after = [], instead_of }: PlanStep) =>
      when !== undefined || after.length > 0 || instead_of !== undefined;
    const mayPrecede = (other: PlanStep, place: number) =>
      place >= job.steps.length &&
      place < at &&
      other.set === step.set &&
      isConditional(other) &&
      step.instead_of !== place + 1;
    if (by !== undefined && draft.some(mayPrecede)) throw refusal(at, new Failure("invalid_arguments", say.useTo), say);
    const from = latest.get(step.set) ?? plant.value(step.set);
    if (by !== undefined && typeof from !== "number")
      throw refusal(at, new Failure("bad_reading", plant.describe(step.set)), say);
    const to = by === undefined ? step.to : movedBy(plant.point(step.set), Number(from), by);
    if (to === undefined) throw refusal(at, new Failure("invalid_value", say.noNotch(step.set)), say);
    try {
      const value = acceptValue(plant.point(step.set), to, say);
      if (!isConditional(step)) latest.set(step.set, value);
    } catch (error) {
      throw refusal(at, error, say);
    }
    return { ...step, to };
  });
}

function compile(
  draft: readonly PlanStep[],
  { parts: { plant }, services }: Execution,
): { steps: Step[]; guarded: GuardedStep[] } {
  // With no variables: a model's words must not reach the environment's secrets.
  const document = ConfigDocument.of("plan", JSON.stringify(draft));
  const scope = new SiteScope([], new Set(), document);
  for (const point of plant.points) scope.add(point);
  const reader = new JobReader(scope, new Set(), ["steps"]);
  const steps = reader.read(document.root, ["steps"]);
  if (scope.expressions.some(({ windows, timers }) => windows.length + timers.length > 0))
    document.complain(["steps"], "can't use since, nor avg, min, max or rate over time");
  const problems = document.problems.map(({ message }) => message.replace(/\.$/, ""));
  if (problems.length > 0)
    throw new Failure("invalid_arguments", services.say.invalidArguments("plan", problems.slice(0, 3).join("; ")));
  return { steps, guarded: reader.guarded };
}
