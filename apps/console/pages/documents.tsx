import type { ReactNode } from "react";
import { useAll } from "../api/queries.ts";
import type { ListedDocument } from "../api/shapes.ts";
import { AsOf, DocumentBadges } from "../documents/badges.tsx";
import { AssembleLink } from "../filings/assemble-link.tsx";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Day } from "../ui/time.tsx";

const COLUMNS: Column<ListedDocument>[] = [
  {
    heading: "Document",
    cell: ({ slug, title }) => (
      <Go to={`documents/${slug}`} className="row-link">
        <Text>{title}</Text>
      </Go>
    ),
  },
  { heading: "State", cell: (document) => <DocumentBadges document={document} /> },
  { heading: "Version", cell: ({ current }) => current?.version ?? "–" },
  { heading: "As of", cell: ({ current }) => (current ? <AsOf {...current} /> : "–") },
  { heading: "Review by", cell: ({ reviewDue }) => (reviewDue ? <Day on={reviewDue} /> : "–") },
];

const OWNER: Column<ListedDocument> = { heading: "Owner", cell: ({ owner }) => <Text>{owner ?? "–"}</Text> };

export function DocumentsPage(): ReactNode {
  const { me } = useSession();
  const documents = useAll("GET /documents");
  const hint = isAmong(me, AUTHORS) && <span className="aside">Open one to read it or upload a version</span>;
  return (
    <Page title="Documents" actions={<AssembleLink />}>
      <Card title="In the pack" beside={hint}>
        <Loaded query={documents} noun="the documents">
          {(rows) => (
            <Table
              label="Documents"
              columns={rows.some(({ owner }) => owner) ? [...COLUMNS, OWNER] : COLUMNS}
              rows={rows}
              keyOf={({ slug }) => slug}
            />
          )}
        </Loaded>
      </Card>
    </Page>
  );
}
