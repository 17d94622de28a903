import { expect, test } from "bun:test";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findDaemon } from "../../src/channels/control/client.ts";
import { tool } from "../support/mosquitto.ts";
import { mqttSite, TOPIC } from "../support/mqtt-site.ts";
import { until } from "../support/waiting.ts";

const degraded = async ({ box }) => (await box.json("status")).result.degraded.join("\n");

test("state is retained, follows the plant, comes back after a broker's restart, and ends with the will", async () => {
  await using site = await mqttSite();
  const { broker, device, operator } = site;
  device.input.set(1, 450);
  await operator.sees("alarms/rack3_hot", ({ json }) => json.active);
  await operator.send("ack", { alarm: "rack3_hot" });
  device.input.set(1, 0x8000);
  await operator.sees("alarms/rack3_hot", ({ json }) => json.quality === "bad");
  await broker.stop("SIGKILL");
  await until(async () => (await degraded(site)).includes("Can't reach the broker"));
  device.input.set(0, 250);
  await broker.start();
  const retained = await until(async () => {
    const now = await broker.retained(`${TOPIC}/#`);
    return now[`${TOPIC}/status`] === "online" && now;
  });
  expect(retained[`${TOPIC}/points/rack1_inlet_temp`]).toEqual({
    value: 25,
    unit: "°C",
    quality: "good",
    time: expect.any(String),
  });
  expect(retained[`${TOPIC}/points/rack3_temp`]).toMatchObject({ value: null, quality: "bad" });
  const [{ suppressed: _, condition: __, limit, runbook, ...alarm }] = (await site.box.json("alarms")).result;
  expect({ limit, runbook }).toEqual({ limit: { kind: "above", value: 40 }, runbook: null });
  expect(retained[`${TOPIC}/alarms/rack3_hot`]).toEqual(alarm);
  expect(retained[`${TOPIC}/stop`]).toEqual({ engaged: false });
  const manual = readFileSync(join(import.meta.dir, "../../docs/mqtt.md"), "utf8");
  const documented = [...manual.matchAll(/^\| `([\w/]+)` +\| (?:in|out)/gm)].map(([, leaf]) =>
    leaf.replace(/[A-Z]+/, "[^/]+"),
  );
  const topics = [...Object.keys(retained), ...operator.all.map(({ topic }) => topic)];
  expect(topics.filter((topic) => !new RegExp(`^${TOPIC}/(?:${documented.join("|")})$`).test(topic))).toEqual([]);
  await site.end("SIGKILL");
  await until(async () => (await broker.retained(`${TOPIC}/status`))[`${TOPIC}/status`] === "offline");
});

test("an outage with 1,000 events and a kill -9 in it loses none, keeps their order, and marks repeats", async () => {
  await using site = await mqttSite({
    broker: { settings: "persistence true\npersistence_location FOLDER/\nmax_queued_messages 0" },
  });
  const lasting = ["-c", "-i", "historian", "-x", "600"];
  (await site.broker.subscribe(`${TOPIC}/events`, ...lasting)).stop();
  await site.broker.stop();
  const toggle = async (from, to) => {
    const session = await findDaemon(site.box.home);
    for (let count = from; count < to; count++) await session.call("manual", { point: "pump" });
  };
  await toggle(0, 500);
  await site.end("SIGKILL");
  await site.start();
  await toggle(500, 1000);
  await site.broker.start();
  const heard = await site.broker.subscribe(`${TOPIC}/events`, ...lasting);
  await until(() => heard.all.length >= 100);
  await site.end("SIGKILL");
  await site.start();
  const seqs = () => [...new Set(heard.all.map(({ json }) => json.seq))];
  await until(() => seqs().length >= 1000);
  expect(seqs()).toEqual(Array.from({ length: 1000 }, (_, at) => at + 1));
  expect(new Set(heard.all.map(({ text }) => text)).size).toBe(1000);
});

test("Home Assistant gets entities with classes and limits, again when it restarts, and loses what the config does", async () => {
  const points = {
    energy: { table: "input", address: 0, unit: "kWh" },
    kick: { table: "coil", address: 0, write: { pulse: "1s" } },
  };
  await using site = await mqttSite({ mqtt: { home_assistant: true }, points });
  const heard = await site.broker.subscribe("homeassistant/device/+/config");
  const { topic, json: config } = await until(() => heard.all[0]);
  expect(topic).toMatch(/^homeassistant\/device\/[\w-]+\/config$/);
  expect(config.cmps).toMatchObject({
    sensor_point_rack3_temp: {
      p: "sensor",
      name: "Rack 3 temperature",
      device_class: "temperature",
      unit_of_measurement: "°C",
    },
    sensor_point_energy: { device_class: "energy", state_class: "total_increasing" },
    number_point_rack3_fan: { p: "number", min: 0, max: 100, step: 1, command_topic: `${TOPIC}/points/rack3_fan/set` },
    sensor_point_door: { device_class: "enum", options: ["locked", "unlocked"] },
    switch_point_pump: { p: "switch" },
    button_point_kick: { p: "button", payload_press: "ON" },
    binary_sensor_alarm_rack3_hot: { device_class: "problem" },
    binary_sensor_stop: { state_topic: `${TOPIC}/stop` },
    button_stop: { command_topic: `${TOPIC}/cmd/estop` },
  });
  const count = heard.all.length;
  await site.broker.publish("homeassistant/status", "online");
  await until(() => heard.all.length > count);

  await site.end();
  site.edit(undefined, { points: {}, alarms: {} });
  await site.start();
  await heard.sees(topic, ({ json }) => Bun.deepEquals(json.cmps.sensor_point_energy, { p: "sensor" }));
  await until(
    async () => !Object.keys(await site.broker.retained("#")).some((name) => /energy|kick|rack3_hot/.test(name)),
  );
  expect(Object.keys((await site.broker.retained(topic))[topic].cmps)).toHaveLength(8);
  site.edit({}, { points: {}, alarms: {} });
  await site.box.json("reload");
  await heard.sees(topic, ({ text }) => text === "");
});

async function certificates(folder) {
  const openssl = (...words) => Bun.$`${tool("openssl")} ${words}`.cwd(folder).quiet();
  const key = ["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "2"];
  const make = (name, ...more) =>
    openssl(...key, "-subj", `/CN=${name}`, "-keyout", `${name}.key`, "-out", `${name}.crt`, ...more);
  const signed = ["-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "basicConstraints=CA:FALSE"];
  await make("ca");
  await make("stranger");
  await make("server", ...signed, "-addext", "subjectAltName=IP:127.0.0.1");
  await make("gw1", ...signed);
  const files = ["cafile ca.crt", "certfile server.crt", "keyfile server.key"].map((line) =>
    line.replace(" ", ` ${folder}/`),
  );
  return [...files, "require_certificate true", "use_identity_as_username true"].join("\n");
}

test("mutual TLS works, and neither a stranger's broker nor a missing certificate does", async () => {
  const tls =
    ({ ca = "ca", own = "gw1", host = "127.0.0.1" }) =>
    ({ folder, guardedPort }) => ({
      url: `mqtts://${host}:${guardedPort}`,
      ca: join(folder, `${ca}.crt`),
      ...(own && { cert: join(folder, `${own}.crt`), key: join(folder, `${own}.key`) }),
    });
  await using site = await mqttSite({ broker: { guarded: certificates }, mqtt: tls({}) });
  await site.operator.online();
  expect((await site.operator.send("status")).result.mqtt.connected).toBe(true);
  for (const [wrong, cause] of [
    [{ ca: "stranger" }, /certificate/],
    [{ host: "localhost" }, /localhost/],
    [{ own: null }, /Can't reach/],
    [{ own: "gone" }, /gone\.(crt|key)/],
  ]) {
    site.edit(tls(wrong));
    await site.box.json("reload");
    await until(
      async () => cause.test(await degraded(site)),
      () => site.daemon.stderr.slice(-600),
    );
    expect((await site.box.json("status")).result.mqtt.connected).toBe(false);
  }
});

test("with a password and the docs' ACL everything works, a dashboard can only look, and a wrong password is told", async () => {
  const [, acl] = /```text\n(user .*?)```/s.exec(readFileSync(join(import.meta.dir, "../../docs/mqtt.md"), "utf8"));
  const guarded = async (folder) => {
    for (const [name, text] of Object.entries({ acl, passwords: "gw1:s3cret-word\noperator:x\ndashboard:x\n" })) {
      writeFileSync(join(folder, name), text);
      chmodSync(join(folder, name), 0o600);
    }
    await Bun.$`${tool("mosquitto_passwd")} -U ${folder}/passwords`;
    return `password_file ${folder}/passwords\nacl_file ${folder}/acl`;
  };
  const login =
    (password) =>
    ({ guardedPort }) => ({ url: `mqtt://127.0.0.1:${guardedPort}`, username: "gw1", password, home_assistant: true });
  await using site = await mqttSite({ broker: { guarded }, mqtt: login("s3cret-word") });
  const as = (user) => ["-p", String(site.broker.guardedPort), "-u", user, "-P", "x"];
  await site.operator.online();
  await site.broker.publish(`${TOPIC}/points/fan1_speed/set`, "1", ...as("dashboard"));
  expect((await site.operator.send("points/fan1_speed/set", "2", ...as("operator"))).result).toMatchObject({
    previous: 40,
    value: 2,
  });
  await until(async () => Object.keys(await site.broker.retained("homeassistant/#")).length === 1);
  expect(await degraded(site)).toBe("");
  site.edit(login("wrong-word"));
  await site.box.json("reload");
  await until(async () => /not authorized/i.test(await degraded(site)));
  expect((await site.box.json("doctor")).result.checks).toContainEqual(
    expect.objectContaining({ check: "broker", status: "fail" }),
  );
  expect(site.daemon.stderr).not.toContain("-word");
});

test("a broker that hangs delays neither an alarm nor the exit", async () => {
  await using site = await mqttSite({ mqtt: { keepalive: "1s" } });
  site.broker.signal("SIGSTOP");
  site.device.input.set(1, 450);
  await until(() => site.device.holding.get(1) === 100);
  await until(async () => (await degraded(site)).includes("Can't reach the broker"));
  site.broker.signal("SIGCONT");
  await site.operator.sees("events", ({ json }) => json.event === "alarm.raised");
  site.broker.signal("SIGSTOP");
  site.daemon.child.kill("SIGTERM");
  expect((await site.daemon.ended()).status).toBe(0);
});
