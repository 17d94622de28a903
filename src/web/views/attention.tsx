import type { AlarmReport } from "../../automation/alarms/operations.ts";
import { Act, Confirmation, useOutcome } from "../act.tsx";
import { shown, when } from "../format.ts";
import type { Live } from "../live.ts";
import { Flag, linkTo, Section, Table, useAnswer, useNear, type ViewProps } from "../parts.tsx";
import { Spark } from "../spark.tsx";
import { LiveValue } from "../tile.tsx";
import { t } from "../words.ts";

/** Each has a shape of its own, so that colour isn't needed to tell them apart. The worst first. */
const SIGNS = { critical: "◆", high: "▲", medium: "●", low: "▼" };
const MAX_CARDS = 100;

export function needsAttention({ active, acknowledged, state }: AlarmReport): boolean {
  return (active || !acknowledged) && state !== "out_of_service";
}

export function Attention({ live }: ViewProps) {
  const [decided, setDecided] = useOutcome();
  const [drafted] = useAnswer("proposals-list", {}, { renewedBy: live.refreshes });
  const proposals = drafted?.ok ? drafted.result : [];
  const rank = ({ severity, acknowledged, active, shelved }: AlarmReport) =>
    Number(shelved) * 100 + Number(!active) * 20 + Number(acknowledged) * 10 + Object.keys(SIGNS).indexOf(severity);
  const alarms = live.alarms.filter(needsAttention).sort((a, b) => rank(a) - rank(b));
  const { degraded = [], manual = [], disabled = [] } = live.status ?? {};
  const shelved = live.alarms.filter((alarm) => alarm.shelved);
  return (
    <>
      {(live.approvals.length + proposals.length > 0 || decided) && (
        <Section title={t("Waiting for a person")}>
          {live.approvals.map(({ approval }) => (
            <Confirmation key={approval} {...{ live, approval }} show={setDecided} />
          ))}
          {proposals.map(({ name }) => (
            <p class="card waiting">
              <a href={linkTo("rules")}>{t("The proposal {} waits for an admin.", name)}</a>
            </p>
          ))}
          {decided}
        </Section>
      )}
      <Section title={t("Alarms")}>
        {alarms.slice(0, MAX_CARDS).map((alarm) => (
          <Alarm key={alarm.name} {...{ live, alarm }} />
        ))}
        {alarms.length > MAX_CARDS && (
          <p>
            <Flag abnormal>+ {alarms.length - MAX_CARDS}</Flag>
          </p>
        )}
        {alarms.length === 0 && <p class="card quiet">{t(live.isConnected ? "No alarm is active." : "Not known.")}</p>}
      </Section>
      {degraded.length > 0 && (
        <Section title={t("Not working")}>
          {degraded.map((problem) => (
            <p class="card">
              <Flag abnormal>{problem}</Flag>
            </p>
          ))}
        </Section>
      )}
      {manual.length + disabled.length + shelved.length > 0 && (
        <Section title={t("Out of the ordinary")}>
          <Table
            empty=""
            rows={[
              ...manual.map(
                ({ point }) =>
                  [
                    live.point(point)?.label ?? point,
                    t("in manual"),
                    <Act
                      live={live}
                      needs={live.point(point)?.write?.role}
                      command="auto"
                      given={{ point }}
                      label={t("Back to automatic")}
                      confirm={t(
                        "Give {} back to alarms and rules? It may move at once.",
                        live.point(point)?.label ?? point,
                      )}
                    />,
                  ] as const,
              ),
              ...shelved.map(
                ({ name, shelved_until }) =>
                  [
                    name,
                    `${t("shelved until")} ${when(shelved_until)}`,
                    <Act live={live} command="unshelve" given={{ alarm: name }} label={t("Unshelve")} />,
                  ] as const,
              ),
              ...disabled.map(
                (name) =>
                  [
                    name,
                    t("out of service"),
                    <Act
                      live={live}
                      needs="admin"
                      command="enable"
                      given={{ name }}
                      label={t("Enable")}
                      confirm={t("Switch on {}? It may move outputs at once.", name)}
                    />,
                  ] as const,
              ),
            ]}
            columns={[
              [t("Name"), ([name]) => name],
              [t("State"), ([, state]) => state],
              ["", ([, , button]) => button],
            ]}
          />
        </Section>
      )}
    </>
  );
}

/** Only an alarm that has seen its cause go is called cleared. */
function stateOf({ active, suppressed, quality }: AlarmReport): string {
  if (active) return "active";
  if (suppressed) return "suppressed";
  return quality === "good" ? "cleared" : "no data";
}

function Alarm({ live, alarm }: { live: Live; alarm: AlarmReport }) {
  const { name, severity, message, active, acknowledged, latched, shelved, since, diagnosis } = alarm;
  const { condition, limit, runbook } = alarm;
  const [element, isNear] = useNear<HTMLElement>();
  const point = live.point(alarm.point);
  const states = [stateOf(alarm), acknowledged ? "acknowledged" : "unacknowledged", ...(shelved ? ["shelved"] : [])];
  const given = { alarm: name };
  return (
    <article ref={element} class={`card alarm ${severity} ${acknowledged || !active ? "" : "new"}`}>
      <h3>
        <span class="severity">
          {SIGNS[severity]} {t(severity)}
        </span>{" "}
        {message || name}
      </h3>
      <p class="quiet">
        {name} · {states.map((state) => t(state)).join(", ")} · {when(since)}
      </p>
      {point && (
        <p>
          <a href={linkTo("history", point.name)}>{point.label}</a>: <LiveValue {...{ live, point }} />{" "}
          {limit && <span class="quiet">{`${t("alarm")} ${t(limit.kind)} ${shown(limit.value, point.unit)}`}</span>}
        </p>
      )}
      {condition && !limit && <p class="quiet">{condition}</p>}
      {point && point.kind !== "text" && (
        <div class="trend">{isNear && <Spark point={point} limits={limit ? [limit.value] : []} />}</div>
      )}
      {runbook && (
        <p class="lines">
          <b>{t("What to do")}:</b> {runbook}
        </p>
      )}
      {diagnosis && (
        <details open={!acknowledged}>
          <summary>
            {t("Diagnosis")} · {when(diagnosis.time)}
          </summary>
          <ul>
            {diagnosis.evidence.map((line) => (
              <li>{line}</li>
            ))}
          </ul>
          {diagnosis.opinion && (
            <p>
              <i>{t("The model's opinion")}:</i> {diagnosis.opinion}
            </p>
          )}
        </details>
      )}
      <div class="buttons">
        {!acknowledged && <Act {...{ live, given }} command="ack" label={t("Acknowledge")} main />}
        {latched && <Act {...{ live, given }} command="reset" label={t("Reset")} />}
        {active && !shelved && (
          <Act live={live} command="shelve" given={{ ...given, for: "1h" }} label={t("Shelve for an hour")} />
        )}
      </div>
    </article>
  );
}
