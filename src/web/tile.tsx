// One point on a page: its value against its limits, its trend, who has it, and its controls.
import { useState } from "preact/hooks";
import type { PointView } from "../runtime/describe.ts";
import { Controls } from "./controls.tsx";
import { shown } from "./format.ts";
import { type Limit, type Live, useLive } from "./live.ts";
import { Flag, linkTo, useNear } from "./parts.tsx";
import { Spark } from "./spark.tsx";
import { Why } from "./why.tsx";
import { t } from "./words.ts";

interface TileProps {
  live: Live;
  point: PointView;
}

/** Only the tiles near the screen are kept up, so that a thousand points cost what thirty do. The others have a link, for the keyboard. */
export function Tile({ live, point }: TileProps) {
  const [element, isNear] = useNear<HTMLDivElement>();
  const mayWrite = point.write !== null && live.has(point.write.role);
  const { measure, setpoint } = point.loop ?? {};
  return (
    <div class={mayWrite ? "card point output" : "card point"} ref={element} data-point={point.name}>
      <a href={linkTo("history", [point.name, measure, setpoint].filter(Boolean).join(","))}>{point.label}</a>
      {isNear && <Body {...{ live, point, mayWrite }} />}
    </div>
  );
}

export function LiveValue({ live, point }: TileProps) {
  useLive(live, point.name);
  const { value, quality } = live.readings.get(point.name) ?? {};
  return <b class={quality === "good" ? "value" : "value old"}>{shown(value, point.unit)}</b>;
}

function Body({ live, point, mayWrite }: TileProps & { mayWrite: boolean }) {
  useLive(live, point.name);
  const [showsWhy, setShowsWhy] = useState(false);
  const { name, kind, write, virtual } = point;
  const { value, quality = "bad", error } = live.readings.get(name) ?? {};
  const limits = live.limitsOf(name);
  const hold = live.holdOf(name);
  const holder = hold && (hold.level === "interlock" ? t("held by its interlock") : `${t("held by")} ${t(hold.owner)}`);
  const troubles = [
    quality !== "good" && `${t(quality)}${error ? `: ${error}` : ""}`,
    ...live.alarms
      .filter((alarm) => alarm.active && alarm.point === name)
      .map((alarm) => `${t("alarm")} ${alarm.name}`),
    hold?.level !== "rule" && holder,
    live.isManual(name) && t("in manual"),
    live.status?.unsafe.includes(name) && t("not known to be safe"),
  ].filter(Boolean);
  return (
    <>
      <LiveValue {...{ live, point }} />
      {kind === "number" && <Gauge value={quality === "good" ? Number(value) : undefined} {...{ point, limits }} />}
      {kind !== "text" && <Spark point={point} limits={limits.map((limit) => limit.value)} />}
      {point.loop && <Loop {...{ live, point }} />}
      {troubles.length > 0 && (
        <p>
          <Flag abnormal>{troubles.join(" · ")}</Flag>
        </p>
      )}
      {mayWrite && <Controls {...{ live, point }} />}
      {(write || virtual) && (
        <p class="quiet reason">
          <span>{hold?.level === "rule" && holder}</span>
          <button type="button" aria-expanded={showsWhy} onClick={() => setShowsWhy(!showsWhy)}>
            {t("Why")}
          </button>
        </p>
      )}
      {showsWhy && <Why {...{ live, point }} />}
    </>
  );
}

/** The value on a bar, with the stretches beyond its alarms' limits shaded. */
function Gauge({ point, value, limits }: { point: PointView; value: number | undefined; limits: readonly Limit[] }) {
  const scale = scaleOf(point, limits);
  if (!scale) return null;
  const [low, high] = scale;
  const at = (one: number) => `${100 * Math.min(1, Math.max(0, (one - low) / (high - low)))}%`;
  const beyond = ({ kind, value: limit }: Limit) =>
    kind === "above" ? { left: at(limit), right: 0 } : { left: 0, width: at(limit) };
  const named = limits.map(({ kind, value: limit }) => `${t(kind)} ${shown(limit)}`);
  return (
    <div class="gauge">
      <div class="track">
        {limits.map((limit) => (
          <i class="beyond" style={beyond(limit)} />
        ))}
        {value !== undefined && <i class="needle" style={{ left: at(value) }} />}
      </div>
      <p class="quiet">
        <span>{shown(low)}</span>
        <span>{named.length > 0 && `${t("alarm")} ${named.join(", ")}`}</span>
        <span>{shown(high)}</span>
      </p>
    </div>
  );
}

/** It never follows the value, so that the same place always means the same. */
function scaleOf(
  { write, unit, counts }: PointView,
  limits: readonly Limit[],
): [low: number, high: number] | undefined {
  const { min = -Infinity, max = Infinity } = write ?? {};
  const values = limits.map(({ value }) => value);
  if (!counts && max > min && max - min < 30_000) return [min, max];
  if (unit === "%") return [Math.min(0, ...values), Math.max(100, ...values)];
  if (values.length === 0) return undefined;
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const isBand = new Set(limits.map(({ kind }) => kind)).size > 1;
  const margin = (Math.max(most - least, isBand ? 0 : Math.abs(most)) || 2) / 2;
  return [least - margin, most + margin];
}

function Loop({ live, point }: TileProps) {
  const { rule, ...own } = point.loop ?? {};
  const loop = live.rules.find(({ name }) => name === rule)?.loop;
  const { measure, setpoint } = { measure: null, setpoint: null, ...own };
  const unit = live.point(measure)?.unit;
  const figure = (name: string | null, otherwise: number | null | undefined, itsUnit = unit) => {
    const source = live.point(name);
    return source ? <LiveValue live={live} point={source} /> : <b class="value">{shown(otherwise, itsUnit)}</b>;
  };
  return (
    <dl class="loop">
      <dt>{t("Setpoint")}</dt>
      <dd>{figure(setpoint, loop?.setpoint)}</dd>
      <dt>{t("Measure")}</dt>
      <dd>{figure(measure, loop?.measure)}</dd>
      <dt>{t("Output")}</dt>
      <dd>{figure(point.kind === "number" ? point.name : null, loop?.output, "%")}</dd>
      <dt>{t("Loop")}</dt>
      <dd>
        <Flag abnormal={loop?.state === "tracking"}>{t(loop?.state ?? "resting")}</Flag>
      </dd>
    </dl>
  );
}
