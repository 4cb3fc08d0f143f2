import { type AuthenticationResponseJSON, base64URLStringToBuffer, startAuthentication } from "@simplewebauthn/browser";
import { digestOf, hex, type RequestOptions } from "#api";

/** An authenticator shows nothing of what it signs, so the page checks that the challenge is of this statement. */
export async function signStatement(
  optionsJSON: RequestOptions,
  statement: object,
): Promise<AuthenticationResponseJSON> {
  if (hex(base64URLStringToBuffer(optionsJSON.challenge)) !== (await digestOf(statement))) {
    throw new Error(
      "Your passkey was asked to sign something other than this request. Nothing was signed. Tell your operator.",
    );
  }
  return startAuthentication({ optionsJSON }).catch((cause) => {
    throw new Error(
      "Your passkey did not sign. Try again or, if you have lost them all, ask an admin to reset your sign-in.",
      {
        cause,
      },
    );
  });
}
