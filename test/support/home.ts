import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { homeAt } from "../../src/config/home.ts";
import { loadConfig } from "../../src/runtime/config.ts";

/** A throwaway home. `config` is YAML text, bytes, or an object. */
export function tempHome(config, files = {}) {
  const home = homeAt(mkdtempSync(join(tmpdir(), "hermes-edge-test-")));
  const isText = typeof config === "string" || config instanceof Uint8Array;
  if (config !== undefined) writeFileSync(home.config, isText ? config : JSON.stringify(config, null, 1));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home.folder, name)), { recursive: true });
    writeFileSync(join(home.folder, name), text);
  }
  return { ...home, [Symbol.dispose]: () => rmSync(home.folder, { recursive: true, force: true }) };
}

export function configOf(config, files = {}, environment = {}) {
  using home = tempHome(config, files);
  return loadConfig(home, environment);
}

/** The site that most tests run. Its registers are in `ROOM_REGISTERS`. */
export function roomConfig(port, { device = {}, points = {}, ...sections } = {}) {
  const fan = { table: "holding", unit: "%" };
  return {
    // The tests' own process is large, and its size is no business of a site that runs inside it.
    runtime: { memory_limit_mb: 100_000 },
    devices: {
      plc: {
        driver: "modbus",
        url: `tcp://127.0.0.1:${port}`,
        poll: "100ms",
        timeout: "20s",
        ...device,
        points: {
          rack1_inlet_temp: { table: "input", address: 0, type: "int16", scale: 0.1, unit: "°C" },
          rack3_temp: {
            table: "input",
            address: 1,
            type: "int16",
            scale: 0.1,
            unit: "°C",
            label: "Rack 3 temperature",
            invalid: [0x8000],
          },
          fan1_speed: { ...fan, address: 0, write: { min: 0, max: 100 } },
          rack3_fan: {
            ...fan,
            address: 1,
            label: "Rack 3 fan",
            area: "Server room",
            write: { min: 0, max: 100, safe: 100, auto: [80, 100] },
          },
          door: { table: "holding", address: 2, states: { 0: "locked", 1: "unlocked" }, write: { risk: "high" } },
          pump: { table: "coil", address: 0, aliases: ["fill pump"], write: { safe: "off" } },
          ...points,
        },
      },
    },
    ...sections,
  };
}

export const ROOM_REGISTERS = { input: [245, 305], holding: [40, 40, 0], coil: [0], discrete: [] };

export const RACK3_HOT = {
  point: "rack3_temp",
  above: 40,
  deadband: 2,
  severity: "high",
  message: "Rack 3 is overheating",
  on_raise: [{ set: "rack3_fan", to: 100 }],
  on_clear: [{ set: "rack3_fan", to: 30 }],
};
