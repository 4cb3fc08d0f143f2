import type { ReactNode } from "react";
import type { Output } from "#api";
import { api } from "../api/client.ts";
import { AUDITORS, isAmong, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Download } from "../ui/download.tsx";
import { HowToVerify } from "../ui/how-to-verify.tsx";

export function Proof({ id, kind, period, revision, receipt }: Output<"GET /filings/:id">): ReactNode {
  const { me } = useSession();
  const name = `${me.tenant.slug}-${period}-${kind === "pack" ? `r${revision}` : `${kind}-${id.slice(0, 8)}`}`;
  return (
    <Card title="Proof">
      <p>A bundle holds the pack, the original documents and each decision, and can be checked with no server.</p>
      {isAmong(me, AUDITORS) ? (
        <>
          <div className="part">
            <p className="aside">
              The full bundle also holds the whole ledger: ids, digests and times of all that the organisation did.
            </p>
            <Download
              kind="primary"
              filename={`${name}.zip`}
              from={() => api.send("GET /filings/:id/bundle", { params: { id } })}
            >
              Download the bundle
            </Download>
          </div>
          <div className="part">
            <p className="aside">The small one, to hand to an outsider, holds only this filing's own ledger entries.</p>
            <Download
              filename={`${name}-small.zip`}
              from={() => api.send("GET /filings/:id/bundle", { params: { id }, query: { proof: "inclusion" } })}
            >
              Download the small bundle
            </Download>
          </div>
          <HowToVerify bundle={`${name}.zip`} />
        </>
      ) : (
        <p className="aside">An auditor or an admin can download it.</p>
      )}
      {receipt ? (
        <details>
          <summary>The signed receipt</summary>
          <Copyable name="the receipt">{receipt}</Copyable>
        </details>
      ) : (
        <p className="aside">This filing is from a release that signed no receipts.</p>
      )}
    </Card>
  );
}
