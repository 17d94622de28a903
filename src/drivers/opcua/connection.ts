// One secure channel and its session. When either breaks, the whole is dropped: the library's own repair is never used.
import { X509Certificate } from "node:crypto";
import {
  AttributeIds,
  type ClientSession,
  coerceNodeId,
  type DataValue,
  type EndpointDescription,
  MessageSecurityMode,
  type NodeId,
  OPCUAClient,
  SecurityPolicy,
  setDebugLogger,
  setErrorLogger,
  setWarningLogger,
  UserTokenType,
  VariableIds,
} from "node-opcua-client";
import { Failure, hasCode, messageOf } from "../../base/errors.ts";
import type { Services } from "../../base/services.ts";
import { clip, oneLine } from "../../base/text.ts";
import { atMost } from "../../base/waiting.ts";
import { answerTo, unreachable } from "../client/client.ts";
import type { ShownCertificate } from "../driver.ts";
import { type Identity, identityOf, ownCertificatePath, trust, trustedFor } from "./certificates.ts";
import type { NodeName, OpcuaSettings } from "./settings.ts";

// It would write to the console, which can block the daemon. What matters reaches us as an error.
for (const setLogger of [setDebugLogger, setWarningLogger, setErrorLogger]) setLogger(() => {});

const MODES = {
  sign_and_encrypt: MessageSecurityMode.SignAndEncrypt,
  sign: MessageSecurityMode.Sign,
  none: MessageSecurityMode.None,
};
/** The best first. Those that rest on SHA-1 are withdrawn from the standard. */
const POLICIES: string[] = [
  SecurityPolicy.Aes256_Sha256_RsaPss,
  SecurityPolicy.Aes128_Sha256_RsaOaep,
  SecurityPolicy.Basic256Sha256,
];
/** A session that we couldn't close takes up one of a PLC's few for this long. */
const SESSION_MS = 30_000;
const CLOSE_MS = 250;
/** With these a server turns one request down, and the session goes on. */
const REFUSAL = /BadTooMany(?:Operations|Subscriptions|MonitoredItems)|BadServiceUnsupported|BadNotImplemented/;

export interface Target {
  settings: OpcuaSettings;
  device: string;
  folder: string;
  services: Services;
}

export class Connection {
  private client: OPCUAClient | undefined;
  private active: ClientSession | undefined;
  private namespaces: string[] = [];

  /** `broke` is called if it ends by itself. */
  constructor(
    private readonly target: Target,
    private readonly broke: () => void = () => {},
  ) {}

  get isOpen(): boolean {
    return this.active !== undefined;
  }

  /** What the server offers. Anyone at that address can say this. */
  async endpoints(): Promise<EndpointDescription[]> {
    try {
      return await this.answer((await this.connect()).getEndpoints());
    } finally {
      await this.close();
    }
  }

  /** The endpoint that the settings ask for, with the certificate that it shows. Throws if there is none. */
  choose(endpoints: readonly EndpointDescription[]): { endpoint: EndpointDescription; certificate?: X509Certificate } {
    const { settings, services } = this.target;
    const offered = endpoints.filter(({ securityMode }) => securityMode === MODES[settings.security]);
    const policies = settings.security === "none" ? [SecurityPolicy.None] : POLICIES;
    const [endpoint] = policies.flatMap((policy) =>
      offered.filter(({ securityPolicyUri }) => securityPolicyUri === policy),
    );
    if (!endpoint) {
      const named = endpoints.map(
        (one) => `${MessageSecurityMode[one.securityMode]} ${one.securityPolicyUri?.split("#")[1]}`,
      );
      const cause = services.say.client.noEndpoint(settings.security, clip([...new Set(named)].join(", "), 300));
      throw unreachable(settings.url, cause, services);
    }
    if (settings.security === "none") return { endpoint };
    return { endpoint, certificate: new X509Certificate(endpoint.serverCertificate) };
  }

  /** With `trustsAny`, for a look that sends no password and writes nothing. */
  async open(trustsAny = false): Promise<void> {
    const { settings, folder, device, services } = this.target;
    const { url, username: userName, password = "" } = settings;
    try {
      const { endpoint, certificate } = this.choose(await this.endpoints());
      const trusted = certificate && !trustsAny ? await trustedFor(folder, url) : certificate;
      if (certificate?.fingerprint256 !== trusted?.fingerprint256)
        throw unreachable(url, services.say.client.untrusted(device, trusted !== undefined), services);
      const client = await this.connect(certificate && { endpoint, identity: await identityOf(folder) });
      const user = userName ? ({ type: UserTokenType.UserName, userName, password } as const) : undefined;
      const session = await this.answer(client.createSession(user));
      const uris = await this.answer(session.read({ nodeId: VariableIds.Server_NamespaceArray }));
      this.namespaces = uris.value.value ?? [];
      this.active = session;
      client.on("close", () => this.client === client && this.fail());
    } catch (error) {
      void this.close();
      throw hasCode(error, "device_unavailable") ? error : unreachable(url, this.causeOf(error), services);
    }
  }

  /** Undefined if the server has no such namespace. */
  nodeId({ namespace, id }: NodeName): NodeId | undefined {
    const index = typeof namespace === "number" ? namespace : this.namespaces.indexOf(namespace);
    return index < 0 ? undefined : coerceNodeId(`ns=${index};${id}`);
  }

  /** As a config names it, by its namespace's URI. */
  nameOf(node: NodeId): string {
    const uri = this.namespaces[node.namespace]?.replaceAll("%", "%25").replaceAll(";", "%3B");
    return uri === undefined ? node.toString() : node.toString().replace(/^ns=\d+/, () => `nsu=${uri}`);
  }

  read(nodes: readonly NodeId[], attributeId = AttributeIds.Value): Promise<DataValue[]> {
    if (nodes.length === 0) return Promise.resolve([]);
    return this.ask((session) => session.read(nodes.map((nodeId) => ({ nodeId, attributeId }))));
  }

  /** Any failure but a refusal ends the connection, so that no late reply is ever used. */
  async ask<Reply>(request: (session: ClientSession) => Promise<Reply>, moreMs = 0): Promise<Reply> {
    const { settings, services } = this.target;
    const { active } = this;
    if (!active) throw unreachable(settings.url, services.say.connectionLost, services);
    try {
      return await this.answer(request(active), moreMs);
    } catch (error) {
      const [refusal] = REFUSAL.exec(messageOf(error)) ?? [];
      if (refusal) throw new Failure("device_error", services.say.client.answered(refusal));
      if (this.active === active) this.fail();
      throw hasCode(error, "device_unavailable") ? error : unreachable(settings.url, this.causeOf(error), services);
    }
  }

  /** Never throws. */
  async close(): Promise<void> {
    const { client, active } = this;
    const { clock } = this.target.services;
    this.client = this.active = undefined;
    if (active) await atMost(clock, CLOSE_MS, active.close(true));
    if (client) await atMost(clock, CLOSE_MS, client.disconnect());
  }

  private fail(): void {
    void this.close();
    this.broke();
  }

  private async connect(secure?: { endpoint: EndpointDescription; identity: Identity }): Promise<OPCUAClient> {
    const { url, timeout } = this.target.settings;
    const { endpoint, identity } = secure ?? { identity: await identityOf(this.target.folder) };
    // With a provider of ours, the library keeps no folder of its own. The channel is encrypted to the trusted certificate.
    const client = OPCUAClient.create({
      applicationName: "hermes-edge",
      applicationUri: identity.uri,
      certificateKeyPairProvider: {
        getCertificate: () => identity.certificate,
        getCertificateChain: () => [identity.certificate],
        getPrivateKey: () => identity.key,
      },
      securityMode: endpoint?.securityMode,
      securityPolicy: endpoint?.securityPolicyUri ?? undefined,
      serverCertificate: endpoint && new X509Certificate(endpoint.serverCertificate).raw,
      // A server names itself as it likes, and the config says where it is.
      endpointMustExist: false,
      // A channel that is only signed would show a password that the server asks for in the clear.
      requireTrustedServerForUserName: this.target.settings.security === "sign",
      connectionStrategy: { maxRetry: 0 },
      requestedSessionTimeout: SESSION_MS,
      defaultTransactionTimeout: SESSION_MS + 2 * timeout,
    });
    this.client = client;
    await this.answer(client.connect(url)).catch((error) => {
      const { services } = this.target;
      throw hasCode(error, "device_unavailable") ? error : unreachable(url, this.causeOf(error, !!secure), services);
    });
    return client;
  }

  private answer<Reply>(request: Promise<Reply>, moreMs = 0): Promise<Reply> {
    const { settings, services } = this.target;
    return answerTo(request, { url: settings.url, timeout: settings.timeout + moreMs }, services);
  }

  /** The library tells its causes only in words. */
  private causeOf(error: unknown, isSecuring = false): string {
    const { say } = this.target.services;
    const message = messageOf(error);
    const [system = ""] = /\bE[A-Z]{5,}\b/.exec(message) ?? [];
    const [status = ""] = /\bBad[A-Z]\w+/.exec(message) ?? [];
    if (say.networkErrors[system] && system !== "ECONNRESET") return say.networkErrors[system];
    if (/UserAccess|IdentityToken/.test(status) || /user token policy/i.test(message))
      return say.client.loginRefused(status || "BadIdentityTokenRejected");
    if (/Certificate|SecurityChecks/.test(status) || isSecuring)
      return say.client.notTrustedThere(ownCertificatePath(this.target.folder), status);
    return status || clip(oneLine(message), 200);
  }
}

export async function certificateOf(target: Target): Promise<ShownCertificate | undefined> {
  const { folder, settings } = target;
  const connection = new Connection(target);
  const { certificate } = connection.choose(await connection.endpoints());
  if (!certificate) return undefined;
  const accept = () => trust(folder, settings.url, certificate);
  return { certificate, trusted: await trustedFor(folder, settings.url), ownPath: ownCertificatePath(folder), accept };
}
