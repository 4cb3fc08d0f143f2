import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { AUDITORS, isAmong, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Download } from "../ui/download.tsx";
import { HowToVerify } from "../ui/how-to-verify.tsx";
import type { Review } from "./load.ts";

export function RequestProof({ approval: { id, receipt } }: Pick<Review, "approval">): ReactNode {
  const { me } = useSession();
  if (!receipt) return null;
  const bundle = `${me.tenant.slug}-request-${id.slice(0, 8)}.zip`;
  return (
    <Card title="Proof">
      <p>
        The bundle holds this request with its whole input, each decision with its comment, and the request's own ledger
        entries. Of the result it holds only a digest. It can be checked with no server.
      </p>
      {isAmong(me, AUDITORS) ? (
        <>
          <Download filename={bundle} from={() => api.send("GET /approvals/:id/bundle", { params: { id } })}>
            Download the bundle
          </Download>
          <HowToVerify bundle={bundle} />
        </>
      ) : (
        <p className="aside">An auditor or an admin can download it.</p>
      )}
      <details>
        <summary>The signed receipt</summary>
        <Copyable name="the receipt">{receipt}</Copyable>
      </details>
    </Card>
  );
}
