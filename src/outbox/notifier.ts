import * as z from "zod";
import { localStamp } from "../base/calendar.ts";
import { SEVERITIES } from "../base/events.ts";
import { messageIn } from "../base/messages/phrase.ts";
import type { RateLimit } from "../base/rate.ts";
import type { Services } from "../base/services.ts";
import { clip, printable } from "../base/text.ts";
import { Deadline, unlessAborted } from "../base/waiting.ts";
import type { Saved } from "../store/saved.ts";
import { Backlog, rankOf } from "./backlog.ts";
import { isFor, isOnDuty, type SenderConfig } from "./config.ts";
import { Consumer } from "./consumer.ts";
import type { Outbox, StoredEvent } from "./outbox.ts";
import type { DailyQuota } from "./quota.ts";
import type { ActiveNotice } from "./reminders.ts";
import { ChatMoved, fitsNtfy, type Note, post, Refused, Rejected, type ServiceConfig, send } from "./services.ts";

const CURSOR_PREFIX = "notifier:";
/** Of what is saved under a notifier's name. */
export const STATE_PREFIXES = { sentAhead: "sent-ahead:", chat: "chat-moved:" };
const MAX_RETRY_AFTER_S = 600;
/** A note that is later than this says when it happened. */
const LATE_MS = 60_000;
const MAX_NAMED_ALARMS = 20;
/** When more than this wait for a service, the most severe go first. */
const MAX_IN_ORDER = 10;
/** An alarm that has been told this often in a day counts a rank lower, so that it can't use up what is kept for others. */
const OFTEN_PER_DAY = 10;

const move = z.object({ from: z.string(), to: z.string() });

export interface Site {
  name?: string;
  timezone?: string;
}

export interface NotifierParts {
  outbox: Outbox;
  saved: Saved;
  alarms(): ActiveNotice[];
  isStopped(): boolean;
}

/** A messaging service's limits, which several notifiers may share. */
export interface Limits {
  rate: RateLimit;
  quota: DailyQuota | undefined;
}

/** Sends one receiver its events. They go one by one and in order, unless a service's limits would hold up an alarm. */
export class Notifier {
  private rejection: string | undefined;
  private limits: Limits | undefined;
  /** When it last said that old events are left out, which stands for all from before then. */
  private summedUpAtMs = -Infinity;
  private quietUntilMs = 0;
  private isTaking = false;
  /** What waits for the daily quota. */
  private held: StoredEvent[] | undefined;
  /** How often each alarm, or each event that is of none, was news on that day. */
  private told = { day: 0, times: new Map<string, number>() };
  private wake = () => {};
  private readonly backlog: Backlog;
  private readonly consumer: Consumer;

  constructor(
    public config: SenderConfig,
    private site: Site,
    private readonly parts: NotifierParts,
    private readonly services: Services,
  ) {
    this.backlog = new Backlog(STATE_PREFIXES.sentAhead + config.name, parts.outbox, parts.saved);
    this.consumer = new Consumer(CURSOR_PREFIX + config.name, this, parts.outbox, services);
  }

  get problem(): string | undefined {
    const { say, redact } = this.services;
    const { failure } = this.consumer;
    if (this.held && this.limits?.quota) return say.notifierHolding(this.config.name, this.limits.quota.limit);
    return failure ? redact(say.notifierFailed(this.config.name, messageIn(say, failure))) : this.rejection;
  }

  /** Whether a reminder of the alarm would only join a queue. */
  isBehindWith(alarm: string): boolean {
    if (this.held) return this.held.some((event) => event.alarm === alarm);
    return this.isTaking || this.consumer.failure !== undefined;
  }

  configure(config: SenderConfig, site: Site, limits: Limits | undefined): void {
    // What another address asked us to wait doesn't hold for this one.
    if (config.url !== this.config.url) this.quietUntilMs = 0;
    Object.assign(this, { config, site, limits });
    this.backlog.forget();
    this.wake();
  }

  stop(): void {
    this.consumer.stop();
  }

  wants(event: StoredEvent): boolean {
    return (
      !event.quiet && isFor(this.config, event) && isOnDuty(this.config, Date.parse(event.time), this.site.timezone)
    );
  }

  /** Returns once `next` is sent. Later events may have gone before it, or with it. */
  async take(next: StoredEvent, signal: AbortSignal): Promise<void> {
    const { clock, log, say } = this.services;
    if (this.backlog.isSent(next)) return;
    if (this.isTooOld(next) && Date.parse(next.time) <= this.summedUpAtMs) return;
    this.isTaking = true;
    try {
      while (!(await this.sendOne(next, signal))) signal.throwIfAborted();
      this.rejection = undefined;
    } catch (error) {
      if (error instanceof Refused)
        this.quietUntilMs = clock.monotonic() + Math.min(error.waitS || 0, MAX_RETRY_AFTER_S) * 1000;
      if (!(error instanceof Rejected)) throw error;
      log.error("notifier.rejected", { notifier: this.config.name, seq: next.seq, error: error.message });
      this.rejection = say.notifierRejected(this.config.name, error.phrase(say));
    } finally {
      this.isTaking = false;
    }
  }

  /** Sends one message as soon as the limits allow. Gives whether `next` was in it. */
  private async sendOne(next: StoredEvent, signal: AbortSignal): Promise<boolean> {
    const { clock } = this.services;
    while (this.quietUntilMs > clock.monotonic()) await this.rest(this.quietUntilMs - clock.monotonic(), signal);
    await this.limits?.rate.wait(signal);
    const [first, ...later] = await this.waitForQuota(next, signal);
    const chosenAtMs = clock.now();
    const events = this.choose(first, later);
    await this.deliver(events, signal);
    this.backlog.markSentAhead(events.filter((event) => event !== first));
    this.count(events);
    if (!events.includes(first)) return false;
    if (first !== next) this.summedUpAtMs = chosenAtMs;
    return true;
  }

  /** Gives what waits, once any of it may be sent. The first is `next`, or the summary that stands for it. */
  private async waitForQuota(next: StoredEvent, signal: AbortSignal): Promise<[StoredEvent, ...StoredEvent[]]> {
    const { outbox } = this.parts;
    const isWanted = (event: StoredEvent) => this.wants(event) && !this.isTooOld(event);
    try {
      for (;;) {
        const { lastSeq } = outbox;
        // A disk that can't be read must not keep back the event that is already in hand.
        const later = this.limits ? await this.backlog.after(next.seq, isWanted).catch(() => []) : [];
        const first = this.isTooOld(next) ? this.summary(next) : next;
        const quota = this.limits?.quota;
        const waiting: [StoredEvent, ...StoredEvent[]] = [first, ...later];
        if (!quota) return waiting;
        const urgency = Math.max(this.backlog.overflowingRank, ...waiting.map((event) => this.urgencyOf(event, quota)));
        if (quota.allows(this.config.name, urgency)) return waiting;
        this.held = waiting;
        if (outbox.lastSeq === lastSeq) await this.rest(quota.untilNextSlotMs, signal);
      }
    } finally {
      this.held = undefined;
    }
  }

  /** Waits that long, or until there is a new event or a new config. */
  private async rest(forMs: number, signal: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.wake = resolve;
    const cancels = [this.services.clock.after(forMs, resolve), this.parts.outbox.added.on(() => resolve())];
    await unlessAborted(promise, signal).finally(() => {
      for (const cancel of cancels) cancel();
    });
  }

  /** The events of the next message: several, if the quota is too short to give each its own. */
  private choose(first: StoredEvent, later: readonly StoredEvent[]): [StoredEvent, ...StoredEvent[]] {
    const [worst = first, ...others] = [first, ...later].sort((a, b) => rankOf(b) - rankOf(a));
    const isQuotaShort = (this.limits?.quota?.spare(0) ?? Infinity) <= later.length;
    if (!isQuotaShort) return [later.length < MAX_IN_ORDER ? first : worst];
    const chosen: [StoredEvent, ...StoredEvent[]] = [worst];
    let text = this.lineOf(worst);
    for (const event of others) {
      text += `\n${this.lineOf(event)}`;
      if (!fitsNtfy(text)) break;
      chosen.push(event);
    }
    return chosen;
  }

  /** The rank whose part of the quota the event may use. */
  private urgencyOf(event: StoredEvent, quota: DailyQuota): number {
    if (!isNews(event)) return 0;
    const times = this.told.day === quota.day ? (this.told.times.get(subjectOf(event)) ?? 0) : 0;
    return times < OFTEN_PER_DAY ? rankOf(event) : Math.max(0, rankOf(event) - 1);
  }

  private count(events: readonly StoredEvent[]): void {
    const quota = this.limits?.quota;
    if (!quota) return;
    quota.spend(this.config.name);
    if (this.told.day !== quota.day) this.told = { day: quota.day, times: new Map() };
    const { times } = this.told;
    for (const subject of events.filter(isNews).map(subjectOf)) times.set(subject, (times.get(subject) ?? 0) + 1);
  }

  private isTooOld({ time }: StoredEvent): boolean {
    return this.services.clock.now() - Date.parse(time) > (this.config.max_age ?? Infinity);
  }

  /** What stands for the events that are too old. An alarm that is still active mustn't go untold with them. */
  private summary({ seq, time }: StoredEvent): StoredEvent {
    const active = this.parts.alarms().filter((alarm) => alarm.active);
    const names = active.slice(0, MAX_NAMED_ALARMS).map(({ name }) => name);
    const message = this.services.say.tooOldToSend(
      localStamp(Date.parse(time), this.site.timezone),
      names,
      active.length,
    );
    const stop = this.parts.isStopped() ? ` ${this.services.say.stillStopped}` : "";
    const severity = SEVERITIES.findLast((one) => active.some((alarm) => alarm.severity === one));
    return { event: "events.dropped", seq, time, severity, message: message + stop };
  }

  private async deliver(events: readonly [StoredEvent, ...StoredEvent[]], signal: AbortSignal): Promise<void> {
    const { config, site } = this;
    const late = () => new Error(this.services.say.noAnswerWithin(config.timeout / 1000));
    using deadline = new Deadline(this.services.clock, config.timeout, late, signal);
    if (config.type === "webhook") {
      const [{ notify: _notify, quiet: _quiet, asker: _asker, file: _file, ...event }] = events;
      const message = clip(event.message, config.max_chars ?? Infinity);
      return await post(config, { ...event, message, site: site.name }, deadline.signal);
    }
    const text = events.map((event) => this.lineOf(event)).join("\n");
    const severity = SEVERITIES.findLast((one) => events.some((event) => event.severity === one && !isGoodNews(event)));
    await this.sendNote(
      config,
      { site: site.name, text, severity, file: events[0].file },
      config.type === "email" ? signal : deadline.signal,
    );
  }

  /** Follows a Telegram chat that has moved, for as long as the config names its old id. */
  private async sendNote(config: ServiceConfig, note: Note, signal: AbortSignal): Promise<void> {
    const { clock, log } = this.services;
    if (config.type === "email") return await (await import("./email.ts")).sendEmail(config, note, clock, signal);
    if (config.type !== "telegram") return await send(config, note, clock.now(), signal);
    const key = STATE_PREFIXES.chat + config.name;
    const sendTo = (chat_id: string) => send({ ...config, chat_id }, note, clock.now(), signal);
    const moved = this.parts.saved.get(key, move);
    try {
      await sendTo(moved?.from === config.chat_id ? moved.to : config.chat_id);
    } catch (error) {
      if (!(error instanceof ChatMoved)) throw error;
      this.parts.saved.set(key, { from: config.chat_id, to: error.chatId });
      log.warn("notifier.chat_moved", { notifier: config.name, chat_id: error.chatId });
      await sendTo(error.chatId);
    }
  }

  private lineOf({ event, time, message }: StoredEvent): string {
    const wallMs = Date.parse(time);
    const isLate = this.services.clock.now() - wallMs > LATE_MS && event !== "events.dropped";
    return printable(isLate ? `[${localStamp(wallMs, this.site.timezone)}] ${message}` : message);
  }
}

function isGoodNews({ event, cause = event }: StoredEvent): boolean {
  return /cleared|acknowledged|released|device\.restored/.test(cause);
}

/** Neither good news nor a reminder. */
function isNews(event: StoredEvent): boolean {
  return !isGoodNews(event) && event.event !== "alarm.repeated";
}

function subjectOf({ alarm, device, point, event }: StoredEvent): string {
  return alarm ?? device ?? point ?? event;
}
