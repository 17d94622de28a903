// The page's only way to the box. Addresses are relative, so it works under a proxy's prefix too.
import type { Envelope } from "../base/errors.ts";
import type { Progress } from "../base/operation.ts";
import type { Printed } from "../channels/console/slash.ts";
import type { Results } from "../channels/session.ts";
import { signOut, token } from "./token.ts";
import { t } from "./words.ts";

const STOP_QUEUE_MS = 200;

let others = new AbortController();

/** A browser has only six connections to a host, so a stop that isn't answered at once ends the page's other requests. */
function send(path: string, init: RequestInit, accept: string): Promise<Response> {
  const headers = { Authorization: `Bearer ${token()}`, Accept: accept };
  if (path !== "api/estop")
    return fetch(path, {
      ...init,
      headers,
      signal: AbortSignal.any([others.signal, ...(init.signal ? [init.signal] : [])]),
    });
  const makingRoom = setTimeout(() => {
    others.abort();
    others = new AbortController();
  }, STOP_QUEUE_MS);
  return fetch(path, { ...init, headers, priority: "high" }).finally(() => clearTimeout(makingRoom));
}

export async function request(path: string, init: RequestInit = {}, accept = "application/json"): Promise<Response> {
  const response = await send(path, init, accept);
  if (response.status === 401) signOut(t("This token has been revoked."));
  return response;
}

/** Yields each server-sent event's name and data. */
export async function* framesOf(response: Response): AsyncGenerator<[name: string, data: string]> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const frames = (rest + chunk.value).split("\n\n");
    rest = frames.pop() ?? "";
    for (const frame of frames) {
      const field = (name: string) =>
        frame
          .split("\n")
          .find((line) => line.startsWith(`${name}: `))
          ?.slice(name.length + 2);
      const data = field("data");
      if (data !== undefined) yield [field("event") ?? "", data];
    }
  }
}

type Replies = Results & { slash: Printed };

interface Options {
  signal?: AbortSignal;
  progress?(progress: Progress): void;
}

/** Never throws, and never sends a command twice. */
export async function call<Name extends keyof Replies>(
  command: Name,
  given: object = {},
  { signal, progress }: Options = {},
): Promise<Envelope<Replies[Name]>> {
  try {
    const init = { method: "POST", body: JSON.stringify(given), signal };
    const response = await request(`api/${command}`, init, progress && "text/event-stream");
    if (!progress || !response.ok) return await response.json();
    for await (const [name, data] of framesOf(response)) {
      if (name === "result") return JSON.parse(data);
      progress(JSON.parse(data));
    }
  } catch {}
  return {
    ok: false,
    error: { code: "unknown", message: t("The box didn't answer, so it isn't known whether this was done.") },
  };
}
