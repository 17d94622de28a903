import { expect, test } from "bun:test";
import { PL061, WAIT_LIMIT_MS } from "../support/guest.ts";
import { until } from "../support/waiting.ts";
import { guestInstallation } from "./installation.ts";

const output = (pin) => ({ pin, mode: "output", write: { safe: "off" } });
const latching = (point, set) => ({ point, equals: true, latch: true, on_raise: [{ set, to: true }] });
const SITE = {
  devices: {
    io: {
      driver: "gpio",
      chip: PL061.label,
      points: { a: output(0), b: output(1), smoke: { pin: 4, mode: "input" }, heat: { pin: 5, mode: "input" } },
    },
  },
  alarms: { smoky: latching("smoke", "a"), hot: latching("heat", "b") },
};

export function diskTests(booted) {
  test("full and then read-only: alarms act, status says so, the stop latches, a start finds its latches, and the gap is recorded", async () => {
    const guest = booted();
    const drives = (line, level) =>
      until(() => guest.outputHistory(line).at(-1) === level, `line ${line} at ${level}`, WAIT_LIMIT_MS);
    const expectProtected = async (send) => {
      await guest.setInput(5, 1);
      await box.logs("audit.lost", '"who":"hot"');
      await drives(1, 1);
      await guest.setInput(5, 0);
      const { degraded, alarms } = (await send("status")).result;
      expect(degraded).toContainEqual(expect.stringMatching(/^state\.db: /));
      expect(alarms[0]).toMatchObject({ name: "smoky", active: true, acknowledged: true });
    };
    for (const line of [4, 5]) await guest.setInput(line, 0);
    await guest.sh("mkdir /disk; mount -t tmpfs -o size=4m disk /disk");
    await using box = await guestInstallation(guest, SITE, "root", "/disk");
    await box.start();
    await guest.setInput(4, 1);
    await box.logs("alarm.raised", '"alarm":"smoky"');
    await guest.setInput(4, 0);
    await box.call("ack", { alarm: "smoky" });

    await guest.sh("dd if=/dev/zero of=/disk/ballast bs=4k || true");
    await expectProtected(box.call);
    // The command line takes a daemon that is silent for a second to be frozen, and an emulated one may be that slow.
    expect((await box.call("estop")).result.latched).toBe(true);
    await drives(0, 0);

    await box.stop("KILL");
    await guest.sh("mount -o remount,ro /disk");
    await box.start();
    // On a read-only disk the daemon listens at a spare address, which the command line must find.
    expect((await box.json("estop-release")).result.message).toMatch(/^root released .* can't be written/);
    await drives(0, 1);
    await expectProtected(box.json);

    await guest.sh("mount -o remount,rw /disk; rm /disk/ballast");
    await box.logs("state.gap");
    expect((await box.json("audit")).result).toContainEqual(expect.objectContaining({ operation: "gap" }));
  });
}
