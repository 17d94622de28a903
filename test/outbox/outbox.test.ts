import { expect, test } from "bun:test";
import { mkdirSync } from "node:fs";
import { post } from "../../src/outbox/services.ts";
import { configOf } from "../support/home.ts";
import { bench, benchConfig } from "../support/simulated.ts";
import { until } from "../support/waiting.ts";
import { webhook } from "../support/webhook.ts";

const counting = (notifiers) => ({
  notifiers,
  rules: {
    count: { trigger: { when: "temp > 40" }, steps: [{ notify: Object.keys(notifiers), message: "{{temp}}" }] },
  },
});
const fire = async (site, ...values) => {
  for (const value of values.flatMap((one) => [one, 20])) await site.set("input", 0, value);
};
const texts = (hook) => hook.events().map(({ message }) => Number.parseInt(message, 10));
const receives = (site, hook, count) => until(async () => (await site.pass(0.1)) ?? hook.received.length >= count);

test("events wait out a dead receiver and a crash, arrive in order, and hold up no other notifier", async () => {
  using down = webhook();
  using up = webhook();
  await using site = await bench(counting({ down: down.config, up: up.config }));
  down.status = 503;
  await fire(site, 41, 42, 43);
  await receives(site, up, 3);
  await until(async () =>
    (await site.get("status")).degraded.includes("Notifier down can't deliver, and keeps trying: it answered HTTP 503"),
  );
  await until(() => site.runtime.records.outbox.cursor("notifier:up") === up.events()[2].seq);
  await site.crash();
  down.status = 200;
  await site.start();
  await fire(site, 44);
  await Promise.all([receives(site, down, 4), until(() => up.received.length >= 4)]);
  expect(texts(down)).toEqual([41, 42, 43, 44]);
  expect(texts(up)).toEqual([41, 42, 43, 44]);
});

test("an event that the receiver will never take is dropped and reported, and the next goes on", async () => {
  using hook = webhook();
  await using site = await bench(counting({ hook: hook.config }));
  hook.status = 400;
  await fire(site, 41);
  await until(() => site.logged.includes("notifier.rejected"));
  hook.status = 200;
  await fire(site, 42);
  await receives(site, hook, 1);
  expect(texts(hook)).toEqual([42]);
  expect(site.logged).not.toContain(hook.url);
});

test("with a broken database, events still go out from memory", async () => {
  using hook = webhook();
  const prepare = ({ home }) => mkdirSync(home.database);
  await using site = await bench(counting({ hook: hook.config }), { prepare });
  await fire(site, 41, 42);
  await receives(site, hook, 2);
  expect(texts(hook)).toEqual([41, 42]);
});

test.each([
  ["output.set", ["notify"]],
  ["manual.taken", ["events.dropped"]],
])("behind 26,000 of %s, a receiver that was down gets %j", async (event, expected) => {
  using hook = webhook();
  await using site = await bench(counting({ hook: hook.config }));
  const { outbox } = site.runtime.records;
  hook.status = 503;
  await fire(site, 41);
  await until(async () => (await site.get("status")).degraded.length > 0);
  for (let count = 0; count < 26_000; count++) outbox.add({ event, point: `point${count}`, message: "" });
  await outbox.flush();
  const [{ rows }] = await site.runtime.store.run([["SELECT count(*) AS rows FROM events"]]);
  expect(rows).toBeWithin(20_000, 25_001);
  hook.status = 200;
  await until(async () => (await site.pass(1)) ?? hook.received.length > 0);
  await until(async () => (await site.get("status")).degraded.length === 0);
  expect(hook.events().map((one) => one.event)).toEqual(expected);
});

test("a flood of 1,200 alarms loses no event on a working disk", async () => {
  const alarms = Array.from({ length: 1200 }, (_, at) => [
    `a${at}`,
    { point: "temp", above: 40, on_raise: [{ notify: "hook" }] },
  ]);
  using hook = webhook();
  await using site = await bench({ notifiers: { hook: hook.config }, alarms: Object.fromEntries(alarms) });
  await site.set("input", 0, 45);
  expect((await site.runtime.records.outbox.after(0, 3000)).length).toBe(2400);
});

test("a notifier that is given more events isn't sent those from before", async () => {
  using hook = webhook();
  await using site = await bench({ notifiers: { hook: hook.config } });
  await site.meanwhile(site.get("estop", { reason: "old" }));
  await site.pass(1);
  site.edit(benchConfig({ notifiers: { hook: { ...hook.config, events: ["estop.engaged"] } } }));
  await site.meanwhile(site.restart());
  await site.meanwhile(site.get("estop", { reason: "new" }));
  await receives(site, hook, 1);
  expect(hook.events()[0].message).toContain("new");
});

const TEXT = 'a "b" &c=\n<d> {{site}}';
test.each([
  [{ body: { text: "{{message}}!", n: 1 } }, "application/json", JSON.stringify({ text: `${TEXT}!`, n: 1 })],
  [{ body: '{"text": "{{ message }}"}' }, "application/json", `{"text": ${JSON.stringify(TEXT)}}`],
  [{ body: "{{message}}" }, "text/plain; charset=utf-8", TEXT],
  [
    { body: "t={{message}}", headers: { "content-type": "application/x-www-form-urlencoded" } },
    "application/x-www-form-urlencoded",
    `t=${encodeURIComponent(TEXT)}`,
  ],
])("in the body %j a text stays text", async (settings, type, body) => {
  using hook = webhook();
  const [config] = configOf({
    notifiers: { hook: { ...hook.config, ...settings, headers: { "X-Token": "abc", ...settings.headers } } },
  }).notifiers;
  await post(config, { message: TEXT, site: "S" }, new AbortController().signal);
  const [{ headers, body: sent }] = hook.received;
  expect(headers.get("content-type")).toEqual(type);
  expect(headers.get("x-token")).toBe("abc");
  expect(sent).toEqual(body);
});

test("a redirect isn't followed", async () => {
  using hook = webhook();
  hook.status = 307;
  await expect(
    post(configOf({ notifiers: { hook: hook.config } }).notifiers[0], {}, new AbortController().signal),
  ).rejects.toThrow("HTTP 307");
  expect(hook.tries).toBe(1);
});

test.each([
  [{ url: "file:///etc/hosts" }, "must be an http"],
  [{ headers: { A: "b\r\nC: d" } }, "on one line"],
  [{ body: "{{mesage}}" }, "Did you mean {{message}}?"],
  [{ events: ["alarm.rased"] }, "events.0"],
])("the notifier %j is refused", (settings, message) => {
  expect(() => configOf({ notifiers: { hook: { type: "webhook", url: "http://127.0.0.1:1", ...settings } } })).toThrow(
    message,
  );
});
