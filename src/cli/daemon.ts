import { Failure } from "../base/errors.ts";
import { standardError } from "../base/log.ts";
import type { Exit, Runtime } from "../runtime/runtime.ts";
import type { Invocation, Outcome } from "./invocation.ts";
import { reachSite } from "./ownership.ts";

/** EX_TEMPFAIL: a supervisor should start it again. */
const MEMORY_EXIT_STATUS = 75;

export async function run(invocation: Invocation): Promise<Outcome> {
  const starting = (opening: Promise<Runtime>) => {
    stopOn(["SIGTERM", "SIGINT"], opening);
    const call = {
      caller: { who: "SIGHUP", channel: "signal", role: "admin" },
      signal: new AbortController().signal,
    } as const;
    process.on("SIGHUP", () => opening.then((runtime) => runtime.dispatch("reload", {}, call)).catch(() => {}));
  };
  const { runtime } = await reachSite(invocation, {
    serve: true,
    isShadow: "shadow" in invocation.flags,
    sinks: [standardError],
    starting,
  });
  if (!runtime) throw new Failure("already_running", `A daemon is already running for ${invocation.home.folder}.`);
  const { environment } = invocation;
  if (environment.NOTIFY_SOCKET)
    (await import("./watchdog.ts")).reportToSystemd(runtime, environment.NOTIFY_SOCKET, environment);
  return outcomeOf(await runtime.stopped);
}

/** Takes the signals from before the start, since an alarm may move an output in the very first poll. */
export function stopOn(signals: readonly NodeJS.Signals[], opening: Promise<Runtime>, until?: AbortSignal): void {
  const stop = () => until?.aborted || opening.then((runtime) => runtime.stop("asked")).catch(() => {});
  for (const signal of signals) process.on(signal, stop);
}

export function outcomeOf(exit: Exit): Outcome {
  const statuses = { asked: 0, memory: MEMORY_EXIT_STATUS, fault: 1 };
  return { result: exit, exitStatus: statuses[exit.reason] };
}
