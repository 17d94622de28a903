import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { appendFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY, installation } from "../support/binary.ts";
import { scriptedDevice } from "../support/device.ts";
import { roomConfig } from "../support/home.ts";
import { until } from "../support/waiting.ts";

/** A daemon whose rule runs the pump, started by a name that `upgrade` gives to a script. */
async function plant(environment = {}) {
  const stack = new AsyncDisposableStack();
  const device = stack.use(await scriptedDevice());
  const rules = { fill: { set: "pump", on_when: "rack3_temp > 20" } };
  const box = stack.use(installation(roomConfig(device.port, { rules })));
  const binary = join(box.home.folder, "installed");
  symlinkSync(BINARY, binary);
  const daemon = stack.use(box.launch(["run"], { binary, env: { PATH: process.env.PATH, ...environment } }));
  await daemon.sees('"event":"ready"', "stderr");
  await until(() => device.coil.get(0));
  await box.json("write", "rack3_fan", "55");
  const upgrade = (script) => {
    rmSync(binary);
    writeFileSync(binary, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  };
  const outputs = () => ({ pump: Number(device.coil.get(0)), fan: device.holding.get(1) });
  return { box, device, daemon, upgrade, outputs, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

const RUNNING = { pump: 1, fan: 55 };
const SAFE = { pump: 0, fan: 100 };

test("a restart writes nothing, and the first process passes a later SIGTERM on", async () => {
  await using site = await plant();
  const { box, device, daemon, outputs } = site;
  const writes = device.writes().length;
  const first = await box.json("restart");
  const { result } = await box.json("restart");
  expect(new Set([daemon.child.pid, first.result.pid, result.pid]).size).toBe(3);
  await until(async () => (await box.json("why", "pump")).result.owner === "fill");
  expect(device.writes()).toHaveLength(writes);
  expect(outputs()).toEqual(RUNNING);
  daemon.child.kill("SIGTERM");
  expect((await daemon.ended()).status).toBe(0);
  expect(outputs()).toEqual(SAFE);
});

test("a version that fails its check is never started, and the daemon goes on", async () => {
  await using site = await plant();
  site.upgrade("echo 'Illegal instruction' >&2; exit 132");
  const { error } = await site.box.json("restart");
  expect(error).toEqual({ code: "verify_failed", message: expect.stringContaining("Illegal instruction") });
  expect((await site.box.json("status")).result).toMatchObject({ pid: site.daemon.child.pid, stop: null });
  expect(site.outputs()).toEqual(RUNNING);
});

test("an edit that waits for a reload is put in force only if that is asked for", async () => {
  await using site = await plant();
  appendFileSync(site.box.home.config, "\n# half done\n");
  expect((await site.box.json("restart")).error.code).toBe("changed");
  expect((await site.box.json("restart", "--reload")).exit).toBe(0);
});

test.each([
  ["dies", "exit 1"],
  ["hangs", "exec sleep 600"],
  ["dies under systemd", "exit 1", { NOTIFY_SOCKET: `@hermes-edge-test-${crypto.randomUUID()}` }],
  ["hangs under systemd", "exec sleep 600", { NOTIFY_SOCKET: `@hermes-edge-test-${crypto.randomUUID()}` }],
])("if the new version %s, the old one takes the plant back under the stop", async (_, run, environment = {}) => {
  await using site = await plant(environment);
  site.upgrade(`[ "$1" = check ] || ${run}`);
  expect(await site.box.json("restart", "--within", "1s")).toMatchObject({ exit: 1, error: { code: "verify_failed" } });
  await until(() => Bun.deepEquals(site.outputs(), SAFE));
  const { alarms, stop } = (await site.box.json("status")).result;
  expect(stop.reason).toContain("didn't come up");
  expect(alarms).toContainEqual(expect.objectContaining({ name: "stopped:runtime", active: true }));
});

test("the outputs go safe though the new version has made the database its own", async () => {
  await using site = await plant();
  const { folder, database } = site.box.home;
  site.upgrade(
    `[ "$1" = check ] && exit; touch ${folder}/started; until [ -e ${folder}/migrated ]; do sleep 0.05; done; exit 1`,
  );
  const restarting = site.box.json("restart");
  await until(() => Bun.file(join(folder, "started")).exists());
  expect(site.outputs()).toEqual(RUNNING);
  const state = new Database(database);
  state.run("PRAGMA user_version = 999");
  state.close();
  writeFileSync(join(folder, "migrated"), "");
  expect((await restarting).exit).toBe(1);
  await until(() => Bun.deepEquals(site.outputs(), SAFE));
});

test("a SIGTERM while the new version is starting makes the outputs safe, and engages no stop", async () => {
  await using site = await plant();
  const started = join(site.box.home.folder, "started");
  site.upgrade(`[ "$1" = check ] && exit; touch ${started}; exec sleep 600`);
  await using _restarting = site.box.launch(["restart"]);
  await until(() => Bun.file(started).exists());
  site.daemon.child.kill("SIGTERM");
  expect((await site.daemon.ended()).status).toBe(0);
  expect(site.outputs()).toEqual(SAFE);
  expect((await site.box.json("write", "rack3_fan", "50")).result.status).toBe("done");
});

test("under systemd the old process names the new one as the main process, and leaves", async () => {
  const socket = `hermes-edge-test-${crypto.randomUUID()}`;
  await using systemd = Bun.spawn(["socat", "-u", `ABSTRACT-RECV:${socket}`, "-"]);
  await until(async () => (await Bun.file("/proc/net/unix").text()).includes(socket));
  await using site = await plant({ NOTIFY_SOCKET: `@${socket}` });
  const parents = join(site.box.home.folder, "parents");
  site.upgrade(`[ "$1" = check ] || echo $PPID > ${parents}; exec ${BINARY} "$@"`);
  const { pid } = (await site.box.json("restart")).result;
  try {
    // systemd would kill a child of the old process at a stop, and not wait for its outputs to be safe.
    expect(Number(await Bun.file(parents).text())).not.toBe(site.daemon.child.pid);
    expect(await site.daemon.child.exited).toBe(0);
    let heard = "";
    for await (const bytes of systemd.stdout) {
      heard += Buffer.from(bytes);
      if (heard.includes("MAINPID")) break;
    }
    expect(heard).toContain(`MAINPID=${pid}`);
    expect((await site.box.json("status")).result.pid).toBe(pid);
    expect(site.outputs()).toEqual(RUNNING);
  } finally {
    process.kill(pid, "SIGKILL");
  }
});
