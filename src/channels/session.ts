// How a channel reaches a runtime.
import type { Cancel } from "../base/clock.ts";
import type { Command } from "../base/command.ts";
import { type Envelope, unwrap } from "../base/errors.ts";
import type { Notice } from "../base/events.ts";
import type { Call, Caller, Role } from "../base/operation.ts";
import { shownTo } from "../base/privacy.ts";
import { inZone, type Paint } from "../base/style.ts";

/** Each command's result, by its name. `runtime/commands.ts` fills it in with what the handlers return. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be filled in from another file
export interface Results {}

export type CommandName = keyof Results;
export type CommandTable = Readonly<Record<CommandName, Command>>;

export function isCommand(name: string, commands: CommandTable): name is CommandName {
  return Object.hasOwn(commands, name);
}

/** What a program is told of a command. */
export interface CommandView {
  name: string;
  description: string;
  role: Role;
  effect: boolean;
  /** A JSON schema. */
  parameters: object;
}

/** What the runtime offers a channel. */
export interface Service {
  readonly definitions: CommandTable;
  /** Never throws. */
  dispatch(command: string, given: unknown, call: Call): Promise<Envelope>;
  /** Whether the command can have no effect. */
  onlyLooks(command: string): boolean;
  subscribe(listener: (notice: Notice) => void): Cancel;
}

export type CallOptions = Partial<Pick<Call, "signal" | "progress">>;

/** One caller's way to a runtime, in this process or in another. */
export interface Session {
  call<Name extends CommandName>(command: Name, given: object, options?: CallOptions): Promise<Envelope<Results[Name]>>;
  subscribe(listener: (notice: Notice) => void): Cancel;
}

/** Throws the error of one that failed. */
export async function resultOf<Result>(reply: Promise<Envelope<Result>>): Promise<Result> {
  return unwrap(await reply);
}

/** A result as a person reads it, with its times in the site's zone. */
export function printed(
  session: Session,
  commands: CommandTable,
  { name, result }: { name: CommandName; result: unknown },
  paint: Paint = (_, text) => text,
): Promise<string> {
  const askZone = async () => {
    const status = await session.call("status", {});
    return status.ok ? status.result.timezone : undefined;
  };
  return inZone(askZone, () => commands[name].print(result, paint, commands));
}

export function localSession(service: Service, caller: Caller | (() => Caller)): Session {
  const callerNow = typeof caller === "function" ? caller : () => caller;
  return {
    call: <Name extends CommandName>(command: Name, given: object, options: CallOptions = {}) => {
      const call = {
        caller: callerNow(),
        signal: options.signal ?? new AbortController().signal,
        progress: options.progress,
      };
      return service.dispatch(command, given, call) as Promise<Envelope<Results[Name]>>;
    },
    subscribe: (listener) => service.subscribe((notice) => listener(shownTo(callerNow(), notice))),
  };
}
