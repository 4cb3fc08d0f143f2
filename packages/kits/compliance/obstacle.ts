import { Refusal } from "#core";
import type { Draft } from "./drafts.ts";
import type { ListedDocument } from "./library.ts";

export type Pinned = Pick<Draft, "kind" | "period" | "amends" | "sources" | "findings" | "ledgerSeq">;

/** The documents that a draft rests on: all for a pack, and for another record only those that it pinned. */
export const evidenceOf = ({ kind, sources }: Pinned, documents: ListedDocument[]): ListedDocument[] =>
  documents.filter(({ slug }) => kind === "pack" || sources.some((source) => source.slug === slug));

function joinedOrLeft({ kind, sources, findings }: Pinned, documents: ListedDocument[]): string[] {
  const now = documents.map(({ slug }) => slug);
  const then = [
    ...sources.map(({ slug }) => slug),
    ...findings.flatMap(({ code, document }) => (code === "document_missing" && document ? document : [])),
  ];
  return [...(kind === "pack" ? now : []), ...then].filter((slug) => now.includes(slug) !== then.includes(slug));
}

/** Why a draft cannot be filed, given the pack's documents and the filing that its period has now. */
export function obstacleToFiling(
  draft: Pinned,
  documents: ListedDocument[],
  filingId: string | undefined,
): Refusal | undefined {
  const { period, amends, sources, findings } = draft;
  if (filingId && amends !== filingId) {
    return new Refusal(
      "already_filed",
      `Nothing was filed: ${period} already has filing ${filingId}. To amend it, assemble again with an amendment_reason.`,
      { filingId, forPeople: `${period} is filed already. To amend that filing, assemble again and give a reason.` },
    );
  }
  const outdated = (slugs: string[], how: string): Refusal => {
    const titles = slugs.map((slug) => documents.find((document) => document.slug === slug)?.title ?? slug);
    const rest = `${how} after this draft was assembled. Assemble again.`;
    const details = { documents: slugs, forPeople: `${titles.join(", ")} ${rest}` };
    return new Refusal("subject_changed", `Nothing was filed: ${slugs.join(", ")} ${rest}`, details);
  };
  const moved = joinedOrLeft(draft, documents);
  if (moved.length > 0) return outdated(moved, "joined or left the pack");
  const blocking = findings.filter(({ severity }) => severity === "blocking");
  if (blocking.length > 0) {
    const forPeople = blocking.map(({ message }) => message).join(" ");
    const details = { documents: blocking.flatMap(({ document }) => document ?? []), forPeople };
    return new Refusal("draft_incomplete", `Nothing was filed. ${forPeople}`, details);
  }
  const pinned = evidenceOf(draft, documents);
  const changed = pinned
    .filter(({ slug, current }) => current?.version !== sources.find((source) => source.slug === slug)?.version)
    .map(({ slug }) => slug);
  if (changed.length > 0) return outdated(changed, "changed");
  const dated = pinned.flatMap(({ slug, current }) => ((current?.datedSeq ?? 0) > draft.ledgerSeq ? slug : []));
  if (dated.length > 0) return outdated(dated, "got a review or a corrected date");
  const readAgain = pinned.flatMap(({ slug, current }) => ((current?.readAgainSeq ?? 0) > draft.ledgerSeq ? slug : []));
  return readAgain.length > 0 ? outdated(readAgain, "got a corrected reading") : undefined;
}
