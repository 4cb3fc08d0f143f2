import { ApiClient, type Transport } from "#api";
import { signIn, type Token } from "../session/oauth.ts";
import { type Slot, slot } from "../session/storage.ts";
import { currentTenant, currentToken, dropToken } from "../session/tokens.ts";
import { ApiError, errorIn } from "./error.ts";
import { sendOnce } from "./once.ts";

export { ApiError };

/** If a token this new is refused, the next would be too, and an automatic sign-in would loop. */
const YOUNG_TOKEN_MS = 30_000;
const loadedAt = Date.now();
let refusedWhenYoung: ApiError | undefined;

/** The server gives up on a request sooner than this. */
const ANSWER_MS = 10 * 60_000;

/** The page on which a change was not sent, because the member had to sign in first. */
export const interruptedAt: Slot<string> = slot("interrupted");

async function exchange(token: Token, ...[path, init]: Parameters<Transport>): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${token.value}` };
  let response: Response;
  try {
    response = await fetch(path, { ...init, headers, signal: AbortSignal.timeout(ANSWER_MS) });
    // A change's answer is lost as well if it breaks off after its headers.
    if (init.isChange) await response.clone().arrayBuffer();
  } catch {
    throw new ApiError(0, "unreachable", "Countersign cannot be reached. Check your connection, then try again.");
  }
  if (response.ok) return response;
  if (response.status === 401) dropToken(token);
  throw await errorIn(response);
}

function request(token: Token, ...[path, init]: Parameters<Transport>): Promise<Response> {
  if (!init.isChange) return exchange(token, path, init);
  return sendOnce(`${init.method} ${path}`, (key) =>
    exchange(token, path, { ...init, headers: { ...init.headers, "idempotency-key": key } }),
  );
}

/** Without a token that works, it signs in again and returns to this address. */
const requestAsMember: Transport = async (path, init) => {
  const token = currentToken();
  if (!token) {
    if (refusedWhenYoung) throw refusedWhenYoung;
    if (init.isChange) interruptedAt.write(location.pathname);
    return signIn({ tenant: currentTenant(), toDecide: false });
  }
  try {
    return await request(token, path, init);
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
    if (token.issuedAt >= loadedAt && Date.now() - token.issuedAt < YOUNG_TOKEN_MS) refusedWhenYoung = error;
    return requestAsMember(path, init);
  }
};

/** The API, as the member who is signed in. */
export const api: ApiClient = new ApiClient(requestAsMember);

/** The API with one particular token, such as that for deciding. It never leaves the page to sign in. */
export const apiWith = (token: Token): ApiClient => new ApiClient((path, init) => request(token, path, init));
