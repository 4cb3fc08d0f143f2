import type { z } from "zod";
import type { Assertion, PasskeyProof, PasskeyView, RequestOptions } from "#api";
import { type Principal, Refusal, sha256 } from "#core";
import { sql, type Tx } from "#db";
import { type DecisionStatement, decisionChallenge, verifyAssertion } from "#proof";

export interface Passkey extends PasskeyView {
  credentialId: string;
  publicKey: string;
  transports: string[];
}

/** A credential's id can be too long for a URL. */
export const passkeyId = (credentialId: string): string => sha256(credentialId);

/** Oldest first. */
export async function passkeysOf(tx: Tx, memberId: string): Promise<Passkey[]> {
  const rows = await tx.all<Omit<Passkey, "id">>(sql`
    select credential_id, public_key, transports, name, enrolled_at from tenant.passkeys
    where member_id = ${memberId} order by enrolled_at, credential_id`);
  return rows.map((row) => ({ id: passkeyId(row.credentialId), ...row }));
}

export async function listPasskeys(tx: Tx, memberId: string): Promise<PasskeyView[]> {
  return (await passkeysOf(tx, memberId)).map(({ id, name, enrolledAt }) => ({ id, name, enrolledAt }));
}

export async function passkeyHolders(tx: Tx): Promise<string[]> {
  return (await tx.all<{ memberId: string }>(sql`select distinct member_id from tenant.passkeys`)).map(
    ({ memberId }) => memberId,
  );
}

async function requirePasskeys(tx: Tx, by: Principal): Promise<Passkey[]> {
  const passkeys = await passkeysOf(tx, by.memberId);
  if (passkeys.length === 0)
    throw new Refusal("passkey_required", "You have no passkey. Add one on your account page in the console.");
  return passkeys;
}

/** The options with which any of the member's passkeys signs a challenge. */
export async function signingOptions(
  tx: Tx,
  by: Principal,
  origin: string,
  challenge: string,
): Promise<RequestOptions> {
  const passkeys = await requirePasskeys(tx, by);
  return {
    rpId: new URL(origin).hostname,
    challenge,
    allowCredentials: passkeys.map(({ credentialId: id, transports }) => ({ type: "public-key", id, transports })),
    userVerification: "required",
  };
}

/** The proof that one of the member's own passkeys signed the challenge, if one did. */
export async function proofOf(
  tx: Tx,
  by: Principal,
  origin: string,
  challenge: string,
  { id, response }: z.infer<typeof Assertion>,
): Promise<PasskeyProof | undefined> {
  const passkey = (await requirePasskeys(tx, by)).find(({ credentialId }) => credentialId === id);
  if (!passkey) return undefined;
  const proof = { credentialId: id, publicKey: passkey.publicKey, rpId: new URL(origin).hostname, origin, ...response };
  return (await verifyAssertion(proof, challenge)) ? proof : undefined;
}

export const assertionOptions = (
  tx: Tx,
  by: Principal,
  origin: string,
  statement: DecisionStatement,
): Promise<RequestOptions> => signingOptions(tx, by, origin, decisionChallenge(statement));

/** Checks an assertion against the member's own passkeys, and gives what is kept with the decision. */
export async function proveDecision(
  tx: Tx,
  by: Principal,
  origin: string,
  statement: DecisionStatement,
  assertion: z.infer<typeof Assertion>,
): Promise<PasskeyProof> {
  const proof = await proofOf(tx, by, origin, decisionChallenge(statement), assertion);
  if (proof) return proof;
  throw new Refusal("passkey_required", "That is not your passkey's signature on this request and this decision.");
}
