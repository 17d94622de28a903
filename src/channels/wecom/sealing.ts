// WeCom's scheme for signing and encrypting callbacks.
import { createDecipheriv, timingSafeEqual } from "node:crypto";
import { Failure } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import type { WecomConfig } from "./config.ts";

/** 16 random bytes, and then the length in 4. */
const HEAD_BYTES = 20;
/** PKCS#7, but to 32 bytes and not to the cipher's 16. */
const MAX_PADDING = 32;

/** The text, if the query's signature covers it and it is for this company. */
export function unseal(
  sealed: string,
  query: URLSearchParams,
  { token, aes_key, corp_id }: WecomConfig,
  say: Messages,
): string {
  const forged = new Failure("forbidden", say.callbackForged);
  const signed = [token, query.get("timestamp") ?? "", query.get("nonce") ?? "", sealed].sort().join("");
  const wanted = Buffer.from(Bun.CryptoHasher.hash("sha1", signed, "hex"));
  const given = Buffer.from(query.get("msg_signature") ?? "");
  if (given.length !== wanted.length || !timingSafeEqual(given, wanted)) throw forged;

  const [key, bytes] = [Buffer.from(`${aes_key}=`, "base64"), Buffer.from(sealed, "base64")];
  if (bytes.length < 32 || bytes.length % 16 !== 0) throw forged;
  const padded = createDecipheriv("aes-256-cbc", key, key.subarray(0, 16)).setAutoPadding(false).update(bytes);
  const padding = padded.at(-1) ?? 0;
  const end = HEAD_BYTES + padded.readUInt32BE(16);
  if (padding < 1 || padding > MAX_PADDING || padded.subarray(end, -padding).toString() !== corp_id) throw forged;
  return padded.subarray(HEAD_BYTES, end).toString();
}

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** The fields of a callback's flat XML. It is read in order, so that a tag inside a user's text is never one. */
export function fieldsOf(xml: string): Map<string, string> {
  const fields = new Map<string, string>();
  const element = /\s*<(\w+)>((?:<!\[CDATA\[(?:(?!\]\]>)[\s\S])*\]\]>|[^<])*)<\/\1>/gy;
  for (const [, name = "", content = ""] of xml.replace(/^\s*(?:<\?xml[^>]*>\s*)?<xml>/, "").matchAll(element)) {
    const text = content.replace(
      /<!\[CDATA\[([\s\S]*?)\]\]>|&(\w+);/g,
      (whole, raw: string | undefined, entity: string) =>
        raw ?? (Object.hasOwn(ENTITIES, entity) ? (ENTITIES[entity] ?? "") : whole),
    );
    if (!fields.has(name)) fields.set(name, text);
  }
  return fields;
}
