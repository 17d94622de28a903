import * as z from "zod";
import { secret, text } from "../../config/fields.ts";
import { clientSettings } from "../client/config.ts";
import { valueSettings } from "../client/point.ts";

const MAX_ARC = 0xffffffff;

export const numericOid = () =>
  text(600)
    .transform((given) => given.replace(/^\./, ""))
    .refine(
      (oid) =>
        /^[0-2]\.[1-3]?\d(?:\.(?:0|[1-9]\d{0,9})){1,126}$/.test(oid) &&
        oid.split(".").every((arc) => Number(arc) <= MAX_ARC),
      "must be in numbers, such as 1.3.6.1.2.1.1.3.0. `snmptranslate -On` gives them for a name",
    );

const passphrase = () => secret(text().min(8)).optional();

export const schemas = () => ({
  device: z.strictObject({
    driver: z.literal("snmp"),
    ...clientSettings("udp", 161, "2s"),
    version: z.union([z.literal("2c"), z.literal(3), z.literal("3")], { error: "must be 2c or 3" }).optional(),
    community: secret(text()).optional(),
    username: text(32).optional(),
    auth: z.enum(["md5", "sha", "sha224", "sha256", "sha384", "sha512"]).default("sha"),
    auth_password: passphrase(),
    privacy: z.enum(["des", "aes", "aes256b", "aes256r"]).default("aes"),
    privacy_password: passphrase(),
    context: text(32).optional(),
  }),
  point: z.strictObject({ oid: numericOid(), ...valueSettings().shape }),
});
export type SnmpSettings = z.output<ReturnType<typeof schemas>["device"]>;
