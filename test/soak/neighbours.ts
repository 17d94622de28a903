// All else that a site can have, for the long soak: the other drivers, control, SCADA, the historian, mail and a browser.
import { join } from "node:path";
import { answerPdu, replyPacket, serveModbus } from "../../src/sim/modbus-server.ts";
import { node, startServer } from "../drivers/opcua/server.ts";
import { busyConfig, busyPlant } from "../support/busy-site.ts";
import { tempHome } from "../support/home.ts";
import { influxdb } from "../support/influxdb.ts";
import { makeCertificate, startMailServer } from "../support/mail.ts";
import { restartable } from "../support/peer.ts";
import { COMMUNITY, OWN, startSnmpd } from "../support/snmpd.ts";
import { freePort } from "../support/waiting.ts";

const TAGS = 20;
const numbers = Array.from({ length: TAGS }, (_, at) => at);
const pointsOf = (prefix, keys) => Object.fromEntries(numbers.map((at) => [`${prefix}${at}`, keys(at)]));

export async function startNeighbours() {
  const parts = new AsyncDisposableStack();
  const [bacnetPort, mailPort, httpPort, scadaPort] = [
    await freePort(),
    await freePort(),
    await freePort(),
    await freePort(),
  ];
  const opcua = parts.use(await startServer({ tags: TAGS }));
  parts.use(await restartable("bacnet_device.py", { port: bacnetPort, tags: TAGS }));
  const snmpd = parts.use(await startSnmpd(numbers.map((at) => `override .${OWN}.1.${at}.0 integer ${at}`)));
  const historian = parts.use(await influxdb());
  const { folder } = parts.use(tempHome());
  await makeCertificate(folder);
  const mail = parts.use(await startMailServer(mailPort, folder));
  const count = { mails: 0, pages: 0, scada: 0, reloads: 0 };
  void (async () => {
    while (await mail.nextMail().catch(() => false)) count.mails++;
  })();

  const busy = busyPlant();
  for (const address of [1, 2]) busy.registers.coil.set(address, 0);
  const server = await serveModbus((header, pdu, socket) =>
    socket.write(replyPacket(header, answerPdu(busy.registers, pdu))),
  );
  parts.defer(server.close);
  parts.adopt(
    setInterval(() => busy.advance(1), 1000),
    clearInterval,
  );

  function addTo(config) {
    const { devices, rules, alarms } = busyConfig(`tcp://127.0.0.1:${server.port}`);
    const { fan, siren, ...points } = devices.plc.points;
    const booster = (address) => ({ table: "coil", address, write: { safe: "off" } });
    const steps = (to) => [{ set: "horn", to }];
    return {
      ...config,
      devices: {
        ...config.devices,
        busy: { ...devices.plc, points: { ...points, damper: fan, horn: siren, lead: booster(1), lag: booster(2) } },
        calc: devices.calc,
        line: { driver: "opcua", url: opcua.url, security: "none", points: pointsOf("tag", (at) => node(`Tag${at}`)) },
        air: {
          driver: "bacnet",
          url: `udp://127.0.0.1:${bacnetPort}`,
          points: pointsOf("air", (at) => ({ object: `analog-value:${100 + at}` })),
        },
        ups: {
          driver: "snmp",
          url: `udp://127.0.0.1:${snmpd.port}`,
          community: COMMUNITY,
          points: pointsOf("ups", (at) => ({ oid: `${OWN}.1.${at}.0` })),
        },
      },
      rules: {
        ...rules,
        follow: { ...rules.follow, set: "damper" },
        boosters: { stage: ["lead", "lag"], demand: "if(value11 > 50, 2, 1)", delay: "2s" },
      },
      alarms: { ...config.alarms, restless: { ...alarms.restless, on_raise: steps("on"), on_clear: steps("off") } },
      notifiers: {
        ...config.notifiers,
        office: {
          ...{ type: "email", from: "box@example.com", to: "office@example.com", ca: join(folder, "cert.pem") },
          url: `smtp://box%40example.com:s3cret%2Fpass@127.0.0.1:${mailPort}`,
        },
      },
      reports: {
        shift: {
          points: ["temp", "value0"],
          step: "1h",
          period: "day",
          trigger: { cron: "* * * * *" },
          notify: "office",
        },
      },
      exports: { historian: { type: "influxdb", url: historian.url, database: "plant" } },
      modbus_server: {
        listen: `127.0.0.1:${scadaPort}`,
        points: pointsOf("value", (address) => ({ table: "input", address, scale: 0.1 })),
      },
      http: { listen: `127.0.0.1:${httpPort}` },
    };
  }

  async function habitsOn(site) {
    const { token } = (await site.call("token-create", { name: "panel", role: "viewer" })).result;
    const look = async (path, body) => {
      const init = {
        headers: { authorization: `Bearer ${token}` },
        ...(body && { method: "POST", body: JSON.stringify(body) }),
      };
      const response = await fetch(`http://127.0.0.1:${httpPort}${path}`, init).catch(() => undefined);
      if ((await response?.text().catch(() => "")) && response.ok) count.pages++;
    };
    const poll = ["mbpoll", "-1", "-0", "-t", 3, "-p", scadaPort, "-r", 0, "-c", TAGS, "127.0.0.1"].map(String);
    return [
      [1000, () => look("/api/status", {})],
      [2000, () => look("/api/why", { point: "valve0" })],
      [5000, () => look("/api/history", { points: ["value0", "temp"], since: "10m" })],
      [5000, () => look("/metrics")],
      [1000, async () => (await Bun.spawn(poll, { stdout: "ignore", stderr: "ignore" }).exited) === 0 && count.scada++],
      [120_000, async () => (await site.call("reload")).ok && count.reloads++],
    ];
  }

  async function tally() {
    const [[, steps] = []] = await historian.query("SELECT count(mean) FROM hermes");
    return `${count.mails} mails, ${steps} steps exported, ${count.scada} polls by SCADA, ${count.pages} HTTP requests, ${count.reloads} reloads.`;
  }

  return { addTo, habitsOn, tally, [Symbol.asyncDispose]: () => parts.disposeAsync() };
}
