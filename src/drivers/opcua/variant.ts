// Between a node's value and a raw one (OPC 10000-6, 5.1.2).
import { DataType, type DataValue, type Variant, VariantArrayType, type VariantOptions } from "node-opcua-client";
import type { Messages } from "../../base/messages/en.ts";
import { asFloat, asWhole, misfit, type Raw, type Sample } from "../client/point.ts";
import { NoValue } from "../driver.ts";

const INTEGERS: Partial<Record<DataType, { bits: number; isSigned?: boolean }>> = {
  [DataType.SByte]: { bits: 8, isSigned: true },
  [DataType.Byte]: { bits: 8 },
  [DataType.Int16]: { bits: 16, isSigned: true },
  [DataType.UInt16]: { bits: 16 },
  [DataType.Int32]: { bits: 32, isSigned: true },
  [DataType.UInt32]: { bits: 32 },
  [DataType.Int64]: { bits: 64, isSigned: true },
  [DataType.UInt64]: { bits: 64 },
};
/** The two bits of a status code that make it uncertain or bad. */
const SEVERITY = 0xc0000000;

export function sampleOf({ statusCode, value }: DataValue): Sample | NoValue {
  const { name } = statusCode;
  if (statusCode.value & SEVERITY) return new NoValue((say) => say.client.reports(name));
  const sample = value.arrayType === VariantArrayType.Scalar ? scalarOf(value) : undefined;
  return sample ?? new NoValue((say) => say.client.noScalar);
}

function scalarOf({ dataType, value }: Variant): Sample | undefined {
  const integer = INTEGERS[dataType];
  if (integer?.bits === 64) {
    const bits = (BigInt(value[0] >>> 0) << 32n) | BigInt(value[1] >>> 0);
    return { raw: integer.isSigned ? BigInt.asIntN(64, bits) : bits, grain: "whole" };
  }
  if (integer) return { raw: value, grain: "whole" };
  switch (dataType) {
    case DataType.Boolean:
    case DataType.Double:
      return { raw: value };
    case DataType.Float:
      return { raw: value, grain: "float32" };
    case DataType.String:
      return { raw: value ?? "" };
    case DataType.Guid:
      return { raw: value.toLowerCase() };
    case DataType.LocalizedText:
      return { raw: value?.text ?? "" };
    case DataType.ByteString:
      return { raw: value?.toString("hex") ?? "" };
    case DataType.DateTime:
      return { raw: value?.toJSON() ?? "" };
    default:
      return undefined;
  }
}

/** Throws if the type can't hold it. A text must be as a read gives it, or it couldn't be read back. */
export function variantOf(raw: Raw, dataType: DataType, say: Messages): VariantOptions {
  return { dataType, arrayType: VariantArrayType.Scalar, value: valueOfType(raw, dataType, say) };
}

function valueOfType(raw: Raw, dataType: DataType, say: Messages): unknown {
  const name = DataType[dataType];
  const integer = INTEGERS[dataType];
  if (integer) {
    const whole = asWhole(raw, { name, ...integer }, say);
    const bits = BigInt.asUintN(64, whole);
    return integer.bits === 64 ? [Number(bits >> 32n), Number(bits & 0xffffffffn)] : Number(whole);
  }
  if (dataType === DataType.Float || dataType === DataType.Double) return asFloat(raw, name, say);
  if (dataType === DataType.Boolean && (raw === 0 || raw === 1)) return raw === 1;
  if (typeof raw !== "string") throw misfit(raw, name, say);
  if (dataType === DataType.String) return raw;
  if (dataType === DataType.LocalizedText) return { text: raw };
  if (dataType === DataType.Guid && /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/.test(raw)) return raw;
  if (dataType === DataType.ByteString && /^(?:[\da-f]{2})*$/.test(raw)) return Buffer.from(raw, "hex");
  if (dataType === DataType.DateTime && new Date(raw).toJSON() === raw) return new Date(raw);
  throw misfit(raw, name, say);
}
