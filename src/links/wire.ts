import { existsSync, realpathSync } from "node:fs";
import * as z from "zod";
import { Failure } from "../base/errors.ts";
import type { Messages } from "../base/messages/en.ts";
import type { Services } from "../base/services.ts";
import type { LineSettings } from "../linux/terminal.ts";

export interface TcpEndpoint {
  kind: "tcp";
  host: string;
  port: number;
}

export interface SerialEndpoint extends Pick<LineSettings, "baudRate" | "parity"> {
  kind: "serial";
  path: string;
  dataBits?: LineSettings["dataBits"];
  stopBits?: LineSettings["stopBits"];
  /** The kernel drives the transceiver's direction. */
  rs485?: boolean;
}

export type Endpoint = TcpEndpoint | SerialEndpoint;

export const baudRate = z.int().min(50).max(12_000_000);

export const portPath = z.string().regex(/^\//, "must be the whole path of a serial port, such as /dev/ttyUSB0");

export function samePort(one: string, other: string): boolean {
  const targetOf = (path: string) => (existsSync(path) ? realpathSync(path) : path);
  return targetOf(one) === targetOf(other);
}

export function endpointName(endpoint: Endpoint): string {
  if (endpoint.kind === "serial") return endpoint.path;
  return `${endpoint.host.includes(":") ? `[${endpoint.host}]` : endpoint.host}:${endpoint.port}`;
}

/** How long one byte takes on the wire. */
export function byteMs(endpoint: Endpoint): number {
  if (endpoint.kind === "tcp") return 0;
  const { dataBits = 8, stopBits = 1, parity, baudRate } = endpoint;
  return (1000 * (1 + dataBits + (parity === "none" ? 0 : 1) + stopBits)) / baudRate;
}

/** An open socket or serial port. */
export interface Wire {
  send(bytes: Uint8Array): void;
  /** Makes sure that nothing which was sent and hasn't left will leave later. A socket can do that only by closing. */
  withdraw(): void;
  /** Withdraws too. May be called again, and never rejects. */
  close(): Promise<void>;
}

export interface WireListener {
  data(bytes: Buffer): void;
  /** The wire has closed, and not by `close`. */
  lost(cause: string): void;
}

export type Dial = (
  endpoint: Endpoint,
  listener: WireListener,
  signal: AbortSignal,
  services: Services,
) => Promise<Wire>;

/** A request left, and its time ran out or the peer hung up. */
export class Unanswered extends Failure {
  constructor(
    message: string,
    readonly hasHungUp = false,
  ) {
    super("device_unavailable", message);
  }
}

export function unreachable(endpoint: Endpoint, cause: string, say: Messages): Failure {
  return new Failure("device_unavailable", say.unreachable(endpointName(endpoint), cause, endpoint.kind === "tcp"));
}
