import { expect, test } from "bun:test";
import { Gap } from "../../src/store/saved.ts";
import { TestClock } from "../support/clock.ts";

test("losses add up until one record is taken, and those during it get their own", async () => {
  const clock = new TestClock();
  const startMs = clock.now();
  const at = (seconds) => new Date(startMs + seconds * 1000).toISOString();
  const tries = [];
  const gap = new Gap(clock, (missing) => new Promise((resolve, reject) => tries.push({ missing, resolve, reject })));
  const afterTry = async (end) => {
    end();
    await clock.idle();
    gap.add(1);
    await clock.advance(5000);
  };
  gap.add(3);
  await clock.advance(5000);
  await afterTry(tries[0].reject);
  gap.add(2);
  await clock.advance(20_000);
  expect(tries).toHaveLength(2);
  expect(gap.count).toBe(6);
  await afterTry(tries[1].resolve);
  expect(tries.map(({ missing }) => missing)).toEqual([
    { count: 3, from: at(0), to: at(0) },
    { count: 4, from: at(0), to: at(5) },
    { count: 3, from: at(10), to: at(30) },
  ]);
});
