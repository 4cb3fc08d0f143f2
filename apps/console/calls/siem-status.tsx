import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Output } from "#api";
import { isRefusal } from "../api/error.ts";
import { keepFresh } from "../api/queries.ts";
import { type Current, sourceAt } from "../saving/editor.tsx";
import { Badge } from "../ui/badge.tsx";
import { Fact } from "../ui/card.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

export type Siem = Output<"GET /siem"> | null;

export async function readSiem(): Promise<Current<Siem>> {
  try {
    return await sourceAt("GET /siem").read();
  } catch (error) {
    if (isRefusal(error, "not_found")) return { value: null, etag: "" };
    throw error;
  }
}

export const useSiem = (): UseQueryResult<Current<Siem>> =>
  useQuery({ queryKey: ["/siem"], queryFn: readSiem, refetchInterval: keepFresh });

const STATES = {
  untried: <Badge tone="neutral">Not tried yet</Badge>,
  working: <Badge tone="good">Working</Badge>,
  failing: <Badge tone="bad">Failing</Badge>,
};

export function SiemStatus({ siem }: { siem: Siem }): ReactNode {
  if (!siem) return <p>Calls and the ledger stream to no SIEM.</p>;
  const { origin, headerName, state, lastDeliveredAt, lastError, lastErrorAt, backlog } = siem;
  return (
    <dl className="facts">
      <Fact name="To">
        <Code>{origin}</Code>
      </Fact>
      <Fact name="Header">{headerName ? <Code>{headerName}</Code> : "None"}</Fact>
      <Fact name="State">{STATES[state]}</Fact>
      <Fact name="Last delivery">{lastDeliveredAt ? <Moment at={lastDeliveredAt} /> : "Never"}</Fact>
      {lastErrorAt && (
        <Fact name="Last error">
          <Text>{lastError ?? ""}</Text> <Moment at={lastErrorAt} />
        </Fact>
      )}
      <Fact name="Waiting">
        Calls: {backlog.calls.toLocaleString()}. Ledger entries: {backlog.entries.toLocaleString()}.
        {backlog.oldestAt && (
          <>
            {" "}
            The oldest: <Moment at={backlog.oldestAt} />
          </>
        )}
      </Fact>
    </dl>
  );
}
