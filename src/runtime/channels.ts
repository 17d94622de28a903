import { Failure, messageOf } from "../base/errors.ts";
import type { Services } from "../base/services.ts";
import type { HttpParts } from "../channels/http/api.ts";
import type { HttpChannel } from "../channels/http/server.ts";
import type { ModbusServer } from "../channels/modbus/server.ts";
import type { MqttChannel, MqttParts } from "../channels/mqtt/channel.ts";
import type { Fleet } from "../channels/mqtt/fleet.ts";
import type { SiteState } from "../channels/mqtt/state.ts";
import type { ConsoleParts, SerialConsole } from "../channels/serial/console.ts";
import type { WecomChat } from "../channels/wecom/chat.ts";
import type { Diagnoses } from "../tasks/diagnoses.ts";
import type { SiteConfig } from "./config.ts";
import type { Reflex } from "./reflex.ts";

/** For the reply to the very reload that replaces a channel. */
const RELOAD_GRACE_MS = 5000;
const EXIT_GRACE_MS = 200;

/** The channels that a config asks for. One is started anew only if its own settings change. */
export class Channels {
  private mqtt: { link: unknown; channel: MqttChannel } | undefined;
  private console: { settings: unknown; channel: SerialConsole } | undefined;
  private http: { settings: unknown; channel: HttpChannel } | undefined;
  private wecom: { settings: unknown; channel: WecomChat } | undefined;
  private modbus: ModbusServer | undefined;
  private changing: Promise<unknown> = Promise.resolve();
  private wanted: SiteConfig | undefined;

  constructor(
    private readonly parts: MqttParts & ConsoleParts & HttpParts,
    private readonly services: Services,
  ) {}

  /** Doesn't wait: the reload may have come over the channel that it ends. */
  configure(config: SiteConfig): void {
    this.wanted = config;
    this.changeOver(RELOAD_GRACE_MS);
  }

  /** Resolves when each channel that is wanted has been started. */
  settled(): Promise<unknown> {
    return this.changing;
  }

  /** The other boxes, if there is a fleet. */
  get peers(): ReturnType<Fleet["peers"]> {
    return this.mqtt?.channel.fleet?.peers() ?? [];
  }

  get isConnected(): boolean {
    return this.mqtt?.channel.isConnected ?? false;
  }

  get httpUrl(): string | null {
    return this.http?.channel.url ?? null;
  }

  get modbusStatus(): ModbusServer["status"] {
    return this.modbus?.status ?? null;
  }

  fleet(): Fleet {
    const { say } = this.services;
    const { channel } = this.mqtt ?? {};
    if (!channel?.fleet) throw new Failure("invalid_config", say.noFleet);
    return channel.fleet;
  }

  problems(): string[] {
    const others = [this.console, this.http, this.wecom].flatMap((one) => one?.channel.problem ?? []);
    return [...(this.mqtt?.channel.problems() ?? []), ...others, this.modbus?.problem ?? []].flat();
  }

  close(): Promise<unknown> {
    this.wanted = undefined;
    this.changeOver(EXIT_GRACE_MS);
    return this.changing;
  }

  private changeOver(graceMs: number): void {
    this.changing = this.changing
      .then(() =>
        Promise.all([
          this.followMqtt(graceMs),
          this.followConsole(),
          this.followHttp(graceMs),
          this.followWecom(graceMs),
          this.followModbus(),
        ]),
      )
      .catch((error) => this.services.log.error("channel.failed", { error: messageOf(error) }));
  }

  private async followMqtt(graceMs: number): Promise<void> {
    if (this.mqtt && !Bun.deepEquals(this.mqtt.link, this.wanted?.mqtt?.link)) {
      await this.mqtt.channel.close(graceMs);
      this.mqtt = undefined;
    }
    const { MqttChannel } = this.wanted?.mqtt ? await import("../channels/mqtt/channel.ts") : {};
    const config = this.wanted?.mqtt;
    if (!config || !MqttChannel) return;
    if (this.mqtt) this.mqtt.channel.configure(config);
    else this.mqtt = { link: config.link, channel: new MqttChannel(config, this.parts, this.services) };
  }

  private async followHttp(graceMs: number): Promise<void> {
    const settings = this.wanted?.http;
    if (Bun.deepEquals(this.http?.settings, settings)) return;
    // The old one stops listening at once, so a stop is heard again while its last replies are still leaving.
    const closing = this.http?.channel.close(graceMs);
    this.http = undefined;
    if (settings) {
      const { HttpChannel } = await import("../channels/http/server.ts");
      const callback = (request: Request, url: URL) =>
        url.pathname === "/wecom" ? this.wecom?.channel.handle(request, url) : undefined;
      this.http = { settings, channel: new HttpChannel(settings, { ...this.parts, callback }, this.services) };
    }
    await Promise.all([closing, this.http?.channel.tried]);
  }

  private async followModbus(): Promise<void> {
    const { ModbusServer } = this.wanted?.modbusServer ? await import("../channels/modbus/server.ts") : {};
    const config = this.wanted?.modbusServer;
    if (config && Bun.deepEquals(this.modbus?.config.listen, config.listen)) return this.modbus?.configure(config);
    this.modbus?.close();
    this.modbus = config && ModbusServer && new ModbusServer(config, this.parts, this.services);
    await this.modbus?.tried;
  }

  private async followWecom(graceMs: number): Promise<void> {
    const settings = this.wanted?.wecom;
    if (Bun.deepEquals(this.wecom?.settings, settings)) return;
    this.wecom?.channel.close(graceMs);
    this.wecom = undefined;
    if (!settings) return;
    const { WecomChat } = await import("../channels/wecom/chat.ts");
    this.wecom = { settings, channel: new WecomChat(settings, this.parts, this.services) };
  }

  private async followConsole(): Promise<void> {
    const { console: config, site } = this.wanted ?? {};
    const settings = [config, site?.language];
    if (Bun.deepEquals(this.console?.settings, settings)) return;
    await this.console?.channel.close();
    this.console = undefined;
    if (!config) return;
    const { SerialConsole } = await import("../channels/serial/console.ts");
    this.console = { settings, channel: new SerialConsole(config, this.parts, this.services) };
  }
}

export function siteState({ plant, alarms, gate }: Reflex, diagnoses: Diagnoses, config: () => SiteConfig): SiteState {
  const report = (alarm: string) => {
    const view = alarms.find(alarm)?.view();
    return view && { ...view, diagnosis: diagnoses.of(alarm) };
  };
  return {
    name: () => config().site.name,
    configHash: () => config().hash,
    plant,
    alarms: { names: () => alarms.names(), changed: alarms.changed, report },
    stop: () => gate.stop.engaged,
  };
}
