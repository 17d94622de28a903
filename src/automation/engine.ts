import type { Action, Call, Caller } from "../base/operation.ts";
import type { Plant } from "../plant/plant.ts";
import type { Value } from "../plant/point.ts";
import type { Watcher } from "../plant/watcher.ts";
import type { Claims } from "../safety/claims.ts";
import type { WriteRequest } from "../safety/gate.ts";
import type { Leases } from "../safety/leases.ts";
import type { Values } from "../store/saved.ts";

/** What an alarm or a rule wants looked into. */
export interface DiagnosisRequest {
  kind: "alarm" | "rule";
  name: string;
  message: string;
  runbook?: string;
  /** Those that it goes by, and those that it sets. */
  inputs: readonly string[];
  outputs: readonly string[];
  notifiers: readonly string[];
  afterMs: number;
}

/** All that alarms and rules reach. None of it makes them wait, and with others in its place they replay history. */
export interface Engine {
  plant: Plant;
  watcher: Watcher;
  saved: Values;
  /** Latches, and what is disabled or halted. */
  lockouts: Values;
  claims: Claims;
  leases: Leases;
  /** Nothing is written, so no output answers to a claim. */
  isShadow?: boolean;
  write(request: WriteRequest, call: Call): Promise<Action>;
  /** For a step that `min_on` holds back. */
  awaitMinimumTime?(point: string, value: Value, run: string, signal: AbortSignal): Promise<void>;
  /** Whether a minimum time or a budget keeps that value from the output for now. */
  mustWait?(point: string, value: Value): boolean;
  /** For the audit: a higher claim keeps this value from the output. */
  noteKeptOut(point: string, value: Value, caller: Caller): void;
  /** An alarm's pulse has one try. */
  pulseFailed(point: string, message: string): void;
  log(who: string, text: string): void;
  diagnose(request: DiagnosisRequest): void;
  /** A rule's steps begin. */
  ran?(rule: string): void;
}
