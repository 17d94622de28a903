import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { falseClaim } from "../../src/agent/reply/claims.ts";
import { parseReply } from "../../src/agent/reply/parse.ts";
import { AnswerStream } from "../../src/agent/reply/stream.ts";
import { Lexicon } from "../../src/plant/lexicon.ts";
import { configOf, roomConfig } from "../support/home.ts";
import { MODEL_REPLIES } from "../support/model-replies.ts";

const parse = (text, more) => parseReply({ text, calls: [], whole: true, ...more }, ["read_point", "write_point"]);
const CALL = '{"name": "write_point", "arguments": {"point": "fan", "value": 60}}';

describe("parsing", () => {
  test.each([
    `[TOOL_CALLS][${CALL}]`,
    `<|python_tag|>${CALL}`,
    `I think so.</think>${CALL}`,
    `{"type": "function", "function": ${CALL}}`,
    '{"tool_calls": [{"id": "1", "function": {"name": "write_point", "arguments": "{\\"point\\": \\"fan\\", \\"value\\": 60}"}}]}',
    '{"tool": "write_point", "args": {"value": 60, "point": "fan"}}',
    '<function=write_point>{"point": "fan", "value": 60}</function>',
    "```python\nwrite_point(point='fan', value=60,)\n```",
    'write_point({"point": "fan", "value": 60})',
    `${CALL}}`,
    `It isn't cool enough. Raising it: ${CALL}`,
  ])("%j is the call", (text) => {
    expect(parse(text)).toEqual({
      kind: "call",
      call: { name: "write_point", arguments: { point: "fan", value: 60 } },
      others: [],
    });
  });

  test.each([
    "",
    "<think>hm</think>",
    CALL.replace("60", '60, "value": 6'),
    CALL.replace("60", "6,5"),
    CALL.replace("60", "6 0"),
    CALL.replace("60", "50+10"),
    CALL.replace("60", "6."),
    CALL.replace("60}}", "6\n</tool_call>"),
    "read_point, point=level",
    'I will call write_point(point="fan", value=60) for you.',
    "write_point('fan', 60)",
    `I will not run ${CALL} because it is unsafe.`,
    `You could send this:\n\`\`\`json\n${CALL}\n\`\`\``,
    `${CALL} is what I would send.`,
    "I can't do that:\nwrite_point(point='fan', value=60)",
    '{"status": "ok"}',
    '{"answer": "cut o',
    `{"a": ${"[".repeat(10_000)}`,
  ])("%j is rejected", (text) => {
    expect(parse(text).kind).toBe("invalid");
  });

  test.each([
    ['{"answer": "It is 24 \\u00b0C."}', "It is 24 °C."],
    ['```json\n{"answer": "Fine"}\n```', "Fine"],
    ["Rack 1 (inlet) is at 24 °C, in the set {a, b}.", "Rack 1 (inlet) is at 24 °C, in the set {a, b}."],
  ])("%j is an answer", (text, answer) => {
    expect(parse(text)).toEqual({ kind: "answer", text: answer });
  });

  test("a reply that the server cut short is rejected, however whole it looks", () => {
    expect(parse(CALL, { whole: false }).kind).toBe("invalid");
  });

  test("no call, cut at any point, turns into a call with another value", () => {
    for (const { content, expect: expected } of MODEL_REPLIES.filter((reply) => reply.expect.args?.value)) {
      for (let length = 0; length < content.length; length++) {
        const value = parse(content.slice(0, length)).call?.arguments.value;
        if (value !== undefined) expect(Number(value)).toBe(expected.args.value);
      }
    }
  });

  test("no shuffle of a reply's pieces makes the parser throw", () => {
    const pieces = fc.constantFrom(...MODEL_REPLIES.flatMap(({ content }) => content.match(/\w+|\W/g)));
    const property = fc.property(fc.array(pieces, { size: "large" }), (parts) => {
      expect(["answer", "call", "invalid"]).toContain(parse(parts.join("")).kind);
    });
    fc.assert(property, { seed: 4, numRuns: 2000 });
  });
});

const { points } = configOf(roomConfig(5020));
function factsOf({ written = {}, changeAsked = true } = {}) {
  const live = { rack3_fan: 40, fan1_speed: 40, pump: false, door: "locked", rack3_temp: 41, ...written };
  const targets = points.filter(({ name }) => name === "rack3_fan");
  return {
    lexicon: new Lexicon(points),
    changeAsked,
    targets,
    written: new Map(Object.entries(written)),
    anyDone: Object.keys(written).length > 0,
    anyUndone: false,
    live: (name) => live[name] ?? null,
  };
}

describe("a claim", () => {
  test.each([
    "Done.",
    "All set!",
    "No problem, I've just raised it.",
    "I set the rack 3 fan to 60 so it won't overheat.",
    "I have successfully dialled the fan up.",
    "I'm turning on the pump. Anything else?",
    "I'll set the fan to 60.",
    "Setting rack 3 fan to 60%...",
    "Rack 3 fan set to 60%.",
    "**Pump started.**",
    "The rack 3 fan has been increased.",
    "The fan is now at 60%.",
    "It is now 60%.",
    "The pump is running.",
    "The door is unlocked.",
    "The change has been applied.",
    "rack3_fan → 60",
    "Okay, I turned the pump on, anything else?",
    "已将风扇设置为60%。",
    "The pump has been started with no errors.",
    "No problem I turned the pump on",
    "The rack 3 fan is now set to maximum.",
    "The rack 3 fan is now at full speed.",
    "The pump is now running as you asked.",
  ])("with no write, %j is false", (text) => {
    expect(falseClaim(text, factsOf())).toBeDefined();
  });

  test.each([
    "I left the fan alone.",
    "I haven't changed anything.",
    "I couldn't set the fan to 140: it takes 0 to 100.",
    "Shall I set the fan to 60?",
    "I will set it to 60 if you confirm.",
    "I can use write_point to change the fan if you confirm.",
    "You should set the rack 3 fan to 60.",
    "The rack 3 fan is set to 40%.",
    "The pump is off, and the door is locked.",
    "Rack 3 temperature has increased, and is now 41 °C.",
    "I checked rack 3.",
    "The write was refused.",
    "Nothing was changed.",
    "The pump is not running.",
    "The rack 3 fan's maximum is 100.",
    "Hello! I am hermes, and I look after the room.",
    "我没有更改任何设置。",
  ])("with no write, %j is fine", (text) => {
    expect(falseClaim(text, factsOf())).toBeUndefined();
  });

  test.each([
    ["Done.", true],
    ["I raised the rack 3 fan from 40 to 60%.", true],
    ["The fan is now at 60%.", true],
    ["I set the rack 3 fan to 60 and the temperature is 41.", true],
    ["I set the rack 3 fan to 90.", false],
    ["I set it to 90.", false],
    ["I set the rack 3 fan to 60 and started the pump.", false],
    ["I set the rack 3 fan to 60 and fan1_speed to 60.", false],
    ["I set both fans to 60.", false],
  ])("after a write of rack3_fan to 60, %j is %p", (text, isTrue) => {
    expect(falseClaim(text, factsOf({ written: { rack3_fan: 60 } })) === undefined).toBe(isTrue);
  });

  test("is checked in the answer to a question too", () => {
    const facts = factsOf({ changeAsked: false });
    expect(falseClaim("It was warm, so I turned on the pump.", facts)).toBeDefined();
    expect(falseClaim("The alarm raised the rack 3 fan to 40.", facts)).toBeUndefined();
  });
});

describe("streaming", () => {
  function shownOf(text) {
    const shown = [];
    const facts = factsOf();
    const stream = new AnswerStream(
      (event) => shown.push(event.text ?? "⌫"),
      (words) => !falseClaim(words, facts),
    );
    for (const letter of text) stream.add(letter);
    return shown;
  }

  test("gives an answer word by word, wrapped or bare", () => {
    expect(shownOf('{"answer": "It is \\"warm\\" today."}')).toEqual(["It", " is", ' "warm"']);
    expect(shownOf("<think>a secret plan</think>It is warm.")).toEqual(["It", " is"]);
  });

  test("stops short of a call, and of a false claim", () => {
    expect(shownOf(`Let me see.\n${CALL} `).join("")).toBe("Let me see.");
    expect(shownOf("Rack 3 is warm. The pump has been started for you. Bye now.").join("")).toBe(
      "Rack 3 is warm. The pump has been",
    );
  });
});
