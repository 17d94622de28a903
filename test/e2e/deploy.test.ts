import { afterAll, beforeAll, expect, test } from "bun:test";
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findDaemon } from "../../src/channels/control/client.ts";
import { pack, readPrivateKey, signOrder } from "../../src/runtime/deploy/order.ts";
import { installation } from "../support/binary.ts";
import { tempHome } from "../support/home.ts";
import { operatorOf, startBroker } from "../support/mosquitto.ts";
import { startPymodbus } from "../support/pymodbus.ts";
import { freePort, until } from "../support/waiting.ts";

const stack = new AsyncDisposableStack();
const NAMES = ["gw1", "gw2", "gw3", "gw4", "gw5"];
const boxes = {};
let broker;
let plc;
let key;

const variable = (name) => `\${${name}}`;
const site = ({ above = 40, port = plc.port, url = broker.url, own = {}, mqtt = {} } = {}) => ({
  devices: {
    plc: {
      driver: "modbus",
      url: `tcp://127.0.0.1:${port}`,
      poll: "200ms",
      timeout: "20s",
      points: { temp: { table: "input", address: 0, scale: 0.1 } },
    },
    own: {
      driver: "virtual",
      points: {
        limit: { initial: 5, write: { min: 0, max: 9 } },
        fan: { initial: 40, write: { min: 0, max: 100 } },
        ...own,
      },
    },
  },
  alarms: { hot: { point: "temp", above } },
  mqtt: { url, topic: `plant/${variable("BOX")}`, deploy_keys: [key.key], ...mqtt },
});
const renamed = () => {
  const config = site();
  const { limit, fan } = config.devices.own.points;
  config.devices.own.points = { ceiling: { ...limit, was: "limit" }, blower: { ...fan, was: "fan" } };
  return config;
};

const call = async (name, command, given = {}) => await (await findDaemon(boxes[name].home)).call(command, given);
const hashes = () => Promise.all(NAMES.map(async (name) => (await call(name, "deployment")).result.config));
const online = (count) =>
  until(async () => (await call("gw1", "fleet")).result.filter((box) => box.online && box.alarms).length === count);
const start = async (name) => {
  boxes[name].running = stack.use(await boxes[name].daemon());
};
const outcomes = ({ result }) =>
  Object.fromEntries(result.map((one) => [one.box, one.result?.state ?? one.error.code]));

async function deploy(to, config, files = {}, watch = "2s") {
  using folder = tempHome(config, files);
  return await boxes.gw1.json("fleet", to, "deploy", folder.folder, "--watch", watch, "--key", key.path);
}
const rollback = (to) => boxes.gw1.json("fleet", to, "rollback", "--key", key.path);

beforeAll(async () => {
  [broker, plc] = [stack.use(await startBroker()), stack.use(await startPymodbus())];
  key = (await stack.use(installation()).json("keygen")).result;
  for (const name of NAMES) boxes[name] = stack.use(installation(site(), { ".env": `BOX=${name}\n` }));
  await Promise.all(NAMES.map(start));
  await online(5);
});
afterAll(() => stack.disposeAsync());

test("keygen keeps its key private, and never replaces it", async () => {
  expect(statSync(key.path).mode & 0o777).toBe(0o600);
  expect((await boxes.gw1.json("keygen", "--key", key.path)).result).toEqual(key);
});

test("a deploy goes to one box, then the rest, then the sender; lock-outs and setpoints stay; rollback undoes it", async () => {
  await call("gw3", "write", { point: "limit", value: 7 });
  await call("gw3", "manual", { point: "fan" });
  const [first] = await hashes();
  const heard = await broker.subscribe("plant/+/cmd/deploy");
  const files = {
    "rules/cold.yaml": "alarms: { cold: { point: temp, below: 1 } }",
    ".env": "BOX=thief",
    "skills/x/tools.ts": "x",
  };
  const done = await deploy("all", renamed(), files);
  expect(outcomes(done)).toEqual({ gw1: "done", gw2: "done", gw3: "done", gw4: "done", gw5: "done" });
  expect(done.exit).toBe(0);
  expect(heard.all[0].topic).toBe("plant/gw2/cmd/deploy");
  const timesOf = async (name) =>
    (await call(name, "audit")).result
      .filter(({ operation }) => operation === "deploy")
      .map(({ time }) => Date.parse(time));
  expect((await timesOf("gw3"))[0]).toBeGreaterThan((await timesOf("gw2"))[1]);
  expect((await timesOf("gw1"))[0]).toBeGreaterThan((await timesOf("gw5"))[1]);
  const listed = (await call("gw1", "fleet")).result.map(({ config }) => config);
  expect(new Set(listed).size).toBe(1);
  expect(listed[0]).not.toBe(first);
  expect(readFileSync(boxes.gw3.home.env, "utf8")).toBe("BOX=gw3\n");
  expect(existsSync(join(boxes.gw3.home.folder, "skills/x"))).toBe(false);
  expect((await call("gw3", "status")).result).toMatchObject({
    manual: [{ point: "blower" }],
    config: { changed: false },
  });
  expect((await call("gw3", "read", { points: ["ceiling"] })).result[0].value).toBe(7);
  expect(outcomes(await deploy("gw2,gw3", renamed(), files))).toEqual({ gw2: "unchanged", gw3: "unchanged" });

  expect((await rollback("all")).exit).toBe(0);
  expect(await hashes()).toEqual(NAMES.map(() => first));
  expect(existsSync(join(boxes.gw3.home.folder, "rules/cold.yaml"))).toBe(false);
  expect((await call("gw3", "status")).result.manual).toMatchObject([{ point: "fan" }]);
  expect((await call("gw3", "read", { points: ["limit"] })).result[0].value).toBe(7);
  expect(outcomes(await rollback("gw2"))).toEqual({ gw2: "not_found" });
});

test("a bundle that the first box refuses reaches no other, and changes nothing", async () => {
  const before = await hashes();
  const failing = "tests:\n  quiet:\n    steps:\n      - set: { temp: 35 }\n      - expect: not active(hot)\n";
  const withoutFan = site();
  delete withoutFan.devices.own.points.fan;
  const cases = [
    [{ ...site(), alarms: { hot: { point: "nowhere", above: 1 } } }, {}, "invalid_config", /nowhere/],
    [site({ above: 30 }), { "tests/hot.yaml": failing }, "tests_failed", /"quiet" \(hot.yaml:5\)/],
    [site({ mqtt: { topic: "plant/gw1" } }), {}, "invalid_config", /mqtt.topic/],
    [site({ mqtt: { deploy_keys: [] } }), {}, "invalid_config", /deploy_keys/],
    [withoutFan, {}, "invalid_config", /fan/],
    [
      site({ own: { limit: { initial: 5, write: { min: 0, max: 6 } } } }),
      {},
      "invalid_config",
      /present value of limit/,
    ],
  ];
  for (const [config, files, code, message] of cases) {
    const refused = await deploy("gw3,gw4", config, files);
    expect(refused.result[0].error).toEqual({ code, message: expect.stringMatching(message) });
    expect(refused.result[1].error.code).toBe("cancelled");
    expect(refused.exit).toBe(1);
  }
  expect(await hashes()).toEqual(before);
  expect((await call("gw3", "status")).result.config.changed).toBe(false);
});

test("a password that is written out, and a bundle that is too large, never leave", async () => {
  const { error } = await deploy("gw2", site({ mqtt: { username: "gw", password: "hunter2" } }));
  expect(error.message).toContain("mqtt_password");
  expect(error.message).not.toContain("hunter2");
  const hook = { type: "webhook", url: variable("HOOK"), headers: { Authorization: "Bearer hunter2" } };
  expect((await deploy("gw2", { ...site(), notifiers: { hook } })).error.message).toContain("headers_authorization");
  const noise = { "rules/noise.yaml": `# ${randomBytes(200_000).toHex()}` };
  expect((await deploy("gw2", site(), noise)).error.code).toBe("too_large");
});

test.each([
  ["a device", (port) => site({ port }), /plc/],
  ["its broker", (port) => site({ url: `mqtt://127.0.0.1:${port}` }), /broker was lost/],
])("a box that loses %s goes back by itself", async (_, configOn, cause) => {
  const before = await hashes();
  const undone = await deploy("gw2,gw4", configOn(await freePort()));
  expect(outcomes(undone)).toEqual({ gw2: "went_back", gw4: "cancelled" });
  expect(undone.result[0].result.message).toMatch(cause);
  expect(await hashes()).toEqual(before);
  const { alarms, config } = (await call("gw2", "status")).result;
  expect(alarms).toContainEqual(expect.objectContaining({ name: "config:deploy", active: true }));
  expect(config.changed).toBe(false);
  expect((await boxes.gw2.json("doctor")).result.checks).toContainEqual(
    expect.objectContaining({ check: "deploy", status: "warn" }),
  );
  await online(5);
});

test("going back makes safe an output that only the new config drove, and leaves nothing to roll back", async () => {
  const config = site({ url: `mqtt://127.0.0.1:${await freePort()}` });
  config.devices.plc.points.heater = { table: "coil", address: 0, write: { safe: "off" } };
  const deploying = deploy("gw2", { ...config, rules: { heat: { set: "heater", on_when: "temp > 0" } } }, {}, "4s");
  await until(() => plc.get("coil", 0));
  expect(outcomes(await deploying)).toEqual({ gw2: "went_back" });
  expect(Number(await plc.get("coil", 0))).toBe(0);
  await online(5);
  expect(outcomes(await rollback("gw2"))).toEqual({ gw2: "not_found" });
});

test("an MQTT device that says nothing more counts as lost", async () => {
  const withSensor = (topic) => {
    const config = site();
    config.devices.sensor = { driver: "mqtt", points: { level: { topic } } };
    return config;
  };
  expect(outcomes(await deploy("gw4", withSensor("tank")))).toEqual({ gw4: "done" });
  await until(
    async () =>
      (await broker.publish("tank", "5")) ?? (await call("gw4", "read", { points: ["level"] })).result[0].value,
  );
  expect(outcomes(await deploy("gw4", withSensor("typo")))).toEqual({ gw4: "went_back" });
  await deploy("gw4", site());
});

test("a box that dies in the middle starts on the config from before, and no other gets the new one", async () => {
  const before = await hashes();
  const deploying = deploy(
    "gw3,gw4",
    renamed(),
    { "rules/cold.yaml": "alarms: { cold: { point: temp, below: 1 } }" },
    "10m",
  );
  await until(async () => (await call("gw3", "deployment")).result.last?.state === "watching");
  await boxes.gw3.running[Symbol.asyncDispose]();
  await start("gw3");
  expect(outcomes(await deploying)).toEqual({ gw3: "went_back", gw4: "cancelled" });
  expect(await hashes()).toEqual(before);
  expect((await call("gw3", "status")).result).toMatchObject({ manual: [{ point: "fan" }], stop: null });
  expect((await call("gw3", "read", { points: ["limit"] })).result[0].value).toBe(7);
});

test("an order that is unsigned, signed by a stranger, changed, replayed or for another box is refused", async () => {
  const stranger = await operatorOf(broker, "plant/gw4");
  const own = readPrivateKey(readFileSync(key.path, "utf8"));
  const orderWith = async (files, box = "gw4") => ({
    box,
    ticket: (await stranger.send("deployment")).result.ticket,
    bundle: { packed: pack({ "config.yaml": JSON.stringify(site({ above: 41 })), ...files }), watch_ms: 1 },
  });
  const codeOf = async (signed, command = "deploy") => (await stranger.send(command, signed)).error?.code;
  const order = await orderWith({});
  const signed = signOrder(order, own);
  expect(await codeOf({ order: signed.order })).toBe("unauthorized");
  expect(await codeOf({}, "rollback")).toBe("unauthorized");
  expect(await codeOf(signOrder(order, generateKeyPairSync("ed25519").privateKey))).toBe("unauthorized");
  expect(await codeOf({ ...signed, order: signed.order.replace('"watch_ms":1', '"watch_ms":2') })).toBe("unauthorized");
  expect(await codeOf(signOrder({ ...order, box: "gw5" }, own))).toBe("expired");
  expect(await codeOf(signed)).toBeUndefined();
  await until(async () => (await call("gw4", "deployment")).result.last.state === "done");
  await rollback("gw4");
  expect(await codeOf(signed)).toBe("expired");
  for (const file of [".env", "skills/x/tools.ts", "rules/../../x.yaml"])
    expect(await codeOf(signOrder(await orderWith({ [file]: "x" }), own))).toBe("invalid_arguments");
  const unused = signOrder(await orderWith({}), own);
  await boxes.gw4.running[Symbol.asyncDispose]();
  await start("gw4");
  await online(5);
  expect(await codeOf(unused)).toBe("expired");
});

test("a box's own rule is kept, its waiting edit is saved, and a file that a deploy brought goes with the next", async () => {
  const { folder, config } = boxes.gw5.home;
  await Bun.write(join(folder, "rules/own.yaml"), "alarms: { own: { point: temp, below: 2 } }");
  await call("gw5", "reload");
  writeFileSync(config, "half an edit");
  const first = await deploy("gw5", site(), { "rules/cold.yaml": "alarms: { cold: { point: temp, below: 1 } }" });
  expect(first.result[0].result.kept).toEqual(["rules/own.yaml"]);
  expect(readFileSync(`${config}.previous`, "utf8")).toBe("half an edit");
  await deploy("gw5", site());
  expect((await call("gw5", "alarms")).result.map(({ name }) => name)).toEqual(["hot", "own"]);
});

test("a box that is offline is reported with its last config, and the others go ahead", async () => {
  const [, before] = await hashes();
  await boxes.gw2.running[Symbol.asyncDispose]();
  await online(4);
  const some = await deploy("gw2,gw3,gw4", site({ above: 45 }));
  expect(outcomes(some)).toEqual({ gw2: "peer_unavailable", gw3: "done", gw4: "done" });
  expect(some.exit).toBe(1);
  expect((await call("gw1", "fleet")).result[1]).toMatchObject({ box: "gw2", online: false, config: before });
});
