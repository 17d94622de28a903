// What `doctor` asks of the site's other systems. None of it sends a notice or a value.
import { messageOf } from "../base/errors.ts";
import type { NotifierConfig } from "../outbox/config.ts";
import type { ExportConfig } from "../outbox/export-config.ts";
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
