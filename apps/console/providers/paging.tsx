import type { ReactNode } from "react";
import type { ServicePaging } from "#api";
import { Card, Fact } from "../ui/card.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Code } from "../ui/text.tsx";
import type { PartProps } from "./overview.tsx";
import { adjustProvider, EditProvider } from "./saving.tsx";

const PARTS = [
  { key: "parameter", label: "Page parameter", hint: "Leave all three empty to go by the usual names." },
  { key: "next", label: "Its next value", hint: "Such as body.meta.resume, body.data.-1.id or headers.x-next." },
  { key: "more", label: "Whether there is more", hint: "Optional. Such as body.has_more." },
] as const;

function pagingIn(form: FormData): ServicePaging | null {
  const [parameter = "", next = "", more] = PARTS.map(({ key }) => textIn(form, `paging.${key}`));
  return parameter || next || more ? { parameter, next, more: more || undefined } : null;
}

export function PagingCard({ provider: { name, paging }, editable }: PartProps): ReactNode {
  const edit = editable && (
    <EditProvider
      provider={name}
      about="how it pages"
      title="How the service pages"
      save={(form, edited) => adjustProvider(edited, { paging: pagingIn(form) })}
    >
      {(stored) =>
        PARTS.map(({ key, label, hint }) => (
          <Input key={key} label={label} hint={hint} name={`paging.${key}`} defaultValue={stored.paging?.[key] ?? ""} />
        ))
      }
    </EditProvider>
  );
  return (
    <Card title="Paging" beside={edit}>
      {paging ? (
        <dl className="facts">
          {PARTS.filter(({ key }) => paging[key]).map(({ key, label }) => (
            <Fact key={key} name={label}>
              <Code>{paging[key] ?? ""}</Code>
            </Fact>
          ))}
        </dl>
      ) : (
        <p>Cursors, offsets and page numbers are recognised by their usual names.</p>
      )}
    </Card>
  );
}
