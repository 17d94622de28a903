import { beforeEach, expect, test } from "bun:test";
import { PL061, PLAIN_CHIP, WAIT_LIMIT_MS } from "../support/guest.ts";
import { until } from "../support/waiting.ts";
import { guestInstallation } from "./installation.ts";

const ALL_LINES = [0, 1, 2, 3, 4, 5, 6, 7];
/** So long that whatever arrives came as an event. */
const NEVER = "1d";

const gpio = (points, settings) => ({ driver: "gpio", points, ...settings });
const whenOn = (point, more) => ({ point, equals: true, ...more });
const sets = (point) => ({ on_raise: [{ set: point, to: true }], on_clear: [{ set: point, to: false }] });

export function gpioTests(booted) {
  let guest;
  let seenBefore;
  /** The levels that a line has changed to in this test. */
  const moves = (line) => guest.outputHistory(line).slice(seenBefore[line]);
  const movesTo = (line, levels) =>
    until(
      () => Bun.deepEquals(moves(line), levels),
      () => `line ${line} to go ${levels}, not ${moves(line)}`,
      WAIT_LIMIT_MS,
    );
  /** Another program, by way of sysfs. A line keeps its direction and level when it lets go. */
  const otherProgram = (script) =>
    guest.sh(`
      cd /sys/class/gpio
      base=$(cat "$(dirname "$(grep -l pl061 */label)")/base")
      take() { echo $((base + $1)) >export; echo $2 >gpio$((base + $1))/direction; }
      release() { echo $((base + $1)) >unexport; }
      ${script}`);

  beforeEach(async () => {
    guest = booted();
    await otherProgram(`for n in ${ALL_LINES.join(" ")}; do release $n || true; take $n in; release $n; done`);
    for (const line of ALL_LINES) await guest.setInput(line, 0);
    await guest.setPlainInputs(0);
    seenBefore = ALL_LINES.map((line) => guest.outputHistory(line).length);
  });

  test("an edge raises an alarm that drives outputs, active-low too, and the exit makes them safe", async () => {
    const points = {
      siren: { line: "GPIO0", mode: "output", write: { safe: "off" } },
      relay: { pin: 1, mode: "output", active_low: true, write: { safe: "off" } },
      fan: { line: 2, mode: "output", write: { safe: "on" } },
      door: { line: "GPIO3" },
      leak: { line: 4, active_low: true },
    };
    await guest.setInput(4, 1);
    await using box = await guestInstallation(guest, {
      devices: { header: gpio(points, { chip: PL061.label, poll: NEVER }) },
      alarms: { door_open: whenOn("door", sets("siren")), wet: whenOn("leak", sets("relay")) },
    });
    await box.start();
    expect(await guest.isOutput(0)).toBe(true);
    expect(moves(0)).toEqual([]);
    expect(moves(1)).toEqual([1]);
    expect(moves(2)).toEqual([1]);

    await guest.setInput(3, 1);
    await movesTo(0, [1]);
    await guest.setInput(3, 0);
    await movesTo(0, [1, 0]);
    await guest.setInput(4, 0);
    await movesTo(1, [1, 0]);
    expect((await box.json("write fan off")).result).toMatchObject({ status: "done", previous: true });
    expect(await box.readings()).toEqual({ siren: false, relay: true, fan: false, door: false, leak: true });

    expect(await box.stop()).toBe(0);
    expect([moves(0), moves(1), moves(2)]).toEqual([
      [1, 0],
      [1, 0, 1],
      [1, 0, 1],
    ]);
  });

  test("pulls reach the kernel, debounce drops a glitch, and no pulse or flood loses an input", async () => {
    const points = {
      button: { line: "GPIO3", pull: "up" },
      steady: { line: "GPIO4", pull: "down", debounce: "50ms" },
      glitchy: { line: "GPIO5", pull: "none", debounce: "10s" },
      noisy: { line: "GPIO6" },
    };
    const alarms = { pressed: whenOn("button"), settled: whenOn("steady"), glitched: whenOn("glitchy") };
    await using box = await guestInstallation(guest, { devices: { header: gpio(points, { poll: NEVER }) }, alarms });
    await box.start();
    const listing = await guest.sh("gpioinfo");
    expect(listing).toMatch(/GPIO3.*hermes-edge:button.*pull-up/);
    expect(listing).toMatch(/GPIO4.*hermes-edge:steady.*pull-down/);
    expect(listing).toMatch(/GPIO5.*hermes-edge:glitchy.*bias-disabled/);

    await guest.pulseInput(5);
    await guest.setInput(4, 1);
    await box.logs("alarm.raised", "settled");
    expect(box.log()).not.toMatch(/"alarm\.raised"[^\n]*"alarm":"glitched"/);

    // Stopped, the daemon can only learn of these from the kernel's queue.
    await box.signal("STOP");
    await guest.pulseInput(3);
    const enough = (await guest.interrupts(6)) + 300;
    while ((await guest.interrupts(6)) < enough) {
      for (let edge = 1; edge <= 100; edge++) await guest.setInput(6, edge % 2);
    }
    await box.signal("CONT");
    await box.logs("alarm.raised", "pressed");
    await box.logs("alarm.cleared", "pressed");
    await box.logs("gpio.flood", "noisy");
    await guest.until("grep hermes-edge:noisy /proc/interrupts");
    await guest.pulseInput(6);
    await guest.setInput(6, 1);
    expect(await box.readingsOnce(({ noisy }) => noisy)).toMatchObject({ button: false, steady: true, glitchy: false });
  });

  test("a command with no daemon, a start and a crash all leave an output where it was", async () => {
    await otherProgram("take 0 high; release 0; take 5 high; release 5");
    await guest.setInput(3, 1);
    const pump = { line: "GPIO0", mode: "output", write: { safe: "off" } };
    const fan = { line: "GPIO1", mode: "output", write: { safe: "on" } };
    const points = { pump, fan, door: { line: "GPIO3", pull: "up" }, leak: { line: "GPIO5" } };
    await using box = await guestInstallation(guest, { devices: { header: gpio(points) } });
    const daemonOnly = expect.stringContaining("hermes-edge run");
    expect(await box.readings()).toEqual({ pump: daemonOnly, fan: daemonOnly, door: true, leak: daemonOnly });
    expect((await box.json("write fan on")).error.code).toBe("needs_daemon");
    expect(moves(0)).toEqual([1]);
    expect(await guest.isOutput(1)).toBe(false);
    expect(moves(5)).toEqual([1]);

    await box.start();
    expect(await box.readings()).toMatchObject({ pump: true, fan: true });
    expect(await guest.isOutput(5)).toBe(false);
    await box.stop("KILL");
    expect(moves(0)).toEqual([1]);
    expect(moves(1)).toEqual([1]);
  });

  test("a denied chip, a busy line and a chip that goes away each say why, and heal", async () => {
    const driver = "/sys/bus/platform/drivers/basic-mmio-gpio";
    // The two chips' numbers differ from boot to boot.
    const chip = await guest.sh(`gpiodetect | grep -F ${PL061.label} | cut -d ' ' -f 1`);
    await guest.sh(`
      echo wiring:x:990: >>/etc/group
      chmod 666 /dev/gpiochip*; chgrp wiring /dev/${chip}; chmod 660 /dev/${chip}`);
    await otherProgram("take 0 in");
    const devices = {
      header: gpio({ door: { line: 3 }, fan: { line: 0, mode: "output", write: { safe: "on" } } }, { chip }),
      expander: gpio({ float: { line: 2, debounce: "20ms" } }, { chip: PLAIN_CHIP.label }),
    };
    await using box = await guestInstallation(guest, { devices, alarms: { full: whenOn("float") } }, "plant");
    await box.start();
    await box.logs("device.lost", `/dev/${chip}: permission denied. Add the user to the wiring group`);

    await guest.sh(`chgrp plant /dev/${chip}`);
    await box.logs("device.restored", "header");
    const busy = expect.stringContaining(`line 0 of /dev/${chip}: it is in use by "sysfs"`);
    const readings = await box.readingsOnce(({ door, fan }) => door === false && !/denied/.test(fan));
    expect(readings).toEqual({ door: false, fan: busy, float: false });
    expect((await box.call("status")).result.devices[0].error).toEqual(busy);
    await otherProgram("release 0");
    await movesTo(0, [1]);

    await box.logs("gpio.polled", "float");
    await guest.setPlainInputs(0b100);
    await box.logs("alarm.raised", "full");
    await guest.sh(`echo ${PLAIN_CHIP.label} >${driver}/unbind`);
    await box.logs("device.lost", `There is no GPIO chip ${PLAIN_CHIP.label}`);
    await guest.setPlainInputs(0);
    await guest.sh(`echo ${PLAIN_CHIP.label} >${driver}/bind; chmod 666 /dev/gpiochip*`);
    await box.logs("alarm.cleared", "full");
  });
}
