import type { RunTrace } from "../../agent/run-log.ts";
import { when } from "../format.ts";
import { Flag, Loaded, LoadedTable, linkTo, Section, useAnswer, type ViewProps } from "../parts.tsx";
import { t } from "../words.ts";

export function Traces({ subject }: ViewProps) {
  const [runs] = useAnswer("runs", subject ? undefined : { limit: 50 });
  const [trace] = useAnswer("trace", subject ? { run: subject } : undefined);
  if (subject) return <Loaded from={trace}>{(run) => <Timeline run={run} />}</Loaded>;
  return (
    <Section title={t("Traces")}>
      <LoadedTable
        from={runs}
        arrange={(rows) => [...rows].sort((a, b) => Date.parse(b.started) - Date.parse(a.started))}
        columns={[
          [t("Time"), ({ started }) => when(started)],
          [t("By"), ({ who }) => who],
          [t("Request"), ({ run, request }) => <a href={linkTo("traces", run)}>{request.slice(0, 200)}</a>],
          [
            t("State"),
            ({ status }) => <Flag abnormal={status === "failed" || status === "interrupted"}>{t(status)}</Flag>,
          ],
        ]}
      />
    </Section>
  );
}

/** A step is noted when it ends, so its bar reaches back from there. */
function Timeline({ run: { request, who, started, status, steps } }: { run: RunTrace }) {
  const wholeMs = Math.max(1, ...steps.map(({ at_ms }) => at_ms));
  return (
    <Section title={t("trace")}>
      <h3>{request}</h3>
      <p class="quiet">
        {who} · {when(started)} · {t(status)}
      </p>
      <ol class="card timeline">
        {steps.map(({ stage, at_ms, took_ms = 0, ...fields }) => (
          <li>
            <span class="quiet">{Math.round(at_ms)} ms</span>
            <b>
              <Flag abnormal={"error" in fields || Boolean(fields.code)}>{t(stage)}</Flag>
            </b>
            <span class="track">
              <i style={{ right: `${99 * (1 - at_ms / wholeMs)}%`, width: `${(99 * Number(took_ms)) / wholeMs}%` }} />
            </span>
            <p class="whole quiet lines">
              {Object.entries(fields)
                .map(
                  ([key, value]) =>
                    `${t(key)}: ${typeof value === "object" ? JSON.stringify(value) : t(String(value))}`,
                )
                .join(" · ")}
            </p>
          </li>
        ))}
      </ol>
    </Section>
  );
}
