import { Failure, messageOf } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { oneLine } from "../../base/text.ts";
import { backoffMs, giveWay, onAbort, sleep } from "../../base/waiting.ts";
import { type SerialPort, serialBinding } from "../../links/serial/binding.ts";
import type { Audit } from "../../safety/audit.ts";
import type { Saved } from "../../store/saved.ts";
import { Chat, type ExtraCommand } from "../console/chat.ts";
import { Editor } from "../console/editor.ts";
import { localSession, type Service } from "../session.ts";
import type { ConsoleConfig } from "./config.ts";
import { Login } from "./login.ts";
import { PortOutput } from "./output.ts";

export interface ConsoleParts {
  service: Service;
  saved: Saved;
  audit: Audit;
  site: { name(): string | undefined };
}

/** The console on a serial port, which is opened again whenever it comes back. */
export class SerialConsole {
  problem: string | undefined;
  private readonly closing = new AbortController();
  private readonly running: Promise<void>;
  private readonly login: Login;
  private chat: Chat | undefined;

  constructor(
    private readonly config: ConsoleConfig,
    private readonly parts: ConsoleParts,
    private readonly services: Services,
  ) {
    this.login = new Login(config, { ...parts, wentIdle: () => this.chat?.end() }, services);
    this.running = this.run().catch(() => {});
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.running;
  }

  private async run(): Promise<void> {
    const { clock, log } = this.services;
    const { signal } = this.closing;
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        const port = await serialBinding.open({ path: this.config.port, baudRate: this.config.baud });
        this.problem = undefined;
        failures = 1;
        await this.serve(port);
      } catch (error) {
        const problem = `console: ${messageOf(error)}`;
        if (problem !== this.problem && !signal.aborted) log.warn("console.unavailable", { error: messageOf(error) });
        this.problem = problem;
      }
      await sleep(clock, backoffMs(failures), signal);
    }
  }

  /** One chat after another, each for a new person, until the port goes. */
  private async serve(port: SerialPort): Promise<void> {
    const editor = new Editor(new PortOutput(port), this.services.clock);
    let isOpen = true;
    const hangUp = () => {
      isOpen = false;
      this.chat?.end();
      editor.close();
    };
    const unlisten = onAbort(this.closing.signal, hangUp);
    this.listen(port, editor).catch(hangUp);
    try {
      for (let isFirst = true; isOpen; isFirst = false) await this.converse(editor, isFirst);
    } finally {
      unlisten();
      await port.close();
    }
  }

  private async listen(port: SerialPort, editor: Editor): Promise<void> {
    const buffer = Buffer.alloc(256);
    for (;;) {
      const { bytesRead } = await port.read(buffer, 0, buffer.length);
      editor.receive(buffer.subarray(0, bytesRead));
      // So that a stream of noise, or a paste, delays no poll.
      await giveWay();
    }
  }

  private async converse(editor: Editor, isFirst: boolean): Promise<void> {
    const { login, services } = this;
    const { say } = services;
    const session = localSession(this.parts.service, () => login.caller);
    const extras = this.config.pin === undefined ? undefined : this.loginCommands(editor);
    const options = { say, paint: (_: unknown, text: string) => text, verbose: false, json: false, extras };
    // A line that noise has spoiled is no sign that anyone is there.
    this.chat = new Chat(session, editor, {
      ...options,
      commands: this.parts.service.definitions,
      stays: true,
      heard: () => login.touch(),
    });
    editor.typist = this.chat;
    const greeting = say.consoleGreeting(
      oneLine(this.parts.site.name() ?? "hermes-edge"),
      login.caller.role,
      extras !== undefined,
    );
    editor.announce(isFirst ? `\n${greeting}` : `${say.loggedOut}\n\n${greeting}`);
    await this.chat.run();
    login.leave();
    editor.forget();
  }

  private loginCommands(editor: Editor): Record<string, ExtraCommand> {
    const { login } = this;
    const { say } = this.services;
    const logIn = async ([given]: string[], signal: AbortSignal) => {
      const pin = given ?? (await editor.question(say.askPin, signal, true));
      if (typeof pin !== "string" || pin === "") throw new Failure("cancelled", say.cancelled);
      await login.enter(pin);
      return say.loggedIn(login.caller.role);
    };
    const logOut = () => {
      this.chat?.end();
      return "";
    };
    return {
      login: { operands: "", summary: "Raise the role with the PIN", run: logIn },
      logout: { operands: "", summary: "Lower it again", run: logOut },
    };
  }
}
