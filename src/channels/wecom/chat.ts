import * as z from "zod";
import { isStopRequest } from "../../agent/language/stop.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import type { Role } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { clip } from "../../base/text.ts";
import { atMost } from "../../base/waiting.ts";
import type { Saved } from "../../store/saved.ts";
import { waitingIn, YES } from "../console/dialogue.ts";
import { typedCommand } from "../console/syntax.ts";
import { reply } from "../http/replies.ts";
import { bodyOf } from "../http/requests.ts";
import { type CommandName, localSession, printed, resultOf, type Service, type Session } from "../session.ts";
import { WecomClient } from "./client.ts";
import type { WecomConfig } from "./config.ts";
import { fieldsOf, unseal } from "./sealing.ts";

const MAX_BODY_BYTES = 16 * 1024;
/** A callback whose time is further from the box's than this is refused. Within it, its id tells a repeat. */
const WINDOW_S = 300;
const MAX_SEEN = 1000;
const MAX_OPEN_EACH = 4;
const SEEN = "wecom:seen";
const seenIds = z.array(z.tuple([z.string(), z.number()]));
const NO = /^(?:n|no|否|nein)$/i;

/** WeCom may bring the answer just before it acknowledges the question. */
const SENT_WAIT_MS = 250;

interface Question {
  question: string;
  approval: string;
  run?: string;
}

/** Chat through a WeCom application. A callback is answered at once, and the reply is sent when it is ready. */
export class WecomChat {
  problem: string | undefined;
  private readonly closing = new AbortController();
  private readonly client: WecomClient;
  /** By user: what the last reply asked them to confirm. */
  private readonly asked = new Map<string, Question & { isSent: Promise<boolean> }>();
  private readonly open = new Map<string, number>();

  constructor(
    private readonly config: WecomConfig,
    private readonly parts: { service: Service; saved: Saved },
    private readonly services: Services,
  ) {
    this.client = new WecomClient(config, this.closing.signal, services);
  }

  close(graceMs: number): void {
    this.services.clock.after(graceMs, () => this.closing.abort(new Failure("stopping", this.services.say.stopping)));
  }

  async handle(request: Request, { searchParams: query }: URL): Promise<Response> {
    const { say } = this.services;
    // A + that came unescaped has been read as a space.
    if (request.method === "GET")
      return reply(unseal(query.get("echostr")?.replaceAll(" ", "+") ?? "", query, this.config, say), "text/plain");
    const sealed = fieldsOf(await bodyOf(request, say, MAX_BODY_BYTES)).get("Encrypt") ?? "";
    const message = fieldsOf(unseal(sealed, query, this.config, say));
    const sentS = Number(query.get("timestamp"));
    if (!(Math.abs(this.services.clock.now() / 1000 - sentS) <= WINDOW_S)) {
      this.services.log.warn("wecom.too_old", { timestamp: sentS });
      throw new Failure("expired", say.callbackTooOld);
    }
    const [user, text, id] = ["FromUserName", "Content", "MsgId"].map((name) => message.get(name));
    const isText = message.get("MsgType") === "text" && Number(message.get("AgentID")) === this.config.agent_id;
    if (isText && user && text && id && this.isNew(id, sentS))
      this.converse(user, text.trim()).catch((error) => this.noteFailure(error));
    return reply("", "text/plain");
  }

  /** WeCom itself sends a message up to three times, so a repeat is answered like the first, and does nothing. */
  private isNew(id: string, sentS: number): boolean {
    const { saved } = this.parts;
    const nowS = this.services.clock.now() / 1000;
    const seen = (saved.get(SEEN, seenIds) ?? []).filter(([, atS]) => nowS - atS <= 2 * WINDOW_S);
    if (seen.some(([known]) => known === id)) return false;
    saved.set(SEEN, [...seen, [id, sentS]].slice(-MAX_SEEN));
    return true;
  }

  private async converse(user: string, text: string): Promise<void> {
    const { clock, log, say } = this.services;
    const role = await this.roleOf(user);
    if (!role) return log.warn("wecom.stranger", { user: clip(user, 64) });
    const isStop = isStopRequest(text) || /^\/estop(?: (?!release)|$)/.test(text);
    const count = (change: number) => this.open.set(user, (this.open.get(user) ?? 0) + change);
    if ((this.open.get(user) ?? 0) >= MAX_OPEN_EACH && !isStop) return log.warn("wecom.busy", { user });
    count(1);
    try {
      // Its id is on the disk first, so that a restart doesn't make it new again.
      const isKept =
        isStop ||
        (await atMost(
          clock,
          5000,
          this.parts.saved.flush().then(() => true),
        ));
      const session = localSession(this.parts.service, { who: user, channel: "wecom", role });
      const words = isKept
        ? await this.respond(session, user, text).catch(messageOf)
        : say.notRecorded("the disk failed");
      const sending = this.client.send(user, typeof words === "string" ? words : words.question);
      const isSent = sending.then(
        () => true,
        () => false,
      );
      if (typeof words !== "string") this.asked.set(user, { ...words, isSent });
      await sending;
      this.problem = undefined;
    } finally {
      count(-1);
    }
  }

  private async respond(session: Session, user: string, text: string): Promise<string | Question> {
    const asked = this.asked.get(user);
    this.asked.delete(user);
    if (asked && (YES.test(text) || NO.test(text))) {
      const { approval, run, isSent } = asked;
      // Messages cross and get lost, so a bare yes counts only if it can mean nothing else.
      const theirs = (await resultOf(session.call("approvals", {}))).filter(({ who }) => who === user);
      const isSeen = await atMost(this.services.clock, SENT_WAIT_MS, isSent);
      if (!isSeen || theirs.some((one) => one.approval !== approval))
        return [
          this.services.say.nothingChanged,
          ...theirs.map((one) => `/approve ${one.approval}: ${one.change}`),
        ].join("\n");
      const decided = await this.perform(session, YES.test(text) ? "approve" : "deny", { approval }).catch((error) =>
        run ? messageOf(error) : Promise.reject(error),
      );
      return run ? await this.perform(session, "runs-wait", { run }).catch(() => decided) : decided;
    }
    const { name, given } = text.startsWith("/")
      ? typedCommand(text, this.parts.service.definitions)
      : { name: "ask" as const, given: { text, conversation: "wecom" } };
    return await this.perform(session, name, given);
  }

  private async perform(session: Session, name: CommandName, given: object): Promise<string | Question> {
    const result = await resultOf(session.call(name, given, { signal: this.closing.signal }));
    const { approval, run, question: readBack } = waitingIn(result);
    const waiting =
      approval && (await resultOf(session.call("approvals", {}))).find((one) => one.approval === approval);
    const { definitions } = this.parts.service;
    if (!waiting) return await printed(session, definitions, { name, result });
    const question = [readBack, this.services.say.confirm(waiting.change).trim()].filter(Boolean).join("\n");
    return { question, approval: waiting.approval, run };
  }

  /** User ids are the same in any case. */
  private async roleOf(user: string): Promise<Role | undefined> {
    const isThem = (id: string | undefined) => id?.toLowerCase() === user.toLowerCase();
    const listed = Object.entries(this.config.users);
    const [, own] = listed.find(([id]) => isThem(id)) ?? [];
    if (own) return own;
    for (const [id, role] of listed)
      if (id.startsWith("mobile:") && isThem(await this.client.userOf(id.slice("mobile:".length)))) return role;
    return undefined;
  }

  private noteFailure(error: unknown): void {
    const { log, redact } = this.services;
    log.warn("wecom.failed", { error: messageOf(error) });
    this.problem = redact(`wecom: ${messageOf(error)}`);
  }
}
