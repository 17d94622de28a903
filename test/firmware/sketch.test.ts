import { beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { closeSync, constants, openSync, readFileSync, readSync, writeSync } from "node:fs";
import { join } from "node:path";
import { ADC_PINS, DIGITAL_PINS, FORBIDDEN_PINS, PWM_PINS, STOP_PIN, startBoard } from "../support/simavr.ts";
import { until } from "../support/waiting.ts";
import { FIRMWARE, run } from "./build.ts";
import { checksummed, parseLine } from "./wire.ts";

setDefaultTimeout(120_000);

function openMonitor(board) {
  const port = openSync(board.port, constants.O_RDWR | constants.O_NOCTTY | constants.O_NONBLOCK);
  const buffer = Buffer.alloc(4096);
  const messages = [];
  let partial = "";

  function take(wanted) {
    try {
      partial += buffer.toString("latin1", 0, readSync(port, buffer));
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
    const lines = partial.split(/\r?\n/);
    partial = lines.pop();
    messages.push(...lines.filter(Boolean).map(parseLine));
    const index = messages.findIndex(wanted);
    return index >= 0 && messages.splice(index, 1)[0];
  }

  const send = (request) => writeSync(port, `${typeof request === "string" ? request : JSON.stringify(request)}\n`);
  return {
    send,
    ask: (request) => send(request) && until(() => take((message) => message.result), "a reply"),
    event: (name) => until(() => take((message) => message.event === name), `the ${name} event`),
    [Symbol.dispose]: () => closeSync(port),
  };
}

const TABLES = { coil: 0, discrete: 1, input: 3, holding: 4 };

/** Writes the values if there are any, and otherwise reads. */
async function mbpoll(board, table, start, { count = 1, values }) {
  const line = ["-m", "rtu", "-b", "9600", "-P", "none", "-o", "10", "-0", "-1", "-t", TABLES[table], "-r", start];
  const rest = values ? [board.rtuPort, ...values] : ["-c", count, board.rtuPort];
  const output = await run(["mbpoll", ...line, ...rest].map(String));
  return [...output.matchAll(/^\[\d+\]:\s+(\d+)/gm)].map(([, value]) => Number(value));
}
const read = (board, table, start, count) => mbpoll(board, table, start, { count });
const write = (board, table, start, ...values) => mbpoll(board, table, start, { values });

describe.skipIf(!process.env.TEST_FIRMWARE)("the sketch as machine code in simavr", () => {
  beforeAll(async () => (await startBoard()).stop(), 120_000);

  test("a bare gpio_set drives each digital pin and no other", async () => {
    await using board = await startBoard();
    using monitor = openMonitor(board);
    for (const [index, pin] of DIGITAL_PINS.entries()) {
      const request = { op: "gpio_set", pin, value: 1 };
      expect(await monitor.ask(request)).toEqual({ ...request, result: "ok" });
      expect(DIGITAL_PINS.filter(board.level)).toEqual(DIGITAL_PINS.slice(0, index + 1));
    }
    for (const pin of [...FORBIDDEN_PINS, STOP_PIN, 65_536 + 17])
      expect((await monitor.ask({ op: "gpio_set", pin, value: 1 })).error).toBe("pin_not_allowed");
  });

  test("an overlong or corrupt line gets an error and moves no pin", async () => {
    await using board = await startBoard();
    using monitor = openMonitor(board);
    const line = checksummed({ op: "gpio_set", pin: 17, value: 1 });
    expect((await monitor.ask(line.padEnd(600))).error).toBe("too_long");
    expect((await monitor.ask(line.replace('"pin":17', '"pin":16'))).error).toBe("bad_crc");
    expect((await monitor.ask(line.slice(5))).error).toBe("bad_json");
    expect(DIGITAL_PINS.filter(board.isOutput)).toEqual([]);
    expect(await monitor.ask(line)).toMatchObject({ crc: true, result: "ok" });
  });

  test("PWM reaches each of its pins, from fully off to fully on", async () => {
    await using board = await startBoard();
    using monitor = openMonitor(board);
    for (const [index, pin] of PWM_PINS.entries()) {
      await monitor.ask({ op: "configure", pin, mode: "pwm", frequency: [100, 245, 1000, 8000][index] });
      for (const value of [1, 1000, 333, 0, 999]) {
        await monitor.ask({ op: "pwm_set", pin, value });
        expect(board.duty(pin)).toBe(value);
      }
    }
  });

  test("the ADC, the sensor and the custom op are read", async () => {
    await using board = await startBoard();
    using monitor = openMonitor(board);
    for (const [index, pin] of ADC_PINS.entries()) board.setMillivolts(pin, 1000 * (index + 1));
    for (const [index, pin] of ADC_PINS.entries())
      expect((await monitor.ask({ op: "adc_read", pin })).value / 1000).toBeCloseTo(index + 1, 2);

    const sensor = { op: "sensor_read", sensor: "sht3x" };
    board.unplugSensor();
    expect((await monitor.ask(sensor)).error).toBe("sensor_failed");
    board.setClimate(-0.05, 61.2);
    expect(await monitor.ask(sensor)).toMatchObject({ temperature: -0.05, humidity: 61.2 });
    expect((await monitor.ask({ op: "uptime" })).seconds).toBeLessThanOrEqual(board.simulatedMs() / 1000);
  });

  test("an input's changes arrive as events", async () => {
    await using board = await startBoard();
    using monitor = openMonitor(board);
    await monitor.ask({ op: "configure", pin: 4, mode: "input", pull: "up" });
    board.drive(4, 0);
    expect(await monitor.event("input")).toMatchObject({ pin: 4, value: 0 });
    board.drive(4, null);
    expect(await monitor.event("input")).toMatchObject({ pin: 4, value: 1 });
  });

  test("when the host goes, the outputs go safe at the heartbeat's timeout", async () => {
    await using board = await startBoard();
    let before, after;
    {
      using monitor = openMonitor(board);
      await monitor.ask({ op: "configure", pin: 5, mode: "pwm", safe: 200 });
      await monitor.ask({ op: "pwm_set", pin: 5, value: 900 });
      await monitor.ask({ op: "gpio_set", pin: 17, value: 1 });
      before = board.simulatedMs();
      await monitor.ask({ op: "heartbeat", timeout_ms: 500 });
      after = board.simulatedMs();
    }
    // Each look lies between two readings of the board's clock, so a test that is held up sees less, never wrong.
    const isSafe = () => {
      const [from, level, to] = [board.simulatedMs(), board.level(17), board.simulatedMs()];
      if (to < before + 495) expect(level).toBe(1);
      if (from > after + 505) expect(level).toBe(0);
      return level === 0;
    };
    await until(isSafe);
    // The board sets one pin after the other.
    await until(() => board.duty(5) !== 900);
    expect(board.duty(5)).toBe(200);
  });

  test("the stop contact takes the outputs safe until it closes", async () => {
    await using board = await startBoard();
    using monitor = openMonitor(board);
    const on = { op: "gpio_set", pin: 17, value: 1 };
    await monitor.ask(on);
    board.drive(STOP_PIN, null);
    expect((await monitor.event("stop")).value).toBe(1);
    expect((await monitor.event("safe")).reason).toBe("stop");
    expect((await monitor.ask(on)).error).toBe("stopped");
    expect(board.level(17)).toBe(0);
    board.drive(STOP_PIN, 0);
    expect((await monitor.event("stop")).value).toBe(0);
    expect(board.level(17)).toBe(0);
    expect((await monitor.ask(on)).result).toBe("ok");
    expect(board.level(17)).toBe(1);
  });

  test("after a reset the outputs are at the safe values from flash, which is not written again", async () => {
    await using board = await startBoard();
    using monitor = openMonitor(board);
    const relay = { op: "configure", pin: 17, mode: "output", safe: 1 };
    await monitor.ask(relay);
    await monitor.ask({ op: "configure", pin: 5, mode: "pwm", safe: 200 });
    await monitor.ask({ op: "gpio_set", pin: 17, value: 0 });
    await monitor.ask({ op: "pwm_set", pin: 5, value: 900 });
    const writes = board.flashWrites();
    board.reset();
    expect(await monitor.event("boot")).toMatchObject({ firmware: "hermes-edge", chip: "atmega2560" });
    expect(board.isOutput(17)).toBe(true);
    expect(board.level(17)).toBe(1);
    expect(board.duty(5)).toBe(200);
    await monitor.ask(relay);
    expect(board.flashWrites()).toBe(writes);
    await monitor.ask({ ...relay, safe: 0 });
    expect(board.flashWrites()).toBeGreaterThan(writes);
  });

  test("mbpoll writes with functions 5, 6, 15 and 16, and reads back with 1 and 3", async () => {
    await using board = await startBoard();
    await write(board, "coil", 17, 1);
    await write(board, "coil", 22, 1, 0, 1);
    await write(board, "holding", 205, 3, 3);
    await write(board, "holding", 6, 750);
    expect(DIGITAL_PINS.filter(board.level)).toEqual([17, 22, 24]);
    expect(board.duty(6)).toBe(750);
    expect(await read(board, "coil", 16, 10)).toEqual([0, 1, 0, 0, 0, 0, 1, 0, 1, 0]);
    expect(await read(board, "holding", 4, 3)).toEqual([0xffff, 0, 750]);
    await expect(write(board, "coil", 16, 1, 0, 1)).rejects.toThrow("Illegal data address");
    expect(board.level(16)).toBe(0);
    expect(board.level(17)).toBe(1);
  });

  test("mbpoll reads whole tables with functions 2 and 4", async () => {
    await using board = await startBoard();
    board.drive(9, 1);
    board.setMillivolts(55, 5000);
    board.setClimate(-12.34, 56.78);
    expect((await read(board, "discrete", 0, 100)).flatMap((bit, pin) => (bit ? [pin] : []))).toEqual([9]);
    const registers = await read(board, "input", 0, 103);
    expect([53, 54, 55, 100, 101, 102].map((at) => registers[at])).toEqual([0xffff, 0, 5000, 65_536 - 1234, 5678, 0]);
  });

  test("when mbpoll stops beating, the outputs go safe", async () => {
    await using board = await startBoard();
    await write(board, "holding", 317, 1);
    await write(board, "holding", 217, 2);
    await write(board, "coil", 17, 0);
    expect(board.level(17)).toBe(0);
    await write(board, "holding", 100, 200);
    await until(() => board.level(17) === 1);
    expect(await read(board, "input", 102, 1)).toEqual([0b100]);
  });

  test("the simulator is never ahead of real time", async () => {
    await using board = await startBoard();
    const [began, from] = [performance.now(), board.simulatedMs()];
    const to = await until(() => board.simulatedMs() > from + 300 && board.simulatedMs());
    expect(to - from).toBeLessThan(performance.now() - began + 3);
  });

  test("the minimal sketch sets and gets, echoes no id, and ignores all else", async () => {
    await using board = await startBoard({ sketch: "minimal" });
    using monitor = openMonitor(board);
    board.drive(4, 1);
    monitor.send({ op: "hello" });
    monitor.send({ op: "configure", pin: 16, mode: "output" });
    for (const request of [
      { op: "gpio_set", pin: 17, value: 1 },
      { op: "gpio_get", pin: 4 },
      { op: "gpio_get", pin: 17 },
    ])
      expect(await monitor.ask({ id: 7, ...request })).toEqual({ ...request, value: 1, result: "ok" });
    expect(DIGITAL_PINS.filter(board.isOutput)).toEqual([17]);
    expect(board.level(17)).toBe(1);
  });
});

test("the protocol's page has the minimal sketch as it is, and only lines with good checksums", () => {
  const page = readFileSync(join(FIRMWARE, "../docs/protocol.md"), "utf8");
  expect(page).toContain(readFileSync(join(FIRMWARE, "minimal/minimal.ino"), "utf8"));
  const examples = [...page.matchAll(/^[→←] (.*)$/gm)].map(([, line]) => parseLine(line));
  expect(examples.some((message) => message.crc)).toBe(true);
});
