import { expect, test } from "bun:test";
import { stopIn } from "../../src/agent/language/stop.ts";
import { atOnce } from "../../src/base/slices.ts";
import { house } from "../support/house.ts";
import { NEVER, scriptedModel } from "../support/model-server.ts";

const CALLS = {
  engage: [
    "EMERGENCY STOP, there's a fire",
    "e-stop!",
    "hit the emergency stop now, someone is caught in the mixer",
    "emergency stop the belt is on fire",
    "could you press the estop please?",
    "stop everything",
    "快急停",
    "着火了，马上紧急停止！",
    "Not-Aus, es brennt!",
    "Not-Halt",
    "Not-Halt, Feuer!",
    `${"the belt is making a noise. ".repeat(100)} Emergency stop!`,
  ],
  talk: [
    "is the emergency stop engaged?",
    "don't hit the emergency stop",
    "release the emergency stop",
    "we tested the emergency stop yesterday",
    "what happens if I press the emergency stop?",
    "不要急停",
    "急停按了吗？",
    "解除急停",
  ],
  doubt: ["maybe emergency stop", "if it gets worse, emergency stop", "emergency stop, no wait"],
};

test.each(Object.entries(CALLS).flatMap(([call, texts]) => texts.map((text) => [text.slice(-70), call, text])))(
  "%p is of kind %s",
  (_, call, text) => {
    expect(atOnce(stopIn(text))).toBe(call);
  },
);

test.each(["stop everything in the loft", "please do not halt the pump", "better not halt the belt"])(
  "%p is not about the stop",
  (text) => {
    expect(atOnce(stopIn(text))).toBeUndefined();
  },
);

const isStopped = async (site) => Boolean((await site.get("status")).stop);

test("a call for the stop engages it, and waits for no model", async () => {
  using model = scriptedModel(() => NEVER);
  await using site = await house({ model: model.ollama });
  await site.meanwhile(site.talk("EMERGENCY STOP, there's a fire"));
  expect(await isStopped(site)).toBe(true);
  expect(model.requests).toEqual([]);
});

test("in doubt it is read back with no model, and a yes engages it", async () => {
  using model = scriptedModel(() => NEVER);
  await using site = await house({ model: model.ollama });
  expect(await site.talk("maybe emergency stop")).toContain("Shall I engage the emergency stop?");
  expect(await isStopped(site)).toBe(false);
  await site.meanwhile(site.talk("yes"));
  expect(await isStopped(site)).toBe(true);
});

test("whoever speaks of the stop is told how it stands", async () => {
  await using site = await house();
  expect(await site.talk("is the emergency stop engaged?")).toContain("NOT engaged");
  await site.meanwhile(site.get("estop"));
  expect(await site.talk("release the emergency stop")).not.toContain("NOT engaged");
  expect(await isStopped(site)).toBe(true);
});

test("a site's own name for the stop engages it", async () => {
  await using site = await house({ site: { words: { estop: "big red button" } } });
  await site.meanwhile(site.talk("hit the big red button"));
  expect(await isStopped(site)).toBe(true);
});
