import { systemClock } from "../base/clock.ts";
import { type Envelope, errorBody, Failure, unwrap } from "../base/errors.ts";
import { CATALOGUES } from "../base/messages/index.ts";
import type { Progress } from "../base/operation.ts";
import { traceLine } from "../base/style.ts";
import { Dialogue } from "../channels/console/dialogue.ts";
import { localEditor } from "../channels/console/editor.ts";
import { argumentsOf } from "../channels/console/syntax.ts";
import { MAX_LINE_CHARS, PlainTerminal } from "../channels/console/terminal.ts";
import { findDaemon, noDaemon } from "../channels/control/client.ts";
import type { CommandName, Session } from "../channels/session.ts";
import { COMMANDS } from "../runtime/commands.ts";
import { latchAtOnce, latchingIfFrozen } from "./estop.ts";
import type { Invocation, Outcome } from "./invocation.ts";
import { type Access, reachSite } from "./ownership.ts";

const EXIT_STATUS = { done: 0, failed: 1, waits: 3 };

/** Sends one command to the site, and prints its result. */
export async function command(name: CommandName, invocation: Invocation): Promise<Outcome> {
  if (
    name === "rules-test" &&
    (invocation.operands.length > 1 || /\.(?:csv|tsv|txt)$/i.test(invocation.operands[0] ?? ""))
  )
    return await (await import("./rules.ts")).testOnFile(invocation);
  const fromInput = name === "ask" && invocation.operands.join() === "-";
  const operands = fromInput ? [await readRequest()] : invocation.operands;
  const given = argumentsOf(COMMANDS[name], { ...invocation, operands }, COMMANDS);
  const { session, runtime } = await reach(name, given, invocation);
  const inSteps = stepsAtShell(name, given, session, invocation);
  if (inSteps) return await inSteps.finally(() => runtime?.stop("asked"));

  const cancelling = new AbortController();
  const cancel = () => cancelling.abort(new Failure("cancelled", CATALOGUES.en.cancelled));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, cancel);
  const envelope = await converse(
    name,
    given,
    session,
    { ...invocation, interactive: invocation.interactive && !fromInput },
    cancelling.signal,
    cancel,
  );

  const left = runtime && (await session.call("approvals", {}));
  if (left?.ok && left.result.length > 0) {
    invocation.err.write(
      "No daemon is running, so this confirmation ends here. Ask at a terminal, or start `hermes-edge run`.\n",
    );
  }
  await runtime?.stop("asked");
  const result = unwrap(envelope);
  const standing = COMMANDS[name].standing?.(result, COMMANDS) ?? "done";
  return { result, exitStatus: EXIT_STATUS[standing] };
}

/** Some commands take several calls at a shell, which has files and can wait. Undefined for any other. */
function stepsAtShell(
  name: CommandName,
  given: object,
  session: Session,
  invocation: Invocation,
): Promise<Outcome> | undefined {
  const { csv } = COMMANDS[name];
  const { flags } = invocation;
  const forwarded: { boxes?: "all" | string[]; command?: string } = name === "fleet" ? given : {};
  const { boxes, command: sent = name } = forwarded;
  if (csv && "csv" in flags)
    return import("./export.ts").then(({ exportCsv }) => exportCsv({ name, ...csv }, given, session, invocation));
  if (name === "memory-export")
    return import("./export.ts").then(({ exportMemories }) => exportMemories(session, invocation));
  if (name === "memory-add" && "file" in flags)
    return import("./memory.ts").then(({ addFile }) => addFile(session, invocation));
  if (name === "restart") return import("./restart.ts").then(({ restart }) => restart(session, given, invocation));
  if (sent === "deploy" || sent === "rollback")
    return import("./deploy.ts").then(({ deploy }) => deploy({ command: sent, boxes }, session, invocation));
  return undefined;
}

async function reach(name: CommandName, given: { reason?: string }, invocation: Invocation): Promise<Access> {
  const { home } = invocation;
  const session = await findDaemon(home);
  if (session) return { session: latchingIfFrozen(session, home) };
  if (COMMANDS[name].needsDaemon) throw noDaemon(home.socket);
  if (name !== "estop") return await reachSite(invocation, { serve: false });
  const isLatched = await latchAtOnce(home, given.reason);
  return await reachSite(invocation, { serve: false, orLastGood: true }).catch((error) => {
    const { code, message } = errorBody(error);
    throw new Failure(
      code,
      `The emergency stop is ${isLatched ? "latched, but" : "NOT latched, and"} NO output was written. ${message}`,
    );
  });
}

async function converse(
  name: CommandName,
  given: object,
  session: Session,
  { json, verbose, interactive, out, err, paint }: Invocation,
  signal: AbortSignal,
  cancel: () => void,
): Promise<Envelope> {
  const trace = verbose ? (line: string) => err.write(`${line}\n`) : undefined;
  const progress = (event: Progress) => event.kind === "trace" && trace?.(traceLine(event.entry));
  if (json) return await session.call(name, given, { signal, progress: trace && progress });
  const options = { commands: COMMANDS, paint, trace };
  if (!interactive || !COMMANDS[name].confirms) {
    return await new Dialogue(session, new PlainTerminal([].values(), out), options).run(name, given, signal);
  }
  const terminal = localEditor(out, systemClock);
  terminal.typist = { interrupt: cancel, leave: cancel };
  const dialogue = new Dialogue(session, terminal, { ...options, confirms: true });
  return await dialogue.run(name, given, signal).finally(() => terminal.close());
}

/** Stops reading just past the bound, which is enough for the request to be refused. */
async function readRequest(): Promise<string> {
  const decoder = new TextDecoder();
  let text = "";
  for await (const bytes of Bun.stdin.stream()) {
    text += decoder.decode(bytes, { stream: true });
    if (text.trim().length > MAX_LINE_CHARS || text.length > 16 * MAX_LINE_CHARS) {
      throw new Failure("too_large", CATALOGUES.en.tooLong(MAX_LINE_CHARS));
    }
  }
  return text;
}
