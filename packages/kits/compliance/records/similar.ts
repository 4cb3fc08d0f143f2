/** Words that make a question of a topic. "Not" and "no" are kept, since they change it. */
const FRAMING = new Set(
  (
    "a an and any are as at be by can describe did do does explain for from has have how if in is it its of on or our " +
    "please provide that the their there this to was we were what when which who with you your"
  ).split(" "),
);
const STEM_CHARS = 6;
const LEAST_LIKENESS = 0.5;

/** The beginnings of a question's words, so that "encrypt" and "encrypted" are one. */
function stemsOf(question: string): Set<string> {
  const words =
    question
      .normalize("NFKC")
      .toLowerCase()
      .match(/\p{sc=Han}|[\p{L}\p{N}\p{M}]+/gu) ?? [];
  const telling = words.filter((word) => !FRAMING.has(word));
  return new Set(
    (telling.length > 0 ? telling : words).map((word) =>
      word.replace(/(?<=\w{3})(?:ing|ed|es|e|s)$/, "").slice(0, STEM_CHARS),
    ),
  );
}

/** For each question asked, the places of the earlier ones that are like it: best first, and in their order among equals. */
export function* similarQuestions(asked: string[], earlier: string[]): Generator<undefined, number[][]> {
  const known: Set<string>[] = [];
  for (const question of earlier) if (known.push(stemsOf(question)) % 100 === 0) yield;
  const found: number[][] = [];
  for (const question of asked) {
    const stems = [...stemsOf(question)];
    const scored = known.map((other, place) => {
      const shared = stems.reduce((count, stem) => count + Number(other.has(stem)), 0);
      return { place, likeness: (2 * shared) / (stems.length + other.size) };
    });
    const alike = scored.filter(({ likeness }) => likeness > LEAST_LIKENESS);
    found.push(alike.sort((a, b) => b.likeness - a.likeness).map(({ place }) => place));
    yield;
  }
  return found;
}
