import { afterAll, beforeAll, describe, setDefaultTimeout } from "bun:test";
import { driverContract } from "../drivers/contract.ts";
import { gpioRig } from "../drivers/gpio/rig.ts";
import { bootGuest, GUEST_LIMIT_MS } from "../support/guest.ts";
import { diskTests } from "./disk.ts";
import { gpioTests } from "./gpio.ts";
import { serialTests } from "./serial.ts";

setDefaultTimeout(GUEST_LIMIT_MS);

describe.skipIf(!process.env.TEST_GUEST)("the arm64 binary on a real kernel", () => {
  let guest;
  beforeAll(async () => {
    guest = await bootGuest();
  });
  afterAll(() => guest?.stop());

  describe("GPIO", () => gpioTests(() => guest));
  describe("GPIO keeps the drivers' contract", () => driverContract(() => gpioRig(guest), { hasWire: false }));
  describe("a failing disk", () => diskTests(() => guest));
  describe("USB serial", () => serialTests(() => guest));
});
