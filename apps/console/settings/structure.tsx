import type { ReactNode } from "react";
import type { Structure } from "#api";
import { api } from "../api/client.ts";
import { Editor, sourceAt } from "../saving/editor.tsx";
import { useRows } from "../saving/rows.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Choices, Lines } from "../ui/field.tsx";
import { linesIn, listIn } from "../ui/form.tsx";
import { DocumentFields, documentIn } from "./document-fields.tsx";

const structureIn = (form: FormData): Structure => ({
  opening: linesIn(form, "opening"),
  documents: listIn(form, "documents").map((row) => documentIn(form, row)),
  closing: linesIn(form, "closing"),
});

function Documents({ stored }: { stored: Structure["documents"] }): ReactNode {
  const { keys, add, move, remove } = useRows(
    "documents",
    stored.map(({ slug }) => slug),
  );
  return (
    <Choices legend="Documents" path="documents">
      {keys.map((row, index) => (
        <fieldset key={row} className="entry">
          <legend>Document {index + 1}</legend>
          <input type="hidden" name="documents" value={row} />
          <DocumentFields row={row} index={index} stored={stored.find(({ slug }) => slug === row)} />
          <div className="actions">
            <Button kind="quiet" disabled={index === 0} onClick={() => move(row, index - 1)}>
              Move up
            </Button>
            <Button kind="quiet" disabled={index === keys.length - 1} onClick={() => move(row, index + 1)}>
              Move down
            </Button>
            <Button kind="quiet" disabled={keys.length === 1} onClick={() => remove(row)}>
              Remove
            </Button>
          </div>
        </fieldset>
      ))}
      <div className="actions">
        <Button icon="plus" onClick={add}>
          Add a document
        </Button>
      </div>
    </Choices>
  );
}

export function PackStructure(): ReactNode {
  return (
    <Card title="The pack's structure">
      <Editor
        source={sourceAt("GET /structure")}
        save={(form, { headers }) => api.call("PUT /structure", { body: structureIn(form), headers })}
        submit="Save the pack"
        saved="The pack's structure is saved"
      >
        {({ opening, documents, closing }) => (
          <>
            <Lines
              label="Sections before the documents"
              hint="One title a line."
              name="opening"
              required
              defaultValue={opening.join("\n")}
            />
            <Documents stored={documents} />
            <Lines
              label="Sections after the findings"
              hint="One title a line."
              name="closing"
              rows={2}
              defaultValue={closing.join("\n")}
            />
            <p className="aside">
              Saving makes open requests to file void. The versions of a removed document stay stored.
            </p>
          </>
        )}
      </Editor>
    </Card>
  );
}
