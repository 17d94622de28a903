import { Failure } from "../base/errors.ts";
import { spoken, typedCommand } from "../channels/console/syntax.ts";
import { COMMANDS } from "../runtime/commands.ts";

/** What acts on the plant and its logic alone. Others would reach files, a model or the network. */
const ALLOWED = [
  ...["write", "manual", "auto", "estop", "estop-release", "ack", "reset", "shelve", "unshelve"],
  ...["enable", "disable", "reload", "tasks-run", "read", "why"],
];

/** A command as it is typed at the shell or in the console. Throws if a test can't give it. */
export function commandIn(line: string): { name: string; given: object } {
  const { name, given } = typedCommand(`/${line.trim().replace(/^(?:hermes-edge +|\/)/, "")}`, COMMANDS);
  if (ALLOWED.includes(name)) return { name, given };
  throw new Failure("usage", `a test can't run ${spoken(name)}. It has ${ALLOWED.map(spoken).join(", ")}`);
}
