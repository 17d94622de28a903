import { channelsEn } from "./channels-en.ts";
import { controlEn } from "./control-en.ts";
import { fieldEn } from "./field-en.ts";
import { reportEn } from "./report-en.ts";
import { skillsEn } from "./skills-en.ts";
import { talkEn } from "./talk-en.ts";
import { workEn } from "./work-en.ts";

export type Trend = "rising" | "falling" | "steady" | "varying";
type Past = Record<"max" | "maxAt" | "min" | "minAt" | "mean" | "first" | "last", string>;

/** What code says to an operator. Values arrive already formatted, with their units. */
export const en = {
  ...channelsEn,
  ...controlEn,
  report: reportEn,
  ...fieldEn,
  ...workEn,
  ...skillsEn,
  ...talkEn,
  on: "on",
  off: "off",
  noValue: "unknown",
  oneOf: (choices: readonly string[]) => choices.join(" or "),
  range: (min: string, max: string) => `${min} to ${max}`,
  text: (maxBytes: number) => `a text of at most ${maxBytes} bytes`,

  reading: (label: string, value: string) => `${label} is ${value}.`,
  staleReading: (label: string, value: string, ageSeconds: number) =>
    `${label} has no fresh reading. It was ${value}, ${ageSeconds} s ago.`,
  badReading: (label: string, cause: string) => `${label} can't be read. ${cause}`,
  unknownPoint: (name: string, nearest: string | undefined) =>
    `There is no point named ${name}.${nearest ? ` Did you mean ${nearest}?` : ""}`,

  forbidden: (operation: string, least: string, role: string) =>
    `${operation} needs the ${least} role, and you have ${role}.`,
  invalidArguments: (operation: string, problems: string) => `Wrong arguments for ${operation}: ${problems}.`,
  readOnly: (point: string) => `${point} is read-only: its config has no write block.`,
  takes: (point: string, allowed: string, given: string) => `${point} takes ${allowed}, not ${given}.`,
  held: (point: string, value: string, alarm: string) => `${point} is held at ${value} until alarm ${alarm} clears.`,
  writesSpent: (point: string, writes: number, seconds: number) =>
    `${point} has had the ${writes} writes that its budget allows. The next is possible in ${seconds} s.`,
  maxChange: (point: string, most: string, from: string, to: string) =>
    `${point} may change by at most ${most} a write, so not from ${from} to ${to}.`,
  minimumTime: (point: string, isOn: boolean, seconds: number) =>
    `${point} must stay ${isOn ? "on" : "off"} for another ${seconds} s.`,
  behindMotor: (point: string) => `It comes after ${point}, which must run out its min_on.`,
  whyRough:
    "Automation wrote it so often then that the audit has only some of the writes. `history` has its value at that time.",
  whyAhead: "That time is still to come.",
  pulsing: (point: string) => `The last pulse of ${point} isn't over yet.`,
  interlocked: (point: string, condition: string, isUnknown: boolean) =>
    `${point} must stay at its safe value: its interlock, ${condition}, ${isUnknown ? "has no current data" : "is false"}.`,
  inManual: (point: string, who: string) => `${who} has ${point} in manual, until \`auto ${point}\`.`,
  stopped: (who: string, reason: string | null) =>
    `The emergency stop is engaged (by ${who}${reason ? `: ${reason}` : ""}). An admin ends it with \`estop-release\`.`,
  reloadedMeanwhile: "The config was reloaded after this was asked, so nothing was written. Ask again.",
  onlyAPerson: "Only a person can do that.",
  outOfService: (name: string) => `${name} is out of service, until \`enable ${name}\`.`,
  outputNeedsDaemon: (subject: string) =>
    `${subject} needs a running daemon, which looks after its device. Start it with \`hermes-edge run\`.`,
  changed: (was: string, now: string) =>
    `The value moved from ${was} to ${now} after this was asked, so nothing was written. Ask again.`,
  notRecorded: (cause: string) => `Nothing was written, because its record can't be saved. ${cause}`,
  notVerified: (point: string, wanted: string, found: string) =>
    `${point} was sent ${wanted}, but reads back as ${found}.`,
  writeUnknown: (point: string, value: string, cause: string) =>
    `It isn't known whether ${point} took ${value}: read it before you try again. ${cause}`,
  timedOut: (what: string, seconds: number) => `${what} took longer than ${seconds} s, and was stopped.`,
  busy: "Too many requests are waiting. Try again in a moment.",
  cancelled: "Cancelled.",
  stopping: "hermes-edge is stopping.",

  change: (point: string, from: string, to: string) => `set ${point} from ${from} to ${to}`,
  overriding: (change: string, rule: string | undefined) =>
    `${change}, and keep it in manual${rule ? `, taking it over from rule ${rule} as --override does` : ""}`,
  noting: (text: string) => `note "${text}" in the logbook`,
  performing: (op: string, device: string, given: string) => `run ${op} on ${device}${given && ` with ${given}`}`,
  opUnknown: (change: string, cause: string) =>
    `It isn't known whether this happened, and it isn't sent again: ${change}. ${cause}`,
  unchanged: (point: string, value: string) => `Done: ${point} is already ${value}, so nothing was sent.`,
  done: (change: string) => `Done: ${change}.`,
  shadowed: (change: string) => `Shadow mode, so nothing was written. It would ${change}.`,
  dryRun: (change: string, confirmed: boolean) =>
    `Dry run, so nothing was written. It would ${change}${confirmed ? ", once confirmed" : ""}.`,
  pending: (change: string) => `Waiting for confirmation: ${change}.`,
  confirm: (change: string) => `Confirm: ${change}? [y/N] `,
  denied: (change: string) => `Denied, so nothing was written: ${change}.`,
  expired: (change: string) => `Nobody confirmed in time, so nothing was written: ${change}.`,
  noApproval: (id: string) => `No approval ${id} is waiting. It was used, has expired, or is from before a restart.`,
  agentCantApprove: "Only a person can approve or deny.",

  alarmRaised: (severity: string, alarm: string, message: string, reading: string) =>
    `ALARM ${alarm} (${severity}): ${message ? `${message}. ` : ""}${reading}`,
  alarmCleared: (alarm: string, reading: string) => `Cleared ${alarm}: ${reading}`,
  suppressed: (condition: string) => `It is suppressed while ${condition}.`,
  alarmAcknowledged: (alarm: string, who: string) => `${who} acknowledged ${alarm}.`,
  alarmShelved: (alarm: string, who: string, minutes: number) => `${who} shelved ${alarm} for ${minutes} min.`,
  alarmUnshelved: (alarm: string, raised: string) => `${alarm} is no longer shelved. ${raised}`.trim(),
  alarmEscalated: (seconds: number, raised: string) => `Nobody has acknowledged this in ${seconds} s. ${raised}`,
  alarmChattering: (alarm: string, isActive: boolean) =>
    `${alarm} is chattering, so its notices are folded. It is now ${isActive ? "ACTIVE" : "clear"}. Give it a deadband or a delay.`,
  alarmFlood: (active: readonly string[], cleared: readonly string[]) =>
    `Alarm flood, so notices are folded.${active.length > 0 ? ` Also ACTIVE: ${active.join(", ")}.` : ""}${cleared.length > 0 ? ` Cleared: ${cleared.join(", ")}.` : ""}`,
  noAlarm: (name: string, nearest: string | undefined) =>
    `There is no alarm named ${name}.${nearest ? ` Did you mean ${nearest}?` : ""}`,
  stillActive: (alarm: string, isBlind: boolean) =>
    `${alarm} can't be reset: ${isBlind ? "it has no current data to show that its cause has gone" : "its cause is still there"}.`,
  activeAlarms: (alarms: readonly string[]) =>
    alarms.length === 0 ? "No alarm is active." : `Active alarms: ${alarms.join("; ")}.`,
  blindAlarms: (alarms: readonly string[]) => `These alarms have no current reading to judge: ${alarms.join(", ")}.`,
  alarmsNeedDaemon: "No alarm is being watched, because no daemon is running. Start it with `hermes-edge run`.",
  outputSet: (cause: string, change: string) => `${cause}: ${change}.`,
  outputFailed: (cause: string, point: string, error: string, retries: boolean) =>
    `${cause} can't set ${point}${retries ? ", and keeps trying" : ""}. ${error}`,
  outputDisturbed: (point: string, found: string, holder: string) =>
    `Something else set ${point} to ${found} while ${holder} holds it. Setting it back.`,
  deviceLost: (device: string, cause: string) => `Lost device ${device}. ${cause}`,
  deviceRestored: (device: string) => `Device ${device} answers again.`,
  deviceRestarted: (device: string) => `Device ${device} has restarted, so its outputs went safe. Setting it up again.`,
  deviceSafe: (device: string, byStop: boolean) =>
    `Device ${device} made its outputs safe, because ${byStop ? "its stop input is active" : "it missed the heartbeat"}.`,
  noHeartbeat: (device: string) =>
    `The sketch of ${device} has no heartbeat, so a crash leaves its outputs as they are.`,
  heartbeatFailed: (point: string, cause: string) => `The heartbeat on ${point} doesn't arrive. ${cause}`,
  interlockTripped: (point: string, condition: string, isUnknown: boolean) =>
    `${point} goes to its safe value: its interlock, ${condition}, ${isUnknown ? "has no current data" : "is false"}.`,
  manualTaken: (point: string, who: string) => `${who} took ${point} into manual.`,
  manualReleased: (point: string) => `${point} is back in automatic.`,
  manualDisturbed: (point: string, found: string, left: string, who: string) =>
    `Something else set ${point} to ${found}. ${who} has it in manual and left it at ${left}, so it isn't set back.`,
  manualUnknown: (point: string, device: string) =>
    `${device} has reconnected, and ${point} is in manual and can't be read back. Check it, and write it again.`,
  keepsChanging: (point: string) => `${point} keeps having to be set again.`,
  heldByRule: (point: string, value: string, rule: string) =>
    `${point} is held at ${value} by rule ${rule}. To take it over, write with --override, which keeps it in manual until \`auto ${point}\`.`,
  leased: (point: string, owner: string) => `${point} is held by ${owner} until its later step sets it.`,
  handedBack: (point: string, rule: string) => `Done: ${point} is handed back to rule ${rule}, so nothing was sent.`,
  leaseInterrupted: (owner: string, point: string, safe: string | undefined) =>
    `${owner} was interrupted before it had finished with ${point}. ${safe === undefined ? "That has no safe value, and is LEFT AS IT IS." : `That goes to its safe value, ${safe}.`}`,
  becauseLease: (owner: string) => `${owner} has set it, and is yet to set it back.`,
  becauseInterrupted: (owner: string) => `${owner} has set it, and won't get to set it back.`,
  becausePulse: "Its pulse is over.",
  becauseStep: (alarm: string) => `A step of ${alarm} has set it.`,
  isFalse: (condition: string) => `${condition} is false`,
  isUnknown: (condition: string) => `${condition} is unknown`,
  notFired: (trigger: string) => `Its trigger, ${trigger}, hasn't fired.`,
  inDelay: (condition: string) => `${condition}, but not yet for its whole delay`,
  notReached: (alarm: string) => `${alarm} is active, and none of its steps holds the point yet.`,
  notJudged: (owner: string) => `${owner} is waiting for its first data.`,
  onTheWire: "The write is on its way.",
  alarmBlind: (alarm: string, reading: string) =>
    `${alarm} has no data to judge, so it can neither raise nor clear. ${reading}`,
  setpointMoved: (point: string, from: string, to: string) =>
    `${point} was ${from}, which the config no longer allows, and is now ${to}.`,
  leftBehind: (gone: readonly string[], added: readonly string[]) =>
    `Gone: ${gone.join(", ")}. New: ${added.join(", ")}. If one was renamed, its setpoint and history are left behind until it has \`was: OLD_NAME\`.`,
  lockoutKinds: { manual: "in manual", latched: "latched", disabled: "disabled", halted: "halted" },
  orphaned: (name: string, state: string) =>
    `${name} is ${state}, and this config no longer has it, which would lift that lock-out. If it is a renamed point, alarm or rule, give it \`was: ${name}\`. If it is gone for good, run \`reload --forget ${name}\` while the daemon runs.`,
  lockoutsLost: (file: string) =>
    `${file} can't be read, so a lock-out may be lost. Check manual, latches and what is disabled before the release`,
  latchFileFails: (file: string, cause: string) =>
    `${file} can't be written, so a restart may not find what it keeps. ${cause}`,
  stopInputUnknown: (input: string) => `its input, ${input}, has no current data`,

  stopEngaged: (who: string, reason: string | null) => `EMERGENCY STOP by ${who}${reason ? `: ${reason}` : ""}.`,
  stopReport: (unsafe: readonly string[]) =>
    `The emergency stop is engaged. ${unsafe.length > 0 ? `NOT known to be safe: ${unsafe.join(", ")}.` : "Every output is at its safe value."}`,
  stopReleased: (who: string) => `${who} released the emergency stop.`,
  stopFoundReleased: "The emergency stop was released before this start.",
  notStopped: "The emergency stop wasn't engaged.",
  stopInputActive: (input: string, isUnknown: boolean) =>
    `The stop can't be released: its input, ${input}, ${isUnknown ? "has no current data" : "is still active"}.`,
  stopInputBlind: "The emergency stop's input has no current data.",
  noSafeValue: "It has no safe value, and is left as it is.",
  noAnswerYet: "Its device hasn't answered yet.",
  latchUnreadable: (file: string) => `${file} can't be read`,
  latchNotSaved: (cause: string) =>
    `The emergency stop's file can't be written, so a restart may not find its state. ${cause}`,
  standsFor: (count: number) => `(and ${count} more like it before)`,
  auditLost: (records: number) => `${records} audit records couldn't be saved, and are only in the log.`,
  auditBroken: (id: number) => `The audit is broken at record ${id}: it was changed, removed or put in afterwards.`,

  unknownResult: (expression: string) => `${expression} has no current data.`,
  stepFailed: (owner: string, cause: string) => `A step of ${owner} failed. ${cause}`,
  ruleRan: (rule: string, trigger: string) => `Rule ${rule} ran (${trigger}).`,
  ruleBlind: (rule: string) => `Rule ${rule} has no current data, and keeps its point safe if it can.`,
  rulesLoop: (rules: readonly string[]) =>
    `Halted, for a loop: ${rules.join(", ")}. Mend the config and reload, or use \`enable\`.`,
  rulesFight: (rules: readonly string[], point: string) =>
    `Halted, for a fight over ${point}: ${rules.join(", ")}. Mend the config and reload, or use \`enable\`.`,
  noSuchName: (name: string) => `There is no alarm, rule, task or device named ${name}.`,
  ambiguous: (name: string, choices: readonly string[]) =>
    `${name} names more than one thing. Say ${choices.join(" or ")}.`,
  reloaded: (changes: string) => `Reloaded the config: ${changes || "nothing changed"}.`,
  reloadRefused: (problems: string) => `The config on disk is refused, and the last good one runs. ${problems}`,
  stillUnacknowledged: (alarm: string, severity: string, message: string) =>
    `ALARM ${alarm} (${severity}) is still active, and nobody has acknowledged it. ${message}`.trim(),
  tooOldToSend: (since: string, active: readonly string[], count: number) =>
    `Notices from ${since} on couldn't be sent in time, and the old ones are left out. ${count > 0 ? `Active alarms now (${count}): ${active.join(", ")}.` : "No alarm is active now."}`,
  stillStopped: "The emergency stop is engaged.",
  notifierFailed: (name: string, cause: string) => `Notifier ${name} can't deliver, and keeps trying: ${cause}`,
  notifierHolding: (name: string, limit: number) =>
    `Notifier ${name} is sending less urgent notices together, to stay within its daily_limit of ${limit}.`,
  notifierRejected: (name: string, cause: string) =>
    `Notifier ${name} dropped an event that its receiver won't take: ${cause}`,
  eventsLost: (events: number) => `${events} events were dropped, because the disk didn't take them.`,
  eventsDropped: "Events were dropped before they could be sent here, since more waited than the outbox holds.",
  leftOn: (point: string) =>
    `${point} was changed in the config before its last write had arrived, and may still be on.`,
  leaseRevoked: (point: string) => `A reload or a disable has taken ${point} from it.`,
  stateNotLoaded: "state.db couldn't be read at the start, so setpoints from before are not in force.",
  clockJumped: (from: string, to: string) =>
    `The clock has jumped from ${from} to ${to}. No record is deleted as old for that. If it is wrong, set it.`,
  setAside: (file: string) =>
    `A database was corrupt, and is set aside as ${file}. Check the setpoints, which may be lost with it. ` +
    "Then move the file away, and reload.",
  logStalled: "A log isn't being read or written. Lines past its queue are dropped.",

  noHistory: (label: string, stretch: string) => `Nothing is recorded of ${label} from ${stretch}.`,
  past: (label: string, stretch: string, values: Past, trend: Trend) =>
    `${label} was highest at ${values.maxAt}, with ${values.max}, and lowest at ${values.minAt}, with ${values.min}. ` +
    `From ${stretch} its mean was ${values.mean}, and it was ${trend} (${values.first} to ${values.last}).`,
  pastShare: (label: string, stretch: string, percent: number, last: string) =>
    `${label} was on for ${percent} % of the recorded time from ${stretch}, and ${last} at its end.`,
  pastStates: (label: string, stretch: string, first: string, last: string) =>
    `From ${stretch}, ${label} began as ${first} and ended as ${last}.`,
  occurrences: (alarm: string, times: number, last: string, time: string) =>
    `${alarm} was raised ${times === 1 ? "once" : `${times} times`}, last at ${last}, and was active for ${time}.`,
  alarmsInPast: (stretch: string, lines: readonly string[], more: number) =>
    lines.length === 0
      ? `No alarm was active from ${stretch}.`
      : `From ${stretch}: ${lines.join(" ")}${more > 0 ? ` ${more} more alarms were active.` : ""}`,

  diagnosis: (about: readonly string[]) => `Diagnosis of ${about.join(", ")}:`,
  opinion: (text: string) => `The model's opinion, unchecked: ${text}`,
  diagnosisRequest: "What is the likely cause of this, and what should the operator check next?",
  standing: (alarm: string, isActive: boolean) => `${alarm} is ${isActive ? "still active" : "no longer active"}.`,
  before: (label: string, value: string, seconds: number) => `${label} was ${value}, ${seconds} s before.`,
  actionTaken: (point: string, wanted: string, found: string, arrived: boolean) =>
    arrived
      ? `The action arrived: ${point} is ${found}.`
      : `The action has NOT arrived: ${point} should be ${wanted}, and is ${found}.`,
  effect: (label: string, trend: Trend, seconds: number, from: string, to: string) =>
    `In the ${seconds} s since, ${label} has been ${trend}: ${from} to ${to}.`,
  related: (readings: string) => `Related: ${readings}`,
  earlierWrite: (time: string, who: string, change: string, status: string) =>
    `At ${time}, ${who}: ${change} (${status}).`,
  noEarlier: (alarm: string) => `${alarm} wasn't raised in the 30 days before.`,
  earlier: (text: string) => `In the 30 days before, ${text}`,
  runbook: (text: string) => `Runbook: ${text}`,

  noTool: (name: string) => `There is no tool ${name}. \`tools\` lists them.`,
  noModel: (example: string) =>
    `That needs a model, and none is configured. Plain requests still work, such as "${example}?"`,
  tooLong: (limit: number) => `That message is too long: the limit is ${limit} characters.`,
  overContext: "That message is too long for the model's context. Shorten it, or raise model.context.",
  gaveUp: "I couldn't work that out. Try a plainer request that names the point.",
  outOfSteps: (steps: number) => `I stopped after ${steps} steps without an answer.`,
  nothingChanged: "Nothing was changed.",
  notChanged: (points: readonly string[]) => `Not changed: ${points.join(", ")}.`,
  onlyNow: "I can only make a change now, not later or for a while.",
  onlyOnce: (point: string) => `One request changes ${point} only once. Ask for each change on its own.`,
  noRun: (id: string) => `There is no run ${id}. \`runs\` lists them.`,
  notRunning: (id: string) => `Run ${id} isn't running. \`runs\` lists them.`,

  brokerUnreachable: (broker: string, cause: string) => `Can't reach the broker ${broker}: ${cause}.`,
  brokerForbids: (broker: string, topic: string, cause: string) =>
    `The broker ${broker} refuses ${topic} (${cause}). Check its ACL.`,
  notAnObject: "The payload must be a JSON object of the command's arguments. With none, send {}.",
  commandRetained: "A retained command is never run. Send it without the retain flag.",
  commandExpired: (seconds: number) => `The command expired ${seconds} s ago, so it wasn't run.`,
  expiredMeanwhile: "The command expired while it waited, and was dropped.",
  expiryUnknown: "This box's clock is unset, so it can't tell whether the command has expired. It wasn't run.",
  idConflict: "That id was used for another command within the last ten minutes. Give each command its own.",
  commandInterrupted: "A restart cut this command short, and it isn't run twice. `audit` shows what it did.",
  stoppedAgain: "An emergency stop was sent after this release, so it stays engaged.",
  noFleet: "There is no fleet. Give each box an mqtt section, with topics such as plant/gw1 and plant/gw2.",
  noBox: (name: string, nearest: string | undefined) =>
    `No other box named ${name} has announced itself.${nearest ? ` Did you mean ${nearest}?` : ""}`,
  peerUnavailable: (box: string, cause: string) => `Can't reach ${box}: ${cause}.`,
  peerUnknown: (box: string, cause: string) => `It isn't known whether ${box} ran the command: ${cause}.`,
  peerCircle: (boxes: readonly string[]) =>
    `A request isn't passed on in a circle, or more than twice: ${boxes.join(" → ")}.`,
  peerStop: (box: string) => `An agent can't stop another box. Use \`fleet ${box} estop\`.`,
  peerDecide: (box: string, id: string) => `Decide with \`fleet ${box} approve ${id}\` or \`fleet ${box} deny ${id}\`.`,
  aboutPeer: (box: string) =>
    `That names the box ${box}, so nothing here is changed for it. Say "${box}: " and then the request.`,
  telling: (box: string, text: string) => `tell ${box} "${text}"`,

  using: (tool: string, given: string, isUndo: boolean) =>
    `${isUndo ? "undo" : "run"} ${tool}${given === "{}" ? "" : ` with ${given}`}`,
  remembering: (old: string | undefined, text: string | undefined) =>
    old === undefined
      ? `remember "${text}"`
      : text === undefined
        ? `forget "${old}"`
        : `remember "${text}" in place of "${old}"`,
  notRemembered: "That isn't remembered.",
  recalled: (lines: readonly string[]) => `From memory:\n${lines.join("\n")}`,
  nothingRecalled: "Nothing is remembered about that.",
  sources: (files: readonly string[]) => `Source: ${files.join(", ")}`,
  noMemory: (which: string) => `There is no single memory ${which}. \`memory list\` shows them.`,
  noConversation: (id: string) => `There is no conversation ${id}. \`conversations list\` shows them.`,
  memoryFull: "Facts and files have filled their share of memory.max_mb. Forget some, or raise it.",
  embeddingFailed: (model: string, cause: string) =>
    `Recall goes by keywords alone, since the embedding model ${model} fails: ${cause}`,
  noteTooLong: (file: string, chars: number) => `${file} is over ${chars} characters, and the rest isn't used.`,
  notesCut: "The notes don't all fit in the model's context. Shorten them, or raise model.context.",
  noteFull: (file: string, chars: number, entries: readonly string[]) =>
    `That would take ${file} past ${chars} characters. Replace or remove one of its entries first: ${entries.join(" § ")}`,
  noteMatches: (file: string, count: number, entries: readonly string[]) =>
    `The old text must match one entry of ${file}, and matches ${count}. Its entries: ${entries.join(" § ")}`,
  mended: (raised: string, time: string, actions: readonly string[]) =>
    `${raised} It cleared after ${time}. Meanwhile: ${actions.join("; ")}`,
  asked: (who: string, request: string, reports: readonly string[]) =>
    `${who} asked "${request}". ${reports.join(" ")}`,
  summary: (who: string, requests: readonly string[], changes: readonly string[]) =>
    `${who} asked: ${requests.join("; ")}${changes.length > 0 ? ` Changed: ${changes.join(", ")}.` : ""}`,
  correction: (asked: string, meant: string) => `After "${asked}", the operator has corrected: "${meant}"`,
  proposed: (id: string, kind: string, name: string) =>
    `The ${kind} ${name} is drafted, and waits for an admin: \`proposals show ${id}\`.`,
  proposalRejected: (id: string) => `Rejected ${id}.`,
  proposalsFull: (most: number) => `${most} proposals are waiting. Accept or reject some first.`,
  noProposal: (id: string) => `There is no proposal ${id}. \`proposals list\` shows them.`,
  skillArchived: (name: string, days: number) =>
    `The skill ${name} went unused for ${days} days, and is archived. \`skills restore ${name}\` brings it back.`,

  consoleGreeting: (site: string, role: string, hasPin: boolean) =>
    `${site}. Your role is ${role}${hasPin ? "; /login raises it" : ""}. /help lists the commands.`,
  helpHeading: "Type a request, or:",
  newConversation: "Started a new conversation.",
  lineNoise: "That line had noise in it, and was dropped. Type it again, and check the baud rate and UTF-8.",
  askPin: "PIN: ",
  wrongPin: "That PIN is wrong.",
  lockedOut: (seconds: number) => `Too many wrong PINs. Try again in ${seconds} s.`,
  loggedIn: (role: string) => `Your role is now ${role}.`,
  loggedOut: "Logged out.",

  lowMemory: "Memory is low, so new requests are refused. Alarms and commands still work.",
  memoryRecovered: "Memory has recovered.",
  reflexOnly:
    "The memory limit was passed three times in an hour, so only alarms and commands run. " +
    "Raise runtime.memory_limit_mb, and restart.",
};

export type Messages = typeof en;
