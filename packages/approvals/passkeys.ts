import type { z } from "zod";
import { type Assertion, type Attestation, CreationOptions, type PasskeyProof, type RequestOptions } from "#api";
import { type Actor, digestOf, memberUri, type Principal, Refusal, sha256 } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { decisionChallenge, type Statement, verifyDecisionPasskey, webauthn } from "./assertion.ts";
import { requireFreshSignIn } from "./fresh-sign-in.ts";

interface Passkey {
  credentialId: string;
  publicKey: string;
  transports: string[];
  enrolledAt: Date;
}

// ES256 and RS256, which between them cover every platform and which any tool can check.
const ALGORITHMS = [-7, -257];

export function passkeyOf(tx: Tx, memberId: string): Promise<Passkey | undefined> {
  return tx.maybeOne<Passkey>(sql`
    select credential_id, public_key, transports, enrolled_at from tenant.passkeys where member_id = ${memberId}`);
}

export async function passkeyHolders(tx: Tx): Promise<string[]> {
  return (await tx.all<{ memberId: string }>(sql`select member_id from tenant.passkeys`)).map(
    ({ memberId }) => memberId,
  );
}

/** The challenge is derived from the grant, so no replica has to store it. The grant lasts ten minutes from sign-in. */
function enrolmentChallenge({ grantId }: Principal): Uint8Array<ArrayBuffer> {
  return new Uint8Array(Buffer.from(digestOf({ type: "countersign.enrolment.v1", grantId }), "hex"));
}

export async function enrolmentOptions(by: Principal, origin: string): Promise<CreationOptions> {
  requireFreshSignIn(by);
  const options = await (await webauthn()).generateRegistrationOptions({
    rpName: "Countersign",
    rpID: new URL(origin).hostname,
    userID: new TextEncoder().encode(by.memberId),
    userName: by.email,
    userDisplayName: `${by.name} (${by.tenantSlug})`,
    challenge: enrolmentChallenge(by),
    supportedAlgorithmIDs: ALGORITHMS,
    authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
  });
  return CreationOptions.parse(options);
}

/** A member has one passkey, and only a reset replaces it: otherwise a stolen password could enrol another. */
export async function enrolPasskey(
  tx: WriteTx,
  by: Principal,
  origin: string,
  { id, response }: z.infer<typeof Attestation>,
): Promise<void> {
  requireFreshSignIn(by);
  const { transports, ...attested } = response;
  const verification = await (await webauthn())
    .verifyRegistrationResponse({
      response: { id, rawId: id, type: "public-key", response: attested, clientExtensionResults: {} },
      expectedChallenge: Buffer.from(enrolmentChallenge(by)).toString("base64url"),
      expectedOrigin: origin,
      expectedRPID: new URL(origin).hostname,
      supportedAlgorithmIDs: ALGORITHMS,
      requireUserVerification: true,
    })
    .catch(() => undefined);
  if (!verification?.verified) throw new Refusal("invalid_input", "That passkey could not be verified. Start again.");
  const { id: credentialId, publicKey: key } = verification.registrationInfo.credential;
  const publicKey = Buffer.from(key).toString("base64url");
  const added = await tx.run(sql`
    insert into tenant.passkeys (member_id, credential_id, public_key, transports, enrolled_at)
    values (${by.memberId}, ${credentialId}, ${publicKey}, ${transports}, ${tx.now}) on conflict do nothing`);
  if (added === 0) {
    throw new Refusal(
      "conflict",
      "You have a passkey already, or this one is another member's. If yours is lost, ask an admin to reset your sign-in.",
    );
  }
  const data = { credentialId, publicKeySha256: sha256(publicKey) };
  await append(tx, by, { type: "passkey.enrolled", subject: memberUri(by.memberId), data });
}

export async function removePasskey(tx: WriteTx, by: Actor, memberId: string): Promise<void> {
  const removed = await tx.maybeOne<{ credentialId: string }>(sql`
    delete from tenant.passkeys where member_id = ${memberId} returning credential_id`);
  if (removed) await append(tx, by, { type: "passkey.removed", subject: memberUri(memberId), data: removed });
}

async function requirePasskey(tx: Tx, by: Principal): Promise<Passkey> {
  const passkey = await passkeyOf(tx, by.memberId);
  if (!passkey)
    throw new Refusal("passkey_required", "You have no passkey. Add one on your account page in the console.");
  return passkey;
}

export async function assertionOptions(
  tx: Tx,
  by: Principal,
  origin: string,
  statement: Statement,
): Promise<RequestOptions> {
  const { credentialId: id, transports } = await requirePasskey(tx, by);
  return {
    rpId: new URL(origin).hostname,
    challenge: decisionChallenge(statement),
    allowCredentials: [{ type: "public-key", id, transports }],
    userVerification: "required",
  };
}

/** Checks an assertion against the member's own passkey, and gives what is kept with the decision. */
export async function proveDecision(
  tx: Tx,
  by: Principal,
  origin: string,
  statement: Statement,
  { id, response }: z.infer<typeof Assertion>,
): Promise<PasskeyProof> {
  const { credentialId, publicKey } = await requirePasskey(tx, by);
  const proof = { credentialId, publicKey, rpId: new URL(origin).hostname, origin, ...response };
  if (id === credentialId && (await verifyDecisionPasskey(proof, statement))) return proof;
  throw new Refusal("passkey_required", "That is not your passkey's signature on this request and this decision.");
}
