const COMPARISONS: Record<string, string> = {
  ">": "is above",
  ">=": "is at least",
  "<": "is below",
  "<=": "is at most",
  "==": "is",
  "!=": "is not",
};
const times = (count: number) => (count === 1 ? "once" : `${count} times`);

/** Of steps, tasks, plans, rollout and spoken rules. */
export const workEn = {
  compared: (left: string, operator: string, right: string) => `${left} ${COMPARISONS[operator]} ${right}`,
  joined: (operator: string, parts: readonly string[]) => parts.join(` ${operator} `),
  negated: (condition: string) => `it isn't so that ${condition}`,
  lasting: (amount: number, unit: "day" | "hour" | "minute" | "second") =>
    `${amount} ${unit}${amount === 1 ? "" : "s"}`,
  inOrder: (steps: readonly string[]) => steps.join(", then "),
  toSet: (point: string, value: string) => `set ${point} to ${value}`,
  toWait: (time: string, until: string | undefined) => (until ? `wait up to ${time} until ${until}` : `wait ${time}`),
  toBranch: (condition: string, yes: string, no: string) =>
    `if ${condition}: ${yes || "nothing"}${no && `; otherwise: ${no}`}`,
  toNotify: (notifiers: readonly string[]) => `notify ${notifiers.join(" and ")}`,
  toDiagnose: "make a diagnosis",
  toRead: (points: readonly string[]) => `read ${points.join(", ")}`,
  toAsk: (request: string) => `ask the agent "${request}"`,
  toCall: (tool: string, given: string) => `use ${tool} ${given}`,
  toVerify: (condition: string) => `verify that ${condition}`,
  toConfirm: (question: string) => `have a person confirm "${question}"`,
  toReport: "add to the result",
  toRepeat: (items: readonly string[]) => `go through ${items.join(", ")}`,

  outcomes: {
    done: "Done",
    shadowed: "Would do",
    undone: "Undone",
    skipped: "Skipped",
    failed: "Failed",
    left: "Left",
  },
  outcome: (heading: string, step: string, note: string | undefined) => `${heading}: ${step}.${note ? ` ${note}` : ""}`,
  notMet: (condition: string) => `It isn't so that ${condition}.`,
  afterUndone: (step: number) => `Step ${step} wasn't done.`,
  otherBranch: (step: number) => `It is only for when the condition of step ${step} is false.`,
  mayHaveHappened: "It was under way at a restart, so it isn't known whether it happened. It isn't repeated.",
  noLongerHolds: (point: string, value: string) => `${point} no longer has the ${value} that an earlier step set.`,
  staysSafe: "It stays, since that is its safe value.",
  cantUndo: "It can't be undone.",
  notUndone: (cause: string) => `It wasn't undone: ${cause}`,
  verifyFailed: (condition: string, readings: string) => `It should be so that ${condition}, and isn't. ${readings}`,
  noChoice: (choices: readonly string[]) => `The model chose none of ${choices.join(", ")}.`,
  notInTools: (tool: string) => `This task's tools don't include ${tool}.`,
  taskAsks: (task: string, question: string) => `let the task ${task} go on (${question})`,
  nobodyConfirmed: (change: string) => `Nobody confirmed in time: ${change}.`,
  noTask: (name: string, nearest: string | undefined) =>
    `There is no task named ${name}. ${nearest ? `Did you mean ${nearest}?` : "A new file in tasks/ needs a `reload`."}`,
  noJob: (job: string) => `There is no job ${job}. \`tasks log\` shows them.`,
  notDead: (job: string) => `${job} isn't among the dead letters of a task.`,
  planNotRetried: "A plan rests on how the plant stood then, so it can't be retried. Ask for it again.",
  stillNeeds: {
    judged: (count: number) => `${count} more judged`,
    agreement: (percent: number) => `${percent} % agreement`,
    days: (count: number) => `${count} more ${count === 1 ? "day" : "days"}`,
  },
  taskEdited: (task: string) => `The task ${task} has changed since. Start it anew with \`tasks run ${task}\`.`,
  tooLate: "It was due before a restart, and this task doesn't catch up.",
  queueFull: (task: string) => `The task ${task} has too many jobs waiting, so this one is dropped.`,
  taskFailed: (task: string, job: string, cause: string) => `The task ${task} failed (${job}). ${cause}`,
  resultNotFiled: (file: string, cause: string) => `Can't write ${file}: ${cause}.`,
  noSuchTool: (task: string, tool: string) => `The task ${task} names ${tool}, which is no tool of this site.`,
  deadLetters: (count: number) => `Dead letters: ${count}. \`tasks log --dead\` shows them.`,
  tasksNeedDaemon: "Tasks run in the daemon. Start it with `hermes-edge run`.",
  nothingDone: "do nothing",

  planOf: (steps: readonly string[]) => `this plan: ${steps.map((step, at) => `(${at + 1}) ${step}`).join("; ")}`,
  notNow: (step: string) => `${step} [not so now, so skipped]`,
  onlyAfter: (step: string, earlier: readonly number[]) => `${step} [only after ${earlier.join(", ")}]`,
  insteadOf: (step: string, other: number) => `${step} [in place of ${other}]`,
  useInsteadOf: "An earlier step changes what its condition reads. For the other branch, give instead_of.",
  useTo: "It moves a point that an earlier step may or may not have set. Give its value with to.",
  onError: (step: string, how: "skip" | "stop") => `${step} [if it fails: ${how === "skip" ? "go on" : "stop"}]`,
  withUndo: (plan: string, undoing: readonly string[]) => `${plan}. If a step fails: ${undoing.join(", then ")}`,
  failedBefore: (time: string, cause: string) => `A plan like it failed at ${time}: ${cause}`,
  replanned: (cause: string, plan: string) => `${plan}. It is planned anew. ${cause.replace(/[.。]$/, "")}`,
  basisChanged: (what: string) => `Since it was planned, this has changed: ${what}.`,
  planRefused: (step: number, cause: string) => `The plan can't work, because of step ${step}. ${cause}`,
  noNotch: (point: string) => `${point} has no min and max, so say by how much.`,
  planInterrupted: (report: string) => `A restart cut a plan short, and it doesn't go on.\n${report}`,

  promotion: (name: string, from: string, to: string, percent: number, marked: number) =>
    `${name} has earned ${to}: in ${from}, ${percent} % of ${marked} judged decisions were right.`,
  promoted: (name: string, mode: string) => `${name} now runs in ${mode}. High risk still needs a person.`,
  atTop: (name: string) => `${name} already runs in auto.`,
  noDecision: (id: number) => `There is no shadow decision ${id}. \`rollout decisions\` shows them.`,
  editedOnDisk: (file: string) => `${file} has changed since it was loaded. Run \`reload\` first.`,

  whenever: (condition: string, time: string | undefined) => `When ${condition}${time ? ` for ${time}` : ""}`,
  onAlarm: (alarm: string) => `When the alarm ${alarm} is raised`,
  eachPeriod: (time: string) => `Every ${time}`,
  onSchedule: (source: string) =>
    source
      .replace(/^at (\d?\d:\d\d)$/, "Each day at $1")
      .replace(/^at/, "At")
      .replace(/^cron/, "On the schedule"),
  ruleReads: (name: string, trigger: string, steps: string) => `${name}: ${trigger}, ${steps}.`,
  alarmReads: (name: string, trigger: string, steps: string) =>
    `${name}: ${trigger}, raise an alarm${steps && `, and ${steps}`}.`,
  thenClears: (steps: string) => `When it clears, ${steps}.`,
  heldThenLeft: (points: readonly string[]) =>
    `The alarm holds ${points.join(" and ")} while it lasts, and sets nothing back when it clears.`,
  alsoSets: (name: string, point: string, other: string, value: string) =>
    `Conflict: ${name} sets ${point}, and ${other} sets it to ${value}.`,
  sameTrigger: (name: string, other: string) => `Note: ${name} has the same trigger as ${other}.`,
  feedsItself: (name: string, point: string) => `Note: ${name} sets ${point}, which its own trigger reads.`,
  behindInterlock: (point: string, condition: string) => `Note: ${point} moves only while ${condition}.`,
  unconfirmedRisk: (point: string) => `Warning: ${point} is high risk, and nobody will be asked before it is set.`,
  trueAlready: (name: string, raises: boolean) =>
    `Note: the condition of ${name} is true now, so it ${raises ? "acts at once" : "fires only after it has been false"}.`,
  wouldHaveFired: (name: string, count: number, stretch: string, moments: readonly string[]) =>
    count === 0
      ? `${name} would not have fired ${stretch}.`
      : `${name} would have fired ${times(count)} ${stretch}: ${moments.join(", ")}${count > moments.length ? ", …" : "."}`,
  inTheLast: (time: string) => `in the last ${time}`,
  fromTo: (from: string, to: string) => `from ${from} to ${to}`,
  atEveryChange: "Replayed at every recorded change.",
  atResolution: (time: string) => `Replayed at a resolution of ${time} (means and extremes), and finer where kept.`,
  covers: (time: string) => `The record covers ${time} of that.`,
  noRecord: (points: readonly string[]) => `Nothing is recorded of ${points.join(", ")}, so the replay says nothing.`,
  openLoop: "What its own writes would have changed isn't modelled.",
  ruleWaits: (id: string) => `Nothing runs until an admin accepts it: \`proposals accept ${id}\`.`,
  ruleSaved: (file: string) => `Saved as ${file}. It runs from now on, with no model.`,
  ruleRemoved: (names: readonly string[]) => `Removed ${names.join(", ")}. Outputs stay as they are.`,
  notInRules: (name: string) => `${name} isn't in rules/. One in config.yaml is removed there.`,
  noRule: (name: string) => `There is no alarm, rule, file in rules/ or proposal named ${name}.`,
  standingOrder: "That is a standing order, so nothing is written now.",

  whichOne: (labels: readonly string[], more: number) =>
    labels.length === 0
      ? "Which point do you mean?"
      : `Which do you mean: ${labels.join(", ")}${more > 0 ? `, or one of ${more} more` : ""}?`,
  whichDate: (dates: readonly string[]) => `Do you mean ${dates.join(" or ")}?`,
  whatValue: (label: string, allowed: string) => `What should ${label} be set to? It takes ${allowed}.`,
  takesOnly: (label: string, allowed: string) => `${label} takes ${allowed}.`,
  offBy: (gap: string, isAbove: boolean, limit: string) => `That is ${gap} ${isAbove ? "above" : "below"} ${limit}.`,
  higherBy: (label: string, gap: string) => `${label} is higher, by ${gap}.`,
  extremeOf: (labels: readonly string[], isHighest: boolean, count: number, value: string) =>
    `The ${isHighest ? "highest" : "lowest"} of ${count} is ${labels.join(" and ")}, with ${value}.`,
  summed: (isMean: boolean, count: number, value: string) =>
    `The ${isMean ? "mean" : "total"} of ${count} is ${value}.`,
  thoseOf: (count: number, of: number, state: string, labels: readonly string[]) =>
    `${count} of ${of} ${count === 1 ? "is" : "are"} ${state}${count > 0 ? `: ${labels.join(", ")}` : ""}.`,
  wasAt: (label: string, value: string, time: string) => `${label} was ${value} at ${time}.`,

  usedOn: (label: string, yesterday: string, before: string, change: string) =>
    `${label}: ${yesterday} used yesterday, against ${before} the day before${change}.`,
  meanOn: (label: string, yesterday: string, before: string, change: string) =>
    `${label}: a mean of ${yesterday} yesterday, against ${before} the day before${change}.`,
  partlyRecorded: "Not all of those days is recorded.",
  alarmsOn: (yesterday: number, before: number, each: readonly string[]) =>
    `Alarms: ${yesterday} yesterday${each.length > 0 ? ` (${each.join(", ")})` : ""}, against ${before} the day before.`,
  tokenRate: (count: number) => `A token may make ${count} requests a second.`,
  tooManyStrangers: "There have been too many requests without a good token.",
  needsToken: "Send Authorization: Bearer TOKEN. `hermes-edge token create NAME --role ROLE` makes one.",
  tokenInTheOpen: "Others could read a token here. Make it on the command line.",
  tokenExists: (name: string) => `There is a token ${name}. Revoke it first, or take another name.`,
  tooManyTokens: (count: number) => `There are ${count} tokens. Revoke one first.`,
  noToken: (name: string) => `There is no token ${name}. \`token list\` shows them.`,
  textHasNoHistory: (point: string) => `${point} is a text, and texts have no history.`,
  tooManyRows: (count: number) => `That is over ${count} rows. Give a longer step.`,
  rolloutNotWritten: (file: string, mode: string) =>
    `${file} doesn't have its rollout written out. Set it to ${mode} by hand, and reload.`,
  noModbusDevice: (name: string) => `There is no Modbus device named ${name} in service.`,
  ruleFileExists: (file: string) => `${file} exists already. Remove it first, or say the rule again.`,
  noCommand: (name: string) => `There is no command ${name}.`,
  noUndo: (tool: string) => `${tool} has no undo.`,
  toolOff: (tool: string, reason: string) => `${tool} is off: ${reason}`,
  noWebhook: (name: string) => `No task has the webhook ${name}.`,
  changedSinceProposed: (name: string) => `${name} has changed since this was proposed. Reject it.`,
};
