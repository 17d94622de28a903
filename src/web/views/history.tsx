import { useEffect, useMemo, useState } from "preact/hooks";
import type { Envelope } from "../../base/errors.ts";
import type { HistoryRow } from "../../plant/history/operations.ts";
import type { PointView } from "../../runtime/describe.ts";
import type { Mark } from "../../runtime/marks.ts";
import { call } from "../api.ts";
import { Chart, MAX_TRACES } from "../chart.tsx";
import { downloadCsv } from "../download.ts";
import { boxNow, shown, when } from "../format.ts";
import type { Live } from "../live.ts";
import { Loaded, LoadedTable, linkTo, Problem, Section, useAnswer, type ViewProps } from "../parts.tsx";
import type { Marks, Stretch } from "../plot.ts";
import { Why } from "../why.tsx";
import { t } from "../words.ts";

/** In seconds. */
const SPANS = { "10 min": 600, "1 h": 3600, "24 h": 86_400, "7 d": 604_800, "30 d": 2_592_000 };
const ZOOM_MS = { least: 10_000, most: 366 * 86_400_000 };
const MAX_LISTED = 30;

/** The last so many seconds, which follows the clock, or a stretch that stands still. */
export type Range = number | Stretch;

export function Spans({ chosen, choose }: { chosen: Range; choose(seconds: number): void }) {
  return Object.entries(SPANS).map(([name, seconds]) => (
    <button type="button" aria-pressed={seconds === chosen} onClick={() => choose(seconds)}>
      {t(name)}
    </button>
  ));
}

function argumentsOf(range: Range): object {
  if (typeof range === "number") return { since: range };
  return { since: new Date(range.fromMs).toISOString(), until: new Date(range.toMs).toISOString() };
}

function stretchOf(range: Range): Stretch {
  return typeof range === "number" ? { fromMs: boxNow() - range * 1000, toMs: boxNow() } : range;
}

interface PastProps extends Marks {
  live: Live;
  points: readonly PointView[];
  range: Range;
  zoom?(stretch: Stretch): void;
}

/** These points' record, with the marks that are given. */
export function Past({ range, ...chart }: PastProps) {
  const points = chart.points.map(({ name }) => name);
  const [answer] = useAnswer("history", { points, ...argumentsOf(range) }, { isOnce: typeof range !== "number" });
  const named = (row: HistoryRow) => {
    const { states } = chart.live.point(row.point) ?? {};
    return states ? { ...row, min: states[row.min], mean: states[row.mean], max: states[row.max] } : row;
  };
  const stretch = useMemo(() => stretchOf(range), [answer]);
  return (
    <Loaded from={answer}>
      {(rows) => (
        <>
          <Chart {...{ rows, stretch, ...chart }} />
          <button
            type="button"
            onClick={() =>
              downloadCsv("history.csv", ["point", "time", "until", "min", "mean", "max"], rows.map(named))
            }
          >
            CSV
          </button>
        </>
      )}
    </Loaded>
  );
}

/** Of all the points, each mark once. */
function useMarks(points: readonly string[], range: Range, renewedBy: number): Envelope<Mark[]> | undefined {
  const [marks, setMarks] = useState<Envelope<Mark[]>>();
  useEffect(() => {
    const leaving = new AbortController();
    const ask = (point: string) =>
      call("marks", { point, related: true, ...argumentsOf(range) }, { signal: leaving.signal });
    void Promise.all(points.map(ask)).then((answers) => {
      const all = answers.flatMap((answer) => (answer.ok ? answer.result : []));
      const result = [...new Map(all.map((mark) => [JSON.stringify(mark), mark])).values()];
      result.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
      if (!leaving.signal.aborted) setMarks(answers.find(({ ok }) => !ok) ?? { ok: true, result });
    });
    return () => leaving.abort();
  }, [points.join(), range, renewedBy]);
  return marks;
}

/** `active` are alarms with the time of their raise, which may lie before the marks. */
function spansOf(marks: readonly Mark[], active: readonly { name: string; since: string | null }[]): Marks["spans"] {
  const open = new Map<string, number>();
  const spans: Marks["spans"] = [];
  for (const { kind, by, time } of marks) {
    if (kind === "raised") open.set(by, open.get(by) ?? Date.parse(time));
    if (kind !== "cleared") continue;
    spans.push({ fromMs: open.get(by) ?? 0, toMs: Date.parse(time), label: by });
    open.delete(by);
  }
  for (const { name, since } of active) if (!open.has(name)) open.set(name, Date.parse(since ?? "") || 0);
  return [...spans, ...[...open].map(([label, fromMs]) => ({ fromMs, toMs: Number.MAX_SAFE_INTEGER, label }))];
}

export function History({ live, subject }: ViewProps) {
  const [range, setRange] = useState<Range>(SPANS["1 h"]);
  const asked = [...new Set(subject.split(",").filter(Boolean))].slice(0, MAX_TRACES);
  const known = asked.flatMap((name) => live.point(name) ?? []);
  const points = known.filter(({ kind }) => kind !== "text");
  const marks = useMarks(
    known.map(({ name }) => name),
    range,
    live.changes,
  );
  const found = marks?.ok ? marks.result : [];
  const active = live.alarms.filter((alarm) => alarm.active && asked.includes(alarm.point ?? ""));
  const what = ({ kind, point, value }: Mark) => {
    const output = live.point(point);
    return kind === "write" ? `${output?.label ?? point} → ${shown(value, output?.unit)}` : t(kind);
  };
  const writes = found
    .filter(({ kind }) => kind === "write")
    .map((mark) => ({ atMs: Date.parse(mark.time), label: `${what(mark)} (${t(mark.by)})` }));
  const zoom = ({ fromMs, toMs }: Stretch) => {
    const lengthMs = Math.min(ZOOM_MS.most, Math.max(ZOOM_MS.least, toMs - fromMs));
    const endMs = Math.min(boxNow(), (fromMs + toMs + lengthMs) / 2);
    setRange({ fromMs: endMs - lengthMs, toMs: endMs });
  };
  /** By shares of its length. */
  const move = (label: string, start: number, end: number) => {
    const { fromMs, toMs } = stretchOf(range);
    const moved = { fromMs: fromMs + start * (toMs - fromMs), toMs: toMs + end * (toMs - fromMs) };
    return (
      <button type="button" onClick={() => zoom(moved)}>
        {label}
      </button>
    );
  };
  return (
    <>
      <Picker {...{ live, asked }} />
      {asked.map((name) => {
        const point = live.point(name);
        if (!point) return <Problem>{t("There is no point {}.", name)}</Problem>;
        return point.kind === "text" && <p class="card">{t("{} is a text, and has no history.", point.label)}</p>;
      })}
      {asked.length === 0 && <p class="quiet">{t("Choose a point.")}</p>}
      {points.length > 0 && (
        <div class="card">
          <div class="buttons">
            <Spans chosen={range} choose={setRange} />
          </div>
          <div class="buttons">
            {move(t("Earlier"), -0.5, -0.5)}
            {move(t("Zoom in"), 0.5, 0)}
            {move(t("Zoom out"), -0.5, 0.5)}
            {move(t("Later"), 0.5, 0.5)}
          </div>
          {typeof range !== "number" && <p class="quiet">{`${when(range.fromMs)} … ${when(range.toMs)}`}</p>}
          <Past {...{ live, points, range, zoom, writes }} spans={spansOf(found, active)} />
        </div>
      )}
      {known
        .filter(({ write }) => write)
        .map((point) => (
          <Section key={point.name} title={`${point.label}: ${t("who has it, and why")}`}>
            <div class="card">
              <Why {...{ live, point }} />
            </div>
          </Section>
        ))}
      {known.length > 0 && (
        <Section title={t("Alarms and writes")}>
          <LoadedTable
            from={marks}
            arrange={(rows) => rows.slice(-MAX_LISTED).reverse()}
            columns={[
              [t("Time"), ({ time }) => when(time)],
              [t("What"), what],
              [t("By"), ({ by }) => t(by)],
            ]}
          />
        </Section>
      )}
    </>
  );
}

function Picker({ live, asked }: { live: Live; asked: readonly string[] }) {
  const addressOf = (names: readonly string[]) => linkTo("history", names.join(","));
  const others = live.points.filter(({ name, kind, hidden }) => kind !== "text" && !hidden && !asked.includes(name));
  return (
    <div class="buttons tabs">
      {asked.map((name) => (
        <a key={name} data-acts href={addressOf(asked.filter((one) => one !== name))} title={t("Take off the chart")}>
          {live.point(name)?.label ?? name} ✕
        </a>
      ))}
      {asked.length < MAX_TRACES && (
        <select
          aria-label={t("Add a point")}
          value=""
          onChange={({ currentTarget }) => location.assign(addressOf([...asked, currentTarget.value]))}
        >
          <option value="">{t("Add a point")}</option>
          {others.map(({ name, label }) => (
            <option value={name}>{label}</option>
          ))}
        </select>
      )}
    </div>
  );
}
