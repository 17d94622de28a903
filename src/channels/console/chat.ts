import { isStopRequest } from "../../agent/language/stop.ts";
import { type Envelope, Failure, failed } from "../../base/errors.ts";
import type { Notice } from "../../base/events.ts";
import { TOO_LONG } from "../../base/lines.ts";
import type { Messages } from "../../base/messages/en.ts";
import type { Paint, Tone } from "../../base/style.ts";
import { isRecord, jsonOf, newId, printable } from "../../base/text.ts";
import { type CommandName, type CommandTable, isCommand, type Session } from "../session.ts";
import { Completion } from "./completion.ts";
import { Dialogue } from "./dialogue.ts";
import { slashHelp } from "./slash.ts";
import { argumentsOf, findIn, slashWords, typedCommand, unknownSlash } from "./syntax.ts";
import { MAX_LINE_CHARS, NOISY, type Terminal, type Typed, type Typist } from "./terminal.ts";

/** Notices that aren't listed are already told by the dialogue that caused them. */
const NOTICE_TONES: Partial<Record<Notice["event"], Tone>> = {
  "alarm.raised": "red",
  "alarm.cleared": "green",
  "alarm.escalated": "red",
  "alarm.chattering": "yellow",
  "alarm.flood": "red",
  "alarm.diagnosed": "dim",
  "alarm.step_failed": "yellow",
  "rule.failed": "yellow",
  "rule.halted": "red",
  "task.failed": "yellow",
  "plan.interrupted": "red",
  "estop.engaged": "red",
  "estop.released": "green",
  "interlock.tripped": "yellow",
  "config.refused": "red",
  "device.restarted": "yellow",
  "device.safe": "red",
  "output.set": "dim",
  "output.failed": "red",
  "output.disturbed": "yellow",
  "memory.low": "yellow",
  "memory.recovered": "green",
};

/** The runtime's own alarms whose cause is one of those notices. Their raise would say it a second time. */
const TOLD_ALARMS = /^(?:disturbed:|failed:|halted:|stopped:|config:)/;

/** A slash command that belongs to the console's owner, not to the runtime. */
export interface ExtraCommand {
  operands: string;
  summary: string;
  run(operands: string[], signal: AbortSignal): string | Promise<string>;
}

export interface ChatOptions {
  commands: CommandTable;
  say: Messages;
  paint: Paint;
  verbose: boolean;
  /** One envelope for each line, and nothing else. */
  json: boolean;
  conversation?: string;
  extras?: Record<string, ExtraCommand>;
  /** Ctrl-C with nothing to cancel doesn't end it. */
  stays?: boolean;
  /** Called with each line that came whole. */
  heard?(): void;
}

/** The console: free text goes to the agent, and a line that starts with a slash is a command. */
export class Chat implements Typist {
  private readonly completion: Completion;
  private readonly dialogue: Dialogue;
  private readonly ended = new AbortController();
  private busy: AbortController | undefined;
  private conversation: string;

  constructor(
    private readonly session: Session,
    private readonly terminal: Terminal,
    private readonly options: ChatOptions,
  ) {
    const { commands, paint, verbose } = options;
    const trace = verbose ? (line: string) => terminal.announce(paint("dim", line)) : undefined;
    this.dialogue = new Dialogue(session, terminal, { commands, paint, trace, confirms: true });
    this.conversation = options.conversation ?? newId("chat");
    this.completion = new Completion(commands, Object.keys(this.ownCommands()));
  }

  /** Returns at the end of input, on `/quit`, or after `end`. */
  async run(): Promise<void> {
    const unsubscribe = this.session.subscribe((notice) => this.announce(notice));
    // Before the first prompt, so that Tab works as soon as there is one.
    if (this.terminal.showBusy) await this.completion.learn(this.session);
    while (!this.ended.signal.aborted) {
      const line = await this.terminal.read("> ", this.ended.signal);
      if (line === undefined) break;
      this.busy = new AbortController();
      const showIdle = this.terminal.showBusy?.();
      const envelope = await this.handle(line, this.busy.signal).catch(failed);
      showIdle?.();
      this.busy = undefined;
      if (envelope && this.options.json) this.terminal.write(`${jsonOf(envelope)}\n`);
      else if (envelope?.ok === false)
        this.terminal.announce(this.options.paint("yellow", printable(envelope.error.message)));
    }
    unsubscribe();
  }

  /** Ctrl-C: cancels the request under way, or leaves if there is none. */
  interrupt(): void {
    if (this.busy) this.busy.abort(new Failure("cancelled", this.options.say.cancelled));
    else if (!this.options.stays) this.ended.abort();
  }

  leave(): void {
    this.end();
  }

  choices(before: string): string[] {
    return this.completion.after(before);
  }

  /** The emergency stop doesn't wait behind a request or a question, and noise doesn't void it. Gives whether the line was one. */
  takeIfUrgent(line: string): boolean {
    const stop = /^\s*\/(?:fleet\s+(\S+)\s+)?estop(?:\s+(?!release\s*$)(.*))?$/.exec(line);
    if (!stop && !isStopRequest(line)) return false;
    const [, boxes, ...reason] = stop ?? [];
    const name = stop ? (boxes ? "fleet" : "estop") : "ask";
    const operands = stop ? [...(boxes ? [boxes, "estop"] : []), ...reason.filter(Boolean)] : [line];
    const { commands, paint } = this.options;
    void this.session.call(name, argumentsOf(commands[name], { operands, flags: {} }, commands)).then((envelope) => {
      this.terminal.announce(
        envelope.ok ? commands[name].print(envelope.result, paint, commands) : printable(envelope.error.message),
      );
      this.busy?.abort(new Failure("cancelled", this.options.say.cancelled));
    });
    return true;
  }

  end(): void {
    this.interrupt();
    this.ended.abort();
  }

  private async handle(line: Typed, signal: AbortSignal): Promise<Envelope | undefined> {
    if (line === TOO_LONG) throw new Failure("too_large", this.options.say.tooLong(MAX_LINE_CHARS));
    if (line === NOISY) throw new Failure("usage", this.options.say.lineNoise);
    const text = line.trim();
    if (text === "") return undefined;
    this.options.heard?.();
    if (!text.startsWith("/")) return await this.call("ask", { text, conversation: this.conversation }, signal);

    const { commands } = this.options;
    const { name, operands: rest } = slashWords(text, commands);
    if (isCommand(name, commands)) {
      const envelope = await this.call(name, typedCommand(text, commands).given, signal);
      if (name === "conversations-resume" && envelope.ok && isRecord(envelope.result))
        this.conversation = String(envelope.result.name);
      return envelope;
    }
    const own = this.ownCommands();
    const command = findIn(own, name);
    if (!command) throw unknownSlash(name, { ...commands, ...own });
    const result = await command.run(rest, signal);
    if (result !== "" && !this.options.json) this.terminal.announce(result);
    return { ok: true, result };
  }

  private call(command: CommandName, given: object, signal: AbortSignal): Promise<Envelope> {
    return this.options.json
      ? this.session.call(command, given, { signal })
      : this.dialogue.run(command, given, signal);
  }

  private ownCommands(): Record<string, ExtraCommand> {
    const startOver = () => {
      this.conversation = newId("chat");
      return this.options.say.newConversation;
    };
    const quit = () => {
      this.ended.abort();
      return "";
    };
    return {
      ...this.options.extras,
      new: { operands: "", summary: "Start a new conversation", run: startOver },
      help: { operands: "", summary: "Show this", run: () => this.help() },
      quit: { operands: "", summary: "Leave (or Ctrl-D)", run: quit },
    };
  }

  private help(): string {
    const { commands, say, paint } = this.options;
    const own = Object.entries(this.ownCommands()).map(([name, command]) => ({ name, ...command }));
    return slashHelp(commands, own, say, paint);
  }

  private announce({ event, message, quiet, alarm = "" }: Notice): void {
    if (event === "config.reloaded" && this.terminal.showBusy) void this.completion.learn(this.session);
    const isTold = event === "alarm.raised" && TOLD_ALARMS.test(alarm);
    const tone = quiet || isTold ? undefined : NOTICE_TONES[event];
    if (tone && !this.options.json)
      this.terminal.announce(this.options.paint(tone, `* ${printable(message)}`), event === "output.set");
  }
}
