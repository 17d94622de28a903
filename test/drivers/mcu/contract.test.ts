import { describe } from "bun:test";
import { serialRelay } from "../../support/relay.ts";
import { FORBIDDEN_PINS, startBoard } from "../../support/simavr.ts";
import { driverContract } from "../contract.ts";

describe.skipIf(!process.env.TEST_FIRMWARE)("the real sketch in simavr", () =>
  driverContract(async (stack) => {
    const board = stack.use(await startBoard());
    const relay = stack.use(await serialRelay(board.port));
    const points = {
      door: { pin: 4, mode: "input" },
      pump: { pin: 17, mode: "output", write: { safe: "off" } },
      broken: { pin: FORBIDDEN_PINS.at(-1), mode: "input" },
    };
    board.drive(4, 0);
    return {
      relay,
      device: (timeout) => ({ driver: "mcu", port: relay.near.path, poll: "300ms", heartbeat: "60s", timeout, points }),
      setDoor: (isOpen) => board.drive(4, isOpen),
      pump: () => board.level(17) === 1,
      unplug: () => relay.near.unplug(),
      replug: () => board.reset() ?? relay.near.plug(),
    };
  }),
);
