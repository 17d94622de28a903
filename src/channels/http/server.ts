import { readFile } from "node:fs/promises";
import { errorBody, Failure, messageOf } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { atMost, backoffMs, sleep } from "../../base/waiting.ts";
import { Api, type HttpParts } from "./api.ts";
import type { HttpConfig } from "./config.ts";
import type { PagePath } from "./page.ts";
import { json, refused } from "./replies.ts";
import { checkPlace, MAX_BODY_BYTES } from "./requests.ts";

const IDLE_TIMEOUT_S = 30;
const PAGE_PATHS: readonly PagePath[] = ["/", "/app.js", "/style.css", "/icon.svg"];

/** Answers a request that proves itself by other means than a token, if it is one of its own. */
export type Callback = (request: Request, url: URL) => Promise<Response> | undefined;

/** The page and the API. A port or a certificate that can't be had is tried again, and stops nothing else. */
export class HttpChannel {
  problem: string | undefined;
  /** Resolves after the first try to listen. */
  readonly tried: Promise<unknown>;
  private server: Bun.Server<undefined> | undefined;
  private readonly closing = new AbortController();
  private readonly api: Api;

  constructor(
    private readonly config: HttpConfig,
    private readonly parts: HttpParts & { callback: Callback },
    private readonly services: Services,
  ) {
    this.api = new Api(parts, this.closing.signal, services);
    this.tried = this.listen();
    this.retryListening().catch(() => {});
  }

  get url(): string | null {
    return this.server?.url.origin ?? null;
  }

  /** Requests that are under way have the grace to be answered. */
  async close(graceMs: number): Promise<void> {
    this.closing.abort();
    await atMost(this.services.clock, graceMs, Promise.resolve(this.server?.stop()));
    await this.server?.stop(true);
  }

  private async retryListening(): Promise<void> {
    await this.tried;
    for (let failures = 1; !this.server; failures++) {
      await sleep(this.services.clock, backoffMs(failures), this.closing.signal);
      await this.listen();
    }
  }

  private async listen(): Promise<void> {
    const { hostname, port, tls } = this.config;
    const { log, say } = this.services;
    try {
      const [cert, key] = tls ? await Promise.all([readFile(tls.cert), readFile(tls.key)]) : [];
      if (this.closing.signal.aborted) return;
      this.server = Bun.serve({
        hostname,
        port,
        tls: tls && { cert, key },
        development: false,
        reusePort: false,
        idleTimeout: IDLE_TIMEOUT_S,
        maxRequestBodySize: 64 * MAX_BODY_BYTES,
        fetch: (request, server) =>
          this.handle(request, () => server.timeout(request, 0)).catch((error) => this.refuse(error)),
        error: (error) => this.refuse(error),
      });
      this.problem = undefined;
      log.info("http.listening", { url: this.url });
    } catch (error) {
      const problem = say.cannotListen(`${hostname}:${port}`, messageOf(error));
      if (problem !== this.problem) log.warn("http.unavailable", { error: messageOf(error) });
      this.problem = problem;
    }
  }

  private async handle(request: Request, waits: () => void): Promise<Response> {
    checkPlace(request, this.config.hosts, this.services.say);
    const url = new URL(request.url);
    const isGet = request.method === "GET" || request.method === "HEAD";
    if (isGet && url.pathname === "/healthz") return json({ ok: true, result: "alive" });
    const page = PAGE_PATHS.find((path) => path === url.pathname);
    if (isGet && page) return (await import("./page.ts")).pageFile(page);
    return await (this.parts.callback(request, url) ?? this.api.handle(request, url, waits));
  }

  private refuse(error: unknown): Response {
    if (error instanceof Failure) return refused(errorBody(error));
    this.services.log.warn("http.failed", { error: messageOf(error) });
    return refused({ code: "internal", message: this.services.say.requestFailed });
  }
}
