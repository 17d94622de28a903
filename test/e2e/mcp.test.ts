import { expect, test } from "bun:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { COMMANDS } from "../../src/runtime/commands.ts";
import { BINARY, installation } from "../support/binary.ts";
import { httpSite } from "../support/http-site.ts";
import { ADMINS, OPERATORS } from "../support/roles.ts";

async function assistant({ box }, ...words) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: BINARY, args: ["mcp", "--home", box.home.folder, ...words] }),
  );
  return {
    tools: async () => (await client.listTools()).tools,
    use: async (name, given) => (await client.callTool({ name, arguments: given })).structuredContent,
    [Symbol.asyncDispose]: () => client.close(),
  };
}

test("an assistant reads, and its write waits for a person", async () => {
  await using site = await httpSite();
  await using mcp = await assistant(site);
  expect((await mcp.use("read", { points: ["rack3_temp"] })).result).toMatchObject([{ value: 30.5, quality: "good" }]);
  const { status, approval } = (await mcp.use("write", { point: "fan1_speed", value: 70 })).result;
  const refusals = [
    await mcp.use("approve", { approval }),
    await mcp.use("write", { point: "fan1_speed", value: 71, override: true }),
  ];
  await mcp.use("ask", { text: "emergency stop" });
  expect(status).toBe("pending");
  expect(refusals.map(({ error }) => error.code)).toEqual(["forbidden", "forbidden"]);
  expect(site.device.writes()).toEqual([]);
  expect((await site.post("approve", { approval })).http).toBe(200);
  expect((await mcp.use("why", { point: "rack3_fan" })).result.owner).toBeNull();
  expect((await mcp.use("audit", {})).result.at(-1)).toMatchObject({
    channel: "mcp",
    status: "done",
    decided_by: "the-operator",
  });
});

test("it is offered, and let use, only what looks or proposes", async () => {
  await using site = await httpSite();
  for (const [role, own] of [
    ["viewer", []],
    ["operator", ["write"]],
  ]) {
    await using mcp = await assistant(site, "--role", role);
    const refused = [];
    for (const name of Object.keys(COMMANDS))
      if ((await mcp.use(name, { unknown_key: 1 })).error?.code === "forbidden") refused.push(name);
    expect(refused.sort()).toEqual(
      [...OPERATORS, ...ADMINS, "cancel", "fleet", "deploy", "rollback"].filter((name) => !own.includes(name)).sort(),
    );
    const tools = await mcp.tools();
    expect([...tools.map(({ name }) => name), ...refused].sort()).toEqual(Object.keys(COMMANDS).sort());
    expect(
      tools
        .filter(({ annotations }) => !annotations.readOnlyHint)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(["ask", "call", ...own]);
  }
  expect((await site.box.pipe("not json\n", "mcp")).status).toBe(0);
});

test("with no daemon it says so, on standard error", async () => {
  using box = installation({});
  expect(await box.run("mcp")).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("No daemon is running"),
  });
});
