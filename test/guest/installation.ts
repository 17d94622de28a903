import { WAIT_LIMIT_MS } from "../support/guest.ts";
import { until } from "../support/waiting.ts";

let homes = 0;

/** A home in the guest, and the binary's commands on it. Disposing of it kills its daemon. */
export async function guestInstallation(guest, config, user = "root", folder) {
  const work = `/tmp/home${++homes}`;
  const home = folder ?? work;
  await guest.put(`${home}/config.yaml`, JSON.stringify(config));
  await guest.put(`${work}/exec`, `echo $$ >"$1"; shift; exec hermes-edge "$@" --home ${home}`);
  await guest.sh(`chown -R ${user} ${home} ${work}`);
  const command = (pidFile, words) => `su ${user} -c 'PATH=/usr/local/bin /bin/sh ${work}/exec ${pidFile} ${words}'`;
  let logStart = 0;
  let isRunning = false;
  const exitStatus = () => /^exited (\d+)\n/m.exec(box.log())?.[1];
  const logShows = (condition, what) => until(condition, () => `${what} in:\n${box.log()}`, WAIT_LIMIT_MS);
  const box = {
    /** The envelope, from the command line. Under emulation, each start of the binary takes seconds. */
    async json(words) {
      const { stdout, stderr } = await guest.run(command("/dev/null", `${words} --json`));
      if (!stdout) throw new Error(`${words} printed nothing:\n${stderr}`);
      return JSON.parse(stdout);
    },
    /** The envelope, straight from the daemon's socket. */
    async call(name, given = {}) {
      const request = JSON.stringify({ command: name, arguments: given });
      return JSON.parse(await guest.sh(`echo '${request}' | nc.openbsd -U ${home}/control.sock`));
    },
    /** Each point's value if it is good, or else why it isn't. */
    async readings() {
      const { result } = await (isRunning ? box.call("read") : box.json("read"));
      const shown = ({ quality, value, error }) => (quality === "good" ? value : (error ?? quality));
      return Object.fromEntries(result.map((reading) => [reading.name, shown(reading)]));
    },
    /** The first readings that meet the condition. */
    async readingsOnce(condition) {
      let readings;
      const met = async () => {
        readings = await box.readings();
        return condition(readings);
      };
      await until(met, () => `${condition} in ${JSON.stringify(readings)}`, WAIT_LIMIT_MS);
      return readings;
    },
    async start() {
      logStart = guest.log().length;
      await guest.sh(`(set +e; ${command(`${work}/pid`, "run")}; echo "exited $?") 2>&1 | cat >&4 2>&4 &`);
      isRunning = true;
      await box.logs("ready");
    },
    configure: (changed) => guest.put(`${home}/config.yaml`, JSON.stringify(changed)),
    signal: (name) => guest.sh(`kill -${name} $(cat ${work}/pid)`),
    /** Gives the exit status. */
    async stop(signal = "TERM") {
      await box.signal(signal);
      isRunning = false;
      return Number(await logShows(exitStatus, "the exit"));
    },
    /** Waits for an event in the daemon's log whose line has the text. */
    logs(event, text = "") {
      const isMeant = (line) => line.includes(`"event":"${event}"`) && line.includes(text);
      return logShows(() => box.log().split("\n").some(isMeant), `${event} ${text}`);
    },
    /** What the daemon has logged since its last start. */
    log: () => guest.log().slice(logStart),
    async [Symbol.asyncDispose]() {
      if (isRunning && exitStatus() === undefined) await box.stop("KILL");
    },
  };
  return box;
}
