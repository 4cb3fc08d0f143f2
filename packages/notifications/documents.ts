import { can, DOCUMENT_REMINDER_DAYS } from "#core";
import { sql, type Tx } from "#db";
import { activeMembers } from "#identity";

export interface OwnedDocument {
  slug: string;
  owner?: string | undefined;
  reviewDays: number;
  reviewDue: string | null;
}

const DAY_MS = 86_400_000;

/** The documents whose reminder is due and was not yet sent, each with whom to tell. It records them as sent. */
export async function takeDueReminders(
  tx: Tx,
  documents: OwnedDocument[],
  now: number,
): Promise<{ slug: string; members: string[] }[]> {
  const near = documents.filter(({ owner, reviewDue, reviewDays }) => {
    const lead = Math.min(DOCUMENT_REMINDER_DAYS, reviewDays / 4) * DAY_MS;
    return owner && reviewDue && Date.parse(reviewDue) - lead <= now;
  });
  if (near.length === 0) return [];
  const taken = await tx.all<{ slug: string; owner: string }>(sql`
    insert into tenant.document_reminders (slug, due, owner)
    select slug, "reviewDue", owner from jsonb_to_recordset(${JSON.stringify(near.map(({ slug, reviewDue, owner }) => ({ slug, reviewDue, owner })))})
      as near (slug text, "reviewDue" date, owner text)
    on conflict do nothing returning slug, owner`);
  const people = (await activeMembers(tx)).filter((member) => member.kind === "person" && can(member, "write"));
  const admins = people.filter((member) => can(member, "administer"));
  return taken.map(({ slug, owner }) => {
    // An owner who has left, is no author any more, or is a service account cannot act on a mail.
    const found = people.find(({ email }) => email.toLowerCase() === owner);
    return { slug, members: (found ? [found] : admins).map(({ id }) => id) };
  });
}
