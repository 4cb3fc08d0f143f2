import { MAX_REDIRECTS } from "#core";
import { NotSent, OutcomeLost } from "#invoke";

const REDIRECTS = [301, 302, 303, 307, 308];

export interface ResponseHead {
  status: number;
  header(name: string): string | null | undefined;
  cancel(): void;
}

export interface RedirectOptions<T> {
  provider: string;
  /** The provider's origin. */
  home: string;
  /** `atHome` says whether the provider's credential may be sent. */
  send(url: URL, atHome: boolean): Promise<T>;
}

/** The service answered 401. */
export class CredentialRefused extends NotSent {}

/** RFC 9110 §15.5.2: a 401 says that the request "has not been applied". No other status is taken to say so. */
function unlessUnauthorized<T extends ResponseHead>(answer: T, provider: string, atHome: boolean): T {
  if (answer.status !== 401) return answer;
  answer.cancel();
  throw atHome
    ? new CredentialRefused(`${provider} refused its credential. An admin must check it.`)
    : new NotSent(`${provider} refused a redirected request. An admin must check it.`);
}

const leavesHome = (provider: string): NotSent =>
  new NotSent(`${provider} pointed the call to another origin, where it is not sent.`);

/** Sends a write. It follows no redirect, because no redirect proves that the service did nothing. */
export async function sendOnce<T extends ResponseHead>(
  url: URL,
  { provider, home, send }: RedirectOptions<T>,
): Promise<T> {
  if (url.origin !== home) throw leavesHome(provider);
  const answer = unlessUnauthorized(await send(url, true), provider, true);
  // RFC 9110 §15.4.4: after a write, 303 is the answer. A 304 points nowhere.
  if (answer.status < 300 || answer.status > 399 || answer.status === 303 || answer.status === 304) return answer;
  answer.cancel();
  throw new OutcomeLost(
    `${provider} answered a write with a redirect (${answer.status}), which is never followed. ` +
      "An admin must correct the provider's address, or the path in its spec, to the one that the service redirects to.",
  );
}

/** For a request that is safe to repeat. Only a GET or a HEAD may leave the provider's origin. */
export async function followRedirects<T extends ResponseHead>(
  start: URL,
  method: string,
  { provider, home, send }: RedirectOptions<T>,
): Promise<{ answer: T; url: URL }> {
  const isRetrieval = isSafeMethod(method);
  let url = start;
  // After a redirect has left the provider's origin, no credential is sent, even if a later one leads back.
  let atHome = url.origin === home;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    if (!atHome && !isRetrieval) throw leavesHome(provider);
    const answer = unlessUnauthorized(await send(url, atHome), provider, atHome);
    const { status } = answer;
    if (!REDIRECTS.includes(status) || (status === 303 && !isRetrieval)) return { answer, url };
    // An empty Location is ignored, because it would resolve to this same URL.
    const location = answer.header("location")?.trim();
    const next = location && URL.parse(location, url);
    if (!next && isRetrieval) return { answer, url };
    answer.cancel();
    // RFC 9110 §15.4: only 307 and 308 keep the method and the body.
    if (!next || (!isRetrieval && status < 307)) break;
    if (!/^https?:$/.test(next.protocol) || next.username || next.password) break;
    url = next;
    atHome &&= url.origin === home;
  }
  throw new NotSent(`${provider} redirected too often, or to what cannot be followed.`);
}

export const isSafeMethod = (method: string): boolean => ["GET", "HEAD"].includes(method.toUpperCase());
