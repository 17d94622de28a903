// One card's life, in order. Run by scripts/test-image.
import { afterAll, beforeAll, expect, setDefaultTimeout, test } from "bun:test";
import { join } from "node:path";
import { $ } from "bun";
import { version } from "../../package.json";
import { bootGuest, WAIT_LIMIT_MS } from "../support/guest.ts";
import { tempHome } from "../support/home.ts";
import { startBoard } from "../support/simavr.ts";
import { until } from "../support/waiting.ts";

setDefaultTimeout(3 * 3_600_000);
const PROJECT = join(import.meta.dir, "../..");
const HOME = "/var/lib/hermes-edge";
const CUTS = Number(process.env.CUTS ?? 20);
const [RELAY, CONTACT] = [25, 13];

const siteNamed = (name) => ({
  site: { name },
  devices: {
    io: {
      template: "hermes-esp32",
      port: "/dev/ttyUSB0",
      timeout: "5s",
      points: { pwm: { pin: 5 }, analog: { pin: 54 } },
    },
    header: { driver: "gpio", chip: 0, points: { lamp: { line: 0, mode: "output", write: { safe: "off" } } } },
    setpoints: { driver: "virtual", points: { target: { initial: 0, write: { min: 0, max: 1e6 } } } },
  },
  alarms: {
    flooded: { point: "io_input1", equals: "on", on_raise: ["io_relay1", "lamp"].map((set) => ({ set, to: "on" })) },
  },
  agent: { tool_timeout: "60s" },
});
const SKILL = {
  "skills/peek/SKILL.md":
    "---\nname: peek\ndescription: Reads the contact. Use it when asked about the contact.\n---\nCall peek.\n",
  "skills/peek/tools.ts": `export default ({ z, tool }) => [tool({ name: "peek", description: "Read the contact.", risk: "none",
    parameters: z.object({}), run: async (_, plant) => \`It is \${await plant.read("io_input1")}.\` })];`,
};

let work, image, board, guest;
const onCard = (...words) => $`mcopy -o -i ${image}@@4M ${words}`.text();
const boot = async () => {
  guest = await bootGuest({ image, serial: board.port });
  await guest.until("systemctl is-active hermes-edge", "journalctl -b | tail -60");
};
const shutDown = async () => {
  await guest.sh("systemctl stop hermes-edge; umount /boot/firmware; sync");
  await guest.stop();
};
const request = (command, given = {}) =>
  `echo '${JSON.stringify({ command, arguments: given })}' | socat -t 120 - UNIX-CONNECT:${HOME}/control.sock,shut-none`;
const call = async (command, given) => JSON.parse(await guest.sh(request(command, given)));
const property = (name, unit = "hermes-edge") => guest.sh(`systemctl show --value -p ${name} ${unit}`);
const relayIs = (level) => until(() => board.level(RELAY) === level, `the relay at ${level}`, WAIT_LIMIT_MS);

beforeAll(async () => {
  work = tempHome();
  image = join(work.folder, "card.img");
  using site = tempHome(siteNamed("First"), SKILL);
  await $`${PROJECT}/scripts/image ${process.env.TEST_BASE} ${image} --site ${site.folder} --serial-console --release ${PROJECT}/dist/hermes-edge-${version}-linux-arm64.tar.gz`;
  board = await startBoard();
});

afterAll(async () => {
  await Promise.all([guest?.stop(), board?.stop()]);
  work[Symbol.dispose]();
});

test("it boots into the service, which a plain `status` finds", async () => {
  await boot();
  expect(await property("Result", "hermes-edge-prepare")).toBe("success");
  const { result } = JSON.parse(await guest.sh("hermes-edge status --json"));
  expect(result.config).toMatchObject({ path: `${HOME}/config.yaml`, changed: false });
  expect(
    await guest.sh(
      `ps=/proc/${await property("MainPID")}; stat -c %U $ps; cat /sys/fs/cgroup/system.slice/hermes-edge.service/memory.max`,
    ),
  ).toBe(`hermes-edge\n${690 * 2 ** 20}`);
  const outsider = await guest.run("setpriv --reuid=65534 --regid=65534 --clear-groups hermes-edge status");
  expect(outsider.stderr).toContain("Run this with sudo");
  await guest.sh("HOME=/nonexistent setpriv --reuid=65534 --regid=65534 --groups hermes-edge hermes-edge status");
  const [, score] = /exposure level.*: ([\d.]+)/.exec(await guest.sh("systemd-analyze security hermes-edge | tail -1"));
  console.log(
    `Exposure ${score}; ready ${Math.round((await property("ActiveEnterTimestampMonotonic")) / 1e6)} s after the kernel's start.`,
  );
  expect(Number(score)).toBeLessThanOrEqual(3);
});

test("a contact on the board raises an alarm, which drives a relay and a GPIO line", async () => {
  expect(board.level(RELAY)).toBe(0);
  board.drive(CONTACT, 0);
  await relayIs(1);
  await until(() => guest.output(0) === 1, "the lamp", WAIT_LIMIT_MS);
  expect((await call("alarms")).result).toContainEqual(expect.objectContaining({ name: "flooded", active: true }));
});

test("a skill, recall and the clock's check work under the hardening", async () => {
  const peeked = await call("call", { tool: "peek" });
  expect(peeked, await guest.sh("journalctl -b -u hermes-edge | tail")).toMatchObject({
    result: { message: expect.stringContaining("It is true.") },
  });
  await call("memory-add", { text: "The sump pump was replaced." });
  expect((await call("memory-search", { text: "sump" })).result).toHaveLength(1);
  expect(await guest.sh("journalctl -b -u hermes-edge")).not.toMatch(/EPERM|EACCES|EROFS|cgroup_too_small/);
});

test("the watchdog restarts a frozen daemon, and leaves a sound one alone", async () => {
  expect(await property("NRestarts")).toBe("0");
  await guest.sh(`kill -STOP ${await property("MainPID")}`);
  await relayIs(0);
  await guest.until("journalctl -u hermes-edge | grep 'Watchdog timeout'");
  await relayIs(1);
  expect(await property("NRestarts")).toBe("1");
});

test("a profile runs from the template unit", async () => {
  await guest.sh("hermes-edge profile create annex; systemctl start hermes-edge@annex");
  expect(JSON.parse(await guest.sh("hermes-edge -p annex status --json")).result.config.path).toBe(
    `${HOME}/profiles/annex/config.yaml`,
  );
  await guest.sh("systemctl stop hermes-edge@annex");
});

test("a bad config on the boot partition gets a note, and a good one is adopted", async () => {
  const drop = async (config) => {
    await shutDown();
    await Bun.write(join(work.folder, "dropped"), JSON.stringify(config, null, 1));
    await onCard(join(work.folder, "dropped"), "::hermes-edge.yaml");
    await boot();
    const note = await guest.sh("cat /boot/firmware/hermes-edge-note.txt");
    return { note, site: (await call("status")).result.site };
  };
  expect(await drop({ ...siteNamed("Bad"), alarm: {} })).toEqual({
    note: expect.stringMatching(/^NOT adopted.*hermes-edge\.yaml:\d+.*alarms/s),
    site: "First",
  });
  await relayIs(1);
  expect(await drop(siteNamed("Second"))).toEqual({ note: expect.stringMatching(/^Adopted/), site: "Second" });
  await relayIs(1);
});

test(`${CUTS} power cuts under load lose nothing acknowledged, and the stop stays latched`, async () => {
  const acknowledged = { notes: [], memories: [], targets: [] };
  let [count, isStopped] = [0, false];
  async function load() {
    for (;;) {
      const text = `entry ${++count}`;
      if ((await call("log-add", { text })).ok) acknowledged.notes.push(text);
      if ((await call("memory-add", { text })).ok) acknowledged.memories.push(text);
      if ((await call("write", { point: "target", value: count })).ok) acknowledged.targets.push(count);
    }
  }
  for (let cut = 1; cut <= CUTS; cut++) {
    const noise = `while :; do ${request("write", { point: "io_pwm", value: 10 })}; ${request("write", { point: "io_pwm", value: 20 })}; done`;
    await guest.sh(`(set +e; ${noise}) >/dev/null 2>&1 &`);
    const before = acknowledged.notes.length;
    const loading = load().catch(() => {});
    await until(() => acknowledged.notes.length > before + 2, "load", WAIT_LIMIT_MS);
    await Bun.sleep((cut * 1237) % 4000);
    // The cut comes the moment that these are answered.
    if (cut % 5 === 1) isStopped = (await call("estop")).ok;
    if (cut % 5 === 3) isStopped = !(await call("estop-release")).ok;
    await guest.stop();
    await loading;
    board.reset();
    await boot();

    const status = (await call("status")).result;
    expect(Boolean(status.stop)).toEqual([1, 2].includes(cut % 5));
    expect(isStopped).toEqual([1, 2].includes(cut % 5));
    if (isStopped) {
      expect((await call("write", { point: "io_relay2", value: true })).error.code).toBe("stopped");
      expect(board.level(RELAY)).toBe(0);
    } else await relayIs(1);
    const select = async (file, query) => (await guest.sh(`sqlite3 -readonly ${HOME}/${file} "${query}"`)).split("\n");
    expect(await select("state.db", "SELECT text FROM logbook")).toEqual(expect.arrayContaining(acknowledged.notes));
    expect(await select("data/memory.db", "SELECT text FROM memories")).toEqual(
      expect.arrayContaining(acknowledged.memories),
    );
    expect((await call("read", { points: ["target"] })).result[0].value).toBeGreaterThanOrEqual(
      acknowledged.targets.at(-1),
    );
    for (const file of ["state.db", "data/memory.db"])
      expect(await select(file, "PRAGMA integrity_check")).toEqual(["ok"]);
    expect((await call("audit-verify")).ok).toBe(true);
    expect(await guest.sh(`ls -R ${HOME}`)).not.toContain("corrupt");
    console.log(`Cut ${cut}: all ${Object.values(acknowledged).flat().length} acknowledged records are there.`);
  }
});

test("the .deb installs, upgrades and is purged, and the data stays", async () => {
  await call("log-add", { text: "Before the package" });
  await shutDown();
  await $`e2fsck -fp ${`${image}?offset=${68 << 20}`}`.quiet().nothrow();
  await $`debugfs -w -R ${`write ${PROJECT}/dist/hermes-edge_${version}_arm64.deb /package.deb`} ${`${image}?offset=${68 << 20}`}`.quiet();
  await boot();
  await guest.sh("systemctl stop hermes-edge; rm /usr/bin/hermes-edge");
  for (const step of ["install", "upgrade"]) {
    const before = await property("MainPID");
    await guest.sh("dpkg -i /package.deb");
    expect(await property("ActiveState"), step).toBe("active");
    expect(await property("MainPID"), step).not.toBe(before);
  }
  expect(await guest.sh("journalctl -b -u hermes-edge")).not.toContain("not our child");
  await relayIs(1);
  await guest.sh("dpkg --purge hermes-edge");
  expect(await property("ActiveState")).toBe("inactive");
  expect(board.level(RELAY)).toBe(0);
  await guest.sh("dpkg -i /package.deb");
  expect(await property("UnitFileState")).toBe("enabled");
  expect((await call("log-list", { limit: 1 })).result[0].text).toBe("Before the package");
});
