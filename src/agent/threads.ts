// What each conversation's last turn has left open: what "it" is, and what a yes or a number answers.
import type { Clock } from "../base/clock.ts";
import type { Caller } from "../base/operation.ts";
import { IDLE_END_MS } from "../memory/conversations.ts";
import type { Reading, Topic } from "./language/reading.ts";
import type { Run } from "./run.ts";

const MAX_THREADS = 64;
/** As long as an approval waits. After this, a number no longer answers "Which do you mean?". */
const QUESTION_STANDS_MS = 300_000;

export interface Thread {
  run: Run;
  topic: Topic;
  /** As the reply numbered them. */
  choices: Reading[];
}

/** They live in memory alone, as approvals do, so a restart or a reload leaves no question standing. */
export class Threads {
  private readonly threads = new Map<string, { thread: Thread; atMs: number }>();

  constructor(private readonly clock: Clock) {}

  get(caller: Caller, conversation: string | undefined): Thread | undefined {
    const { thread, atMs = 0 } = (conversation !== undefined && this.threads.get(keyOf(caller, conversation))) || {};
    const ageMs = this.clock.monotonic() - atMs;
    if (!thread || ageMs >= IDLE_END_MS) return undefined;
    return ageMs < QUESTION_STANDS_MS ? thread : { ...thread, choices: [], topic: { ...thread.topic, isOpen: false } };
  }

  set(caller: Caller, conversation: string | undefined, thread: Thread): void {
    if (conversation === undefined) return;
    const key = keyOf(caller, conversation);
    this.threads.delete(key);
    this.threads.set(key, { thread, atMs: this.clock.monotonic() });
    for (const quietest of [...this.threads.keys()].slice(0, -MAX_THREADS)) this.threads.delete(quietest);
  }
}

function keyOf({ channel, who, role, via }: Caller, conversation: string): string {
  return JSON.stringify([channel, who, role, via, conversation]);
}
