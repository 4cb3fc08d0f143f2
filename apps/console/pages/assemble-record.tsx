import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Citation, RecordKind } from "#api";
import { MAX_LABEL_CHARS, MAX_NARRATIVE_CHARS } from "#core";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { CitationsField, citationsIn } from "../records/citations-field.tsx";
import { type Answering, fieldOf, ImportQuestions, Question } from "../records/questions.tsx";
import { AUTHORS, useSession } from "../session/member.ts";
import { slot } from "../session/storage.ts";
import { Card } from "../ui/card.tsx";
import { Check, Input, Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Back, useAddress, useGo } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

/** What the fields start with. */
interface Start {
  id?: string;
  period?: string;
  title?: string | null;
  narrative?: string | null;
  questions?: Answering[];
  citations?: Citation[];
}

async function startFrom(id: string | undefined): Promise<Start> {
  if (!id) return {};
  const params = { id };
  const { kind, period, title } = await api.call("GET /drafts/:id", { params });
  const { citations } = await api.call("GET /drafts/:id/citations", { params });
  const start = { id, period, title, citations };
  if (kind !== "audit-response") return { ...start, ...(await api.call("GET /drafts/:id/narrative", { params })) };
  const { answers } = await api.call("GET /drafts/:id/answers", { params });
  return { ...start, questions: answers.map((answer) => ({ ...answer, earlier: [] })) };
}

interface RecordFormProps {
  command: string;
  start: Start;
  /** The fields of the command's input that are this kind's own. */
  own(form: FormData): Record<string, unknown>;
  /** Citations besides those that were typed. */
  taken?: Citation[];
  variant: string;
  children: ReactNode;
}

function RecordForm({ command, start, own, taken = [], variant, children }: RecordFormProps): ReactNode {
  const go = useGo();
  const assemble = useChange(async (form: FormData) => {
    const citations = [...(citationsIn(form) ?? []), ...taken];
    const body = {
      period: textIn(form, "period"),
      citations,
      based_on: start.id,
      adopt: form.has("adopt") || undefined,
      ...own(form),
    };
    return api.call("POST /commands/:name", { params: { name: command }, body });
  });
  return (
    <Card title="From the current documents">
      <Form variant={variant} change={assemble} submit="Assemble" onDone={({ draft_id }) => go(`drafts/${draft_id}`)}>
        <Input
          label="Period"
          hint="A quarter, such as 2026-Q3."
          name="period"
          required
          defaultValue={start.period ?? ""}
        />
        {children}
        <CitationsField citations={start.citations} />
        {start.id && <Check name="adopt" label="I have read this text, and adopt it as mine" />}
      </Form>
      <p className="aside">Assembling files nothing. You read the draft first, and then ask to file it.</p>
    </Card>
  );
}

const Briefing = ({ start }: { start: Start }): ReactNode => (
  <RecordForm
    command="assemble_board_pack"
    start={start}
    variant={start.id ?? "new"}
    own={(form) => ({ narrative: textIn(form, "narrative") })}
  >
    <Lines
      label="Briefing"
      hint="Markdown."
      name="narrative"
      rows={14}
      required
      maxLength={MAX_NARRATIVE_CHARS}
      defaultValue={start.narrative ?? ""}
    />
  </RecordForm>
);

interface Questionnaire {
  /** Each import has a form of its own, so that no answer comes to stand under another question. */
  id: string;
  questions: Answering[];
}

function Answers({ start }: { start: Start }): ReactNode {
  const kept = slot<Questionnaire>(`questions ${useSession().me.id} ${start.id ?? "new"}`);
  const [{ id, questions }, setState] = useState(
    kept.read() ?? { id: start.id ?? "new", questions: start.questions ?? [] },
  );
  function keep(next: Questionnaire): void {
    setState(next);
    kept.write(next);
  }
  const own = (form: FormData): Record<string, unknown> => ({
    title: textIn(form, "title"),
    answers: questions.map((item, index) => ({
      ref: item.ref,
      question: item.question,
      answer: textIn(form, fieldOf(item, index)),
    })),
  });
  const taken = questions.flatMap(({ earlier, taken = -1 }) => earlier[taken]?.citations ?? []);
  return (
    <>
      <ImportQuestions onRead={(read) => keep({ id: String(Date.now()), questions: read })} />
      {questions.length > 0 && (
        <RecordForm key={id} command="assemble_audit_response" start={start} variant={id} own={own} taken={taken}>
          <Input
            label="Title"
            hint="Who asked, or what for."
            name="title"
            required
            maxLength={MAX_LABEL_CHARS}
            defaultValue={start.title ?? ""}
          />
          {questions.map((item, index) => (
            <Question
              key={fieldOf(item, index)}
              item={item}
              index={index}
              onTake={(rank) => keep({ id, questions: questions.with(index, { ...item, taken: rank }) })}
            />
          ))}
        </RecordForm>
      )}
    </>
  );
}

function AssembleRecord({ kind }: { kind: RecordKind }): ReactNode {
  const [{ from }] = useAddress(["from"]);
  const starting = useQuery({ queryKey: ["assemble record from", from], queryFn: () => startFrom(from) });
  const isBriefing = kind === "board-pack";
  return (
    <Page title={isBriefing ? "Brief the board" : "Answer an auditor"} before={<Back to="filings">Filings</Back>}>
      <OnlyFor roles={AUTHORS}>
        <Loaded query={starting} noun="the earlier draft">
          {(start) => (isBriefing ? <Briefing key={from} start={start} /> : <Answers key={from} start={start} />)}
        </Loaded>
      </OnlyFor>
    </Page>
  );
}

export const AuditResponsePage = (): ReactNode => <AssembleRecord kind="audit-response" />;

export const BoardPackPage = (): ReactNode => <AssembleRecord kind="board-pack" />;
