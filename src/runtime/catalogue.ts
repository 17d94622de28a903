// The commands that tell a program who it is, and what it can ask.
import { commandsOn, hasEffect } from "../base/command.ts";
import type { Operation } from "../base/operation.ts";
import { listing } from "../base/style.ts";
import { printable } from "../base/text.ts";
import type { CommandView } from "../channels/session.ts";
import { parametersOf } from "../skills/operations.ts";

const command = commandsOn<{ operations(): Operation[] }>("access");

export const catalogueCommands = [
  command({
    name: "whoami",
    summary: "Show who the caller counts as",
    role: "viewer",
    run: (_input, _parts, { caller: { who, channel, role } }) => ({ who, channel, role }),
    returns: "`{who, channel, role}`",
    print: ({ who, channel, role }) => printable(`${who} (${channel}), ${role}`),
  }),
  command({
    name: "commands",
    summary: "List the commands, with their roles and arguments",
    examples: ["commands --json"],
    role: "viewer",
    run: (_, { operations }) => operations().map(viewOf),
    returns: "`[{name, description, role, effect, parameters}]`",
    print: (commands, paint) =>
      listing("", ["COMMAND", "ROLE", "DOES"], paint, commands, ({ name, role, description }) => ({
        cells: [name, role, description],
      })),
  }),
];

function viewOf(operation: Operation): CommandView {
  const { name, description, role } = operation;
  return { name, description, role, effect: hasEffect(operation), parameters: parametersOf(operation) };
}
