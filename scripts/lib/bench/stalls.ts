// Sends every command and channel its largest legal input on a site of 10,000 points, and reports the longest stall.
import { appendFileSync, existsSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findDaemon } from "../../../src/channels/control/client.ts";
import type { CommandName } from "../../../src/channels/session.ts";
import { homeAt } from "../../../src/config/home.ts";
import { systemDisk } from "../../../src/store/disk.ts";
import { Store } from "../../../src/store/store.ts";
import type { startBroker } from "../../../test/support/mosquitto.ts";
import { startController } from "./controller.ts";
import { pointsOf, startDaemon } from "./daemon.ts";
import { row } from "./figures.ts";

const TARGET_MS = 20;
const TRIES = 3;
const MOST_BYTES = 250 * 1024;
/** For what a request sets going after its reply, and for a message that has none. */
const SETTLE_MS = 250;
const LONGEST_HISTORY = { point: "d0_1", since: "13d", step: "1m" };

/** What a schema doesn't tell. */
const FITTING: Record<string, object> = {
  write: { point: "out0", value: true },
  manual: { point: "out0" },
  auto: { point: "out0" },
  shelve: { for: "1h" },
  history: LONGEST_HISTORY,
  "rules-test": { name: "a0" },
  "log-add": { text: "x".repeat(2000) },
  "memory-add": { text: "x ".repeat(2000), file: undefined, line: 1 },
  "token-create": { name: "other" },
  "token-revoke": { name: "other" },
  disable: { name: "d5" },
  enable: { name: "d5" },
};

type Broker = Awaited<ReturnType<typeof startBroker>>;

interface Schema {
  type?: string;
  enum?: unknown[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  maxItems?: number;
  maxLength?: number;
  maximum?: number;
}

/** Texts and lists at their bounds. A name is a real one, so that the command gets to its work. */
function largest(schema: Schema, key = ""): unknown {
  const named = { point: "d0_1", points: "d0_1", alarm: "a0", since: "30d" }[key];
  if (schema.type === "array") return Array(schema.maxItems ?? 1000).fill(largest(schema.items ?? {}, key));
  if (named ?? schema.enum) return named ?? schema.enum?.[0];
  if (schema.anyOf) return largest(schema.anyOf[0] ?? {}, key);
  if (schema.type === "boolean") return false;
  if (schema.type === "integer" || schema.type === "number") return key === "after" ? 0 : (schema.maximum ?? 1);
  if (schema.type !== "object") return "fan of rack 7 ".repeat(300).slice(0, schema.maxLength ?? 4000);
  // An optional time or duration is left out.
  const wanted = Object.entries(schema.properties ?? {}).filter(
    ([name]) => !/^(?:at|for|until|step)$/.test(name) || schema.required?.includes(name),
  );
  return Object.fromEntries(wanted.map(([name, inner]) => [name, largest(inner, name)]));
}

function filled(head: string, repeated: string, tail: string): string {
  return head + repeated.repeat(MOST_BYTES / repeated.length) + tail;
}

const MESSAGES = {
  "nested brackets": `{"a":${"[".repeat(MOST_BYTES / 2)}${"]".repeat(MOST_BYTES / 2)}}`,
  "unclosed brackets": filled("", "[", "]"),
  numbers: filled('{"points":[', "1,", "1]}"),
  "words that JSON lacks": filled('{"a":[', "nan,", "1]}"),
  keys: JSON.stringify(Object.fromEntries(Array.from({ length: 23_000 }, (_, at) => [`k${at}`, 1]))),
  "10,000 wrong names": JSON.stringify({ points: Array(10_000).fill(1) }),
  "one text": filled('{"a":"', "\\n", '"}'),
};

/** A month of one point, a row a minute. */
async function recordHistory(folder: string): Promise<void> {
  const store = new Store(homeAt(folder).database, systemDisk);
  const minutes = `WITH RECURSIVE minutes(time) AS (
    SELECT unixepoch() / 60 * 60 - 60 UNION ALL SELECT time - 60 FROM minutes LIMIT 43200)`;
  await store.run([
    ["INSERT INTO history_points (id, name) VALUES (1, 'd0_1')"],
    [`${minutes} INSERT INTO rollups SELECT 0, time, 1, 1, 2.5, 4, 60, 0, 0 FROM minutes`],
    [`${minutes} INSERT INTO rollup_times SELECT 0, time, 1 FROM minutes`],
  ]);
  await store.close();
}

/** With `only`, just the cases whose names have it. */
export async function measureStalls(binary: string, broker: Broker, only = ""): Promise<void> {
  using held = new DisposableStack();
  const folder = held.adopt(mkdtempSync(join(tmpdir(), "hermes-edge-stalls-")), (path) =>
    rmSync(path, { recursive: true }),
  );
  const stallFile = join(folder, "stalls");
  const meterPoints = { level: { topic: "meter", path: "a" }, mode: { topic: "meter", path: "b", type: "text" } };
  const devices: Record<string, object> = { meter: { driver: "mqtt", timeout: "100ms", points: meterPoints } };
  const alarms: Record<string, object> = {};
  for (let at = 0; at < 100; at++) {
    const { port } = held.use(await startController(100));
    const output = { [`out${at}`]: { table: "coil", address: 0, write: { safe: "off" } } };
    const points = { ...pointsOf(`d${at}_`, 99), ...output };
    devices[`d${at}`] = { driver: "modbus", url: `tcp://127.0.0.1:${port}`, poll: "1s", points };
    alarms[`a${at}`] = { point: `d${at}_1`, above: 2000 };
  }
  const mqtt = { url: broker.url, topic: "stalls", publish_points: false };
  const site = { devices, alarms, mqtt, http: { listen: "127.0.0.1:0" }, history: { keep: "31d" } };
  const env = { BUN_OPTIONS: `--preload ${join(import.meta.dir, "stall-probe.js")}`, STALL_FILE: stallFile };
  await using daemon = await startDaemon(binary, site, { env, prepare: recordHistory });
  const home = homeAt(daemon.home);
  const session = await findDaemon(home);
  const { http } = await daemon.call("status");
  const { token } = await daemon.call("token-create", { name: "bench" });

  const call = async (command: string, given: object = {}) => {
    const reply = await session?.call(command as CommandName, given).catch(() => undefined);
    return reply?.ok ? "ok" : (reply?.error.code ?? "gone");
  };
  const fetched = async (path: string, body?: string) => {
    const headers = { Authorization: `Bearer ${token}` };
    const response = await fetch(`${http}${path}`, { method: body ? "POST" : "GET", headers, body });
    await (path.startsWith("/api/stream") ? response.body?.cancel() : response.bytes());
    return String(response.status);
  };
  const published = (topic: string, payload: string) => broker.publish(topic, payload).then(() => "sent");
  const many = (count: number, send: () => Promise<string>) => async () => {
    const outcomes = Map.groupBy(await Promise.all(Array.from({ length: count }, send)), String);
    return [...outcomes].map(([outcome, { length }]) => `${length} ${outcome}`).join(", ");
  };
  const edited = (edit: (text: string) => string) => () => {
    writeFileSync(home.config, edit(readFileSync(home.config, "utf8")));
    return call("reload");
  };
  const cases: Record<string, () => Promise<string>> = {
    "no request": () => Bun.sleep(2000).then(() => ""),
    "reload --dry-run": () => call("reload", { dry_run: true }),
    "reload, every device changed": edited((text) =>
      text.replace(/poll: (\d+)m?s/g, (_, n) => `poll: ${1001 + (n % 7)}ms`),
    ),
    "rules-test, the config edited": () => {
      appendFileSync(home.config, "\n# edited\n");
      return call("rules-test", { name: "a0", since: "2d" });
    },
    "history, 18,720 rows": () => call("history", LONGEST_HISTORY),
    "read, no such point": () => call("read", { points: ["d100_100"] }),
    "30 × history, HTTP": many(30, () => fetched("/api/history", JSON.stringify(LONGEST_HISTORY))),
    "30 × history, MQTT": many(30, () => published("stalls/cmd/history", JSON.stringify(LONGEST_HISTORY))),
    "60 × read of all": many(60, () => call("read")),
    "100 × status": many(100, () => call("status")),
    "30 × /metrics": many(30, () => fetched("/metrics")),
    "8 × /api/stream?points": many(8, () => fetched("/api/stream?points")),
    "a viewer's flood, for 15 s": async () => {
      const endsAtMs = performance.now() + 15_000;
      const round = [
        many(20, () => fetched("/api/history", JSON.stringify(LONGEST_HISTORY))),
        many(20, () => call("read")),
        many(4, () => call("rules-test", { name: "a0" })),
        many(20, () => call("status")),
      ];
      const repeat = async (send: () => Promise<string>) => {
        while (performance.now() < endsAtMs) await Promise.all([send(), Bun.sleep(500)]);
      };
      await Promise.all(round.map(repeat));
      return await call("write", { point: "out1", value: true });
    },
    "/openapi.json": () => fetched("/openapi.json"),
  };
  for (const [name, message] of Object.entries(MESSAGES)) {
    cases[`a device's topic: ${name}`] = () => published("meter", message);
    cases[`MQTT command: ${name}`] = () => published("stalls/cmd/read", `{"id":"${Math.random()}",${message.slice(1)}`);
    cases[`HTTP command: ${name}`] = () => fetched("/api/read", message);
  }
  // It would put another process in the place of the one that is measured.
  for (const { name, parameters } of await daemon.call("commands"))
    if (name !== "restart")
      cases[name] = () => call(name, { ...Object(largest(parameters as Schema)), ...FITTING[name] });

  let [longestMs, longestOnceMs, nowMib, mostMib] = [0, 0, 0, 0];
  const weigh = () => {
    const file = `/proc/${daemon.pid}/status`;
    const status = existsSync(file) ? readFileSync(file, "utf8") : "";
    nowMib = Number(/RssAnon:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024;
    mostMib = Math.max(mostMib, nowMib);
  };
  held.adopt(setInterval(weigh, 50), clearInterval);
  for (const [name, send] of Object.entries(cases).filter(([name]) => new RegExp(only).test(name))) {
    const stallsMs: number[] = [];
    let outcome = "";
    // One try within the target settles it, since the least counts.
    while (stallsMs.length < TRIES && !stallsMs.some((stallMs) => stallMs <= TARGET_MS)) {
      truncateSync(stallFile);
      const ended = await send().catch(() => "gone");
      // A try that is turned away did none of the work.
      if (stallsMs.length > 0 && /^(?:busy|low_memory|gone)$/.test(ended)) break;
      outcome = ended;
      await Bun.sleep(SETTLE_MS);
      // A stall that is still going on is noted only when it ends.
      await call("whoami");
      await Bun.sleep(10);
      stallsMs.push(Math.max(0, ...readFileSync(stallFile, "utf8").split("\n").map(Number)));
    }
    const tries = stallsMs.length > 1 ? `; first ${stallsMs[0]?.toFixed(0)}` : "";
    longestOnceMs = Math.max(longestOnceMs, ...stallsMs);
    row(`${name} (${outcome}; ${nowMib.toFixed(0)} MiB${tries}), ms`, Math.min(...stallsMs), { most: TARGET_MS });
    longestMs = Math.max(longestMs, Math.min(...stallsMs));
  }
  row("The longest stall, ms", longestMs, { most: TARGET_MS });
  row("  in any one try", longestOnceMs);
  row("Most anonymous memory, MiB", mostMib);
  row("Exits for memory", (await call("whoami")) === "ok" ? 0 : 1, { most: 0 });
}
