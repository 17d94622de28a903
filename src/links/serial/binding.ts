// A binding for @serialport/stream. The package's own is a native addon, which crashes Bun.

import { existsSync, realpathSync } from "node:fs";
import { realpath } from "node:fs/promises";
import type {
  BindingInterface,
  BindingPortInterface,
  OpenOptions,
  PortStatus,
  SetOptions,
  UpdateOptions,
} from "@serialport/bindings-interface";
import { Failure, systemCode } from "../../base/errors.ts";
import { en, type Messages } from "../../base/messages/en.ts";
import { messageIn, PhrasedError } from "../../base/messages/phrase.ts";
import { Descriptor, tryLockDescriptor, unlockDescriptor } from "../../linux/descriptor.ts";
import { openerOf } from "../../linux/process.ts";
import * as terminal from "../../linux/terminal.ts";
import { listPorts } from "./ports.ts";

export type SerialOptions = OpenOptions & Partial<terminal.LineSettings> & { rs485?: boolean };

const DRAIN_CHECK_MS = 2;
/** A UART's frames come apart at about this error in the rate. */
const BAUD_TOLERANCE = 0.03;

export const serialBinding = {
  list: () => listPorts(),
  async open(given: SerialOptions, say: Messages = en): Promise<SerialPort> {
    const options = { ...terminal.PLAIN_LINE, lock: true, rs485: false, ...given };
    let descriptor: Descriptor | undefined;
    try {
      descriptor = await Descriptor.open(options.path);
      // Locked before anything is set, so that a second opener disturbs nothing.
      if (options.lock && !tryLockDescriptor(descriptor.fd))
        throw Object.assign(new Error("locked"), { code: "EBUSY" });
      return new SerialPort(descriptor, options);
    } catch (error) {
      await descriptor?.close();
      throw new Failure("device_unavailable", say.cantOpen(options.path, await whyNotOpen(options.path, error, say)));
    }
  },
} satisfies BindingInterface<SerialPort, SerialOptions>;

async function whyNotOpen(path: string, error: unknown, say: Messages): Promise<string> {
  const code = systemCode(error);
  if (code === "ENOENT") return say.noSuchPort;
  if (code === "EACCES") return say.portDenied;
  if (code === "ENOTTY" || code === "EISDIR") return say.notAPort;
  if (code !== "EBUSY") return messageIn(say, error);
  // A daemon holds its home open, which says what profile it runs.
  const opener = await realpath(path).then(openerOf, () => undefined);
  const home = opener?.files.find((file) => file.startsWith("/") && existsSync(`${file}/config.yaml`));
  if (!opener || !home) return say.portInUse(opener);
  const [, profile] = /\/profiles\/([^/]+)$/.exec(home) ?? [];
  return say.portOwned(profile, home, opener.pid);
}

export class SerialPort implements BindingPortInterface {
  private unread: Uint8Array = new Uint8Array(0);
  private writing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly descriptor: Descriptor,
    readonly openOptions: Required<SerialOptions>,
  ) {
    this.configure(openOptions.baudRate);
    // A pty keeps this mark after its opener has gone, and would then refuse everyone.
    if (openOptions.lock && !realpathSync(openOptions.path).startsWith("/dev/pts/"))
      terminal.refuseOtherOpeners(this.fd);
    if (openOptions.rs485) this.enableRs485();
    terminal.discardQueued(this.fd, "both");
  }

  get isOpen(): boolean {
    return this.descriptor.isOpen;
  }

  /** What hasn't left is dropped. To send it first, `drain`. */
  async close(): Promise<void> {
    this.withdraw();
    if (this.isOpen && this.openOptions.lock) {
      // Bun closes the reader's copy of the descriptor some time later, and until then that would keep the port.
      terminal.admitOtherOpeners(this.fd);
      unlockDescriptor(this.fd);
    }
    await this.descriptor.close();
  }

  async read(buffer: Buffer, offset: number, length: number): Promise<{ buffer: Buffer; bytesRead: number }> {
    while (this.unread.length === 0) {
      const bytes = await this.descriptor.read();
      if (!bytes) throw this.isOpen ? new PhrasedError((say) => say.unplugged) : closed();
      this.unread = bytes;
    }
    const piece = this.unread.subarray(0, length);
    this.unread = this.unread.subarray(length);
    buffer.set(piece, offset);
    return { buffer, bytesRead: piece.length };
  }

  async write(buffer: Buffer): Promise<void> {
    const writing = this.descriptor.write(buffer);
    this.writing = writing.catch(() => {});
    if (!(await writing)) throw closed();
  }

  async update({ baudRate }: UpdateOptions): Promise<void> {
    this.configure(baudRate);
  }

  /** CTS and DSR are inputs, and can't be set. */
  async set({ brk = false, dtr = true, rts = true }: SetOptions): Promise<void> {
    terminal.setModemLines(this.fd, { dtr, rts });
    terminal.setBreak(this.fd, brk);
  }

  async get(): Promise<PortStatus> {
    const { cts, dsr, dcd } = terminal.modemLines(this.fd);
    return { cts, dsr, dcd };
  }

  async getBaudRate(): Promise<{ baudRate: number }> {
    return { baudRate: terminal.baudRateOf(this.fd) };
  }

  async flush(): Promise<void> {
    terminal.discardQueued(this.fd, "both");
    this.unread = new Uint8Array(0);
  }

  async drain(): Promise<void> {
    await this.writing;
    while (terminal.hasUnsent(this.fd)) await Bun.sleep(DRAIN_CHECK_MS);
  }

  /** Drops what the kernel has yet to send. */
  withdraw(): void {
    if (this.isOpen) terminal.discardQueued(this.fd, "output");
  }

  /** The number of a closed descriptor may be another file's by now. */
  private get fd(): number {
    if (!this.isOpen) throw closed();
    return this.descriptor.fd;
  }

  private configure(baudRate: number): void {
    terminal.setLine(this.fd, { ...this.openOptions, baudRate });
    const actual = terminal.baudRateOf(this.fd);
    if (Math.abs(actual - baudRate) > baudRate * BAUD_TOLERANCE) {
      throw new PhrasedError((say) => say.wrongBaud(baudRate, actual));
    }
  }

  private enableRs485(): void {
    try {
      terminal.enableRs485(this.fd);
    } catch {
      throw new PhrasedError((say) => say.noRs485);
    }
  }
}

function closed(): Error {
  return Object.assign(new Error("The port is closed."), { canceled: true });
}
