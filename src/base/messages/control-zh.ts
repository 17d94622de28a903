import type { controlEn } from "./control-en.ts";

const HOLDERS: Record<string, (owner: string) => string> = {
  stop: () => "急停已触发",
  interlock: () => "联锁条件不满足",
  manual: (owner) => `${owner} 已将其切到手动`,
  alarm: (owner) => `被报警 ${owner} 保持`,
};

export const controlZh: typeof controlEn = {
  timeOfDay: (hasSun) => (hasSun ? "一天中的时刻，例如 07:30 或 sunset-15m" : "一天中的时刻，例如 07:30"),
  unseen: (time) => `本周期内有 ${time} 没有数据。`,
  counts: {
    on_time: (input) => `累计 ${input} 成立的时间`,
    count: (input) => `累计 ${input} 由不成立变为成立的次数`,
    integral: (input) => `对 ${input} 按时间积分`,
    increase: (input) => `累计 ${input} 的增量`,
  },
  counted: (how, since) => `自 ${since} 起${how}。`,
  countedIn: (label, stretch, amount) => `${stretch}，${label} 累计 ${amount}。`,
  loopHolds: (measure, setpoint, output, cycle) =>
    `将 ${measure} 保持在 ${setpoint} 需要${cycle ? `每 ${cycle} 的` : ""} ${output}`,
  groupRuns: (count, demand, running) =>
    `应运行 ${count} 台${demand ? `（依据 ${demand}）` : ""}，${running.length > 0 ? `现轮到 ${running.join("、")}` : "现无一台运行"}`,
  passedOver: (asked, member, why) => `${asked}；跳过 ${member}：${why}`,
  keeperReads: (name, goal, enabled) => `${name}：${goal}${enabled ? `，前提是 ${enabled}` : ""}。`,
  switches: (point, on, onWhen, off, offWhen) =>
    `当 ${onWhen} 时 ${point} 为 ${on}，${offWhen ? `当 ${offWhen} 时` : "否则"}为 ${off}`,
  follows: (point, value) => `${point} 跟随 ${value}`,
  holds: (point, measure, setpoint) => `${point} 将 ${measure} 保持在 ${setpoint}`,
  stages: (points, demand) => `${points.join("、")} 中运行的台数为 ${demand}`,
  memberTaken: (level, owner) => HOLDERS[level]?.(owner) ?? `由 ${owner} 控制`,
  memberLost: "无法读取",
  memberRests: "暂时还不能再次启动",
  unproved: (member) => `${member} 已接通，但没有运行`,
  inShadow: "当前为影子运行：不会向现场写入任何内容，急停也不会。",
  shadowSet: (owner, change) => `${owner} 原本会${change}。`,
  testsPass: (count) => `站点的 ${count} 项测试全部通过。`,
  testsFail: (failures, failed, count) => `站点的 ${count} 项测试中有 ${failed} 项会失败：${failures.join(" ")}`,
  breaksTests: (report) => `未提交该规则。${report}`,
  testsNotRun: (cause) => `无法运行站点的测试：${cause}`,
};
