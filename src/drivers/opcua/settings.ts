import * as z from "zod";
import { duration, secret, text } from "../../config/fields.ts";
import { clientSettings } from "../client/config.ts";
import { valueSettings } from "../client/point.ts";

export interface NodeName {
  /** Its index, or its URI. A server may give a URI another index at its next start. */
  namespace: number | string;
  /** Such as `s=Line.Speed`. */
  id: string;
}

const NODE =
  /^(?:ns=(\d{1,5});|nsu=(.+?);)?(i=\d{1,10}|s=.+|g=[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}|b=[\w+/]+=*)$/s;

const nodeName = () =>
  text(1000).transform((given, context): NodeName => {
    const [, index = 0, uri, id] = NODE.exec(given) ?? [];
    if (id && Number(index) <= 0xffff && !(Number(id.slice(2)) > 0xffffffff && id.startsWith("i=")))
      return { namespace: uri?.replace(/%3B/gi, ";").replaceAll("%25", "%") ?? Number(index), id };
    context.addIssue("must be such as ns=2;s=Line.Speed, or nsu=NAMESPACE_URI;i=1001");
    return z.NEVER;
  });

export const schemas = () => ({
  device: z.strictObject({
    driver: z.literal("opcua"),
    ...clientSettings("opc.tcp", 4840, "3s"),
    security: z.enum(["sign_and_encrypt", "sign", "none"]).default("sign_and_encrypt"),
    username: text().optional(),
    password: secret(text()).optional(),
    sampling: duration("10ms", "1h").prefault("100ms"),
  }),
  point: z.strictObject({ node: nodeName(), ...valueSettings().shape }),
});
export type OpcuaSettings = z.output<ReturnType<typeof schemas>["device"]>;
