import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Greenhouse, PumpStation, RackRow } from "./support/cookbook-plants.ts";
import { simulatedSite } from "./support/simulated.ts";
import { until } from "./support/waiting.ts";
import { webhook } from "./support/webhook.ts";

const COOKBOOK = join(import.meta.dir, "../config/cookbook");

function cook(name, plant, hook, start) {
  const source = readFileSync(join(COOKBOOK, name, "config.yaml"), "utf8")
    .replace("http://127.0.0.1:8099/manager", `${hook.url}/manager`)
    .replaceAll(/http:\/\/127\.0\.0\.1:8099[\w/-]*/g, hook.url);
  return simulatedSite(`${source}\nruntime: { memory_limit_mb: 100000 }`, plant, { start });
}

const active = async (site) => (await site.get("alarms")).filter((alarm) => alarm.active).map(({ name }) => name);
/** The webhook works in real time, so simulated time goes on too, for any retry. */
const delivered = (site, hook, text) =>
  until(async () => (await site.pass(1)) ?? hook.received.find(({ body }) => body.includes(text)), text);

describe("the server room", () => {
  test("a rack that overheats at night gets its fan, a page, a diagnosis, and then the manager", async () => {
    using hook = webhook();
    await using site = await cook("server-room", new RackRow(), hook, "2026-03-01T02:00:00Z");
    await site.pass(60);
    expect((await site.get("status")).degraded).toEqual([]);
    expect(site.device.written).toEqual([]);
    site.plant.loadsC[2] = 80;
    await site.pass(120);
    expect(await active(site)).toEqual(["rack3_hot"]);
    expect(site.device.valuesAt("holding", 2)).toEqual([100]);
    await delivered(site, hook, "ALARM rack3_hot");
    expect((await delivered(site, hook, "Diagnosis of rack3_hot")).body).toContain(
      "The action arrived: rack3_fan is 100 %.",
    );
    await site.pass(900);
    expect((await delivered(site, hook, "Nobody has acknowledged")).path).toBe("/hook/manager");
    site.plant.loadsC[2] = 14;
    await site.pass(120);
    expect(await active(site)).toEqual([]);
    expect(site.device.valuesAt("holding", 2)).toEqual([100, 60]);
  });

  test("when the cooling fails, all twelve fans run, the spare starts, and there is one diagnosis", async () => {
    using hook = webhook();
    await using site = await cook("server-room", new RackRow(), hook);
    site.plant.isCooled = false;
    await site.pass(300);
    expect(site.heard("alarm.raised")).toHaveLength(13);
    expect([...site.device.holding.keys()].map((rack) => site.device.valuesAt("holding", rack)[0])).toEqual(
      Array(12).fill(100),
    );
    expect(site.device.coil.get(0)).toBe(1);
    expect(site.heard("alarm.diagnosed")).toHaveLength(1);
    await delivered(site, hook, "Alarm flood");
  });

  test("a leak shuts the water, which stays shut until a reset", async () => {
    using hook = webhook();
    await using site = await cook("server-room", new RackRow(), hook);
    site.plant.leaks = true;
    await site.pass(3);
    site.plant.leaks = false;
    await site.pass(3);
    expect(site.device.coil.get(1)).toBe(0);
    expect((await site.error("write", { point: "water_valve", value: "on" })).code).toBe("held");
    await site.get("reset", { alarm: "water_leak" });
    expect((await site.get("write", { point: "water_valve", value: "on" })).status).toBe("done");
  });
});

describe("the pump station", () => {
  const pumps = ({ device }) => [device.coil.get(0), device.coil.get(1)];

  test("keeps the level in its band with each pump in turn", async () => {
    using hook = webhook();
    await using site = await cook("pump-station", new PumpStation(), hook, "2026-03-02T08:48:00Z");
    const levels = [];
    for (let turn = 0; turn < 130; turn++) levels.push((await site.pass(10)) ?? site.plant.levelPercent);
    expect(Math.min(...levels)).toBeGreaterThan(39);
    expect(Math.max(...levels)).toBeLessThan(86);
    expect(site.device.written.map(({ address, value }) => `pump${address + 1} ${value}`)).toEqual([
      "pump1 1",
      "pump1 0",
      "pump2 1",
      "pump2 0",
    ]);
  });

  test("a pump that doesn't start is locked out, and the standby takes over", async () => {
    using hook = webhook();
    await using site = await cook("pump-station", Object.assign(new PumpStation(), { levelPercent: 39 }), hook);
    site.plant.tripped[0] = true;
    await site.pass(9);
    expect(pumps(site)).toEqual([1, 0]);
    await site.pass(5);
    expect(pumps(site)).toEqual([0, 1]);
    expect(await active(site)).toEqual(["pump1_unproved"]);
    await site.crash();
    await site.start();
    await site.pass(200);
    expect(site.device.valuesAt("coil", 0).lastIndexOf(1)).toBe(0);
    expect(site.device.valuesAt("coil", 1)).toEqual([1, 0]);
    await delivered(site, hook, "ALARM pump1_unproved");
  });

  test("no pump runs dry, and filling goes on once the well has been back for five minutes", async () => {
    using hook = webhook();
    await using site = await cook("pump-station", Object.assign(new PumpStation(), { levelPercent: 39 }), hook);
    await site.pass(60);
    site.plant.isWellDry = true;
    await site.pass(2);
    expect(pumps(site)).toEqual([0, 0]);
    site.plant.isWellDry = false;
    await site.pass(295);
    expect(pumps(site)).toEqual([0, 0]);
    await site.pass(10);
    expect(pumps(site)).toEqual([0, 1]);
  });

  test("a broken level sensor, and the stop button, each stop the pump", async () => {
    using hook = webhook();
    for (const fault of ["isSensorBroken", "isStopPressed"]) {
      await using site = await cook("pump-station", Object.assign(new PumpStation(), { levelPercent: 39 }), hook);
      await site.pass(5);
      site.plant[fault] = true;
      await site.pass(2);
      expect(site.device.valuesAt("coil", 0)).toEqual([1, 0]);
      await delivered(site, hook, fault === "isStopPressed" ? "EMERGENCY STOP" : "level_sensor_lost");
    }
  });
});

describe("the greenhouse", () => {
  test("waters at six until the soil is moist, and heats more from seven", async () => {
    using hook = webhook();
    await using site = await cook("greenhouse", new Greenhouse(), hook, "2026-03-01T04:55:00Z");
    await site.pass(3600);
    const [opened, closed] = site.device.written.filter(({ table, address }) => table === "coil" && address === 1);
    expect(Math.round(opened.atMs / 60_000)).toBe(5);
    expect(Math.round((closed.atMs - opened.atMs) / 60_000)).toBe(7);
    expect((await site.get("log-list"))[0].text).toBe("Watered up to 51 %.");
    expect((await site.reading("air_temp")).value).toBeWithin(11, 15);
    await site.pass(1200);
    expect((await site.reading("air_temp")).value).toBeWithin(17, 21);
  });

  test("the vent follows the heat, and a gust shuts it for five minutes", async () => {
    using hook = webhook();
    await using site = await cook("greenhouse", Object.assign(new Greenhouse(), { outsideC: 26, sunC: 30 }), hook);
    await site.pass(900);
    expect(site.device.valuesAt("holding", 0).slice(0, 5)).toEqual([20, 40, 60, 80, 100]);
    site.plant.windKmh = 70;
    await site.pass(4);
    site.plant.windKmh = 10;
    await site.pass(280);
    expect(site.device.holding.get(0)).toBe(0);
    await site.pass(40);
    expect(site.device.holding.get(0)).toBe(100);
  });

  test("with the heater out of fuel, the grower hears of frost, and that heating hasn't helped", async () => {
    using hook = webhook();
    await using site = await cook(
      "greenhouse",
      Object.assign(new Greenhouse(), { outsideC: -8, hasFuel: false }),
      hook,
    );
    await site.pass(720);
    expect((await delivered(site, hook, "Frost is near")).body).toStartWith("Greenhouse: ALARM frost (critical)");
    expect((await delivered(site, hook, "Diagnosis")).body).toContain(
      "In the 300 s since, Air temperature has been falling",
    );
  });
});
