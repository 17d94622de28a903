import { expect, test } from "bun:test";
import { openPty } from "../../src/linux/terminal.ts";
import { answerPdu } from "../../src/sim/modbus-server.ts";
import { guestInstallation } from "./installation.ts";

/** A read, or a write of one register, with its unit and CRC. */
const REQUEST_BYTES = 8;

const meterAt = (options) => ({
  devices: {
    meter: {
      driver: "modbus",
      url: `rtu:///dev/ttyUSB0?${options}`,
      timeout: "10s",
      points: { volts: { table: "input", address: 0, scale: 0.1 }, limit: { table: "holding", address: 0, write: {} } },
    },
  },
});

function withCrc(bytes) {
  let crc = 0xffff;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
  }
  return Buffer.from([...bytes, crc & 0xff, crc >> 8]);
}

/** A Modbus RTU device on the far end of the guest's adapter. */
async function pluggedMeter(guest) {
  const pty = await openPty();
  const registers = { input: new Map([[0, 2305]]), holding: new Map([[0, 10]]), coil: new Map(), discrete: new Map() };
  async function serve() {
    let recent = Buffer.alloc(0);
    for (let bytes = await pty.master.read(); bytes; bytes = await pty.master.read()) {
      recent = Buffer.concat([recent, bytes]).subarray(-REQUEST_BYTES);
      if (recent.length < REQUEST_BYTES || !withCrc(recent.subarray(0, -2)).equals(recent)) continue;
      await pty.master.write(withCrc([recent[0], ...answerPdu(registers, recent.subarray(1, -2))]));
    }
  }
  void serve();
  await guest.plugSerial(pty.path);
  return {
    ...registers,
    path: pty.path,
    async [Symbol.asyncDispose]() {
      await guest.unplugSerial();
      await pty.close();
    },
  };
}

export function serialTests(booted) {
  test("Modbus RTU reads and writes, keeps a second opener out, and heals after a replug", async () => {
    const guest = booted();
    await using meter = await pluggedMeter(guest);
    await using box = await guestInstallation(guest, meterAt("baud=9600&parity=even"));
    await box.start();
    expect((await box.call("write", { point: "limit", value: 3345 })).result).toMatchObject({
      status: "done",
      previous: 10,
    });
    expect(meter.holding.get(0)).toBe(3345);
    expect(guest.serialSettings()).toEqual({ baud: 9600, frame: "8E1" });

    await using second = await guestInstallation(guest, meterAt("baud=19200"));
    expect((await second.readings()).volts).toContain("it belongs to the site in");
    const takesNoLock = await guest.run("chmod 666 /dev/ttyUSB0; su plant -c '/bin/stty -F /dev/ttyUSB0 300'");
    expect(takesNoLock.stderr).toContain("Device or resource busy");
    expect(guest.serialSettings()).toEqual({ baud: 9600, frame: "8E1" });

    await guest.unplugSerial();
    await box.logs("device.lost", "/dev/ttyUSB0");
    meter.input.set(0, 2290);
    await guest.plugSerial(meter.path);
    await box.logs("device.restored");
    await box.readingsOnce(({ volts, limit }) => volts === 229 && limit === 3345);
    expect(guest.serialSettings()).toEqual({ baud: 9600, frame: "8E1" });
  });

  test("scan lists the adapter and the board's own UART", async () => {
    const guest = booted();
    await using _meter = await pluggedMeter(guest);
    const { ports } = JSON.parse(await guest.sh("hermes-edge scan --json")).result;
    expect(ports).toMatchObject([
      { path: "/dev/ttyAMA0", description: "built in" },
      { path: "/dev/ttyUSB0", description: expect.stringContaining("USB 0403:6001"), mcu: null, error: null },
    ]);
  });

  test("a baud that is in no standard list reaches the adapter", async () => {
    const guest = booted();
    await using _meter = await pluggedMeter(guest);
    await using box = await guestInstallation(guest, meterAt("baud=250000&parity=odd&stop_bits=2"));
    expect(await box.readings()).toEqual({ volts: 230.5, limit: 10 });
    expect(guest.serialSettings()).toEqual({ baud: 250000, frame: "8O2" });
  });
}
