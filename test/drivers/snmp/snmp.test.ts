import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { CounterWraps } from "../../../src/drivers/snmp/wraps.ts";
import { Values } from "../../../src/store/saved.ts";
import { runnable } from "../../support/running.ts";
import { COMMUNITY, OWN, startSnmpd } from "../../support/snmpd.ts";
import { until } from "../../support/waiting.ts";

const UPS = "1.3.6.1.2.1.33.1";
const RANGE = 2 ** 32;
const USERS = { sha_aes: ["sha", "aes"], md5_des: ["md5", "des"], sha256_aes: ["sha256", "aes"] };

test("a counter's fall is a wrap, unless the agent has restarted or it fell too far", () => {
  const wraps = new CounterWraps("key", new Values());
  const totals = (...counts) => counts.map((count) => wraps.total("oid", count));
  expect(totals(RANGE - 10, 5, RANGE / 2, RANGE - 1, 0)).toEqual([
    RANGE - 10,
    RANGE + 5,
    1.5 * RANGE,
    2 * RANGE - 1,
    2 * RANGE,
  ]);
  expect(totals(9000, 20)).toEqual([2 * RANGE + 9000, 20]);
  totals(RANGE - 10);
  expect([RANGE - 100, 50, 5000, 30].map((uptime) => wraps.noteUptime(uptime))).toEqual([false, false, false, true]);
  expect(totals(7)).toEqual([7]);
});

describe.skipIf(!process.env.TEST_SNMPD)("snmpd", () => {
  let snmpd;
  const siteWith = (keys) => ({
    devices: { ups: { driver: "snmp", url: `udp://127.0.0.1:${snmpd.port}`, poll: "200ms", timeout: "20s", ...keys } },
  });
  const login = (username, more) => {
    const [auth, privacy] = USERS[username] ?? [];
    const points = { level: { oid: `${OWN}.1.0`, write: {} } };
    return siteWith({
      username,
      auth,
      privacy,
      auth_password: "first-secret",
      privacy_password: "second-secret",
      points,
      ...more,
    });
  };

  beforeAll(async () => {
    const users = Object.entries(USERS).flatMap(([name, [auth, privacy]]) => [
      `createUser ${name} ${auth.toUpperCase().replace("256", "-256")} first-secret ${privacy.toUpperCase()} second-secret`,
      `rwuser ${name} priv`,
    ]);
    snmpd = await startSnmpd([
      ...users,
      `override -rw .${OWN}.1.0 integer -5`,
      `override -rw .${OWN}.2.0 uinteger 7`,
      `override -rw .${OWN}.3.0 octet_str "23.5"`,
      `override .${OWN}.4.0 integer 1`,
      `override .${OWN}.5.0 octet_str 0x0110`,
      ...Object.entries({ "4.1.0": 3, "2.1.0": 2, "2.4.0": 96, "2.5.0": 544 }).map(
        ([oid, value]) => `override -rw .${UPS}.${oid} integer ${value}`,
      ),
    ]);
  });
  afterAll(() => snmpd[Symbol.asyncDispose]());

  test("a set has the object's type, a missing OID spoils no other, and a number may come as text", async () => {
    const points = {
      missing: { oid: `${OWN}.77.0` },
      gauge: { oid: `.${OWN}.2.0`, scale: 0.1, write: {} },
      text: { oid: `${OWN}.3.0`, write: {} },
      bits: { oid: `${OWN}.5.0` },
      fixed: { oid: `${OWN}.4.0`, write: {} },
      wide: { oid: "1.3.6.1.2.1.31.1.1.1.6.1" },
    };
    await using box = runnable(siteWith({ community: COMMUNITY, points }));
    await box.start();
    expect(await box.readings()).toEqual({
      missing: expect.stringContaining(`no ${OWN}.77.0`),
      gauge: 0.7,
      text: 23.5,
      fixed: 1,
      bits: expect.stringContaining("type: text"),
      wide: expect.any(Number),
    });
    expect(await box.write("gauge", 1.26)).toBe("done");
    expect(await snmpd.get(`${OWN}.2.0`)).toBe("13");
    expect(await box.write("gauge", -1)).toBe("out_of_range");
    expect(await box.write("text", 19.25)).toBe("done");
    expect(await box.write("fixed", 2)).toBe("device_error");
  });

  test.each(Object.keys(USERS))("version 3 reads and writes as %s", async (username) => {
    await using box = runnable(login(username));
    expect((await box.json("write", "level", String(username.length))).result.status).toBe("done");
    expect(await snmpd.get(`${OWN}.1.0`)).toBe(String(username.length));
  });

  test.each([
    ["user", () => login("nobody"), "Unknown User Name"],
    ["password", () => login("sha_aes", { auth_password: "wrong-secret" }), "refuses the login"],
    [
      "privacy password",
      () => login("sha_aes", { privacy_password: "wrong-secret", timeout: "1s" }),
      /privacy|refuses the login/,
    ],
    [
      "community",
      () => siteWith({ community: "wrong-secret", timeout: "200ms", points: { level: { oid: `${OWN}.1.0` } } }),
      "wrong community",
    ],
  ])("doctor names a wrong %s, and shows no secret", async (_, config, cause) => {
    await using box = runnable(config());
    const { stdout, status } = await box.run("doctor");
    expect(stdout).toMatch(cause);
    expect(stdout).not.toContain("-secret");
    expect(status).toBe(1);
  });

  test("a counter goes on past its wrap and over the daemon's restart; by version 3 it starts anew with the agent", async () => {
    await using box = runnable(login("sha_aes", { points: { octets: { oid: `${OWN}.9.0` } }, timeout: "1s" }));
    const shows = (count, total) => snmpd.count(count) ?? box.readingsOnce(({ octets }) => octets === total);
    await box.start();
    await shows(RANGE - 100, RANGE - 100);
    await shows(50, RANGE + 50);
    await box.stop();
    await box.start();
    await shows(60, RANGE + 60);
    await snmpd.stop();
    await snmpd.start();
    await shows(70, 70);
  });

  test("the template reads a UPS and raises its alarm, and scan names the same values", async () => {
    await using box = runnable(siteWith({ template: "ups", community: COMMUNITY }));
    await box.start();
    expect(await box.readings()).toMatchObject({
      ups_source: "normal",
      ups_battery: "normal",
      ups_charge: 96,
      ups_battery_voltage: 54.4,
    });
    const { result } = await box.json(
      "scan",
      `snmp://127.0.0.1:${snmpd.port}`,
      "--community",
      COMMUNITY,
      "--timeout",
      "20s",
    );
    expect(result.points).toMatchObject({
      charge: { unit: "%" },
      source: { states: { 5: "battery" } },
      lo_state: { states: { 1: "up" } },
    });
    expect(result.yaml).not.toContain(COMMUNITY);
    await snmpd.set(`${UPS}.4.1.0`, "i", 5);
    await until(async () =>
      (await box.call("alarms")).result.some(({ name, active }) => name === "ups_on_battery" && active),
    );
  });
});
