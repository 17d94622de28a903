// Shows that the simulation can fail: each fault is planted in the source as that is loaded, in a process of its own.
import { join } from "node:path";

const MOST_SEEDS = 3000;

/** By name: a file of src/, a text in it, and what takes that text's place. */
export const FAULTS: Record<string, [file: string, right: string, wrong: string]> = {
  "a rule outranks an alarm": ["safety/claims.ts", '"alarm", "sequence", "rule"', '"rule", "alarm", "sequence"'],
  "an alarm outranks manual": ["safety/claims.ts", '"exit", "manual", "alarm"', '"exit", "alarm", "manual"'],
  "the less severe alarm wins": [
    "safety/claims.ts",
    "(b.severity ?? 0) - (a.severity ?? 0)",
    "(a.severity ?? 0) - (b.severity ?? 0)",
  ],
  "a fallback isn't kept on disk": ["safety/claims.ts", "this.kept[set](FALLBACK_PREFIX + point, saved);", ""],
  "a lease isn't kept on disk": ["safety/leases.ts", "this.kept.set(keyOf(lease), lease);", ""],
  "an interrupted lease isn't made safe": [
    "safety/leases.ts",
    "this.goSafe({ ...lease, point, isRestated: () => comesAgain })",
    "this.plant.find(point)?.write?.safe",
  ],
  "a failed write isn't retried": ["safety/reconciler.ts", "backoffMs(++this.failures)", "1e9"],
  "a change from outside isn't set back": [
    "safety/reconciler.ts",
    "point.write.verify && !holdsValue(point, found, target.value)",
    "false",
  ],
  "a disabled device is out of reach": ["safety/reconciler.ts", "REACH_DISABLED.includes(first.ground)", "false"],
  "bad data doesn't trip an interlock": [
    "safety/interlocks.ts",
    "watcher.evaluate(interlock) === true",
    "watcher.evaluate(interlock) !== false",
  ],
  "min_on doesn't bind the safe value": ["safety/limits.ts", 'ground === "automation" || ground === "lease"', "false"],
  "a write goes past a rule": ["safety/gate.ts", 'level === "rule" && value !== claim.value', "false"],
  "going safe waits for the disk": ["safety/gate.ts", "endsSomething ? undefined : record", "record"],
  "manual isn't kept on disk": ["safety/manual.ts", "!state || !this.taken.has(point)", "!state"],
  "a change in manual isn't told": ["safety/manual.ts", "this.disturbed.has(point) ||", "true ||"],
  "a rename drops manual": ["runtime/renames.ts", "carry(config.points, lockouts, MANUAL_PREFIX);", ""],
  "a config may orphan a lock-out": ["runtime/lockouts.ts", '!known.has(name) && !name.includes(":")', "false"],
  "a latch goes with state.db": ["automation/alarms/record.ts", "latch !== undefined;", "flags?.latched === true;"],
  "a restart drops an escalation": ["automation/alarms/record.ts", "kept.escalations[at] ?? {", "{"],
  "bad data restarts a delay": ["automation/alarms/state.ts", "(state.pausedWithMs ?? delayMs)", "delayMs"],
  "a job's end is told before it is kept": [
    "tasks/tasks.ts",
    "await jobStore.keep(job);",
    "await new Promise((resolve) => this.services.clock.after(400, () => resolve(0))).then(() => jobStore.keep(job));",
  ],
  "a restore drops manual": [
    "profiles/merge.ts",
    "(one) => one !== REVOKED_KEY",
    "(one) => !one.startsWith(MANUAL_PREFIX)",
  ],
  "a pause ages values": ["plant/plant.ts", "MAX_EXCUSED_MS = 5000", "MAX_EXCUSED_MS = 0"],
};

export function pathOf(file: string): string {
  return join(import.meta.dir, "../../src", file);
}

/** The first seed that breaks a promise, with its explanation. */
async function firstCatch([file, right, wrong]: [string, string, string]): Promise<string | undefined> {
  const source = await Bun.file(pathOf(file)).text();
  if (!source.includes(right)) throw new Error(`${file} no longer has ${right}`);
  const contents = source.replace(right, () => wrong);
  Bun.plugin({
    name: "fault",
    setup: (build) => void build.onLoad({ filter: new RegExp(`/src/${file}$`) }, () => ({ contents, loader: "ts" })),
  });
  const { explainSeed, trySeed } = await import("../../src/sim/proof/search.ts");
  for (let seed = 1; seed <= MOST_SEEDS; seed++) if ((await trySeed(seed)).violation) return await explainSeed(seed);
  return undefined;
}

if (import.meta.main) {
  const fault = FAULTS[process.argv[2] ?? ""];
  if (fault) {
    const explanation = await firstCatch(fault);
    console.log(explanation ?? `NOT CAUGHT in ${MOST_SEEDS} seeds`);
    process.exit(explanation ? 0 : 1);
  }
  for (const name of Object.keys(FAULTS)) {
    const { stdout, exitCode } = await Bun.$`${process.execPath} ${import.meta.path} ${name}`.quiet().nothrow();
    console.log(`${name}: ${String(stdout).split("\n", 1)[0] || "CAN'T BE PLANTED"}`);
    process.exitCode ||= exitCode;
  }
}
