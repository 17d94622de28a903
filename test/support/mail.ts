import { join } from "node:path";
import { linesOf } from "../../src/base/lines.ts";

/** Its key goes into `key.pem`. */
export function makeCertificate(folder, name = "cert.pem") {
  return Bun.$`${process.env.TEST_MOSQUITTO}/bin/openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mail -addext subjectAltName=IP:127.0.0.1 -keyout ${join(folder, "key.pem")} -out ${join(folder, name)}`.quiet();
}

/** aiosmtpd, with the certificate in that folder. */
export async function startMailServer(port, folder) {
  const files = ["cert.pem", "key.pem"].map((name) => join(folder, name));
  const command = [process.env.TEST_PYTHON, join(import.meta.dir, "smtp_server.py"), String(port), ...files];
  const server = Bun.spawn(command, { env: { PYTHONPATH: process.env.TEST_REFERENCES }, stderr: "ignore" });
  const lines = linesOf(server.stdout, 1_000_000);
  await lines.next();
  return { nextMail: async () => JSON.parse((await lines.next()).value), [Symbol.dispose]: () => server.kill() };
}
