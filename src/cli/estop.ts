// The emergency stop latches even when no daemon answers.

import { systemClock } from "../base/clock.ts";
import { Failure, failed } from "../base/errors.ts";
import { atMost } from "../base/waiting.ts";
import type { Session } from "../channels/session.ts";
import type { Home } from "../config/home.ts";
import { handBack } from "./service-user.ts";

/** A daemon that answers nothing for this long is frozen. One that is only waiting for a device answers other commands. */
const FROZEN_AFTER_MS = 1000;
/** The daemon waits 3 s for outputs, and one more for the disk. */
const REPLY_LIMIT_MS = 6000;

/** Another command may hold the home, or the config may be broken. Neither keeps the stop from latching. */
export async function latchAtOnce({ latch, folder }: Home, reason: string | undefined): Promise<boolean> {
  const [{ readStop, stopOf }, { writeLatch }, { systemDisk }, { userName }] = await Promise.all([
    import("../safety/stop.ts"),
    import("../store/latch.ts"),
    import("../store/disk.ts"),
    import("../linux/users.ts"),
  ]);
  if (readStop(latch, systemDisk)) return true;
  const caller = { who: await userName(process.getuid?.()), channel: "cli" };
  return await writeLatch(latch, stopOf(caller, reason, Date.now()), systemDisk)
    .finally(() => handBack(folder))
    .then(
      () => true,
      () => false,
    );
}

/** Has a stop, by its command or in words, latch though the daemon is frozen. The daemon reads the file when it wakes from a pause, and so does the next one. */
export function latchingIfFrozen(session: Session, home: Home): Session {
  return {
    ...session,
    async call(command, given, options) {
      const reply = session.call(command, given, options);
      const { reason, text = "" }: { reason?: string; text?: string } = given;
      const isInWords = command === "ask" && (await import("../agent/language/stop.ts")).isStopRequest(text);
      if (command !== "estop" && !isInWords) return await reply;
      const isAlive = await atMost(systemClock, FROZEN_AFTER_MS, Promise.race([reply, session.call("whoami", {})]));
      const envelope = isAlive && (await atMost(systemClock, REPLY_LIMIT_MS, reply));
      const isUnheard = envelope?.ok === false && ["unknown", "needs_daemon"].includes(envelope.error.code);
      if (envelope && !isUnheard) return envelope;
      const latched = (await latchAtOnce(home, reason)) ? "latched, but" : "NOT latched, and";
      const message =
        `The emergency stop is ${latched} NO output is known to be safe: the daemon doesn't answer. ` +
        "Use the hard-wired stop, then restart the daemon, which makes the outputs safe as it starts.";
      return failed(new Failure("timeout", message));
    },
  };
}
