import { describe, expect, test } from "bun:test";
import {
  chmodSync,
  chownSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { $ } from "bun";
import { modelFor, UNCONFIGURED } from "../../src/cli/init/text.ts";
import { BINARY, installation, launch } from "../support/binary.ts";
import { scriptedDevice } from "../support/device.ts";
import { RACK3_HOT, roomConfig, tempHome } from "../support/home.ts";
import { scriptedModel } from "../support/model-server.ts";
import { freePort } from "../support/waiting.ts";

const textOf = (...path) => readFileSync(join(...path), "utf8");

describe("init", () => {
  test("asks at a terminal, gets the model, finds a device by reading alone, and writes a config that checks", async () => {
    using model = scriptedModel();
    using device = await scriptedDevice();
    using box = installation(UNCONFIGURED, {}, { OLLAMA_HOST: model.address });
    await using init = box.launch(["init", "--unit", "3"], { terminal: true });
    const answers = {
      called: 'Pump: "house" #2',
      language: "zh",
      "Which model": "tiny",
      Download: "y",
      Scan: `127.0.0.1:${device.port}`,
    };
    for (const [question, answer] of Object.entries(answers)) {
      await init.sees(question);
      init.type(`${answer}\r`);
    }
    expect(await init.child.exited).toBe(0);
    expect(device.writes()).toEqual([]);
    expect(model.pulled).toEqual(["tiny"]);
    expect(Bun.YAML.parse(textOf(box.home.config))).toMatchObject({
      site: { name: answers.called, language: "zh" },
      model: { name: "tiny", base_url: model.address },
      devices: { modbus1: { url: `tcp://127.0.0.1:${device.port}`, unit: 3 } },
    });
    expect((await box.json("check")).ok).toBe(true);
  });

  test("runs unattended, scans nothing unasked, and gets by without Ollama", async () => {
    using box = installation(undefined, {}, { OLLAMA_HOST: `127.0.0.1:${await freePort()}` });
    expect((await box.json("init", "--yes", "--model", "tiny")).result).toMatchObject({
      model_ready: false,
      devices: [],
    });
    expect((await box.json("check")).ok).toBe(true);
  });

  test.each([[["--language", "fr"]], [["--model", "a", "--no-model"]]])("writes nothing after %j", async (flags) => {
    using box = installation();
    expect((await box.run("init", ...flags)).status).toBe(2);
    expect(existsSync(box.home.config)).toBe(false);
  });

  test("suggests a model by the memory that boards of 1, 2, 4 and 8 GB report", () => {
    expect([0.9, 1.8, 3.7, 7.6].map(modelFor)).toEqual([
      undefined,
      "qwen2.5:0.5b",
      "qwen2.5:1.5b",
      "qwen3:4b-instruct",
    ]);
  });
});

describe("adopt", () => {
  const OLD = "site: { name: Old }\n";

  test("takes a config as Notepad saves it, with its secrets, once", async () => {
    using box = installation(OLD);
    using card = tempHome(undefined, {
      "hermes-edge.yaml.txt": "\ufeffsite:\r\n  name: ${NAME}\r\n",
      "hermes-edge.env": "NAME=New\r\n",
    });
    expect((await box.json("adopt", card.folder)).result.adopted).toBe(true);
    expect(readdirSync(card.folder).sort()).toEqual(["hermes-edge-note.txt", "hermes-edge.adopted.yaml"]);
    expect(textOf(`${box.home.config}.previous`)).toEqual(OLD);
    expect(statSync(box.home.env).mode & 0o777).toBe(0o600);
    expect((await box.json("adopt", card.folder)).result.adopted).toBe(false);
    await using _daemon = await box.daemon();
    expect((await box.json("status")).result.site).toBe("New");
  });

  test("refuses, as check does, a config that would lift a lock-out", async () => {
    const named = (name) =>
      `devices: { own: { driver: virtual, points: { ${name}: { initial: 1, write: { min: 0, max: 9 } } } } }`;
    using box = installation(named("aim"));
    using card = tempHome(undefined, { "hermes-edge.yaml": named("goal") });
    expect((await box.json("manual", "aim")).ok).toBe(true);
    expect((await box.json("adopt", card.folder)).error.message).toContain("was: aim");
    expect(textOf(box.home.config)).toBe(named("aim"));
    await Bun.write(box.home.config, named("goal"));
    expect((await box.json("check")).error.message).toContain("was: aim");
  });

  test.each([
    ["site: {}\nalarm: {}\n", /hermes-edge\.yaml:2.*alarms/],
    ["", /is empty/],
    ["# The pump house\n", /is empty/],
    ["site: { name: '${UNSET}' }", /UNSET/],
  ])("leaves the config alone, and a note, for %j", async (text, problem) => {
    using box = installation(OLD);
    using card = tempHome(undefined, { "hermes-edge.yaml": text, "hermes-edge.env": "A=1" });
    expect((await box.run("adopt", card.folder)).status).toBe(2);
    expect(textOf(box.home.config)).toEqual(OLD);
    expect(existsSync(box.home.env)).toBe(false);
    expect(textOf(card.folder, "hermes-edge-note.txt")).toStartWith("NOT adopted");
    expect(textOf(card.folder, "hermes-edge-note.txt")).toMatch(problem);
  });

  test("doesn't choose between two configs", async () => {
    using box = installation(OLD);
    using card = tempHome(undefined, { "hermes-edge.yaml": "site: {}", "hermes-edge.yaml.txt": "devices: {}" });
    expect((await box.run("adopt", card.folder)).status).toBe(2);
    expect(textOf(box.home.config)).toEqual(OLD);
    expect(textOf(card.folder, "hermes-edge-note.txt")).toContain(
      "only one of hermes-edge.yaml and hermes-edge.yaml.txt",
    );
  });

  test.if(process.getuid() === 0)("as root, it has only the owner's rights in the home", async () => {
    using box = installation(OLD);
    using card = tempHome(undefined, { "hermes-edge.yaml": "site: {}", private: "root's" });
    chmodSync(join(card.folder, "private"), 0o600);
    chownSync(box.home.folder, 65534, 65534);
    await box.run("adopt", card.folder);
    expect(statSync(box.home.config).uid).toBe(65534);
    writeFileSync(join(card.folder, "hermes-edge.yaml"), OLD);
    symlinkSync(join(card.folder, "private"), `${box.home.config}.new`);
    expect((await box.run("adopt", card.folder)).status).toBeGreaterThan(0);
    expect(textOf(card.folder, "private")).toBe("root's");
  });
});

test("status names the config that runs, and says when the file has changed", async () => {
  using box = installation("site: { name: A }");
  await using _daemon = await box.daemon();
  const config = async () => (await box.json("status")).result.config;
  expect(await config()).toEqual({
    path: box.home.config,
    hash: expect.stringMatching(/^[\da-f]{12}$/),
    changed: false,
    changed_files: [],
  });
  writeFileSync(box.home.config, "site: { name: B }");
  expect(await config()).toMatchObject({ changed: true, changed_files: [expect.stringContaining("config.yaml")] });
  expect((await box.run("status")).stdout).toContain("CHANGED on disk");
  await box.run("reload");
  expect((await config()).changed).toBe(false);
});

describe("completion", () => {
  test("bash completes commands, flags, and the running site's names", async () => {
    using device = await scriptedDevice();
    using box = installation(roomConfig(device.port, { alarms: { rack3_hot: RACK3_HOT } }));
    await using _daemon = await box.daemon();
    const script =
      'source <("$0" completion bash); COMP_WORDS=("$0" "$@") COMP_CWORD=$#; _hermes_edge; echo "${COMPREPLY[@]}"';
    const offered = async (line) =>
      (await $`bash -c ${script} ${BINARY} --home ${box.home.folder} ${line.split(" ")}`.text()).trim();
    const lines = ["est", "memory se", "write --ov", "write rack3_f", "ack ra"];
    expect(await Promise.all(lines.map(offered))).toEqual([
      "estop estop-release",
      "search",
      "--override",
      "rack3_fan",
      "rack3_hot",
    ]);
  });

  test.if(Bun.which("zsh") !== null)("zsh completes on a tab", async () => {
    using home = tempHome(undefined, {
      ".zshrc": "autoload compinit; compinit -u; source <(hermes-edge completion zsh); PS1=ready:",
    });
    const env = { HOME: home.folder, PATH: `${dirname(BINARY)}:/usr/bin:/bin` };
    await using zsh = launch(["-i"], { binary: "zsh", terminal: true, env });
    await zsh.sees("ready:");
    zsh.type("hermes-edge --vers\t\r");
    await zsh.sees("hermes-edge 0.");
    expect(zsh.stdout).not.toContain("not found");
  });
});
