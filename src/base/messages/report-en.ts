/** The words of a report. */
export const reportEn = {
  about: (period: string, zone: string, made: string) => `${period}. Times are in ${zone}. Made ${made}.`,
  hourly: (until: string) =>
    `Up to ${until}, this report rests on hourly figures: each hour's lowest, mean and highest. Excursions and gaps are known there only to the hour.`,
  key: "In the charts, the line is the mean and the grey band the lowest to the highest. A dashed line is a limit, as it is set today. Orange marks an excursion, and blue a gap in the data.",
  summaryHeads: ["Point", "Mean (lowest … highest)", "Alarm limits", "Outside them", "Gaps in the data"],
  excursionHeads: ["From", "Until", "Limit", "Worst value", "Time outside"],
  gapHeads: ["From", "Until", "Time with no data"],
  alarmHeads: ["Alarm", "Raised", "Cleared", "Acknowledged by"],
  writeHeads: ["Time", "Point", "Value", "By", "Reason"],
  limit: { above: (value: string) => `at most ${value}`, below: (value: string) => `at least ${value}` },
  beyond: { above: (value: string) => `above ${value}`, below: (value: string) => `below ${value}` },
  from: "From",
  excursions: "Excursions",
  gaps: "Gaps in the data",
  alarms: "Alarms",
  writes: "Writes",
  readings: "Readings",
  none: "None",
  noData: "no data",
  earlier: "before this period",
  notYet: "not in this period",
  nobody: "nobody on record",
  used: (amount: string) => `${amount} in all`,
  onShare: (percent: number) => `on ${percent} % of the time`,
  partly: (figure: string, missing: string) => `${figure}; ${missing} missing`,
  duration: (seconds: number) => hoursAndMinutes(seconds, ["h", "min", "s"]),
  more: (count: number) => `And ${count} more.`,
  onlyLatest: (count: number) =>
    `There were more than the latest ${count} changes of alarms, or writes, that are listed here.`,
  alarmsBegin: (time: string) => `The record of alarms reaches back only to ${time}, so earlier ones aren't listed.`,
  auditBegins: (time: string) =>
    `The whole audit reaches back only to ${time}, so of earlier writes only those of people are listed.`,
  lastHash: (id: number) => `The audit's last record is number ${id}, with the hash`,
  noAudit: "The audit has no record.",
  line: (label: string, figure: string, excursions: number, gaps: number) =>
    `${label}: ${figure}. Excursions: ${excursions}. Gaps: ${gaps}.`,
  missing: (name: string, names: readonly string[]) =>
    `There is no report ${name}. This site has: ${names.join(", ") || "none"}.`,
  tooLong: (steps: number, days: number) =>
    `This report can have ${steps} steps and ${days} days. Shorten the period, or raise its step.`,
  failed: (name: string, cause: string) => `The report ${name} couldn't be made: ${cause}`,
};

/** To the minute, however long, since an auditor adds these up. */
export function hoursAndMinutes(seconds: number, [hour, minute, second]: readonly string[]): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 59.5) return `${Math.round(seconds)} ${second}`;
  return minutes < 60 ? `${minutes} ${minute}` : `${Math.floor(minutes / 60)} ${hour} ${minutes % 60} ${minute}`;
}
