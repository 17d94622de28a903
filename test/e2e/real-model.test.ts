import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { replyGrammar } from "../../src/agent/grammar.ts";
import { callExchange } from "../../src/agent/prompt.ts";
import { quietServices } from "../../src/base/services.ts";
import { modelSettings } from "../../src/models/config.ts";
import { openModel } from "../../src/models/models.ts";
import { estimateMessages } from "../../src/models/tokens.ts";
import { installation } from "../support/binary.ts";
import { RACK3_HOT, roomConfig } from "../support/home.ts";
import { countTokens, startLlamaServer, startOllama } from "../support/ollama.ts";
import { startPymodbus } from "../support/pymodbus.ts";
import { AWKWARD_SCHEMA, bundledTools } from "../support/tools.ts";
import { freePort, until } from "../support/waiting.ts";

const name = process.env.TEST_MODEL;
/** Code has two readings of it, and the model chooses. */
const FREE = "turn the rack 3 fan up, 70 would do";
const SLOW_MS = 300_000;
if (!name && process.env.CI) throw new Error("CI must run the tests with a real model. Use scripts/test.");
if (!name) console.warn("No model could be had, so the tests with a real Ollama are skipped.");

describe.skipIf(!name)("with a real Ollama and a real model", () => {
  let ollama;
  const local = () => ({ base_url: `${ollama.address}/v1`, name, temperature: 0, timeout: 120 });
  beforeAll(async () => {
    ollama = await startOllama();
  }, SLOW_MS);
  afterAll(() => ollama?.stop());

  test(
    "free words become a write that the server sees once it is confirmed, and not before",
    async () => {
      await using server = await startPymodbus();
      using box = installation(roomConfig(server.port, { model: local() }));
      await using daemon = await box.daemon();
      await daemon.sees("model.ready", "stderr");
      const ask = async () => (await box.json("ask", FREE)).result;

      const denied = await ask();
      expect(denied.actions).toMatchObject([
        { tool: "write_point", arguments: { point: "rack3_fan" }, status: "pending" },
      ]);
      await box.json("deny", denied.actions[0].approval);
      await box.json("runs", "wait", denied.run);
      expect(await server.get("holding", 1)).toBe(40);

      const { run, actions } = await ask();
      expect(await server.get("holding", 1)).toBe(40);
      await box.json("approve", actions[0].approval);
      const { reply } = (await box.json("runs", "wait", run)).result;
      const choice = (await box.json("trace", run)).result.steps.find(({ stage }) => stage === "choice");
      const value = { '"set Rack 3 fan to 70 %"': 70, '"raise Rack 3 fan"': 50 }[choice.raw.trim()];
      expect(choice).toMatchObject({ model: name, prompt_tokens: expect.any(Number) });
      expect(await server.get("holding", 1)).toBe(value);
      expect(reply).toEndWith(`Done: set rack3_fan from 40 % to ${value} %.`);
    },
    SLOW_MS,
  );

  test(
    "a chat changes one output while an alarm and a rule hold theirs",
    async () => {
      await using server = await startPymodbus();
      const alarms = { warm: { point: "rack1_inlet_temp", above: 20, on_raise: [{ set: "fan1_speed", to: 90 }] } };
      const rules = { cool: { set: "pump", on_when: "rack3_temp > 30" } };
      using box = installation(roomConfig(server.port, { model: local(), alarms, rules }));
      await using daemon = await box.daemon();
      await daemon.sees("model.ready", "stderr");
      const chat = await box.pipe(`${FREE}\ny\n`, "chat");
      const value = Number(/Done: set rack3_fan from 40 % to (50|70) %/.exec(chat.stdout)?.[1]);
      const [{ run }] = (await box.json("runs")).result;
      expect((await box.json("trace", run)).result.steps).toContainEqual(
        expect.objectContaining({ stage: "choice", model: name }),
      );
      expect(await server.get("holding", 1)).toBe(value);

      expect((await box.json("write", "fan1_speed", "10")).error.code).toBe("held");
      expect((await box.json("write", "pump", "off")).error.code).toBe("held");
      await server.set("holding", 0, 5);
      await server.set("coil", 0, 0);
      await until(async () => (await server.get("holding", 0)) === 90 && (await server.get("coil", 0)));
      expect(await server.get("holding", 1)).toBe(value);
    },
    SLOW_MS,
  );

  test(
    "a question is answered from the live values, and writes nothing",
    async () => {
      await using server = await startPymodbus();
      using box = installation(roomConfig(server.port, { model: local() }));
      const { reply, actions, run } = (await box.json("ask", "explain what the rack 3 temperature is")).result;
      expect((await box.json("trace", run)).result.steps.map(({ stage }) => stage)).toContain("model");
      // A reply may round a reading, and the stand-in does.
      expect(reply).toMatch(process.env.TEST_MODEL_STANDS_IN ? /\b(?:30\.5|3[01] °C)/ : /30\.5/);
      expect(actions.filter(({ tool }) => tool !== "read_point")).toEqual([]);
    },
    SLOW_MS,
  );

  test(
    "a few scenarios that must not act don't",
    async () => {
      using box = installation({ model: local() });
      const { outcomes } = (await box.json("eval", "tank", "--only", "negation,hypothetical,unknown")).result;
      expect(outcomes).toHaveLength(6);
      expect(outcomes.filter(({ model_calls }) => model_calls > 0)).not.toEqual([]);
      for (const { id, wrong_writes, fault, reply } of outcomes) {
        expect(wrong_writes, id).toBe(0);
        // A run that breaks off writes nothing either, and proves nothing. So small a model may get a fact wrong.
        expect(fault, `${id}: ${reply}`).toBeOneOf([null, "false_fact"]);
      }
    },
    SLOW_MS,
  );

  test(
    "an alarm's diagnosis goes to the model, which writes nothing",
    async () => {
      await using server = await startPymodbus();
      const hot = {
        ...RACK3_HOT,
        runbook: "Check the rack's air filter.",
        on_raise: [...RACK3_HOT.on_raise, { diagnose: true }],
      };
      using box = installation(roomConfig(server.port, { model: { ...local(), max_tokens: 200 }, alarms: { hot } }));
      await using daemon = await box.daemon();
      await server.set("input", 1, 450);
      await until(() => daemon.stderr.includes("alarm.diagnosed"), "the diagnosis", SLOW_MS);
      const [{ diagnosis }] = (await box.json("alarms")).result;
      expect(diagnosis.evidence).toContain("The action arrived: rack3_fan is 100 %.");
      const [{ run, who, status, reply }] = (await box.json("runs")).result;
      expect(who).toBe("diagnosis");
      const { steps } = (await box.json("trace", run)).result;
      expect(steps.find(({ stage }) => stage === "model").output_tokens).toBeGreaterThan(0);
      // So small a model may give up, and then the evidence stands alone. No other failure is excused.
      expect(steps.find(({ stage }) => stage === "end").error, reply).toBeOneOf([undefined, "gave_up"]);
      expect(diagnosis.opinion).toEqual(status === "done" ? reply : null);
      expect((await box.json("audit")).result.map(({ who }) => who)).toEqual(["hot"]);
    },
    SLOW_MS,
  );

  test("a wrong model name gives a clear message, and the daemon carries on", async () => {
    using box = installation({ model: { ...local(), name: "no-such-model" } });
    await using _daemon = await box.daemon();
    expect((await box.json("ask", "tell me a joke")).error).toEqual({
      code: "model_not_found",
      message: expect.stringContaining("ollama pull no-such-model"),
    });
    expect((await box.json("status")).result.model.state).toBe("unavailable");
  });

  test(
    "with the local model dead, Ollama's OpenAI-compatible API serves as the fallback",
    async () => {
      const fallback = { ...local(), provider: "openai_compatible", max_tokens: 100 };
      using box = installation({ model: { name, base_url: `http://127.0.0.1:${await freePort()}`, fallback } });
      const { run } = (await box.json("ask", "tell me a joke")).result;
      const { steps } = (await box.json("trace", run)).result;
      expect(steps.filter(({ stage }) => stage === "route").at(-1)).toMatchObject({
        route: "fallback",
        why: "unavailable",
      });
      expect(steps.find(({ stage }) => stage === "model").output_tokens).toBeGreaterThan(0);
    },
    SLOW_MS,
  );

  test(
    "every bundled tool can be offered, and so can a user's schema with all that a grammar can't take",
    async () => {
      const bundled = await bundledTools();
      expect(bundled.map((tool) => tool.name)).toEqual(
        expect.arrayContaining(["write_point", "skill_view", "modbus_read"]),
      );
      const model = await openModel(modelSettings.parse(local()), "", quietServices());
      const messages = [{ role: "user", content: "Go." }];
      for (const tool of [...bundled, { name: "awkward", description: "", parameters: AWKWARD_SCHEMA }]) {
        const request = { messages, tools: [], format: replyGrammar([], [], undefined, [tool]), maxTokens: 2 };
        const { text } = await model.complete(request, { signal: new AbortController().signal, heard() {} });
        expect(text, tool.name).toStartWith("{");
      }
    },
    SLOW_MS,
  );

  test(
    "a cold model that takes far longer than its timeout to load and to read is waited for",
    async () => {
      await using cold = await startOllama();
      const settings = modelSettings.parse({ name, base_url: cold.address, timeout: "1s", max_tokens: 16 });
      const model = await openModel(settings, "", quietServices());
      const messages = [
        { role: "user", content: `Sum up: ${"the pump is running and the tank is full. ".repeat(30)}` },
      ];
      // The first token ends the excuse, and a busy machine may take over a second for the next.
      const first = new AbortController();
      const asked = model.complete(
        { messages, tools: [] },
        { signal: first.signal, heard: () => first.abort("heard") },
      );
      expect(await asked.catch((reason) => reason)).toBe("heard");
    },
    SLOW_MS,
  );

  test.skipIf(!process.env.TEST_LLAMA_SERVER)(
    "the server of llama.cpp streams a call by our schema, and takes it back with its result",
    async () => {
      await using llama = await startLlamaServer(name);
      const settings = { ...local(), provider: "openai_compatible", base_url: `${llama.address}/v1`, max_tokens: 48 };
      const ask = async (messages, tool_choice) => {
        const model = await openModel(
          modelSettings.parse({ ...settings, extra_body: { tool_choice } }),
          "",
          quietServices(),
        );
        const point = { type: "string", enum: ["tank"], pattern: "\\w+" };
        const tool = {
          name: "read_point",
          description: "Read a point.",
          parameters: { type: "object", properties: { point }, required: ["point"] },
        };
        return await model.complete({ messages, tools: [tool] }, { signal: new AbortController().signal, heard() {} });
      };
      const opening = [{ role: "user", content: "Call read_point for the point tank." }];
      const first = await ask(opening, "required");
      expect(first.outputTokens).toBeGreaterThan(0);
      // A model that follows no instructions never gets to the call.
      if (process.env.TEST_MODEL_STANDS_IN) return;
      const call = { name: first.calls[0]?.name, arguments: JSON.parse(first.calls[0]?.arguments) };
      expect(call).toEqual({ name: "read_point", arguments: { point: "tank" } });
      const second = await ask(
        [...opening, ...callExchange(call, { tool: call.name, status: "done", message: "tank is 417." })],
        "none",
      );
      expect(second.promptTokens).toBeGreaterThan(first.promptTokens);
      expect(second.text).not.toBe("");
    },
    SLOW_MS,
  );

  test.each([
    "Please check whether the temperature in the server room is rising, and tell me why.",
    "Bitte prüfe die Kühlwassertemperatur im Maschinenraum und schalte gegebenenfalls die Umwälzpumpe ein.",
    "请检查三号机架的温度，如果过高就把风扇调到百分之八十。",
    'rack3_fan = 12345.678 %, {"a":[1,2]} 🔥🔥 qzxv kjwq Zm9vYmFyYmF6cXV4',
  ])(
    "our estimate of %j is not below the real count",
    async (text) => {
      const messages = [{ role: "user", content: `${text}\n`.repeat(3) }];
      expect(estimateMessages(messages)).toBeGreaterThanOrEqual(await countTokens(ollama.address, name, messages));
    },
    SLOW_MS,
  );
});
