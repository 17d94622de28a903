import * as z from "zod";
import { type AgentSettings, agentSettings } from "../agent/config.ts";
import { wordsSchema } from "../agent/language/words.ts";
import { type AlarmConfig, configureAlarms } from "../automation/alarms/config.ts";
import { configureRules, type RuleConfig } from "../automation/rules/config.ts";
import { addProofAlarms, proofAlarmOf } from "../automation/rules/group-config.ts";
import { BASIC_STEPS } from "../automation/steps/kinds.ts";
import { StepReader } from "../automation/steps/reader.ts";
import { Failure } from "../base/errors.ts";
import { redactor } from "../base/log.ts";
import { CATALOGUES, LANGUAGES } from "../base/messages/index.ts";
import { atOnce, inSlices, type Sliced } from "../base/slices.ts";
import { configureHttp, type HttpConfig } from "../channels/http/config.ts";
import { configureModbusServer, type ModbusServerConfig } from "../channels/modbus/config.ts";
import { configureMqtt, type MqttConfig } from "../channels/mqtt/config.ts";
import { type ConsoleConfig, configureConsole } from "../channels/serial/config.ts";
import { configureWecom, type WecomConfig } from "../channels/wecom/config.ts";
import type { Expression } from "../conditions/expression.ts";
import { ConfigDocument, type Path } from "../config/document.ts";
import { duration, expression, namedBlocks, section, text, timeZone } from "../config/fields.ts";
import { Folders } from "../config/folders.ts";
import type { Environment, Home } from "../config/home.ts";
import { type Outliner, outlineApart, outlineHere } from "../config/outline.ts";
import { describeProblem, invalidConfig } from "../config/problems.ts";
import { copiedInto, DISK, hashOf, type OpenDocument, type Sources, type Texts } from "../config/sources.ts";
import { Templates } from "../config/templates.ts";
import { Variables } from "../config/variables.ts";
import { configureDevices, type SiteDriver } from "../drivers/config.ts";
import { withSiteBroker } from "../drivers/mqtt/config.ts";
import { type MemorySettings, memorySettings } from "../memory/config.ts";
import { modelSettings, ollamaAddress } from "../models/config.ts";
import type { ModelsConfig } from "../models/models.ts";
import { configureNotifiers, type NotifierConfig, secretsOf } from "../outbox/config.ts";
import { configureExports, type ExportConfig } from "../outbox/export-config.ts";
import { type HistorySettings, historySettings } from "../plant/history/config.ts";
import type { Point } from "../plant/point.ts";
import type { StopInput } from "../safety/stop.ts";
import { configureSkills, type SkillSettings } from "../skills/config.ts";
import { configureTasks, type RolloutSettings, rolloutSettings, type TaskConfig } from "../tasks/config.ts";
import { configureReports, type ReportConfig } from "../tasks/reports/config.ts";
import { type Fingerprints, fingerprints } from "./changes.ts";
import { configurePages, type Page } from "./pages.ts";

export interface Renamable {
  name: string;
  was?: string;
}

export const siteSettings = section({
  name: text(80).optional(),
  language: z.enum(LANGUAGES).default("en"),
  words: wordsSchema().default({}),
  timezone: timeZone.optional(),
  latitude: z.number().min(-90).max(90).optional(),
  longitude: z.number().min(-180).max(180).optional(),
});

export const runtimeSettings = section({ memory_limit_mb: z.number().min(1).max(1_000_000).default(128) });

export const stopSettings = section({
  when: expression.optional(),
  unknown_for: duration("100ms", "1d").prefault("5s"),
});

const anything = z.unknown().optional();
export const sections = section({
  site: anything,
  model: anything,
  memory: anything,
  agent: anything,
  runtime: anything,
  devices: anything,
  alarms: anything,
  rules: anything,
  notifiers: anything,
  history: anything,
  estop: anything,
  skills: anything,
  mqtt: anything,
  console: anything,
  http: anything,
  pages: anything,
  modbus_server: anything,
  exports: anything,
  reports: anything,
  wecom: anything,
  rollout: anything,
});

export interface SiteConfig {
  site: z.output<typeof siteSettings>;
  models: ModelsConfig | undefined;
  memory: MemorySettings;
  embedding: { address: string; model: string; apiKey: string | undefined } | undefined;
  skills: SkillSettings;
  /** From the environment, or the home's `.env`. */
  variable(name: string): string | undefined;
  agent: AgentSettings;
  memoryLimitMb: number;
  drivers: SiteDriver[];
  points: Point[];
  alarms: AlarmConfig[];
  rules: RuleConfig[];
  tasks: TaskConfig[];
  rollout: RolloutSettings;
  /** By `alarms.NAME`, `rules.NAME` or `tasks.NAME`: its file, unless that is `config.yaml`. */
  origins: ReadonlyMap<string, string>;
  notifiers: NotifierConfig[];
  history: HistorySettings;
  mqtt: MqttConfig | undefined;
  console: ConsoleConfig | undefined;
  http: HttpConfig | undefined;
  pages: Page[];
  modbusServer: ModbusServerConfig | undefined;
  exports: ExportConfig[];
  reports: ReportConfig[];
  wecom: WecomConfig | undefined;
  stopInput: StopInput | undefined;
  /** All of them, wherever they stand. */
  expressions: Expression[];
  prints: Fingerprints;
  /** The files that it was read from. */
  texts: Texts;
  /** Of those files but `.env`, so boxes that run the same bundle have the same. */
  hash: string;
  isEmpty: boolean;
  secrets: string[];
  warnings: string[];
}

/** Reads and checks the home's config, and touches no hardware. Throws all of its problems at once. */
export function loadConfig(home: Home, environment: Environment, from?: Sources): SiteConfig {
  return atOnce(readConfig(home, environment, outlineHere, from));
}

/** The same beside a site that runs, which it doesn't hold up. */
export function loadConfigInSlices(home: Home, environment: Environment, from?: Sources): Promise<SiteConfig> {
  return inSlices(readConfig(home, environment, outlineApart, from));
}

function* readConfig(home: Home, environment: Environment, outline: Outliner, from = DISK): Sliced<SiteConfig> {
  const texts: Texts = {};
  const sources = copiedInto(texts, home.folder, from);
  const source = sources.read(home.config);
  if (source === undefined) {
    throw new Failure(
      "invalid_config",
      `There is no ${home.config}. Make one with \`hermes-edge init\`, or pass --home.`,
    );
  }
  const variables = new Variables(environment, sources.read(home.env));
  const open: OpenDocument = function* (file, text) {
    return yield* ConfigDocument.from(file, yield* outline(file, text, variables));
  };
  const document = yield* open(home.config, source);
  const given = document.parse(sections, document.root, []) ?? {};
  if (Object.keys(document.root ?? {}).length === 0)
    document.warn([], "is empty, so nothing is polled and no alarm is raised");

  const site = document.parse(siteSettings, given.site, ["site"]);
  if ((site?.latitude === undefined) !== (site?.longitude === undefined))
    document.complain(["site"], "needs both latitude and longitude, or neither");
  const model = document.parse(modelSettings.nullish(), given.model, ["model"]);
  const memory = document.parse(memorySettings, given.memory, ["memory"]);
  const agent = document.parse(agentSettings, given.agent, ["agent"]);
  const runtime = document.parse(runtimeSettings, given.runtime, ["runtime"]);
  const history = document.parse(historySettings, given.history, ["history"]);
  const blocks = (key: "devices" | "alarms" | "rules" | "notifiers") =>
    document.parse(namedBlocks, given[key], [key]) ?? {};
  const templates = new Templates(home.templates, sources, open, document);
  const { devices: expanded, alarms: alarmBlocks } = yield* templates.expand({
    devices: blocks("devices"),
    alarms: blocks("alarms"),
  });
  const folders = new Folders(sources, open, document);
  const ruleBlocks = blocks("rules");
  yield* folders.addRules({ alarms: alarmBlocks, rules: ruleBlocks });
  const proofs = addProofAlarms(
    { alarms: alarmBlocks, rules: ruleBlocks },
    document,
    CATALOGUES[site?.language ?? "en"],
  );
  const devices = withSiteBroker(expanded, given.mqtt, document);
  const { drivers, scope } = yield* configureDevices(devices, new Set(Object.keys(alarmBlocks)), document, site ?? {});
  const points = drivers.flatMap((driver) => driver.points);
  const named = {
    devices,
    alarms: alarmBlocks,
    rules: ruleBlocks,
    tasks: yield* folders.tasks(),
    notifiers: blocks("notifiers"),
  };
  const notifiers = configureNotifiers(named.notifiers, document);
  const isPing = (name: string) => notifiers.some((one) => one.name === name && one.type === "ping");
  const senders = new Set(Object.keys(named.notifiers).filter((name) => !isPing(name)));
  const reader = new StepReader(BASIC_STEPS, scope, senders);
  const alarms = yield* configureAlarms(alarmBlocks, reader);
  const formerProofs = new Map(
    points.flatMap(({ name, was }) => (was ? [[proofAlarmOf(name), proofAlarmOf(was)] as const] : [])),
  );
  for (const alarm of alarms) {
    alarm.isOwn = proofs.has(alarm.name);
    if (alarm.isOwn) alarm.was ??= formerProofs.get(alarm.name);
  }
  const formerNames = new Map([...points, ...alarms].flatMap(({ name, was }) => (was ? [[name, was] as const] : [])));
  const rules = yield* configureRules(named.rules, reader, formerNames);
  checkRenames(points, ({ device, name }) => ["devices", device, "points", name], document);
  checkRenames(alarms, ({ name }) => ["alarms", name], document);
  checkRenames(rules, ({ name }) => ["rules", name], document);
  yield;
  const estop = document.parse(stopSettings, given.estop, ["estop"]);
  const stopWhen = scope.condition(estop?.when, ["estop", "when"]);
  const stopInput = estop && stopWhen && { condition: stopWhen, unknownForMs: estop.unknown_for };
  const mqtt = configureMqtt(given.mqtt, scope);
  const tasks = yield* configureTasks(named.tasks, reader, { timezone: site?.timezone, topic: mqtt?.link.topic });
  const rollout = document.parse(rolloutSettings, given.rollout, ["rollout"]);
  const console = configureConsole(
    given.console,
    drivers.flatMap(({ ports = [] }) => ports),
    document,
  );
  const http = configureHttp(given.http, document);
  const pages = configurePages(given.pages, scope);
  yield;
  const modbusServer = configureModbusServer(given.modbus_server, scope);
  const exports = configureExports(given.exports, document);
  const reports = configureReports(given.reports, scope, senders);
  const wecom = configureWecom(given.wecom, given.http != null, document);
  const skills = configureSkills(given.skills, agent?.skill_dirs ?? [], document);

  const secrets = [
    ...variables.secrets,
    model?.api_key,
    model?.fallback?.api_key,
    mqtt?.link.broker.password,
    ...drivers.flatMap((driver) => driver.secrets ?? []),
    ...notifiers.flatMap(secretsOf),
    ...exports.flatMap(({ token, url }) => [token, new URL(url).password || undefined]),
    wecom?.secret,
    wecom?.token,
    wecom?.aes_key,
  ].filter((secret) => secret !== undefined);
  if (document.problems.length > 0 || !site || !memory || !agent || !runtime || !history || !skills || !rollout) {
    const redact = redactor(secrets);
    throw invalidConfig(document.problems.map((problem) => ({ ...problem, message: redact(problem.message) })));
  }
  document.forgetLines("devices");
  const ollama = ollamaAddress(variables.get("OLLAMA_HOST"));
  const local = [model, model?.fallback].find((one) => one?.provider === "ollama");
  return {
    site,
    models: model ? { settings: model, ollamaAddress: ollama, timezone: site.timezone } : undefined,
    memory,
    skills,
    variable: variables.peek.bind(variables),
    embedding:
      memory.embedding_model && memory.vector_store !== false
        ? { address: local?.base_url ?? ollama, model: memory.embedding_model, apiKey: local?.api_key }
        : undefined,
    agent,
    memoryLimitMb: runtime.memory_limit_mb,
    drivers,
    points,
    alarms,
    rules,
    notifiers,
    history,
    stopInput,
    mqtt,
    console,
    http,
    pages,
    modbusServer,
    exports,
    reports,
    wecom,
    texts,
    hash: yield* hashOf(texts),
    tasks,
    rollout,
    origins: folders.origins,
    expressions: scope.expressions,
    prints: yield* fingerprints({
      ...named,
      settings: Object.fromEntries(Object.entries(given).filter(([key]) => !(key in named))),
    }),
    isEmpty: document.root == null,
    secrets,
    warnings: document.warnings.map(describeProblem),
  };
}

/** An old name that is in use again, or is claimed twice, would hand one thing's lock-out to another. */
function checkRenames<Thing extends Renamable>(
  things: readonly Thing[],
  pathOf: (thing: Thing) => Path,
  document: ConfigDocument,
): void {
  const names = new Set(things.map(({ name }) => name));
  const heirs = new Map<string, string>();
  for (const thing of things) {
    const { name, was } = thing;
    if (was === undefined) continue;
    const heir = heirs.getOrInsert(was, name);
    if (names.has(was))
      document.complain(
        [...pathOf(thing), "was"],
        `is ${was}, which is still in the config. Give a name that is gone, or take it out`,
      );
    else if (heir !== name) document.complain([...pathOf(thing), "was"], `is ${was}, as that of ${heir} is`);
  }
}
