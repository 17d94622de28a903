import { expect, test } from "bun:test";
import { en } from "../../src/base/messages/en.ts";
import { runSlash } from "../../src/channels/console/slash.ts";
import { moment } from "../../src/config/fields.ts";
import { COMMANDS } from "../../src/runtime/commands.ts";
import { bench } from "../support/simulated.ts";

test.each([
  ["2026-03-01", "2026-02-28T15:00Z"],
  ["2026-03-01 14:05", "2026-03-01T05:05Z"],
  ["2026-03-01T14:05:30.5", "2026-03-01T05:05:30.500Z"],
  ["2026-03-01T14:05Z", "2026-03-01T14:05Z"],
  ["2026-03-01T14:05:00-05:00", "2026-03-01T19:05Z"],
  ["2026-03-01T14:05+0100", "2026-03-01T13:05Z"],
])("on a site in Tokyo, %s is %s", (given, wanted) => {
  expect(moment.parse(given)({ timezone: "Asia/Tokyo" })).toBe(Date.parse(wanted));
});

test("a time is typed and shown in the site's zone, whatever the machine's", async () => {
  await using site = await bench({ site: { timezone: "Asia/Kathmandu" } }, { start: "2026-03-01T00:00Z" });
  await site.meanwhile(site.get("estop", { reason: "drill" }));
  const options = { commands: COMMANDS, say: en, signal: new AbortController().signal };
  const typed = async (line) => (await runSlash(line, site.as("admin"), options)).text;
  expect(await typed("/audit --since 2026-03-01T05:44")).toContain("2026-03-01 05:45");
  expect(await typed("/audit --since 2026-03-01T05:50")).not.toContain("estop");
});
