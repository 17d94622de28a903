import { restartable } from "../../support/peer.ts";
import { tcpRelay } from "../../support/relay.ts";
import { freePort } from "../../support/waiting.ts";
import { driverContract } from "../contract.ts";

driverContract(async (stack) => {
  const port = await freePort();
  const units = (door) => ({ 0: { input: [0], holding: [0], coil: [0], discrete: [Number(door)] } });
  const peer = stack.use(await restartable("pymodbus_server.py", { units: units(false), framer: "socket", port }));
  const relay = stack.use(await tcpRelay(port));
  const points = {
    door: { table: "discrete", address: 0 },
    pump: { table: "coil", address: 0, write: { safe: "off" } },
    broken: { table: "input", address: 5000 },
  };
  return {
    relay,
    device: (timeout) => ({ driver: "modbus", url: `tcp://127.0.0.1:${relay.port}`, poll: "200ms", timeout, points }),
    setDoor: (isOpen) => peer.ask(0, "discrete", 0, Number(isOpen)),
    pump: async () => Boolean(await peer.ask(0, "coil", 0)),
    unplug: peer.stop,
    replug: ({ door }) => peer.start({ units: units(door) }),
  };
});
