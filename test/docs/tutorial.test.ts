// Follows docs/tutorial.md as a reader would. Every file, command and output is taken from the page.
import { expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { launch } from "../support/binary.ts";
import { tempHome } from "../support/home.ts";
import { blocksOf, exchangesOf, patternOf, ROOT, steady } from "../support/manual.ts";
import { freePort, until } from "../support/waiting.ts";

// The page's examples of the two things that a reader copies from the screen.
const EXAMPLE_DEMO_HOME = "/tmp/hermes-edge-demo-a1b2c3";
const EXAMPLE_PORT = "41234";

/** The reader's three terminals: the demo's, the daemon's, and a shell. */
class Reader {
  exports = [];
  copied = new Map();

  constructor(folder, ollamaPort) {
    this.folder = folder;
    this.env = { HOME: folder, TMPDIR: folder, PATH: "/usr/bin:/bin", OLLAMA_HOST: `127.0.0.1:${ollamaPort}` };
  }

  async follow({ language, file, text, place }) {
    const path = file?.replace("~", this.folder);
    if (language === "yaml") return writeFileSync(path, text);
    if (language === "diff") return addLines(path, text);
    if (language === "text") {
      for (const exchange of exchangesOf(text, "> ")) await this.chat(exchange);
      return;
    }
    expect(language, place).toBe("console");
    for (const exchange of exchangesOf(text, "$ ")) await this.enter(exchange);
  }

  async enter({ typed, shown }) {
    if (typed === "scripts/demo") return await this.startDemo(shown);
    if (typed === "^C") return await this.stopDaemon();
    if (typed.startsWith("export ")) return this.exports.push(typed);
    if (typed.startsWith("hermes-edge run")) return await this.startDaemon(typed, shown);
    const pattern = patternOf(this.withOwnValues(shown));
    let output;
    const matches = async () => {
      output = steady((await this.shell(`${typed} 2>&1`).ended()).stdout);
      return pattern.test(output);
    };
    // These only look, and may come before the poll that they are to show.
    const mayRepeat = /^hermes-edge (status|why) /.test(typed);
    if (mayRepeat) await until(matches, () => `${typed} to show:\n${shown}\nIt showed: ${output}`);
    else await matches();
    expect(output, typed).toMatch(pattern);
  }

  /** `scripts/demo` builds, and then runs this. */
  async startDemo(shown) {
    this.demo = launch(["demo"], { terminal: true, env: this.env });
    await this.demo.sees("\n> ");
    const [, home] = /--home (\S+)/.exec(this.demo.stdout);
    const status = await launch(["status", "--home", home], { env: this.env }).ended();
    this.copied.set(EXAMPLE_DEMO_HOME, home);
    this.copied.set(EXAMPLE_PORT, /plc at tcp:\/\/127\.0\.0\.1:(\d+)/.exec(status.stdout)[1]);
    expect(steady(this.demo.stdout)).toMatch(patternOf(`${this.withOwnValues(shown)}…`));
  }

  async chat({ typed, shown }) {
    const from = this.demo.stdout.length;
    this.demo.type(`${typed}\r`);
    await this.waitFor(`…${shown}> …`, () => this.demo.stdout.slice(from));
  }

  async startDaemon(typed, shown) {
    this.daemon = this.shell(`exec ${typed}`);
    await this.daemon.sees('"event":"ready"', "stderr");
    await this.waitFor(shown, () => this.daemon.stderr);
  }

  async stopDaemon() {
    this.daemon.child.kill("SIGINT");
    expect((await this.daemon.ended()).status).toBe(0);
  }

  waitFor(shown, output) {
    return until(
      () => patternOf(shown).test(steady(output())),
      () => `${shown}\nin:\n${output()}`,
    );
  }

  shell(line) {
    const script = [...this.exports, this.withOwnValues(line)].join("\n");
    return launch(["-c", script], { binary: "/bin/bash", cwd: ROOT, env: this.env });
  }

  withOwnValues(text) {
    return [...this.copied].reduce((changed, [example, own]) => changed.replaceAll(example, own), text);
  }

  async [Symbol.asyncDispose]() {
    await this.daemon?.[Symbol.asyncDispose]();
    await this.demo?.[Symbol.asyncDispose]();
  }
}

function addLines(path, diff) {
  const before = diff.replace(/^\+.*\n/gm, "").replace(/^ /gm, "");
  const text = readFileSync(path, "utf8");
  expect(text).toContain(before);
  writeFileSync(path, text.replace(before, diff.replace(/^[+ ]/gm, "")));
}

test("a reader who follows the tutorial sees what it shows", async () => {
  using place = tempHome();
  await using reader = new Reader(place.folder, await freePort());
  for (const block of blocksOf("docs/tutorial.md")) await reader.follow(block);
  reader.demo.type("\x04");
  expect((await reader.demo.ended()).status).toBe(0);
});
