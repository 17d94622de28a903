import { specOf } from "../../src/agent/toolbox.ts";
import { systemClock } from "../../src/base/clock.ts";
import { roomConfig, tempHome } from "./home.ts";
import { siteOn } from "./site.ts";

/** Every tool that comes with the product, as a model is told of it. */
export async function bundledTools() {
  const config = roomConfig(1, {
    model: { name: "none", base_url: "http://127.0.0.1:1" },
    mqtt: { url: "mqtt://127.0.0.1:1", topic: "site/box", fleet: true },
  });
  config.devices.board = { driver: "mcu", port: "/nonexistent/tty" };
  using home = tempHome(config);
  const site = siteOn(home, { clock: systemClock, serve: true });
  await site.start();
  try {
    await site.get("skills-list");
    const { agentStack, learning } = site.runtime;
    // The library's own list has those that are off until `agent.tools` names them.
    const all = [...agentStack.toolbox.tools, ...learning.library.settings.skills.flatMap(({ tools }) => tools)];
    return [...new Map(all.map((tool) => [tool.name, specOf(tool)])).values()];
  } finally {
    await site.runtime.stop("asked");
  }
}

export const AWKWARD_SCHEMA = {
  type: "object",
  $defs: { node: { type: "object", properties: { next: { $ref: "#/$defs/node" } } } },
  required: ["pin", "absent"],
  properties: {
    pin: { type: "string", pattern: "\\d+", minLength: 4000, maxLength: 100_000, description: "A number" },
    note: { type: ["string", "null"], maxLength: 256, format: "email" },
    count: { type: "integer", minimum: -Number.MAX_SAFE_INTEGER, maximum: 5, multipleOf: 2 },
    big: { type: "integer", minimum: -1e9, maximum: 1e9 },
    none: { enum: [] },
    tree: { $ref: "#/$defs/node" },
    lost: { $ref: "#/nowhere" },
    list: { type: "array", maxItems: 50_000, items: { oneOf: [{ const: "a" }, { type: "boolean" }] } },
    any: true,
  },
};
