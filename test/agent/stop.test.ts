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
    "do an emergency stop",
    "I need you to do an emergency stop",
    "emergency stop not a drill",
    "emergency stop no time to explain",
    "no no no emergency stop",
    "gas release emergency stop",
    "clear the area emergency stop now",
    "call an ambulance hit the emergency stop",
    "his arm got stuck emergency stop",
    "it won't stop emergency stop",
    "stop everything pump is on fire",
    "conveyor jammed hit the estop",
    "hose came off hit the estop",
    "emergency stop conveyor jammed",
    "press the emergency button",
    "hit the kill switch",
    "shut it all down",
    "STOP STOP STOP",
    "电机坏了按急停",
    "危险！所有机器马上停！",
    "马上停掉所有设备",
    "Motor kaputt Not-Aus",
    "emergency! stop!",
    "emergency, stop",
    "EMERGENCY STOPP",
    "emergancy stoooop!!!",
    "不行了快急停",
    "停不下来急停",
    "还等什么快急停",
    `${"the belt is making a noise. ".repeat(100)} Emergency stop!`,
  ],
  talk: [
    "is the emergency stop engaged?",
    "don't hit the emergency stop",
    "release the emergency stop",
    "we tested the emergency stop yesterday",
    "what happens if I press the emergency stop?",
    "don't hit the emergency stop now",
    "do not immediately emergency stop",
    "release the emergency stop now",
    "is the fire emergency stop engaged?",
    "estop status",
    "status estop",
    "现在急停状态",
    "Not-Aus Status",
    "不要急停",
    "急停按了吗？",
    "解除急停",
  ],
  doubt: [
    "maybe emergency stop",
    "if it gets worse, emergency stop",
    "emergency stop, no wait",
    "Gas company wants the emergency stop documented",
    "fire drill tomorrow, emergency stop included",
    "smoke, or was the emergency stop",
    "it's not stopping hit estop",
    "pump won't turn off emergency stop",
    "no just hit the estop",
    "Is emergency, stop all machines now please!",
    "don't ask just hit the estop",
    "estop didn't work, do it again",
    "why haven't you hit the emergency stop, do it now",
    "emergency stop is needed now",
    "the estop needs to be hit",
    "get the estop pressed",
  ],
};

test.each(Object.entries(CALLS).flatMap(([call, texts]) => texts.map((text) => [text.slice(-70), call, text])))(
  "%p is of kind %s",
  (_, call, text) => {
    expect(atOnce(stopIn(text))).toBe(call);
  },
);

test.each([
  "stop everything in the loft",
  "please do not halt the pump",
  "better not halt the belt",
  "open all stop valves",
  "close the emergency shutoff valve",
  "emergency shop",
])("%p is not about the stop", (text) => {
  expect(atOnce(stopIn(text))).toBeUndefined();
});

test.each([
  "estop, is it on?",
  "emergency stop, how does it work?",
  "emergency stop: released",
  "emergency stop - tested OK",
  "estop - not pressed",
  "estop: off",
  "急停，已复位",
  "急停，怎么用",
  "estop ok",
  "checked the guards, e-stop, and lights",
  "quick question about the emergency stop",
  "thanks for the quick emergency stop",
  "help with the emergency stop",
  "now the emergency stop light blinks",
  "estop cover stuck",
  "estop stuck",
  "the motor tripped the estop",
  "use the estop only in an emergency",
  "in an emergency, hit the estop",
  "the fans all stop now and then",
  "press the red button to record",
  "zur Not aus",
])("%p doesn't engage it", (text) => {
  expect(atOnce(stopIn(text))).not.toBe("engage");
});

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

test("an urgent answer to that is a yes, whatever else it says", async () => {
  await using site = await house();
  await site.meanwhile(site.talk("maybe emergency stop // yes do it now there's a fire"));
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
