import { expect, test } from "bun:test";
import { every } from "../../src/base/clock.ts";
import { Archive } from "../../src/plant/history/archive.ts";
import { historySettings, stepFor } from "../../src/plant/history/config.ts";
import { boundsOf, chart, trendOf } from "../../src/plant/history/operations.ts";
import { refined } from "../../src/plant/history/track.ts";
import { systemDisk } from "../../src/store/disk.ts";
import { Store } from "../../src/store/store.ts";
import { tempHome } from "../support/home.ts";
import { scriptedModel } from "../support/model-server.ts";
import { BAD, bench, benchConfig, HOT } from "../support/simulated.ts";

const rows = async (site, given) =>
  (await site.get("history", { point: "temp", ...given })).map(({ time, min, mean, max }) => [
    time.slice(11, 19),
    min,
    mean,
    max,
  ]);

test("a roll-up weighs values by time, leaves bad data out, and outlasts a restart", async () => {
  await using site = await bench();
  for (const [value, seconds] of [
    [20, 44],
    [40, 15],
    [BAD, 90],
    [10, 31],
  ]) {
    site.device.input.set(0, value);
    await site.pass(seconds);
  }
  await site.restart();
  expect(await rows(site, { until: "2026-03-01T12:03:00Z", step: "1m" })).toEqual([
    ["12:00:00", 20, expect.closeTo(25, 1), 40],
    ["12:02:00", 10, 10, 10],
  ]);
});

test("every change around an alarm is kept, and elsewhere only the roll-ups", async () => {
  await using site = await bench({ alarms: { hot: HOT } });
  for (const value of [21, 22, 23]) await site.set("input", 0, value);
  await site.pass(897);
  for (const value of [31, 32, 45, 46, 33]) await site.set("input", 0, value);
  await site.pass(120);
  await site.restart();
  const seconds = (since, until) =>
    rows(site, { since: `2026-03-01T12:${since}:00Z`, until: `2026-03-01T12:${until}:00Z`, step: "1s" });
  expect((await seconds("15", "16")).slice(-5).map(([time, value]) => `${time} ${value}`)).toEqual([
    "12:15:02 32",
    "12:15:03 45",
    "12:15:04 46",
    "12:15:05 33",
    "12:15:06 33",
  ]);
  expect(await seconds("00", "01")).toEqual([["12:00:00", 20, expect.closeTo(22.9, 1), 23]]);
});

test("when was rack 3 hottest yesterday: by code with no model, and as a computed fact for a model", async () => {
  using model = scriptedModel(
    '{"name":"point_history","arguments":{"point":"temp","period":"yesterday"}}',
    '{"answer":"At 23:20."}',
  );
  await using site = await bench(
    { site: { timezone: "Asia/Tokyo" }, alarms: { hot: HOT } },
    { start: "2026-03-01T14:00:00Z" },
  );
  const heat = { 1230: 43, 1290: 20, 3900: 47, 3960: 20 };
  every(site.clock, 10_000, () =>
    site.device.input.set(0, heat[site.clock.monotonic() / 1000] ?? site.device.input.get(0)),
  );
  await site.pass(4200);
  const fact = "Rack 3 temperature was highest at 2026-03-01 23:20, with 43 °C";
  expect((await site.ask("When was rack 3 hottest yesterday?")).reply).toStartWith(fact);
  expect((await site.ask("what was the highest rack 3 temperature today")).reply).toContain(
    "2026-03-02 00:05, with 47 °C",
  );
  expect((await site.ask("any alarms yesterday?")).reply).toContain(
    "hot was raised once, last at 2026-03-01 23:20, and was active for 1 min.",
  );
  site.edit(benchConfig({ site: { timezone: "Asia/Tokyo" }, model: model.ollama }));
  await site.get("reload");
  await site.ask("explain how warm rack 3 was yesterday");
  expect(model.requests[0].messages.at(-1).content).toContain("Tool point_history");
  expect(model.requests[1].messages.at(-1).content).toContain(fact);
});

test.each([
  ["yesterday afternoon", "from 2026-02-28 12:00 to 2026-02-28 17:59"],
  ["last night", "from 2026-02-28 20:00 to 2026-03-01 05:59"],
  ["since Friday", "from 2026-02-27 00:00 to 2026-03-01 12:00"],
])("%p is %s", async (when, stretch) => {
  await using site = await bench();
  expect((await site.ask(`lowest rack 3 temperature ${when}`)).reply.toLowerCase()).toContain(stretch);
});

test("an alarm of twelve seconds lasted twelve seconds", async () => {
  await using site = await bench({ alarms: { hot: HOT } });
  site.device.input.set(0, 45);
  await site.pass(12);
  site.device.input.set(0, 20);
  await site.pass(5);
  expect((await site.ask("any alarms today?")).reply).toContain("was active for 12 s.");
});

test.each([
  ["a meter that gains a thousandth in a month", (at) => 700_000 + at, "rising"],
  ["a slow fall under noise", (at) => 50 - at / 50 + (at % 3), "falling"],
  ["a daily swing", (at) => 20 + 5 * Math.sin((at / 24) * 2 * Math.PI), "varying"],
])("the trend of %s", (_, valueAt, trend) => {
  expect(trendOf(Array.from({ length: 720 }, (_, at) => valueAt(at)))).toBe(trend);
});

test("yesterday is the site's, and has 23 hours when the clocks go forward", () => {
  const bounds = boundsOf({ period: "yesterday" }, Date.parse("2026-03-30T10:00:00Z"), "Europe/Berlin");
  expect(bounds.map((wallMs) => new Date(wallMs).toISOString())).toEqual([
    "2026-03-28T23:00:00.000Z",
    "2026-03-29T22:00:00.000Z",
  ]);
});

test.each([
  [{ since: "yesterday" }, "invalid_arguments"],
  [{ since: "1h", until: "2h" }, "invalid_arguments"],
  [{ point: "tmp" }, "unknown_point"],
])("history %j is refused", async (given, code) => {
  await using site = await bench({}, { serve: false });
  expect((await site.error("history", { point: "temp", ...given })).code).toBe(code);
});

test("old minutes give way to hours that keep their peaks, and the size cap drops the oldest", async () => {
  using home = tempHome();
  const store = new Store(home.database, systemDisk);
  const archive = new Archive(store);
  const HOUR_MS = 3_600_000;
  const startMs = Date.parse("2026-03-01T00:00:00Z");
  const fill = async (fromHour, toHour, points, settings) => {
    for (let time = startMs + fromHour * HOUR_MS; time < startMs + toHour * HOUR_MS; time += HOUR_MS / 4) {
      const max = time === startMs + HOUR_MS / 2 ? 99 : 2;
      await archive.add(
        time,
        Array.from({ length: points }, (_, at) => [
          `p${at}`,
          { min: 0, mean: 1, max, seconds: 900, min_at: time, max_at: time + 7000 },
        ]),
      );
      if (time % HOUR_MS === 0)
        await archive.tidy(time, historySettings.parse(settings), { cutoff: (ms) => time - ms });
    }
  };
  await fill(0, 6, 1, { keep: "2h" });
  const kept = await archive.rollups("p0", startMs, startMs + 6 * HOUR_MS, false);
  expect(kept.map(({ seconds }) => seconds)).toEqual([...Array(3).fill(3600), ...Array(12).fill(900)]);
  expect(kept[0]).toMatchObject({ max: 99, max_at: startMs + HOUR_MS / 2 + 7000 });
  await fill(6, 46, 300, { max_mb: 1 });
  const [{ bytes }] = await store.run([
    ["SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size"],
  ]);
  expect(bytes).toBeLessThan(2 ** 20);
  expect(await archive.rollups("p0", startMs, startMs + 6 * HOUR_MS, false)).toHaveLength(0);
  await store.close();
});

test("larger sites roll up more rarely", () => {
  expect([200, 1000, 1001, 10_000].map(stepFor)).toEqual([60_000, 60_000, 120_000, 600_000]);
});

test("a chart keeps a peak that its column's mean hides, and leaves a gap empty", () => {
  const row = (minute, max) => {
    const time = new Date(minute * 60_000).toISOString();
    return { time, min: 20, mean: 20, max, min_at: time, max_at: time };
  };
  const lines = chart([row(0, 20), row(1, 55), row(63, 20)]).split("\n");
  expect(lines[0]).toBe("55 ┤ │");
  expect(lines[11]).toBe(`20 ┤██${" ".repeat(61)}█`);
});

test.each(["2h", "7d", "300d"])("the chart of %s gives the time of each extreme, not of its step", async (since) => {
  await using site = await bench({}, { start: "2027-01-01T10:23:00Z" });
  await site.pass(6);
  for (const value of [45, 5, 20]) await site.set("input", 0, value);
  await site.pass(120);
  expect(chart(await site.get("history", { point: "temp", since }))).toMatch(
    /Highest 45 at \S+ \d\d:\d\d:07, lowest 5 at \S+ \d\d:\d\d:08\.$/,
  );
});

test("a mean below the roll-ups' step weighs each value by how long it held", async () => {
  await using site = await bench({}, { start: "2027-01-01T10:00:00Z" });
  for (let minute = 0; minute < 10; minute++) {
    await site.pass(20);
    await site.set("discrete", 0, 1);
    await site.pass(2);
    await site.set("discrete", 0, 0);
    await site.pass(36);
  }
  const halves = await site.get("history", { point: "button", since: "2m", step: "30s" });
  expect(halves.map(({ mean }) => mean).filter(Boolean)).toEqual([0.1, 0.1]);
  const { result } = await site.get("call", { tool: "point_history", arguments: { point: "button", period: "hour" } });
  expect(result).toMatchObject({ mean: 0.05, last: 0 });
});

test("at the finest step, an hour's tidying drops all that an hour adds", async () => {
  using home = tempHome({});
  const store = new Store(home.database, systemDisk);
  const archive = new Archive(store);
  const startMs = Date.UTC(2027, 0, 1);
  for (let time = startMs; time < startMs + 4 * 3_600_000; time += 10_000) {
    await archive.add(time, [["p", { time, min: 1, mean: 1, max: 1, seconds: 10, min_at: time, max_at: time }]]);
    const nowMs = time + 10_000;
    if (nowMs % 3_600_000 === 0)
      await archive.tidy(nowMs, historySettings.parse({ keep: "2h" }), { cutoff: (ms) => nowMs - ms });
  }
  expect(await store.run([["SELECT count(*) AS rows FROM rollups WHERE hourly = 0"]])).toEqual([{ rows: 720 }]);
  await store.close();
});

test("a long stretch is worked out in parts, between which an alarm can act", async () => {
  const samples = Array.from({ length: 1050 }, (_, at) => [at * 100, at]);
  let [turns, isDone] = [0, false];
  const count = () => isDone || setImmediate(() => count(turns++));
  count();
  const pieces = await refined([], samples, { spanMs: 60_000, stepMs: 100, unbrokenFromMs: 0, nowMs: 105_000 });
  isDone = true;
  expect(pieces.map(({ time, mean }) => [time, mean])).toEqual(samples);
  expect(turns).toBeGreaterThanOrEqual(10);
});

test("a value that stays as it is leaves no gap between fine rows, and bad data leaves one", async () => {
  await using site = await bench({}, { start: "2026-03-01T12:00:20Z" });
  await site.pass(200);
  await site.set("input", 0, 25);
  await site.pass(200);
  const gaps = async () => {
    const rows = await site.get("history", { point: "temp", since: "10m", step: "1s" });
    return rows.slice(1).flatMap(({ time }, at) => (Date.parse(time) - Date.parse(rows[at].until)) / 1000 || []);
  };
  expect(await gaps()).toEqual([]);
  await site.set("input", 0, 0x8000);
  await site.pass(9);
  await site.set("input", 0, 25);
  await site.pass(5);
  expect(await gaps()).toEqual([10]);
});

test("history takes several points", async () => {
  await using site = await bench();
  await site.pass(5);
  const rows = await site.get("history", { points: ["temp", "level"], step: "1d" });
  expect(rows).toMatchObject([
    { point: "temp", mean: 20 },
    { point: "level", mean: 50 },
  ]);
  expect((await site.error("history", { points: ["temp", "nope"] })).code).toBe("unknown_point");
  expect((await site.error("history", {})).code).toBe("invalid_arguments");
});
