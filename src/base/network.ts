export function isLoopback(url: string): boolean {
  return /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(url).hostname);
}

/** A URL's host as a socket takes it: an IPv6 address loses its brackets. */
export function bareHost(hostname: string): string {
  return hostname.replace(/^\[|\]$/g, "");
}

/** `HTTP_PROXY` must not carry off the box what is meant for the box itself. */
export function directIfLocal(url: string): object {
  return isLoopback(url) ? { proxy: false } : {};
}

const MAX_REPLY_BYTES = 16 * 1024;

/** A request whose reply is short: the rest isn't read. A redirect isn't followed, so it goes only where the config says. */
export async function shortReply(
  address: string,
  request: Omit<RequestInit, "headers"> & { headers?: Record<string, string> },
): Promise<{ status: number; text: string; retryAfterS: number }> {
  const url = new URL(address);
  const headers = new Headers(request.headers);
  if (url.username) {
    const pair = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set("Authorization", `Basic ${Buffer.from(pair).toString("base64")}`);
    url.username = url.password = "";
  }
  const response = await fetch(url.href, { ...request, headers, redirect: "manual", ...directIfLocal(url.href) });
  let bytes = Buffer.alloc(0);
  for await (const chunk of response.body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length >= MAX_REPLY_BYTES) break;
  }
  return { status: response.status, text: bytes.toString(), retryAfterS: Number(response.headers.get("retry-after")) };
}
