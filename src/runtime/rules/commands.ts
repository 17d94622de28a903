import * as z from "zod";
import { commandsOn } from "../../base/command.ts";
import { givenName } from "../../base/name.ts";
import { listing, local, messageView } from "../../base/style.ts";
import { moment, type SiteTime } from "../../config/fields.ts";
import type { RuleService } from "./operations.ts";

const command = commandsOn<{ ruleService: RuleService } & SiteTime>("alarms");

export const ruleCommands = [
  command({
    name: "rules-list",
    summary: "List every rule, and the alarms of rules/",
    role: "viewer",
    run: (_, { ruleService }) => ruleService.list(),
    returns: "`[{name, kind, state, does, words, last_run, problem, file, loop?, group?}]`",
    print: (rules, paint) =>
      listing("This site has no rules.", ["RULE", "STATE", "LAST RUN", "DOES", "FILE", ""], paint, rules, (rule) => ({
        cells: [rule.name, rule.state, local(rule.last_run), rule.does, rule.file ?? "", rule.problem ?? ""],
        tone: rule.state === "enabled" && !rule.problem ? undefined : "yellow",
      })),
  }),
  command({
    name: "rules-test",
    summary: "Replay alarms and rules, as they are on disk, against the recorded history",
    operands: "[NAME]",
    flags: {
      since: { value: "WHEN", help: "a time, or how long ago (default 7d)" },
      until: { value: "WHEN", help: "a time, or how long ago (default: now)" },
    },
    examples: ["rules test rack3_hot --since 30d", "rules test p-1f2e3d4c", "rules test rack3_hot july.csv"],
    shell: {
      operands: "[NAME] [CSV]",
      summary: "Replay an alarm, a rule or a proposal against the history, or a file",
    },
    input: () =>
      z.strictObject({ name: givenName().optional(), since: moment.prefault("7d"), until: moment.optional() }),
    role: "viewer",
    timeoutMs: 10 * 60_000,
    run: ({ name, since, until }, parts, { signal }) =>
      parts.ruleService.replay(name, since(parts), until?.(parts), signal),
    returns:
      "[A replay](plans.md#replay): `{words, conflicts, rules: [{name, count, firings, writes}], resolution_s, covered_s, unrecorded}`",
    print: messageView,
  }),
  command({
    name: "rules-remove",
    summary: "Remove an alarm, a rule or a file of rules/",
    operands: "NAME",
    examples: ["rules remove rack1_temp_above_38"],
    input: () => z.strictObject({ name: givenName() }),
    role: "admin",
    byPerson: true,
    timeoutMs: null,
    run: ({ name }, { ruleService }, { caller }) => ruleService.remove(name, caller),
    returns: "`{removed}`",
    print: messageView,
  }),
];
