import { z } from "zod";
import { AuditAnswer, Citations, OpenQuestion, question } from "#api";
import type { Command } from "#catalog";
import { label, MAX_NARRATIVE_CHARS, MAX_NARRATIVE_LINES, MAX_QUESTIONS, type Principal, Refusal } from "#core";
import { readCommand, writeCommand } from "#invoke";
import type { WriteTx } from "#ledger";
import type { KitContext } from "../../context.ts";
import { reusedAnswers } from "../authorship.ts";
import { readCited } from "../citations/cited.ts";
import { draftUri } from "../drafts.ts";
import { period } from "../period.ts";
import { pins } from "../pins.ts";
import type { Rechecks } from "../recheck.ts";
import { Finding } from "../verdict.ts";
import { assembleRecord, evidenceFor, type RecordInput } from "./assemble.ts";
import { withEarlierAnswers } from "./earlier.ts";
import { textsOf } from "./render.ts";

const QUARTER = period.meta({ description: "The quarter, such as 2026-Q3.", examples: ["2026-Q3"] });
const SHARED = {
  citations: Citations.optional(),
  versions: pins.optional(),
  based_on: z.string().max(100).optional().describe("The id of the draft that this one edits."),
  adopt: z.boolean().optional().describe("Only for a person in the console."),
};
const Assembled = z.object({ draft_id: z.string(), digest: z.string(), uri: z.string(), findings: z.array(Finding) });

type Given = Omit<RecordInput, "kind">;
type Prepared = Parameters<typeof assembleRecord>[3];

interface Assembling {
  output: typeof Assembled;
  storedText: string[];
  prepare(by: Principal, given: Given): Promise<Prepared>;
  run(tx: WriteTx, by: Principal, given: Given, prepared: Prepared): Promise<z.infer<typeof Assembled>>;
}

const assembling = (context: KitContext, rechecks: Rechecks, kind: RecordInput["kind"]): Assembling => ({
  output: Assembled,
  storedText: ["findings.message"],
  async prepare({ tenantId }, given) {
    const texts = given.answers?.map(({ answer }) => answer) ?? [given.narrative ?? ""];
    const most = MAX_NARRATIVE_LINES + 10 * (given.answers?.length ?? 0);
    if (texts.join("\n").split(/\r\n?|\n/).length > most) {
      throw new Refusal("invalid_input", `${given.answers ? "answers" : "narrative"}: more than ${most} lines.`);
    }
    return {
      rechecked: await rechecks.of(tenantId, given.period, (tx) => evidenceFor(tx, { ...given, kind })),
      reused: await context.ledger.read(tenantId, (tx) => reusedAnswers(tx, [...textsOf(given).values()])),
      cited: await readCited(context, tenantId, texts, given),
    };
  },
  async run(tx, by, given, prepared) {
    const { id, digest, findings } = await assembleRecord(tx, by, { ...given, kind }, prepared);
    return { draft_id: id, digest, uri: draftUri(id), findings };
  },
});

export const recordCommands = (context: KitContext, rechecks: Rechecks): Command[] => [
  writeCommand({
    name: "assemble_audit_response",
    title: "Assemble answers to an auditor",
    description:
      "Makes a draft of answers to an auditor's questions, checks their citations, and reports findings. It files " +
      "nothing: file_compliance_pack takes its draft_id. Use it once you have a quotation for each answer.",
    input: z.strictObject({
      period: QUARTER,
      title: label.describe("Who asked, or what for."),
      answers: z.array(AuditAnswer).min(1).max(MAX_QUESTIONS),
      ...SHARED,
    }),
    ...assembling(context, rechecks, "audit-response"),
  }),
  writeCommand({
    name: "assemble_board_pack",
    title: "Assemble a board briefing",
    description:
      "Makes a draft of a security briefing for the board, with the registers' facts beside it, checks its citations, " +
      "and reports findings. It files nothing: file_compliance_pack takes its draft_id. Use it once the briefing is written.",
    input: z.strictObject({
      period: QUARTER,
      narrative: z
        .string()
        .max(MAX_NARRATIVE_CHARS)
        .regex(/\S/, "must not be empty")
        .describe("Markdown, with any headings. Mark each claim's citation with [^id]."),
      ...SHARED,
    }),
    ...assembling(context, rechecks, "board-pack"),
  }),
  readCommand({
    name: "find_earlier_answers",
    title: "Find earlier answers to an auditor",
    description:
      "Gives the approved and filed answers to questions like these, with their citations. Use it before you answer " +
      "an auditor. An earlier answer may no longer be true: check it, above all if a document has changed.",
    input: z.strictObject({ questions: z.array(question).min(1).max(MAX_QUESTIONS) }),
    output: z.object({ questions: z.array(OpenQuestion) }),
    storedText: ["questions.earlier.question", "questions.earlier.answer", "questions.earlier.citations.quote"],
    run: async (by, { questions }) => ({
      questions: await withEarlierAnswers(
        context.ledger,
        by.tenantId,
        questions.map((asked) => ({ question: asked })),
      ),
    }),
  }),
];
