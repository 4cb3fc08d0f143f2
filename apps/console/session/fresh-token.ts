import type { Me } from "../api/shapes.ts";
import { signIn, type Token } from "./oauth.ts";
import { findDecisionToken } from "./tokens.ts";

/** The token of a recent sign-in. Without one, the browser leaves to sign in again and this never settles. */
export async function freshToken({ tenant, email }: Me): Promise<Token> {
  return (await findDecisionToken()) ?? signIn({ tenant: tenant.slug, toDecide: true, email });
}
