import { interactionPolicy, type KoaContextWithOIDC } from "oidc-provider";
import { FRESH_SIGN_IN_SECONDS } from "#core";
import type { Audiences } from "../audiences.ts";
import { asksToDecide } from "./scopes.ts";

const { base, Check } = interactionPolicy;

/** The slug that a request names: by its resource or, for a resource that names none, by `tenant`. */
export function tenantAskedFor(params: Record<string, unknown> | undefined, audiences: Audiences): string | undefined {
  const named = typeof params?.tenant === "string" ? params.tenant.trim().toLowerCase() : undefined;
  return audiences.parse(params?.resource)?.tenant ?? (named || undefined);
}

export function isFresh(signedInAt: number | undefined): boolean {
  return signedInAt !== undefined && Date.now() / 1000 - signedInAt <= FRESH_SIGN_IN_SECONDS;
}

/** When a browser must sign in although it has a session. */
export function signInPolicy(audiences: Audiences): interactionPolicy.Prompt[] {
  const policy = base();
  const signInWhen = (reason: string, holds: (oidc: KoaContextWithOIDC["oidc"]) => boolean): void =>
    policy
      .get("login")
      ?.checks.add(new Check(reason, "sign-in is required", "login_required", ({ oidc }) => holds(oidc)));

  signInWhen("member_gone", ({ account }) => !account);
  signInWhen("reset", ({ account, session }) => (session?.loginTs ?? 0) < Number(account?.resetAt));
  signInWhen("other_tenant", ({ account, params }) => {
    const asked = tenantAskedFor(params, audiences);
    return asked !== undefined && asked !== account?.tenantSlug;
  });
  signInWhen("other_account", ({ result }) => Boolean(result?.switchAccount) && !result?.login);
  // The right to decide needs a sign-in made for this authorization. An existing session never gives it, however new.
  signInWhen("decision", ({ params, result }) => asksToDecide(params?.scope) && !isFresh(result?.login?.ts));
  return policy;
}
