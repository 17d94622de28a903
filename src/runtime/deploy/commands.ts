// The commands of a deploy, as a box takes them. The command line signs and sends them: see `cli/deploy.ts`.
import * as z from "zod";
import { commandsOn } from "../../base/command.ts";
import type { Caller } from "../../base/operation.ts";
import { printable } from "../../base/text.ts";
import type { Values } from "../../store/saved.ts";
import type { SiteConfig } from "../config.ts";

export const LAST_DEPLOY_KEY = "deploy:last";

const lastDeploy = () =>
  z.object({
    /** It `went_back` by itself, or is `stuck` because it couldn't. A person has `rolled_back` one. */
    state: z.enum(["watching", "done", "went_back", "stuck", "rolled_back"]),
    message: z.string(),
    time: z.string(),
    /** The files that a deploy has brought, and that the next one may therefore take away. */
    brought: z.array(z.string()).default([]),
  });
export type LastDeploy = z.output<ReturnType<typeof lastDeploy>>;

export function lastDeployIn(saved: Values): LastDeploy | undefined {
  return saved.get(LAST_DEPLOY_KEY, lastDeploy());
}

export function deployView(saved: Values): Omit<LastDeploy, "brought"> | null {
  const last = lastDeployIn(saved);
  return last ? { state: last.state, message: last.message, time: last.time } : null;
}

export interface Deployed {
  state: LastDeploy["state"] | "unchanged";
  /** The hash of the config that runs. */
  config: string;
  message: string;
  /** The box's own files, which run beside the bundle's. */
  kept: string[];
}

type Take = (signed: { order: string; signature: string }, caller: Caller) => Promise<Deployed>;

interface Parts {
  config(): SiteConfig;
  saved: Values;
  deployer(): Promise<{ box: string; ticket(): string; deploy: Take; rollBack: Take }>;
}

const command = commandsOn<Parts>("access");

const keyFlag = { key: { value: "FILE", help: "the key to sign with (default: the home's deploy.key)" } };

/** The signature gives the right, whatever the sender's role. */
const signedOrder = {
  arguments: () => ({}),
  input: () => z.object({ order: z.string().default(""), signature: z.string().max(200).default("") }),
  role: "viewer",
  byPerson: true,
  needsDaemon: true,
  timeoutMs: null,
  isSlow: true,
  returns: "`{state, config, message, kept}`",
  print: ({ message, kept }: Deployed) =>
    printable(kept.length > 0 ? `${message} It keeps its own ${kept.join(", ")}.` : message),
  standing: ({ state }: Deployed) => (["went_back", "stuck"].includes(state) ? "failed" : "done"),
} as const;

export const deployCommands = [
  command({
    ...signedOrder,
    name: "deploy",
    summary: "Sign a folder's config, and have a box test it, run it, and go back if that goes badly",
    operands: "FOLDER",
    flags: { ...keyFlag, watch: { value: "TIME", help: "how long a box must stay well (default 30s)" } },
    shell: { examples: ["deploy ./site", "fleet all deploy ./site", "fleet gw2 deploy ./site --watch 5m"] },
    examples: ["deploy ./site"],
    run: async (signed, { deployer }, { caller }) => await (await deployer()).deploy(signed, caller),
  }),
  command({
    ...signedOrder,
    name: "rollback",
    summary: "Undo a box's last deploy",
    flags: keyFlag,
    shell: { examples: ["rollback", "fleet all rollback"] },
    run: async (signed, { deployer }, { caller }) => await (await deployer()).rollBack(signed, caller),
  }),
  command({
    name: "deployment",
    summary: "Show how a box's last deploy went",
    role: "viewer",
    needsDaemon: true,
    async run(_, { deployer, config, saved }) {
      const own = await deployer();
      return { box: own.box, ticket: own.ticket(), config: config().hash, last: deployView(saved) };
    },
    returns: "`{box, ticket, config, last: {state, message, time}}`. An order must carry the `ticket`.",
    print: ({ config, last }) => printable(last?.message ?? `The config is ${config}. None has been deployed.`),
  }),
];
