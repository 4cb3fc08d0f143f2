import { MAX_MEASURED_HOSTS, PROMPT_USE_DAYS, toStorable } from "#core";
import { sql, type Tx } from "#db";
import { type Batch, readsAlike, type Tally, type Wording } from "./batch.ts";

/** Without this lock, two replicas could exceed the limit on hosts or record one change twice. */
const takeTurn = (tx: Tx): Promise<unknown> =>
  tx.run(sql`select pg_advisory_xact_lock(hashtextextended(${`prompt use ${tx.tenantId}`}, 0))`);

/** A host chooses its own name, so only so many names are kept. */
async function admit(tx: Tx, hosts: string[]): Promise<string[]> {
  const known = (await tx.all<{ host: string }>(sql`select host from tenant.prompt_hosts`)).map(({ host }) => host);
  const room = Math.max(0, MAX_MEASURED_HOSTS - known.length);
  const fresh = [...new Set(hosts)].filter((host) => !known.includes(host)).slice(0, room);
  if (fresh.length > 0) await tx.run(sql`insert into tenant.prompt_hosts (host) select unnest(${fresh}::text[])`);
  return [...known, ...fresh];
}

async function addTallies(tx: Tx, tallies: Tally[]): Promise<void> {
  const named = await admit(
    tx,
    tallies.map(({ host }) => host),
  );
  await tx.run(sql`
    insert into tenant.prompt_use as kept (day, host, prompt, requests, lists, gets, templates)
    select day, case when host = any(${named}) then host else '' end, prompt,
      sum(requests), sum(lists), sum(gets), sum(templates)
    from json_populate_recordset(null::tenant.prompt_use, ${JSON.stringify(tallies)})
    group by 1, 2, 3
    on conflict (tenant_id, day, host, prompt) do update set
      requests = kept.requests + excluded.requests, lists = kept.lists + excluded.lists,
      gets = kept.gets + excluded.gets, templates = kept.templates + excluded.templates`);
}

async function addWordings(tx: Tx, seen: Wording[]): Promise<void> {
  const kept = await tx.all<Wording>(sql`
    select distinct on (prompt) prompt, title, description, since from tenant.prompt_wordings
    where prompt = any(${seen.map(({ prompt }) => prompt)}) order by prompt, since desc, id desc`);
  const latest = new Map(kept.map((wording) => [wording.prompt, wording]));
  const fresh: Wording[] = [];
  for (const wording of seen) {
    if (!readsAlike(latest.get(wording.prompt), wording)) fresh.push(wording);
    latest.set(wording.prompt, wording);
  }
  if (fresh.length === 0) return;
  await tx.run(sql`
    insert into tenant.prompt_wordings (prompt, since, title, description)
    select prompt, since, title, description
    from json_populate_recordset(null::tenant.prompt_wordings, ${JSON.stringify(fresh)})`);
}

export async function storeBatch(tx: Tx, { tallies, wordings }: Batch): Promise<void> {
  await takeTurn(tx);
  await addTallies(tx, toStorable([...tallies.values()]));
  const storable = wordings.map(({ since, ...words }) => ({ ...toStorable(words), since }));
  if (storable.length > 0) await addWordings(tx, storable);
}

/** An old wording is kept until the change that replaced it is past retention. A prompt's latest is always kept. */
export async function sweepPromptUse(tx: Tx): Promise<void> {
  const oldest = sql`(now() at time zone 'utc')::date - ${PROMPT_USE_DAYS}::int`;
  await takeTurn(tx);
  await tx.run(sql`delete from tenant.prompt_use where day <= ${oldest}`);
  await tx.run(sql`delete from tenant.prompt_hosts where host not in (select host from tenant.prompt_use)`);
  await tx.run(sql`
    delete from tenant.prompt_wordings ended where exists (
      select from tenant.prompt_wordings later
      where later.prompt = ended.prompt and later.since > ended.since
        and (later.since at time zone 'utc')::date <= ${oldest})`);
}
