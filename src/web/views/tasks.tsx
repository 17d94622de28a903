import type { JobView } from "../../tasks/jobs/job.ts";
import { Act, Flag, LoadedTable, Section, useAnswer, type ViewProps, when } from "../parts.tsx";
import { t } from "../words.ts";

export function Tasks({ live }: ViewProps) {
  const answers = {
    tasks: useAnswer("tasks-list", {}),
    decisions: useAnswer("rollout-decisions", { open: true }),
    standings: useAnswer("rollout", {}),
    dead: useAnswer("tasks-log", { dead: true }),
    jobs: useAnswer("tasks-log", {}),
  };
  const after = () => {
    for (const [, again] of Object.values(answers)) again();
  };
  const act = { live, after };
  const job: [string, (job: JobView) => string][] = [
    [t("Time"), ({ queued }) => when(queued)],
    [t("Name"), ({ task }) => task ?? t("plan")],
    [t("Result"), ({ status, error, result }) => `${t(status)}: ${error?.message ?? result}`],
  ];
  return (
    <>
      <Section title={t("Tasks")}>
        <LoadedTable
          from={answers.tasks[0]}
          columns={[
            [t("Name"), ({ name }) => name],
            [t("Trigger"), ({ trigger }) => trigger],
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
                  <Act {...act} command="tasks-run" given={{ name, wait: false }} label={t("Run")} />
                  <Act
                    {...act}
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
                  <Act {...act} command="rollout-mark" given={{ decision, verdict: "right" }} label={t("Right")} />
                  <Act {...act} command="rollout-mark" given={{ decision, verdict: "wrong" }} label={t("Wrong")} />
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
            [t("Name"), ({ name }) => name],
            [t("State"), ({ mode }) => t(mode)],
            [t("Agreement"), ({ right, judged }) => `${right} / ${judged}`],
            [
              "",
              ({ name, earned, needs }) =>
                earned ? (
                  <Act {...act} needs="admin" command="rollout-promote" given={{ name }} label={t("Promote")} />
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
                  <Act {...act} command="tasks-retry" given={{ job: one.job, wait: false }} label={t("Retry")} />
                  <Act {...act} command="tasks-cancel" given={{ job: one.job }} label={t("Discard")} />
                </div>
              ),
            ],
          ]}
        />
      </Section>
      <Section title={t("Latest jobs")}>
        <LoadedTable from={answers.jobs[0]} columns={job} />
      </Section>
    </>
  );
}
