// 1,000 points at one second from each of OPC UA, BACnet and SNMP, on their real peers.
import { node, startServer } from "../../../test/drivers/opcua/server.ts";
import { run } from "../../../test/support/binary.ts";
import { restartable } from "../../../test/support/peer.ts";
import { COMMUNITY, OWN, startSnmpd } from "../../../test/support/snmpd.ts";
import { freePort } from "../../../test/support/waiting.ts";
import { startDaemon } from "./daemon.ts";
import { observe, row } from "./figures.ts";

const COUNT = 1000;
const numbers = Array.from({ length: COUNT }, (_, at) => at);
const pointsOf = (keys: (at: number) => object) => Object.fromEntries(numbers.map((at) => [`p${at}`, keys(at)]));

export async function measureDrivers(binary: string, seconds: number): Promise<void> {
  async function measure(name: string, peer: object): Promise<void> {
    const prepare = async (home: string) => void (await run(["trust", "peer", "--home", home], { binary }));
    await using daemon = await startDaemon(binary, { devices: { peer } }, { prepare });
    const usage = await observe(daemon.pid, seconds);
    const good = (await daemon.call("read")).filter(({ quality }) => quality === "good");
    row(`${name}: good points`, good.length, { least: COUNT });
    row("  polls skipped", (await daemon.call("status")).devices[0]?.skipped_polls ?? 0);
    row("  most anonymous memory, MiB", usage.mostAnonymous, { most: 128 });
    row("  CPU, % of a core", usage.cpu);
  }
  {
    await using server = await startServer({ secure: true, tags: COUNT });
    await measure("OPC UA, all changing", {
      driver: "opcua",
      url: server.url,
      points: pointsOf((at) => node(`Tag${at}`)),
    });
  }
  {
    const port = await freePort();
    await using _device = await restartable("bacnet_device.py", { port, tags: COUNT });
    const points = pointsOf((at) => ({ object: `analog-value:${100 + at}` }));
    await measure("BACnet", { driver: "bacnet", url: `udp://127.0.0.1:${port}`, points });
  }
  await using snmpd = await startSnmpd(numbers.map((at) => `override .${OWN}.1.${at}.0 integer ${at}`));
  const points = pointsOf((at) => ({ oid: `${OWN}.1.${at}.0` }));
  await measure("SNMP", { driver: "snmp", url: `udp://127.0.0.1:${snmpd.port}`, community: COMMUNITY, points });
}
