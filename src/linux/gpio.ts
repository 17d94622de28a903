// The GPIO character device, version 2 of <linux/gpio.h> (Linux 5.10). The layouts are the same on x64 and arm64.
// Levels here are electrical: true is high.

import { closeSync, existsSync, openSync, readdirSync, realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf, systemCode } from "../base/errors.ts";
import { type Phrase, PhrasedError } from "../base/messages/phrase.ts";
import { Descriptor } from "./descriptor.ts";
import { ioctl } from "./libc.ts";
import { groupName } from "./users.ts";

const FIONBIO = 0x5421;
const GET_CHIP_INFO = 0x8044b401;
const GET_LINE_INFO = 0xc100b405;
const GET_LINE = 0xc250b407;
const SET_CONFIG = 0xc110b40d;
const GET_VALUES = 0xc010b40e;

// Each struct's size, and the offsets of its fields, in bytes.
const NAME_BYTES = 32;
const CHIP_INFO = { size: 68, name: 0, label: 32, lines: 64 };
const LINE_INFO = { size: 256, name: 0, consumer: 32, offset: 64, flags: 72 };
const CONFIG = { size: 272, flags: 0, attributes: 8, firstId: 32, firstValue: 40, firstMask: 48 };
const REQUEST = { size: 592, offsets: 0, consumer: 256, lines: 560, eventBuffer: 564, fd: 588 };
const EVENT = { size: 48, id: 8 };

const FLAG = { used: 0x1, input: 0x4, output: 0x8, bothEdges: 0x30 };
const PULL_FLAG = { up: 0x100, down: 0x200, none: 0x400 };
const ATTRIBUTE = { outputValues: 2, debounce: 3 };
const RISING_EDGE = 1;
/** When this many wait, the kernel drops the oldest. */
const EVENTS_KEPT = 128;

export type Pull = keyof typeof PULL_FLAG;

export interface ChipInfo {
  path: string;
  name: string;
  label: string;
  lines: number;
}

export interface LineInfo {
  name: string;
  /** Who holds the line, if anyone does. Empty if the kernel doesn't say. */
  consumer: string | undefined;
  isOutput: boolean;
}

export interface InputSettings {
  /** Left as it is if undefined. The kernel ignores it on a chip that has no such resistors. */
  pull?: Pull;
  edges?: boolean;
  debounceMs?: number;
}

/** A line that this process holds. Its calls throw system errors: `ENODEV` once the chip has gone. */
export interface HeldLine {
  level(): boolean;
  makeInput(settings: InputSettings): void;
  /** Sets the level and the direction in one call. */
  drive(high: boolean): void;
  /** The level after each of the next edges. Undefined once it is released, or the chip has gone. */
  edges(): Promise<boolean[] | undefined>;
  /** Never rejects. Whether an output keeps its level is up to the chip's driver. */
  release(): Promise<void>;
}

export interface Gpio {
  chipPaths(): string[];
  /** The path behind a name such as gpiochip0, or behind a link, if there is one. */
  resolvePath(nameOrPath: string): string | undefined;
  chipInfo(path: string): ChipInfo;
  /** By offset. An idle line's direction is the one that the kernel last saw; taking the line makes it look again. */
  lineInfos(path: string): LineInfo[];
  /** Takes a line as it is, with no change of direction, level or pull. Throws `EBUSY` if it is held. */
  take(path: string, offset: number, consumer: string): HeldLine;
}

export const kernelGpio: Gpio = { chipPaths, resolvePath, chipInfo, lineInfos, take };

/** Takes no line. Throws a failure that names the mend if a chip can't be opened. */
export function listChips(): ChipInfo[] {
  return chipPaths().map(chipInfo);
}

/** Links are left out: Raspberry Pi OS keeps gpiochip4 as a link to gpiochip0. */
function chipPaths(): string[] {
  return readdirSync("/dev", { withFileTypes: true })
    .filter((entry) => /^gpiochip\d+$/.test(entry.name) && !entry.isSymbolicLink())
    .map((entry) => `/dev/${entry.name}`)
    .sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
}

function resolvePath(nameOrPath: string): string | undefined {
  const path = resolve("/dev", nameOrPath);
  return existsSync(path) ? realpathSync(path) : undefined;
}

function chipInfo(path: string): ChipInfo {
  return withChip(path, (fd) => ({ path, ...askChip(fd) }));
}

function askChip(fd: number): Omit<ChipInfo, "path"> {
  const info = Buffer.alloc(CHIP_INFO.size);
  ioctl(fd, GET_CHIP_INFO, info);
  const lines = info.readUInt32LE(CHIP_INFO.lines);
  return { name: nameAt(info, CHIP_INFO.name), label: nameAt(info, CHIP_INFO.label), lines };
}

function lineInfos(path: string): LineInfo[] {
  return withChip(path, (fd) => Array.from({ length: askChip(fd).lines }, (_, offset) => askLine(fd, offset)));
}

function askLine(fd: number, offset: number): LineInfo {
  const info = Buffer.alloc(LINE_INFO.size);
  info.writeUInt32LE(offset, LINE_INFO.offset);
  ioctl(fd, GET_LINE_INFO, info);
  const flags = info.readUInt32LE(LINE_INFO.flags);
  const consumer = flags & FLAG.used ? nameAt(info, LINE_INFO.consumer) : undefined;
  return { name: nameAt(info, LINE_INFO.name), consumer, isOutput: (flags & FLAG.output) !== 0 };
}

function take(path: string, offset: number, consumer: string): HeldLine {
  const request = Buffer.alloc(REQUEST.size);
  request.writeUInt32LE(offset, REQUEST.offsets);
  request.write(consumer, REQUEST.consumer, NAME_BYTES - 1);
  request.writeUInt32LE(1, REQUEST.lines);
  request.writeUInt32LE(EVENTS_KEPT, REQUEST.eventBuffer);
  withChip(path, (fd) => ioctl(fd, GET_LINE, request));
  const fd = request.readInt32LE(REQUEST.fd);
  ioctl(fd, FIONBIO, Uint32Array.of(1));
  return new KernelLine(new Descriptor(fd));
}

class KernelLine implements HeldLine {
  /** `struct gpio_v2_line_values` as words, with the mask of the one line. */
  private readonly values = Uint32Array.of(0, 0, 1, 0);
  private partialEvent = Buffer.alloc(0);

  constructor(private readonly descriptor: Descriptor) {}

  level(): boolean {
    this.control(GET_VALUES, this.values);
    return this.values[0] === 1;
  }

  makeInput({ pull, edges, debounceMs = 0 }: InputSettings): void {
    const flags = FLAG.input | (pull ? PULL_FLAG[pull] : 0) | (edges ? FLAG.bothEdges : 0);
    this.configure(
      flags,
      debounceMs > 0 ? { id: ATTRIBUTE.debounce, value: Math.round(debounceMs * 1000) } : undefined,
    );
  }

  /** Not SET_VALUES, which hides an expander's bus error, and trusts a direction that may be out of date. */
  drive(high: boolean): void {
    this.configure(FLAG.output, { id: ATTRIBUTE.outputValues, value: Number(high) });
  }

  async edges(): Promise<boolean[] | undefined> {
    const chunk = await this.descriptor.read().catch(() => undefined);
    if (!chunk) return undefined;
    const bytes = Buffer.concat([this.partialEvent, chunk]);
    const length = Math.floor(bytes.length / EVENT.size);
    this.partialEvent = bytes.subarray(length * EVENT.size);
    return Array.from({ length }, (_, index) => bytes.readUInt32LE(index * EVENT.size + EVENT.id) === RISING_EDGE);
  }

  release(): Promise<void> {
    return this.descriptor.close();
  }

  private configure(flags: number, attribute: { id: number; value: number } | undefined): void {
    const config = Buffer.alloc(CONFIG.size);
    config.writeUInt32LE(flags, CONFIG.flags);
    if (attribute) {
      config.writeUInt32LE(1, CONFIG.attributes);
      config.writeUInt32LE(attribute.id, CONFIG.firstId);
      config.writeUInt32LE(attribute.value, CONFIG.firstValue);
      config.writeUInt32LE(1, CONFIG.firstMask);
    }
    this.control(SET_CONFIG, config);
  }

  private control(request: number, argument: NodeJS.TypedArray): void {
    // A closed descriptor's number may be another line's by now.
    if (!this.descriptor.isOpen) throw new PhrasedError((say) => say.lineReleased);
    ioctl(this.descriptor.fd, request, argument);
  }
}

/** A chip or a line can't be found, opened or taken. Its message is a whole sentence, with what to do. */
export class ChipError extends PhrasedError {}

function nameAt(struct: Buffer, at: number): string {
  return struct.toString("utf8", at, at + NAME_BYTES).replace(/\0.*/s, "");
}

function withChip<T>(path: string, use: (fd: number) => T): T {
  const fd = openChip(path);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

const UDEV_RULE = 'SUBSYSTEM=="gpio", KERNEL=="gpiochip*", GROUP="gpio", MODE="0660"';

function openChip(path: string): number {
  try {
    return openSync(path, "r+");
  } catch (error) {
    const cause = whyClosed(path, error);
    throw new ChipError((say) => say.cantOpen(path, cause(say)));
  }
}

function whyClosed(path: string, error: unknown): Phrase {
  const code = systemCode(error);
  if (code === "EPERM") return (say) => say.chipNotPermitted;
  if (code !== "EACCES") return () => messageOf(error);
  const { gid, mode } = statSync(path);
  if (gid === 0 || (mode & 0o060) !== 0o060) return (say) => say.chipDenied("gpio", UDEV_RULE);
  const group = groupName(gid) ?? String(gid);
  return (say) => say.chipDenied(group);
}
