import { beforeAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { join } from "node:path";
import { bench, JSON_PORT } from "./bench.ts";
import { build, CORE, ESP32, esp32Flags, FIRMWARE, filesIn, SKETCH } from "./build.ts";

setDefaultTimeout(120_000);

const MINIMAL = join(FIRMWARE, "minimal");
const SANITIZED = ["-g", "-fsanitize=undefined", "-fno-sanitize-recover=all"];

/** `first` and `second` are allowed outputs, in that order. `first` also has an ADC. */
const BOARDS = [
  { chip: "ESP32", core: 2, usb: 0, first: 4, second: 13, stop: 27, de: 23, sda: 21, scl: 22 },
  { chip: "ESP32", core: 3, usb: 0, first: 4, second: 13, stop: 27, de: 23, sda: 21, scl: 22 },
  { chip: "ESP32S3", core: 2, usb: 1, first: 4, second: 5, stop: 6, de: 7, sda: 8, scl: 9 },
  { chip: "ESP32C3", core: 3, usb: 1, first: 4, second: 5, stop: 3, de: 10, sda: 8, scl: 9 },
];

async function buildOnStandIn({ chip, core, usb, stop, de }, sketch) {
  const linkCore = ["clang", "-nostdlib", "-r", ...filesIn(CORE, "*.c"), "-o", "$OUT/core.o"];
  const objects = sketch === SKETCH ? [join(await build("core", [CORE], linkCore), "core.o")] : [];
  const settings = [`-DARDUINO_USB_CDC_ON_BOOT=${usb}`, `-DSTOP_PIN=${stop}`, `-DRTU_DE_PIN=${de}`];
  const sources = [...filesIn(sketch, "**/*.{cpp,ino}"), join(ESP32, "stand_in.cpp"), join(ESP32, "bench.cpp")];
  const flags = [...esp32Flags(chip, core), ...settings, ...SANITIZED, "-iquote", SKETCH, "-include", "Arduino.h"];
  const command = ["clang++", ...flags, ...objects, "-x", "c++", ...sources, "-o", "$OUT/bench"];
  return join(await build("stand-in", [SKETCH, sketch, ESP32], command), "bench");
}

const name = "$chip, core $core, USB CDC $usb";

describe.skipIf(!process.env.TEST_FIRMWARE).each(BOARDS)(`the sketch on a stand-in: ${name}`, (target) => {
  const { first, second, stop, de, sda, scl } = target;
  let program;
  beforeAll(async () => {
    program = await buildOnStandIn(target, SKETCH);
  });

  /** Booted with its stop closed. A reply may take several turns of the loop, so `ask` waits for it. */
  function start(settings = {}) {
    const board = bench({ drive: `${stop} 0`, ...settings }, program);
    const send = (request) => board.feed(JSON_PORT, `${JSON.stringify(request)}\n`);
    function ask(request) {
      send(request);
      board.run(100);
      return board.replies().at(-1);
    }
    const ok = (request) => expect(ask(request).result).toBe("ok");
    const configure = (pin, mode, options) => ok({ op: "configure", pin, mode, ...options });
    return { ...board, send, ask, ok, configure };
  }

  /** What one pin has shown since the trace was last taken. */
  function shownBy(board, pin) {
    const changes = board.trace().split(" ");
    return changes.filter((change) => change.startsWith(`${pin}=`)).map((change) => change.split("=")[1]);
  }

  test("it boots with the watchdog on, and names itself by its MAC address", () => {
    using board = start();
    expect(board.command("watchdog")).toBe("1");
    expect(board.ask({ op: "hello" }).chip_id).toBe("0123456789AB");
  });

  test("neither log reaches the JSON port when the sensor is missing", () => {
    using board = start();
    board.send({ op: "sensor_read", sensor: "sht3x" });
    board.run(100);
    expect(String(board.take(JSON_PORT))).toMatch(/^\{.*"sensor_failed"\}\n$/);
  });

  test.each([
    ["output", 1],
    ["pwm", 1000],
  ])("an active-low %s is never low, when it is configured or at boot", (mode, safe) => {
    using board = start();
    board.configure(first, mode, { safe, frequency: 100 });
    expect(shownBy(board, first)).toEqual(["1"]);
    board.boot();
    board.run(100);
    expect(shownBy(board, first)).toEqual(["float", "1"]);
  });

  test.each([100, 1000, 39_000])("PWM at %d Hz starts with one write of its duty", (frequency) => {
    using board = start();
    board.configure(first, "pwm", { safe: 250, frequency });
    expect(shownBy(board, first)).toEqual(["0", `256/1024@${frequency}`]);
    expect(board.command("duty_updates")).toBe("1");
  });

  test("a change of frequency shows no other level", () => {
    using board = start();
    board.configure(first, "pwm", { safe: 1000 });
    board.ok({ op: "pwm_set", pin: first, value: 250 });
    board.trace();
    board.configure(first, "pwm", { safe: 1000, frequency: 200 });
    expect(shownBy(board, first)).toEqual(["256/1024@200"]);
  });

  test("a stop just after a write isn't lost, and a relay doesn't wait for the PWM channel", () => {
    using board = start();
    board.configure(first, "pwm", { safe: 0, frequency: 100 });
    board.configure(second, "output", { safe: 0 });
    board.ok({ op: "gpio_set", pin: second, value: 1 });
    board.send({ op: "pwm_set", pin: first, value: 1000 });
    board.run(1);
    board.trace();
    board.drive(stop, 1);
    board.run(50);
    expect(board.trace()).toBe(`${second}=0 ${first}=1 ${first}=0`);
    expect(board.command("early_duty_updates")).toBe("0");
  });

  test("a channel that goes straight to another pin drives only that pin", () => {
    using board = start();
    board.configure(first, "pwm", { safe: 1000, frequency: 100 });
    board.trace();
    board.send({ op: "pwm_set", pin: first, value: 1000 });
    board.send({ op: "configure", pin: first, mode: "output", safe: 1 });
    board.configure(second, "pwm", { safe: 500, frequency: 25_000 });
    expect(board.trace()).toBe(`${second}=0 ${second}=512/1024@25000`);
    expect(board.command("early_duty_updates")).toBe("0");
  });

  test("after a watchdog restart, a pin never shows the duty of the pin that gets its channel", () => {
    using board = start();
    board.configure(second, "pwm", { safe: 1000 });
    board.configure(first, "pwm", { safe: 250 });
    board.trace();
    board.command("restart");
    board.run(100);
    expect(shownBy(board, second)).toEqual([]);
    expect(board.pin(first)).toBe("256/1024@1000");
  });

  test("a pin can be read and driven after the ADC or PWM has had it", () => {
    using board = start();
    board.command("millivolts", first, 3000);
    board.drive(first, 1);
    expect(board.ask({ op: "adc_read", pin: first }).value).toBe(3000);
    expect(board.ask({ op: "gpio_get", pin: first }).value).toBe(1);
    board.drive(first, -1);
    board.configure(first, "pwm", { safe: 500 });
    board.configure(first, "output", { safe: 1 });
    expect(board.ask({ op: "gpio_get", pin: first }).value).toBe(1);
    board.configure(first, "input");
    expect(board.pin(first)).toBe("float");
  });

  test("an ADC that can't be calibrated gives an error, and a true 0 mV does not", () => {
    using board = start();
    expect(board.ask({ op: "adc_read", pin: first }).value).toBe(0);
    board.command("millivolts", first, 1500);
    board.command("uncalibrated", 1);
    expect(board.ask({ op: "adc_read", pin: first }).error).toBe("sensor_failed");
    expect(board.read(4, first)).toEqual([0xffff]);
  });

  test.each([
    ["SDA", sda],
    ["SCL", scl],
  ])("a short on %s doesn't hold up the loop", (_, line) => {
    using board = start({ has_sensor: 1 });
    board.drive(line, 0);
    const beganMs = Number(board.command("now_ms"));
    expect(board.ask({ op: "sensor_read", sensor: "sht3x" })?.error).toBe("sensor_failed");
    expect(Number(board.command("now_ms")) - beganMs).toBeLessThan(150);
  });

  test("a short that comes during a measurement doesn't hold up the loop", () => {
    using board = start({ has_sensor: 1, shorts_after_write: 1 });
    const beganMs = Number(board.command("now_ms"));
    expect(board.ask({ op: "sensor_read", sensor: "sht3x" })?.error).toBe("sensor_failed");
    expect(Number(board.command("now_ms")) - beganMs).toBeLessThan(150);
  });

  test("a sensor that holds SDA low is clocked free for the next reading", () => {
    using board = start({ has_sensor: 1, stuck_clocks: 9 });
    expect(board.ask({ op: "sensor_read", sensor: "sht3x" })?.error).toBe("sensor_failed");
    expect(board.ask({ op: "sensor_read", sensor: "sht3x" })?.temperature).toBe(85.52);
  });

  test("the RS-485 driver stays off while the port opens", () => {
    using board = start();
    expect(shownBy(board, de)).toEqual(["0"]);
    expect(board.read(1, first)).toEqual([0]);
  });

  test("flash that can't be opened is reported as damaged, and new flash is not", () => {
    const DAMAGED = 8;
    using board = start();
    expect(board.read(4, 102)).toEqual([0]);
    board.command("flash_fails", 1);
    board.boot();
    expect(board.read(4, 102)).toEqual([DAMAGED]);
  });
});

describe.skipIf(!process.env.TEST_FIRMWARE).each(BOARDS.slice(0, 2))(`the minimal sketch: ${name}`, (target) => {
  let program;
  beforeAll(async () => {
    program = await buildOnStandIn(target, MINIMAL);
  });

  test("it reads a pin that was never set", () => {
    using board = bench({ drive: "4 1" }, program);
    expect(board.ask({ op: "gpio_get", pin: 4 }).value).toBe(1);
  });

  test("a first write of 1 is never low on the way, and reading it back leaves it driven", () => {
    using board = bench({}, program);
    board.ok({ op: "gpio_set", pin: 17, value: 1 });
    expect(board.ask({ op: "gpio_get", pin: 17 }).value).toBe(1);
    expect(board.trace()).toBe("17=1");
  });
});
