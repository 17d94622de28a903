import {
  accessSync,
  constants,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statfsSync,
  statSync,
} from "node:fs";
import { basename } from "node:path";
import { isClockSet } from "../base/calendar.ts";
import { messageOf, orNothing, systemCode } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { CATALOGUES } from "../base/messages/index.ts";
import { quietServices } from "../base/services.ts";
import { newId } from "../base/text.ts";
import type { Session } from "../channels/session.ts";
import type { DeviceHealth } from "../drivers/health.ts";
import type { Broker } from "../links/mqtt/broker.ts";
import type { Port } from "../links/serial/ports.ts";
import { samePort } from "../links/wire.ts";
import { groupName } from "../linux/users.ts";
import type { Point, Reading } from "../plant/point.ts";

export interface Finding {
  check:
    | "config"
    | "daemon"
    | "port"
    | "device"
    | "broker"
    | "model"
    | "email"
    | "export"
    | "modbus"
    | "report"
    | "deploy"
    | "restart"
    | "clock"
    | "disk";
  status: "ok" | "warn" | "fail";
  message: string;
  /** What to do about it. */
  mend?: string;
}

const LOW_DISK_MB = 200;
const FULL_DISK_MB = 10;

export function checkPort(path: string, known: readonly Port[]): Finding {
  const check = "port";
  try {
    if (!statSync(path).isCharacterDevice()) {
      return {
        check,
        status: "fail",
        message: `${path} is no serial port.`,
        mend: "`hermes-edge scan` lists the ports.",
      };
    }
    accessSync(path, constants.R_OK | constants.W_OK);
  } catch (error) {
    if (systemCode(error) === "EACCES") {
      const mend = `Run \`sudo usermod -aG ${groupOf(path)} $USER\`, and log in again.`;
      return { check, status: "fail", message: `This user may not open ${path}.`, mend };
    }
    const others = known.filter(({ vendorId }) => vendorId).map(({ stablePath }) => stablePath);
    const mend = `Check its cable. ${others.length > 0 ? `These are plugged in: ${others.join(", ")}` : "No USB adapter is plugged in"}.`;
    return { check, status: "fail", message: `${path} doesn't exist.`, mend };
  }
  const { stablePath = path } = known.find((port) => port.path === realpathSync(path)) ?? {};
  if (/^\/dev\/tty(?:USB|ACM)/.test(path) || (path.includes("/by-id/") && stablePath.includes("/by-path/"))) {
    const mend = `Name it ${stablePath === path ? "by its link in /dev/serial/by-path" : stablePath} in the config.`;
    return {
      check,
      status: "warn",
      message: `${path} may be another adapter's name after a replug or a reboot.`,
      mend,
    };
  }
  return { check, status: "ok", message: `${path} can be opened.` };
}

export function checkGpio(listChips: () => readonly { name: string; label: string }[]): Finding {
  const check = "port";
  try {
    const chips = listChips().map(({ name, label }) => `${name} (${label})`);
    if (chips.length > 0) return { check, status: "ok", message: `GPIO chips: ${chips.join(", ")}.` };
    return {
      check,
      status: "fail",
      message: "There is no GPIO chip.",
      mend: "Load its driver, or pass it to the container.",
    };
  } catch (error) {
    return { check, status: "fail", message: "A GPIO chip can't be opened.", mend: messageOf(error) };
  }
}

function groupOf(path: string): string {
  const gid = orNothing(() => statSync(path).gid);
  return (gid && groupName(gid)) || "dialout";
}

/** Reads every point, through the daemon if there is one. */
export async function checkDevices(session: Session, points: readonly Point[]): Promise<Finding[]> {
  const check = "device";
  const read = await session.call("read", {});
  const status = await session.call("status", {});
  if (!status.ok) return [{ check, status: "fail", message: status.error.message, mend: "See the daemon's log." }];
  const readings = new Map((read.ok ? read.result : []).map((reading) => [reading.name, reading]));
  return status.result.devices.flatMap((health) => {
    const own = points.filter(({ device }) => device === health.name);
    return checkDevice(
      health,
      own,
      own.flatMap((point) => readings.get(point.name) ?? []),
    );
  });
}

function checkDevice(health: DeviceHealth, points: readonly Point[], readings: readonly Reading[]): Finding[] {
  const { name, address, online, error, skipped_polls, heartbeat } = health;
  const subject = `${name} at ${address}`;
  const findings: Finding[] = [];
  const note = (status: Finding["status"], message: string, mend?: string) =>
    findings.push({ check: "device", status, message, mend });
  const listed = (some: readonly Reading[]) =>
    some
      .slice(0, 5)
      .map((reading) => reading.name)
      .join(", ");
  const isWaiting = (reading: Reading) => Object.values(CATALOGUES).some((say) => reading.error === say.pinNotSetUp);
  const waiting = readings.filter(isWaiting);
  const bad = readings.filter((reading) => reading.quality !== "good" && !isWaiting(reading));

  if (points.length === 0) note("warn", `${subject} has no points.`, "Add some, or a template.");
  else if (!online && (bad.length > 0 || readings.length === 0)) {
    note("fail", `${subject} gives no reading.`, bad[0]?.error ?? error ?? "Check its power, wiring and address.");
  } else if (bad.length > 0) {
    const message = `${subject} answers, but ${bad.length} of ${points.length} points aren't good: ${listed(bad)}.`;
    note(
      "fail",
      `${message} ${bad[0]?.error ?? ""}`.trim(),
      "Compare those points' settings with the device's manual and wiring.",
    );
  } else if (waiting.length < points.length) note("ok", `${subject} answers, with good readings.`);
  if (waiting.length > 0)
    note("warn", `Only the daemon sets up ${listed(waiting)}.`, "Run `hermes-edge run`, and then doctor again.");
  if (skipped_polls > 0)
    note("warn", `${subject} has skipped ${skipped_polls} polls.`, "If that grows, raise its poll or its baud.");
  if (heartbeat === false && points.some(({ write }) => write)) {
    note(
      "warn",
      en.noHeartbeat(name),
      "Flash the bundled firmware, or guard them in hardware and set heartbeat: false.",
    );
  }
  return findings;
}

/** Logs in under an id of its own, so that the daemon's connection isn't taken over. */
export async function checkBroker(broker: Broker): Promise<Finding> {
  const { Connection } = await import("../links/mqtt/connection.ts");
  const { promise, resolve } = Promise.withResolvers<void>();
  const party = { clientId: newId("hermes"), filters: [], connected: resolve, lost: resolve, heard() {} };
  const connection = new Connection(broker, party, quietServices());
  await promise;
  const { problem } = connection;
  await connection.close();
  return problem
    ? { check: "broker", status: "fail", message: problem, mend: "Check mqtt.url, the password and the certificates." }
    : { check: "broker", status: "ok", message: `${broker.address} lets this box in.` };
}

export function checkClock(wallMs: number, synchronised: boolean | undefined): Finding {
  const check = "clock";
  const reads = `The clock reads ${new Date(wallMs).toISOString().slice(0, 16).replace("T", " ")} UTC`;
  const mend = "Run `sudo timedatectl set-ntp true`. With no network, fit a real-time clock.";
  if (!isClockSet(wallMs)) return { check, status: "fail", message: `${reads}, so records get wrong times.`, mend };
  if (synchronised === false) return { check, status: "warn", message: `${reads}, and nothing keeps it right.`, mend };
  return { check, status: "ok", message: `${reads}.` };
}

export async function checkDisk(folder: string, session: Session | undefined): Promise<Finding> {
  const check = "disk";
  try {
    accessSync(folder, constants.W_OK);
  } catch (error) {
    const mend = "Give it to this user, or mount its disk for writing. Until then, requested writes are refused.";
    return { check, status: "fail", message: `${folder} can't be written: ${systemCode(error)}.`, mend };
  }
  const { bavail, bsize } = statfsSync(folder);
  const freeMb = Math.floor((bavail * bsize) / 2 ** 20);
  const message = `${folder} has ${freeMb} MiB free.`;
  if (freeMb < LOW_DISK_MB)
    return { check, status: freeMb < FULL_DISK_MB ? "fail" : "warn", message, mend: "Free some space." };
  const audit = await session?.call("audit", { limit: 1 });
  if (audit?.ok === false)
    return { check, status: "fail", message: audit.error.message, mend: "Stop the daemon, and move state.db aside." };
  return { check, status: "ok", message };
}

/** A login prompt, or the kernel's messages, on a port takes half of what is typed there and talks over the rest. */
export function checkGetty(port: string, proc = "/proc"): Finding[] {
  const isPort = (word: string) => word !== "" && samePort(word.startsWith("/") ? word : `/dev/${word}`, port);
  const wordsIn = (file: string) => orNothing(() => readFileSync(`${proc}/${file}`, "utf8"))?.split(/[\0\s]+/) ?? [];
  const gettys = readdirSync(proc).filter((pid) => {
    const words = /^\d+$/.test(pid) ? wordsIn(`${pid}/cmdline`) : [];
    if (!words.slice(0, 2).some((word) => /getty$|^login$/.test(basename(word)))) return false;
    // systemd hands it the port as its input. That link shows only to root, where its unit's name shows to all.
    const unit = /serial-getty@([\w-]+)\.service/.exec(wordsIn(`${pid}/cgroup`).join(" "))?.[1];
    return [...words.slice(1), unit ?? "", orNothing(() => readlinkSync(`${proc}/${pid}/fd/0`)) ?? ""].some(isPort);
  });
  const findings: Finding[] = gettys.map((pid) => ({
    check: "port",
    status: "fail",
    message: `A getty (pid ${pid}) is on ${port}, and takes what comes in there.`,
    mend: `Run \`sudo systemctl mask --now serial-getty@${basename(orNothing(() => readlinkSync(port)) ?? port)}\`.`,
  }));
  const kernel = wordsIn("cmdline").find((word) => isPort(/^console=([^,]+)/.exec(word)?.[1] ?? ""));
  if (!kernel) return findings;
  const mend = `Take ${kernel} out of the kernel's command line (on a Pi, /boot/firmware/cmdline.txt), and reboot.`;
  return [...findings, { check: "port", status: "warn", message: `The kernel prints its messages on ${port}.`, mend }];
}
