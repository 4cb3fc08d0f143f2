import {
  type AuthenticationResponseJSON,
  type RegistrationResponseJSON,
  startRegistration,
} from "@simplewebauthn/browser";
import { digestOf, type Item, type PasskeyChange } from "#api";
import { apiWith } from "../api/client.ts";
import type { Token } from "../session/oauth.ts";
import { signStatement } from "./passkey-signature.ts";

export type Passkey = Item<"GET /me/passkeys">;

/** A passkey that a device has made, and that the server does not know yet. */
export interface MadePasskey {
  name: string;
  attestation: RegistrationResponseJSON;
}

async function signChange(token: Token, query: PasskeyChange): Promise<AuthenticationResponseJSON> {
  const { nonce, ...options } = await apiWith(token).call("GET /me/passkeys/change-options", { query });
  return signStatement(options, { type: "countersign.passkey-change.v1", ...query, nonce });
}

export async function makePasskey(token: Token, name: string): Promise<MadePasskey> {
  const optionsJSON = await apiWith(token).call("GET /me/passkey-options");
  const attestation = await startRegistration({ optionsJSON }).catch((cause: Error) => {
    const message =
      cause.name === "InvalidStateError"
        ? "That device has one of your passkeys already. Try again, and choose another device or a security key."
        : "No passkey was made. Try again, on a device with a screen lock or with a security key.";
    throw new Error(message, { cause });
  });
  return { name, attestation };
}

export const addFirstPasskey = (token: Token, made: MadePasskey): Promise<Passkey> =>
  apiWith(token).call("POST /me/passkeys", { body: made });

export async function addFurtherPasskey(token: Token, made: MadePasskey): Promise<Passkey> {
  const passkey = await digestOf({ name: made.name, attestationObject: made.attestation.response.attestationObject });
  const signature = await signChange(token, { change: "add", passkey });
  return apiWith(token).call("POST /me/passkeys", { body: { ...made, signature } });
}

export async function removePasskey(token: Token, id: string): Promise<void> {
  const signature = await signChange(token, { change: "remove", passkey: id });
  await apiWith(token).call("POST /me/passkeys/:id/removal", { params: { id }, body: { signature } });
}
