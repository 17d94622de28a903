import { messageOf } from "../base/errors.ts";
import { shortReply } from "../base/network.ts";
import { RateLimit } from "../base/rate.ts";
import type { Services } from "../base/services.ts";
import { Deadline, sleep } from "../base/waiting.ts";
import { type NotifierConfig, type OfType, type SenderConfig, USUAL_DAILY_LIMIT } from "./config.ts";
import { type Limits, Notifier, type NotifierParts, type Site, STATE_PREFIXES } from "./notifier.ts";
import { DailyQuota } from "./quota.ts";
import { Reminders } from "./reminders.ts";
import { accountOf, rateOf } from "./services.ts";

const QUOTA_PREFIX = "quota:";

/** Forwards events from the outbox to webhooks and messaging services. */
export class Notifiers {
  private readonly running = new Map<string, Notifier>();
  /** By a hash of the account. They outlast a reload. */
  private rates = new Map<string, RateLimit>();
  private pings: Ping[] = [];
  private reminders: Reminders | undefined;

  constructor(
    private readonly parts: NotifierParts,
    private readonly services: Services,
  ) {}

  configure(configs: readonly NotifierConfig[], site: Site): void {
    const senders = configs.filter((config) => config.type !== "ping");
    for (const [name, notifier] of this.running) {
      if (senders.some((config) => config.name === name)) continue;
      notifier.stop();
      this.running.delete(name);
    }
    const limits = this.shareLimits(senders);
    for (const config of senders)
      this.running
        .getOrInsertComputed(config.name, () => new Notifier(config, site, this.parts, this.services))
        .configure(config, site, limits.get(config.name));
    for (const prefix of Object.values(STATE_PREFIXES)) this.keepSaved(prefix, this.running);
    for (const ping of this.pings) ping.stop();
    this.pings = configs.flatMap((config) => (config.type === "ping" ? new Ping(config, this.services) : []));
    const notifiers = () => [...this.running.values()].filter(({ config }) => config.repeat);
    if (notifiers().length > 0) this.reminders ??= new Reminders({ ...this.parts, notifiers }, this.services);
  }

  problems(): string[] {
    return [...this.running.values(), ...this.pings].flatMap(({ problem }) => problem ?? []);
  }

  stop(): void {
    for (const part of [...this.running.values(), ...this.pings, this.reminders]) part?.stop();
  }

  /** By notifier. A webhook has none. */
  private shareLimits(senders: readonly SenderConfig[]): Map<string, Limits> {
    const { clock } = this.services;
    const messengers = senders.filter((config) => config.type !== "webhook");
    const limits = new Map<string, Limits>();
    const rates = new Map<string, RateLimit>();
    for (const [account, sharers] of Map.groupBy(messengers, (config) => Bun.hash(accountOf(config)).toString(36))) {
      for (const config of sharers) {
        const rate = rates.getOrInsert(account, this.rates.get(account) ?? new RateLimit(rateOf(config), clock));
        const share = { key: QUOTA_PREFIX + account, notifiers: sharers.length };
        const quota =
          config.type === "ntfy"
            ? new DailyQuota({ ...share, limit: dailyLimitOf(sharers) }, this.parts.saved, clock)
            : undefined;
        limits.set(config.name, { rate, quota });
      }
    }
    this.rates = rates;
    this.keepSaved(QUOTA_PREFIX, rates);
    return limits;
  }

  private keepSaved(prefix: string, wanted: ReadonlyMap<string, unknown>): void {
    const { saved } = this.parts;
    for (const name of saved.names(prefix)) if (!wanted.has(name)) saved.set(prefix + name, undefined);
  }
}

/** It is the server's, so one that is given for any of its notifiers counts for all. */
function dailyLimitOf(sharers: readonly SenderConfig[]): number {
  const limits = sharers.flatMap((config) => (config.type === "ntfy" ? config.daily_limit : []));
  const given = limits.filter((limit) => limit !== USUAL_DAILY_LIMIT);
  return given.length > 0 ? Math.max(...given) : USUAL_DAILY_LIMIT;
}

/** Calls an address at a steady pace, so that whoever watches it notices when this box falls silent. */
export class Ping {
  problem: string | undefined;
  private readonly stopping = new AbortController();

  constructor(
    readonly config: OfType<"ping">,
    private readonly services: Services,
  ) {
    this.run().catch(() => {});
  }

  stop(): void {
    this.stopping.abort();
  }

  private async run(): Promise<void> {
    const { clock, say, redact } = this.services;
    const { name, every } = this.config;
    for (;;) {
      const dueMs = clock.monotonic() + every;
      this.problem = await this.call().then(
        () => undefined,
        (error) => redact(say.notifierFailed(name, messageOf(error))),
      );
      await sleep(clock, Math.max(0, dueMs - clock.monotonic()), this.stopping.signal);
    }
  }

  private async call(): Promise<void> {
    const { url, timeout } = this.config;
    const late = () => new Error(this.services.say.noAnswerWithin(timeout / 1000));
    using deadline = new Deadline(this.services.clock, timeout, late, this.stopping.signal);
    const { status } = await shortReply(url, { signal: deadline.signal });
    if (status >= 300) throw new Error(this.services.say.answeredWith(`HTTP ${status}`));
  }
}
