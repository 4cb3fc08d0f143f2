// @peculiar/x509 needs this to be loaded first.
import "reflect-metadata";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import {
  AsnEcSignatureFormatter,
  BasicConstraintsExtension,
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  KeyUsageFlags,
  KeyUsagesExtension,
  X509Certificate,
} from "@peculiar/x509";
import { type Bytes, Fault, type Reply } from "./messages.ts";

export type Certificate = X509Certificate;

/** Basic constraints, key usage, extended key usage, alternative names and policies. */
const UNDERSTOOD = ["2.5.29.19", "2.5.29.15", "2.5.29.37", "2.5.29.17", "2.5.29.32"];

export const readCertificate = (der: Bytes | ArrayBuffer): Certificate => new X509Certificate(der);

export function readNamed(file: string | Uint8Array): Certificate[] {
  const text = typeof file === "string" ? file : legacyHookDecode(file);
  // RFC 7468, section 2: white space is ignored, which the library's reader of PEM does not do.
  const blocks = text.match(/(?<=-----BEGIN CERTIFICATE-----)[^-]+(?=-----END CERTIFICATE-----)/g);
  try {
    if (blocks) return blocks.map((block) => new X509Certificate(block.replace(/\s/g, "")));
    return [readCertificate(typeof file === "string" ? new TextEncoder().encode(file) : new Uint8Array(file))];
  } catch {
    throw new Fault("It cannot be checked, because the certificate that was named is in neither PEM nor DER.");
  }
}

export async function hasSigned({ publicKey }: Certificate, reply: Reply): Promise<boolean> {
  const { saltLength, signature, signedAttributes, contentDigest } = reply;
  const name = saltLength === undefined ? publicKey.algorithm.name : "RSA-PSS";
  if (!["RSASSA-PKCS1-v1_5", "RSA-PSS", "ECDSA"].includes(name))
    throw new Fault("It is signed with neither RSA nor ECDSA.");
  const algorithm = { ...publicKey.algorithm, name, hash: contentDigest.algorithm, saltLength };
  const key = await publicKey.export(algorithm, ["verify"], crypto);
  const plain = new AsnEcSignatureFormatter().toWebSignature(algorithm, signature) ?? signature;
  return crypto.subtle.verify(algorithm, key, plain, signedAttributes);
}

function allows(certificate: Certificate, usages: number): boolean {
  const stated = certificate.getExtension(KeyUsagesExtension);
  return !stated || (stated.usages & usages) !== 0;
}

/** RFC 3161, section 2.3. */
export function isForTimestamps(certificate: Certificate): boolean {
  const purposes = certificate.getExtension(ExtendedKeyUsageExtension);
  return (
    purposes?.critical === true &&
    purposes.usages.join() === ExtendedKeyUsage.timeStamping &&
    allows(certificate, KeyUsageFlags.digitalSignature | KeyUsageFlags.nonRepudiation)
  );
}

export const isValidAt = ({ notBefore, notAfter }: Certificate, at: Date): boolean => notBefore <= at && at <= notAfter;

/** `below` counts the authorities between the issuer and the timestamp's own certificate. */
async function hasIssued(issuer: Certificate, certificate: Certificate, below: number): Promise<boolean> {
  const constraints = issuer.getExtension(BasicConstraintsExtension);
  return (
    issuer.subject === certificate.issuer &&
    constraints?.ca === true &&
    below <= (constraints.pathLength ?? below) &&
    allows(issuer, KeyUsageFlags.keyCertSign) &&
    certificate.signatureAlgorithm.hash?.name !== "SHA-1" &&
    certificate.verify({ publicKey: issuer, signatureOnly: true }, crypto)
  );
}

/** Whether certificates that were all valid at that time lead from the signer to a trusted one. */
export async function leadsTo(
  trusted: Certificate[],
  signer: Certificate,
  offered: Certificate[],
  at: Date,
): Promise<boolean> {
  const unused = new Set([...trusted, ...offered].filter((certificate) => isValidAt(certificate, at)));
  for (let reached = [signer], below = 0; reached.length > 0; below++) {
    if (reached.some((certificate) => trusted.some((one) => one.equal(certificate)))) return true;
    const issuers: Certificate[] = [];
    for (const certificate of reached) {
      if (certificate.extensions.some(({ critical, type }) => critical && !UNDERSTOOD.includes(type))) continue;
      for (const issuer of unused)
        if ((await hasIssued(issuer, certificate, below)) && unused.delete(issuer)) issuers.push(issuer);
    }
    reached = issuers;
  }
  return false;
}
