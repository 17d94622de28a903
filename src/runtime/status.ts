import { version } from "../../package.json";
import { isoTime } from "../base/clock.ts";
import { commandsOn } from "../base/command.ts";
import type { Logger } from "../base/log.ts";
import type { Services } from "../base/services.ts";
import { ownTurn } from "../base/slices.ts";
import { local, type Paint, type Tone } from "../base/style.ts";
import { oneLine } from "../base/text.ts";
import type { Home } from "../config/home.ts";
import { memoryUse } from "../linux/memory.ts";
import type { ModelStatus } from "../models/model.ts";
import type { Models } from "../models/models.ts";
import { safetyOf } from "../safety/overrides.ts";
import type { Channels } from "./channels.ts";
import type { SiteConfig } from "./config.ts";
import { deployView } from "./deploy/commands.ts";
import type { SiteLearning } from "./learning.ts";
import type { Records } from "./records.ts";
import type { Reflex } from "./reflex.ts";
import type { SiteWork } from "./work.ts";

const HOLDERS = ["interlock", "alarm", "sequence", "rule"];

export type MemoryState = "ok" | "low" | "reflex_only";

interface StatusParts {
  config(): SiteConfig;
  reflex: Reflex;
  records: Records;
  channels: Channels;
  learning: SiteLearning;
  work: SiteWork;
  log: Logger;
  home: Home;
  models(): Models | undefined;
  memoryState(): MemoryState;
}

const command = commandsOn<StatusParts & { changedFiles(): Promise<string[]> }>("plant");

export const statusCommands = [
  command({
    name: "status",
    summary: "Show devices, alarms, the model and memory",
    role: "viewer",
    needsDaemon: true,
    async run(_, parts) {
      const changed = await parts.changedFiles();
      await ownTurn();
      return statusOf(parts, changed);
    },
    returns:
      "`devices`, `alarms`, `model`, `memory`, `timezone`, `shadow`, `stop`, `unsafe`, `holds`, `manual`, `disabled`, `config`: `{path, hash, changed, changed_files}`, `modbus_server`, `exports`, `reports`, `deploy`, and `degraded`: what isn't working",
    print: statusView,
  }),
];

function statusOf(
  { reflex, records, channels, learning, work, log, models, memoryState, say, ...parts }: StatusParts & Services,
  changed: string[],
) {
  const config = parts.config();
  const { link } = config.mqtt ?? {};
  const devices = reflex.devices.health();
  const rules = reflex.rules.list();
  const primary = models()?.primary.status();
  const fallback = models()?.fallback?.status() ?? null;
  const { anonymousMb, residentMb } = memoryUse();
  const state = memoryState();
  const alarms = reflex.alarms.list();
  const blind = alarms
    .filter(({ quality, state }) => quality !== "good" && state !== "out_of_service")
    .map(({ name }) => name);
  const drivesOutputs = (name: string) => config.points.some(({ device, write }) => write && device === name);
  const doubtful = reflex.gate.stop.engaged ? safetyOf(reflex, say).filter(({ reached }) => !reached) : [];
  const unsafe = doubtful.map(({ point }) => point);
  const problems = [
    doubtful.some(({ safe }) => safe !== null) && say.stopReport(unsafe),
    ...devices.map(({ name, online, error }) => !online && error && `${name}: ${error}`),
    ...devices.map(({ name, heartbeat }) => heartbeat === false && drivesOutputs(name) && say.noHeartbeat(name)),
    blind.length > 0 && say.blindAlarms(blind),
    ...reflex.problems(),
    ...rules.map(({ problem }) => problem),
    ...alarms.map(({ name, active, message }) => name === "config:refused" && active && `${message}.`),
    ...records.problems(),
    ...channels.problems(),
    ...learning.problems(),
    ...work.tasks.problems(),
    ...(work.reports?.problems.values() ?? []),
    log.isDropping && say.logStalled,
    primary?.error,
    fallback?.error,
    state === "low" && say.lowMemory,
    state === "reflex_only" && say.reflexOnly,
  ];
  return {
    site: config.site.name ?? null,
    language: config.site.language,
    timezone: config.site.timezone ?? Temporal.Now.timeZoneId(),
    time: isoTime(parts.clock.now()),
    version,
    pid: process.pid,
    uptime_s: Math.round(process.uptime()),
    /** Whether the files on disk differ from what runs. */
    config: { path: parts.home.config, hash: config.hash, changed: changed.length > 0, changed_files: changed },
    devices,
    alarms,
    model: primary ? { ...primary, fallback } : null,
    memory: { used_mb: Math.round(anonymousMb), rss_mb: Math.round(residentMb), limit_mb: config.memoryLimitMb, state },
    shadow: reflex.outputs.isShadow,
    stop: reflex.gate.stop.engaged,
    /** Under the stop: the outputs that aren't known to be safe. */
    unsafe,
    /** Who has each output that an interlock, an alarm, a run or a rule has. */
    holds: config.points.flatMap(({ name, write }) => {
      const { level, owner } = (write && reflex.claims.winner(name)) ?? {};
      return level && owner && HOLDERS.includes(level) ? { point: name, level, owner } : [];
    }),
    manual: reflex.manual.list(),
    disabled: [
      ...alarms.filter(({ state }) => state === "out_of_service"),
      ...rules.filter(({ state }) => state === "disabled"),
      ...config.tasks.filter(({ name }) => work.tasks.stateOf(name).disabled),
      ...devices.filter(({ name }) => reflex.devices.isDisabled(name)),
    ].map(({ name }) => name),
    approvals: reflex.gate.approvals.list().length,
    mqtt: link ? { broker: link.broker.address, topic: link.topic, connected: channels.isConnected } : null,
    http: channels.httpUrl,
    modbus_server: channels.modbusStatus,
    exports: records.exports.map(({ status }) => status),
    reports: config.reports.map(({ name }) => name),
    deploy: deployView(records.saved),
    /** What isn't working, a sentence each. */
    degraded: [...new Set(problems.filter((problem) => typeof problem === "string"))],
  };
}

function statusView(status: ReturnType<typeof statusOf>, paint: Paint): string {
  const { memory, model, devices, alarms } = status;
  const describe = ({ name, address, state }: ModelStatus) => `${name} at ${address}: ${state}`;
  const active = alarms.filter((alarm) => alarm.active).map((alarm) => alarm.name);
  const { stop } = status;
  const line = (label: string, text: string, tone?: Tone) => paint(tone, `${label.padEnd(10)}${oneLine(text)}`);
  return [
    line(
      "Site",
      `${status.site ?? "unnamed"} (hermes-edge ${status.version}, pid ${status.pid}, up ${status.uptime_s} s)`,
    ),
    status.config.changed
      ? line(
          "Config",
          `${status.config.path}. CHANGED on disk, and not in force: ${status.config.changed_files.join(", ")}`,
          "yellow",
        )
      : line("Config", `${status.config.path}, unchanged since it was loaded`),
    ...(stop
      ? [line("STOPPED", `by ${stop.who} at ${local(stop.since)}${stop.reason ? `: ${stop.reason}` : ""}`, "red")]
      : []),
    ...devices.map(({ name, address, online }) =>
      line("Device", `${name} at ${address}: ${online ? "online" : "OFFLINE"}`, online ? undefined : "red"),
    ),
    active.length > 0
      ? line("Alarms", `ACTIVE: ${active.join(", ")}`, "red")
      : line("Alarms", `none of ${alarms.length} active`),
    ...status.manual.map(({ point, who, until }) =>
      line("Manual", `${point}, by ${who}${until ? `, until ${local(until)}` : ""}`, "yellow"),
    ),
    ...(status.disabled.length > 0 ? [line("Disabled", status.disabled.join(", "), "yellow")] : []),
    line("Model", model ? describe(model) : "none"),
    ...(model?.fallback ? [line("Fallback", describe(model.fallback))] : []),
    ...(status.http ? [line("HTTP", status.http)] : []),
    ...(status.modbus_server
      ? [line("Modbus", `${status.modbus_server.listen}, clients: ${status.modbus_server.clients}`)]
      : []),
    ...status.exports.map(({ name, sent_until }) =>
      line("Export", `${name}: ${sent_until ? `sent up to ${local(sent_until)}` : "nothing sent yet"}`),
    ),
    ...(status.reports.length > 0 ? [line("Reports", status.reports.join(", "))] : []),
    ...(status.deploy ? [line("Deploy", `${local(status.deploy.time)}: ${status.deploy.message}`)] : []),
    ...(status.mqtt
      ? [
          line(
            "MQTT",
            `${status.mqtt.topic} at ${status.mqtt.broker}: ${status.mqtt.connected ? "connected" : "NOT CONNECTED"}`,
          ),
        ]
      : []),
    line("Memory", `${memory.used_mb} of ${memory.limit_mb} MiB (RSS ${memory.rss_mb} MiB)`),
    ...(status.approvals > 0 ? [line("Waiting", `${status.approvals} to confirm; see \`approvals\``, "yellow")] : []),
    ...status.degraded.map((problem) => line("Problem", problem, "yellow")),
  ].join("\n");
}
