import type { ReactNode } from "react";
import { type EarlierAnswer, type OpenQuestion, XLSX_TYPE } from "#api";
import { MAX_ANSWER_CHARS } from "#core";
import { api } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Card } from "../ui/card.tsx";
import { Input, Lines } from "../ui/field.tsx";
import { Form, textIn } from "../ui/form.tsx";
import { Go } from "../ui/go.tsx";
import { Text } from "../ui/text.tsx";

export interface Answering extends OpenQuestion {
  /** What its field starts with. */
  answer?: string;
  /** Which of the earlier answers the author took. */
  taken?: number;
}

/** An earlier answer has a field of its own, so that taking it loses nothing that was typed. */
export const fieldOf = ({ taken }: Answering, index: number): string => `answer-${index}-${taken ?? "own"}`;

export function ImportQuestions({ onRead }: { onRead(questions: OpenQuestion[]): void }): ReactNode {
  const read = useChange((form: FormData) => {
    const file = form.get("file") as File;
    const query = { filename: file.name, column: textIn(form, "column") || undefined };
    return api.call("POST /questions", { query, headers: { "content-type": "application/octet-stream" }, body: file });
  });
  return (
    <Card title="Import questions">
      <Form change={read} submit="Read the questions" onDone={({ questions }) => onRead(questions)}>
        <Input
          label="File"
          hint="XLSX or CSV. It is not stored."
          name="file"
          type="file"
          accept={`.csv,.xlsx,${XLSX_TYPE}`}
          required
        />
        <Input label="Column" hint="Optional: the header above the questions." name="column" />
      </Form>
      {read.data?.notes.map((note) => (
        <p key={note} className="aside">
          <Text>{note}</Text>
        </p>
      ))}
    </Card>
  );
}

function Offer({ offer, children }: { offer: EarlierAnswer; children: ReactNode }): ReactNode {
  const { filingId, period, question, answer, changed } = offer;
  return (
    <div className="part">
      <p className="aside">
        <Go to={`filings/${filingId}`}>Approved for {period}</Go>, in answer to: <Text>{question}</Text>
        {changed.length > 0 && <strong> Changed since: {changed.join(", ")}.</strong>}
      </p>
      <p className="comment">
        <Text>{answer}</Text>
      </p>
      <div>{children}</div>
    </div>
  );
}

interface QuestionProps {
  item: Answering;
  index: number;
  onTake(taken: number | undefined): void;
}

export function Question({ item, index, onTake }: QuestionProps): ReactNode {
  const { ref = index + 1, question, earlier, answer = "", taken } = item;
  const name = fieldOf(item, index);
  return (
    <>
      <Lines
        key={name}
        label={`${ref}: ${question}`}
        name={name}
        maxLength={MAX_ANSWER_CHARS}
        defaultValue={earlier[taken ?? -1]?.answer ?? answer}
      />
      {earlier.map((offer, rank) => (
        <Offer key={offer.filingId + offer.question} offer={offer}>
          <Button onClick={() => onTake(rank === taken ? undefined : rank)}>
            {rank === taken ? "Go back to my own answer" : "Use this answer and its citations"}
          </Button>
        </Offer>
      ))}
    </>
  );
}
