// The buttons that do something, and what they say afterwards.
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Envelope } from "../base/errors.ts";
import type { Role } from "../base/operation.ts";
import type { CommandName } from "../channels/session.ts";
import { call } from "./api.ts";
import { when } from "./format.ts";
import type { Live } from "./live.ts";
import { Problem } from "./parts.tsx";
import { t } from "./words.ts";

/** How long the outcome of a press stays. The plant may have moved on since. */
const SHOWN_MS = { done: 8000, failed: 60_000 };

const SLOW_MS = 300;
const REFUSED_BY_STOP: CommandName[] = ["write", "tasks-run", "tasks-retry"];

export function wordsOf(envelope: Envelope): string {
  if (!envelope.ok) return envelope.error.message;
  const { result } = envelope;
  return typeof result === "object" && result && "message" in result ? String(result.message) : "";
}

/** Gives the last outcome to show, which goes by itself, and the function that sets it. */
export function useOutcome(): [ComponentChildren, (envelope?: Envelope) => void] {
  const [envelope, setEnvelope] = useState<Envelope>();
  useEffect(() => {
    const timer = envelope && setTimeout(() => setEnvelope(undefined), SHOWN_MS[envelope.ok ? "done" : "failed"]);
    return () => clearTimeout(timer);
  }, [envelope]);
  const words = envelope && wordsOf(envelope);
  if (!words) return [null, setEnvelope];
  return [envelope.ok ? <p role="status">{words}</p> : <Problem>{words}</Problem>, setEnvelope];
}

interface ActProps {
  live: Live;
  needs?: Role;
  command: CommandName;
  given: object;
  label: string;
  main?: boolean;
  /** One of several, of which this is the one in force. */
  isPressed?: boolean;
  /** A question that needs a yes first. */
  confirm?: string;
  /** With this, the button leaves it to the caller to show a failure. */
  show?(envelope: Envelope): void;
  after?(envelope: Envelope): void;
}

/** A button for one command. Who hasn't the role doesn't see it. */
export function Act(props: ActProps) {
  // With another command it is another button, which takes no tap that was meant for the last.
  const key = JSON.stringify([props.command, props.given]);
  return props.live.has(props.needs ?? "operator") ? <Button key={key} {...props} /> : null;
}

function Button({ live, command, given, label, main, isPressed, confirm, show, after }: ActProps) {
  const [state, setState] = useState<"idle" | "asking" | "busy">("idle");
  const [failure, setFailure] = useOutcome();
  const act = async () => {
    setState("busy");
    // An approval is answered only when its plan has ended.
    const meanwhile = setTimeout(() => live.refresh(), SLOW_MS);
    const envelope = await call(command, given);
    clearTimeout(meanwhile);
    if (show) show(envelope);
    else setFailure(envelope.ok ? undefined : envelope);
    after?.(envelope);
    await live.refresh();
    setState("idle");
  };
  return (
    <>
      <button
        type="button"
        data-acts
        class={main ? "main" : undefined}
        aria-pressed={isPressed}
        disabled={
          state === "busy" || !live.isConnected || (Boolean(live.status?.stop) && REFUSED_BY_STOP.includes(command))
        }
        onClick={confirm ? () => setState("asking") : act}
      >
        {label}
      </button>
      {state === "asking" && <Question text={confirm ?? ""} yes={act} no={() => setState("idle")} />}
      {failure}
    </>
  );
}

function Question({ text, yes, no }: { text: string; yes(): void; no(): void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={t("Confirm")} onClose={no}>
      <p>{text}</p>
      <div class="buttons">
        <button type="button" data-acts onClick={no}>
          {t("No")}
        </button>
        <button type="button" data-acts class="main" onClick={yes}>
          {t("Yes")}
        </button>
      </div>
    </dialog>
  );
}

/** The change in the gate's own words, and the two buttons. */
export function Confirmation({ live, approval, show }: { approval: string } & Pick<ActProps, "live" | "show">) {
  const waiting = live.approvals.find((one) => one.approval === approval);
  if (!waiting) return null;
  return (
    <div class="card waiting">
      <p class="lines">
        <b>? {t("Confirm")}:</b> {waiting.change}
      </p>
      <p class="quiet">
        {waiting.run ? `${t("The agent, for")} ${waiting.who}` : waiting.who} · {t("until")} {when(waiting.expires)}
      </p>
      <div class="buttons">
        <Act
          {...{ live, show }}
          needs={live.point(String(waiting.arguments.point))?.write?.role}
          command="approve"
          given={{ approval }}
          label={t("Approve")}
          main
        />
        <Act {...{ live, show }} command="deny" given={{ approval }} label={t("Deny")} />
      </div>
    </div>
  );
}
