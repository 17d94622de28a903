import type { ExitState } from "../../base/command.ts";
import { type Envelope, ERROR_STATUS, type ErrorBody, type ErrorCode } from "../../base/errors.ts";
import { inSlices, jsonSliced } from "../../base/slices.ts";
import { jsonOf } from "../../base/text.ts";

/** Any other refusal is 409, and any other failure 502. */
const STATUSES: [number, ErrorCode[]][] = [
  [400, ["usage", "invalid_arguments", "invalid_config"]],
  [401, ["unauthorized"]],
  [403, ["forbidden"]],
  [404, ["unknown_command", "unknown_point", "not_found"]],
  [413, ["too_large"]],
  [422, ["invalid_value", "out_of_range", "read_only"]],
  [429, ["busy", "low_memory"]],
  [500, ["internal", "store_failed", "audit_broken"]],
  [503, ["device_unavailable", "broker_unavailable", "peer_unavailable", "model_unavailable"]],
  [504, ["timeout", "unknown"]],
];

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

export function reply(body: ConstructorParameters<typeof Response>[0], type: string, status = 200): Response {
  const headers = {
    "Content-Type": `${type}; charset=utf-8`,
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
    ...(status === 401 && { "WWW-Authenticate": "Bearer" }),
    ...(status === 429 && { "Retry-After": "1" }),
  };
  return new Response(body, { status, headers });
}

export function json(body: unknown, status = 200): Response {
  return reply(jsonOf(body), "application/json", status);
}

export async function answer(envelope: Envelope, standing: ExitState = "done"): Promise<Response> {
  if (!envelope.ok) return refused(envelope.error);
  const status = { done: 200, waits: 202, failed: 502 }[standing];
  return reply(await inSlices(jsonSliced(envelope)), "application/json", status);
}

export function refused(error: ErrorBody): Response {
  const { code } = error;
  const usual = ERROR_STATUS[code] === "refused" ? 409 : 502;
  return json({ ok: false, error }, STATUSES.find(([, codes]) => codes.includes(code))?.[0] ?? usual);
}
