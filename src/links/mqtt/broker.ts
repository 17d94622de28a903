import { resolve } from "node:path";
import * as z from "zod";
import { orNothing } from "../../base/errors.ts";
import { bareHost } from "../../base/network.ts";
import type { ConfigDocument, Path } from "../../config/document.ts";
import { duration, secret, text } from "../../config/fields.ts";

/** Where a broker is, and how to log in. */
export interface Broker {
  /** With no password in it. */
  address: string;
  host: string;
  port: number;
  username?: string;
  password?: string;
  /** Whole paths, read at each connection so that a renewed certificate is taken up. */
  tls?: { ca?: string; cert?: string; key?: string };
  /** The protocol levels to try. 4 is MQTT 3.1.1. */
  levels: readonly (4 | 5)[];
  keepaliveMs: number;
}

export const brokerSettings = z.strictObject({
  url: z.string().refine(isBrokerUrl, "must be mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS"),
  username: text().optional(),
  password: secret(text(4096)).optional(),
  ca: text(4096).optional(),
  cert: text(4096).optional(),
  key: text(4096).optional(),
  version: z.literal(["auto", 5, "5", "3.1.1"]).default("auto"),
  keepalive: duration("1s", "1h").prefault("15s"),
});

/** MQTT 5, 1.5.4 and 4.7: a broker hangs up on any other. */
export function isTopic(topic: string): boolean {
  return (
    /^[^$+#\p{Cc}][^+#\p{Cc}]{0,499}$/u.test(topic) &&
    !/\p{Noncharacter_Code_Point}/u.test(topic) &&
    topic.isWellFormed()
  );
}

export const topicName = z.string().refine(isTopic, "must be a topic of at most 500 characters, with no + or #");

function isBrokerUrl(given: string): boolean {
  const url = URL.parse(given);
  if (!url || !/^mqtts?:$/.test(url.protocol) || !url.hostname || /[^/]/.test(url.pathname + url.search + url.hash))
    return false;
  return orNothing(() => decodeURIComponent(`${url.username}:${url.password}`)) !== undefined;
}

export function brokerOf(settings: z.output<typeof brokerSettings>, document: ConfigDocument, path: Path): Broker {
  const url = new URL(settings.url);
  const isSecure = url.protocol === "mqtts:";
  const port = Number(url.port || (isSecure ? 8883 : 1883));
  const {
    username = decodeURIComponent(url.username),
    password = decodeURIComponent(url.password),
    version,
  } = settings;
  const [ca, cert, key] = (["ca", "cert", "key"] as const).map((name) => {
    const file = settings[name];
    if (file && !isSecure) document.complain([...path, name], "applies only to an mqtts:// url");
    return file && resolve(document.folder, file);
  });
  if (!cert !== !key)
    document.complain([...path, cert ? "key" : "cert"], "is missing: a client certificate has cert and key");
  if (password && !username) document.complain([...path, "username"], "is missing: a password needs one");
  return {
    address: `${url.protocol}//${url.hostname}:${port}`,
    host: bareHost(url.hostname),
    port,
    username: username || undefined,
    password: password || undefined,
    tls: isSecure ? { ca, cert, key } : undefined,
    levels: version === "auto" ? [5, 4] : version === "3.1.1" ? [4] : [5],
    keepaliveMs: settings.keepalive,
  };
}
