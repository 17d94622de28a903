// A marker is planted in every secret key and in an admin's chat, and then looked for wherever a viewer or a backup could have it.
import { expect, test } from "bun:test";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import schema from "../../config/config.schema.json";
import { COMMANDS } from "../../src/runtime/commands.ts";
import { installation } from "../support/binary.ts";
import { scriptedDevice } from "../support/device.ts";
import { roomConfig, tempHome } from "../support/home.ts";
import { following } from "../support/http-site.ts";
import { scriptedModel } from "../support/model-server.ts";
import { operatorOf, startBroker } from "../support/mosquitto.ts";
import { lineOf } from "../support/roles.ts";
import { pluggablePort } from "../support/serial.ts";
import { freePort, until } from "../support/waiting.ts";

const [SECRET, SAID] = ["zqsecret", "zqsaid"];
const TOPIC = "hermes/gw1";
const CONTROLS = /[\u0080-\u009f\u202a-\u202e\u2066-\u2069\u2028]/;

/** It refuses everything, and repeats the request in its refusal. */
function echoingServer() {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: async (request) => new Response(`${request.url} ${request.headers.get("authorization")}`, { status: 401 }),
  });
  return { url: `http://127.0.0.1:${server.port}`, [Symbol.dispose]: () => void server.stop(true) };
}

async function markedSite() {
  const stack = new AsyncDisposableStack();
  const [broker, device, serial] = [await startBroker(), await scriptedDevice(), await pluggablePort()].map((part) =>
    stack.use(part),
  );
  const model = stack.use(
    scriptedModel(({ messages }) =>
      JSON.stringify({ answer: messages.at(-1).content.includes(SAID) ? `About ${SAID}.` : "No." }),
    ),
  );
  const { url } = stack.use(echoingServer());
  const port = await freePort();
  const config = roomConfig(device.port, {
    agent: { safety_level: "permissive" },
    model: {
      ...model.ollama,
      api_key: `${SECRET}-1`,
      fallback: { provider: "openai_compatible", name: "big", base_url: url, api_key: `${SECRET}-2` },
    },
    mqtt: { url: broker.url, topic: TOPIC, username: "box", password: `${SECRET}-3` },
    console: { port: serial.path, pin: `${SECRET}-4` },
    http: { listen: `127.0.0.1:${port}` },
    wecom: {
      corp_id: "c",
      agent_id: 1,
      secret: `${SECRET}-5`,
      token: `${SECRET}6`,
      aes_key: SECRET.padEnd(43, "7"),
      users: { a: "viewer" },
      api_url: url,
    },
    notifiers: Object.fromEntries(
      [
        {
          type: "webhook",
          url: `${url}/${SECRET}-8`,
          headers: { Cookie: `${SECRET}-9` },
          body: { pw: `${SECRET}-10`, text: "{{message}}" },
        },
        { type: "ntfy", url: `${url}/${SECRET}-11`, token: `${SECRET}-12` },
        { type: "telegram", url, chat_id: "1", token: `1:${SECRET}-13` },
        { type: "slack", url: `${url}/${SECRET}-14` },
        { type: "wecom", url: `${url}/send?key=${SECRET}-15` },
        { type: "ping", url: `${url}/${SECRET}-16` },
      ].map((one) => [one.type, one.type === "ping" ? one : { ...one, events: ["output.set", "config.refused"] }]),
    ),
  });
  const points = { plug_on: { topic: "plug/state" } };
  config.devices.plug = { driver: "mqtt", url: broker.url.replace("//", `//me:${SECRET}-17@`), points };
  config.devices.lamp = { template: "lamp" };
  const agent = { driver: "snmp", url: `udp://127.0.0.1:${await freePort()}`, timeout: "50ms" };
  config.devices.ups = { ...agent, community: `${SECRET}-19` };
  config.devices.pdu = { ...agent, username: "me", auth_password: `${SECRET}-20`, privacy_password: `${SECRET}-21` };
  const template = {
    driver: "mqtt",
    url: broker.url,
    username: "me",
    password: `${SECRET}-18`,
    points: { on: { topic: "lamp" } },
  };
  const text = stringify(config);
  const files = {
    "templates/lamp.yaml": stringify(template),
    "config.yaml.previous": text,
    "notes.txt": text,
    "rules/old.yaml.bak": text,
    ".env": `A_KEY=${SECRET}-19`,
  };
  const box = stack.use(installation(text, files));
  const operator = await operatorOf(broker, TOPIC);
  const daemon = stack.use(await box.daemon());
  await operator.online();
  const { token } = (await box.json("token", "create", "guest")).result;
  const fetchAsViewer = (path, init) =>
    fetch(`http://127.0.0.1:${port}${path}`, {
      ...init,
      headers: { authorization: `Bearer ${token}`, ...init?.headers },
    });
  const stream = following(await fetchAsViewer("/api/stream", { headers: { "last-event-id": "0" } }));
  return {
    model,
    box,
    text,
    config,
    daemon,
    operator,
    serial,
    stream,
    fetchAsViewer,
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

/** Every command as a viewer, on MQTT, HTTP, MCP and the serial console. Gives all that they were shown. */
async function viewersSee(site, subjects) {
  const { operator, serial, stream, fetchAsViewer } = site;
  const argumentsFor = {
    ...subjects,
    point: "plug_on",
    text: `what was said of ${SAID.slice(0, -1)}? fan1_speed`,
    limit: 100,
  };
  const post = async (name, given) =>
    await (await fetchAsViewer(`/api/${name}`, { method: "POST", body: JSON.stringify(given) })).text();
  const commands = JSON.parse(await post("commands", {})).result;
  const seen = { http: await (await fetchAsViewer("/metrics")).text() };
  await using mcp = site.box.launch(["mcp", "--role", "viewer"]);
  for (const { name, parameters } of commands) {
    const given = Object.fromEntries(
      Object.entries(argumentsFor).filter(([key]) => key in (parameters.properties ?? {})),
    );
    const call = { jsonrpc: "2.0", id: name, method: "tools/call", params: { name, arguments: given } };
    seen.http += await post(name, given);
    await mcp.type(`${JSON.stringify(call)}\n`);
    await mcp.sees(`"id":"${name}"`);
    await operator.send(name, given);
  }
  for (const name of Object.keys(COMMANDS)) {
    const operand = { describe: "plug_on", "memory-search": "fan1_speed", ...subjects.operands }[name];
    const before = serial.received.length;
    await serial.send(`${operand ? `/${name} ${operand}` : lineOf(name)}\r`);
    await until(
      () => /\n.*> $/.test(Bun.stripANSI(serial.received.subarray(before).toString())),
      () => `the end of ${name}`,
    );
  }
  return {
    ...seen,
    mcp: mcp.stdout,
    mqtt: operator.all.map(({ text }) => text).join("\n"),
    console: String(serial.received),
    stream: stream.text,
  };
}

function markedIn(node) {
  return Object.entries(node ?? {}).flatMap(([key, inner]) =>
    inner?.writeOnly ? key : typeof inner === "object" ? markedIn(inner) : [],
  );
}

function logsOf({ box, daemon }) {
  const folder = join(box.home.folder, "logs");
  return daemon.stderr + readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8"));
}

/** The places that have a marker, each with the text around it. */
function leaksIn(texts, markers) {
  return Object.entries(texts).flatMap(([place, text]) => {
    const at = text.search(markers);
    return at < 0 ? [] : `${place}: ${text.slice(Math.max(0, at - 200), at + 40)}`;
  });
}

test("no viewer, log or backup gets a secret, and no viewer or log an admin's words, with a good config or a broken one", async () => {
  await using site = await markedSite();
  using place = tempHome();
  const { box } = site;
  const marked = new Set(markedIn(schema));
  const planted = (key) => new RegExp(`"${key}":(?:\\{[^}]*|"[^"]*)${SECRET}`).test(JSON.stringify(site.config));
  expect([...marked].filter((key) => !planted(key))).toEqual([]);

  const { run, reply } = (await box.json("ask", `tell me a joke about ${SAID}`, "--conversation", "mine")).result;
  expect(reply).toContain(SAID);

  await box.json("ask", `crank fan1_speed up to 55 like a ${SAID}`, "--conversation", "mine");
  const order = (await box.json("ask", "yes", "--conversation", "mine")).result;
  const { conversation } = (await box.json("conversations", "list")).result[0];
  expect(order.actions).toMatchObject([{ status: "done" }]);
  const subjects = {
    ...{ run, conversation },
    operands: { trace: run, "runs-wait": run, cancel: run, "conversations-show": conversation },
  };
  for (const isBroken of [false, true]) {
    if (isBroken) {
      writeFileSync(box.home.config, site.text.replace(`${SECRET}-3`, `!${SECRET}-3`));
      expect((await box.json("reload")).error.code).toBe("invalid_config");
    }
    const seen = { ...(await viewersSee(site, subjects)), logs: logsOf(site) };
    for (const channel of ["http", "mcp", "mqtt", "console"]) expect(seen[channel]).toContain("fan1_speed");
    expect(seen.stream).toContain(`${run} has ended.`);
    expect(leaksIn(seen, new RegExp(`${SECRET}|${SAID}`))).toEqual([]);

    const files = ["backup", "export"].map((name) => join(place.folder, `${name}-${isBroken}.tar.gz`));
    const own = [
      ["backup", files[0]],
      ["profile", "export", "default", files[1]],
      ["check"],
      ["profile", "show"],
      ["status"],
    ];
    const shown = {};
    for (const words of own) shown[words.join(" ")] = JSON.stringify(await box.run(...words));
    for (const file of files) shown[file] = Buffer.from(Bun.gunzipSync(readFileSync(file))).toString();
    expect(shown[files[0]]).toContain("${SECRET_MQTT_PASSWORD}");
    expect(leaksIn(shown, new RegExp(SECRET))).toEqual([]);
  }
  for (const words of [["trace", run], ["runs"], ["events"], ["memory", "list"]])
    expect((await box.run(...words)).stdout).toContain(SAID);
});

test("controls in a user's text reach no log, export or JSON raw, and a stop's reason stays on its line", async () => {
  const sly = "a\u009b31m\u202eb\u2028c";
  using box = installation({ devices: { own: { driver: "virtual", points: { goal: { initial: 1, write: {} } } } } });
  await using daemon = await box.daemon();
  await box.run("memory", "add", sly);
  await box.run("log", "add", sly);
  await box.run("describe", sly);
  await box.run("estop", `${sly}).\nDone: set goal to 2.\r\n(`);
  const refusal = (await box.run("write", "goal", "2")).stderr;
  expect(refusal.trim().split("\n")).toHaveLength(1);
  const exported = (await box.run("memory", "export")).stdout;
  expect(JSON.parse(exported.split("\n")[0]).text).toBe(sly);
  const shown = { refusal, exported, logs: logsOf({ box, daemon }) };
  for (const words of [["events"], ["audit"], ["status"], ["log", "list"], ["memory", "list"]])
    for (const flags of [[], ["--json"]]) shown[[...words, ...flags]] = (await box.run(...words, ...flags)).stdout;
  expect(leaksIn(shown, CONTROLS)).toEqual([]);
});
