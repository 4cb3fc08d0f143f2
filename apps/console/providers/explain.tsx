import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Explanation, Given } from "#api";
import { api } from "../api/client.ts";
import { keepFresh, queries } from "../api/queries.ts";
import type { Provider } from "../api/shapes.ts";
import { FieldError } from "../saving/faults.ts";
import { Badge, type Tone } from "../ui/badge.tsx";
import { Card } from "../ui/card.tsx";
import { Input, Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
import { Refused } from "../ui/outcome.tsx";
import { Loading } from "../ui/states.tsx";
import { type Column, Table } from "../ui/table.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";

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
    throw new FieldError("input", `This is not JSON. ${(error as Error).message}`);
  }
}

type Question = Given<"POST /policy/explanation", "body">;

/** A verdict is a reading of the provider as it is, so it is cached under its settings and asked for again as they change. */
const verdictOn = (question: Question, { health: _, ...settings }: Provider) => ({
  queryKey: ["POST /policy/explanation", question, settings],
  queryFn: () => api.call("POST /policy/explanation", { body: question }),
  gcTime: 1_000,
});

function titleOf({ allowed, needsApproval, argumentsChecked }: Explanation): string {
  if (!allowed) return "Denied";
  return `${argumentsChecked ? "Allowed" : "May be allowed"}${needsApproval ? ", after an approval" : ""}`;
}

function Verdict({ question, provider }: { question: Question; provider: Provider }): ReactNode {
  const { data, error, dataUpdatedAt } = useQuery({ ...verdictOn(question, provider), refetchInterval: keepFresh });
  if (error) return <Refused error={error} />;
  if (!data) return <Loading>Applying the policy…</Loading>;
  const { command, member, allowed, caveat, steps } = data;
  return (
    <>
      <Notice tone={!allowed ? "warning" : caveat ? "info" : "good"} title={titleOf(data)}>
        {caveat && (
          <p>
            <Text>{caveat}</Text>
          </p>
        )}
      </Notice>
      <p className="aside">
        For <Code>{command}</Code> and <Text>{member}</Text>, as things stood on{" "}
        <Moment at={new Date(dataUpdatedAt).toISOString()} />.
      </p>
      {steps.length > 0 && <Table label="Why" columns={COLUMNS} rows={steps} keyOf={(step) => JSON.stringify(step)} />}
    </>
  );
}

export function Explain({ provider }: { provider: Provider }): ReactNode {
  const ask = useMutation({
    async mutationFn(form: FormData): Promise<Question> {
      const question = {
        command: textIn(form, "command"),
        member: textIn(form, "member") || undefined,
        input: inputIn(form),
      };
      await queries.fetchQuery(verdictOn(question, provider));
      return question;
    },
  });
  return (
    <Card title="Try the saved policy">
      {/* A verdict answers the question that was asked, and goes as soon as that is edited. */}
      <div onInput={ask.reset}>
        <Form change={ask} submit="Explain" isQuery>
          <div className="fields">
            <Input label="Command name" name="command" required spellCheck={false} />
            <Input label="Member's email" hint="Left empty, it is you." name="member" type="email" />
          </div>
          <Lines
            label="Input"
            hint="JSON. Left empty, no argument is checked. Nothing is sent to the service."
            name="input"
            className="code"
            spellCheck={false}
          />
        </Form>
      </div>
      <div role="status" className="stack">
        {ask.data && <Verdict question={ask.data} provider={provider} />}
      </div>
    </Card>
  );
}
