import type { z } from "zod";
import {
  type Assertion,
  type Attestation,
  type ChangeOptions,
  CreationOptions,
  type NewPasskey,
  type PasskeyChange,
  type PasskeyView,
} from "#api";
import { type Actor, digestOf, MAX_PASSKEYS_PER_MEMBER, memberUri, type Principal, Refusal, sha256 } from "#core";
import { sql, type Tx } from "#db";
import { append, type WriteTx } from "#ledger";
import { challengeOf, webauthn } from "#proof";
import { requireFreshSignIn } from "./fresh-sign-in.ts";
import { type Passkey, passkeyId, passkeysOf, proofOf, signingOptions } from "./passkeys.ts";

// ES256 and RS256, which between them cover every platform and which any tool can check.
const ALGORITHMS = [-7, -257];

/** The challenge is derived from the grant, so no replica has to store it. The grant lasts ten minutes from sign-in. */
const enrolmentChallenge = ({ grantId }: Principal): string =>
  challengeOf({ type: "countersign.enrolment.v1", grantId });

export async function enrolmentOptions(tx: Tx, by: Principal, origin: string): Promise<CreationOptions> {
  requireFreshSignIn(by);
  const held = await passkeysOf(tx, by.memberId);
  const options = await (await webauthn()).generateRegistrationOptions({
    rpName: "Countersign",
    rpID: new URL(origin).hostname,
    userID: new TextEncoder().encode(by.memberId),
    userName: by.email,
    userDisplayName: `${by.name} (${by.tenantSlug})`,
    challenge: new Uint8Array(Buffer.from(enrolmentChallenge(by), "base64url")),
    // An authenticator keeps one passkey for an account, and would overwrite the one that it has.
    excludeCredentials: held.map(({ credentialId: id }) => ({ id })),
    supportedAlgorithmIDs: ALGORITHMS,
    authenticatorSelection: { residentKey: "preferred", userVerification: "required" },
  });
  return CreationOptions.parse(options);
}

async function readAttestation(
  by: Principal,
  origin: string,
  { id, response: { transports, ...response } }: z.infer<typeof Attestation>,
): Promise<Pick<Passkey, "credentialId" | "publicKey" | "transports">> {
  const verification = await (await webauthn())
    .verifyRegistrationResponse({
      response: { id, rawId: id, type: "public-key", response, clientExtensionResults: {} },
      expectedChallenge: enrolmentChallenge(by),
      expectedOrigin: origin,
      expectedRPID: new URL(origin).hostname,
      supportedAlgorithmIDs: ALGORITHMS,
      requireUserVerification: true,
    })
    .catch(() => undefined);
  if (!verification?.verified) throw new Refusal("invalid_input", "That passkey could not be verified. Start again.");
  const { id: credentialId, publicKey } = verification.registrationInfo.credential;
  return { credentialId, publicKey: Buffer.from(publicKey).toString("base64url"), transports };
}

/** A signature serves one change, with one token, and only until the member's passkeys next change. */
async function challengeFor(
  tx: Tx,
  { memberId, grantId }: Principal,
  { change, passkey }: PasskeyChange,
): Promise<{ challenge: string; nonce: string }> {
  const { changes } = await tx.one<{ changes: number }>(sql`
    select count(*)::int as changes from tenant.ledger where subject = ${memberUri(memberId)} and type like 'passkey.%'`);
  const nonce = digestOf({ grantId, changes });
  return { nonce, challenge: challengeOf({ type: "countersign.passkey-change.v1", change, passkey, nonce }) };
}

export async function passkeyChangeOptions(
  tx: Tx,
  by: Principal,
  origin: string,
  change: PasskeyChange,
): Promise<ChangeOptions> {
  requireFreshSignIn(by);
  const { challenge, nonce } = await challengeFor(tx, by, change);
  return { ...(await signingOptions(tx, by, origin, challenge)), nonce };
}

/** Without this, a stolen password could add a passkey. Gives the credential that signed. */
async function requireSignature(
  tx: Tx,
  by: Principal,
  origin: string,
  change: PasskeyChange,
  signature: z.infer<typeof Assertion> | null | undefined,
): Promise<{ signedWith: string }> {
  const proof = signature && (await proofOf(tx, by, origin, (await challengeFor(tx, by, change)).challenge, signature));
  if (proof) return { signedWith: proof.credentialId };
  throw new Refusal(
    "passkey_required",
    "One of your passkeys must sign this very change. If you have lost them all, ask an admin to reset your sign-in.",
  );
}

export async function addPasskey(
  tx: WriteTx,
  by: Principal,
  origin: string,
  { name, attestation, signature }: NewPasskey,
): Promise<PasskeyView> {
  requireFreshSignIn(by);
  const { credentialId, publicKey, transports } = await readAttestation(by, origin, attestation);
  const held = await passkeysOf(tx, by.memberId);
  if (held.length >= MAX_PASSKEYS_PER_MEMBER) {
    throw new Refusal("conflict", `You can have ${MAX_PASSKEYS_PER_MEMBER} passkeys at most. Remove one first.`);
  }
  const passkey = digestOf({ name, attestationObject: attestation.response.attestationObject });
  const signed = held.length > 0 && (await requireSignature(tx, by, origin, { change: "add", passkey }, signature));
  const added = await tx.run(sql`
    insert into tenant.passkeys (member_id, credential_id, public_key, transports, name, enrolled_at)
    values (${by.memberId}, ${credentialId}, ${publicKey}, ${transports}, ${name}, ${tx.now}) on conflict do nothing`);
  if (added === 0) throw new Refusal("conflict", "This passkey was added already, by you or by another member.");
  const data = { credentialId, publicKeySha256: sha256(publicKey), ...signed };
  await append(tx, by, { type: "passkey.enrolled", subject: memberUri(by.memberId), data });
  return { id: passkeyId(credentialId), name, enrolledAt: tx.now };
}

/** Adds a member's first passkey, and no other. */
export async function enrolPasskey(
  tx: WriteTx,
  by: Principal,
  origin: string,
  attestation: z.infer<typeof Attestation>,
): Promise<void> {
  requireFreshSignIn(by);
  if ((await passkeysOf(tx, by.memberId)).length > 0) {
    throw new Refusal(
      "conflict",
      "You have a passkey already. Add another on your account page. If yours is lost, ask an admin to reset your sign-in.",
    );
  }
  await addPasskey(tx, by, origin, { name: "Passkey", attestation });
}

async function forget(
  tx: WriteTx,
  by: Actor,
  memberId: string,
  data: { credentialId: string; signedWith?: string },
): Promise<void> {
  await tx.one(sql`delete from tenant.passkeys where credential_id = ${data.credentialId} returning credential_id`);
  await append(tx, by, { type: "passkey.removed", subject: memberUri(memberId), data });
}

/** The last one stays, because with none the password alone could add the next. */
export async function removePasskey(
  tx: WriteTx,
  by: Principal,
  origin: string,
  id: string,
  signature: z.infer<typeof Assertion>,
): Promise<void> {
  requireFreshSignIn(by);
  const held = await passkeysOf(tx, by.memberId);
  const passkey = held.find((candidate) => candidate.id === id);
  if (!passkey) throw new Refusal("not_found", "You have no such passkey.");
  if (held.length === 1) {
    throw new Refusal(
      "conflict",
      "This is your last passkey. Add another first, or ask an admin to reset your sign-in.",
    );
  }
  const signed = await requireSignature(tx, by, origin, { change: "remove", passkey: id }, signature);
  await forget(tx, by, by.memberId, { credentialId: passkey.credentialId, ...signed });
}

/** For a reset or a member's removal. Each passkey gets its own entry, which is what a verifier looks for. */
export async function removeAllPasskeys(tx: WriteTx, by: Actor, memberId: string): Promise<void> {
  for (const { credentialId } of await passkeysOf(tx, memberId)) await forget(tx, by, memberId, { credentialId });
}
