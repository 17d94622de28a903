import { writeFileSync } from "node:fs";
import { findDaemon } from "../../src/channels/control/client.ts";
import { installation } from "./binary.ts";
import { until } from "./waiting.ts";

/** A home of the compiled binary, whose daemon is reached by its socket. */
export function runnable(config) {
  const box = installation(config);
  let daemon;
  const site = Object.assign(box, {
    call: async (command, given = {}) => await (await findDaemon(box.home)).call(command, given),
    configure: (changed) => writeFileSync(box.home.config, JSON.stringify(changed)),
    async start() {
      daemon = await box.daemon();
    },
    /** Gives the exit status. */
    async stop() {
      daemon.child.kill("SIGTERM");
      return (await daemon.ended()).status;
    },
    log: () => daemon.stderr,
    /** Each point's value if it is good, or else why it isn't. */
    async readings() {
      const shown = ({ quality, value, error }) => (quality === "good" ? value : (error ?? quality));
      return Object.fromEntries((await site.call("read")).result.map((reading) => [reading.name, shown(reading)]));
    },
    /** The first readings that meet the condition. */
    async readingsOnce(condition) {
      let readings;
      const met = async () => {
        readings = await site.readings();
        return condition(readings);
      };
      await until(met, () => `${condition} in ${JSON.stringify(readings).slice(0, 1000)}`);
      return readings;
    },
    /** The status of a write, or the code of its error. */
    async write(point, value) {
      const { result, error } = await site.call("write", { point, value });
      return result?.status ?? error.code;
    },
    async [Symbol.asyncDispose]() {
      await daemon?.[Symbol.asyncDispose]();
      box.home[Symbol.dispose]();
    },
  });
  return site;
}
