// Every command of a site. The command line loads this at each start, so it imports nothing but definitions.

import { agentCommands } from "../agent/operations.ts";
import { alarmCommands } from "../automation/alarms/operations.ts";
import { logbookCommands } from "../automation/logbook.ts";
import type { Command } from "../base/command.ts";
import { tokenCommands } from "../channels/http/tokens.ts";
import { modbusServerCommands } from "../channels/modbus/operations.ts";
import { fleetCommands } from "../channels/mqtt/fleet-operations.ts";
import type { CommandTable } from "../channels/session.ts";
import { memoryCommands } from "../memory/operations.ts";
import { outboxCommands } from "../outbox/outbox.ts";
import { historyCommands } from "../plant/history/operations.ts";
import { plantCommands } from "../plant/operations.ts";
import { safetyCommands } from "../safety/operations.ts";
import { overrideCommands } from "../safety/overrides.ts";
import { proposalCommands } from "../safety/proposals.ts";
import { skillCommands } from "../skills/operations.ts";
import { taskCommands } from "../tasks/operations.ts";
import { reportCommands } from "../tasks/reports/operations.ts";
import { rolloutCommands } from "../tasks/rollout/operations.ts";
import { catalogueCommands } from "./catalogue.ts";
import { deployCommands } from "./deploy/commands.ts";
import { pointCommands } from "./describe.ts";
import { markCommands } from "./marks.ts";
import { pageCommands } from "./pages.ts";
import { reloadCommands } from "./reload-commands.ts";
import { ruleCommands } from "./rules/commands.ts";
import { statusCommands } from "./status.ts";
import { whyCommands } from "./why.ts";

/** Within a group, the help lists them in this order. */
export const DEFINITIONS = [
  ...statusCommands,
  ...plantCommands,
  ...historyCommands,
  ...whyCommands,
  ...pointCommands,
  ...markCommands,
  ...pageCommands,
  ...safetyCommands,
  ...overrideCommands,
  ...alarmCommands,
  ...ruleCommands,
  ...reloadCommands,
  ...reportCommands,
  ...logbookCommands,
  ...outboxCommands,
  ...agentCommands,
  ...proposalCommands,
  ...taskCommands,
  ...rolloutCommands,
  ...memoryCommands,
  ...skillCommands,
  ...tokenCommands,
  ...catalogueCommands,
  ...modbusServerCommands,
  ...fleetCommands,
  ...deployCommands,
];

type Inferred = { [One in (typeof DEFINITIONS)[number] as One["name"]]: Awaited<ReturnType<One["run"]>> };

declare module "../channels/session.ts" {
  interface Results extends Inferred {}
}

export const COMMANDS = Object.fromEntries(
  DEFINITIONS.map((command): [string, Command] => [command.name, command]),
) as CommandTable;
