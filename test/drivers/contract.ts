// What every driver must do, tried on the compiled binary and the driver's real peer.
//
// A rig gives `device(timeout)`, with the switches `door` (an input) and `pump` (an output, safe when off), and a point
// `broken` that the peer has no value for. It has `setDoor` and `pump`, which look at the peer from its own side.
// One with a wire also has `unplug`, `replug`, which restarts the peer, and a `relay` of the peer's replies.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { runnable } from "../support/running.ts";
import { until } from "../support/waiting.ts";

/** Long enough for a busy machine. The tests of silence take a short one. */
const PATIENT = "8s";
const HASTY = "700ms";

export function driverContract(startRig, { hasWire = true } = {}) {
  const stack = new AsyncDisposableStack();
  let rig;
  let box;
  const configWith = (timeout, more) => ({
    devices: { peer: rig.device(timeout) },
    alarms: {
      opened: {
        point: "door",
        equals: "on",
        on_raise: [{ set: "pump", to: "on" }],
        on_clear: [{ set: "pump", to: "off" }],
      },
    },
    ...more,
  });
  const reloadWith = async (config) => {
    await box.configure(config);
    expect((await box.call("reload")).result.applied).toBe(true);
    await box.readingsOnce(({ door, pump }) => typeof door === "boolean" && typeof pump === "boolean");
  };
  const pumpIs = (wanted) => until(async () => (await rig.pump()) === wanted, `the pump to be ${wanted}`, 90_000);
  const isActive = async (alarm) =>
    (await box.call("alarms")).result.some(({ name, active }) => name === alarm && active);
  const write = async (value) => {
    const { result, error } = await box.call("write", { point: "pump", value });
    return result?.status ?? error.code;
  };
  const door = async (isOpen) => {
    await rig.setDoor(isOpen);
    await pumpIs(isOpen);
    await box.readingsOnce(({ pump }) => pump === isOpen);
  };

  beforeAll(async () => {
    rig = await startRig(stack);
    box = stack.use(await (rig.install ?? runnable)(configWith(PATIENT)));
    await rig.prepare?.(box);
    await box.start();
  });
  afterAll(() => stack.disposeAsync());

  test("the first values are good, a point with none is bad and spoils no other, and nothing is written", async () => {
    const readings = await box.readingsOnce(({ door, pump }) => door === false && pump === false);
    expect(readings.broken).toBeString();
    expect((await box.call("read", { points: ["broken"] })).result[0]).toMatchObject({ value: null, quality: "bad" });
    expect((await box.call("status")).result.devices).toMatchObject([{ name: "peer", online: true }]);
    expect((await box.call("audit")).result).toEqual([]);
  });

  test("a write is done when it has been read back", async () => {
    for (const value of [true, false]) {
      expect(await write(value)).toBe("done");
      expect(await rig.pump()).toBe(value);
      expect((await box.readings()).pump).toBe(value);
    }
  });

  test("a change of an input raises an alarm, which drives the output", async () => {
    await door(true);
    expect(await isActive("opened")).toBe(true);
    await door(false);
  });

  test("the stop makes the output safe, and refuses a write", async () => {
    await write(true);
    await box.call("estop");
    await pumpIs(false);
    expect(await write(true)).toBe("stopped");
    expect((await box.call("estop-release")).ok).toBe(true);
  });

  test("a reload leaves the output as it is, whether or not it opens the device anew", async () => {
    await write(true);
    await reloadWith(configWith(PATIENT, { site: { name: "Renamed" } }));
    await reloadWith(configWith("7s"));
    expect(await rig.pump()).toBe(true);
    expect(await write(false)).toBe("done");
  });

  if (hasWire) {
    test("a device that is slow, but within its timeout, is read and written", async () => {
      rig.relay.delayMs = 250;
      expect(await write(true)).toBe("done");
      expect(await write(false)).toBe("done");
      expect(await isActive("lost:peer")).toBe(false);
      rig.relay.delayMs = 0;
    });

    test("a write whose reply is lost is unknown, and the next good read settles it", async () => {
      await reloadWith(configWith(HASTY));
      rig.relay.passes = async () => !(await rig.pump());
      // On a busy machine the read before it may be late, and then nothing is sent.
      await until(async () => (await write(true)) === "unknown");
      await pumpIs(true);
      rig.relay.passes = () => true;
      await box.readingsOnce(({ pump }) => pump === true);
      const last = async () => (await box.call("audit")).result.findLast(({ point }) => point === "pump");
      expect(await until(async () => (await last()).status === "done" && last())).toMatchObject({ value: true });
      await until(async () => (await write(false)) === "done");
    });

    test("replies that come too late are never taken for those of later requests", async () => {
      await door(true);
      await box.call("manual", { point: "pump" });
      await until(async () => (await write(false)) === "done");
      rig.relay.delayMs = 1500;
      const seen = { door: new Set(), pump: new Set() };
      const note = (readings) => {
        for (const name of ["door", "pump"]) if (typeof readings[name] === "boolean") seen[name].add(readings[name]);
        return readings;
      };
      await box.readingsOnce((readings) => typeof note(readings).door === "string");
      rig.relay.delayMs = 0;
      await box.readingsOnce((readings) => note(readings).door === true && readings.pump === false);
      expect(seen.door.has(false)).toBe(false);
      expect(seen.pump.has(true)).toBe(false);
      await box.call("auto", { point: "pump" });
      await pumpIs(true);
    });

    test("a lost device raises its alarm and has no values; back after a restart, it gets its claimed output again", async () => {
      await rig.unplug();
      await until(() => isActive("lost:peer"));
      await box.readingsOnce(({ door, pump }) => typeof door === "string" && typeof pump === "string");
      await rig.replug({ door: true });
      await until(async () => !(await isActive("lost:peer")));
      await door(true);
      await reloadWith(configWith(PATIENT));
      await door(false);
    });
  }

  test("an exit makes the output safe", async () => {
    expect(await write(true)).toBe("done");
    expect(await box.stop()).toBe(0);
    expect(await rig.pump()).toBe(false);
    expect(box.log()).toMatch(/"event":"stopped".*"unreached":\[\]/);
    expect(box.log()).not.toContain('"event":"fault"');
  });
}
