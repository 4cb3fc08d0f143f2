import type { ReactNode } from "react";
import type { Item } from "#api";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import type { Version } from "../api/shapes.ts";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input, Lines } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Loaded } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";
import { Day, Moment } from "../ui/time.tsx";
import { AsOf, today } from "./badges.tsx";

type Review = Item<"GET /documents/:slug/reviews">;

const COLUMNS: Column<Review>[] = [
  { heading: "What", cell: ({ kind }) => (kind === "review" ? "Reviewed, no change" : "Date corrected") },
  { heading: "As of", cell: ({ asOf }) => <Day on={asOf} /> },
  { heading: "Note", cell: ({ note }) => <Text>{note}</Text> },
  { heading: "By", cell: ({ memberName }) => <Text>{memberName}</Text> },
  { heading: "Recorded", cell: ({ recordedAt }) => <Moment at={recordedAt} /> },
];

interface ReviewsProps {
  slug: string;
  shown: Version;
  mayChange: boolean;
}

/** A version's date, with the reviews and corrections that led to it. */
export function Reviews({ slug, shown, mayChange }: ReviewsProps): ReactNode {
  const { version } = shown;
  const reviews = useAll("GET /documents/:slug/reviews", { params: { slug }, query: { version } });
  const send = (kind: Review["kind"]) => (form: FormData) =>
    api.call("POST /documents/:slug/reviews", {
      params: { slug },
      body: { kind, version, asOf: textIn(form, "asOf"), note: textIn(form, "note") },
    });
  const effect = <p>The file and filed packs stay as they are. Open requests that rest on the old date become void.</p>;
  return (
    <Card title="Date and reviews">
      <p>
        As of <AsOf {...shown} />.{shown.asOfAssumed && " Nobody gave a date, so it cannot pass its review check."}
      </p>
      {mayChange && (
        <div className="actions">
          <Ask label="Mark as reviewed" title="Reviewed, with no change?" submit="Record" send={send("review")}>
            <Input label="Reviewed on" type="date" name="asOf" required defaultValue={today()} />
            <Lines label="What was reviewed" name="note" required />
            {effect}
          </Ask>
          <Ask
            label="Correct the date"
            title={`Correct the date of version ${version}`}
            submit="Record"
            send={send("correction")}
          >
            <Input label="The right date" type="date" name="asOf" required />
            <Lines label="Why" name="note" required />
            {effect}
          </Ask>
        </div>
      )}
      <Loaded query={reviews} noun="the reviews">
        {(rows) =>
          rows.length > 0 && (
            <Table label="Reviews" columns={COLUMNS} rows={rows} keyOf={({ recordedAt }) => String(recordedAt)} />
          )
        }
      </Loaded>
    </Card>
  );
}
