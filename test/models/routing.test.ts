import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { Model } from "../../src/models/model.ts";
import { quietServices, TestClock } from "../support/clock.ts";
import { httpError, NEVER, read, scriptedModel, write } from "../support/model-server.ts";
import { openSite } from "../support/site.ts";
import { until } from "../support/waiting.ts";

const FREE = "how are things?";
const COMPLEX = "check rack 3, then start the pump if it is hot";

function openPair(local, cloud, { fallback, clock } = {}) {
  const model = { ...local.ollama, fallback: { ...cloud.cloud, ...fallback } };
  return openSite({ model, agent: { safety_level: "permissive" } }, { serve: false, clock });
}

async function routeOf(site, text) {
  const { steps } = await site.get("trace", { run: (await site.ask(text)).run });
  return steps
    .filter(({ stage }) => stage === "route")
    .map(({ route, why }) => `${route}: ${why}`)
    .at(-1);
}

describe("the fallback", () => {
  test("hears nothing while the local model copes", async () => {
    using local = scriptedModel("Local.");
    using cloud = scriptedModel("Cloud.");
    await using site = await openPair(local, cloud);
    expect((await site.ask(FREE)).reply).toBe("Local.");
    expect(cloud.requests).toEqual([]);
    expect(cloud.warmUps).toEqual([]);
  });

  test.each([
    ["an HTTP error", httpError(500, "boom")],
    ["a missing model", httpError(404, "not found")],
    ["a dead runner", { pieces: ["Half a ", new Error("runner died")] }],
    ["a broken line", new Response('{"message":{"content":"6"}}\n{"mess\n{"done":true}\n')],
    ["a stream that never says done", new Response('{"message":{"content":"Hi"},"done":false}\n')],
    ["an endless reply", { pieces: Array(40).fill("word ".repeat(200)) }],
  ])("takes over after %s", async (_, fault) => {
    using local = scriptedModel(fault);
    using cloud = scriptedModel("Cloud.");
    await using site = await openPair(local, cloud);
    expect(await routeOf(site, FREE)).toBe("fallback: unavailable");
  });

  test("takes over when the local model is silent", async () => {
    const clock = new TestClock();
    using local = scriptedModel(() => NEVER);
    using cloud = scriptedModel("Cloud.");
    await using site = await openPair(local, cloud, { clock });
    const asked = site.ask(FREE);
    await until(() => local.requests.length === 1);
    await clock.advance(30_000);
    expect((await asked).reply).toBe("Cloud.");
  });

  test("takes complex requests, and those that the local model keeps getting wrong", async () => {
    using local = scriptedModel("<tool_call>");
    using cloud = scriptedModel("Cloud.");
    await using site = await openPair(local, cloud);
    expect(await routeOf(site, COMPLEX)).toBe("fallback: complex");
    expect(local.requests).toHaveLength(0);
    expect(await routeOf(site, FREE)).toBe("fallback: unsure");
    expect(local.requests).toHaveLength(2);
    local.script = [read("a"), read("b"), read("c"), "Local."];
    expect(await routeOf(site, FREE)).toBe("fallback: unsure");
    expect(local.requests).toHaveLength(5);
  });

  test("is used only for the reasons that the config names", async () => {
    using local = scriptedModel("Local.", "<tool_call>", "<tool_call>", httpError(500, "boom"));
    using cloud = scriptedModel("Cloud.");
    await using site = await openPair(local, cloud, { fallback: { when: [] } });
    await site.ask(COMPLEX);
    await site.ask(FREE);
    expect((await site.error("ask", { text: FREE })).code).toBe("model_unavailable");
    expect(cloud.requests).toEqual([]);
  });

  test("can be a stronger Ollama model", async () => {
    using local = scriptedModel(({ model }) => `I am ${model}.`);
    await using site = await openPair(local, { cloud: { ...local.ollama, name: "large" } });
    expect((await site.ask(COMPLEX)).reply).toStartWith("I am large.");
  });

  test("never repeats a write when it takes over in mid-run, and gets a history that its API accepts", async () => {
    using local = scriptedModel(write("fan1_speed", 60), httpError(500, "boom"));
    using cloud = scriptedModel({ calls: [JSON.parse(write("fan1_speed", "60"))] }, "It runs at 60.");
    await using site = await openPair(local, cloud);
    expect((await site.askAndApprove("please sort out the cooling")).actions).toHaveLength(1);
    expect(site.device.writes()).toEqual([[0, 60]]);
    const [call, result] = cloud.requests[0].messages.slice(-2);
    expect(result).toMatchObject({ role: "tool", tool_call_id: call.tool_calls[0].id });
  });

  test("with the network gone, leaves everything to the local model", async () => {
    using local = scriptedModel("Local.");
    using cloud = scriptedModel("Cloud.");
    await cloud.stop();
    await using site = await openPair(local, cloud);
    const routes = [await routeOf(site, COMPLEX), await routeOf(site, COMPLEX), await routeOf(site, COMPLEX)];
    expect(routes).toEqual([
      ...Array(2).fill("primary: the fallback failed"),
      "primary: complex, but no fallback takes it",
    ]);
  });

  test("stops at its daily budget, across a restart, until the next day", async () => {
    const clock = new TestClock();
    using local = scriptedModel("Local.");
    using cloud = scriptedModel("Cloud.");
    await using site = await openPair(local, cloud, { clock, fallback: { daily_tokens: 4000 } });
    for (let count = 0; count < 3; count++) await site.ask(COMPLEX);
    await site.restart();
    await site.ask(COMPLEX);
    expect(cloud.requests).toHaveLength(2);
    expect(local.requests).toHaveLength(2);
    clock.wallMs += 86_400_000;
    expect((await site.ask(COMPLEX)).reply).toStartWith("Cloud.");
  });
});

test("a breaker spares a dead model, and tries it again after a rest", async () => {
  const clock = new TestClock();
  using local = scriptedModel(httpError(500, "boom"));
  using cloud = scriptedModel("Cloud.");
  await using site = await openPair(local, cloud, { clock });
  for (let count = 0; count < 5; count++) await site.ask(FREE);
  expect(local.requests).toHaveLength(2);
  local.script = ["Local."];
  await clock.advance(30_000);
  expect((await site.ask(FREE)).reply).toBe("Local.");
});

test("the only model is tried again at once, however often it has failed", async () => {
  using model = scriptedModel(...Array(3).fill(httpError(500, "boom")), "Back.");
  await using site = await openSite({ model: model.ollama }, { serve: false });
  for (let count = 0; count < 3; count++) await site.error("ask", { text: FREE });
  expect((await site.ask(FREE)).reply).toBe("Back.");
});

test("a person's request pushes the warm-up aside", async () => {
  const order = [];
  const complete = ({ maxTokens }, { signal }) => {
    order.push(maxTokens === 1 ? "warm" : "person");
    if (maxTokens !== 1) return Promise.resolve({});
    return new Promise((_, reject) => signal.addEventListener("abort", reject));
  };
  const settings = { name: "small", timeout: 1000 };
  const model = new Model({ settings, provider: { load: async () => {}, complete } }, quietServices());
  const warming = model.warm({}, new AbortController().signal);
  await until(() => order.length === 1);
  await model.complete({ messages: [], tools: [] }, { signal: new AbortController().signal, heard() {} });
  await warming;
  expect(model.status().state).toBe("ready");
  expect(order).toEqual(["warm", "person"]);
});

describe("an OpenAI-compatible API as the only model", () => {
  const openOnly = (model, more) => openSite({ model: { ...model.cloud, ...more } }, { serve: false });

  test("gets the key and the tools, and a question gets no tool that writes", async () => {
    using model = scriptedModel("Fine.");
    await using site = await openOnly(model, { extra_body: { thinking: { type: "disabled" } } });
    await site.ask(FREE);
    await site.ask("more air please");
    expect(model.requests[0]).toMatchObject({
      pathname: "/v1/chat/completions",
      authorization: "Bearer sk-very-secret-key",
      thinking: { type: "disabled" },
    });
    expect(model.requests.map(({ tools }) => tools.map((tool) => tool.function.name))).toEqual([
      ["read_point"],
      ["read_point", "write_point"],
    ]);
  });

  test("may answer without streaming", async () => {
    const body = JSON.stringify({ choices: [{ message: { content: "Fine." }, finish_reason: "stop" }] }, null, 2);
    using model = scriptedModel(new Response(body, { headers: { "content-type": "application/json" } }));
    await using site = await openOnly(model);
    expect((await site.ask(FREE)).reply).toBe("Fine.");
  });

  test("is retried when it asks for that, within a bound", async () => {
    const slowDown = (seconds) => httpError(429, { message: "slow down" }, { "retry-after": seconds });
    using model = scriptedModel(slowDown("0"), "Fine.", slowDown("3600"), slowDown("0"));
    await using site = await openOnly(model);
    expect((await site.ask(FREE)).reply).toBe("Fine.");
    await site.error("ask", { text: FREE });
    expect(model.requests).toHaveLength(3);
    await site.error("ask", { text: FREE });
    expect(model.requests).toHaveLength(6);
  });

  test("that refuses max_tokens gets max_completion_tokens", async () => {
    const refusal = httpError(400, {
      message: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    });
    using model = scriptedModel((body) => ("max_tokens" in body ? refusal : "Fine."));
    await using site = await openOnly(model);
    await site.ask(FREE);
    await site.ask(FREE);
    expect(model.requests.map((request) => request.max_completion_tokens)).toEqual([undefined, 512, 512]);
  });

  test("is not followed to another address", async () => {
    using elsewhere = scriptedModel("Elsewhere.");
    using model = scriptedModel(Response.redirect(`${elsewhere.address}/v1/chat/completions`, 307));
    await using site = await openOnly(model);
    expect((await site.error("ask", { text: FREE })).message).toContain("HTTP 307");
    expect(elsewhere.requests).toEqual([]);
  });

  test("that quotes the key leaves it in no log, trace or status", async () => {
    using model = scriptedModel(
      httpError(400, { message: `${"x".repeat(290)} sk-very-secret-key` }),
      "Yes: sk-very-secret-key it is.",
    );
    await using site = await openOnly(model);
    const seen = [
      await site.error("ask", { text: FREE }),
      await site.get("status"),
      await site.ask("is sk-very-secret-key right?"),
    ];
    await site.runtime.stop("asked");
    expect(JSON.stringify(seen) + site.logged + readFileSync(site.home.database, "latin1")).not.toContain("sk-very");
    expect(site.logged).toContain("[secret]");
  });
});
