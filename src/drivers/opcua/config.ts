import { clientDriver } from "../client/config.ts";
import { schemas } from "./settings.ts";

export const opcua = clientDriver({
  name: "opcua",
  schemas,
  check({ username, password, security }, complain, warn) {
    if ((username === undefined) !== (password === undefined))
      complain(username === undefined ? "username" : "password", "is missing: give both username and password");
    if (password !== undefined && security === "none")
      warn("security", "is none, so the password goes to whoever answers at that address");
  },
  locate: ({ node }) => ({ address: node }),
  secrets: ({ password }) => [password],
  async load() {
    const { OpcuaClient } = await import("./client.ts");
    return (settings, context) => new OpcuaClient(settings, context);
  },
  scan: async (settings, context) => await (await import("./scan.ts")).scan(settings, context),
  certificate: async (settings, context) =>
    await (await import("./connection.ts")).certificateOf({ ...context, settings }),
  settingsToScan: (url) => (url.startsWith("opc.tcp://") ? { url } : undefined),
});
