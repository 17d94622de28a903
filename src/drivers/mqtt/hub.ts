import type { Services } from "../../base/services.ts";
import { newId } from "../../base/text.ts";
import type { Broker } from "../../links/mqtt/broker.ts";
import { Connection, type Message } from "../../links/mqtt/connection.ts";
import type { Plant } from "../../plant/plant.ts";
import { MqttDevice, type MqttDeviceConfig } from "./device.ts";

export function openDevices(configs: readonly MqttDeviceConfig[], plant: Plant, services: Services): MqttDevice[] {
  return [...Map.groupBy(configs, ({ broker }) => JSON.stringify(broker)).values()].flatMap((sharing) => {
    let hub: Hub | undefined;
    return sharing.map((config) => {
      hub ??= new Hub(config.broker, services);
      return hub.add(new MqttDevice(config, hub, plant, services));
    });
  });
}

/** The one connection of the devices on a broker. It is made when the first of them needs it. */
export class Hub {
  private readonly devices = new Set<MqttDevice>();
  private readonly byTopic = new Map<string, MqttDevice[]>();
  private opened: Connection | undefined;

  constructor(
    private readonly broker: Broker,
    private readonly services: Services,
  ) {}

  add(device: MqttDevice): MqttDevice {
    this.devices.add(device);
    for (const topic of device.topics) this.byTopic.set(topic, [...(this.byTopic.get(topic) ?? []), device]);
    return device;
  }

  async remove(device: MqttDevice): Promise<void> {
    this.devices.delete(device);
    if (this.devices.size === 0) await this.opened?.close();
  }

  get connection(): Connection {
    const each = (action: (device: MqttDevice) => void) => () => this.devices.forEach(action);
    // These come first, so that a dead device's retained values are known for that when they come.
    const availabilities = this.opened ? [] : [...this.devices].flatMap(({ config }) => config.availability ?? []);
    this.opened ??= new Connection(
      this.broker,
      {
        clientId: newId("hermes").replace("-", "src"),
        filters: [...new Set([...availabilities, ...this.byTopic.keys()])].map((filter) => ({ filter })),
        connected: each((device) => device.connected()),
        lost: each((device) => device.disconnected(this.connection.problem ?? "")),
        heard: (message) => this.pass(message),
      },
      this.services,
    );
    return this.opened;
  }

  private pass(message: Message): void {
    for (const device of this.byTopic.get(message.topic) ?? []) if (this.devices.has(device)) device.hear(message);
  }
}
