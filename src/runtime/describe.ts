// The commands that tell what a site's points are, and what was done to one.
import * as z from "zod";
import { isoTime } from "../base/clock.ts";
import { commandsOn } from "../base/command.ts";
import { en } from "../base/messages/en.ts";
import type { Services } from "../base/services.ts";
import { flatMapSliced, inSlices } from "../base/slices.ts";
import { listing, local, type Paint, table } from "../base/style.ts";
import { oneLine } from "../base/text.ts";
import { readSetting, type Setting } from "../conditions/expression.ts";

import { pointName } from "../plant/operations.ts";
import { isVirtual, type Period, type Point } from "../plant/point.ts";
import { describeAllowed, formatValue, limitsOf } from "../plant/values.ts";
import type { Library } from "../skills/library.ts";
import type { SiteConfig } from "./config.ts";

import type { Reflex } from "./reflex.ts";

export type PointView = ReturnType<typeof pointOf>;

interface Loop {
  rule: string;
  measure: string | null;
  setpoint: string | null;
}

interface Parts {
  config(): SiteConfig;
  reflex: Reflex;

  library: Library;
}

const command = commandsOn<Parts>("plant");

export const pointCommands = [
  command({
    name: "points",
    summary: "List the points, with their labels, limits and alarm thresholds",
    role: "viewer",
    rows: (_, sitePoints) => sitePoints,
    run(_, { config, reflex }) {
      const alarms = Map.groupBy(config().alarms, ({ condition }) => condition.points[0]);
      const loops = new Map(config().rules.flatMap(loopOf));
      const viewOf = (point: Point) => pointOf(point, alarms.get(point.name) ?? [], loops.get(point.name), reflex);
      return inSlices(flatMapSliced(reflex.plant.points, viewOf));
    },
    returns:
      "`[{name, label, aliases, area, hidden, device, virtual, unit, kind, states, write, thresholds, counts, loop, held_by}]`",
    print: (points, paint) =>
      listing("This site has no points.", ["POINT", "LABEL", "AREA", "UNIT", "TAKES"], paint, points, (point) => ({
        cells: [point.name, point.label, point.area ?? "", point.unit ?? "", takes(point)],
      })),
  }),
  command({
    name: "describe",
    summary: "Show a point's source, its limits, and all that can write it",
    operands: "POINT",
    examples: ["describe pump"],
    input: () => z.strictObject({ point: pointName }),
    role: "viewer",
    run: ({ point }, parts, { signal }) => describe(point, parts, signal),
    returns: "The reading, with `source`, `limits`, a counter's `period`, `writers`, `manual` and `held_by`",
    print: describeView,
  }),
];

/** A loop by its output. `measure` and `setpoint` are points, or null for anything else. */
function loopOf(rule: SiteConfig["rules"][number]): [output: string, Loop][] {
  if (rule.kind !== "maintained" || rule.goal.kind !== "loop") return [];
  const pointIn = (setting: Setting) =>
    typeof setting !== "number" && setting.source.trim() === setting.points[0] ? setting.source.trim() : null;
  const loop = { rule: rule.name, measure: pointIn(rule.goal.measure), setpoint: pointIn(rule.goal.setpoint) };
  return rule.points.map((output) => [output, loop]);
}

function pointOf(point: Point, alarms: SiteConfig["alarms"], loop: Loop | undefined, { claims, watcher }: Reflex) {
  const { name, label, aliases, area = null, hidden = false, device, unit = null, shape, write } = point;
  const limits = shape.kind === "number" ? limitsOf(point) : undefined;
  return {
    name,
    label,
    aliases,
    area,
    hidden,
    device,
    virtual: isVirtual(point),
    unit,
    kind: shape.kind,
    states: shape.kind === "state" ? shape.states : null,
    write: write
      ? { ...limits, risk: write.risk, role: write.role ?? "operator", pulses: write.pulseMs !== undefined }
      : null,
    thresholds: alarms.flatMap(({ name: alarm, condition: { threshold } }) => {
      const limit = threshold ? readSetting(threshold.limit, watcher) : null;
      return threshold && limit !== null ? { alarm, kind: threshold.kind, limit } : [];
    }),
    counts: point.counter?.kind ?? null,
    loop: loop ?? null,
    held_by: claims.at(name, "alarm")?.owner ?? null,
  };
}

function takes({ kind, states, write }: PointView): string {
  if (!write) return "";
  if (kind === "number") return `${write.min} to ${write.max}`;
  return kind === "boolean" ? "on, off" : (states?.join(", ") ?? "text");
}

async function describe(name: string, { config, reflex, library, say }: Parts & Services, signal: AbortSignal) {
  const { plant, claims, manual, devices, catchUp } = reflex;
  const { writersOf } = await import("./writers.ts");
  const point = plant.point(name);
  await catchUp([point], signal);
  const {
    write,
    was: _was,
    label: _label,
    area: _area,
    aliases: _aliases,
    hidden: _hidden,
    unit: _unit,
    ...source
  } = JSON.parse(config().prints.points.get(name) ?? "{}");
  const { driver = "", address = "" } = devices.health().find((device) => device.name === point.device) ?? {};
  return {
    ...plant.reading(name),
    label: point.label,
    area: point.area ?? null,
    kind: point.shape.kind,
    source: { device: point.device, driver, at: address, ...source },
    limits: point.write ? { takes: describeAllowed(point, say), ...write } : null,
    period: periodOf(plant.periods.get(name), point),
    writers: writersOf(point, config(), library),
    manual: manual.view(name) ?? null,
    held_by: claims.at(name, "alarm")?.owner ?? null,
  };
}

function periodOf(period: Period | undefined, { counter }: Point) {
  if (!period || !counter) return undefined;
  const { startWallMs, endWallMs, previous = null, previousUnseenMs } = period;
  return {
    since: isoTime(startWallMs),
    until: endWallMs === undefined ? null : isoTime(endWallMs),
    previous,
    previous_unseen_s: previousUnseenMs === undefined ? null : Math.round(previousUnseenMs / 1000),
  };
}

function describePeriod({ period, unit, unseen_s }: Awaited<ReturnType<typeof describe>>): string {
  const { since = null, until, previous = null, previous_unseen_s: before } = period ?? {};
  const unseen = (seconds?: number | null) => (seconds ? `, with no data for ${en.duration(seconds)}` : "");
  const present = `since ${local(since)}${unseen(unseen_s)}`;
  return until
    ? `${present}, until ${local(until)}. The last came to ${formatValue(previous, unit, en)}${unseen(before)}.`
    : present;
}

function describeView(point: Awaited<ReturnType<typeof describe>>, paint: Paint): string {
  const pairs = (block: object) =>
    Object.entries(block)
      .map(([key, value]) => `${key}: ${typeof value === "object" ? JSON.stringify(value) : value}`)
      .join(", ");
  const line = (label: string, text: string) => `${label.padEnd(8)}${oneLine(text)}`;
  const writers = point.writers.map(({ kind, name = "", value, when }) => ({
    cells: [`${kind} ${name}`, value === undefined ? "" : formatValue(value, point.unit, en), when],
  }));
  return [
    line("Point", point.label === point.name ? point.name : `${point.name} (${point.label})`),
    line("Value", `${formatValue(point.value, point.unit, en)} (${point.quality}) ${point.error ?? ""}`),
    line("Source", pairs(point.source)),
    ...(point.period ? [line("Period", describePeriod(point))] : []),
    line("Limits", point.limits ? pairs(point.limits) : "read-only"),
    ...(point.manual ? [line("Manual", `by ${point.manual.who}, since ${local(point.manual.since)}`)] : []),
    ...(point.held_by ? [line("Held", `by alarm ${point.held_by}`)] : []),
    ...(writers.length > 0 ? ["", table(["WRITER", "VALUE", "WHEN"], writers, paint)] : []),
  ].join("\n");
}
