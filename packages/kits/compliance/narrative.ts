import MarkdownIt from "markdown-it";
import { headingKey, type Structure } from "#api";
import { MAX_NARRATIVE_LINES, Refusal } from "#core";
import { sectionTitles } from "./structure.ts";

export interface PlacedNarrative {
  /** Text by section title. */
  sections: Map<string, string>;
  /** Headings that name no section. Their text is kept, in the first section. */
  unplaced: string[];
}

const markdown = new MarkdownIt({ html: false }).disable(["inline", "reference"]);

/** Splits a narrative at its `##` headings. One inside a code block or a quotation does not count. Nothing is dropped. */
export function placeNarrative(narrative: string, structure: Structure): PlacedNarrative {
  const titles = sectionTitles(structure);
  const known = new Map([
    ...structure.documents.map(({ slug, title }) => [headingKey(slug), title] as const),
    ...titles.map((title) => [headingKey(title), title] as const),
  ]);
  const lines = narrative.split(/\r\n?|\n/);
  if (lines.length > MAX_NARRATIVE_LINES) {
    throw new Refusal("invalid_input", `narrative: more than ${MAX_NARRATIVE_LINES} lines.`);
  }
  const parts = new Map(titles.map((title): [string, string[]] => [title, []]));
  const unplaced: string[] = [];
  const first = titles[0] ?? "";
  let section = first;
  let start = 0;
  const keepUpTo = (end: number): void => {
    const text = lines
      .slice(start, end)
      .join("\n")
      .replace(/^\s*\n/, "")
      .trimEnd();
    if (text) parts.get(section)?.push(text);
  };

  markdown.parse(narrative, {}).forEach(({ type, tag, level, map }, index, tokens) => {
    if (type !== "heading_open" || tag !== "h2" || level !== 0 || !map) return;
    keepUpTo(map[0]);
    const heading = tokens[index + 1]?.content ?? "";
    const title = known.get(headingKey(heading));
    if (!title) unplaced.push(heading);
    section = title ?? first;
    start = title ? map[1] : map[0];
  });
  keepUpTo(lines.length);
  const written = [...parts].filter(([, texts]) => texts.length > 0);
  return { sections: new Map(written.map(([title, texts]) => [title, texts.join("\n\n")])), unplaced };
}
