import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const ROOT = join(import.meta.dir, "../..");
const TANKS = Array.from({ length: 40 }, (_, number) => number);

function forEachTank(blocks: (number: number) => object): object {
  return Object.assign({}, ...TANKS.map(blocks));
}

const points = forEachTank((n) => ({
  [`temp${n}`]: { table: "input", address: n, type: "int16", scale: 0.1 },
  [`level${n}`]: { table: "input", address: 100 + n, unit: "%" },
  [`dry${n}`]: { table: "discrete", address: n },
  [`pump${n}`]: { table: "coil", address: n, write: { safe: "off", min_off: "1m", interlock: `not dry${n}` } },
  [`fan${n}`]: { table: "holding", address: n, unit: "%", write: { min: 0, max: 100, safe: 0 } },
}));
const config = {
  devices: { plc: { driver: "modbus", url: "tcp://127.0.0.1:1", points } },
  rules: forEachTank((n) => ({
    [`fill${n}`]: { set: `pump${n}`, on_when: `level${n} < 40`, off_when: `level${n} > 80` },
  })),
  alarms: forEachTank((n) => ({
    [`warm${n}`]: {
      point: `temp${n}`,
      above: 27.5,
      on_raise: [{ set: `fan${n}`, to: 100 }],
      on_clear: [{ set: `fan${n}`, to: 0 }],
    },
  })),
};
const tests = {
  given: forEachTank((n) => ({ [`level${n}`]: 30 + n })),
  plant: forEachTank((n) => ({
    [`level${n}`]: { rate: `if(pump${n}, 2, -0.5)` },
    [`temp${n}`]: { follows: `20 + level${n} / 10`, lag: "30s" },
  })),
  never: TANKS.slice(0, 10).map((n) => ({ when: `pump${n} and dry${n}`, for: "3s" })),
  tests: { day: { steps: [{ wait: "1d" }, { expect: "level0 > 39 and level0 < 81" }] } },
};

async function report(what: string, words: string[]): Promise<void> {
  const startMs = performance.now();
  const { result } = await Bun.$`${join(ROOT, "dist/hermes-edge")} test --json ${words}`.json();
  const seconds = (performance.now() - startMs) / 1000 / result.tests.length;
  console.log(`${what}: ${seconds.toFixed(1)} s`);
}

const home = mkdtempSync(join(tmpdir(), "hermes-edge-measure-"));
try {
  mkdirSync(join(home, "tests"));
  writeFileSync(join(home, "config.yaml"), JSON.stringify(config));
  writeFileSync(join(home, "tests/day.yaml"), JSON.stringify(tests));
  await report("A day of 200 points", ["--home", home]);
  const station = join(ROOT, "config/cookbook/pump-station");
  await report("1,000 histories, for each test", ["--home", station, "--explore", "1000"]);
} finally {
  rmSync(home, { recursive: true });
}
