import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { unitMemoryMb } from "../../src/cli/watchdog.ts";
import { Archive } from "../../src/plant/history/archive.ts";
import { loadConfig, loadConfigInSlices } from "../../src/runtime/config.ts";
import { RequestQueue } from "../../src/runtime/request-queue.ts";
import { systemDisk } from "../../src/store/disk.ts";
import { Store } from "../../src/store/store.ts";
import { quietServices } from "../support/clock.ts";
import { roomConfig, tempHome } from "../support/home.ts";
import { openSite } from "../support/site.ts";

const PADDING = `# ${"-".repeat(5000)}\n`;

describe("a config that is parsed apart", () => {
  const site = (more) => `${PADDING}devices:
  memo:
    driver: virtual
    points:
      a: &usual { initial: 1, label: 007 }
      b: { <<: *usual, area: "\${HALL_TOKEN}"${more} }
`;
  const environment = { HALL_TOKEN: "hush" };

  test("is the same, with its anchors, digits and secrets", async () => {
    using home = tempHome(site(""));
    const config = await loadConfigInSlices(home, environment);
    expect(config.points[1]).toMatchObject({ label: "007", area: "hush" });
    expect(config.secrets).toEqual(["hush"]);
    expect(config.prints).toEqual(loadConfig(home, environment).prints);
  });

  test.each([", colour: red", ", {"])("has its problems at their lines: %s", async (more) => {
    using home = tempHome(site(more));
    const { message } = await loadConfigInSlices(home, environment).catch((error) => error);
    expect(message).toMatch(/config\.yaml:[78]: /);
    expect(() => loadConfig(home, environment)).toThrow(message);
  });

  test("has room in the systemd unit up to 1 MiB, and a longer one needs more", () => {
    const unit = readFileSync(new URL("../../config/systemd/hermes-edge.service", import.meta.url), "utf8");
    const maxMb = Number(/^MemoryMax=(\d+)M/m.exec(unit)[1]);
    using home = tempHome("devices: {}");
    const config = loadConfig(home, {});
    const neededMb = (mib) => unitMemoryMb({ ...config, texts: { "config.yaml": "#".repeat(mib * 2 ** 20) } });
    expect(neededMb(1)).toBeLessThan(maxMb);
    expect(neededMb(2)).toBeGreaterThan(maxMb);
  });

  test("leaves the site answering, and the stop that came meanwhile stands after the swap", async () => {
    await using site = await openSite();
    const points = { added: { table: "holding", address: 0 } };
    writeFileSync(site.home.config, PADDING + JSON.stringify(roomConfig(site.device.port, { points })));
    const reloading = site.get("reload");
    await site.get("estop");
    expect((await reloading).added).toEqual(["points.added"]);
    expect((await site.error("write", { point: "pump", value: true })).code).toBe("stopped");
  });
});

describe("large requests", () => {
  function queued() {
    const services = quietServices();
    const memory = { mb: 10, limitMb: () => 100, usedMb: () => memory.mb };
    const queue = new RequestQueue(memory, services);
    const run = (job = async () => "ran") => queue.run(job, new AbortController().signal).catch(({ code }) => code);
    return { memory, run, clock: services.clock };
  }

  test("run one at a time", async () => {
    const { run } = queued();
    let running = 0;
    const job = async () => {
      const together = ++running;
      await new Promise(setImmediate);
      running--;
      return together;
    };
    expect(await Promise.all([run(job), run(job), run(job)])).toEqual([1, 1, 1]);
  });

  test("wait for room, and are refused if none comes", async () => {
    const { memory, run, clock } = queued();
    await run();
    memory.mb = 95;
    const refused = run();
    await clock.advance(7000);
    expect(await refused).toBe("busy");
    const served = run();
    await clock.advance(1000);
    memory.mb = 50;
    await clock.advance(1000);
    expect(await served).toBe("ran");
  });

  test("never stand before a write or the stop", async () => {
    await using site = await openSite({ runtime: { memory_limit_mb: 1 } });
    await site.get("history", { point: "rack3_temp" });
    const leaving = new AbortController();
    const waiting = site.call("history", { point: "rack3_temp" }, { signal: leaving.signal });
    expect((await site.get("write", { point: "pump", value: true })).status).toBe("done");
    expect((await site.call("estop")).ok).toBe(true);
    leaving.abort();
    expect((await waiting).ok).toBe(false);
  });
});

test("history that is read in pages has each row once", async () => {
  using home = tempHome();
  const store = new Store(home.database, systemDisk);
  const minutes = "WITH RECURSIVE minutes(time) AS (SELECT 0 UNION ALL SELECT time + 60 FROM minutes LIMIT 4500)";
  await store.run([
    ["INSERT INTO history_points (id, name) VALUES (1, 'level')"],
    [`${minutes} INSERT INTO rollups SELECT 0, time, 1, 1, 2, 3, 60, 0, 0 FROM minutes`],
    [`${minutes} INSERT INTO rollup_times SELECT 0, time, 1 FROM minutes`],
  ]);
  const rollups = await new Archive(store).rollups("level", 0, 4500 * 60_000, false);
  await store.close();
  expect(rollups.map(({ time }) => time)).toEqual(Array.from({ length: 4500 }, (_, at) => at * 60_000));
});
