import { type Principal, Refusal, sha256 } from "#core";
import { sql, type Tx } from "#db";
import { API_SCOPE, CONSOLE_CLIENT_ID } from "#identity";
import { MODEL_WRITTEN } from "./markdown.ts";

/** One member's part in a text. Only in the console is it known that a person typed. */
interface Hand {
  through: "model" | "console" | "api" | "motion";
  memberId: string;
  name: string;
  /** They took the text as it stood, and stand behind it. */
  adopts?: true;
}

/** By section's title, the hash of its text and the hands that it went through, the first being its writer. */
export type Authorship = Record<string, { sha256: string; hands: Hand[] }>;

/** A draft that another starts from. */
export interface Base {
  id: string;
  authorId: string;
  sections: Map<string, string>;
  /** What each text was called in that draft, where names can shift. One that is not listed is new. */
  formerNames?: Map<string, string> | undefined;
}

const RECENT_DRAFTS = 50;

export function handOf({ client, scopes, memberId, name }: Principal): Hand {
  if (client.id.startsWith("motion:")) return { through: "motion", memberId, name };
  const isApi = scopes.includes(API_SCOPE);
  return { through: !isApi ? "model" : client.id === CONSOLE_CLIENT_ID ? "console" : "api", memberId, name };
}

const agentOf = ({ through, name }: Hand): string =>
  ({ model: "a model", console: name, api: `${name} through the API`, motion: `a motion of ${name}` })[through];

/** Who wrote a text, in words. An adoption holds only until the next edit. */
export function describeHands([first, ...later]: Hand[]): string {
  if (!first) return MODEL_WRITTEN;
  const verb = first.through === "console" ? "Written" : "Sent";
  const origin = first.through === "model" ? MODEL_WRITTEN : `${verb} by ${agentOf(first)}`;
  const edits = later.filter(({ adopts }) => !adopts).map(agentOf);
  const editors = [...new Set(edits)].filter((agent) => agent !== agentOf(first));
  const last = later.at(-1);
  const edited = editors.length > 0 ? `, edited by ${editors.join(" and ")}` : "";
  return `${origin}${edited}${last?.adopts ? `, adopted by ${last.name}` : ""}`;
}

async function storedAuthorship(tx: Tx, draftId: string): Promise<Authorship | undefined> {
  const row = await tx.maybeOne<{ sections: Authorship }>(
    sql`select sections from tenant.draft_authorships where draft_id = ${draftId}`,
  );
  return row?.sections;
}

/** Release 0.1.0 marked every narrative as a model's. */
async function authorshipOf(tx: Tx, { id, authorId, sections }: Base): Promise<Authorship> {
  const hands: Hand[] = [{ through: "model", memberId: authorId, name: "" }];
  const assumed = [...sections].map(([title, text]) => [title, { sha256: sha256(text), hands }]);
  return (await storedAuthorship(tx, id)) ?? Object.fromEntries(assumed);
}

/** Text that an earlier draft of the period had keeps its hands, whoever sends it now. A changed section gains one. */
export async function attribute(
  tx: Tx,
  by: Principal,
  {
    period,
    sections,
    base,
    adopt,
    reused = [],
  }: {
    period: string;
    sections: Map<string, string>;
    base?: Base | undefined;
    adopt?: boolean | undefined;
    reused?: Authorship[string][];
  },
): Promise<Authorship> {
  const hand = handOf(by);
  if (adopt && hand.through !== "console")
    throw new Refusal("invalid_input", "adopt: only a person can adopt a text, in the console. Leave it out.");
  const before = new Map(Object.entries(base ? await authorshipOf(tx, base) : {}));
  const recent = await tx.all<{ sections: Authorship }>(sql`
    select sections from tenant.draft_authorships join tenant.drafts on id = draft_id
    where period = ${period} order by ledger_seq desc limit ${RECENT_DRAFTS}`);
  const known = [...before.values(), ...recent.flatMap((draft) => Object.values(draft.sections)), ...reused];
  const attributed = [...sections].map(([title, text]) => {
    const hash = sha256(text);
    const former = before.get(base?.formerNames ? (base.formerNames.get(title) ?? "") : title);
    const hands = known.find((one) => one.sha256 === hash)?.hands ?? [...(former?.hands ?? []), hand];
    const isOwn = hands.every(({ through, memberId }) => through === "console" && memberId === by.memberId);
    return [title, { sha256: hash, hands: adopt && !isOwn ? [...hands, { ...hand, adopts: true }] : hands }];
  });
  return Object.fromEntries(attributed);
}

/** The hands that these texts went through, if they stand in filed audit answers of any period. */
export async function reusedAnswers(tx: Tx, texts: string[]): Promise<Authorship[string][]> {
  const rows = await tx.all<{ value: Authorship[string] }>(sql`
    select distinct on (value ->> 'sha256') value
    from tenant.filings join tenant.draft_authorships using (draft_id), jsonb_each(sections)
    where kind = 'audit-response' and value ->> 'sha256' = any(${texts.map((text) => sha256(text))})
    order by value ->> 'sha256', ledger_seq desc`);
  return rows.map(({ value }) => value);
}

export const labelsOf = (authorship: Authorship): Map<string, string> =>
  new Map(Object.entries(authorship).map(([title, { hands }]) => [title, describeHands(hands)]));

export async function storeAuthorship(tx: Tx, draftId: string, sections: Authorship): Promise<void> {
  await tx.run(sql`insert into tenant.draft_authorships (draft_id, sections) values (${draftId}, ${sections})`);
}

/** Everyone who wrote, edited or adopted any of a draft's text. */
export async function writersOf(tx: Tx, draftId: string): Promise<string[]> {
  const sections = Object.values((await storedAuthorship(tx, draftId)) ?? {});
  return [...new Set(sections.flatMap(({ hands }) => hands.map(({ memberId }) => memberId)))];
}
