import { restartable } from "../../support/peer.ts";
import { udpRelay } from "../../support/relay.ts";
import { freePort } from "../../support/waiting.ts";
import { driverContract } from "../contract.ts";

driverContract(async (stack) => {
  const port = await freePort();
  const peer = stack.use(await restartable("bacnet_device.py", { port }));
  const relay = stack.use(await udpRelay(port));
  const setDoor = (isOpen) => peer.ask("binary-input:1", "presentValue", Number(isOpen));
  const points = {
    door: { object: "binary-input:1" },
    pump: { object: "binary-output:1", write: { safe: "off" } },
    broken: { object: "analog-input:99" },
  };
  return {
    relay,
    device: (timeout) => ({
      driver: "bacnet",
      url: `udp://127.0.0.1:${relay.port}`,
      priority: 8,
      poll: "200ms",
      timeout,
      points,
    }),
    setDoor,
    pump: async () => (await peer.ask("binary-output:1", "presentValue")) === 1,
    unplug: peer.stop,
    replug: ({ door }) => peer.start().then(() => setDoor(door)),
  };
});
