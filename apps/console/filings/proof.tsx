import type { ReactNode } from "react";
import type { Output } from "#api";
import { api } from "../api/client.ts";
import { AUDITORS, isAmong, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Download } from "../ui/download.tsx";

const KEYS = "countersign-receipt-keys.json";

export function Proof({ id, kind, period, revision, receipt }: Output<"GET /filings/:id">): ReactNode {
  const { me } = useSession();
  const bundle = `${me.tenant.slug}-${period}-${kind === "pack" ? `r${revision}` : `${kind}-${id.slice(0, 8)}`}.zip`;
  return (
    <Card title="Proof">
      <p>
        The bundle holds the pack, the original documents, each decision and the ledger, and can be checked with no
        server.
      </p>
      {isAmong(me, AUDITORS) ? (
        <>
          <Download
            kind="primary"
            filename={bundle}
            from={() => api.send("GET /filings/:id/bundle", { params: { id } })}
          >
            Download the bundle
          </Download>
          <div className="part">
            <h3>To verify it</h3>
            <p className="aside">
              Save the{" "}
              <a href={`/.well-known/${KEYS}`} download>
                public keys
              </a>{" "}
              beside it, and run this. It names whatever was changed, added or removed.
            </p>
            <Copyable name="the command">{`countersign verify ${bundle} --jwks ${KEYS}`}</Copyable>
          </div>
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
