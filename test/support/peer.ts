import { join } from "node:path";
import { linesOf } from "../../src/base/lines.ts";

/** One of this folder's Python servers. It prints a line of JSON when it is up, and one for each that it is sent. */
export async function startPeer(script, settings) {
  if (!process.env.TEST_PYTHON) throw new Error("Run the tests with scripts/test, which installs their peers.");
  const server = Bun.spawn([process.env.TEST_PYTHON, join(import.meta.dir, script), JSON.stringify(settings)], {
    env: { PYTHONPATH: process.env.TEST_REFERENCES },
    stdin: "pipe",
    stderr: process.env.TEST_VERBOSE ? "inherit" : "ignore",
  });
  const replies = linesOf(server.stdout, 10_000);
  const next = async () => JSON.parse((await replies.next()).value);
  const ask = (...request) => {
    server.stdin.write(`${JSON.stringify(request)}\n`);
    server.stdin.flush();
    return next();
  };
  await next();
  async function stop() {
    server.kill("SIGKILL");
    await server.exited;
  }
  return { ask, stop };
}

/** A peer that can be stopped and started again. `start` takes changes to its settings. */
export async function restartable(script, settings) {
  let running = await startPeer(script, settings);
  return {
    ask: (...request) => running.ask(...request),
    stop: () => running.stop(),
    async start(changes) {
      running = await startPeer(script, { ...settings, ...changes });
    },
    [Symbol.asyncDispose]: () => running.stop(),
  };
}
