import { Failure, isTransient, messageOf } from "../base/errors.ts";
import { en } from "../base/messages/en.ts";
import { type Action, failedAction, hasRole } from "../base/operation.ts";
import type { Services } from "../base/services.ts";
import { clip, isRecord } from "../base/text.ts";
import { retried } from "../base/waiting.ts";
import type { ToolCall, ToolSpec } from "../models/provider.ts";
import type { Plant } from "../plant/plant.ts";
import { isValue, type Value } from "../plant/point.ts";
import { acceptValue, movedBy } from "../plant/values.ts";
import { parseArguments } from "../safety/admission.ts";
import type { Gate } from "../safety/gate.ts";
import type { Library } from "../skills/library.ts";
import type { Tool } from "../skills/load.ts";
import { parametersOf } from "../skills/operations.ts";
import { PLAN_TOOL, planDraft } from "./drafts.ts";
import type { Intent } from "./mandate.ts";
import type { Offer } from "./offer.ts";
import type { Run } from "./run.ts";
import type { RunLog } from "./run-log.ts";

/** Those that a person's words can give, and no model. */
const COMMANDS = ["estop", "ack", "shelve", "unshelve", "reset"];

export function specOf(tool: Tool): ToolSpec {
  return { name: tool.name, description: tool.description, parameters: parametersOf(tool) };
}

export function mayUse({ background }: Run, tool: string): boolean {
  return background?.tools?.includes(tool) ?? true;
}

/** The agent's hands. Each use goes through the gate, with the rights of whoever asked. */
export class Toolbox {
  /** `basics` stand in every prompt. A skill's tools are offered only to a request that calls for them. */
  constructor(
    readonly basics: readonly Tool[],
    /** Those that take a plan or a rule. */
    readonly drafts: readonly Tool[],
    readonly library: Pick<Library, "skills" | "refresh">,
    private readonly gate: Gate,
    private readonly plant: Plant,
    private readonly runs: RunLog,
    private readonly services: Services,
  ) {}

  get names(): string[] {
    return this.tools.map(({ name }) => name);
  }

  get tools(): Tool[] {
    return [...this.basics, ...this.drafts, ...this.library.skills.flatMap(({ tools }) => tools)];
  }

  /** The skill that has this tool, whatever the request. */
  offerWith(tool: string): Offer {
    return {
      tools: this.library.skills.find(({ tools }) => tools.some(({ name }) => name === tool))?.tools ?? [],
      advice: [],
    };
  }

  isLong(name: string): boolean {
    return this.tools.some((tool) => tool.name === name && tool.isLong);
  }

  isDraft(name: string): boolean {
    return this.drafts.some((tool) => tool.name === name);
  }

  /** A plan that has begun, or a rule that is drafted. One that was refused goes back to the model. */
  isFinal({ tool, status }: Action): boolean {
    return this.isDraft(tool) && status !== "refused";
  }

  hasEffect(name: string): boolean {
    return COMMANDS.includes(name) || this.tools.some((tool) => tool.name === name && tool.risk !== "none");
  }

  /** The changes that the run has tried. */
  effects(run: Run): Action[] {
    return run.actions.filter(({ tool }) => this.hasEffect(tool));
  }

  /** The points that the gate changed for the run, with the values that it wrote. */
  written(run: Run): [point: string, value: Value][] {
    return this.effects(run).flatMap(({ tool, status, arguments: { point, value } }) =>
      tool === "write_point" && status === "done" && typeof point === "string" && isValue(value)
        ? [[point, value]]
        : [],
    );
  }

  /** What became of each change that the run tried, in the gate's words. */
  report(run: Run): string[] {
    const effects = this.effects(run);
    const ofPlans = effects.flatMap(({ steps = [] }) => steps);
    const isRedrafted = ({ tool }: Action, at: number) =>
      this.isDraft(tool) && at < effects.length - 1 && effects[at]?.status === "refused";
    return effects
      .filter((action, at) => !ofPlans.includes(action) && !isRedrafted(action, at))
      .map(({ message }) => message);
  }

  /** Why a model's call isn't one that can be tried, if it isn't. */
  objection(run: Run, call: ToolCall, { risk, mandate }: Intent, offered: readonly Tool[]): string | undefined {
    const tool = this.tools.find(({ name }) => name === call.name);
    if (tool && !mayUse(run, tool.name)) return en.notInTools(tool.name).replace(/\.$/, "");
    if (!tool)
      return `There is no tool ${clip(call.name, 60)}. The tools are ${[...this.basics, ...offered].map(({ name }) => name).join(", ")}`;
    if (tool.needsOffer && !offered.some(({ name }) => name === tool.name))
      return `The request doesn't call for ${tool.name}`;
    if (tool.risk !== "none" && risk === "none") return `No change was asked for, so ${tool.name} can't be used`;
    try {
      parseArguments(tool, call.arguments, en);
    } catch (error) {
      return messageOf(error).replace(/\.$/, "");
    }
    const planned = tool.name === PLAN_TOOL.name ? planDraft.parse(call.arguments).steps : [];
    const [against] = planned.flatMap(({ set = "", to, by = 0, call: used }) => {
      const point = this.plant.find(set);
      if (used !== undefined && !offered.some(({ name }) => name === used))
        return `The request doesn't call for ${clip(used, 60)}`;
      return (
        (point?.write && mandate?.objection(point, to ?? movedBy(point, Number(this.plant.value(set)), by) ?? "")) || []
      );
    });
    if (against) return against;
    const isUnconditional = planned.length > 0 && planned.every(({ when }) => when === undefined);
    if (isUnconditional && mandate?.isConditional) return "The request has a condition, so give that step its when";
    const { point: name, value } = isRecord(call.arguments) ? call.arguments : {};
    const point = tool.name === "write_point" ? this.plant.find(String(name)) : undefined;
    return point?.write && isValue(value) ? mandate?.objection(point, value) : undefined;
  }

  /** The same for calls that mean the same, such as writes of `"on"` and `true`. */
  identity({ name, arguments: given }: ToolCall): string {
    const fields = isRecord(given) ? { ...given } : {};
    const point = this.plant.find(String(fields.point));
    try {
      if (point && "value" in fields) fields.value = acceptValue(point, String(fields.value), en);
    } catch {
      fields.value = String(fields.value);
    }
    return JSON.stringify([name, Object.entries(fields).sort(([a], [b]) => a.localeCompare(b))]);
  }

  /** The same for calls that act on the same thing, such as any two writes to one point. */
  subject({ name, arguments: given }: ToolCall): string {
    return JSON.stringify([name, isRecord(given) ? (given.point ?? given.box ?? given.path) : undefined]);
  }

  /** Runs a call to its end, which may be after a person has had their say. Never throws. */
  async use(run: Run, call: ToolCall, attempt = () => this.attempt(run, call)): Promise<Action> {
    const startedMs = run.elapsedMs();
    run.note("call", { tool: call.name, arguments: call.arguments });
    const place = run.actions.length;
    const record = (action: Action): Action => {
      const { tool, status, approval, message, error, steps = [] } = action;
      run.actions[place] = { tool, arguments: action.arguments, status, approval, message, error, steps: action.steps };
      if (status === "done" && "previous" in action && isValue(action.previous))
        run.previous.push([String(action.arguments.point), action.previous]);
      if (this.isDraft(tool)) Object.assign(run.actions[place], { result: action.result });
      run.actions.push(...steps);
      run.note("result", { tool, status, code: error?.code, message, took_ms: run.elapsedMs() - startedMs });
      return action;
    };
    return await this.gate.approvals.follow(record(await attempt()), run.signal, (pending, outcome) => {
      const parked = run.park(this.report(run).join("\n"), run.background?.onWait?.(outcome, pending) ?? outcome);
      this.runs.save(run);
      return parked.then(record);
    });
  }

  /** Gives one of the site's commands for each of `each`, after a read-back if the run needs one. */
  async command(run: Run, name: string, each: readonly Record<string, unknown>[], change: string): Promise<void> {
    const { say } = this.services;
    const named = { tool: name, arguments: each[0] ?? {} };
    const carryOut = async (approval?: string): Promise<Action> => {
      let message = say.done(change);
      for (const given of each) {
        const envelope = await run.dispatch(name, given);
        if (!envelope.ok) return failedAction(name, given, new Failure(envelope.error.code, envelope.error.message));
        const { result } = envelope;
        if (name === "estop" && isRecord(result)) message = String(result.message);
      }
      return { ...named, status: "done", message, approval };
    };
    const refuse = async (approval: string, why: Failure) => ({
      ...failedAction(name, named.arguments, why),
      approval,
    });
    await this.use(run, { name, arguments: named.arguments }, async () => {
      if (run.readBack === undefined || !run.isPersons || !hasRole(run.caller, "operator")) return await carryOut();
      const approval = this.gate.approvals.open({
        ...named,
        change,
        who: run.caller.who,
        run: run.id,
        carryOut,
        refuse,
      });
      return { ...named, status: "pending", approval, message: say.pending(change) };
    });
  }

  private async attempt(run: Run, { name, arguments: given }: ToolCall): Promise<Action> {
    const { clock, say } = this.services;
    try {
      const tool = this.tools.find((candidate) => candidate.name === name);
      if (!tool) throw new Failure("forbidden", say.toolNotAllowed(name));
      if (!mayUse(run, name)) throw new Failure("forbidden", say.notInTools(name));
      if (tool.risk !== "none") await run.background?.beforeEffect?.({ name, arguments: given });
      const use = () => this.gate.call(tool, given, { caller: run.actor, signal: run.signal });
      // With nobody waiting, there is time to try a read again.
      const mayRetry = (error: unknown) =>
        tool.risk === "none" && run.background?.onWait !== undefined && isTransient(error);
      return await retried(clock, use, mayRetry, run.signal);
    } catch (error) {
      return failedAction(name, isRecord(given) ? given : {}, error);
    }
  }
}
