import * as z from "zod";
import { isClockSet } from "../../base/calendar.ts";
import { Failure } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import { type Caller, hasRole, ROLES, ROLLOUTS, type Role } from "../../base/operation.ts";
import { isRecord, oneLine, parseJson } from "../../base/text.ts";
import { MAX_PAYLOAD_BYTES } from "../../links/mqtt/stream.ts";
import { parseArguments } from "../../safety/admission.ts";

const id = z.union([z.string().min(1).max(200), z.number()], {
  error: "must be a text of at most 200 characters, or a number",
});
export type Id = z.output<typeof id>;

/** What a box says of whoever it sends a command for. All of it can only take rights away. */
const peer = z.object({
  role: z.enum(ROLES),
  via: z.array(z.string().max(200)).max(8).optional(),
  rollout: z.enum(ROLLOUTS).optional(),
});
export type Peer = z.output<typeof peer>;

const who = z.string().max(200).transform(oneLine);
const wrapping = z.looseObject({
  id: id.optional(),
  expires: z.iso
    .datetime({ offset: true, error: "must be a time with its zone, such as 2027-03-01T14:00:00Z" })
    .optional(),
  who: who.optional(),
  peer: peer.optional(),
});

export interface Request {
  given: Record<string, unknown>;
  caller: Caller;
  expiresMs?: number;
}

function textOf(payload: Buffer): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(payload);
  } catch {
    return undefined;
  }
}

/** The payload as JSON, and its id. The id is looked for even in what can't be parsed, so that the refusal finds its sender. */
export function open(payload: Buffer): { body: unknown; id: Id | undefined } {
  const body = payload.length > MAX_PAYLOAD_BYTES ? undefined : parseJson(textOf(payload) ?? "");
  if (isRecord(body)) return { body, id: id.safeParse(body.id).data };
  const [, found = ""] = /"id"\s*:\s*("[^"\\]*"|-?\d+)/.exec(payload.toString("utf8", 0, 1024)) ?? [];
  return { body, id: id.safeParse(parseJson(found)).data };
}

function callerOf(role: Role, name: string | undefined, from: Peer | undefined): Caller {
  const caller = { who: name || "mqtt", channel: "mqtt", role };
  return from ? { ...caller, ...from, role: hasRole(caller, from.role) ? from.role : role } : caller;
}

/** Throws the refusal. */
export function readRequest(command: string, body: unknown, role: Role, say: Messages): Request {
  if (!isRecord(body)) throw new Failure("invalid_arguments", say.notAnObject);
  const {
    id: _id,
    expires,
    who: name,
    peer: from,
    ...given
  } = parseArguments({ name: command, input: wrapping }, body, say);
  return {
    given,
    caller: callerOf(role, name, from),
    expiresMs: expires === undefined ? undefined : Date.parse(expires),
  };
}

/** Whatever is wrong with it, it is a stop. */
export function readStop(body: unknown, role: Role): Request {
  const fields = isRecord(body) ? body : {};
  return {
    given: { reason: fields.reason },
    caller: callerOf(role, who.safeParse(fields.who).data, peer.safeParse(fields.peer).data),
  };
}

/** The body of a `write` for the bare value of `points/NAME/set`. */
export function bareWrite(point: string, payload: Buffer): unknown {
  const text = payload.length > MAX_PAYLOAD_BYTES ? undefined : textOf(payload)?.trim();
  // A number stays text, which keeps all the digits of a 64-bit one.
  return { point, value: text?.startsWith('"') ? (parseJson(text) ?? text) : text };
}

export function checkExpiry({ expiresMs }: Request, nowMs: number, say: Messages): void {
  if (expiresMs === undefined) return;
  if (!isClockSet(nowMs)) throw new Failure("expired", say.expiryUnknown);
  if (nowMs >= expiresMs) throw new Failure("expired", say.commandExpired(Math.ceil((nowMs - expiresMs) / 1000)));
}
