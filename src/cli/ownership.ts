import { existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { systemClock } from "../base/clock.ts";
import { Failure, messageOf } from "../base/errors.ts";
import { rotatingFile, type Sink } from "../base/log.ts";
import { sleep } from "../base/waiting.ts";
import { findDaemon } from "../channels/control/client.ts";
import { localSession, type Session } from "../channels/session.ts";
import type { Home } from "../config/home.ts";
import type { Runtime, RuntimeOptions } from "../runtime/runtime.ts";
import { latchingIfFrozen } from "./estop.ts";
import type { Invocation } from "./invocation.ts";
import { asOwner, becomeOwner, handBack } from "./service-user.ts";

const LOCK_WAIT_MS = 15_000;
const RETRY_MS = 50;

/** A process owns one home at most. */
let unlock: (() => void) | undefined;

/** For a process that lives on after its runtime has stopped. */
export function unlockHome(): void {
  unlock?.();
  unlock = undefined;
}

/** A way to the site. `runtime` is set if this process is the one that owns it. */
export interface Access {
  session: Session;
  runtime?: Runtime;
}

export interface Ownership extends Pick<RuntimeOptions, "checkRestart" | "resumed"> {
  /** Poll, judge alarms and listen on the socket. */
  serve: boolean;
  isShadow?: boolean;
  /** If the config is broken, take the last one that ran. A daemon always does. */
  orLastGood?: boolean;
  /** Where logs go beside the home's file. */
  sinks?: Sink[];
  /** Called before the runtime starts, with what it will be. */
  starting?(runtime: Promise<Runtime>): void;
}

/** Hardware has one owner: the daemon if there is one, or else this process, under the home's lock. */
export async function reachSite(invocation: Invocation, ownership: Ownership): Promise<Access> {
  const { home } = invocation;
  const givesUpAtMs = systemClock.monotonic() + LOCK_WAIT_MS;
  while (systemClock.monotonic() < givesUpAtMs) {
    const session = await findDaemon(home);
    if (session) return { session: latchingIfFrozen(session, home) };
    const { tryLock } = await import("../linux/descriptor.ts");
    // With no folder there is nothing to lock, and loading the config will say so.
    unlock = existsSync(home.folder) ? tryLock(home.folder) : () => {};
    if (unlock) return await own(invocation, ownership);
    // The holder is a daemon that is starting or stopping, or a command that will soon end.
    await sleep(systemClock, RETRY_MS);
  }
  throw new Failure(
    "busy",
    `Another hermes-edge command is using ${home.folder}. Wait for it, or run a daemon for both.`,
  );
}

/** For a command that reads the home's files without owning it: finishes a restore that was cut short, or waits for one that runs. */
export async function awaitRestore(home: Home): Promise<void> {
  const givesUpAtMs = systemClock.monotonic() + LOCK_WAIT_MS;
  while (existsSync(home.restore)) {
    if (systemClock.monotonic() > givesUpAtMs) throw new Failure("busy", `${home.folder} is being restored.`);
    const { tryLockDescriptor } = await import("../linux/descriptor.ts");
    const { finishRestore } = await import("../profiles/swap.ts");
    await using folder = await open(home.folder);
    if (tryLockDescriptor(folder.fd)) {
      handBack(home.folder);
      return await asOwner(home.folder, async () => finishRestore(home));
    }
    await sleep(systemClock, RETRY_MS);
  }
}

async function own(
  { home, environment, verbose }: Invocation,
  { serve, isShadow, orLastGood = serve, sinks = [], starting, checkRestart, resumed }: Ownership,
): Promise<Access> {
  const [{ loadConfig }, { loadOrLastGood }, { Runtime }, { userName }] = await Promise.all([
    import("../runtime/config.ts"),
    import("../runtime/last-good.ts"),
    import("../runtime/runtime.ts"),
    import("../linux/users.ts"),
  ]);
  const who = await userName(process.getuid?.());
  await becomeOwner(home.folder);
  if (existsSync(home.restore)) (await import("../profiles/swap.ts")).finishRestore(home);
  const deploy = existsSync(home.deployOnTrial) ? await import("../runtime/deploy/change.ts") : undefined;
  // Whatever keeps the files from being put back, the plant must not be left without its alarms.
  const undone = await deploy?.undoUnfinished(home).catch(() => undefined);
  const load = () => (orLastGood ? loadOrLastGood(home, environment) : { config: loadConfig(home, environment) });
  const loaded = resumed && !undone ? { config: resumed.config } : load();
  if (undone) deploy?.renameBack(loaded.config, undone);
  const opening = Runtime.open(
    {
      home,
      ...loaded,
      ...{ orLastGood, isShadow, checkRestart, resumed, undone },
      environment,
      clock: systemClock,
      sinks: [rotatingFile(home.log), ...sinks],
      verbose,
    },
    serve,
  );
  starting?.(opening);
  const runtime = await opening;
  // Reading the config leaves more garbage than hours of polling do.
  if (serve) Bun.gc(true);
  const { log } = runtime.services;
  for (const event of ["unhandledRejection", "uncaughtException"]) process.removeAllListeners(event);
  process.on("unhandledRejection", (error) => log.error("fault", { error: messageOf(error) }));
  process.on("uncaughtException", (error) => {
    log.error("fault", { error: error.stack });
    void runtime.stop("fault");
  });
  return {
    runtime,
    session: localSession(runtime, { who, channel: "cli", role: "admin" }),
  };
}
