import { expect, test } from "bun:test";
import { bench, HOT } from "../support/simulated.ts";
import { problemsOf } from "../support/site-test.ts";

test("a point with a least role takes no operator's write by any way, and still obeys its alarms", async () => {
  const sections = { write: { fan: { role: "admin" } }, alarms: { hot: HOT }, agent: { safety_level: "permissive" } };
  await using site = await bench(sections);
  const operator = site.as("operator");
  for (const [command, given] of [["write", { value: 50 }], ["manual"], ["auto"]])
    expect((await operator.call(command, { point: "fan", ...given })).error.code).toBe("forbidden");
  expect((await operator.call("ask", { text: "set the fan to 50" })).result.reply).toContain(
    "fan needs the admin role",
  );
  await site.get("write", { point: "fan", value: 60 });
  await site.set("input", 0, 45);
  expect(site.device.valuesAt("holding", 0)).toEqual([60, 100]);
});

test("an operator can't approve an admin's write to such a point", async () => {
  await using site = await bench({ write: { fan: { role: "admin" } } });
  const [{ approval }] = (await site.ask("set the fan to 50")).actions;
  expect((await site.as("operator").call("approve", { approval })).error.code).toBe("forbidden");
  expect((await site.get("approve", { approval })).status).toBe("done");
});

test.each([
  [{ Hall: ["tmep"] }, "Did you mean temp"],
  [{ Hall: { Air: "temp" } }, "must be a list of 1 to 500 points"],
])("the pages %j are refused", (pages, message) => {
  expect(problemsOf({ pages })).toContain(message);
});
