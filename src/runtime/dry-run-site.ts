import { Alarms } from "../automation/alarms/alarms.ts";
import type { Engine } from "../automation/engine.ts";
import { Rules } from "../automation/rules/rules.ts";
import { Emitter, type Notice } from "../base/events.ts";
import type { Services } from "../base/services.ts";
import { Plant } from "../plant/plant.ts";
import type { Value } from "../plant/point.ts";
import { Watcher } from "../plant/watcher.ts";
import { type Claim, Claims, wantsWrite } from "../safety/claims.ts";
import { Interlocks } from "../safety/interlocks.ts";
import { Leases } from "../safety/leases.ts";
import { Values } from "../store/saved.ts";
import type { SiteConfig } from "./config.ts";

export interface Move {
  point: string;
  value: Value;
  /** The alarm, rule or interlock that would write it. */
  by: string;
}

/** What is in force on the real site, if the dry run is to start from there. */
export interface LiveState {
  saved: Values;
  lockouts: Values;
  /** The stop's claim on the point, and manual's. */
  claimsOn(point: string): Claim[];
}

/** Is told what would happen. */
export interface DryRunListener {
  moved(move: Move): void;
  heard?(notice: Notice): void;
  ran?(rule: string): void;
}

/** A config's alarms, rules and interlocks with no device and no disk: samples go in, and the writes they would make come out. */
export class DryRunSite {
  readonly plant: Plant;
  private readonly begin: () => void;

  /** Time is the given clock's, so a week of history takes as long as its samples do. */
  constructor(config: SiteConfig, surroundings: Services, listener: DryRunListener, given?: LiveState) {
    const services = { ...surroundings, notices: new Emitter<Notice>(surroundings.log) };
    services.notices.on((notice) => listener.heard?.(notice));
    const plant = new Plant(config.points, services);
    const saved = given?.saved ?? new Values();
    const watcher = new Watcher(plant, saved, services);
    const claims = new Claims(plant, new Values(), services);
    watcher.isManual = (point) => claims.at(point, "manual") !== undefined;
    const interlocks = new Interlocks({ plant, watcher, claims }, services);
    const reconcile = (point: string) => {
      const winner = claims.winner(point);
      if (!winner) claims.forget(point);
      if (!wantsWrite(winner) || winner === claims.known(point)) return;
      listener.moved({ point, value: winner.value, by: winner.owner });
      claims.arrived(point, winner);
    };
    claims.changed.on((point) => queueMicrotask(() => reconcile(point)));
    const engine: Engine = {
      plant,
      watcher,
      claims,
      leases: new Leases(plant, claims, new Values(), services),
      saved,
      lockouts: given?.lockouts ?? new Values(),
      log() {},
      diagnose() {},
      noteKeptOut() {},
      pulseFailed() {},
      ran: listener.ran,
      async write({ point, value, step }, { caller }) {
        const isHeld = claims.above(point, step?.isLease ? "sequence" : "fallback") !== undefined;
        if (!isHeld) listener.moved({ point, value, by: caller.who });
        return { tool: "write_point", arguments: { point, value }, status: "done", message: "" };
      },
    };
    const alarms = new Alarms(engine, services);
    const rules = new Rules(engine, alarms, services);
    this.plant = plant;
    this.begin = () => {
      watcher.configure(config.expressions, config.site);
      for (const driver of config.drivers) driver.compute?.(plant, watcher);
      for (const { name, was = name, write } of config.points)
        for (const claim of (write && given?.claimsOn(was).concat(given.claimsOn(name))) ?? [])
          claims.set(name, { ...claim, value: undefined });
      interlocks.configure(() => true);
      alarms.configure(config.alarms);
      rules.configure(config.rules);
      alarms.start();
      interlocks.judgeAll();
      rules.start();
    };
  }

  /** What was reported before counts as the first poll. Resolves when what that moves has been told. */
  async start(): Promise<void> {
    this.begin();
    await new Promise((resolve) => process.nextTick(resolve));
  }
}
