import { expect, test } from "bun:test";
import { join } from "node:path";
import { FAULTS, pathOf } from "../../scripts/lib/planted-faults.ts";
import { trySeed } from "../../src/sim/proof/search.ts";
import { tempHome } from "../support/home.ts";

const scripts = join(import.meta.dir, "../../scripts");

test("300 seeds break no promise", async () => {
  using place = tempHome();
  const program = join(place.folder, "simulate");
  // scripts/simulate compiles it to machine code, which takes longer than these few seeds do.
  await Bun.$`${process.execPath} build --compile --format=esm --external serialport --external proper-lockfile ${scripts}/lib/simulate.ts --outfile ${program}`.quiet();
  const { stdout, exitCode } = await Bun.$`SIMULATE_CORES=1 ${program} 300`.quiet().nothrow();
  expect(String(stdout)).toMatch(/^300 seeds, \d{4,} writes judged, 0 violations/);
  expect(exitCode).toBe(0);
}, 300_000);

// Each shows a rare fault, such as a lease left on after it was handed back, in the histories as they are drawn today.
test.each([1573, 8795, 9449, 9913, 13205, 20052, 30620, 32424, 33039, 38563, 66038, 72119, 95009])(
  "seed %d breaks none",
  async (seed) => {
    expect((await trySeed(seed)).violation).toBeUndefined();
  },
);

test("a seed gives the same history each time", async () => {
  const historyOf = async (seed) => {
    const lines = [];
    await trySeed(seed, (line) => lines.push(line.replace(/\bj-\w+/g, "a job")));
    return lines;
  };
  for (let seed = 1; seed <= 20; seed++) expect(await historyOf(seed)).toEqual(await historyOf(seed));
});

// One that an early seed catches. `scripts/simulate --planted` tries them all.
test("a planted fault is caught, with its seed and a short history", async () => {
  const told = await Bun.$`${process.execPath} ${scripts}/lib/planted-faults.ts ${"a rule outranks an alarm"}`.text();
  expect(told).toMatch(/^Seed \d+ broke "a hold keeps others out"/);
  expect(told.match(/"kind"/g).length).toBeLessThan(4);
}, 300_000);

test.each(Object.keys(FAULTS))("the fault that %s can still be planted", async (name) => {
  const [file, right] = FAULTS[name];
  expect(await Bun.file(pathOf(file)).text()).toContain(right);
});
