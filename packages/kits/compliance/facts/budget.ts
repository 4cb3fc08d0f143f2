/** A part of a text that must fit a number of tokens. Its lines come in order of importance. */
export interface Section {
  heading: string;
  lines: string[];
  /** Its share of the room, when not all can be whole. */
  weight: number;
  /** Where to find what was cut. */
  rest: string;
}

const PIECE = /[A-Z]?[a-z]{1,4}|[A-Z]{1,2}| ?\d{1,3}|[^ ]/gu;
const NOTE_TOKENS = 60;

/** More than real tokenizers count for prose, ids and hashes. Loading one would stall the replica. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECE)) {
    if (piece > "\u007f") tokens += Buffer.byteLength(piece) - 1;
    else tokens += piece.length > 1 && piece.startsWith(" ") ? 2 : 1;
  }
  return tokens;
}

const costOf = (line: string): number => estimateTokens(line) + 1;

/** Markdown blocks. A section that needs less than its share leaves the rest to the others. Each says what it cut. */
export function fitSections(sections: Section[], tokens: number): string[] {
  const sized = sections.map((section) => {
    const costs = section.lines.map(costOf);
    return { ...section, costs, need: costs.reduce((sum, cost) => sum + cost, 0), kept: 0 };
  });
  let room = tokens - sections.reduce((sum, { heading }) => sum + costOf(heading) + NOTE_TOKENS, 0);
  let weights = sections.reduce((sum, { weight }) => sum + weight, 0);
  for (const section of sized.toSorted((a, b) => a.need / a.weight - b.need / b.weight)) {
    let share = (room * section.weight) / weights;
    for (const cost of section.costs) {
      if (cost > share) break;
      share -= cost;
      room -= cost;
      section.kept += 1;
    }
    weights -= section.weight;
  }
  return sized.flatMap(({ heading, lines, kept, rest }) => [
    `## ${heading}`,
    ...(kept > 0 ? [lines.slice(0, kept).join("\n")] : []),
    ...(kept < lines.length ? [`Cut to fit: ${lines.length - kept} of ${lines.length} lines. ${rest}`] : []),
    ...(lines.length === 0 ? ["None."] : []),
  ]);
}
