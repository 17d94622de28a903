// One subscription, and the loop of Publish requests that carries it (OPC 10000-4, 5.13 and 5.14).
// The loop is ours, so that a subscription which falls silent ends the connection. Its last values can't pass for current.
import { promisify } from "node:util";
import {
  AttributeIds,
  type ClientSession,
  type ClientSessionPublishService,
  type ClientSessionRawSubscriptionService,
  DataChangeNotification,
  type DataValue,
  MonitoringMode,
  type NodeId,
  PublishRequest,
  type PublishResponse,
  StatusChangeNotification,
  TimestampsToReturn,
} from "node-opcua-client";
import type { Connection } from "./connection.ts";

/** How often a server with nothing to tell says so. */
const KEEP_ALIVE_MS = 1000;
const LIFETIME_MS = 30_000;
/** So that a short pulse between two replies is seen, as far as the server samples it. */
const QUEUE_SIZE = 8;
/** Bounds the time that one reply takes to decode. */
const MAX_NOTIFICATIONS = 250;

/** The library has these on every session, and leaves them out of its type. */
const rawServices = (session: ClientSession) =>
  session as ClientSession & ClientSessionRawSubscriptionService & ClientSessionPublishService;

export class Subscription<Item> {
  private readonly items: Item[] = [];
  private id: number | undefined;

  /** `changed` never gets one item twice at a time. */
  constructor(
    private readonly connection: Connection,
    private readonly samplingMs: number,
    private readonly changed: (values: Map<Item, DataValue>) => void,
  ) {}

  /** An item that the server won't monitor is never told of. */
  async add(wanted: readonly { item: Item; nodeId: NodeId }[]): Promise<void> {
    const subscriptionId = this.id ?? (await this.create());
    const itemsToCreate = wanted.map(({ item, nodeId }) => ({
      itemToMonitor: { nodeId, attributeId: AttributeIds.Value },
      monitoringMode: MonitoringMode.Reporting,
      requestedParameters: {
        clientHandle: this.items.push(item),
        samplingInterval: this.samplingMs,
        queueSize: QUEUE_SIZE,
        discardOldest: true,
      },
    }));
    const request = { subscriptionId, timestampsToReturn: TimestampsToReturn.Neither, itemsToCreate };
    await this.connection.ask((session) => rawServices(session).createMonitoredItems(request));
  }

  private async create(): Promise<number> {
    const intervalMs = Math.min(this.samplingMs, KEEP_ALIVE_MS);
    const created = await this.connection.ask((session) =>
      rawServices(session).createSubscription({
        requestedPublishingInterval: intervalMs,
        requestedMaxKeepAliveCount: Math.ceil(KEEP_ALIVE_MS / intervalMs),
        requestedLifetimeCount: Math.ceil(LIFETIME_MS / intervalMs),
        maxNotificationsPerPublish: MAX_NOTIFICATIONS,
        publishingEnabled: true,
      }),
    );
    this.id = created.subscriptionId;
    // Servers differ by a cycle or two in how they count.
    const silenceMs = created.revisedPublishingInterval * (created.revisedMaxKeepAliveCount + 2);
    this.listen(created.subscriptionId, silenceMs).catch(() => this.connection.close());
    return this.id;
  }

  /** Ends only by throwing. */
  private async listen(subscriptionId: number, silenceMs: number): Promise<never> {
    let subscriptionAcknowledgements: { subscriptionId: number; sequenceNumber: number }[] = [];
    const publish = async (session: ClientSession): Promise<PublishResponse> => {
      const request = new PublishRequest({ subscriptionAcknowledgements });
      const response = await promisify(rawServices(session).publish).call(session, request);
      const ending = response?.notificationMessage.notificationData?.find(
        (one) => one instanceof StatusChangeNotification,
      );
      if (!response || ending) throw new Error(ending?.status.name);
      return response;
    };
    for (;;) {
      const { notificationData, sequenceNumber } = (await this.connection.ask(publish, silenceMs)).notificationMessage;
      subscriptionAcknowledgements = notificationData?.length ? [{ subscriptionId, sequenceNumber }] : [];
      for (const data of notificationData ?? []) if (data instanceof DataChangeNotification) this.tell(data);
    }
  }

  /** An item's queued values come one after the other, so each goes into a round of its own. */
  private tell({ monitoredItems }: DataChangeNotification): void {
    const rounds: Map<Item, DataValue>[] = [];
    for (const { clientHandle, value } of monitoredItems ?? []) {
      const item = this.items[clientHandle - 1];
      if (item === undefined) continue;
      const round = rounds.find((one) => !one.has(item));
      if (round) round.set(item, value);
      else rounds.push(new Map([[item, value]]));
    }
    for (const round of rounds) this.changed(round);
  }
}
