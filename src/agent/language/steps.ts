// The clauses of a request as the steps that they ask for, each under its condition.
import type { Point } from "../../plant/point.ts";
import { durationIn } from "./amounts.ts";
import { type Condition, compares, conditionIn, opposite } from "./conditions.ts";
import { hasCue, hasNoun, leadOf } from "./cues.ts";
import { type Fit, isId } from "./fit.ts";
import { lookUp } from "./lookup.ts";
import { type Clause, isJoinedBy, mayOrder } from "./moods.ts";
import { isImperative, isStray, type Order, orderAt } from "./neighbours.ts";
import type { Option } from "./options.ts";
import { MARGIN, type Orders } from "./orders.ts";
import type { Context } from "./reading.ts";
import * as remarks from "./remarks.ts";
import { has, is, isGrammar, isIdle, type Token } from "./token.ts";

export interface Guard {
  conditions: Condition[];
  joint: "and" | "or";
}

type Action =
  | ({ kind: "set" } & Order)
  | { kind: "read"; points: Point[] }
  | { kind: "wait"; seconds: number }
  | { kind: "log" | "tell" };
export type Step = Action & { clause: Clause; guard: Guard | undefined; isElse: boolean };
export type SetStep = Step & { kind: "set" };

export interface Steps {
  steps: Step[];
  /** The words of other clauses that may change what is meant. */
  unaccounted: Token[];
  /** The points that it says to leave. */
  forbidden: Point[];
  /** Why it is no order for now, though it reads like one. */
  hindrance?: "later" | "condition" | "withdrawn";
  stranger?: string;
  /** A clause that orders something has no reading. */
  isPartial: boolean;
  /** It says "it", and nothing tells what that is. */
  isNameless?: boolean;
}

export function stepsIn(clauses: readonly Clause[], context: Context): Steps {
  return new StepReader(clauses, context).read();
}

export function setsOf(steps: readonly Step[]): SetStep[] {
  return steps.filter((step) => step.kind === "set");
}

/** Each of a group, or else the likeliest. */
export function chosenOf({ options, isGroup }: Orders): Option[] {
  return isGroup ? options : options.slice(0, 1);
}

export function pointsOf(found: readonly { point: Point }[]): Point[] {
  return [...new Set(found.map(({ point }) => point))];
}

function bestOf(step: Step | undefined): Option | undefined {
  return step?.kind === "set" ? step.options[0] : undefined;
}

class StepReader {
  private readonly result: Steps = { steps: [], unaccounted: [], forbidden: [], isPartial: false };
  private readonly remarks: Clause[] = [];
  private guard: Guard | undefined;
  private isElse = false;
  /** What "it" stands for. */
  private subjects: readonly Point[];

  constructor(
    private clauses: readonly Clause[],
    private readonly context: Context,
  ) {
    this.subjects = context.last.points;
  }

  read(): Steps {
    const { result } = this;
    let sentence: number | undefined;
    for (let clause = this.clauses[0]; clause; clause = this.after(clause)) {
      if (isJoinedBy(clause, "else")) this.isElse = true;
      else if (clause.sentence !== sentence) this.endSentence(sentence);
      sentence = clause.sentence;
      const undoes = remarks.isAboutOrder(clause) || (remarks.isAlternative(clause) && !this.guard);
      if (undoes && setsOf(result.steps).length > 0) result.hindrance = "withdrawn";
      this.take(clause);
    }
    this.dropWeakAndRepeated();
    this.endSentence(sentence);
    const orders = result.steps.flatMap((step) => bestOf(step) ?? []);
    for (const remark of this.remarks) {
      result.unaccounted.push(...remarks.doubtsIn(remark, this.after(remark), orders));
      if (remarks.isAwaited(remark, this.after(remark))) result.hindrance ??= "later";
    }
    return result;
  }

  private after(clause: Clause): Clause | undefined {
    return this.clauses[this.clauses.indexOf(clause) + 1];
  }

  private add(clause: Clause, action: Action): void {
    this.result.steps.push({ ...action, clause, guard: this.guard, isElse: this.isElse });
  }

  private take(clause: Clause): void {
    const { tokens, mood } = clause;
    const isException = isJoinedBy(clause, "except");
    const isEmpty = tokens.every((token) => isIdle(token) || is(token, "yes", "correct", "same"));
    const action = this.plainActionIn(clause);
    if (isEmpty && !isException) this.takeApology(clause);
    else if (this.isCondition(clause)) this.takeCondition(clause);
    else if (action) this.takeAction(clause, action);
    else if (isException) this.takeException(clause);
    else if (mood === "retract" || mood === "forbid") this.takeDenial(clause);
    else if (mood === "question") this.takeQuestion(clause);
    else if (mood === "later" && remarks.isOtherPlan(clause)) this.remarks.push(clause);
    else if (mood === "later" || remarks.isDelay(clause, this.after(clause))) this.result.hindrance = "later";
    else if (mayOrder(clause)) this.takeOrder(clause);
    else this.takeRemark(clause);
  }

  /** "Sorry" after an order takes it back, unless something takes its place. */
  private takeApology(clause: Clause): void {
    const words = clause.tokens.filter((token) => is(token, "correct"));
    if (words.length === 0 || this.result.steps.length === 0) return;
    const next = this.after(clause);
    if (next) this.readAsCorrection(next, words);
    else this.result.hindrance = "withdrawn";
  }

  /** Goes on with a copy of the clause that has these words too. */
  private readAsCorrection(clause: Clause, words: readonly Token[]): void {
    const correction = { ...clause, tokens: [...clause.tokens, ...words] };
    this.clauses = this.clauses.with(this.clauses.indexOf(clause), correction);
  }

  /** The guard, while it has no step yet and may still grow. */
  private openGuard(): Guard | undefined {
    return this.result.steps.some(({ guard }) => guard === this.guard) ? undefined : this.guard;
  }

  private isCondition(clause: Clause): boolean {
    const { tokens, mood } = clause;
    if (mood === "condition") return true;
    if (mood !== "news" && mood !== "bare" && mood !== "forbid") return false;
    if (mood !== "forbid" && this.openGuard() && (isJoinedBy(clause, "and", "or") || has(tokens, "for"))) return true;
    // "Level below 20, start the pump" has no "if".
    const next = this.after(clause);
    if (!next || !compares(tokens)) return false;
    return mood === "bare" || isJoinedBy(next, "then") || has(tokens, "for");
  }

  private takeCondition(clause: Clause): void {
    const stated = conditionIn(clause.tokens, this.subjects, this.context);
    const condition = stated && isJoinedBy(clause, "except") ? opposite(stated) : stated;
    // What follows an "unless" may be within it or beside it.
    const isUnclear =
      this.clauses.some((one) => isJoinedBy(one, "except") && one.mood === "condition") && this.openGuard();
    if (!condition || isUnclear || (condition !== stated && isJoinedBy(this.after(clause), "else"))) {
      this.result.hindrance = "condition";
      return;
    }
    const open = this.openGuard();
    const joint = isJoinedBy(clause, "or") ? "or" : "and";
    if (open && open.conditions.length > 1 && open.joint !== joint) this.result.hindrance = "condition";
    if (!open) this.isElse = false;
    this.guard = { joint, conditions: [...(open?.conditions ?? []), condition] };
    this.result.unaccounted.push(...condition.unaccounted);
    this.subjects = pointsOf(condition.cases);
  }

  /** "Tell me", "log it", "wait a minute". */
  private plainActionIn({ tokens, mood }: Clause): Action | undefined {
    if (hasNoun(tokens) || ["forbid", "retract", "musing", "news"].includes(mood)) return undefined;
    if (has(tokens, "tell", "log") && !hasCue(tokens)) return { kind: has(tokens, "tell") ? "tell" : "log" };
    const duration = has(tokens, "wait") && this.result.steps.length > 0 ? durationIn(tokens) : undefined;
    return duration && { kind: "wait", seconds: duration.seconds };
  }

  private takeAction(clause: Clause, action: Action): void {
    this.add(clause, action);
    if (action.kind !== "wait") this.result.unaccounted.push(...clause.tokens.filter((token) => !isGrammar(token)));
  }

  /** "… except the hall". */
  private takeException({ tokens }: Clause): void {
    const { result } = this;
    const step = result.steps.at(-1);
    const outputs = step?.kind === "set" ? pointsOf(step.options) : [];
    const suits = ({ entry }: Fit<Point>) => outputs.includes(entry.subject);
    const points = pointsOf(lookUp(tokens, { hints: step?.clause.tokens, suits }, this.context));
    result.unaccounted.push(...tokens);
    if (step?.kind === "set" && points.length > 0) this.forbid(points, [step]);
    else result.hindrance = "withdrawn";
  }

  private forbid(points: readonly Point[], steps: readonly SetStep[]): void {
    this.result.forbidden.push(...points);
    for (const step of steps) step.options = step.options.filter(({ point }) => !points.includes(point));
  }

  /** "No, wait" takes back all before it. "Not the fan" bars what it names. */
  private takeDenial(clause: Clause): void {
    const { result } = this;
    const { tokens } = clause;
    const next = this.after(clause);
    // "Otherwise leave it".
    if (this.guard && (this.isElse || isJoinedBy(clause, "then") || isJoinedBy(next, "then"))) return;
    const named = hasNoun(tokens) ? pointsOf(lookUp(tokens, { isGroup: true }, this.context)) : [];
    const isReason = named.length === 0 && remarks.isNegativeReason(clause);
    if (isReason || (result.steps.length > 0 && remarks.isContrast(clause))) return void this.remarks.push(clause);
    const sets = setsOf(result.steps);
    const groups = sets.filter(({ isGroup }) => isGroup);
    this.forbid(named, groups);
    result.unaccounted.push(...tokens);
    const isOrdered = pointsOf(sets.flatMap(chosenOf)).some((point) => named.includes(point));
    if (clause.mood === "forbid" && named.length > 0 && !isOrdered) return;
    if (next && sets.length === 0) return;
    const mark = tokens.slice(0, 1).map((token): Token => ({ ...token, roles: ["correct"], number: undefined }));
    if (next && remarks.isReplacement(next)) this.readAsCorrection(next, mark);
    else result.hindrance = "withdrawn";
  }

  private takeQuestion(clause: Clause): void {
    const { tokens } = clause;
    const points = hasNoun(tokens) || has(tokens, "it") ? this.turnTo(tokens) : [];
    if (points.length > 0 && !has(tokens, "advice", "why")) this.add(clause, { kind: "read", points });
    if (has(tokens, "first") && setsOf(this.result.steps).length > 0) this.result.hindrance = "condition";
    const isPlainLook = points.length > 0 && has(tokens, "look") && !is(leadOf(tokens), "ask");
    if (!isPlainLook) this.result.unaccounted.push(...tokens);
  }

  /** The points that the words name, which "it" then stands for. */
  private turnTo(tokens: readonly Token[]): Point[] {
    const points = pointsOf(lookUp(tokens, { subjects: this.subjects, isGroup: has(tokens, "all") }, this.context));
    if (points.length > 0) this.subjects = points;
    return points;
  }

  private takeRemark(clause: Clause): void {
    if (remarks.isHedge(clause) && this.result.steps.length > 0) this.result.hindrance = "withdrawn";
    this.remarks.push(clause);
    if (hasNoun(clause.tokens)) this.subjects = pointsOf(lookUp(clause.tokens, {}, this.context));
  }

  private takeOrder(clause: Clause): void {
    const { result, clauses, subjects, context } = this;
    const before = setsOf(result.steps).at(-1);
    const place = { clause, next: this.after(clause), clauses, before, subjects, context };
    const order = orderAt(place);
    const [best] = order.options;
    if (isDelayed(clause.tokens, best)) result.hindrance = "later";
    if (!best) return void this.takeUnread(clause, order);
    if (before && has(clause.tokens, "correct")) {
      result.steps = result.steps.filter((step) => step !== before);
      result.unaccounted.push(...clause.tokens.filter((token) => is(token, "correct")));
    }
    if (isStray(order, place)) return void this.remarks.push(clause);
    this.add(clause, { kind: "set", ...order });
    if (before && has(clause.tokens, "first")) this.bringForward(clause);
    const meant = order.options.filter(({ cost }) => order.isGroup || cost - best.cost < MARGIN / 3);
    this.subjects = meant.map(({ point }) => point);
  }

  /** "Start the pump, but open the valve first". It is read back, since "first" may mean something else. */
  private bringForward({ tokens }: Clause): void {
    const { steps, unaccounted } = this.result;
    steps.unshift(...steps.splice(-1));
    unaccounted.push(...tokens.filter((token) => is(token, "first")));
  }

  /** A clause that may be an order, and fits no output. */
  private takeUnread(clause: Clause, { around, stranger }: Order): void {
    const { result } = this;
    const { tokens, mood } = clause;
    const next = this.after(clause);
    const isCued = hasCue(tokens);
    const isOrder = (isImperative(tokens) || (mood === "order" && isCued)) && !isJoinedBy(clause, "because");
    const borrows = around.cues.length > 0;
    const isListed = isJoinedBy(clause, "and") || isJoinedBy(next, "and") || !next;
    if ((isOrder && isCued) || (borrows && isListed)) result.stranger ??= stranger;
    result.isPartial ||= borrows || (isOrder && (isCued || isJoinedBy(clause, "and") || this.clauses.length === 1));
    result.isNameless ||= isOrder && isCued && tokens.every((one) => !one.isNoun && (isGrammar(one) || isId(one)));
    this.remarks.push(clause);
    if (hasNoun(tokens) && !isOrder) this.turnTo(tokens);
  }

  /** Beside a plain order, what only might be one is taken for its reason. What is said twice is done once. */
  private dropWeakAndRepeated(): void {
    const { result } = this;
    const { steps } = result;
    const hasStrong = steps.some((step) => bestOf(step)?.isWeak === false);
    const weak = steps.filter((step) => hasStrong && bestOf(step)?.isWeak);
    this.remarks.push(...weak.map(({ clause }) => clause));
    result.isPartial ||= weak.some(({ clause }) => clause.mood === "order" && isJoinedBy(clause, "and"));
    const isKept = (step: Step, before?: Step) =>
      !weak.includes(step) && (!before || weak.includes(before) || !repeats(step, before));
    result.steps = steps.filter((step, at) => isKept(step, steps[at - 1]));
  }

  /** In "start the pump if the tank is full", the order comes first. */
  private endSentence(sentence: number | undefined): void {
    const { guard, result } = this;
    [this.guard, this.isElse] = [undefined, false];
    if (!guard || result.steps.some((step) => step.guard === guard && !step.isElse)) return;
    const before = result.steps.filter(
      (step) => step.clause.sentence === sentence && !step.guard && step.kind !== "read",
    );
    for (const step of before) step.guard = guard;
    const [first, second] = before;
    if (!first) result.hindrance = "condition";
    // The condition may be for the last of them alone.
    else if (second) result.unaccounted.push(...first.clause.tokens);
  }
}

/** It has a duration that is no value: "stop the fan in ten minutes". */
function isDelayed(tokens: readonly Token[], best: Option | undefined): boolean {
  // "Run the pump for two hours" gives no value to the pump's timer.
  const switches = tokens.some((token) => !token.inName && is(token, "on", "off", "open", "close"));
  if (switches && is(durationIn(tokens)?.lead, "for")) return true;
  const duration = durationIn(best?.fit.rest ?? tokens)?.tokens;
  if (!duration || (best && !best.unaccounted.some((token) => duration.includes(token)))) return false;
  return isImperative(tokens) || remarks.hasCueBeside(duration, tokens);
}

function repeats(step: Step, before: Step): boolean {
  const [own, other] = [bestOf(step), bestOf(before)];
  if (!own || !other || own.by !== undefined) return false;
  return own.point === other.point && own.to === other.to && step.isElse === before.isElse;
}
