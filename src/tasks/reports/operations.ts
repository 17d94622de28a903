import * as z from "zod";
import { commandsOn } from "../../base/command.ts";
import { Failure } from "../../base/errors.ts";
import { givenName } from "../../base/name.ts";
import { inSlices } from "../../base/slices.ts";
import { listing } from "../../base/style.ts";
import { clip } from "../../base/text.ts";
import { moment, type SiteTime } from "../../config/fields.ts";
import type { ReportParts } from "./reports.ts";

/** It counts as a large request, whatever its period. */
const ROWS = 20_000;

const command = commandsOn<ReportParts & SiteTime>("records");

export const reportCommands = [
  command({
    name: "report",
    summary: "Print a report as an HTML page",
    operands: "NAME",
    flags: {
      since: { value: "WHEN", help: "a date, or how long ago (default: its last whole period)" },
      until: { value: "WHEN", help: "a date, or how long ago (default: now)" },
      csv: { help: "print its readings as CSV" },
    },
    examples: ["report cold_chain > yesterday.html", "report cold_chain --since 2026-03-01 --until 2026-04-01 --csv"],
    input: () =>
      z.strictObject({
        name: givenName(),
        since: moment.optional(),
        until: moment.optional(),
        csv: z.boolean().default(false),
      }),
    role: "viewer",
    rows: () => ROWS,
    timeoutMs: 10 * 60_000,
    async run({ name, since, until, csv }, parts) {
      const { clock, say } = parts;
      const { reports, site } = parts.config();
      const report = reports.find((one) => one.name === name);
      if (!report)
        throw new Failure(
          "not_found",
          say.report.missing(
            clip(name, 80),
            reports.map((one) => one.name),
          ),
        );
      const { gather, lastPeriod } = await import("./reports.ts");
      const toMs = Math.min(clock.now(), until ? until(parts) : Infinity);
      const stretch = since ? { fromMs: since(parts), toMs } : lastPeriod(report.period, toMs, site.timezone);
      const page = await gather(report, stretch, parts, parts);
      return { name, summary: page.summary, text: await inSlices(csv ? page.csv() : page.html()) };
    },
    returns: "[The report](reports.md): `{name, summary, text}`",
    print: ({ text }) => text.trimEnd(),
  }),
  command({
    name: "reports-list",
    summary: "List the reports",
    role: "viewer",
    run: (_, { config }) =>
      config().reports.map(({ name, title = name, period, points, trigger }) => ({
        name,
        title,
        period,
        points,
        trigger: trigger?.source ?? null,
      })),
    returns: "`[{name, title, period, points, trigger}]`",
    print: (reports, paint) =>
      listing("This site has no reports.", ["REPORT", "PERIOD", "TRIGGER", "POINTS"], paint, reports, (report) => ({
        cells: [report.name, report.period, report.trigger ?? "", report.points.join(", ")],
      })),
  }),
];
