// Confirmed requests to one device over BACnet/IP (ANSI/ASHRAE 135, clauses 6 and 20, and annex J).
// The library only encodes and decodes. Its own client broadcasts, and takes any sender's reply by the invoke id alone.
import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import * as apdu from "@bacnet-js/client/dist/lib/apdu.js";
import * as bvlc from "@bacnet-js/client/dist/lib/bvlc.js";
import {
  AbortReason,
  BvlcResultPurpose,
  ErrorCode,
  MaxApduLengthAccepted,
  NetworkLayerMessageType,
  NpduControlBit,
  PDU_TYPE_MASK,
  PduConReqBit,
  PduType,
  RejectReason,
  UnconfirmedServiceChoice,
} from "@bacnet-js/client/dist/lib/enum.js";
import * as npdu from "@bacnet-js/client/dist/lib/npdu.js";
import { ErrorService, IAm } from "@bacnet-js/client/dist/lib/services/index.js";
import type { EncodeBuffer } from "@bacnet-js/client/dist/lib/types.js";
import { Failure, messageOf, orNothing, systemCode } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { answerTo, unreachable } from "../client/client.ts";
import type { BacnetSettings } from "./settings.ts";

const BVLC_BYTES = 4;
const MAX_FRAME_BYTES = 1500;
const HOP_COUNT = 255;
/** Why a router turns a message down (6.4.4). */
const MESSAGE_TOO_LONG = 4;

/** The standard's word for a number of one of its enumerations: `unknown-object`. */
export function wordOf(enumeration: Record<number, string | undefined>, code: number): string {
  return enumeration[code]?.toLowerCase().replaceAll("_", "-") ?? `code ${code}`;
}

export class Refusal extends Failure {
  constructor(
    readonly word: string,
    { say }: Services,
  ) {
    super("device_error", say.client.answered(word));
  }
}

interface Pending {
  /** An unconfirmed request has none. */
  invokeId?: number;
  service: number;
  take(body: Buffer): void;
  reject(error: Failure): void;
}

export class Link {
  private socket: Socket | undefined;
  private awaited: Pending | undefined;
  private invokeId = 0;

  constructor(
    private readonly settings: BacnetSettings,
    private readonly services: Services,
  ) {}

  get isOpen(): boolean {
    return this.socket !== undefined;
  }

  /** On a port of its own, so that nothing that was sent to the last one reaches it. Being connected, it hears only the device. */
  async open(): Promise<void> {
    const { hostname, port } = new URL(this.settings.url);
    const socket = createSocket("udp4");
    this.socket = socket;
    socket.on("message", (frame) => this.socket === socket && orNothing(() => this.hear(frame)));
    socket.on("error", (error) => this.socket === socket && this.awaited?.reject(this.failureOf(error)));
    socket.connect(Number(port), hostname);
    await this.answer(once(socket, "connect").catch((error) => Promise.reject(this.failureOf(error))));
  }

  /** Sends it once. No segmented reply is accepted, so the device aborts one that doesn't fit. `read` gives undefined for a reply that isn't this one's. */
  request<Reply>(
    service: number,
    encode: (frame: EncodeBuffer) => void,
    read: (body: Buffer) => Reply | undefined,
  ): Promise<Reply> {
    const invokeId = (this.invokeId + 1) % 256;
    this.invokeId = invokeId;
    const withHeader = (frame: EncodeBuffer) => {
      const { OCTETS_1476 } = MaxApduLengthAccepted;
      apdu.encodeConfirmedServiceRequest(frame, PduType.CONFIRMED_REQUEST, service, 0, OCTETS_1476, invokeId);
      encode(frame);
    };
    return this.exchange({ invokeId, service }, withHeader, read);
  }

  /** Its instance, by a Who-Is to it alone. A device that answers that by broadcast isn't heard. */
  whoIs(): Promise<number> {
    const { WHO_IS, I_AM } = UnconfirmedServiceChoice;
    const encode = (frame: EncodeBuffer) =>
      apdu.encodeUnconfirmedServiceRequest(frame, PduType.UNCONFIRMED_REQUEST, WHO_IS);
    return this.exchange({ service: I_AM }, encode, (body) => IAm.decode(body, 0)?.deviceId);
  }

  close(): void {
    this.socket?.close();
    this.socket = undefined;
    this.awaited?.reject(unreachable(this.settings.url, this.services.say.connectionClosed, this.services));
  }

  private async exchange<Reply>(
    expected: Pick<Pending, "invokeId" | "service">,
    encode: (frame: EncodeBuffer) => void,
    read: (body: Buffer) => Reply | undefined,
  ): Promise<Reply> {
    const { network: net, mac: adr } = this.settings;
    const { promise, resolve, reject } = Promise.withResolvers<Reply>();
    const frame = { buffer: Buffer.alloc(MAX_FRAME_BYTES), offset: BVLC_BYTES };
    const control = expected.invokeId === undefined ? 0 : NpduControlBit.EXPECTING_REPLY;
    npdu.encode(frame, control, net ? { net, adr } : undefined, undefined, HOP_COUNT);
    encode(frame);
    bvlc.encode(frame.buffer, BvlcResultPurpose.ORIGINAL_UNICAST_NPDU, frame.offset);
    const take = (body: Buffer) => {
      const reply = read(body);
      if (reply !== undefined) resolve(reply);
    };
    this.awaited = { ...expected, take, reject };
    if (!this.socket) reject(unreachable(this.settings.url, this.services.say.connectionClosed, this.services));
    this.socket?.send(frame.buffer.subarray(0, frame.offset), (error) => error && reject(this.failureOf(error)));
    return await this.answer(promise);
  }

  private async answer<Reply>(reply: Promise<Reply>): Promise<Reply> {
    const { settings, services } = this;
    try {
      return await answerTo(reply, settings, services, settings.network ? services.say.client.checkRoute : "");
    } catch (error) {
      if (!(error instanceof Refusal)) this.close();
      throw error;
    } finally {
      this.awaited = undefined;
    }
  }

  private failureOf(error: unknown): Failure {
    const { say } = this.services;
    return unreachable(
      this.settings.url,
      say.networkErrors[systemCode(error) ?? ""] ?? messageOf(error),
      this.services,
    );
  }

  /** May throw on a frame that is cut short. */
  private hear(frame: Buffer): void {
    const { awaited, services } = this;
    const { network, mac, url } = this.settings;
    const link = bvlc.decode(frame, 0);
    const header = link && link.func !== BvlcResultPurpose.BVLC_RESULT && npdu.decode(frame, link.len);
    if (!awaited || !link || !header) return;
    const pdu = frame.subarray(link.len + header.len);
    if (header.funct & NpduControlBit.NETWORK_LAYER_MESSAGE) {
      if (header.networkMsgType !== NetworkLayerMessageType.REJECT_MESSAGE_TO_NETWORK) return;
      if (pdu[0] === MESSAGE_TOO_LONG) awaited.reject(new Refusal("message-too-long", services));
      else awaited.reject(unreachable(url, services.say.client.noRoute(network ?? 0), services));
      return;
    }
    const isFromDevice = header.source?.net === network && header.source?.adr?.join() === mac?.join();
    const [first = 0, second, third = 0] = pdu;
    const type = first & PDU_TYPE_MASK;
    if (!isFromDevice) return;
    if (type === PduType.UNCONFIRMED_REQUEST) {
      if (awaited.invokeId === undefined && second === awaited.service) awaited.take(pdu.subarray(2));
      return;
    }
    if (second !== awaited.invokeId) return;
    const refuse = (word: string) => awaited.reject(new Refusal(word, services));
    if (type === PduType.REJECT) refuse(wordOf(RejectReason, third));
    else if (type === PduType.ABORT) refuse(wordOf(AbortReason, third));
    else if (type === PduType.COMPLEX_ACK && first & PduConReqBit.SEGMENTED_MESSAGE) refuse("segmented");
    else if (third !== awaited.service) return;
    else if (type === PduType.ERROR) refuse(wordOf(ErrorCode, ErrorService.decode(pdu, 3).code));
    else if (type === PduType.SIMPLE_ACK || type === PduType.COMPLEX_ACK) awaited.take(pdu.subarray(3));
  }
}
