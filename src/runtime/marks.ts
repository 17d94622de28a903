// What happened to a point, for a chart to mark.
import * as z from "zod";
import { stepsOf } from "../automation/alarms/config.ts";
import { setsOf } from "../automation/steps/step.ts";
import { isoTime } from "../base/clock.ts";
import { commandsOn } from "../base/command.ts";
import { listing, local } from "../base/style.ts";
import { moment, type SiteTime } from "../config/fields.ts";
import { pointName } from "../plant/operations.ts";
import type { Plant } from "../plant/plant.ts";
import type { Value } from "../plant/point.ts";
import type { SiteConfig } from "./config.ts";
import type { Records } from "./records.ts";

const MAX_MARKS = 500;

/** `by` is the alarm, or who wrote. */
export interface Mark {
  time: string;
  kind: "raised" | "cleared" | "write";
  by: string;
  /** Of a write. */
  point: string | null;
  value: Value | null;
}

const command = commandsOn<{ config(): SiteConfig; plant: Plant; records: Records } & SiteTime>("plant");

export const markCommands = [
  command({
    name: "marks",
    summary: "Show when a point was written, and when its alarms raised and cleared",
    operands: "POINT",
    flags: {
      since: { value: "WHEN", help: "a time, or how long ago (default 24h)" },
      until: { value: "WHEN", help: "a time, or how long ago (default: now)" },
      related: { help: "also the outputs that it moves, and the alarms that move it" },
    },
    examples: ["marks rack3_fan --since 7d"],
    input: () =>
      z.strictObject({
        point: pointName,
        since: moment.prefault("24h"),
        until: moment.optional(),
        related: z.boolean().default(false),
      }),
    role: "viewer",
    async run({ point, since, until, related }, parts) {
      const { config, plant, records, clock } = parts;
      const { name } = plant.point(point);
      const own = config().alarms.filter(({ condition }) => condition.points.includes(name));
      const others = related ? relativesOf(name, config()) : { alarms: [], outputs: [] };
      const stretch = { fromMs: since(parts), toMs: until?.(parts) ?? clock.now() + 1 };
      const [changes, writes] = await Promise.all([
        records.journal.changes([...own.map((alarm) => alarm.name), ...others.alarms], stretch, MAX_MARKS),
        records.audit.writesTo([name, ...others.outputs], stretch, MAX_MARKS),
      ]);
      const marks: Mark[] = [
        ...changes.map(({ time, alarm, event }) => ({
          time: isoTime(time),
          kind: event,
          by: alarm,
          point: null,
          value: null,
        })),
        ...writes.map(({ time, who, point = null, value = null }) => ({
          time,
          kind: "write" as const,
          by: who,
          point,
          value,
        })),
      ];
      return marks.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
    },
    returns: `Its latest ${MAX_MARKS} writes, and raises and clears: \`[{time, kind, by, point, value}]\``,
    print: (marks, paint) =>
      listing(
        "Nothing happened to it then.",
        ["TIME", "WHAT", "BY"],
        paint,
        marks,
        ({ time, kind, by, point, value }) => ({
          cells: [local(time), [kind, point, value].filter((part) => part !== null).join(" "), by],
        }),
      ),
  }),
];

/** The alarms that set the point, and the outputs of the alarms and maintained rules that read it. */
function relativesOf(point: string, { alarms, rules }: SiteConfig): Record<"alarms" | "outputs", string[]> {
  const outputsOf = (alarm: SiteConfig["alarms"][number]) => setsOf(stepsOf(alarm)).map((set) => set.point);
  const reads = ({ points }: { points: readonly string[] }) => points.includes(point);
  return {
    alarms: alarms.filter((alarm) => outputsOf(alarm).includes(point)).map(({ name }) => name),
    outputs: [
      ...alarms.filter(({ condition }) => reads(condition)).flatMap(outputsOf),
      ...rules.flatMap((rule) => (rule.kind === "maintained" && rule.inputs.some(reads) ? rule.points : [])),
    ],
  };
}
