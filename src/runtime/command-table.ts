// Joins the commands' definitions to the parts of a running site.
import * as z from "zod";
import { type Command, riskOfCommand } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import type { Logger } from "../base/log.ts";
import { type Call, DEFAULT_TIMEOUT_MS, type Operation } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { fileComparer } from "../config/sources.ts";
import type { Gate } from "../safety/gate.ts";
import { estopCommand } from "../safety/overrides.ts";
import { DEFINITIONS } from "./commands.ts";
import type { Deployer } from "./deploy/deployer.ts";
import { reload } from "./reload.ts";
import type { Host, Site } from "./site.ts";

/** By command. Each is made at its first use, since most never are used. */
const schemas = new WeakMap<object, z.ZodType>();

/** The operations that every channel's requests go to. They outlast a reload. */
export function commandTable(
  site: Site,
  { home, pace, load, test, service, memoryState, prepareRestart }: Host,
  deployer: () => Promise<Deployer>,
  services: Services & { log: Logger },
): ReadonlyMap<string, Operation & { definition: Command }> {
  const { reflex, records, learning, work, diagnoses, channels, runs, config, agent, admit, inTurn } = site;
  const { plant, gate, alarms, claims, stop, manual, outputs, catchUp } = reflex;
  const { audit, saved, lockouts, history, logbook, outbox } = records;
  const reloadParts = { reflex, records, config, pace, load, test, admit, inTurn };
  // All that a definition may name as its parts.
  const lasting = {
    ...reloadParts,
    ...{ home, service, memoryState, learning, work, diagnoses, channels, runs, agent, prepareRestart, deployer },
    ...{ plant, gate, alarms, claims, stop, manual, outputs, catchUp, approvals: gate.approvals },
    ...{ audit, saved, lockouts, history, logbook, outbox, journal: records.journal, watcher: reflex.watcher },
    ...{ library: learning.library, proposals: learning.proposals },
    ...{
      tasks: work.tasks,
      jobStore: work.jobParts.jobStore,
      plans: work.jobParts.plans,
      rollout: work.rollout,
      ruleService: work.ruleService,
    },
    models: () => site.agentStack?.models,
    fleet: () => channels.fleet(),
    changedFiles: fileComparer(home.folder, () => config().texts),
    whyUnsaved: () => records.whyUnsaved(),
    diagnosisOf: (alarm: string) => diagnoses.of(alarm),
    noteUse: (skill: string) => learning.curator.used(skill),
    operations: (): Operation[] => operations,
    estop: async (reason: string, call: Call): Promise<string> => (await gate.call(estop, { reason }, call)).message,
    reload: (isDryRun: boolean, forget: readonly string[], call: Call) =>
      inTurn((apply) => reload(isDryRun ? undefined : apply, forget, call, reloadParts, services)),
  };
  const parts = () => ({ ...lasting, ...services, siteMemory: learning.siteMemory, timezone: config().site.timezone });
  const estop = operationOf(estopCommand, parts);
  const operations = DEFINITIONS.map((command: Command<ReturnType<typeof parts>>) => operationOf(command, parts));
  return new Map(operations.map((one) => [one.name, one]));
}

function operationOf<Parts, Result>(
  command: Command<Parts, unknown, Result>,
  partsNow: () => NoInfer<Parts> & Services & { gate: Gate },
): Operation<unknown, Result> & { definition: typeof command } {
  const { name, summary, role, actuates, delegates, byPerson, timeoutMs = DEFAULT_TIMEOUT_MS } = command;
  const run = (input: unknown, call: Call) => command.run(input, partsNow(), call);
  const runForPerson = async (input: unknown, call: Call) => {
    try {
      if (call.caller.run !== undefined) throw new Failure("forbidden", partsNow().say.onlyAPerson);
      return await run(input, call);
    } catch (error) {
      await partsNow().gate.noteRefusal(name, input, call.caller, error);
      throw error;
    }
  };
  return {
    ...{ name, role, actuates, delegates, timeoutMs },
    definition: command,
    description: `${summary}.`,
    get input() {
      return schemas.getOrInsertComputed(command, () => command.input?.() ?? z.strictObject({}));
    },
    risk: riskOfCommand(command),
    run: byPerson ? runForPerson : run,
  };
}
