// What is on every page: the stop, the connection, and the way to the views.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Act, wordsOf } from "./act.tsx";
import { call } from "./api.ts";
import { boxNow, siteZone, when } from "./format.ts";
import { type Live, useLive } from "./live.ts";
import { linkTo, Problem } from "./parts.tsx";
import { signOut } from "./token.ts";
import { Attention, needsAttention } from "./views/attention.tsx";
import { Audit } from "./views/audit.tsx";
import { Chat } from "./views/chat.tsx";
import { History } from "./views/history.tsx";
import { Pages, Points } from "./views/points.tsx";
import { Devices, Memory } from "./views/records.tsx";
import { Reports } from "./views/reports.tsx";
import { Rules } from "./views/rules.tsx";
import { Tasks } from "./views/tasks.tsx";
import { Traces } from "./views/traces.tsx";
import { t } from "./words.ts";

const VIEWS = { Attention, Pages, Points, History, Chat, Rules, Tasks, Traces, Audit, Reports, Memory, Devices };
const STOP_WAIT_MS = 15_000;
const MAX_NAMED = 6;

function placeOf(hash: string): [view: string, subject: string] {
  const [, view = "", subject = ""] = hash.split("/");
  return [view, new URLSearchParams(`s=${subject}`).get("s") ?? ""];
}

function switchTheme(live: Live): void {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
  void live.refresh();
}

export function Shell({ live }: { live: Live }) {
  useLive(live);
  const [[view, subject], setPlace] = useState(placeOf(location.hash));
  useLayoutEffect(() => addEventListener("hashchange", () => setPlace(placeOf(location.hash))), []);
  const [current, View] = Object.entries(VIEWS).find(([name]) => name.toLowerCase() === view) ?? [
    "Attention",
    Attention,
  ];
  useLayoutEffect(() => void scrollTo(0, 0), [current]);
  const site = live.status?.site ?? "hermes-edge";
  const alarms = live.alarms.filter(needsAttention).length;
  const count = alarms + live.approvals.length;
  document.title = `${live.isConnected ? (count > 0 ? `(${count}) ` : "") : `${t("No connection")} · `}${site}`;
  const { stop, unsafe = [] } = live.status ?? {};
  const named = unsafe.slice(0, MAX_NAMED).map((name) => live.point(name)?.label ?? name);
  const views = Object.keys(VIEWS).filter((name) => ({ Pages: live.pages, Reports: live.reports })[name]?.length !== 0);
  return (
    <div class={live.isConnected ? "shell" : "shell lost"}>
      <header>
        <div class="bar">
          <h1>{site}</h1>
          <a class={alarms > 0 ? "alarms count" : "alarms quiet"} href={linkTo("attention")}>
            {t("Alarms")}: {live.isConnected ? alarms : "?"}
          </a>
          <Stop live={live} />
        </div>
        {!live.isConnected && live.wasConnected && (
          <p class="banner" role="alert">
            <b>✕ {t("No connection")}</b> {t("Nothing below is live. Last heard at")}{" "}
            {when(boxNow() - (Date.now() - live.heardAtMs))}
          </p>
        )}
        {stop && (
          <div class="banner stopped" role="alert">
            <span>
              <b>■ {t("Emergency stop")}</b> {t(stop.who)} · {when(stop.since)} {stop.reason}
              {unsafe.length > 0 && (
                <b class="unsafe">
                  {t("NOT known to be safe:")} {named.join(", ")}{" "}
                  {unsafe.length > named.length && `+ ${unsafe.length - named.length}`}
                </b>
              )}
            </span>
            <Act
              live={live}
              needs="admin"
              command="estop-release"
              given={{}}
              label={t("Release")}
              confirm={t("Release the emergency stop? Rules and alarms may move outputs at once.")}
            />
          </div>
        )}
      </header>
      <nav>
        {live.wasConnected &&
          views.map((name) => (
            <a href={linkTo(name.toLowerCase())} aria-current={name === current ? "page" : undefined}>
              {t(name)} {name === "Attention" && count > 0 && <b class="count">{count}</b>}
            </a>
          ))}
      </nav>
      <main>{live.wasConnected ? <View {...{ live, subject }} /> : <p role="status">{t("Connecting…")}</p>}</main>
      <footer class="quiet">
        <span>
          {live.caller.who} · {t(live.caller.role)} · {t("Times are in")} {siteZone()}
        </span>
        <button type="button" onClick={() => switchTheme(live)}>
          {t("Dark or light")}
        </button>
        <button type="button" onClick={() => signOut()}>
          {t("Sign out")}
        </button>
      </footer>
    </div>
  );
}

/** It is never disabled by a lost connection: it tries, and says if it can't know. */
function Stop({ live }: { live: Live }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [outcome, setOutcome] = useState<{ text: string; isGood: boolean }>();
  const open = () => {
    setOutcome(undefined);
    dialog.current?.showModal();
  };
  const stop = async () => {
    setOutcome({ text: t("Stopping…"), isGood: true });
    const envelope = await call("estop", {}, { signal: AbortSignal.timeout(STOP_WAIT_MS) });
    const isGood = envelope.ok && envelope.result.outputs.every(({ reached }) => reached);
    setOutcome({ text: `${wordsOf(envelope)} ${envelope.ok ? "" : t("Use the hard-wired stop.")}`, isGood });
    void live.refresh();
  };
  const mayStop = live.has("operator");
  return (
    <>
      <button
        type="button"
        class="stop"
        onClick={open}
        disabled={!mayStop}
        title={mayStop ? undefined : t("This needs an operator's token.")}
      >
        <span aria-hidden="true">■ </span>
        {t("Stop")}
      </button>
      <dialog ref={dialog} aria-label={t("Emergency stop")}>
        <h2>{t("Emergency stop")}</h2>
        <p>{t("Every output goes to its safe value, and stays there until an admin releases the stop.")}</p>
        {outcome &&
          (outcome.isGood ? (
            <p role="status">
              <b>{outcome.text}</b>
            </p>
          ) : (
            <Problem>{outcome.text}</Problem>
          ))}
        <div class="buttons">
          <button type="button" class="stop" onClick={stop}>
            {t("Stop now")}
          </button>
          <button type="button" onClick={() => dialog.current?.close()}>
            {t(outcome ? "Close" : "Cancel")}
          </button>
        </div>
      </dialog>
    </>
  );
}
