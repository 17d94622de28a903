import type { Envelope } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import { CATALOGUES } from "../../base/messages/index.ts";
import type { Progress } from "../../base/operation.ts";
import { type Paint, traceLine } from "../../base/style.ts";
import { newId, printable } from "../../base/text.ts";
import { type CommandName, type CommandTable, printed, type Results, type Session } from "../session.ts";
import type { Terminal } from "./terminal.ts";

export const YES = /^(?:y|yes|是|j|ja)$/i;

type Asked = { conversation?: string };

export interface DialogueOptions {
  commands: CommandTable;
  paint: Paint;
  /** Where trace steps go, with `--verbose`. */
  trace?: (line: string) => void;
  /** Set when there is someone to ask. Otherwise a confirmation is left pending. */
  confirms?: boolean;
}

/** Runs one command for a person: streams its reply, asks for its confirmations, and prints its result. */
export class Dialogue {
  private streamed = "";
  private conversation: string | undefined;

  constructor(
    private readonly session: Session,
    private readonly terminal: Terminal,
    private readonly options: DialogueOptions,
  ) {}

  /** Gives the last envelope. An error is left for the caller to print. */
  async run<Name extends CommandName>(command: Name, given: object, signal: AbortSignal): Promise<Envelope> {
    const { commands, confirms, paint } = this.options;
    // A number can only answer within a conversation.
    if (command === "ask" && confirms)
      this.conversation = (given as Asked).conversation ?? this.conversation ?? newId("ask");
    const asked =
      command === "ask" ? { ...given, conversation: (given as Asked).conversation ?? this.conversation } : given;
    const envelope = await this.session.call(command, asked, { signal, progress: (event) => this.progress(event) });
    if (!envelope.ok) {
      this.retract();
      return envelope;
    }
    const { approval, run, question } = waitingIn(envelope.result);
    if (!confirms || !approval) {
      this.print(await printed(this.session, commands, { name: command, result: envelope.result }, paint));
      return envelope;
    }
    if (question) this.print(printable(question));
    const answer = await this.answer(approval, signal);
    if (question && /^\d$/.test(answer)) return await this.run("ask", { text: answer }, signal);
    let decided = await this.decide(approval, answer);
    // The run goes on after the decision, and its reply tells how the action went.
    if (run) return await this.follow(run, signal);
    // A skill's tool may go on to a write that needs its own.
    while (decided.ok && decided.result.status === "pending" && decided.result.approval)
      decided = await this.decide(decided.result.approval, await this.answer(decided.result.approval, signal));
    if (decided.ok) this.print(printable(decided.result.message));
    return decided;
  }

  private async follow(run: string, signal: AbortSignal): Promise<Envelope> {
    const envelope = await this.run("runs-wait", { run }, signal);
    if (envelope.ok || !signal.aborted) return envelope;
    await this.session.call("cancel", { run });
    return await this.run("runs-wait", { run }, new AbortController().signal);
  }

  /** Shows the change as the gate has it on record. */
  private async answer(approval: string, signal: AbortSignal): Promise<string> {
    const say = await languageOf(this.session);
    const waiting = await this.session.call("approvals", {});
    const change = waiting.ok && waiting.result.find((item) => item.approval === approval)?.change;
    const answer =
      change && (await this.terminal.question(this.options.paint("yellow", printable(say.confirm(change))), signal));
    return typeof answer === "string" ? answer.trim() : "";
  }

  /** Anything but a whole line that says yes is a no. */
  private decide(approval: string, answer: string): Promise<Envelope<Results["approve"]>> {
    return this.session.call(YES.test(answer) ? "approve" : "deny", { approval });
  }

  private progress(event: Progress): void {
    if (event.kind === "retract") this.retract();
    else if (event.kind === "trace") this.options.trace?.(traceLine(event.entry));
    else {
      this.streamed += printable(event.text);
      this.terminal.write(printable(event.text));
    }
  }

  private print(text: string): void {
    if (!text.startsWith(this.streamed)) this.retract();
    this.terminal.write(`${text.slice(this.streamed.length)}\n`);
    this.streamed = "";
  }

  private retract(): void {
    if (this.streamed !== "") this.terminal.write(" …\n");
    this.streamed = "";
  }
}

/** The site's catalogue of messages. */
export async function languageOf(session: Session): Promise<Messages> {
  const status = await session.call("status", {});
  return CATALOGUES[status.ok ? status.result.language : "en"];
}

export function waitingIn(result: Results[CommandName]): { approval?: string; run?: string; question?: string } {
  if ("request" in result || !("actions" in result || "approval" in result)) return {};
  const actions = "actions" in result ? result.actions : [result];
  return {
    approval: actions.find(({ status }) => status === "pending")?.approval,
    run: "run" in result ? result.run : undefined,
    question: "question" in result ? result.question : undefined,
  };
}
