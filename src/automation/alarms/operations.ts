import * as z from "zod";
import { commandsOn } from "../../base/command.ts";
import { Failure } from "../../base/errors.ts";
import { en } from "../../base/messages/en.ts";
import { givenName } from "../../base/name.ts";
import type { Caller } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { listing, local, type Paint, unsavedNote } from "../../base/style.ts";
import { oneLine, printable } from "../../base/text.ts";
import { duration } from "../../config/fields.ts";
import type { Audit } from "../../safety/audit.ts";
import type { AlarmDetails, AlarmView } from "./alarm.ts";
import type { Alarms } from "./alarms.ts";
import { type AlarmInput, canReset } from "./state.ts";

export interface Diagnosis {
  time: string;
  /** Several, if they came together. */
  about: string[];
  evidence: string[];
  /** The model's reading of the evidence. Null with no model, or until it answers. */
  opinion: string | null;
}

/** `unsaved` says why a change that is in force would not outlast a restart. */
export type AlarmReport = AlarmView & AlarmDetails & { diagnosis: Diagnosis | null; unsaved?: string };

interface Parts {
  alarms: Alarms;
  audit: Audit;
  whyUnsaved(): Promise<string | undefined>;
  diagnosisOf(alarm: string): Diagnosis | null;
}

const command = commandsOn<Parts>("alarms");

const onAlarm = {
  operands: "ALARM",
  input: () => z.strictObject({ alarm: givenName() }),
  role: "operator",
  byPerson: true,
  needsDaemon: true,
  returns: "The alarm",
  print: alarmLine,
} as const;

export const alarmCommands = [
  command({
    name: "alarms",
    summary: "List every alarm, and its state",
    role: "viewer",
    needsDaemon: true,
    run: (_, { alarms, diagnosisOf }): AlarmReport[] =>
      alarms
        .list()
        .map((view) => ({ ...view, ...alarms.named(view.name).details(), diagnosis: diagnosisOf(view.name) })),
    returns:
      "`[{name, active, acknowledged, shelved, severity, since, state, latched, shelved_until, chattering, point, quality, message, suppressed, condition, limit, runbook, diagnosis}]`",
    print: alarmsView,
  }),
  command({
    name: "ack",
    summary: "Acknowledge an alarm",
    examples: ["ack rack3_hot"],
    ...onAlarm,
    run: ({ alarm }, parts, { caller }) => carryOut(alarm, { kind: "ack" }, caller, parts),
  }),
  command({
    name: "reset",
    summary: "Release a latched alarm whose cause has gone",
    examples: ["reset dry_run"],
    ...onAlarm,
    run: ({ alarm }, parts, { caller }) => carryOut(alarm, { kind: "reset" }, caller, parts),
  }),
  command({
    name: "shelve",
    summary: "Silence an alarm's notices for a while. Its steps still run",
    flags: { for: { value: "TIME", help: "for how long" } },
    examples: ["shelve rack3_hot --for 1h"],
    ...onAlarm,
    input: () => onAlarm.input().extend({ for: duration("100ms", "21d") }),
    run: ({ alarm, for: forMs }, parts, { caller }) => carryOut(alarm, { kind: "shelve", forMs }, caller, parts),
  }),
  command({
    name: "unshelve",
    summary: "Have an alarm's notices sent again",
    examples: ["unshelve rack3_hot"],
    ...onAlarm,
    run: ({ alarm }, parts, { caller }) => carryOut(alarm, { kind: "unshelve" }, caller, parts),
  }),
];

async function carryOut(
  name: string,
  given: AlarmInput,
  caller: Caller,
  parts: Parts & Services,
): Promise<AlarmReport> {
  const { alarms, audit, whyUnsaved, diagnosisOf, say } = parts;
  const alarm = alarms.named(name);
  if (given.kind === "reset" && !canReset(alarm.state))
    throw new Failure("still_active", say.stillActive(name, !alarm.state.abnormal));
  const details = { name, ...("forMs" in given && { for_s: given.forMs / 1000 }) };
  const noted = audit.note({ ...caller, operation: given.kind, arguments: details, status: "done" });
  alarm.command(given, caller.who);
  const view = alarm.view();
  const [unsaved] = await Promise.all([whyUnsaved(), noted]);
  return { ...view, ...alarm.details(), diagnosis: diagnosisOf(view.name), unsaved };
}

function alarmState({
  active,
  acknowledged,
  latched,
  shelved,
  chattering,
  quality,
  state,
  suppressed,
}: AlarmReport): string {
  if (state === "out_of_service") return "out of service";
  const isBlind = quality !== "good";
  let main = acknowledged ? "normal" : "cleared";
  if (suppressed) main = "suppressed";
  if (isBlind) main = "NO DATA";
  if (active) main = "ACTIVE";
  const notes = [
    active && isBlind && "no data",
    latched && "latched",
    !acknowledged && "unacknowledged",
    shelved && "shelved",
    chattering && "chattering",
  ];
  return [main, ...notes].filter(Boolean).join(", ");
}

/** A diagnosis is shown until its alarm is both clear and acknowledged. */
function alarmsView(alarms: AlarmReport[], paint: Paint): string {
  const list = listing(
    "This site has no alarms.",
    ["ALARM", "STATE", "SEVERITY", "SINCE", "MESSAGE"],
    paint,
    alarms,
    (alarm) => ({
      cells: [alarm.name, alarmState(alarm), alarm.severity, local(alarm.since), alarm.message],
      tone: alarm.active ? "red" : alarm.quality === "good" && alarm.state === "normal" ? undefined : "yellow",
    }),
  );
  const diagnoses = alarms.flatMap(({ active, acknowledged, diagnosis }) => {
    if (!diagnosis || (acknowledged && !active)) return [];
    const { time, about, evidence, opinion } = diagnosis;
    const lines = [...evidence, ...(opinion ? [en.opinion(opinion)] : [])].map((line) => `  ${oneLine(line)}`);
    return [paint("bold", oneLine(`${local(time)} ${en.diagnosis(about)}`)), ...lines].join("\n");
  });
  return [list, ...new Set(diagnoses)].join("\n\n");
}

function alarmLine(alarm: AlarmReport): string {
  const until = alarm.shelved_until ? ` Its notices are silent until ${local(alarm.shelved_until)}.` : "";
  return printable(`${alarm.name}: ${alarmState(alarm)}.${until}${unsavedNote(alarm.unsaved)}`);
}
