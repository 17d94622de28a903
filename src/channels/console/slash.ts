// Slash commands, for a console that has no terminal.

import { grouped, type Syntax } from "../../base/command.ts";
import type { Messages } from "../../base/messages/en.ts";
import { type Paint, painter, table } from "../../base/style.ts";
import { type CommandTable, printed, resultOf, type Session } from "../session.ts";
import { waitingIn } from "./dialogue.ts";
import { slashWords, spoken, typedCommand } from "./syntax.ts";

export interface Printed {
  command: string;
  /** What the terminal prints. */
  text: string;
  approval?: string;
  run?: string;
  /** To go on under, after `conversations resume`. */
  conversation?: string;
}

type Listed = Pick<Syntax, "name" | "operands" | "summary">;

const PLAIN = painter(false, {});

/** `own` are the commands that belong to the console itself. */
export function slashHelp(commands: CommandTable, own: readonly Listed[], say: Messages, paint: Paint): string {
  const ofSite = grouped(Object.values(commands)).flatMap(([, members]) => members);
  const rows = [...ofSite.filter(({ name }) => name !== "ask"), ...own].map(({ name, operands = "", summary }) => ({
    cells: [`/${spoken(name)} ${operands}`, summary],
  }));
  return table([say.helpHeading, ""], rows, paint);
}

/** Throws what the command does. */
export async function runSlash(
  line: string,
  session: Session,
  { commands, say, signal }: { commands: CommandTable; say: Messages; signal: AbortSignal },
): Promise<Printed> {
  if (slashWords(line, commands).name === "help")
    return {
      command: "help",
      text: slashHelp(commands, [{ name: "new", summary: "Start a new conversation" }], say, PLAIN),
    };
  const { name, given } = typedCommand(line, commands);
  const result = await resultOf(session.call(name, given, { signal }));
  const { approval, run } = waitingIn(result);
  const conversation = name === "conversations-resume" && "name" in result ? result.name : undefined;
  const text = await printed(session, commands, { name, result });
  return { command: name, text, approval, run, conversation };
}
