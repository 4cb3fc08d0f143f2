import { z } from "zod";
import { label } from "#core";

const binary = z.base64url().max(16_384);

/** What `navigator.credentials.create` and `.get` give, as JSON. */
export const Attestation = z.object({
  id: binary,
  response: z.object({
    clientDataJSON: binary,
    attestationObject: binary,
    transports: z
      .array(z.string().regex(/^[a-z-]{1,20}$/))
      .max(10)
      .default([]),
  }),
});

export const Assertion = z.object({
  id: binary,
  response: z.object({ clientDataJSON: binary, authenticatorData: binary, signature: binary }),
});

/** A WebAuthn assertion with all that is needed to check it offline. Binary values are base64url. */
export const PasskeyProof = z.object({
  credentialId: z.string(),
  publicKey: z.string().describe("COSE."),
  rpId: z.string(),
  origin: z.string(),
  authenticatorData: z.base64url(),
  clientDataJSON: z.base64url(),
  signature: z.base64url(),
});
export type PasskeyProof = z.infer<typeof PasskeyProof>;

/** For `navigator.credentials.create`. WebAuthn defines further fields. */
export const CreationOptions = z.looseObject({
  challenge: z.string(),
  rp: z.looseObject({ id: z.string().optional(), name: z.string() }),
  user: z.looseObject({ id: z.string(), name: z.string(), displayName: z.string() }),
  pubKeyCredParams: z.array(z.looseObject({ type: z.literal("public-key"), alg: z.number() })),
});
export type CreationOptions = z.infer<typeof CreationOptions>;

/** For `navigator.credentials.get`. */
export const RequestOptions = z.object({
  rpId: z.string(),
  challenge: z.string(),
  allowCredentials: z.array(
    z.object({ type: z.literal("public-key"), id: z.string(), transports: z.array(z.string()) }),
  ),
  userVerification: z.literal("required"),
});
export type RequestOptions = z.infer<typeof RequestOptions>;

export const PasskeyView = z.object({
  id: z.string().describe("The SHA-256 of its credential id's base64url text."),
  name: z.string(),
  enrolledAt: z.date(),
});
export type PasskeyView = z.infer<typeof PasskeyView>;

export const NewPasskey = z.strictObject({
  name: label,
  attestation: Attestation,
  signature: Assertion.nullish().describe("The answer to the change-options for this addition."),
});
export type NewPasskey = z.infer<typeof NewPasskey>;

/** A change of a member's passkeys, as one of them signs it. */
export const PasskeyChange = z.object({
  change: z.enum(["add", "remove"]),
  passkey: z
    .string()
    .regex(/^[0-9a-f]{64}$/)
    .describe("To remove: its id. To add: the digest of `{name, attestationObject}`."),
});
export type PasskeyChange = z.infer<typeof PasskeyChange>;

export const ChangeOptions = RequestOptions.extend({
  nonce: z.string().describe("Part of what is signed. It is of this token, and of your passkeys as they are now."),
});
export type ChangeOptions = z.infer<typeof ChangeOptions>;
