import type { ReactNode } from "react";
import { parse, stringify } from "yaml";
import type { Policy } from "#api";
import { api } from "../api/client.ts";
import { Editor, sourceAt } from "../saving/editor.tsx";
import { FieldError } from "../saving/faults.ts";
import { useTyped } from "../saving/form-state.ts";
import { Card } from "../ui/card.tsx";
import { Lines } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";
import { hasUnseen, Text, Verbatim } from "../ui/text.tsx";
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

function yamlOf(policy: Policy): string {
  const rules = policy.rules.map(({ name, commands, who, access, ...rest }) => ({
    name,
    commands,
    who,
    access,
    ...rest,
  }));
  return stringify({ rules }, { lineWidth: 0 });
}

function policyIn(form: FormData): Policy {
  try {
    return parse(String(form.get("rules"))) ?? { rules: [] };
  } catch (error) {
    throw new FieldError("", `This is not YAML or JSON. ${(error as Error).message.split(":\n")[0]}`);
  }
}

function Rules({ stored }: { stored: string }): ReactNode {
  const text = useTyped("rules", stored);
  return (
    <>
      <Lines
        label="Rules"
        hint="YAML or JSON, with conditions in CEL. Nothing is seen or run without an allow, and a deny wins."
        name="rules"
        path=""
        className="code"
        rows={14}
        spellCheck={false}
        defaultValue={stored}
      />
      {hasUnseen(text) && (
        <Notice tone="warning" title="The rules hold invisible characters">
          <Verbatim>{text}</Verbatim>
        </Notice>
      )}
    </>
  );
}

export function PolicyEditor({ provider: { name, policy, warnings }, editable }: PartProps): ReactNode {
  if (!editable) {
    return (
      <Card title="Policy">
        <Verbatim>{yamlOf(policy)}</Verbatim>
      </Card>
    );
  }
  return (
    <Card title="Policy">
      <Editor
        source={sourceAt("GET /providers/:name/policy", { params: { name } })}
        save={async (form, { headers }) =>
          api.call("PUT /providers/:name/policy", { params: { name }, body: policyIn(form), headers })
        }
        submit="Save the policy"
        saved="The policy is saved"
      >
        {(stored) => <Rules stored={yamlOf(stored)} />}
      </Editor>
      {warnings.map((warning) => (
        <Notice key={warning} tone="warning" title="A query can get round a rule">
          <p>
            <Text>{warning}</Text>
          </p>
        </Notice>
      ))}
      <details>
        <summary>An example</summary>
        <Verbatim>{EXAMPLE}</Verbatim>
      </details>
    </Card>
  );
}
