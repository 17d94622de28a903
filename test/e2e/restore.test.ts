import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { cpSync, existsSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { installation } from "../support/binary.ts";
import { scriptedDevice } from "../support/device.ts";
import { roomConfig, tempHome } from "../support/home.ts";
import { freePort, until } from "../support/waiting.ts";
import { webhook } from "../support/webhook.ts";

const own = { driver: "virtual", points: { goal: { initial: 1, write: {} }, level: { initial: 0, write: {} } } };
const readingOf = async (box, point) => (await box.json("read", point)).result[0].value;

/** A pump that a rule keeps on, a latching alarm, and a task that waits and then doses. */
async function plantSite() {
  const stack = new AsyncDisposableStack();
  const [device, hook, place] = [stack.use(await scriptedDevice()), stack.use(webhook()), stack.use(tempHome())];
  const port = await freePort();
  const config = roomConfig(device.port, {
    http: { listen: `127.0.0.1:${port}` },
    notifiers: { hook: { ...hook.config, events: ["alarm.raised", "alarm.cleared", "events.dropped"] } },
    alarms: {
      dry: { point: "level", above: 8, latch: true, on_raise: [{ set: "rack3_fan", to: 100 }] },
      high: { point: "level", above: 5, on_clear: [{ set: "fan1_speed", to: 11 }] },
    },
    rules: { fill: { set: "pump", on_when: "goal > 5", off_when: "goal < 5" } },
  });
  config.devices.own = own;
  const dose = {
    role: "operator",
    steps: [
      { wait: "1h", until: "goal > 50" },
      { set: "fan1_speed", to: 77 },
    ],
  };
  const files = { "tasks/dose.yaml": JSON.stringify(dose) };
  return {
    ...{ device, hook, port },
    file: join(place.folder, "site.tar.gz"),
    box: stack.use(installation(config, files)),
    written: (code, address) =>
      device.requests.filter((one) => one.code === code && one.address === address).map(({ operand }) => operand),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

async function whileRunning(box, work) {
  await using daemon = await box.daemon();
  const result = await work();
  daemon.child.kill("SIGTERM");
  await daemon.ended();
  return result;
}

test("a restore lifts no lock-out, lets no revoked token in, repeats no job or event, and says what differs", async () => {
  await using site = await plantSite();
  const { box, hook, file } = site;
  const token = await whileRunning(box, async () => {
    const { token } = (await box.json("token", "create", "old", "--role", "admin")).result;
    await box.json("write", "level", "6");
    await box.json("write", "goal", "9");
    await box.json("tasks", "run", "dose", "--no-wait");
    await box.json("backup", file, "--secrets");
    await box.json("write", "goal", "60");
    await until(() => site.written(6, 0).includes(77));
    await box.json("token", "revoke", "old");
    await box.json("token", "create", "new");
    await box.json("write", "pump", "off", "--override");
    await box.json("write", "level", "9");
    await box.json("write", "level", "0");
    await box.json("tasks", "pause", "dose");
    await until(() => hook.received.length === 3);
    return token;
  });
  const { head } = (await box.json("audit", "verify")).result;
  const { differences } = (await box.json("restore", file)).result;
  expect(differences.toSorted()).toEqual([
    expect.stringMatching(/^The job j-\w+ of dose was open, and is now a dead letter\.$/),
    "The token new isn't in the backup, and no longer works.",
    "The token old stays revoked.",
    "dose is paused, though the backup doesn't have that.",
    "dry is latched, though the backup doesn't have that.",
    "goal goes from 60 to 9.",
    "level goes from 0 to 6.",
    "pump is in manual, though the backup doesn't have that.",
  ]);

  site.device.requests.length = 0;
  await using _daemon = await box.daemon();
  await box.json("write", "goal", "60");
  await until(() => hook.received.length === 4);
  const reply = await fetch(`http://127.0.0.1:${site.port}/api/whoami`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
  });
  expect(reply.status).toBe(401);
  expect((await box.json("tasks", "log")).result).toMatchObject([{ dead: true, error: { code: "interrupted" } }]);
  expect((await box.json("why", "rack3_fan")).result.owner).toBe("dry");
  expect(site.written(5, 0)).toEqual([]);
  expect(site.written(6, 0)).toEqual([]);
  const seqs = hook.events().map(({ seq }) => seq);
  expect(hook.events().at(-1)).toMatchObject({ event: "alarm.raised", alarm: "high" });
  expect(seqs).toEqual([...new Set(seqs)].sort((a, b) => a - b));
  expect((await box.json("audit", "verify")).ok).toBe(true);
  const audit = (await box.json("audit", "--limit", "1000")).result;
  expect(audit.find(({ id }) => id === head.id).hash).toBe(head.hash);
  expect(audit.find(({ id }) => id === head.id + 1).operation).toBe("restore");
});

test("on another box, nothing that was open, unsent or active at the backup is made up for", async () => {
  await using site = await plantSite();
  const { box, hook, file } = site;
  hook.status = 503;
  const lastSeq = await whileRunning(box, async () => {
    await box.json("token", "create", "kept");
    await box.json("write", "level", "6");
    await box.json("tasks", "run", "dose", "--no-wait");
    await box.json("backup", file, "--secrets");
    await box.json("write", "level", "0");
    return (await box.json("events")).result.at(-1).seq;
  });
  hook.status = 200;
  using other = installation();
  await other.json("restore", file);
  await other.json("write", "level", "0");
  site.device.requests.length = 0;
  await using _daemon = await other.daemon();
  await other.json("write", "goal", "60");
  await other.json("write", "level", "7");
  await until(() => hook.received.length > 0);
  expect(hook.events()).toMatchObject([{ event: "alarm.raised", message: expect.stringContaining("7") }]);
  expect(hook.events()[0].seq).toBeGreaterThan(lastSeq);
  expect(site.written(6, 0)).toEqual([]);
  expect((await other.json("token", "list")).result).toMatchObject([{ name: "kept" }]);
});

test("a token stays revoked though state.db was corrupt, and lock-outs that can't be read engage the stop", async () => {
  using box = installation({ devices: { own } });
  const file = join(box.home.folder, "site.tar.gz");
  await box.json("token", "create", "old");
  await box.json("backup", file);
  await box.json("token", "revoke", "old");
  writeFileSync(box.home.database, "no database");
  expect((await box.json("restore", file)).result.differences).toEqual(["The token old stays revoked."]);
  expect((await box.json("token", "list")).result).toEqual([]);
  writeFileSync(box.home.lockouts, "garbage");
  await box.json("restore", file);
  expect((await box.json("write", "goal", "2")).error.code).toBe("stopped");
});

test("a latch that was reset since, and a dead letter that was cancelled, don't come back", async () => {
  await using site = await plantSite();
  const { box, file } = site;
  await whileRunning(box, async () => {
    await box.json("tasks", "run", "dose", "--no-wait");
    await box.json("backup", `${file}.first`);
  });
  await box.json("restore", `${file}.first`);
  await whileRunning(box, async () => {
    await box.json("write", "level", "9");
    await box.json("write", "level", "0");
    await box.json("backup", file);
    await box.json("reset", "dry");
    const [{ job, dead }] = (await box.json("tasks", "log")).result;
    expect(dead).toBe(true);
    expect((await box.json("tasks", "cancel", job)).ok).toBe(true);
  });
  expect((await box.json("restore", file)).result.differences).toEqual([
    "dry was reset since the backup, and stays so.",
  ]);
  site.device.requests.length = 0;
  await using _daemon = await box.daemon();
  expect((await box.json("why", "rack3_fan")).result.owner).toBeNull();
  expect((await box.json("tasks", "log")).result[0].dead).toBeFalsy();
  expect(site.written(6, 1)).toEqual([]);
});

test("a token that only an older backup lacks works again, and a pause outlasts a corrupt state.db", async () => {
  await using site = await plantSite();
  const { box, file } = site;
  await whileRunning(box, async () => {
    await box.json("backup", `${file}.first`);
    await box.json("token", "create", "panel");
    await box.json("backup", file);
    await box.json("tasks", "pause", "dose");
  });
  await box.json("restore", `${file}.first`);
  await box.json("restore", file);
  expect((await box.json("token", "list")).result).toMatchObject([{ name: "panel" }]);
  writeFileSync(join(box.home.folder, "state.db"), "garbage".repeat(1000));
  const { differences } = (await box.json("restore", file)).result;
  expect(differences).toContain("dose is paused, though the backup doesn't have that.");
});

test("a linked .env stays a link, and a secret written in the config wins over an older one there", async () => {
  using place = tempHome();
  const configWith = (pin) => JSON.stringify({ console: { port: join(place.folder, "tty"), pin } });
  using box = installation({});
  const [file, shared] = [join(place.folder, "site.tar.gz"), join(place.folder, "shared.env")];
  writeFileSync(box.home.config, configWith("${PIN}"));
  writeFileSync(shared, "PIN=1111\n");
  symlinkSync(shared, box.home.env);
  await box.json("backup", file);
  expect((await box.json("restore", file)).result.differences).toEqual([]);
  expect(readlinkSync(box.home.env)).toBe(shared);

  writeFileSync(box.home.config, configWith("2222"));
  await box.json("backup", `${file}.second`);
  await box.json("restore", `${file}.second`);
  writeFileSync(box.home.config, configWith("3333"));
  await box.json("restore", `${file}.second`);
  expect(parseEnv(readFileSync(box.home.env, "utf8")).SECRET_CONSOLE_PIN).toBe("3333");
});

test("a restore that is killed at any of its steps has happened whole, or not at all", async () => {
  const configOf = (name) => ({ site: { name }, devices: { own } });
  using place = tempHome();
  using box = installation(configOf("then"), { "rules/a.yaml": "rules: {}", "skills/a/.env": "KEY=1", ".env": "A=1" });
  const file = join(place.folder, "site.tar.gz");
  await box.json("write", "goal", "7");
  await box.json("manual", "level");
  await box.json("backup", file);
  await box.json("write", "goal", "8");
  writeFileSync(box.home.config, JSON.stringify(configOf("now")));
  writeFileSync(join(box.home.folder, "SOUL.md"), "Be brief.");
  const [preload, main] = ["../support/kill-at.ts", "../../src/main.ts"].map((path) => join(import.meta.dir, path));
  const outcomes = [];
  for (let nth = 1, isKilled = true; isKilled; nth++) {
    using copy = installation();
    const { folder, config } = copy.home;
    cpSync(box.home.folder, folder, { recursive: true });
    const words = [process.execPath, "--preload", preload, main, "restore", file, "--home", folder];
    const child = Bun.spawn(words, { env: { KILL_AT: String(nth) }, stdout: "ignore" });
    await child.exited;
    isKilled = child.signalCode === "SIGKILL";
    // Either kind of command finishes it: one that only reads the files, and one that owns the site.
    if (nth % 2 === 0) expect((await copy.json("check")).ok).toBe(true);
    const found = {
      goal: await readingOf(copy, "goal"),
      name: JSON.parse(readFileSync(config, "utf8")).site.name,
      hasSoul: existsSync(join(folder, "SOUL.md")),
    };
    outcomes.push(found.name);
    expect(found).toEqual(
      found.name === "now" ? { goal: 8, name: "now", hasSoul: true } : { goal: 7, name: "then", hasSoul: false },
    );
    expect((await copy.json("describe", "level")).result.manual).not.toBeNull();
    expect([".env", "skills/a/.env", "rules/a.yaml"].filter((path) => !existsSync(join(folder, path)))).toEqual([]);
  }
  expect(outcomes.join()).toMatch(/^(?:now,){3,}(?:then,){10,}then$/);
});

test("a home that hasn't been opened since an upgrade keeps its newer audit records", async () => {
  using box = installation({ devices: { own } });
  using place = tempHome();
  const file = join(place.folder, "site.tar.gz");
  await box.json("write", "goal", "2");
  await box.json("backup", file);
  await box.json("write", "goal", "3");
  {
    using database = new Database(box.home.database);
    database.run("DROP TABLE audit_kept; PRAGMA user_version = 5");
  }
  expect(await box.json("restore", file)).toMatchObject({ ok: true });
  const written = (await box.json("audit", "--status", "done")).result.filter(({ point }) => point === "goal");
  expect(written.map(({ value }) => value)).toEqual([2, 3]);
});
