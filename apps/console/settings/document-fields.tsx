import type { ReactNode } from "react";
import type { CheckSettings, PackDocument } from "#api";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";

/** A document in the form. Its fields' names begin with `key`, which stays the same as it moves. */
export interface Row {
  key: string;
  stored?: PackDocument;
}

const COLUMNS = {
  idColumn: "Id column",
  ownerColumn: "Owner column",
  statusColumn: "Status column",
  dueColumn: "Due date column",
  openedColumn: "Opened date column",
} as const;

export function documentIn(form: FormData, { key }: Row): PackDocument {
  const text = (name: string): string | undefined => textIn(form, `${key}.${name}`) || undefined;
  const closeWithinDays = text("closeWithinDays");
  const checks = {
    ...Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, text(name)])),
    closeWithinDays: closeWithinDays ? Number(closeWithinDays) : undefined,
    closedStatuses: text("closedStatuses")
      ?.split(/\s*,\s*/)
      .filter(Boolean),
    dateOrder: text("dateOrder") as CheckSettings["dateOrder"],
  };
  return {
    slug: text("slug") ?? "",
    title: text("title") ?? "",
    reviewDays: Number(text("reviewDays")),
    checks: Object.values(checks).some((value) => value !== undefined) ? checks : undefined,
  };
}

export function DocumentFields({ row: { key, stored } }: { row: Row }): ReactNode {
  const checks = stored?.checks;
  return (
    <>
      <div className="fields">
        <Input label="Title" name={`${key}.title`} required defaultValue={stored?.title} />
        <Input
          label="Slug"
          hint={stored ? undefined : "Its name in addresses, such as asset-register."}
          name={`${key}.slug`}
          required
          pattern="[a-z0-9]+(-[a-z0-9]+)*"
          readOnly={Boolean(stored)}
          defaultValue={stored?.slug}
        />
        <Input
          label="Days between reviews"
          name={`${key}.reviewDays`}
          type="number"
          min={1}
          required
          defaultValue={stored?.reviewDays ?? 92}
        />
      </div>
      <details>
        <summary>Table checks</summary>
        <p className="aside">A column that you leave empty is recognised by its usual names.</p>
        <div className="fields">
          {Object.entries(COLUMNS).map(([name, label]) => (
            <Input
              key={name}
              label={label}
              name={`${key}.${name}`}
              defaultValue={checks?.[name as keyof typeof COLUMNS]}
            />
          ))}
          <Input
            label="Days to close an item"
            hint="From its opened date."
            name={`${key}.closeWithinDays`}
            type="number"
            defaultValue={checks?.closeWithinDays}
          />
          <Input
            label="Closed statuses"
            hint="With commas between."
            name={`${key}.closedStatuses`}
            defaultValue={checks?.closedStatuses?.join(", ")}
          />
          <Select label="Read 01/02/2026 as" name={`${key}.dateOrder`} defaultValue={checks?.dateOrder}>
            <option value="">Unclear: report it</option>
            <option value="day-first">1 February</option>
            <option value="month-first">January 2</option>
          </Select>
        </div>
      </details>
    </>
  );
}
