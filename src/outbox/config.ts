import { resolve } from "node:path";
import * as z from "zod";
import { minuteOfDay, zoned } from "../base/calendar.ts";
import { orNothing } from "../base/errors.ts";
import { EVENTS, type Notice, SEVERITIES } from "../base/events.ts";
import { nearest } from "../base/text.ts";
import type { ConfigDocument } from "../config/document.ts";
import { duration, httpAddress, secret, text } from "../config/fields.ts";

const FIELDS = [
  "event",
  "message",
  "site",
  "time",
  "seq",
  "alarm",
  "severity",
  "cause",
  "rule",
  "task",
  "point",
  "device",
] as const;
export const PLACEHOLDER = /\{\{\s*(\w+)\s*\}\}/g;

/** That of ntfy.sh. */
export const USUAL_DAILY_LIMIT = 250;
const DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"] as const;
const HOURS = /^(?:[01]?\d|2[0-3]):[0-5]\d ?- ?(?:(?:[01]?\d|2[0-3]):[0-5]\d|24:00)$/;

const routing = {
  events: z.array(z.enum(EVENTS)).optional(),
  min_severity: z.enum(SEVERITIES).optional(),
  runtime_alarms: z.boolean().optional(),
  hours: text()
    .pipe(z.string().regex(HOURS, "must be such as 08:00-18:00"))
    .transform((given) =>
      given.split("-").map((time) => Number(time.trim().slice(0, -3)) * 60 + Number(time.trim().slice(-2))),
    )
    .refine(([from, to]) => from !== to, "must not end when it begins")
    .optional(),
  days: z.array(z.enum(DAYS)).min(1).optional(),
  repeat: duration("1s", "7d").optional(),
  max_age: duration("1s", "30d").optional(),
  timeout: duration("100ms", "2m").prefault("10s"),
};

const header = text(4096).refine((value) => /^[ -~]+$/.test(value), "must be ASCII, on one line");

const mailbox = z
  .string()
  .max(254)
  .regex(/^[\w.!#$%&'*+/=?^`{|}~-]+@[\p{L}\d.-]+$/u, "must be one address, such as box@example.com");

function isSmtpAddress(given: string): boolean {
  const { protocol = "", hostname, username, password } = URL.parse(given) ?? {};
  return (
    /^smtps?:$/.test(protocol) &&
    Boolean(hostname) &&
    orNothing(() => decodeURIComponent(`${username}:${password}`)) !== undefined
  );
}

export const notifierSettings = z.discriminatedUnion(
  "type",
  [
    z.strictObject({
      type: z.literal("webhook"),
      url: secret(httpAddress),
      ...routing,
      method: z.enum(["POST", "PUT"]).default("POST"),
      headers: secret(z.record(z.string(), header).default({})),
      body: secret(
        z.union([z.string(), z.record(z.string(), z.unknown())], { error: "must be a text, or a block of keys" }),
      ).optional(),
      max_chars: z.int().min(20).optional(),
    }),
    z.strictObject({
      type: z.literal("ntfy"),
      token: secret(header).optional(),
      daily_limit: z.int().min(10).default(USUAL_DAILY_LIMIT),
      ...routing,
      url: secret(
        httpAddress.refine((url) => /\/[\w-]{1,64}$/.test(URL.parse(url)?.pathname ?? ""), "must end with the topic"),
      ),
    }),
    z.strictObject({
      type: z.literal("telegram"),
      chat_id: text(),
      url: httpAddress.default("https://api.telegram.org"),
      ...routing,
      token: secret(text().refine((token) => /^[\w:-]+$/.test(token), "must be a bot's token, such as 123456:ABC-DEF")),
    }),
    z.strictObject({ type: z.literal("slack"), url: secret(httpAddress), ...routing }),
    z.strictObject({ type: z.literal("wecom"), url: secret(httpAddress), ...routing }),
    z.strictObject({
      type: z.literal("email"),
      url: secret(
        z
          .string()
          .refine(
            isSmtpAddress,
            "must be such as smtp://USER:PASSWORD@HOST:587, with any : / @ or % in the login percent-encoded",
          ),
      ),
      from: mailbox,
      to: z
        .union([mailbox, z.array(mailbox).min(1).max(50)], {
          error: "must be an address such as office@example.com, or a list of up to 50",
        })
        .transform((given) => [given].flat()),
      ca: text(4096).optional(),
      ...routing,
    }),
    z.strictObject({
      type: z.literal("ping"),
      url: secret(httpAddress),
      every: duration("1s", "1d").prefault("1m"),
      timeout: routing.timeout,
    }),
  ],
  { error: "must be webhook, ntfy, telegram, slack, wecom, email or ping" },
);

export type NotifierConfig = z.output<typeof notifierSettings> & { name: string };
export type OfType<Type extends NotifierConfig["type"]> = Extract<NotifierConfig, { type: Type }>;
/** One that is sent events. */
export type SenderConfig = Exclude<NotifierConfig, { type: "ping" }>;

export function configureNotifiers(given: Record<string, unknown>, document: ConfigDocument): NotifierConfig[] {
  return Object.entries(given).flatMap(([name, block]) => {
    const path = ["notifiers", name];
    document.checkName(path);
    const settings = document.parse(notifierSettings, block, path);
    if (settings?.type === "email" && settings.ca) settings.ca = resolve(document.folder, settings.ca);
    if (settings?.type !== "webhook") return settings ? { name, ...settings } : [];
    for (const key of Object.keys(settings.headers).filter((one) => !/^[\w!#$%&'*+.^`|~-]+$/.test(one))) {
      document.complain([...path, "headers", key], "isn't a header's name");
    }
    for (const [, field = ""] of JSON.stringify(settings.body ?? "").matchAll(PLACEHOLDER)) {
      if (FIELDS.some((known) => known === field)) continue;
      const near = nearest(field, FIELDS);
      document.complain(
        [...path, "body"],
        `has {{${field}}}. ${near ? `Did you mean {{${near}}}?` : `The fields are ${FIELDS.join(", ")}`}`,
      );
    }
    return { name, ...settings };
  });
}

/** A webhook's address is often its password. */
export function secretsOf(config: NotifierConfig): string[] {
  if (config.type === "telegram") return [config.token];
  if (config.type === "email") return [config.url, decodeURIComponent(new URL(config.url).password)].filter(Boolean);
  if (config.type === "ntfy" && config.token) return [config.url, config.token];
  const headers = Object.entries(config.type === "webhook" ? config.headers : {});
  return [config.url, ...headers.flatMap(([name, value]) => (/auth|key|token|secret/i.test(name) ? value : []))];
}

/** What a notifier with `min_severity` and no `events` is sent. */
const OF_ALARMS: readonly Notice["event"][] = ["alarm.raised", "alarm.cleared", "alarm.chattering", "alarm.flood"];

/** Whether the notice is for this notifier, whatever the hour. One that has no severity passes `min_severity`. */
export function isFor(
  { name, min_severity, runtime_alarms, events = min_severity && [...OF_ALARMS] }: SenderConfig,
  notice: Notice,
): boolean {
  const rank = (severity: string) => SEVERITIES.map(String).indexOf(severity);
  const isTooLow = min_severity && notice.severity && rank(notice.severity) < rank(min_severity);
  // Only the runtime's own alarms have a colon in their name.
  if (runtime_alarms === false && notice.alarm?.includes(":")) return false;
  return !isTooLow && Boolean(notice.notify?.includes(name) || events?.includes(notice.event));
}

/** Hours that run through midnight belong to the day on which they begin. */
export function isOnDuty({ hours, days }: SenderConfig, wallMs: number, timezone: string | undefined): boolean {
  if (!hours && !days) return true;
  const [from = 0, to = 1440] = hours ?? [];
  const minute = minuteOfDay(wallMs, timezone);
  if (from < to ? minute < from || minute >= to : minute < from && minute >= to) return false;
  const { dayOfWeek } = zoned(wallMs, timezone).subtract({ days: minute < from ? 1 : 0 });
  const day = DAYS[dayOfWeek % 7];
  return !days || days.some((one) => one === day);
}
