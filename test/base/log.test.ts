import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Logger, redactor, rotatingFile } from "../../src/base/log.ts";
import { TestClock } from "../support/clock.ts";
import { tempHome } from "../support/home.ts";

test("a line is JSON, with secrets hidden at any depth and long text cut", async () => {
  const lines = [];
  const log = new Logger(new TestClock(), redactor(['s3"cret']), [async (text) => lines.push(JSON.parse(text))]);
  log.warn("model.failed", { nested: { error: 'bad key s3"cret' }, long: "x".repeat(10_000) });
  await log.flushed();
  expect(lines).toEqual([
    {
      time: "2026-03-01T12:00:00.000Z",
      level: "warn",
      event: "model.failed",
      nested: { error: "bad key [secret]" },
      long: `${"x".repeat(499)}…`,
    },
  ]);
});

test("a stalled sink loses lines past the bound, and is told how many", async () => {
  const stall = Promise.withResolvers();
  let text = "";
  const sink = async (lines) => {
    await stall.promise;
    text += lines;
  };
  const log = new Logger(new TestClock(), redactor([]), [sink]);
  for (let line = 0; line < 6000; line++) log.info("tick");
  stall.resolve();
  await log.flushed();
  const lines = text.trim().split("\n").map(JSON.parse);
  expect(lines).toHaveLength(5002);
  expect(lines.at(-1)).toMatchObject({ event: "log.dropped", lines: 999 });
});

test("the log file rotates, and keeps one older file", async () => {
  using home = tempHome();
  const sink = rotatingFile(home.log);
  for (let piece = 0; piece < 35; piece++) await sink("x".repeat(100_000));
  expect(readdirSync(dirname(home.log)).sort()).toEqual(["hermes-edge.log", "hermes-edge.log.1"]);
  expect(statSync(home.log).size).toBe(200_000);
  expect(statSync(`${home.log}.1`).size).toBe(1_100_000);
});
