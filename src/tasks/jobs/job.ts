import { isoTime } from "../../base/clock.ts";
import { type ErrorBody, errorBody } from "../../base/errors.ts";
import type { Redact } from "../../base/log.ts";
import type { Messages } from "../../base/messages/en.ts";
import type { Action, Status } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { newId } from "../../base/text.ts";
import type { Value } from "../../plant/point.ts";
import type { Statement } from "../../store/protocol.ts";
import type { Saved, SavedTimer } from "../../store/saved.ts";
import type { Store } from "../../store/store.ts";

export const MAX_PAYLOAD_CHARS = 2000;

/** The most urgent first. */
export const PRIORITIES = ["person", "event", "schedule"] as const;
export type Priority = (typeof PRIORITIES)[number];

export const ON_ERRORS = ["undo", "skip", "stop"] as const;
export type OnError = (typeof ON_ERRORS)[number];

/** These end a job whatever its `on_error`: someone has said no. */
export const CALLED_OFF = ["denied", "cancelled", "stopped"];

/** What became of one step. */
export interface StepRecord {
  /** Its place in the list, such as `2/then/0`. */
  key: string;
  does: string;
  state: "begun" | "done" | "skipped" | "failed" | "undone";
  /** The items of `for_each` that it runs for. */
  scope: string;
  note?: string;
  /** What it adds to the result. */
  text?: string;
  /** The branch that it took. */
  choice?: boolean | string;
  wait?: SavedTimer;
  /** Saved as `sending` before the effect. If that is what a restart finds, it may have happened. */
  effect?: Pick<Action, "tool" | "arguments"> & { status: Status | "sending"; previous?: Value | null };
}

/** One run of a task, or one plan. It is stored as it is. */
export interface Job {
  job: string;
  task: string | null;
  /** Of the task, as it was when the job began. */
  print?: string;
  priority: Priority;
  cause: string;
  payload?: string;
  status: "queued" | "running" | "pending" | "done" | "shadowed" | "failed" | "cancelled";
  queued: string;
  ended?: string;
  steps: StepRecord[];
  /** Of a plan: all of its steps in words, and the points that it is about. */
  planned?: { steps: string[]; points: string[] };
  isUndoing?: boolean;
  isDead?: boolean;
  approval?: string;
  result?: string;
  /** Saved before its result is added to its file: the entry's heading, and where the file ended. */
  filed?: { heading: string; atBytes: number };
  error?: ErrorBody;
}

export interface JobView extends Pick<Job, "job" | "task" | "cause" | "status" | "queued" | "approval" | "error"> {
  ended: string | null;
  dead: boolean;
  result: string;
  /** What each step came to, a line each. */
  report: string[];
}

export function newJob(given: Pick<Job, "task" | "priority" | "cause" | "payload">, nowMs: number): Job {
  return { job: newId("j"), ...given, status: "queued", queued: isoTime(nowMs), steps: [] };
}

/** Gives the job its ending. One that somebody called off is no dead letter. */
export function endJob(job: Job, cause: unknown, nowMs: number): void {
  job.ended = isoTime(nowMs);
  if (cause === undefined) return;
  job.error = errorBody(cause);
  job.status = CALLED_OFF.includes(job.error.code) ? "cancelled" : "failed";
}

export function isOpen({ status }: Job): boolean {
  return status === "queued" || status === "running" || status === "pending";
}

/** Those with no steps inside them. */
export function leavesOf({ steps }: Job): StepRecord[] {
  return steps.filter(({ key }, at) => !steps[at + 1]?.key.startsWith(`${key}/`));
}

/** What was done, undone, skipped and left. */
export function reportOf(job: Job, say: Messages): string[] {
  const lines = leavesOf(job).map((entry) => reportLine(entry, job, say));
  const left = job.planned?.steps.slice(job.steps.length) ?? [];
  return [...lines, ...left.map((does) => say.outcome(say.outcomes.left, does, undefined))];
}

function reportLine({ state, does, note, effect }: StepRecord, job: Job, say: Messages): string {
  const { outcomes } = say;
  if (state === "done" && effect?.status === "shadowed") return say.outcome(outcomes.shadowed, does, note);
  if (state !== "begun") return say.outcome(outcomes[state], does, note);
  if (effect?.status === "sending" && !isOpen(job)) return say.outcome(outcomes.failed, does, say.mayHaveHappened);
  return say.outcome(effect?.status === "done" ? outcomes.done : outcomes.left, does, note);
}

export function viewOf(job: Job, say: Messages): JobView {
  const { task, cause, status, queued, ended = null, approval, error, isDead = false, result = "" } = job;
  return {
    job: job.job,
    task,
    cause,
    status,
    queued,
    ended,
    approval,
    error,
    dead: isDead,
    result,
    report: reportOf(job, say),
  };
}

const KEPT = { ended: 1000, dead: 200 };
const UPSERT = `INSERT INTO jobs (id, task, shelf, job) VALUES (?1, ?2, ?3, ?4)
  ON CONFLICT (id) DO UPDATE SET shelf = ?3, job = ?4`;
const PRUNE = `DELETE FROM jobs WHERE shelf = ?1
  AND seq <= (SELECT seq FROM jobs WHERE shelf = ?1 ORDER BY seq DESC LIMIT 1 OFFSET ?2)`;

/** Keys that hold our own names and times, which a secret that is also a common word must not garble. */
const NAMING = new Set("job task status priority state key print code tool point queued ended scope".split(" "));

export function rowsOf(job: Job, redact: Redact): Statement[] {
  const shelf = isOpen(job) ? "open" : job.isDead ? "dead" : "ended";
  const hidden = (key: string, value: unknown) =>
    typeof value === "string" && !NAMING.has(key) ? redact(value) : value;
  const pruning: Statement[] = shelf === "open" ? [] : [[PRUNE, shelf, KEPT[shelf]]];
  return [[UPSERT, job.job, job.task, shelf, JSON.stringify(job, hidden)], ...pruning];
}

/** Jobs on disk: those that are open, the latest that have ended, and the dead letters. */
export class JobStore {
  constructor(
    private readonly store: Store,
    private readonly saved: Saved,
    private readonly services: Services,
  ) {}

  /** Durable on return, in one transaction with `also`. Throws otherwise, and is then not tried again. */
  save(job: Job, also: Statement[] = []): Promise<void> {
    return this.saved.offer([...rowsOf(job, this.services.redact), ...also]);
  }

  /** For what has happened, whatever the disk says. It goes with the events of this turn. Never throws. */
  async keep(job: Job): Promise<void> {
    this.saved.owe(job.job, () => ({ statements: rowsOf(job, this.services.redact) }));
    const error = await this.saved.whyUnsaved();
    if (error) this.services.log.error("job.not_saved", { job: job.job, error });
  }

  /** The newest first. */
  async where(condition: string, limit: number, ...values: (string | number | null)[]): Promise<Job[]> {
    const select = `SELECT job FROM jobs WHERE ${condition} ORDER BY seq DESC LIMIT ${limit}`;
    return (await this.store.run<{ job: string }>([[select, ...values]])).map(({ job }) => JSON.parse(job));
  }

  async countDead(): Promise<number> {
    const [row] = await this.store.run<{ count: number }>([
      ["SELECT count(*) AS count FROM jobs WHERE shelf = 'dead'"],
    ]);
    return row?.count ?? 0;
  }
}
