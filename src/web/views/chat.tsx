import { useEffect, useRef, useState } from "preact/hooks";
import type { Envelope } from "../../base/errors.ts";
import type { Results } from "../../channels/session.ts";
import { Confirmation } from "../act.tsx";
import { Conversation, type Turn } from "../conversation.ts";
import type { Live } from "../live.ts";
import { linkTo, Problem, type ViewProps } from "../parts.tsx";
import { t } from "../words.ts";

let kept: Conversation | undefined;

export function Chat({ live }: ViewProps) {
  kept ??= new Conversation(live);
  const conversation = kept;
  const { turns } = conversation;
  const [drawn, setDrawn] = useState(0);
  const form = useRef<HTMLFormElement>(null);
  conversation.redraw = () => setDrawn((count) => count + 1);
  useEffect(() => void (turns.length > 0 && form.current?.scrollIntoView({ block: "nearest" })), [drawn]);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const request = String(new FormData(form.current ?? undefined).get("text")).trim();
    form.current?.reset();
    if (request) void conversation.say(request);
  };
  return (
    <>
      <div role="log" class="turns">
        {turns.length === 0 && (
          <p class="quiet">{t("Ask about the plant, or say what to change. /help lists the commands.")}</p>
        )}
        {turns.map((turn) => (
          <>
            <p class="card said">{turn.request}</p>
            <div class="reply">
              <Reply {...{ live, conversation, turn }} />
              {turn.isBusy && (
                <button type="button" data-acts onClick={() => conversation.cancel(turn)}>
                  {t("Cancel")}
                </button>
              )}
              {turn.run && !turn.isBusy && (
                <a class="quiet" href={linkTo("traces", turn.run)}>
                  {t("trace")}
                </a>
              )}
            </div>
          </>
        ))}
      </div>
      <form class="buttons say" ref={form} onSubmit={submit}>
        <input
          name="text"
          type="text"
          aria-label={t("Message")}
          placeholder={t("Message")}
          maxLength={4000}
          autocomplete="off"
        />
        <button type="submit" class="main">
          {t("Send")}
        </button>
      </form>
    </>
  );
}

function Reply({ live, conversation, turn }: { live: Live; conversation: Conversation; turn: Turn }) {
  const { request, reply, run, approval, question, isFailed } = turn;
  if (approval && conversation.isWaiting(turn)) {
    const show = (envelope: Envelope) => conversation.decided(turn, envelope as Envelope<Results["approve"]>);
    return (
      <>
        {question && <p class="lines">{question}</p>}
        <Confirmation {...{ live, approval }} show={run ? undefined : show} />
      </>
    );
  }
  if (isFailed) return <Problem>{reply}</Problem>;
  return request.startsWith("/") ? <pre>{reply || "…"}</pre> : <p class="lines">{reply || "…"}</p>;
}
