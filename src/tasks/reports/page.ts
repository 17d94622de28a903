// A report as one HTML page that needs nothing else, and as CSV.
import { localStamp, zoned, zoneOf } from "../../base/calendar.ts";
import { csvLine } from "../../base/csv.ts";
import type { Messages } from "../../base/messages/en.ts";
import { languageOf } from "../../base/messages/index.ts";
import { flatMapSliced, type Sliced } from "../../base/slices.ts";
import { oneLine, readable } from "../../base/text.ts";
import { merge, type Rollup, valueFrom } from "../../plant/history/track.ts";
import type { Point } from "../../plant/point.ts";
import { formatValue } from "../../plant/values.ts";
import type { AuditRecord } from "../../safety/audit.ts";
import { chartOf } from "./chart.ts";
import type { Figures, Limit } from "./figures.ts";

/** Of each list. The report says how many more there are. */
export const MAX_LISTED = 500;

export interface Report {
  title: string;
  site: string | undefined;
  timezone: string | undefined;
  madeMs: number;
  edges: number[];
  figures: Figures[];
  alarms: { name: string; message: string; raisedMs?: number; clearedMs?: number; acknowledged?: AuditRecord }[];
  writes: AuditRecord[];
  /** Whether there are more alarms or writes than are listed. */
  isCut: boolean;
  /** Set if older raises have been dropped. */
  journalFromMs?: number;
  /** The oldest record that the audit still has, and its last. */
  audit: { first?: AuditRecord; last?: AuditRecord };
}

const STYLE = `body{font:13px/1.4 system-ui,sans-serif;max-width:60rem;margin:1.5rem auto;padding:0 1rem;color:#111;background:#fff}
h1{margin:0}h2{margin:1.6rem 0 .3rem;break-after:avoid}h3{margin:.7rem 0 .2rem;break-after:avoid}p{margin:.3rem 0}
table{border-collapse:collapse;width:100%}th,td{border:1px solid #bbb;padding:2px 6px;text-align:left}tr,svg{break-inside:avoid}
svg{width:100%}svg text{font-size:10px}.grid{stroke:#ddd}.band{fill:#0003}.mean{fill:none;stroke:#000}.limit{stroke:#b3150f;stroke-dasharray:6 3}
.gap{fill:#d5dbe6;background:#d5dbe6}.excursion{fill:#fbd9b0;background:#fbd9b0;font-weight:700}code{overflow-wrap:anywhere}
*{print-color-adjust:exact}`;

/** A text, or one with the class of its cell. */
type Cell = string | [text: string, kind: "gap" | "excursion"];

function escaped(text: string): string {
  return Bun.escapeHTML(oneLine(text));
}

function tag(name: string, text: string): string {
  return `<${name}>${escaped(text)}</${name}>`;
}

function rowOf(cells: readonly Cell[]): string {
  const cellOf = (cell: Cell) =>
    typeof cell === "string" ? tag("td", cell) : `<td class="${cell[1]}">${escaped(cell[0])}</td>`;
  return `<tr>${cells.map(cellOf).join("")}</tr>`;
}

function tableOf(heads: readonly string[], rows: readonly string[]): string {
  return `<table><thead><tr>${heads.map((head) => tag("th", head)).join("")}</tr></thead>\n${rows.join("\n")}</table>`;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, one) => total + one, 0);
}

export class ReportPage {
  private readonly words: Messages["report"];

  constructor(
    private readonly report: Report,
    private readonly say: Messages,
  ) {
    this.words = say.report;
  }

  /** A line for each point, for a notice. */
  get summary(): string {
    const { title, figures } = this.report;
    const lineOf = (one: Figures) =>
      this.words.line(one.point.label, this.overall(one), one.excursions.length, one.gaps.length);
    return [`${title}, ${this.period}`, ...figures.map(lineOf)].join("\n");
  }

  *html(): Sliced<string> {
    const { words, say } = this;
    const { title, site, timezone, madeMs, edges, figures, audit, journalFromMs = 0 } = this.report;
    const hourlyUntilMs = Math.max(...figures.map((one) => one.hourlyUntilMs ?? 0));
    const isAuditCut = audit.first && audit.first.id > 1 && Date.parse(audit.first.time) > (edges[0] ?? 0);
    const sections = yield* flatMapSliced(figures, (one) => this.section(one));
    const steps = yield* flatMapSliced(edges.slice(0, -1), (time, at) =>
      rowOf([this.stamp(time), ...figures.map((one) => this.cell(one, at))]),
    );
    return [
      `<!doctype html><html lang="${languageOf(say)}"><meta charset="utf-8"><meta name="viewport" content="width=device-width">`,
      `${tag("title", title)}<style>${STYLE}</style>`,
      tag("h1", site ? `${site}: ${title}` : title),
      tag("p", words.about(this.period, zoneOf(timezone), this.stamp(madeMs))),
      hourlyUntilMs > 0 ? tag("p", words.hourly(this.stamp(hourlyUntilMs))) : "",
      tableOf(
        words.summaryHeads,
        figures.map((one) => this.summaryRow(one)),
      ),
      tag("p", words.key),
      ...sections,
      tag("h2", words.alarms),
      this.list(words.alarmHeads, this.report.alarms, (alarm) => this.alarmCells(alarm)),
      tag("h2", words.writes),
      this.list(words.writeHeads, this.report.writes, (write) => this.writeCells(write)),
      this.report.isCut ? tag("p", words.onlyLatest(MAX_LISTED)) : "",
      journalFromMs > (edges[0] ?? 0) ? tag("p", words.alarmsBegin(this.stamp(journalFromMs))) : "",
      isAuditCut ? tag("p", words.auditBegins(this.stamp(Date.parse(audit.first?.time ?? "")))) : "",
      tag("h2", words.readings),
      tableOf(
        [words.from, ...figures.map(({ point }) => (point.unit ? `${point.label} (${point.unit})` : point.label))],
        steps,
      ),
      audit.last?.hash
        ? `<p>${escaped(words.lastHash(audit.last.id))} ${tag("code", audit.last.hash)}</p>`
        : tag("p", words.noAudit),
      "</html>",
    ].join("\n");
  }

  /** A step with no data has empty cells. */
  *csv(): Sliced<string> {
    const { edges, figures, timezone } = this.report;
    const lines = yield* flatMapSliced(edges.slice(0, -1), (wallMs, at) => {
      const time = zoned(wallMs, timezone).toString({ timeZoneName: "never", smallestUnit: "second" });
      return figures.map(({ point, rows, uses }) => {
        const [row, use] = [rows[at], uses?.[at]];
        const [min, max] = [row?.min, row?.max].map((end) =>
          end !== undefined && point.shape.kind === "state" ? valueFrom(point, end) : end,
        );
        const mean = row && point.shape.kind !== "state" ? readable(row.mean) : undefined;
        return csvLine([
          time,
          point.name,
          point.unit,
          min,
          mean,
          max,
          use && readable(use),
          Math.round(row?.seconds ?? 0),
        ]);
      });
    });
    return csvLine(["time", "point", "unit", "min", "mean", "max", "use", "recorded_s"]) + lines.join("");
  }

  private get period(): string {
    const { edges } = this.report;
    return this.say.range(this.stamp(edges[0] ?? 0), this.stamp(edges.at(-1) ?? 0));
  }

  private stamp(wallMs: number): string {
    return localStamp(wallMs, this.report.timezone);
  }

  private value(point: Point, number: number, unit = point.unit): string {
    return formatValue(valueFrom(point, readable(number)), unit, this.say);
  }

  /** A mean gets one decimal more than its extremes have. */
  private range(point: Point, { min, mean, max }: Rollup, unit = point.unit): string {
    if (min === max) return this.value(point, min, unit);
    if (point.shape.kind === "boolean") return this.words.onShare(Math.round(100 * mean));
    const ends = `${this.value(point, min, "")} … ${this.value(point, max, "")}`;
    const decimals = Math.max(...[min, max].map((end) => String(readable(end)).split(".")[1]?.length ?? 0));
    return point.shape.kind === "state"
      ? ends
      : `${this.value(point, Number(mean.toFixed(decimals + 1)), unit)} (${ends})`;
  }

  private overall({ point, rows, uses }: Figures): string {
    const whole = merge(
      0,
      rows.filter((row) => row !== undefined),
    );
    if (!whole) return this.words.noData;
    return uses ? this.words.used(this.value(point, Number(sum(uses).toFixed(3)))) : this.range(point, whole);
  }

  private limit(point: Point, { kind, value }: Limit): string {
    return this.words.limit[kind](this.value(point, value));
  }

  private lasting(leastS: number, mostS: number): string {
    const [least, most] = [leastS, mostS].map((seconds) => this.words.duration(seconds));
    return least === most ? (most ?? "") : `${least} … ${most}`;
  }

  private summaryRow(figures: Figures): string {
    const { point, limits, excursions, gaps } = figures;
    const { words } = this;
    const outside = limits.flatMap((limit) => {
      const own = excursions.filter((one) => one.limit === limit);
      const time = this.lasting(sum(own.map(({ leastS }) => leastS)), sum(own.map(({ mostS }) => mostS)));
      return own.length > 0
        ? `${words.beyond[limit.kind](this.value(point, limit.value))}: ${own.length} ×, ${time}`
        : [];
    });
    const missing = `${gaps.length} ×, ${words.duration(sum(gaps.map(({ missingS }) => missingS)))}`;
    return rowOf([
      point.label,
      this.overall(figures),
      limits.map((limit) => this.limit(point, limit)).join(", ") || "—",
      outside.length > 0 ? [outside.join("; "), "excursion"] : limits.length > 0 ? words.none : "—",
      gaps.length > 0 ? [missing, "gap"] : words.none,
    ]);
  }

  private section(figures: Figures): string {
    const { point, excursions, gaps } = figures;
    const { words } = this;
    const ends = ({ fromMs, toMs }: { fromMs: number; toMs: number }) => [this.stamp(fromMs), this.stamp(toMs)];
    const outside = this.list(words.excursionHeads, excursions, (one) => [
      ...ends(one),
      this.limit(point, one.limit),
      this.value(point, one.worst),
      this.lasting(one.leastS, one.mostS),
    ]);
    return [
      tag("h2", point.unit ? `${point.label} (${point.unit})` : point.label),
      chartOf(figures, this.report.edges, (wallMs) => this.stamp(wallMs)),
      excursions.length > 0 ? tag("h3", words.excursions) + outside : "",
      gaps.length > 0
        ? tag("h3", words.gaps) + this.list(words.gapHeads, gaps, (gap) => [...ends(gap), words.duration(gap.missingS)])
        : "",
    ].join("\n");
  }

  private list<Item>(heads: readonly string[], items: readonly Item[], cellsOf: (item: Item) => Cell[]): string {
    if (items.length === 0) return tag("p", this.words.none);
    const more = items.length > MAX_LISTED ? tag("p", this.words.more(items.length - MAX_LISTED)) : "";
    return (
      tableOf(
        heads,
        items.slice(0, MAX_LISTED).map((item) => rowOf(cellsOf(item))),
      ) + more
    );
  }

  private cell({ point, rows, uses, limits }: Figures, at: number): Cell {
    const { edges } = this.report;
    const [row, use] = [rows[at], uses?.[at]];
    if (!row) return [this.words.noData, "gap"];
    const lengthS = ((edges[at + 1] ?? 0) - (edges[at] ?? 0)) / 1000;
    const isPart = row.seconds < 0.98 * lengthS - 5;
    const figure = use === undefined ? this.range(point, row, "") : this.value(point, Number(use.toFixed(3)), "");
    const text = isPart ? this.words.partly(figure, this.words.duration(lengthS - row.seconds)) : figure;
    if (limits.some(({ kind, value }) => (kind === "above" ? row.max > value : row.min < value)))
      return [`▲ ${text}`, "excursion"];
    return isPart ? [text, "gap"] : text;
  }

  private alarmCells({ name, message, raisedMs, clearedMs, acknowledged }: Report["alarms"][number]): Cell[] {
    const { words } = this;
    return [
      message ? `${name}: ${message}` : name,
      raisedMs === undefined ? words.earlier : this.stamp(raisedMs),
      clearedMs === undefined ? words.notYet : this.stamp(clearedMs),
      acknowledged ? `${acknowledged.who}, ${this.stamp(Date.parse(acknowledged.time))}` : words.nobody,
    ];
  }

  private writeCells({ time, point = "", value, who, reason = "" }: AuditRecord): Cell[] {
    return [this.stamp(Date.parse(time)), point, formatValue(value ?? null, undefined, this.say), who, reason];
  }
}
