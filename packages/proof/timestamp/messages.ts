// The query and the reply of RFC 3161, section 2.4. A reply holds a SignedData of RFC 5652, section 5.
import * as asn1 from "asn1js";

/** Its message is a sentence about the reply. */
export class Fault extends Error {}

export type Bytes = Uint8Array<ArrayBuffer>;

const OID = {
  sha256: "2.16.840.1.101.3.4.2.1",
  signedData: "1.2.840.113549.1.7.2",
  tstInfo: "1.2.840.113549.1.9.16.1.4",
  contentType: "1.2.840.113549.1.9.3",
  messageDigest: "1.2.840.113549.1.9.4",
  signingCertificate: "1.2.840.113549.1.9.16.2.12",
  signingCertificateV2: "1.2.840.113549.1.9.16.2.47",
  rsaPss: "1.2.840.113549.1.1.10",
};
const HASHES: Partial<Record<string, string>> = {
  [OID.sha256]: "SHA-256",
  "2.16.840.1.101.3.4.2.2": "SHA-384",
  "2.16.840.1.101.3.4.2.3": "SHA-512",
};

/** A hash, with WebCrypto's name for its algorithm. */
export interface Digest {
  algorithm: string;
  value: Bytes;
}

export interface Reply {
  imprint: Digest;
  at: Date;
  nonce: bigint | undefined;
  certificates: Bytes[];
  /** The TSTInfo, from which the first three fields are read. */
  content: Bytes;
  /** What the signature is over, from which the next two fields are read. */
  signedAttributes: Bytes;
  contentDigest: Digest;
  signerCertificate: Digest;
  signature: Bytes;
  /** Only for RSASSA-PSS. */
  saltLength: number | undefined;
}

export function writeQuery(sha256: Bytes, nonce: bigint): Uint8Array {
  const sequence = (...value: asn1.BaseBlock[]): asn1.Sequence => new asn1.Sequence({ value });
  const algorithm = sequence(new asn1.ObjectIdentifier({ value: OID.sha256 }), new asn1.Null());
  const imprint = sequence(algorithm, new asn1.OctetString({ valueHex: sha256 }));
  const [version, certReq] = [new asn1.Integer({ value: 1 }), new asn1.Boolean({ value: true })];
  return new Uint8Array(sequence(version, imprint, asn1.Integer.fromBigInt(nonce), certReq).toBER());
}

type Part = asn1.BaseBlock | undefined;

const malformed = (): Fault => new Fault("It is not a timestamp reply as RFC 3161 has it.");

function as<T>(kind: new () => T, part: Part): T {
  if (part instanceof kind) return part;
  throw malformed();
}

function parse(bytes: Uint8Array): Part {
  const { offset, result } = asn1.fromBER(bytes);
  if (offset !== bytes.length) throw malformed();
  return result;
}

const partsOf = (part: Part): asn1.BaseBlock[] => as(asn1.Constructed, part).valueBlock.value;
const oidOf = (part: Part): string => as(asn1.ObjectIdentifier, part).getValue();
const octetsOf = (part: Part): Bytes => new Uint8Array(as(asn1.OctetString, part).getValue());
const numberOf = (part: Part): number => Number(as(asn1.Integer, part).toBigInt());
const encodingOf = (part: Part): Bytes => new Uint8Array(as(asn1.Constructed, part).valueBeforeDecodeView);

const CONTEXT_SPECIFIC = 3;
const tagged = (parts: Part[], tag: number): Part =>
  parts.find((part) => part?.idBlock.tagClass === CONTEXT_SPECIFIC && part.idBlock.tagNumber === tag);

function hashOf(identifier: Part): string {
  const name = HASHES[oidOf(partsOf(identifier)[0])];
  if (!name) throw new Fault("It uses another hash than SHA-256, SHA-384 or SHA-512.");
  return name;
}

/** What a ContentInfo or an EncapsulatedContentInfo holds. */
function contentOf(info: Part, type: string): Part {
  const [oid, content] = partsOf(info);
  if (oidOf(oid) !== type) throw malformed();
  return partsOf(content)[0];
}

function readInfo(content: Bytes): Pick<Reply, "imprint" | "at" | "nonce"> {
  const [version, , imprint, , time, ...optional] = partsOf(parse(content));
  if (numberOf(version) !== 1) throw malformed();
  const [algorithm, value] = partsOf(imprint);
  return {
    imprint: { algorithm: hashOf(algorithm), value: octetsOf(value) },
    at: as(asn1.GeneralizedTime, time).toDate(),
    nonce: optional.find((part) => part instanceof asn1.Integer)?.toBigInt(),
  };
}

/** RFC 2634, section 5.4, or RFC 5035. The first certificate that the attribute names is the signer's. */
function readSignerCertificate(first: Part, second: Part): Digest {
  if (!first && !second) throw new Fault("It does not name the certificate that signed it.");
  const [one, two] = partsOf(partsOf(partsOf(second ?? first)[0])[0]);
  if (one instanceof asn1.Sequence) return { algorithm: hashOf(one), value: octetsOf(two) };
  return { algorithm: second ? "SHA-256" : "SHA-1", value: octetsOf(one) };
}

function readSaltLength(signatureAlgorithm: Part): number | undefined {
  const [oid, parameters] = partsOf(signatureAlgorithm);
  if (oidOf(oid) !== OID.rsaPss) return undefined;
  const given = tagged(partsOf(parameters), 2);
  return given ? numberOf(partsOf(given)[0]) : 20;
}

export function readReply(response: Uint8Array): Reply {
  const [statusInfo, token] = partsOf(parse(response));
  const status = numberOf(partsOf(statusInfo)[0]);
  if (status !== 0 && status !== 1) throw new Fault(`The authority gave no timestamp: its status is ${status}.`);
  const [, , encapsulated, ...rest] = partsOf(contentOf(token, OID.signedData));
  const [signer, ...others] = partsOf(rest.at(-1));
  const [, , digestAlgorithm, attributes, signatureAlgorithm, signature] = partsOf(signer);
  const signed = new Map(partsOf(attributes).map((one) => [oidOf(partsOf(one)[0]), partsOf(partsOf(one)[1])[0]]));
  if (others.length > 0 || oidOf(signed.get(OID.contentType)) !== OID.tstInfo) throw malformed();
  const content = octetsOf(contentOf(encapsulated, OID.tstInfo));
  const certificates = tagged(rest, 0);
  return {
    ...readInfo(content),
    certificates: (certificates ? partsOf(certificates) : [])
      .filter((one) => one instanceof asn1.Sequence)
      .map(encodingOf),
    content,
    // Section 5.4: they are signed with the tag of a SET.
    signedAttributes: encodingOf(attributes).fill(0x31, 0, 1),
    contentDigest: { algorithm: hashOf(digestAlgorithm), value: octetsOf(signed.get(OID.messageDigest)) },
    signerCertificate: readSignerCertificate(signed.get(OID.signingCertificate), signed.get(OID.signingCertificateV2)),
    signature: octetsOf(signature),
    saltLength: readSaltLength(signatureAlgorithm),
  };
}
