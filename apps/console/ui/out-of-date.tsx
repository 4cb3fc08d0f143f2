import { notifyManager } from "@tanstack/react-query";
import { type ReactNode, useSyncExternalStore } from "react";
import { isGone } from "../api/error.ts";
import { queries } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Notice } from "./notice.tsx";
import { Moment } from "./time.tsx";

const cache = queries.getQueryCache();
const subscribe = (listener: () => void): (() => void) => cache.subscribe(notifyManager.batchCalls(listener));

/** When the oldest data was read that is on the page and could not be read again. Infinity if there is none. */
const lastKnown = (): number =>
  Math.min(
    ...cache
      .findAll({ type: "active" })
      .filter(({ state }) => state.error && state.data !== undefined && !isGone(state.error))
      .map(({ state }) => state.dataUpdatedAt),
  );

export function OutOfDate(): ReactNode {
  const at = useSyncExternalStore(subscribe, lastKnown);
  if (at === Infinity) return null;
  return (
    <Notice tone="warning" title="This page may be out of date">
      <p>
        It could not be refreshed, and shows what was known on <Moment at={new Date(at).toISOString()} />.
      </p>
      <div className="actions">
        <Button onClick={() => queries.invalidateQueries()}>Refresh</Button>
      </div>
    </Notice>
  );
}
