import * as z from "zod";
import { version } from "../../../package.json";
import type { AlarmView } from "../../automation/alarms/alarm.ts";
import type { AlarmReport } from "../../automation/alarms/operations.ts";
import type { Cancel } from "../../base/clock.ts";
import { Failure, messageOf } from "../../base/errors.ts";
import type { Emitter } from "../../base/events.ts";
import type { Services } from "../../base/services.ts";
import { jsonOf } from "../../base/text.ts";
import type { Connection } from "../../links/mqtt/connection.ts";
import type { Plant } from "../../plant/plant.ts";
import type { StopView } from "../../safety/stop.ts";
import type { Store } from "../../store/store.ts";
import type { MqttConfig } from "./config.ts";
import { MAX_ANNOUNCED_POINTS } from "./fleet.ts";
import { componentsOf, type Discoverable, discovery, discoveryTopic } from "./home-assistant.ts";
import { PointTopics } from "./points.ts";
import { Retained } from "./retained.ts";

/** The site, as far as a channel shows it without being asked. */
export interface SiteState {
  name(): string | undefined;
  configHash(): string;
  plant: Plant;
  alarms: {
    names(): string[];
    changed: Emitter<string>;
    report(name: string): (AlarmView & Pick<AlarmReport, "diagnosis">) | undefined;
  };
  stop(): StopView | null;
}

const FACT = "mqtt_retained";
/** What was left at the broker, so that it can be removed after a restart too. */
const left = z.object({ topics: z.array(z.string()), platforms: z.record(z.string(), z.string()) });

/** Everything that is retained: status, the stop, alarms, points, and the announcements to peers and to Home Assistant. */
export class StateTopics {
  private readonly retained: Retained;
  private readonly points: PointTopics;
  private readonly unwatch: Cancel[];
  private sweeping: Promise<unknown> = Promise.resolve();

  constructor(
    private config: MqttConfig,
    private readonly parts: { site: SiteState; store: Store; connection(): Connection },
    private readonly services: Services,
  ) {
    const { site, connection } = parts;
    this.retained = new Retained(connection);
    this.points = new PointTopics(config.link.topic, site.plant, this.retained, services.clock);
    this.points.configure(config);
    this.unwatch = [
      this.points.unwatch,
      site.alarms.changed.on((name) => this.publishAlarm(name)),
      services.notices.on(({ event }) => {
        if (event.startsWith("estop.")) this.publishStop();
        if (event === "alarm.diagnosed") for (const name of site.alarms.names()) this.publishAlarm(name);
      }),
    ];
  }

  configure(config: MqttConfig): void {
    this.config = config;
    this.points.configure(config);
    this.publishAll();
  }

  publishAll(): void {
    const { topic } = this.config.link;
    this.publishStop();
    for (const name of this.parts.site.alarms.names()) this.publishAlarm(name);
    this.points.publishAll();
    this.retained.update(`${topic}/announce`, () => this.announcement());
    // Last, so that nobody takes the values from before the outage for current.
    this.retained.update(`${topic}/status`, () => "online");
    this.sweeping = this.sweeping
      .then(() => this.sweep())
      .catch((error) => this.services.log.warn("mqtt.sweep_failed", { error: messageOf(error) }));
  }

  stop(): void {
    for (const cancel of this.unwatch.splice(0)) cancel();
    this.retained.stop();
  }

  private publishStop(): void {
    const { stop } = this.parts.site;
    this.retained.update(`${this.config.link.topic}/stop`, () => jsonOf({ engaged: stop() !== null, ...stop() }));
  }

  private publishAlarm(name: string): void {
    const { alarms } = this.parts.site;
    this.retained.update(`${this.config.link.topic}/alarms/${name}`, () => jsonOf(alarms.report(name)));
  }

  private announcement(): string {
    const { site } = this.parts;
    const { role, fleet } = this.config.link;
    const { points } = site.plant;
    const listed = points
      .slice(0, MAX_ANNOUNCED_POINTS)
      .map(({ name, label, unit = null, write }) => ({ name, label, unit, writable: write !== undefined }));
    return fleet
      ? jsonOf({
          site: site.name() ?? null,
          version,
          config: site.configHash(),
          role,
          point_count: points.length,
          points: listed,
        })
      : "";
  }

  /** Removes what the config no longer has, and tells Home Assistant what it has. */
  private async sweep(): Promise<void> {
    const { site, store, connection } = this.parts;
    if (!connection().isConnected) return;
    const before = await store.fact(FACT, left).catch(() => undefined);
    const { link, deadbands } = this.config;
    const { topic, role, discoveryPrefix } = link;
    const points = site.plant.points.filter(({ name }) => deadbands.has(name));
    // The runtime's own alarms come and go.
    const alarms = site.alarms.names().filter((name) => !name.includes(":"));
    const discoverable: Discoverable = { topic, role, site: site.name(), points, alarms };
    const components = discoveryPrefix ? componentsOf(discoverable) : {};
    const configTopics = discoveryPrefix ? [discoveryTopic(discoveryPrefix, topic)] : [];
    const topics = new Set([
      ...["status", "stop", "announce", ...site.alarms.names().map((name) => `alarms/${name}`)].map(
        (own) => `${topic}/${own}`,
      ),
      ...this.points.topics(),
      ...configTopics,
    ]);
    const publish = (where: string, payload: string) => connection().publish(where, payload, { qos: 1, retain: true });
    for (const configTopic of configTopics) {
      // An entity goes only if it is first named with nothing but its platform.
      const gone = Object.entries(before?.platforms ?? {}).filter(([key]) => !(key in components));
      const blanks = Object.fromEntries(gone.map(([key, p]) => [key, { p }]));
      if (gone.length > 0) await publish(configTopic, discovery(discoverable, { ...components, ...blanks }));
      await publish(configTopic, discovery(discoverable, components));
    }
    for (const old of before?.topics ?? []) {
      // One under another prefix may be forbidden by now, and is then left.
      if (!topics.has(old)) await publish(old, "").catch((error) => error instanceof Failure && Promise.reject(error));
    }
    const now = {
      topics: [...topics],
      platforms: Object.fromEntries(Object.entries(components).map(([key, { p }]) => [key, p])),
    };
    if (!Bun.deepEquals(before, now)) await store.setFact(FACT, now);
  }
}
