import type { ReactNode } from "react";
import type { RecordKind } from "#api";
import { api } from "../api/client.ts";
import { usePaged } from "../api/queries.ts";
import type { Filing } from "../api/shapes.ts";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Download } from "../ui/download.tsx";
import { Go } from "../ui/go.tsx";
import { PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";

const WORDS = {
  "audit-response": { title: "Audit answers", action: "Answer an auditor" },
  "board-pack": { title: "Board briefings", action: "Brief the board" },
};

const TITLE: Column<Filing> = { heading: "Title", cell: ({ title }) => <Text>{title ?? ""}</Text> };

/** The filings of one kind other than packs. `columns` are those of packs. */
export function OtherRecords({ kind, columns }: { kind: keyof typeof WORDS; columns: Column<Filing>[] }): ReactNode {
  const filings = usePaged("GET /filings", { query: { kind } });
  const { title, action } = WORDS[kind];
  const shown = columns.flatMap((column) =>
    column.heading !== "Kind" ? column : kind === "audit-response" ? TITLE : [],
  );
  const link = isAmong(useSession().me, AUTHORS) && (
    <Go to={`drafts/${kind}`} className="button plain">
      {action}
    </Go>
  );
  return (
    <Card title={title} beside={link}>
      <PagedList list={filings} noun={title.toLowerCase()} empty={<p className="aside">None are filed.</p>}>
        {(rows) => <Table label={title} columns={shown} rows={rows} keyOf={({ id }) => id} />}
      </PagedList>
    </Card>
  );
}

interface ExportProps {
  of: "drafts" | "filings";
  record: { id: string; kind: RecordKind; period: string };
}

export function ExportAnswers({ of, record: { id, kind, period } }: ExportProps): ReactNode {
  return (
    kind === "audit-response" && (
      <Download
        filename={`answers-${period}-${id.slice(0, 8)}.xlsx`}
        from={() => api.send(`GET /${of}/:id/xlsx`, { params: { id } })}
      >
        Download as XLSX
      </Download>
    )
  );
}
