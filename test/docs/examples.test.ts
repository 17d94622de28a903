// Checks the manual's code blocks. A new block is picked up by its language, so most need no change here.
import { describe, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import schema from "../../config/config.schema.json";
import { version } from "../../package.json";
import {
  argumentsOf,
  checkOperands,
  flagsOf,
  splitWords,
  takeName,
  unknown,
} from "../../src/channels/console/syntax.ts";
import { ALL_COMMANDS, EVERY_FLAG, GLOBAL_FLAGS } from "../../src/cli/help.ts";
import { COMMANDS } from "../../src/runtime/commands.ts";
import { installation, launch } from "../support/binary.ts";
import { configOf } from "../support/home.ts";
import { blocksOf, exchangesOf, PAGES, patternOf, proseOf, ROOT, steady, textOf } from "../support/manual.ts";
import { startBroker } from "../support/mosquitto.ts";
import { freePort, until } from "../support/waiting.ts";

// The tutorial has a test of its own.
const BLOCKS = PAGES.filter((page) => page !== "docs/tutorial.md").flatMap(blocksOf);
const blocksIn = (page, language) => BLOCKS.filter((block) => block.page === page && block.language === language);

const sensor = (initial, label) => ({ initial, label, unit: "°C" });
const fan = (label) => ({ initial: 40, label, unit: "%", write: { min: 0, max: 100 } });
const onOff = (label) => ({ initial: false, label, write: { safe: "off" } });

/** Has what the manual's fragments and command lines refer to. Its points are virtual, so it contacts nothing. */
const SITE = {
  devices: {
    room: {
      driver: "virtual",
      points: {
        rack1_temp: sensor(25, "Rack 1 temperature"),
        rack2_temp: sensor(35, "Rack 2 temperature"),
        rack3_temp: sensor(30, "Rack 3 temperature"),
        supply_target: sensor(18, "Supply air setpoint"),
        rack2_fan: fan("Rack 2 fan"),
        rack3_fan: fan("Rack 3 fan"),
        water_valve: fan("Water valve"),
        level: { initial: 50, unit: "%" },
        leak: { initial: false },
        siren: onOff("Siren"),
        pump1: onOff("Pump 1"),
        pump2: onOff("Pump 2"),
      },
    },
  },
  alarms: { rack3_hot: { point: "rack3_temp", above: 40 } },
};

describe("YAML", () => {
  const VALUES = [
    [/^BROKER_URL$/, "mqtt://127.0.0.1:1"],
    [/^SMTP_URL$/, "smtp://127.0.0.1:1"],
    [/_URL$/, "http://127.0.0.1:1/topic"],
    [/_KEY$/, "k".repeat(43)],
    [/./, "1234"],
  ];

  /** What `check` does: it contacts no address. */
  function expectValid(config, files = {}) {
    const names = [...config.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name);
    const variables = names.map((name) => [name, VALUES.find(([pattern]) => pattern.test(name))[1]]);
    expect(configOf(config, files, Object.fromEntries(variables)).warnings).toEqual([]);
  }

  const templateOf = ({ text }) => /^# (templates\/\S+)/.exec(text)?.[1];

  function checkConfig({ page, text }) {
    const templates = blocksIn(page, "yaml").filter(templateOf);
    const files = Object.fromEntries(templates.map((block) => [templateOf(block), block.text]));
    const devices = "devices" in parse(text) ? "" : stringify({ devices: SITE.devices });
    expectValid(text + devices, files);
  }

  function checkTemplate(block) {
    const template = /(\w+)\.yaml/.exec(templateOf(block))[1];
    expectValid(stringify({ devices: { one: { template } } }), { [templateOf(block)]: block.text });
  }

  async function runFile(config, text, ...words) {
    using box = installation(config, { "example.yaml": text });
    const { status, stdout, stderr } = await box.run(...words, join(box.home.folder, "example.yaml"));
    expect(status, stdout + stderr).toBe(0);
    return stdout + stderr;
  }

  async function check(block) {
    const { text, file } = block;
    const keys = Object.keys(parse(text));
    if (templateOf(block)) return checkTemplate(block);
    if (keys.every((key) => key in schema.properties)) return checkConfig(block);
    if (keys.includes("trigger")) return expectValid(stringify(SITE), { "tasks/example.yaml": text });
    if (keys.includes("tests")) return await runFile(textOf("config/cookbook/pump-station/config.yaml"), text, "test");
    if (keys.includes("scenarios")) {
      const output = await runFile(SITE, text, "eval", "--no-model");
      return expect(output).toMatch(/\[1\/\d+\] .*: ok/);
    }
    // The page's command lines run such a file, below.
    expect(file, "a block that is no config, template, task, test or scenario").toStartWith("skills/");
  }

  const blocks = BLOCKS.filter(({ language }) => language === "yaml" || language === "yml");
  test.each(blocks.map((block) => [block.place, block]))("the block at %s is accepted", (_, block) => check(block));
});

/** The lines of a page's shell blocks that call the binary, without their comments. */
function commandLinesOf(page) {
  const lines = blocksIn(page, "sh").flatMap(({ text }) => text.split("\n"));
  return lines
    .map((line) => line.replace(/(^|\s+)# .*/, ""))
    .filter((line) => /(^|[ /])hermes-edge /.test(line) || line.startsWith("curl "));
}

/** What a shell would hand to the binary. */
function wordsOf(line) {
  const given = line.replace(/^.*\bhermes-edge /, "").replace(/ > \S+$/, "");
  return [...given.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
}

/** The steps of the command line's parser, up to where it would act. */
function parseWords(words) {
  const typed = splitWords(words, EVERY_FLAG);
  const { name, operands } = takeName(typed.operands, (known) => ALL_COMMANDS.has(known));
  const syntax = ALL_COMMANDS.get(name);
  if (!syntax) throw unknown("command", name, ALL_COMMANDS.keys());
  const known = { ...GLOBAL_FLAGS, ...flagsOf(syntax, COMMANDS) };
  expect(Object.keys(typed.flags).filter((flag) => !(flag in known))).toEqual([]);
  return { name, syntax, operands, flags: typed.flags };
}

describe("command lines", () => {
  const ONLY_PARSED = {
    "needs root or Docker": /^(sudo|docker) /,
    "opens the box's ports, or an example's address": /hermes-edge (scan|trust)\b/,
    "plays hundreds of scenarios, and may need a model": /hermes-edge eval /,
    "watches each box for 30 s, or undoes that": /hermes-edge fleet \S+ (deploy|rollback)\b/,
  };
  const isRun = (line) => !Object.values(ONLY_PARSED).some((pattern) => pattern.test(line));

  const lines = PAGES.flatMap(commandLinesOf).filter((line) => !line.startsWith("curl "));
  test.each(lines)("the parser takes `%s`", (line) => {
    const typed = parseWords(wordsOf(line));
    checkOperands(typed.name, typed.syntax, typed.operands);
    const command = COMMANDS[typed.name];
    // A shell takes more for some commands than the daemon does, such as a file.
    if (command?.input && !command.shell)
      expect(command.input().safeParse(argumentsOf(command, typed, COMMANDS)).error).toBeUndefined();
  });

  test.each(PAGES)("each command that the text of %s names exists, with its options", (page) => {
    const named = [...proseOf(page).matchAll(/`(?:sudo )?(hermes-edge [a-z][^`]*)`/g)];
    for (const [, line] of named) parseWords(wordsOf(line));
  });

  test("the package that install.md names has this version", () => {
    expect(textOf("docs/install.md")).toContain(`hermes-edge_${version}_arm64.deb`);
  });

  /** A home for a page's lines, with the files that the page shows. Ollama's address is a closed port. */
  async function boxOf(page, config, stack, more = {}) {
    const shown = BLOCKS.filter((block) => block.page === page && block.file?.startsWith("skills/"));
    const files = { ...Object.fromEntries(shown.map(({ file, text }) => [file, text])), ...more };
    const env = { OLLAMA_HOST: `127.0.0.1:${await freePort()}`, PATH: `${join(ROOT, "dist")}:/usr/bin:/bin` };
    const box = stack.use(installation(config, files, env));
    box.shell = (line) =>
      box.launch(["-c", `exec ${line.replace(/^dist\//, "")}`], {
        binary: "/bin/bash",
        cwd: box.home.folder,
        stdin: new Blob([]),
      });
    return box;
  }

  async function fleetOf(page, stack) {
    const broker = stack.use(await startBroker());
    const boxes = [];
    for (const name of ["gw1", "gw2", "gw3"]) {
      const mqtt = { url: broker.url, topic: `plant/${name}`, role: "operator" };
      boxes.push(await boxOf(page, { ...SITE, mqtt }, stack));
      stack.use(await boxes.at(-1).daemon());
    }
    await until(async () => (await boxes[0].json("fleet")).result?.filter(({ online }) => online).length === 3);
    return boxes[0];
  }

  async function servingHttp(page, stack) {
    const box = await boxOf(page, { ...SITE, http: { listen: "127.0.0.1:0" } }, stack);
    stack.use(await box.daemon());
    const address = await until(async () => (await box.json("status")).result.http);
    const { token } = (await box.json("token", "create", "curl", "--role", "operator")).result;
    const { shell } = box;
    box.shell = (line) =>
      shell(line.replace(/^curl/, "curl --fail").replace("$TOKEN", token).replace("http://127.0.0.1:8080", address));
    return box;
  }

  const withNoConfig = (page, stack) => boxOf(page, undefined, stack);
  const withSite = (page, stack) => boxOf(page, SITE, stack);
  const JULY = "time,rack3_temp\n2026-07-01 10:00,30\n2026-07-01 10:05,45\n";

  /** The pages whose lines need more than `SITE` with no daemon. */
  const HOMES = {
    "README.md": withNoConfig,
    "docs/commissioning.md": withNoConfig,
    "docs/fleet.md": fleetOf,
    "docs/http.md": servingHttp,
    "docs/plans.md": (page, stack) => boxOf(page, SITE, stack, { "july.csv": JULY }),
    "docs/reports.md": (page, stack) =>
      boxOf(page, blocksIn(page, "yaml")[0].text, stack, { ".env": "SMTP_URL=smtp://127.0.0.1:1\n" }),
  };

  test.each(PAGES.filter((page) => commandLinesOf(page).some(isRun)))("the lines of %s run", async (page) => {
    await using stack = new AsyncDisposableStack();
    const box = await (HOMES[page] ?? withSite)(page, stack);
    for (const line of commandLinesOf(page).filter(isRun)) {
      const running = stack.use(box.shell(line));
      if (line.endsWith("hermes-edge run")) {
        await running.sees('"event":"ready"', "stderr");
        continue;
      }
      const { status, stdout, stderr } = await running.ended();
      // `doctor` also judges the machine that the tests run on, and fails for the model that isn't there.
      if (line.endsWith("hermes-edge doctor")) expect(stdout, stderr).toMatch(/^ok +config/im);
      else expect(status, `${line}\n${stdout}${stderr}`).toBe(0);
    }
  });

  const sessions = BLOCKS.filter(({ language }) => language === "console");
  test.each(sessions.map((block) => [block.place, block]))("the session at %s is as shown", async (_, block) => {
    await using stack = new AsyncDisposableStack();
    const box = await withNoConfig(block.page, stack);
    for (const { typed, shown } of exchangesOf(block.text, "$ ")) {
      if (typed.startsWith("cat ")) writeFileSync(join(box.home.folder, typed.slice("cat ".length)), shown);
      const { stdout } = await box.shell(`${typed} 2>&1`).ended();
      expect(steady(stdout)).toMatch(patternOf(shown));
    }
  });
});

describe("chats", () => {
  const chats = BLOCKS.filter(({ page, text }) => page !== "README.md" && text.startsWith("> "));
  test.each(chats.map((block) => [block.place, block]))("the chat at %s goes as shown", async (_, { text }) => {
    using box = installation(SITE);
    await using chat = box.launch(["chat"], { terminal: true });
    await chat.sees("> ");
    for (const { typed, shown } of exchangesOf(text, "> ")) {
      const from = chat.stdout.length;
      chat.type(`${typed}\r`);
      await until(
        () => patternOf(`…${shown}…`).test(steady(chat.stdout.slice(from))),
        () => `${shown}\nin:\n${chat.stdout}`,
      );
    }
  });

  test("the demo's tour prints what the README shows", async () => {
    const [{ text }] = blocksIn("README.md", "text");
    await using demo = launch(["demo", "--tour"], { env: { OLLAMA_HOST: `127.0.0.1:${await freePort()}` } });
    expect(steady((await demo.ended()).stdout)).toMatch(patternOf(`…${text}…`));
  });
});

test.each(BLOCKS.filter(({ language }) => language === "json").map(({ place, text }) => [place, text]))(
  "each line of the JSON at %s parses",
  (_, text) => {
    for (const line of text.trim().split("\n")) JSON.parse(line);
  },
);
