import * as z from "zod";
import { Failure } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { clip } from "../../base/text.ts";
import { Line } from "../../links/line.ts";
import type { Dial, SerialEndpoint } from "../../links/wire.ts";
import { encodeFrame, type Fields, type Frame, FrameReader, MAX_REQUEST_BYTES } from "./frames.ts";

/** A board that has `hello` answers it at once, so a minimal sketch isn't waited for long. */
const FIRST_HELLO_MS = 300;

const name = z.coerce.string().transform((text) => clip(text, 64));
const helloReply = z.object({
  capabilities: z.array(z.string()).max(64),
  firmware: name.optional(),
  version: name.optional(),
  chip: name.optional(),
  chip_id: name.optional(),
});

/** What a board says of itself. A minimal sketch says nothing, and has no capabilities. */
export type Greeting = z.output<typeof helloReply>;

export interface BoardListener {
  event(fields: Fields): void;
  beat?(reply: Fields): void;
  lost(cause: string): void;
}

/** JSON over serial: one request at a time, each matched with its own reply. */
export class Board {
  readonly line: Line;
  /** Undefined until `greet`, and again once the board may have been swapped or reflashed. */
  greeting: Greeting | undefined;
  private reader = new FrameReader();
  private lastId = 0;
  private awaited: { request: Fields; checked: boolean; take(reply: Fields): void } | undefined;

  constructor(
    private readonly endpoint: SerialEndpoint,
    private readonly listener: BoardListener,
    private readonly services: Services,
    dial?: Dial,
  ) {
    const data = (bytes: Buffer) => {
      for (const frame of this.reader.push(bytes)) this.hear(frame);
    };
    const lost = (cause: string) => {
      this.greeting = undefined;
      this.reader = new FrameReader();
      listener.lost(cause);
    };
    this.line = new Line(endpoint, { data, lost }, services, dial);
  }

  can(capability: string): boolean {
    return this.greeting?.capabilities.includes(capability) ?? false;
  }

  /**
   * Finds out what the board is. Silence may be a minimal sketch or a board that is still booting,
   * so it counts as minimal only if it answers for `probePin` and then still ignores `hello`.
   */
  async greet(timeoutMs: number, probePin: number | undefined): Promise<Greeting> {
    this.greeting = undefined;
    let reply = await this.hello(Math.min(timeoutMs, FIRST_HELLO_MS));
    if (!reply && probePin !== undefined && !(await this.exchange({ op: "gpio_get", pin: probePin }, timeoutMs))) {
      throw this.silence(timeoutMs);
    }
    reply ??= await this.hello(timeoutMs);
    if (!reply && probePin === undefined) throw this.silence(timeoutMs);
    // A first `hello` can carry no checksum, and one wrong letter in its reply could hide the heartbeat.
    const again = reply && (await this.hello(timeoutMs));
    if (!Bun.deepEquals(helloReply.safeParse(reply).data, helloReply.safeParse(again).data)) {
      throw new Failure("device_unavailable", this.services.say.boardGarbled(this.endpoint.path));
    }
    this.greeting = helloReply.safeParse(reply).data ?? { capabilities: [] };
    return this.greeting;
  }

  /** Goes out at once, even while a request waits for its reply. Its own reply goes to `listener.beat`. */
  beat(timeoutMs: number): void {
    this.line.send(encodeFrame({ op: "heartbeat", timeout_ms: timeoutMs }, this.can("crc")));
  }

  /** `take` sees a good reply at once, before any event that followed it on the wire. */
  async request(fields: Fields, timeoutMs: number, take?: (reply: Fields) => void): Promise<Fields> {
    const reply = await this.exchange(fields, timeoutMs, take);
    if (!reply) {
      // Without ids, only time tells a late reply from the next one.
      if (!this.can("crc")) this.line.keepQuiet(timeoutMs);
      throw this.silence(timeoutMs);
    }
    if (reply.result !== "ok") throw this.refusal(fields, reply.error);
    return reply;
  }

  private hello(timeoutMs: number): Promise<Fields | undefined> {
    return this.exchange({ op: "hello" }, timeoutMs);
  }

  private async exchange(fields: Fields, timeoutMs: number, take?: (reply: Fields) => void) {
    const checked = this.can("crc");
    this.lastId = (this.lastId % 0x7fff) + 1;
    const request = checked ? { id: this.lastId, ...fields } : fields;
    const bytes = encodeFrame(request, checked);
    if (bytes.length > MAX_REQUEST_BYTES) {
      throw new Failure("too_large", this.services.say.boardRequestTooLong(bytes.length, MAX_REQUEST_BYTES));
    }
    const { promise, resolve } = Promise.withResolvers<Fields>();
    const deliver = (reply: Fields) => {
      this.awaited = undefined;
      resolve(reply);
      if (reply.result === "ok") take?.(reply);
    };
    this.awaited = { request, checked, take: deliver };
    return await this.line.exchange(bytes, timeoutMs, promise).finally(() => {
      this.awaited = undefined;
    });
  }

  private hear({ fields, checked }: Frame): void {
    if (typeof fields.event === "string" && fields.result === undefined) {
      if (checked || !this.can("crc")) this.listener.event(fields);
      return;
    }
    const { awaited } = this;
    const isBeat = fields.op === "heartbeat" && fields.id === undefined && (checked || !this.can("crc"));
    if (isBeat && awaited?.request.op !== "heartbeat") this.listener.beat?.(fields);
    if (!awaited || fields.result === undefined || (awaited.checked && !checked)) return;
    if (["id", "op", "pin"].every((key) => !(key in awaited.request) || fields[key] === awaited.request[key])) {
      awaited.take(fields);
    }
  }

  private silence(timeoutMs: number): Failure {
    const { path, baudRate } = this.endpoint;
    return new Failure("device_unavailable", this.services.say.boardSilent(path, timeoutMs, baudRate));
  }

  /** The board answered, and said no. So nothing changed. */
  private refusal({ op, pin }: Fields, error: unknown): Failure {
    const code = clip(String(error ?? "an error"), 60);
    return new Failure(
      "device_error",
      this.services.say.boardRefused(String(op), pin === undefined ? pin : String(pin), code),
    );
  }
}
