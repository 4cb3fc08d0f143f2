import type { RecordKind } from "#api";
import { writeNamedFile } from "./files.ts";
import { signedIn } from "./sign-in/session.ts";
import { moment, table } from "./terminal/layout.ts";
import type { Answer } from "./terminal/print.ts";

export async function list({ kind }: { kind?: RecordKind }): Promise<Answer> {
  const items = await (await signedIn()).list("GET /filings", { query: { kind } });
  const rows = items.map(({ id, title, period, revision, filedAt, approvers }) => [
    id,
    period,
    kind === "audit-response" ? (title ?? "") : String(revision),
    moment(filedAt),
    approvers.map(({ email }) => email).join(", "),
  ]);
  const header = ["ID", "PERIOD", kind === "audit-response" ? "TITLE" : "REVISION", "FILED", "APPROVED BY"];
  return { json: { items }, text: table(header, rows, "Nothing has been filed.") };
}

export async function pdf(id: string, { draft, output }: { draft?: boolean; output: string }): Promise<Answer> {
  const response = await (await signedIn()).send(draft ? "GET /drafts/:id/pdf" : "GET /filings/:id/pdf", {
    params: { id },
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  await writeNamedFile(output, bytes);
  return { json: { file: output, size: bytes.length }, text: `Wrote ${bytes.length} bytes to ${output}.` };
}
