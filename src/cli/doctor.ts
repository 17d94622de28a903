import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { redactor } from "../base/log.ts";
import { quietServices } from "../base/services.ts";
import { printable } from "../base/text.ts";
import {
  checkDeploy,
  checkEmails,
  checkExports,
  checkModbusServer,
  checkReports,
  checkVersion,
} from "../commissioning/connection-checks.ts";
import {
  checkBroker,
  checkClock,
  checkDevices,
  checkDisk,
  checkGetty,
  checkGpio,
  checkPort,
  type Finding,
} from "../commissioning/doctor.ts";
import { checkModels } from "../commissioning/model-check.ts";
import { listPorts } from "../links/serial/ports.ts";
import { listChips } from "../linux/gpio.ts";
import { isClockSynchronised } from "../linux/time.ts";
import { loadConfig, type SiteConfig } from "../runtime/config.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";
import { type Access, reachSite } from "./ownership.ts";

const TONES = { ok: "green", warn: "yellow", fail: "red" } as const;

/** Checks all that the site depends on, and says how to mend each. It writes to no device. */
export async function doctor(invocation: Invocation): Promise<Outcome> {
  const { home, paint } = invocation;
  const findings: Finding[] = [];
  const config = checkConfig(invocation, findings);
  const redact = redactor(config?.secrets ?? []);
  const access =
    config &&
    (await reachSite(invocation, { serve: false }).catch((error) => {
      findings.push({ check: "daemon", status: "fail", message: messageOf(error), mend: "Then run doctor again." });
    }));
  if (config && access) {
    const idle = {
      status: "warn",
      message: "No daemon is running, so no alarm is watched.",
      mend: "Run `hermes-edge run`.",
    } as const;
    findings.push({ check: "daemon", ...(access.runtime ? idle : { status: "ok", message: "The daemon answers." }) });
    findings.push(...(await checkSite(config, access)), ...checkReports(config.reports, join(home.folder, "reports")));
  }
  findings.push(checkClock(Date.now(), isClockSynchronised()));
  if (existsSync(home.folder)) findings.push(await checkDisk(home.folder, access?.session));
  await access?.runtime?.stop("asked");

  const checks = findings.map((finding) => ({ ...finding, message: redact(finding.message) }));
  for (const { check, status, message, mend } of checks) {
    const text = printable(mend ? `${message}\n→ ${mend}` : message).replaceAll("\n", `\n${" ".repeat(14)}`);
    tell(invocation, `${paint(TONES[status], status.toUpperCase().padEnd(6))}${check.padEnd(8)}${text}`);
  }
  const healthy = checks.every(({ status }) => status !== "fail");
  return { result: { healthy, checks }, exitStatus: healthy ? 0 : 1 };
}

function checkConfig({ home, environment }: Invocation, findings: Finding[]): SiteConfig | undefined {
  const mend = "Edit it, and run `hermes-edge check`.";
  try {
    const config = loadConfig(home, environment);
    findings.push({ check: "config", status: "ok", message: `${home.config} is valid.` });
    for (const message of config.warnings) findings.push({ check: "config", status: "warn", message, mend });
    return config;
  } catch (error) {
    findings.push({ check: "config", status: "fail", message: messageOf(error), mend });
    return undefined;
  }
}

async function checkSite(
  { drivers, points, models, mqtt, console, secrets, notifiers, exports, modbusServer }: SiteConfig,
  { session, runtime }: Access,
): Promise<Finding[]> {
  const paths = new Set(drivers.flatMap(({ ports = [] }) => ports.map(({ path }) => path)));
  if (console) paths.add(console.port);
  const known = paths.size > 0 ? await listPorts() : [];
  const [devices, ...answers] = await Promise.all([
    checkDevices(session, points),
    ...(models ? checkModels(models, quietServices({ redact: redactor(secrets) })) : []),
  ]);
  const none = {
    check: "model",
    status: "ok",
    message: "No model is configured, so only plain requests work.",
  } as const;
  const status = await session.call("status", {});
  const gpio = status.ok && status.result.devices.some(({ driver }) => driver === "gpio") ? [checkGpio(listChips)] : [];
  return [
    ...[...paths].flatMap((path) => [checkPort(path, known), ...checkGetty(path)]),
    ...gpio,
    ...(mqtt ? [await checkBroker(mqtt.link.broker)] : []),
    ...(await Promise.all([...checkEmails(notifiers), ...checkExports(exports)])),
    ...(modbusServer
      ? [checkModbusServer(modbusServer.listen, status.ok && !runtime ? status.result.modbus_server : undefined)]
      : []),
    ...(status.ok
      ? [...checkDeploy(mqtt?.deployKeys ?? [], status.result.deploy), ...checkVersion(status.result.version)]
      : []),
    ...devices,
    ...(models ? answers : [none]),
  ];
}
