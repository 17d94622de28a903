import type { channelsEn } from "./channels-en.ts";

export const channelsZh: typeof channelsEn = {
  noRoute: (path) => `没有 ${path}。/openapi.json 列出了所有路径。`,
  needsPost: "请用 POST 发送。",
  tooManyOpen: (kind, each, all) =>
    `每个令牌最多同时有 ${each} 个${kind === "commands" ? "命令" : "事件流"}，总共最多 ${all} 个。`,
  bodyNotObject: "请求体必须是包含命令参数的 JSON 对象。",
  bodyTooLarge: (maxBytes) => `请求体最多 ${maxBytes} 字节。`,
  bodyNotUtf8: "请求体不是 UTF-8 编码。",
  foreignHost: (name) => `本机不响应名称“${name}”。请把它加入 http.hosts。`,
  foreignPage: "其他来源的页面不能调用本机。如果是您的页面，请把它的名称加入 http.hosts。",
  noSuchRecipients: (addresses) => `服务器不接收发往 ${addresses.join("、")} 的邮件`,
  noModbusServer: "此站点的配置中没有 modbus_server。",
  exportFailed: (name, cause) => `导出 ${name} 失败，恢复后将补发：${cause}`,
  exportDropped: (name, cause) => `导出 ${name} 的数据库丢弃了部分数据：${cause}`,
  cannotListen: (address, cause, section = "http") => `${section}：无法监听 ${address}：${cause}`,
  requestFailed: "请求失败。原因见守护进程的日志。",
  noControlSocket: (path, cause) => `无法打开控制套接字 ${path}：${cause}。`,
  needsJsonLine: '请发送一行 JSON：{"command": "…", "arguments": {…}}。',
  socketNotForSkills: "技能只能通过它的 context 访问现场设备。",
  needsDaemonUser: "请以守护进程的用户身份运行。",
  callbackForged: "签名、密钥或企业 ID 不匹配。",
  callbackTooOld: "回调的时间与本机相差超过五分钟。",
  peerCauses: {
    offline: "它不在线",
    wentOffline: "它已离线",
    crowded: "正在执行的命令太多",
    brokerLost: "与消息代理的连接已断开",
    tooLong: "它的回复太长",
    unreadable: "它的回复无法解析",
  },
  peerSilent: (seconds) => `它在 ${seconds} 秒内没有应答`,
};
