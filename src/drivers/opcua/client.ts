// Values come by subscription. Whatever that can't vouch for is read at each poll.
import { AttributeIds, type DataType, type DataValue, getBuiltInDataType, type NodeId } from "node-opcua-client";
import { Failure, hasCode } from "../../base/errors.ts";
import type { Client, ClientContext } from "../client/client.ts";
import type { Member, Raw, Sample } from "../client/point.ts";
import { NoValue } from "../driver.ts";
import { Connection } from "./connection.ts";
import type { NodeName, OpcuaSettings } from "./settings.ts";
import { Subscription } from "./subscription.ts";
import { sampleOf, variantOf } from "./variant.ts";

const BATCH_SIZE = 200;
/** A server says this of a write that it has passed on, and heard no more of. */
const MAY_HAVE_ARRIVED = /Timeout|Communication|Uncertain/;

/** What is known of a point's node, for as long as the connection lasts. */
interface Node {
  member: Member<NodeName>;
  id: NodeId | undefined;
  type?: DataType;
  isMonitored?: boolean;
  /** The last that the subscription gave. */
  notified?: Sample | NoValue;
  /**
   * A write or a read is ahead of the subscription. If the value goes back before the server samples it, no notification
   * follows. So the node is read, until the subscription has caught up.
   */
  isAhead?: boolean;
  /** What that read gave, and whether a notification has been held back since, as one that was on its way. */
  read?: Sample | NoValue;
  hasWithheld?: boolean;
}

export class OpcuaClient implements Client<NodeName> {
  readonly batchSize = BATCH_SIZE;
  private link: { connection: Connection; subscription: Subscription<Node>; nodes: Map<Member<NodeName>, Node> };

  constructor(
    private readonly settings: OpcuaSettings,
    private readonly context: ClientContext<NodeName>,
  ) {
    this.link = this.newLink();
  }

  get isOpen(): boolean {
    return this.link.connection.isOpen;
  }

  open(): Promise<void> {
    this.link = this.newLink();
    return this.link.connection.open();
  }

  async read(members: readonly Member<NodeName>[], isPoll: boolean): Promise<(Sample | NoValue)[]> {
    const nodes = members.map((member) => this.nodeOf(member));
    const isVouchedFor = ({ notified, isAhead }: Node) =>
      isPoll && notified && !(notified instanceof NoValue) && !isAhead;
    const asked = nodes.flatMap((node) => (node.id && !isVouchedFor(node) ? { item: node, nodeId: node.id } : []));
    const values = await this.link.connection.read(asked.map(({ nodeId }) => nodeId));
    const read = new Map(asked.map(({ item }, at) => [item, this.take(item, values[at])]));
    for (const [node, sample] of read) {
      node.read = sample;
      node.isAhead = node.notified !== undefined && !isSame(sample, node.notified);
      node.hasWithheld &&= node.isAhead;
    }
    if (isPoll) await this.monitor(asked.filter(({ item }) => !item.isMonitored && item.type !== undefined));
    return nodes.map((node) => {
      if (!node.id) return new NoValue((say) => say.client.noNamespace(String(node.member.address.namespace)));
      return (
        (node.isAhead ? read.get(node) : (node.notified ?? read.get(node))) ?? new NoValue((say) => say.replyTooShort)
      );
    });
  }

  async prepareWrite(member: Member<NodeName>, raw: Raw): Promise<() => Promise<void>> {
    const { connection } = this.link;
    const { say } = this.context.services;
    const node = this.nodeOf(member);
    const nodeId = node.id;
    if (!nodeId) throw new Failure("device_error", say.client.noNamespace(String(member.address.namespace)));
    const value = { value: variantOf(raw, node.type ?? (await this.askType(node, nodeId)), say) };
    return async () => {
      Object.assign(node, { isAhead: true, read: undefined, hasWithheld: false });
      const status = await connection.ask((session) =>
        session.write({ nodeId, attributeId: AttributeIds.Value, value }),
      );
      if (status.name.startsWith("Good")) return;
      // The program in the PLC may have been changed.
      node.type = undefined;
      throw new Failure(
        MAY_HAVE_ARRIVED.test(status.name) ? "unknown" : "device_error",
        say.client.answered(status.name),
      );
    };
  }

  close(): Promise<void> {
    return this.link.connection.close();
  }

  private newLink(): OpcuaClient["link"] {
    const { settings, context } = this;
    const connection = new Connection({ ...context, settings }, () => context.listener.interrupted());
    const changed = (values: Map<Node, DataValue>) => {
      for (const [node, value] of values) {
        node.notified = this.take(node, value);
        if (node.hasWithheld || (node.read && isSame(node.read, node.notified))) node.isAhead = false;
        node.hasWithheld = node.isAhead;
        if (node.isAhead) context.listener.pollNow();
      }
      const current = [...values.keys()].filter(({ isAhead }) => !isAhead);
      const samples = current.flatMap(({ notified }) => notified ?? []);
      if (connection.isOpen)
        context.listener.samples(
          current.map(({ member }) => member),
          samples,
        );
    };
    return { connection, subscription: new Subscription(connection, settings.sampling, changed), nodes: new Map() };
  }

  private nodeOf(member: Member<NodeName>): Node {
    const { nodes, connection } = this.link;
    return nodes.getOrInsertComputed(member, () => ({ member, id: connection.nodeId(member.address) }));
  }

  private take(node: Node, value: DataValue | undefined): Sample | NoValue {
    const sample = value ? sampleOf(value) : new NoValue((say) => say.replyTooShort);
    if (!(sample instanceof NoValue)) node.type = value?.value.dataType;
    return sample;
  }

  /** A server that has no room for them is polled. */
  private async monitor(wanted: readonly { item: Node; nodeId: NodeId }[]): Promise<void> {
    if (wanted.length === 0) return;
    for (const { item } of wanted) item.isMonitored = true;
    await this.link.subscription.add(wanted).catch((error) => hasCode(error, "device_error") || Promise.reject(error));
  }

  /** That of its value, which also serves where it is declared as any number. With no good value, the declared one. */
  private async askType(node: Node, nodeId: NodeId): Promise<DataType> {
    const { connection } = this.link;
    const [value] = await connection.read([nodeId]);
    this.take(node, value);
    const declared = () => connection.ask((session) => getBuiltInDataType(session, nodeId).catch(() => undefined));
    const type = node.type ?? (await declared());
    if (type) return type;
    throw new Failure("device_error", this.context.services.say.client.answered(value?.statusCode.name ?? ""));
  }
}

function isSame(read: Sample | NoValue, notified: Sample | NoValue): boolean {
  return !(read instanceof NoValue) && !(notified instanceof NoValue) && Object.is(read.raw, notified.raw);
}
