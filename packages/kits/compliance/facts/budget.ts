/** A part of a text that must fit a number of tokens. Its lines come in order of importance. */
export interface Section {
  heading: string;
  lines: string[];
  /** A short form of each line. No line is cut while another could still be shortened. */
  shorter?: string[];
  /** Its share of the room, when not all can be whole. */
  weight: number;
  /** Where to find what was cut. */
  rest: string;
}

const PIECE = /[A-Z]?[a-z]{1,4}|[A-Z]{1,2}| ?\d{1,3}|[^ ]/gu;
const NOTE_TOKENS = 75;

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

const total = (lines: string[]): number => lines.reduce((sum, line) => sum + costOf(line), 0);

/** As many lines as fit in their short form, and then as many of those as fit whole. */
function linesWithin({ lines, shorter = lines }: Section, share: number): string[] {
  const kept: string[] = [];
  let room = share;
  for (const line of shorter) {
    if (costOf(line) > room) return kept;
    room -= costOf(line);
    kept.push(line);
  }
  return kept.map((short, index) => {
    const whole = lines[index] ?? short;
    const extra = costOf(whole) - costOf(short);
    if (extra > room) return short;
    room -= extra;
    return whole;
  });
}

function noteOnCuts({ lines, rest }: Section, kept: string[]): string[] {
  const shortened = kept.filter((line, index) => line !== lines[index]).length;
  const cuts = [
    ...(kept.length < lines.length ? [`${lines.length - kept.length} of ${lines.length} lines`] : []),
    ...(shortened > 0 ? [`the details of ${shortened} lines`] : []),
  ];
  return cuts.length > 0 ? [`Cut to fit: ${cuts.join(", and ")}. ${rest}`] : [];
}

/** Markdown blocks. A section that needs less than its share leaves the rest to the others. Each says what it cut. */
export function fitSections(sections: Section[], tokens: number): string[] {
  const sized = sections.map((section) => ({ ...section, need: total(section.lines), kept: [] as string[] }));
  let room = tokens - sections.reduce((sum, { heading }) => sum + costOf(heading) + NOTE_TOKENS, 0);
  let weights = sections.reduce((sum, { weight }) => sum + weight, 0);
  for (const section of sized.toSorted((a, b) => a.need / a.weight - b.need / b.weight)) {
    section.kept = linesWithin(section, (room * section.weight) / weights);
    room -= total(section.kept);
    weights -= section.weight;
  }
  return sized.flatMap(({ kept, ...section }) => [
    `## ${section.heading}`,
    ...(kept.length > 0 ? [kept.join("\n")] : []),
    ...(section.lines.length > 0 ? noteOnCuts(section, kept) : ["None."]),
  ]);
}
