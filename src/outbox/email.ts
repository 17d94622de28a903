// Sends a note by SMTP. Nothing loads this file but a site with an email notifier.

import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { createTransport } from "nodemailer";
import type { Clock } from "../base/clock.ts";
import { messageOf } from "../base/errors.ts";
import { bareHost, isLoopback } from "../base/network.ts";
import { clip, isRecord, oneLine } from "../base/text.ts";
import { sleep, unlessAborted } from "../base/waiting.ts";
import type { OfType } from "./config.ts";
import { type Note, Refused, Rejected } from "./services.ts";

const MAX_SUBJECT_CHARS = 120;
const RETRY_MINUTES = [1, 5, 15, 60];
const MAX_DEFERRED = 200;

let deferred = 0;

async function transportOf({ url, ca, timeout }: OfType<"email">) {
  const { protocol, hostname, port, username, password } = new URL(url);
  const secure = protocol === "smtps:";
  return createTransport({
    host: bareHost(hostname),
    port: Number(port) || (secure ? 465 : 587),
    secure,
    // Without this, a server that offers no STARTTLS would get the password in the clear.
    requireTLS: !secure && !isLoopback(url),
    // A relay on this box has nobody in between, and usually a certificate of its own making.
    tls: ca === undefined ? { rejectUnauthorized: !isLoopback(url) } : { ca: await readFile(ca) },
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
async function submit(config: OfType<"email">, { site, text, severity, file }: Note, recipients: string[]) {
  const { from, to } = config;
  // One that has been deleted since must not hold up the alarms behind it.
  const content = file && (await readFile(file).catch(() => undefined));
  const [firstLine = ""] = text.split("\n");
  return await (await transportOf(config)).sendMail({
    from,
    to,
    envelope: { from, to: recipients },
    subject: clip(oneLine(site ? `${site}: ${firstLine}` : firstLine), MAX_SUBJECT_CHARS).toWellFormed(),
    text: text.toWellFormed(),
    priority: severity === "high" || severity === "critical" ? "high" : "normal",
    attachments: content ? [{ filename: basename(file), content }] : [],
    headers: { "Auto-Submitted": "auto-generated" },
  });
}

/** `timeout` is for each of the server's answers. One for the whole mail would give up on a mail that still arrives. */
export async function sendEmail(config: OfType<"email">, note: Note, clock: Clock, signal: AbortSignal): Promise<void> {
  const { rejected, rejectedErrors = [] } = await unlessAborted(submit(config, note, config.to), signal).catch(
    (error) => {
      const { code, responseCode } = isRecord(error) ? error : {};
      const why = () => clip(messageOf(error), 200);
      throw code === "EMESSAGE" && Number(responseCode) >= 500 ? new Rejected(why) : new Refused(why, 0);
    },
  );
  if (rejected.length === 0) return;
  const later = rejected.map(String).filter((_, at) => (rejectedErrors[at]?.responseCode ?? 0) < 500);
  for (const recipient of later) void sendLater(config, note, recipient, clock);
  // The others have it, and must not get it again or wait for their next.
  throw new Rejected((say) => say.noSuchRecipients(rejected.map(String)));
}

/** For a recipient that the server has put off, as by greylisting. Never throws. */
async function sendLater(config: OfType<"email">, note: Note, recipient: string, clock: Clock): Promise<void> {
  if (deferred >= MAX_DEFERRED) return;
  deferred++;
  for (const minutes of RETRY_MINUTES) {
    await sleep(clock, minutes * 60_000);
    if (await submit(config, note, [recipient]).catch(() => undefined)) break;
  }
  deferred--;
}
