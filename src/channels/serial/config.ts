import * as z from "zod";
import { ROLES } from "../../base/operation.ts";
import type { ConfigDocument } from "../../config/document.ts";
import { duration, secret, text } from "../../config/fields.ts";
import { baudRate, portPath, samePort } from "../../links/wire.ts";

export const consoleSettings = z.strictObject({
  port: portPath,
  baud: baudRate.default(115200),
  role: z.enum(ROLES).default("viewer"),
  pin: secret(
    text(64).refine((pin) => pin.length >= 4, "must have at least 4 characters. Put one that begins with 0 in quotes"),
  ).optional(),
  pin_role: z.enum(ROLES).optional(),
  idle_logout: duration("1s", "1d").prefault("5m"),
});

export type ConsoleConfig = Omit<z.output<typeof consoleSettings>, "pin_role"> & { pin_role: (typeof ROLES)[number] };

/** `taken` are the devices' ports. */
export function configureConsole(
  given: unknown,
  taken: readonly { device: string; path: string }[],
  document: ConfigDocument,
): ConsoleConfig | undefined {
  const settings = given == null ? undefined : document.parse(consoleSettings, given, ["console"]);
  if (!settings) return undefined;
  const { port, pin, role, pin_role = role === "viewer" ? "operator" : "admin" } = settings;
  const rival = taken.find(({ path }) => samePort(path, port));
  if (rival) document.complain(["console", "port"], `is the port of ${rival.device} too`);
  if (pin === undefined && settings.pin_role)
    document.complain(["console", "pin"], "is missing, and pin_role needs it");
  if (pin !== undefined && ROLES.indexOf(pin_role) <= ROLES.indexOf(role))
    document.complain(["console", "pin"], `would raise nothing: the role is ${role} without it`);
  return { ...settings, pin_role };
}
