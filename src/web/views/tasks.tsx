import type { ComponentChildren } from "preact";
import type { JobView } from "../../tasks/jobs/job.ts";
import { Act } from "../act.tsx";
import { when } from "../format.ts";
import { Flag, LoadedTable, Section, useAnswer, type ViewProps } from "../parts.tsx";
import { t } from "../words.ts";

/** One that didn't end well says what each step came to, since its writes stand. */
function resultOf({ status, error, result, report }: JobView): string {
  if (status === "done" || status === "shadowed") return `${t(status)}: ${result}`;
  const unsaid = report.filter((line) => !error?.message.includes(line));
  return [error ? `${t(status)}: ${error.message}` : t(status), ...unsaid].join("\n");
}

function isOpen({ status }: JobView): boolean {
  return status === "queued" || status === "running" || status === "pending";
}

export function Tasks({ live }: ViewProps) {
  const renewal = { renewedBy: live.refreshes };
  const answers = {
    tasks: useAnswer("tasks-list", {}, renewal),
    decisions: useAnswer("rollout-decisions", { open: true }, renewal),
    standings: useAnswer("rollout", {}, renewal),
    dead: useAnswer("tasks-log", { dead: true }, renewal),
    jobs: useAnswer("tasks-log", {}, renewal),
  };
  const job: [string, (job: JobView) => ComponentChildren][] = [
    [t("Time"), ({ queued }) => when(queued)],
    [t("Name"), ({ task }) => task ?? t("plan")],
    [t("Result"), (one) => <span class="lines">{resultOf(one)}</span>],
  ];
  return (
    <>
      <Section title={t("Tasks")}>
        <LoadedTable
          from={answers.tasks[0]}
          columns={[
            [t("Name"), ({ name }) => name],
            [t("Trigger"), ({ trigger }) => t(trigger).replace(/^\w+/, (kind) => t(kind))],
            [
              t("State"),
              ({ state, rollout }) => (
                <Flag abnormal={state !== "enabled"}>
                  {t(state)}, {t(rollout)}
                </Flag>
              ),
            ],
            [
              t("Last run"),
              ({ last_run, last_status }) => (
                <Flag abnormal={last_status === "failed"}>
                  {when(last_run)} {t(last_status ?? "")}
                </Flag>
              ),
            ],
            [t("Next run"), ({ next_run }) => when(next_run)],
            [
              "",
              ({ name, state }) => (
                <div class="buttons">
                  <Act live={live} command="tasks-run" given={{ name, wait: false }} label={t("Run")} />
                  <Act
                    live={live}
                    command={state === "paused" ? "tasks-resume" : "tasks-pause"}
                    given={{ name }}
                    label={t(state === "paused" ? "Resume" : "Pause")}
                  />
                </div>
              ),
            ],
          ]}
        />
      </Section>
      <Section title={t("Shadow review")}>
        <LoadedTable
          from={answers.decisions[0]}
          empty={t("Nothing waits to be judged.")}
          columns={[
            [t("Time"), ({ time }) => when(time)],
            [t("Name"), ({ name }) => name],
            [t("Would have"), ({ text }) => text],
            [
              "",
              ({ decision }) => (
                <div class="buttons">
                  <Act live={live} command="rollout-mark" given={{ decision, verdict: "right" }} label={t("Right")} />
                  <Act live={live} command="rollout-mark" given={{ decision, verdict: "wrong" }} label={t("Wrong")} />
                </div>
              ),
            ],
          ]}
        />
        <LoadedTable
          from={answers.standings[0]}
          arrange={(rows) => rows.filter(({ mode }) => mode !== "auto")}
          empty=""
          columns={[
            [t("Name"), ({ name }) => t(name)],
            [t("State"), ({ mode }) => t(mode)],
            [t("Agreement"), ({ right, judged }) => `${right} / ${judged}`],
            [
              "",
              ({ name, earned, needs }) =>
                earned ? (
                  <Act live={live} needs="admin" command="rollout-promote" given={{ name }} label={t("Promote")} />
                ) : (
                  needs
                ),
            ],
          ]}
        />
      </Section>
      <Section title={t("Dead letters")}>
        <LoadedTable
          from={answers.dead[0]}
          columns={[
            ...job,
            [
              "",
              (one) => (
                <div class="buttons">
                  {one.can_retry && (
                    <Act live={live} command="tasks-retry" given={{ job: one.job, wait: false }} label={t("Retry")} />
                  )}
                  <Act live={live} command="tasks-cancel" given={{ job: one.job }} label={t("Discard")} />
                </div>
              ),
            ],
          ]}
        />
      </Section>
      <Section title={t("Latest jobs")}>
        <LoadedTable
          from={answers.jobs[0]}
          columns={[
            ...job,
            [
              "",
              (one) =>
                isOpen(one) && <Act live={live} command="tasks-cancel" given={{ job: one.job }} label={t("Cancel")} />,
            ],
          ]}
        />
      </Section>
    </>
  );
}
