// Requests to one SNMP agent, each sent once and timed by our clock.
import snmp, { type Done, type Session, type Varbind } from "net-snmp";
import { Failure, hasCode, systemCode } from "../../base/errors.ts";
import { bareHost } from "../../base/network.ts";
import type { Services } from "../../base/services.ts";
import { answerTo, unreachable } from "../client/client.ts";
import type { Sample } from "../client/point.ts";
import { NoValue } from "../driver.ts";
import type { SnmpSettings } from "./settings.ts";

const { Integer, OctetString, OID, IpAddress, Counter, Gauge, TimeTicks, Opaque, Counter64 } = snmp.ObjectType;
/** How Net-SNMP wraps a float in an Opaque. */
const OPAQUE_FLOAT = "9f7804";

export class Link {
  private session: Session | undefined;

  constructor(
    private readonly settings: SnmpSettings,
    private readonly services: Services,
  ) {}

  get isOpen(): boolean {
    return this.session !== undefined;
  }

  /** A new session also finds a version 3 agent's engine anew, which a restart may have changed. */
  open(): void {
    const { url, timeout, community, username: name, context, ...keys } = this.settings;
    const { hostname, port } = new URL(url);
    const host = bareHost(hostname);
    const transport = host.includes(":") ? "udp6" : "udp4";
    const options = {
      port: Number(port),
      transport,
      retries: 0,
      timeout: 2 * timeout + 5000,
      reportOidMismatchErrors: true,
    };
    const level = keys.privacy_password ? "authPriv" : keys.auth_password ? "authNoPriv" : "noAuthNoPriv";
    const user = {
      ...{ name, level: snmp.SecurityLevel[level] },
      ...{ authProtocol: snmp.AuthProtocols[keys.auth], authKey: keys.auth_password },
      ...{ privProtocol: snmp.PrivProtocols[keys.privacy], privKey: keys.privacy_password },
    };
    const session =
      community === undefined
        ? snmp.createV3Session(host, user, { ...options, version: snmp.Version3, context })
        : snmp.createSession(host, community, { ...options, version: snmp.Version2c });
    // A datagram that can't be parsed is no reply.
    session.on("error", () => {});
    // The library would take a reply with no signature to a request that had one.
    const take = session.onSimpleGetResponse;
    session.onSimpleGetResponse = (request, message) => {
      if (keys.auth_password && !message.hasAuthentication()) request.responseCb(new Error("its reply isn't signed"));
      else take.call(session, request, message);
    };
    this.session = session;
  }

  get(oids: string[]): Promise<Varbind[]> {
    return this.ask((session, done) => session.get(oids, done));
  }

  async set(varbind: Varbind): Promise<void> {
    await this.ask<Varbind[]>((session, done) => session.set([varbind], done));
  }

  /** Those that follow this one. */
  async next(oid: string, count: number): Promise<Varbind[]> {
    return (await this.ask<Varbind[][]>((session, done) => session.getBulk([oid], 0, count, done))).flat();
  }

  close(): void {
    this.session?.close();
    this.session = undefined;
  }

  private async ask<Reply>(send: (session: Session, done: Done<Reply>) => void): Promise<Reply> {
    const { session, settings, services } = this;
    const { say } = services;
    const { promise, resolve, reject } = Promise.withResolvers<Reply>();
    if (!session) throw unreachable(settings.url, say.connectionClosed, services);
    send(session, (error, reply) => (error ? reject(this.failureOf(error)) : resolve(reply)));
    try {
      const advice = settings.community === undefined ? say.client.checkPrivacy : say.client.checkCommunity;
      return await answerTo(promise, settings, services, advice);
    } catch (error) {
      if (!hasCode(error, "device_error") && this.session === session) this.close();
      throw error;
    }
  }

  private failureOf(error: Error): Failure {
    const { say } = this.services;
    const { name, message } = error;
    if (name === "RequestFailedError")
      return new Failure("device_error", say.client.answered(message.replace(/:.*/, "")));
    const isLogin = /user name|digest|security level|decrypt/i.test(message);
    const cause = isLogin ? say.client.loginRefused(message.replace(/^(Authentication digest).*/, "$1")) : message;
    return unreachable(this.settings.url, say.networkErrors[systemCode(error) ?? ""] ?? cause, this.services);
  }
}

export function sampleOf(varbind: Varbind): Sample | NoValue {
  const { type, value } = varbind;
  if (snmp.isVarbindError(varbind)) return new NoValue((say) => say.client.noSuchOid(varbind.oid));
  if ([Integer, Counter, Gauge, TimeTicks].includes(type)) return { raw: Number(value), grain: "whole" };
  if (type === OID || type === IpAddress) return { raw: String(value) };
  if (!Buffer.isBuffer(value)) return new NoValue((say) => say.client.noScalar);
  if (type === Counter64) return { raw: BigInt(`0x0${value.toHex()}`), grain: "whole" };
  if (type === Opaque && value.length === 7 && value.toHex().startsWith(OPAQUE_FLOAT))
    return { raw: value.readFloatBE(3), grain: "float32" };
  if (type !== OctetString) return new NoValue((say) => say.client.noScalar);
  const text = value.toString().replace(/\0+$/, "");
  // Such as a MAC address.
  return { raw: /[\uFFFD\p{Cc}]/u.test(text.replace(/\s/g, "")) ? value.toHex() : text };
}
