import type * as z from "zod";
import { ERROR_STATUS, type ErrorBody, errorBody } from "./errors.ts";

export type Asker = Pick<Caller, "who" | "channel" | "role">;

export const ROLES = ["viewer", "operator", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** The strictest first. */
export const ROLLOUTS = ["shadow", "approve", "auto"] as const;
export type Rollout = (typeof ROLLOUTS)[number];

export interface Caller {
  who: string;
  channel: string;
  role: Role;
  /** Set when the agent acts for `who`: the id of its run. */
  run?: string;
  /** The boxes whose agents passed the request on. */
  via?: string[];
  /** It comes on top of the agent's own. */
  rollout?: Rollout;
}

export function hasRole(caller: Caller, least: Role): boolean {
  return ROLES.indexOf(caller.role) >= ROLES.indexOf(least);
}

/** An alarm or a rule: an admin wrote it, so nobody confirms it. */
export function isAutomation({ channel, run }: Caller): boolean {
  return run === undefined && (channel === "alarm" || channel === "rule");
}

/** Anyone but a person who gives an explicit command. */
export function isUnattended(caller: Caller): boolean {
  return caller.run !== undefined || caller.channel === "task" || isAutomation(caller);
}

/** The stricter of the site's rollout, which is for the agent alone, and the caller's own. */
export function rolloutFor({ run, rollout }: Caller, site: Rollout): Rollout {
  return ROLLOUTS.find((mode) => mode === rollout || (mode === site && run !== undefined)) ?? "auto";
}

const DESTRUCTIVE =
  /(?:^|_)(?:delete|remove|erase|wipe|purge|format|factory|reset|reboot|restart|shut_?down|power_?off)/i;

/** What deletes, resets or shuts down is high risk, whatever it declares. */
export function riskOf(name: string, declared: Operation["risk"]): Operation["risk"] {
  return DESTRUCTIVE.test(name.replace(/([a-z])([A-Z])|-/g, "$1_$2")) ? "high" : declared;
}

export type TraceEntry = { stage: string; at_ms: number } & Record<string, unknown>;

/** What a caller sees before the result. `retract` withdraws the text so far. */
export type Progress =
  { kind: "text"; text: string } | { kind: "retract" } | { kind: "trace"; entry: TraceEntry; run: string };

/** A person's yes to a plan, which stands for each step that it showed. */
export interface Consent {
  approval?: string;
  decided_by?: string;
}

export interface Call {
  /** For the one tool that it names. */
  consent?: Consent & { tool: string };
  caller: Caller;
  signal: AbortSignal;
  progress?: (progress: Progress) => void;
}

/** One thing that can be done: a command to a channel, a tool to the agent. */
export interface Operation<Input = unknown, Result = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  role: Role;
  /** `none` only looks. Anything else has an effect, and each refusal of it is audited. */
  risk: "none" | "low" | "high";
  /** It acts on the plant, so the emergency stop refuses it. */
  actuates?: boolean;
  /** It has no risk of its own, but what it sets going may have an effect. */
  delegates?: boolean;
  /** Null when the operation keeps its own time. */
  timeoutMs: number | null;
  /** Must end soon after the call's signal aborts. Throws a `Failure` to refuse. */
  run(input: Input, call: Call): Result | Promise<Result>;
}

export const DEFAULT_TIMEOUT_MS = 10_000;

type Defaulted = "risk" | "timeoutMs";

export function operation<Input, Result>(
  definition: Omit<Operation<Input, Result>, Defaulted> & Partial<Pick<Operation, Defaulted>>,
): Operation<Input, Result> {
  return { risk: "none", timeoutMs: DEFAULT_TIMEOUT_MS, ...definition };
}

export const STATUSES = ["done", "pending", "shadowed", "refused", "failed", "unknown"] as const;
export type Status = (typeof STATUSES)[number];

/** One use of a tool, and how it went. */
export interface Action {
  tool: string;
  arguments: Record<string, unknown>;
  status: Status;
  /** What happened, in the words of the code that did it. */
  message: string;
  /** What a skill's tool found, for programs. */
  result?: unknown;
  approval?: string;
  error?: ErrorBody;
  /** Of a plan: what its steps did. */
  steps?: Action[];
  /** Of a `pending` one that is more than the thing to be confirmed: how it goes on. */
  next?(): Promise<Action>;
}

export function failedAction(tool: string, given: Record<string, unknown>, cause: unknown): Action {
  const error = errorBody(cause);
  return { tool, arguments: given, status: ERROR_STATUS[error.code], message: error.message, error };
}
