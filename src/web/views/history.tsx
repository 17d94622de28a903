import { useState } from "preact/hooks";
import type { Mark, PointView } from "../../runtime/describe.ts";
import { Chart, type ChartProps } from "../chart.tsx";
import { Loaded, LoadedTable, linkTo, Section, shown, Table, useAnswer, type ViewProps, when } from "../parts.tsx";
import { t } from "../words.ts";

/** In seconds: how far back, and the step. */
const STRETCHES = {
  "10m": [600, 5],
  "1h": [3600, 60],
  "24h": [86_400, 300],
  "7d": [604_800, 3600],
  "30d": [2_592_000, 3600],
} as const;
export type Stretch = keyof typeof STRETCHES;
const MAX_LISTED = 30;

export function Stretches({ chosen, choose }: { chosen: Stretch; choose(stretch: Stretch): void }) {
  return (Object.keys(STRETCHES) as Stretch[]).map((stretch) => (
    <button type="button" aria-pressed={stretch === chosen} onClick={() => choose(stretch)}>
      {stretch}
    </button>
  ));
}

/** A point's record, with the marks that are given. */
export function Past({
  point,
  stretch,
  ...marks
}: { point: PointView; stretch: Stretch } & Pick<ChartProps, "spans" | "writes">) {
  const [spanS, stepS] = STRETCHES[stretch];
  const [rows] = useAnswer("history", { point: point.name, since: stretch, step: stepS });
  const toMs = Math.max(Date.now(), rows?.ok ? Date.parse(rows.result.at(-1)?.time ?? "") || 0 : 0);
  // What is older than the fine record comes in coarser rows, whatever was asked for.
  const stepOf = (times: number[]) => Math.min(...times.slice(1).map((time, at) => time - (times[at] ?? 0)), 60_000);
  return (
    <Loaded from={rows}>
      {(result) => (
        <Chart
          {...{ point, toMs, ...marks }}
          rows={result}
          fromMs={toMs - spanS * 1000}
          stepMs={Math.max(stepS * 1000, result.length > 1 ? stepOf(result.map(({ time }) => Date.parse(time))) : 0)}
        />
      )}
    </Loaded>
  );
}

/** An alarm that is active with no raise among the marks was raised before them. */
function spansOf(marks: readonly Mark[], active: readonly string[]): ChartProps["spans"] {
  const open = new Map<string, number>();
  const spans: ChartProps["spans"] = [];
  for (const { kind, by, time } of marks) {
    if (kind === "raised") open.set(by, open.get(by) ?? Date.parse(time));
    if (kind !== "cleared") continue;
    spans.push({ fromMs: open.get(by) ?? 0, toMs: Date.parse(time), label: by });
    open.delete(by);
  }
  for (const name of active) if (!marks.some(({ by, kind }) => by === name && kind !== "write")) open.set(name, 0);
  return [...spans, ...[...open].map(([label, fromMs]) => ({ fromMs, toMs: Infinity, label }))];
}

function Why({ point }: { point: PointView }) {
  const [why] = useAnswer("why", { point: point.name });
  return (
    <Section title={t("Who has it, and why")}>
      <Loaded from={why}>
        {({ claims, waiting, idle }) => (
          <>
            <Table
              rows={claims}
              empty={t("Nothing claims it.")}
              columns={[
                [t("By"), ({ owner }) => owner],
                [t("Wants"), ({ value }) => (value === null ? "" : shown(value, point.unit))],
                [t("Since"), ({ since }) => when(since)],
                [t("Because"), ({ because }) => because],
              ]}
            />
            {waiting && <p>{waiting.message}</p>}
            {idle.map(({ name, because }) => (
              <p class="quiet">{`${name}: ${because}`}</p>
            ))}
          </>
        )}
      </Loaded>
    </Section>
  );
}

export function History({ live, subject }: ViewProps) {
  const [stretch, setStretch] = useState<Stretch>("1h");
  const points = live.points.filter(({ kind }) => kind !== "text");
  const point = points.find(({ name }) => name === subject) ?? points[0];
  const [marks] = useAnswer("marks", point && { point: point.name, since: stretch });
  if (!point) return <p class="quiet">{t("No point fits.")}</p>;
  const found = marks?.ok ? marks.result : [];
  const active = live.alarms.filter((alarm) => alarm.active && alarm.point === point.name).map(({ name }) => name);
  const what = ({ kind, value }: Mark) => (kind === "write" ? `${t("write")} ${shown(value, point.unit)}` : t(kind));
  const writes = found
    .filter(({ kind }) => kind === "write")
    .map((mark) => ({ atMs: Date.parse(mark.time), label: `${what(mark)} · ${mark.by}` }));
  return (
    <>
      <div class="buttons">
        <select
          aria-label={t("Point")}
          value={point.name}
          onChange={({ currentTarget }) => location.assign(linkTo("history", currentTarget.value))}
        >
          {points.map(({ name, label }) => (
            <option value={name}>{label}</option>
          ))}
        </select>
        <Stretches chosen={stretch} choose={setStretch} />
      </div>
      <Section title={`${point.label}${point.unit ? ` (${point.unit})` : ""}`}>
        <div class="card">
          <Past {...{ point, stretch, writes }} spans={spansOf(found, active)} />
        </div>
      </Section>
      {point.write && <Why point={point} />}
      <Section title={t("Alarms and writes")}>
        <LoadedTable
          from={marks}
          arrange={(rows) => rows.slice(-MAX_LISTED).reverse()}
          columns={[
            [t("Time"), ({ time }) => when(time)],
            [t("What"), what],
            [t("By"), ({ by }) => by],
          ]}
        />
      </Section>
    </>
  );
}
