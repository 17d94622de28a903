export interface Behaviour {
  onDelayMs: number;
  offDelayMs: number;
  latch: boolean;
  /** How long after the raise each escalation comes, in order. */
  escalations: readonly { afterMs: number }[];
}

/** All times are on the monotonic clock. */
export interface AlarmState {
  /** Its condition, with the delays applied. */
  abnormal: boolean;
  /** When `abnormal` will flip, if the judgements until then all agree. */
  flipsAtMs?: number;
  /** What is left of that delay, while bad data has paused it. */
  pausedWithMs?: number;
  /** The last judgement was on bad or stale data. */
  blind: boolean;
  latched: boolean;
  unacknowledged: boolean;
  suppressed: boolean;
  disabled: boolean;
  shelvedUntilMs?: number;
  raisedAtMs: number;
  escalated: number;
}

export type AlarmInput =
  | { kind: "judge"; abnormal: boolean | null; suppressed: boolean }
  | { kind: "shelve"; forMs: number }
  | { kind: "ack" | "reset" | "unlatch" | "unshelve" | "disable" | "enable" };

export const NORMAL: AlarmState = {
  abnormal: false,
  blind: true,
  latched: false,
  unacknowledged: false,
  suppressed: false,
  disabled: false,
  raisedAtMs: 0,
  escalated: 0,
};

export function isActive({ abnormal, latched, disabled }: AlarmState): boolean {
  return !disabled && (abnormal || latched);
}

/** Only good data can show that the cause has gone. */
export function canReset({ abnormal, latched, blind, suppressed }: AlarmState): boolean {
  return !abnormal && !(latched && blind && !suppressed);
}

/** ISA-18.2's name for the state. */
export function nameOf(state: AlarmState) {
  if (state.disabled) return "out_of_service";
  if (state.shelvedUntilMs !== undefined) return "shelved";
  if (isActive(state)) return state.unacknowledged ? "unacknowledged" : "acknowledged";
  if (state.suppressed) return "suppressed";
  return state.unacknowledged ? "returned" : "normal";
}

/** When time alone next changes the state, given a judgement then. */
export function dueAtMs(behaviour: Behaviour, state: AlarmState): number {
  return Math.min(state.flipsAtMs ?? Infinity, state.shelvedUntilMs ?? Infinity, escalatesAtMs(behaviour, state));
}

/** A delay that is under way ends by its new length, counted from when it began. */
export function withDelays(state: AlarmState, before: Behaviour, after: Behaviour): AlarmState {
  const longerMs = state.abnormal ? after.offDelayMs - before.offDelayMs : after.onDelayMs - before.onDelayMs;
  if (state.flipsAtMs !== undefined) return { ...state, flipsAtMs: state.flipsAtMs + longerMs };
  return state.pausedWithMs === undefined ? state : { ...state, pausedWithMs: state.pausedWithMs + longerMs };
}

/** ISA-18.2's life cycle. A judgement that changes nothing gives the same object, so that polling allocates nothing. */
export function nextState(behaviour: Behaviour, state: AlarmState, input: AlarmInput, nowMs: number): AlarmState {
  let next = afterInput(behaviour, state, input, nowMs);
  if (isActive(next) && !isActive(state)) next = { ...next, unacknowledged: true, raisedAtMs: nowMs, escalated: 0 };
  if (nowMs >= (next.shelvedUntilMs ?? Infinity)) next = { ...next, shelvedUntilMs: undefined };
  return nowMs >= escalatesAtMs(behaviour, next) ? { ...next, escalated: next.escalated + 1 } : next;
}

function afterInput(behaviour: Behaviour, state: AlarmState, input: AlarmInput, nowMs: number): AlarmState {
  switch (input.kind) {
    case "judge":
      return judged(behaviour, state, input.abnormal, input.suppressed, nowMs);
    case "ack":
      return { ...state, unacknowledged: false };
    case "reset":
      return canReset(state) ? { ...state, latched: false, unacknowledged: false } : state;
    case "unlatch":
      return { ...state, latched: false };
    case "shelve":
      return { ...state, shelvedUntilMs: nowMs + input.forMs };
    case "unshelve":
      return { ...state, shelvedUntilMs: undefined };
    case "disable":
      return {
        ...state,
        disabled: true,
        abnormal: false,
        flipsAtMs: undefined,
        pausedWithMs: undefined,
        unacknowledged: false,
      };
    case "enable":
      return { ...state, disabled: false };
  }
}

/** Bad data pauses a delay, and changes nothing else. */
function judged(
  behaviour: Behaviour,
  state: AlarmState,
  found: boolean | null,
  suppressed: boolean,
  nowMs: number,
): AlarmState {
  const blind = found === null;
  const isJudged = !state.disabled && !suppressed;
  const differs = isJudged && !blind && found !== state.abnormal;
  const delayMs = found ? behaviour.onDelayMs : behaviour.offDelayMs;
  const dueMs = differs ? (state.flipsAtMs ?? nowMs + (state.pausedWithMs ?? delayMs)) : Infinity;
  const leftMs = state.flipsAtMs === undefined ? state.pausedWithMs : Math.max(0, state.flipsAtMs - nowMs);
  const pausedWithMs = isJudged && blind ? leftMs : undefined;
  const flips = nowMs >= dueMs;
  const abnormal = isJudged && (flips ? !state.abnormal : state.abnormal);
  const flipsAtMs = differs && !flips ? dueMs : undefined;
  const latched = state.latched || (abnormal && behaviour.latch);
  const isSame = abnormal === state.abnormal && flipsAtMs === state.flipsAtMs && latched === state.latched;
  if (isSame && blind === state.blind && suppressed === state.suppressed) return state;
  return { ...state, abnormal, flipsAtMs, pausedWithMs, latched, blind, suppressed };
}

function escalatesAtMs({ escalations }: Behaviour, state: AlarmState): number {
  const isWaiting = isActive(state) && state.unacknowledged && state.shelvedUntilMs === undefined;
  return isWaiting ? state.raisedAtMs + (escalations[state.escalated]?.afterMs ?? Infinity) : Infinity;
}
