import * as z from "zod";
import { text } from "../../config/fields.ts";
import { clientSettings } from "../client/config.ts";
import { valueSettings } from "../client/point.ts";

/** By the names of ANSI/ASHRAE 135, with their numbers there, and the type of their present value. */
export const OBJECT_TYPES = {
  "analog-input": { type: 0, holds: "real" },
  "analog-output": { type: 1, holds: "real" },
  "analog-value": { type: 2, holds: "real" },
  "binary-input": { type: 3, holds: "binary" },
  "binary-output": { type: 4, holds: "binary" },
  "binary-value": { type: 5, holds: "binary" },
  "multi-state-input": { type: 13, holds: "unsigned" },
  "multi-state-output": { type: 14, holds: "unsigned" },
  "multi-state-value": { type: 19, holds: "unsigned" },
  accumulator: { type: 23, holds: "unsigned" },
  "integer-value": { type: 45, holds: "signed" },
  "large-analog-value": { type: 46, holds: "double" },
  "positive-integer-value": { type: 48, holds: "unsigned" },
} as const;

export interface ObjectId {
  type: number;
  instance: number;
}

export interface BacnetAddress extends ObjectId {
  holds: (typeof OBJECT_TYPES)[keyof typeof OBJECT_TYPES]["holds"];
  priority: number | undefined;
}

/** One more stands for whichever device is asked. */
export const MAX_INSTANCE = 0x3ffffe;

const priority = () =>
  z
    .int()
    .min(1)
    .max(16)
    .refine((given) => given !== 6, "must not be 6, which BACnet keeps for minimum on and off times");

const objectName = () =>
  text().transform((given, context) => {
    const [, kind = "", instance] = /^([a-z_ -]+?) ?[:,] ?(\d{1,7})$/i.exec(given) ?? [];
    const bare = (name: string) => name.toLowerCase().replace(/[^a-z]/g, "");
    const [, found] = Object.entries(OBJECT_TYPES).find(([name]) => bare(name) === bare(kind)) ?? [];
    if (found && Number(instance) <= MAX_INSTANCE) return { ...found, instance: Number(instance) };
    context.addIssue(`must be such as analog-input:1, with one of ${Object.keys(OBJECT_TYPES).join(", ")}`);
    return z.NEVER;
  });

/** A station of MS/TP, or the bytes of any other MAC. */
const macAddress = () =>
  z.union(
    [
      z
        .int()
        .min(0)
        .max(254)
        .transform((station) => [station]),
      z
        .string()
        .regex(/^[\da-f]{2}(?::[\da-f]{2}){1,6}$/i)
        .transform((given) => [...Buffer.from(given.replaceAll(":", ""), "hex")]),
    ],
    { error: "must be a station from 0 to 254, or bytes in hex such as c0:00:02:05:ba:c0" },
  );

export const schemas = () => ({
  device: z.strictObject({
    driver: z.literal("bacnet"),
    ...clientSettings("udp", 47808, "2s"),
    instance: z.int().min(0).max(MAX_INSTANCE).optional(),
    network: z.int().min(1).max(0xfffe).optional(),
    mac: macAddress().optional(),
    priority: priority().optional(),
  }),
  point: z.strictObject({ object: objectName(), priority: priority().optional(), ...valueSettings().shape }),
});
export type BacnetSettings = z.output<ReturnType<typeof schemas>["device"]>;
