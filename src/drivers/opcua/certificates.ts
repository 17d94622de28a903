// The home's `certificates/`: this box's own for OPC UA, and that of each server which a person has trusted.
import { X509Certificate } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import {
  CertificatePurpose,
  createSelfSignedCertificate,
  generatePrivateKey,
  makePrivateKeyFromPem,
  type PrivateKey,
  privateKeyToPEM,
} from "node-opcua-crypto/web";
import { systemCode } from "../../base/errors.ts";
import { replaceFile } from "../../base/files.ts";

/** A box may have no clock when it makes its certificate, and nobody to renew it. */
const VALIDITY = { notBefore: new Date("2025-01-01"), notAfter: new Date("2075-01-01") };

export interface Identity {
  certificate: Buffer;
  key: PrivateKey;
  /** A server refuses a session whose application URI isn't the certificate's. */
  uri: string;
}

/** By home. Devices that start together must not each make their own. */
const identities = new Map<string, Promise<Identity>>();

function readIfThere(path: string): Promise<Buffer | undefined> {
  return readFile(path).catch((error) => (systemCode(error) === "ENOENT" ? undefined : Promise.reject(error)));
}

export function ownCertificatePath(folder: string): string {
  return join(folder, "certificates", "opcua-client.crt");
}

/** It is made at its first use. */
export function identityOf(folder: string): Promise<Identity> {
  return identities.getOrInsertComputed(folder, () => loadIdentity(folder).finally(() => identities.delete(folder)));
}

async function loadIdentity(folder: string): Promise<Identity> {
  const paths = { certificate: ownCertificatePath(folder), key: join(folder, "certificates", "opcua-client.key") };
  let [certificate, key] = (await Promise.all([paths.certificate, paths.key].map(readIfThere))).map((one) =>
    one?.toString(),
  );
  if (!certificate || !key) {
    const privateKey = await generatePrivateKey(2048);
    const names = { subject: "/CN=hermes-edge", applicationUri: `urn:${hostname()}:hermes-edge`, dns: [hostname()] };
    const purpose = CertificatePurpose.ForApplication;
    certificate = (await createSelfSignedCertificate({ privateKey, ...names, ...VALIDITY, purpose })).cert;
    key = (await privateKeyToPEM(privateKey)).privPem;
    await mkdir(join(folder, "certificates"), { recursive: true });
    await replaceFile(paths.key, key);
    await replaceFile(paths.certificate, certificate);
  }
  const { raw, subjectAltName = "" } = new X509Certificate(certificate);
  return { certificate: raw, key: makePrivateKeyFromPem(key), uri: /URI:([^,]+)/.exec(subjectAltName)?.[1] ?? "" };
}

/** By the server's address, so that it holds for any name that the config gives the device. */
function trustedPath(folder: string, url: string): string {
  return join(folder, "certificates", `opcua-server-${new URL(url).host.replace(/[^\w.-]/g, "_")}.crt`);
}

export async function trustedFor(folder: string, url: string): Promise<X509Certificate | undefined> {
  const pem = await readIfThere(trustedPath(folder, url));
  return pem && new X509Certificate(pem);
}

export async function trust(folder: string, url: string, certificate: X509Certificate): Promise<void> {
  await mkdir(join(folder, "certificates"), { recursive: true });
  await replaceFile(trustedPath(folder, url), certificate.toString());
}
