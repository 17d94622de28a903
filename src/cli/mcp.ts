import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { Failure } from "../base/errors.ts";
import { findDaemon, noDaemon } from "../channels/control/client.ts";
import { mcpServer } from "../channels/mcp/server.ts";
import { COMMANDS } from "../runtime/commands.ts";
import type { Invocation, Outcome } from "./invocation.ts";

/** Serves until its input ends. */
export async function mcp({ home, flags: { role = "operator" } }: Invocation): Promise<Outcome> {
  if (role !== "viewer" && role !== "operator") throw new Failure("usage", "--role is viewer or operator.");
  const session = await findDaemon(home, role);
  if (!session) throw noDaemon(home.socket);
  const server = mcpServer(session, COMMANDS);
  const { promise: ended, resolve } = Promise.withResolvers<void>();
  server.onclose = resolve;
  process.stdin.once("end", resolve);
  await server.connect(new StdioServerTransport());
  await ended;
  await server.close();
  return {};
}
