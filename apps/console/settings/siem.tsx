import { type ReactNode, useState } from "react";
import type { Output, SiemInput } from "#api";
import { api } from "../api/client.ts";
import { readSiem, SiemStatus, type Siem as Stored, useSiem } from "../calls/siem-status.tsx";
import { AskToEdit, type Edited } from "../saving/editor.tsx";
import { Card } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Input, Select } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { ShownOnce } from "../ui/outcome.tsx";
import { Loaded } from "../ui/states.tsx";

function save(form: FormData, { stored, headers }: Edited<Stored>): Promise<Output<"PUT /siem">> {
  const [url, name, value] = [textIn(form, "url"), textIn(form, "headerName"), textIn(form, "headerValue")];
  const stays = !value && name === stored?.headerName && (!url || URL.parse(url)?.origin === stored.origin);
  const header = stays ? undefined : name || value ? { name, value } : null;
  const format = textIn(form, "format") as SiemInput["format"];
  return api.call("PUT /siem", { body: { url: url || undefined, header, format }, headers });
}

function Fields({ stored }: { stored: Stored }): ReactNode {
  const orStays = stored ? " Left empty, the stored one stays." : "";
  return (
    <>
      <Input
        label="Address"
        hint={`Afterwards only its origin is shown.${orStays}`}
        name="url"
        type="url"
        secret
        autoComplete="off"
        required={!stored}
      />
      <Input
        label="Header name"
        hint="Such as Authorization or DD-API-KEY. Left empty, none is sent."
        name="headerName"
        path="header.name"
        defaultValue={stored?.headerName ?? ""}
        autoComplete="off"
      />
      <Input
        label="Header value"
        hint={`It is never shown again.${orStays}`}
        name="headerValue"
        path="header.value"
        type="password"
        autoComplete="off"
      />
      <Select label="Format" name="format" defaultValue={stored?.format ?? "array"}>
        <option value="array">A JSON array (Datadog, Elastic)</option>
        <option value="lines">One event a line (Splunk)</option>
      </Select>
    </>
  );
}

export function Siem(): ReactNode {
  const [secret, setSecret] = useState<string>();
  return (
    <Card title="SIEM">
      <Loaded query={useSiem()} noun="the SIEM">
        {({ value: siem }) => (
          <>
            {siem && secret && (
              <ShownOnce title="The signing secret" secret={secret}>
                The receiver can check each batch with it, as Standard Webhooks describes.
              </ShownOnce>
            )}
            <SiemStatus siem={siem} />
            <div className="actions">
              <AskToEdit
                label={siem ? "Change the SIEM" : "Add a SIEM"}
                formName="siem"
                title="Stream calls and the ledger"
                submit="Save"
                source={{ key: ["siem"], read: readSiem }}
                save={(form, edited) => save(form, edited).then((saved) => setSecret(saved.secret ?? secret))}
              >
                {(stored) => <Fields stored={stored} />}
              </AskToEdit>
              {siem && (
                <Ask
                  label="Remove"
                  title="Remove the SIEM?"
                  submit="Remove"
                  danger
                  send={() => api.call("DELETE /siem")}
                >
                  <p>Nothing more is sent to it, not even what is waiting.</p>
                </Ask>
              )}
            </div>
          </>
        )}
      </Loaded>
    </Card>
  );
}
