import { connectAsync } from "mqtt";
import { startBroker } from "../../support/mosquitto.ts";
import { tcpRelay } from "../../support/relay.ts";
import { driverContract } from "../contract.ts";

// The device is a relay on a real Mosquitto, which tells its state at each change and when it is asked.
driverContract(async (stack) => {
  const broker = stack.use(await startBroker());
  const relay = stack.use(await tcpRelay(broker.port));
  const state = { door: "OFF", pump: "OFF", broken: "n/a" };
  const client = await connectAsync({ host: "127.0.0.1", port: broker.port, reconnectPeriod: 100 });
  stack.defer(() => client.endAsync(true));
  const tell = () => void client.publish("relay/state", JSON.stringify(state));
  client.on("error", () => {});
  client.on("message", (topic, payload) => {
    if (topic === "relay/set") state.pump = String(payload);
    tell();
  });
  await client.subscribeAsync(["relay/set", "relay/get"]);
  const points = {
    door: { path: "door", type: "boolean" },
    pump: { path: "pump", type: "boolean", command_topic: "relay/set", write: { safe: "off" } },
    broken: { path: "broken" },
  };
  const keys = { driver: "mqtt", url: `mqtt://127.0.0.1:${relay.port}`, topic: "relay/state", points };
  return {
    relay,
    device: (timeout) => ({
      ...{ ...keys, timeout, request: { topic: "relay/get", every: "1s" } },
      stale_after: timeout.endsWith("ms") ? "1200ms" : "1m",
    }),
    setDoor: (isOpen) => Object.assign(state, { door: isOpen ? "ON" : "OFF" }) && tell(),
    pump: () => state.pump === "ON",
    unplug: () => broker.stop("SIGKILL"),
    replug: () => Object.assign(state, { pump: "OFF" }) && broker.start(),
  };
});
