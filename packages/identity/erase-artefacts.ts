import { SWEEP_BATCH_ROWS } from "#core";
import { type Queries, sql } from "#db";
import type { Keyring } from "./keyring.ts";
import type { Tenant } from "./tenants.ts";

interface Artefact {
  kind: string;
  idHash: string;
  sealed: string;
}

/**
 * Deletes a tenant's sessions, codes, tokens and unfinished sign-ins. The table has no tenant column, so each row is
 * unsealed: it is the tenant's if it holds the tenant's id, or is a sign-in or a kept page that names the tenant.
 */
export async function eraseArtefacts(tx: Queries, keyring: Keyring, { id, slug }: Tenant): Promise<number> {
  const marks = [id, `/t/${slug}/mcp"`, `/t/${slug}/sets/`, `"tenant":"${slug}"`];
  let erased = 0;
  for (let last: Artefact | undefined = { kind: "", idHash: "", sealed: "" }; last; ) {
    const batch: Artefact[] = await tx.all<Artefact>(sql`
      select kind, id_hash, sealed from directory.oauth_artefacts where (kind, id_hash) > (${last.kind}, ${last.idHash})
      order by kind, id_hash limit ${SWEEP_BATCH_ROWS}`);
    const theirs: Artefact[] = [];
    for (const artefact of batch) {
      const text = JSON.stringify(await keyring.open(artefact.sealed));
      const isItsPage = artefact.kind === "PageAnswer" && text.split(/[^\w-]+/).includes(slug);
      if (isItsPage || marks.some((mark) => text.includes(mark))) theirs.push(artefact);
    }
    erased += await tx.run(sql`
      delete from directory.oauth_artefacts where (kind, id_hash) in (
        select * from unnest(${theirs.map(({ kind }) => kind)}::text[], ${theirs.map(({ idHash }) => idHash)}::text[]))`);
    last = batch.at(-1);
  }
  return erased;
}
