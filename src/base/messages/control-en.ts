const HOLDERS: Record<string, (owner: string) => string> = {
  stop: () => "the emergency stop is engaged",
  interlock: () => "its interlock isn't met",
  manual: (owner) => `${owner} has it in manual`,
  alarm: (owner) => `alarm ${owner} holds it`,
};

/** Of counters, loops, groups and a run in shadow. */
export const controlEn = {
  timeOfDay: (hasSun: boolean): string =>
    hasSun ? "a time of day such as 07:30 or sunset-15m" : "a time of day such as 07:30",
  unseen: (time: string) => `It had no data for ${time} of this period.`,
  counts: {
    on_time: (input: string) => `it adds up the time for which ${input} is true`,
    count: (input: string) => `it counts each time that ${input} turns true`,
    integral: (input: string) => `it adds up ${input} over time`,
    increase: (input: string) => `it adds up how far ${input} rises`,
  },
  counted: (how: string, since: string) => `Since ${since}, ${how}.`,
  countedIn: (label: string, stretch: string, amount: string) => `${label}, ${stretch}: it counted ${amount}.`,
  loopHolds: (measure: string, setpoint: string, output: string, cycle?: string | 0) =>
    `holding ${measure} at ${setpoint} takes ${output}${cycle ? ` of each ${cycle}` : ""}`,
  groupRuns: (count: number, demand: string | undefined, running: readonly string[]) =>
    `${count} should run${demand ? `, by ${demand}` : ""}, and ${running.length > 0 ? `the turn is with ${running.join(", ")}` : "none does"}`,
  passedOver: (asked: string, member: string, why: string) => `${asked}; ${member} is passed over: ${why}`,
  keeperReads: (name: string, goal: string, enabled?: string) =>
    `${name}: ${goal}${enabled ? `, while ${enabled}` : ""}.`,
  switches: (point: string, on: string, onWhen: string, off: string, offWhen?: string) =>
    `${point} is ${on} when ${onWhen}, and ${offWhen ? `${off} when ${offWhen}` : `otherwise ${off}`}`,
  follows: (point: string, value: string) => `${point} follows ${value}`,
  holds: (point: string, measure: string, setpoint: string) => `${point} holds ${measure} at ${setpoint}`,
  stages: (points: readonly string[], demand: string) => `Of ${points.join(", ")}, as many run as ${demand}`,
  memberTaken: (level: string, owner: string) => HOLDERS[level]?.(owner) ?? `${owner} has it`,
  memberLost: "it can't be read",
  memberRests: "it may not start again yet",
  unproved: (member: string) => `${member} was switched on, and doesn't run`,
  inShadow: "This is a run in shadow: nothing is written to the plant, not even by the emergency stop.",
  shadowSet: (owner: string, change: string) => `${owner} would ${change}.`,
  testsPass: (count: number) => `The site's ${count === 1 ? "test passes" : `${count} tests pass`}.`,
  testsFail: (failures: readonly string[], failed: number, count: number) =>
    `${failed} of the site's ${count} tests would fail: ${failures.join(" ")}`,
  breaksTests: (report: string) => `The rule is not proposed. ${report}`,
  testsNotRun: (cause: string) => `The site's tests couldn't be run: ${cause}`,
};
