import type { Commands } from "../../base/command.ts";
import { type Envelope, Failure, failed } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import type { Call, Caller, Progress } from "../../base/operation.ts";
import { RateLimit } from "../../base/rate.ts";
import type { Services } from "../../base/services.ts";
import { inSlices } from "../../base/slices.ts";
import { clip, isRecord, parseJson } from "../../base/text.ts";
import { atMost, onAbort } from "../../base/waiting.ts";
import type { Outbox } from "../../outbox/outbox.ts";
import type { Saved } from "../../store/saved.ts";
import { runSlash } from "../console/slash.ts";
import { MAX_LINE_CHARS } from "../console/terminal.ts";
import type { SiteState } from "../mqtt/state.ts";
import { localSession, resultOf, type Service } from "../session.ts";
import { metricsOf } from "./metrics.ts";
import { openApiOf } from "./openapi.ts";
import { answer, json, reply } from "./replies.ts";
import { bodyOf } from "./requests.ts";
import { eventFrames, progressFrames, streamOf } from "./streams.ts";
import { holderOf, keyOf } from "./tokens.ts";

const RATE = { perSecond: 50, burst: 200 };
const STRANGERS_RATE = { perSecond: 5, burst: 50 };
/** For each token, and for all together. */
const MAX_OPEN = { commands: [32, 128], streams: [8, 32] } as const;
const STOP_BODY_WAIT_MS = 200;

export interface HttpParts {
  service: Service;
  site: SiteState;
  outbox: Outbox;
  saved: Saved;
  /** For work that goes over every point: it waits its turn, and for memory. */
  overAllPoints<Result>(job: () => Promise<Result>, signal: AbortSignal): Promise<Result>;
}

/** The routes that need a token. */
export class Api {
  /** By a token's key. */
  private readonly rates = new Map<string, RateLimit>();
  private readonly strangers: RateLimit;
  /** The key of each that is open. */
  private readonly open = { commands: new Set<{ key: string }>(), streams: new Set<{ key: string }>() };

  constructor(
    private readonly parts: HttpParts,
    private readonly closing: AbortSignal,
    private readonly services: Services,
  ) {
    this.strangers = new RateLimit(STRANGERS_RATE, services.clock);
  }

  /** Throws a `Failure` to refuse. `waits` is called once the request is in whole, and may take as long as its command. */
  async handle(request: Request, { pathname, searchParams }: URL, waits: () => void): Promise<Response> {
    const { say } = this.services;
    const key = keyOf(/^Bearer +(\S+)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "");
    const caller = this.holder(key);
    const route = `${request.method} ${pathname}`;
    if (route === "POST /api/estop") return await this.stop(request, caller);
    if (!this.rateOf(key).take()) throw new Failure("busy", say.tokenRate(RATE.perSecond));
    const session = localSession(this.parts.service, caller);
    if (route === "GET /api/stream" || route === "GET /api/events")
      return this.follow(request, key, /^(?:1|true|)$/.test(searchParams.get("points") ?? "no"));
    if (route === "GET /openapi.json" || route === "GET /api/openapi.json")
      return json(openApiOf(await resultOf(session.call("commands", {}))));
    if (route === "GET /metrics") {
      const write = async () => inSlices(metricsOf(await resultOf(session.call("status", {})), this.parts.site.plant));
      return reply(await this.parts.overAllPoints(write, request.signal), "text/plain; version=0.0.4");
    }
    const [, kind, name = ""] = /^\/(api|hooks)\/([^/]+)$/.exec(pathname) ?? [];
    if (!kind) throw new Failure("not_found", say.noRoute(clip(pathname, 80)));
    if (request.method !== "POST") {
      const response = json({ ok: false, error: { code: "usage", message: say.needsPost } }, 405);
      response.headers.set("Allow", "POST");
      return response;
    }
    return await this.command(request, key, kind === "hooks" ? { webhook: decoded(name) } : name, waits);
  }

  private async command(request: Request, key: string, asked: string | { webhook: string }, waits: () => void) {
    const { say } = this.services;
    const leave = this.enter("commands", key);
    const name = typeof asked === "string" ? asked : "tasks-trigger";
    const given = await bodyOf(request, say)
      .then((body) => (typeof asked === "string" ? argumentsIn(body, say) : { ...asked, payload: body }))
      // It may have been revoked while the body came.
      .then((fields) => ({ fields, caller: this.holder(key) }))
      .catch((error) => {
        leave();
        throw error;
      });
    const gone = new AbortController();
    onAbort(request.signal, () => gone.abort(new Failure("cancelled", say.cancelled)));
    const call = (progress?: (progress: Progress) => void): Promise<Envelope> =>
      this.dispatch(name, given.fields, { caller: given.caller, signal: gone.signal, progress }).finally(leave);
    if (request.headers.get("accept") === "text/event-stream") return streamOf(progressFrames(call, this.services));
    waits();
    const envelope = await call();
    if (!envelope.ok) return answer(envelope);
    if (typeof asked !== "string") return json(envelope, 202);
    const commands: Commands = this.parts.service.definitions;
    return answer(envelope, commands[name]?.standing?.(envelope.result, commands));
  }

  /** `slash` is no command: it takes a line as the console does, and gives what that prints. Never throws. */
  private async dispatch(name: string, fields: object, call: Call): Promise<Envelope> {
    const { service } = this.parts;
    const { say } = this.services;
    if (name !== "slash") return await service.dispatch(name, fields, call);
    const line = "line" in fields ? fields.line : undefined;
    if (typeof line !== "string" || !line.startsWith("/"))
      return failed(new Failure("invalid_arguments", say.invalidArguments(name, "line must begin with a slash")));
    if (line.length > MAX_LINE_CHARS) return failed(new Failure("too_large", say.tooLong(MAX_LINE_CHARS)));
    const options = { commands: service.definitions, say, signal: call.signal };
    return await runSlash(line, localSession(service, call.caller), options).then(
      (result) => ({ ok: true, result }),
      failed,
    );
  }

  /** No rate, full queue or broken body keeps it from acting. */
  private async stop(request: Request, caller: Caller): Promise<Response> {
    const { clock, say } = this.services;
    const reading = bodyOf(request, say).then((body) => argumentsIn(body, say));
    const given = await atMost(clock, STOP_BODY_WAIT_MS, reading);
    return answer(await localSession(this.parts.service, caller).call("estop", given ?? {}));
  }

  private follow(request: Request, key: string, hasPoints: boolean): Response {
    const { outbox, site, saved } = this.parts;
    onAbort(request.signal, this.enter("streams", key));
    const last = request.headers.get("last-event-id") ?? "";
    const after = Math.min(/^\d+$/.test(last) ? Number(last) : Infinity, outbox.lastSeq);
    const isOpen = () => !request.signal.aborted && !this.closing.aborted && holderOf(key, saved) !== undefined;
    return streamOf(
      eventFrames(
        { outbox, plant: hasPoints ? site.plant : undefined, after, reader: this.holder(key), isOpen },
        this.services,
      ),
    );
  }

  private holder(key: string): Caller {
    const caller = holderOf(key, this.parts.saved);
    if (caller) return caller;
    if (!this.strangers.take()) throw new Failure("busy", this.services.say.tooManyStrangers);
    throw new Failure("unauthorized", this.services.say.needsToken);
  }

  private rateOf(key: string): RateLimit {
    if (!this.rates.has(key))
      for (const old of this.rates.keys()) if (!holderOf(old, this.parts.saved)) this.rates.delete(old);
    return this.rates.getOrInsertComputed(key, () => new RateLimit(RATE, this.services.clock));
  }

  /** Takes a place, and gives the function that frees it. */
  private enter(kind: keyof typeof MAX_OPEN, key: string): () => void {
    const [open, [each, all]] = [this.open[kind], MAX_OPEN[kind]];
    const isLive = (one: { key: string }) => holderOf(one.key, this.parts.saved) !== undefined;
    for (const one of open) if (!isLive(one)) open.delete(one);
    if (open.size >= all || [...open].filter((one) => one.key === key).length >= each)
      throw new Failure("busy", this.services.say.tooManyOpen(kind, each, all));
    const place = { key };
    open.add(place);
    return () => void open.delete(place);
  }
}

function argumentsIn(body: string, say: Messages): object {
  const given = body.trim() === "" ? {} : parseJson(body);
  if (isRecord(given)) return given;
  throw new Failure("invalid_arguments", say.bodyNotObject);
}

function decoded(name: string): string {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
