import { expect, test } from "bun:test";
import { systemClock } from "../../../src/base/clock.ts";
import { atOnce } from "../../../src/base/slices.ts";
import { availabilityIn, readPayload } from "../../../src/drivers/mqtt/payload.ts";
import { configOf, tempHome } from "../../support/home.ts";
import { startBroker } from "../../support/mosquitto.ts";
import { siteOn } from "../../support/site.ts";
import { until } from "../../support/waiting.ts";

const payloadOf = (text) => atOnce(readPayload(text, true));

const PLUG = {
  driver: "mqtt",
  topic: "tele/plug/SENSOR",
  availability: "tele/plug/LWT",
  timeout: "300ms",
  points: {
    power: { path: "ENERGY.Power", unit: "W" },
    relay: { topic: "stat/plug/POWER", type: "boolean", command_topic: "cmnd/plug/POWER", write: {} },
  },
};

async function plugSite(more = {}, before = async () => {}, sections = {}) {
  const broker = await startBroker();
  await before(broker);
  const home = tempHome({
    runtime: { memory_limit_mb: 100_000 },
    devices: { plug: { ...PLUG, url: broker.url, ...more } },
    ...sections,
  });
  const site = siteOn(home, { clock: systemClock, serve: true });
  await site.start();
  await until(() => site.logged.includes("mqtt.connected"));
  return Object.assign(site, {
    broker,
    reads: (point, value, quality = "good") =>
      until(async () => {
        const reading = await site.reading(point);
        return reading.value === value && reading.quality === quality && reading;
      }, `${point} = ${value}`),
    async [Symbol.asyncDispose]() {
      await site.runtime.stop("asked");
      await broker[Symbol.asyncDispose]();
      home[Symbol.dispose]();
    },
  });
}

test("messages become readings, which go stale, and go bad with the device or the broker", async () => {
  await using site = await plugSite({ stale_after: "700ms" });
  const { broker } = site;
  const report = (Power) =>
    broker.publish("tele/plug/SENSOR", { ENERGY: { Power } }).then(() => site.reads("power", Power));
  await report(12);
  await site.reads("power", 12, "stale");
  await until(() => site.heard("device.lost").length === 1);
  await report(13);
  await broker.publish("tele/plug/LWT", "Offline");
  await site.reads("power", null, "bad");
  expect((await site.error("write", { point: "relay", value: "on" })).code).toBe("device_unavailable");
  await broker.publish("tele/plug/LWT", "Online");
  await report(14);
  await broker.stop();
  expect((await site.reads("power", null, "bad")).error).toContain("Can't reach the broker");
});

test.each([
  [false, null, "bad"],
  [true, 5, "good"],
])("with trust_retained: %p, a retained value reads as %p", async (trust_retained, value, quality) => {
  await using site = await plugSite({ trust_retained }, (broker) =>
    broker.publish("tele/plug/SENSOR", { ENERGY: { Power: 5 } }, "-r"),
  );
  expect(await site.reads("power", value, quality)).toMatchObject({ value });
  await site.broker.publish("tele/plug/SENSOR", { ENERGY: { Power: 6 } }, "-r");
  await site.reads("power", 6);
});

test("a write is done only once the device tells the new state", async () => {
  await using site = await plugSite({ timeout: "1500ms", request: { topic: "cmnd/plug/STATE" } });
  const heard = await site.broker.subscribe("cmnd/plug/#");
  const write = async (value, answer) => {
    const count = heard.on("cmnd/plug/POWER").length;
    const reply = site.call("write", { point: "relay", value });
    await until(() => heard.on("cmnd/plug/POWER").length > count);
    if (answer) await site.broker.publish("stat/plug/POWER", answer);
    return reply.then(({ result, error }) => result?.status ?? error.code);
  };
  expect([await write("on", "ON"), await write("off", "ON"), await write("on")]).toEqual([
    "done",
    "not_verified",
    "unknown",
  ]);
  expect(heard.on("cmnd/plug/POWER").map(({ text }) => text)).toEqual(["ON", "OFF", "ON"]);
  await heard.sees("cmnd/plug/STATE");
  expect(await site.broker.retained("cmnd/#")).toEqual({});
});

async function memberOf(point) {
  const { drivers } = configOf({
    mqtt: { url: "mqtt://127.0.0.1:1" },
    devices: { d: { driver: "mqtt", topic: "t", points: { p: point } } },
  });
  const [device] = await drivers[0].open(undefined, { clock: systemClock }, {});
  return device.config.points[0];
}

const CONTACT = { path: "contact", on_value: false, off_value: true };
test.each([
  [{}, " 21.5\n", 21.5],
  [{}, "", "bad"],
  [{}, "nan", "bad"],
  [{}, "1e999", "bad"],
  [{ scale: 0.1, offset: -1 }, "305", 29.5],
  [{ path: "a.b[1]" }, '{"a":{"b":[1,"2"]}}', 2],
  [{ path: ["switch:0", "a.b"] }, '{"switch:0":{"a.b":3}}', 3],
  [{ path: "a" }, '{"b":1}', undefined],
  [{ path: "constructor" }, "{}", undefined],
  [{ path: "a" }, '{"a":null}', "bad"],
  [{ path: "a.b" }, '{"a":null}', "bad"],
  [{ path: "a" }, '{"a":true}', "bad"],
  [{ path: "a" }, '{"a":[1]}', "bad"],
  [{ path: "a" }, '{"a":1', "bad"],
  [{ type: "boolean" }, "ON", true],
  [{ type: "boolean" }, "TOGGLE", "bad"],
  [CONTACT, '{"contact":true}', false],
  [CONTACT, '{"contact":1}', "bad"],
  [{ path: "output", on_value: "on", off_value: "off" }, '{"output":true}', true],
  [{ states: ["open", "closed"] }, '"OPEN"', "open"],
  [{ type: "text" }, "a\x1b[2J", "bad"],
  [{ path: "tank" }, '{"air":nan,"tank":62.5}', 62.5],
  [{ path: "air" }, '{"air":nan,"tank":62.5}', "bad"],
  [{ path: "tank" }, '{"air":-Infinity,"id":007,"on":True,"tank":62.5,}', 62.5],
  [{ path: "tank" }, '{"air":,"tank":62.5}\0"old":1}', 62.5],
  [{ path: "note", type: "text" }, '{"note":"a:nan,","air":nan}', "a:nan,"],
  [{ path: "version", type: "text" }, '{"version":1.10}', "1.10"],
  [{}, "21.5\0\0", 21.5],
  [{}, "\x02 021.50\r\n\x03", 21.5],
  [{}, "\0\x35", "bad"],
  [{}, "\0\0\0\x37", "bad"],
  [{}, "\ufffd8\0\0", "bad"],
  [{}, "5\0\x12\x01", "bad"],
  [{}, "21.5\ufffd\ufffd\ufffd", 21.5],
  [{ path: "tank" }, "{'air':nan,'tank':62.5,'on':True}", 62.5],
  ...['"air":1,', "", '"air":21,5', '"air":no data', '"t":12:30:05', '"p":"C:\\dir"'].map((slip) => [
    { path: "tank" },
    `{${slip},"tank":62.5}`,
    62.5,
  ]),
  [{ path: "a[2]" }, '{"a":[1,,3,4]}', "bad"],
  [{}, "21,5", 21.5],
  [{}, "1,200", "bad"],
  [{ unit: "°C" }, "21.5 °C", 21.5],
  [{ path: "a" }, '{"a":4.199999809265137}', 4.2],
  [{ type: "text" }, "idle  \r\n\0", "idle"],
  [{ path: "a", states: ["open", "closed"] }, '{"a":"open\\u0000\\u0000"}', "open"],
  [{ type: "boolean" }, "1.0", true],
  [{ type: "boolean" }, "0.00", false],
  [{ type: "boolean" }, "0.5", "bad"],
  [{ on_value: 2, off_value: 1 }, "2.0", true],
  [{ path: "16.7.0" }, '{"16.7.0":350}', 350],
  [{ path: "SML.16.7.0" }, '{"SML":{"16.7.0":350}}', 350],
  [{ path: "$['probe-2'].watts" }, '{"probe-2":{"watts":4}}', 4],
  [{ path: '{{ value_json["a b"][0] }}' }, '{"a b":[4]}', 4],
  [{ path: "/a/0" }, '{"a":[4]}', 4],
])("%j reads %j as %p", async (point, text, expected) => {
  const value = (await memberOf(point)).decode(payloadOf(text));
  expect(typeof value === "object" ? "bad" : value).toBe(expected);
});

test.each([
  [{ type: "boolean", command_payload: { state: "{{value}}" } }, true, '{"state":"ON"}'],
  [{ scale: 0.5, command_payload: { brightness: "{{ value }}" } }, 60, '{"brightness":120}'],
  [{ type: "text", command_payload: '{"t":"{{value}}"}' }, 'a","x":"$&', '{"t":"a\\",\\"x\\":\\"$&"}'],
  [{ on_value: 1, off_value: 0 }, false, "0"],
  [{ scale: 100 / 254 }, 33, "84"],
  [{ scale: 6.25, unit: "%" }, 33, "5"],
  [{ scale: 0.1 }, 21.5, "215"],
  [{}, 21.5, "21.5"],
])("%j sends %p as %s", async (point, value, payload) => {
  expect((await memberOf({ ...point, command_topic: "c", write: {} })).command.payload(value)).toBe(payload);
});

test("a payload's block keeps its numbers as they were typed", async () => {
  const point =
    '{ command_topic: c, write: {}, command_payload: { code: 004711, ver: 1.10, n: [0x10], v: "{{value}}" } }';
  const { drivers } = configOf(
    `devices: { d: { driver: mqtt, url: "mqtt://127.0.0.1:1", topic: t, points: { p: ${point} } } }`,
  );
  const [device] = await drivers[0].open(undefined, { clock: systemClock }, {});
  expect(device.config.points[0].command.payload(5)).toBe('{"code":"004711","ver":1.10,"n":[16],"v":5}');
});

test.each([
  [{ write: {} }, "command_topic is missing"],
  [{ command_topic: "c" }, "write is missing"],
  [{ command_topic: "t", write: {} }, "would confirm itself"],
  [{ command_topic: "c", command_payload: "ON", write: {} }, "needs {{value}}"],
  [{ topic: "a/+" }, "no + or #"],
  [{ path: "$..power" }, "no wildcard or filter"],
  [{ path: "sensors[*].power" }, "no wildcard or filter"],
  [{ path: "sensors[?(@.id==1)].power" }, "no wildcard or filter"],
  [{ on_value: 1 }, "give both or neither"],
])("%j is refused", async (point, message) => {
  await expect(memberOf(point)).rejects.toThrow(message);
});

test("a dead device's retained value is never good, even if trusted", async () => {
  const before = async (broker) => {
    await broker.publish("tele/plug/SENSOR", { ENERGY: { Power: 5 } }, "-r");
    await broker.publish("tele/plug/LWT", "Offline", "-r");
  };
  await using site = await plugSite({ trust_retained: true }, before);
  const seen = await site.get("history", { point: "power" });
  expect((await site.reading("power")).quality).toBe("bad");
  expect(seen).toEqual([]);
});

test("a message past the bound makes a text bad, not empty", async () => {
  await using site = await plugSite({ points: { note: { type: "text" } } });
  await site.broker.publish("tele/plug/SENSOR", "hello");
  await site.reads("note", "hello");
  await site.broker.publish("tele/plug/SENSOR", "x".repeat(300_000));
  expect((await site.reads("note", null, "bad")).error).toBe("Its message is too long.");
});

test.each([
  ["connection lost", "offline"],
  ['{"alive":false}', "offline"],
  ['{"state":"Not Connected"}', "offline"],
  ["0", "offline"],
  ["-1", undefined],
  ['{"online":true,"status":0}', "online"],
  ['{"state":"online","status":"not charging"}', "online"],
  ['{"online":true,"state":"OFF"}', "online"],
  ["Online\0", "online"],
  ["tschüss", undefined],
])("the will %j means %p", (text, meaning) => {
  expect(availabilityIn(payloadOf(text))).toBe(meaning);
});

test("a will in unknown words makes the values bad, and says so", async () => {
  await using site = await plugSite();
  await site.broker.publish("tele/plug/SENSOR", { ENERGY: { Power: 5 } });
  await site.reads("power", 5);
  await site.broker.publish("tele/plug/LWT", "tschüss");
  expect((await site.reads("power", null, "bad")).error).toContain("isn't known to mean online");
});

const SAFE_RELAY = { points: { ...PLUG.points, relay: { ...PLUG.points.relay, write: { safe: "off" } } } };

test("a retained offline yields to live values", async () => {
  await using site = await plugSite({}, (broker) => broker.publish("tele/plug/LWT", "Offline", "-r"));
  await site.broker.publish("tele/plug/SENSOR", { ENERGY: { Power: 5 } });
  await site.reads("power", 5);
  expect((await site.get("status")).devices[0].online).toBe(true);
});

test("the stop is sent to a device that is said to be offline", async () => {
  await using site = await plugSite(SAFE_RELAY, (broker) => broker.publish("tele/plug/LWT", "Offline", "-r"));
  const heard = await site.broker.subscribe("cmnd/plug/#");
  await until(async () => (await site.reading("power")).error?.includes("offline"));
  await site.call("estop");
  expect((await heard.sees("cmnd/plug/POWER")).text).toBe("OFF");
});

test("a point whose path no message has says what they do have", async () => {
  await using site = await plugSite();
  await site.broker.publish("tele/plug/SENSOR", { Energy: { Power: 5 } });
  await until(async () => /none has had ENERGY.Power. The last had Energy/.test((await site.reading("power")).error));
});

test.each([
  [84, "done"],
  [83, "not_verified"],
])("a dimmer of 254 steps that is set to 33 %% and answers %d is %s", async (answer, outcome) => {
  const level = { topic: "lamp", scale: 100 / 254, unit: "%", command_topic: "lamp/set", write: { min: 0, max: 100 } };
  await using site = await plugSite({ timeout: "1500ms", points: { level } });
  const heard = await site.broker.subscribe("lamp/set");
  const reply = site.call("write", { point: "level", value: 33 });
  expect((await heard.sees("lamp/set")).text).toBe("84");
  await site.broker.publish("lamp", String(answer));
  const { result, error } = await reply;
  expect(result?.status ?? error.code).toBe(outcome);
});

test("a leak sensor's first word after a start fires its rule, and the same word after the next start doesn't", async () => {
  const leak = { topic: "leak", states: ["dry", "wet"] };
  const rules = { shut: { trigger: { when: 'leak == "wet"' }, steps: [{ log: "Shut" }] } };
  await using site = await plugSite({ timeout: "8s", points: { leak } }, undefined, { rules });
  const runsAfter = async (...words) => {
    for (const word of words) await site.broker.publish("leak", word).then(() => site.reads("leak", word));
    return (await site.get("log-list")).filter(({ text }) => text === "Shut").length;
  };
  const restart = async () => {
    site.logged = "";
    await site.restart();
    await until(() => site.logged.includes("mqtt.connected"));
  };
  await runsAfter("wet");
  await until(async () => (await runsAfter()) === 1);
  await restart();
  expect(await runsAfter("wet", "dry")).toBe(1);
  await restart();
  await runsAfter("wet");
  await until(async () => (await runsAfter()) === 2);
});

test("a rule on `report` runs for each message, though the value repeats", async () => {
  const points = { action: { path: "action", type: "text" } };
  const rules = { press: { trigger: { report: "action" }, steps: [{ log: "{{action}}" }] } };
  await using site = await plugSite({ points }, undefined, { rules });
  for (const action of ["single", "single", "double"]) await site.broker.publish("tele/plug/SENSOR", { action });
  const notes = async () => (await site.get("log-list")).map(({ text }) => text);
  await until(async () => (await notes()).includes("double"));
  expect((await notes()).sort()).toEqual(["double", "single", "single"]);
});
