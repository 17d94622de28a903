import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { installation } from "../support/binary.ts";
import { scriptedDevice } from "../support/device.ts";
import { withCrc } from "../support/rtu-bus.ts";
import { pluggablePort } from "../support/serial.ts";
import { until } from "../support/waiting.ts";

const PAUSE_MS = 1200;

/** Stops a daemon while its request is in flight, answers in time, and gives the device's health afterwards. */
async function healthAfterPauses(url, far) {
  const plc = { driver: "modbus", url, poll: "100ms", timeout: "1s", points: { a: { table: "holding", address: 0 } } };
  using box = installation({ devices: { plc } });
  await using daemon = await box.daemon();
  const nextRequest = () => new Promise((resolve) => far.take(resolve));
  for (let round = 0; round < 3; round++) {
    const reply = await nextRequest();
    daemon.child.kill("SIGSTOP");
    await until(() => readFileSync(`/proc/${daemon.child.pid}/stat`, "utf8").includes(") T "));
    reply();
    await Bun.sleep(PAUSE_MS);
    daemon.child.kill("SIGCONT");
  }
  (await nextRequest())();
  return (await box.json("status")).result.devices[0];
}

/** Replies at once, unless someone has asked to `take` the next reply. */
function farEnd() {
  const takers = [];
  return {
    take: (taker) => takers.push(taker),
    hear: (reply) => (takers.length > 0 ? takers.shift()(reply) : reply()),
  };
}

test("over TCP, a reply that came while the daemon was stopped is no miss", async () => {
  const far = farEnd();
  using device = await scriptedDevice({ holding: [7] });
  device.intercept = ({ reply }) => far.hear(reply) || true;
  expect(await healthAfterPauses(`tcp://127.0.0.1:${device.port}`, far)).toMatchObject({ online: true, errors: 0 });
});

test("over a serial port, a reply that came while the daemon was stopped is no miss", async () => {
  const far = farEnd();
  await using port = await pluggablePort(() => far.hear(() => port.send(withCrc([1, 3, 2, 0, 7]))));
  expect(await healthAfterPauses(`rtu://${port.path}`, far)).toMatchObject({ online: true, errors: 0 });
});
