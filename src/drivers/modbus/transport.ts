import { Failure } from "../../base/errors.ts";
import type { WireListener } from "../../links/wire.ts";

/** One unit on a bus, and how it needs to be spoken to. */
export interface Target {
  unit: number;
  timeoutMs: number;
  /** A pause after each of its replies. */
  delayMs?: number;
  connectDelayMs?: number;
  ignoresTransactionId?: boolean;
  ignoresUnitId?: boolean;
  /** It is asked only whether it is there. The next request is for another unit, so a miss needs no silence. */
  isProbe?: boolean;
  /** `single` is functions 5 and 6 only, and `multiple` 15 and 16 only. */
  writeFunction?: "auto" | "single" | "multiple";
}

/** Carries requests and replies, each a unit id and a PDU. A reply has at least three bytes. */
export interface Transport extends WireListener {
  /** Gives the reply to this request, or throws. It never gives another request's. */
  exchange(request: Buffer, target: Target): Promise<Buffer>;
}

/** The device answered, and said no. Codes: Modbus Application Protocol 1.1b3, section 7. */
export class ModbusException extends Failure {
  constructor(
    readonly exception: number,
    message: string,
  ) {
    super("device_error", message);
  }

  get isBusy(): boolean {
    return this.exception === 6;
  }

  get isAboutAddress(): boolean {
    return this.exception === 2 || this.exception === 3;
  }

  /** A gateway sent it, for a unit that said nothing. */
  get isFromGateway(): boolean {
    return this.exception === 10 || this.exception === 11;
  }

  get mayStillAct(): boolean {
    return this.exception === 5 || this.exception === 11;
  }
}
