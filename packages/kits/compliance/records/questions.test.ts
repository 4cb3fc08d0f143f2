import { expect, it } from "vitest";
import { questionsIn } from "./questions.ts";

const table = (name, ...rows) => ({ name, rows: rows.map((cells, index) => ({ number: index + 1, cells })) });

it("finds the questions under a title, and names a sheet that has none", () => {
  const sheet = table(
    "CAIQ",
    ["Audit questions"],
    ["Question ID", "Assessment question"],
    ["A-1", "Why?"],
    ["A-2", ""],
  );
  expect(questionsIn([table("Help", ["Need help?"]), sheet])).toEqual({
    questions: [{ ref: "A-1", question: "Why?" }],
    notes: [
      "Help: passed over, since it has no column of questions.",
      'CAIQ: 1 from the column "Assessment question".',
    ],
  });
});

it("keeps the first row of a list with no header", () => {
  expect(questionsIn([table("", ["1", "Any questions?"], ["2", "Send the log."])]).questions).toEqual([
    { question: "Any questions?" },
    { question: "Send the log." },
  ]);
});

it("refuses a file with no questions, a column that it lacks, and one that breaks off", () => {
  const sheet = table("", ["Name", "Owner"], ["a", "b"]);
  expect(() => questionsIn([sheet])).toThrow("No questions were found");
  expect(() => questionsIn([sheet], "Asked")).toThrow('no questions under a header "Asked"');
  expect(() => questionsIn([{ ...sheet, fault: "row 3 is broken" }], "Name")).toThrow("row 3 is broken");
});
