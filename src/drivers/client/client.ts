// What a protocol brings to `ClientDevice`: how to connect, read and write. It is asked one thing at a time.
import { Failure } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { answerDeadline, unlessAborted } from "../../base/waiting.ts";
import type { Values } from "../../store/saved.ts";
import type { NoValue } from "../driver.ts";
import type { Member, Raw, Sample } from "./point.ts";

/** A request that the device turns down throws `device_error`. Any other failure is `device_unavailable`. */
export interface Client<Address> {
  /** False until `open`, and again after a request that went unanswered. */
  readonly isOpen: boolean;
  /** How many points a read may have. */
  readonly batchSize: number;
  open(): Promise<void>;
  /** A sample for each, in order. A poll may be answered from a subscription. */
  read(members: readonly Member<Address>[], isPoll: boolean): Promise<(Sample | NoValue)[]>;
  /** Gives what sends it, once. It may ask the device first, and throws if the value doesn't fit. */
  prepareWrite(member: Member<Address>, raw: Raw): Promise<() => Promise<void>>;
  /** Takes our command back, where the device keeps one for each party. */
  relinquish?(member: Member<Address>): Promise<void>;
  close(): void | Promise<void>;
}

/** What a client can tell its device unasked. */
export interface Listener<Address> {
  samples(members: readonly Member<Address>[], samples: readonly (Sample | NoValue)[]): void;
  pollNow(): void;
  /** The connection has broken, or the device has restarted. */
  interrupted(): void;
}

export interface ClientContext<Address> {
  device: string;
  /** The home. */
  folder: string;
  saved: Values | undefined;
  listener: Listener<Address>;
  services: Services;
}

export function unreachable(url: string, cause: string, { say }: Services): Failure {
  return new Failure("device_unavailable", say.client.unreachable(url, cause));
}

/** Gives up after the device's timeout. `advice` is what silence usually means in this protocol. */
export async function answerTo<Reply>(
  request: Promise<Reply>,
  { url, timeout }: { url: string; timeout: number },
  services: Services,
  advice = "",
): Promise<Reply> {
  const silence = () => unreachable(url, services.say.noReply(timeout) + advice, services);
  using deadline = answerDeadline(services.clock, timeout, silence);
  return await unlessAborted(request, deadline.signal);
}
