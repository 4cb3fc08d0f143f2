import type { Output } from "#api";
import { DEMO_ADDRESS, parseAddress } from "../address.ts";
import { Api } from "../api.ts";
import { Failure } from "../failure.ts";
import { columns, person, rolesOf } from "../terminal/layout.ts";
import { type Answer, tell } from "../terminal/print.ts";
import { loadCredentials, saveCredentials } from "./credentials.ts";
import { Issuer } from "./issuer.ts";
import { signedIn } from "./session.ts";

function introduce(origin: string, me: Output<"GET /me">): Answer {
  const text = columns([
    ["Signed in as", person(me)],
    ["Roles", rolesOf(me)],
    ["Tenant", `${me.tenant.name} (${me.tenant.slug})`],
    ["Server", origin],
    ["MCP URL", me.tenant.mcp],
  ]);
  return { json: { ...me, origin }, text };
}

const revoke = async (origin: string, token: string): Promise<void> => (await Issuer.discover(origin)).revoke(token);

export async function login(
  url: string | undefined,
  options: { tenant?: string; browser: boolean; device?: boolean },
): Promise<Answer> {
  const previous = await loadCredentials();
  const address = url === undefined ? (previous ?? DEMO_ADDRESS) : parseAddress(url);
  const tenant = options.tenant ?? address.tenant;
  if (url !== undefined && address.tenant && tenant !== address.tenant) {
    throw new Failure("invalid_input", `The URL is for ${address.tenant}, and --tenant says ${tenant}. Give one.`);
  }
  const issuer = await Issuer.discover(address.origin);
  const { origin } = issuer;
  const purpose = `Sign in to ${origin} in your browser:`;
  const { refreshToken, ...access } = options.device
    ? await issuer.signInByCode(tenant)
    : await issuer.signIn({ scope: "api", purpose, tenant, browser: options.browser });
  if (!refreshToken)
    throw new Failure("unexpected_answer", `${origin} gave no refresh token, so no login can be kept.`);
  const me = await new Api(origin, access.accessToken).call("GET /me");
  await saveCredentials({ origin, tenant: me.tenant.slug, login: { email: me.email, ...access, refreshToken } });
  if (previous?.login) {
    await revoke(previous.origin, previous.login.refreshToken).catch((error: Error) =>
      tell(`The login that this one replaces could not be revoked. ${error.message}`),
    );
  }
  return introduce(origin, me);
}

export async function logout(): Promise<Answer> {
  const credentials = await loadCredentials();
  if (!credentials?.login) return { json: { revoked: false }, text: "You were not signed in." };
  const { login, ...address } = credentials;
  // First, so that the tokens leave this machine even when their server is gone.
  await saveCredentials(address);
  await revoke(address.origin, login.refreshToken).catch((error: Error) => {
    tell("The login is gone from this machine, but was not revoked.");
    throw error;
  });
  return { json: { revoked: true }, text: `Signed out of ${address.origin}. The login is revoked.` };
}

export async function whoami(): Promise<Answer> {
  const api = await signedIn();
  return introduce(api.origin, await api.call("GET /me"));
}
