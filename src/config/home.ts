import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Failure } from "../base/errors.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

const SERVICE_HOME = "/var/lib/hermes-edge";

export interface Home {
  folder: string;
  config: string;
  env: string;
  templates: string;
  tests: string;
  database: string;
  latch: string;
  lockouts: string;
  leases: string;
  lastGood: string;
  /** What the last deploy changed; and the same of one that hasn't yet proved itself. */
  deployed: string;
  deployOnTrial: string;
  deployKey: string;
  /** A folder that is there only while a restore is under way. */
  restore: string;
  socket: string;
  log: string;
}

export function homeAt(folder: string): Home {
  return {
    folder,
    config: join(folder, "config.yaml"),
    env: join(folder, ".env"),
    templates: join(folder, "templates"),
    tests: join(folder, "tests"),
    database: join(folder, "state.db"),
    latch: join(folder, "stop.latch"),
    lockouts: join(folder, "lockouts.latch"),
    leases: join(folder, "leases.latch"),
    lastGood: join(folder, "config.last-good.json"),
    deployed: join(folder, "deploy.last.json"),
    deployOnTrial: join(folder, "deploy.trial.json"),
    deployKey: join(folder, "deploy.key"),
    restore: join(folder, ".restore"),
    socket: join(folder, "control.sock"),
    log: join(folder, "logs", "hermes-edge.log"),
  };
}

/** The user's own if there is one, and else the service's, where the package is installed. */
function usualHome(): string {
  const own = join(homedir(), ".hermes-edge");
  return !existsSync(own) && existsSync(SERVICE_HOME) ? SERVICE_HOME : own;
}

export function findHome(choice: { home?: string; profile?: string }, environment: Environment): Home {
  // An unset shell variable must not quietly select another plant.
  if (choice.home === "") throw new Failure("usage", "--home needs a folder.");
  const root = resolve(choice.home ?? (environment.HERMES_EDGE_HOME || usualHome()));
  if (choice.profile === undefined) return homeAt(root);
  if (!/^\w[\w-]{0,63}$/.test(choice.profile)) {
    throw new Failure("usage", "A profile's name has only letters, digits, - and _.");
  }
  return homeAt(join(root, "profiles", choice.profile));
}
