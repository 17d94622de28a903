import { COMMANDS } from "../../src/runtime/commands.ts";

// Written out apart from the table of operations, so that a role which changes there is noticed.
export const OPERATORS = [
  ...["write", "manual", "auto", "estop", "ack", "reset", "shelve", "unshelve", "log-add", "approve", "deny"],
  ...["tasks-run", "tasks-trigger", "tasks-pause", "tasks-resume", "tasks-retry", "tasks-cancel", "rollout-mark"],
  ...["memory-add", "memory-forget"],
];
export const ADMINS = [
  ...["estop-release", "disable", "enable", "reload", "restart", "rules-remove", "rollout-promote", "skills-reload"],
  ...["proposals-accept", "proposals-reject", "token-create", "token-list", "token-revoke"],
];
export const BARRED = { viewer: [...OPERATORS, ...ADMINS], operator: ADMINS };

/** The command as it is typed, with an x for each operand that it needs. */
export function lineOf(name) {
  const needed = (COMMANDS[name].operands ?? "").replace(/\[.*\]/, "").match(/\S+/g) ?? [];
  return [`/${name}`, ...needed.map(() => "x")].join(" ");
}
