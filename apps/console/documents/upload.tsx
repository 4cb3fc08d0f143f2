import { type ReactNode, useState } from "react";
import { MAX_DOCUMENT_BYTES } from "#core";
import { ApiError, api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Version } from "../api/shapes.ts";
import { FieldError } from "../saving/faults.ts";
import { Card } from "../ui/card.tsx";
import { Check, Input, Select } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";

const ENCODINGS = {
  "windows-1252": "Western European (Windows-1252)",
  "windows-1250": "Central European (Windows-1250)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "utf-16le": "Unicode text (UTF-16)",
  shift_jis: "Japanese (Shift JIS)",
  gb18030: "Simplified Chinese (GB18030)",
  big5: "Traditional Chinese (Big5)",
  "euc-kr": "Korean (EUC-KR)",
};

async function upload(slug: string, form: FormData): Promise<Version & { created: boolean }> {
  const file = form.get("file") as File;
  if (file.size > MAX_DOCUMENT_BYTES)
    throw new Error("The file is larger than 25 MiB. Split it, or shrink its images.");
  const [asOf, charset] = [textIn(form, "asOf"), textIn(form, "charset")];
  const type = (file.type || "application/octet-stream") + (charset && `; charset=${charset}`);
  const query = {
    filename: file.name,
    asOf: asOf || undefined,
    asEvidence: form.has("asEvidence") ? ("true" as const) : undefined,
  };
  return api.call("PUT /documents/:slug", { params: { slug }, query, body: new Blob([file], { type }) });
}

const isMisencoded = (error: unknown): boolean => error instanceof ApiError && error.details.misencoded === true;

interface UploadProps {
  slug: string;
  /** Whether the document is one of the pack's, or in the library. */
  inPack: boolean;
  onStored(): void;
}

export function Upload({ slug, inPack, onStored }: UploadProps): ReactNode {
  const [name, setName] = useState("");
  const [over, setOver] = useState(false);
  const [askEncoding, setAskEncoding] = useState(false);
  const change = useChange((form: FormData) =>
    upload(slug, form).catch((error) => {
      if (!isMisencoded(error)) throw error;
      setAskEncoding(true);
      const tried = textIn(form, "charset") || "UTF-8";
      throw new FieldError(
        "charset",
        `This file is not ${tried} text. Choose the encoding that it was saved in, and upload again.`,
      );
    }),
  );

  function choose(chosen: string): void {
    setName(chosen);
    setAskEncoding(false);
  }

  function done(_stored: Version, form: HTMLFormElement): void {
    form.reset();
    choose("");
    onStored();
  }

  return (
    <Card title="Upload a version">
      {change.data?.created === true && (
        <Notice tone="good" title={`Version ${change.data.version} is stored`} announce />
      )}
      {change.data?.created === false && (
        <Notice tone="info" title="Nothing changed" announce>
          <p>That file is the current version already, so its as-of date stays too.</p>
        </Notice>
      )}
      <Form change={change} submit="Upload" onDone={done}>
        <label className={over ? "drop over" : "drop"}>
          <Icon name={name ? "file" : "upload"} />
          <strong>{name ? <Text>{name}</Text> : "Choose a file, or drop it here"}</strong>
          <span className="aside">Word, Excel, PDF, CSV, HTML, Markdown, JSON or text</span>
          <input
            type="file"
            name="file"
            required
            onDragEnter={() => setOver(true)}
            onDragLeave={() => setOver(false)}
            onDrop={() => setOver(false)}
            onChange={({ target }) => {
              choose(target.files?.[0]?.name ?? "");
              change.reset();
            }}
          />
        </label>
        <Input
          label="As of"
          hint="The date that the content speaks for. If left empty, today is assumed."
          type="date"
          name="asOf"
        />
        {inPack && (
          <Check
            label="Keep it as evidence if it cannot be read"
            hint="For a screenshot, for example. It then has no text."
            name="asEvidence"
          />
        )}
        {askEncoding && (
          <Select label="Encoding" hint="Afterwards, check that accents and symbols read correctly." name="charset">
            {Object.entries(ENCODINGS).map(([charset, label]) => (
              <option key={charset} value={charset}>
                {label}
              </option>
            ))}
          </Select>
        )}
      </Form>
      {inPack && <p className="aside">A new version makes any open request to file void.</p>}
    </Card>
  );
}
