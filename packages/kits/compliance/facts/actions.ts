const DECIDES = [/decision|decided/i, /next steps|improvement/i];
const LOOKS_BACK = /\b(last|previous|earlier|prior)\b/i;

/** The quoted blocks of a filed pack's section on decisions. Each keeps the mark that says who wrote it. */
export function decisionsIn(pack: string): string[] {
  const sections = pack
    .split(/(?:^|\n)## /)
    .slice(1)
    .map((text) => ({ title: text.split("\n", 1)[0] ?? "", text }))
    .filter(({ title }) => !LOOKS_BACK.test(title));
  const deciding = DECIDES.map((pattern) => sections.filter(({ title }) => pattern.test(title))).find(
    (found) => found.length > 0,
  );
  return (deciding ?? []).flatMap(({ text }) =>
    // The marks of citations point into the earlier pack.
    (text.match(/(?<=\n)(?:>[^\n]*\n?)+/g) ?? []).map((block) => block.replace(/\[\^[^\]\s]{1,80}\]/g, "").trimEnd()),
  );
}

/** Markdown blocks that bring the last period's decisions back. */
export function openActions({ earlier }: { earlier: { id: string; period: string; decisions: string[] }[] }): string[] {
  const last = earlier.at(-1);
  if (!last) return [];
  const pack = `The ${last.period} pack (filing ${last.id})`;
  if (last.decisions.length === 0)
    return [`${pack} has no text under a heading for decisions, so no action is carried over.`];
  return [
    `**Open actions.** ${pack} decided what follows. Code carried it over, and cannot tell what has been done.`,
    ...last.decisions,
  ];
}
