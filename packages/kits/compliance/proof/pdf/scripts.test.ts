import { expect, it } from "vitest";
import { inTheirScripts } from "./scripts.ts";

const set = (text: string, width = 400) => inTheirScripts({ text }, { width, fontSize: 10 });
const shown = (text: string, width?: number) =>
  set(text, width)
    .text.map((run) => run.text)
    .join("");

it("gives each script a font that has it", () => {
  expect(
    set("Zoë 共有 ไทย नीति").text.flatMap(({ text, font }) => (text.trim() ? `${font} ${text.trim()}` : [])),
  ).toEqual(["Roboto Zoë", "Unifont 共有", "Thai ไทย", "Devanagari नीति"]);
});

it("sets right-to-left words from the right, line by line, and leaves numbers as they are", () => {
  expect(shown("אחת (שתיים) 90 שלוש.")).toBe(".שלוש 90 (שתיים) אחת");
  expect(shown("See אחת שתיים now")).toBe("See שתיים אחת now");
  expect(
    shown("אחת שתיים שלוש ארבע", 65)
      .split("\n")
      .map((line) => line.trim()),
  ).toEqual(["שתיים אחת", "ארבע שלוש"]);
});
