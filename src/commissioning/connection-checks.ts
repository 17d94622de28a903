// What `doctor` asks of the site's other systems. None of it sends a notice or a value.
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { version } from "../../package.json";
import { messageOf } from "../base/errors.ts";
import type { NotifierConfig } from "../outbox/config.ts";
import type { ExportConfig } from "../outbox/export-config.ts";
import type { deployView } from "../runtime/deploy/commands.ts";
import type { ReportConfig } from "../tasks/reports/config.ts";
import type { Finding } from "./doctor.ts";

function finding(
  check: Finding["check"],
  work: Promise<unknown>,
  subject: string,
  good: string,
  mend: string,
): Promise<Finding> {
  return work.then(
    (): Finding => ({ check, status: "ok", message: `${subject} ${good}.` }),
    (error): Finding => ({ check, status: "fail", message: `${subject}: ${messageOf(error)}`, mend }),
  );
}

export function checkEmails(notifiers: readonly NotifierConfig[]): Promise<Finding>[] {
  const mend = "Check its url, the login in it, and for a private certificate its ca.";
  return notifiers
    .filter((config) => config.type === "email")
    .map((config) => {
      const login = import("../outbox/email.ts").then(({ checkLogin }) => checkLogin(config));
      return finding("email", login, `The mail server of ${config.name}`, "lets this box in", mend);
    });
}

/** A write of a comment tries the address, the login and the database at once. */
export function checkExports(exports: readonly ExportConfig[]): Promise<Finding>[] {
  const mend = "Check its url and token, and that the database or bucket exists.";
  return exports.map((config) => {
    const trying = import("../outbox/influx.ts").then(({ postLines }) =>
      postLines(config, "# hermes-edge doctor\n", AbortSignal.timeout(config.timeout)),
    );
    return finding("export", trying, `The InfluxDB of ${config.name}`, "takes writes", mend);
  });
}

/** `running` is what the daemon says of it, or undefined with no daemon. */
export function checkModbusServer(
  { hostname, port }: { hostname: string; port: number },
  running: { listen: string; clients: number } | null | undefined,
): Finding {
  const check = "modbus";
  if (running) return { check, status: "ok", message: `It serves ${running.clients} clients on ${running.listen}.` };
  if (running === undefined) return { check, status: "warn", message: "Only the daemon serves Modbus." };
  const mend =
    "See `status` for the cause. Another program may have the port, and one below 1024 needs CAP_NET_BIND_SERVICE.";
  return { check, status: "fail", message: `The server can't listen on ${hostname}:${port}.`, mend };
}

export function checkReports(reports: readonly ReportConfig[], folder: string): Finding[] {
  if (reports.length === 0) return [];
  const check = "report";
  try {
    accessSync(existsSync(folder) ? folder : dirname(folder), constants.W_OK);
    return [{ check, status: "ok", message: `Reports can be kept in ${folder}.` }];
  } catch {
    return [{ check, status: "fail", message: `${folder} can't be written.`, mend: "Give it to the daemon's user." }];
  }
}

export function checkDeploy(keys: readonly string[], last: ReturnType<typeof deployView>): Finding[] {
  const check = "deploy";
  if (last?.state === "went_back" || last?.state === "stuck")
    return [{ check, status: "warn", message: last.message, mend: "Mend the cause, and deploy again." }];
  if (keys.length === 0) return [];
  return [
    { check, status: "ok", message: last?.message ?? `It takes a deploy that one of ${keys.length} keys has signed.` },
  ];
}

/** An upgrade that was installed, and that the daemon hasn't been handed over to. */
export function checkVersion(running: string): Finding[] {
  if (running === version) return [];
  const message = `The daemon is version ${running}, and ${version} is installed.`;
  return [{ check: "restart", status: "warn", message, mend: "Run `hermes-edge restart`." }];
}
