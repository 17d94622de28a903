import { join } from "node:path";
import { tempHome } from "../../../test/support/home.ts";

/** Reads and decodes every register, and throws the values away. It has no way to write to a device. */
export function startTelegraf(modbusPort: number, count: number) {
  const fields = Array.from({ length: count }, (_, at) => `{ address = ${at}, name = "p${at}", type = "UINT16" }`);
  const settings = `[agent]
interval = "100ms"
[[outputs.discard]]
[[inputs.modbus]]
name = "plc"
controller = "tcp://127.0.0.1:${modbusPort}"
configuration_type = "request"
[[inputs.modbus.request]]
slave_id = 1
byte_order = "ABCD"
register = "holding"
fields = [${fields.join(",\n")}]
`;
  const home = tempHome(undefined, { "telegraf.conf": settings });
  const words = [
    join(process.env.BENCH_TELEGRAF ?? "", "telegraf"),
    "--quiet",
    "--non-strict-env-handling",
    "--config",
    join(home.folder, "telegraf.conf"),
  ];
  const child = Bun.spawn(words, { env: { HOME: home.folder }, stdout: "ignore" });
  async function stop(): Promise<void> {
    child.kill("SIGKILL");
    await child.exited;
    home[Symbol.dispose]();
  }
  return { pid: child.pid, [Symbol.asyncDispose]: stop };
}
