// Serial lines and ptys: ioctl_tty(2). The numbers are the same on x64 and arm64.
import { Descriptor } from "./descriptor.ts";
import { ioctl, libc } from "./libc.ts";

const TIOCEXCL = 0x540c;
const TIOCNXCL = 0x540d;
const TIOCOUTQ = 0x5411;
const TIOCMGET = 0x5415;
const TIOCMSET = 0x5418;
const TIOCSBRK = 0x5427;
const TIOCCBRK = 0x5428;
const TIOCGRS485 = 0x542e;
const TIOCSRS485 = 0x542f;
const TIOCSERGETLSR = 0x5459;
const TCGETS2 = 0x802c542a;
const TCSETS2 = 0x402c542b;
const TIOCGPTN = 0x80045430;
const TIOCSPTLCK = 0x40045431;

/** `struct termios2` as 32-bit words. */
const TERMIOS = { words: 11, input: 0, control: 2, inputSpeed: 9, outputSpeed: 10 };
const VMIN_BYTE = 23;
const INPUT = { ignoreBreak: 0x1, checkParity: 0x10, xon: 0x400, xany: 0x800, xoff: 0x1000 };
const CONTROL = { twoStopBits: 0x40, read: 0x80, hangUp: 0x400, local: 0x800, anyBaud: 0x1000, rtscts: 0x80000000 };
const PARITY_BITS = { none: 0, even: 0x100, odd: 0x300, space: 0x40000100, mark: 0x40000300 };
/** Older drivers and tools know a rate only by its place in these lists. */
const LOW_BAUDS = [0, 50, 75, 110, 134, 150, 200, 300, 600, 1200, 1800, 2400, 4800, 9600, 19200, 38400];
const HIGH_BAUDS = [0, 57600, 115200, 230400, 460800, 500000, 576000, 921600, 1000000];
const MODEM = { dtr: 0x2, rts: 0x4, cts: 0x20, dcd: 0x40, dsr: 0x100 };
const RS485 = { words: 8, enabled: 0x1, rtsOnSend: 0x2, rtsAfterSend: 0x4 };
const QUEUES = { output: 1, both: 2 };

export type Parity = keyof typeof PARITY_BITS;

export interface LineSettings {
  baudRate: number;
  dataBits: 5 | 6 | 7 | 8;
  stopBits: 1 | 1.5 | 2;
  parity: Parity;
  rtscts: boolean;
  xon: boolean;
  xoff: boolean;
  xany: boolean;
  hupcl: boolean;
}

/** Makes the line raw: no echo, no editing, and every byte as it is. */
export function setLine(fd: number, line: LineSettings): void {
  const flag = (wanted: boolean, bits: number) => (wanted ? bits : 0);
  const termios = new Uint32Array(TERMIOS.words);
  termios[TERMIOS.input] =
    INPUT.ignoreBreak |
    flag(line.parity !== "none", INPUT.checkParity) |
    flag(line.xon, INPUT.xon) |
    flag(line.xoff, INPUT.xoff) |
    flag(line.xany, INPUT.xany);
  termios[TERMIOS.control] =
    CONTROL.read |
    CONTROL.local |
    baudBits(line.baudRate) |
    ((line.dataBits - 5) << 4) |
    PARITY_BITS[line.parity] |
    flag(line.stopBits > 1, CONTROL.twoStopBits) |
    flag(line.rtscts, CONTROL.rtscts) |
    flag(line.hupcl, CONTROL.hangUp);
  termios.fill(line.baudRate, TERMIOS.inputSpeed);
  // With a VMIN of 0, an empty line would read as the end of the file.
  new Uint8Array(termios.buffer)[VMIN_BYTE] = 1;
  ioctl(fd, TCSETS2, termios);
}

function baudBits(baudRate: number): number {
  return LOW_BAUDS.includes(baudRate)
    ? LOW_BAUDS.indexOf(baudRate)
    : CONTROL.anyBaud | Math.max(0, HIGH_BAUDS.indexOf(baudRate));
}

/** The rate that the driver really set. */
export function baudRateOf(fd: number): number {
  const termios = new Uint32Array(TERMIOS.words);
  ioctl(fd, TCGETS2, termios);
  return termios[TERMIOS.outputSpeed] ?? 0;
}

function getWord(fd: number, request: number): number {
  const word = new Uint32Array(1);
  ioctl(fd, request, word);
  return word[0] ?? 0;
}

/** Throws on a pty, which has none. */
export function modemLines(fd: number): Record<keyof typeof MODEM, boolean> {
  const word = getWord(fd, TIOCMGET);
  const isSet = (line: keyof typeof MODEM) => (word & MODEM[line]) !== 0;
  return { dtr: isSet("dtr"), rts: isSet("rts"), cts: isSet("cts"), dcd: isSet("dcd"), dsr: isSet("dsr") };
}

/** Both in one step: RTS without DTR, even for a moment, resets an ESP32. */
export function setModemLines(fd: number, { dtr, rts }: { dtr: boolean; rts: boolean }): void {
  const others = getWord(fd, TIOCMGET) & ~(MODEM.dtr | MODEM.rts);
  ioctl(fd, TIOCMSET, Uint32Array.of(others | (dtr ? MODEM.dtr : 0) | (rts ? MODEM.rts : 0)));
}

export function setBreak(fd: number, on: boolean): void {
  ioctl(fd, on ? TIOCSBRK : TIOCCBRK);
}

/** Has the kernel drive RTS while it sends. A polarity and delays from the device tree are kept. */
export function enableRs485(fd: number): void {
  const settings = new Uint32Array(RS485.words);
  ioctl(fd, TIOCGRS485, settings);
  const flags = settings[0] ?? 0;
  settings[0] = flags | RS485.enabled | (flags & RS485.rtsAfterSend ? 0 : RS485.rtsOnSend);
  ioctl(fd, TIOCSRS485, settings);
}

/** Keeps out programs that take no lock, unless they run as root. */
export function refuseOtherOpeners(fd: number): void {
  ioctl(fd, TIOCEXCL);
}

/** Never throws: the port may be gone. */
export function admitOtherOpeners(fd: number): void {
  libc.ioctl(fd, TIOCNXCL, null);
}

/** Asks, since `tcdrain` would block. Only a UART can tell of its own shift register. */
export function hasUnsent(fd: number): boolean {
  const status = Uint32Array.of(1);
  libc.ioctl(fd, TIOCSERGETLSR, status);
  return getWord(fd, TIOCOUTQ) > 0 || status[0] === 0;
}

export function discardQueued(fd: number, queue: keyof typeof QUEUES): void {
  libc.tcflush(fd, QUEUES[queue]);
}

/** A pty whose `path` serves as a serial port. It outlives those who open and close that path. */
export async function openPty(): Promise<{ master: Descriptor; path: string; close(): Promise<unknown> }> {
  const master = await Descriptor.open("/dev/ptmx");
  ioctl(master.fd, TIOCSPTLCK, Uint32Array.of(0));
  const path = `/dev/pts/${getWord(master.fd, TIOCGPTN)}`;
  const keeper = await Descriptor.open(path);
  setLine(keeper.fd, { ...PLAIN_LINE, baudRate: 115200 });
  return { master, path, close: () => Promise.all([master.close(), keeper.close()]) };
}

/** 8N1 with no flow control. The modem lines stay up on closing, so that a board isn't reset. */
export const PLAIN_LINE: Omit<LineSettings, "baudRate"> = {
  dataBits: 8,
  stopBits: 1,
  parity: "none",
  rtscts: false,
  xon: false,
  xoff: false,
  xany: false,
  hupcl: false,
};
