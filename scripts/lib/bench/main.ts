// What scripts/bench runs. It exits 1 if a target is missed.
import { statSync } from "node:fs";
import { cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { scriptedEmbedder } from "../../../test/support/embedder.ts";
import { scriptedModel } from "../../../test/support/model-server.ts";
import { startBroker } from "../../../test/support/mosquitto.ts";
import { withCrc } from "../../../test/support/rtu-bus.ts";
import { pluggablePort } from "../../../test/support/serial.ts";
import { freePort, until } from "../../../test/support/waiting.ts";
import { startController } from "./controller.ts";
import { pointsOf, siteOf, startDaemon } from "./daemon.ts";
import { measureDrivers } from "./drivers.ts";
import { observe, quantile, row } from "./figures.ts";
import { NODE, startNodeRed } from "./node-red.ts";
import { measureStalls } from "./stalls.ts";
import { startTelegraf } from "./telegraf.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "60" },
    binary: { type: "string", default: "dist/hermes-edge" },
    reactions: { type: "string", default: "2000" },
    only: { type: "string" },
  },
});
const [seconds, binary] = [Number(values.seconds), resolve(values.binary)];
const WARM_UP_MS = 250 * seconds;
const MEMORIES = 5000;

await using broker = await startBroker();
using model = scriptedModel("All is within its limits.");
using embedder = Object.assign(scriptedEmbedder(), { dimensions: 384 });
const messages = await broker.subscribe("bench/alarms/hot");
const MQTT_AND_VECTORS = {
  mqtt: { url: broker.url, topic: "bench", publish_points: false },
  memory: { embedding_model: "small" },
  model: { ...model.cloud, fallback: { ...model.ollama, base_url: embedder.environment.OLLAMA_HOST } },
};

type Controller = Awaited<ReturnType<typeof startController>>;

async function measure(controller: Controller, { pid, startedAtMs }: { pid: number; startedAtMs: number }) {
  await until(() => controller.firstRequestAtMs);
  await Bun.sleep(WARM_UP_MS);
  Object.assign(controller, { reactionsMs: [], reads: 0, unanswered: 0 });
  messages.all.length = 0;
  const usage = await observe(pid, seconds);
  const { reactionsMs, reads, unanswered, firstRequestAtMs } = controller;
  // A message may be on its way at either end.
  if (unanswered > 0 || messages.all.length < reactionsMs.length - 2)
    throw new Error(
      `${reactionsMs.length} crossings got a write, ${unanswered} none, and ${messages.all.length} a message.`,
    );
  return {
    ...usage,
    reactionsMs: [...reactionsMs],
    readsASecond: reads / seconds,
    startMs: firstRequestAtMs - startedAtMs,
  };
}

/** With a crossing at every poll. */
async function reactionsOf(controller: Controller): Promise<number[]> {
  Object.assign(controller, { reactionsMs: [], unanswered: 0, readsACrossing: 1 });
  while (controller.reactionsMs.length + controller.unanswered < Number(values.reactions)) await Bun.sleep(1000);
  controller.readsACrossing = 3;
  // One that is late by a whole poll counts as no better than that.
  return [...controller.reactionsMs, ...Array<number>(controller.unanswered).fill(100)];
}

async function loaded(controller: Controller, more: object = {}) {
  const daemon = await startDaemon(binary, { ...siteOf(controller.port, 1000, "100ms"), ...MQTT_AND_VECTORS, ...more });
  await daemon.call("memory-add", { text: "The filter was changed." });
  await daemon.call("memory-search", { text: "filter" });
  return daemon;
}

const PARTS: Record<string, () => Promise<void>> = {
  async load() {
    const theirs = await (async () => {
      using controller = await startController(1000);
      await using nodeRed = await startNodeRed(controller.port, broker.port);
      return { ...(await measure(controller, nodeRed)), reactionsMs: await reactionsOf(controller) };
    })();
    const native = await (async () => {
      using controller = await startController(1000);
      await using telegraf = startTelegraf(controller.port, 1000);
      await until(() => controller.firstRequestAtMs);
      await Bun.sleep(WARM_UP_MS);
      controller.reads = 0;
      return { ...(await observe(telegraf.pid, seconds)), readsASecond: controller.reads / seconds };
    })();
    using controller = await startController(1000);
    await using daemon = await loaded(controller);
    const ours = { ...(await measure(controller, daemon)), reactionsMs: await reactionsOf(controller) };
    const p99 = (reactionsMs: number[]) => quantile(reactionsMs, 0.99);
    row("Reads a second, of 80", ours.readsASecond, { least: 0.99 }, theirs.readsASecond);
    row("RSS, MiB", ours.rss, { most: 0.45 }, theirs.rss);
    row("  anonymous", ours.anonymous, undefined, theirs.anonymous);
    row("CPU, % of a core", ours.cpu, { most: 0.25 }, theirs.cpu);
    row("Start to first poll, ms", ours.startMs, { most: 0.2 }, theirs.startMs);
    row(
      `Reaction, p99 of ${ours.reactionsMs.length}, ms`,
      p99(ours.reactionsMs),
      { most: 0.1 },
      p99(theirs.reactionsMs),
    );
    row("  by itself", p99(ours.reactionsMs), { most: 5 });
    row("Against Telegraf: reads a second", ours.readsASecond, undefined, native.readsASecond);
    row("  RSS, MiB", ours.rss, undefined, native.rss);
    row("  anonymous", ours.anonymous, undefined, native.anonymous);
    row("  CPU, % of a core", ours.cpu, undefined, native.cpu);

    for (let at = 0; at < MEMORIES; at++) await daemon.call("memory-add", { text: `Filter ${at} was changed.` });
    await until(() => embedder.embedded.length > MEMORIES);
    Object.assign(controller, { reactionsMs: [], unanswered: 0 });
    const endsAtMs = performance.now() + seconds * 1000;
    const requests = [
      () => daemon.call("ask", { text: "What do you make of the plant today?" }),
      () => daemon.call("memory-search", { text: "filter" }),
      () => daemon.call("history", { point: "p0", since: "10m", step: "100ms" }),
    ];
    const repeat = async (request: () => Promise<unknown>) => {
      while (performance.now() < endsAtMs) await Promise.all([request(), Bun.sleep(250)]);
    };
    const [busy] = await Promise.all([observe(daemon.pid, seconds), ...requests.map(repeat)]);
    row("  with chat, recall and history, 4 a second each", p99(controller.reactionsMs), { most: 5 });
    row("  crossings with no write, meanwhile", controller.unanswered, { most: 0 });
    row("  RSS meanwhile, MiB", busy.rss);
  },

  async slow() {
    using controller = await startController(1000, 15);
    await using daemon = await loaded(controller);
    const { reactionsMs } = await measure(controller, daemon);
    const half = reactionsMs.length / 2;
    row("Reaction at 15 ms a request, p99, first half, ms", quantile(reactionsMs.slice(0, half), 0.99), { most: 30 });
    row("  second half", quantile(reactionsMs.slice(half), 0.99), { most: 30 });
  },

  async scada() {
    using controller = await startController(1000);
    const port = await freePort();
    await using daemon = await loaded(controller, {
      modbus_server: { listen: `127.0.0.1:${port}`, points: pointsOf("p", 1000) },
    });
    const alone = await measure(controller, daemon);
    // Each asks for 125 registers. They are processes of their own, so that they don't delay the timing here.
    using clients = new DisposableStack();
    for (let at = 0; at < 10; at++) {
      const words = ["mbpoll", "-0", "-p", port, "-r", 80 * at, "-c", 125, "-l", 100, "127.0.0.1"].map(String);
      clients.adopt(Bun.spawn(words, { stdout: "ignore" }), (client) => client.kill());
    }
    const polled = await measure(controller, daemon);
    row("Clients of the Modbus server", (await daemon.call("status")).modbus_server?.clients ?? 0, { least: 10 });
    for (const share of [0.5, 0.99])
      row(
        `  reaction, p${100 * share}, against none, ms`,
        quantile(polled.reactionsMs, share),
        undefined,
        quantile(alone.reactionsMs, share),
      );
    row("  p99 by itself", quantile(polled.reactionsMs, 0.99), { most: 5 });
  },

  async idle() {
    using controller = await startController(20);
    const site = {
      devices: { plc: { driver: "modbus", url: `tcp://127.0.0.1:${controller.port}`, points: pointsOf("p", 20) } },
      alarms: { high: { point: "p1", above: 2000 } },
    };
    await using plain = await startDaemon(binary, { ...site, model: model.ollama });
    await using full = await startDaemon(binary, { ...site, ...MQTT_AND_VECTORS, http: { listen: "127.0.0.1:0" } });
    await full.call("memory-add", { text: "The filter was changed." });
    await Bun.sleep(WARM_UP_MS);
    const [without, everything] = await Promise.all([observe(plain.pid, seconds / 2), observe(full.pid, seconds / 2)]);
    row("Idle RSS with MQTT, vectors and HTTP, MiB", everything.rss, { most: 72 });
    row("  without", without.rss, { most: 56 });
    row("  anonymous, without", without.anonymous);

    const timed = (words: string[]) => {
      const startedMs = performance.now();
      if (Bun.spawnSync(words).exitCode !== 0) throw new Error(`${words.join(" ")} failed.`);
      return performance.now() - startedMs;
    };
    const medianMs = (words: string[]) =>
      quantile(
        Array.from({ length: 21 }, () => timed(words)),
        0.5,
      );
    row(
      "`read`, against `node -e 0`, ms",
      medianMs([binary, "read", "--home", plain.home]),
      { most: 2 },
      medianMs([NODE, "-e", "0"]),
    );
    row("Binary, MiB", statSync(binary).size / 2 ** 20, { most: 115 });
  },

  async scale() {
    async function withDevices(count: number) {
      using servers = new DisposableStack();
      const devices: Record<string, object> = {};
      for (let at = 0; at < count; at++) {
        const { port } = servers.use(await startController(100));
        devices[`d${at}`] = {
          driver: "modbus",
          url: `tcp://127.0.0.1:${port}`,
          poll: "1s",
          points: pointsOf(`d${at}_`, 100),
        };
      }
      await using daemon = await startDaemon(binary, { devices });
      const startMs = performance.now() - daemon.startedAtMs;
      const usage = await observe(daemon.pid, seconds + 5);
      const skipped = (await daemon.call("status")).devices.reduce((sum, device) => sum + device.skipped_polls, 0);
      return { ...usage, skipped, startMs };
    }
    const [few, many] = [await withDevices(10), await withDevices(100)];
    row("10,000 points: polls skipped", many.skipped, { most: 0 });
    row("  most anonymous memory, MiB", many.mostAnonymous, { most: 128 });
    row("  RSS against 1,000 points, MiB", many.rss, { most: 10 }, few.rss);
    row("  CPU against 1,000 points, %", many.cpu, { most: 10 }, few.cpu);
    row("  start against 1,000 points, ms", many.startMs, { most: 10 }, few.startMs);
  },

  drivers: () => measureDrivers(binary, seconds),

  stalls: () => measureStalls(binary, broker, values.only),

  async rtu() {
    const CHARACTER_MS = 10 / 9.6;
    const REPLY_BYTES = 45;
    let [requests, areAlike] = [0, false];
    // A pty has no speed, so the reply comes when its last byte would: after the request, a silence, and itself.
    await using port = await pluggablePort(async () => {
      const dueAtMs = performance.now() + (8 + 3.5 + REPLY_BYTES) * CHARACTER_MS;
      requests++;
      const reply = withCrc([1, 3, 40, ...Buffer.alloc(40, areAlike ? 0 : requests)]);
      await Bun.sleep(dueAtMs - performance.now() - 2);
      while (performance.now() < dueAtMs);
      await port.send(reply);
    });
    const points = Object.fromEntries(
      Array.from({ length: 200 }, (_, at) => [
        `p${at}`,
        { table: "holding", address: 1000 * Math.floor(at / 20) + (at % 20) },
      ]),
    );
    await using _daemon = await startDaemon(binary, {
      devices: { unit: { driver: "modbus", url: `rtu://${port.path}?baud=9600&parity=none`, poll: "10ms", points } },
    });
    async function percentUsed(): Promise<number> {
      requests = 0;
      await Bun.sleep(500 * seconds);
      return (100 * requests * (8 + REPLY_BYTES + 7) * CHARACTER_MS) / (500 * seconds);
    }
    row("RTU at 9600 baud, % of the wire's limit", await percentUsed(), { least: 90 });
    areAlike = true;
    // Each could be a double of the one before, so it is asked for twice.
    row("  if every block has the same bytes", (await percentUsed()) / 2);
  },
};

console.log(`${cpus().length} cores of ${cpus()[0]?.model}; ${seconds} s a measurement`);
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  if (!part) throw new Error(`The parts are ${Object.keys(PARTS).join(", ")}.`);
  await part();
}
