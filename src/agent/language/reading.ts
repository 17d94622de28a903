// What a request can mean, and what the parser is given to find that out.
import type { Phrase } from "../../base/messages/phrase.ts";
import type { Point, Value } from "../../plant/point.ts";
import type { DraftedRule, PlanStep } from "../drafts.ts";
import type { When } from "./amounts.ts";
import type { Goal } from "./goals.ts";
import type { Names } from "./names.ts";
import type { Token } from "./token.ts";

export type Setting = { kind: "set"; point: Point } & Goal;

/** A question that code can answer from the live values. */
export type Question = { kind: "read"; points: Point[]; unit?: string } & (
  | { asks: "values" | "limits" | "difference" | "mean" | "total" | "highest" | "lowest" }
  | { asks: "against"; limit: number }
  | { asks: "those"; state: boolean | string }
);

export type AlarmCommand = {
  kind: "alarm";
  command: "ack" | "shelve" | "unshelve" | "reset";
  alarms: string[];
  forSeconds?: number;
};

export type Meaning =
  | Setting
  | Question
  | AlarmCommand
  | { kind: "plan"; steps: PlanStep[] }
  | { kind: "rule"; rules: DraftedRule[] }
  | { kind: "past"; points: Point[]; when: When }
  | { kind: "why"; point: Point }
  | { kind: "alarms"; when?: When }
  /** `doubt` may call for the emergency stop, and `talk` only speaks of it. */
  | { kind: "stop"; call: "doubt" | "talk" }
  | { kind: "note" | "fact" | "preference"; text: string }
  | { kind: "skill"; name: string | undefined }
  | { kind: "peer"; box: string; text: string; isOrder: boolean }
  | { kind: "help" | "greeting" | "withdrawn" }
  /** It fits several points equally, and `points` has them. */
  | { kind: "which"; points: Point[] }
  | { kind: "refusal"; why: Phrase };

export type Reading = Meaning & {
  /** In words that it leaves unexplained. The lower, the likelier. */
  cost: number;
  unaccounted: string[];
  /** It accounts for every word, and no other reading does. Only then may it act without being read back. */
  isSure: boolean;
};

export function sure(meaning: Meaning): Reading {
  return { ...meaning, cost: 0, unaccounted: [], isSure: true };
}

/** What a turn leaves for "it", "the same" and "undo that" to stand for. */
export interface Topic {
  points: Point[];
  /** Of an order or a question: its words, without the name. */
  order?: Token[];
  question?: Token[];
  /** The reply asked which point, or what value. */
  isOpen?: boolean;
  previous?: [Point, Value][];
}

export interface Context {
  names: Names;
  /** As the site's clocks show it. */
  now: Temporal.PlainDateTime;
  value(point: Point): Value | null;
  /** The alarms that are active or unacknowledged. */
  ringing(): string[];
  peers: readonly string[];
  last: Topic;
}

export interface Parse {
  /** The likeliest first. */
  readings: Reading[];
  mood: "command" | "question" | "talk";
  /** The points that it may be about, the likeliest first. */
  targets: Point[];
  /** False if its words plainly ask, forbid, report or retract. */
  mayWrite: boolean;
  /** The outputs that it says to leave. */
  forbidden: Point[];
  /** For each of its orders, the ways to read it. None: the words leave the means open. */
  orders: (Setting & { isStated: boolean })[][];
  /** It has several goals, or steps that depend on each other. */
  isComplex: boolean;
  isConditional: boolean;
  /** It asks for a cause or an overview, which any point may bear on. */
  isGeneral: boolean;
  /** The other boxes that it names. Their points may have the same names as these. */
  boxes: string[];
  /** It asks for something from now on. */
  isStanding: boolean;
  /** A model would do better than the readings: it asks for advice or a cause, or a part of it has no reading. */
  needsJudgement: boolean;
  topic: Topic;
}
