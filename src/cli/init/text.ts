// The config that `init` writes.

import starter from "../../../config/starter.yaml" with { type: "text" };
import firstTest from "../../../config/starter-test.yaml" with { type: "text" };
import unconfigured from "../../../config/unconfigured.yaml" with { type: "text" };
import { LANGUAGES } from "../../base/messages/index.ts";

/** What the package starts with. It is the one config that `init` replaces. */
export const UNCONFIGURED: string = unconfigured;

export const FIRST_TEST: string = firstTest;

export type FoundDevice =
  { driver: "modbus"; url: string; unit: number } | { driver: "mcu"; port: string; chip_id: string | undefined };

export interface Answers {
  name: string;
  language: string;
  model: string | undefined;
  address: string | undefined;
  devices: readonly FoundDevice[];
}

/** By the least memory in GB, as the kernel counts it on a board of 8, 4 and 2. docs/eval.md has the reasons. */
const MODELS = [
  [7, "qwen3:4b-instruct"],
  [3.4, "qwen2.5:1.5b"],
  [1.7, "qwen2.5:0.5b"],
] as const;

export function modelFor(gigabytes: number): string | undefined {
  return MODELS.find(([least]) => gigabytes >= least)?.[1];
}

const EXAMPLES = {
  modbus: "temp: { table: input, address: 0, type: int16, scale: 0.1, unit: °C }",
  mcu: "relay: { pin: 25, mode: output, write: { safe: off } }",
};

export function configText({ name, language, model, address, devices }: Answers): string {
  const quoted = JSON.stringify;
  const lines = [
    "# hermes-edge. Every section is optional. After an edit, run `hermes-edge check`.",
    ...["site:", `  name: ${quoted(name)}`, `  language: ${quoted(language)} # ${LANGUAGES.join(", ")}`, ""],
    "# The model answers free-form requests. Alarms, commands and plain requests need none.",
    ...(model
      ? ["model:", `  name: ${quoted(model)} # get it with: ollama pull NAME`]
      : ["#model:", "#  name: qwen2.5:1.5b"]),
    ...(model && address ? [`  base_url: ${quoted(address)}`] : []),
    ...["", "agent:", "  safety_level: strict # a person confirms the agent's writes", ""],
  ];
  if (devices.length === 0) return `${lines.join("\n")}\n${starter}`;
  const blocks = devices.flatMap((device, at) => [
    `  ${device.driver}${at + 1}:`,
    ...Object.entries(device).flatMap(([key, value]) => (value === undefined ? [] : `    ${key}: ${quoted(value)}`)),
    ...["    points:", `      #${device.driver}${at + 1}_${EXAMPLES[device.driver]}`],
  ]);
  const heading =
    "# What the scan found. Give each its points, or a template. A point is read-only unless it has a write block.";
  return [...lines, heading, "devices:", ...blocks, "", starter.slice(starter.indexOf("#alarms:"))].join("\n");
}

export const STARTER = configText({
  name: "My site",
  language: "en",
  model: "qwen2.5:1.5b",
  address: undefined,
  devices: [],
});
