/** Every error code, with the status of an action that ends in it. Codes are public: never rename one. */
export const ERROR_STATUS = {
  usage: "refused",
  invalid_config: "refused",
  invalid_arguments: "refused",
  unknown_command: "refused",
  unknown_point: "refused",
  not_found: "refused",
  unauthorized: "refused",
  forbidden: "refused",
  read_only: "refused",
  invalid_value: "refused",
  out_of_range: "refused",
  held: "refused",
  stopped: "refused",
  interlock: "refused",
  manual: "refused",
  max_change: "refused",
  min_on: "refused",
  min_off: "refused",
  still_active: "refused",
  disabled: "refused",
  changed: "refused",
  denied: "refused",
  expired: "refused",
  cancelled: "refused",
  not_recorded: "refused",
  too_large: "refused",
  busy: "refused",
  low_memory: "refused",
  stopping: "refused",
  needs_daemon: "refused",
  already_running: "refused",
  already_exists: "refused",
  newer_data: "refused",
  no_model: "refused",
  budget_spent: "refused",
  retained: "refused",
  id_conflict: "refused",
  tests_failed: "refused",
  device_unavailable: "failed",
  broker_unavailable: "failed",
  peer_unavailable: "failed",
  device_error: "failed",
  bad_reading: "failed",
  tool_failed: "failed",
  gave_up: "failed",
  verify_failed: "failed",
  interrupted: "failed",
  not_verified: "failed",
  timeout: "failed",
  model_unavailable: "failed",
  model_not_found: "failed",
  model_unauthorized: "failed",
  store_failed: "failed",
  audit_broken: "failed",
  internal: "failed",
  unknown: "unknown",
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

export interface ErrorBody {
  code: ErrorCode;
  message: string;
}

/** An expected way for things to go wrong, with a sentence that says what to do about it. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: ErrorCode): error is Failure {
  return error instanceof Failure && error.code === code;
}

/** Whether trying again in a moment may help. */
export function isTransient(error: unknown): boolean {
  return error instanceof Failure && /_unavailable$|^(?:timeout|busy|bad_reading|tool_failed)$/.test(error.code);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` of a system error, if it is one. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** What `read` gives, or undefined if it throws. */
export function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function errorBody(error: unknown): ErrorBody {
  return { code: error instanceof Failure ? error.code : "internal", message: messageOf(error) };
}

export type Envelope<Result = unknown> = { ok: true; result: Result } | { ok: false; error: ErrorBody };

export function failed(error: unknown): Envelope<never> {
  return { ok: false, error: errorBody(error) };
}

/** Gives its result, or throws its error. */
export function unwrap<Result>(envelope: Envelope<Result>): Result {
  if (!envelope.ok) throw new Failure(envelope.error.code, envelope.error.message);
  return envelope.result;
}
