import { expect, test } from "bun:test";
import { Damper } from "../../src/base/damper.ts";
import { TestClock } from "../support/clock.ts";

const PERIOD_MS = 5 * 60_000;

function rig() {
  const clock = new TestClock();
  const late = [];
  const damper = new Damper(clock, (item, skipped) => late.push({ item, skipped }));
  const admitted = (key, count, source = "rule") =>
    Array.from({ length: count }, (_, at) => damper.admit(key, source, at)).filter(Boolean).length;
  return { clock, late, damper, admitted };
}

test("past its ration, a source's latest stands for the rest at the end of the period", async () => {
  const { clock, late, admitted } = rig();
  expect(admitted("busy", 100)).toBe(30);
  expect(admitted("other", 1)).toBe(1);
  await clock.advance(PERIOD_MS);
  expect(late).toEqual([{ item: 99, skipped: 69 }]);
  expect(admitted("busy", 5)).toBe(0);
});

test("a source that rests gets its ration back, little by little", async () => {
  const { clock, admitted } = rig();
  admitted("busy", 30);
  await clock.advance(2 * PERIOD_MS);
  expect(admitted("busy", 30)).toBe(6);
  await clock.advance(12 * PERIOD_MS);
  expect(admitted("busy", 100)).toBe(30);
});

test("what is held back at the close is recorded, once", async () => {
  const { clock, late, damper, admitted } = rig();
  admitted("busy", 31);
  damper.close();
  await clock.advance(PERIOD_MS);
  expect(late).toEqual([{ item: 30, skipped: 0 }]);
});

test("a rare source is recorded amid a busy one, and so is the busy one's return", () => {
  const { late, admitted } = rig();
  admitted("valve", 40);
  expect(admitted("valve", 1, "interlock")).toBe(1);
  expect(late).toEqual([{ item: 39, skipped: 9 }]);
  expect(admitted("valve", 10)).toBe(1);
});

test("two busy sources that take turns are both held back", () => {
  const { admitted } = rig();
  const turns = (count) => Array.from({ length: count }, () => admitted("valve", 1, "a") + admitted("valve", 1, "b"));
  turns(31);
  expect(turns(3)).toEqual([0, 0, 0]);
});
