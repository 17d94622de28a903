// The skills and their tools, for people and programs: they need no model.
import * as z from "zod";
import { commandsOn, standingOfStatus } from "../base/command.ts";
import { Failure } from "../base/errors.ts";
import { givenName } from "../base/name.ts";
import type { Operation } from "../base/operation.ts";
import { actionView, listing, type Paint } from "../base/style.ts";
import { clip, oneLine, parseJson } from "../base/text.ts";
import { signatureOf } from "../models/provider.ts";
import type { Gate } from "../safety/gate.ts";
import { orThrow } from "../safety/operations.ts";
import type { Library, SkillView } from "./library.ts";

export function parametersOf({ input }: Operation): object {
  const { $schema: _, ...parameters } = z.toJSONSchema(input, { unrepresentable: "any", io: "input" });
  return parameters;
}

const command = commandsOn<{ library: Library; gate: Gate; noteUse(skill: string): void }>("skills");

export const skillCommands = [
  command({
    name: "skills-list",
    summary: "List the skills",
    role: "viewer",
    timeoutMs: null,
    run: (_, { library }) => library.refresh(false).then(() => [...library.views]),
    returns: "`[{name, description, origin, state, reason, folder, pinned, tools, warnings}]`",
    print: skillsView,
  }),
  command({
    name: "skills-reload",
    summary: "Load every skill again",
    role: "admin",
    timeoutMs: null,
    run: (_, { library }) => library.refresh(true).then(() => [...library.views]),
    returns: "As `skills list`",
    print: skillsView,
  }),
  command({
    name: "tools",
    summary: "List the skills' tools",
    role: "viewer",
    timeoutMs: null,
    async run(_, { library }) {
      await library.refresh();
      return library.skills.flatMap(({ name: skill, tools }) =>
        tools.map((tool) => {
          const { name, description, role, risk } = tool;
          return { name, skill, description, role, risk, parameters: parametersOf(tool) };
        }),
      );
    },
    returns: "The [skills'](skills.md) tools: `[{name, skill, description, role, risk, parameters}]`",
    print: (tools, paint) =>
      listing("No skill has a tool for this site.", ["TOOL", "RISK", "DOES"], paint, tools, (tool) => ({
        cells: [signatureOf(tool), tool.risk, tool.description],
      })),
  }),
  command({
    name: "call",
    summary: "Use one of the skills' tools",
    operands: "TOOL [KEY=VALUE…]",
    flags: { undo: { help: "take back what it did with these arguments" } },
    examples: ["call modbus_read device=plc table=holding address=10 count=2", "call modbus_health"],
    arguments: ({ operands: [tool, ...pairs], flags }) => ({
      tool,
      arguments: Object.fromEntries(pairs.map(splitPair)),
      undo: "undo" in flags,
    }),
    input: () =>
      z.strictObject({
        tool: givenName(),
        arguments: z.record(z.string(), z.unknown()).default({}),
        undo: z.boolean().default(false),
      }),
    role: "viewer",
    delegates: true,
    proposes: true,
    timeoutMs: null,
    confirms: true,
    async run({ tool: name, arguments: given, undo }, { library, gate, noteUse, say }, call) {
      await library.refresh();
      const tool = library.tool(name);
      const { name: skill = "", folder, reason } = library.views.find(({ tools }) => tools.includes(name)) ?? {};
      if (!tool) throw new Failure("not_found", reason ? say.toolOff(name, reason) : say.noTool(clip(name, 80)));
      if (undo && !tool.undo) throw new Failure("not_found", say.noUndo(name));
      if (folder) noteUse(skill);
      return orThrow(await gate.call((undo && tool.undo) || tool, given, call));
    },
    returns: "`{tool, arguments, status, approval?, message, result?}`. The tool's own role is needed too.",
    print: actionView,
    standing: standingOfStatus,
  }),
];

/** A value is JSON if it reads as that, and else text. */
function splitPair(pair: string): [string, unknown] {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (key === undefined) throw new Failure("usage", `Give each argument as KEY=VALUE, not ${clip(pair, 40)}.`);
  return [key, parseJson(value) ?? value];
}

function skillsView(skills: SkillView[], paint: Paint): string {
  const list = listing(
    "",
    ["SKILL", "FROM", "STATE", "DOES"],
    paint,
    skills,
    ({ name, origin, pinned, state, description }) => ({
      cells: [name, pinned ? `${origin}, pinned` : origin, state, clip(description.replace(/\. .*/, "."), 70)],
      tone: state === "broken" ? "red" : undefined,
    }),
  );
  const reasons = skills
    .filter(({ state }) => state === "hidden" || state === "broken")
    .map(({ name, state, reason }) => oneLine(`${name} is ${state}: ${reason}`));
  return [list, ...reasons].join("\n");
}
