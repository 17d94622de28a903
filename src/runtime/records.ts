import { stepsOf } from "../automation/alarms/config.ts";
import { Journal } from "../automation/journal.ts";
import { Logbook } from "../automation/logbook.ts";
import { setsOf } from "../automation/steps/step.ts";
import { FIRED_PREFIX, firedKey } from "../automation/triggers.ts";
import type { Caller } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import type { Home } from "../config/home.ts";
import type { InfluxExport } from "../outbox/influx.ts";
import type { Notifiers } from "../outbox/notifiers.ts";
import { Outbox } from "../outbox/outbox.ts";
import type { ActiveNotice } from "../outbox/reminders.ts";
import { Archive } from "../plant/history/archive.ts";
import { History } from "../plant/history/history.ts";
import type { Plant } from "../plant/plant.ts";
import { Audit } from "../safety/audit.ts";
import { Ages } from "../store/ages.ts";
import type { Disk } from "../store/disk.ts";
import { LATCH_ROOM_BYTES, Latch } from "../store/latch.ts";
import { Gap, Saved } from "../store/saved.ts";
import type { Store } from "../store/store.ts";
import type { SiteConfig } from "./config.ts";
import { carryOver } from "./renames.ts";
import { noteTold } from "./untold.ts";

const DISK: Caller = { who: "disk", channel: "runtime", role: "viewer" };

/** All that the site writes down or sends on. The reflex path hands it things, and never waits for it. */
export class Records {
  readonly saved: Saved;
  readonly lockouts: Latch;
  /** Leases, and the fallbacks that are still to be written. */
  readonly leases: Latch;
  readonly ages: Ages;
  readonly audit: Audit;
  readonly outbox: Outbox;
  readonly history: History;
  readonly journal: Journal;
  readonly logbook: Logbook;
  exports: InfluxExport[] = [];
  private readonly gaps: Record<"audit" | "events", Gap>;
  private notifiers: Notifiers | undefined;
  /** By alarm: the points whose every change is kept around its raise and its clear. */
  private detailed = new Map<string, string[]>();
  private isRecording = false;

  constructor(
    plant: Plant,
    private readonly store: Store,
    { home, disk }: { home: Home; disk: Disk },
    private readonly services: Services,
  ) {
    this.saved = new Saved(store, services.clock);
    this.lockouts = new Latch(home.lockouts, disk, LATCH_ROOM_BYTES, services);
    this.leases = new Latch(home.leases, disk, LATCH_ROOM_BYTES, services);
    this.audit = new Audit(store, services);
    const { saved } = this;
    this.ages = new Ages(saved, services);
    this.journal = new Journal(store, saved, services);
    this.outbox = new Outbox({ store, saved, latch: this.leases }, services);
    const archive = new Archive(store, (statements) => {
      saved.hurry();
      return saved.offer(statements);
    });
    this.history = new History(plant, archive, this.ages, services);
    this.logbook = new Logbook(store, saved, services);
    this.gaps = { audit: this.gapIn("audit", "auditLost"), events: this.gapIn("events", "eventsLost") };
    this.audit.lost.on((count) => this.gaps.audit.add(count));
    this.outbox.lost.on((count) => this.gaps.events.add(count));
    // No event tells of a lock-out that a crash has undone.
    saved.first.push(this.lockouts, this.leases);
    store.onSetAside((file) => {
      this.saved.rewrite();
      services.notices.emit({ event: "state.set_aside", message: services.say.setAside(file) });
    });
    services.notices.on((notice) => {
      const isStored = this.outbox.add(notice);
      this.journal.add(notice, isStored);
      noteTold(notice, saved);
      if (isStored && (notice.event === "alarm.raised" || notice.event === "alarm.cleared"))
        this.history.keepDetail(this.detailed.get(notice.alarm ?? "") ?? []);
    });
  }

  async load(isWanted: () => boolean, hadDatabase: boolean): Promise<void> {
    await this.saved.load(isWanted);
    await this.outbox.load(isWanted, !hadDatabase && this.lockouts.found !== "missing");
    await this.ages.load(this.store);
  }

  configure(config: SiteConfig): void {
    carryOver(config, this);
    const triggers = [...config.rules, ...config.tasks].flatMap((one) => ("trigger" in one ? one.trigger : []));
    const wanted = new Set(triggers.flatMap((trigger) => (trigger.kind === "when" ? firedKey(trigger) : [])));
    for (const name of this.saved.names(FIRED_PREFIX))
      if (!wanted.has(FIRED_PREFIX + name)) this.saved.set(FIRED_PREFIX + name, undefined);
    for (const { name, was } of config.alarms) if (was !== undefined) this.journal.rename(was, name);
    const pointsOf = (alarm: SiteConfig["alarms"][number]) => [
      ...alarm.condition.points,
      ...setsOf(stepsOf(alarm)).map(({ point }) => point),
    ];
    this.detailed = new Map(config.alarms.map((alarm) => [alarm.name, [...new Set(pointsOf(alarm))]]));
    this.history.configure(config.history, new Set([...this.detailed.values()].flat()));
  }

  /** For the daemon, and again after each reload. */
  async start(config: SiteConfig, site: { alarms(): ActiveNotice[]; isStopped(): boolean }): Promise<void> {
    if (!this.isRecording) {
      this.history.start();
      // So that `status` knows from the start whether the disk takes writes.
      this.store.setFact("started", this.services.clock.now()).catch(() => {});
    }
    this.outbox.keepCursors("channel:", config.mqtt ? ["mqtt"] : []);
    const names = config.notifiers.flatMap(({ name, type }) => (type === "ping" ? [] : name));
    this.outbox.keepCursors("notifier:", names);
    if (!this.isRecording) this.ages.start();
    this.isRecording = true;
    if (config.notifiers.length > 0)
      this.notifiers ??= new (await import("../outbox/notifiers.ts")).Notifiers(
        { outbox: this.outbox, saved: this.saved, ...site },
        this.services,
      );
    this.notifiers?.configure(config.notifiers, config.site);
    // One that was removed has saved its place as it stopped.
    this.outbox.keepCursors("notifier:", names);
    await this.followExports(config);
  }

  /** One that is unchanged goes on. */
  private async followExports({ exports, site }: SiteConfig): Promise<void> {
    if (exports.length + this.exports.length === 0) return;
    const { InfluxExport } = await import("../outbox/influx.ts");
    const before = this.exports;
    this.exports = exports.map(
      (config) =>
        before.find((one) => one.site === site.name && Bun.deepEquals(one.config, config)) ??
        new InfluxExport(config, site.name, this, this.services),
    );
    for (const old of before) if (!this.exports.includes(old)) old.stop();
  }

  /** Resolves when the events, audit records, lock-outs and leases so far are on disk, or the disk has refused them. */
  settled(): Promise<unknown> {
    return Promise.allSettled([
      this.outbox.flush(),
      this.audit.chain.settled(),
      this.lockouts.flush(),
      this.leases.flush(),
    ]);
  }

  /** Waits for the disk. For a change that is in force whatever the disk says. */
  async whyUnsaved(): Promise<string | undefined> {
    const [locked, saved] = await Promise.all([this.lockouts.whyUnsaved(), this.saved.whyUnsaved()]);
    return locked ?? saved;
  }

  problems(): string[] {
    const { say } = this.services;
    const { audit, events } = this.gaps;
    const own = [
      this.store.problem,
      this.outbox.problem,
      ...[this.lockouts, this.leases].map(({ path, problem }) => problem && say.latchFileFails(path, problem)),
      !this.saved.isLoaded && say.stateNotLoaded,
      audit.count > 0 && say.auditLost(audit.count),
      events.count > 0 && say.eventsLost(events.count),
    ];
    return [
      ...[...own, ...this.exports.map(({ problem }) => problem)].filter((problem) => typeof problem === "string"),
      ...(this.notifiers?.problems() ?? []),
    ];
  }

  async close(): Promise<void> {
    for (const { routine } of [this.audit, this.outbox, this.logbook]) routine.close();
    this.notifiers?.stop();
    for (const one of this.exports) one.stop();
    this.ages.stop();
    await Promise.allSettled([
      this.history.stop(),
      this.lockouts.close(),
      this.leases.close(),
      this.saved.close(),
      this.audit.chain.settled(),
    ]);
    await this.outbox.close();
    await Promise.all([this.gaps.audit.close(), this.gaps.events.close()]);
    // For the events that tell of the gaps.
    await this.outbox.close();
  }

  /** A loss goes into the audit, where it outlasts a restart, and is then no longer a problem of the present. */
  private gapIn(of: keyof Records["gaps"], wording: "auditLost" | "eventsLost"): Gap {
    return new Gap(this.services.clock, async (missing) => {
      await this.audit.catchUp();
      if (missing.count === 0) return;
      const message = this.services.say[wording](missing.count);
      await this.audit.record({ ...DISK, operation: "gap", arguments: { of, ...missing }, status: "done", message });
      this.services.notices.emit({ event: "state.gap", message });
    });
  }
}
