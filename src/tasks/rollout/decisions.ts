import { DAY_MS, WEEK_MS } from "../../base/calendar.ts";
import { isoTime } from "../../base/clock.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { ROLLOUTS, type Rollout } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { clip } from "../../base/text.ts";
import type { AuditEntry } from "../../safety/audit.ts";
import type { Store } from "../../store/store.ts";
import type { RolloutSettings } from "../config.ts";
import { type Job, leavesOf } from "../jobs/job.ts";

const MAX_KEPT = 20_000;
const TALLY = "count(*) AS decisions, count(verdict) AS judged, count(nullif(verdict, 'wrong')) AS right";
const COLUMNS = "id AS decision, time, name, mode, text, source, verdict, marked_by";
const OF_SUBJECT = "FROM decisions WHERE name = ?1 AND print = ?2 AND mode = ?3";

/** The agent, or a task. What it decided counts only while its print, and its mode, stay the same. */
export interface Subject {
  name: string;
  print: string;
  mode: Rollout;
}

export interface Decision {
  decision: number;
  time: string;
  name: string;
  mode: Rollout;
  text: string;
  /** The run or the job. */
  source: string | null;
  verdict: "right" | "wrong" | null;
  marked_by: string | null;
}

type Tally = Record<"decisions" | "judged" | "right", number>;

export interface RolloutStatus extends Tally {
  name: string;
  mode: Rollout;
  /** In percent, over the period. */
  agreement: number | null;
  earned: Rollout | null;
  /** What is missing for that. */
  needs: string | null;
  weeks: (Tally & { from: string })[];
}

/** What was decided in `shadow`, and what people said to it there and in `approve`. */
export class Decisions {
  /** Is called with each new verdict. */
  judged: (name: string) => Promise<void> = async () => {};

  constructor(
    private readonly store: Store,
    readonly subjects: () => Subject[],
    private readonly services: Services,
  ) {}

  /** The agent's shadowed effects are decisions, and in `approve` each yes or no is a verdict. */
  hear({ channel, who, run, operation, status, check, code, message = "", approval, decided_by }: AuditEntry): void {
    const name = channel === "task" ? who : run && "agent";
    const subject = this.subjects().find((one) => one.name === name);
    const row = { text: message, source: run ?? null };
    if (subject?.mode === "approve" && approval && decided_by && operation !== "confirm")
      void this.add(subject, {
        ...row,
        approval,
        verdict: code === "denied" ? "wrong" : "right",
        marked_by: decided_by,
      });
    else if (subject?.mode === "shadow" && name === "agent" && status === "shadowed" && check !== "dry_run")
      void this.add(subject, row);
  }

  /** One job is one decision, even if that was to do nothing. */
  async ofJob(job: Job): Promise<void> {
    const { say } = this.services;
    const subject = this.subjects().find(({ name, mode }) => name === job.task && mode === "shadow");
    const deeds = leavesOf(job).filter(
      ({ effect }) => effect?.status === "shadowed" && !/^(?:verify|confirm)$/.test(effect.tool),
    );
    const text = deeds.map(({ note, does }) => note ?? say.outcome(say.outcomes.shadowed, does, undefined)).join(" ");
    const nothing = say.outcome(say.outcomes.shadowed, say.nothingDone, job.result);
    if (subject) await this.add(subject, { text: text || nothing, source: job.job });
  }

  /** The newest first. */
  list(name: string | undefined, onlyOpen: boolean, limit: number): Promise<Decision[]> {
    const select = `SELECT ${COLUMNS} FROM decisions
      WHERE (?1 IS NULL OR name = ?1) AND (NOT ?2 OR verdict IS NULL) ORDER BY id DESC LIMIT ?3`;
    return this.rows(select, name ?? null, Number(onlyOpen), limit);
  }

  async mark(id: number, verdict: "right" | "wrong", who: string): Promise<Decision> {
    const update = `UPDATE decisions SET verdict = ?, marked_by = ? WHERE id = ? AND mode = 'shadow' RETURNING ${COLUMNS}`;
    const [decision] = await this.rows(update, verdict, who, id);
    if (!decision) throw new Failure("not_found", this.services.say.noDecision(id));
    await this.judged(decision.name);
    return decision;
  }

  async standing({ name, print, mode }: Subject, settings: RolloutSettings): Promise<RolloutStatus> {
    const nowMs = Math.floor(this.services.clock.now());
    const sinceMs = nowMs - settings.period;
    const query = <Row>(sql: string, ...more: number[]) => this.store.run<Row>([[sql, name, print, mode, ...more]]);
    const [tally = { decisions: 0, judged: 0, right: 0 }] = await query<Tally>(
      `SELECT ${TALLY} ${OF_SUBJECT} AND time >= ?4`,
      sinceMs,
    );
    const [first] = await query<{ time: number | null }>(
      `SELECT min(time) AS time ${OF_SUBJECT} AND verdict IS NOT NULL`,
    );
    const byWeek = `SELECT CAST((?4 - time) / ${WEEK_MS} AS INTEGER) AS ago, ${TALLY} ${OF_SUBJECT} GROUP BY ago ORDER BY ago LIMIT 12`;
    const weeks = (await query<Tally & { ago: number }>(byWeek, nowMs)).reverse();
    const share = tally.judged > 0 ? (100 * tally.right) / tally.judged : null;
    const daysLeft = Math.ceil(((first?.time ?? nowMs) - sinceMs) / DAY_MS);
    const { stillNeeds } = this.services.say;
    const missing = [
      tally.judged < settings.decisions && stillNeeds.judged(settings.decisions - tally.judged),
      share !== null && share < settings.agreement && stillNeeds.agreement(settings.agreement),
      daysLeft > 0 && stillNeeds.days(daysLeft),
    ].filter(Boolean);
    const next = ROLLOUTS[ROLLOUTS.indexOf(mode) + 1];
    return {
      name,
      mode,
      ...tally,
      agreement: share === null ? null : Math.floor(share * 10) / 10,
      earned: next && missing.length === 0 ? next : null,
      needs: (next && missing.join(", ")) || null,
      weeks: weeks.map(({ ago, ...week }) => ({ from: isoTime(nowMs - (ago + 1) * WEEK_MS), ...week })),
    };
  }

  private async add(
    { name, print, mode }: Subject,
    row: Pick<Decision, "text" | "source"> & Partial<Decision> & { approval?: string },
  ): Promise<void> {
    const { clock, log, redact } = this.services;
    const insert = `INSERT OR IGNORE INTO decisions (time, name, print, mode, text, source, approval, verdict, marked_by)
      VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`;
    const { source, approval = null, verdict = null, marked_by = null } = row;
    try {
      await this.store.run([
        [
          insert,
          Math.floor(clock.now()),
          name,
          print,
          mode,
          clip(redact(row.text), 600),
          source,
          approval,
          verdict,
          marked_by,
        ],
        ["DELETE FROM decisions WHERE id <= (SELECT max(id) FROM decisions) - ?", MAX_KEPT],
      ]);
      if (verdict) await this.judged(name);
    } catch (error) {
      log.warn("decision.lost", { name, error: messageOf(error) });
    }
  }

  private async rows(sql: string, ...values: (string | number | null)[]): Promise<Decision[]> {
    const rows = await this.store.run<Omit<Decision, "time"> & { time: number }>([[sql, ...values]]);
    return rows.map((row) => ({ ...row, time: isoTime(row.time) }));
  }
}
