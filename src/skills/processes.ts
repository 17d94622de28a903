import { every, systemClock } from "../base/clock.ts";
import { ERROR_STATUS, type ErrorCode, Failure, failed, messageOf } from "../base/errors.ts";
import { linesOf, TOO_LONG } from "../base/lines.ts";
import { en, type Messages } from "../base/messages/en.ts";
import { languageOf } from "../base/messages/index.ts";
import type { Services } from "../base/services.ts";
import { clip, oneLine, parseJson } from "../base/text.ts";
import { Deadline, unlessAborted } from "../base/waiting.ts";
import { anonymousMbOf } from "../linux/memory.ts";
import { familyOf, lineageOf, OWN_COMMAND } from "../linux/process.ts";
import { CHILD_COMMAND, type ChildRequest, type CONTEXT_METHODS, MAX_OUTPUT_CHARS, report } from "./protocol.ts";

export const MAX_AT_ONCE = 4;
const MAX_ASKS = 200;
const WEIGH_EVERY_MS = 20;

export interface ProcessOptions {
  folder: string;
  timeoutMs: number;
  secrets?: Record<string, string>;
  signal: AbortSignal;
}

/** What is awaited through this doesn't count as the tool's time. */
export type Untimed = <T>(work: Promise<T>) => Promise<T>;

/** Answers a tool's use of its context: gives the value, or throws. */
export type ContextHandler = (
  method: (typeof CONTEXT_METHODS)[number],
  given: unknown[],
  untimed: Untimed,
) => Promise<unknown>;

type Child = Bun.Subprocess<"pipe", "pipe", "pipe">;

/** Runs others' code, each call in a process of its own, within limits on time, memory and output. */
export class Processes {
  private readonly running = new Set<number>();

  constructor(
    private readonly limitMb: () => number,
    readonly services: Pick<Services, "say"> = { say: en },
  ) {}

  /** Whether the process is one of these, or was started by one. */
  includes(pid: number): boolean {
    return this.running.size > 0 && lineageOf(pid).some((one) => this.running.has(one));
  }

  endAll(): void {
    for (const pid of this.running) kill(-pid);
  }

  request(request: ChildRequest, options: ProcessOptions, answer: ContextHandler): Promise<unknown> {
    const { say } = this.services;
    return this.supervise([...OWN_COMMAND, CHILD_COMMAND], options, async (child, deadline, breach) => {
      const tell = (message: object) =>
        Promise.resolve(child.stdin.write(`${JSON.stringify(message)}\n`))
          .then(() => child.stdin.flush())
          .catch(() => {});
      const printed = gather([child.stderr], breach, say);
      let asks = 0;
      void tell({ ...request, language: languageOf(say) });
      for await (const line of linesOf(child.stdout, MAX_OUTPUT_CHARS)) {
        deadline.signal.throwIfAborted();
        if (line === TOO_LONG) throw tooMuch(say);
        const { data } = report.safeParse(parseJson(line));
        if (!data) throw new Failure("tool_failed", say.toolGarbled);
        if ("done" in data) return data.done;
        if ("error" in data) throw new Failure(codeOf(data.code), clip(data.error, 1000));
        if (++asks > MAX_ASKS) throw new Failure("tool_failed", say.toolOverAsks(MAX_ASKS));
        const answering = answer(data.ask, data.given, (work) => deadline.excluding(work));
        void tell(await answering.then((result) => ({ ok: true, result }), failed));
      }
      await child.exited;
      const last = oneLine((await printed).slice(-300));
      throw new Failure("tool_failed", say.toolDied(child.signalCode, child.exitCode, last));
    });
  }

  program(words: readonly string[], options: ProcessOptions): Promise<{ status: number; output: string }> {
    return this.supervise(words, options, async (child, _deadline, breach) => {
      await child.stdin.end();
      const [status, output] = await Promise.all([
        child.exited,
        gather([child.stdout, child.stderr], breach, this.services.say),
      ]);
      return { status, output };
    });
  }

  private async supervise<T>(
    words: readonly string[],
    options: ProcessOptions,
    talk: (child: Child, deadline: Deadline, breach: (why: Failure) => void) => Promise<T>,
  ): Promise<T> {
    const { folder, timeoutMs, secrets, signal } = options;
    const { say } = this.services;
    signal.throwIfAborted();
    if (this.running.size >= MAX_AT_ONCE) throw new Failure("busy", say.toolsBusy(MAX_AT_ONCE));
    const breached = new AbortController();
    const breach = (why: Failure) => breached.abort(why);
    const late = () => new Failure("timeout", say.toolTimedOut(timeoutMs / 1000));
    // A process runs in real time, whatever the site's clock.
    using deadline = new Deadline(systemClock, timeoutMs, late, AbortSignal.any([signal, breached.signal]));
    const child = start(words, folder, secrets, say);
    this.running.add(child.pid);
    const stopWeighing = every(systemClock, WEIGH_EVERY_MS, () => {
      const usedMb = familyOf(child.pid).reduce((sum, pid) => sum + anonymousMbOf(pid), 0);
      if (usedMb > this.limitMb()) breach(new Failure("tool_failed", say.toolOverMemory(this.limitMb())));
    });
    try {
      return await unlessAborted(talk(child, deadline, breach), deadline.signal);
    } finally {
      stopWeighing();
      // Its group, and whatever has left that.
      for (const pid of [...(child.exitCode === null ? familyOf(child.pid).slice(1) : []), -child.pid]) kill(pid);
      await child.exited;
      this.running.delete(child.pid);
    }
  }
}

function start(words: readonly string[], cwd: string, secrets: ProcessOptions["secrets"], say: Messages): Child {
  const env = {
    PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
    LANG: "C.UTF-8",
    HOME: cwd,
    ...secrets,
  };
  try {
    return Bun.spawn([...words], { cwd, env, detached: true, stdin: "pipe", stdout: "pipe", stderr: "pipe" });
  } catch (error) {
    throw new Failure("tool_failed", say.toolNotStarted(String(words[0]), messageOf(error)));
  }
}

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {}
}

function tooMuch(say: Messages): Failure {
  return new Failure("tool_failed", say.toolOverOutput(MAX_OUTPUT_CHARS));
}

async function gather(
  streams: readonly ReadableStream<Uint8Array>[],
  breach: (why: Failure) => void,
  say: Messages,
): Promise<string> {
  let text = "";
  const read = async (stream: ReadableStream<Uint8Array>) => {
    const decoder = new TextDecoder();
    for await (const bytes of stream) {
      text += decoder.decode(bytes, { stream: true });
      if (text.length > MAX_OUTPUT_CHARS) return breach(tooMuch(say));
    }
  };
  await Promise.allSettled(streams.map(read));
  return text;
}

function codeOf(code: string | undefined): ErrorCode {
  return code !== undefined && Object.hasOwn(ERROR_STATUS, code) ? (code as ErrorCode) : "tool_failed";
}
