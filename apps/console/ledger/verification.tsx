import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { Notice } from "../ui/notice.tsx";
import { Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

export function Verification(): ReactNode {
  // It reads the whole ledger, so it runs when the page opens and not each time the window gets focus.
  const query = useQuery({
    queryKey: ["/ledger/verification"],
    queryFn: () => api.call("GET /ledger/verification"),
    refetchOnWindowFocus: false,
  });
  return (
    <Loaded query={query} noun="the ledger's verification">
      {({ ok, entries, failure }) =>
        ok ? (
          <Notice tone="good" title={`The ledger verifies: ${entries.toLocaleString()} entries`}>
            <p>
              Each follows from the one before, and matches the record that it vouches for. A checkpoint kept elsewhere
              also shows a rewrite of the whole chain.
            </p>
          </Notice>
        ) : (
          <Notice tone="bad" title={`The ledger fails verification at entry ${failure?.seq}`} announce>
            <p>
              <Text>{failure?.reason ?? ""}</Text> Tell your operator now, and keep your checkpoints and bundles.
            </p>
          </Notice>
        )
      }
    </Loaded>
  );
}
