import { setTimeout as delay } from "node:timers/promises";
import { KEY_OVERLAP_SECONDS, Refusal, SIGN_IN_PAGE_SECONDS, STORAGE_KEY_NOTICE_SECONDS } from "#core";
import { type Database, sql } from "#db";
import { readKeyholderConfig } from "#gateway";
import {
  allTenantIds,
  countNotUnder,
  DIRECTORY_PLACE,
  type Keyring,
  keptAnswersEnd,
  ofTenant,
  openKeyring,
  reencrypt,
  type StorageKey,
  tenantPlaces,
} from "#identity";
import { storeWebhookSecrets, webhookSecretsBefore } from "#motions";
import { type Answer, asOwner, type Output, print } from "./operate.ts";

interface Status {
  newest: number;
  earlier: number[];
  /** How many values in each place still need an earlier key. */
  needed: Record<string, number>;
  /** Until then, what cannot be re-encrypted may need one. Null once that has passed. */
  neededUntil: Date | null;
}

const secondsAfter = (time: Date, seconds: number): Date => new Date(time.getTime() + seconds * 1000);

async function asKeyholder(output: Output, task: (db: Database, keyring: Keyring) => Promise<Answer>): Promise<void> {
  const { MIGRATION_DATABASE_URL, SECRET_KEY, SECRET_KEY_PREVIOUS } = readKeyholderConfig(process.env);
  const run = async (db: Database): Promise<Answer> => task(db, await openKeyring(db, SECRET_KEY, SECRET_KEY_PREVIOUS));
  print(output, await asOwner(MIGRATION_DATABASE_URL, run));
}

const secondsUntil = async (db: Database, time: Date): Promise<number> =>
  (await db.directory.one<{ left: number }>(sql`select extract(epoch from ${time} - now())::float8 as left`)).left;

/** Every replica seals with a key from this time on. */
const settledAt = (sealsFrom: Date): Date => secondsAfter(sealsFrom, STORAGE_KEY_NOTICE_SECONDS / 2);

async function statusOf(db: Database, keyring: Keyring): Promise<Status> {
  const [{ generation, sealsFrom }, ...earlier] = (await keyring.storage.all()) as [StorageKey, ...StorageKey[]];
  const status: Status = {
    newest: generation,
    earlier: earlier.map((key) => key.generation),
    needed: {},
    neededUntil: null,
  };
  if (!sealsFrom || earlier.length === 0) return status;
  const add = (place: string, count: number): void => {
    if (count > 0) status.needed[place] = (status.needed[place] ?? 0) + count;
  };
  // Browsers and hosts hold sealed values too. The one that lasts longest is the state of an account's connection.
  let until = secondsAfter(sealsFrom, SIGN_IN_PAGE_SECONDS + KEY_OVERLAP_SECONDS);
  add(DIRECTORY_PLACE.name, await countNotUnder(db.directory, generation, DIRECTORY_PLACE));
  const places = await tenantPlaces(db.directory);
  for (const tenantId of await allTenantIds(db.directory)) {
    await db.withTenant(tenantId, "read", async (tx) => {
      for (const place of places) add(place.name, await countNotUnder(tx, generation, ofTenant(place, tenantId)));
      add("motions' webhook secrets", (await webhookSecretsBefore(tx, sealsFrom)).length);
      const end = await keptAnswersEnd(tx, secondsAfter(sealsFrom, KEY_OVERLAP_SECONDS));
      if (end && end > until) until = end;
    });
  }
  return { ...status, neededUntil: (await secondsUntil(db, until)) > 0 ? until : null };
}

function describe({ newest, earlier, needed, neededUntil }: Status): string {
  if (earlier.length === 0) return `Storage key ${newest} is the only one.`;
  const places = Object.entries(needed).map(([place, count]) => `  ${count} in ${place}`);
  const lines = [`Storage key ${newest} is the newest. Earlier keys: ${earlier.join(", ")}.`];
  if (places.length > 0)
    lines.push("These still need an earlier key:", ...places, "Run: countersign keys storage reencrypt");
  if (neededUntil)
    lines.push(
      `Sign-ins under way, or answers kept for an Idempotency-Key, may need one until ${neededUntil.toISOString()}.`,
    );
  if (lines.length === 1) lines.push("Nothing needs them. Run: countersign keys storage drop");
  return lines.join("\n");
}

export const showStorageKeys = (options: Output): Promise<void> =>
  asKeyholder(options, async (db, keyring) => {
    const status = await statusOf(db, keyring);
    return [status, describe(status)];
  });

export const rotateStorageKey = (options: Output): Promise<void> =>
  asKeyholder(options, async (_db, keyring) => {
    const { generation, signsFrom } = await keyring.storage.rotate();
    return [
      { generation, sealsFrom: signsFrom },
      `Storage key ${generation} seals from ${signsFrom?.toISOString()}. Next, run: countersign keys storage reencrypt`,
    ];
  });

export const reencryptStorage = (options: Output): Promise<void> =>
  asKeyholder(options, async (db, keyring) => {
    const { storage } = keyring;
    const sealsFrom = (await storage.all())[0]?.sealsFrom;
    let reencrypted = 0;
    if (sealsFrom) {
      await delay(Math.max(0, await secondsUntil(db, settledAt(sealsFrom))) * 1000);
      await storage.refresh();
      reencrypted += await reencrypt(db, storage, DIRECTORY_PLACE);
      const places = await tenantPlaces(db.directory);
      for (const tenantId of await allTenantIds(db.directory)) {
        reencrypted += await db.withTenant(tenantId, "write", (tx) => storeWebhookSecrets(tx, keyring, sealsFrom));
        for (const place of places) reencrypted += await reencrypt(db, storage, ofTenant(place, tenantId), tenantId);
      }
    }
    const status = await statusOf(db, keyring);
    return [{ reencrypted, ...status }, `Re-encrypted ${reencrypted} values. ${describe(status)}`];
  });

export const dropStorageKeys = (options: Output): Promise<void> =>
  asKeyholder(options, async (db, keyring) => {
    const status = await statusOf(db, keyring);
    if (status.neededUntil || Object.keys(status.needed).length > 0)
      throw new Refusal("conflict", `Nothing was dropped. ${describe(status)}`);
    const dropped = status.earlier;
    await db.directory.run(sql`delete from directory.keys where purpose = 'storage' and generation = any(${dropped})`);
    return [
      { dropped },
      `Storage key ${status.newest} is the only one. Earlier backups hold their own keys, and still restore.`,
    ];
  });
