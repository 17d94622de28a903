import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { BUNDLED_TEMPLATES } from "../../src/config/bundled-templates.ts";
import { configOf } from "../support/home.ts";

const RACK = `driver: modbus
points:
  temp: { label: temperature, aliases: [inlet], table: input, address: 0, scale: 0.1, unit: °C }
  fan: { table: holding, address: 0, unit: "%", write: { min: 0, max: 100, safe: 100 } }
alarms:
  hot: { point: temp, above: 40, message: too hot, on_raise: [{ set: fan, to: 100 }] }
`;
const rack = (number, more = "") =>
  `  rack${number}: { template: rack, label: Rack ${number}, url: "tcp://127.0.0.1:1", unit: ${number}${more} }`;
const siteOf = (lines, template = RACK) =>
  configOf(["devices:", ...lines].join("\n"), { "templates/rack.yaml": template });
function errorsOf(lines, template) {
  try {
    return siteOf(lines, template);
  } catch (error) {
    return error.message.replace(/^\S*\//gm, "").split("\n");
  }
}

test("every file of config/templates is embedded, and loads with only an address", () => {
  const files = readdirSync(join(import.meta.dir, "../../config/templates"));
  expect([...BUNDLED_TEMPLATES.keys()].map((name) => `${name}.yaml`).sort()).toEqual(files.sort());
  for (const [template, text] of BUNDLED_TEMPLATES) {
    const addresses = {
      mcu: { port: "/dev/x" },
      modbus: { url: "rtu:///dev/x" },
      snmp: { url: "udp://127.0.0.1:1", community: "x" },
    };
    const address = addresses[/^driver: (\w+)/m.exec(text)[1]];
    const { points, warnings } = configOf({ devices: { box: { template, ...address } } });
    expect(points.length).toBeGreaterThan(1);
    expect(points.filter(({ name }) => !name.startsWith("box_"))).toEqual([]);
    expect(warnings).toEqual([]);
  }
});

test("twelve like racks take twelve lines, each with its own labels and alarm", () => {
  const { points, alarms } = siteOf(Array.from({ length: 12 }, (_, at) => rack(at + 1)));
  expect(points).toHaveLength(24);
  expect(alarms).toHaveLength(12);
  expect(points.slice(-2)).toMatchObject([
    { name: "rack12_temp", label: "Rack 12 temperature", aliases: ["Rack 12 inlet"] },
    { name: "rack12_fan", label: "Rack 12 fan" },
  ]);
  expect(alarms.at(-1)).toMatchObject({
    name: "rack12_hot",
    message: "Rack 12: too hot",
    condition: { points: ["rack12_temp"] },
    onRaise: [{ sets: [{ point: "rack12_fan", to: 100 }] }],
  });
});

test("a device changes, removes and adds points and alarms, and its neighbour keeps the template's", () => {
  const { points, alarms } = siteOf([
    rack(
      1,
      ", area: Hall, points: { fan: { write: { min: 20 } }, rack1_temp: { label: Intake, unit: }, door: { register: 1 } }, alarms: { hot: { above: 45 } }",
    ),
    rack(2, ", points: { temp: false, fan: { write: false } }, alarms: { hot: false }"),
    rack(3),
  ]);
  expect(
    points.map(({ name, label, unit, area, write }) => ({ name, label, unit, area, min: write?.min, max: write?.max })),
  ).toEqual([
    { name: "rack1_temp", label: "Intake", unit: undefined, area: "Hall", min: undefined, max: undefined },
    { name: "rack1_fan", label: "Rack 1 fan", unit: "%", area: "Hall", min: 20, max: 100 },
    { name: "door", label: "door", unit: undefined, area: undefined, min: undefined, max: undefined },
    { name: "rack2_fan", label: "Rack 2 fan", unit: "%", area: undefined, min: undefined, max: undefined },
    { name: "rack3_temp", label: "Rack 3 temperature", unit: "°C", area: undefined, min: undefined, max: undefined },
    { name: "rack3_fan", label: "Rack 3 fan", unit: "%", area: undefined, min: 0, max: 100 },
  ]);
  expect(alarms.map(({ name, condition }) => [name, condition.source])).toEqual([
    ["rack1_hot", "rack1_temp > 45"],
    ["rack3_hot", "rack3_temp > 40"],
  ]);
});

test("an error is shown in the file and on the line where it was made", () => {
  const lines = [
    "  rack1:",
    "    template: rack",
    "    url: tcp://127.0.0.1:1",
    "    points:",
    "      fan:",
    "        scale: 0",
  ];
  expect(errorsOf(lines, RACK.replace("above", "abov").replace("address: 0, scale", "address: -1, scale"))).toEqual([
    "config.yaml:7: devices.rack1.points.rack1_fan.scale must not be 0.",
    "rack.yaml:3: devices.rack1.points.rack1_temp.address must be at least 0, not -1.",
    'rack.yaml:6: alarms.rack1_hot has an unknown key "abov". Did you mean "above"?',
    "rack.yaml:6: alarms.rack1_hot needs exactly one of above, below, equals and when.",
  ]);
  expect(errorsOf(["  rack1: { template: rack }"])).toEqual(["config.yaml:2: devices.rack1.url is missing."]);
  expect(errorsOf(["  m: { template: eastron-sdm12 }"])[0]).toMatch(
    /^config.yaml:2: .* Did you mean eastron-sdm120\?$/,
  );
  expect(errorsOf(["  m: { template: ../config }"])[0]).toContain("names no template");
});

test("a slip that would leave an output writable, or aim it at another rack, is an error", () => {
  expect(errorsOf([rack(1, ", points: { fann: false }")])[0]).toEndWith("isn't in the template. Did you mean fan?");
  expect(errorsOf([rack(1, ", points: { fan: {}, rack1_fan: { write: false } }")])[0]).toContain("is the same as fan");
  expect(errorsOf([rack(1), rack(2).replace(", unit: 2", "")])[0]).toContain(
    "has the same url, unit and registers as rack1",
  );
  expect(errorsOf([rack(1, ", heartbeat: { point: fan, every: 1s }")]).join()).toMatch(
    /can't have a safe value.*each beat overwrites/,
  );
  expect(siteOf([rack(1, ", points: { temp: { write: false } }")]).points).toHaveLength(2);
});

test("a template's short names get their device's inside conditions and texts, and nowhere else", () => {
  const template = {
    driver: "modbus",
    points: {
      max: { table: "input", address: 0 },
      mode: { table: "input", address: 1, states: { 0: "max" } },
      pump: { table: "coil", address: 0, write: { safe: "off", interlock: "max-1 > 0 and not active(dry)" } },
    },
    alarms: { dry: { when: 'max(max, "1m") < 2 and mode == "max"', on_raise: [{ log: "max is {{ max }}" }] } },
  };
  const devices = { a: { template: "well", url: "tcp://127.0.0.1:1" } };
  const { points, alarms } = configOf({ devices }, { "templates/well.yaml": JSON.stringify(template) });
  expect(points[2].write.interlock.source).toBe("a_max-1 > 0 and not active(a_dry)");
  expect(alarms[0].condition.source).toBe('max(a_max, "1m") < 2 and a_mode == "max"');
});
