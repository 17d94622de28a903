import { every, systemClock } from "../base/clock.ts";
import type { Environment } from "../config/home.ts";
import { parserMemoryMb } from "../config/outline.ts";
import { cgroupLimitMb, notifierTo } from "../linux/supervisor.ts";
import type { SiteConfig } from "../runtime/config.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { MAX_AT_ONCE } from "../skills/processes.ts";

const BINARY_PAGES_MB = 64;

/** What the unit's `MemoryMax` must allow: the daemon, its skills' processes, and the parser of a reload. */
export function unitMemoryMb({ memoryLimitMb, skills, texts }: SiteConfig): number {
  return memoryLimitMb + BINARY_PAGES_MB + MAX_AT_ONCE * skills.memory_limit_mb + parserMemoryMb(Object.values(texts));
}

/** Tells systemd that the daemon is ready, and feeds its watchdog for as long as polling and alarms turn. Gives the way to tell it more. */
export function reportToSystemd(runtime: Runtime, socket: string, { WATCHDOG_USEC }: Environment) {
  const { log } = runtime.services;
  const notify = notifierTo(socket);
  notify("READY=1");
  const [limitMb, neededMb] = [cgroupLimitMb(), unitMemoryMb(runtime.config)];
  if (limitMb < neededMb)
    log.warn("memory.cgroup_too_small", { message: `Raise the unit's MemoryMax from ${limitMb}M to ${neededMb}M.` });
  const periodMs = Number(WATCHDOG_USEC) / 1000 / 4;
  const feed = () => {
    const stalled = runtime.stalled();
    if (stalled.length === 0) notify("WATCHDOG=1");
    else log.error("stalled", { stalled });
  };
  if (periodMs > 0) void runtime.stopped.then(every(systemClock, periodMs, feed));
  return notify;
}
