// The commands that change what runs.
import * as z from "zod";
import { commandsOn } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { givenName } from "../base/name.ts";
import type { Call } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { unsavedNote } from "../base/style.ts";
import { clip, printable } from "../base/text.ts";
import { duration } from "../config/fields.ts";
import { formatValue } from "../plant/values.ts";
import type { Reloaded, ReloadParts } from "./reload.ts";
import type { SiteWork } from "./work.ts";

export const RESTART_WITHIN = "30s";
const KINDS = ["alarm", "rule", "task", "device"] as const;

interface Parts extends ReloadParts {
  work: SiteWork;
  changedFiles(): Promise<string[]>;
  /** Throws if the restart can't be expected to work. Gives what begins it. */
  prepareRestart(): Promise<(withinMs: number) => void>;
  reload(isDryRun: boolean, forget: readonly string[], call: Call): Promise<Reloaded>;
}

const command = commandsOn<Parts>("alarms");

const inService = <Name extends "enable" | "disable">(name: Name, summary: string) =>
  command({
    name,
    summary,
    operands: "NAME",
    examples: [`${name} fill_tank`],
    input: () => z.strictObject({ name: givenName() }),
    role: "admin",
    byPerson: true,
    needsDaemon: true,
    run: (given, parts, call) => setEnabled(given.name, name === "enable", call, parts),
    returns: "`{name, kind, enabled}`. If a name is shared, say `alarm:NAME`, `rule:NAME` or `device:NAME`.",
    print: ({ kind, name, enabled, unsaved }) =>
      printable(`The ${kind} ${name} is ${enabled ? "in" : "out of"} service.${unsavedNote(unsaved)}`),
  });

export const reloadCommands = [
  command({
    name: "reload",
    group: "setup",
    summary: "Apply the config as it is on disk",
    flags: {
      "dry-run": { help: "only show what would change and which outputs would move, and run the tests" },
      forget: { value: "NAMES", help: "drop the lock-outs of these, which the config no longer has" },
    },
    examples: ["reload --dry-run", "reload"],
    arguments: ({ flags }) => ({ dry_run: "dry-run" in flags, forget: flags.forget?.split(",") }),
    input: () =>
      z.strictObject({
        dry_run: z.boolean().default(false),
        forget: z.array(z.string().max(200)).max(1000).default([]),
      }),
    role: "admin",
    byPerson: true,
    needsDaemon: true,
    timeoutMs: null,
    run: ({ dry_run, forget }, { reload }, call) => reload(dry_run, forget, call),
    returns: "`{applied, added, changed, removed, moves, abandoned, warnings}`, and from a dry run `tests`",
    print: reloadView,
  }),
  command({
    name: "restart",
    group: "setup",
    summary: "Hand the plant to the version that is installed now, and leave the outputs as they are",
    flags: {
      within: { value: "TIME", help: `how long it has to come up (default ${RESTART_WITHIN})` },
      reload: { help: "also put in force what has been edited since the last reload" },
    },
    examples: ["restart", "restart --within 10s"],
    input: () =>
      z.strictObject({ within: duration("1s", "2m").prefault(RESTART_WITHIN), reload: z.boolean().default(false) }),
    role: "admin",
    byPerson: true,
    needsDaemon: true,
    timeoutMs: null,
    isSlow: true,
    async run({ within, reload }, { records, prepareRestart, changedFiles, say }, { caller }) {
      const edited = reload ? [] : await changedFiles();
      if (edited.length > 0) throw new Failure("changed", say.restartEdited(edited));
      const begin = await prepareRestart();
      void records.audit.note({ ...caller, operation: "restart", status: "done" });
      begin(within);
      return { pid: process.pid };
    },
    returns: "`{pid}` of the daemon that leaves. At a shell it waits, and gives `{pid, version}` of the next.",
    print: () => "Restarting.",
  }),
  inService("disable", "Take an alarm, a rule, a task or a device out of service"),
  inService("enable", "Put an alarm, a rule, a task or a device back into service"),
];

async function setEnabled(given: string, enabled: boolean, { caller }: Call, parts: Parts & Services) {
  const { say } = parts;
  const { alarms, rules, devices } = parts.reflex;
  const { audit, lockouts } = parts.records;
  const has = {
    alarm: (name: string) => alarms.find(name),
    rule: (name: string) => rules.has(name),
    task: (name: string) => parts.work.tasks.find(name),
    device: (name: string) => parts.config().prints.devices.has(name),
  };
  const found = KINDS.map((kind) => ({ kind, name: given.replace(`${kind}:`, "") })).filter(({ kind, name }) =>
    has[kind](name),
  );
  const [{ kind, name } = { kind: undefined, name: "" }] = found;
  if (!kind) throw new Failure("not_found", say.noSuchName(clip(given, 80)));
  if (found.length > 1)
    throw new Failure(
      "invalid_arguments",
      say.ambiguous(
        given,
        found.map((one) => `${one.kind}:${one.name}`),
      ),
    );
  const action = enabled ? "enable" : "disable";
  const noted = audit.note({ ...caller, operation: action, arguments: { kind, name }, status: "done" });
  if (kind === "alarm") alarms.named(name).command({ kind: action }, caller.who);
  else if (kind === "rule") rules.setEnabled(name, enabled);
  else if (kind === "task") parts.work.tasks.amend(name, { disabled: !enabled });
  else {
    await parts.inTurn((apply) => {
      devices.setEnabled(name, enabled);
      return apply(parts.config());
    });
  }
  const [unsaved] = await Promise.all([lockouts.whyUnsaved(), noted]);
  return { name, kind, enabled, unsaved };
}

function reloadView(result: Reloaded): string {
  const { applied, added, removed, changed, moves, abandoned, relinquished = [], warnings, tests_message } = result;
  const named = Object.entries({
    Added: added,
    Changed: changed,
    Removed: removed,
    "No longer driven, and left as they are": abandoned,
  });
  const changes = named.flatMap(([label, names]) => (names.length > 0 ? `${label}: ${names.join(", ")}` : []));
  const moving = moves.map(
    ({ point, previous, value, by }) =>
      `${by} ${applied ? "will" : "would"} ${en.change(point, formatValue(previous, undefined, en), formatValue(value, undefined, en))}.`,
  );
  if (relinquished.length > 0)
    moving.push(`These are given back to their devices, and may move: ${relinquished.join(", ")}.`);
  const head = applied ? "Reloaded." : "Dry run: the config is valid, and nothing was applied.";
  return printable(
    [
      head,
      ...(changes.length > 0 ? changes : ["Nothing has changed."]),
      ...(moving.length > 0 ? moving : ["No output moves."]),
      ...warnings,
      ...(tests_message ? [tests_message] : []),
    ].join("\n"),
  );
}
