import { useState } from "preact/hooks";
import {
  Act,
  Flag,
  Loaded,
  LoadedTable,
  linkTo,
  Section,
  shown,
  Table,
  useAnswer,
  type ViewProps,
  when,
} from "../parts.tsx";
import { t } from "../words.ts";
import { Past, type Stretch, Stretches } from "./history.tsx";

const MAX_CHARTS = 4;

export function Rules({ live, subject }: ViewProps) {
  const [rules, reloadRules] = useAnswer("rules-list", {});
  const [proposals, reloadProposals] = useAnswer("proposals-list", {});
  const after = () => {
    reloadRules();
    reloadProposals();
  };
  const replay = (name: string, label = name) => <a href={linkTo("rules", name)}>{label}</a>;
  const admin = { live, after, needs: "admin" } as const;
  if (subject) return <Replay {...{ live, subject }} />;
  return (
    <>
      <Section title={t("Proposals")}>
        <Loaded from={proposals}>
          {(waiting) =>
            waiting.length === 0 ? (
              <p class="quiet">{t("None.")}</p>
            ) : (
              waiting.map(({ proposal, kind, name, why, who, text }) => (
                <article class="card" key={proposal}>
                  <h3>{name}</h3>
                  <p class="quiet">
                    {kind} · {who}
                  </p>
                  <p class="lines">{why}</p>
                  <details>
                    <summary>{t("The file")}</summary>
                    <pre>{text}</pre>
                  </details>
                  <div class="buttons">
                    <Act {...admin} command="proposals-accept" given={{ proposal }} label={t("Accept")} main />
                    <Act {...admin} command="proposals-reject" given={{ proposal }} label={t("Reject")} />
                    {kind === "rule" && replay(proposal, t("Replay"))}
                  </div>
                </article>
              ))
            )
          }
        </Loaded>
      </Section>
      <Section title={t("Rules")}>
        <LoadedTable
          from={rules}
          columns={[
            [t("Name"), ({ name }) => replay(name)],
            [t("What"), ({ does }) => does],
            [
              t("State"),
              ({ state, problem }) => (
                <Flag abnormal={state !== "enabled" || problem !== null}>{problem ?? t(state)}</Flag>
              ),
            ],
            [t("Last run"), ({ last_run }) => when(last_run)],
          ]}
        />
      </Section>
      <Section title={t("Alarms")}>
        <Table
          rows={live.alarms.filter(({ name }) => !name.includes(":"))}
          columns={[
            [t("Name"), ({ name }) => replay(name)],
            [t("What"), ({ message }) => message],
            [t("Severity"), ({ severity }) => t(severity)],
          ]}
        />
      </Section>
    </>
  );
}

function Replay({ live, subject }: ViewProps) {
  const [stretch, setStretch] = useState<Stretch>("24h");
  const [test] = useAnswer("rules-test", { name: subject, since: stretch }, true);
  const isAlarm = (name: string) => live.alarms.some((alarm) => alarm.name === name);
  return (
    <>
      <div class="buttons">
        <Stretches chosen={stretch} choose={setStretch} />
      </div>
      <Section title={`${t("Replay")}: ${subject}`}>
        <Loaded from={test}>
          {({ message, inputs, rules }) => {
            const spans = rules.flatMap(({ name, firings }) =>
              firings.map(({ time, until }) => ({
                fromMs: Date.parse(time),
                toMs: until === null && isAlarm(name) ? Infinity : Date.parse(until ?? time),
                label: `${name} · ${when(time)}`,
              })),
            );
            const writes = rules
              .flatMap((rule) => rule.writes)
              .map(({ time, point, value }) => ({ atMs: Date.parse(time), label: `${point} ${shown(value)}` }));
            const points = live.points.filter(({ name, kind }) => inputs.includes(name) && kind !== "text");
            return (
              <>
                <p class="card lines">{message}</p>
                {points.slice(0, MAX_CHARTS).map((point) => (
                  <div class="card" key={point.name}>
                    <h3>{point.label}</h3>
                    <Past {...{ point, stretch, spans, writes }} />
                  </div>
                ))}
              </>
            );
          }}
        </Loaded>
      </Section>
    </>
  );
}
