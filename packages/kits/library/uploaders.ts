import type { KnownPerson, VersionView } from "#api";
import type { Page } from "#core";
import type { Tx } from "#db";
import { knownPeople } from "#identity";

export async function withUploaders(
  tx: Tx,
  { items, nextCursor }: Page<VersionView>,
): Promise<Page<VersionView & { uploader: KnownPerson | null }>> {
  const people = await knownPeople(
    tx,
    items.flatMap(({ uploadedBy }) => uploadedBy ?? []),
  );
  const uploaderOf = ({ uploadedBy }: VersionView): KnownPerson | null =>
    people.find(({ id }) => id === uploadedBy) ?? null;
  return { items: items.map((version) => ({ ...version, uploader: uploaderOf(version) })), nextCursor };
}
