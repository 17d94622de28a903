import { durationOf } from "./duration.ts";

const ON_ALARMS = { ack: "acknowledge", shelve: "shelve", unshelve: "unshelve", reset: "reset" };

/** Of a conversation: reading back, help, and why an output is as it is. */
export const talkEn = {
  duration: (seconds: number) => durationOf(seconds, ["d", "h", "min", "s"]),
  toSwitch: (label: string, isOn: boolean) => `turn ${isOn ? "on" : "off"} ${label}`,
  toMove: (label: string, isUp: boolean, amount: string | undefined) =>
    `${isUp ? "raise" : "lower"} ${label}${amount ? ` by ${amount}` : ""}`,
  toAlarm: (command: keyof typeof ON_ALARMS, alarms: readonly string[], time: string | 0 | undefined) =>
    `${ON_ALARMS[command]} ${alarms.join(", ")}${time ? ` for ${time}` : ""}`,
  notingResult: "note what was found and done in the logbook",
  toStop: "engage the emergency stop",
  notFollowed: (words: readonly string[]) => `I didn't follow "${words.join(" ")}".`,
  readBack: (order: string) => `Shall I ${order}?`,
  orElse: (rivals: readonly string[]) => `Or say a number: ${rivals.join(", ")}.`,
  restNeedsModel: "To say more about that needs a model, and none is configured.",
  tooManyOutputs: (most: number) => `That is more than the ${most} outputs that one request may change.`,
  nothingToAcknowledge: "No alarm is active, or waits to be acknowledged.",
  noProcedure: "This conversation has no steps to save yet.",
  stopIsOff: `The emergency stop is NOT engaged. To engage it, say "emergency stop".`,
  greeting: `Hello. Say "help" for what I can do.`,
  help: (sensor = "the temperature", output = "the pump") =>
    [
      "Say it in your own words. I can:",
      `- tell values, now and in the past: "${sensor}?", "highest ${sensor} yesterday"`,
      `- change outputs: "turn on ${output}", "a bit more", "undo that"`,
      `- explain an output: "why is ${output} off?"`,
      `- list, acknowledge and shelve alarms: "any alarms?", "acknowledge it", "shelve it for an hour"`,
      `- draft a rule: "whenever ${sensor} goes above 40, tell me"`,
      `- keep a note: "note that the filter was changed"`,
      `"Emergency stop" makes every output safe. What I haven't wholly understood, I read back first.`,
    ].join("\n"),
  whyHeld: (owner: string, because: string) => `It is held by ${owner}: ${because}`,
  whyFree: "No alarm, rule or interlock holds it.",
  whyLast: (time: string, who: string, from: string, to: string, because: string | null) =>
    `At ${time}, ${who} changed it from ${from} to ${to}${because ? `: ${because}` : "."}`,
  whyIdle: (name: string, because: string) => `${name} could move it, and doesn't now: ${because}`,
};
