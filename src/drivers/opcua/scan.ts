// Browses a server's Objects folder, and lists its scalar variables as points.
import {
  AttributeIds,
  BrowseDirection,
  browseAll,
  MessageSecurityMode,
  NodeClass,
  type NodeId,
  type ReferenceDescription,
  resolveNodeId,
} from "node-opcua-client";
import { hasCode } from "../../base/errors.ts";
import type { ClientContext } from "../client/client.ts";
import { BY_ADDRESS, type Found, type FoundPoint, MAX_FOUND, NoValue } from "../driver.ts";
import { Connection } from "./connection.ts";
import type { NodeName, OpcuaSettings } from "./settings.ts";
import { sampleOf } from "./variant.ts";

const MAX_BROWSED = 10 * MAX_FOUND;
const HAS_PROPERTY = "ns=0;i=46";
/** Of UserAccessLevel. */
const CURRENT_WRITE = 0b10;
const ALL_FIELDS = 63;

/** At a bare address it has no login, so it needs to trust nobody. It takes the best security that lets it in. */
export async function scan(settings: OpcuaSettings, context: ClientContext<NodeName>): Promise<Found> {
  if (context.device !== BY_ADDRESS) return await browse(new Connection({ ...context, settings }), false);
  const endpoints = await new Connection({ ...context, settings }).endpoints();
  const offers = (mode: MessageSecurityMode) => endpoints.some(({ securityMode }) => securityMode === mode);
  const open = (security: OpcuaSettings["security"]) =>
    browse(new Connection({ ...context, settings: { ...settings, security } }), true);
  if (!offers(MessageSecurityMode.SignAndEncrypt)) {
    const security = offers(MessageSecurityMode.Sign) ? "sign" : "none";
    return { ...(await open(security)), settings: { security } };
  }
  return await open("sign_and_encrypt").catch((error) =>
    hasCode(error, "device_unavailable") && offers(MessageSecurityMode.None) ? open("none") : Promise.reject(error),
  );
}

async function browse(connection: Connection, trustsAny: boolean): Promise<Found> {
  await connection.open(trustsAny);
  try {
    const points: FoundPoint[] = [];
    const queue = [{ nodeId: resolveNodeId("ObjectsFolder"), path: [] as string[], isVariable: false }];
    const seen = new Set<string>();
    for (const { nodeId, path, isVariable } of queue) {
      if (points.length > MAX_FOUND) break;
      const children = await childrenOf(connection, nodeId);
      // Its holder's name tells two Speeds apart. The whole path would be too long to say.
      if (isVariable) points.push(...(await describe(connection, nodeId, path.slice(-2).join(" "), children)));
      for (const child of children) {
        const { nodeId, displayName, browseName, referenceTypeId, nodeClass } = child;
        // Namespace 0 is the server's own machinery.
        const isNew = nodeId.namespace !== 0 && !seen.has(nodeId.toString()) && seen.size < MAX_BROWSED;
        if (!isNew || (referenceTypeId.toString() === HAS_PROPERTY && (isVariable || browseName.namespaceIndex === 0)))
          continue;
        seen.add(nodeId.toString());
        const name = displayName.text ?? browseName.name ?? "";
        queue.push({ nodeId, path: [...path, name], isVariable: nodeClass === NodeClass.Variable });
      }
    }
    return { name: undefined, settings: {}, points };
  } finally {
    await connection.close();
  }
}

async function childrenOf(connection: Connection, nodeId: NodeId): Promise<ReferenceDescription[]> {
  const wanted = {
    ...{ nodeId, browseDirection: BrowseDirection.Forward, referenceTypeId: "HierarchicalReferences" },
    ...{ includeSubtypes: true, nodeClassMask: NodeClass.Object | NodeClass.Variable, resultMask: ALL_FIELDS },
  };
  return (await connection.ask((session) => browseAll(session, wanted))).references ?? [];
}

async function describe(
  connection: Connection,
  nodeId: NodeId,
  label: string,
  children: readonly ReferenceDescription[],
): Promise<FoundPoint[]> {
  const attributes = [AttributeIds.Value, AttributeIds.UserAccessLevel, AttributeIds.DataType];
  const [value, access, type] = await connection.ask((session) =>
    session.read(attributes.map((attributeId) => ({ nodeId, attributeId }))),
  );
  const sample = value && sampleOf(value);
  // One with a bad status may have a value tomorrow. An array or a structure never will.
  if (!sample || (sample instanceof NoValue && value.statusCode.isGood())) return [];
  const declared: NodeId | null = type?.value.value;
  // An enumeration keeps its names on its type.
  const ofType = declared && declared.namespace !== 0 ? await childrenOf(connection, declared) : [];
  const property = async (name: string) => {
    const found = [...children, ...ofType].find(({ browseName }) => browseName.name === name);
    return found && (await connection.read([found.nodeId]))[0]?.value.value;
  };
  const texts: { text: string | null }[] = (await property("EnumStrings")) ?? [];
  const values: { value: number[]; displayName: { text: string | null } }[] = (await property("EnumValues")) ?? [];
  const states: [number, string][] = [
    ...texts.map(({ text }, at): [number, string] => [at, text ?? ""]),
    ...values.map(({ value: [, low = 0], displayName }): [number, string] => [low | 0, displayName.text ?? ""]),
  ];
  const raw = sample instanceof NoValue ? undefined : sample.raw;
  const isBoolean = typeof raw === "boolean" || declared?.toString() === "ns=0;i=1";
  const keys = {
    node: connection.nameOf(nodeId),
    type: isBoolean ? "boolean" : typeof raw === "string" ? "text" : undefined,
  };
  const unit = (await property("EngineeringUnits"))?.displayName?.text;
  const isWritable = Boolean(access?.value.value & CURRENT_WRITE);
  return [
    { label, keys, unit, states: keys.type ? [] : states, isWritable, value: String(raw ?? value.statusCode.name) },
  ];
}
