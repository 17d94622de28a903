// Who may see what someone said to the agent, and what it answered: in a conversation, a run, an event or a memory.

import type { Notice } from "./events.ts";
import { type Asker, type Caller, hasRole } from "./operation.ts";

/** For words whose asker isn't on record. */
export const SOMEONE: Asker = { who: "", channel: "", role: "operator" };

export function askerOf({ who, channel, role }: Asker): Asker {
  return { who, channel, role };
}

/**
 * A viewer's words are for that viewer and for an admin in person, so that they never reach an agent with more rights.
 * Anyone else's are for operators and admins. The same name with a lower role, as after a console's `/logout`, is someone else.
 */
export function maySee(reader: Caller, asker: Asker = SOMEONE): boolean {
  if (asker.role !== "viewer") return hasRole(reader, "operator");
  const isOwn = reader.who === asker.who && reader.channel === asker.channel;
  return isOwn || (reader.role === "admin" && reader.run === undefined);
}

/** A `run.finished` has the reply only for those who may see the run. */
export function shownTo<Event extends Notice>(reader: Caller, event: Event): Event {
  if (event.event !== "run.finished") return event;
  return {
    ...event,
    asker: undefined,
    message: maySee(reader, event.asker) ? event.message : `${event.run} has ended.`,
  };
}
