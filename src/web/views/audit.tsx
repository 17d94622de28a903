import { useState } from "preact/hooks";
import type { AuditRecord } from "../../safety/audit.ts";
import { AUDIT_COLUMNS } from "../../safety/audit-columns.ts";
import { useOutcome } from "../act.tsx";
import { call } from "../api.ts";
import { downloadCsv } from "../download.ts";
import { shown, when } from "../format.ts";
import type { Live } from "../live.ts";
import { Flag, LoadedTable, Section, useAnswer, type ViewProps } from "../parts.tsx";
import { t } from "../words.ts";

const PAGE = 50;
const EXPORTED_AT_ONCE = 1000;
/** So that an export keeps within a token's rate. */
const EXPORT_PAUSE_MS = 50;
const STATUSES = ["done", "refused", "failed", "unknown", "pending", "shadowed"];
const SINCE = { "1 h": "1h", "24 h": "24h", "7 d": "7d", "30 d": "30d" };

function whatOf({ operation, point, previous, value, arguments: given = {} }: AuditRecord, live: Live): string {
  const { label = point, unit } = live.point(point) ?? {};
  const from = previous === undefined ? "" : `${shown(previous, unit)} → `;
  const details = Object.values(given).map((one) => (typeof one === "object" ? JSON.stringify(one) : t(String(one))));
  const parts = [
    t(operation),
    label,
    value !== undefined && from + shown(value, unit),
    details.join(", ").slice(0, 120),
  ];
  return parts.filter(Boolean).join(" ");
}

/** With no outcome after it, `sending` is news. */
function isNews(record: AuditRecord, at: number, all: readonly AuditRecord[]): boolean {
  const isOutcome = ({ point, operation }: AuditRecord) => point === record.point && operation === record.operation;
  return record.status !== "sending" || !all.slice(at + 1).some(isOutcome);
}

export function Audit({ live }: ViewProps) {
  const [filter, setFilter] = useState({});
  /** The newer pages, the newest first. */
  const [passed, setPassed] = useState<AuditRecord[][]>([]);
  const [isExporting, setExporting] = useState(false);
  const [failure, setFailure] = useOutcome();
  const newer = passed.at(-1) ?? [];
  const [page] = useAnswer("audit", { ...filter, limit: PAGE, before: newer[0]?.id });
  const records = page?.ok ? page.result : [];
  const apply = (event: Event) => {
    event.preventDefault();
    const fields = [...new FormData(event.currentTarget as HTMLFormElement)];
    setFilter(Object.fromEntries(fields.filter(([, value]) => value !== "")));
    setPassed([]);
  };
  const exportAll = async () => {
    setExporting(true);
    const all: AuditRecord[] = [];
    for (let isWhole = false; !isWhole; await new Promise((resolve) => setTimeout(resolve, EXPORT_PAUSE_MS))) {
      const answer = await call("audit", { ...filter, after: all.at(-1)?.id ?? 0, limit: EXPORTED_AT_ONCE });
      setFailure(answer.ok ? undefined : answer);
      if (!answer.ok) break;
      all.push(...answer.result);
      isWhole = answer.result.length < EXPORTED_AT_ONCE;
      if (isWhole) downloadCsv("audit.csv", AUDIT_COLUMNS, all);
    }
    setExporting(false);
  };
  return (
    <Section title={t("Audit")}>
      <form class="buttons say" onSubmit={apply} onChange={apply}>
        <input
          name="search"
          type="search"
          aria-label={t("Point, name or word")}
          placeholder={t("Point, name or word")}
        />
        <select name="status" aria-label={t("Result")}>
          <option value="">{t("Any result")}</option>
          {STATUSES.map((status) => (
            <option value={status}>{t(status)}</option>
          ))}
        </select>
        <select name="since" aria-label={t("Time")}>
          <option value="">{t("Any time")}</option>
          {Object.entries(SINCE).map(([name, since]) => (
            <option value={since}>{t(name)}</option>
          ))}
        </select>
      </form>
      <div class="buttons say">
        <button type="button" disabled={passed.length === 0} onClick={() => setPassed(passed.slice(0, -1))}>
          {t("Newer")}
        </button>
        <button type="button" disabled={records.length < PAGE} onClick={() => setPassed([...passed, records])}>
          {t("Older")}
        </button>
        <button type="button" disabled={isExporting} onClick={exportAll}>
          CSV
        </button>
        {failure}
      </div>
      <LoadedTable
        from={page}
        arrange={(rows) => rows.filter((record, at) => isNews(record, at, [...rows, ...newer])).reverse()}
        columns={[
          [t("Time"), ({ time }) => when(time)],
          [t("By"), ({ who, channel, run }) => `${run ? `${t("The agent, for")} ` : ""}${t(who)} (${t(channel)})`],
          [t("What"), (record) => whatOf(record, live)],
          [
            t("Result"),
            ({ status, code, message, decided_by, reason }) => (
              <Flag abnormal={["failed", "unknown", "sending"].includes(status)}>
                {[t(status), code && (message ?? code), decided_by, reason?.replace(/^job(?= j-)/, t("job"))]
                  .filter(Boolean)
                  .join(" · ")}
              </Flag>
            ),
          ],
        ]}
      />
    </Section>
  );
}
