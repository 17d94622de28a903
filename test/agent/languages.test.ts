import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { packOf, phrasesIn } from "../../src/agent/language/dictionary.ts";
import { Names } from "../../src/agent/language/names.ts";
import { parse } from "../../src/agent/language/parse.ts";
import { stopIn } from "../../src/agent/language/stop.ts";
import { wordsSchema } from "../../src/agent/language/words.ts";
import { LANGUAGES } from "../../src/base/messages/index.ts";
import { atOnce } from "../../src/base/slices.ts";
import { configOf } from "../support/home.ts";
import { HOUSE, house } from "../support/house.ts";

const percent = (label) => ({ initial: 40, unit: "%", label, write: { min: 0, max: 100 } });
const switched = (label) => ({ initial: "off", label, write: {} });
const POINTS = {
  zh: {
    p1: switched("1号水泵"),
    p2: switched("2号水泵"),
    valve: percent("进水阀开度"),
    level: { initial: 61, unit: "%", label: "清水池液位" },
  },
  de: {
    p1: switched("Pumpe 1"),
    p2: switched("Pumpe 2"),
    valve: percent("Zulaufventil"),
    level: { initial: 61, unit: "%", label: "Füllstand Tank" },
  },
};

test.each([
  ["zh", "把二号水泵开起来", "p2=true"],
  ["zh", "进水阀开到百分之七十五", "valve=75"],
  ["zh", "进水阀关小一点", "valve=30"],
  ["zh", "两台水泵都打开", "p1=true p2=true"],
  ["zh", "打开1号水泵 // 2号也一样", "p1=true p2=true"],
  ["zh", "start p1", "p1=true"],
  ["zh", "1号水泵先别开", ""],
  ["zh", "1号水泵开了没有", ""],
  ["zh", "老王说要打开1号水泵", ""],
  ["zh", "明天早上打开1号水泵", ""],
  ["de", "Schalte bitte Pumpe 2 ein", "p2=true"],
  ["de", "Zulaufventil auf 62,5 Prozent stellen", "valve=62.5"],
  ["de", "Pumpe 1 einschalten", "p1=true"],
  ["de", "Pumpe 1 nicht einschalten", ""],
  ["de", "Ist Pumpe 1 an?", ""],
  ["de", "Pumpe 1 ein // Schalt Pumpe 1 zu", "p1=true"],
  ["de", "Stell das Zulaufventil ein", ""],
  ["de", "Pumpe 1 morgen einschalten", ""],
])("in %s, %p writes %p", async (language, turns, written) => {
  await using site = await house({ site: { language } }, POINTS[language]);
  await site.talk(turns);
  expect(await site.written()).toBe(written);
});

test.each([
  ["zh", "清水池水位多高？", /^清水池液位.*61 ?%/],
  ["de", "Wie hoch ist der Füllstand im Tank?", /^Füllstand Tank (?!is ).*61 %/],
])("in %s, %p is answered in that language", async (language, text, reply) => {
  await using site = await house({ site: { language } }, POINTS[language]);
  expect(await site.talk(text)).toMatch(reply);
});

test.each(LANGUAGES)("each key of the pack %s is one that the parser knows", (language) => {
  const known = Object.keys(wordsSchema().shape);
  expect(Object.keys(packOf(language).words).filter((key) => !known.includes(key))).toEqual([]);
});

const { points } = configOf(JSON.stringify({ devices: { own: { driver: "virtual", points: HOUSE } } }));
const context = {
  names: atOnce(Names.learn({ language: "en", words: {}, points, alarms: [] })),
  now: Temporal.PlainDateTime.from("2026-06-17T14:00"),
  value: ({ initial }) => initial,
  ringing: () => [],
  peers: [],
  last: { points: [] },
};
const actsAtOnce = (text) =>
  parse(text, context).readings.some(({ kind, isSure }, at) => at === 0 && isSure && ["set", "plan"].includes(kind));

test("no heap of the packs' words, names and numbers makes the parser throw", () => {
  const own = LANGUAGES.flatMap((language) =>
    Object.values(packOf(language).words).flatMap((given) =>
      (typeof given === "string" || Array.isArray(given) ? [given] : Object.values(given)).flatMap((one) =>
        phrasesIn(one).slice(0, 3),
      ),
    ),
  );
  const word = fc.oneof(
    fc.constantFrom(...own),
    fc.constantFrom(...points.flatMap(({ name, label }) => [name, label])),
    fc.constantFrom(
      "0",
      "-5",
      "1e99",
      "99999999999999999999",
      "25:61",
      "31/02",
      "2026-13-45",
      "point 3rd",
      ",",
      "?",
      ".",
    ),
  );
  const sentence = fc.array(word, { minLength: 1, maxLength: 9 }).map((words) => words.join(" "));
  const reads = (text) => {
    atOnce(stopIn(text));
    expect(parse(text, context).readings).toBeArray();
  };
  fc.assert(fc.property(sentence, reads), { seed: 19, numRuns: 2000 });
});

test("a word that no pack knows, anywhere in an order, keeps it from running unasked", () => {
  const orders = ["turn on the boiler", "set the zone 1 damper to 70", "boiler on and attic light on", "把 锅炉 打开"];
  for (const order of orders) {
    expect(actsAtOnce(order)).toBe(true);
    const words = order.split(" ");
    for (const strange of ["jamais", "ikke", "нет", "xyzzy", "🚫", "¬", "莫"]) {
      const sentences = [...words.keys(), words.length].map((at) => words.toSpliced(at, 0, strange).join(" "));
      expect(sentences.filter(actsAtOnce)).toEqual([]);
    }
  }
});
