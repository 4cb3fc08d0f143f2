import { answerSheets, answersOf, importQuestions, requireFiling, textWorkbook } from "#kits";
import type { Services } from "../../services.ts";
import type { Reads } from "./request.ts";

type AnswerRoute = "POST /questions" | "GET /drafts/:id/answers" | `GET /${"drafts" | "filings"}/:id/xlsx`;

/** An auditor's questions on their way in, and the answers on their way out. */
export const answerReads = ({ ledger }: Services): Pick<Reads, AnswerRoute> => ({
  "POST /questions"({ by, query, headers, body = new Uint8Array() }) {
    const upload = { bytes: body, contentType: headers["content-type"], filename: query.filename };
    return importQuestions(ledger, by.tenantId, upload, query.column);
  },
  "GET /drafts/:id/answers": ({ params, read }) => read((tx) => answersOf(tx, params.id)),
  async "GET /drafts/:id/xlsx"({ params, reply, read }) {
    const sheets = await read((tx) => answerSheets(tx, params.id));
    reply.header("content-disposition", 'attachment; filename="answers-draft.xlsx"');
    return textWorkbook(sheets);
  },
  async "GET /filings/:id/xlsx"({ params, reply, read }) {
    const filing = await read((tx) => requireFiling(tx, params.id));
    const sheets = await read((tx) => answerSheets(tx, filing.draftId, filing));
    reply.header("content-disposition", `attachment; filename="answers-${filing.period}.xlsx"`);
    return textWorkbook(sheets);
  },
});
