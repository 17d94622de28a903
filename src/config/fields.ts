import * as z from "zod";
import { DAY_MS, HOUR_MS, wallTimeOf } from "../base/calendar.ts";
import type { Clock } from "../base/clock.ts";

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: HOUR_MS, d: DAY_MS };

export function toMs(given: unknown): number {
  const match = /^(\d+(?:\.\d+)?) ?(ms|s|m|h|d)?$/.exec(typeof given === "object" ? "" : String(given));
  return Number(match?.[1]) * (UNIT_MS[match?.[2] ?? "s"] ?? Number.NaN);
}

/** `250ms`, `5s`, `10m`, `2h`, `7d` or bare seconds, as milliseconds. */
export function duration(least: string, most: string) {
  const error = `must be a duration from ${least} to ${most}, such as 250ms, 5s or 10m (a bare number is seconds)`;
  return z
    .custom<string | number>((given) => toMs(given) >= toMs(least) && toMs(given) <= toMs(most), { error })
    .transform(toMs);
}

/** A duration, or the name of a point that holds one. */
export function delay(least: string, most: string) {
  const error = `must be a duration from ${least} to ${most}, such as 250ms, 5s or 10m (a bare number is seconds), or a point`;
  const isName = (given: unknown): given is string => typeof given === "string" && /^[\p{L}_]/u.test(given);
  return z
    .custom<string | number>((given) => isName(given) || (toMs(given) >= toMs(least) && toMs(given) <= toMs(most)), {
      error,
    })
    .transform((given) => (isName(given) ? given : toMs(given)));
}

/** In a file, what YAML has taken for a number or a boolean, such as `label: 012`, comes as it was typed. */
export function text(maxChars = 200) {
  return z.string().min(1).max(maxChars);
}

/**
 * Marks a key whose value is a secret, or a block that may have one anywhere in it. No error quotes from a block that
 * has such a key, and a backup leaves the value out. `writeOnly` is JSON Schema's word for it.
 */
export function secret<Schema extends z.ZodType>(schema: Schema): Schema {
  return schema.meta({ writeOnly: true });
}

/** Whether a key of the block is marked `secret`. */
export function hasSecret(schema: z.core.$ZodType): boolean {
  if (z.globalRegistry.get(schema)?.writeOnly) return true;
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return hasSecret(schema.unwrap());
  if (schema instanceof z.ZodUnion) return schema.options.some(hasSecret);
  return schema instanceof z.ZodObject && Object.values(schema.shape).some(hasSecret);
}

/** A block of settings that may be left out, or left empty. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((given) => given ?? {}, z.strictObject(shape));
}

/** A block of named things, each of which its owner parses. */
export const namedBlocks = z.preprocess((given) => given ?? {}, z.record(z.string(), z.unknown()));

export const scalar = z.union([z.number(), z.string().max(200), z.boolean()], {
  error: ({ input }) => (input === undefined ? "is missing" : "must be a number, a word, true or false"),
});

export const expression = text(1000);

/** A number, or an expression that gives one. */
export const quantity = z.union([z.number(), expression], {
  error: ({ input }) => (input === undefined ? "is missing" : "must be a number, or a point or an expression"),
});

/** One that the calendar has. `Date` would take the 30th of February for a day in March. */
function beginsWithDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d/.test(text) && new Date(text.slice(0, 10)).toJSON()?.startsWith(text.slice(0, 10));
}

/** What a `moment` is read against. */
export interface SiteTime {
  clock: Clock;
  timezone: string | undefined;
}

/** A duration before now, or a time in ISO 8601, which is the site's unless it has an offset. */
export const moment = z.union([z.string(), z.number()]).transform((given, context) => {
  const agoMs = toMs(given);
  const text = String(given)
    .trim()
    .replace(/^.{10}$/, "$&T00:00");
  const hasOffset = /:\d\d(?:\.\d+)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$/i.test(text);
  const wallMs = beginsWithDate(text) ? Date.parse(hasOffset ? text : `${text}Z`) : Number.NaN;
  if (Number.isNaN(agoMs) && Number.isNaN(wallMs))
    context.addIssue("must be a duration such as 24h, or a time such as 2026-03-01T14:00");
  return ({ clock, timezone }: SiteTime) => {
    if (Number.isNaN(wallMs)) return Math.max(0, clock.now() - agoMs);
    return hasOffset ? wallMs : wallTimeOf(wallMs, timezone);
  };
});

export const timeZone = text().refine((given) => {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: given }));
  } catch {
    return false;
  }
}, "must be a time zone's name, such as Europe/Berlin");

export const httpAddress = z
  .string()
  .refine((given) => /^https?:$/.test(URL.parse(given)?.protocol ?? ""), "must be an http:// or https:// address");

const LISTEN = /^(?:(?<hostname>[\w.-]+):|\[(?<v6>[\da-f:.]+)\]:|:)?(?<port>\d{1,5})$/i;

/** A port alone is on loopback. */
export const listenAddress = text()
  .refine((given) => Number(LISTEN.exec(given)?.groups?.port) <= 65_535, "must be such as 127.0.0.1:8080")
  .transform((given) => {
    const { v6, hostname = v6 ?? "127.0.0.1", port } = LISTEN.exec(given)?.groups ?? {};
    return { hostname, port: Number(port) };
  });
