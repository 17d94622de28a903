// The one grammar of the shell and the console.
import type { Command, Commands, Flag, Syntax, Typed } from "../../base/command.ts";
import { Failure } from "../../base/errors.ts";
import { clip, nearest } from "../../base/text.ts";
import { type CommandName, type CommandTable, isCommand } from "../session.ts";

/** `-5` is an operand, not a flag, and so is everything after `--`. */
export function splitWords(words: readonly string[], known: Record<string, Flag>): Typed {
  const typed: Typed = { operands: [], flags: {} };
  const rest = [...words];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") return { ...typed, operands: [...typed.operands, ...rest] };
    const [, spelled, attached] = /^(--?[a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    if (spelled === undefined) {
      typed.operands.push(word);
      continue;
    }
    const [name, flag] =
      Object.entries(known).find(([long, { short }]) => spelled === `--${long}` || spelled === `-${short}`) ?? [];
    if (name === undefined || !flag)
      throw unknown(
        "option",
        spelled,
        Object.keys(known).map((long) => `--${long}`),
      );
    if (!flag.value && attached !== undefined) throw new Failure("usage", `${spelled} takes no value.`);
    const value = flag.value ? (attached ?? (rest[0]?.startsWith("--") ? undefined : rest.shift())) : "";
    if (value === undefined) throw new Failure("usage", `${spelled} needs a value: ${spelled} ${flag.value}.`);
    typed.flags[name] = value;
  }
  return typed;
}

export function checkOperands(name: string, syntax: Syntax, operands: readonly string[]): void {
  const expected = syntax.operands?.split(" ") ?? [];
  const least = expected.filter((operand) => !operand.startsWith("[")).length;
  const most = syntax.operands?.includes("…") ? Infinity : expected.length;
  if (operands.length < least || operands.length > most) throw new Failure("usage", `Usage: ${usageOf(name, syntax)}`);
}

export function usageOf(name: string, { operands, flags = {} }: Syntax): string {
  const options = Object.entries(flags).map(([long, { value }]) => `[--${long}${value ? ` ${value}` : ""}]`);
  return [name, operands, ...options].filter(Boolean).join(" ");
}

export function unknown(kind: string, given: string, known: Iterable<string>): Failure {
  const near = nearest(given, known);
  return new Failure("usage", `There is no ${kind} ${clip(given, 40)}.${near ? ` Did you mean ${near}?` : ""}`);
}

export function spoken(name: string): string {
  return name === "estop-release" || name === "modbus-map" ? name : name.replace("-", " ");
}

/** The name may be anything that was typed, such as `constructor`. */
export function findIn<One>(byName: Readonly<Record<string, One>>, name: string): One | undefined {
  return Object.hasOwn(byName, name) ? byName[name] : undefined;
}

/** Takes the command's name off the front of the operands. It may be two words. */
export function takeName(
  [first = "", ...rest]: readonly string[],
  isKnown: (name: string) => boolean,
): { name: string; operands: string[] } {
  const joined = `${first}-${rest[0]}`;
  // "estop release valve stuck" is a stop with its reason.
  if (isKnown(joined) && (first !== "estop" || rest.length === 1)) return { name: joined, operands: rest.slice(1) };
  // A group's name alone lists it.
  if (!isKnown(first) && isKnown(`${first}-list`))
    return { name: rest.length === 0 ? `${first}-list` : joined, operands: [] };
  return { name: first, operands: rest };
}

export function flagsOf(
  { forwards, flags = {} }: Pick<Syntax, "forwards" | "flags">,
  commands: Commands,
): Record<string, Flag> {
  if (!forwards) return flags;
  return Object.fromEntries(Object.values(commands).flatMap((command) => Object.entries(command.flags ?? {})));
}

/** What was typed, as the command's input. Its schema checks that where it runs. */
export function argumentsOf(command: Command, typed: Typed, commands: Commands): object {
  if (command.arguments) return command.arguments(typed, commands);
  const given: Record<string, unknown> = {};
  for (const [at, operand] of (command.operands?.split(" ") ?? []).entries()) {
    const key = operand.replace(/\W/g, "").toLowerCase();
    given[key] = operand.includes("…") ? typed.operands.slice(at).join(" ") : typed.operands[at];
  }
  for (const [long, { value }] of Object.entries(command.flags ?? {})) {
    const key = long.replaceAll("-", "_");
    const text = typed.flags[long];
    if (!value) given[key] = text !== undefined;
    else if (text !== undefined) given[key] = value === "N" ? Number(text) : text;
  }
  return given;
}

/** The name and the operands of a line that begins with a slash. */
export function slashWords(line: string, commands: Commands): { name: string; operands: string[] } {
  const words = [...line.slice(1).matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  return takeName(words, (name) => Object.hasOwn(commands, name));
}

export function typedCommand(line: string, commands: CommandTable): { name: CommandName; given: object } {
  const { name, operands } = slashWords(line, commands);
  if (!isCommand(name, commands)) throw unknownSlash(name, commands);
  const command = commands[name];
  const typed = splitWords(operands, flagsOf(command, commands));
  checkOperands(`/${spoken(name)}`, command, typed.operands);
  return { name, given: argumentsOf(command, typed, commands) };
}

export function unknownSlash(name: string, byName: object): Failure {
  const known = Object.keys(byName).map((one) => `/${one}`);
  return unknown("command", `/${name}`, known);
}
