// How an operator moves an output from its tile.
import { useState } from "preact/hooks";
import type { Envelope } from "../base/errors.ts";
import { isRecord } from "../base/text.ts";
import type { Value } from "../plant/point.ts";
import type { PointView } from "../runtime/describe.ts";
import { Act, Confirmation, useOutcome } from "./act.tsx";
import { call } from "./api.ts";
import { shown } from "./format.ts";
import type { Live } from "./live.ts";
import { t } from "./words.ts";

interface ControlProps {
  live: Live;
  point: PointView;
  show(envelope: Envelope): void;
}

export function Controls({ live, point }: Omit<ControlProps, "show">) {
  const [outcome, setOutcome] = useOutcome();
  const [approval, setApproval] = useState<string>();
  const show = (envelope: Envelope) => {
    const result = envelope.ok && isRecord(envelope.result) ? envelope.result : {};
    const waiting = result.status === "pending" ? String(result.approval) : undefined;
    setApproval(waiting);
    setOutcome(waiting ? undefined : envelope);
  };
  const isTaken = live.isManual(point.name) || live.holdOf(point.name) !== undefined;
  const hasModes = !point.write?.pulses && (!point.virtual || isTaken);
  return (
    <>
      {hasModes && <HandOffAuto {...{ live, point, show }} />}
      <SetValue {...{ live, point, show }} />
      {approval && <Confirmation {...{ live, approval, show }} />}
      {outcome}
    </>
  );
}

/** Not its `safe` value, which for a fan may be full speed. */
function offValueOf({ kind, states, write }: PointView): Value | undefined {
  if (kind === "boolean") return false;
  if (kind === "number") return write?.min === 0 ? 0 : undefined;
  return states?.find((state) => /^(?:off|stop(?:ped)?|aus|关|关闭|停止)$/i.test(state));
}

/** As on a motor's selector: Hand runs a switch. Anything else stays at its value in Hand, until it is set. */
function HandOffAuto({ live, point, show }: ControlProps) {
  const { name, label, kind, unit } = point;
  const off = offValueOf(point);
  const isManual = live.isManual(name);
  const isOff = isManual && live.readings.get(name)?.value === off;
  const writing = (value: Value) =>
    ({
      command: "write",
      given: { point: name, value, override: true },
      confirm: t("Set {} to {}, and keep it from alarms and rules?", label, shown(value, unit)),
    }) as const;
  const taking = {
    command: "manual",
    given: { point: name },
    confirm: t("Keep {} from alarms and rules?", label),
  } as const;
  return (
    <fieldset class="modes" aria-label={label}>
      <Act
        {...{ live, show }}
        {...(kind === "boolean" ? writing(true) : taking)}
        label={t("Hand")}
        isPressed={isManual && !isOff}
      />
      {off !== undefined && <Act {...{ live, show }} {...writing(off)} label={t("Off")} isPressed={isOff} />}
      <Act
        {...{ live, show }}
        command="auto"
        given={{ point: name }}
        confirm={t("Give {} back to alarms and rules? It may move at once.", label)}
        label={t("Auto")}
        isPressed={!isManual}
      />
    </fieldset>
  );
}

/** Nothing is sent until Set is pressed, and the field starts empty, so that no slip of a finger moves an output. */
function SetValue({ live, point, show }: ControlProps) {
  const { name, label, kind, states, write } = point;
  const [isBusy, setBusy] = useState(false);
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const value = String(new FormData(form).get("value"));
    setBusy(true);
    const envelope = await call("write", { point: name, value });
    await live.refresh();
    show(envelope);
    setBusy(false);
    form.reset();
  };
  const field = { name: "value", "aria-label": `${t("New value of")} ${label}`, required: true };
  const isHeld = ["alarm", "rule"].includes(live.holdOf(name)?.level ?? "");
  const isNarrow = Math.abs(write?.max ?? 0) < 1e6 && Math.abs(write?.min ?? 0) < 1e6;
  return (
    <form onSubmit={submit}>
      {kind === "number" && (
        <input
          {...field}
          type="number"
          step="any"
          min={write?.min}
          max={write?.max}
          placeholder={isNarrow ? `${shown(write?.min)} … ${shown(write?.max)}` : ""}
          onWheel={({ currentTarget }) => currentTarget.blur()}
        />
      )}
      {kind === "text" && <input {...field} type="text" />}
      {(kind === "boolean" || kind === "state") && (
        <select {...field}>
          <option value="">…</option>
          {(states ?? ["on", "off"]).map((state) => (
            <option value={state}>{states ? state : t(state)}</option>
          ))}
        </select>
      )}
      <button type="submit" data-acts disabled={isBusy || isHeld || !live.isConnected || Boolean(live.status?.stop)}>
        {t("Set")}
      </button>
    </form>
  );
}
