import type { Plant } from "../../plant/plant.ts";
import { Reply } from "../../plant/slot.ts";
import { report } from "../driver.ts";
import type { ModbusPoint } from "./point-config.ts";

/** Turns the replies to one request into samples. Most registers are as they were, and only the others are decoded. */
export class BlockDecoder {
  private readonly reply = new Reply();
  private readonly members: readonly { name: string; codec: ModbusPoint["codec"]; start: number }[];
  private last: readonly number[] = [];
  /** Where each member's registers begin and end in a reply. They lie apart from the members, which stay out of the cache. */
  private readonly starts: Int32Array;
  private readonly ends: Int32Array;

  /** Replies begin at the address `first`. */
  constructor(
    members: readonly ModbusPoint[],
    first: number,
    private readonly plant: Plant,
  ) {
    this.members = members.map(({ point, codec, own }) => ({ name: point.name, codec, start: own.address - first }));
    this.starts = Int32Array.from(members, ({ address }) => address - first);
    this.ends = Int32Array.from(members, ({ address, count }) => address + count - first);
  }

  report(registers: readonly number[]): void {
    const { members, plant, last } = this;
    this.last = registers;
    plant.reportReply(this.reply, (onlyChanges) => {
      for (let at = 0; at < members.length; at++) {
        const member = onlyChanges && this.isSame(at, registers, last) ? undefined : members[at];
        if (member) report(plant, member, member.codec.decode(registers, member.start));
      }
    });
  }

  private isSame(member: number, registers: readonly number[], last: readonly number[]): boolean {
    const end = this.ends[member] ?? 0;
    for (let at = this.starts[member] ?? 0; at < end; at++) if (registers[at] !== last[at]) return false;
    return true;
  }
}
