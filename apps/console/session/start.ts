import { api, apiWith } from "../api/client.ts";
import type { Me } from "../api/shapes.ts";
import { borrow } from "./lending.ts";
import type { DecisionIntent } from "./oauth.ts";
import { CALLBACK_PATH, finishSignIn, signIn } from "./oauth.ts";
import { missedSignOut } from "./signed-out.ts";
import { currentTenant, currentToken, findDecisionToken, keepToken } from "./tokens.ts";

export interface Start {
  me: Me;
  /** A decision that was waiting for the sign-in that has just ended. */
  waiting?: { intent: DecisionIntent; cancelled: boolean } | undefined;
}

const tenantInAddress = (): string | undefined => /^\/t\/([^/]+)/.exec(location.pathname)?.[1]?.toLowerCase();

async function arrive(): Promise<Start> {
  const { token, intent, email } = await finishSignIn();
  // The browser may have signed out while this tab showed the sign-in page.
  if (await missedSignOut()) sessionStorage.clear();
  const waiting = intent && { intent, cancelled: !token };
  if (!token) {
    if (!email || !currentToken()) throw new Error("You cancelled the sign-in. Nothing was changed.");
    return { me: await api.call("GET /me"), waiting };
  }
  const me = await apiWith(token).call("GET /me");
  await keepToken(token, me);
  return { me, waiting };
}

/** Signs a new tab in with another tab's fresh sign-in, if the server still takes its token. */
async function joinOtherTab(tenant: string): Promise<Start | undefined> {
  const token = await borrow(tenant, undefined);
  const me =
    token &&
    (await apiWith(token)
      .call("GET /me")
      .catch(() => undefined));
  if (!token || me?.tenant.slug !== tenant) return undefined;
  await keepToken(token, me);
  return { me };
}

/** Finds out who is here. If nobody is, the browser leaves to sign in and this never settles. */
export async function startSession(): Promise<Start> {
  if (location.pathname === CALLBACK_PATH) return arrive();
  const tenant = tenantInAddress() ?? currentTenant();
  const newcomer = new URLSearchParams(location.hash.slice(1)).get("sign-in");
  if (newcomer) return signIn({ tenant, toDecide: false, newcomer });
  if (tenant && tenant === currentTenant()) {
    if (!currentToken()) await findDecisionToken();
    return { me: await api.call("GET /me") };
  }
  const joined = tenant && (await joinOtherTab(tenant));
  if (joined) return joined;
  // Whoever follows a review link has come to decide, and one password can serve for reading and deciding.
  return signIn({ tenant, toDecide: /^\/t\/[^/]+\/(approvals\/.|queue)/.test(location.pathname) });
}
