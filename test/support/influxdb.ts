import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { tempHome } from "./home.ts";
import { freePort, until } from "./waiting.ts";

/** A real InfluxDB 1 on loopback, which reports to nobody. */
export async function influxdb() {
  const home = tempHome();
  const [port, rpc] = [await freePort(), await freePort()];
  const file = join(home.folder, "influxdb.conf");
  writeFileSync(
    file,
    `reporting-disabled = true\nreporting-enabled = false\nbind-address = "127.0.0.1:${rpc}"\n[meta]\ndir = "${home.folder}/meta"
[data]\ndir = "${home.folder}/data"\nwal-dir = "${home.folder}/wal"\n[monitor]\nstore-enabled = false\n[http]\nbind-address = "127.0.0.1:${port}"`,
  );
  const url = `http://127.0.0.1:${port}`;
  let server;
  const database = {
    url,
    async query(q) {
      const response = await fetch(`${url}/query?db=plant&epoch=s`, {
        method: "POST",
        body: new URLSearchParams({ q }),
      });
      const [{ series, error }] = (await response.json()).results;
      if (error) throw new Error(error);
      return series?.[0].values ?? [];
    },
    async start() {
      server = Bun.spawn([process.env.TEST_INFLUXD, "-config", file], { env: {}, stdout: "ignore", stderr: "ignore" });
      await until(() => database.query("CREATE DATABASE plant").catch(() => false));
    },
    async stop() {
      server.kill();
      await server.exited;
    },
    async [Symbol.asyncDispose]() {
      await database.stop();
      home[Symbol.dispose]();
    },
  };
  await database.start();
  return database;
}
