import { canonicalJson } from "#core";

export interface Keyed {
  record: unknown;
  key: unknown;
  /** The value of the join's `identity` expression, if it has one. */
  identity: unknown;
}

export interface Joined {
  matched: { key: unknown; left: unknown; right: unknown }[];
  unmatchedLeft: unknown[];
  unmatchedRight: unknown[];
  ambiguous: { key: unknown; left: unknown[]; right: unknown[] }[];
}

/** Records with no key match nothing, not each other. */
const slotOf = ({ key }: Keyed): string | undefined => (key === null || key === "" ? undefined : canonicalJson([key]));

function groups(side: Keyed[]): Map<string | undefined, Keyed[]> {
  const grouped = new Map<string | undefined, Keyed[]>();
  for (const one of side) {
    const group = grouped.get(slotOf(one));
    if (group) group.push(one);
    else grouped.set(slotOf(one), [one]);
  }
  return grouped;
}

const standsForSeveral = (group: Keyed[]): boolean =>
  new Set(group.map(({ identity }) => canonicalJson([identity]))).size > 1;
const recordsOf = (group: Keyed[]): unknown[] => group.map(({ record }) => record);

/** Every record of both sides is in exactly one of the four lists, and each list keeps their order. */
export function join(left: Keyed[], right: Keyed[], expect: "one" | "many"): Joined {
  const [lefts, rights] = [groups(left), groups(right)];
  const ambiguous: Joined["ambiguous"] = [];
  const partners = new Map<string | undefined, unknown>();
  for (const [slot, ours] of lefts) {
    const theirs = slot === undefined ? undefined : rights.get(slot);
    if (!theirs) continue;
    if (standsForSeveral(ours) || standsForSeveral(theirs) || (expect === "one" && theirs.length > 1)) {
      ambiguous.push({ key: ours[0]?.key, left: recordsOf(ours), right: recordsOf(theirs) });
    } else partners.set(slot, expect === "one" ? theirs[0]?.record : recordsOf(theirs));
  }
  const alone = (side: Keyed[], others: Map<string | undefined, Keyed[]>): unknown[] =>
    recordsOf(side.filter((one) => slotOf(one) === undefined || !others.has(slotOf(one))));
  return {
    matched: left
      .filter((one) => partners.has(slotOf(one)))
      .map((one) => ({ key: one.key, left: one.record, right: partners.get(slotOf(one)) })),
    unmatchedLeft: alone(left, rights),
    unmatchedRight: alone(right, lefts),
    ambiguous,
  };
}
