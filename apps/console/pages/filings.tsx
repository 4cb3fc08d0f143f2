import type { ReactNode } from "react";
import { type Item, recordName } from "#api";
import { usePaged } from "../api/queries.ts";
import type { Filing } from "../api/shapes.ts";
import { AssembleLink } from "../filings/assemble-link.tsx";
import { DraftBadge } from "../filings/draft-status.tsx";
import { OtherRecords } from "../records/other-records.tsx";
import { Card } from "../ui/card.tsx";
import { Go } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

type DraftSummary = Item<"GET /drafts">;

const periodLink = (list: string): Column<{ id: string; period: string }> => ({
  heading: "Period",
  cell: ({ id, period }) => (
    <Go to={`${list}/${id}`} className="row-link">
      <Text>{period}</Text>
    </Go>
  ),
});

const FILINGS: Column<Filing>[] = [
  periodLink("filings"),
  { heading: "Kind", cell: ({ revision }) => (revision > 1 ? `Amendment ${revision - 1}` : "Original") },
  { heading: "Approvers", cell: ({ approvers }) => <Text>{approvers.map(({ name }) => name).join(", ")}</Text> },
  { heading: "Filed on", cell: ({ filedAt }) => <Moment at={filedAt} /> },
];

const DRAFTS: Column<DraftSummary>[] = [
  periodLink("drafts"),
  {
    heading: "Kind",
    cell: ({ kind, amends }) => (kind !== "pack" ? recordName(kind) : amends ? "Amendment" : "Original"),
  },
  { heading: "State", cell: ({ status }) => <DraftBadge {...status} /> },
  { heading: "Assembled", cell: ({ createdAt }) => <Moment at={createdAt} /> },
];

export function FilingsPage(): ReactNode {
  const filings = usePaged("GET /filings");
  const drafts = usePaged("GET /drafts");
  const nothingFiled = (
    <Empty icon="file" title="Nothing is filed yet">
      An author assembles a draft and asks to file it, here or from a host. It appears here once it is approved and
      filed.
    </Empty>
  );
  return (
    <Page title="Filings" actions={<AssembleLink />}>
      <Card title="On the record">
        <PagedList list={filings} noun="filings" empty={nothingFiled}>
          {(rows) => <Table label="Filings" columns={FILINGS} rows={rows} keyOf={({ id }) => id} />}
        </PagedList>
      </Card>
      <OtherRecords kind="audit-response" columns={FILINGS} />
      <OtherRecords kind="board-pack" columns={FILINGS} />
      <Card title="Drafts">
        <PagedList list={drafts} noun="drafts" empty={<p className="aside">Nobody has assembled a draft yet.</p>}>
          {(rows) => <Table label="Drafts" columns={DRAFTS} rows={rows} keyOf={({ id }) => id} />}
        </PagedList>
      </Card>
    </Page>
  );
}
