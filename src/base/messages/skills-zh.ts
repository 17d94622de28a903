import type { skillsEn } from "./skills-en.ts";

const ORIGINS = { bundled: "内置", installed: "从外部安装" };

export const skillsZh: typeof skillsEn = {
  noSkill: (name) => `没有名为 ${name} 的技能。`,
  skillBroken: (name, cause) => `技能 ${name} 无法加载。${cause}`,
  skillNotAllowed: "agent.tools 中未列出它。",
  skillNeedsTools: (tools) => `它需要本站点没有的工具：${tools.join("、")}。`,
  skillNeedsSecrets: (names) => `它需要在环境变量或主目录的 .env 中设置 ${names.join("、")}。`,
  skillNotForLinux: (platforms) => `它适用于 ${platforms.join("、")}，不适用于 Linux。`,
  skillNameTaken: (folder, name) => `${folder}：已有另一个技能名为 ${name}。`,
  skillEdited: (folder) =>
    `${folder} 在安装后已被修改。如要接受修改，请执行 \`hermes-edge skills install ${folder}\`。`,
  skillReadOnly: (name, origin) => `${name} 是${ORIGINS[origin]}的技能，不能修改。请换一个名称。`,
  proposingSkill: (name) => `提议技能 ${name}`,
  skillDraftMisnamed: (name) => `该提案的内容不属于技能 ${name}。`,
  skillDraftOutdated: "起草之后该技能已被修改。请拒绝此提案。",
  skillSaved: (file) => `已保存 ${file}。`,

  skillFileMissing: (file) => `没有文件 ${file}。`,
  skillProposal: "该提案",
  skillWithoutFrontMatter: (file) => `${file}:1：文件必须以元数据开头，其上下各有一行 ---。`,
  skillWithoutDescription: (file) => `${file}:2：缺少 description，请写明它做什么、何时使用。`,
  skillMisnamed: (file) => `${file}:2：name 必须由 1 到 64 个小写字母、数字或连字符组成。`,
  skillTooLarge: (folder, files) => `${folder} 的文件超过 ${files} 个，或总大小超过 4 MiB。`,
  skillHasLink: (path) => `${path} 是链接或设备文件，共享的技能不能包含此类文件。`,
  skillLockUnreadable: (file) => `无法读取 ${file}。请删除它，并重新安装这些技能。`,

  toolsNotExported: "其默认导出必须是一个返回工具列表的函数，且每个工具都要有 run 函数。",
  toolGone: (name) => `其中已没有工具 ${name}。`,
  toolStillLoading: "工具在加载期间不能使用 context。",
  toolMisdeclared: (file, place, key, fault) => `${file}：第 ${place} 个工具的 ${key} 无效：${fault}`,
  toolWritesWithoutRisk: (file, name) => `${file}：${name} 声明了 writes，因此 risk 不能为 none。`,
  toolNotAllowed: (name) => `agent.tools 不允许使用 ${name}。`,
  toolNotOfSite: (name) => `agent.tools 中的 ${name} 不是本站点的工具或技能。`,
  toolNameTaken: (file, name) => `${file}：已有另一个工具名为 ${name}。`,
  toolWriteUndeclared: (tool, point) => `${tool} 的 writes 中未声明 ${point}。`,
  toolMisusedContext: (method, given) => `该工具调用 ${method} 时传入了无效的参数 ${given}。`,
  toolEnded: "发起该请求的工具已结束。",
  toolsBusy: (most) => `已有 ${most} 个工具在运行，请稍后再试。`,
  toolNotStarted: (program, cause) => `无法启动 ${program}：${cause}`,
  toolTimedOut: (seconds) => `运行超过 ${seconds} 秒，已被终止。`,
  toolOverMemory: (limitMb) => `占用内存超过 ${limitMb} MiB（skills.memory_limit_mb），已被终止。`,
  toolOverOutput: (chars) => `输出超过 ${chars} 个字符，已被终止。`,
  toolOverAsks: (most) => `该工具在一次调用中使用 context 超过 ${most} 次。`,
  toolGarbled: "该工具输出的内容不是有效的应答。",
  toolDied: (signal, status, printed) =>
    `其进程已结束（${signal ? `信号 ${signal}` : `退出码 ${status}`}），没有返回结果。${printed}`,

  pathDenied: (path) => `${path} 在文件目录之外，或在禁止访问的名单中。`,
  pathIsLink: (path) => `${path} 是链接或设备文件。`,
  pathIsFolder: (path) => `${path} 是文件夹。`,
  pathIsNoFolder: (path) => `没有文件夹 ${path}。`,
  pathIsNoFile: (path) => `没有文件 ${path}。`,
  pathIsNoText: (path) => `${path} 不是 UTF-8 文本。`,
  filesFolderFull: (most) => `文件目录中已有 ${most} 项，达到上限。`,
  programNotAllowed: (allowed) =>
    `不允许运行该命令。允许的命令：${allowed.join("、") || "无（skills.commands.allow）"}。`,
  programFailed: (program, status, output) => `${program} 已结束，退出码为 ${status}。${output}`,
  hostNotAllowed: (allowed) => `不允许访问该主机。允许的主机：${allowed.join("、") || "无（skills.http.hosts）"}。`,
  urlUnreachable: (url, cause) => `无法访问 ${url}：${cause}`,

  embeddingLate: "未及时响应",
};
