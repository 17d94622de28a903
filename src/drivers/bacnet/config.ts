import { clientDriver } from "../client/config.ts";
import { type BacnetAddress, schemas } from "./settings.ts";

export const bacnet = clientDriver({
  name: "bacnet",
  schemas,
  check({ network, mac }, complain) {
    if ((network === undefined) !== (mac === undefined))
      complain(mac ? "network" : "mac", "is missing: a device behind a router needs both network and mac");
  },
  locate({ object, write, ...own }, device, complain) {
    const priority = own.priority ?? device?.priority;
    if (write && device && priority === undefined)
      complain(
        "priority",
        "is missing, here and on the device. Give the one from 1 to 16 that the site has set aside for this box",
      );
    const address: BacnetAddress = { ...object, priority };
    const slot = [device?.url, device?.network, device?.mac, object.type, object.instance, priority].join();
    return { address, usual: object.holds === "binary" ? "boolean" : undefined, commandSlot: write && slot };
  },
  async load() {
    const { BacnetClient } = await import("./client.ts");
    return (settings, { services }) => new BacnetClient(settings, services);
  },
  scan: async (settings, { services }) => await (await import("./scan.ts")).scan(settings, services),
  settingsToScan(target, { network, mac, instance, community }) {
    const isMeant = target.startsWith("bacnet://") || (target.startsWith("udp://") && community === undefined);
    if (!isMeant) return undefined;
    const numbered = (given?: string) => (given !== undefined && /^\d+$/.test(given) ? Number(given) : given);
    return {
      url: target.replace(/^bacnet/, "udp"),
      network: numbered(network),
      mac: numbered(mac),
      instance: numbered(instance),
    };
  },
});
