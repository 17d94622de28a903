import { isatty } from "node:tty";
import type { Typed } from "../base/command.ts";
import type { ErrorBody } from "../base/errors.ts";
import { standardError, standardOutput } from "../base/log.ts";
import { type Paint, painter } from "../base/style.ts";
import { Screen } from "../channels/console/screen.ts";
import type { Environment, Home } from "../config/home.ts";

export interface Streams {
  out: Screen;
  err: Screen;
  paint: Paint;
  /** A person is at both ends. */
  interactive: boolean;
}

/** One use of the command line. */
export interface Invocation extends Typed, Streams {
  home: Home;
  environment: Environment;
  json: boolean;
  verbose: boolean;
}

/** How a command ended. It has already printed what a person should see; `--json` prints `result` in its place. */
export interface Outcome {
  result?: unknown;
  /** In place of a result, for a failure that has more to it than a message. */
  error?: ErrorBody & Record<string, unknown>;
  exitStatus?: number;
}

export function standardStreams(environment: Environment): Streams {
  return {
    out: new Screen(standardOutput),
    err: new Screen(standardError),
    paint: painter(isatty(1), environment),
    interactive: isatty(0) && isatty(1),
  };
}

export function tell({ out, json }: Invocation, text: string): void {
  if (!json) out.write(`${text}\n`);
}
