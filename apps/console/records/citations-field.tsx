import type { ReactNode } from "react";
import { type Citation, PRESENCE_ONLY } from "#api";
import { ApiError } from "../api/error.ts";
import { Lines } from "../ui/field.tsx";
import { linesIn } from "../ui/form.tsx";

const DOCUMENTS = "compliance://documents/";
const FORM = "[^id]: document-slug: the words quoted";

const lineOf = ({ id, uri, quote }: Citation): string =>
  `[^${id}]: ${uri.replace(DOCUMENTS, "")}: ${quote.replace(/\s+/g, " ")}`;

export function CitationsField({ citations = [] }: { citations?: Citation[] | undefined }): ReactNode {
  return (
    <Lines
      label="Citations"
      hint={`One a line, as ${FORM}. Put [^id] after the claim. ${PRESENCE_ONLY}`}
      name="citations"
      rows={5}
      defaultValue={citations.map(lineOf).join("\n")}
    />
  );
}

export function citationsIn(form: FormData): Citation[] | undefined {
  const citations = linesIn(form, "citations").map((line, index) => {
    const [, id, slug, quote] = /^\[\^([^\]]+)\]:?\s+(\S+?):?\s+(.+)$/.exec(line) ?? [];
    if (!id || !slug || !quote) throw new ApiError(400, "invalid_input", `Write citation ${index + 1} as ${FORM}.`);
    return { id, uri: slug.includes("://") ? slug : DOCUMENTS + slug, quote };
  });
  return citations.length > 0 ? citations : undefined;
}
