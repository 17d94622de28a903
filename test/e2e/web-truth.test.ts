// The console must not mislead.
import { describe, expect, test } from "bun:test";
import { useBrowser } from "../support/browser.ts";
import { RACK3_HOT } from "../support/home.ts";
import { httpSite } from "../support/http-site.ts";
import { scriptedModel } from "../support/model-server.ts";
import { until } from "../support/waiting.ts";
import { call } from "../support/work.ts";

const { visit, hasChromium } = useBrowser();

const withVirtual = (points, more) =>
  httpSite({ alarms: {}, devices: { own: { driver: "virtual", points } }, ...more });
const PLAN = "make things ready, then get it all going";
const STEPS = [{ set: "fan1_speed", to: 70 }, { wait: 600 }, { set: "pump", to: "on" }];

describe.skipIf(!hasChromium)("in Chromium", () => {
  test("under the stop, each page names the outputs of a silent device, also after a reload", async () => {
    await using site = await httpSite({ device: { timeout: "200ms" } });
    await using page = await visit(site, "operator");
    await site.post("estop");
    await page.sees("NOT known to be safe: fan1_speed, door");
    site.device.unplug();
    await page.open("devices");
    await page.reload();
    await page.sees("NOT known to be safe: fan1_speed, Rack 3 fan, door, pump");
    await site.device.replug();
    await page.misses("NOT known to be safe: fan1_speed, Rack 3 fan");
  });

  test("a value keeps its digits, and a point that has no history opens no other's", async () => {
    await using site = await withVirtual({ meter: { initial: 1234567.89, unit: "kWh" }, note: { initial: "hello" } });
    await using page = await visit(site, "viewer");
    await page.go("Points");
    await page.sees("1234567.89 kWh");
    await page.press("meter", "link");
    await page.sees("meter: 1234567.89 kWh");
    for (const [name, words] of [
      ["note", "note is a text, and has no history."],
      ["metre", "There is no point metre."],
    ]) {
      await page.open(`history/${name}`);
      await page.sees(words);
      expect(await page.locator(".chart").count()).toBe(0);
    }
  });

  test("a chart shows only states that occurred", async () => {
    await using site = await withVirtual({ mode: { initial: "low", states: ["low", "middle", "high"], write: {} } });
    await site.post("write", { point: "mode", value: "high" });
    const { result } = await site.post("history", { point: "mode", step: "7d" });
    expect(result.at(-1)).toMatchObject({ min: 0, mean: 2, max: 2 });
    await using page = await visit(site, "viewer");
    await page.open("history/mode");
    await page.press("30 d");
    await page.sees(/mode: (low … )?high/);
  });

  test("times are in the site's zone, wherever the browser is", async () => {
    await using site = await httpSite({ site: { timezone: "Asia/Kathmandu" } });
    const { since } = (await site.post("estop")).result.stop;
    await using page = await visit(site, "viewer", { timezoneId: "America/Lima" });
    await page.sees(new Date(since).toLocaleTimeString("en-GB", { timeZone: "Asia/Kathmandu" }));
    await page.sees("Times are in Asia/Kathmandu");
    const { text } = (await site.post("slash", { line: "/status" })).result;
    expect(text).toContain(new Date(since).toLocaleTimeString("en-GB", { timeZone: "Asia/Kathmandu" }));
  });

  test("a line that says Done goes by itself, and a hold goes with its alarm's hold", async () => {
    await using site = await httpSite();
    site.device.input.set(1, 450);
    await using page = await visit(site, "operator", { viewport: { width: 1024, height: 1200 } });
    await page.clock.install();
    await page.go("Points");
    await page.sees("held by hot");
    await site.post("disable", { name: "hot" }, "admin");
    await page.misses("held by hot");
    await page.tile("fan1_speed").locator("input").fill("55");
    await page.keyboard.press("Enter");
    await page.sees("Done: set fan1_speed");
    await page.clock.fastForward(9000);
    await page.misses("Done: set fan1_speed");
  });

  test("a suppressed alarm isn't called cleared", async () => {
    await using site = await httpSite({ alarms: { hot: { ...RACK3_HOT, suppress_when: "pump" } } });
    site.device.input.set(1, 450);
    await using page = await visit(site, "viewer");
    await page.sees("active, unacknowledged");
    await site.post("write", { point: "pump", value: "on" });
    await page.sees("suppressed, unacknowledged");
  });

  test.each(["Chat", "Tasks"])("a plan that is cancelled from %s says which writes it made", async (view) => {
    using model = scriptedModel(call("plan", { steps: STEPS }), "It has ended.");
    await using site = await httpSite({ model: model.ollama });
    await using page = await visit(site, "operator");
    await page.go("Chat");
    await page.say(PLAN);
    await page.press("Approve");
    await until(() => site.device.holding.get(0) === 70);
    await page.go(view);
    await page.press("Cancel");
    await page.sees(/Done: set fan1_speed.*70 %[\s\S]*Left: set pump/);
    expect(site.device.writes()).toEqual([[0, 70]]);
  });

  test("a plan that an orderly restart cuts is a dead letter, with no Retry that would fail", async () => {
    using model = scriptedModel(call("plan", { steps: STEPS }));
    await using site = await httpSite({ model: model.ollama });
    await site.post("ask", { text: PLAN, conversation: "a" });
    void site.post("ask", { text: "yes", conversation: "a" }).catch(() => {});
    await until(() => site.device.holding.get(0) === 70);
    site.daemon.child.kill("SIGTERM");
    await site.daemon.ended();
    await site.restart();
    await using page = await visit(site, "operator");
    await page.go("Tasks");
    await page.sees("A restart cut a plan short");
    expect(await page.control("Retry").count()).toBe(0);
    await page.press("Discard");
    await until(async () => (await site.post("tasks-log", { dead: true })).result.length === 0);
  });

  test("an operator is told of a proposal for as long as it waits for an admin", async () => {
    await using site = await httpSite();
    await using page = await visit(site, "operator");
    await site.post("ask", { text: "whenever rack 3 temperature is above 50, turn on the pump" });
    await page.press("The proposal rack3_temp_above_50 waits for an admin.", "link");
    await page.sees("· waits for an admin");
    const [{ proposal }] = (await site.post("proposals-list")).result;
    await site.post("proposals-reject", { proposal }, "admin");
    await page.misses("waits for an admin");
  });

  test("a token's link works on the open page, and a bad one says so", async () => {
    await using site = await httpSite();
    await using page = await visit(site);
    await page.getByLabel("Token").waitFor();
    for (const [token, words] of [
      [site.tokens.viewer, "the-viewer"],
      [site.tokens.admin, "the-admin"],
      ["he_wrong", "That token isn't known here."],
    ]) {
      await page.goto(`${site.url}/#token=${token}`);
      await page.sees(words);
      expect(page.url()).not.toContain("token");
    }
  });

  test("a second tab shares the sign-in, and one with another token leaves the first as it is", async () => {
    await using site = await httpSite();
    await using panel = await visit(site);
    await panel.getByLabel("Token").fill(site.tokens.viewer);
    await panel.getByLabel("Stay signed in").check();
    await panel.press("Sign in");
    await panel.sees("the-viewer");
    const context = panel.context();
    await using admin = await visit(site, "admin", { context });
    await admin.sees("the-admin");
    await site.box.run("token", "revoke", "the-admin");
    await admin.sees("This token has been revoked.");
    await admin.reload();
    await admin.getByLabel("Token").waitFor();
    await panel.reload();
    await panel.sees("the-viewer");

    await using first = await visit(site, "operator");
    await first.sees("the-operator");
    await using second = await visit(site, undefined, { context: first.context() });
    await second.sees("the-operator");
    await second.press("Sign out");
    await first.getByLabel("Token").waitFor();
  });
});
