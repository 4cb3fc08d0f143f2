import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { draftIdOf } from "#api";
import { MAX_BATCH_DECISIONS } from "#core";
import { api } from "../api/client.ts";
import { queries } from "../api/queries.ts";
import type { Approval, Me } from "../api/shapes.ts";
import { loadReview, type Review } from "../review/load.ts";

export interface Queue {
  /** Those that the queue can show whole, and whose digests this browser has checked. Oldest first. */
  together: Approval[];
  /** Those that need a page of their own. */
  apart: Approval[];
  /** How many more wait behind these. */
  behind: number;
}

const READS_AT_ONCE = 4;
/** A request's input never changes, so a queue that is read again asks only for the new ones. */
const KEPT_MS = 5 * 60_000;

/** A draft, a motion or a change of set-up is not understood from its input. */
const fitsQueue = ({ approval, mismatches }: Review): boolean =>
  mismatches.length === 0 &&
  !draftIdOf(approval) &&
  approval.ruleName !== "dual_control" &&
  approval.request.command !== "enable_motion";

async function loadQueue(me: Me): Promise<Queue> {
  const waiting = (await api.list("GET /inbox")).filter(({ task }) => task === "decide").reverse();
  const shown = waiting.slice(0, MAX_BATCH_DECISIONS);
  const read = (id: string): Promise<Review> =>
    queries.fetchQuery({ queryKey: ["queued", id], queryFn: () => loadReview(id, me), staleTime: KEPT_MS });
  const reviews: Review[] = [];
  for (let at = 0; at < shown.length; at += READS_AT_ONCE)
    reviews.push(...(await Promise.all(shown.slice(at, at + READS_AT_ONCE).map(({ id }) => read(id)))));
  return {
    together: reviews.filter(fitsQueue).map(({ approval }) => approval),
    apart: reviews.filter((review) => !fitsQueue(review)).map(({ approval }) => approval),
    behind: waiting.length - shown.length,
  };
}

/** It is read again only after a decision, so no row moves or appears under the reviewer's hand. */
export const useQueue = (me: Me): UseQueryResult<Queue> =>
  useQuery({
    queryKey: ["GET /inbox", "queue"],
    queryFn: () => loadQueue(me),
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
