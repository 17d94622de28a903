import { appendFile, mkdir, readFile, rename, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { localStamp } from "../base/calendar.ts";
import { Failure, messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { clip, printable } from "../base/text.ts";
import { Deadline } from "../base/waiting.ts";
import type { TaskConfig } from "./config.ts";
import { Execution, type JobOptions, type JobParts, MAX_RESULT_CHARS } from "./jobs/execution.ts";
import { type Job, reportOf } from "./jobs/job.ts";
import { resume, undo } from "./jobs/recovery.ts";

const MAX_REPORT_BYTES = 1024 * 1024;

export interface TaskContext extends Pick<JobOptions, "onWait" | "lastResult"> {
  signal: AbortSignal;
  home: string;
  timezone: string | undefined;
}

/** Runs a task's steps, undoes them if a failure asks for that, and writes its file. The job then has its result. Throws what failed. */
export async function runTask(
  job: Job,
  task: TaskConfig,
  context: TaskContext,
  parts: JobParts,
  services: Services,
): Promise<void> {
  const { name, role, rollout, tools, memory, timeout, on_error: onError } = task;
  const { signal, lastResult } = context;
  const { clock, say } = services;
  const late = () => new Failure("timeout", say.timedOut(name, (timeout ?? 0) / 1000));
  using deadline = timeout === undefined ? undefined : new Deadline(clock, timeout, late, signal);
  const onWait: JobOptions["onWait"] = (work, pending) =>
    context.onWait(pending && deadline ? deadline.excluding(work) : work, pending);
  const caller = { who: name, channel: "task", role, rollout };
  const execution = new Execution(
    job,
    { caller, onError, tools, memory, lastResult, timeoutMs: timeout, onWait },
    parts,
    services,
  );
  if (job.steps.length > 0 && job.print !== task.print) throw new Failure("changed", say.taskEdited(name));
  if (job.steps.length > 0) await resume(execution, signal);
  Object.assign(job, { status: "running", print: task.print });
  try {
    await execution.run(task.steps, deadline?.signal ?? signal);
  } catch (error) {
    if (execution.mustUndo) await undo(execution, signal);
    throw error;
  } finally {
    job.result = services.redact(clip(execution.texts().join("\n"), MAX_RESULT_CHARS));
  }
  job.result ||= clip(reportOf(job, say).join("\n"), MAX_RESULT_CHARS);
  if (task.result.file && rollout !== "shadow") {
    const path = join(context.home, task.result.file);
    try {
      await addToReport(path, job, localStamp(clock.now(), context.timezone), parts);
    } catch (error) {
      throw new Failure("store_failed", say.resultNotFiled(path, messageOf(error)));
    }
  }
  job.status = rollout === "shadow" ? "shadowed" : "done";
}

/** A job that goes on after a crash looks whether its entry is there already. */
async function addToReport(path: string, job: Job, heading: string, { jobStore }: JobParts): Promise<void> {
  const entry = (title: string) => `## ${title}\n\n${printable(job.result ?? "")}\n\n`;
  const before = job.filed && (await readFile(path).catch(() => undefined));
  if (job.filed && before?.includes(entry(job.filed.heading), job.filed.atBytes)) return;
  await mkdir(dirname(path), { recursive: true });
  const { size } = await stat(path).catch(() => ({ size: 0 }));
  if (size > MAX_REPORT_BYTES) await rename(path, `${path}.1`);
  job.filed = { heading, atBytes: size > MAX_REPORT_BYTES ? 0 : size };
  await jobStore.keep(job);
  await appendFile(path, entry(heading), { flush: true });
}
