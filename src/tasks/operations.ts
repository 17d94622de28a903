import * as z from "zod";
import { isoTime } from "../base/clock.ts";
import { commandsOn, limitFlag, standingOfStatus } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { givenName } from "../base/name.ts";
import type { Call } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { howToDecide, listing, local, type Paint } from "../base/style.ts";
import { clip, oneLine, printable } from "../base/text.ts";
import type { TaskConfig } from "./config.ts";
import { type Job, type JobView, MAX_PAYLOAD_CHARS, newJob, viewOf } from "./jobs/job.ts";
import { reopen } from "./jobs/recovery.ts";
import type { TaskParts, Tasks } from "./tasks.ts";

type Parts = Pick<TaskParts, "audit" | "saved" | "jobStore" | "plant" | "plans"> & { tasks: Tasks } & Services;

const command = commandsOn<Parts>("tasks");

const jobId = () => z.string().min(1).max(64);
const acting = { role: "operator", byPerson: true, timeoutMs: null } as const;
const following = {
  ...acting,
  flags: { "no-wait": { help: "only queue it" } },
  needsDaemon: true,
  returns: "Once it ends or needs a person: `{job, task, status, result, report, approval?}`",
  print: jobView,
  standing: standingOfStatus,
};

const pausing = <Verb extends "pause" | "resume">(verb: Verb, summary: string) =>
  command({
    name: `tasks-${verb}`,
    summary,
    operands: "NAME",
    examples: [`tasks ${verb} inspection`],
    input: () => z.strictObject({ name: givenName() }),
    ...acting,
    async run(given, parts, call) {
      const task = parts.tasks.named(given.name);
      parts.tasks.amend(task.name, { paused: verb === "pause" });
      await Promise.all([parts.saved.flush(), noteDone(`tasks-${verb}`, given, call, parts)]);
      return taskOf(task, parts);
    },
    returns: "The task",
    print: ({ name, state }) => printable(`The task ${name} is ${state}.`),
  });

export const taskCommands = [
  command({
    name: "tasks-list",
    summary: "List the tasks",
    role: "viewer",
    run: (_, parts) => parts.tasks.configs.map((task) => taskOf(task, parts)),
    returns:
      "[Tasks](tasks.md): `[{name, trigger, role, rollout, state, open, next_run, last_run, last_status, last_result}]`",
    print: (tasks, paint) =>
      listing(
        "This site has no tasks.",
        ["TASK", "TRIGGER", "ROLE", "ROLLOUT", "STATE", "LAST RUN", "NEXT"],
        paint,
        tasks,
        (task) => ({
          cells: [
            task.name,
            task.trigger,
            task.role,
            task.rollout,
            task.open > 0 ? `${task.state}, at work` : task.state,
            `${local(task.last_run)} ${task.last_status ?? ""}`,
            local(task.next_run),
          ],
          tone: task.state === "enabled" && task.last_status !== "failed" ? undefined : "yellow",
        }),
      ),
  }),
  command({
    name: "tasks-log",
    summary: "Show the latest jobs and plans, or the dead letters",
    operands: "[NAME]",
    flags: { ...limitFlag(), dead: { help: "only the dead letters" } },
    examples: ["tasks log inspection --limit 5", "tasks log --dead"],
    input: () =>
      z.strictObject({
        name: givenName().optional(),
        dead: z.boolean().default(false),
        limit: z.int().min(1).max(200).default(20),
      }),
    role: "viewer",
    async run({ name: asked, dead, limit }, { tasks, jobStore, say }) {
      const jobs = await jobStore.where(
        "(?1 IS NULL OR ?1 IN (task, id)) AND (NOT ?2 OR shelf = 'dead')",
        limit,
        asked ?? null,
        Number(dead),
      );
      if (asked !== undefined && jobs.length === 0) tasks.named(asked);
      const canRetry = ({ isDead, isUndoing, task: name, steps, print }: Job) => {
        const task = isDead ? tasks.find(name ?? "") : undefined;
        if (!task || tasks.stateOf(task.name).disabled) return false;
        return isUndoing === true || steps.length === 0 || print === task.print;
      };
      return jobs
        .map((job) => tasks.queue.jobs.find((open) => open.job === job.job) ?? job)
        .map((job) => ({ ...viewOf(job, say), can_retry: canRetry(job) }));
    },
    returns:
      "Jobs and plans, the newest first. `status` is `queued`, `running`, `pending`, `done`, `shadowed`, `failed` or `cancelled`.",
    print: jobsView,
  }),
  command({
    name: "tasks-run",
    summary: "Run a task now, until it ends or needs a confirmation",
    operands: "NAME",
    examples: ["tasks run morning-report"],
    arguments: ({ operands: [name], flags }) => ({ name, wait: !("no-wait" in flags) }),
    input: () => z.strictObject({ name: givenName(), wait: z.boolean().default(true) }),
    ...following,
    async run(given, parts, call) {
      const { tasks, clock } = parts;
      tasks.checkReady(given.name);
      const job = newJob({ task: given.name, priority: "person", cause: `by ${call.caller.who}` }, clock.now());
      await tasks.queue.add(job);
      await noteDone("tasks-run", given, call, parts);
      return await follow(job, given.wait, call, parts);
    },
  }),
  command({
    name: "tasks-trigger",
    summary: "Set off the tasks of a webhook",
    operands: "WEBHOOK [TEXT…]",
    examples: ["tasks trigger delivery gate 2"],
    arguments: ({ operands: [webhook, ...words] }) => ({ webhook, payload: words.join(" ") }),
    input: () => z.strictObject({ webhook: givenName(), payload: z.string().max(MAX_PAYLOAD_CHARS).default("") }),
    ...acting,
    needsDaemon: true,
    async run({ webhook, payload }, parts, call) {
      const { tasks, say } = parts;
      const task = tasks.configs.find(({ trigger }) => trigger.kind === "webhook" && trigger.name === webhook);
      if (!task) throw new Failure("not_found", parts.say.noWebhook(clip(webhook, 80)));
      const jobs = await tasks.hear("webhook", webhook, payload);
      if (jobs.length === 0) tasks.checkReady(task.name);
      await noteDone("tasks-trigger", { webhook, payload }, call, parts);
      return jobs.map((job) => viewOf(job, say));
    },
    returns: "The jobs that it queued",
    print: jobsView,
  }),
  pausing("pause", "Keep a task's trigger from starting it"),
  pausing("resume", "End a task's pause"),
  command({
    name: "tasks-retry",
    summary: "Have a dead letter go on from the step that failed",
    operands: "JOB",
    examples: ["tasks retry j-1f2e3d4c"],
    arguments: ({ operands: [job], flags }) => ({ job, wait: !("no-wait" in flags) }),
    input: () => z.strictObject({ job: jobId(), wait: z.boolean().default(true) }),
    ...following,
    async run(given, parts, call) {
      const { tasks, say } = parts;
      const job = await stored(given.job, parts);
      if (!job.isDead) throw new Failure("not_found", say.notDead(job.job));
      if (job.task === null) throw new Failure("expired", say.planNotRetried);
      tasks.checkReady(job.task);
      if (tasks.queue.jobs.some((open) => open.job === job.job)) throw new Failure("not_found", say.notDead(job.job));
      reopen(job);
      await tasks.queue.add(job);
      await noteDone("tasks-retry", given, call, parts);
      return await follow(job, given.wait, call, parts);
    },
  }),
  command({
    name: "tasks-cancel",
    summary: "End a job, or take it off the dead letters",
    operands: "JOB",
    examples: ["tasks cancel j-1f2e3d4c"],
    input: () => z.strictObject({ job: jobId() }),
    ...acting,
    needsDaemon: true,
    async run(given, parts, call) {
      const { tasks, plans, say } = parts;
      const job = await stored(given.job, parts);
      if (job.isDead) await tasks.save(Object.assign(job, { isDead: false }));
      else if (tasks.queue.jobs.includes(job)) await tasks.queue.cancel(job, new Failure("cancelled", say.cancelled));
      else if (plans.has(job.job)) plans.get(job.job)?.(new Failure("cancelled", say.cancelled));
      else throw new Failure("not_found", say.notRunning(job.job));
      await noteDone("tasks-cancel", given, call, parts);
      return viewOf(job, say);
    },
    returns: "The job",
    print: jobView,
  }),
];

function noteDone(operation: string, given: Record<string, unknown>, { caller }: Call, { audit }: Parts) {
  return audit.note({ ...caller, operation, arguments: given, status: "done" });
}

async function follow(job: Job, waits: boolean, { signal }: Call, { tasks, say }: Parts): Promise<JobView> {
  if (waits) await tasks.queue.follow(job, signal);
  if (job.error) throw new Failure(job.error.code, say.taskFailed(job.task ?? "", job.job, job.error.message));
  return viewOf(job, say);
}

async function stored(id: string, { tasks, jobStore, say }: Parts): Promise<Job> {
  const [job] = await jobStore.where("id = ?", 1, id);
  if (!job) throw new Failure("not_found", say.noJob(clip(id, 40)));
  return tasks.queue.jobs.find((open) => open.job === id) ?? job;
}

function taskOf({ name, description, trigger, role, rollout }: TaskConfig, { tasks, clock, plant }: Parts) {
  const { paused, disabled, last, result } = tasks.stateOf(name);
  const nextMs = trigger.kind === "calendar" && !paused && !disabled ? trigger.next(clock.now(), plant) : undefined;
  return {
    name,
    description: description ?? null,
    trigger: trigger.source,
    role,
    rollout,
    state: disabled ? "disabled" : paused ? "paused" : "enabled",
    open: tasks.queue.jobs.filter(({ task }) => task === name).length,
    next_run: nextMs === undefined ? null : isoTime(nextMs),
    last_run: last?.time ?? null,
    last_status: last?.status ?? null,
    last_result: result ?? null,
  };
}

function jobView(
  { job, task, cause, status, queued, dead, result, report, error, approval }: JobView,
  paint: Paint,
): string {
  const heading = oneLine(
    `${job}  ${task ?? "plan"} (${cause}), ${local(queued)}: ${status}${dead ? ", a dead letter" : ""}`,
  );
  const lines =
    status === "done" || task === null
      ? result.split("\n")
      : [...report, ...(status === "shadowed" && result !== report.join("\n") ? result.split("\n") : [])];
  const unsaid = error && !lines.some((line) => line.includes(error.message)) ? error.message.split("\n") : [];
  const body = [...lines, ...unsaid].filter(Boolean).map((line) => `\n  ${printable(line)}`);
  return paint(status === "failed" ? "red" : "bold", heading) + body.join("") + howToDecide(approval);
}

function jobsView(jobs: JobView[], paint: Paint): string {
  return jobs.map((job) => jobView(job, paint)).join("\n") || "There are no such jobs.";
}
