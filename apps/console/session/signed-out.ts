import { type Slot, slot } from "./storage.ts";

/** The grant that this tab got last. The server knows whether the browser has signed out since. */
export const lastGrant: Slot<string> = slot("grant");

const otherTabs = new BroadcastChannel("countersign.signed-out");
const ending = new AbortController();

/** Aborted when the browser signs out, in this tab or another. */
export const signedOut: AbortSignal = ending.signal;

/** The pages go first, so that none of them stores anything afterwards. */
export function endTab(): void {
  ending.abort();
  sessionStorage.clear();
}

export const endOtherTabs = (): void => otherTabs.postMessage(null);

/** A tab hears no other while it is unloaded, shows another page, or is at another origin. */
export async function missedSignOut(): Promise<boolean> {
  const grant = lastGrant.read();
  if (!grant) return false;
  const answer = await fetch(`/sign-out/${encodeURIComponent(grant)}`)
    .then((response) => response.json())
    .catch(() => undefined);
  return answer?.signedOut === true;
}

export async function endTabIfSignedOut(): Promise<void> {
  if (await missedSignOut()) endTab();
}

otherTabs.addEventListener("message", endTab);
document.addEventListener("visibilitychange", () => document.hidden || endTabIfSignedOut());
