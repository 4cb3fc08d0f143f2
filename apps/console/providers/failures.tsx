import type { ReactNode } from "react";
import { Card, Fact } from "../ui/card.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Code } from "../ui/text.tsx";
import type { PartProps } from "./overview.tsx";
import { adjustProvider, EditProvider } from "./saving.tsx";

const WORDS = {
  openapi: {
    always: "A 4xx status",
    unset: 'A write is answered with {"ok": false}',
    hint: "CEL over status, body and command.key, such as has(body.error). Write false for the status alone.",
  },
  mcp: {
    always: "isError, or a JSON-RPC error",
    unset: "Nothing else",
    hint: "CEL over result, body and command.key, such as body.ok == false.",
  },
};

export function Failures({ provider: { name, kind, failedWhen }, editable }: PartProps): ReactNode {
  const { always, unset, hint } = WORDS[kind];
  const edit = editable && (
    <EditProvider
      provider={name}
      about="how it reports failure"
      title="How the service reports failure"
      save={(form, edited) => adjustProvider(edited, { failedWhen: textIn(form, "failedWhen") || null })}
    >
      {(stored) => (
        <>
          <Input label="Failed when" hint={hint} name="failedWhen" defaultValue={stored.failedWhen ?? ""} />
          <p>A failed call can be asked for again. Match only answers which say that nothing was done.</p>
        </>
      )}
    </EditProvider>
  );
  return (
    <Card title="Failures" beside={edit}>
      <dl className="facts">
        <Fact name="Always">{always}</Fact>
        <Fact name="Also when">{failedWhen ? <Code>{failedWhen}</Code> : unset}</Fact>
      </dl>
    </Card>
  );
}
