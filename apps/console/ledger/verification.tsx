import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type CheckResult, hasUnchecked, type LedgerChecks } from "#api";
import { api } from "../api/client.ts";
import { queryOf, signedIn, useChange } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Failure, Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

const POLL_MS = 1_000;

const number = (value: number): string => value.toLocaleString();

function WhatWasChecked({ checked, since, at, full }: CheckResult): ReactNode {
  return (
    <p>
      {full ? (
        <>
          The last full check began at <Moment at={since} />, and covered entries 1 to {number(full.entries)}.{" "}
          {checked.seq > full.entries && (
            <>
              Later entries were each checked once, the last at <Moment at={at} />.
            </>
          )}
        </>
      ) : (
        <>
          Each entry was checked once, between <Moment at={since} /> and <Moment at={at} />. No full check has run.
        </>
      )}{" "}
      Only a new full check shows whether an entry or its record has changed since it was checked. A checkpoint kept
      elsewhere also shows a rewrite of the whole chain.
    </p>
  );
}

function Result({ checks, children }: { checks: LedgerChecks; children: ReactNode }): ReactNode {
  const { result, entries } = checks;
  if (!result) {
    return (
      <Notice tone="info" title="The ledger has not been checked yet">
        {children}
      </Notice>
    );
  }
  if (result.failure) {
    return (
      <Notice tone="bad" title={`The ledger fails verification at entry ${result.failure.seq}`} announce>
        <p>
          <Text>{result.failure.reason}</Text> This was found at <Moment at={result.at} />, and is shown until a full
          check passes. Tell your operator now, and keep your checkpoints and bundles.
        </p>
        {children}
      </Notice>
    );
  }
  const isBehind = hasUnchecked(checks);
  const title = `The ledger verifies up to entry ${number(result.checked.seq)}${isBehind ? ` of ${number(entries)}` : ""}`;
  return (
    <Notice tone={isBehind ? "info" : "good"} title={title}>
      <WhatWasChecked {...result} />
      {children}
    </Notice>
  );
}

/** Shows the stored result at once, and has the server check what is newer. */
export function Verification(): ReactNode {
  const stored = useQuery(queryOf("GET /ledger/checks"));
  const newer = useQuery({
    ...queryOf("GET /ledger/checks/incremental"),
    refetchInterval: ({ state: { data, error } }) =>
      !error && data && (data.running || hasUnchecked(data)) && signedIn() ? POLL_MS : false,
  });
  const start = useChange(() => api.call("POST /ledger/checks/full"));
  return (
    <>
      <Loaded query={newer.isFetchedAfterMount && newer.data ? newer : stored} noun="the ledger's verification">
        {(checks) => (
          <Result checks={checks}>
            {checks.stamped && (
              <p>
                An outside timestamp of <Moment at={checks.stamped.at} /> covers entries 1 to{" "}
                {number(checks.stamped.seq)}.
              </p>
            )}
            <div className="actions">
              <Button busy={start.isPending || checks.running !== null} onClick={() => start.mutate()}>
                Check the whole ledger
              </Button>
              <span aria-live="polite">
                {checks.running && `A full check is under way, at entry ${number(checks.running.checked)}.`}
              </span>
            </div>
          </Result>
        )}
      </Loaded>
      {newer.error && stored.data && <Failure error={newer.error} retry={newer.refetch} />}
      {start.error && <Refused error={start.error} />}
    </>
  );
}
