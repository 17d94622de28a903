import { Failure } from "../../base/errors.ts";
import { isValue, type Point, type Value } from "../../plant/point.ts";
import { holdsValue, isPulse, isResting } from "../../plant/values.ts";
import type { Execution } from "./execution.ts";
import { type Job, leavesOf, type StepRecord } from "./job.ts";

/**
 * Readies a job that has begun before to go on. Throws unless all that it did is known, and still stands:
 * an exit may have closed the valve that its next step starts the pump against.
 */
export async function resume({ job, parts, wording, services }: Execution, signal: AbortSignal): Promise<void> {
  const { plant } = parts;
  const { say } = services;
  if (job.isUndoing) throw new Failure("interrupted", say.mayHaveHappened);
  const writes = job.steps.flatMap(({ effect }) => {
    const { point: name, value } = effect?.tool === "write_point" ? effect.arguments : {};
    const point = plant.find(String(name));
    return effect && point?.write?.verify && isValue(value) && !isPulse(point, value) ? { effect, point, value } : [];
  });
  await parts.refresh(
    writes.map(({ point }) => point.name),
    signal,
  );
  const stands = ({ point, value }: (typeof writes)[number]) => holdsValue(point, plant.value(point.name), value);
  for (const entry of job.steps) {
    const { effect, state } = entry;
    if (state !== "begun" || !effect || ["done", "refused", "shadowed"].includes(effect.status)) continue;
    if (effect.tool === "tell") Object.assign(entry, { state: "skipped", note: say.mayHaveHappened });
    else if (writes.some((write) => write.effect === effect && stands(write))) effect.status = "done";
    else throw new Failure("interrupted", say.outcome(say.outcomes.failed, entry.does, say.mayHaveHappened));
  }
  const latest = new Map(writes.filter(({ effect }) => effect.status === "done").map((write) => [write.point, write]));
  const fallen = [...latest.values()].find((write) => !stands(write));
  if (fallen)
    throw new Failure("changed", say.noLongerHolds(fallen.point.name, wording.value(fallen.point.name, fallen.value)));
  forgetUnfinished(job);
}

/** For a person's `tasks retry`: the step that failed is tried again, and those that are done aren't. What was undone starts over. */
export function reopen(job: Job): void {
  if (job.isUndoing) job.steps = [];
  for (const entry of job.steps) {
    if (entry.state === "failed") entry.state = "begun";
    if (entry.state === "begun" && entry.effect?.status !== "done") entry.effect = undefined;
  }
  Object.assign(job, {
    status: "queued",
    priority: "person",
    isUndoing: false,
    isDead: false,
    error: undefined,
    ended: undefined,
  });
}

/** So that its `when` is judged anew. A wait keeps the time that it has served. */
function forgetUnfinished(job: Job): void {
  const last = leavesOf(job).at(-1);
  if (last?.state === "begun" && last.effect?.status !== "done" && !(last.wait && !last.note)) job.steps.pop();
}

/** Why a write of `value` over `previous` is never taken back, if it isn't. */
export function whyKept(
  point: Point,
  previous: Value | null | undefined,
  value: Value,
): "staysSafe" | "cantUndo" | undefined {
  if (isResting(point, value)) return "staysSafe";
  if (previous === null || previous === undefined) return "cantUndo";
  return isPulse(point, value) || isPulse(point, previous) ? "cantUndo" : undefined;
}

/** Takes back what the job did, the latest first, through the gate. Each step's record says how that went. Never throws. */
export async function undo(execution: Execution, signal: AbortSignal): Promise<void> {
  const { job, parts } = execution;
  job.isUndoing = true;
  await parts.jobStore.save(job).catch(() => {});
  for (const entry of job.steps.toReversed()) {
    if (signal.aborted) return;
    if (entry.effect?.status !== "done" || entry.effect.tool === "tell") continue;
    const why = await takeBack(entry.effect, execution, signal).catch((error: Error) => error.message);
    if (why === undefined) entry.state = "undone";
    else entry.note = why;
    await parts.jobStore.save(job).catch(() => {});
  }
}

/** Gives why it didn't. */
async function takeBack(
  effect: NonNullable<StepRecord["effect"]>,
  execution: Execution,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { parts, options, wording, services } = execution;
  const { say } = services;
  const place = { caller: options.caller, signal };
  const { point: name, value } = effect.arguments;
  if (effect.tool !== "write_point" || typeof name !== "string" || !isValue(value)) {
    const reverse = (await parts.tool(effect.tool))?.undo;
    if (!reverse) return say.cantUndo;
    const { error } = await execution.use(reverse, effect.arguments, place);
    return error && say.notUndone(error.message);
  }
  const point = parts.plant.point(name);
  const { previous } = effect;
  const kept = whyKept(point, previous, value);
  if (kept || !isValue(previous)) return say[kept ?? "cantUndo"];
  await parts.refresh([name], signal);
  const found = parts.plant.value(name);
  // Whoever has moved it since, perhaps to its safe value, has the last word.
  if (!holdsValue(point, found, value)) return say.notUndone(say.noLongerHolds(name, wording.value(name, value)));
  const { error } = await execution.write(name, previous, place, found, parts.leases.has(execution.job.job, name));
  return error && say.notUndone(error.message);
}
