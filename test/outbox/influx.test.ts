import { expect, test } from "bun:test";
import dashboard from "../../config/grafana/hermes-edge.json";
import { installation } from "../support/binary.ts";
import { BAD, bench, benchConfig } from "../support/simulated.ts";
import { problemsOf } from "../support/site-test.ts";
import { until } from "../support/waiting.ts";
import { webhook } from "../support/webhook.ts";

const SITE = 'Hall 1, "north"=A';

import { influxdb } from "../support/influxdb.ts";

/** The database answers in real time, so simulated time goes on meanwhile. */
const eventually = (site, condition) => until(async () => (await site.pass(1)) ?? (await condition()));
const problemOf = async (site) => (await site.get("status")).degraded.find((one) => one.includes("export"));

test.skipIf(!process.env.TEST_INFLUXD)(
  "after an outage and a crash, InfluxDB has every step once, and the dashboard finds them",
  async () => {
    await using database = await influxdb();
    const exports = { historian: { type: "influxdb", url: database.url, database: "plant", timeout: "2m" } };
    await using site = await bench({ site: { name: SITE, timezone: "UTC" }, exports });
    const stored = () => database.query("SELECT mean, min, max FROM hermes WHERE point = 'temp'");
    await site.pass(125);
    await eventually(site, async () => (await stored()).length >= 2);
    await database.stop();
    for (const temp of [25, BAD, 30]) {
      await site.set("input", 0, temp);
      await site.pass(150);
    }
    expect(await eventually(site, () => problemOf(site))).toContain("will catch up");
    await site.crash();
    await database.start();
    await site.start();
    await site.pass(125);
    const untilMs = site.clock.now() - (site.clock.now() % 60_000);
    const sentUntil = async () => Date.parse((await site.get("status")).exports[0].sent_until);
    await eventually(site, async () => (await sentUntil()) >= untilMs);
    const rows = await site.get("history", { point: "temp", step: "1m", until: new Date(untilMs).toISOString() });
    expect(rows.length).toBeGreaterThan(8);
    expect((await stored()).slice(0, rows.length)).toEqual(
      rows.map(({ time, mean, min, max }) => [Date.parse(time) / 1000, expect.closeTo(mean, 6), min, max]),
    );
    expect(await problemOf(site)).toBeUndefined();

    const filled = (query) =>
      query
        .replace("$site", ".*")
        .replace("$point", "level")
        .replace("$__interval", "1m")
        .replace("$timeFilter", `time >= ${untilMs - 60_000}ms AND time < ${untilMs}ms`);
    const [, sites, points] = dashboard.templating.list;
    expect(await database.query(sites.query)).toEqual([["site", SITE]]);
    expect(await database.query(filled(points.query))).toContainEqual(["point", "level"]);
    expect(await database.query(filled(dashboard.panels[0].targets[0].query))).toEqual([
      [untilMs / 1000 - 60, 50, 50, 50],
    ]);
  },
);

test.skipIf(!process.env.TEST_INFLUXD)(
  "doctor tells a database that takes writes from one that doesn't exist",
  async () => {
    await using database = await influxdb();
    const to = (name) => ({ type: "influxdb", url: database.url, database: name });
    using box = installation({ exports: { good: to("plant"), bad: to("plnat") } });
    const checks = (await box.json("doctor")).result.checks.filter(({ check }) => check === "export");
    expect(checks).toMatchObject([
      { status: "ok" },
      { status: "fail", message: expect.stringContaining("database not found") },
    ]);
    expect(await database.query("SHOW MEASUREMENTS")).toEqual([]);
  },
);

test("a bucket is written with its token, a refused step is kept, and a reload without the export ends it", async () => {
  using hook = webhook();
  hook.status = 401;
  const exports = {
    historian: { type: "influxdb", url: hook.url, bucket: "plant", token: "t0ken-of-ours", timeout: "2m" },
  };
  await using site = await bench({ site: { name: "A", timezone: "UTC" }, exports }, { start: "2026-03-01T12:00:00Z" });
  await site.pass(65);
  expect(await eventually(site, () => problemOf(site))).toContain("HTTP 401");
  hook.status = 200;
  await eventually(site, async () => (await problemOf(site)).includes("HTTP 200"));
  hook.received.length = 0;
  hook.status = 204;
  const { body, headers, path } = await eventually(site, () => hook.received[0]);
  expect(path).toBe("/hook/api/v2/write");
  expect(headers.get("authorization")).toBe("Token t0ken-of-ours");
  expect(body).toContain("hermes,point=temp,site=A mean=20,min=20,max=20 1772366400\n");
  site.edit(benchConfig());
  await site.meanwhile(site.get("reload"));
  expect((await site.get("status")).exports).toEqual([]);
});

test("an export needs either a database or a bucket", () => {
  expect(problemsOf({ exports: { a: { type: "influxdb", url: "http://127.0.0.1:1" } } })).toContain(
    "needs either database",
  );
});
