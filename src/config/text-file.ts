import { readFileSync, statSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { Failure, messageOf, systemCode } from "../base/errors.ts";
import { invalidConfig } from "./problems.ts";

const MAX_FILE_BYTES = 4 * 1024 * 1024;
/** By the byte order mark, which the decoder drops. An encoding is never guessed: a misread name could be another point's. */
const UTF_16: Record<string, Bun.Encoding> = { fffe: "utf-16", feff: "utf-16be" as Bun.Encoding };

/** Reads a file as editors save it: UTF-8 or UTF-16, any line ending. Undefined if it isn't there. */
export function readTextFile(file: string): string | undefined {
  try {
    checkStats(statSync(file));
    return decode(readFileSync(file), file);
  } catch (error) {
    return unlessMissing(error, file);
  }
}

/** The same, for the daemon, which a slow disk must not hold up. */
export async function loadTextFile(file: string): Promise<string | undefined> {
  try {
    checkStats(await stat(file));
    return decode(await readFile(file), file);
  } catch (error) {
    return unlessMissing(error, file);
  }
}

function decode(bytes: Uint8Array, file: string): string {
  const text = new TextDecoder(UTF_16[bytes.subarray(0, 2).toHex()]).decode(bytes).replace(/\r\n?/g, "\n");
  const garbled = text.search(/[\uFFFD\0]/);
  if (garbled < 0) return text;
  const line = text.slice(0, garbled).split("\n").length;
  throw invalidConfig([{ file, line, message: "This line isn't UTF-8 text. Save the file as UTF-8." }]);
}

function checkStats({ size }: { size: number }): void {
  if (size > MAX_FILE_BYTES) throw new Error("it is larger than 4 MiB");
}

function unlessMissing(error: unknown, file: string): undefined {
  if (systemCode(error) === "ENOENT") return undefined;
  if (error instanceof Failure) throw error;
  throw new Failure("invalid_config", `Can't read ${file}: ${messageOf(error)}.`);
}
