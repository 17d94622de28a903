// The commands that only the command line has.
import type { Group, Syntax } from "../base/command.ts";
import { COMMANDS } from "../runtime/commands.ts";
import type { Invocation, Outcome } from "./invocation.ts";

export interface LocalCommand extends Syntax {
  /** What the manual says, in Markdown, if that is more than the summary. */
  manual?: string;
  /** It tries what the daemon would, or runs the home's code, so it runs as the home's owner. */
  asOwner?: boolean;
  /** Imports the handler, so that a command loads no more than it needs. */
  load(): Promise<(invocation: Invocation) => Outcome | Promise<Outcome>>;
}

const yes = { yes: { help: "don't ask" } };
const secrets = { secrets: { help: "put .env, keys and passwords in too" } };

function inGroup(group: Group, commands: Omit<LocalCommand, "group">[]): LocalCommand[] {
  return commands.map((command) => ({ ...command, group }));
}

export const LOCAL_COMMANDS = [
  ...inGroup("setup", [
    {
      name: "demo",
      flags: {
        tour: { help: "play a short tour and exit, as it does without a terminal" },
        model: { value: "NAME", help: "the Ollama model to use" },
      },
      summary: "Run a simulated server room, with a chat on top",
      examples: ["demo", "demo --tour"],
      manual: "Runs a simulated server room in a throwaway home. `/fault` switches its faults.",
      load: async () => (await import("./demo/demo.ts")).demo,
    },
    {
      name: "init",
      flags: {
        yes: { help: "ask nothing, and take what is suggested" },
        name: { value: "NAME", help: "the site's name" },
        language: { value: "CODE", help: "en, zh or de" },
        model: { value: "NAME", help: "the Ollama model (default: one that fits the memory)" },
        "no-model": { help: "use none" },
        pull: { help: "download the model if Ollama lacks it" },
        scan: { value: "LIST", help: "ports and hosts to scan for devices, or usb" },
        unit: { value: "LIST", help: "the Modbus units to try (default: 1-8)" },
      },
      summary: "Set up a site: find a model and devices, and write a commented config",
      examples: ["init", 'init --yes --name "Pump house" --scan usb --pull'],
      manual:
        "Finds Ollama and a model that fits, scans the ports and hosts that you name, and writes a commented `config.yaml` and a first test. It asks only at a terminal, and never overwrites your config.",
      load: async () => (await import("./init/init.ts")).init,
    },
    {
      name: "scan",
      operands: "[PORT|HOST|URL|DEVICE]",
      flags: {
        unit: { value: "LIST", help: "the Modbus units to try, such as 1-10,17 (default: all)" },
        baud: { value: "LIST", help: "the rates to try (default: 2400 to 115200)" },
        parity: { value: "LIST", help: "the parities to try (default: none,even,odd)" },
        timeout: { value: "TIME", help: "how long each unit has to answer" },
        register: { value: "N", help: "show this register, such as 30001, in every type and order" },
        address: { value: "N", help: "the same, by its address from 0" },
        table: { value: "TABLE", help: "the table of --address (default: holding)" },
        network: { value: "N", help: "BACnet: the network behind the router" },
        mac: { value: "MAC", help: "BACnet: the device's address on that network" },
        instance: { value: "N", help: "BACnet: the device's number, if it doesn't say that itself" },
        community: { value: "TEXT", help: "SNMP: the community (default: public)" },
        oid: { value: "OID", help: "SNMP: list all that lies under this" },
      },
      summary: "List serial ports, find the devices on one, or list a device's points; it only reads",
      examples: [
        "scan",
        "scan /dev/ttyUSB0",
        "scan /dev/ttyUSB0 --baud 9600 --unit 2 --register 30001",
        "scan 127.0.0.1:5020 --unit 1-10",
        "scan opc.tcp://127.0.0.1:4840",
        "scan bacnet://127.0.0.1",
        "scan snmp://127.0.0.1",
      ],
      manual: "[Finds ports, boards, units and points](commissioning.md#scan). It only reads.",
      load: async () => (await import("./scan.ts")).scan,
    },
    {
      name: "trust",
      operands: "DEVICE",
      flags: { ...yes, fingerprint: { value: "HEX", help: "trust it only if it has this SHA-256 or SHA-1" } },
      summary: "Show an OPC UA server's certificate, and trust it",
      examples: ["trust line"],
      manual: "[Shows an OPC UA server's certificate, and trusts it](opcua.md#certificates).",
      asOwner: true,
      load: async () => (await import("./trust.ts")).trust,
    },
    {
      name: "import",
      operands: "FILE",
      flags: {
        addressing: { value: "HOW", help: "how the list counts: wire (from 0), one-based, or modicon (40001)" },
        table: { value: "TABLE", help: "coil, discrete, input or holding, where the list doesn't say" },
        order: { value: "ORDER", help: "ABCD, CDAB, BADC or DCBA, for values of several registers" },
        scaling: { value: "HOW", help: "multiply or divide, where the list doesn't say what a scale of 10 does" },
      },
      summary: "Turn a register list in CSV or TSV into points",
      examples: ["import meter.csv", "import meter.csv --addressing wire --table input --order ABCD"],
      manual: "[Turns a register list into points](import.md).",
      load: async () => (await import("./import.ts")).importList,
    },
    {
      name: "check",
      summary: "Check the config, without touching any hardware",
      examples: ["check", "check --json"],
      manual: "Checks the config, touches no hardware, and lists the outputs that nothing guards.",
      load: async () => (await import("./check.ts")).check,
    },
    {
      name: "test",
      operands: "[FILE…]",
      flags: {
        explore: { value: "N", help: "also play N random histories from the start of each test" },
        seed: { value: "N", help: "which histories those are (default 1)" },
      },
      summary: "Run the site's tests on a simulated plant, without touching any hardware",
      examples: ["test", "test tests/pumps.yaml", "test --explore 1000"],
      manual: "[Runs the home's `tests/`](testing.md) on a simulated clock and plant.",
      load: async () => (await import("./test.ts")).test,
    },
    {
      name: "doctor",
      summary: "Check ports, devices, the model, the clock and the disk",
      manual: "[Checks all that the site depends on](commissioning.md#doctor).",
      asOwner: true,
      load: async () => (await import("./doctor.ts")).doctor,
    },
    {
      name: "run",
      flags: { shadow: { help: "write nothing to the plant, and show what would have been written" } },
      summary: "Run the daemon: polling, alarms, rules and the control socket",
      examples: ["run", "run --home ./site", "run --shadow"],
      manual:
        "The daemon. SIGTERM or Ctrl-C ends it [in order](safety.md#start-and-exit); SIGHUP reloads. [`--shadow`](testing.md#a-run-in-shadow) writes nothing.",
      load: async () => (await import("./daemon.ts")).run,
    },
    {
      name: "adopt",
      operands: "FOLDER",
      summary: "Check a hermes-edge.yaml that was dropped in a folder, and make it the config",
      examples: ["adopt /boot/firmware"],
      manual: "[Takes a config that was dropped there](install.md#changing-the-config-from-any-pc), if it is valid.",
      load: async () => (await import("./adopt.ts")).adopt,
    },
    {
      name: "completion",
      operands: "SHELL",
      summary: "Print the completion script for bash or zsh",
      examples: ["completion bash >> ~/.bashrc"],
      load: async () => (await import("./completion-script.ts")).completion,
    },
  ]),
  ...inGroup("access", [
    {
      name: "keygen",
      flags: { key: { value: "FILE", help: "where the key is kept (default: the home's deploy.key)" } },
      summary: "Make a key to sign deploys with, and print its public half",
      manual:
        "[Makes the key that signs a deploy](fleet.md#deploying-a-config), unless there is one, and prints its public half.",
      load: async () => (await import("./deploy.ts")).keygen,
    },
  ]),
  ...inGroup("agent", [
    {
      name: "chat",
      flags: COMMANDS.ask.flags,
      summary: "Talk to the plant; with no daemon running, it is the daemon",
      examples: ["chat", "chat --verbose"],
      manual: "The console. With no daemon running, it is the daemon, exit writes included.",
      load: async () => (await import("./chat.ts")).chat,
    },
    {
      name: "eval",
      operands: "[FILE…]",
      flags: {
        model: { value: "NAME", help: "the model to try (default: the home's)" },
        "no-model": { help: "score what code answers alone" },
        site: { help: "make scenarios from the home's own points" },
        native: { help: "also score the model's plain tool calling" },
        only: { value: "LIST", help: "only these categories or ids" },
      },
      summary: "Score the agent and a model on a simulated plant",
      examples: [
        "eval --model qwen2.5:1.5b",
        "eval --site --model qwen2.5:3b",
        "eval tank home farm pump-station factory-zh cold-store --no-model",
        "eval my-scenarios.yaml --verbose",
      ],
      manual: "[Scores the agent and a model](eval.md) on a simulated plant.",
      load: async () => (await import("./eval.ts")).evaluate,
    },
  ]),
  ...inGroup("skills", [
    {
      name: "skills-new",
      operands: "NAME",
      summary: "Start a skill from an example",
      examples: ["skills new flush-filter"],
      load: async () => (await import("./skills/own.ts")).create,
    },
    {
      name: "skills-check",
      operands: "[NAME|FOLDER]",
      summary: "Check skills for errors",
      examples: ["skills check", "skills check ./flush-filter"],
      asOwner: true,
      load: async () => (await import("./skills/own.ts")).check,
    },
    {
      name: "skills-test",
      operands: "NAME|FOLDER",
      summary: "Run a skill's tests.yaml, with no hardware",
      examples: ["skills test flush-filter"],
      asOwner: true,
      load: async () => (await import("./skills/own.ts")).test,
    },
    {
      name: "skills-install",
      operands: "SOURCE",
      flags: yes,
      summary: "Install or update a skill from a folder, a git repository or a tap",
      examples: [
        "skills install ./flush-filter",
        "skills install https://example.com/plant.git#flush-filter",
        "skills install plant/flush-filter",
      ],
      load: async () => (await import("./skills/sharing.ts")).install,
    },
    {
      name: "skills-remove",
      operands: "NAME",
      summary: "Move a skill to the archive",
      examples: ["skills remove flush-filter"],
      load: async () => (await import("./skills/own.ts")).remove,
    },
    {
      name: "skills-restore",
      operands: "NAME",
      summary: "Bring a skill back from the archive",
      examples: ["skills restore flush-filter"],
      load: async () => (await import("./skills/own.ts")).restore,
    },
    {
      name: "skills-pin",
      operands: "NAME",
      flags: { off: { help: "unpin it" } },
      summary: "Keep the curator off a skill",
      examples: ["skills pin night-check"],
      load: async () => (await import("./skills/own.ts")).pin,
    },
    {
      name: "skills-tap",
      operands: "[SOURCE]",
      flags: { remove: { help: "remove this tap" } },
      summary: "Add a repository of skills, or list them",
      examples: ["skills tap https://example.com/plant.git", "skills tap plant --remove"],
      load: async () => (await import("./skills/sharing.ts")).tap,
    },
    {
      name: "skills-browse",
      operands: "[WORD…]",
      summary: "List the taps' skills",
      examples: ["skills browse filter"],
      load: async () => (await import("./skills/sharing.ts")).browse,
    },
    {
      name: "skills-publish",
      operands: "NAME TAP",
      summary: "Put a skill into a tap, a git repository or a folder",
      examples: ["skills publish flush-filter plant"],
      load: async () => (await import("./skills/sharing.ts")).publish,
    },
  ]),
  ...inGroup("access", [
    {
      name: "mcp",
      flags: { role: { value: "ROLE", help: "operator (the default), or viewer" } },
      summary: "Serve the plant to an assistant over MCP, on standard input and output",
      examples: ["mcp", "mcp --role viewer"],
      manual: "[Serves the plant to an assistant](http.md#mcp).",
      load: async () => (await import("./mcp.ts")).mcp,
    },
  ]),
  ...inGroup("profiles", [
    {
      name: "profile-create",
      operands: "NAME",
      flags: {
        clone: { help: "copy the config, secrets, skills, SOUL.md and AGENTS.md" },
        "clone-all": { help: "copy the records and memories too" },
      },
      summary: "Make another site beside this one",
      examples: ["profile create barn", "profile create trial --clone"],
      load: async () => (await import("./profiles.ts")).create,
    },
    {
      name: "profile-list",
      summary: "List the profiles",
      load: async () => (await import("./profiles.ts")).list,
    },
    {
      name: "profile-show",
      operands: "[NAME]",
      summary: "Show a profile",
      examples: ["profile show barn"],
      load: async () => (await import("./profiles.ts")).show,
    },
    {
      name: "profile-delete",
      operands: "NAME",
      flags: yes,
      summary: "Delete a profile, and all that it has",
      examples: ["profile delete trial"],
      load: async () => (await import("./profiles.ts")).remove,
    },
    {
      name: "profile-export",
      operands: "NAME [FILE]",
      flags: secrets,
      summary: "Write a profile to a file",
      examples: ["profile export barn barn.tar.gz"],
      load: async () => (await import("./profiles.ts")).exportProfile,
    },
    {
      name: "profile-import",
      operands: "FILE|FOLDER [NAME]",
      summary: "Make a profile from an export, or from a Hermes Agent home",
      examples: ["profile import barn.tar.gz", "profile import ~/.hermes desk"],
      load: async () => (await import("./profiles.ts")).importProfile,
    },
    {
      name: "backup",
      operands: "[FILE]",
      flags: secrets,
      summary: "Write the site's whole state to a file, while it runs",
      examples: ["backup site.tar.gz"],
      load: async () => (await import("./profiles.ts")).backup,
    },
    {
      name: "restore",
      operands: "FILE",
      summary: "Make the site what a backup has",
      examples: ["restore site.tar.gz"],
      load: async () => (await import("./profiles.ts")).restore,
    },
  ]),
];
