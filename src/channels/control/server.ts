import { chmodSync, rmSync, statSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import * as z from "zod";
import { Failure, failed, messageOf } from "../../base/errors.ts";
import { type Line, LineSplitter, TOO_LONG } from "../../base/lines.ts";
import type { Call, Caller } from "../../base/operation.ts";
import type { Services } from "../../base/services.ts";
import { inSlices, jsonSliced } from "../../base/slices.ts";
import { jsonOf, parseJson } from "../../base/text.ts";
import { atMost } from "../../base/waiting.ts";
import type { Home } from "../../config/home.ts";
import { peerOf, userName } from "../../linux/users.ts";
import type { Service } from "../session.ts";
import { type Frame, MAX_REQUEST_CHARS, SUBSCRIBE, spareAddress } from "./protocol.ts";

const MAX_CONNECTIONS = 128;
const MAX_SURPLUS = 32;
const MAX_UNREAD_BYTES = 1024 * 1024;
/** For a client to send its request, and again to take its reply. */
const CLIENT_TIMEOUT_MS = 10_000;

/** On the home folder, it says that the group's members administer the site, as in the package's. */
const SET_GROUP = 0o2000;

const request = z.object({
  command: z.string(),
  arguments: z.unknown().optional(),
  progress: z.boolean().optional(),
  mcp: z.enum(["viewer", "operator"]).optional(),
});

/** Serves the commands on a Unix socket that only its owner can open. The caller must hold the home's lock. */
export class ControlServer {
  private server = createServer();
  private isSpare = false;
  private readonly sockets = new Set<Socket>();
  private readonly surplus = new Set<Socket>();
  private readonly answering = new Set<Promise<void>>();

  constructor(
    private readonly home: Pick<Home, "folder" | "socket">,
    private readonly service: Service,
    private readonly isSkill: (pid: number) => boolean,
    private readonly services: Services,
  ) {}

  async listen(): Promise<void> {
    const { folder, socket: path } = this.home;
    // Whoever connects is an admin, so the socket must not be open to others for even a moment.
    const umask = process.umask(0o077);
    try {
      rmSync(path, { force: true });
      await this.listenAt(path);
      chmodSync(path, statSync(folder).mode & SET_GROUP ? 0o660 : 0o600);
    } catch (error) {
      this.isSpare = true;
      this.services.log.warn("socket.spare", { error: messageOf(error) });
      await this.listenAt(spareAddress(folder)).catch(() => {
        throw new Failure("internal", this.services.say.noControlSocket(path, messageOf(error)));
      });
    } finally {
      process.umask(umask);
    }
  }

  private listenAt(address: string): Promise<void> {
    this.server.close();
    this.server = createServer((socket) => this.accept(socket));
    return new Promise((resolve, reject) => this.server.on("error", reject).listen(address, resolve));
  }

  /** From here on, another command waits for the home's lock, as if there were no daemon. */
  stopListening(): void {
    this.server.close();
  }

  /** Gives the replies under way a moment to leave. */
  async close(): Promise<void> {
    await atMost(this.services.clock, 200, Promise.all(this.answering));
    for (const socket of this.sockets) socket.destroy();
  }

  private accept(socket: Socket): void {
    const { clock, say } = this.services;
    const gone = new AbortController();
    const splitter = new LineSplitter(MAX_REQUEST_CHARS);
    let cancelTimer = clock.after(CLIENT_TIMEOUT_MS, () => socket.destroy());
    let taken = false;
    const finish = async (envelope: Frame) => {
      const json = await inSlices(jsonSliced(envelope));
      if (socket.destroyed) return;
      socket.end(`${json}\n`);
      cancelTimer = clock.after(CLIENT_TIMEOUT_MS, () => socket.destroy());
    };
    const take = (answer: () => Promise<Frame | undefined>) => {
      taken = true;
      cancelTimer();
      const work = answer()
        .catch(failed)
        .then(async (envelope) => {
          if (envelope && !socket.destroyed) await finish(envelope);
          this.answering.delete(work);
        });
      this.answering.add(work);
    };

    this.sockets.add(socket);
    socket.on("error", () => socket.destroy());
    socket.on("close", () => {
      cancelTimer();
      this.sockets.delete(socket);
      this.surplus.delete(socket);
      gone.abort(new Failure("cancelled", say.cancelled));
    });
    socket.on("data", (bytes: Buffer) => {
      const [line] = taken ? [] : splitter.push(bytes);
      if (line !== undefined) take(() => this.answer(line, socket, gone.signal));
    });
    // Past the bound only the emergency stop is served, and the oldest such connection makes room for the next.
    if (this.sockets.size > MAX_CONNECTIONS) this.surplus.add(socket);
    if (this.surplus.size > MAX_SURPLUS) this.dropOldestSurplus();
  }

  private dropOldestSurplus(): void {
    const [oldest] = this.surplus;
    if (oldest) this.surplus.delete(oldest);
    oldest?.destroy();
  }

  private async answer(line: Line, socket: Socket, signal: AbortSignal): Promise<Frame | undefined> {
    const { say } = this.services;
    if (line === TOO_LONG) throw new Failure("too_large", say.tooLong(MAX_REQUEST_CHARS));
    const asked = request.safeParse(parseJson(line)).data;
    if (!asked) throw new Failure("usage", say.needsJsonLine);
    const { pid, uid } = peerOf(socket);
    if (pid && this.isSkill(pid)) throw new Failure("forbidden", say.socketNotForSkills);
    if (this.isSpare && uid !== 0 && uid !== process.getuid?.()) throw new Failure("forbidden", say.needsDaemonUser);
    if (this.surplus.has(socket) && asked.command !== "estop") throw new Failure("busy", say.busy);
    const send = (frame: Frame) => {
      if (socket.writableLength > MAX_UNREAD_BYTES) socket.destroy();
      else if (socket.writable) socket.write(`${jsonOf(frame)}\n`);
    };
    if (asked.command === SUBSCRIBE) {
      socket.on(
        "close",
        this.service.subscribe((notice) => send({ notice })),
      );
      return undefined;
    }
    const who = await userName(uid);
    // A model is behind MCP, so it counts as the agent.
    const caller: Caller = asked.mcp
      ? { who, channel: "mcp", role: asked.mcp, run: "mcp" }
      : { who, channel: "cli", role: "admin" };
    const call: Call = { caller, signal };
    if (asked.progress) call.progress = (progress) => send({ progress });
    return await this.service.dispatch(asked.command, asked.arguments ?? {}, call);
  }
}
