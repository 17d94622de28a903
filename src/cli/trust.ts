import { Failure } from "../base/errors.ts";
import { quietServices } from "../base/services.ts";
import { oneLine } from "../base/text.ts";
import { loadConfig } from "../runtime/config.ts";
import { agrees } from "./asking.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

/** Shows the certificate that a device's server has now, and trusts that one from here on. */
export async function trust(invocation: Invocation): Promise<Outcome> {
  const { home, environment, operands, flags, interactive, json } = invocation;
  const [device = ""] = operands;
  const driver = loadConfig(home, environment).drivers.find(({ devices }) => devices.includes(device));
  if (!driver) throw new Failure("not_found", `The config has no device ${oneLine(device)}.`);
  const shown = await driver.certificate?.(device, quietServices());
  if (!shown)
    throw new Failure("usage", `${device} isn't an OPC UA device with security, so it has no certificate to trust.`);

  const { subject, validTo, fingerprint256: sha256, fingerprint: sha1 } = shown.certificate;
  const before = shown.trusted?.fingerprint256;
  const hasChanged = before !== undefined && before !== sha256;
  tell(invocation, `Subject  ${oneLine(subject)}\nUntil    ${validTo}\nSHA-256  ${sha256}\nSHA-1    ${sha1}`);
  if (hasChanged) tell(invocation, `It has CHANGED. The one that was trusted had the SHA-256 ${before}.`);
  const bare = (print: string) => print.replace(/[\s:]/g, "").toUpperCase();
  if (flags.fingerprint !== undefined) {
    if (![sha256, sha1].map(bare).includes(bare(flags.fingerprint)))
      throw new Failure("denied", "The server shows another certificate than that, so nothing was trusted.");
  } else if (before !== sha256 && (hasChanged || (interactive && !json))) {
    if (!(await agrees(invocation, "Is that the fingerprint that the server's own settings show? [y/N] ")))
      throw new Failure(
        "denied",
        "Nothing was trusted. Compare the fingerprint, and pass it with --fingerprint, or use --yes.",
      );
  }
  await shown.accept();
  tell(invocation, `${device} is trusted. Its server must trust this box too, by ${shown.ownPath}.`);
  return {
    result: { device, fingerprint: sha256, sha1, subject, changed: hasChanged, own_certificate: shown.ownPath },
  };
}
