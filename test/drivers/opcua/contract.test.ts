import { tcpRelay } from "../../support/relay.ts";
import { driverContract } from "../contract.ts";
import { node, startServer } from "./server.ts";

driverContract(async (stack) => {
  const server = stack.use(await startServer({ secure: true }));
  const relay = stack.use(await tcpRelay(server.port));
  const points = {
    door: node("Door", { type: "boolean" }),
    pump: node("Boolean", { type: "boolean", write: { safe: "off" } }),
    broken: node("Nowhere"),
  };
  return {
    relay,
    device: (timeout) => ({
      driver: "opcua",
      url: `opc.tcp://127.0.0.1:${relay.port}`,
      poll: "300ms",
      timeout,
      points,
    }),
    prepare: (box) => box.run("trust", "peer"),
    setDoor: (isOpen) => server.ask("Door", isOpen),
    pump: async () => (await server.ask("Boolean"))[1],
    unplug: server.stop,
    replug: ({ door }) => server.start({ other_namespaces: 2 }).then(() => server.ask("Door", door)),
  };
});
