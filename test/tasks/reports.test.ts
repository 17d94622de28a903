import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { lastPeriod } from "../../src/tasks/reports/reports.ts";
import { BAD, bench } from "../support/simulated.ts";
import { problemsOf } from "../support/site-test.ts";

const HOUR = 3_600_000;
const siteWith = (report, more) => ({
  points: { meter: { table: "input", address: 3, unit: "kWh", label: "<i>Meter</i>" } },
  alarms: { hot: { point: "temp", above: 40, message: "Too warm" } },
  reports: { daily: { points: ["temp", "meter", "fan"], step: "5m", ...report } },
  ...more,
});
const OPTIONS = { start: "2026-03-01T23:40:00Z", registers: { input: [20, 50, 1, 7000] } };
const rowsIn = (html) =>
  [...html.matchAll(/<tr>(.*?)<\/tr>/g)].map(([, row]) => row.replaceAll(/<\/t[dh]>/g, "|").replaceAll(/<.*?>/g, ""));

test("it has each excursion, gap, alarm and write, a meter's use, and the audit's hash", async () => {
  await using site = await bench(siteWith(), OPTIONS);
  await site.pass(149);
  for (const [temp, meter] of [
    [45, 7001],
    [20, 0],
    [BAD, 7004],
    [20, 7005],
  ]) {
    site.device.input.set(3, meter);
    await site.set("input", 0, temp);
    if (temp === 45) await site.as("operator").call("ack", { alarm: "hot" });
    await site.pass(temp === BAD ? 479 : 179);
  }
  await site.get("write", { point: "fan", value: 70, reason: "=1+1" });
  await site.pass(60);
  const asked = { name: "daily", since: "2026-03-01T23:40", until: "2026-03-02" };
  const { text } = await site.get("report", asked);
  expect(rowsIn(text)).toEqual(
    expect.arrayContaining([
      "2026-03-01 23:42|2026-03-01 23:46|at most 40 °C|45 °C|2 min … 4 min|",
      "2026-03-01 23:48|2026-03-01 23:57|8 min|",
      "hot: Too warm|2026-03-01 23:42|2026-03-01 23:45|operator, 2026-03-01 23:42|",
      "2026-03-01 23:59|fan|70|admin|=1+1|",
      "&lt;i&gt;Meter&lt;/i&gt;|5 kWh in all|—|—|None|",
      expect.stringMatching(/^2026-03-01 23:40\|▲ 32.5 \(20 … 45\)\|/),
      expect.stringMatching(/^2026-03-01 23:50\|no data\|/),
    ]),
  );
  expect(text).toContain((await site.get("audit-verify")).head.hash);
  expect(text).not.toContain("hourly figures");
  expect((await site.get("report", { ...asked, csv: true })).text).toContain(
    '"2026-03-01T23:50:00+00:00","temp","°C",,,,,0\r\n',
  );
});

test("for a time whose steps are gone, it works from the hourly figures and says so", async () => {
  await using site = await bench(siteWith({ step: "1h" }), OPTIONS);
  const rows = ["temp"].map((name) => [name, { min: 18, mean: 20, max: 41, seconds: 3600, min_at: 0, max_at: 0 }]);
  const lastYearMs = Date.parse("2025-03-01T10:00:00Z");
  await site.runtime.records.history.archive.add(lastYearMs, rows);
  await site.runtime.store.run([["UPDATE rollups SET hourly = 1"], ["UPDATE rollup_times SET hourly = 1"]]);
  const { text } = await site.get("report", { name: "daily", since: "2025-03-01", until: "2026-03-01" });
  expect(text).toContain("Up to 2025-03-01 11:00, this report rests on hourly figures");
  expect(rowsIn(text)).toContain("2025-03-01 10:00|2025-03-01 11:00|at most 40 °C|41 °C|0 s … 1 h 0 min|");
  expect((await site.error("report", { name: "daily", since: "2023-03-01" })).code).toBe("too_large");
});

test("one that was due while the box was off is made at its start, once", async () => {
  await using site = await bench(siteWith({ step: "1h", trigger: { at: "06:00" } }), OPTIONS);
  await site.pass(5);
  await site.meanwhile(site.runtime.stop("asked"));
  site.clock.wallMs += 8 * HOUR;
  await site.start();
  while (site.heard("report.made").length + site.heard("report.failed").length === 0) await site.pass(1);
  await site.meanwhile(site.runtime.stop("asked"));
  await site.start();
  await site.pass(30);
  expect(site.heard("report.made")).toMatchObject([{ message: expect.stringContaining("Rack 3 temperature: 20 °C.") }]);
  expect(readdirSync(join(site.home.folder, "reports/daily"))).toEqual(["daily-2026-03-01.html"]);
});

test.each([
  ["day", "2026-03-30T06:00+02:00", "2026-03-29T00:00+01:00", 23],
  ["week", "2026-03-04T06:00+01:00", "2026-02-23T00:00+01:00", 168],
  ["month", "2026-11-01T00:00+01:00", "2026-10-01T00:00+02:00", 745],
])("the last whole %s before %s begins at %s", (period, now, from, hours) => {
  const fromMs = Date.parse(from);
  expect(lastPeriod(period, Date.parse(now), "Europe/Berlin")).toEqual({ fromMs, toMs: fromMs + hours * HOUR });
});

test.each([
  [{ points: ["tmep"] }, "Did you mean temp"],
  [{ notify: "office", trigger: { at: "06:00" } }, "is no notifier"],
  [{ trigger: { when: "pump" } }, "must be at or cron"],
  [{ step: "7m" }, "must divide a day"],
])("%j is refused", (report, message) => {
  expect(problemsOf(siteWith(report))).toContain(message);
});
