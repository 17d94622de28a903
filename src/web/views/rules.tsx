import { useState } from "preact/hooks";
import { Act } from "../act.tsx";
import { MAX_TRACES } from "../chart.tsx";
import { byWhom, shown, when } from "../format.ts";
import { Flag, Loaded, LoadedTable, linkTo, Section, Table, useAnswer, type ViewProps } from "../parts.tsx";
import { t } from "../words.ts";
import { Past, Spans } from "./history.tsx";

export function Rules({ live, subject }: ViewProps) {
  const [rules] = useAnswer("rules-list", {}, { renewedBy: live.refreshes });
  const [proposals] = useAnswer("proposals-list", {}, { renewedBy: live.refreshes });
  const replay = (name: string, label = name) => <a href={linkTo("rules", name)}>{label}</a>;
  const admin = { live, needs: "admin" } as const;
  const onOrOff = (kind: "rule" | "alarm", name: string, isOn: boolean) => (
    <Act
      {...admin}
      command={isOn ? "disable" : "enable"}
      given={{ name: `${kind}:${name}` }}
      label={t(isOn ? "Switch off" : "Switch on")}
      confirm={
        isOn
          ? t("Switch off {}? It no longer looks after its outputs.", name)
          : t("Switch on {}? It may move outputs at once.", name)
      }
    />
  );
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
                    {t(kind)} · {byWhom(who)} · {t("waits for an admin")}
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
            [t("What"), ({ name, words }) => words.slice(name.length + 1).trim()],
            [
              t("State"),
              ({ state, problem }) => (
                <Flag abnormal={state !== "enabled" || problem !== null}>{problem ?? t(state)}</Flag>
              ),
            ],
            [t("Last run"), ({ last_run }) => when(last_run)],
            ["", ({ name, kind, state }) => onOrOff(kind === "alarm" ? kind : "rule", name, state === "enabled")],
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
            ["", ({ name, state }) => onOrOff("alarm", name, state !== "out_of_service")],
          ]}
        />
      </Section>
    </>
  );
}

function Replay({ live, subject }: ViewProps) {
  const [range, setRange] = useState(86_400);
  const [test] = useAnswer("rules-test", { name: subject, since: range }, { isOnce: true });
  const isAlarm = (name: string) => live.alarms.some((alarm) => alarm.name === name);
  return (
    <>
      <div class="buttons">
        <Spans chosen={range} choose={setRange} />
      </div>
      <Section title={`${t("Replay")}: ${subject}`}>
        <Loaded from={test}>
          {({ message, inputs, rules }) => {
            const spans = rules.flatMap(({ name, firings }) =>
              firings.map(({ time, until }) => ({
                fromMs: Date.parse(time),
                toMs: until === null && isAlarm(name) ? Number.MAX_SAFE_INTEGER : Date.parse(until ?? time),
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
                {points.length > 0 && (
                  <div class="card">
                    <Past {...{ live, range, spans, writes }} points={points.slice(0, MAX_TRACES)} />
                  </div>
                )}
              </>
            );
          }}
        </Loaded>
      </Section>
    </>
  );
}
