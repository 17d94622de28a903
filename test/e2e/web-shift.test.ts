// What a shift needs of the console.
import { describe, expect, test } from "bun:test";
import { userInfo } from "node:os";
import { join } from "node:path";
import { PHONE, useBrowser } from "../support/browser.ts";
import { scriptedEmbedder } from "../support/embedder.ts";
import { RACK3_HOT } from "../support/home.ts";
import { httpSite } from "../support/http-site.ts";
import { httpError, scriptedModel } from "../support/model-server.ts";
import { until } from "../support/waiting.ts";
import { webhook } from "../support/webhook.ts";

const { visit, hasChromium } = useBrowser();

const TALL = { viewport: { width: 1024, height: 1200 } };
const LOOP = { set: "fan1_speed", pid: { measure: "rack1_inlet_temp", setpoint: 24.5, gain: 2, integral: "1m" } };
const VIEWS = "attention pages points history/rack3_temp,pump chat rules tasks traces audit memory devices".split(" ");

describe.skipIf(!hasChromium)("in Chromium", () => {
  test("a page has its groups, limits, trends and loop, and an area has a page too", async () => {
    const pages = { Cooling: { Racks: ["rack3_temp"], Control: ["fan1_speed"] } };
    const points = { spare: { table: "input", address: 0, area: "Server room", hidden: true } };
    await using site = await httpSite({ pages, points, rules: { hold: LOOP } });
    await using page = await visit(site, "viewer", TALL);
    await page.go("Pages");
    await page.sees("alarm above 40");
    expect(await page.locator("main h2").allTextContents()).toEqual(["Racks", "Control"]);
    await page.tile("rack3_temp").locator("polyline").first().waitFor({ state: "attached" });
    await page.sees("controlling");
    expect(await page.locator(".loop").textContent()).toStartWith("Setpoint24.5 °CMeasure24.5 °COutput40 %");
    await page.press("Server room", "link");
    await page.tile("rack3_fan").waitFor();
    expect(await page.locator(".point").count()).toBe(1);
    await page.go("Points");
    for (const [sought, found] of [
      ["", 6],
      ["spare", 1],
      ["fill pump", 1],
    ]) {
      await page.getByLabel("Find a point").fill(sought);
      await until(async () => (await page.locator(".point").count()) === found);
    }
    expect(await page.tile("pump").count()).toBe(1);
    expect(page.complaints).toEqual([]);
  });

  test("Hand, Off and Auto take an output from its rule and give it back, with why one tap away", async () => {
    const points = { gate: { table: "holding", address: 2, write: { role: "admin" } }, door: undefined };
    await using site = await httpSite({ points, rules: { cool: { set: "pump", on_when: "rack3_temp > 20" } } });
    await using page = await visit(site, "operator", TALL);
    await page.go("Points");
    const button = (name, more) => page.tile("pump").getByRole("button", { name, exact: true, ...more });
    await button("Why").click();
    await page.sees("rack3_temp (30.5 °C) > 20");
    for (const [mode, coil, inManual] of [
      ["Off", 0, 1],
      ["Hand", 1, 1],
      ["Off", 0, 1],
      ["Auto", 1, 0],
    ]) {
      await button(mode).click();
      await page.press("Yes");
      await button(mode, { pressed: true }).waitFor();
      await until(() => site.device.coil.get(0) === coil);
      expect((await site.post("status")).result.manual).toHaveLength(inManual);
    }
    expect(await page.tile("gate").getByRole("button").allTextContents()).toEqual(["Why"]);
  });

  test("on a phone, an alarm's card has its limit, value, runbook and trend, and the count stays in view", async () => {
    const alarms = {
      hot: { ...RACK3_HOT, runbook: "Check the filter." },
      both: { when: "rack3_temp > 41 and not pump" },
    };
    await using site = await httpSite({ alarms });
    site.device.input.set(1, 450);
    await using page = await visit(site, "operator", PHONE);
    for (const text of ["Rack 3 temperature: 45 °C alarm above 40 °C", "Check the filter.", "rack3_temp (45 °C) > 41"])
      await page.sees(text);
    await page.locator(".alarm polyline").first().waitFor({ state: "attached" });
    await page.go("Points");
    await page.control("Sign out").scrollIntoViewIfNeeded();
    const { x, y, width } = await page.control("Alarms: 2", "link").boundingBox();
    expect(await page.evaluate(() => scrollY)).toBeGreaterThan(0);
    expect(y).toBeWithin(0, 100);
    expect(x + width).toBeLessThan(360);
  });

  test("a trend has several points, their writes and alarms, a value under the finger, zoom and CSV", async () => {
    await using site = await httpSite();
    site.device.input.set(1, 450);
    await until(() => site.device.holding.get(1) === 100);
    await using page = await visit(site, "viewer", PHONE);
    await page.open("history/rack3_temp");
    await page.getByLabel("Add a point").selectOption("pump");
    await page.locator('.chart[data-spans="1"][data-writes="1"]').waitFor();
    await page.sees("Rack 3 fan → 100 %");
    await page.sees("pump: off");
    const plot = page.locator(".u-over").first();
    await plot.tap({ position: { x: 10, y: 50 } });
    await page.sees("Rack 3 temperature: not recorded");
    const asked = page.waitForRequest(
      (request) => request.url().endsWith("history") && request.postData().includes("until"),
    );
    await page.press("Zoom in");
    const { since, until: end } = (await asked).postDataJSON();
    expect(Date.parse(end) - Date.parse(since)).toBeWithin(1_799_000, 1_801_000);
    expect(await page.download("CSV")).toMatch(
      /"point","time","until","min","mean","max"\r\n"rack3_temp".*45\r\n.*"pump"/s,
    );
    expect(page.complaints).toEqual([]);
  });

  test("a drag with the mouse zooms", async () => {
    await using site = await httpSite();
    await using page = await visit(site, "viewer", TALL);
    await page.open("history/rack3_temp");
    const { x, y, width } = await page.locator(".u-over").boundingBox();
    const asked = page.waitForRequest(
      (request) => request.url().endsWith("history") && request.postData().includes("until"),
    );
    await page.mouse.move(x + width / 2, y + 50);
    await page.mouse.down();
    await page.mouse.move(x + 0.75 * width, y + 50, { steps: 5 });
    await page.mouse.up();
    const { since, until: end } = (await asked).postDataJSON();
    expect(Date.parse(end) - Date.parse(since)).toBeWithin(880_000, 920_000);
  });

  test("rules say what they do, and an admin switches one off and on", async () => {
    const rules = { siren: { trigger: { when: "rack3_temp > 50" }, steps: [{ set: "pump", to: "on" }] } };
    await using site = await httpSite({ rules, alarms: {} });
    await using page = await visit(site, "admin");
    await page.go("Rules");
    await page.sees("When Rack 3 temperature is above 50 °C, set pump to on.");
    for (const [label, state] of [
      ["Switch off", "disabled"],
      ["Switch on", "enabled"],
    ]) {
      await page.press(label);
      await page.press("Yes");
      await until(async () => (await site.post("rules-list")).result[0].state === state);
    }
  });

  test("a task's running job is cancelled", async () => {
    const files = { "tasks/long.yaml": JSON.stringify({ role: "operator", steps: [{ wait: "1h" }] }) };
    await using site = await httpSite({ files });
    await using page = await visit(site, "operator");
    await page.go("Tasks");
    await page.press("Run");
    await page.press("Cancel");
    await page.sees("cancelled:");
  });

  test("a report is downloaded, and Chromium shows it with nothing from elsewhere", async () => {
    await using site = await httpSite({ reports: { racks: { title: "Racks <b>", points: ["rack3_temp"] } } });
    await using page = await visit(site, "viewer");
    await page.go("Reports");
    expect(await page.download("CSV")).toContain('"rack3_temp","°C"');
    const html = await page.download("Download");
    await page.goto("about:blank");
    await page.setContent(html);
    await page.getByRole("heading", { name: "Racks <b>" }).waitFor();
    await page.getByRole("heading", { name: "Gaps in the data" }).waitFor();
    expect(page.complaints).toEqual([]);
  });

  test("the audit pages, filters by result and by an alias, and exports all that fits", async () => {
    await using site = await httpSite();
    await site.post("write", { point: "pump", value: "on", reason: "=first" });
    for (let value = 101; value <= 160; value++) await site.post("write", { point: "fan1_speed", value });
    await using page = await visit(site, "viewer");
    await page.go("Audit");
    await page.sees("not 160");
    await page.press("Older");
    await page.sees("not 101");
    await page.press("Newer");
    await page.sees("not 160");
    await page.getByLabel("Result").selectOption("refused");
    expect((await page.download("CSV")).match(/"refused"/g)).toHaveLength(60);
    await page.getByLabel("Result").selectOption("");
    await page.say("Fill Pump");
    await page.misses("not 160");
    await page.sees("write pump off → on");
    expect(await page.download("CSV")).toContain(`"'=first"`);
  });

  test("the chat takes help, yes, a number and slash commands, and outlasts a reload", async () => {
    await using site = await httpSite();
    await using page = await visit(site, "operator");
    await page.go("Chat");
    await page.say("help");
    await page.sees("Say it in your own words.");
    await page.say("set fan1_speed to 70");
    await page.sees("Confirm: set fan1_speed");
    await page.reload();
    await page.sees("Confirm: set fan1_speed");
    await page.say("yes");
    await page.sees("Done: set fan1_speed from 40 % to 70 %.");
    await page.say("set the fan to 55");
    await page.sees("Which");
    await page.say("2");
    await page.press("Approve");
    await page.sees(/Done: set \w+ from \d+ % to 55 %/);
    expect(await page.getByText("Done: set fan1_speed from 40 % to 70 %.").count()).toBe(1);
    for (const [line, reply] of [
      ["/read rack3_temp", /rack3_temp +30.5 °C/],
      ["/raed", "Did you mean /read?"],
      ["/help", "/estop-release"],
      ["/reload", "needs the admin role"],
      ["/write door unlocked", "Confirm: set door"],
      ["y", "Done: set door from locked to unlocked."],
      ["/ask set fan1_speed to 61", "Confirm: set fan1_speed"],
      ["yes", /Done: set fan1_speed from \d+ % to 61 %/],
      ["/estop smoke", "The emergency stop is engaged."],
      ["/estop release", "Release the stop with the button"],
    ]) {
      await page.say(line);
      await page.sees(reply);
    }
    expect(page.complaints).toEqual([]);
  });

  test("an answer that is under way comes after a reload, from the fallback if the local model fails", async () => {
    const answer = Promise.withResolvers();
    using local = scriptedModel(httpError(500, "out of memory"));
    using cloud = scriptedModel(() => answer.promise);
    await using site = await httpSite({ model: { ...local.ollama, fallback: cloud.cloud } });
    await using page = await visit(site, "operator");
    await page.go("Chat");
    await page.say("how goes it?");
    await until(() => page.evaluate(() => sessionStorage.getItem("hermes-edge-chat").includes('"run"')));
    await page.reload();
    await page.control("Cancel").waitFor();
    answer.resolve("So far so good.");
    await page.sees("So far so good.");
    expect(local.requests).toHaveLength(1);
  });

  test("over TLS, memory is found by meaning, and a notifier hears of the page's acknowledgement", async () => {
    using embedder = scriptedEmbedder();
    using hook = webhook();
    await using site = await httpSite({
      memory: { embedding_model: "senses" },
      notifiers: { pager: { ...hook.config, events: ["alarm.acknowledged"] } },
      files: { ".env": `OLLAMA_HOST=${embedder.environment.OLLAMA_HOST}` },
    });
    for (const text of ["Mice chewed the cable", "Belts are on shelf 2"]) await site.post("memory-add", { text });
    const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(site.box.home.folder, name));
    const openssl = `${process.env.TEST_MOSQUITTO}/bin/openssl`;
    await Bun.$`${openssl} req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=box -keyout ${key} -out ${cert}`.quiet();
    await until(async () => (await site.post("memory-search", { text: "rodent" })).result.length > 0);
    site.edit({ http: { ...site.config.http, tls: { cert, key } } });
    await site.restart();
    site.device.input.set(1, 450);
    await using page = await visit({ ...site, url: site.url.replace("http", "https") }, "operator", {
      ignoreHTTPSErrors: true,
    });
    await page.press("Acknowledge");
    await until(() => hook.events().some(({ event }) => event === "alarm.acknowledged"));
    await page.go("Memory");
    await page.say("rodent");
    await page.misses("Belts");
    await page.sees("Mice chewed the cable");
  });

  test("under zh no view has English but the site's own names, and at 360 px no label is cut", async () => {
    const task = {
      role: "operator",
      rollout: "shadow",
      trigger: { every: "1h" },
      steps: [{ set: "fan1_speed", to: 61 }],
    };
    await using site = await httpSite({
      site: { language: "zh", name: "第一车间东侧机房的冷却与供水系统" },
      alarms: { hot: { ...RACK3_HOT, message: "过热" } },
      rules: { hold: LOOP, cool: { set: "pump", on_when: "rack3_temp > 20" } },
      pages: { 总览: ["fan1_speed", "rack3_fan"] },
      files: { "tasks/night.yaml": JSON.stringify(task) },
    });
    site.device.input.set(1, 450);
    await site.post("tasks-run", { name: "night" });
    await site.post("manual", { point: "door" });
    await site.post("write", { point: "rack3_fan", value: 140 });
    await site.post("ask", { text: "pump 的状态" });
    await site.post("ask", { text: "每当 rack3_temp 高于 50 就打开 pump" });
    await site.post("memory-add", { text: "滤芯在四号货架" });
    await site.post("estop");
    const own = `${JSON.stringify(site.config)} ${userInfo().username} night the-admin the-viewer the-operator rack3_temp_above_50 help CSV MQTT MB UTC Modbus ms`;
    await using page = await visit(site, "admin", { ...PHONE, viewport: { width: 360, height: 2000 } });
    for (const view of VIEWS) {
      await page.open(view);
      await page.locator(`nav [aria-current][href="#/${view.split("/")[0]}"]`).waitFor();
      if (view === "pages" || view === "points") await page.tile("fan1_speed").locator(".loop").waitFor();
      await until(async () => (await page.getByText("加载中").count()) === 0);
      const words =
        (await page.locator("body").innerText())
          .replace(/`.*?`|--\w+|\b\w-[\da-f]{8}/g, "")
          .match(/[a-z][\w-]{2,}/gi) ?? [];
      expect(
        words.filter((word) => !new RegExp(`(?<!\\w)${word}(?!\\w|":[^{])`, "i").test(own)),
        view,
      ).toEqual([]);
      const cut = await page.evaluate(() =>
        [...document.querySelectorAll("a, button, h1, h2, h3, p, td, select")]
          .filter(
            (one) =>
              one.getBoundingClientRect().right > 360 || (one.scrollWidth > one.clientWidth + 1 && one.clientWidth > 0),
          )
          .map(({ textContent }) => textContent),
      );
      expect(cut, view).toEqual([]);
    }
  });
});
