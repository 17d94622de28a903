import * as z from "zod";
import { commandsOn, limitFlag } from "../../base/command.ts";
import { Failure } from "../../base/errors.ts";
import type { Messages } from "../../base/messages/en.ts";
import { givenName } from "../../base/name.ts";
import { ROLLOUTS, type Rollout } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { listing, local, type Paint } from "../../base/style.ts";
import { clip, nearest, printable } from "../../base/text.ts";
import type { Audit } from "../../safety/audit.ts";
import type { Proposals } from "../../safety/proposals.ts";
import type { Saved } from "../../store/saved.ts";
import type { RolloutSettings } from "../config.ts";
import type { Decisions, RolloutStatus, Subject } from "./decisions.ts";

const PROPOSED_KEY = "promotions";

export interface RolloutParts {
  decisions: Decisions;
  proposals: Proposals;
  audit: Audit;
  saved: Saved;
  settings(): RolloutSettings;
  /** Changes the `rollout` in its file, and applies that. */
  setMode(name: string, mode: Rollout): Promise<void>;
}

const command = commandsOn<{ rollout: RolloutParts }>("tasks");

export const rolloutCommands = [
  command({
    name: "rollout",
    summary: "Show the mode of the agent and of each task, and how far people agree with it",
    operands: "[NAME]",
    examples: ["rollout inspection"],
    input: () => z.strictObject({ name: givenName().optional() }),
    role: "viewer",
    run(given, { rollout: { decisions, settings }, say }) {
      const subjects = given.name ? [named(given.name, decisions, say)] : decisions.subjects();
      return Promise.all(subjects.map((one) => decisions.standing(one, settings())));
    },
    returns: "`[{name, mode, decisions, judged, right, agreement, earned, needs, weeks}]`",
    print: rolloutView,
  }),
  command({
    name: "rollout-decisions",
    summary: "List the latest decisions",
    operands: "[NAME]",
    flags: { ...limitFlag(), open: { help: "only those that nobody has judged" } },
    examples: ["rollout decisions agent --open"],
    input: () =>
      z.strictObject({
        name: givenName().optional(),
        open: z.boolean().default(false),
        limit: z.int().min(1).max(1000).default(20),
      }),
    role: "viewer",
    run: (given, { rollout: { decisions }, say }) =>
      decisions.list(given.name && named(given.name, decisions, say).name, given.open, given.limit),
    returns: "`[{decision, time, name, text, verdict}]`",
    print: (decisions, paint) =>
      listing("There are no such decisions.", ["ID", "TIME", "BY", "VERDICT", "DECISION"], paint, decisions, (one) => ({
        cells: [String(one.decision), local(one.time), one.name, one.verdict ?? "", clip(one.text, 200)],
      })),
  }),
  command({
    name: "rollout-mark",
    summary: "Say whether a shadow decision was right",
    operands: "ID right|wrong",
    examples: ["rollout mark 12 right"],
    arguments: ({ operands: [decision, verdict] }) => ({ decision: Number(decision), verdict }),
    input: () => z.strictObject({ decision: z.int().min(1), verdict: z.enum(["right", "wrong"]) }),
    role: "operator",
    byPerson: true,
    async run(given, { rollout: { decisions, audit } }, { caller }) {
      const decision = await decisions.mark(given.decision, given.verdict, caller.who);
      await audit.note({ ...caller, operation: "rollout-mark", arguments: given, status: "done" });
      return decision;
    },
    returns: "The decision",
    print: ({ decision, verdict }) => `Decision ${decision} is marked ${verdict}.`,
  }),
  command({
    name: "rollout-promote",
    summary: "Move the agent or a task to its next mode",
    operands: "NAME",
    examples: ["rollout promote inspection"],
    input: () => z.strictObject({ name: givenName() }),
    role: "admin",
    byPerson: true,
    timeoutMs: null,
    async run(given, { rollout, say }, { caller }) {
      const { decisions, audit, settings } = rollout;
      const { earned, needs } = await decisions.standing(named(given.name, decisions, say), settings());
      const result = await promote(named(given.name, decisions, say), rollout, say);
      await audit.note({
        ...caller,
        operation: "rollout-promote",
        arguments: { ...given, mode: result.mode, earned: earned !== null },
        status: "done",
      });
      return { ...result, needs };
    },
    returns: "`{name, mode, needs}`",
    print: ({ message, needs }) =>
      printable(needs ? `${message} It had not earned that: it needed ${needs}.` : message),
  }),
];

/** Has a promotion proposed, once, when it is earned, and carried out when that is accepted. */
export function proposePromotions(parts: RolloutParts, services: Services): void {
  const { decisions, proposals, saved, settings } = parts;
  const stampOf = ({ name, mode, print }: Subject) => `${name} ${mode} ${print}`;
  decisions.judged = async (name) => {
    const subject = decisions.subjects().find((one) => one.name === name);
    const { earned, agreement, judged } = subject ? await decisions.standing(subject, settings()) : {};
    const proposed = saved.get(PROPOSED_KEY, z.array(z.string())) ?? [];
    if (!subject || !earned || proposed.includes(stampOf(subject))) return;
    saved.set(PROPOSED_KEY, [...proposed.slice(-300), stampOf(subject)]);
    const why = services.say.promotion(name, subject.mode, earned, agreement ?? 0, judged ?? 0);
    const details = { stamp: stampOf(subject) };
    await proposals
      .open({ kind: "promotion", name, why, who: "rollout", text: `rollout: ${earned}\n`, details })
      .catch(() => {});
  };
  proposals.isOutdated.set(
    "promotion",
    ({ details }) =>
      !decisions
        .subjects()
        .map(stampOf)
        .includes(details.stamp ?? ""),
  );
  proposals.acceptors.set("promotion", async ({ name, details }) => {
    const subject = named(name, decisions, services.say);
    if (stampOf(subject) !== details.stamp) throw new Failure("changed", services.say.changedSinceProposed(name));
    return (await promote(subject, parts, services.say)).message;
  });
}

function named(name: string, decisions: Decisions, say: Messages): Subject {
  const subjects = decisions.subjects();
  const subject = subjects.find((one) => one.name === name);
  if (subject) return subject;
  const names = subjects.map((one) => one.name);
  throw new Failure("not_found", say.noTask(clip(name, 80), nearest(name, names)));
}

async function promote({ name, mode: from }: Subject, parts: RolloutParts, say: Messages) {
  const mode = ROLLOUTS[ROLLOUTS.indexOf(from) + 1];
  if (!mode) throw new Failure("already_exists", say.atTop(name));
  await parts.setMode(name, mode);
  return { name, mode, message: say.promoted(name, mode) };
}

function rolloutView(standings: RolloutStatus[], paint: Paint): string {
  const percent = ({ right, judged }: { right: number; judged: number }) =>
    judged > 0 ? `${Math.floor((100 * right) / judged)} %` : "-";
  return listing("", ["NAME", "MODE", "DECISIONS", "JUDGED", "AGREEMENT", "BY WEEK", ""], paint, standings, (one) => ({
    cells: [
      ...[
        one.name,
        one.mode,
        String(one.decisions),
        String(one.judged),
        percent(one),
        one.weeks.map(percent).join(", "),
      ],
      one.earned ? `has earned ${one.earned}` : one.needs ? `needs ${one.needs}` : "",
    ],
    tone: one.earned ? "green" : undefined,
  }));
}
