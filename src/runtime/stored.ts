import { hasCode, messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import { atMost } from "../base/waiting.ts";
import { dropRevoked } from "../channels/http/tokens.ts";
import type { Disk } from "../store/disk.ts";
import type { Store } from "../store/store.ts";
import { openLockouts } from "./lockouts.ts";
import { mustStayReflexOnly } from "./memory-guard.ts";
import type { Records } from "./records.ts";

/** A disk that is slower than this doesn't keep the alarms from running. */
const WAIT_MS = 5000;

/**
 * The state from before. Only a newer database stops the start, unless it `mustRun`: with a broken one, the plant is still protected.
 * `unreadable` names a file whose loss may have lifted a lock-out, or left a lease open.
 */
export async function loadStored(
  store: Store,
  records: Records,
  disk: Disk,
  { clock, log }: Services,
  mustRun = false,
) {
  const found = { mustStayReflexOnly: false };
  const hadDatabase = disk.exists(store.path);
  let isWanted = true;
  let problem: unknown;
  const load = async () => {
    await records.load(() => isWanted, hadDatabase);
    found.mustStayReflexOnly = await mustStayReflexOnly(store, clock.now());
  };
  const loading = load().catch((error) => {
    problem = error;
  });
  await atMost(clock, WAIT_MS, loading);
  isWanted = false;
  if (hasCode(problem, "newer_data") && !mustRun) throw problem;
  if (problem) log.error("store.failed", { error: messageOf(problem) });
  const { lockouts, leases, saved } = records;
  const isWhole = saved.isLoaded && store.replacements === 0;
  const isLost = openLockouts(lockouts, saved, { hadDatabase, isWhole });
  dropRevoked(saved, lockouts);
  if (leases.found !== "good") leases.rewrite();
  if (isLost) return { ...found, unreadable: lockouts.found === "missing" && !isWhole ? store.path : lockouts.path };
  return { ...found, unreadable: leases.found === "unreadable" ? leases.path : undefined };
}
