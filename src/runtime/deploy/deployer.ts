// A box's side of a deploy: check the order, the config and its tests, change over, watch, and go back if that went badly.
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { isoTime } from "../../base/clock.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import { replaceFile, syncFolder } from "../../base/files.ts";
import type { Caller } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { sleep } from "../../base/waiting.ts";
import type { Texts } from "../../config/sources.ts";
import { loadTextFile } from "../../config/text-file.ts";
import { RUNTIME } from "../../safety/stop.ts";
import type { SiteConfig } from "../config.ts";
import type { Apply } from "../reload.ts";
import { lossesOf } from "../renames.ts";
import type { Host, Site } from "../site.ts";
import { describeTests, testsOf } from "../site-tests.ts";
import { abandonedBy, type Change, type Files, readChange, renameBack, renamesOf, replaceFiles } from "./change.ts";
import { type Deployed, LAST_DEPLOY_KEY, type LastDeploy, lastDeployIn } from "./commands.ts";
import { DEPLOYED_FILE, type DeployOrder, openOrder, type Signed, unpack } from "./order.ts";

const TICKET_MS = 5 * 60_000;
const LOOK_EVERY_MS = 250;
/** A broker or a device that has been gone for this long isn't waited for until the watch is over. */
const GONE_MS = 15_000;

export class Deployer {
  /** Each order that is taken, and each start, makes all earlier tickets void. */
  private series = crypto.randomUUID();
  private isOnTrial = false;

  constructor(
    private readonly site: Site,
    private readonly host: Host,
    private readonly services: Services,
  ) {}

  get box(): string {
    return this.site.config().mqtt?.link.topic.replace(/.*\//, "") ?? "";
  }

  ticket(): string {
    return `${this.series} ${Math.floor(this.services.clock.monotonic())}`;
  }

  /** Resolves when the new config runs. The watch goes on after that. */
  async deploy(signed: Signed, caller: Caller): Promise<Deployed> {
    const { say } = this.services;
    const { bundle, key } = this.admit(signed);
    const brought = bundle && (await unpack(bundle.packed));
    if (!bundle || !brought) throw new Failure("invalid_arguments", say.deploy.noBundle);
    return await this.inTurn(async (apply) => {
      const running = this.site.config();
      const { change, next, kept } = await this.prepare(brought);
      if (Bun.deepEquals(change.before, change.after) && next.texts[".env"] === running.texts[".env"])
        return { state: "unchanged", config: running.hash, message: say.deploy.unchanged(running.hash), kept };
      const devices = this.devicesToWatch(next);
      await this.changeOver(change, next, apply);
      const message = say.deploy.watching(next.hash, say.duration(bundle.watch_ms / 1000));
      await this.record("watching", message, caller, { brought: Object.keys(brought), key });
      this.isOnTrial = true;
      void this.watch(change, devices, bundle.watch_ms);
      return { state: "watching", config: next.hash, message, kept };
    });
  }

  async rollBack(signed: Signed, caller: Caller): Promise<Deployed> {
    const { home } = this.host;
    const { say } = this.services;
    const { bundle, key } = this.admit(signed);
    if (bundle) throw new Failure("invalid_arguments", say.deploy.noRollback);
    return await this.inTurn(async (apply) => {
      // After one that went back by itself, the record is of the deploy before that, which nobody means.
      const { state = "done" } = lastDeployIn(this.site.records.saved) ?? {};
      const change = state === "went_back" ? undefined : await readChange(home.deployed);
      if (!change) throw new Failure("not_found", say.deploy.nothingToUndo);
      await this.goBack(change, apply, () => this.move(home.deployed, home.deployOnTrial));
      const { hash } = this.site.config();
      const message = say.deploy.rolledBack(hash);
      await this.record("rolled_back", message, caller, { brought: change.broughtBefore, key });
      return { state: "rolled_back", config: hash, message, kept: [] };
    });
  }

  /** At a start, once the files of an unfinished deploy have been put back. */
  async concludeUndone(change: Change): Promise<void> {
    const { say } = this.services;
    const message = say.deploy.wentBack(say.deploy.cutShort, this.site.config().hash);
    await this.record("went_back", message, RUNTIME, { brought: change.broughtBefore });
    await rm(this.host.home.deployOnTrial);
  }

  private admit(signed: Signed): DeployOrder & { key: string } {
    const { say, clock } = this.services;
    const order = openOrder(signed, this.site.config().mqtt?.deployKeys ?? []);
    if (!order) throw new Failure("unauthorized", say.deploy.unsigned);
    const [series, issuedMs] = order.ticket.split(" ");
    const ageMs = clock.monotonic() - Number(issuedMs);
    const isFresh = series === this.series && ageMs >= 0 && ageMs < TICKET_MS;
    if (order.box !== this.box || !isFresh) throw new Failure("expired", say.deploy.replayed);
    this.series = crypto.randomUUID();
    return order;
  }

  private inTurn<Result>(job: (apply: Apply) => Promise<Result>): Promise<Result> {
    return this.site.inTurn((apply) => {
      if (this.isOnTrial) throw new Failure("busy", this.services.say.deploy.onTrial);
      return job(apply);
    });
  }

  /** Throws whatever speaks against the bundle. A file of the box's own, such as a rule that was spoken there, is kept. */
  private async prepare(brought: Texts): Promise<{ change: Change; next: SiteConfig; kept: string[] }> {
    const { home, test } = this.host;
    const { say } = this.services;
    const running = this.site.config();
    const broughtBefore = lastDeployIn(this.site.records.saved)?.brought ?? [];
    const after: Files = { ...Object.fromEntries(broughtBefore.map((file) => [file, null])), ...brought };
    const before: Files = {};
    for (const file of Object.keys(after))
      before[file] = running.texts[file] ?? (await loadTextFile(join(home.folder, file))) ?? null;

    const next = await this.configWith(after);
    const [from, to] = [running, next].map(({ mqtt }) => mqtt?.link.topic);
    if (!next.mqtt?.deployKeys.length) throw new Failure("invalid_config", say.deploy.locksOut);
    if (from !== to) throw new Failure("invalid_config", say.deploy.movesTopic(from ?? "", to ?? ""));
    this.site.admit(next, []);
    const moved = lossesOf(undefined, next, this.site.records.saved, say).map(({ setpoint = "" }) => setpoint);
    if (moved.length > 0) throw new Failure("invalid_config", say.deploy.movesSetpoints(moved));

    const all = withFiles({ ...running.texts, ...(await testsOf(home)) }, after);
    const tests = Object.fromEntries(Object.entries(all).filter(([file]) => file.startsWith("tests/")));
    const report = await test(next, tests);
    if (report?.problem !== undefined || report?.tests.some(({ passed }) => !passed))
      throw new Failure("tests_failed", describeTests(report, say));
    const kept = Object.keys(all).filter((file) => DEPLOYED_FILE.test(file) && !(file in brought));
    return { change: { before, after, broughtBefore, renames: renamesOf(running, next) }, next, kept };
  }

  /** What runs, with these files, and with `.env` as it is on disk. */
  private async configWith(files: Files): Promise<SiteConfig> {
    const env = (await loadTextFile(this.host.home.env)) ?? null;
    return await this.host.load(withFiles(this.site.config().texts, { ...files, ".env": env }));
  }

  private async changeOver(change: Change, next: SiteConfig, apply: Apply): Promise<void> {
    const { home } = this.host;
    await replaceFile(home.deployOnTrial, JSON.stringify(change));
    try {
      // What no deploy has brought is somebody's own work, and is saved.
      const known = Object.entries(change.before).filter(([file]) => change.broughtBefore.includes(file));
      await replaceFiles(home, Object.fromEntries(known), change.after);
      await this.applySafely(next, apply);
    } catch (error) {
      await replaceFiles(home, change.after, change.before);
      await rm(home.deployOnTrial);
      throw error;
    }
    this.site.reflex.alarms.report("config:refused", undefined);
  }

  /** Nobody stands by to read that an output is no longer driven, so it goes safe while it still can be reached. */
  private async applySafely(next: SiteConfig, apply: Apply): Promise<void> {
    const abandoned = await this.host.pace.run(abandonedBy(this.site.config(), next));
    using _held = await this.site.reflex.holdSafe(abandoned);
    await apply(next);
  }

  /** The devices of the next config that answer now, by their own name or by that of one of their points. */
  private devicesToWatch(next: SiteConfig): Set<string> {
    const { plant, devices } = this.site.reflex;
    const online = new Set(devices.health().flatMap(({ name, online }) => (online ? name : [])));
    const watched = new Set(online);
    for (const { name, was = name, device } of next.points)
      if (online.has((plant.find(name) ?? plant.find(was))?.device ?? "")) watched.add(device);
    return watched;
  }

  /** What it had and has no longer, if anything. A device has until the end to say its first word. */
  private loss(watched: ReadonlySet<string>, isEnd: boolean): string | undefined {
    const { channels, reflex } = this.site;
    const { say } = this.services;
    if (!channels.isConnected) return say.deploy.lostBroker;
    const lost = reflex.devices
      .health()
      .find(
        ({ name, online, error }) =>
          watched.has(name) && !online && (error || isEnd) && !reflex.devices.isDisabled(name),
      );
    return lost && say.deviceLost(lost.name, lost.error ?? say.deploy.saidNothing);
  }

  /** Never throws. If the process ends meanwhile, the next start goes back. */
  private async watch(change: Change, devices: ReadonlySet<string>, forMs: number): Promise<void> {
    const { home, isStopping } = this.host;
    const { clock, say, log } = this.services;
    await this.site.channels.settled();
    const startedMs = clock.monotonic();
    let wellAtMs = startedMs;
    let loss: string | undefined;
    for (let isEnd = false; !isEnd && clock.monotonic() - wellAtMs < GONE_MS; ) {
      await sleep(clock, LOOK_EVERY_MS);
      if (isStopping()) return;
      isEnd = clock.monotonic() - startedMs >= forMs;
      loss = this.loss(devices, isEnd);
      if (!loss) wellAtMs = clock.monotonic();
    }
    const conclude = async (apply: Apply) => {
      if (!loss) {
        await this.move(home.deployOnTrial, home.deployed);
        return await this.record("done", say.deploy.done(this.site.config().hash), RUNTIME);
      }
      try {
        await this.goBack(change, apply);
        const message = say.deploy.wentBack(loss, this.site.config().hash);
        await this.record("went_back", message, RUNTIME, { brought: change.broughtBefore });
      } catch (error) {
        if (isStopping()) return;
        await this.move(home.deployOnTrial, home.deployed);
        await this.record("stuck", say.deploy.stuck(loss, messageOf(error)), RUNTIME);
      }
    };
    await this.site.inTurn(conclude).catch((error) => log.error("deploy.failed", { error: messageOf(error) }));
    this.isOnTrial = false;
  }

  /** A lock-out that was taken on something new keeps the box from going back. `begin` is called once nothing does. */
  private async goBack(change: Change, apply: Apply, begin?: () => Promise<void>): Promise<void> {
    const { home } = this.host;
    const former = await this.configWith(change.before);
    renameBack(former, change);
    this.site.admit(former, []);
    await begin?.();
    await replaceFiles(home, change.after, change.before);
    await this.applySafely(former, apply);
    await this.site.records.whyUnsaved();
    await rm(home.deployOnTrial);
  }

  private async move(from: string, to: string): Promise<void> {
    await rename(from, to);
    await syncFolder(this.host.home.folder);
  }

  private async record(
    state: LastDeploy["state"],
    message: string,
    caller: Caller,
    { brought, key }: { brought?: string[]; key?: string } = {},
  ): Promise<void> {
    const { records, reflex } = this.site;
    const { clock, notices } = this.services;
    const hasFailed = state === "went_back" || state === "stuck";
    const last = {
      state,
      message,
      time: isoTime(clock.now()),
      brought: brought ?? lastDeployIn(records.saved)?.brought,
    };
    records.saved.set(LAST_DEPLOY_KEY, last);
    if (hasFailed) reflex.ownAlarms.raise("config:deploy", { message });
    else notices.emit({ event: "config.reloaded", message });
    const operation = state === "rolled_back" ? "rollback" : "deploy";
    const status = hasFailed ? "failed" : "done";
    await records.audit.note({ ...caller, operation, arguments: key ? { key } : undefined, status, message });
    await records.whyUnsaved();
  }
}

function withFiles(texts: Texts, files: Files): Texts {
  const entries = Object.entries({ ...texts, ...files });
  return Object.fromEntries(entries.flatMap(([file, text]) => (text === null ? [] : [[file, text]])));
}
