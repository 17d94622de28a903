import { clientDriver } from "../client/config.ts";
import { schemas } from "./settings.ts";

export const snmp = clientDriver({
  name: "snmp",
  schemas,
  check(settings, complain) {
    const { version, community, username } = settings;
    const isThree = version === undefined ? username !== undefined : version !== "2c";
    if (isThree && username === undefined) complain("username", "is missing, and version 3 needs it");
    if (isThree && community !== undefined) complain("community", "is for version 2c, and this device has version 3");
    if (!isThree && community === undefined)
      complain("community", "is missing. For version 3, give username in its place");
    for (const key of isThree ? [] : (["username", "auth_password", "privacy_password", "context"] as const))
      if (settings[key] !== undefined) complain(key, "is for version 3");
    if (settings.privacy_password && !settings.auth_password)
      complain("auth_password", "is missing, and privacy_password needs it");
  },
  locate: ({ oid }) => ({ address: oid }),
  // To blank a word that everyone knows would only garble messages.
  secrets: ({ community, auth_password, privacy_password }) => [
    /^(?:public|private)$/.test(community ?? "") ? undefined : community,
    auth_password,
    privacy_password,
  ],
  async load() {
    const { SnmpClient } = await import("./client.ts");
    return (settings, context) => new SnmpClient(settings, context);
  },
  scan: async (settings, { services }, { oid }) => await (await import("./scan.ts")).scan(settings, oid, services),
  settingsToScan: (target, { community = "public" }) =>
    /^(?:snmp|udp):\/\//.test(target) ? { url: target.replace(/^snmp/, "udp"), community } : undefined,
});
