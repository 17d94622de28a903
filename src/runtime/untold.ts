// The stop, lock-outs and proposals are files, and can't share a transaction with their events. So `state.db` keeps
// what has been told of them, in the event's transaction, and a start tells whatever the files have beyond that.
import * as z from "zod";
import { lockedRule, RULE_PREFIX } from "../automation/rules/rules.ts";
import type { Notice } from "../base/events.ts";
import type { Messages } from "../base/messages/en.ts";
import type { Outbox } from "../outbox/outbox.ts";
import { MANUAL_PREFIX } from "../safety/manual.ts";
import type { Proposal } from "../safety/proposals.ts";
import type { StopView } from "../safety/stop.ts";
import type { Saved, Values } from "../store/saved.ts";

const TOLD_PREFIX = "told:";
export const TOLD = { stop: "told:stop", manual: "told:manual:", halt: "told:halt:", proposal: "told:proposal:" };
/** Without it, nothing is known of what was told, and all counts as told. */
const KNOWN_KEY = "told:known";

const taken = z.object({ who: z.string() });

export function noteTold({ event, point, rule, alarm = "", proposal }: Notice, saved: Values): void {
  if (event === "estop.engaged") saved.set(TOLD.stop, true);
  if (event === "estop.released") saved.set(TOLD.stop, undefined);
  if (event === "manual.taken") saved.set(TOLD.manual + point, true);
  if (event === "manual.released") saved.set(TOLD.manual + point, undefined);
  if (event === "rule.halted") saved.set(TOLD.halt + rule, true);
  if (event === "alarm.cleared" && alarm.startsWith("halted:"))
    saved.set(alarm.replace("halted:", TOLD.halt), undefined);
  if (event === "proposal.opened") saved.set(TOLD.proposal + proposal, true);
}

interface Found {
  saved: Saved;
  lockouts: Values;
  outbox: Outbox;
  stop: StopView | null;
  /** Undefined if they couldn't be read in time. */
  proposals: readonly Proposal[] | undefined;
}

/** They go to the outbox alone: the runtime has acted on the files already. */
export function tellUntold(found: Found, say: Messages): void {
  const { saved, outbox, proposals } = found;
  if (!saved.isLoaded) return;
  const isKnown = saved.get(KNOWN_KEY, z.boolean());
  const standing = standingIn(found, say);
  for (const key of saved.names(TOLD_PREFIX).map((name) => TOLD_PREFIX + name)) {
    if (standing.delete(key) || key === KNOWN_KEY || (!proposals && key.startsWith(TOLD.proposal))) continue;
    const point = key.slice(TOLD.manual.length);
    saved.set(key, undefined);
    if (key === TOLD.stop) outbox.add({ event: "estop.released", message: say.stopFoundReleased });
    if (key.startsWith(TOLD.manual))
      outbox.add({ event: "manual.released", point, message: say.manualReleased(point) });
  }
  for (const [key, notice] of standing) {
    saved.set(key, true);
    if (isKnown) outbox.add(notice);
  }
  saved.set(KNOWN_KEY, true);
}

/** By its key: the event of each thing that the files have. */
function standingIn({ lockouts, stop, proposals = [] }: Found, say: Messages): Map<string, Notice> {
  const standing = new Map<string, Notice>();
  if (stop) standing.set(TOLD.stop, { event: "estop.engaged", message: say.stopEngaged(stop.who, stop.reason) });
  for (const point of lockouts.names(MANUAL_PREFIX)) {
    const message = say.manualTaken(point, lockouts.get(MANUAL_PREFIX + point, taken)?.who ?? "");
    standing.set(TOLD.manual + point, { event: "manual.taken", point, message });
  }
  for (const rule of lockouts.names(RULE_PREFIX)) {
    const message = lockouts.get(RULE_PREFIX + rule, lockedRule)?.halted;
    if (message) standing.set(TOLD.halt + rule, { event: "rule.halted", rule, message });
  }
  for (const { proposal, kind, name } of proposals) {
    const message = say.proposed(proposal, kind, name);
    standing.set(TOLD.proposal + proposal, { event: "proposal.opened", proposal, message });
  }
  return standing;
}
