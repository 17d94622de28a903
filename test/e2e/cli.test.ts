import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { spoken } from "../../src/channels/console/syntax.ts";
import { ALL_COMMANDS } from "../../src/cli/help.ts";
import { BINARY, installation, run } from "../support/binary.ts";
import { roomConfig, tempHome } from "../support/home.ts";
import { startPymodbus } from "../support/pymodbus.ts";

test("the binary runs alone from any folder, and takes no .env or bunfig.toml from it", async () => {
  const files = {
    ".env": "SITE=from-the-folder",
    "bunfig.toml": 'preload = ["./evil.ts"]',
    "evil.ts": "process.exit(9)",
  };
  using folder = tempHome(undefined, files);
  using home = tempHome("site:\n  name: ${SITE}\n");
  const options = { binary: join(folder.folder, "copy"), cwd: folder.folder };
  copyFileSync(BINARY, options.binary);
  expect((await run(["check", "--home", home.folder], options)).stderr).toContain("${SITE} isn't set");
  writeFileSync(home.config, "");
  expect(await run(["--home", home.folder, "audit"], options)).toEqual({
    status: 0,
    stdout: "There are no such records.\n",
    stderr: "",
  });
});

test("init makes a home that check accepts, and never overwrites it", async () => {
  using box = installation();
  expect((await box.json("check")).error.message).toContain("hermes-edge init");
  expect(await box.json("-p", "night", "init")).toMatchObject({
    exit: 0,
    result: { home: join(box.home.folder, "profiles/night") },
  });
  expect(await box.json("check", "-p", "night")).toMatchObject({ exit: 0, result: { devices: 0 } });
  writeFileSync(box.home.config, "# mine");
  expect(await box.json("init")).toMatchObject({ exit: 1, error: { code: "already_exists" } });
  expect(readFileSync(box.home.config, "utf8")).toBe("# mine");
});

test("a broken config stops check and run with status 2, and names file and line", async () => {
  using box = installation("\uFEFFsite:\r\n  nme: a\r\nagent:\r\n  rollout: yes\r\n");
  for (const command of ["check", "run"]) {
    const { status, stdout, stderr } = await box.run(command);
    expect(status).toBe(2);
    expect(stdout).toBe("");
    expect(stderr.match(/config\.yaml:\d+/g)).toEqual(["config.yaml:2", "config.yaml:4"]);
  }
});

test("every command has help with an example", async () => {
  const general = (await run(["--help"])).stdout;
  for (const name of ALL_COMMANDS.keys()) {
    const words = spoken(name).split(" ");
    expect(general).toContain(`  ${words.join(" ")} `);
    expect((await run([...words, "--help"])).stdout).toContain(`Examples:\n  hermes-edge ${words.join(" ")}`);
  }
});

test.each([
  [["raed"], "Did you mean read?"],
  [["write", "pump"], "Usage: hermes-edge write POINT VALUE"],
  [["write", "pump", "on", "--dryrun"], "Did you mean --dry-run?"],
  [["read", "--dry-run"], "read has no option --dry-run"],
  [["read", "--home"], "--home needs a value"],
  [["runs", "--limit", "many"], "limit must be a number"],
  [["ask", " "], "text must not be empty"],
])("%j is wrong usage", async (words, message) => {
  using box = installation("");
  expect(await box.json(...words)).toMatchObject({
    ok: false,
    exit: 2,
    error: { message: expect.stringContaining(message) },
  });
});

test("with no daemon, read, write and ask work alone, side by side, and leave outputs as they set them", async () => {
  await using server = await startPymodbus({ input: [245, 305], holding: [40, 40, 0, 0] });
  const points = { offset: { table: "holding", address: 3, type: "int16", scale: 0.1, write: {} } };
  using box = installation(roomConfig(server.port, { points }));
  const [read, written, asked] = await Promise.all([
    box.json("read", "rack3_temp"),
    box.json("write", "offset", "-5.1"),
    box.json("ask", "set rack 3 fan to 90"),
  ]);
  expect(read.result).toMatchObject([{ name: "rack3_temp", value: 30.5, unit: "°C", quality: "good" }]);
  expect(written.exit).toBe(0);
  expect(await server.get("holding", 3)).toEqual(0x10000 - 51);
  expect(asked.exit).toBe(0);
  expect(await server.get("holding", 1)).toBe(90);
  expect((await box.run("trace", asked.result.run)).stdout).toContain('route="matcher"');

  const unconfirmed = await box.run("write", "door", "unlocked");
  expect(unconfirmed.status).toBe(3);
  expect(await server.get("holding", 2)).toBe(0);
  expect(unconfirmed.stderr).toContain("No daemon is running");
  expect(await box.json("status")).toMatchObject({ exit: 1, error: { code: "needs_daemon" } });
});

test("a database from a newer version stops the daemon, and is left as it is", async () => {
  using box = installation("");
  const newer = new Database(box.home.database);
  newer.run("PRAGMA user_version = 999");
  newer.close();
  const before = readFileSync(box.home.database);
  expect(await box.json("run")).toMatchObject({ exit: 1, error: { code: "newer_data" } });
  expect(readFileSync(box.home.database)).toEqual(before);
});

test("a home whose path is longer than a socket's name works", async () => {
  using box = installation();
  const deep = join(box.home.folder, "x".repeat(150));
  mkdirSync(deep);
  writeFileSync(join(deep, "config.yaml"), "");
  await using daemon = await box.daemon("--home", deep);
  expect((await box.json("status", "--home", deep)).result.pid).toBe(daemon.child.pid);
});
