import { MAX_TIMESTAMP_BYTES } from "#core";
import {
  type Certificate,
  hasSigned,
  isForTimestamps,
  isValidAt,
  leadsTo,
  readCertificate,
  readNamed,
} from "./certificates.ts";
import { type Digest, Fault, type Reply, readReply, writeQuery } from "./messages.ts";

export interface StampedTime {
  at: string;
  /** The subject of the authority's certificate. */
  authority: string;
}

/** A `fault` is a sentence about the reply. */
export type TimestampCheck = { stamp: StampedTime; fault?: undefined } | { stamp?: undefined; fault: string };

const hashOf = async (algorithm: string, bytes: Uint8Array): Promise<Uint8Array<ArrayBuffer>> =>
  new Uint8Array(await crypto.subtle.digest(algorithm, new Uint8Array(bytes)));

const isDigestOf = async ({ algorithm, value }: Digest, bytes: Uint8Array): Promise<boolean> =>
  (await hashOf(algorithm, bytes)).join() === value.join();

async function signerOf(reply: Reply, candidates: Certificate[]): Promise<Certificate> {
  for (const one of candidates) if (await isDigestOf(reply.signerCertificate, new Uint8Array(one.rawData))) return one;
  throw new Fault("The certificate that signed it is not in it.");
}

interface Opened {
  reply: Reply;
  signer: Certificate;
  offered: Certificate[];
}

async function open(response: Uint8Array, file: Uint8Array, named: Certificate[]): Promise<Opened> {
  if (response.length > MAX_TIMESTAMP_BYTES) throw new Fault(`It is larger than ${MAX_TIMESTAMP_BYTES / 1024} KiB.`);
  const reply = readReply(response);
  if (!(await isDigestOf(reply.imprint, file))) throw new Fault("It stamps another file.");
  const offered = reply.certificates.map(readCertificate);
  const signer = await signerOf(reply, [...offered, ...named]);
  if (!(await isDigestOf(reply.contentDigest, reply.content)) || !(await hasSigned(signer, reply)))
    throw new Fault("Its signature does not match.");
  if (!isForTimestamps(signer)) throw new Fault("The certificate that signed it is not one for timestamps alone.");
  if (!isValidAt(signer, reply.at)) throw new Fault("The certificate that signed it was not valid at its time.");
  return { reply, signer, offered };
}

async function verdictOn(check: () => Promise<Opened>): Promise<TimestampCheck> {
  try {
    const { reply, signer } = await check();
    return { stamp: { at: reply.at.toISOString(), authority: signer.subject } };
  } catch (error) {
    // The libraries throw errors of many kinds at bytes that they cannot read.
    return { fault: error instanceof Fault ? error.message : "It has a part that cannot be read." };
  }
}

export const checkTrusted = (
  response: Uint8Array,
  file: Uint8Array,
  certificates: (string | Uint8Array)[],
): Promise<TimestampCheck> =>
  verdictOn(async () => {
    const trusted = certificates.flatMap(readNamed);
    const opened = await open(response, file, trusted);
    if (await leadsTo(trusted, opened.signer, opened.offered, opened.reply.at)) return opened;
    throw new Fault("Its authority is not the one that was named, nor one that this vouched for at its time.");
  });

export async function queryFor(
  file: Uint8Array,
): Promise<{ body: Uint8Array; check(response: Uint8Array): Promise<TimestampCheck> }> {
  // With its top bits fixed, the number is positive and has one encoding.
  const nonce = ((crypto.getRandomValues(new BigUint64Array(1))[0] as bigint) >> 2n) | (1n << 62n);
  return {
    body: writeQuery(await hashOf("SHA-256", file), nonce),
    check: (response) =>
      verdictOn(async () => {
        const opened = await open(response, file, []);
        if (opened.reply.nonce === nonce) return opened;
        throw new Fault("It answers another query: its nonce differs.");
      }),
  };
}
