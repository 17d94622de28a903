// The signer's side of a deploy. The key stays in this process, and the daemon only passes the orders on.
import { generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { systemClock } from "../base/clock.ts";
import { type Envelope, Failure, failed, hasCode, messageOf, unwrap } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { sleep } from "../base/waiting.ts";
import { type Results, resultOf, type Session } from "../channels/session.ts";
import { duration } from "../config/fields.ts";
import { DISK, type Texts, YAML } from "../config/sources.ts";
import { withoutCommentedSecrets, withoutSecrets } from "../profiles/secrets.ts";
import { COMMANDS } from "../runtime/commands.ts";
import type { Deployed } from "../runtime/deploy/commands.ts";
import {
  DEPLOYED_FOLDERS,
  type DeployOrder,
  MAX_PACKED_CHARS,
  MAX_UNPACKED_BYTES,
  pack,
  publicKeyOf,
  readPrivateKey,
  signOrder,
  WATCH,
} from "../runtime/deploy/order.ts";
import { type Invocation, type Outcome, tell } from "./invocation.ts";

const ASK_EVERY_MS = 500;
/** Beyond the watch: for a box to go back, and to find its broker again. */
const RETURN_MS = 30_000;

type Signing = "deploy" | "rollback";
type Ask = <Name extends Signing | "deployment">(command: Name, given: object) => Promise<Results[Name]>;

export interface DeployRequest {
  command: Signing;
  /** Without them, it is for this box. */
  boxes?: "all" | string[];
}

function keyPath({ flags, home }: Invocation): string {
  return flags.key === undefined ? home.deployKey : resolve(flags.key);
}

function loadKey(path: string): KeyObject {
  if (!existsSync(path)) throw new Failure("usage", `There is no ${path}. Make it with \`hermes-edge keygen\`.`);
  try {
    return readPrivateKey(readFileSync(path, "utf8"));
  } catch (error) {
    throw new Failure("usage", `Can't sign with ${path}: ${messageOf(error)}.`);
  }
}

/** It never replaces a key. */
export function keygen(invocation: Invocation): Outcome {
  const path = keyPath(invocation);
  if (!existsSync(path)) {
    const pem = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, pem, { mode: 0o600, flag: "wx", flush: true });
  }
  const key = publicKeyOf(loadKey(path));
  tell(invocation, `The key is in ${path}. Keep that secret, and put this under \`mqtt:\` on each box:\n`);
  tell(invocation, `  deploy_keys: ["${key}"]`);
  return { result: { path, key } };
}

/** Throws if the folder holds what mustn't travel. Only a box can check the rest, since it has the `.env`. */
function bundleOf(folder: string, watch: string): NonNullable<DeployOrder["bundle"]> {
  const { data: watchMs, error } = duration(WATCH.least, WATCH.most).safeParse(watch);
  if (watchMs === undefined) throw new Failure("usage", `--watch ${error?.issues[0]?.message}.`);
  const listed = DEPLOYED_FOLDERS.flatMap((inner) =>
    DISK.list(join(folder, inner)).flatMap((name) => (YAML.test(name) ? `${inner}/${name}` : [])),
  );
  if (!existsSync(join(folder, "config.yaml"))) throw new Failure("usage", `There is no config.yaml in ${folder}.`);
  const texts: Texts = {};
  for (const file of ["config.yaml", ...listed]) {
    const text = DISK.read(join(folder, file)) ?? "";
    refuseSecrets(file, text);
    texts[file] = withoutCommentedSecrets(text);
  }
  const packed = pack(texts);
  if (Buffer.byteLength(JSON.stringify(texts)) > MAX_UNPACKED_BYTES || packed.length > MAX_PACKED_CHARS)
    throw new Failure("too_large", `${folder} has more than a bundle takes: 4 MiB, and 175 KiB once it is compressed.`);
  return { packed, watch_ms: watchMs };
}

/** Whoever may read the broker's topics can read a bundle. */
function refuseSecrets(file: string, text: string): void {
  const template = file.startsWith("templates/") ? basename(file).replace(/\.\w+$/, "") : undefined;
  if (file !== "config.yaml" && template === undefined) return;
  const cleaned = withoutSecrets(text, template);
  if (!cleaned)
    throw new Failure("invalid_config", `${file} has an error. \`hermes-edge check --home FOLDER\` shows where.`);
  // A webhook's body has ordinary words too.
  const isSecret = (name: string, value: string) =>
    !/^PRIVATE_.*_BODY(?:_|$)/.test(name) ||
    /KEY|TOKEN|SECRET|PASS|AUTH/i.test(`${name} ${value}`) ||
    /[\w-]{20}/.test(value);
  const places = [...cleaned.values].flatMap(([name, value]) => (isSecret(name, value) ? name : []));
  if (places.length === 0) return;
  const named = places.map((name) => name.replace(/^[A-Z]+_/, "").toLowerCase()).join(", ");
  throw new Failure(
    "invalid_config",
    `${file} has a secret written out (${named}), which the broker's readers would see. Put it in each box's .env, and write \${NAME} here.`,
  );
}

/** One box goes first, and the others together if that stays well. This box goes last, since it carries the orders. */
export async function deploy(
  { command, boxes }: DeployRequest,
  session: Session,
  invocation: Invocation,
): Promise<Outcome> {
  const { flags, operands, paint } = invocation;
  const bundle = command === "deploy" ? bundleOf(operands.at(-1) ?? "", flags.watch ?? WATCH.usual) : undefined;
  const key = loadKey(keyPath(invocation));
  if (!boxes) {
    const result = await send((name, given) => resultOf(session.call(name, given)), undefined, bundle, key);
    tell(invocation, COMMANDS[command].print(result, paint, COMMANDS));
    return { result, exitStatus: wentWell({ ok: true, result }) ? 0 : 1 };
  }

  const { box: own } = await resultOf(session.call("deployment", {}));
  const found = await resultOf(session.call("fleet", { boxes, command: "deployment" }));
  const results = new Map<string, Envelope<Deployed>>();
  const report = (box: string, envelope: Envelope<Deployed>) => {
    results.set(box, envelope);
    tell(invocation, COMMANDS.fleet.print([{ box, command, ...envelope }], paint, COMMANDS));
    return envelope;
  };
  const sendTo = async (box: string) => {
    const sending = send(askOverFleet(box, session), box, bundle, key);
    return report(box, await sending.then((result) => ({ ok: true, result }) as const, failed));
  };
  const waiting: string[] = [];
  for (const one of found) {
    if ("ok" in one && !one.ok) report(one.box, { ok: false, error: one.error });
    else waiting.push(one.box);
  }
  waiting.sort((a, b) => Number(a === own) - Number(b === own));

  // A box that has the config already shows nothing new, so the next one goes alone too.
  for (let first = bundle && waiting.shift(); first; first = waiting.shift()) {
    if (waiting.length > 0) tell(invocation, printable(`${first} goes first.`));
    const envelope = await sendTo(first);
    if (!wentWell(envelope))
      for (const box of waiting.splice(0))
        report(box, failed(new Failure("cancelled", `Nothing was sent, since it didn't go well on ${first}.`)));
    if (envelope.ok && envelope.result.state !== "unchanged") break;
  }
  await Promise.all(waiting.filter((box) => box !== own).map(sendTo));
  if (waiting.includes(own)) await sendTo(own);
  const result = found.map(({ box }) => ({ box, command, ...results.get(box) }));
  return { result, exitStatus: [...results.values()].every(wentWell) ? 0 : 1 };
}

function wentWell(envelope: Envelope<Deployed>): boolean {
  return envelope.ok && COMMANDS.deploy.standing?.(envelope.result, COMMANDS) === "done";
}

function askOverFleet(box: string, session: Session): Ask {
  return async (command, given) => {
    const [reply] = await resultOf(session.call("fleet", { boxes: [box], command, arguments: given }));
    return unwrap(reply as Envelope<Results[typeof command]>);
  };
}

/** Resolves when the box has come to an end with the order, and throws if it can't be known to have. */
async function send(
  ask: Ask,
  name: string | undefined,
  bundle: DeployOrder["bundle"],
  key: KeyObject,
): Promise<Deployed> {
  const { box, ticket, last: earlier } = await ask("deployment", {});
  const signed = signOrder({ box: name ?? box, ticket, bundle }, key);
  // A box that was cut off may yet come back, and say what became of the order.
  const taken = await ask(bundle ? "deploy" : "rollback", signed).catch((error) =>
    hasCode(error, "unknown") ? undefined : Promise.reject(error),
  );
  if (taken && taken.state !== "watching") return taken;
  const givesUpAtMs = systemClock.monotonic() + (bundle?.watch_ms ?? 0) + RETURN_MS;
  while (systemClock.monotonic() < givesUpAtMs) {
    await sleep(systemClock, ASK_EVERY_MS);
    const { config = "", last } = await ask("deployment", {}).catch(() => ({ config: undefined, last: undefined }));
    if (last && last.time !== earlier?.time && last.state !== "watching")
      return { state: last.state, config, message: last.message, kept: taken?.kept ?? [] };
  }
  throw new Failure(
    "unknown",
    "It hasn't said how that ended. If it was cut off, it goes back by itself: see `deployment`.",
  );
}
