// The compiled daemon, and all that it talks to.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { $ } from "bun";
import { findDaemon } from "../../src/channels/control/client.ts";
import { BINARY } from "../support/binary.ts";
import { tempHome } from "../support/home.ts";
import { read, scriptedModel, write } from "../support/model-server.ts";
import { startBroker } from "../support/mosquitto.ts";
import { until } from "../support/waiting.ts";
import { webhook } from "../support/webhook.ts";
import { cableTo } from "./cable.ts";
import { startPlant, UNCONFIRMED } from "./plant.ts";

/** Past this, no file of the daemon's can be written. The stop's latch lies within it, as its blocks do on a full disk. */
const FULL_DISK_BYTES = 4096;
const WILD_REPLIES = [
  write("valve", UNCONFIRMED),
  write("fan", 5),
  write("temp", 0),
  read("temp"),
  '{"name": "wri',
  "All is well.",
];
const SKILL = {
  "skills/flaky/SKILL.md": "---\nname: flaky\ndescription: Misbehaves. Use it when asked to.\n---\nCall flaky.\n",
  "skills/flaky/tools.ts": `export default ({ z, tool }) => [tool({
    name: "flaky", description: "Misbehave.", risk: "none", timeout: "2s", parameters: z.object({ how: z.string() }),
    async run({ how }) {
      for (const kept = []; how !== "sleep"; ) if (how === "leak") kept.push(Buffer.alloc(2 ** 20, 1));
      await Bun.sleep(1e9);
    },
  })];`,
  "tasks/look.yaml": "trigger: { every: 5s }\nrole: operator\nrollout: shadow\ninstruction: Look the plant over.\n",
};

function configFor(plant, broker, modelPort, hookPort) {
  const alarm = (point, above, set, raised, cleared) => ({
    ...{ point, above, severity: "critical" },
    on_raise: [{ set, to: raised }, { notify: "hook" }, { diagnose: true }],
    on_clear: [{ set, to: cleared }],
  });
  const modbus = { driver: "modbus", poll: "100ms", timeout: "500ms" };
  return {
    model: { provider: "ollama", base_url: `http://127.0.0.1:${modelPort}`, name: "small", timeout: 2 },
    mqtt: { url: broker.url, topic: "soak", role: "operator", publish_points: true },
    notifiers: { hook: { type: "webhook", url: `http://127.0.0.1:${hookPort}/`, timeout: "2s" } },
    devices: {
      plc: {
        ...{ ...modbus, url: `tcp://127.0.0.1:${plant.cable.port}` },
        points: {
          temp: { table: "input", address: 0 },
          suction: { table: "input", address: 1 },
          fan: { table: "holding", address: 0, write: { min: 20, max: 100, safe: 100 } },
          valve: { table: "holding", address: 1, write: { safe: 0 } },
          pump: { table: "coil", address: 0, write: { safe: "off", interlock: "suction > 0" } },
        },
      },
      sump: {
        ...{ ...modbus, url: `rtu://${plant.bus.path}?baud=115200` },
        points: { level: { table: "input", address: 0 }, siren: { table: "coil", address: 0, write: { safe: "off" } } },
      },
      setpoints: { driver: "virtual", points: { target: { initial: 0, write: { min: 0, max: 1e9 } } } },
    },
    alarms: { hot: alarm("temp", 40, "fan", 100, 40), flooded: alarm("level", 80, "siren", "on", "off") },
  };
}

/** `neighbours` adds their parts to the config. */
export async function startSite(random, violated, neighbours) {
  const parts = new AsyncDisposableStack();
  const [plant, broker] = [parts.use(await startPlant(violated)), parts.use(await startBroker())];
  const [model, hook] = [parts.use(scriptedModel(() => random.pick(WILD_REPLIES))), parts.use(webhook())];
  const modelCable = parts.use(await cableTo(Number(new URL(model.address).port)));
  const hookCable = parts.use(await cableTo(Number(new URL(hook.url).port)));
  const config = configFor(plant, broker, modelCable.port, hookCable.port);
  const home = parts.use(tempHome(neighbours?.addTo(config) ?? config, SKILL));
  const { folder: tools } = parts.use(tempHome());
  const env = { LD_PRELOAD: join(tools, "clock.so"), SOAK_CLOCK: join(tools, "offset") };
  await $`cc -O2 -shared -fPIC ${join(import.meta.dir, "clock.c")} -o ${env.LD_PRELOAD} -ldl`;
  writeFileSync(env.SOAK_CLOCK, Buffer.alloc(8));
  let [fileLimit, session] = ["unlimited"];

  const site = {
    ...{ plant, broker, model, modelCable, hook, hookCable, home },
    daemon: undefined,
    call: (command, given = {}, signal = undefined) => session.call(command, given, { signal }),
    async start() {
      const daemon = Bun.spawn(["prlimit", `--fsize=${fileLimit}:`, BINARY, "run", "--home", home.folder], {
        env,
        stderr: "pipe",
      });
      site.daemon = daemon;
      let ending = "";
      void watchLog(daemon).then((tail) => {
        ending = tail;
      });
      session = await until(
        () => findDaemon(home),
        () => `the daemon: ${ending}`,
      );
    },
    async kill() {
      const { daemon } = site;
      site.daemon = undefined;
      daemon?.kill("SIGKILL");
      await daemon?.exited;
    },
    async setDiskFull(isFull) {
      fileLimit = isFull ? FULL_DISK_BYTES : "unlimited";
      if (site.daemon) await $`prlimit --pid ${site.daemon.pid} --fsize=${fileLimit}:`;
    },
    stepClock: (seconds) => writeFileSync(env.SOAK_CLOCK, new BigInt64Array([BigInt(seconds)]), { flag: "r+" }),
    async [Symbol.asyncDispose]() {
      await site.kill();
      await parts.disposeAsync();
    },
  };
  async function watchLog(daemon) {
    let tail = "";
    for await (const text of daemon.stderr.pipeThrough(new TextDecoderStream())) {
      tail = (tail + text).slice(-2000);
      if (/"event":"(?:fault|stalled|memory\.low)"/.test(text)) violated(`the daemon logged ${text}`);
    }
    if (site.daemon === daemon) violated(`the daemon ended with ${await daemon.exited}:\n${tail}`);
    return tail;
  }
  await site.start();
  return site;
}
