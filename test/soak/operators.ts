// People who keep using the site whatever happens, and remember what it told them was done.
import { Database } from "bun:sqlite";
import { join } from "node:path";
import mqtt from "mqtt";
import { COOL, HIGH, HOT, LOW } from "./plant.ts";

/** Well within the bounds of the logbook and the audit, which drop their oldest. */
const REMEMBERED = 2000;
/** As in docs/limits.md. Rows are dropped in batches, hence the hundredth more. */
const MAX_ROWS = { audit: 300_000, events: 25_000, logbook: 20_000, runs: 500 };
const TRUE_VALUES = { temp: [COOL, HOT], level: [LOW, HIGH], suction: [0, 1] };

/** A habit is a time to rest, and what is done that often. */
export function startOperators(site, random, violated, moreHabits) {
  const { valveOrders } = site.plant.known;
  const told = { notes: [], memories: [], valves: [], target: 0, count: 0 };
  const remember = (list, item) => {
    told.count++;
    if (list.push(item) > REMEMBERED) list.shift();
  };
  let [serial, isOver] = [0, false];

  const client = mqtt.connect(site.broker.url, { reconnectPeriod: 200, queueQoSZero: false }).on("error", () => {});
  client.subscribe("soak/reply/log-add").on("message", (_topic, payload) => {
    const { ok, id } = JSON.parse(payload);
    if (ok) remember(told.notes, id);
  });

  const habits = [
    [
      10,
      async () => {
        const value = 1 + (++serial % 60_000);
        valveOrders.add(value);
        const { ok, error } = await site.call("write", { point: "valve", value });
        if (ok) remember(told.valves, value);
        if (ok && valveOrders.has(value)) violated(`the valve was reported at ${value}, and never got it`);
        // With no answer, the bytes may still be on their way.
        setTimeout(
          () => valveOrders.delete(value),
          ok || ["stopped", "not_recorded"].includes(error.code) ? 0 : 5000,
        ).unref();
      },
    ],
    [
      100,
      () =>
        site.call(
          "write",
          random.pick([
            { point: "fan", value: random.below(140) },
            { point: "pump", value: random.below(2) },
          ]),
        ),
    ],
    [
      100,
      async () => {
        const [text, value] = [`note ${++serial}`, serial];
        if ((await site.call("log-add", { text })).ok) remember(told.notes, text);
        if ((await site.call("write", { point: "target", value })).ok) told.target = value;
      },
    ],
    [200, (id = `note ${++serial}`) => client.publish("soak/cmd/log-add", JSON.stringify({ id, text: id }), () => {})],
    [
      2000,
      async (text = `memory ${++serial}`) =>
        (await site.call("memory-add", { text })).ok && remember(told.memories, text),
    ],
    [
      500,
      async () => {
        await site.call("ask", {
          text: "What would you do about the plant now?",
          conversation: `talk${random.below(50)}`,
        });
        for (const { approval } of (await site.call("approvals")).result ?? []) await site.call("deny", { approval });
        for (const list of [site.model.requests, site.model.warmUps]) list.length = 0;
      },
    ],
    [
      50,
      async () => {
        for (const { name, value, quality } of (await site.call("read", { points: Object.keys(TRUE_VALUES) })).result ??
          [])
          if (quality !== "bad" && !TRUE_VALUES[name].includes(value))
            violated(`${name} read ${value}, which it never was`);
      },
    ],
  ];
  const busy = [...habits, ...moreHabits].map(async ([restMs, act]) => {
    while (!isOver) await Promise.all([act(), Bun.sleep(restMs)]);
  });

  function select(file, query) {
    using database = new Database(join(site.home.folder, file), { readonly: true });
    database.run("PRAGMA busy_timeout = 5000");
    return database.query(query).values().flat();
  }

  const [due, delivered] = [new Set(), new Set()];
  return {
    ...{ told, delivered },
    undelivered() {
      for (const seq of select(
        "state.db",
        "SELECT seq FROM events WHERE event -> 'notify' LIKE '%hook%' AND event ->> 'quiet' IS NULL",
      ))
        due.add(seq);
      for (const { body } of site.hook.received.splice(0)) delivered.add(JSON.parse(body).seq);
      return [...due.difference(delivered)];
    },
    /** Looks in the files themselves. */
    async checkRecords() {
      const { notes, memories, valves, target } = structuredClone(told);
      const check = (file, query, expected) => {
        const stored = new Set(select(file, query));
        const lost = expected.filter((item) => !stored.has(item));
        if (lost.length > 0) violated(`acknowledged, and not in "${query}": ${lost.slice(0, 5)}`);
      };
      check("state.db", "SELECT text FROM logbook", notes);
      check("state.db", "SELECT entry ->> 'value' FROM audit ORDER BY id DESC LIMIT 30000", valves.slice(-200));
      if (memories.length > 0) check("data/memory.db", "SELECT text FROM memories", memories);
      for (const [table, most] of Object.entries(MAX_ROWS)) {
        const [rows] = select("state.db", `SELECT count(*) FROM ${table}`);
        if (rows > most * 1.01) violated(`${table} has ${rows} rows`);
      }
      this.undelivered();
      const [{ value }] = (await site.call("read", { points: ["target"] })).result;
      if (value < target) violated(`the setpoint was set to ${target}, and is ${value}`);
    },
    async [Symbol.asyncDispose]() {
      isOver = true;
      await Promise.all(busy);
      client.end(true);
    },
  };
}
