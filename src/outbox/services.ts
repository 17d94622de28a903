// What each messaging service takes: its request, and its limits on size and rate.

import { redactor } from "../base/log.ts";
import { type Phrase, PhrasedError } from "../base/messages/phrase.ts";
import { shortReply } from "../base/network.ts";
import { clip, isRecord, jsonOf, parseJson, printable } from "../base/text.ts";
import { type OfType, PLACEHOLDER, type SenderConfig } from "./config.ts";
import { untilNextDayMs } from "./quota.ts";

type Fields = Record<string, unknown>;

/** The receiver will never take this event, however often it is sent. */
export class Rejected extends PhrasedError {}

const NEVER_ACCEPTED = [400, 413, 415, 422];

/** It may take it later, and perhaps has said how much. */
export class Refused extends PhrasedError {
  constructor(
    phrase: Phrase,
    readonly waitS: number,
  ) {
    super(phrase);
  }
}

export async function post(config: OfType<"webhook">, fields: Fields, signal: AbortSignal): Promise<void> {
  const headers = new Headers(config.headers);
  const isText = typeof config.body === "string" && !/^\s*(?:\[|\{(?!\{))/.test(config.body);
  if (!headers.has("Content-Type"))
    headers.set("Content-Type", isText ? "text/plain; charset=utf-8" : "application/json");
  const body = render(config.body, fields, headers.get("Content-Type") ?? "");
  const { status, retryAfterS } = await shortReply(config.url, {
    method: config.method,
    headers: headers.toJSON(),
    body,
    signal,
  });
  if (status >= 200 && status < 300) return;
  const answer: Phrase = (say) => say.answeredWith(`HTTP ${status}`);
  throw NEVER_ACCEPTED.includes(status) ? new Rejected(answer) : new Refused(answer, retryAfterS);
}

/** Each field is escaped for the body's type, so that an alarm's text stays text. */
function render(template: OfType<"webhook">["body"], fields: Fields, contentType: string): string {
  if (template === undefined) return jsonOf(fields);
  const fill = (text: string, escaped: (value: string) => string) =>
    text.replace(PLACEHOLDER, (_, name: string) => escaped(String(fields[name] ?? "").toWellFormed()));
  if (isRecord(template))
    return jsonOf(template, (_, value) => (typeof value === "string" ? fill(value, String) : value));
  if (/json/i.test(contentType)) return fill(template, (value) => jsonOf(value).slice(1, -1));
  if (/urlencoded/i.test(contentType)) return fill(template, (value) => encodeURIComponent(printable(value)));
  const escaped = /xml|html/i.test(contentType) ? Bun.escapeHTML : String;
  return fill(template, (value) => escaped(printable(value)));
}

export type ServiceConfig = Exclude<SenderConfig, { type: "webhook" }>;

type WebService = Exclude<ServiceConfig, { type: "email" }>;

export const WECOM_BYTES = 2048;
const NTFY_BYTES = 4096;
const TELEGRAM_CHARS = 4096;
const SLACK_CHARS = 4000;
const NTFY_PRIORITY: Record<string, number> = { low: 2, medium: 3, high: 4, critical: 5 };
const NTFY_DAY_USED_UP = 42908;
/** ntfy.sh bans an address that goes on after a 429, and doesn't say how long to wait. */
const NTFY_PAUSE_S = 30;

/** A Telegram group that becomes a supergroup gets a new id, and takes nothing more under the old one. */
export class ChatMoved extends PhrasedError {
  constructor(readonly chatId: string) {
    super((say) => say.chatMoved(chatId));
  }
}

/** What the service counts messages by. Notifiers that have the same share its limits. It may be a secret. */
export function accountOf(config: ServiceConfig): string {
  if (config.type === "ntfy") return `ntfy ${new URL(config.url).origin}`;
  if (config.type === "telegram") return `telegram ${config.token} ${config.chat_id}`;
  return `${config.type} ${config.url}`;
}

/** Whether the text goes uncut. */
export function fitsNtfy(text: string): boolean {
  return Buffer.byteLength(text) < NTFY_BYTES;
}

/** A burst and a minute's refill together stay within the service's limit for a minute. */
export function rateOf(config: ServiceConfig): { burst: number; perSecond: number } {
  switch (config.type) {
    case "ntfy":
      return { burst: 50, perSecond: 1 / 5 };
    case "telegram":
      return { burst: 1, perSecond: /^\d+$/.test(config.chat_id) ? 1 : 19 / 60 };
    case "slack":
      return { burst: 1, perSecond: 1 };
    case "email":
      return { burst: 20, perSecond: 10 / 60 };
    case "wecom":
      return { burst: 5, perSecond: 15 / 60 };
  }
}

/** Cut between characters, to so many bytes of UTF-8. */
export function clipBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(maxBytes - Buffer.byteLength("…")));
  return `${text.slice(0, read)}…`;
}

/** WeCom reads `<a href>` and `<@user>` even in plain text. */
export function wecomText(text: string, maxBytes: number): string {
  return clipBytes(printable(text).replace(/<(?=\S)/g, "＜"), maxBytes);
}

export interface Note {
  site: string | undefined;
  text: string;
  /** Left out for good news. */
  severity: string | undefined;
  /** A report's page. */
  file?: string;
}

/** The body is always well-formed, so a refusal is one of the config, and the note is kept until that is mended. */
export async function send(config: WebService, note: Note, nowMs: number, signal: AbortSignal): Promise<void> {
  const { url, body, headers } = requestFor(config, { ...note, text: note.text.toWellFormed() });
  const { status, text, retryAfterS } = await shortReply(url, {
    method: "POST",
    body: JSON.stringify(body),
    signal,
    headers: { "Content-Type": "application/json", ...headers },
  });
  const parsed = parseJson(text);
  const { code, errcode, errmsg, description, error, parameters } = isRecord(parsed) ? parsed : {};
  if (status >= 200 && status < 300 && (config.type !== "wecom" || errcode === 0)) return;
  const { retry_after, migrate_to_chat_id } = isRecord(parameters) ? parameters : {};
  if (config.type === "telegram" && Number.isSafeInteger(migrate_to_chat_id))
    throw new ChatMoved(String(migrate_to_chat_id));
  // A server's error often repeats the path, which is the secret.
  const { pathname, searchParams } = new URL(url);
  const why = clip(redactor([pathname, ...searchParams.values()])(String(errmsg ?? description ?? error ?? text)), 120);
  let waitS = Number(retry_after) || retryAfterS;
  if (config.type === "ntfy" && status === 429)
    waitS ||= code === NTFY_DAY_USED_UP ? untilNextDayMs(nowMs) / 1000 : NTFY_PAUSE_S;
  const answer = String(errcode ?? `HTTP ${status}`);
  throw new Refused((say) => say.answeredWith(answer, why), waitS);
}

function requestFor(
  config: WebService,
  { site, text, severity }: Note,
): { url: string; body: object; headers?: object } {
  const whole = site ? `${site}: ${text}` : text;
  switch (config.type) {
    case "ntfy": {
      const topic = new URL(config.url).pathname.split("/").at(-1);
      const body = {
        topic,
        title: site,
        message: clipBytes(text, NTFY_BYTES - 1),
        priority: NTFY_PRIORITY[severity ?? ""] ?? 3,
      };
      return {
        url: new URL(".", config.url).href + new URL(config.url).search,
        body,
        headers: config.token ? { Authorization: `Bearer ${config.token}` } : {},
      };
    }
    case "telegram":
      return {
        url: `${config.url.replace(/\/$/, "")}/bot${config.token}/sendMessage`,
        body: {
          chat_id: config.chat_id,
          text: clip(whole, TELEGRAM_CHARS).toWellFormed(),
          link_preview_options: { is_disabled: true },
        },
      };
    case "slack": {
      const escaped = whole.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
      const cut = clip(escaped, SLACK_CHARS).replace(/&\w*…$/, "…");
      return { url: config.url, body: { text: cut.toWellFormed(), mrkdwn: false, unfurl_links: false } };
    }
    case "wecom":
      return { url: config.url, body: { msgtype: "text", text: { content: wecomText(whole, WECOM_BYTES) } } };
  }
}
