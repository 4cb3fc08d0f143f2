import type { ReactNode } from "react";
import type { CheckSettings, PackDocument } from "#api";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";

const COLUMNS = {
  idColumn: "Id column",
  ownerColumn: "Owner column",
  statusColumn: "Status column",
  dueColumn: "Due date column",
  openedColumn: "Opened date column",
} as const;

export function documentIn(form: FormData, row: string): PackDocument {
  const text = (name: string): string | undefined => textIn(form, `${row}.${name}`) || undefined;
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
    owner: text("owner"),
    checks: Object.values(checks).some((value) => value !== undefined) ? checks : undefined,
  };
}

interface DocumentFieldsProps {
  /** Its fields' names begin with this, which stays the same as it moves. */
  row: string;
  index: number;
  stored: PackDocument | undefined;
}

export function DocumentFields({ row, index, stored }: DocumentFieldsProps): ReactNode {
  const checks = stored?.checks;
  const field = (name: string): { name: string; path: string[] } => ({
    name: `${row}.${name}`,
    path: [`documents.${index}.${name}`, `documents.${index}.checks.${name}`],
  });
  return (
    <>
      <div className="fields">
        <Input label="Title" {...field("title")} required defaultValue={stored?.title} />
        <Input
          label="Slug"
          hint={stored ? undefined : "Its name in addresses, such as asset-register."}
          {...field("slug")}
          required
          pattern="[a-z0-9]+(-[a-z0-9]+)*"
          readOnly={Boolean(stored)}
          defaultValue={stored?.slug}
        />
        <Input
          label="Days between reviews"
          {...field("reviewDays")}
          type="number"
          min={1}
          required
          defaultValue={stored?.reviewDays ?? 92}
        />
        <Input
          label="Document's owner"
          hint="Optional: an author's email address."
          {...field("owner")}
          defaultValue={stored?.owner}
        />
      </div>
      <details>
        <summary>Table checks</summary>
        <p className="aside">A column that you leave empty is recognised by its usual names.</p>
        <div className="fields">
          {Object.entries(COLUMNS).map(([name, label]) => (
            <Input key={name} label={label} {...field(name)} defaultValue={checks?.[name as keyof typeof COLUMNS]} />
          ))}
          <Input
            label="Days to close an item"
            hint="From its opened date."
            {...field("closeWithinDays")}
            type="number"
            defaultValue={checks?.closeWithinDays}
          />
          <Input
            label="Closed statuses"
            hint="With commas between."
            {...field("closedStatuses")}
            defaultValue={checks?.closedStatuses?.join(", ")}
          />
          <Select label="Read 01/02/2026 as" {...field("dateOrder")} defaultValue={checks?.dateOrder}>
            <option value="">Unclear: report it</option>
            <option value="day-first">1 February</option>
            <option value="month-first">January 2</option>
          </Select>
        </div>
      </details>
    </>
  );
}
