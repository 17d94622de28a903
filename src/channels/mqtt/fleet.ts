import * as z from "zod";
import { type Envelope, ERROR_STATUS, type ErrorCode, Failure, failed, messageOf } from "../../base/errors.ts";
import type { Call } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { clip, jsonOf, nearest, parseJson } from "../../base/text.ts";
import { Deadline, unlessAborted } from "../../base/waiting.ts";
import type { Connection, Message } from "../../links/mqtt/connection.ts";
import { MAX_PAYLOAD_BYTES } from "../../links/mqtt/stream.ts";
import type { Saved } from "../../store/saved.ts";
import type { Peer } from "./request.ts";

export const MAX_ANNOUNCED_POINTS = 200;
const MAX_BOXES = 256;
const MAX_WAITING = 1024;
const KNOWN_KEY = "fleet:peers";

const name = z.string().max(200);
const announcement = z.object({
  site: name.nullable(),
  version: name,
  config: name.default(""),
  role: name,
  point_count: z.number(),
  points: z.array(z.object({ name })).max(MAX_ANNOUNCED_POINTS),
});

const code = z.string().transform((given) => (Object.hasOwn(ERROR_STATUS, given) ? (given as ErrorCode) : "internal"));
const reply = z.union([
  z.object({ ok: z.literal(true), result: z.unknown() }),
  z.object({ ok: z.literal(false), error: z.object({ code, message: z.string() }) }),
]);

export interface Box extends Omit<z.output<typeof announcement>, "points"> {
  name: string;
  online: boolean;
  /** The names of its first points, with commas between. */
  points: string;
}

interface Waiting {
  box: string;
  resolve(envelope: Envelope): void;
  abandon(cause: string): void;
}

/** The other boxes whose topics have the same parent. What they say is data, and is checked like any input. */
export class Fleet {
  readonly name: string;
  readonly filters: { filter: string }[];
  private readonly parent: string;
  private readonly announced = new Map<string, Omit<Box, "online">>();
  private readonly online = new Set<string>();
  private readonly waiting = new Map<string, Waiting>();
  private listening: Promise<void> | undefined;

  constructor(
    topic: string,
    private readonly connection: () => Connection,
    private readonly saved: Pick<Saved, "get" | "set">,
    private readonly services: Services,
  ) {
    this.parent = topic.slice(0, topic.lastIndexOf("/") + 1);
    this.name = topic.slice(this.parent.length);
    this.filters = ["announce", "status"].map((leaf) => ({ filter: `${this.parent}+/${leaf}` }));
    // After a restart with no broker, `all` must still mean all, and a request for one of them must not be taken for ours.
    const known = saved.get(KNOWN_KEY, z.object({ parent: z.literal(this.parent), names: z.array(name) }));
    for (const box of known?.names ?? [])
      if (box !== this.name)
        this.announced.set(box, {
          name: box,
          site: null,
          version: "",
          config: "",
          role: "",
          point_count: 0,
          points: "",
        });
  }

  peers(): Box[] {
    const boxes = [...this.announced.values()].map((box) => ({ ...box, online: this.online.has(box.name) }));
    return boxes.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  }

  /** Throws unless it is one. */
  peer(box: string): Box {
    const found = this.announced.get(box);
    if (found) return { ...found, online: this.online.has(box) };
    throw new Failure("not_found", this.services.say.noBox(clip(box, 80), nearest(box, this.announced.keys())));
  }

  hear({ topic, payload }: Message): void {
    const [box = "", leaf] = topic.startsWith(this.parent) ? topic.slice(this.parent.length).split("/") : [];
    if (box === this.name || box.length > 200) return;
    if (leaf === "reply") this.takeReply(box, payload);
    else if (leaf === "status") this.takeStatus(box, String(payload.subarray(0, 16)) === "online");
    else if (leaf === "announce") {
      const { data } = announcement.safeParse(parseJson(String(payload)));
      this.announced.delete(box);
      if (data && this.announced.size < MAX_BOXES)
        this.announced.set(box, {
          ...data,
          name: box,
          points: clip(data.points.map((point) => point.name).join(", "), 2000),
        });
      this.saved.set(KNOWN_KEY, { parent: this.parent, names: [...this.announced.keys()].sort() });
    }
  }

  /** Why it can't know who is there, if it can't. */
  get problem(): string | undefined {
    const { isConnected, problem } = this.connection();
    return isConnected
      ? undefined
      : (problem ?? this.services.say.peerUnavailable("the broker", "it hasn't answered yet"));
  }

  lost(): void {
    this.listening = undefined;
    this.online.clear();
    for (const { abandon } of this.waiting.values()) abandon(this.services.say.peerCauses.brokerLost);
  }

  /** Sends a command once, and gives its reply. Never throws. The peer gives the caller no more than the role it has here. */
  async send(
    box: string,
    command: string,
    given: object,
    { caller, signal }: Call,
    wait: { limitMs: number; hasEffect: boolean },
  ): Promise<Envelope> {
    const { clock, say } = this.services;
    const id = crypto.randomUUID();
    const peer: Peer = { role: caller.role, via: caller.via, rollout: caller.rollout };
    const payload = jsonOf({ ...given, id, who: clip(`${caller.who}@${this.name}`, 200), peer });
    const { promise, resolve, reject } = Promise.withResolvers<Envelope>();
    let wasSent = false;
    using deadline = new Deadline(clock, wait.limitMs, () => new Error(say.peerSilent(wait.limitMs / 1000)), signal);
    const exchange = async () => {
      this.listening ??= this.connection().subscribe(`${this.parent}+/reply/+`);
      await this.listening.catch((error) => {
        this.listening = undefined;
        if (command !== "estop") throw error;
      });
      const beforeSend = () => {
        deadline.signal.throwIfAborted();
        wasSent = true;
      };
      await this.connection().publish(`${this.parent}${box}/cmd/${command}`, payload, { qos: 1, beforeSend });
    };
    try {
      // A stop is worth a try whatever the broker believes.
      if (command !== "estop" && !this.peer(box).online) throw new Error(say.peerCauses.offline);
      if (command !== "estop" && this.waiting.size >= MAX_WAITING) throw new Error(say.peerCauses.crowded);
      this.waiting.set(id, { box, resolve, abandon: (cause) => reject(new Error(cause)) });
      exchange().catch(reject);
      return await unlessAborted(promise, deadline.signal);
    } catch (error) {
      const cause = messageOf(error).replace(/\.$/, "");
      return failed(
        wasSent && wait.hasEffect
          ? new Failure("unknown", say.peerUnknown(box, cause))
          : new Failure("peer_unavailable", say.peerUnavailable(box, cause)),
      );
    } finally {
      this.waiting.delete(id);
    }
  }

  private takeStatus(box: string, isOnline: boolean): void {
    if (isOnline && this.online.size < MAX_BOXES) this.online.add(box);
    if (isOnline) return;
    this.online.delete(box);
    for (const waiting of this.waiting.values())
      if (waiting.box === box) waiting.abandon(this.services.say.peerCauses.wentOffline);
  }

  private takeReply(box: string, payload: Buffer): void {
    if (this.waiting.size === 0) return;
    // The id comes first, so that it is found in a reply that was cut, and others' replies needn't be parsed.
    const [, id = ""] = /^\{"id":"([\w-]{36})"/.exec(payload.toString("latin1", 0, 64)) ?? [];
    const waiting = this.waiting.get(id);
    if (waiting?.box !== box) return;
    const { data } = reply.safeParse(parseJson(String(payload)));
    const { tooLong, unreadable } = this.services.say.peerCauses;
    if (data) waiting.resolve(data);
    else waiting.abandon(payload.length > MAX_PAYLOAD_BYTES ? tooLong : unreadable);
  }
}
