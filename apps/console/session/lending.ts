// The console's open tabs lend each other the token of a fresh sign-in. It goes from memory to memory, and ends when it would have.
import type { Token } from "./oauth.ts";

type Message = { wanted: string } | { lent: string; token: Token };

/** How long a tab waits for a lender, which may have been closed. */
const ANSWER_MS = 700;

const tabs = new BroadcastChannel("countersign.fresh-sign-in");

// A cookie, which grants nothing, names the member who last signed in afresh. So a tab that an earlier user of the
// browser left open lends to nobody, and a new tab does not wait when there is nothing to borrow.
const PREFIX = "countersign.fresh.";

const marks = (): string[][] =>
  document.cookie
    .split("; ")
    .flatMap((pair) => (pair.startsWith(PREFIX) ? [pair.slice(PREFIX.length).split("=")] : []));

const markOf = (tenant: string): string | undefined => marks().find(([name]) => name === tenant)?.[1];

function mark(tenant: string, memberId: string, seconds: number): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the mark must be set before the page can leave, and Cookie Store is asynchronous.
  document.cookie = `${PREFIX}${tenant}=${memberId}; max-age=${seconds}; path=/; samesite=strict`;
}

/** Records a sign-in. A fresh one may be lent from now on, and another member's ends the lending. */
export function noteSignIn(tenant: string, memberId: string, { canDecide, expiresAt }: Token): void {
  if (canDecide) mark(tenant, memberId, Math.floor((expiresAt - Date.now()) / 1000));
  else if (markOf(tenant) !== memberId) mark(tenant, "", 0);
}

export function endLending(): void {
  for (const [tenant = ""] of marks()) mark(tenant, "", 0);
}

/** Answers other tabs with what `tokenOf` gives for the member that they ask about. */
export function lend(tokenOf: (memberId: string) => Token | undefined): void {
  tabs.addEventListener("message", ({ data }: MessageEvent<Message>) => {
    if (!("wanted" in data)) return;
    const token = tokenOf(data.wanted);
    if (token) tabs.postMessage({ lent: data.wanted, token } satisfies Message);
  });
}

/** Another tab's token for the tenant. A tab that is signed in already takes only its own member's. */
export function borrow(tenant: string, ownMemberId: string | undefined): Promise<Token | undefined> {
  const wanted = markOf(tenant);
  if (!wanted || (ownMemberId && ownMemberId !== wanted)) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const signal = AbortSignal.timeout(ANSWER_MS);
    signal.addEventListener("abort", () => resolve(undefined));
    const hear = ({ data }: MessageEvent<Message>): void => {
      if ("lent" in data && data.lent === wanted) resolve(data.token);
    };
    tabs.addEventListener("message", hear, { signal });
    tabs.postMessage({ wanted } satisfies Message);
  });
}
