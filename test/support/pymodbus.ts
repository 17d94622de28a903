import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOM_REGISTERS } from "./home.ts";
import { startPeer } from "./peer.ts";
import { nullModem } from "./serial.ts";
import { freePort } from "./waiting.ts";

const serve = (settings) => startPeer("pymodbus_server.py", settings);

/** An independent Modbus TCP server, whose registers the test reads and sets from the inside. */
export async function startPymodbus(tables = ROOM_REGISTERS, givenPort) {
  const port = givenPort ?? (await freePort());
  const { ask, stop } = await serve({ units: { 0: tables }, framer: "socket", port });
  const access = (...request) => ask(0, ...request);
  return { port, get: access, set: access, stop, [Symbol.asyncDispose]: stop };
}

/** Several units behind a URL of the given scheme. `get` and `set` take the unit first. */
export async function startPymodbusBus(scheme, units) {
  const folder = mkdtempSync(join(tmpdir(), "hermes-edge-bus-"));
  const port = await freePort();
  const path = join(folder, "near");
  let cable;
  let server;
  const bus = {
    path,
    url: scheme === "rtu" ? `rtu://${path}?baud=115200` : `${scheme}://127.0.0.1:${port}`,
    get: (...request) => server.ask(...request),
    set: (...request) => server.ask(...request),
    async plug() {
      cable = scheme === "rtu" ? await nullModem(folder) : undefined;
      server = await serve({
        units,
        framer: scheme === "tcp" ? "socket" : "rtu",
        ...(cable ? { path: cable.far } : { port }),
      });
    },
    unplug: () => Promise.all([server.stop(), cable?.stop()]),
    async [Symbol.asyncDispose]() {
      await bus.unplug();
      rmSync(folder, { recursive: true });
    },
  };
  await bus.plug();
  return bus;
}
