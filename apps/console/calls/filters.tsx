import { type ReactNode, useEffect, useRef } from "react";
import { CALL_OUTCOMES } from "#api";
import { Button } from "../ui/button.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";

export const FILTERS = ["command", "member", "outcome", "kind", "from", "to"] as const;

export type Filter = Partial<Record<(typeof FILTERS)[number], string>>;

const KINDS = { command: "Commands", read: "Reads", prompt: "Prompts", "run approved": "Runs of approved requests" };

export function Filters({ filter, onFilter }: { filter: Filter; onFilter(filter: Filter): void }): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const address = JSON.stringify(filter);
  // Back and Clear change the filter too. A new form would show that as well, but would lose the keyboard's focus.
  useEffect(() => {
    const values: Filter = JSON.parse(address);
    for (const name of FILTERS)
      Object.assign(form.current?.elements.namedItem(name) ?? {}, { value: values[name] ?? "" });
  }, [address]);
  return (
    <form
      ref={form}
      className="form"
      onReset={() => onFilter({})}
      onSubmit={(event) => {
        event.preventDefault();
        const typed = new FormData(event.currentTarget);
        onFilter(Object.fromEntries(FILTERS.map((name) => [name, textIn(typed, name)]).filter(([, value]) => value)));
      }}
    >
      <div className="fields">
        <Input label="Command" hint="Its whole name, or a URI." name="command" />
        <Input label="Member" hint="An email address or an id." name="member" />
        <Select label="Outcome" name="outcome">
          <option value="">Any</option>
          {CALL_OUTCOMES.map((outcome) => (
            <option key={outcome}>{outcome}</option>
          ))}
        </Select>
      </div>
      <div className="fields">
        <Select label="Kind" name="kind">
          <option value="">Any</option>
          {Object.entries(KINDS).map(([kind, words]) => (
            <option key={kind} value={kind}>
              {words}
            </option>
          ))}
        </Select>
        <Input label="From (UTC)" name="from" type="date" />
        <Input label="To (UTC)" name="to" type="date" />
      </div>
      <div className="actions">
        <Button type="submit">Filter</Button>
        <Button type="reset" kind="quiet">
          Clear
        </Button>
      </div>
    </form>
  );
}
