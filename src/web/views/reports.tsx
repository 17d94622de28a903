import { useState } from "preact/hooks";
import { useOutcome } from "../act.tsx";
import { call } from "../api.ts";
import { download } from "../download.ts";
import { Section, type ViewProps } from "../parts.tsx";
import { t } from "../words.ts";

const DAY_MS = 86_400_000;

export function Reports({ live }: ViewProps) {
  return (
    <Section title={t("Reports")}>
      {live.reports.map(({ name, title }) => (
        <Report key={name} {...{ name, title }} />
      ))}
    </Section>
  );
}

function Report({ name, title }: { name: string; title: string }) {
  const [failure, setFailure] = useOutcome();
  const [isBusy, setBusy] = useState(false);
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    const { first, last, format } = Object.fromEntries(new FormData(event.target as HTMLFormElement, event.submitter));
    const until = last ? new Date(Date.parse(String(last)) + DAY_MS).toISOString().slice(0, 10) : undefined;
    setBusy(true);
    const envelope = await call("report", { name, since: first || undefined, until, csv: format === "csv" });
    setBusy(false);
    setFailure(envelope.ok ? undefined : envelope);
    if (envelope.ok) download(`${name}.${format}`, [envelope.result.text]);
  };
  return (
    <form class="card" onSubmit={submit}>
      <h3>{title}</h3>
      <p class="quiet">{t("With no dates, it is of the last whole period.")}</p>
      <div class="buttons">
        <label>
          {t("First day")} <input name="first" type="date" />
        </label>
        <label>
          {t("Last day")} <input name="last" type="date" />
        </label>
        <button type="submit" name="format" value="html" class="main" disabled={isBusy}>
          {t("Download")}
        </button>
        <button type="submit" name="format" value="csv" disabled={isBusy}>
          CSV
        </button>
      </div>
      {failure}
    </form>
  );
}
