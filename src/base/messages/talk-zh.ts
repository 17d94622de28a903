import { durationOf } from "./duration.ts";
import type { talkEn } from "./talk-en.ts";

const ON_ALARMS = { ack: "确认", shelve: "屏蔽", unshelve: "取消屏蔽", reset: "复位" };

export const talkZh: typeof talkEn = {
  duration: (seconds) => durationOf(seconds, ["天", "小时", "分钟", "秒"]),
  toSwitch: (label, isOn) => `${isOn ? "打开" : "关闭"}${label}`,
  toMove: (label, isUp, amount) => `把${label}${isUp ? "调高" : "调低"}${amount ? ` ${amount}` : ""}`,
  toAlarm: (command, alarms, time) => `${ON_ALARMS[command]} ${alarms.join("、")}${time ? ` ${time}` : ""}`,
  notingResult: "把查到的和做过的记入日志",
  toStop: "触发急停",
  notFollowed: (words) => `没听懂“${words.join("")}”。`,
  readBack: (order) => `要${order}吗？`,
  orElse: (rivals) => `或者回答编号：${rivals.join("，")}。`,
  restNeedsModel: "进一步的回答需要模型，但尚未配置。",
  tooManyOutputs: (most) => `一次请求最多更改 ${most} 个输出，这超出了上限。`,
  nothingToAcknowledge: "没有活动的或待确认的报警。",
  noProcedure: "本次对话还没有可保存的步骤。",
  stopIsOff: "急停【未】触发。要触发急停，请说“急停”。",
  greeting: "您好。说“帮助”可以了解我能做什么。",
  help: (sensor = "温度", output = "水泵") =>
    [
      "用您自己的话说就行。我可以：",
      `- 查询当前和过去的数值：“${sensor}是多少？”“昨天${sensor}最高多少”`,
      `- 更改输出：“打开${output}”“再大一点”“撤销”`,
      `- 解释输出的状态：“${output}为什么关了？”`,
      "- 列出、确认和屏蔽报警：“有报警吗？”“确认报警”“屏蔽报警一小时”",
      `- 起草规则：“每当${sensor}超过40，就通知我”`,
      "- 记日志：“记录：已更换滤网”",
      "说“急停”会让所有输出进入安全状态。没有完全听懂的指令，我会先复述请您确认。",
    ].join("\n"),
  whyHeld: (owner, because) => `它由 ${owner} 控制：${because}`,
  whyFree: "没有报警、规则或联锁在控制它。",
  whyLast: (time, who, from, to, because) =>
    `${time}，${who} 把它从 ${from} 改为 ${to}${because ? `：${because}` : "。"}`,
  whyIdle: (name, because) => `${name} 可以改变它，但现在没有动作：${because}`,
};
