import { type ReactNode, useState } from "react";
import type { Item } from "#api";
import { usePaged } from "../api/queries.ts";
import { Card } from "../ui/card.tsx";
import { Select } from "../ui/field.tsx";
import { Go } from "../ui/go.tsx";
import { nameOf } from "../ui/person.tsx";
import { PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { AsOf } from "./badges.tsx";
import { Diff } from "./diff.tsx";

export function History({ slug, page }: { slug: string; page: string }): ReactNode {
  const versions = usePaged("GET /documents/:slug/versions", { params: { slug } });
  const columns: Column<Item<"GET /documents/:slug/versions">>[] = [
    {
      heading: "Version",
      cell: ({ version }) => (
        <Go to={page} search={{ version }} className="row-link">
          Version {version}
        </Go>
      ),
    },
    { heading: "File", cell: ({ filename }) => <Text>{filename ?? "No name"}</Text> },
    { heading: "As of", cell: (version) => <AsOf {...version} /> },
    { heading: "Uploaded by", cell: ({ uploader }) => <Text>{uploader ? nameOf(uploader) : "The operator"}</Text> },
    { heading: "Uploaded", cell: ({ uploadedAt }) => <Moment at={uploadedAt} /> },
  ];
  return (
    <Card title="History">
      <PagedList list={versions} noun="versions" empty={null}>
        {(rows) => <Table label="Versions" columns={columns} rows={rows} keyOf={({ version }) => String(version)} />}
      </PagedList>
    </Card>
  );
}

/** One version against any before it. */
export function Comparison({ slug, to }: { slug: string; to: number }): ReactNode {
  const [from, setFrom] = useState(to - 1);
  const earlier = Array.from({ length: to - 1 }, (_, back) => to - 1 - back);
  return (
    <>
      <div className="fields">
        <Select label="Compare with" value={from} onChange={({ target }) => setFrom(Number(target.value))}>
          {earlier.map((version) => (
            <option key={version} value={version}>
              Version {version}
            </option>
          ))}
        </Select>
      </div>
      <Diff slug={slug} from={from} to={to} />
    </>
  );
}
