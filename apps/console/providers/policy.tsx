import { type ReactNode, useState } from "react";
import { parse, stringify } from "yaml";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { Lines } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Card } from "../ui/page.tsx";
import { hasUnseen, Verbatim } from "../ui/text.tsx";
import type { PartProps } from "./overview.tsx";

const EXAMPLE = `rules:
  - name: finance
    who: "'author' in member.roles"
    access: allow
    hideFields: [tax_id]
    maxRows: 100
    maxWritesPerHour: 20
  - name: refunds
    commands: ["*refund*"]
    require: input.amount <= 5000
    message: A refund is at most 5,000.
    suggest: { amount: 5000 }
    approvalWhen: input.amount > 500`;

export function PolicyEditor({ provider: { name, policy }, editable }: PartProps): ReactNode {
  const rules = policy.rules.map(({ name, commands, who, access, ...rest }) => ({
    name,
    commands,
    who,
    access,
    ...rest,
  }));
  const stored = stringify({ rules }, { lineWidth: 0 });
  const [draft, setDraft] = useState<string>();
  const text = draft ?? stored;
  const save = useChange<unknown, FormData>(async () =>
    api.call("PUT /providers/:name/policy", { params: { name }, body: parse(text) ?? { rules: [] } }),
  );
  if (!editable) {
    return (
      <Card title="Policy">
        <Verbatim>{stored}</Verbatim>
      </Card>
    );
  }
  return (
    <Card title="Policy">
      <Form change={save} submit="Save the policy" onDone={() => setDraft(undefined)}>
        <Lines
          label="Rules"
          hint="YAML or JSON, with conditions in CEL. Nothing is seen or run without an allow, and a deny wins."
          className="code"
          rows={14}
          spellCheck={false}
          value={text}
          onChange={({ target }) => setDraft(target.value)}
        />
        {hasUnseen(text) && (
          <Notice tone="warning" title="The rules hold invisible characters">
            <Verbatim>{text}</Verbatim>
          </Notice>
        )}
        {save.isSuccess && draft === undefined && <Notice tone="good" title="The policy is saved" announce />}
      </Form>
      <details>
        <summary>An example</summary>
        <Verbatim>{EXAMPLE}</Verbatim>
      </details>
    </Card>
  );
}
