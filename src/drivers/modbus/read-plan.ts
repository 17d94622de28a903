import { holdsBits, READ_FUNCTIONS, type RegisterRange } from "./layout.ts";

/** One request, and the members that it reads. */
export interface Block<Member extends RegisterRange> extends RegisterRange {
  members: Member[];
  /** The device has answered it, so a failure says nothing about its shape. */
  isProven?: boolean;
  /** How often it has failed, and one of its members alone was answered right after. */
  strikes?: number;
}

export interface ReadLimits {
  maxGap: number;
  /** In registers. A read of bits may carry as many bytes. */
  maxRead: number;
}

/** Merges neighbours into few requests. A member is never cut in two, so its registers are of one moment. */
export function planReads<Member extends RegisterRange>(
  members: readonly Member[],
  { maxGap, maxRead }: ReadLimits,
): Block<Member>[] {
  const blocks: Block<Member>[] = [];
  for (const member of members.toSorted(
    (a, b) => READ_FUNCTIONS[a.table] - READ_FUNCTIONS[b.table] || a.address - b.address,
  )) {
    const { table, address, count } = member;
    const last = blocks.at(-1);
    const limit = holdsBits(table) ? maxRead * 16 : maxRead;
    if (last?.table === table && address - endOf(last) <= maxGap && endOf(member) - last.address <= limit) {
      last.count = Math.max(last.count, endOf(member) - last.address);
      last.members.push(member);
    } else {
      blocks.push({ table, address, count, members: [member] });
    }
  }
  return blocks;
}

/** One request for these members of a block, or none. */
export function partOf<Member extends RegisterRange>(
  { isProven, strikes }: Block<Member>,
  members: readonly Member[],
): Block<Member>[] {
  return planReads(members, { maxGap: Infinity, maxRead: Infinity }).map((part) => ({ ...part, isProven, strikes }));
}

/** Halves a block that the device won't read. Repeated, this isolates the address that is missing. */
export function splitBlock<Member extends RegisterRange>(block: Block<Member>): Block<Member>[] {
  const half = Math.ceil(block.members.length / 2);
  return [block.members.slice(0, half), block.members.slice(half)].flatMap((members) => partOf(block, members));
}

/** Each try of a block that gets no answer costs a timeout, so all its gaps go at once. */
export function splitAtGaps<Member extends RegisterRange>(block: Block<Member>): Block<Member>[] {
  const runs = planReads(block.members, { maxGap: 0, maxRead: Infinity });
  return runs.length > 1 ? runs.flatMap(({ members }) => partOf(block, members)) : splitBlock(block);
}

function endOf(span: RegisterRange): number {
  return span.address + span.count;
}
