import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { setLanguage, t } from "../../src/web/words.ts";
import { PHONE, useBrowser } from "../support/browser.ts";
import { RACK3_HOT } from "../support/home.ts";
import { httpSite } from "../support/http-site.ts";
import { scriptedModel } from "../support/model-server.ts";
import { until } from "../support/waiting.ts";

const MARKUP = "<img src=x onerror=document.title='owned'>";
const { visit, hasChromium } = useBrowser();

describe.skipIf(!hasChromium)("in Chromium", () => {
  test("an operator signs in, acknowledges, chats, approves, stops, and sees the connection go", async () => {
    const rest = Promise.withResolvers();
    using model = scriptedModel({ pieces: ['{"answer": "So far so good. ', " ", rest.promise, '"}'] });
    const alarms = { hot: { ...RACK3_HOT, message: `Hot ${MARKUP}` } };
    const points = { odd: { table: "input", address: 0, label: MARKUP, area: MARKUP } };
    await using site = await httpSite({ alarms, points, model: model.ollama });
    await using page = await visit(site);
    for (const token of ["he_wrong", site.tokens.operator]) {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
      await page.sees(token === "he_wrong" ? "That token isn't known here." : "No alarm is active.");
    }
    site.device.input.set(1, 450);
    await page.sees(`Hot ${MARKUP}`);
    await page.press("Acknowledge");
    await page.sees("active, acknowledged");

    await page.go("Chat");
    const say = (text) =>
      page
        .getByLabel("Message")
        .fill(text)
        .then(() => page.keyboard.press("Enter"));
    await say("how goes it?");
    await page.sees("So far so good.");
    rest.resolve(MARKUP);
    await page.sees(/So far so good\. +<img src=x/);
    await say("set fan1_speed to 70");
    await page.sees("Confirm: set fan1_speed from 40 % to 70 %");
    expect(site.device.holding.get(0)).toBe(40);
    await page.press("Approve");
    await page.sees("Done: set fan1_speed from 40 % to 70 %.");

    await page.go("Points");
    await page.tile("rack3_fan").scrollIntoViewIfNeeded();
    await page.sees("held by hot");
    await page.tile("fan1_speed").scrollIntoViewIfNeeded();
    const field = page.locator("[data-point=fan1_speed] input");
    for (const value of ["140", "65"]) await field.fill(value).then(() => field.press("Enter"));
    await page.sees("from 70 % to 65 %");
    await page.press(MARKUP, "link");
    await page.getByRole("img", { name: MARKUP }).waitFor();
    await page.press("Stop");
    await page.press("Stop now");
    await page.press("Close");
    await page.locator("header .stopped").waitFor();
    expect((await site.post("audit")).result.some(({ value }) => value === 140)).toBe(false);

    // A box that hangs closes no socket, so only its silence tells.
    await page.go("Points");
    site.daemon.child.kill("SIGSTOP");
    await page.sees("Nothing below is live.");
    const lineOf = () =>
      page
        .locator(".value")
        .first()
        .evaluate((value) => getComputedStyle(value).textDecorationLine);
    expect(await lineOf()).toBe("line-through");
    expect(await page.getByRole("button", { name: "Stop", exact: true }).isEnabled()).toBe(true);
    site.device.input.set(0, 111);
    await site.restart();
    await page.sees("11.1 °C");
    await until(async () => (await lineOf()) === "none");
    expect(await page.locator("img").count()).toBe(0);
    expect(page.complaints).toEqual([]);
  });

  test("an output's page says who has it, and why", async () => {
    await using site = await httpSite();
    site.device.input.set(1, 450);
    await using page = await visit(site, "viewer");
    await page.go("History");
    await page.getByLabel("Add a point").selectOption("rack3_fan");
    await page.sees("rack3_temp (45 °C) > 40");
    expect(page.complaints).toEqual([]);
  });

  test("the stop gets through while chats hold every connection that the browser has", async () => {
    using model = scriptedModel(() => new Promise(() => {}));
    await using site = await httpSite({ model: { ...model.ollama, timeout: "10m" } });
    await using page = await visit(site, "operator");
    await page.clock.install();
    await page.go("Chat");
    for (let count = 0; count < 5; count++) {
      await page.getByLabel("Message").fill("how goes it?");
      await page.press("Send");
    }
    await until(async () => (await site.post("runs")).result.length === 5);
    await page.press("Stop");
    // No timeout of the page's frees a connection in the one second that passes.
    await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 500);
    await page.press("Stop now");
    await page.clock.runFor(500);
    await until(async () => (await site.post("status")).result.stop);
  });

  test("values that fall behind on a slow link don't look live", async () => {
    await using site = await httpSite();
    let lagMs = 0;
    const front = Bun.serve({
      ...{ hostname: "127.0.0.1", port: 0 },
      async fetch(request) {
        const response = await fetch(site.url + request.url.replace(front.url.origin, ""), request);
        if (!request.url.includes("stream")) return response;
        const ticks = new TransformStream({
          transform: (text, into) => into.enqueue(text.replace(/(?<=tick\ndata: )\d+/, (atMs) => atMs - lagMs)),
        });
        return new Response(
          response.body.pipeThrough(new TextDecoderStream()).pipeThrough(ticks).pipeThrough(new TextEncoderStream()),
        );
      },
    });
    await using page = await visit({ ...site, url: front.url.origin }, "viewer");
    await page.locator(".shell:not(.lost)").waitFor();
    const falling = setInterval(() => {
      lagMs += 1000;
    }, 100);
    await page.sees("Nothing below is live.").finally(() => clearInterval(falling));
    await front.stop(true);
  });

  test("on a phone, every view opens and fits, with a replay, a shadow review and a trace", async () => {
    const task = { role: "operator", rollout: "shadow", steps: [{ set: "fan1_speed", to: 61 }] };
    await using site = await httpSite({ files: { "tasks/night.yaml": JSON.stringify(task) } });
    await site.post("tasks-run", { name: "night" });
    await site.post("ask", { text: "rack 3 temperature?" });
    await site.post("memory-add", { text: `The filter is on shelf ${"4".repeat(200)}` });
    site.device.input.set(1, 450);
    await using page = await visit(site, "admin", PHONE);
    const views = {
      ...{
        Attention: "Rack 3 is overheating",
        Points: "45 °C",
        History: "Choose a point",
        Chat: "Ask about the plant",
      },
      ...{
        Rules: "Rack 3 is overheating",
        Tasks: "Right",
        Traces: "rack 3 temperature?",
        Audit: "the-viewer",
        Memory: "shelf 4",
        Devices: "online",
      },
    };
    for (const [view, text] of Object.entries(views)) {
      await page.go(view);
      await page.sees(text);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), view).toBe(360);
    }
    await page.go("Tasks");
    await page.press("Right");
    await page.sees("Nothing waits to be judged.");
    await page.go("Traces");
    await page.press("rack 3 temperature?", "link");
    await page.sees("route: matcher");
    await page.go("Rules");
    await page.press("hot", "link");
    await page.locator('.chart[data-spans="1"]').waitFor();
    expect(page.url()).not.toContain("token");
    expect(page.complaints).toEqual([]);
  });

  test("of 1,000 points only those in sight are kept up, a viewer has no controls, and a revoked token is signed out", async () => {
    const many = Array.from({ length: 1000 }, (_, at) => [
      `p${at}`,
      { initial: at, area: `Hall ${at % 10}`, write: {} },
    ]);
    await using site = await httpSite({
      site: { language: "zh" },
      alarms: {},
      devices: { own: { driver: "virtual", points: Object.fromEntries(many) } },
    });
    await using page = await visit(site, "viewer");
    await page.go("点位");
    await page.locator("[data-point=p999]").scrollIntoViewIfNeeded();
    await site.post("write", { point: "p999", value: 4321 });
    await page.sees("4321");
    expect(await page.locator(".point").count()).toBe(1000);
    expect(await page.locator(".value").count()).toBeLessThan(50);
    expect(await page.locator("form").count()).toBe(0);
    await site.box.run("token", "revoke", "the-viewer");
    await page.sees("此令牌已被吊销。");
  });
});

test("each of the page's words has its Chinese", async () => {
  const files = await Array.fromAsync(
    new Bun.Glob("src/web/**/*.{ts,tsx}").scan({ cwd: `${import.meta.dir}/../..`, absolute: true }),
  );
  const words = files.flatMap((file) =>
    [...readFileSync(file, "utf8").matchAll(/\bt\(\s*"([^"]+)"/g)].map(([, word]) => word),
  );
  globalThis.document = { documentElement: {} };
  setLanguage("zh");
  const missing = words.filter((word) => t(word) === word);
  delete globalThis.document;
  expect(words.length).toBeGreaterThan(100);
  expect(missing).toEqual([]);
});
