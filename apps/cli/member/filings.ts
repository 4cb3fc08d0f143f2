import { signedIn } from "./sign-in/session.ts";
import { moment, table } from "./terminal/layout.ts";
import type { Answer } from "./terminal/print.ts";

interface Filing {
  id: string;
  period: string;
  revision: number;
  approvers: { email: string }[];
  filedAt: string;
}

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list<Filing>("/filings");
  const rows = items.map(({ id, period, revision, filedAt, approvers }) => [
    id,
    period,
    String(revision),
    moment(filedAt),
    approvers.map(({ email }) => email).join(", "),
  ]);
  const header = ["ID", "PERIOD", "REVISION", "FILED", "APPROVED BY"];
  return { json: { items }, text: table(header, rows, "Nothing has been filed.") };
}
