import { createServer } from "node:net";

/** Waits for a condition, and gives its first truthy value. */
export async function until(condition, what = String(condition), limitMs = 30_000) {
  const givesUpAt = performance.now() + limitMs;
  for (;;) {
    const askedAt = performance.now();
    const value = await condition();
    if (value) return value;
    if (performance.now() > givesUpAt)
      throw new Error(`Gave up waiting for ${typeof what === "function" ? what() : what}`);
    // A costly condition, such as one that runs a command, must leave the processor to what it waits for.
    await Bun.sleep(Math.min(200, 5 + performance.now() - askedAt));
  }
}

// Each worker has ports of its own, below those that the kernel hands out (from 32768). So neither another worker nor
// an outgoing connection takes one before its server has started, or while that is down.
const PORTS_PER_WORKER = 1000;
const FIRST_PORT = 20_000 + (Number(process.env.BUN_TEST_WORKER_ID ?? 0) % 12) * PORTS_PER_WORKER;
let portOffset = Math.floor(Math.random() * PORTS_PER_WORKER);

/** A loopback port that nothing listens on. */
export async function freePort() {
  for (let tries = 0; tries < PORTS_PER_WORKER; tries++) {
    const port = FIRST_PORT + (portOffset++ % PORTS_PER_WORKER);
    const server = createServer();
    const isFree = await new Promise((resolve) => {
      server.on("error", () => resolve(false)).listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
    });
    if (isFree) return port;
  }
  throw new Error(`No port from ${FIRST_PORT} to ${FIRST_PORT + PORTS_PER_WORKER - 1} is free.`);
}
