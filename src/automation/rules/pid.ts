// The arithmetic of a loop. It knows no point and no clock.
import { clamp } from "../../conditions/functions.ts";

/** The derivative's filter has this share of the derivative time. */
const FILTER_SHARE = 0.1;
/** With no integral, what a takeover has added to the output fades over this many steps. */
const FADE_STEPS = 20;

export interface Tuning {
  /** Output units for each unit of error. */
  gain: number;
  /** 0 is none. */
  integralMs: number;
  derivativeMs: number;
  /** The output rises with the measure. */
  isDirect: boolean;
  deadband: number;
  min: number;
  max: number;
}

export interface Sample {
  measure: number;
  setpoint: number;
}

/** In the standard form: gain × (error + ∫ error / integral time − derivative time × slope of the measure). */
export class Pid {
  private integral: number;
  private derivative = 0;
  private last: { measure: number; gain: number } | undefined;

  /** It starts from that output, and the first error moves it from there. */
  constructor(public output: number) {
    this.integral = output;
  }

  /** Makes this its output, so that the next step goes on from it with no bump. */
  track(output: number, sample: Sample, tuning: Tuning): void {
    this.output = output;
    this.derivative = 0;
    this.integral = output - tuning.gain * errorOf(sample, tuning);
    this.last = { measure: sample.measure, gain: tuning.gain };
  }

  /** `mostChange` is how far the output may move in this step. */
  step(sample: Sample, tuning: Tuning, elapsedMs: number, mostChange = Infinity): number {
    const { gain, integralMs, deadband, min, max } = tuning;
    const error = errorOf(sample, tuning);
    const reachable = (value: number) => clamp(value, this.output - mostChange, this.output + mostChange);
    const [low, high] = [reachable(min), reachable(max)];
    if (deadband > 0 && Math.abs(error) <= deadband) {
      this.track(clamp(this.output, low, high), sample, tuning);
      return this.output;
    }
    this.integral += ((this.last?.gain ?? gain) - gain) * error;
    this.differentiate(sample, tuning, elapsedMs);
    const rest = gain * error + this.derivative;
    if (integralMs > 0) {
      // It integrates only as far as takes the output to a limit, and keeps nothing from beyond one.
      const next = this.integral + (gain * error * elapsedMs) / integralMs;
      const within = clamp(next, Math.min(this.integral, low - rest), Math.max(this.integral, high - rest));
      this.integral = clamp(within, Math.min(min, low - rest), Math.max(max, high - rest));
    } else this.integral += (biasOf(tuning) - this.integral) / FADE_STEPS;
    this.output = clamp(rest + this.integral, low, high);
    return this.output;
  }

  private differentiate({ measure }: Sample, { gain, derivativeMs, isDirect }: Tuning, elapsedMs: number): void {
    const change = measure - (this.last?.measure ?? measure);
    const filterMs = derivativeMs * FILTER_SHARE;
    const push = (isDirect ? gain : -gain) * derivativeMs * change;
    this.derivative = derivativeMs > 0 ? (this.derivative * filterMs + push) / (filterMs + elapsedMs) : 0;
    this.last = { measure, gain };
  }
}

function errorOf({ measure, setpoint }: Sample, { isDirect }: Tuning): number {
  return isDirect ? measure - setpoint : setpoint - measure;
}

/** The output at no error, for a loop with no integral. */
export function biasOf({ min, max }: Tuning): number {
  return clamp(0, min, max);
}

/** Makes a switch of a share: at most one pulse in each cycle. What the minimum times add or take is made up later. */
export class TimeProportion {
  isOn = false;
  startMs: number;
  onForMs: number;
  private atMs: number;
  private wantedMs = 0;
  private owedMs = 0;
  private isFirst = true;

  /** With `cycle`, it goes on with one that was cut short, so that each new start doesn't bring a whole pulse. */
  constructor(
    private readonly times: { cycleMs: number; minOnMs: number; minOffMs: number },
    nowMs: number,
    cycle?: { startMs: number; onForMs: number },
  ) {
    const isUnderWay = cycle !== undefined && cycle.startMs <= nowMs && nowMs < cycle.startMs + times.cycleMs;
    this.atMs = nowMs;
    this.startMs = isUnderWay ? cycle.startMs : nowMs;
    this.onForMs = isUnderWay ? cycle.onForMs : 0;
  }

  /** `share` is from 0 to 1. Gives when to call again. */
  update(share: number, nowMs: number): number {
    const { cycleMs, minOnMs, minOffMs } = this.times;
    if (this.isOn) this.onForMs += nowMs - this.atMs;
    this.atMs = nowMs;
    if (nowMs >= this.startMs + cycleMs) {
      const mostMs = Math.max(minOnMs, minOffMs);
      this.owedMs = clamp(this.wantedMs - this.onForMs, -mostMs, mostMs);
      [this.startMs, this.onForMs] = [nowMs, 0];
    }
    if (share <= 0 || share >= 1) this.owedMs = 0;
    this.wantedMs = share * cycleMs + this.owedMs;
    const pulseMs = this.pulseMs();
    const mayPulse = this.isOn || this.onForMs === 0 || this.isFirst;
    this.isFirst = false;
    this.isOn = mayPulse && pulseMs - this.onForMs >= 1;
    const endMs = this.startMs + cycleMs;
    return this.isOn ? Math.min(endMs, nowMs + pulseMs - this.onForMs) : endMs;
  }

  private pulseMs(): number {
    const { cycleMs, minOnMs, minOffMs } = this.times;
    if (this.wantedMs < minOnMs) return this.onForMs > 0 ? minOnMs : 0;
    return cycleMs - this.wantedMs < Math.max(minOffMs, 1) ? Infinity : this.wantedMs;
  }
}
