import { describe } from "bun:test";
import { udpRelay } from "../../support/relay.ts";
import { COMMUNITY, OWN, startSnmpd } from "../../support/snmpd.ts";
import { driverContract } from "../contract.ts";

describe.skipIf(!process.env.TEST_SNMPD)("snmpd", () =>
  driverContract(async (stack) => {
    const snmpd = stack.use(await startSnmpd([1, 2].map((at) => `override -rw .${OWN}.${at}.0 integer 2`)));
    const relay = stack.use(await udpRelay(snmpd.port));
    const truthValue = { on_value: 1, off_value: 2 };
    const setDoor = (isOpen) => snmpd.set(`${OWN}.1.0`, "i", isOpen ? 1 : 2);
    const points = {
      door: { oid: `${OWN}.1.0`, ...truthValue },
      pump: { oid: `${OWN}.2.0`, ...truthValue, write: { safe: "off" } },
      broken: { oid: `${OWN}.3.0` },
    };
    return {
      relay,
      device: (timeout) => ({
        driver: "snmp",
        url: `udp://127.0.0.1:${relay.port}`,
        community: COMMUNITY,
        poll: "300ms",
        timeout,
        points,
      }),
      setDoor,
      pump: async () => (await snmpd.get(`${OWN}.2.0`)) === "1",
      unplug: snmpd.stop,
      replug: ({ door }) => snmpd.start().then(() => setDoor(door)),
    };
  }),
);
