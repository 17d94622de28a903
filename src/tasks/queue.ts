import { Failure } from "../base/errors.ts";
import type { Action } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { unlessAborted } from "../base/waiting.ts";
import type { Statement } from "../store/protocol.ts";
import type { JobOptions } from "./jobs/execution.ts";
import { type Job, type JobStore, PRIORITIES, type Priority } from "./jobs/job.ts";

/** How many jobs may be at work for one of this priority to start. Schedules never take the last places. */
const PLACES: Record<Priority, number> = { person: 8, event: 6, schedule: 4 };
/** For each priority. */
const MAX_WAITING = { all: 256, ofTask: 16 };

/** Takes a job to its end, and saves that. Must not throw. */
export type Perform = (job: Job, signal: AbortSignal, onWait: JobOptions["onWait"]) => Promise<void>;

/** Jobs that wait their turn on disk, and those that run: one of each task at a time, the most urgent first. */
export class Queue {
  private waiting: Job[] = [];
  /** Those of them that the disk doesn't have yet. */
  private readonly unsaved = new Set<Job>();
  private readonly running = new Map<Job, { ending: AbortController; ended: Promise<void> }>();
  private readonly stops = new Map<Job, PromiseWithResolvers<void>>();
  private working = 0;
  private isOpen = true;

  constructor(
    private readonly jobStore: JobStore,
    private readonly perform: Perform,
    private readonly services: Services,
  ) {}

  get jobs(): Job[] {
    return [...this.running.keys(), ...this.waiting];
  }

  /** Durable on return, together with `also`. Throws if it is full, or can't be saved. */
  async add(job: Job, also?: Statement[]): Promise<void> {
    const alike = this.waiting.filter(({ priority }) => priority === job.priority);
    if (alike.length >= MAX_WAITING.all || alike.filter(({ task }) => task === job.task).length >= MAX_WAITING.ofTask)
      throw new Failure("busy", this.services.say.queueFull(job.task ?? ""));
    this.waiting.push(job);
    this.unsaved.add(job);
    try {
      await this.jobStore.save(job, also);
    } catch (error) {
      this.waiting = this.waiting.filter((other) => other !== job);
      throw error;
    } finally {
      this.unsaved.delete(job);
      this.startNext();
    }
  }

  /** For those that were open at a restart. */
  restore(jobs: readonly Job[]): void {
    this.waiting.push(...jobs);
    this.startNext();
  }

  /** Resolves when the job has ended, or waits for a person. */
  async follow(job: Job, signal: AbortSignal): Promise<void> {
    if (job.status === "pending" || !this.jobs.includes(job)) return;
    const stop = this.stops.getOrInsertComputed(job, () => Promise.withResolvers<void>());
    await unlessAborted(stop.promise, signal);
  }

  /** One that waits is started with its signal aborted, so that it ends as any other does. */
  async cancel(job: Job, why: Failure): Promise<void> {
    if (this.waiting.includes(job)) this.start(job, why);
    this.running.get(job)?.ending.abort(why);
    await this.running.get(job)?.ended;
  }

  /** Those that wait stay on disk. */
  async close(): Promise<void> {
    const why = new Failure("stopping", this.services.say.stopping);
    this.isOpen = false;
    for (const job of this.waiting) this.stopped(job);
    await Promise.all([...this.running.keys()].map((job) => this.cancel(job, why)));
  }

  private startNext(): void {
    const rank = ({ priority, steps }: Job) => (steps.length > 0 ? -1 : PRIORITIES.indexOf(priority));
    for (const job of this.isOpen ? this.waiting.toSorted((a, b) => rank(a) - rank(b)) : []) {
      const isFree = !this.unsaved.has(job) && !this.running.keys().some(({ task }) => task === job.task);
      if (isFree && this.working < PLACES[job.priority]) this.start(job);
    }
  }

  private start(job: Job, cancelled?: Failure): void {
    const ending = new AbortController();
    if (cancelled) ending.abort(cancelled);
    // A job that waits for a person or a time gives up its place, and takes it back without queueing.
    const onWait = async <T>(work: Promise<T>, pending?: Action): Promise<T> => {
      if (pending) Object.assign(job, { status: "pending", approval: pending.approval });
      if (pending) this.stopped(job);
      this.working--;
      this.startNext();
      return await work.finally(() => {
        this.working++;
        Object.assign(job, { status: "running", approval: undefined });
      });
    };
    this.waiting = this.waiting.filter((other) => other !== job);
    this.working++;
    const ended = Promise.resolve()
      .then(() => this.perform(job, ending.signal, onWait))
      .finally(() => {
        this.working--;
        this.running.delete(job);
        this.stopped(job);
        this.startNext();
      });
    this.running.set(job, { ending, ended });
  }

  private stopped(job: Job): void {
    this.stops.get(job)?.resolve();
    this.stops.delete(job);
  }
}
