import { resolve } from "node:path";
import * as z from "zod";
import type { ConfigDocument } from "../../config/document.ts";
import { listenAddress, text } from "../../config/fields.ts";

export interface HttpConfig {
  hostname: string;
  port: number;
  /** The names that it answers to, beside addresses and the box's own. */
  hosts: string[];
  /** Whole paths. */
  tls: { cert: string; key: string } | undefined;
}

export const httpSettings = z.strictObject({
  listen: listenAddress.prefault("127.0.0.1:8080"),
  hosts: z
    .array(text().refine((given) => /^[a-z\d.-]+$/i.test(given), "must be a host's name, with no scheme or port"))
    .max(32)
    .default([]),
  tls: z.strictObject({ cert: text(4096), key: text(4096) }).optional(),
});

export function configureHttp(given: unknown, document: ConfigDocument): HttpConfig | undefined {
  const settings = given == null ? undefined : document.parse(httpSettings, given, ["http"]);
  if (!settings) return undefined;
  const { listen, hosts, tls } = settings;
  const { hostname, port } = listen;
  if (!tls && !/^(?:localhost|127\.[\d.]+|::1)$/.test(hostname))
    document.warn(["http", "listen"], "is open to the network without tls, so tokens travel in the clear");
  return {
    hostname,
    port,
    hosts: hosts.map((host) => host.toLowerCase()),
    tls: tls && { cert: resolve(document.folder, tls.cert), key: resolve(document.folder, tls.key) },
  };
}
