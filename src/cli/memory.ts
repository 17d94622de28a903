import { basename, resolve } from "node:path";
import { Failure } from "../base/errors.ts";
import { resultOf, type Session } from "../channels/session.ts";
import { readTextFile } from "../config/text-file.ts";
import { chunksOf } from "../memory/chunks.ts";
import { COMMANDS } from "../runtime/commands.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

/** Below what `memory-add` takes at once. */
const PART_CHARS = 30_000;

/** The file is read here, with the user's own rights, and sent in parts that end before a heading or a paragraph. */
export async function addFile(session: Session, invocation: Invocation): Promise<Outcome> {
  const { flags, operands, paint } = invocation;
  const path = resolve(flags.file ?? "");
  if (operands.length > 0) throw new Failure("usage", "Give either a text or --file.");
  if (/\.(?:pdf|docx?|odt|rtf|xlsx?)$/i.test(path))
    throw new Failure("usage", `${path} is neither text nor Markdown. Convert it first, as with pdftotext.`);
  const whole = readTextFile(path);
  if (whole === undefined) throw new Failure("not_found", `There is no ${path}.`);
  let [rest, line, pieces, replaced] = [whole, 1, 0, 0];
  const headings: string[] = [];
  let last: Awaited<ReturnType<typeof send>> | undefined;
  const send = (text: string) =>
    resultOf(session.call("memory-add", { text, file: basename(path), line: pieces === 0 ? 1 : line, headings }));
  while (rest.trim() !== "") {
    const head = rest.slice(0, PART_CHARS);
    const ends =
      head === rest
        ? []
        : [head.lastIndexOf("\n#"), head.lastIndexOf("\n\n"), head.lastIndexOf("\n"), head.lastIndexOf(" ")];
    const text = rest.slice(0, (ends.find((at) => at > PART_CHARS / 2) ?? head.length - 1) + 1);
    if (text.trim() !== "") {
      last = await send(text);
      pieces += last.pieces;
      replaced += last.replaced;
      chunksOf(text, line, headings);
    }
    line += Math.max(text.split("\n").length - 1, Number(line === 1));
    rest = rest.slice(text.length);
  }
  if (!last) throw new Failure("usage", `${path} is empty.`);
  tell(invocation, COMMANDS["memory-add"].print({ ...last, pieces, replaced }, paint, COMMANDS));
  return { result: { ...last, pieces, replaced } };
}
