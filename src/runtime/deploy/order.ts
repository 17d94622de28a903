// What travels to a box: an order, and its signature. The order names one box and carries a ticket that this box has
// just given out, so it can't be played to another box or a second time. That needs no clock and nothing on disk.
import { createPrivateKey, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { promisify } from "node:util";
import { gunzip, gzipSync } from "node:zlib";
import * as z from "zod";
import { parseJson } from "../../base/text.ts";
import { DEPLOY_KEY_PREFIX } from "../../channels/mqtt/config.ts";
import type { Texts } from "../../config/sources.ts";

/** All that a bundle may hold: never `.env`, and never code. */
export const DEPLOYED_FOLDERS = ["rules", "tasks", "templates", "tests"];
export const DEPLOYED_FILE = new RegExp(
  `^(?:config\\.yaml|(?:${DEPLOYED_FOLDERS.join("|")})/[^/.\\0][^/\\0]*\\.ya?ml)$`,
);

export const MAX_UNPACKED_BYTES = 4 * 1024 * 1024;
/** So that an order fits one MQTT message. */
export const MAX_PACKED_CHARS = 240_000;
export const WATCH = { least: "2s", usual: "30s", most: "1h" };

const order = z.object({
  box: z.string(),
  ticket: z.string(),
  /** Without it, the order is to undo the last deploy. */
  bundle: z.object({ packed: z.string(), watch_ms: z.number() }).optional(),
});
export type DeployOrder = z.output<typeof order>;

export interface Signed {
  order: string;
  signature: string;
}

const files = z.record(z.string().regex(DEPLOYED_FILE), z.string()).refine((given) => "config.yaml" in given);

export function pack(texts: Texts): string {
  return gzipSync(JSON.stringify(texts), { level: 9 }).toBase64();
}

/** Undefined if it isn't a bundle, or holds what none may. */
export async function unpack(packed: string): Promise<Texts | undefined> {
  const unzipping = promisify(gunzip)(Buffer.from(packed, "base64"), { maxOutputLength: MAX_UNPACKED_BYTES });
  return files.safeParse(parseJson(String(await unzipping.catch(() => "")))).data;
}

/** As `mqtt.deploy_keys` has it. */
export function publicKeyOf(key: KeyObject): string {
  return DEPLOY_KEY_PREFIX + createPublicKey(key).export({ format: "jwk" }).x;
}

/** Throws unless it is an Ed25519 key in PEM. */
export function readPrivateKey(pem: string): KeyObject {
  const key = createPrivateKey(pem);
  if (key.asymmetricKeyType !== "ed25519") throw new Error("it isn't an Ed25519 key");
  return key;
}

export function signOrder(given: DeployOrder, key: KeyObject): Signed {
  const text = JSON.stringify(given);
  return { order: text, signature: sign(null, Buffer.from(text), key).toBase64() };
}

/** The order and the key that signed it, if one of these did. */
export function openOrder(signed: Signed, keys: readonly string[]): (DeployOrder & { key: string }) | undefined {
  const [bytes, signature] = [Buffer.from(signed.order), Buffer.from(signed.signature, "base64")];
  const key = keys.find((one) => {
    const jwk = { kty: "OKP", crv: "Ed25519", x: one.slice(DEPLOY_KEY_PREFIX.length) };
    return verify(null, bytes, createPublicKey({ key: jwk, format: "jwk" }), signature);
  });
  if (!key) return undefined;
  const { data } = order.safeParse(parseJson(signed.order));
  return data && { ...data, key };
}
