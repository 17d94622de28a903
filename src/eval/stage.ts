import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { wallTimeOf } from "../base/calendar.ts";
import { type Clock, systemClock } from "../base/clock.ts";
import { Failure } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { nearest } from "../base/text.ts";
import { localSession, resultOf, type Session } from "../channels/session.ts";
import { type Home, homeAt } from "../config/home.ts";
import type { SiteDriver } from "../drivers/config.ts";
import type { Device } from "../drivers/driver.ts";
import { URGENCY } from "../links/urgency.ts";
import { Archive } from "../plant/history/archive.ts";
import type { Point, Value } from "../plant/point.ts";
import { limitsOf, parseValue } from "../plant/values.ts";
import type { SiteConfig } from "../runtime/config.ts";
import { Runtime } from "../runtime/runtime.ts";
import { systemDisk } from "../store/disk.ts";
import { Store } from "../store/store.ts";
import type { Scenario, Suite } from "./suite.ts";

/** In the site's zone. It is a Wednesday. */
const START = Date.UTC(2026, 5, 17, 14);

/** The real runtime in a throwaway home, on a plant that exists only in memory. */
export interface Stage extends AsyncDisposable {
  runtime: Runtime;
  session: Session;
  config: SiteConfig;
  home: Home;
  values: Map<string, Value>;
  /** Every write that reached a device. */
  written: [point: string, value: Value][];
  /** How many of them came before the last turn. */
  earlierWrites: number;
}

export function valueFor(config: SiteConfig, name: string, given: Value): Value {
  const point = config.points.find((one) => one.name === name);
  if (!point) {
    const names = config.points.map((one) => one.name);
    throw new Failure("invalid_config", en.unknownPoint(name, nearest(name, names)));
  }
  const value = parseValue(point, given);
  if (value === undefined) throw new Failure("invalid_config", `${given} is no value of ${name}.`);
  return value;
}

/** A plausible one, for a point that nobody has given a value. */
export function usualValue(point: Point, at: number): Value {
  const { shape, write, initial, unit } = point;
  if (initial !== undefined) return initial;
  if (shape.kind === "boolean") return write?.safe ?? false;
  if (shape.kind === "state") return write?.safe ?? shape.states[0] ?? "";
  if (shape.kind === "text") return write?.safe ?? "ok";
  const { min, max } = limitsOf(point);
  const [low, high] =
    write?.max === undefined ? [Math.max(min, 0), Math.min(max, unit === "%" ? 100 : 60)] : [min, max];
  return shape.stored(low + ((high - low) * (30 + (at % 17))) / 100);
}

export async function openStage(site: SiteConfig, suite: Suite, scenario: Scenario): Promise<Stage> {
  const values = new Map(
    site.points.flatMap((point, at) => (point.formula ? [] : [[point.name, usualValue(point, at)] as const])),
  );
  for (const [name, value] of Object.entries({ ...suite.values, ...scenario.values }))
    values.set(name, valueFor(site, name, value));
  for (const [name, wanted] of Object.entries({ ...scenario.writes, ...scenario.rule?.writes }))
    valueFor(site, name, Array.isArray(wanted) ? wanted[0] : wanted);
  const written: Stage["written"] = [];
  const config = simulated(site, values, written);
  const home = homeAt(await mkdtemp(join(tmpdir(), "hermes-edge-eval-")));
  const offsetMs = wallTimeOf(START, config.site.timezone) - Date.now();
  const clock: Clock = { ...systemClock, now: () => Date.now() + offsetMs };
  await using stack = new AsyncDisposableStack();
  stack.defer(() => rm(home.folder, { recursive: true, force: true }));
  await recordPast(suite, config, home);
  const runtime = await Runtime.open({ home, config, clock, sinks: [] }, true);
  stack.defer(async () => void (await runtime.stop("asked")));
  const session = localSession(runtime, { who: "operator", channel: "eval", role: "operator" });
  for (const text of scenario.memories) await resultOf(session.call("memory-add", { text }));
  const kept = stack.move();
  return {
    runtime,
    session,
    config,
    home,
    values,
    written,
    earlierWrites: 0,
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}

/** No driver is opened, and nothing that could reach the world, or write by itself, is kept. */
function simulated(site: SiteConfig, values: Map<string, Value>, written: Stage["written"]): SiteConfig {
  const points = site.points.map((point) => ({
    ...point,
    freshForMs: Infinity,
    write: point.write && { ...point.write, onExit: "keep" as const },
  }));
  const standIn = ({ name, devices, compute }: SiteDriver): SiteDriver => ({
    name,
    devices,
    compute,
    points: [],
    async open(plant, _services, { access }) {
      const refresh = async (some: readonly Point[]) =>
        plant.together(() => {
          for (const point of some) if (!point.formula) plant.report(point.name, values.get(point.name) ?? 0);
        });
      return devices.map(
        (device, at): Device => ({
          name: device,
          refresh,
          async startPolling() {
            if (at === 0 && access) compute?.(plant, access.watcher);
            await refresh(points.filter((point) => point.device === device));
          },
          async write(point, value, { beforeSend, urgency }) {
            beforeSend();
            // An interlock's own write isn't the agent's.
            if (urgency !== URGENCY.protective) written.push([point.name, value]);
            values.set(point.name, value);
            await refresh([point]);
          },
          health: () => ({
            name: device,
            driver: "simulated",
            address: "",
            online: true,
            last_read: null,
            errors: 0,
            skipped_polls: 0,
            error: null,
          }),
          close() {},
        }),
      );
    },
  });
  return {
    ...site,
    points,
    drivers: site.drivers.map(standIn),
    rules: [],
    tasks: [],
    notifiers: [],
    exports: [],
    reports: [],
    mqtt: undefined,
    console: undefined,
    http: undefined,
    modbusServer: undefined,
    wecom: undefined,
    stopInput: undefined,
    alarms: site.alarms.map((alarm) => ({ ...alarm, onRaise: [], onClear: [], escalations: [] })),
    agent: { ...site.agent, safety_level: "permissive", rollout: "auto", tools: undefined, run_timeout: 1_800_000 },
    skills: { ...site.skills, folders: [] },
    memory: { ...site.memory, vector_store: site.memory.vector_store && "data/memory.db" },
    memoryLimitMb: 1_000_000,
  };
}

async function recordPast({ history }: Suite, config: SiteConfig, home: Home): Promise<void> {
  if (Object.keys(history).length === 0) return;
  const store = new Store(home.database, systemDisk);
  try {
    const archive = new Archive(store);
    for (const [name, samples] of Object.entries(history)) {
      const { shape } = config.points.find((point) => point.name === name) ?? {};
      for (const [stamp, given] of samples) {
        const value = valueFor(config, name, given);
        const number = shape?.kind === "state" ? shape.states.indexOf(String(value)) : Number(value);
        const time = wallTimeOf(Date.parse(`${stamp}Z`), config.site.timezone);
        await archive.add(time, [
          [name, { time, min: number, mean: number, max: number, seconds: 60, min_at: time, max_at: time }],
        ]);
      }
    }
  } finally {
    await store.close();
  }
}
