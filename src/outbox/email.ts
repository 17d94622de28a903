// Sends a note by SMTP. Nothing loads this file but a site with an email notifier.
import { readFile } from "node:fs/promises";
import { createTransport } from "nodemailer";
import { messageOf } from "../base/errors.ts";
import { isLoopback } from "../base/network.ts";
import { clip, isRecord, oneLine } from "../base/text.ts";
import { unlessAborted } from "../base/waiting.ts";
import type { OfType } from "./config.ts";
import { type Note, Refused, Rejected } from "./services.ts";

const MAX_SUBJECT_CHARS = 120;

async function transportOf({ url, ca, timeout }: OfType<"email">) {
  const { protocol, hostname, port, username, password } = new URL(url);
  const secure = protocol === "smtps:";
  return createTransport({
    host: hostname.replace(/^\[|\]$/g, ""),
    port: Number(port) || (secure ? 465 : 587),
    secure,
    // Without this, a server that offers no STARTTLS would get the password in the clear.
    requireTLS: !secure && !isLoopback(url),
    tls: ca === undefined ? undefined : { ca: await readFile(ca) },
    auth: username ? { user: decodeURIComponent(username), pass: decodeURIComponent(password) } : undefined,
    ...{ connectionTimeout: timeout, greetingTimeout: timeout, socketTimeout: timeout },
    ...{ disableFileAccess: true, disableUrlAccess: true },
  });
}

/** Connects and logs in, and sends nothing. */
export async function checkLogin(config: OfType<"email">): Promise<void> {
  await (await transportOf(config)).verify();
}

/** The site's texts reach only the subject and the body. Who gets it is the config's alone to say. */
export async function sendEmail(config: OfType<"email">, note: Note, signal: AbortSignal): Promise<void> {
  const { from, to } = config;
  const { site, text, severity } = note;
  const [firstLine = ""] = text.split("\n");
  const sending = (await transportOf(config)).sendMail({
    from,
    to,
    envelope: { from, to },
    subject: clip(oneLine(site ? `${site}: ${firstLine}` : firstLine), MAX_SUBJECT_CHARS).toWellFormed(),
    text: text.toWellFormed(),
    priority: severity === "high" || severity === "critical" ? "high" : "normal",
    headers: { "Auto-Submitted": "auto-generated" },
  });
  const { rejected } = await unlessAborted(sending, signal).catch((error) => {
    const { code, responseCode } = isRecord(error) ? error : {};
    const why = () => clip(messageOf(error), 200);
    throw code === "EMESSAGE" && Number(responseCode) >= 500 ? new Rejected(why) : new Refused(why, 0);
  });
  // The others have it, and must not get it again with each retry.
  if (rejected.length > 0) throw new Rejected((say) => say.noSuchRecipients(rejected.map(String)));
}
