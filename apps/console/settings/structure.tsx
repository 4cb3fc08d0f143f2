import { type ReactNode, useState } from "react";
import type { Structure } from "#api";
import { api } from "../api/client.ts";
import { useChange, useResource } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { DocumentFields, documentIn, type Row } from "./document-fields.tsx";

const linesIn = (form: FormData, name: string): string[] =>
  textIn(form, name)
    .split(/\s*\n\s*/)
    .filter(Boolean);

function StructureForm({ structure, onSaved }: { structure: Structure; onSaved(): void }): ReactNode {
  const [rows, setRows] = useState<Row[]>(() => structure.documents.map((stored) => ({ key: stored.slug, stored })));
  const change = useChange(async (form: FormData) => {
    const documents = rows.map((row) => documentIn(form, row));
    await api.call("PUT /structure", {
      body: { opening: linesIn(form, "opening"), documents, closing: linesIn(form, "closing") },
    });
    onSaved();
  });
  const without = (row: Row): Row[] => rows.filter((other) => other !== row);
  const move = (row: Row, to: number): void => setRows(without(row).toSpliced(to, 0, row));
  return (
    <Form change={change} submit="Save the pack">
      <Lines
        label="Sections before the documents"
        hint="One title a line."
        name="opening"
        required
        defaultValue={structure.opening.join("\n")}
      />
      {rows.map((row, index) => (
        <fieldset key={row.key} className="entry">
          <legend>Document {index + 1}</legend>
          <DocumentFields row={row} />
          <div className="actions">
            <Button kind="quiet" disabled={index === 0} onClick={() => move(row, index - 1)}>
              Move up
            </Button>
            <Button kind="quiet" disabled={index === rows.length - 1} onClick={() => move(row, index + 1)}>
              Move down
            </Button>
            <Button kind="quiet" disabled={rows.length === 1} onClick={() => setRows(without(row))}>
              Remove
            </Button>
          </div>
        </fieldset>
      ))}
      <div className="actions">
        <Button icon="plus" onClick={() => setRows([...rows, { key: crypto.randomUUID() }])}>
          Add a document
        </Button>
      </div>
      <Lines
        label="Sections after the findings"
        hint="One title a line."
        name="closing"
        rows={2}
        defaultValue={structure.closing.join("\n")}
      />
      <p className="aside">Saving makes open requests to file void. The versions of a removed document stay stored.</p>
    </Form>
  );
}

/** The form starts again whenever another structure is found stored. */
export function PackStructure(): ReactNode {
  const [saves, setSaves] = useState(0);
  return (
    <Card title="The pack's structure">
      <Loaded query={useResource("GET /structure")} noun="the structure">
        {(structure) => (
          <StructureForm key={JSON.stringify(structure)} structure={structure} onSaved={() => setSaves(saves + 1)} />
        )}
      </Loaded>
      {saves > 0 && <Notice key={saves} tone="good" title="The pack's structure is saved" announce />}
    </Card>
  );
}
