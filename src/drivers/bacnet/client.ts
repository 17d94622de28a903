// The present value of BACnet objects: read with its status, written at a priority, and relinquished.
import {
  ApplicationTag,
  ASN1_ARRAY_ALL,
  ConfirmedServiceChoice,
  ErrorCode,
  ObjectType,
  PropertyIdentifier,
  Reliability,
} from "@bacnet-js/client/dist/lib/enum.js";
import { ReadProperty, ReadPropertyMultiple, WriteProperty } from "@bacnet-js/client/dist/lib/services/index.js";
import type { BACNetAppData } from "@bacnet-js/client/dist/lib/types.js";
import type { Services } from "../../base/services.ts";
import { isRecord } from "../../base/text.ts";
import { type Client, unreachable } from "../client/client.ts";
import { asFloat, asWhole, type Member, type Raw, type Sample } from "../client/point.ts";
import { NoValue } from "../driver.ts";
import { Link, Refusal, wordOf } from "./link.ts";
import { type BacnetAddress, type BacnetSettings, MAX_INSTANCE, type ObjectId } from "./settings.ts";

const { PRESENT_VALUE, STATUS_FLAGS, RELIABILITY, MAX_APDU_LENGTH_ACCEPTED } = PropertyIdentifier;
const POLLED = [PRESENT_VALUE, STATUS_FLAGS, RELIABILITY];
/** Of Status_Flags. A value that is in alarm or overridden is still the true one. */
const FLAGS = { fault: 0b10, outOfService: 0b1000 };
/** The most that an object's three properties take of a reply, and what MS/TP carries. */
const BYTES = { object: 36, usualApdu: 480, mostApdu: 1476 };

/** A property's values, or the word of the error that stands in their place. */
export type Property = BACNetAppData[] | string;

export class BacnetClient implements Client<BacnetAddress> {
  readonly link: Link;
  private maxApduBytes = BYTES.usualApdu;
  private readsSingly = false;

  constructor(
    private readonly settings: BacnetSettings,
    private readonly services: Services,
  ) {
    this.link = new Link(settings, services);
  }

  get isOpen(): boolean {
    return this.link.isOpen;
  }

  get batchSize(): number {
    return this.readsSingly ? 1 : Math.max(1, Math.floor(this.maxApduBytes / BYTES.object));
  }

  /** The device object. */
  get device(): ObjectId {
    return { type: ObjectType.DEVICE, instance: this.settings.instance ?? MAX_INSTANCE + 1 };
  }

  /** With `instance`, another device that has taken over the address is left alone. */
  async open(): Promise<void> {
    const { instance, url } = this.settings;
    await this.link.open();
    const found = await this.property(this.device, MAX_APDU_LENGTH_ACCEPTED);
    if (found === "unknown-object" && instance !== undefined) {
      this.link.close();
      throw unreachable(url, this.services.say.client.otherDevice(instance), this.services);
    }
    this.maxApduBytes = Math.min(BYTES.mostApdu, Number(firstOf(found)) || BYTES.usualApdu);
  }

  async read(members: readonly Member<BacnetAddress>[]): Promise<(Sample | NoValue)[]> {
    const objects = members.map(({ address }) => address);
    return (await this.properties(objects, POLLED)).map(sampleOf);
  }

  async prepareWrite({ address }: Member<BacnetAddress>, raw: Raw): Promise<() => Promise<void>> {
    const { say } = this.services;
    const whole = (bits: number, isSigned = false) =>
      Number(asWhole(raw, { name: address.holds, bits, isSigned }, say));
    const encodings = {
      real: () => ({ type: ApplicationTag.REAL, value: asFloat(raw, "real", say) }),
      double: () => ({ type: ApplicationTag.DOUBLE, value: asFloat(raw, "double", say) }),
      binary: () => ({ type: ApplicationTag.ENUMERATED, value: whole(1) }),
      unsigned: () => ({ type: ApplicationTag.UNSIGNED_INTEGER, value: whole(32) }),
      signed: () => ({ type: ApplicationTag.SIGNED_INTEGER, value: whole(32, true) }),
    };
    const value = encodings[address.holds]();
    return () => this.command(address, value);
  }

  /** An object with no priority array takes no NULL, and has nothing of ours to give up. */
  async relinquish({ address }: Member<BacnetAddress>): Promise<void> {
    try {
      await this.command(address, { type: ApplicationTag.NULL, value: null });
    } catch (error) {
      const array = error instanceof Refusal && (await this.property(address, PropertyIdentifier.PRIORITY_ARRAY, 0));
      if (array !== "unknown-property" && array !== "unknown-object") throw error;
    }
  }

  close(): void {
    this.link.close();
  }

  /** For each object, those properties in order. A device that lacks ReadPropertyMultiple refuses more than one object. */
  async properties(objects: readonly ObjectId[], wanted: readonly number[]): Promise<Property[][]> {
    const [only] = objects;
    if (this.readsSingly && only && objects.length === 1) {
      const found: Property[] = [];
      for (const id of wanted) {
        // Reliability only says why there is a fault.
        const isNeedless = id === RELIABILITY && Array.isArray(found[1]) && !(flagsOf(found[1]) & FLAGS.fault);
        found.push(isNeedless ? [] : await this.property(only, id));
      }
      return [found];
    }
    try {
      if (this.readsSingly) throw new Refusal("unrecognized-service", this.services);
      return await this.readMultiple(objects, wanted);
    } catch (error) {
      if (!(error instanceof Refusal && /unrecognized-service|service-request-denied/.test(error.word))) throw error;
      this.readsSingly = true;
      if (objects.length > 1) throw error;
      return await this.properties(objects, wanted);
    }
  }

  async property({ type, instance }: ObjectId, id: number, index = ASN1_ARRAY_ALL): Promise<Property> {
    const read = (body: Buffer) => {
      const reply = ReadProperty.decodeAcknowledge(body, 0, body.length);
      const isOwn = instance > MAX_INSTANCE || reply?.objectId.instance === instance;
      return isOwn && reply?.objectId.type === type && reply.property.id === id ? reply.values : undefined;
    };
    return await this.link
      .request(
        ConfirmedServiceChoice.READ_PROPERTY,
        (frame) => ReadProperty.encode(frame, type, instance, id, index),
        read,
      )
      .catch((error) => (error instanceof Refusal ? error.word : Promise.reject(error)));
  }

  private readMultiple(objects: readonly ObjectId[], wanted: readonly number[]): Promise<Property[][]> {
    const properties = wanted.map((id) => ({ id, index: ASN1_ARRAY_ALL }));
    const asked = objects.map((objectId) => ({ objectId, properties }));
    const read = (body: Buffer) => {
      const results = ReadPropertyMultiple.decodeAcknowledge(body, 0, body.length)?.values ?? [];
      const byObject = new Map(results.map(({ objectId, values }) => [keyOf(objectId), values]));
      if (!objects.some((object) => byObject.has(keyOf(object)))) return undefined;
      return objects.map((object) =>
        wanted.map((id) => withoutError(byObject.get(keyOf(object))?.find((one) => one.id === id)?.value)),
      );
    };
    const service = ConfirmedServiceChoice.READ_PROPERTY_MULTIPLE;
    return this.link.request(service, (frame) => ReadPropertyMultiple.encode(frame, asked), read);
  }

  private async command({ type, instance, priority = 16 }: BacnetAddress, value: BACNetAppData): Promise<void> {
    await this.link.request(
      ConfirmedServiceChoice.WRITE_PROPERTY,
      (frame) => WriteProperty.encode(frame, type, instance, PRESENT_VALUE, ASN1_ARRAY_ALL, priority, [value]),
      () => true,
    );
  }
}

function keyOf({ type, instance }: ObjectId): string {
  return `${type}:${instance}`;
}

function withoutError(values: BACNetAppData[] | undefined): Property {
  if (!values) return "nothing";
  const [first] = values;
  if (first?.type !== ApplicationTag.ERROR) return values;
  return wordOf(ErrorCode, isRecord(first.value) ? Number(first.value.errorCode) : 0);
}

export function firstOf(property: Property | undefined): unknown {
  return typeof property === "string" ? undefined : property?.[0]?.value;
}

function flagsOf(property: Property | undefined): number {
  const bits = firstOf(property);
  return isRecord(bits) && Array.isArray(bits.value) ? Number(bits.value[0]) : 0;
}

function sampleOf([value = "nothing", flags, reliability]: Property[]): Sample | NoValue {
  if (typeof value === "string") return new NoValue((say) => say.client.answered(value));
  const fault = Number(firstOf(reliability) ?? 0);
  if (fault !== 0 || flagsOf(flags) & FLAGS.fault)
    return new NoValue((say) => say.client.reports(fault === 0 ? "fault" : wordOf(Reliability, fault)));
  if (flagsOf(flags) & FLAGS.outOfService) return new NoValue((say) => say.client.reports("out-of-service"));
  const { type, value: raw } = value[0] ?? {};
  if (typeof raw !== "number" && typeof raw !== "boolean") return new NoValue((say) => say.client.noScalar);
  if (type === ApplicationTag.DOUBLE) return { raw };
  return { raw, grain: type === ApplicationTag.REAL ? "float32" : "whole" };
}
