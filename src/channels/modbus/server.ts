import { BlockList, createServer, isIPv6, type Server, type Socket } from "node:net";
import { messageOf } from "../../base/errors.ts";
import { RateLimit } from "../../base/rate.ts";
import type { Services } from "../../base/services.ts";
import { ownTurn } from "../../base/slices.ts";
import { backoffMs, sleep } from "../../base/waiting.ts";
import type { Plant } from "../../plant/plant.ts";
import { localSession, type Service } from "../session.ts";
import type { ModbusServerConfig } from "./config.ts";
import { EXCEPTION, isWrite, RegisterMap, replyTo } from "./register-map.ts";

const MAX_CLIENTS = 16;
const IDLE_MS = 5 * 60_000;
const KEEP_ALIVE_MS = 10_000;
/** Each is audited, so a client that writes at every poll must not wear the disk out faster than this. */
const WRITE_RATE = { perSecond: 10, burst: 100 };
const HEADER_BYTES = 7;
/** What the header's length may say: the unit, and a request of 1 to 253 bytes. */
const LENGTH = { least: 2, most: 254 };
const MAX_UNSENT_BYTES = 64 * 1024;

/** Serves the site's points to a SCADA. A port that can't be had is tried again, and stops nothing else. */
export class ModbusServer {
  problem: string | undefined;
  /** Resolves after the first try to listen. */
  readonly tried: Promise<unknown>;
  private server: Server | undefined;
  private map!: RegisterMap;
  private allowed: BlockList | undefined;
  private readonly clients = new Set<Socket>();
  private readonly closing = new AbortController();
  private readonly writes: RateLimit;

  constructor(
    public config: ModbusServerConfig,
    private readonly parts: { service: Service; site: { plant: Plant } },
    private readonly services: Services,
  ) {
    this.writes = new RateLimit(WRITE_RATE, services.clock);
    this.configure(config);
    this.tried = this.listen();
    this.retryListening().catch(() => {});
  }

  get status(): { listen: string; clients: number } | null {
    const address = this.server?.address();
    if (!address || typeof address === "string") return null;
    return { listen: `${address.address}:${address.port}`, clients: this.clients.size };
  }

  /** For all but the address. Clients that are still allowed keep their connections. */
  configure(config: ModbusServerConfig): void {
    this.config = config;
    this.map = new RegisterMap(config.points, this.parts.site.plant);
    this.allowed = config.allow && new BlockList();
    for (const [address = "", bits] of config.allow?.map((one) => one.split("/")) ?? [])
      this.allowed?.addSubnet(address, Number(bits ?? (isIPv6(address) ? 128 : 32)), familyOf(address));
    for (const client of this.clients) if (!this.isAllowed(client)) client.destroy();
  }

  close(): void {
    this.closing.abort();
    this.server?.close();
    for (const client of this.clients) client.destroy();
  }

  private async retryListening(): Promise<void> {
    await this.tried;
    for (let failures = 1; !this.server; failures++) {
      await sleep(this.services.clock, backoffMs(failures), this.closing.signal);
      await this.listen();
    }
  }

  private async listen(): Promise<void> {
    const { hostname, port } = this.config.listen;
    const server = createServer({ noDelay: true }, (client) => this.admit(client));
    try {
      await new Promise<void>((resolve, reject) => server.on("error", reject).listen(port, hostname, resolve));
      if (this.closing.signal.aborted) return void server.close();
      this.server = server;
      this.problem = undefined;
      this.services.log.info("modbus_server.listening", { ...this.status });
    } catch (error) {
      this.problem = this.services.say.cannotListen(`${hostname}:${port}`, messageOf(error), "modbus_server");
    }
  }

  private isAllowed(client: Socket): boolean {
    const address = addressOf(client);
    return !this.allowed || (address !== "" && this.allowed.check(address, familyOf(address)));
  }

  private admit(client: Socket): void {
    client.on("error", () => client.destroy());
    if (this.clients.size >= MAX_CLIENTS || !this.isAllowed(client)) return void client.destroy();
    this.clients.add(client);
    client.setKeepAlive(true, KEEP_ALIVE_MS).setTimeout(IDLE_MS, () => client.destroy());
    void this.serve(client)
      .catch(() => {})
      .finally(() => {
        this.clients.delete(client);
        client.destroy();
      });
  }

  /** One request at a time, each in a turn of its own. It ends at bytes that are no Modbus, since no frame can be found after them. */
  private async serve(client: Socket): Promise<void> {
    let received: Buffer = Buffer.alloc(0);
    for await (const bytes of client) {
      received = Buffer.concat([received, bytes]);
      while (received.length >= HEADER_BYTES) {
        const length = received.readUInt16BE(4);
        if (received.readUInt16BE(2) !== 0 || length < LENGTH.least || length > LENGTH.most) return;
        if (received.length < 6 + length) break;
        await ownTurn();
        if (client.destroyed || client.writableLength > MAX_UNSENT_BYTES) return;
        const reply = await this.answer(received.subarray(HEADER_BYTES, 6 + length), client);
        const packet = Buffer.concat([received.subarray(0, HEADER_BYTES), reply]);
        packet.writeUInt16BE(reply.length + 1, 4);
        client.write(packet);
        received = received.subarray(6 + length);
      }
    }
  }

  private async answer(pdu: Buffer, client: Socket): Promise<Buffer> {
    if (!isWrite(pdu)) return replyTo(pdu, this.map.read(pdu));
    if (!this.writes.take()) return replyTo(pdu, EXCEPTION.busy);
    const caller = { who: addressOf(client), channel: "modbus", role: this.config.role };
    return replyTo(pdu, await this.map.write(pdu, localSession(this.parts.service, caller)));
  }
}

function addressOf({ remoteAddress = "" }: Socket): string {
  return remoteAddress.replace(/^::ffff:(?=\d+\.)/, "");
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return isIPv6(address) ? "ipv6" : "ipv4";
}
