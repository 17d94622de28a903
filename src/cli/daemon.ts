import { Failure, orNothing } from "../base/errors.ts";
import { standardError } from "../base/log.ts";
import { endWithParent, installedCommand } from "../linux/process.ts";
import type { Exit, Runtime } from "../runtime/runtime.ts";
import type { Invocation, Outcome } from "./invocation.ts";
import { type Ownership, reachSite, unlockHome } from "./ownership.ts";
import { checkSuccessor, comesUp, FORERUNNERS, startSuccessor } from "./restart.ts";

/** EX_TEMPFAIL: a supervisor should start it again. */
const MEMORY_EXIT_STATUS = 75;
const SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

export async function run(invocation: Invocation): Promise<Outcome> {
  const { home, environment } = invocation;
  const program = installedCommand();
  if (environment[FORERUNNERS]) endWithParent();
  // Until it owns the site, there is nothing to make safe.
  let hear = (signal: NodeJS.Signals): unknown => signal === "SIGHUP" || process.exit(1);
  let isEnding = false;
  const ownership: Ownership = {
    serve: true,
    isShadow: "shadow" in invocation.flags,
    sinks: [standardError],
    checkRestart: () => checkSuccessor(program, invocation),
    // From before the start, since an alarm may move an output in the very first poll.
    starting(opening) {
      hear = (signal) => void opening.then((runtime) => obey(runtime, signal)).catch(() => {});
      if (isEnding) hear("SIGTERM");
    },
  };
  for (const signal of SIGNALS)
    process.on(signal, () => {
      isEnding ||= signal !== "SIGHUP";
      hear(signal);
    });

  for (;;) {
    const { runtime } = await reachSite(invocation, ownership);
    if (!runtime) throw new Failure("already_running", `A daemon is already running for ${home.folder}.`);
    const { NOTIFY_SOCKET } = environment;
    const notify = NOTIFY_SOCKET
      ? (await import("./watchdog.ts")).reportToSystemd(runtime, NOTIFY_SOCKET, environment)
      : undefined;
    const exit = await runtime.stopped;
    if (exit.restartWithinMs === undefined) return outcomeOf(exit);

    unlockHome();
    const successor = isEnding ? undefined : orNothing(() => startSuccessor(program, environment));
    // One that is still starting might die of the signal with nothing written, so this process makes the outputs safe.
    hear = () => isEnding && successor?.kill("SIGKILL");
    if (successor && (await comesUp(successor, home, exit.restartWithinMs, () => notify?.("WATCHDOG=1")))) {
      if (notify) {
        notify(`MAINPID=${successor.pid}`);
        return {};
      }
      hear = (signal) => successor.kill(signal);
      Bun.gc(true);
      return { exitStatus: await successor.exited };
    }
    const { config, services } = runtime;
    ownership.resumed = { config, stopReason: isEnding ? undefined : services.say.restartFailed };
  }
}

async function obey(runtime: Runtime, signal: NodeJS.Signals): Promise<void> {
  const caller = { who: "SIGHUP", channel: "signal", role: "admin" } as const;
  if (signal === "SIGHUP") await runtime.dispatch("reload", {}, { caller, signal: new AbortController().signal });
  else await runtime.stop("asked");
}

export function outcomeOf(exit: Exit): Outcome {
  const statuses = { asked: 0, restart: 0, memory: MEMORY_EXIT_STATUS, fault: 1 };
  return { result: exit, exitStatus: statuses[exit.reason] };
}
