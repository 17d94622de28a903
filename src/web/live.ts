// What is known of the site now, and whether that is still true.
import { useEffect, useState } from "preact/hooks";
import type { AlarmDetails } from "../automation/alarms/alarm.ts";
import type { Role } from "../base/operation.ts";
import type { Results } from "../channels/session.ts";
import type { Reading } from "../plant/point.ts";
import type { PointView } from "../runtime/describe.ts";
import { call, framesOf, request } from "./api.ts";
import { followClock } from "./format.ts";
import { setLanguage } from "./words.ts";

/** The box sends a frame twice a second. */
const SILENCE_MS = 3000;
const RETRY_MS = 1000;
const REFRESH_MS = 3000;
const SHOWN_KEY = "hermes-edge-shown";
const ROLES: Role[] = ["viewer", "operator", "admin"];

export type Limit = NonNullable<AlarmDetails["limit"]>;

export class Live {
  isConnected = false;
  heardAtMs = Date.now();
  wasConnected = false;
  isLeaving = false;
  /** These count up, so that a view knows when to ask again: at each refresh, and at each that follows an event or a press. */
  refreshes = 0;
  changes = 0;
  status: Results["status"] | undefined;
  alarms: Results["alarms"] = [];
  approvals: Results["approvals"] = [];
  points: Results["points"] = [];
  pages: Results["pages"] = [];
  reports: Results["reports-list"] = [];
  /** Only for a site with loops. */
  rules: Results["rules-list"] = [];
  readonly readings = new Map<string, Reading>();
  /** By a point's name, or under "" for all the rest. */
  private readonly listeners = new Map<string, Set<() => void>>();
  private byName = new Map<string, PointView>();
  private refreshing: Promise<void> | undefined;
  private isRefreshDue = false;
  private hasChanged = false;
  private arePointsDue = true;
  private connection = new AbortController();
  private refreshedAtMs = 0;
  private shownAtMs = 0;

  constructor(readonly caller: Results["whoami"]) {
    void this.follow();
    // A browser has six connections to a host, so of the hidden tabs only the last that was seen keeps its own.
    const claim = () => {
      if (document.hidden) return;
      this.shownAtMs = Date.now();
      localStorage.setItem(SHOWN_KEY, String(this.shownAtMs));
    };
    claim();
    addEventListener("beforeunload", () => {
      this.isLeaving = true;
    });
    document.addEventListener("visibilitychange", claim);
    setInterval(() => {
      if ((Date.now() - this.heardAtMs > SILENCE_MS || this.isSuperseded()) && this.isConnected)
        this.connection.abort();
      if (this.isConnected && Date.now() - this.refreshedAtMs >= REFRESH_MS) void this.refresh(false);
    }, 500);
  }

  has(role: Role): boolean {
    return ROLES.indexOf(this.caller.role) >= ROLES.indexOf(role);
  }

  point(name: string | null | undefined): PointView | undefined {
    return this.byName.get(name ?? "");
  }

  isManual(point: string): boolean {
    return this.status?.manual.some((one) => one.point === point) ?? false;
  }

  holdOf(point: string): Results["status"]["holds"][number] | undefined {
    return this.status?.holds.find((one) => one.point === point);
  }

  /** Those of its alarms that are in service. */
  limitsOf(point: string): Limit[] {
    return this.alarms.flatMap(
      (alarm) => (alarm.point === point && alarm.state !== "out_of_service" && alarm.limit) || [],
    );
  }

  on(topic: string, listener: () => void): () => void {
    const listeners = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** One at a time. A call meanwhile brings one more after it. */
  refresh(hasChanged = true): Promise<void> {
    this.hasChanged ||= hasChanged;
    this.isRefreshDue = true;
    this.refreshing ??= this.load().finally(() => {
      this.refreshing = undefined;
    });
    return this.refreshing;
  }

  private isSuperseded(): boolean {
    return document.hidden && this.shownAtMs < Number(localStorage.getItem(SHOWN_KEY));
  }

  private async load(): Promise<void> {
    while (this.isRefreshDue) {
      const wantsPoints = this.arePointsDue;
      this.isRefreshDue = this.arePointsDue = false;
      this.refreshedAtMs = Date.now();
      const options = { signal: AbortSignal.any([this.connection.signal, AbortSignal.timeout(10_000)]) };
      const [status, alarms, approvals, points, pages, reports] = await Promise.all([
        call("status", {}, options),
        call("alarms", {}, options),
        call("approvals", {}, options),
        wantsPoints ? call("points", {}, options) : undefined,
        wantsPoints ? call("pages", {}, options) : undefined,
        wantsPoints ? call("reports-list", {}, options) : undefined,
      ]);
      // Alarms that can't be had mustn't pass for none.
      if (!status.ok || !alarms.ok || !approvals.ok || points?.ok === false || pages?.ok === false)
        return this.connection.abort();
      setLanguage(status.result.language);
      localStorage.setItem("language", status.result.language);
      followClock(status.result);
      Object.assign(this, { status: status.result, alarms: alarms.result, approvals: approvals.result });
      if (reports?.ok) this.reports = reports.result;
      if (points && pages) {
        const byName = new Map(points.result.map((point) => [point.name, point]));
        Object.assign(this, { points: points.result, pages: pages.result, byName });
      }
      const rules = this.points.some(({ loop }) => loop) ? await call("rules-list", {}, options) : undefined;
      this.rules = rules?.ok ? rules.result : [];
      this.refreshes++;
      if (this.hasChanged) this.changes++;
      this.hasChanged = false;
      this.tell("");
      if (this.isRefreshDue) await new Promise((resolve) => setTimeout(resolve, 250));
    }
  }

  private async follow(): Promise<void> {
    for (;;) {
      const connection = new AbortController();
      this.connection = connection;
      const giveUp = setTimeout(() => this.isConnected || connection.abort(), 15_000);
      await this.listen(connection.signal).catch(() => {});
      connection.abort();
      clearTimeout(giveUp);
      this.isConnected = false;
      this.tell("");
      do await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      while (this.isSuperseded());
    }
  }

  private async listen(signal: AbortSignal): Promise<void> {
    const response = await request("api/stream?points=1", { signal }, "text/event-stream");
    if (!response.ok) return;
    this.arePointsDue = true;
    await this.refresh();
    let leastLagMs = Infinity;
    for await (const [name, data] of framesOf(response)) {
      if (name === "tick") {
        // On a slow link, frames keep coming while they grow ever older.
        const lagMs = performance.now() - Number(data);
        leastLagMs = Math.min(leastLagMs, lagMs);
        if (lagMs - leastLagMs > SILENCE_MS) return;
        continue;
      }
      this.heardAtMs = Date.now();
      if (name === "points") this.take(JSON.parse(data));
      else this.hear(JSON.parse(data).event);
    }
  }

  private take(readings: Reading[]): void {
    for (const reading of readings) {
      this.readings.set(reading.name, reading);
      this.tell(reading.name);
    }
    if (this.isConnected) return;
    this.isConnected = this.wasConnected = true;
    this.tell("");
  }

  private hear(event: string): void {
    this.arePointsDue ||= event === "config.reloaded";
    void this.refresh();
  }

  private tell(topic: string): void {
    for (const listener of this.listeners.get(topic) ?? []) listener();
  }
}

/** Draws again when the point changes, or with no name when anything else does. */
export function useLive(live: Live, topic = ""): void {
  const [, redraw] = useState(0);
  useEffect(() => {
    const again = () => redraw((count) => count + 1);
    again();
    return live.on(topic, again);
  }, [live, topic]);
}
