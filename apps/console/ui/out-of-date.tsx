import { notifyManager } from "@tanstack/react-query";
import { type ReactNode, useSyncExternalStore } from "react";
import { isGone } from "../api/error.ts";
import { queries, signedIn } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";
import { Moment } from "./time.tsx";

const CHECK_MS = 5_000;
const cache = queries.getQueryCache();

function subscribe(listener: () => void): () => void {
  // Nothing announces the end of a token.
  const timer = setInterval(listener, CHECK_MS);
  const unsubscribe = cache.subscribe(notifyManager.batchCalls(listener));
  return () => {
    clearInterval(timer);
    unsubscribe();
  };
}

/** When the oldest data was read that is on the page and cannot be read again. Infinity if there is none. */
function lastKnown(): number {
  const hasToken = signedIn();
  return Math.min(
    ...cache
      .findAll({ type: "active" })
      .filter(({ state }) => (state.error || !hasToken) && state.data !== undefined && !isGone(state.error))
      .map(({ state }) => state.dataUpdatedAt),
  );
}

export function OutOfDate(): ReactNode {
  const at = useSyncExternalStore(subscribe, lastKnown);
  if (at === Infinity) return null;
  return (
    <Notice tone="warning" title="This page may be out of date">
      <p>
        {signedIn() ? "It could not be refreshed" : "Refreshing it needs a new sign-in"}, so it shows what was known on{" "}
        <Moment at={new Date(at).toISOString()} />.
      </p>
      <div className="actions">
        <Button onClick={() => queries.invalidateQueries()}>Refresh</Button>
      </div>
    </Notice>
  );
}
