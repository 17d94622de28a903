import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { Failure, messageOf, systemCode } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { ADDRESSINGS } from "../commissioning/import/addresses.ts";
import { DIRECTIONS } from "../commissioning/import/factors.ts";
import { importRegisterList, pointsYaml } from "../commissioning/import/register-list.ts";
import { ORDERS } from "../drivers/modbus/codec.ts";
import { TABLES } from "../drivers/modbus/layout.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

const MAX_FILE_BYTES = 2 * 1024 * 1024;

export async function importList(invocation: Invocation): Promise<Outcome> {
  const { operands, flags, err, json } = invocation;
  const answers = {
    addressing: choice("addressing", flags.addressing, ADDRESSINGS),
    table: choice("table", flags.table, TABLES),
    order: choice("order", flags.order, ORDERS),
    scaling: choice("scaling", flags.scaling, DIRECTIONS),
  };
  const result = importRegisterList(await readList(operands[0] ?? ""), answers);
  const { points, skipped, notes } = result;
  const count = Object.keys(points).length;
  const reasons = skipped.map(({ line, reason }) => `Line ${line} is skipped. ${reason}`);
  if (count === 0) throw new Failure("usage", ["No row could be imported.", ...reasons].join("\n"));
  if (json) return { result };
  tell(invocation, pointsYaml(points));
  // At a terminal the two streams would race.
  await invocation.out.flushed();
  const summary = `Points: ${count}, all read-only. Rows skipped: ${skipped.length}.`;
  err.write(`${printable([...reasons, ...notes, summary].join("\n"))}\n`);
  return { result };
}

function choice<Word extends string>(
  flag: string,
  given: string | undefined,
  words: readonly Word[],
): Word | undefined {
  if (given === undefined) return undefined;
  const word = words.find((each) => each.toLowerCase() === given.toLowerCase());
  if (word === undefined) throw new Failure("usage", `--${flag} must be one of ${words.join(", ")}.`);
  return word;
}

/** Reads one byte past the bound and no more, since a pipe has no size to ask for. */
async function readList(file: string): Promise<Uint8Array> {
  const bytes = await buffer(createReadStream(file, { end: MAX_FILE_BYTES })).catch((error: unknown) => {
    if (systemCode(error) === "ENOENT") throw new Failure("not_found", `There is no file ${file}.`);
    throw new Failure("usage", `Can't read ${file}: ${messageOf(error)}.`);
  });
  if (bytes.length > MAX_FILE_BYTES)
    throw new Failure("too_large", `${file} is larger than 2 MiB. Split it, or keep the rows you need.`);
  return bytes;
}
