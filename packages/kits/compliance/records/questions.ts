import type { OpenQuestion } from "#api";
import { MAX_LABEL_CHARS, MAX_QUESTION_CHARS, MAX_QUESTIONS, oneLine, Refusal } from "#core";
import { declaredFormat, extract, nameKey, type Table, type Upload } from "#documents";
import type { Ledger } from "#ledger";
import { withEarlierAnswers } from "./earlier.ts";

type Question = Omit<OpenQuestion, "earlier">;

const HEADER_ROWS = 30;
const MAX_HEADER_CHARS = 60;
/** By `nameKey`, the surest first. */
const QUESTION_HEADERS = [
  /questions?(?:text|description)?$/,
  /^(?:audit|evidence|information)?(?:requests?(?:ed)?|query|requirement|frage|pregunta)(?:text|description)?$/,
];
const REF_HEADER = /^(?:question|request|item|q)?(?:id|ref|reference|no|nr|number|#)$/;

interface Layout {
  /** The index of the first row after the header. */
  from: number;
  column: number;
  refColumn: number;
}

function byHeader({ rows }: Table, isHeader: (key: string) => boolean): Layout | undefined {
  const found = rows.slice(0, HEADER_ROWS).flatMap(({ cells }, index) => {
    const keys = cells.map((cell) =>
      cell.length > MAX_HEADER_CHARS || cell.trim().endsWith("?") ? "" : nameKey(cell),
    );
    const column = keys.findIndex((key) => key && isHeader(key));
    const refColumn = keys.findIndex((key, at) => at !== column && REF_HEADER.test(key));
    return column < 0 ? [] : { from: index + 1, column, refColumn, isAlone: keys.filter(Boolean).length === 1 };
  });
  // A title such as "Security questions" may stand above the real header.
  return found.find(({ isAlone }) => !isAlone) ?? found[0];
}

/** A list with no header: its only column, or the one with most question marks. */
function byContent({ rows }: Table): Layout | undefined {
  const asking = new Map<number, number>();
  for (const { cells } of rows) {
    for (const [column, cell] of cells.entries()) {
      if (cell.trim()) asking.set(column, (asking.get(column) ?? 0) + Number(/[?？؟]/.test(cell)));
    }
  }
  const [column, marks] = [...asking].sort((a, b) => b[1] - a[1])[0] ?? [];
  return column !== undefined && (marks || asking.size === 1) ? { from: 0, column, refColumn: -1 } : undefined;
}

const invalid = (message: string): Refusal => new Refusal("invalid_input", message);

/** The questions of each sheet, and in `notes` where they came from and which sheets had none. */
export function questionsIn(tables: Table[], column?: string): { questions: Question[]; notes: string[] } {
  const tests = column
    ? [(key: string) => key === nameKey(column)]
    : QUESTION_HEADERS.map((header) => (key: string) => header.test(key));
  const headed = tables.map((table) => tests.map((test) => byHeader(table, test)).find(Boolean));
  const layouts = column || headed.some(Boolean) ? headed : tables.map(byContent);
  const questions: Question[] = [];
  const notes = tables.map(({ name, rows, fault }, index) => {
    const [sheet, layout] = [name ? oneLine(name) : "The file", layouts[index]];
    if (fault) throw invalid(`${sheet} cannot be read to its end: ${fault}.`);
    if (!layout) return `${sheet}: passed over, since it has no column of questions.`;
    const before = questions.length;
    for (const { number, cells } of rows.slice(layout.from)) {
      const [question, ref] = [cells[layout.column]?.trim(), oneLine(cells[layout.refColumn] ?? "")];
      if (!question) continue;
      if (question.length > MAX_QUESTION_CHARS || ref.length > MAX_LABEL_CHARS) {
        throw invalid(
          `${sheet}, row ${number}: a question has up to ${MAX_QUESTION_CHARS} characters, and its number ${MAX_LABEL_CHARS}.`,
        );
      }
      if (questions.push({ ...(ref && { ref }), question }) > MAX_QUESTIONS) {
        throw invalid(`The file has more than ${MAX_QUESTIONS} questions. Split it.`);
      }
    }
    const header = rows[layout.from - 1]?.cells[layout.column];
    return `${sheet}: ${questions.length - before} from ${header ? `the column "${oneLine(header)}"` : `column ${layout.column + 1}, which has no header`}.`;
  });
  if (questions.length > 0) return { questions, notes };
  throw invalid(
    column
      ? `column: there are no questions under a header "${column}".`
      : 'No questions were found. Head their column "Question", or name its header as column.',
  );
}

export async function importQuestions(
  ledger: Ledger,
  tenantId: string,
  upload: Upload,
  column: string | undefined,
): Promise<{ questions: OpenQuestion[]; notes: string[] }> {
  const { name } = declaredFormat(upload.contentType, upload.filename);
  if (name !== "XLSX" && name !== "CSV") {
    throw new Refusal("unreadable_document", `Questions are read from XLSX or CSV, and this is ${name}.`);
  }
  const { tables = [], text, notices } = await extract(tenantId, { ...upload, wantsTables: true });
  const { questions, notes } = questionsIn(name === "CSV" ? asListIfProse(tables, text) : tables, column);
  return {
    questions: await withEarlierAnswers(ledger, tenantId, questions),
    notes: [...notes, ...notices.flatMap(({ code, message }) => (code === "no_data" ? [] : message))],
  };
}

/** A plain list has a question a line. It is known by its commas, which all stand as in prose, and by having no wide header. */
function asListIfProse(tables: Table[], text: string): Table[] {
  const [table] = tables;
  if (!table || /^"/m.test(text)) return tables;
  const header = byHeader(table, (key) => QUESTION_HEADERS.some((known) => known.test(key)));
  const continues = (cell: string, at: number, cells: string[]): boolean =>
    at === 0 || cell.startsWith(" ") || (/\d$/.test(cells[at - 1] ?? "") && /^\d{3}\b/.test(cell));
  const isWide = header && (table.rows[header.from - 1]?.cells.length ?? 0) > 1;
  if (isWide || !table.rows.every(({ cells }) => cells.every(continues))) return tables;
  return [{ rows: text.split(/\r\n?|\n/).map((line, index) => ({ number: index + 1, cells: [line] })) }];
}
