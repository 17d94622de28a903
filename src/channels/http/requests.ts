// What is checked of every request, before a command sees it.
import { isIP } from "node:net";
import { hostname } from "node:os";
import { Failure } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import { bareHost } from "../../base/network.ts";
import { clip } from "../../base/text.ts";

export const MAX_BODY_BYTES = 256 * 1024;

/** A name that isn't the box's may be another site's, pointed here to get round the browser's same-origin rule. */
export function checkPlace({ headers }: Request, hosts: readonly string[], say: Messages): void {
  const host = URL.parse(`http://${headers.get("host") ?? ""}`);
  const own = hostname().toLowerCase();
  const name = host?.hostname ?? "";
  if (!isIP(bareHost(name)) && !["localhost", own, `${own}.local`, ...hosts].includes(name))
    throw new Failure("forbidden", say.foreignHost(clip(name, 80)));
  const origin = headers.get("origin");
  const from = URL.parse(origin ?? "");
  if (origin !== null && from?.host !== host?.host && !hosts.includes(from?.hostname ?? ""))
    throw new Failure("forbidden", say.foreignPage);
}

export async function bodyOf(request: Request, say: Messages, maxBytes = MAX_BODY_BYTES): Promise<string> {
  const tooLarge = () => new Failure("too_large", say.bodyTooLarge(maxBytes));
  if (Number(request.headers.get("content-length")) > maxBytes) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch {
    throw new Failure("invalid_arguments", say.bodyNotUtf8);
  }
}
