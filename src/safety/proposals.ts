import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { isoTime } from "../base/clock.ts";
import { commandsOn, type Typed } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import type { Caller } from "../base/operation.ts";
import { maySee } from "../base/privacy.ts";
import { TurnQueue } from "../base/queue.ts";
import type { Services } from "../base/services.ts";
import { listing, local, messageView } from "../base/style.ts";
import { clip, newId, oneLine, parseJson, printable } from "../base/text.ts";
import type { Audit } from "./audit.ts";

const MAX_WAITING = 50;

const head = z.object({
  version: z.literal(1),
  kind: z.string(),
  /** What it would make or change. */
  name: z.string(),
  why: z.string(),
  who: z.string(),
  time: z.string(),
  /** Whatever else its kind needs to accept it. */
  details: z.record(z.string(), z.string()).default({}),
});

export type Draft = Pick<z.input<typeof head>, "kind" | "name" | "why" | "who" | "details"> & { text: string };
export type Proposal = Omit<z.output<typeof head>, "version"> & { proposal: string; text: string };

/** Lasting changes that the agent has drafted. They wait as files in `pending/`, and only an admin accepts one. */
export class Proposals {
  /** By kind. Each throws if it can't, and otherwise says what it did. */
  readonly acceptors = new Map<string, (proposal: Proposal, caller: Caller) => Promise<string>>();
  /** By kind: whether one can no longer be accepted. It is then not listed. */
  readonly isOutdated = new Map<string, (proposal: Proposal) => boolean>();
  private readonly turns: TurnQueue;

  constructor(
    private readonly folder: string,
    private readonly audit: Audit,
    private readonly services: Services,
  ) {
    this.turns = new TurnQueue(32, () => new Failure("busy", services.say.busy));
  }

  /** The same draft a second time gives the first one's id. */
  open({ text, ...draft }: Draft): Promise<string> {
    const { clock, say, notices, redact } = this.services;
    return this.turns.run(0, async () => {
      const waiting = await this.list();
      const same = waiting.find(
        (one) => one.kind === draft.kind && one.name === draft.name && one.text === redact(text),
      );
      if (same) return same.proposal;
      if (waiting.length >= MAX_WAITING) throw new Failure("busy", say.proposalsFull(MAX_WAITING));
      const proposal = newId("p");
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      const front = JSON.stringify({ version: 1, ...draft, time: isoTime(clock.now()) }, null, 1);
      await replaceFile(this.fileOf(proposal), redact(`---\n${front}\n---\n${text}`));
      notices.emit({ event: "proposal.opened", proposal, message: say.proposed(proposal, draft.kind, draft.name) });
      return proposal;
    });
  }

  /** The oldest first. */
  async list(): Promise<Proposal[]> {
    const ids = (await readdir(this.folder).catch(() => [])).flatMap(
      (file) => /^(p-[\da-f]+)\.md$/.exec(file)?.[1] ?? [],
    );
    const all = await Promise.all(ids.map((id) => this.get(id).catch(() => [])));
    return all
      .flat()
      .filter((one) => !this.isOutdated.get(one.kind)?.(one))
      .sort((a, b) => a.time.localeCompare(b.time));
  }

  async get(proposal: string): Promise<Proposal> {
    const content = /^p-[\da-f]+$/.test(proposal) ? await readFile(this.fileOf(proposal), "utf8").catch(() => "") : "";
    const [, front = "", text = ""] = /^---\r?\n(.*?)\r?\n---\r?\n(.*)$/s.exec(content) ?? [];
    const { data } = head.safeParse(parseJson(front));
    if (!data) throw new Failure("not_found", this.services.say.noProposal(clip(proposal, 40)));
    const { version: _, ...rest } = data;
    return { proposal, ...rest, text };
  }

  decide(id: string, isAccepted: boolean, caller: Caller): Promise<{ proposal: string; message: string }> {
    return this.turns.run(0, async () => {
      const proposal = await this.get(id);
      const accept = this.acceptors.get(proposal.kind);
      if (isAccepted && !accept)
        throw new Failure("not_found", `This version can't accept a proposal of the kind ${proposal.kind}.`);
      const message = isAccepted && accept ? await accept(proposal, caller) : this.services.say.proposalRejected(id);
      await rm(this.fileOf(id));
      const details = { proposal: id, kind: proposal.kind, name: proposal.name };
      await this.audit.note({
        ...caller,
        operation: `proposals-${isAccepted ? "accept" : "reject"}`,
        arguments: details,
        status: "done",
      });
      return { proposal: id, message };
    });
  }

  private fileOf(proposal: string): string {
    return join(this.folder, `${proposal}.md`);
  }
}

/** A draft quotes the requests that it was made from. */
function shown(proposal: Proposal, reader: Caller): Proposal {
  return maySee(reader) ? proposal : { ...proposal, why: "", text: "", details: {} };
}

const command = commandsOn<{ proposals: Proposals }>("agent");

const byId = {
  operands: "ID",
  arguments: ({ operands: [proposal] }: Typed) => ({ proposal }),
  input: () => z.strictObject({ proposal: z.string().min(1).max(64) }),
};

const decision = <Verb extends "accept" | "reject">(verb: Verb, summary: string) =>
  command({
    name: `proposals-${verb}`,
    summary,
    examples: [`proposals ${verb} p-1f2e3d4c`],
    ...byId,
    role: "admin",
    byPerson: true,
    timeoutMs: null,
    run: ({ proposal }, { proposals }, { caller }) => proposals.decide(proposal, verb === "accept", caller),
    returns: "`{proposal, message}`",
    print: messageView,
  });

export const proposalCommands = [
  command({
    name: "proposals-list",
    summary: "List what the agent has drafted",
    role: "viewer",
    run: async (_, { proposals }, { caller }) => (await proposals.list()).map((proposal) => shown(proposal, caller)),
    returns: "`[{proposal, kind, name, why, who, time, text}]`",
    print: (proposals, paint) =>
      listing("No proposal is waiting.", ["PROPOSAL", "KIND", "NAME", "WHY"], paint, proposals, (one) => ({
        cells: [one.proposal, one.kind, one.name, clip(one.why, 80)],
      })),
  }),
  command({
    name: "proposals-show",
    summary: "Show a proposal whole",
    examples: ["proposals show p-1f2e3d4c"],
    ...byId,
    role: "viewer",
    run: async ({ proposal }, { proposals }, { caller }) => shown(await proposals.get(proposal), caller),
    returns: "The proposal",
    print: ({ proposal, kind, name, who, time, why, text }, paint) =>
      `${paint("bold", oneLine(`${proposal}: the ${kind} ${name}, by ${who} at ${local(time)}`))}\n${printable(`${why}\n\n${text.trim()}`)}`,
  }),
  decision("accept", "Put a proposal into force"),
  decision("reject", "Discard a proposal"),
];
