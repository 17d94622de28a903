// Sends the history to InfluxDB. It keeps only a cursor: a step that is sent twice overwrites itself there.
import { hostname } from "node:os";
import * as z from "zod";
import { isoTime } from "../base/clock.ts";
import { messageOf } from "../base/errors.ts";
import { shortReply } from "../base/network.ts";
import type { Services } from "../base/services.ts";
import { flatMapSliced, inSlices } from "../base/slices.ts";
import { clip, oneLine } from "../base/text.ts";
import { backoffMs, Deadline, sleep } from "../base/waiting.ts";
import type { NamedRollup } from "../plant/history/archive.ts";
import type { History } from "../plant/history/history.ts";
import type { Saved } from "../store/saved.ts";
import type { ExportConfig } from "./export-config.ts";

export const EXPORT_PREFIX = "export:";

const ROWS_AT_ONCE = 2000;
/** After a step's end, so that its rows have been handed to the disk. */
const LAG_MS = 1000;
/** InfluxDB has dropped some lines, such as those past its retention, and would drop them again. */
const PARTLY_DROPPED = /partial write|beyond retention|outside retention/i;

/** The last row that was sent. `to` tells one database from another, and holds no secret. */
const savedCursor = z.object({ to: z.string(), timeS: z.number(), id: z.number() });

/** Throws unless InfluxDB has taken the lines. Gives its words if it dropped some for good. */
export async function postLines(config: ExportConfig, lines: string, signal: AbortSignal): Promise<string | undefined> {
  const { database, bucket = "", org, token } = config;
  const url = new URL(config.url);
  url.pathname = url.pathname.replace(/\/?$/, database === undefined ? "/api/v2/write" : "/write");
  const query = database === undefined ? { bucket, ...(org && { org }) } : { db: database };
  for (const [key, value] of Object.entries({ ...query, precision: "s" })) url.searchParams.set(key, value);
  const headers = { "Content-Type": "text/plain; charset=utf-8", ...(token && { Authorization: `Token ${token}` }) };
  const { status, text } = await shortReply(url.href, { method: "POST", headers, body: lines, signal });
  const words = `HTTP ${status} ${clip(oneLine(text.trim()), 200)}`;
  // A 200 comes from something else, such as a proxy's login page.
  if (status === 204) return undefined;
  if ((status === 400 || status === 422) && PARTLY_DROPPED.test(text)) return words;
  throw new Error(words);
}

/** The line protocol can't carry a line break, nor a backslash in every place. */
function tag(text: string): string {
  return oneLine(text).replaceAll("\\", "/").replace(/[ ,=]/g, "\\$&");
}

export class InfluxExport {
  problem: string | undefined;
  private cursor: z.output<typeof savedCursor>;
  private readonly stopping = new AbortController();

  constructor(
    readonly config: ExportConfig,
    readonly site: string | undefined,
    private readonly parts: { history: History; saved: Saved },
    private readonly services: Services,
  ) {
    const { origin, pathname } = new URL(config.url);
    const to = JSON.stringify([origin, pathname, config.database, config.org, config.bucket]);
    const kept = parts.saved.get(EXPORT_PREFIX + config.name, savedCursor);
    this.cursor = kept?.to === to ? kept : { to, timeS: 0, id: 0 };
    this.run().catch(() => {});
  }

  get status(): { name: string; sent_until: string | null } {
    const { timeS } = this.cursor;
    return { name: this.config.name, sent_until: timeS > 0 ? isoTime(timeS * 1000 + this.parts.history.stepMs) : null };
  }

  stop(): void {
    this.stopping.abort();
  }

  private async run(): Promise<void> {
    const { clock, say, redact } = this.services;
    const { signal } = this.stopping;
    for (let failures = 0; !signal.aborted; ) {
      try {
        const hasMore = await this.sendSome();
        const { stepMs } = this.parts.history;
        failures = 0;
        await sleep(clock, hasMore ? 0 : stepMs - ((clock.now() - LAG_MS) % stepMs) + 1, signal);
      } catch (error) {
        this.problem = redact(say.exportFailed(this.config.name, messageOf(error)));
        await sleep(clock, backoffMs(++failures), signal);
      }
    }
  }

  /** Only steps that have ended. Gives whether more may wait. */
  private async sendSome(): Promise<boolean> {
    const { history, saved } = this.parts;
    const { clock, say, log } = this.services;
    const { name, timeout } = this.config;
    const openS = (Math.floor((clock.now() - LAG_MS) / history.stepMs) * history.stepMs) / 1000;
    // After the clock was set back, the steps from here on are written anew.
    if (this.cursor.timeS >= openS) this.cursor = { ...this.cursor, timeS: openS, id: 0 };
    const rows = await history.stepsAfter(this.cursor, openS, ROWS_AT_ONCE);
    const last = rows.at(-1);
    if (!last) return false;
    const site = tag(this.site ?? hostname());
    const lineOf = ({ point, min, mean, max, timeS }: NamedRollup) =>
      `hermes,point=${tag(point)},site=${site} mean=${mean},min=${min},max=${max} ${timeS}\n`;
    const lines = await inSlices(flatMapSliced(rows, lineOf));
    using deadline = new Deadline(
      clock,
      timeout,
      () => new Error(say.noAnswerWithin(timeout / 1000)),
      this.stopping.signal,
    );
    const dropped = await postLines(this.config, lines.join(""), deadline.signal);
    if (dropped) log.warn("export.dropped", { export: name, error: dropped });
    this.problem = dropped && say.exportDropped(name, dropped);
    this.cursor = { ...this.cursor, timeS: last.timeS, id: last.id };
    saved.setSoon(EXPORT_PREFIX + name, this.cursor);
    return rows.length === ROWS_AT_ONCE;
  }
}
