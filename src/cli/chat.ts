import { systemClock } from "../base/clock.ts";
import { en } from "../base/messages/en.ts";
import { atMost } from "../base/waiting.ts";
import { Chat, type ChatOptions } from "../channels/console/chat.ts";
import { languageOf } from "../channels/console/dialogue.ts";
import { Editor, localEditor } from "../channels/console/editor.ts";
import { PlainTerminal, type Terminal } from "../channels/console/terminal.ts";
import { COMMANDS } from "../runtime/commands.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { outcomeOf } from "./daemon.ts";
import type { Invocation, Outcome } from "./invocation.ts";
import { type Access, reachSite } from "./ownership.ts";

export async function chat(invocation: Invocation): Promise<Outcome> {
  const access = await serveOrJoin(invocation);
  if (invocation.interactive && !invocation.json) {
    const owner = access.runtime ? "No daemon was running, so alarms run for as long as this chat does. " : "";
    invocation.out.write(`${owner}/help lists the commands, and Ctrl-D leaves.\n`);
  }
  const secured = access.runtime?.securedOnExit ?? [];
  if (secured.length > 0 && !invocation.json) {
    invocation.err.write(`When this chat ends, these outputs go to their safe value: ${secured.join(", ")}.\n`);
    await invocation.err.flushed();
  }
  await talk(access, invocation, {});
  return { exitStatus: await leave(access, invocation) };
}

export function serveOrJoin(invocation: Invocation): Promise<Access> {
  const starting = (opening: Promise<Runtime>) => {
    const early = new AbortController();
    stopOn(["SIGTERM", "SIGHUP"], opening);
    // Once the chat is up, Ctrl-C is its to handle.
    stopOn(["SIGINT"], opening, early.signal);
    void opening.catch(() => {}).then(() => early.abort());
  };
  return reachSite(invocation, { serve: true, starting });
}

/** Holds a chat on the process's own input, or on the given terminal, until it or the runtime ends. */
export async function talk(
  { session, runtime }: Access,
  { interactive, json, verbose, paint, out, flags }: Invocation,
  { extras, terminal: given }: Pick<ChatOptions, "extras"> & { terminal?: Terminal },
): Promise<void> {
  // A frozen daemon must not keep /estop from being typed.
  const say = (await atMost(systemClock, 1000, languageOf(session))) ?? en;
  const interrupt = () => talking.interrupt();
  const terminal: Terminal =
    given ?? (interactive && !json ? localEditor(out, systemClock) : PlainTerminal.of(Bun.stdin.stream(), out));
  const options = { commands: COMMANDS, say, paint, verbose, json, conversation: flags.conversation, extras };
  const talking = new Chat(session, terminal, options);
  if (terminal instanceof Editor) terminal.typist = talking;
  process.on("SIGINT", interrupt);
  void runtime?.stopped.then(() => talking.end());
  await talking.run();
  terminal.close();
}

/** Stops the runtime if it is this process's, and gives the exit status. */
export async function leave({ runtime }: Access, { err }: Invocation): Promise<number | undefined> {
  if (!runtime) return 0;
  const exit = await runtime.stop("asked");
  if (exit.reason === "memory") err.write("Stopped, because memory stayed above runtime.memory_limit_mb.\n");
  if (exit.unreached.length > 0)
    err.write(`These outputs didn't reach their safe value: ${exit.unreached.join(", ")}.\n`);
  return outcomeOf(exit).exitStatus;
}

/** Takes the signals from before the start, since an alarm may move an output in the very first poll. */
function stopOn(signals: readonly NodeJS.Signals[], opening: Promise<Runtime>, until?: AbortSignal): void {
  const stop = () => until?.aborted || opening.then((runtime) => runtime.stop("asked")).catch(() => {});
  for (const signal of signals) process.on(signal, stop);
}
