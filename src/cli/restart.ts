// A restart that keeps the outputs. The process that was the daemon starts the next one, and stays until that answers.
import { systemClock } from "../base/clock.ts";
import { Failure, messageOf, orNothing } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { clip } from "../base/text.ts";
import { atMost, sleep } from "../base/waiting.ts";
import { findDaemon } from "../channels/control/client.ts";
import { type Results, resultOf, type Session } from "../channels/session.ts";
import { toMs } from "../config/fields.ts";
import type { Environment, Home } from "../config/home.ts";
import { isRunning } from "../linux/process.ts";
import { RESTART_WITHIN } from "../runtime/reload-commands.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

/** How many earlier daemons wait for this one. Without systemd, whoever started the first knows no other process. */
export const FORERUNNERS = "HERMES_EDGE_FORERUNNERS";
const MAX_FORERUNNERS = 4;
const CHECK_LIMIT_MS = 60_000;
const ASK_EVERY_MS = 50;
/** For the exit before the wait, and for the start of the old version after it. */
const RETURN_MS = 30_000;

/** Throws unless the program that is now installed runs here and takes the config. Until then the daemon goes on. */
export async function checkSuccessor(program: readonly string[], { home, environment }: Invocation): Promise<void> {
  if (Number(environment[FORERUNNERS]) >= MAX_FORERUNNERS)
    throw new Failure("too_large", `Without systemd, at most ${MAX_FORERUNNERS} restarts can follow one start.`);
  let problem: string;
  try {
    const options = { env: environment, stdout: "ignore", stderr: "pipe", timeout: CHECK_LIMIT_MS } as const;
    const child = Bun.spawn([...program, "check", "--home", home.folder], { ...options, killSignal: "SIGKILL" });
    const [said, status] = await Promise.all([new Response(child.stderr).text(), child.exited]);
    if (status === 0) return;
    problem = said.trim() || `It ended with status ${status}.`;
  } catch (error) {
    problem = messageOf(error);
  }
  const message = `${program[0]} doesn't pass \`check\`, so the daemon goes on as it is. ${clip(problem, 2000)}`;
  throw new Failure("verify_failed", message);
}

export interface Successor {
  pid: number;
  kill(signal: NodeJS.Signals): void;
  /** Its exit status, if it is our child. */
  exited?: Promise<number>;
}

/** Starts the next daemon. The caller must have let go of the home. */
export function startSuccessor(program: readonly string[], environment: Environment): Successor {
  const command = [...program, ...process.argv.slice(2)];
  if (!environment.NOTIFY_SOCKET) {
    const env = { ...environment, [FORERUNNERS]: String(Number(environment[FORERUNNERS] ?? 0) + 1) };
    return Bun.spawn(command, { env, stdio: ["ignore", "inherit", "inherit"] });
  }
  // At a stop, systemd waits for a main process only if that was its own child when it was named, and kills any other
  // before the outputs are safe. So a shell starts it and leaves, and systemd adopts it.
  const env = { ...environment, [FORERUNNERS]: undefined };
  const shell = Bun.spawnSync(["/bin/sh", "-c", '"$@" >&2 & echo $!', "sh", ...command], { env, stderr: "inherit" });
  const pid = Number(shell.stdout.toString());
  if (!(pid > 0)) throw new Error("The shell started nothing.");
  return { pid, kill: (signal) => void orNothing(() => process.kill(pid, signal)) };
}

/** Whether it came up in time. If not, it has been ended. `waiting` is called throughout. */
export async function comesUp(successor: Successor, home: Home, withinMs: number, waiting: () => void) {
  const givesUpAtMs = systemClock.monotonic() + withinMs;
  while (isRunning(successor.pid) && systemClock.monotonic() < givesUpAtMs) {
    waiting();
    if ((await statusOf(home))?.pid === successor.pid) return true;
    await sleep(systemClock, ASK_EVERY_MS);
  }
  if (isRunning(successor.pid)) successor.kill("SIGKILL");
  while (isRunning(successor.pid)) await sleep(systemClock, ASK_EVERY_MS);
  return false;
}

function statusOf(home: Home): Promise<Results["status"] | undefined> {
  const asking = findDaemon(home).then((session) => session && resultOf(session.call("status", {})));
  return atMost(systemClock, 1000, asking);
}

/** The command at a shell, which waits to say how it went. */
export async function restart(session: Session, given: { within?: string }, invocation: Invocation): Promise<Outcome> {
  const { pid } = await resultOf(session.call("restart", given));
  const givesUpAtMs = systemClock.monotonic() + toMs(given.within ?? RESTART_WITHIN) + RETURN_MS;
  while (systemClock.monotonic() < givesUpAtMs) {
    const status = await statusOf(invocation.home);
    if (status?.pid === pid) throw new Failure("verify_failed", en.restartFailed);
    if (status) {
      tell(invocation, `hermes-edge ${status.version} runs as pid ${status.pid}.`);
      return { result: { pid: status.pid, version: status.version } };
    }
    await sleep(systemClock, ASK_EVERY_MS);
  }
  throw new Failure(
    "unknown",
    `No daemon has come up, and the outputs aren't known to be safe. See ${invocation.home.log}.`,
  );
}
