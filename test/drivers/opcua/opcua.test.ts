import { expect, test } from "bun:test";
import { X509Certificate } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { configOf } from "../../support/home.ts";
import { runnable } from "../../support/running.ts";
import { until } from "../../support/waiting.ts";
import { node, startServer } from "./server.ts";

const siteOn = ({ url }, points, keys = { security: "none" }) => ({
  devices: { line: { driver: "opcua", url, poll: "200ms", timeout: "20s", points, ...keys } },
});
const diagnosis = async (box) =>
  JSON.stringify((await box.json("doctor")).result.checks.filter(({ check }) => check === "device"));

test("every scalar type is written as the node's own, and what doesn't fit is refused unsent", async () => {
  const numbers = {
    SByte: -128,
    Byte: 255,
    Int16: -32768,
    UInt16: 65535,
    Int32: -(2 ** 31),
    UInt32: 2 ** 32 - 1,
    Double: 0.1,
  };
  const wide = { Int64: "-9223372036854775807", UInt64: "18446744073709551615" };
  const texts = {
    String: "Grüße",
    LocalizedText: "Batch 7",
    ByteString: "00ff",
    Guid: "0a1b2c3d-0000-4000-8000-00000000000f",
  };
  const all = { ...numbers, ...wide, ...texts, Boolean: true, Float: 4.2, DateTime: "2027-03-01T14:00:00.000Z" };
  const typeOf = (name) => (name in texts || name === "DateTime" ? "text" : name === "Boolean" ? "boolean" : "number");
  const points = Object.fromEntries(
    Object.keys(all).map((name) => [name, node(name, { type: typeOf(name), write: {} })]),
  );
  await using server = await startServer();
  await using box = runnable(
    siteOn(server, { ...points, tenths: node("Int16", { scale: 0.1, write: {} }), door: node("Door", { write: {} }) }),
  );
  await box.start();
  const held = { ...all, Float: Math.fround(4.2), DateTime: "2027-03-01 14:00:00+00:00" };
  for (const [name, value] of Object.entries(all)) {
    expect(`${name} ${await box.write(name, value)}`).toBe(`${name} done`);
    expect(await server.ask(name)).toEqual([name, held[name]]);
  }
  await box.readingsOnce((readings) => Bun.deepMatch(all, readings));
  for (const [name, value] of [
    ["Byte", 256],
    ["UInt16", -1],
    ["Int64", "9223372036854775808"],
    ["Guid", "x"],
    ["tenths", 4000],
  ])
    expect(`${name} ${await box.write(name, value)}`).toBe(`${name} out_of_range`);
  expect(await server.ask("Byte")).toEqual(["Byte", 255]);
  expect(await box.write("tenths", 12.34)).toBe("done");
  expect(await server.ask("Int16")).toEqual(["Int16", 123]);
  expect(await box.write("door", 1)).toBe("device_error");
});

test("a status that isn't good, an array and a wrong namespace are bad data, and a good status heals", async () => {
  await using server = await startServer();
  const points = {
    speed: node("Speed"),
    list: node("List"),
    text: node("String"),
    other: { node: "nsu=urn:none;i=1" },
  };
  await using box = runnable(siteOn(server, points));
  await box.start();
  expect(await box.readingsOnce(({ speed }) => speed === 12.5)).toMatchObject({
    list: expect.stringContaining("no single number"),
    text: expect.stringContaining("type: text"),
    other: expect.stringContaining("urn:none"),
  });
  for (const status of ["BadSensorFailure", "UncertainLastUsableValue"]) {
    await server.ask("Speed", 3.0, status);
    await box.readingsOnce(({ speed }) => String(speed).includes(status));
  }
  await server.ask("Speed", 4.5, "GoodLocalOverride");
  await box.readingsOnce(({ speed }) => speed === 4.5);
});

test("changes come with no poll, also after the server has restarted with other indexes or lost the subscription", async () => {
  await using server = await startServer();
  await using box = runnable(
    siteOn(server, { speed: node("Speed", { write: {} }) }, { security: "none", poll: "1d", timeout: "2s" }),
  );
  await box.start();
  const follows = async (value) => {
    await server.ask("Speed", value);
    await box.readingsOnce(({ speed }) => speed === value);
  };
  await follows(0.5);
  await box.write("speed", 9);
  await follows(1.5);
  await server.stop();
  await box.readingsOnce(({ speed }) => typeof speed === "string");
  await server.start({ other_namespaces: 3 });
  await follows(2.5);
  await follows(3.5);
  await server.ask("forget subscriptions");
  await follows(4.5);
  await box.stop();
  await until(async () => (await server.ask("sessions")) === 0);
});

test("a certificate counts only once it is trusted, and no longer when it has changed; a login is checked", async () => {
  await using server = await startServer({ secure: true, login: ["ada", "lovelace"] });
  const siteWith = (password) => siteOn(server, { speed: node("Speed") }, { username: "ada", password });
  await using box = runnable(siteWith("wrong-word"));
  expect(await diagnosis(box)).toContain("isn't trusted yet");
  expect((await box.json("trust", "line", "--fingerprint", "00")).error.code).toBe("denied");
  const shown = new X509Certificate(readFileSync(`${server.certificate("first")}.der`)).fingerprint256;
  expect((await box.run("trust", "line")).stdout).toContain(shown);
  expect(await diagnosis(box)).toContain("refuses the login");
  box.configure(siteWith("lovelace"));
  expect((await box.run("scan", "line")).stdout).toContain("line_speed");
  await box.start();
  await box.readingsOnce(({ speed }) => speed === 12.5);

  await server.stop();
  await server.start({ certificate: server.certificate("second") });
  await box.readingsOnce(({ speed }) => String(speed).includes("has CHANGED"));
  expect((await box.json("trust", "line")).error.code).toBe("denied");
  expect((await box.json("trust", "line", "--yes")).result.changed).toBe(true);
  await box.readingsOnce(({ speed }) => speed === 12.5);
  expect(readdirSync(`${box.home.folder}/certificates`)).toHaveLength(3);
  expect(
    box
      .log()
      .split("\n")
      .filter((line) => line && !line.startsWith("{")),
  ).toEqual([]);
});

test.each([
  ["no security", {}, "None None"],
  ["only a withdrawn policy", { secure: true, policy: "Basic256_SignAndEncrypt" }, "Basic256"],
])("by default a server with %s isn't used", async (_, settings, offered) => {
  await using server = await startServer(settings);
  await using box = runnable(siteOn(server, { speed: node("Speed") }, {}));
  expect(await diagnosis(box)).toMatch(new RegExp(`offers no security: sign_and_encrypt.*${offered}`));
});

test("scan gives a config that runs, with names, units and states, in which the server's text stays text", async () => {
  await using server = await startServer();
  await using box = runnable();
  const { stdout } = await box.run("scan", server.url);
  expect(configOf(stdout).points.find(({ name }) => name === "line_speed")).toMatchObject({
    unit: "m/min",
  });
  await Bun.write(box.home.config, stdout);
  const values = Object.fromEntries((await box.json("read")).result.map(({ name, value }) => [name, value]));
  expect(values).toMatchObject({ line_speed: 12.5, line_mode: "Run $ {HOME}", line_door: false, line_string: "" });
  expect(Object.values(values)).not.toContain(null);
});
