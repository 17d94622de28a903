import { expect, test } from "bun:test";
import { dayOf, isBetween, nextTime, parseTimeOfDay } from "../../src/conditions/time-of-day.ts";
import { problemsOf, siteTest } from "../support/site-test.ts";

const BERLIN = { timezone: "Europe/Berlin", latitude: 52.5, longitude: 13.4 };
const TROMSO = { timezone: "Europe/Oslo", latitude: 69.65, longitude: 18.96 };

test("sunrise and sunset are within two minutes of astral's, all year and around the world", async () => {
  const places = [
    BERLIN,
    { timezone: "Australia/Sydney", latitude: -33.9, longitude: 151.2 },
    { timezone: "America/Anchorage", latitude: 61.2, longitude: -149.9 },
    { timezone: "Pacific/Apia", latitude: -13.8, longitude: -171.8 },
  ];
  const script = `
import datetime, json, sys
from astral import Observer, sun
days = [datetime.date(2027, 1, 1) + datetime.timedelta(days) for days in range(0, 365, 9)]
print(json.dumps([[place, name, event(Observer(place["latitude"], place["longitude"]), day).timestamp() * 1000]
  for place in json.loads(sys.argv[1]) for day in days for name, event in [("sunrise", sun.sunrise), ("sunset", sun.sunset)]]))`;
  const events = await Bun.$`${process.env.TEST_PYTHON} -c ${script} ${JSON.stringify(places)}`
    .env({ PYTHONPATH: process.env.TEST_REFERENCES })
    .json();
  const gapsMs = events.map(([place, name, wallMs]) =>
    Math.abs(nextTime(parseTimeOfDay(name), wallMs - 6 * 3_600_000, place) - wallMs),
  );
  expect(gapsMs).toHaveLength(328);
  expect(Math.max(...gapsMs)).toBeLessThan(120_000);
});

test.each([
  ["2027-06-21T12:00", TROMSO, "sunrise", "sunset", 1440],
  ["2027-06-21T12:00", TROMSO, "sunset", "sunrise", 0],
  ["2027-12-21T12:00", TROMSO, "sunrise", "sunset", 0],
  ["2027-12-21T12:00", TROMSO, "sunset", "sunrise", 1440],
  ["2027-06-21T12:00", BERLIN, "sunset", "21:00", 0],
  ["2027-06-21T12:00", BERLIN, "06:00", "sunrise", 0],
  ["2027-06-21T12:00", BERLIN, "sunset-30m", "sunset+1h", 90],
  ["2027-06-21T12:00", BERLIN, "sunset", "01:00", 207],
  ["2027-06-21T12:00", BERLIN, "22:00", "06:00", 480],
  ["2027-06-21T12:00", BERLIN, "00:00", "24:00", 1440],
])("on %s at %j, from %s to %s is %d minutes", (time, place, from, to, minutes) => {
  const day = dayOf(Date.parse(`${time}Z`), place);
  const inside = Array.from({ length: 1440 }, (_, minute) =>
    isBetween({ ...day, minute }, parseTimeOfDay(from), parseTimeOfDay(to)),
  );
  expect(inside.filter(Boolean)).toHaveLength(minutes);
});

const setpoints = {
  limit: { initial: 40, write: { min: 0, max: 100 } },
  patience: { initial: 10, unit: "min", write: { min: 0, max: 100 } },
  opens: { initial: "09:00", write: {} },
  presses: { initial: 0, write: { min: 0, max: 100 } },
  action: { initial: "none", write: {} },
};
const count = [{ set: "presses", to: { value: "presses + 1" } }];
const keeps = (on_when, more) => ({ rules: { keep: { set: "pump", on_when, ...more } } });
const fires = (trigger) => ({ rules: { fire: { trigger, steps: count } } });

test.each([
  [
    "weekday",
    keeps('weekday("tue-fri")'),
    [
      { expect: "not pump", for: "959m" },
      { expect: "pump", within: "61s" },
    ],
  ],
  [
    "daylight",
    keeps("daylight()"),
    [
      { expect: "not pump", for: "14m" },
      { expect: "pump", within: "3m" },
    ],
  ],
  [
    "manual",
    keeps("manual(siren)"),
    [
      { command: "manual siren" },
      { expect: "pump", within: "1s" },
      { command: "auto siren" },
      { expect: "not pump", within: "1s" },
    ],
  ],
  [
    "since counts from when it was last true",
    keeps('since(button) < "1m"'),
    [
      { wait: "2m" },
      { set: { button: true } },
      { wait: "5m" },
      { set: { button: false } },
      { expect: "pump", for: "59s" },
      { expect: "not pump", within: "2s" },
    ],
  ],
  [
    "since outlasts a restart",
    keeps('since(button) > "1h"'),
    [
      { wait: "40m" },
      { restart: "crash", for: "10m" },
      { expect: "not pump", for: "9m" },
      { expect: "pump", within: "61s" },
    ],
  ],
  [
    "a time of day in a point",
    keeps('between(opens, "17:00")'),
    [
      { expect: "not pump" },
      { command: "write opens 07:30" },
      { expect: "pump" },
      { command: "write opens 25:00", refused: "invalid_value" },
    ],
  ],
  [
    "at, by the sun",
    fires({ at: "sunrise+30m" }),
    [
      { expect: "presses == 0", for: "44m" },
      { expect: "presses == 1", within: "3m" },
      { wait: "1d" },
      { expect: "presses == 2" },
    ],
  ],
  [
    "at, by a point",
    fires({ at: "opens" }),
    [{ command: "write opens 08:10" }, { wait: "11m" }, { expect: "presses == 1", for: "2h" }],
  ],
  [
    "for, by a point",
    fires({ when: "button", for: "patience" }),
    [
      { set: { button: true } },
      { wait: "5m" },
      { command: "write patience 6" },
      { expect: "presses == 0", for: "59s" },
      { expect: "presses == 1", within: "1s" },
    ],
  ],
  [
    "a report that repeats",
    fires({ report: "action" }),
    [
      { command: "write action single" },
      { command: "write action single" },
      { restart: "crash" },
      { expect: "presses == 2" },
    ],
  ],
  [
    "a wait, by a point",
    { rules: { go: { trigger: { when: "button" }, steps: [{ wait: "patience" }, ...count] } } },
    [{ set: { button: true } }, { expect: "presses == 0", for: "599s" }, { expect: "presses == 1", within: "1s" }],
  ],
  [
    "an alarm's limit in a point",
    { alarms: { hot: { point: "temp", above: "limit", deadband: 2 } } },
    [
      { set: { temp: 35 } },
      { command: "write limit 30" },
      { expect: "active(hot)" },
      { command: "write limit 36" },
      { expect: "active(hot)" },
      { command: "write limit 37" },
      { expect: "not active(hot)" },
    ],
  ],
  [
    "an alarm's delay, shortened while it runs",
    { alarms: { hot: { when: "button", on_delay: "patience" } } },
    [
      { set: { button: true } },
      { wait: "5m" },
      { command: "write patience 6" },
      { expect: "not active(hot)", for: "59s" },
      { expect: "active(hot)", within: "1s" },
    ],
  ],
  [
    "a maintained rule's delays",
    keeps("button", { on_delay: "10s", off_delay: "patience" }),
    [
      { set: { button: true } },
      { wait: "9s" },
      { set: { button: false } },
      { set: { button: true } },
      { expect: "not pump", for: "9s" },
      { expect: "pump", within: "1s" },
      { set: { button: false } },
      { expect: "pump", for: "599s" },
      { expect: "not pump", within: "1s" },
    ],
  ],
  [
    "bad data waits for no delay",
    keeps("button", { off_delay: "1h" }),
    [{ set: { button: true } }, { lose: "button" }, { expect: "not pump" }],
  ],
])("%s", async (_, sections, steps) => {
  expect(await siteTest({ site: BERLIN, virtual: setpoints, ...sections }, { steps })).toBeUndefined();
});

test.each([
  [keeps("daylight()"), "need site.latitude and site.longitude"],
  [fires({ at: "sunset" }), "need site.latitude and site.longitude"],
  [{ site: { latitude: 52 } }, "needs both latitude and longitude"],
  [keeps('weekday("weekends")'), 'days are written "mon-fri"'],
  [keeps('between(action, "17:00")'), "its initial is none"],
  [keeps('between(limit, "17:00")'), "must hold a time of day"],
  [keeps("manual(level)"), "needs an output"],
  [keeps("button", { on_delay: "level" }), "whose unit must be ms, s, min, h or d"],
  [keeps("button", { on_delay: "patiense" }), "Did you mean patience?"],
  [fires({ report: "button" }), "sends no messages"],
])("%j is refused", (sections, message) => {
  expect(problemsOf({ virtual: setpoints, ...sections })).toContain(message);
});
