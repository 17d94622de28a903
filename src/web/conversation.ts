// The chat's turns. They outlast a look at another view and a reload, and so do the runs behind them.
import type { Envelope } from "../base/errors.ts";
import type { Progress } from "../base/operation.ts";
import type { Results } from "../channels/session.ts";
import { wordsOf } from "./act.tsx";
import { call } from "./api.ts";
import type { Live } from "./live.ts";
import { t } from "./words.ts";

const KEY = "hermes-edge-chat";
const MAX_TURNS = 100;
const MAX_REPLY_CHARS = 20_000;
const POLL_MS = 250;
const YES = /^(?:y|yes|是|j|ja)$/i;
const NO = /^(?:n|no|否|不|nein)$/i;

export interface Turn {
  request: string;
  reply: string;
  /** The one in which the agent was asked. Only there does it know what a yes answers. */
  conversation?: string;
  run?: string;
  approval?: string;
  /** What code didn't follow, with the numbered choices. */
  question?: string;
  isFailed?: boolean;
  isBusy?: boolean;
}

function newName(): string {
  return `web-${crypto.getRandomValues(new Uint32Array(1))[0]?.toString(36)}`;
}

export class Conversation {
  turns: Turn[] = [];
  redraw = () => {};
  private name = newName();
  /** Those that were cancelled before the box had named their run. */
  private readonly cancelled = new WeakSet<Turn>();

  constructor(private readonly live: Live) {
    Object.assign(this, JSON.parse(sessionStorage.getItem(KEY) ?? "{}"));
    for (const turn of this.turns.filter(({ isBusy, approval }) => isBusy || approval)) {
      if (turn.run) void this.follow(turn);
      else if (turn.isBusy)
        this.amend(turn, { isBusy: false, isFailed: true, reply: t("The page was left before the answer came.") });
    }
  }

  isWaiting({ approval }: Turn): boolean {
    return this.live.approvals.some((one) => one.approval === approval);
  }

  async say(request: string): Promise<void> {
    const asking = this.turns.findLast((turn) => this.isWaiting(turn));
    const turn: Turn = { request, reply: "", isBusy: true };
    this.turns = [...this.turns, turn].slice(-MAX_TURNS);
    this.amend(turn, {});
    if (/^\/(?:new|quit)$/.test(request)) {
      this.name = newName();
      return this.amend(turn, { isBusy: false, reply: t("A new conversation has begun.") });
    }
    const [isStop, reason] = /^\/estop(?:\s+(?!release\s*$)(.*))?$/.exec(request) ?? [];
    if (isStop) return await this.decided(turn, await call("estop", { reason }));
    if (/^\/estop[ -]+release$/.test(request))
      return this.amend(turn, {
        isBusy: false,
        isFailed: true,
        reply: t("Release the stop with the button on its banner."),
      });
    if (request.startsWith("/")) return await this.slash(turn);
    const isAnswer = YES.test(request) || NO.test(request);
    if (asking && asking.conversation !== this.name && isAnswer) {
      const envelope = await call(YES.test(request) ? "approve" : "deny", { approval: asking.approval });
      if (!asking.run) this.amend(asking, { reply: t("Answered below.") });
      return await this.decided(turn, envelope);
    }
    turn.conversation = this.name;
    const given = { text: request, conversation: this.name, detach: true };
    await this.answered(turn, await call("ask", given, { progress: (event) => this.progress(turn, event) }));
    if (turn.approval) await this.follow(turn);
  }

  /** The run's own last reply then says what it had done. */
  cancel(turn: Turn): void {
    this.cancelled.add(turn);
    if (turn.run) void call("cancel", { run: turn.run });
  }

  /** For a confirmation that no run goes on from. A skill's tool may need another. */
  async decided(
    turn: Turn,
    envelope: Envelope<{ message: string; status?: string; approval?: string }>,
  ): Promise<void> {
    await this.live.refresh();
    const approval = envelope.ok && envelope.result.status === "pending" ? envelope.result.approval : undefined;
    this.amend(turn, { reply: wordsOf(envelope), approval, isFailed: !envelope.ok, isBusy: false });
  }

  private async slash(turn: Turn): Promise<void> {
    const envelope = await call("slash", { line: turn.request });
    await this.live.refresh();
    if (!envelope.ok) return this.amend(turn, { reply: envelope.error.message, isFailed: true, isBusy: false });
    const { text, approval, run, conversation = this.name } = envelope.result;
    this.name = conversation;
    this.amend(turn, { reply: text, approval, run: approval && run, isBusy: false });
    if (turn.run) await this.follow(turn);
  }

  /** Sees a run through its confirmations, wherever those are given. One that is typed has the reply under its own turn. */
  private async follow(turn: Turn): Promise<void> {
    do {
      while (turn.approval && (!this.live.isConnected || this.isWaiting(turn)))
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const later = this.turns.slice(this.turns.indexOf(turn) + 1);
      if (later.some(({ isBusy, run, conversation }) => (run ? run === turn.run : isBusy && conversation)))
        return this.amend(turn, { approval: undefined, reply: t("Answered below.") });
      this.amend(turn, { reply: "", approval: undefined, question: undefined, isBusy: true });
      await this.answered(
        turn,
        await call("runs-wait", { run: turn.run }, { progress: (event) => this.progress(turn, event) }),
      );
    } while (turn.approval);
  }

  private progress(turn: Turn, event: Progress): void {
    if (event.kind !== "trace") turn.reply = event.kind === "text" ? turn.reply + event.text : "";
    else if (!turn.run) {
      this.amend(turn, { run: event.run });
      if (this.cancelled.has(turn)) this.cancel(turn);
    }
    this.redraw();
  }

  private async answered(turn: Turn, envelope: Envelope<Results["ask"]>): Promise<void> {
    await this.live.refresh();
    if (!envelope.ok) return this.amend(turn, { reply: envelope.error.message, isFailed: true, isBusy: false });
    const { reply, run, actions, question } = envelope.result;
    const approval = actions.find(({ status }) => status === "pending")?.approval;
    this.amend(turn, { reply, run, approval, question, isBusy: false });
  }

  private amend(turn: Turn, change: Partial<Turn>): void {
    Object.assign(turn, change);
    const turns = this.turns.map((one) => ({ ...one, reply: one.reply.slice(0, MAX_REPLY_CHARS) }));
    // A page that is being left sees its requests fail, and must not keep that as their answer.
    if (!this.live.isLeaving) sessionStorage.setItem(KEY, JSON.stringify({ name: this.name, turns }));
    this.redraw();
  }
}
