import { describe, expect, test } from "bun:test";
import { PHONE, useBrowser } from "../support/browser.ts";
import { RACK3_HOT } from "../support/home.ts";
import { httpSite } from "../support/http-site.ts";
import { until } from "../support/waiting.ts";

const { visit, hasChromium } = useBrowser();

/** So that a slow machine doesn't make two single taps of a double one. */
async function stopSettling(page) {
  await page.evaluate(() => {
    const later = window.setTimeout;
    window.setTimeout = (action, ms, ...rest) => (ms === 700 ? 0 : later(action, ms, ...rest));
  });
}

/**
 * Taps the first such button, and the same spot again once the box has answered and the page has changed.
 * Gives the commands that were sent.
 */
async function doubleTap(page, name, command, hasChanged) {
  const sent = [];
  page.on("request", (request) => sent.push(request.url().split("/").at(-1)));
  await page.control(name).scrollIntoViewIfNeeded();
  await until(() => page.control(name).isEnabled());
  const { x, y, width, height } = await page.control(name).boundingBox();
  const tap = () => page.touchscreen.tap(x + width / 2, y + height / 2);
  await stopSettling(page);
  await tap();
  await until(hasChanged);
  const isOnButton = await page.evaluate(
    ([left, top]) => document.elementFromPoint(left, top).matches("button"),
    [x + width / 2, y + height / 2],
  );
  await tap();
  // Whatever the tap has sent has then left.
  await page.evaluate(() => fetch("healthz"));
  return { isOnButton, count: sent.filter((one) => command.test(one)).length };
}

const left = (page, name, count) => async () =>
  (await page.getByRole("button", { name, exact: true }).count()) === count;
const ONCE = { isOnButton: true, count: 1 };
const SHADOW = { role: "operator", rollout: "shadow", steps: [{ set: "fan1_speed", to: 61 }] };

describe.skipIf(!hasChromium)("a double tap on a phone", () => {
  test("approves one of two, and not the door that slides under the finger", async () => {
    await using site = await httpSite();
    for (const text of ["set fan1_speed to 70", "set door to unlocked"]) await site.post("ask", { text });
    await using page = await visit(site, "operator", PHONE);
    await until(left(page, "Approve", 2));
    expect(await doubleTap(page, "Approve", /approve|deny/, left(page, "Approve", 1))).toEqual(ONCE);
    expect(site.device.writes()).toEqual([[0, 70]]);
  });

  test("acknowledges one of two alarms, and shelves none", async () => {
    const alarm = { ...RACK3_HOT, on_raise: [], on_clear: [] };
    await using site = await httpSite({ alarms: { hot1: alarm, hot2: alarm } });
    site.device.input.set(1, 450);
    await using page = await visit(site, "operator", PHONE);
    await until(left(page, "Acknowledge", 2));
    expect(await doubleTap(page, "Acknowledge", /ack|shelve/, left(page, "Acknowledge", 1))).toEqual(ONCE);
  });

  test("accepts one of two proposals", async () => {
    await using site = await httpSite();
    for (const limit of [50, 60])
      await site.post("ask", { text: `whenever rack 3 temperature is above ${limit}, turn on the pump` });
    await using page = await visit(site, "admin", PHONE);
    await page.go("Rules");
    await until(left(page, "Accept", 2));
    expect(await doubleTap(page, "Accept", /accept|reject/, left(page, "Accept", 1))).toEqual(ONCE);
  });

  test("forgets one of two memories", async () => {
    await using site = await httpSite();
    for (const text of ["Fuses: shelf 1", "Belts: shelf 2"]) await site.post("memory-add", { text });
    await using page = await visit(site, "operator", PHONE);
    await page.go("Memory");
    await until(left(page, "Forget", 2));
    expect(await doubleTap(page, "Forget", /forget/, left(page, "Forget", 1))).toEqual(ONCE);
  });

  test("judges one of two decisions", async () => {
    await using site = await httpSite({ files: { "tasks/night.yaml": JSON.stringify(SHADOW) } });
    for (const _ of [1, 2]) await site.post("tasks-run", { name: "night" });
    await using page = await visit(site, "operator", PHONE);
    await page.go("Tasks");
    await until(left(page, "Right", 2));
    expect(await doubleTap(page, "Right", /mark/, left(page, "Right", 1))).toEqual(ONCE);
  });

  test("runs a task once", async () => {
    await using site = await httpSite({ files: { "tasks/night.yaml": JSON.stringify(SHADOW) } });
    await using page = await visit(site, "operator", PHONE);
    await page.go("Tasks");
    const isFreeAgain = async () =>
      (await left(page, "Right", 1)()) && (await page.control("Run").evaluate((button) => !button.disabled));
    expect(await doubleTap(page, "Run", /tasks-run/, isFreeAgain)).toEqual(ONCE);
  });

  test("on a dialog's button doesn't reach the button beneath", async () => {
    await using site = await httpSite();
    site.device.input.set(1, 450);
    await using page = await visit(site, "operator", PHONE);
    await until(() => page.control("Acknowledge").isEnabled());
    await page.press("Stop");
    await stopSettling(page);
    await page.press("Cancel");
    expect(await page.control("Acknowledge").isEnabled()).toBe(false);
  });

  test("doesn't release the stop, which takes a yes", async () => {
    await using site = await httpSite();
    await site.post("estop");
    await using page = await visit(site, "admin", PHONE);
    await page.control("Release").dblclick();
    await page.sees("Release the emergency stop?");
    await page.press("No");
    expect((await site.post("status")).result.stop).not.toBeNull();
    await page.press("Release");
    await page.press("Yes");
    await until(async () => (await site.post("status")).result.stop === null);
  });
});
