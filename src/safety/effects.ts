import { Failure, hasCode } from "../base/errors.ts";
import { type Action, type Call, failedAction, type Operation } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { clip } from "../base/text.ts";
import { type CustomOp, toolNameOf } from "../drivers/driver.ts";
import { URGENCY } from "../links/urgency.ts";
import type { Value } from "../plant/point.ts";
import type { Outputs } from "./outputs.ts";
import type { Attempt, EffectKind, Outcome, Pipeline } from "./pipeline.ts";
import { checkOf, decide, type Policy } from "./policy.ts";

const MAX_AUDITED_CHARS = 500;

export interface Effect {
  tool: string;
  arguments: Record<string, unknown>;
  risk: Operation["risk"];
  /** What a confirmation shows. */
  change: string;
  needsDaemon?: boolean;
  /** It acts by writes, each of which the gate judges. At low risk it then needs no confirmation of its own. */
  onlyWrites?: boolean;
  /** `signal` aborts with the stop. `waiter` aborts when whoever asked, or confirmed, gives up. */
  run(signal: AbortSignal, waiter: AbortSignal): Promise<Outcome>;
}

/** What of the gate they go through. */
interface Guards {
  readonly pipeline: Pipeline;
  readonly policy: Policy;
  readonly stop: { readonly signal: AbortSignal };
  checkOpen(subject: string, needsDaemon: boolean): void;
}

/** The gate's way for all but writes: a device's own ops, and skills' tools. Nothing can read one back, so it runs once. */
export class Effects {
  constructor(
    private readonly gate: Guards,
    private readonly outputs: Outputs,
    private readonly services: Services,
  ) {}

  /** Never throws. */
  perform(effect: Effect, { caller, signal, consent }: Call): Promise<Action> {
    const { gate } = this;
    const { pipeline } = gate;
    const { tool, risk, change, needsDaemon = false } = effect;
    const named = { tool, arguments: effect.arguments };
    if (risk === "none") return this.runReadOnly(effect, signal);
    const kind: EffectKind<Attempt, Action> = {
      resultOf: (_, outcome) => ({ ...outcome, ...named }),
      auditedText: ({ message }) => clip(message, MAX_AUDITED_CHARS),
    };
    const attempt: Attempt = { ...caller, operation: tool, arguments: effect.arguments };
    const commit = async (entry: Attempt, waiter: AbortSignal) => {
      const stopped = gate.stop.signal;
      await pipeline.record(entry);
      gate.checkOpen(tool, needsDaemon);
      return await effect.run(stopped, waiter);
    };
    return pipeline.conclude(kind, attempt, async () => {
      gate.checkOpen(tool, needsDaemon);
      const ruling = decide(gate.policy, caller, { risk, auto: false }, true);
      const isLeftToWrites = ruling === "confirm" && risk === "low" && effect.onlyWrites;
      const decision = this.outputs.isShadow && !effect.onlyWrites ? "shadow" : ruling;
      attempt.check = isLeftToWrites ? "writes" : checkOf(decision, gate.policy, caller);
      if (decision === "run" || isLeftToWrites) return await commit(attempt, signal);
      if (decision === "shadow") return { status: "shadowed", message: this.services.say.shadowed(change) };
      if (consent?.tool !== tool || consent.approval === undefined)
        return pipeline.confirm(kind, attempt, { ...named, change }, commit);
      attempt.approval = consent.approval;
      attempt.decided_by = consent.decided_by;
      return await commit(attempt, signal);
    });
  }

  /** What changes nothing needs no check and no record. */
  private async runReadOnly({ tool, arguments: given, run }: Effect, signal: AbortSignal): Promise<Action> {
    const outcome = await run(new AbortController().signal, signal).catch((error) => failedAction(tool, given, error));
    return { ...outcome, tool, arguments: given };
  }

  /** The arguments have passed the op's schema. */
  performOp(op: CustomOp, given: Record<string, Value>, call: Call): Promise<Action> {
    const { outputs } = this;
    const { say } = this.services;
    const tool = toolNameOf(op);
    const hasEffect = op.risk !== "none";
    const change = say.performing(op.name, op.device, Object.keys(given).length > 0 ? JSON.stringify(given) : "");
    const run = async (...signals: AbortSignal[]): Promise<Outcome> => {
      const beforeSend = () => hasEffect && this.gate.checkOpen(tool, true);
      const options = { urgency: URGENCY.command, signal: AbortSignal.any(signals), beforeSend };
      const result = await outputs.perform(op, given, options).catch((error) => {
        if (!hasCode(error, "unknown")) throw error;
        throw hasEffect
          ? new Failure("unknown", say.opUnknown(change, error.message))
          : new Failure("device_unavailable", error.message);
      });
      const answer = Object.keys(result).length > 0 ? ` ${clip(JSON.stringify(result), 400)}` : "";
      return { status: "done", message: say.done(change) + answer, result };
    };
    return this.perform({ tool, arguments: given, risk: op.risk, change, needsDaemon: true, run }, call);
  }
}
