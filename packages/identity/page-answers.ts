import { setTimeout as sleep } from "node:timers/promises";
import { FORM_CLAIM_SECONDS, REPEATED_FORM_SECONDS } from "#core";
import { type Queries, type Sql, sql } from "#db";
import type { Keyring } from "./keyring.ts";

/** What a browser was sent. */
export interface PageAnswer {
  status: number;
  location: string | undefined;
  cookies: string[];
  markup: string | undefined;
}

const POLL_MS = 50;

/**
 * The recent answers of the pages that come before a token, shared by all replicas. A request may hold a password, so
 * it is found by a keyed hash, and an answer may hold a session or a code, so it is sealed.
 */
export class PageAnswers {
  constructor(
    private readonly directory: Queries,
    private readonly keyring: Keyring,
  ) {}

  /** Gives the request's answer, and waits for one that is under way. With none, the caller must `keep` or `release`. */
  async claim(request: string): Promise<PageAnswer | undefined> {
    const blank = await this.keyring.seal({});
    const hash = (await this.keyring.storage.current()).fingerprint(request);
    for (;;) {
      const claimed = await this.directory.run(sql`
        insert into directory.oauth_artefacts as known (kind, id_hash, sealed, expires_at)
        select 'PageAnswer', ${hash}, ${blank}, now() + make_interval(secs => ${FORM_CLAIM_SECONDS})
        where not exists (select from directory.oauth_artefacts where ${await this.#rowOf(request)} and expires_at > now())
        on conflict (kind, id_hash) do update
        set sealed = excluded.sealed, consumed_at = null, expires_at = excluded.expires_at where known.expires_at <= now()`);
      if (claimed > 0) return undefined;
      const answer = await this.find(request);
      if (answer) return answer;
      await sleep(POLL_MS);
    }
  }

  async find(request: string): Promise<PageAnswer | undefined> {
    const row = await this.directory.maybeOne<{ sealed: string }>(sql`
      select sealed from directory.oauth_artefacts
      where ${await this.#rowOf(request)} and consumed_at is not null and expires_at > now()`);
    return row && this.keyring.open<PageAnswer>(row.sealed);
  }

  async keep(request: string, answer: PageAnswer): Promise<void> {
    await this.directory.run(sql`
      update directory.oauth_artefacts
      set sealed = ${await this.keyring.seal(answer)}, consumed_at = now(),
        expires_at = now() + make_interval(secs => ${REPEATED_FORM_SECONDS})
      where ${await this.#rowOf(request)}`);
  }

  async release(request: string): Promise<void> {
    await this.directory.run(
      sql`delete from directory.oauth_artefacts where ${await this.#rowOf(request)} and consumed_at is null`,
    );
  }

  /** The row may have been made under an earlier storage key. */
  async #rowOf(request: string): Promise<Sql> {
    const hashes = (await this.keyring.storage.all()).map((key) => key.fingerprint(request));
    return sql`kind = 'PageAnswer' and id_hash = any(${hashes})`;
  }
}
