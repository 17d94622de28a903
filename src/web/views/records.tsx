// The views that are plain lists.
import { useState } from "preact/hooks";
import { Act } from "../act.tsx";
import { boxNow, byWhom, when } from "../format.ts";
import { Flag, LoadedTable, Section, Table, useAnswer, type ViewProps } from "../parts.tsx";
import { t } from "../words.ts";

export function Memory({ live }: ViewProps) {
  const [typed, setTyped] = useState("");
  const [sought, setSought] = useState("");
  const [latest, reloadLatest] = useAnswer("memory-list", sought ? undefined : { limit: 50 });
  const [found, searchAgain] = useAnswer("memory-search", sought ? { text: sought, limit: 20 } : undefined, {
    isOnce: true,
  });
  const after = () => {
    reloadLatest();
    searchAgain();
  };
  const search = (event: SubmitEvent) => {
    event.preventDefault();
    setSought(typed.trim());
  };
  return (
    <Section title={t("Memory")}>
      <form class="buttons say" onSubmit={search}>
        <input
          type="search"
          aria-label={t("Memory")}
          placeholder={t("Words, or a fact")}
          value={typed}
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
        <button type="submit">{t("Search")}</button>
        {typed.trim() && (
          <Act
            live={live}
            command="memory-add"
            given={{ text: typed }}
            label={t("Remember")}
            after={({ ok }) => ok && [setTyped(""), setSought(""), after()]}
          />
        )}
      </form>
      <LoadedTable
        from={sought ? found : latest}
        columns={[
          [t("Time"), ({ time }) => when(time)],
          [t("What"), ({ text }) => <span class="lines">{text}</span>],
          [t("By"), ({ source }) => byWhom(source)],
          [
            "",
            ({ id }) => <Act {...{ live, after }} command="memory-forget" given={{ memory: id }} label={t("Forget")} />,
          ],
        ]}
      />
    </Section>
  );
}

export function Devices({ live: { status } }: ViewProps) {
  if (!status) return null;
  const { devices, model, mqtt, memory, version, uptime_s } = status;
  const facts: [string, string, boolean][] = [
    [t("Version"), version, false],
    [t("Running since"), when(Math.round(boxNow() / 60_000 - uptime_s / 60) * 60_000), false],
    [t("RAM"), `${memory.used_mb} / ${memory.limit_mb} MB`, memory.state !== "ok"],
    [t("Model"), model ? `${model.name}: ${model.error ?? t(model.state)}` : "—", Boolean(model?.error)],
    ["MQTT", mqtt ? `${mqtt.broker}: ${t(mqtt.connected ? "online" : "offline")}` : "—", mqtt?.connected === false],
  ];
  return (
    <>
      <Section title={t("Devices")}>
        <Table
          rows={devices}
          columns={[
            [t("Name"), ({ name }) => name],
            [t("Address"), ({ driver, address }) => `${t(driver)} ${t(address).replace(/\bunit\b/, t("unit"))}`],
            [
              t("State"),
              ({ online, error }) => (
                <Flag abnormal={!online}>
                  {t(online ? "online" : "offline")} {error}
                </Flag>
              ),
            ],
            [t("Last read"), ({ last_read }) => when(last_read)],
            [t("Errors"), ({ errors }) => errors],
            [t("Skipped polls"), ({ skipped_polls }) => skipped_polls],
          ]}
        />
      </Section>
      <Section title={t("This box")}>
        <Table
          rows={facts}
          empty=""
          columns={[
            [t("What"), ([name]) => name],
            [t("State"), ([, text, isAbnormal]) => <Flag abnormal={isAbnormal}>{text}</Flag>],
          ]}
        />
      </Section>
    </>
  );
}
