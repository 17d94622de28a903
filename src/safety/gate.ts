import { errorBody, Failure, hasCode } from "../base/errors.ts";
import { type Action, type Call, type Caller, type Consent, isUnattended, type Operation } from "../base/operation.ts";
import { TurnQueue } from "../base/queue.ts";
import type { Services } from "../base/services.ts";
import { clip, isRecord } from "../base/text.ts";
import { Deadline, sleep } from "../base/waiting.ts";
import { URGENCY } from "../links/urgency.ts";
import type { CatchUp, Plant } from "../plant/plant.ts";
import { isWritable, type Point, type Value, type WritablePoint } from "../plant/point.ts";
import { acceptValue, formatValue, isPulse, isResting } from "../plant/values.ts";
import { checkRole, checkRoleFor, parseArguments } from "./admission.ts";
import { Approvals } from "./approvals.ts";
import type { Audit } from "./audit.ts";
import type { Claim, Claims } from "./claims.ts";
import { Effects } from "./effects.ts";
import type { Interlocks } from "./interlocks.ts";
import { type Leases, pulseRun } from "./leases.ts";
import type { Limits } from "./limits.ts";
import type { Manual } from "./manual.ts";
import type { Outputs } from "./outputs.ts";
import { type Attempt as AnyAttempt, type EffectKind, type Outcome, Pipeline } from "./pipeline.ts";
import { checkOf, decide, type Policy } from "./policy.ts";
import type { Stop } from "./stop.ts";

const MAX_WAITING_WRITES_PER_POINT = 16;

export interface WriteRequest {
  point: string;
  value: Value;
  override?: boolean;
  dry_run?: boolean;
  reason?: string;
  /** Of a step: its run, and whether a later step sets the point again. */
  step?: { run: string; isLease: boolean };
  /** A pulse of an alarm's `on_raise`, which waits for no read and no disk. */
  isProtective?: boolean;
  /** Where a rule has the point, a person is asked whether to take it over. */
  offersOverride?: boolean;
}

export type WriteAction = Action & { point: string; value: Value; previous: Value | null };
/** What a plan showed: the old value, which must still hold, and the approval if there was one. */
export type PlanConsent = Consent & { previous?: Value | null };

type Attempt = AnyAttempt & { point: string; value: Value };

export interface GateParts {
  plant: Plant;
  claims: Claims;
  leases: Leases;
  outputs: Outputs;
  limits: Limits;
  stop: Stop;
  interlocks: Interlocks;
  manual: Manual;
  audit: Audit;
  catchUp: CatchUp;
}

/** The way of every request to the world. `call`, `write` and `commit` have the checks in the order of docs/safety.md. */
export class Gate {
  readonly approvals: Approvals;
  readonly pipeline: Pipeline;
  readonly effects: Effects;
  readonly stop: Stop;
  policy: Policy = { safetyLevel: "strict", rollout: "auto" };
  isClosed = false;
  private readonly turns = new Map<string, TurnQueue>();
  private readonly writes: EffectKind<Attempt, WriteAction> = {
    resultOf: ({ point, value, previous = null }, { status, message, approval, error }) => {
      return {
        tool: "write_point",
        arguments: { point, value },
        point,
        value,
        previous,
        status,
        message,
        approval,
        error,
      };
    },
    isOwed: ({ point, value }) => {
      const found = this.parts.plant.find(point);
      return found !== undefined && isResting(found, value);
    },
  };

  constructor(
    private readonly parts: GateParts,
    private readonly services: Services,
  ) {
    this.stop = parts.stop;
    this.approvals = new Approvals(services);
    this.pipeline = new Pipeline(parts.audit, this.approvals, services);
    this.effects = new Effects(this, parts.outputs, services);
  }

  /** Runs an operation within its time. */
  async call<Input, Result>(operation: Operation<Input, Result>, given: unknown, call: Call): Promise<Result> {
    const { clock, say } = this.services;
    const { name, timeoutMs } = operation;
    let input: Input;
    try {
      // 1. The emergency stop. 2. The role. 3. The arguments.
      if (operation.actuates) throwIfRefused(this.stop.refusal());
      checkRole(operation, call.caller, say);
      input = parseArguments(operation, given, say);
    } catch (error) {
      if (operation.risk !== "none") await this.noteRefusal(name, given, call.caller, error);
      throw error;
    }
    if (timeoutMs === null) return await operation.run(input, call);
    const late = () => new Failure("timeout", say.timedOut(name, timeoutMs / 1000));
    using deadline = new Deadline(clock, timeoutMs, late, call.signal);
    return await operation.run(input, { ...call, signal: deadline.signal });
  }

  /** Never throws: whatever happens is audited, and is the action's status. */
  write(request: WriteRequest, { caller, signal }: Call, agreed: PlanConsent = {}): Promise<WriteAction> {
    const { outputs, claims, leases, limits } = this.parts;
    const { say } = this.services;
    const { step, reason, override } = request;
    const attempt: Attempt = {
      ...caller,
      operation: "write",
      point: request.point,
      value: request.value,
      reason,
      override: override || undefined,
    };
    return this.pipeline.conclude(this.writes, attempt, async () => {
      this.checkOpen(request.point, false);
      if (override && caller.run !== undefined) throw new Failure("forbidden", say.onlyAPerson);

      // 4. The point: writable, by this role, and a value of its kind within its range.
      const point = outputs.writable(request.point);
      checkRoleFor(point, caller, say);
      attempt.value = acceptValue(point, request.value, say);

      // 5. The claims on it.
      if (!claims.isEnforced) await this.readGuards(point, signal);
      const rule = claims.at(point.name, "manual") ? undefined : claims.settled(point.name, "rule");
      if (rule && step && !step.isLease && leases.has(step.run, point.name)) {
        leases.handBack(step.run, point.name, attempt.value);
        attempt.unchanged = true;
        return { status: "done", message: say.handedBack(point.name, rule.owner) };
      }
      const isOffer = request.offersOverride && rule && rule.value !== attempt.value && !claims.at(point.name, "alarm");
      if (isOffer) attempt.override = true;
      this.checkClaims(point, attempt, request);

      // 6. Rollout and confirmation.
      const ruling = decide(this.policy, caller, point.write, attempt.value);
      const decision = isOffer && ruling === "run" ? "confirm" : ruling;
      attempt.check = request.dry_run ? "dry_run" : checkOf(decision, this.policy, caller);
      const goesAhead = decision === "run" || (decision === "confirm" && agreed.approval !== undefined);
      if (goesAhead && !request.dry_run)
        return await this.inTurn(point, Object.assign(attempt, agreed), request, signal);

      attempt.previous = await outputs.observe(point, signal);
      await limits.recalled;
      if (!outputs.isNeedless(point, attempt.previous, attempt.value))
        limits.check(point, attempt.previous, attempt.value, groundFor(attempt, request));
      const change = outputs.describe(point, attempt.previous, attempt.value);
      if (request.dry_run && isPulse(point, attempt.value) && leases.isPulsing(point.name))
        throw new Failure("busy", say.pulsing(point.name));
      if (request.dry_run) return { status: "shadowed", message: say.dryRun(change, decision === "confirm") };
      if (decision === "shadow") return { status: "shadowed", message: say.shadowed(change) };
      this.checkClaims(point, attempt, request);
      const asked = attempt.override ? say.overriding(change, rule?.owner) : change;
      const question = {
        tool: "write_point",
        arguments: { point: attempt.point, value: attempt.value },
        change: asked,
      };
      return this.pipeline.confirm(this.writes, attempt, question, async (approved, approver) => {
        await this.readGuards(point, approver);
        return await this.inTurn(point, approved, request, approver);
      });
    });
  }

  private async commit(
    point: WritablePoint,
    attempt: Attempt,
    request: WriteRequest,
    signal: AbortSignal,
  ): Promise<Outcome> {
    const { plant, outputs, claims, leases, limits, manual } = this.parts;
    const { pipeline } = this;
    const { say } = this.services;
    const { who, channel, role, value } = attempt;
    const { name } = point;
    const show = (shown: Value | null) => formatValue(shown, point.unit, say);
    const ground = groundFor(attempt, request);
    this.checkClaims(point, attempt, request);

    // 7. A fresh read of the old value, and the limits.
    const previous = request.isProtective ? plant.value(name) : await outputs.observe(point, signal);
    if (attempt.previous !== undefined && attempt.previous !== previous && !point.counter)
      throw new Failure("changed", say.changed(show(attempt.previous), show(previous)));
    attempt.previous = previous;
    const isNeedless = outputs.isNeedless(point, previous, value);
    if (!isNeedless) {
      await limits.recalling(point, value, ground);
      limits.check(point, previous, value, ground);
    }

    const pulses = isPulse(point, value);
    const run = pulses ? pulseRun(name) : request.step?.run;
    const leased = pulses || request.step?.isLease ? run : undefined;
    if (pulses && leases.isPulsing(name)) throw new Failure("busy", say.pulsing(name));
    const wasLeased = leases.has(run, name);
    if (leased) attempt.level = "sequence";
    let fallback: Claim | undefined;
    let tookManual = false;
    const takeOver = () => {
      // 9. The stop, the claims and the limits once more, after every wait and last before the bytes leave.
      this.checkClaims(point, attempt, request);
      if (!isNeedless) limits.check(point, plant.value(name) ?? previous, value, ground);
      tookManual ||= attempt.override === true && !manual.view(name) && !outputs.isShadowed(point);
      if (tookManual) manual.take(name, { who, channel, role }, undefined);
      leases.interrupt((lease) => lease.point === name && lease.run !== run && !lease.isHeld, { isTakenOver: true });
      if (leased) leases.claim(leased, name, value, true);
      claims.dropUnsafeFallback(name);
      fallback = claims.at(name, "fallback");
      outputs.reconciler(name)?.dropOvertakenWrite();
    };

    try {
      // 8. The lease and the audit record, on disk. Going safe, a closing step and an alarm's pulse don't wait.
      let lease: Promise<void> | undefined;
      if (leased !== undefined)
        lease = pipeline.durable(leases.take({ run: leased, point: name, owner: who, channel }));
      const record =
        isNeedless || channel === "alarm" || outputs.isShadowed(point) ? undefined : pipeline.record(attempt);
      const endsSomething = !leased && (wasLeased || isResting(point, value));
      const needed = [request.isProtective ? undefined : lease, endsSomething ? undefined : record];
      void Promise.allSettled([lease, record]);
      if (needed.some(Boolean)) await Promise.all(needed);

      // 10. The write, and its read-back.
      const urgency = request.isProtective ? URGENCY.protective : URGENCY.command;
      const rule = channel === "rule" && !leased && !wasLeased ? who : undefined;
      signal.throwIfAborted();
      if (isNeedless) takeOver();
      else await outputs.send(point, value, { urgency, signal, rule, beforeSend: takeOver });
    } catch (error) {
      const mayHaveArrived = hasCode(error, "unknown") || hasCode(error, "not_verified");
      // An override that the device turned down mustn't leave the point without its alarms.
      if (tookManual && !hasCode(error, "unknown")) manual.release(name, { who, channel, role });
      if (leased && !wasLeased && !mayHaveArrived) leases.close(leased, name);
      else if (pulses) leases.endPulseIn(name, 0);
      throw error;
    }

    if (fallback && fallback === claims.at(name, "fallback")) claims.dropFallback(name);
    if (pulses) leases.endPulseIn(name, point.write.pulseMs ?? 0);
    else if (leased) this.holdLeasedValue(leased, name, value);
    else if (run) leases.close(run, name);
    const change = outputs.describe(point, previous, value);
    if (!isNeedless && outputs.isShadowed(point)) {
      this.services.notices.emit({ event: "output.shadowed", point: name, message: say.shadowSet(who, change) });
      return { status: "shadowed", message: say.shadowed(change) };
    }
    if (!isNeedless) return { status: "done", message: say.done(change) };
    attempt.unchanged = true;
    outputs.written.emit({ point: name, value });
    return { status: "done", message: say.unchanged(name, show(previous)) };
  }

  /** A step that ends a lease, or makes a point safe, waits out `min_on`: refused, it would leave the point on. */
  async awaitMinimumTime(name: string, value: Value, run: string, signal: AbortSignal): Promise<void> {
    const { plant, leases, limits } = this.parts;
    const point = plant.find(name);
    if (!point || !isWritable(point) || !(isResting(point, value) || leases.has(run, name))) return;
    await limits.recalling(point, value, "automation");
    const delay = limits.tooSoon(point, value, "automation");
    const { clock } = this.services;
    if (delay?.code === "min_on") await sleep(clock, Math.ceil(delay.untilMs - clock.monotonic()), signal);
  }

  /** Throws if no effect may happen now. */
  checkOpen(subject: string, needsDaemon: boolean): void {
    const { say } = this.services;
    const { isEnforced } = this.parts.claims;
    if (isEnforced) this.stop.check();
    else if (!this.isClosed) this.stop.load();
    throwIfRefused(this.stop.refusal());
    if (this.isClosed) throw new Failure("stopping", say.stopping);
    if (needsDaemon && !isEnforced) throw new Failure("needs_daemon", say.outputNeedsDaemon(subject));
  }

  /** What the highest claim that stands against this write says to it. */
  refusal(
    point: Point,
    value: Value,
    caller: Caller,
    { override, step }: Pick<WriteRequest, "override" | "step"> = {},
  ): Failure | undefined {
    const { claims, leases } = this.parts;
    const { say } = this.services;
    const hasLease = leases.has(step?.run, point.name);
    const isLastingStart = !isResting(point, value) && !isPulse(point, value);
    for (const claim of claims.of(point.name)) {
      const { level, owner } = claim;
      const shown = formatValue(claim.value ?? null, point.unit, say);
      if (level === "stop") return this.stop.refusal();
      if (level === "interlock" && value !== claim.value) return this.parts.interlocks.refusal(point);
      if (level === "manual" && isUnattended(caller) && !override)
        return new Failure("manual", say.inManual(point.name, owner));
      const isOverridden = override && level !== "interlock";
      if (level === "manual" || isOverridden) return undefined;
      if (level === "alarm") return new Failure("held", say.held(point.name, shown, owner));
      if (level === "sequence" && isAutomatic(caller) && isLastingStart && !hasLease)
        return new Failure("held", say.leased(point.name, owner));
      if (level === "rule" && claim.isPending)
        return isAutomatic(caller) ? undefined : new Failure("held", say.notJudged(owner));
      if (level === "rule" && value !== claim.value && !step?.isLease && !hasLease)
        return new Failure("held", say.heldByRule(point.name, shown, owner));
    }
    return undefined;
  }

  /** With no polls running, reads what the stop's input and the point's interlock depend on. */
  async readGuards(point: Point | undefined, signal: AbortSignal): Promise<void> {
    const { plant, claims, catchUp } = this.parts;
    const names = [...(point?.write?.interlock?.points ?? []), ...(this.stop.input?.condition.points ?? [])];
    if (claims.isEnforced || names.length === 0) return;
    await catchUp(
      names.map((name) => plant.point(name)),
      signal,
    );
    this.stop.check();
  }

  async noteRefusal(operation: string, given: unknown, caller: Caller, error: unknown, value?: Value): Promise<void> {
    const field = (key: string) => (isRecord(given) && key in given ? clip(String(given[key]), 200) : undefined);
    const subject = field("alarm") ?? field("name");
    const asked = { point: field("point"), value: value ?? field("value"), approval: field("approval") };
    await this.parts.audit.note({
      ...caller,
      operation,
      ...asked,
      arguments: subject ? { name: subject } : undefined,
      status: "refused",
      ...errorBody(error),
    });
  }

  /** What can change while a write waits. */
  private checkClaims(point: WritablePoint, attempt: Attempt, { step }: WriteRequest): void {
    const { outputs, interlocks, claims } = this.parts;
    const { say } = this.services;
    this.checkOpen(point.name, point.needsDaemon || isPulse(point, attempt.value));
    // With no daemon, nothing can wait for the input to come back.
    if (!claims.isEnforced && this.stop.isInputUnknown && !isResting(point, attempt.value))
      throw new Failure("stopped", say.stopInputBlind);
    const current = outputs.writable(point.name);
    if (current !== point && !step) throw new Failure("changed", say.reloadedMeanwhile);
    if (step) acceptValue(current, attempt.value, say);
    interlocks.judge(current);
    throwIfRefused(this.refusal(point, attempt.value, attempt, { override: attempt.override, step }));
  }

  /** From here on, the reconciler keeps the lease's value there. */
  private holdLeasedValue(run: string, point: string, value: Value): void {
    const { leases, claims } = this.parts;
    const claim = leases.claim(run, point, value, false);
    const reconciler = this.parts.outputs.reconciler(point);
    if (!claim || claim !== claims.winner(point)) return;
    claims.arrived(point, claim);
    if (reconciler) reconciler.recorded = claim;
  }

  /** Writes to one point take turns, so that each sees what the last one did. The stop drops those that wait. */
  private inTurn(
    point: WritablePoint,
    attempt: Attempt,
    request: WriteRequest,
    callerSignal: AbortSignal,
  ): Promise<Outcome> {
    const busy = () => new Failure("busy", this.services.say.busy);
    const turns = this.turns.getOrInsertComputed(point.name, () => new TurnQueue(MAX_WAITING_WRITES_PER_POINT, busy));
    const signal = AbortSignal.any([callerSignal, this.stop.signal]);
    const commit = async () => {
      using _ = this.parts.outputs.reconciler(point.name)?.pauseForRequest();
      return await this.commit(point, attempt, request, signal);
    };
    return turns.run(0, commit, signal);
  }
}

/** An alarm, a rule or a task. The agent in a chat acts for a person. */
function isAutomatic({ channel }: Caller): boolean {
  return channel === "alarm" || channel === "rule" || channel === "task";
}

function groundFor(caller: Caller, { isProtective }: WriteRequest): "pulse" | "automation" | "manual" {
  if (isProtective) return "pulse";
  return isAutomatic(caller) ? "automation" : "manual";
}

function throwIfRefused(refusal: Failure | undefined): void {
  if (refusal) throw refusal;
}
