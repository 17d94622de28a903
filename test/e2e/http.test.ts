import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { COMMANDS } from "../../src/runtime/commands.ts";
import { installation } from "../support/binary.ts";
import { following, httpSite } from "../support/http-site.ts";
import { NEVER, scriptedModel } from "../support/model-server.ts";
import { BARRED } from "../support/roles.ts";
import { freePort, until } from "../support/waiting.ts";

const fan = (value) => ({ point: "fan1_speed", value });

test("each outcome has its status code, and bad input its reason", async () => {
  await using site = await httpSite();
  const cases = [
    ["write", fan(55), 200],
    ["read", "", 200],
    ["write", { point: "door", value: "unlocked" }, 202],
    ["write", fan(140), 422, "out_of_range"],
    ["write", { point: "nope", value: 1 }, 404, "unknown_point"],
    ["write", { ...fan(1), vlaue: 1 }, 400, "invalid_arguments"],
    ["write", '{"point": "fan1', 400, "invalid_arguments"],
    ["write", "[1]", 400, "invalid_arguments"],
    ["write", { ...fan(1), reason: "x".repeat(2_000_000) }, 413, "too_large"],
    ["nonsense", {}, 404, "unknown_command"],
    ["reload", {}, 403, "forbidden"],
    ["estop", "{broken", 200],
    ["write", fan(56), 409, "stopped"],
  ];
  for (const [command, given, http, code] of cases) {
    const reply = await site.post(command, given);
    expect(reply.http, command).toEqual(http);
    expect(reply.error?.code, command).toEqual(code);
  }
  expect((await site.fetch("/api/write", "admin")).status).toBe(405);
  expect((await site.post("audit", { after: 3 })).result[0]).toMatchObject({
    who: "the-operator",
    channel: "http",
    value: 55,
  });
  await site.post("estop-release", {}, "admin");
  site.device.intercept = (request) => request.isWrite && (request.refuse(4) || true);
  expect(await site.post("write", fan(57))).toMatchObject({ http: 502, error: { code: "device_error" } });
});

test("only /healthz and the page need no token, and another site's name or page is refused", async () => {
  await using site = await httpSite({ http: { hosts: ["box.example"] } });
  const statusOf = async (...given) => (await site.fetch(...given)).status;
  for (const path of ["/healthz", "/", "/app.js", "/style.css", "/icon.svg"]) expect(await statusOf(path)).toBe(200);
  for (const path of ["/metrics", "/openapi.json", "/api/stream", "/api/status", "/hooks/a", "/wecom", "/x"]) {
    expect(await statusOf(path), path).toBe(401);
    expect(await statusOf(path, "he_wrong", { method: "POST" }), path).toBe(401);
  }
  const from = (headers) => statusOf("/api/status", "admin", { method: "POST", headers });
  const places = [
    { host: "other.example" },
    { origin: "http://other.example" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
  ];
  for (const headers of places) expect(await from(headers)).toBe(403);
  for (const headers of [{ host: "box.example:443" }, { origin: site.url }, { origin: "https://box.example" }])
    expect(await from(headers)).toBe(200);
  expect((await site.fetch("/")).headers.get("content-security-policy")).toStartWith(
    "default-src 'none'; script-src 'self';",
  );
});

test("a token is kept only as a hash, outlasts a crash, and ends with its stream when it is revoked", async () => {
  await using site = await httpSite();
  const { folder } = site.box.home;
  await site.restart();
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const kept = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
  expect(kept).toContain("the-viewer");
  expect(kept).not.toContain(site.tokens.viewer);
  expect((await site.box.json("token", "create", "the-viewer")).error.code).toBe("already_exists");
  const heard = following(await site.fetch("/api/stream", "viewer"));
  await site.box.run("token", "revoke", "the-viewer");
  await until(() => heard.isOver);
  expect((await site.post("status", {}, "viewer")).http).toBe(401);
  expect((await site.box.json("token", "list")).result.map(({ name }) => name)).toEqual(["the-admin", "the-operator"]);
});

test("each command is refused below its role, and OpenAPI has them all", async () => {
  await using site = await httpSite();
  const names = [...Object.keys(COMMANDS).filter((name) => name !== "estop"), "estop"];
  for (const [role, barred] of Object.entries({ ...BARRED, admin: [] })) {
    const refused = [];
    for (const name of names) if ((await site.post(name, { unknown_key: 1 }, role)).http === 403) refused.push(name);
    expect(refused.sort()).toEqual([...barred].sort());
  }
  const { paths } = await (await site.fetch("/openapi.json", "viewer")).json();
  expect(Object.keys(paths)).toEqual(expect.arrayContaining(names.map((name) => `/api/${name}`)));
  expect(paths["/api/write"].post.requestBody.content["application/json"].schema.required).toEqual(["point", "value"]);
});

test("the stream has events and changed readings, and goes on after the last id", async () => {
  await using site = await httpSite();
  const heard = following(await site.fetch("/api/stream?points=1", "viewer"));
  await until(() => heard.text.includes('"rack3_temp","value":30.5'));
  site.device.input.set(1, 450);
  await until(() => heard.text.includes('"value":45') && heard.text.includes("alarm.raised"));
  site.device.input.set(1, 0x8000);
  await until(() => heard.text.includes('"rack3_temp","value":null'));
  expect(heard.text.match(/"name":"rack1_inlet_temp"/g)).toHaveLength(1);
  const [, id] = /id: (\d+)\ndata: [^\n]*alarm.raised/.exec(heard.text);
  await site.post("ack", { alarm: "hot" });
  const resumed = following(await site.fetch("/api/stream", "viewer", { headers: { "last-event-id": id } }));
  await until(() => resumed.text.includes("alarm.acknowledged"));
  expect(resumed.text).not.toContain("alarm.raised");
  expect((await site.post("marks", { point: "rack3_temp" })).result).toMatchObject([{ kind: "raised", by: "hot" }]);
  expect((await site.post("marks", { point: "rack3_fan" })).result).toMatchObject([{ kind: "write", value: 100 }]);
});

test("a reply streams, and hanging up cancels its run", async () => {
  using model = scriptedModel({ pieces: ['{"answer": "All is well. ', "More", NEVER] });
  await using site = await httpSite({ model: model.ollama });
  const leaving = new AbortController();
  const request = { method: "POST", body: '{"text": "how goes it?"}', headers: { accept: "text/event-stream" } };
  const heard = following(await site.fetch("/api/ask", "viewer", { ...request, signal: leaving.signal }));
  await until(() => heard.text.includes("All is well."));
  leaving.abort();
  await until(async () => (await site.post("runs", {}, "viewer")).result[0]?.status === "cancelled");
});

test("a flood and too many streams are refused, but never the stop or another token", async () => {
  await using site = await httpSite();
  const leaving = new AbortController();
  const stream = () => site.fetch("/api/stream", "viewer", { signal: leaving.signal });
  const streams = await Promise.all(Array.from({ length: 9 }, stream));
  expect(streams.filter(({ status }) => status === 429)).toHaveLength(1);
  leaving.abort();
  await until(async () => (await site.fetch("/api/stream", "viewer")).ok);
  await until(async () =>
    (await Promise.all(Array.from({ length: 25 }, () => site.post("whoami")))).some(({ http }) => http === 429),
  );
  expect((await site.post("estop")).http).toBe(200);
  expect((await site.post("status", {}, "admin")).http).toBe(200);
});

test("a webhook sets off its task, and the metrics leave out a bad reading", async () => {
  const task = { role: "operator", trigger: { webhook: "delivery" }, steps: [{ set: "fan1_speed", to: 61 }] };
  await using site = await httpSite({ site: { name: 'A "b"\\' }, files: { "tasks/gate.yaml": JSON.stringify(task) } });
  const hook = async (name, role) =>
    (await site.fetch(`/hooks/${name}`, role, { method: "POST", body: "gate 2" })).status;
  expect([
    await hook("delivery", "viewer"),
    await hook("other", "operator"),
    await hook("delivery", "operator"),
  ]).toEqual([403, 404, 202]);
  await until(() => site.device.holding.get(0) === 61);
  site.device.input.set(1, 0x8000);
  const metrics = async () => (await site.fetch("/metrics", "viewer")).text();
  await until(async () => (await metrics()).includes('hermes_point_good{point="rack3_temp"} 0'));
  const text = await metrics();
  expect(text).not.toContain('hermes_point_value{point="rack3_temp"');
  for (const line of [
    '_value{point="rack1_inlet_temp",unit="°C"} 24.5',
    '_state{point="door",state="locked"} 1',
    'site="A \\"b\\"\\\\"',
  ])
    expect(text).toContain(line);
});

test("a reload moves it to TLS on the same port, and a port that is taken is a problem until it is free", async () => {
  await using site = await httpSite();
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => join(site.box.home.folder, name));
  const openssl = `${process.env.TEST_MOSQUITTO}/bin/openssl`;
  await Bun.$`${openssl} req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=box -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${cert}`.quiet();
  site.edit({ http: { ...site.config.http, tls: { cert: "cert.pem", key: "key.pem" } } });
  expect((await site.post("reload", {}, "admin")).http).toBe(200);
  const secure = () =>
    fetch(`https://127.0.0.1:${site.port}/healthz`, { tls: { ca: Bun.file(cert) } }).catch(() => ({}));
  await until(async () => (await secure()).ok);

  const rival = Bun.serve({ hostname: "127.0.0.1", port: await freePort(), fetch: () => new Response() });
  const { origin, port } = rival.url;
  site.edit({ http: { listen: Number(port) } });
  await site.box.run("reload");
  const status = async () => (await site.box.json("status")).result;
  await until(async () => (await status()).degraded.some((problem) => problem.startsWith("http: can't listen")));
  await rival.stop(true);
  await until(async () => (await status()).http === origin);
});

test("a token is made with no daemon, and an open port without TLS is warned of", async () => {
  using box = installation({ http: { listen: "0.0.0.0:8080" } });
  expect((await box.run("token", "create", "panel", "--role", "operator")).stdout).toMatch(/^he_[\da-f]{64}\n$/);
  expect(JSON.stringify(await box.json("check"))).toContain("tokens travel in the clear");
});

test("a request that reaches no command is refused in the site's language", async () => {
  await using site = await httpSite({ site: { language: "zh" } });
  const refusalOf = async (path, init) => (await (await site.fetch(path, "viewer", init)).json()).error.message;
  expect(await refusalOf("/api/read")).toBe("请用 POST 发送。");
  expect(await refusalOf("/nothing")).toStartWith("没有 /nothing。");
  expect(await refusalOf("/api/read", { method: "POST", body: "[1]" })).toStartWith("请求体必须是");
  expect(await refusalOf("/healthz", { headers: { origin: "http://other.invalid" } })).toStartWith("其他来源");
});
