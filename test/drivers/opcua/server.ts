import { join } from "node:path";
import { tempHome } from "../../support/home.ts";
import { restartable } from "../../support/peer.ts";
import { freePort } from "../../support/waiting.ts";

export const node = (name, more) => ({ node: `nsu=urn:test:line;s=Line.${name}`, ...more });

/** asyncua. With `secure` it offers only SignAndEncrypt, by a certificate that it keeps over a restart. */
export async function startServer({ secure, ...settings } = {}) {
  const folder = tempHome();
  const port = await freePort();
  const certificate = (name) => join(folder.folder, name);
  const peer = await restartable("opcua_server.py", {
    port,
    ...(secure && { certificate: certificate("first") }),
    ...settings,
  });
  return {
    ...peer,
    ...{ port, url: `opc.tcp://127.0.0.1:${port}`, certificate },
    [Symbol.asyncDispose]: () => peer.stop().then(folder[Symbol.dispose]),
  };
}
