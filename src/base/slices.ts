// Requests share one thread with polls, alarms and heartbeats. So work that grows with a site, a file or a message is
// written as a generator, and run here a slice at a time. Timers and sockets are served between any two slices.

import { isRecord, jsonOf } from "./text.ts";
import { giveWay } from "./waiting.ts";

/** Work that may be paused at each `yield`. If it yields a promise, it goes on when that has settled. */
export type Sliced<Result> = Generator<Promise<unknown> | undefined, Result, void>;

/** How a long job shares the thread. */
export interface Pace {
  run<Result>(work: Sliced<Result>): Promise<Result>;
  /** Between two parts that can't be sliced. */
  pause(): Promise<void>;
}

export const SHARING: Pace = { run: inSlices, pause: giveWay };
/** For a simulation, which must repeat exactly. */
export const UNPAUSED: Pace = { run: async (work) => atOnce(work), pause: async () => {} };

/** A slice ends at whichever comes first. */
const SLICE = { ms: 2, steps: 100 };
const ITEMS_A_PIECE = 20;
/** An envelope, its result, and a list in that. */
const PIECE_DEPTH = 3;

/** Each turn of the event loop goes to one of these. They are the process's, as the loop is. */
const newcomers: (() => void)[] = [];
const unfinished: (() => void)[] = [];
let isTurnTaken = false;
let turns = 0;

function passTurn(): void {
  const [first, second] = ++turns % 2 === 0 ? [newcomers, unfinished] : [unfinished, newcomers];
  const next = first.shift() ?? second.shift();
  isTurnTaken = next !== undefined;
  if (isTurnTaken) setImmediate(passTurn);
  next?.();
}

function waitForTurn(join: (start: () => void) => void): Promise<void> {
  if (!isTurnTaken) setImmediate(passTurn);
  isTurnTaken = true;
  return new Promise(join);
}

/** Resolves in a turn that no other request has, so that many short ones don't add up to one long stall. */
export function ownTurn(): Promise<void> {
  const isFree = !isTurnTaken;
  return waitForTurn((start) => {
    if (isFree) start();
    else newcomers.push(start);
  });
}

/**
 * Runs the first slice now. Long jobs then finish one after another, so only one at a time is half built in memory.
 * An urgent one is of the reflex path itself, and waits behind no long job.
 */
export async function inSlices<Result>(work: Sliced<Result>, { isUrgent = false } = {}): Promise<Result> {
  for (let isFirst = true; ; isFirst = false) {
    // The first goes by steps alone, so that whether short work pauses never depends on the machine's load.
    const endMs = isFirst ? Infinity : performance.now() + SLICE.ms;
    let step = work.next();
    for (let steps = 1; !step.done && !step.value && steps < SLICE.steps && performance.now() < endMs; steps++)
      step = work.next();
    if (step.done) return step.value;
    if (step.value) await step.value.catch(() => {});
    const line = isUrgent ? newcomers : unfinished;
    await waitForTurn((start) => (isFirst || isUrgent ? line.push(start) : line.unshift(start)));
  }
}

/** For where no reflex path runs yet, or none on a real clock. */
export function atOnce<Result>(work: Sliced<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
    if (step.value) throw new Error("This work waits, so it can only run in slices.");
  }
}

/** `await`, for sliced work. */
export function* awaited<Value>(promise: Promise<Value>): Sliced<Value> {
  let outcome = (): Value => {
    throw new Error("It hasn't settled.");
  };
  yield promise.then(
    (value) => {
      outcome = () => value;
    },
    (error) => {
      outcome = () => {
        throw error;
      };
    },
  );
  return outcome();
}

export function* flatMapSliced<Item, Result>(
  items: Iterable<Item>,
  map: (item: Item, index: number) => Result | Result[],
): Sliced<Result[]> {
  const results: Result[] = [];
  let index = 0;
  for (const item of items) {
    const mapped = map(item, index++);
    if (Array.isArray(mapped)) for (const one of mapped) results.push(one);
    else results.push(mapped);
    yield;
  }
  return results;
}

export function* groupSliced<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Sliced<Map<Key, Item[]>> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    groups.getOrInsert(keyOf(item), []).push(item);
    yield;
  }
  return groups;
}

/** `jsonOf`, for a reply that may hold long lists. One that doesn't never pauses. */
export function* jsonSliced(value: unknown, depth = PIECE_DEPTH): Sliced<string> {
  let text = "";
  if (Array.isArray(value) && value.length > ITEMS_A_PIECE) {
    for (let at = 0; at < value.length; at += ITEMS_A_PIECE) {
      text += (at > 0 ? "," : "") + jsonOf(value.slice(at, at + ITEMS_A_PIECE)).slice(1, -1);
      yield;
    }
    return `[${text}]`;
  }
  if (depth === 0 || !isRecord(value) || "toJSON" in value) return jsonOf(value);
  for (const [key, inner] of Object.entries(value)) {
    const json = yield* jsonSliced(inner, depth - 1);
    if (json !== "") text += `${text === "" ? "" : ","}${jsonOf(key)}:${json}`;
  }
  return `{${text}}`;
}
