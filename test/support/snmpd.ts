import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort, until } from "./waiting.ts";

/** Under the number that RFC 5612 keeps for examples. */
export const OWN = "1.3.6.1.4.1.32473";
export const COMMUNITY = "plant-secret";

/**
 * Debian's snmpd on loopback, with these further lines in its config. `OWN.9.0` is a Counter32 that `count` sets.
 * `get` and `set` use Net-SNMP's own clients.
 */
export async function startSnmpd(lines) {
  const folder = mkdtempSync(join(tmpdir(), "hermes-edge-snmpd-"));
  const port = await freePort();
  const file = (name, text) => writeFileSync(join(folder, name), text) ?? join(folder, name);
  const counter = file(
    "counter.sh",
    `while read verb; do
      [ $verb != PING ] || { echo PONG; continue; }
      read oid
      [ $verb = get ] && printf '%s\\ncounter\\n%s\\n' $oid $(cat ${folder}/count) || echo NONE
    done`,
  );
  const own = [`rwcommunity ${COMMUNITY} 127.0.0.1`, `pass_persist .${OWN}.9 /bin/sh ${counter}`];
  const config = file("test.conf", `${[...own, ...lines].join("\n")}\n`);
  const env = { PATH: process.env.PATH, SNMP_PERSISTENT_DIR: folder, SNMPCONFPATH: folder, MIBS: "" };
  const client = async (tool, ...words) => {
    const all = [tool, "-v2c", "-c", COMMUNITY, "-Oqv", "-t", "5", `127.0.0.1:${port}`, ...words];
    return (await new Response(Bun.spawn(all.map(String), { env, stderr: "ignore" }).stdout).text()).trim();
  };
  let agent;
  const snmpd = {
    port,
    get: (oid) => client("snmpget", oid),
    set: (oid, type, value) => client("snmpset", oid, type, value),
    count: (value) => void Bun.spawnSync(["mv", file("count.new", String(value)), join(folder, "count")]),
    async start() {
      const log = file("log", "");
      // Without SMUX it opens no other port.
      agent = Bun.spawn(
        [process.env.TEST_SNMPD, "-f", "-C", "-c", config, "-I", "-smux", "-Lf", log, `udp:127.0.0.1:${port}`],
        { env, stderr: "ignore" },
      );
      await until(async () => (await Bun.file(log).text()).includes("NET-SNMP version"));
    },
    async stop() {
      agent.kill("SIGKILL");
      await agent.exited;
    },
    async [Symbol.asyncDispose]() {
      await snmpd.stop();
      rmSync(folder, { recursive: true });
    },
  };
  snmpd.count(0);
  await snmpd.start();
  return snmpd;
}
