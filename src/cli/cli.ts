import { existsSync } from "node:fs";
import { version } from "../../package.json";
import { type ErrorCode, errorBody, Failure } from "../base/errors.ts";
import { jsonOf, printable } from "../base/text.ts";
import { checkOperands, flagsOf, splitWords, spoken, takeName, unknown } from "../channels/console/syntax.ts";
import { isCommand } from "../channels/session.ts";
import { type Environment, findHome } from "../config/home.ts";
import { COMMANDS } from "../runtime/commands.ts";
import { ALL_COMMANDS, commandHelp, EVERY_FLAG, GLOBAL_FLAGS, generalHelp } from "./help.ts";
import type { Invocation, Outcome, Streams } from "./invocation.ts";
import type { LocalCommand } from "./local-commands.ts";

const USAGE_ERRORS: readonly ErrorCode[] = ["usage", "invalid_config", "invalid_arguments", "unknown_command"];

/** Runs a command line, prints its result or its error, and gives the exit status. */
export async function main(words: readonly string[], environment: Environment, streams: Streams): Promise<number> {
  const json = words.slice(0, words.includes("--") ? words.indexOf("--") : undefined).includes("--json");
  try {
    const { result, error, exitStatus = 0 } = await perform(words, environment, streams, json);
    if (json && result !== undefined) streams.out.write(`${jsonOf({ ok: true, result })}\n`);
    if (json && error) streams.out.write(`${jsonOf({ ok: false, error })}\n`);
    return exitStatus;
  } catch (cause) {
    const error = errorBody(cause);
    if (json) streams.out.write(`${jsonOf({ ok: false, error })}\n`);
    else streams.err.write(`${printable(error.message)}\n`);
    return USAGE_ERRORS.includes(error.code) ? 2 : 1;
  }
}

async function perform(
  words: readonly string[],
  environment: Environment,
  streams: Streams,
  json: boolean,
): Promise<Outcome> {
  const show = (text: string, result: object) => {
    if (!json) streams.out.write(`${text}\n`);
    return { result };
  };
  if (words[0] === "--complete") {
    const offered = await (await import("./completion.ts")).candidates(words.slice(1), environment);
    streams.out.write(offered.map((word) => `${word}\n`).join(""));
    return {};
  }
  const { operands: all, flags } = splitWords(words, EVERY_FLAG);
  const wantsHelp = "help" in flags || all[0] === "help";
  const { name, operands } = takeName(all[0] === "help" ? all.slice(1) : all, (known) => ALL_COMMANDS.has(known));
  if ("version" in flags) return show(`hermes-edge ${version}`, { version });
  if (name === "" && wantsHelp) return show(generalHelp(), { help: generalHelp() });
  if (name === "") throw new Failure("usage", generalHelp());

  const syntax = ALL_COMMANDS.get(name);
  if (!syntax) throw unknown("command", name, ALL_COMMANDS.keys());
  if (wantsHelp) return show(commandHelp(syntax), { help: commandHelp(syntax) });
  const own = flagsOf(syntax, COMMANDS);
  const stray = Object.keys(flags).find((flag) => !(flag in GLOBAL_FLAGS || flag in own));
  if (stray)
    throw new Failure("usage", `${spoken(name)} has no option --${stray}. See \`hermes-edge ${spoken(name)} --help\`.`);
  checkOperands(`hermes-edge ${spoken(name)}`, syntax, operands);

  const home = findHome({ home: flags.home, profile: flags.profile }, environment);
  const invocation = { ...streams, operands, flags, home, environment, json, verbose: "verbose" in flags };
  if (isCommand(name, COMMANDS)) return await (await import("./command.ts")).command(name, invocation);
  return "load" in syntax ? await runLocal(syntax, invocation) : {};
}

async function runLocal({ load, asOwner }: LocalCommand, invocation: Invocation): Promise<Outcome> {
  const { home, flags, environment } = invocation;
  const { becomeOwner, handBack } = await import("./service-user.ts");
  if (existsSync(home.restore)) await (await import("./ownership.ts")).awaitRestore(home);
  if (asOwner) await becomeOwner(home.folder);
  try {
    return await (await load())(invocation);
  } finally {
    handBack(findHome({ home: flags.home }, environment).folder);
  }
}
