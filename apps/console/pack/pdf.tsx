import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useSession } from "../session/member.ts";
import { Download } from "../ui/download.tsx";

export function PdfDownload({ of, id, period }: { of: "draft" | "filing"; id: string; period: string }): ReactNode {
  const { me } = useSession();
  return (
    <Download
      filename={`${me.tenant.slug}-${period}-${of}-${id.slice(0, 8)}.pdf`}
      from={() => api.send(of === "draft" ? "GET /drafts/:id/pdf" : "GET /filings/:id/pdf", { params: { id } })}
    >
      Download the PDF
    </Download>
  );
}
