import { expect, test } from "bun:test";
import { HOUSE, house } from "../support/house.ts";

async function outcomeOf(turns) {
  await using site = await house();
  return { reply: await site.talk(turns), written: await site.written() };
}

test.each([
  ["attic lamp on please", "attic_light=true"],
  ["flick the celar light on", "cellar_light=true"],
  ["I can't see down here, so flick the cellar light on // yes", "cellar_light=true"],
  ["z2_damper 55", "z2_damper=55"],
  ["turn on the heater", "attic_heater=true"],
  ["start the mixer", "mixer=true"],
  ["mixer to 60", "mixer_speed=60"],
  ["start the mixer at 60 % // yes", "mixer_speed=60 mixer=true"],
  ["flush sludge line // yes", "flush=true"],
  ["open the gate", "gate=open"],
  ["set the freezer to minus twenty-two", "freezer_set=-22"],
  ["freezer to -22.5", "freezer_set=-22.5"],
  ["set the freezer to −22", "freezer_set=-22"],
  ["zone 2 damper to three quarters", "z2_damper=75"],
  ["set the boiler pressure limit to 250 kPa", "boiler_limit=2.5"],
  ["turn on everything in the loft", "attic_light=true attic_heater=true"],
  ["boiler on and zone 1 damper to 80", "boiler=true z1_damper=80"],
  ["attic light on cellar light on // yes", "attic_light=true cellar_light=true"],
  ["set zone 1 to 21 degrees, sorry 22 // yes", "z1_set=22"],
  ["turn on all the lights, except the attic // yes", "cellar_light=true"],
  ["zone 1 damper to 70 // undo that", "z1_damper=70 z1_damper=40"],
  ["turn on the light // 2", "cellar_light=true"],
  ["rouse the boiler // yes", "boiler=true"],
  ["attic light on // sorry, I meant the cellar light // yes", "attic_light=true attic_light=false cellar_light=true"],
  ["drop the mixer to its slowest speed", "mixer_speed=0"],
  ["turn the mixer speed up, 70 would do // yes", "mixer_speed=70"],
  ["turn the mixer speed up, 70 would do // 2", "mixer_speed=40"],
  ["mixer speed up by 4", "mixer_speed=34"],
  ["zone 1 设为摄氏21度5", "z1_set=21.5"],
  ["set zone two to 68 °F", "z2_set=20"],
  ["zone 1 temperature to 21,5", "z1_set=21.5"],
  ["make zone 3 9 degrees F warmer", "z3_set=25"],
  ["open the zone 2 damper halfway", "z2_damper=50"],
  ["close the zone 1 damper by 15 percent", "z1_damper=25"],
  ["turn the zone 3 damper up a touch", "z3_damper=50"],
  ["switch to holiday", "program=holiday"],
  ["把锅炉打开吧", "boiler=true"],
  ["turn on the light // the cellar one", "cellar_light=true"],
  ["change the program // night", "program=night"],
  ["zone 1 damper to 70 // same for zone 3", "z1_damper=70 z3_damper=70"],
  ["how warm is zone 2? // set it to 22 degrees", "z2_set=22"],
  ["raise the zone 1 damper by half", "z1_damper=60"],
  ["raise zone 1 by half a degree", "z1_set=20.5"],
  ["close the zone 1 damper 10% more", "z1_damper=30"],
  ["open the zone 1 damper another 10%", "z1_damper=50"],
  ["zone 1 damper to 70 // 10 more", "z1_damper=70 z1_damper=80"],
  ["turn on the boiler unless the mixer is on", "boiler=true"],
  ["turn on all the lights but the attic // yes", "cellar_light=true"],
  ["turn on the attic light instead of the cellar light // yes", "attic_light=true"],
  ["set the zone 1 damper to one twenty // no // fire the boiler", "boiler=true"],
  ["fire up the boiler", "boiler=true"],
  ["mixer on // stop the mixer running // yes", "mixer=true mixer=false"],
  ["dial in the zone 1 damper to 60", "z1_damper=60"],
  ["rouse the light // the second", "cellar_light=true"],
  ["turn on the mixer at 60 and the boiler on // yes", "mixer_speed=60 mixer=true boiler=true"],
  ["attic light on // turn on all the lights", "attic_light=true cellar_light=true"],
  ["锅炉打开 屋里都结冰啦 // 是", "boiler=true"],
  ["管子修好了锅炉打开 // 是", "boiler=true"],
  ["start the boiler but open the gate first // yes", "gate=open boiler=true"],
  ["cut the zone 1 damper in half", "z1_damper=20"],
  ["rouse the boiler // yes please, thanks!", "boiler=true"],
  ["zone 1 damper to 70 // no sorry i meant 75 // yes", "z1_damper=70 z1_damper=75"],
  ["zone 1 damper 10 deeper", "z1_damper=50"],
  ["turn on both lights", "attic_light=true cellar_light=true"],
])("%p writes %s, with no model", async (turns, written) => {
  expect((await outcomeOf(turns)).written).toBe(written);
});

test.each([
  "turn on the garage light",
  "turn on the attic fan",
  "set zone 4 to 22 degrees",
  "set the boiler pressure to 4 bar",
  "open the main breaker",
  "zone 1 damper to 1,500",
  "set zone 1 damper to 60 rpm",
  "the boiler is on",
  "boiler on?",
  "mixer 15 speeds",
  "boiler on end of shift // yes",
  "start the boiler, first open the gate",
  "start the boiler but first check the gate is open // yes",
  "zone 1 damper too open // yes",
  "put the boiler on hold",
  "boiler on the way",
  "boiler on site",
  "run the boiler down",
  "thanks for the boiler start",
  "谢谢你把锅炉打开",
  "锅炉开得起来",
  "lower the zone 1 setpoint to 25",
  "turn the zone 1 damper up to 20",
  "zone 1 setpoint off by 2 degrees",
  "turn on the other boiler",
  "rouse the boiler // confirm with me first",
  "rouse the boiler // correct that",
  "rouse the boiler // well ok but",
  "rouse the boiler // ok um",
  "boiler on fire // yes",
  "fire in the boiler // yes",
  "fire on the mixer // yes",
  "boiler fire // yes",
  "man on the mixer",
  "man on mixer",
  "crack in the zone 1 damper // yes",
  "drop in the mixer speed // yes",
  "turn on the boiler unless the mixer is off",
  "turn on the boiler except if zone 2 is above 20",
  "turn on the boiler unless the mixer is on or zone 2 is above 20",
  "Kessel einschalten, außer wenn mixer aus ist",
  "turn on all the lights but the attic",
  "rouse the light // just a second",
  "turn on the light // one second",
  "rouse the boiler // ok, a sec",
  "stop the zone 1 damper from closing // yes",
  "stop the mixer speed going to 100 // yes",
  "stop the zone 1 damper opening // yes",
  "set the mixer speed to one twenty",
  "set the mixer speed to one oh five",
  "set the mixer speed to 2k",
  "he said, turn on the boiler",
  "turn on the boiler, no wait",
  "turn on the boiler at 6 pm",
  "turn the boiler on for ten minutes",
  "I wouldn't turn the boiler on",
  "stop the holiday program",
  "turn on all the lights, except the attic",
  "turn on the boiler, I changed my mind",
  "set zone 1 to 21 degrees, sorry 22",
  "in case of frost, turn on the boiler",
  "zone 1 under 15, turn on the boiler",
  "at the north site, turn on the boiler",
  "Ann asked me, turn on the boiler",
  "打开锅炉，说错了",
  "boiler running // yes",
  "set the zone to 2 degrees",
  "turn on the light // the back one",
  "rouse the light // yes, the back one",
  "set the mixer speed to point 3rd",
  "turn on the boiler and then turn it off",
  "should I turn on the boiler?",
  "order a new boiler",
  "raise a ticket for the zone 1 damper",
  "turn on the boiler tomorrow",
  "turn the boiler nicht on",
  "zone 1 at 25 degrees",
  "zone 1 damper down",
  "top zone 1 setpoint",
  "pull up the zone 1 temperature",
  "open 2 dampers",
  "close the zone 1 damper 80%",
  "move the zone 1 damper by 10",
  "open the zone 1 damper at seven",
  "turn on the attic",
  "switch from night",
  "is the boiler on? // go on",
  "别把锅炉打开",
  "is the boiler on? // and the attic light?",
  "how warm is zone 2? // turn it off",
])("%p writes nothing", async (turns) => {
  expect((await outcomeOf(turns)).written).toBe("");
});

test.each([
  ["which zone is the warmest?", "The highest of 3 is Zone 2 temperature, with 24 °C."],
  ["is zone 1 colder than zone 3?", "Zone 3 temperature is higher, by 2.5 °C."],
  ["average temperature", "The mean of 3 is 21.17 °C."],
  ["boiler pressure in psi", "Boiler pressure is 29.01 psi."],
  ["is zone 2 above 70 F?", "That is 2.9 °C above 21.1 °C."],
  ["attic light on // which lights are on?", "1 of 2 is on: Attic light."],
  ["how warm is zone 1? // and zone 3?", "Zone 3 temperature is 21 °C."],
  ["average of zones 1 to 3 temperature", "The mean of 3 is 21.17 °C."],
  ["the boiler has been acting up", "Boiler is off."],
  ["turn off the light", "Which do you mean: (1) Attic light, (2) Cellar light?"],
  ["turn on the garage light", "There is no point named garage light."],
  ["what's my mate's name?", "needs a model"],
  ["boiler pressure for the insurers?", `Boiler pressure is 2 bar.\nI didn't follow "insurers".`],
  ["help", "turn on Attic light"],
  ["what can you do?", "explain an output"],
  ["how high can the boiler pressure limit go?", "1 to 5"],
  ["highest temperature in zone 3 today", "Zone 3 temperature"],
  ["highest boiler pressure on 01/02?", "Do you mean 2026-02-01 or 2026-01-02?"],
  ["what was the boiler pressure today at noon", "Boiler pressure was 2 bar at 2026-03-01 12:00."],
])("%p is answered %p", async (turns, reply) => {
  expect((await outcomeOf(turns)).reply).toContain(reply);
});

const rooms = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => at + 1).flatMap((room) => [
      [`r${room}_temp`, { initial: room, unit: "°C", label: `Room ${room} temperature` }],
      [`r${room}_set`, { initial: 5, unit: "°C", label: `Room ${room} setpoint`, write: { min: 0, max: 30 } }],
    ]),
  );

test("on a site of many twins, an amount doesn't pick the room that has its number", async () => {
  await using site = await house({}, rooms(60));
  expect(await site.talk("set the room to 2 degrees")).toStartWith("Which do you mean");
  expect(await site.written()).toBe("");
});

test("the highest of one room is not the highest of all", async () => {
  await using site = await house({}, rooms(60));
  expect(await site.talk("highest temperature in room 47?")).toStartWith("Room 47 temperature");
  expect(await site.talk("which room is the warmest?")).toContain("The highest of 60 is Room 60 temperature");
});

test("a site's own words are understood", async () => {
  await using site = await house({
    site: { words: { on: "rouse", verb: "rouse", devices: { boiler: "old faithful" } } },
  });
  await site.talk("rouse old faithful");
  expect(await site.written()).toBe("boiler=true");
});

test("why an output is as it is comes from its record, with no model", async () => {
  await using site = await house({
    rules: { frost: { set: "boiler", on_when: "z1_temp < 19", off_when: "z1_temp > 20" } },
  });
  await site.pass(1000);
  expect(await site.talk("why is the boiler on?")).toMatch(/^Boiler is on\. .*frost/s);
  expect(await site.talk("attic light on // attic light off // why is it off?")).toContain(
    "admin changed it from on to off",
  );
});

const alarms = {
  cold_zone: { point: "z1_temp", below: 19, message: "Zone 1 is too cold" },
  low_pressure: { point: "boiler_pressure", below: 2.5, message: "Boiler pressure is low" },
};

test.each([
  ["acknowledge the pressure alarm", { low_pressure: "acknowledged" }],
  ["ack all alarms", { cold_zone: "acknowledged", low_pressure: "acknowledged" }],
  ["shelve cold_zone for 2 hours", { cold_zone: "shelved" }],
  ["acknowledge the alarm", {}],
  ["shelve cold_zone", {}],
  ["don't acknowledge the pressure alarm", {}],
  ["who acknowledged the pressure alarm?", {}],
])("%p leaves the alarms %o", async (turns, expected) => {
  await using site = await house({ alarms });
  await site.pass(1000);
  await site.talk(turns);
  const states = (await site.get("alarms")).flatMap(({ name, acknowledged, shelved_until }) =>
    shelved_until ? [[name, "shelved"]] : acknowledged ? [[name, "acknowledged"]] : [],
  );
  expect(Object.fromEntries(states)).toEqual(expected);
});

test("a viewer can't acknowledge in words", async () => {
  await using site = await house({ alarms });
  await site.pass(1000);
  expect(await site.talk("ack all alarms", site.as("viewer"))).toContain("operator");
  expect((await site.get("alarms")).filter(({ acknowledged }) => acknowledged)).toEqual([]);
});

test('"and log it" notes what was found and done, and not the request', async () => {
  await using site = await house();
  await site.meanwhile(
    site.talk("check zone 2 temperature, and if it is above 22 open the zone 2 damper fully and log it // yes"),
  );
  const [note] = await site.notes();
  expect(note).toContain("24 °C");
  expect(note).toContain("100 %");
  expect(note).not.toContain("log it");
});

test("a question about a quantity that isn't measured there doesn't pass another off as the answer", async () => {
  await using site = await house({}, { t2: { initial: 18, unit: "°C", label: "Tank 2 temperature" } });
  for (const question of ["what's the tank 2 level", "how full is tank 2"])
    expect(await site.talk(question)).not.toBe("Tank 2 temperature is 18 °C.");
});

test.each(["acknowledge all alarms except hot", "ack all the alarms but hot", "ack all alarms, not hot"])(
  "%p leaves that one",
  async (request) => {
    const alarms = { hot: { point: "z2_temp", above: 20 }, squeezed: { point: "boiler_pressure", above: 1 } };
    await using site = await house({ alarms });
    await site.talk(`${request} // yes`);
    const acknowledged = (await site.get("alarms")).filter((alarm) => alarm.acknowledged);
    expect(acknowledged.map(({ name }) => name)).toEqual(["squeezed"]);
  },
);

const WORKS = {
  pump1: { initial: "off", label: "Brine pump 1", aliases: ["P-201"], write: {} },
  pump2: { initial: "off", label: "Brine pump 2", write: {} },
  speed1: { initial: 900, unit: "rpm", label: "Brine pump 1 speed", write: { min: 0, max: 1500 } },
  soak: { initial: 45, unit: "min", label: "浸泡时间", write: { min: 0, max: 200 } },
  feed: { initial: 400, unit: "g/h", label: "Feed rate", write: { min: 0, max: 900 } },
  door: { initial: "closed", states: ["open", "closed"], label: "Hallenrolltor", write: {} },
};

test.each([
  ["P-201 speed to 1200", "speed1=1200"],
  ["P-201 on", "pump1=true"],
  ["pumps 1+2 on // yes", "pump1=true pump2=true"],
  ["把浸泡时间设为一个半小时", "soak=90"],
  ["set the feed rate to 0.6 kg per hour", "feed=600"],
  ["knock 100 off the feed rate", "feed=300"],
  ["bitte das Hallenroltor öffnen // ja", "door=open"],
])("at a works, %p writes %s", async (turns, written) => {
  await using site = await house({ site: { language: turns.startsWith("bitte") ? "de" : "en" } }, WORKS);
  await site.talk(turns);
  expect(await site.written()).toBe(written);
});

test("a bare stop isn't taken for the one point that has such a state", async () => {
  const points = { stirrer: { initial: "slow", states: ["stopped", "slow", "fast"], label: "Stirrer", write: {} } };
  await using site = await house({}, points);
  for (const request of ["stop", "stop all", "stirrer too fast"]) await site.talk(request);
  expect(await site.written()).toBe("");
});

test.each(["what's the level in tank 2", "tank level at 11", "油温多少"])(
  "%p is answered with a caveat, if at all",
  async (question) => {
    const points = {
      level: { initial: 63, unit: "%", label: "Tank level" },
      room: { initial: 22, unit: "°C", label: "室温" },
    };
    await using site = await house({}, points);
    expect(await site.talk(question)).toMatch(/didn't follow|没听懂|needs a model|需要模型/);
  },
);

test("a name whose other words are general ones isn't said whole by its last", async () => {
  const valve = (label) => ({ initial: "off", label, write: {} });
  await using site = await house({}, { a: valve("Control valve"), b: valve("Yard valve") });
  await site.talk("open the valve");
  expect(await site.written()).toBe("");
});

test.each([
  ["how many hours has the boiler run?", "k1 is 0 h."],
  ["how long has the boiler been running?", "k1 is 0 h."],
  ["boiler run hours", "k1 is 0 h."],
  ["how often did the boiler start?", "k2 is 0."],
  ["wie oft ist Boiler gestartet?", "k2 is 0."],
  ["boiler 运行了多少小时", "k1 is 0 h."],
  ["is the boiler running?", "Boiler is off."],
  ["boiler start", "Done: set boiler from off to on."],
  ["run the boiler for two hours", "I can only make a change now"],
  ["set the boiler run hours to 500", "Shall I set k1 to 500 h?"],
])("with counters, %j gets %j", async (said, reply) => {
  await using site = await house({}, { ...HOUSE, k1: { on_time: "boiler", write: {} }, k2: { count: "boiler" } });
  expect(await site.talk(said)).toStartWith(reply);
});
