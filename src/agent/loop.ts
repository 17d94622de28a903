import type { Messages } from "../base/messages/en.ts";
import type { Action } from "../base/operation.ts";
import type { Original, ToolCall } from "../models/provider.ts";
import { callExchange, type Exchange, rejectedExchange } from "./prompt.ts";
import type { Reply } from "./reply/parse.ts";

/** A bad reply goes back to the model once. The second in a row means that the model is out of its depth. */
const MAX_BAD_REPLIES_IN_A_ROW = 2;
const MAX_FAILED_CALLS = 3;
/** A person has said no, or nothing. Trying something else would only be a way around them. */
const PERSON_DECLINED = ["denied", "expired", "changed"];

/** A reply, with its text and its form as the server sent them. */
export type ModelReply = Reply & { raw: string; original?: Original };

/** All that the loop needs from outside, so that a test can script it. */
export interface LoopParts {
  maxSteps: number;
  say: Messages;
  signal: AbortSignal;
  /** Asks the model. An answer that comes back is true as far as code can tell, and a call is well-formed. */
  think(steps: readonly Exchange[], isLast: boolean): Promise<ModelReply>;
  act(call: ToolCall): Promise<Action>;
  hasEffect(tool: string): boolean;
  isLong?(tool: string): boolean;
  /** Its own report is the reply, and nothing is left for the model. */
  isFinal?(action: Action): boolean;
  identity(call: ToolCall): string;
  subject(call: ToolCall): string;
  /** Hands the run to a stronger model, if there is one. */
  escalate(): boolean;
}

/** Think, act, observe: one action a step. Gives the words to put before the gate's report. */
export async function converse(parts: LoopParts): Promise<string> {
  const steps: Exchange[] = [];
  /** Calls that must not run again, whichever model asks: one that failed, and any on a subject already changed. */
  const spent = new Map<string, Action>();
  const spentOn = (call: ToolCall) => spent.get(parts.subject(call)) ?? spent.get(parts.identity(call));
  let badReplies = 0;
  let failedCalls = 0;

  for (let count = 1; count <= parts.maxSteps; count++) {
    parts.signal.throwIfAborted();
    const reply = await parts.think(steps, count === parts.maxSteps && count > 1);
    if (reply.kind === "answer") return reply.text;
    const keep = ([said, observed]: Exchange) =>
      steps.push([Object.assign(said, { original: reply.original }), observed]);

    const earlier = reply.kind === "call" ? spentOn(reply.call) : undefined;
    if (reply.kind === "invalid" || earlier) {
      keep(rejectedExchange(reply.raw, reply.kind === "invalid" ? reply.error : repeated(earlier)));
      if (++badReplies < MAX_BAD_REPLIES_IN_A_ROW) continue;
      if (!parts.escalate()) return earlier?.status === "done" ? "" : parts.say.gaveUp;
      badReplies = 0;
      continue;
    }

    badReplies = 0;
    const action = await parts.act(reply.call);
    parts.signal.throwIfAborted();
    if (PERSON_DECLINED.includes(action.error?.code ?? "") || parts.isFinal?.(action)) return "";
    keep(
      callExchange(
        reply.call,
        action,
        reply.others.length > 0 ? " Only this first call was run." : "",
        parts.isLong?.(action.tool),
      ),
    );
    if (action.error) spent.set(parts.identity(reply.call), action);
    if (parts.hasEffect(action.tool) && action.status !== "refused") spent.set(parts.subject(reply.call), action);
    if (action.error && ++failedCalls >= MAX_FAILED_CALLS) parts.escalate();
  }
  return parts.say.outOfSteps(parts.maxSteps);
}

function repeated(earlier: Action | undefined): string {
  return `Such a call was already made, and is not repeated. Its result was: ${earlier?.message.replace(/\.$/, "")}`;
}
