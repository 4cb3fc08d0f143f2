import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Explanation } from "#api";
import { api } from "../api/client.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Input, Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Card } from "../ui/page.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Text } from "../ui/text.tsx";

type Step = Explanation["steps"][number];

const TONES: Record<string, Tone> = { allows: "good", denies: "bad", limits: "info", gates: "warning" };

const COLUMNS: Column<Step>[] = [
  { heading: "Rule", cell: ({ rule }) => <Text>{rule}</Text> },
  { heading: "Outcome", cell: ({ outcome }) => <Badge tone={TONES[outcome] ?? "neutral"}>{outcome}</Badge> },
  { heading: "Why", cell: ({ detail }) => <Text>{detail}</Text> },
];

function inputIn(form: FormData): Record<string, unknown> | undefined {
  const text = textIn(form, "input");
  try {
    return text ? JSON.parse(text) : undefined;
  } catch (error) {
    throw new Error(`The input is not JSON. ${(error as Error).message}`);
  }
}

function Verdict({ allowed, needsApproval, steps }: Explanation): ReactNode {
  const title = allowed ? `Allowed${needsApproval ? ", after an approval" : ""}` : "Denied";
  return (
    <>
      <Notice tone={allowed ? "good" : "warning"} title={title} announce />
      {steps.length > 0 && <Table label="Why" columns={COLUMNS} rows={steps} keyOf={(step) => JSON.stringify(step)} />}
    </>
  );
}

export function Explain(): ReactNode {
  const explain = useMutation({
    mutationFn: async (form: FormData) =>
      api.call("POST /policy/explanation", {
        body: {
          command: textIn(form, "command"),
          member: textIn(form, "member") || undefined,
          input: inputIn(form),
        },
      }),
  });
  return (
    <Card title="Try the saved policy">
      <Form change={explain} submit="Explain">
        <div className="fields">
          <Input label="Command name" name="command" required spellCheck={false} />
          <Input label="Member's email" hint="Left empty, it is you." name="member" type="email" />
        </div>
        <Lines
          label="Input"
          hint="JSON. Nothing is sent to the service."
          name="input"
          className="code"
          spellCheck={false}
        />
      </Form>
      {explain.data && <Verdict {...explain.data} />}
    </Card>
  );
}
