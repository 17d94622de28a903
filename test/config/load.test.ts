import { describe, expect, test } from "bun:test";
import { STARTER } from "../../src/cli/init/text.ts";
import { findHome } from "../../src/config/home.ts";
import { ollamaAddress } from "../../src/models/config.ts";
import { configOf, RACK3_HOT, roomConfig } from "../support/home.ts";

const SITE = `site: { name: Kühlhaus }
devices:
  plc:
    driver: modbus
    url: tcp://127.0.0.1:5020
    points:
      temp: { register: 30002, type: int16, scale: 0.1, unit: °C }
`;

function problemsOf(...given) {
  try {
    configOf(...given);
  } catch (error) {
    expect(error.code).toBe("invalid_config");
    return error.message.split("\n").map((line) => line.replace(/^.*\/config\.yaml:/, ""));
  }
  return [];
}

describe("a config loads as editors save it", () => {
  const windows = `\uFEFF${SITE.replaceAll("\n", "\r\n")}`;
  test.each([
    ["UTF-8 with a BOM and CRLF", Buffer.from(windows)],
    ["UTF-16 LE", Buffer.from(windows, "utf16le")],
    ["UTF-16 BE", Buffer.from(windows, "utf16le").swap16()],
    ["CR alone", SITE.replaceAll("\n", "\r")],
  ])("%s", (_, bytes) => {
    const { site, points } = configOf(bytes);
    expect(site.name).toBe("Kühlhaus");
    expect(points[0].unit).toBe("°C");
  });

  test("another encoding is refused with its line, not guessed at", () => {
    expect(problemsOf(Buffer.from(`\n${SITE}`, "latin1"))).toEqual([
      "2: This line isn't UTF-8 text. Save the file as UTF-8.",
    ]);
  });

  test.each(["", "# nothing\n", "site:\nmodel:\ndevices:\nalarms:\n"])(
    "an empty config %j has the safe defaults",
    (text) => {
      expect(configOf(text)).toMatchObject({
        agent: { safety_level: "strict", tool_timeout: 10_000, run_timeout: 300_000 },
        models: undefined,
        memoryLimitMb: 128,
      });
    },
  );
});

test("every error comes at once, each with its line and cause", () => {
  const config = `sitee: {}
model: { name: "\${MISSING}", timeout: soon }
devices:
  plc:
    driver: modbus
    url: http://127.0.0.1
    points:
      temp: { table: input, adress: 1 }
      fan: { table: holding, address: 1, unit: "%", write: { min: 0, max: 100, safe: 140 } }
      level: { table: input, address: 2, write: {} }
      fan2: { table: holdings, address: 70000 }
alarms:
  hot:
    point: temp
    above: 40
    severity: severe
    on_raise:
      - { set: fann, to: 1 }
      - { set: fan, to: 101 }
`;
  expect(problemsOf(config)).toEqual([
    '1: The file has an unknown key "sitee". Did you mean "site"?',
    "2: ${MISSING} isn't set. Set it in the environment, or in the home's .env file.",
    "2: model.timeout must be a duration from 50ms to 1h, such as 250ms, 5s or 10m (a bare number is seconds).",
    "6: devices.plc.url must be tcp://HOST:PORT, rtu+tcp://HOST:PORT or rtu:///dev/PORT?baud=9600&parity=none.",
    '8: devices.plc.points.temp has an unknown key "adress". Did you mean "address"?',
    "8: devices.plc.points.temp.address is missing. Give the 0-based address, or register: 40001.",
    "9: devices.plc.points.fan.write.safe can't be written: fan takes 0 to 100 %, not 140.",
    "10: devices.plc.points.level.write doesn't apply to the input table, which is read-only.",
    '11: devices.plc.points.fan2.table must be one of coil, discrete, input, holding, not "holdings".',
    "11: devices.plc.points.fan2.address must be at most 65535, not 70000.",
    '16: alarms.hot.severity must be one of low, medium, high, critical, not "severe".',
    "18: alarms.hot.on_raise.0.set is wrong: There is no point named fann. Did you mean fan?",
    "19: alarms.hot.on_raise.1.to can't be written: fan takes 0 to 100 %, not 101.",
  ]);
});

test.each([
  ["site:\n\tname: a\n", /^2: This line is indented with a tab/],
  ["site: { name: a }\nsite: { name: b }\n", /^2: The key "site" is a duplicate/],
  ["site: *other\n", /^1: A value that begins with \* repeats one/],
  ["site: { name: ${NAME} }\n", /^1: .*put quotes around/],
  ["- a\n", /^1: The file must be a block of keys, not a list/],
  ["site: {}\n---\nsite: {}\n", /^2: .*second document/],
  ["site: { timezone: Mars/Olympus }\n", /^1: site.timezone must be a time zone/],
  ["model: { provider: openai_compatible, name: a }\n", /^1: model.base_url is missing/],
  ["model: { name: a, base_url: 'http://u:hunter2@127.0.0.1' }\n", /^1: model.base_url must be .* no password/],
  ["devices:\n  a: { driver: profinet }\n", /^2: devices.a.driver must be .*modbus/],
])("%j is refused by line", (text, expected) => {
  expect(problemsOf(text)[0]).toMatch(expected);
});

test.each([
  [{ table: "holding", address: 0, write: { interlock: "pump" } }, /interlock needs a safe value/],
  [{ table: "holding", address: 0, write: null }, /write must be a block of keys, not empty/],
  [{ table: "holding", address: 0, write: { min: 5, max: 1 } }, /min must not be above max/],
  [{ table: "holding", address: 0, write: { min: -1 } }, /min lies outside .* 0 to 65535/],
  [{ table: "holding", address: 0, write: { max: 50, auto: [40, 100] } }, /auto must be a range/],
  [{ table: "holding", address: 0, scale: 0 }, /scale must not be 0/],
  [{ table: "holding", address: 0, bit: 16 }, /bit must be 0 to 15/],
  [{ table: "holding", address: 65535, type: "float32" }, /leaves no room/],
  [{ table: "holding", address: 0, states: { 0: "a", 1: "A" } }, /a name of its own/],
  [{ table: "holding", address: 0, states: { low: "a" } }, /must map whole numbers/],
  [{ table: "coil", address: 0, scale: 2 }, /scale doesn't apply/],
  [{ table: "coil", address: 0, write: { max: 1 } }, /max is a limit for numbers/],
  [{ register: 40000 }, /register must count from/],
  [{ register: 40001, address: 0 }, /leave those out/],
])("the point %j is refused", (point, expected) => {
  expect(problemsOf(roomConfig(5020, { points: { point } }))).toEqual([expect.stringMatching(expected)]);
});

test.each([
  [{ below: 10 }, /exactly one of/],
  [{ point: "pump" }, /needs a number/],
  [{ point: "door", above: undefined, deadband: undefined, equals: "ajar" }, /locked or unlocked/],
  [{ on_raise: [{ set: "rack3_temp", to: 1 }] }, /read-only/],
])("the alarm with %j is refused", (change, expected) => {
  const alarms = { hot: { ...RACK3_HOT, ...change } };
  expect(problemsOf(roomConfig(5020, { alarms }))).toEqual([expect.stringMatching(expected)]);
});

test("a point's name is unique in the site", () => {
  const { plc } = roomConfig(5020).devices;
  const other = { ...plc, unit: 2, points: { pump: plc.points.pump } };
  expect(problemsOf({ devices: { plc, other } })).toEqual([expect.stringContaining("is a point of plc too")]);
});

test("variables come from the environment first, then .env, and are never read as YAML", () => {
  const text = "site:\n  name: ${NAME}\nmodel:\n  name: ${MODEL}\n  max_tokens: ${LENGTH}\n  api_key: ${KEY}\n";
  const files = { ".env": '\uFEFF# keys\r\nexport KEY="0012345"\r\nMODEL=from-file\r\nLENGTH=64\r\n' };
  const { site, models, secrets } = configOf(text, files, { NAME: "a: [b] #c", MODEL: "from-environment" });
  expect(site.name).toBe("a: [b] #c");
  expect(models.settings).toMatchObject({ name: "from-environment", max_tokens: 64, api_key: "0012345" });
  expect(secrets).toContain("0012345");
});

test("an error never quotes a secret", () => {
  const problems = problemsOf("agent:\n  rollout: ${API_KEY}\n", {}, { API_KEY: "sk-12345" });
  expect(problems).toEqual(['2: agent.rollout must be one of shadow, approve, auto, not "[secret]".']);
});

test("the starter config is valid, also with its examples switched on", () => {
  expect(configOf(STARTER).points).toEqual([]);
  expect(configOf(STARTER.replace(/^#(?=\w| {2})/gm, "")).alarms).toHaveLength(1);
});

test("the home is the flag, else the variable, and a profile stays inside it", () => {
  const environment = { HERMES_EDGE_HOME: "/b" };
  expect(findHome({ home: "/a" }, environment).folder).toBe("/a");
  expect(findHome({ profile: "night" }, environment).folder).toBe("/b/profiles/night");
  expect(() => findHome({ profile: "../x" }, environment)).toThrow("profile's name");
  expect(() => findHome({ home: "" }, environment)).toThrow("needs a folder");
});

test.each([
  [undefined, "http://127.0.0.1:11434"],
  ["0.0.0.0", "http://127.0.0.1:11434"],
  [":8000", "http://127.0.0.1:8000"],
  ["[::1]", "http://[::1]:11434"],
  ["localhost:8000", "http://localhost:8000"],
  ["https://localhost/ollama/", "https://localhost/ollama"],
])("OLLAMA_HOST=%s means %s", (given, address) => {
  expect(ollamaAddress(given)).toBe(address);
});
