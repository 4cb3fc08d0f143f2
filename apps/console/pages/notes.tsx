import { type ReactNode, useState } from "react";
import { usePaged } from "../api/queries.ts";
import type { NoteSummary } from "../api/shapes.ts";
import { NewNote } from "../notes/editor.tsx";
import { SHARING } from "../notes/note.ts";
import { Card } from "../ui/card.tsx";
import { Back, Go, useGo } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Search } from "../ui/search.tsx";
import { Empty, PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

const COLUMNS: Column<NoteSummary>[] = [
  {
    heading: "Note",
    cell: ({ id, title, snippet }) => (
      <>
        <Go to={`notes/${id}`} className="row-link">
          <Text>{title}</Text>
        </Go>
        {snippet && (
          <p className="aside">
            <Text>{snippet}</Text>
          </p>
        )}
      </>
    ),
  },
  { heading: "Author", cell: ({ author }) => <Text>{author.name}</Text> },
  { heading: "Readers", cell: ({ sharing }) => SHARING[sharing] },
  { heading: "Changed", cell: ({ updatedAt }) => <Moment at={updatedAt} /> },
];

export function NotesPage(): ReactNode {
  const [q, setWords] = useState("");
  const notes = usePaged("GET /notes", { query: { q } });
  const empty = (
    <Empty icon="file" title={q ? "No note matches" : "There are no notes yet"}>
      {q
        ? "Try fewer or other words."
        : "A note is private until you share it. Your hosts can search and summarise it."}
    </Empty>
  );
  const write = (
    <Go to="notes/new" className="button primary">
      Write a note
    </Go>
  );
  return (
    <Page title="Notes" actions={write}>
      <Card title="Yours, and shared with you">
        <Search label="Search notes" hint="Words, or a phrase in quotation marks." onSearch={setWords} />
        <PagedList list={notes} noun="notes" empty={empty}>
          {(rows) => <Table label="Notes" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />}
        </PagedList>
      </Card>
    </Page>
  );
}

export function NewNotePage(): ReactNode {
  const go = useGo();
  return (
    <Page title="Write a note" before={<Back to="notes">Notes</Back>}>
      <Card title="New note">
        <NewNote onSaved={(id) => go(`notes/${id}`)} />
      </Card>
    </Page>
  );
}
