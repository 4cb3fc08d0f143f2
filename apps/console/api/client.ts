import { ApiClient, type Transport } from "#api";
import { signIn, type Token } from "../session/oauth.ts";
import { currentTenant, currentToken, dropToken } from "../session/tokens.ts";

/** If a token this new is refused, the next would be too, and an automatic sign-in would loop. */
const YOUNG_TOKEN_MS = 30_000;
const loadedAt = Date.now();
let refusedWhenYoung: ApiError | undefined;

/** An RFC 9457 problem, or status 0 if no answer came. Its message says what to do. */
export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** With `approval_required`, the request that the call opened. */
    readonly approvalId?: string,
    /** With `connection_required`, the page that connects the member's own account. */
    readonly connectUrl?: string,
  ) {
    super(message);
  }

  /** Whether the same request might work in a moment. */
  get isRetryable(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

async function request(token: Token, ...[path, init]: Parameters<Transport>): Promise<Response> {
  const headers = { ...init.headers, authorization: `Bearer ${token.value}` };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new ApiError(0, "unreachable", "Countersign cannot be reached. Check your connection, then try again.");
  });
  if (response.ok) return response;
  if (response.status === 401) dropToken(token);
  // A proxy's error page is not a problem document.
  const {
    code = "unknown",
    detail = `The server answered with status ${response.status}. Try again shortly.`,
    forPeople = detail,
    approvalId,
    connectUrl,
  } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, code, forPeople, approvalId, connectUrl);
}

/** Without a token that works, it signs in again and returns to this address. */
const requestAsMember: Transport = async (path, init) => {
  const token = currentToken();
  if (!token) {
    if (refusedWhenYoung) throw refusedWhenYoung;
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
