import * as z from "zod";
import { arm } from "../automation/triggers.ts";
import { type Cancel, isoTime } from "../base/clock.ts";
import { Failure, hasCode, messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { clip, nearest, newId } from "../base/text.ts";
import type { Broker } from "../links/mqtt/broker.ts";
import type { Connection, Message } from "../links/mqtt/connection.ts";
import type { Statement } from "../store/protocol.ts";
import type { Saved, Values } from "../store/saved.ts";
import type { Store } from "../store/store.ts";
import type { TaskConfig } from "./config.ts";
import type { JobOptions, JobParts } from "./jobs/execution.ts";
import { endJob, type Job, MAX_PAYLOAD_CHARS, newJob, type Priority, reportOf } from "./jobs/job.ts";
import { Queue } from "./queue.ts";
import type { Decisions } from "./rollout/decisions.ts";
import { runTask } from "./run-task.ts";

export const TASK_PREFIX = "task:";

/** What must outlast `state.db`. */
export const lockedTask = z.object({ paused: z.boolean().optional(), disabled: z.boolean().optional() });
const taskState = lockedTask.extend({
  result: z.string().optional(),
  last: z.object({ time: z.string(), status: z.string(), problem: z.string().optional() }).optional(),
});
export type TaskState = z.output<typeof taskState>;
/** When its schedule last fired. It is saved in one transaction with that job, so a crash neither loses nor doubles one. */
const mark = z.object({ timing: z.string(), wallMs: z.number() });

export interface TaskParts extends JobParts {
  store: Store;
  saved: Saved;
  lockouts: Values;
  decisions: Decisions;
  hasTool(name: string): boolean;
  home: string;
}

export interface TaskSettings {
  tasks: readonly TaskConfig[];
  timezone: string | undefined;
  broker: Broker | undefined;
}

/** Every task of the site: what sets it off, and what becomes of its jobs. */
export class Tasks {
  readonly queue: Queue;
  deadLetters = 0;
  private settings: TaskSettings = { tasks: [], timezone: undefined, broker: undefined };
  private readonly armed = new Map<string, { timing: string; disarm: Cancel }>();
  private readonly topics: Topics;
  private state: "idle" | "started" | "stopped" = "idle";

  constructor(
    private readonly parts: TaskParts,
    private readonly services: Services,
  ) {
    this.queue = new Queue(parts.jobStore, (job, signal, onWait) => this.perform(job, signal, onWait), services);
    this.topics = new Topics((topic, payload) => void this.hear("topic", topic, payload), services);
    services.notices.on(({ event }) => {
      const refusal = event === "estop.engaged" && parts.gate.stop.refusal();
      if (refusal) for (const job of this.queue.jobs) void this.queue.cancel(job, refusal);
    });
  }

  get configs(): readonly TaskConfig[] {
    return this.settings.tasks;
  }

  /** A job that runs ends as it began. One that waits gets the task as it is by then. */
  async configure(settings: TaskSettings): Promise<void> {
    this.settings = settings;
    if (this.state === "started") await this.armAll();
  }

  /** For the daemon, once the points have values. Never throws. */
  async start(): Promise<void> {
    const { jobStore } = this.parts;
    try {
      const open = (await jobStore.where("shelf = 'open'", 1000)).reverse();
      this.deadLetters = await jobStore.countDead();
      if (this.state === "stopped") return;
      const isOver = ({ task }: Job) => task === null || this.find(task)?.catch_up === false;
      for (const job of open.filter(isOver)) await this.abandon(job);
      const goingOn = open.filter((job) => !isOver(job));
      for (const { job } of goingOn) this.parts.leases.renew(job);
      this.queue.restore(goingOn);
    } catch (error) {
      this.services.log.error("tasks.not_restored", { error: messageOf(error) });
    }
    if (this.state === "stopped") return;
    this.state = "started";
    await this.armAll();
  }

  async stop(): Promise<void> {
    this.state = "stopped";
    for (const { disarm } of this.armed.values()) disarm();
    await Promise.all([this.queue.close(), this.topics.listen(undefined, [])]);
  }

  find(name: string): TaskConfig | undefined {
    return this.configs.find((task) => task.name === name);
  }

  named(name: string): TaskConfig {
    const task = this.find(name);
    if (task) return task;
    const names = this.configs.map((one) => one.name);
    throw new Failure("not_found", this.services.say.noTask(clip(name, 80), nearest(name, names)));
  }

  stateOf(name: string): TaskState {
    const { saved, lockouts } = this.parts;
    const { paused, disabled } = lockouts.get(TASK_PREFIX + name, lockedTask) ?? {};
    return { ...saved.get(TASK_PREFIX + name, taskState), paused, disabled };
  }

  /** Pausing stops its triggers. Disabling also ends its jobs, and refuses new ones. */
  amend(name: string, change: TaskState): void {
    const { paused, disabled, ...state } = { ...this.stateOf(name), ...change };
    this.parts.saved.set(TASK_PREFIX + name, state);
    this.parts.lockouts.set(
      TASK_PREFIX + name,
      paused || disabled ? { paused: paused || undefined, disabled: disabled || undefined } : undefined,
    );
    const why = new Failure("cancelled", this.services.say.outOfService(name));
    if (change.disabled) for (const job of this.queue.jobs) if (job.task === name) void this.queue.cancel(job, why);
  }

  /** Throws unless a job of it may be queued now. */
  checkReady(name: string): void {
    const { say } = this.services;
    if (this.stateOf(this.named(name).name).disabled) throw new Failure("disabled", say.outOfService(name));
    if (this.state !== "started") throw new Failure("needs_daemon", say.tasksNeedDaemon);
  }

  /** Sets off the tasks that listen for this, and gives their jobs. */
  async hear(kind: "topic" | "webhook", name: string, payload: string): Promise<Job[]> {
    const tasks = this.configs.filter(
      ({ trigger }) => trigger.kind === kind && "name" in trigger && trigger.name === name,
    );
    const fired = await Promise.all(
      tasks.map((task) => this.fire(task.name, "event", clip(payload, MAX_PAYLOAD_CHARS))),
    );
    return fired.flat();
  }

  problems(): string[] {
    return [
      ...(this.deadLetters > 0 ? [this.services.say.deadLetters(this.deadLetters)] : []),
      ...this.configs.flatMap(({ name, needs }) =>
        needs.filter((tool) => !this.parts.hasTool(tool)).map((tool) => this.services.say.noSuchTool(name, tool)),
      ),
      ...this.topics.problems(),
    ];
  }

  async save(job: Job): Promise<void> {
    await this.parts.jobStore.save(job);
    this.deadLetters = await this.parts.jobStore.countDead();
  }

  private async armAll(): Promise<void> {
    const { saved, store, lockouts } = this.parts;
    const { tasks, broker } = this.settings;
    for (const [name, { timing, disarm }] of this.armed) {
      if (this.timingOf(this.find(name)) === timing) continue;
      disarm();
      this.armed.delete(name);
    }
    for (const name of saved.names(TASK_PREFIX).filter((one) => !this.find(one))) {
      saved.set(TASK_PREFIX + name, undefined);
      await store.run([["DELETE FROM facts WHERE key = ?", TASK_PREFIX + name]]).catch(() => {});
    }
    for (const name of lockouts.names(TASK_PREFIX))
      if (!this.find(name) && !this.stateOf(name).disabled) lockouts.set(TASK_PREFIX + name, undefined);
    for (const task of tasks) if (!this.armed.has(task.name)) await this.arm(task);
    const topics = tasks.flatMap(({ trigger }) => (trigger.kind === "topic" ? trigger.name : []));
    if (this.state === "started") await this.topics.listen(broker, topics);
  }

  private timingOf(task: TaskConfig | undefined): string | undefined {
    return task && `${task.timing} ${task.catch_up}`;
  }

  private async arm(task: TaskConfig): Promise<void> {
    const { name, trigger, timing } = task;
    const { store } = this.parts;
    if ("name" in trigger) return;
    const isSchedule = trigger.kind === "every" || trigger.kind === "calendar";
    const kept = isSchedule ? await store.fact(TASK_PREFIX + name, mark).catch(() => undefined) : undefined;
    const lastWallMs = kept?.timing === timing ? kept.wallMs : this.services.clock.now();
    if (isSchedule && kept?.timing !== timing) await store.run([this.marking(task)]).catch(() => {});
    if (this.state !== "started") return;
    this.amend(name, {});
    const fire = () => void this.fire(name, isSchedule ? "schedule" : "event");
    const disarm = arm(trigger, this.parts, this.services, fire, { lastWallMs, catchesUp: task.catch_up });
    this.armed.get(name)?.disarm();
    this.armed.set(name, { timing: this.timingOf(task) ?? "", disarm });
  }

  private marking({ name, timing }: TaskConfig): Statement {
    const value = JSON.stringify({ timing, wallMs: this.services.clock.now() });
    return ["INSERT OR REPLACE INTO facts VALUES (?, ?)", TASK_PREFIX + name, value];
  }

  /** Never throws. A schedule's turn is skipped while the last one still waits. */
  private async fire(name: string, priority: Priority, payload?: string): Promise<Job[]> {
    const task = this.find(name);
    if (!task || this.state !== "started") return [];
    const { paused, disabled } = this.stateOf(name);
    const marks = priority === "schedule" ? [this.marking(task)] : [];
    const isBehind =
      priority === "schedule" && this.queue.jobs.some((job) => job.task === name && job.status === "queued");
    const job = newJob({ task: name, priority, cause: task.trigger.source, payload }, this.services.clock.now());
    try {
      if (!paused && !disabled && !isBehind) return await this.queue.add(job, marks).then(() => [job]);
      if (marks.length > 0) await this.parts.store.run(marks);
    } catch (error) {
      endJob(job, error, this.services.clock.now());
      // Not once for each message of a flood.
      if (this.stateOf(name).last?.problem !== messageOf(error)) this.tell(job, task);
    }
    return [];
  }

  private async perform(job: Job, signal: AbortSignal, onWait: JobOptions["onWait"]): Promise<void> {
    const { parts, services } = this;
    const name = job.task ?? "";
    const task = this.find(name);
    let cause: unknown;
    try {
      signal.throwIfAborted();
      const context = {
        signal,
        onWait,
        lastResult: this.stateOf(name).result,
        home: parts.home,
        timezone: this.settings.timezone,
      };
      await runTask(job, this.named(name), context, parts, services);
    } catch (error) {
      cause = error;
    }
    parts.leases.interrupt(({ run }) => run === job.job);
    if (!hasCode(cause, "stopping")) {
      endJob(job, cause, services.clock.now());
      job.isDead = job.status === "failed";
    }
    if (job.ended) this.tell(job, task);
    await this.keep(job);
    if (job.status === "shadowed" && task) await parts.decisions.ofJob(job);
  }

  private tell(job: Job, task: TaskConfig | undefined): void {
    const { say, notices, clock } = this.services;
    const { status, error, result = "" } = job;
    const name = job.task ?? "";
    const problem = status === "failed" ? error?.message : undefined;
    const isRepeat = problem !== undefined && this.stateOf(name).last?.problem === problem;
    const about = { task: name, job: job.job, notify: task?.result.notify, cause: job.cause };
    const isShadow = task?.rollout === "shadow";
    if (task) this.amend(name, { last: { time: isoTime(clock.now()), status, problem }, ...(!error && { result }) });
    if (status === "cancelled") return;
    if (problem === undefined) {
      const told = isShadow ? { quiet: "shadow" as const } : { topic: task?.result.topic };
      notices.emit({ event: "task.finished", ...about, ...told, message: result });
      return;
    }
    const report = job.steps.length > 1 ? reportOf(job, say) : [];
    const message = [say.taskFailed(name, job.job, problem), ...report].join("\n");
    const repeat = isRepeat ? "repeat" : undefined;
    notices.emit({ event: "task.failed", ...about, message, quiet: isShadow ? "shadow" : repeat });
  }

  /** For one that a restart has cut short, and that doesn't go on. */
  private async abandon(job: Job): Promise<void> {
    const { say, notices, clock } = this.services;
    const isBegun = job.steps.length > 0;
    const why = job.task === null ? say.cancelled : say.tooLate;
    endJob(job, new Failure(isBegun ? "interrupted" : "cancelled", why), clock.now());
    job.isDead = isBegun;
    if (job.error && job.task === null) job.error.message = say.planInterrupted(reportOf(job, say).join("\n"));
    if (job.task !== null) this.tell(job, this.find(job.task));
    else if (isBegun) notices.emit({ event: "plan.interrupted", job: job.job, message: job.error?.message ?? "" });
    await this.keep(job);
  }

  /** Call in the turn that tells of the job's end. */
  private async keep(job: Job): Promise<void> {
    const { jobStore } = this.parts;
    await jobStore.keep(job);
    this.deadLetters = await jobStore.countDead().catch(() => this.deadLetters);
  }
}

/** Hears the topics that trigger tasks. A message that the broker had stored triggers nothing. */
class Topics {
  private open: { wanted: unknown; connection: Connection } | undefined;

  constructor(
    private readonly heard: (topic: string, payload: string) => void,
    private readonly services: Services,
  ) {}

  async listen(broker: Broker | undefined, topics: readonly string[]): Promise<void> {
    const { open } = this;
    if (Bun.deepEquals(open?.wanted, [broker, topics])) return;
    this.open = undefined;
    await open?.connection.close();
    if (!broker || topics.length === 0) return;
    const { Connection } = await import("../links/mqtt/connection.ts");
    const party = {
      clientId: newId("hermes").replace("-", "task"),
      filters: [...new Set(topics)].map((filter) => ({ filter, liveOnly: true })),
      heard: ({ topic, payload, replayed }: Message) =>
        replayed || this.heard(topic, String(payload.subarray(0, 8192))),
    };
    this.open = { wanted: [broker, topics], connection: new Connection(broker, party, this.services) };
  }

  problems(): string[] {
    return [this.open?.connection.problem ?? []].flat();
  }
}
