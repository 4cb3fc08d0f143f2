import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import type { LibraryDocument } from "../api/shapes.ts";
import { AskToEdit, ONLY_IF_NEW, sourceAt } from "../saving/editor.tsx";
import { ADMINS, isAmong, useSession } from "../session/member.ts";
import { Badge } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Go, useGo } from "../ui/go.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { WorkflowTabs } from "../workflows/tabs.tsx";

const entitle = (slug: string, form: FormData, headers: Record<string, string>): Promise<unknown> =>
  api.call("PUT /library/:slug", { params: { slug }, body: { title: textIn(form, "title") }, headers });

function ContentState({ current, kit }: LibraryDocument): ReactNode {
  if (current) return `Version ${current.version}`;
  return kit ? <Badge tone="neutral">The kit's own text</Badge> : <Badge tone="warning">Empty</Badge>;
}

function Actions({ slug, title, kit }: LibraryDocument): ReactNode {
  if (kit) return <span className="aside">Comes with a kit</span>;
  return (
    <div className="actions">
      <AskToEdit
        label="Rename"
        about={title}
        formName={`Rename ${slug}`}
        title={`Rename ${title}`}
        submit="Rename"
        source={sourceAt("GET /library/:slug", { params: { slug } })}
        save={(form, { headers }) => entitle(slug, form, headers)}
      >
        {(stored) => <Input label="Title" name="title" defaultValue={stored.title} required />}
      </AskToEdit>
      <Ask
        label="Delete"
        about={title}
        title={`Delete ${title}?`}
        submit="Delete"
        danger
        send={() => api.call("DELETE /library/:slug", { params: { slug } })}
      >
        <p>Nobody can read any of its versions again. A document that a workflow links cannot be deleted.</p>
      </Ask>
    </div>
  );
}

const COLUMNS: Column<LibraryDocument>[] = [
  {
    heading: "Document",
    cell: ({ slug, title }) => (
      <Go to={`workflows/library/${slug}`}>
        <Text>{title}</Text>
      </Go>
    ),
  },
  { heading: "URI", cell: ({ uri }) => <Code>{uri}</Code> },
  { heading: "Content", cell: (document) => <ContentState {...document} /> },
];
const CHANGES: Column<LibraryDocument> = { heading: "Change", cell: (document) => <Actions {...document} /> };

export function LibraryPage(): ReactNode {
  const admin = isAmong(useSession().me, ADMINS);
  const go = useGo();
  const library = useAll("GET /library");

  async function create(form: FormData): Promise<void> {
    const slug = textIn(form, "slug");
    await entitle(slug, form, ONLY_IF_NEW);
    await library.refetch();
    await go(`workflows/library/${slug}`);
  }

  const add = admin && (
    <Ask label="New document" title="New document" submit="Add the document" send={create}>
      <Input label="Title" name="title" required />
      <Input
        label="Short name"
        hint="The end of its URI, such as vendor-checklist. It cannot be changed."
        name="slug"
        required
      />
    </Ask>
  );
  return (
    <Page title="Workflows">
      <WorkflowTabs />
      <Card title="Library" beside={add}>
        <Loaded query={library} noun="the library">
          {(rows) =>
            rows.length > 0 ? (
              <Table
                label="Library"
                columns={admin ? [...COLUMNS, CHANGES] : COLUMNS}
                rows={rows}
                keyOf={({ slug }) => slug}
              />
            ) : (
              <Empty icon="file" title="The library is empty">
                It holds the documents that workflows link: your own, and the editable texts of the kits that are on.
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
