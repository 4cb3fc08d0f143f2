import { createHash, generateKeyPairSync, randomBytes, sign } from "node:crypto";
import { isoCBOR } from "@simplewebauthn/server/helpers";
import { digestOf } from "#core";
import { callApi } from "./person.ts";

const hash = (data) => createHash("sha256").update(data).digest();
const text = (bytes) => Buffer.from(bytes).toString("base64url");
const [PRESENT, VERIFIED, ATTESTED] = [0x01, 0x04, 0x40];

/** A WebAuthn authenticator in software, with one ES256 credential, and the browser's part around it. */
export class Authenticator {
  #keys = generateKeyPairSync("ec", { namedCurve: "P-256" });
  #id = randomBytes(16);

  constructor(readonly origin: string) {}

  #data(rpId: string, flags: number, ...rest) {
    return Buffer.concat([hash(rpId), Buffer.from([flags, 0, 0, 0, 0]), ...rest]);
  }

  create({ challenge, rp }) {
    const { x, y } = this.#keys.publicKey.export({ format: "jwk" });
    const bytes = (coordinate) => new Uint8Array(Buffer.from(coordinate, "base64url"));
    const cose = isoCBOR.encode(
      new Map([
        [1, 2],
        [3, -7],
        [-1, 1],
        [-2, bytes(x)],
        [-3, bytes(y)],
      ]),
    );
    const authData = this.#data(
      rp.id,
      PRESENT | VERIFIED | ATTESTED,
      Buffer.alloc(16),
      Buffer.from([0, 16]),
      this.#id,
      cose,
    );
    const attestation = isoCBOR.encode(
      new Map([
        ["fmt", "none"],
        ["attStmt", new Map()],
        ["authData", new Uint8Array(authData)],
      ]),
    );
    const clientData = JSON.stringify({ type: "webauthn.create", challenge, origin: this.origin });
    return { id: text(this.#id), response: { clientDataJSON: text(clientData), attestationObject: text(attestation) } };
  }

  get({ challenge, rpId }, { origin = this.origin, verified = true } = {}) {
    const data = this.#data(rpId, verified ? PRESENT | VERIFIED : PRESENT);
    const clientData = JSON.stringify({ type: "webauthn.get", challenge, origin });
    const signature = sign("sha256", Buffer.concat([data, hash(clientData)]), this.#keys.privateKey);
    return {
      id: text(this.#id),
      response: { clientDataJSON: text(clientData), authenticatorData: text(data), signature: text(signature) },
    };
  }
}

/** Enrols a new passkey. `sign(id, decision)` gives the `passkey` for `person.decide(id, decision, { passkey })`. */
export async function enrolPasskey(person) {
  const authenticator = new Authenticator((await person.get("/me")).passkeyOrigin);
  const token = await person.apiToken("api approvals:decide");
  const { body: options } = await callApi(person.origin, token, "GET", "/me/passkey-options");
  const { status } = await callApi(person.origin, token, "PUT", "/me/passkey", authenticator.create(options));
  return { status, authenticator, sign: signerOf(person, authenticator) };
}

const signerOf = (person, authenticator: Authenticator) => async (id: string, decision: string, how?) =>
  authenticator.get(await person.get(`/approvals/${id}/passkey-options?decision=${decision}`), how);

/** Calls the API with the token of a fresh sign-in. */
export const freshly = async (person, method: string, path: string, body?) =>
  callApi(person.origin, await person.apiToken("api approvals:decide"), method, path, body);

export async function signChange(person, by: Authenticator, change: "add" | "remove", passkey: string) {
  return by.get((await freshly(person, "GET", `/me/passkeys/change-options?change=${change}&passkey=${passkey}`)).body);
}

/** Makes a passkey on a new device, and gives the body that adds it, signed by `by` if that is given. */
export async function newPasskey(person, name: string, by?: Authenticator) {
  const authenticator = new Authenticator((await person.get("/me")).passkeyOrigin);
  const attestation = authenticator.create((await freshly(person, "GET", "/me/passkey-options")).body);
  const digest = digestOf({ name, attestationObject: attestation.response.attestationObject });
  const signature = by && (await signChange(person, by, "add", digest));
  return { authenticator, sign: signerOf(person, authenticator), body: { name, attestation, signature } };
}

export async function addPasskey(person, name: string, by?: Authenticator) {
  const made = await newPasskey(person, name, by);
  const { status, body } = await freshly(person, "POST", "/me/passkeys", made.body);
  return { ...made, status, id: body.id, code: body.code };
}

export async function removePasskey(person, id: string, by: Authenticator) {
  const signature = await signChange(person, by, "remove", id);
  return freshly(person, "POST", `/me/passkeys/${id}/removal`, { signature });
}
