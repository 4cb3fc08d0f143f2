import { z } from "zod";
import { label, MAX_ANSWER_CHARS, MAX_QUESTION_CHARS, MAX_QUESTIONNAIRE_BYTES } from "#core";
import { Citation } from "./citations.ts";
import { ById, Bytes, operations } from "./operation.ts";

export const XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export const question = z.string().trim().min(1, "must not be empty").max(MAX_QUESTION_CHARS);

export const AuditAnswer = z.strictObject({
  ref: label.optional().describe("The auditor's own number for the question."),
  question,
  answer: z.string().max(MAX_ANSWER_CHARS).describe("Markdown. Mark each claim's citation with [^id]."),
});
export type AuditAnswer = z.infer<typeof AuditAnswer>;

export const EarlierAnswer = z.object({
  filingId: z.string(),
  period: z.string(),
  question: z.string(),
  answer: z.string(),
  citations: z.array(z.object(Citation.shape)),
  changed: z.array(z.string()).describe("The cited documents that have changed or left the pack since."),
});
export type EarlierAnswer = z.infer<typeof EarlierAnswer>;

export const OpenQuestion = z.object({
  ref: z.string().optional(),
  question: z.string(),
  earlier: z.array(EarlierAnswer).describe("Filed answers to this question or one like it, best first."),
});
export type OpenQuestion = z.infer<typeof OpenQuestion>;

export const ANSWER_OPERATIONS = operations({
  "POST /questions": {
    summary: "Read the questions in an XLSX or CSV file, each with earlier approved answers. Nothing is stored",
    query: z.object({
      filename: label.optional(),
      column: label.optional().describe("The header of the questions' column, if it is not found without."),
    }),
    body: Bytes,
    maxBodyBytes: MAX_QUESTIONNAIRE_BYTES,
    output: z.object({
      questions: z.array(OpenQuestion),
      notes: z.array(z.string()).describe("Which columns were read, and what was passed over."),
    }),
    needs: "write",
    refusals: ["unreadable_document"],
  },
  "GET /drafts/:id/answers": {
    summary: "Read an audit response's answers as they were given",
    params: ById,
    output: z.object({ answers: z.array(z.object(AuditAnswer.shape)) }),
  },
  "GET /drafts/:id/xlsx": { summary: "Download a draft's audit answers", params: ById, output: { file: XLSX_TYPE } },
  "GET /filings/:id/xlsx": { summary: "Download filed audit answers", params: ById, output: { file: XLSX_TYPE } },
});
