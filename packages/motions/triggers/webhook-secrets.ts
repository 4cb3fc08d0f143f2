// A secret is the same for every version by one author, so that a sender need not be set up again. It is derived from
// the storage key of the time at which the first of them was committed, and is stored before that key is dropped.
import { type Sql, sql, type Tx } from "#db";
import type { Keyring } from "#identity";
import type { Version } from "../store.ts";

type Owner = Pick<Version, "name" | "authorId">;
type Derived = Owner & { since: Date };

/** A definition that only holds the word is among these too, which does no harm. */
const derivedSecrets = (tx: Tx): Sql => sql`
  select name, author_id, min(created_at) as since from tenant.motion_versions v
  where tenant_id = ${tx.tenantId} and definition like '%"webhook"%' and not exists (
    select from tenant.webhook_secrets where (tenant_id, name, author_id) = (v.tenant_id, v.name, v.author_id))
  group by name, author_id`;

async function derive(tx: Tx, { storage }: Keyring, { name, authorId, since }: Derived): Promise<string> {
  const key = await storage.at(since);
  if (!key) throw new Error(`The storage key from which the webhook secret of ${name} is derived has been dropped.`);
  const bytes = Buffer.from(key.fingerprint(`motion webhook ${tx.tenantId} ${name} ${authorId}`), "hex");
  return `whsec_${bytes.toString("base64")}`;
}

export async function webhookSecretOf(tx: Tx, keyring: Keyring, { name, authorId }: Owner): Promise<string> {
  const own = sql`name = ${name} and author_id = ${authorId}`;
  const derived = await tx.maybeOne<Derived>(sql`select * from (${derivedSecrets(tx)}) derived where ${own}`);
  if (derived) return derive(tx, keyring, derived);
  const { sealed } = await tx.one<{ sealed: string }>(sql`select sealed from tenant.webhook_secrets where ${own}`);
  return keyring.open(sealed);
}

/** The secrets that still depend on the storage keys from before a time. */
export const webhookSecretsBefore = (tx: Tx, time: Date): Promise<Derived[]> =>
  tx.all<Derived>(sql`select * from (${derivedSecrets(tx)}) derived where since < ${time}`);

/** Stores those secrets, and gives their number. */
export async function storeWebhookSecrets(tx: Tx, keyring: Keyring, before: Date): Promise<number> {
  const secrets = await webhookSecretsBefore(tx, before);
  for (const derived of secrets) {
    await tx.run(sql`
      insert into tenant.webhook_secrets (name, author_id, sealed)
      values (${derived.name}, ${derived.authorId}, ${await keyring.seal(await derive(tx, keyring, derived))})
      on conflict do nothing`);
  }
  return secrets.length;
}
