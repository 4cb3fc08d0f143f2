import type { ReactNode } from "react";
import type { Member } from "../api/shapes.ts";
import { Button } from "../ui/button.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { spellOut } from "../ui/text.tsx";

export type Filter = Record<string, string>;

const FAMILIES = [
  "approval",
  "document",
  "draft",
  "filing",
  "grant",
  "group",
  "invitation",
  "member",
  "passkey",
  "rule",
  "structure",
  "tenant",
];

function filterOf(form: FormData): Filter {
  return Object.fromEntries([...form.keys()].map((name) => [name, textIn(form, name)]).filter(([, value]) => value));
}

export function Filters({ members, onFilter }: { members: Member[]; onFilter(filter: Filter): void }): ReactNode {
  return (
    <form
      className="form"
      onReset={() => onFilter({})}
      onSubmit={(event) => {
        event.preventDefault();
        onFilter(filterOf(new FormData(event.currentTarget)));
      }}
    >
      <div className="fields">
        <Input label="Event" name="type" list="families" placeholder="filing.filed" />
        <Select label="Member" name="member">
          <option value="">Anyone</option>
          {members.map(({ id, email }) => (
            <option key={id} value={id}>
              {spellOut(email)}
            </option>
          ))}
        </Select>
        <Input label="Subject" name="subject" placeholder="compliance://…" />
        <Input label="From (UTC)" name="from" type="date" />
        <Input label="To (UTC)" name="to" type="date" />
      </div>
      <datalist id="families">
        {FAMILIES.map((family) => (
          <option key={family} value={family} />
        ))}
      </datalist>
      <div className="actions">
        <Button type="submit">Filter</Button>
        <Button type="reset" kind="quiet">
          Clear
        </Button>
      </div>
    </form>
  );
}
