import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { compile } from "../../src/conditions/compile.ts";
import { ExpressionError } from "../../src/conditions/parse.ts";
import { Window } from "../../src/conditions/window.ts";

const number = { type: "number" };
const scope = {
  points: new Map(
    Object.entries({
      a: number,
      b: number,
      "a-b": number,
      温度: number,
      lost: number,
      pump: { type: "boolean" },
      door: { type: "text", states: ["locked", "unlocked"] },
    }),
  ),
  alarms: new Set(["hot"]),
};
const values = { a: 7, b: 2, "a-b": 100, 温度: 30, lost: null, pump: true, door: "locked" };
const reader = (minute = 23 * 60) => ({
  value: (name) => values[name],
  ageSeconds: () => 90,
  isActive: () => true,
  today: () => (minute === null ? null : { minute, weekday: 1 }),
});

test.each([
  ["a + b * 3 - -1", 14],
  ["a - b - 1", 4],
  ["if(pump, a, lost)", 7],
  ["if(lost > 1, a, a)", null],
  ['if(a > 9, "high", "low") == "low"', true],
  ["round(2.5) + round(-2.5) + round(1.005, 2)", 1.01],
  ["floor(-1.5) + ceil(1.2) + sqrt(16) + pow(b, 3)", 12],
  ["sqrt(-1)", null],
  ["clamp(a, 0, 5) + clamp(-a, 0, 5)", 5],
  ["clamp(a, 5, 0)", null],
  ["curve(2.5, -10, 70, 15, 30)", 50],
  ["curve(-20, -10, 70, 15, 30) + curve(99, -10, 70, 15, 30)", 100],
  ["curve(a, 10, 0, 5, 50, 0, 60)", 30],
  ['weekday("sat-mon") and not weekday("tue, Wednesday")', true],
  ["a-b", 100],
  ["b-a", -5],
  ["(a + 1) / b % 3", 1],
  ["0.1 + 0.2 == 0.3", true],
  ["not a > 9 and b == 2", true],
  ["a > 9 and b > 9 or pump", true],
  ['door == "LOCKED" and pump == on and pump != 0', true],
  ["abs(b - a) + max(a, b, 9) + min(a, b)", 16],
  ['age(lost) > "1m" and active(hot) and 温度 >= 30', true],
  ["lost > 1", null],
  ["not lost > 1", null],
  ["lost != 1", null],
  ["lost > 1 or pump", true],
  ["lost > 1 and pump", null],
  ["lost > 1 and not pump", false],
  ["a / (b - 2) > 1", null],
])("%s is %p", (source, expected) => {
  expect(compile(source, scope).evaluate(reader())).toBe(expected);
});

test("between takes its first minute and not its last, wraps past midnight, and is unknown on an unset clock", () => {
  const at = (source, minutes) => minutes.map((minute) => compile(source, scope).evaluate(reader(minute)));
  expect(at('between("22:00", "06:00")', [1319, 1320, 0, 359, 360, null])).toEqual([
    false,
    true,
    true,
    true,
    false,
    null,
  ]);
  expect(at('between("6:00", "24:00")', [359, 360, 1439, 0])).toEqual([false, true, true, false]);
});

test.each([
  ["pmp", "there is no point named pmp. Did you mean pump?"],
  ["a = 1", "Use =="],
  ["pump && pump", "Use and"],
  ["a and pump", "and needs true or false, and a is a number"],
  ["pump > 1", "> needs a number"],
  ["1 < a < 9", "< needs a number"],
  ['door == "open"', "open is none of the states locked, unlocked"],
  ["a == pump", "it compares a number with true or false"],
  ["avg(a, 5m)", 'quotes, as in "5m"'],
  ['avg(door, "5m")', "avg needs a number"],
  ['rate(a, "8d")', "the window of rate"],
  ["active(cold)", "there is no alarm named cold"],
  ['between("25:00", "06:00")', "a time of day"],
  ["constructor(a)", "there is no function constructor"],
  ["(a > 1", "it ends too early"],
  [`${"(".repeat(40)}a${")".repeat(40)}`, "nested too deeply"],
])("%s is refused", (source, message) => {
  expect(() => compile(source, scope)).toThrow(message);
});

test("any run of tokens is refused in words, or gives a result of the type that it was checked for", () => {
  const token = fc.constantFrom(
    ...'a b lost pump door ( ) , + - * / > == != and or not 0 1.5 on "locked" "5m" abs( min( age( .'.split(" "),
  );
  const property = fc.property(fc.array(token, { minLength: 1, maxLength: 7 }), (tokens) => {
    try {
      const { type, evaluate } = compile(tokens.join(" "), scope);
      const result = evaluate(reader());
      return (
        result === null ||
        (type === "text" ? typeof result === "string" : typeof result === type && !Number.isNaN(result))
      );
    } catch (error) {
      return error instanceof ExpressionError;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 20_000 });
});

test("a window weighs each value by how long it held, forgets what has left it, and is unknown while its point is", () => {
  const window = new Window(60_000);
  const all = (nowMs) => ["avg", "min", "max", "rate"].map((statistic) => window.statistic(statistic, nowMs));
  window.add(10, 0);
  for (let atMs = 45_000; atMs < 46_000; atMs += 10) window.add(30, atMs);
  expect(all(60_000)).toEqual([15, 10, 30, 20]);
  expect(all(107_000)).toEqual([30, 30, 30, 0]);
  window.add(null, 108_000);
  expect(all(109_000)).toEqual([null, null, null, null]);
});
