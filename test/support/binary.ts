import { tmpdir } from "node:os";
import { join } from "node:path";
import { tempHome } from "./home.ts";
import { until } from "./waiting.ts";

export const BINARY = join(import.meta.dir, "../../dist/hermes-edge");

/** Starts the compiled binary with next to no environment. With `terminal`, it runs on a pty. */
export function launch(
  words,
  { env = {}, terminal = false, stdin = "pipe", cwd = tmpdir(), binary = BINARY, readErrors = true } = {},
) {
  const running = { stdout: "", stderr: "" };
  const decoder = new TextDecoder();
  const data = (_terminal, bytes) => {
    running.stdout += decoder.decode(bytes, { stream: true });
  };
  const streams = terminal ? { terminal: { cols: 120, rows: 40, data } } : { stdin, stderr: "pipe" };
  const child = Bun.spawn([binary, ...words], { cwd, env: { TERM: "xterm", TMPDIR: tmpdir(), ...env }, ...streams });
  const gather = async (name) => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) running[name] += text;
  };
  const gathered = terminal ? [] : [gather("stdout"), readErrors && gather("stderr")];
  return Object.assign(running, {
    child,
    type(text) {
      if (terminal) return child.terminal.write(text);
      child.stdin.write(text);
      return child.stdin.flush();
    },
    sees: (text, name = "stdout") =>
      until(
        async () => {
          const hasEnded = child.exitCode !== null && gathered.length > 0 && (await Promise.all(gathered));
          if (hasEnded && !running[name].includes(text))
            throw new Error(`It ended without "${text}":\n${running.stderr}`);
          return running[name].includes(text);
        },
        () => `"${text}" in:\n${running.stdout}${running.stderr}`,
        50_000,
      ),
    async ended() {
      const status = await child.exited;
      await Promise.all(gathered);
      return { status, stdout: running.stdout, stderr: running.stderr };
    },
    async [Symbol.asyncDispose]() {
      child.kill("SIGKILL");
      await child.exited;
      child.terminal?.close();
    },
  });
}

export function run(words, { input = "", ...options } = {}) {
  return launch(words, { ...options, stdin: new Blob([input]) }).ended();
}

/** A home, and the binary's commands on it. */
export function installation(config, files = {}, moreEnv = {}) {
  const home = tempHome(config, files);
  const env = { HERMES_EDGE_HOME: home.folder, ...moreEnv };
  const box = {
    home,
    launch: (words, options) => launch(words, { ...options, env: { ...env, ...options?.env } }),
    run: (...words) => run(words, { env }),
    pipe: (input, ...words) => run(words, { env, input }),
    /** The envelope, with the exit status as `exit`. */
    async json(...words) {
      const { status, stdout } = await box.run(...words, "--json");
      return { ...JSON.parse(stdout), exit: status };
    },
    async daemon(...words) {
      const daemon = box.launch(["run", ...words]);
      await daemon.sees('"event":"ready"', "stderr");
      return daemon;
    },
    [Symbol.dispose]: home[Symbol.dispose],
  };
  return box;
}
