import { expect, test } from "bun:test";
import { scanOptions } from "../../src/cli/scan-options.ts";
import { checkClock, checkPort } from "../../src/commissioning/doctor.ts";
import { scanBus } from "../../src/commissioning/scan.ts";
import { quietServices } from "../support/clock.ts";
import { withCrc } from "../support/rtu-bus.ts";
import { pluggablePort, virtualWire } from "../support/serial.ts";

/** A pty passes bytes at any setting, so this wire stands in: its units hear only their own baud and parity. */
async function search(present, line, stopAt) {
  const services = quietServices();
  let tuned = false;
  const wire = virtualWire(([unit, code]) => {
    const reply = tuned ? withCrc(unit === 10 ? [unit, code | 0x80, 2] : [unit, code, 2, 0, 0]) : [0xff, unit, 0x00];
    if (present.includes(unit)) services.clock.after(5, () => wire.send(reply));
  });
  const dial = (endpoint, listener) => {
    tuned = endpoint.baudRate === line.baudRate && endpoint.parity === line.parity;
    return wire.dial(endpoint, listener);
  };
  const stopping = new AbortController();
  const progress = (_url, unit) => unit === stopAt && stopping.abort();
  const options = { ...scanOptions("/dev/bus", { flags: { unit: "1-12" } }), probe: { table: "holding", address: 0 } };
  const found = scanBus({ ...options, signal: stopping.signal, progress }, services, dial);
  await services.clock.advance(200_000);
  return await found;
}

test.each([
  [[1, 10], { baudRate: 2400, parity: "even" }],
  [[7, 12], { baudRate: 19200, parity: "odd" }],
])("units %j are found at %j, one that refuses the register too", async (units, line) => {
  expect(await search(units, line)).toMatchObject({ units, address: { endpoint: line } });
});

test("a search that is stopped gives what it has", async () => {
  expect((await search([1, 3, 10], { baudRate: 9600, parity: "none" }, 5)).units).toEqual([1, 3]);
});

test("doctor tells an unset clock from one that only drifts", () => {
  const statuses = [checkClock(0, false), checkClock(Date.UTC(2027), false), checkClock(Date.UTC(2027), true)];
  expect(statuses.map(({ status }) => status)).toEqual(["fail", "warn", "ok"]);
});

test("doctor names the plugged-in adapters when a port is missing", async () => {
  await using port = await pluggablePort();
  const known = [{ path: "/dev/ttyUSB7", vendorId: "0403", stablePath: "/dev/serial/by-id/meter" }];
  expect(checkPort(port.path, known).status).toBe("ok");
  expect(checkPort(`${port.path}2`, known).mend).toContain("/dev/serial/by-id/meter");
});
