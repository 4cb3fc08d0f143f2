import { parseAddress } from "../address.ts";
import { Api } from "../api.ts";
import { Failure } from "../failure.ts";
import { tell } from "../terminal/print.ts";
import { type Credentials, type Login, loadCredentials, saveCredentials } from "./credentials.ts";
import type { Issuer, SignInRequest } from "./issuer.ts";

const RENEW_EARLY_MS = 60_000;

/** Most commands find a live token, and never load the OAuth library. */
const discover = async (origin: string): Promise<Issuer> => (await import("./issuer.ts")).Issuer.discover(origin);

async function renew(credentials: Credentials, login: Login): Promise<Login> {
  const tokens = await (await discover(credentials.origin)).refresh(login.refreshToken);
  const renewed = { ...login, ...tokens, refreshToken: tokens.refreshToken ?? login.refreshToken };
  // If another command has renewed, signed out or signed in meanwhile, keep what it saved.
  if ((await loadCredentials())?.login?.refreshToken === login.refreshToken) {
    await saveCredentials({ ...credentials, login: renewed });
  }
  return renewed;
}

export const runsAsService = (): boolean =>
  Boolean(process.env.COUNTERSIGN_CLIENT_ID?.trim() || process.env.COUNTERSIGN_CLIENT_SECRET?.trim());

/** The service account that the environment names, if it names one. Its token stays in memory. */
async function asService(): Promise<Api | undefined> {
  if (!runsAsService()) return undefined;
  const names = ["COUNTERSIGN_URL", "COUNTERSIGN_CLIENT_ID", "COUNTERSIGN_CLIENT_SECRET"];
  const [url, id, secret] = names.map((name) => process.env[name]?.trim());
  if (!url || !id || !secret) {
    const unset = names.filter((name) => !process.env[name]?.trim());
    throw new Failure("invalid_input", `To run as a service account, also set ${unset.join(" and ")}.`);
  }
  const issuer = await (await import("./issuer.ts")).Issuer.discover(parseAddress(url).origin, id, secret);
  const newToken = async (): Promise<string> => (await issuer.signInAsService()).accessToken;
  return new Api(issuer.origin, await newToken(), newToken);
}

/** The API as the environment's service account, or else as the person who ran `login`. */
export async function signedIn(): Promise<Api> {
  const service = await asService();
  if (service) return service;
  const credentials = await loadCredentials();
  if (!credentials?.login) throw new Failure("unauthenticated", "You are not signed in.");
  let { login } = credentials;
  const renewToken = async (): Promise<string> => {
    login = await renew(credentials, login);
    return login.accessToken;
  };
  if (Date.parse(login.expiresAt) - Date.now() < RENEW_EARLY_MS) await renewToken();
  return new Api(credentials.origin, login.accessToken, renewToken);
}

/** Signs in for one piece of work. The token stays in memory, and is revoked however the work ends. */
export async function withOwnSignIn<T>(
  origin: string,
  request: SignInRequest,
  work: (api: Api) => Promise<T>,
): Promise<T> {
  const issuer = await discover(origin);
  const { accessToken, refreshToken } = await issuer.signIn(request);
  try {
    return await work(new Api(issuer.origin, accessToken));
  } finally {
    // A failure to revoke is only reported, so that it does not hide the work's own outcome.
    await issuer
      .revoke(refreshToken ?? accessToken)
      .catch((error: Error) => tell(`This sign-in could not be revoked. It was stored nowhere. ${error.message}`));
  }
}
