import type { ReactNode } from "react";
import { type AccessRow, approvalInWords, callersInWords } from "#api";
import { api } from "../api/client.ts";
import { useAll, usePaged } from "../api/queries.ts";
import { AUDITORS, useSession } from "../session/member.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Download } from "../ui/download.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { useAddress } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded, PagedList } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, spellOut, Text } from "../ui/text.tsx";

const FILTERS = ["by", "member", "group", "command"] as const;

const COLUMNS: Column<AccessRow>[] = [
  { heading: "Who", cell: (row) => <Text>{callersInWords(row)}</Text> },
  { heading: "Command", cell: ({ command }) => <Code>{command}</Code> },
  { heading: "Effect", cell: ({ effect }) => effect },
  { heading: "Approval", cell: approvalInWords },
  { heading: "Allowed by", cell: ({ allowedBy }) => <Text>{allowedBy.join(", ") || "Their role"}</Text> },
  { heading: "May be refused by", cell: ({ dependsOn }) => <Text>{dependsOn.join(", ") || "No rule"}</Text> },
];

const keyOf = (row: AccessRow): string => JSON.stringify(row);

function Report({ teams }: { teams: string[] }): ReactNode {
  const { slug } = useSession().me.tenant;
  const [filter, setFilter] = useAddress(FILTERS);
  const query = { ...filter, by: filter.by === "group" ? ("group" as const) : ("member" as const) };
  const rows = usePaged("GET /access", { query });
  const download = (
    <Download filename={`${slug}-access.csv`} from={() => api.send("GET /access/export", { query })}>
      Export CSV
    </Download>
  );
  const none = (
    <Empty icon="info" title="Nobody can call this">
      Empty a filter to see more.
    </Empty>
  );
  return (
    <Card title="Who can call what" beside={download}>
      <form
        className="form"
        onSubmit={(event) => {
          event.preventDefault();
          const form = new FormData(event.currentTarget);
          setFilter(Object.fromEntries(FILTERS.map((name) => [name, textIn(form, name)]).filter(([, value]) => value)));
        }}
      >
        <div className="fields">
          <Select label="A row for" name="by" defaultValue={query.by}>
            <option value="member">Each member</option>
            <option value="group">Each team</option>
          </Select>
          <Select label="Only the team" name="group" defaultValue={filter.group ?? ""}>
            <option value="">Any</option>
            {teams.map((name) => (
              <option key={name} value={name}>
                {spellOut(name)}
              </option>
            ))}
          </Select>
          <Input label="Only the address" name="member" type="email" defaultValue={filter.member} />
          <Input label="Only the command" name="command" defaultValue={filter.command} />
        </div>
        <div className="actions">
          <Button type="submit">Show</Button>
        </div>
      </form>
      <PagedList list={rows} noun="rows" empty={none}>
        {(items) => <Table label="Who can call what" columns={COLUMNS} rows={items} keyOf={keyOf} />}
      </PagedList>
    </Card>
  );
}

function Access(): ReactNode {
  return (
    <Loaded query={useAll("GET /groups")} noun="the report">
      {(groups) => <Report teams={groups.map(({ name }) => name)} />}
    </Loaded>
  );
}

export function AccessPage(): ReactNode {
  return (
    <Page title="Access">
      <OnlyFor roles={AUDITORS}>
        <Access />
      </OnlyFor>
    </Page>
  );
}
