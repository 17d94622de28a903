import { Dice } from "../../src/sim/dice.ts";

const range = (count) => Array.from({ length: count }, (_, at) => at);
const named = (prefix, count, make) => Object.fromEntries(range(count).map((at) => [`${prefix}${at}`, make(at)]));

/** 200 points that change each second, ten loops, twenty counters, a rule that follows a reading, and an alarm that chatters. */
export function busyConfig(url = "tcp://127.0.0.1:1") {
  const output = (address) => ({ table: "holding", address, unit: "%", write: { min: 0, max: 100, safe: 0 } });
  const counters = [
    (at) => ({ integral: `value${at}`, per: "1h", reset: "daily" }),
    (at) => ({ on_time: `value${at} > 50` }),
    (at) => ({ count: `value${at} > 50` }),
    (at) => ({ increase: `value${at}` }),
  ];
  return {
    runtime: { memory_limit_mb: 100_000 },
    site: { timezone: "UTC" },
    devices: {
      plc: {
        ...{ driver: "modbus", url, poll: "1s" },
        points: {
          ...named("value", 200, (address) => ({ table: "input", address, scale: 0.1 })),
          ...named("valve", 10, output),
          fan: output(10),
          siren: { table: "coil", address: 0, write: { safe: "off" } },
        },
      },
      calc: { driver: "virtual", points: named("total", 20, (at) => counters[at % 4](20 + at)) },
    },
    rules: {
      ...named("loop", 10, (at) => ({
        set: `valve${at}`,
        pid: { measure: `value${at}`, setpoint: 50, gain: 1, integral: "60s" },
      })),
      follow: { set: "fan", to: { value: "value10" } },
    },
    alarms: {
      restless: {
        point: "value199",
        above: 50,
        on_raise: [{ set: "siren", to: "on" }],
        on_clear: [{ set: "siren", to: "off" }],
      },
    },
  };
}

/** The alarm's point crosses its limit every `flipS` seconds. */
export function busyPlant(flipS = 1) {
  const table = (count) => new Map(range(count).map((at) => [at, 0]));
  const registers = { input: table(200), discrete: table(1), holding: table(11), coil: table(1) };
  const dice = new Dice(1);
  let second = 0;
  const advance = (seconds) => {
    second += seconds;
    for (const at of range(199)) registers.input.set(at, 300 + dice.below(400));
    registers.input.set(199, Math.floor(second / flipS) % 2 ? 600 : 400);
  };
  return { registers, advance };
}
