import snmp, { type Varbind } from "net-snmp";
import { Failure, hasCode } from "../../base/errors.ts";
import { parseNumber } from "../../plant/values.ts";
import type { Client, ClientContext } from "../client/client.ts";
import { asWhole, type Member, misfit, type Raw, type Sample } from "../client/point.ts";
import { NoValue } from "../driver.ts";
import { Link, sampleOf } from "./link.ts";
import type { SnmpSettings } from "./settings.ts";
import { CounterWraps } from "./wraps.ts";

const { Integer, OctetString, IpAddress, Counter, Gauge, TimeTicks } = snmp.ObjectType;
export const SYS_UPTIME = "1.3.6.1.2.1.1.3.0";
/** Their reply fits one Ethernet frame. An agent that takes fewer says so. */
const BATCH_SIZE = 32;

export class SnmpClient implements Client<string> {
  readonly batchSize = BATCH_SIZE;
  private readonly link: Link;
  private readonly wraps: CounterWraps;
  /** By OID, of those that are written. A set must have the type that the object has. */
  private readonly types = new Map<string, number>();
  private hasUptime = false;

  constructor(
    settings: SnmpSettings,
    private readonly context: ClientContext<string>,
  ) {
    this.link = new Link(settings, context.services);
    this.wraps = new CounterWraps(`snmp:${settings.url} ${settings.context ?? ""}`, context.saved);
  }

  get isOpen(): boolean {
    return this.link.isOpen;
  }

  async open(): Promise<void> {
    this.link.open();
    const [uptime] = await this.link
      .get([SYS_UPTIME])
      .catch((error) => (hasCode(error, "device_error") ? [] : Promise.reject(error)));
    this.hasUptime = uptime?.type === TimeTicks;
  }

  /** The uptime comes in the same reply, so that a counter's fall is judged by it. */
  async read(members: readonly Member<string>[]): Promise<(Sample | NoValue)[]> {
    const oids = members.map(({ address }) => address);
    const varbinds = await this.link.get(this.hasUptime ? [...oids, SYS_UPTIME] : oids);
    const uptime = varbinds[members.length];
    if (uptime?.type === TimeTicks && this.wraps.noteUptime(Number(uptime.value))) this.context.listener.interrupted();
    return members.map((member, at) => {
      const varbind = varbinds[at];
      return varbind ? this.sample(member, varbind) : new NoValue((say) => say.replyTooShort);
    });
  }

  async prepareWrite(member: Member<string>, raw: Raw): Promise<() => Promise<void>> {
    const { say } = this.context.services;
    const oid = member.address;
    if (!this.types.has(oid)) await this.read([member]);
    const type = this.types.get(oid);
    if (type === undefined) throw new Failure("device_error", say.client.noSuchOid(oid));
    const name = snmp.ObjectType[type] ?? "";
    let value: number | string;
    if ([Integer, Gauge, TimeTicks].includes(type))
      value = Number(asWhole(raw, { name, bits: 32, isSigned: type === Integer }, say));
    else if (type === OctetString || (type === IpAddress && /^(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)\.){4}$/.test(`${raw}.`)))
      value = String(raw);
    else throw misfit(raw, name, say);
    return () => this.link.set({ oid, type, value });
  }

  close(): void {
    this.link.close();
  }

  private sample({ point, address }: Member<string>, varbind: Varbind): Sample | NoValue {
    const sample = sampleOf(varbind);
    if (sample instanceof NoValue) return sample;
    if (point.write) this.types.set(address, varbind.type);
    if (varbind.type === Counter) return { ...sample, raw: this.wraps.total(address, Number(sample.raw)) };
    // SNMP has no fractions, so many agents give one as text.
    const isMeantAsNumber = sample.raw === String(varbind.value).replace(/\0+$/, "") && point.shape.kind !== "text";
    return isMeantAsNumber ? { raw: parseNumber(String(sample.raw).trim()) ?? sample.raw } : sample;
  }
}
