import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { installation } from "../support/binary.ts";
import { RACK3_HOT, roomConfig } from "../support/home.ts";
import { NEVER, scriptedModel, write } from "../support/model-server.ts";
import { startPymodbus } from "../support/pymodbus.ts";
import { freePort, until } from "../support/waiting.ts";

test("a piped chat takes only a whole yes, and as the daemon makes its outputs safe at the end", async () => {
  await using server = await startPymodbus();
  using box = installation(roomConfig(server.port));
  const lines = [
    "set fan1_speed to 10",
    "yes please",
    "set fan1_speed to 20",
    "Y",
    "/write door unlocked",
    "n",
    "/raed",
    "start the pump",
  ];
  const { stdout, stderr } = await box.pipe(lines.join("\r\n"), "chat");
  expect(stderr).toBe("When this chat ends, these outputs go to their safe value: rack3_fan, pump.\n");
  expect(stdout.split("\n")).toEqual([
    "Confirm: set fan1_speed from 40 % to 10 %? [y/N] ",
    "Denied, so nothing was written: set fan1_speed from 40 % to 10 %.",
    "Confirm: set fan1_speed from 40 % to 20 %? [y/N] ",
    "Done: set fan1_speed from 40 % to 20 %.",
    "Confirm: set door from locked to unlocked? [y/N] ",
    "Denied, so nothing was written: set door from locked to unlocked.",
    "There is no command /raed. Did you mean /read?",
    "Confirm: set pump from off to on? [y/N] ",
    "Denied, so nothing was written: set pump from off to on.",
    "",
  ]);
  expect(await server.get("holding", 0)).toBe(20);
  expect(await server.get("holding", 1)).toBe(100);
  expect(await server.get("coil", 0)).toBe(0);
});

test("at a terminal, chat streams, survives Ctrl-C, ignores a yes typed early, and shows alarms", async () => {
  await using server = await startPymodbus();
  const thinking = Promise.withResolvers();
  using model = scriptedModel({ pieces: ["Let me \x1b\x07think ", NEVER] }, () => thinking.promise, "It is on.");
  using box = installation(
    roomConfig(server.port, { model: model.ollama, alarms: { rack3_hot: RACK3_HOT } }),
    {},
    { NO_COLOR: "1" },
  );
  await using chat = box.launch(["chat"], { terminal: true });
  await chat.sees("> ");
  chat.type("how are things?\r");
  await chat.sees("Let me think");
  chat.type("\x03");
  await chat.sees("Cancelled.");

  chat.type("we need water\r");
  await until(() => model.requests.length === 2);
  chat.type("yes\r");
  await chat.sees("yes");
  thinking.resolve(write("pump", "on"));
  await chat.sees("Confirm: set pump from off to on? [y/N] ");
  expect((await box.json("approvals")).result).toHaveLength(1);
  chat.type("y\r");
  await chat.sees("Done: set pump from off to on.");
  expect(await server.get("coil", 0)).toBe(1);

  await server.set("input", 1, 450);
  await chat.sees("ALARM rack3_hot (high): Rack 3 is overheating.");
  await chat.sees("rack3_hot: set rack3_fan");
  await server.set("holding", 1, 30);
  await until(async () => (await box.json("alarms")).result.some(({ name }) => name === "disturbed:rack3_fan"));
  chat.type("\x04");
  expect((await chat.ended()).status).toBe(0);
  expect(chat.stdout.match(/^.*\* .*30 %(?! to).*$/gm)).toHaveLength(1);
  expect(await server.get("coil", 0)).toBe(0);
  expect(chat.stdout).not.toContain("\x07");
});

test("at a terminal, a command asks for its confirmation, and tables have colour unless NO_COLOR is set", async () => {
  await using server = await startPymodbus();
  using box = installation(roomConfig(server.port));
  await using _daemon = await box.daemon();
  await using writing = box.launch(["write", "door", "unlocked"], { terminal: true });
  await writing.sees("[y/N]");
  writing.type("y\r");
  expect((await writing.ended()).status).toBe(0);
  expect(await server.get("holding", 2)).toBe(1);

  for (const env of [{}, { NO_COLOR: "1" }]) {
    await using reading = box.launch(["read", "door"], { terminal: true, env });
    await reading.sees("door   unlocked  good");
    expect(reading.stdout.includes("\x1b")).toBe(!env.NO_COLOR);
  }
});

test("with no terminal and no Ollama, the demo plays its tour and leaves nothing behind", async () => {
  using box = installation();
  await using demo = box.launch(["demo"], {
    env: { OLLAMA_HOST: `127.0.0.1:${await freePort()}`, TMPDIR: box.home.folder },
  });
  const { status, stdout } = await demo.ended();
  expect(status).toBe(0);
  expect(stdout).toMatch(/No Ollama answers.*\nTo get it.*\nIn a browser.*http:\/\/127.0.0.1:\d+\/#token=he_\w+\n\n/);
  expect(stdout).toMatch(
    /Done: set rack1_fan.*ALARM rack3_hot.*set rack3_fan from 40 % to 100 %.*is held.*Cleared rack3_hot/s,
  );
  expect(readdirSync(box.home.folder)).toEqual([]);
});

test("at a terminal, the demo offers a missing model, switches faults, and overheats by itself", async () => {
  using model = scriptedModel("All is well.");
  using box = installation();
  await using demo = box.launch(["demo"], {
    terminal: true,
    env: { OLLAMA_HOST: model.address, TMPDIR: box.home.folder },
  });
  await demo.sees("Download it now?");
  demo.type("y\r");
  await demo.sees("[###############---------------] 50% of 10 MB");
  expect(model.pulled).toEqual(["qwen2.5:1.5b"]);
  await demo.sees("> ");
  demo.type("how are things?\r");
  await demo.sees("All is well.");
  demo.type("/fault fan on\r");
  await demo.sees("ALARM rack2_hot");
  await demo.sees("rack3_hot: set rack3_fan from 40 % to 100 %");
  demo.type("/quit\r");
  expect((await demo.ended()).status).toBe(0);
});
