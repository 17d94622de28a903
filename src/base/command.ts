// A command is defined once. The command line, the console, MQTT, HTTP, MCP and the manual all read that definition.
import type * as z from "zod";
import type { Call, Operation, Role } from "./operation.ts";
import type { Services } from "./services.ts";
import type { Paint } from "./style.ts";

/** The jobs that the help and the manual group commands by, in their order. */
export const GROUPS = {
  setup: "Set up and run a site",
  plant: "Look at the plant",
  outputs: "Move and stop outputs",
  alarms: "Alarms and rules",
  records: "Records",
  agent: "The agent",
  tasks: "Tasks and rollout",
  memory: "Memory",
  skills: "Skills",
  access: "Other programs and boxes",
  profiles: "Profiles and backups",
};
export type Group = keyof typeof GROUPS;

export interface Flag {
  /** The name of its value in the help. A flag without one is a switch. */
  value?: string;
  short?: string;
  help: string;
}

/** How a command is typed, at a shell or after a slash, and what the help says of it. */
export interface Syntax {
  /** `runs-wait` is typed `runs wait`. */
  name: string;
  group: Group;
  /** For the help, and for programs and models. A sentence without its full stop. */
  summary: string;
  /** Such as `POINT VALUE` or `[POINT…]`, which also says how many there may be. */
  operands?: string;
  flags?: Record<string, Flag>;
  /** Its operands end in another command, whose flags it takes. */
  forwards?: boolean;
  /** Without them, the help shows the bare name. */
  examples?: string[];
}

export interface Typed {
  operands: string[];
  /** A switch that was given has the empty text. */
  flags: Record<string, string | undefined>;
}

/** How the action in a result stands. It decides the exit status, and that of HTTP. */
export type ExitState = "done" | "waits" | "failed";

/**
 * What a site can be asked, on every channel. Each start of the command line loads all definitions, so a file that has
 * one takes what is costly to load from its `Parts`, or imports it inside `run`.
 */
export interface Command<Parts = never, Input = unknown, Result = unknown>
  extends Syntax,
    Partial<Pick<Operation, "risk" | "actuates" | "delegates" | "timeoutMs">> {
  /** What differs at a shell, which has files and standard input. */
  shell?: Partial<Syntax>;
  /**
   * Turns what was typed into the input. Without it, each operand and flag gives the key of its name: `POINT` gives
   * `point`, `TEXT…` one `text`, `--dry-run` a boolean `dry_run`, and a flag whose value is `N` a number.
   */
  arguments?(typed: Typed, commands: Commands): object;
  /** A function, since only the process that runs the command needs the schema. Without it, no arguments. */
  input?(): z.ZodType<Input>;
  role: Role;
  /** It has an effect that the agent may not cause, and its every refusal is audited. */
  byPerson?: boolean;
  /** Its effects pass the gate's rules for the agent, so a model behind MCP may use it. */
  proposes?: boolean;
  /** It waits for a model or for tests, so another box of the fleet is given minutes to answer it. */
  isSlow?: boolean;
  /** The most rows that it gives for these unchecked arguments, if that isn't their `limit`. Many wait for memory. */
  rows?(given: Record<string, unknown>, sitePoints: number): number;
  /** The columns of a shell's `--csv`. With `isPaged` it takes `after` and `limit`, and is given whole unless limited. */
  csv?: { columns(given: object): readonly string[]; isPaged?: boolean };
  /** It is about the daemon's state, so the command line doesn't run it alone. */
  needsDaemon?: boolean;
  /** At a terminal, the command line asks for the confirmation that it leaves pending. */
  confirms?: boolean;
  /** As an operation's. */
  run(input: Input, parts: Parts & Services, call: Call): Result | Promise<Result>;
  /** What the manual says of the result, in Markdown. */
  returns: string;
  /** The result for a person. Text from devices and models must pass `printable`, as a table's cells do. */
  print(result: NoInfer<Result>, paint: Paint, commands: Commands): string;
  /** Without it, any result is `done`. */
  standing?(result: NoInfer<Result>, commands: Commands): ExitState;
}

/** By name. */
export type Commands = Readonly<Record<string, Command>>;

/** Gives the function that defines a file's commands: they work on `Parts`, and are of this group unless they name one. */
export function commandsOn<Parts>(group: Group) {
  return <Name extends string, Input, Result>(
    definition: Omit<Command<Parts, Input, Result>, "group"> & { name: Name; group?: Group },
  ): Command<Parts, Input, Result> & { name: Name } => ({ group, ...definition });
}

type Risks = Pick<Command, "risk" | "byPerson" | "delegates">;

export function riskOfCommand({ risk, byPerson }: Risks): Operation["risk"] {
  return risk ?? (byPerson ? "low" : "none");
}

export function hasEffect(command: Risks): boolean {
  return riskOfCommand(command) !== "none" || command.delegates === true;
}

/** What a model behind MCP may use: it can look, and propose. */
export function isForModels(command: Command): boolean {
  return command.proposes ?? (!hasEffect(command) && command.role === "viewer");
}

/** The groups that have any of these, each with its heading. */
export function grouped<One extends Pick<Syntax, "group">>(all: readonly One[]): [heading: string, members: One[]][] {
  const groups = Object.entries(GROUPS).map(([key, heading]): [string, One[]] => [
    heading,
    all.filter(({ group }) => group === key),
  ]);
  return groups.filter(([, members]) => members.length > 0);
}

export function limitFlag(usual = 20): Record<string, Flag> {
  return { limit: { value: "N", help: `how many to show (default ${usual})` } };
}

/** For a command whose result is an action or a job. */
export function standingOfStatus({ status }: { status: string }): ExitState {
  if (["pending", "shadowed", "queued", "running"].includes(status)) return "waits";
  return status === "done" ? "done" : "failed";
}
