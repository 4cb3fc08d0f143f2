import { type ReactNode, useEffect, useRef } from "react";
import type { KnownPerson } from "#api";
import { MAX_LABEL_CHARS, memberLabel } from "#core";
import { Button } from "../ui/button.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { spellOut } from "../ui/text.tsx";

export const FILTERS = ["q", "member", "from", "to"] as const;

export type Filter = Partial<Record<(typeof FILTERS)[number], string>>;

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
  return Object.fromEntries(FILTERS.map((name) => [name, textIn(form, name)]).filter(([, value]) => value));
}

interface FiltersProps {
  filter: Filter;
  people: KnownPerson[];
  onFilter(filter: Filter): void;
}

export function Filters({ filter, people, onFilter }: FiltersProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const { q = "", member = "", from = "", to = "" } = filter;
  // Back and Clear change the filter too. A new form would show that as well, but would lose the keyboard's focus.
  useEffect(() => {
    for (const [name, value] of Object.entries({ q, member, from, to }))
      Object.assign(form.current?.elements.namedItem(name) ?? {}, { value });
  }, [q, member, from, to]);
  return (
    <form
      ref={form}
      className="form"
      onReset={() => onFilter({})}
      onSubmit={(event) => {
        event.preventDefault();
        onFilter(filterOf(new FormData(event.currentTarget)));
      }}
    >
      <Input
        label="Search"
        hint="Any parts of an event, a subject or a person's name, or the link to a request or a filing."
        name="q"
        type="search"
        list="families"
        maxLength={MAX_LABEL_CHARS}
      />
      <div className="fields">
        <Select label="Member" name="member">
          <option value="">Anyone</option>
          {people.map((person) => (
            <option key={person.id} value={person.id}>
              {spellOut(memberLabel(person))}
              {person.left && " (left)"}
            </option>
          ))}
        </Select>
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
