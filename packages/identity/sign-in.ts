import { emailAddress } from "#api";
import {
  MAX_SIGN_IN_FAILURES_PER_ACCOUNT,
  MAX_SIGN_IN_FAILURES_PER_ACCOUNT_AND_ADDRESS,
  MAX_SIGN_IN_FAILURES_PER_ADDRESS,
  Refusal,
  sha256,
  THROTTLE_WINDOW_SECONDS,
} from "#core";
import { type Queries, sql } from "#db";
import { mayUsePassword, requirePasswords } from "./federation/methods.ts";
import { passwordMatches } from "./passwords.ts";
import type { IdentityStore } from "./store.ts";
import { refuseIfSuspended } from "./suspension.ts";
import { countAttempt, forgiveAttempt } from "./throttle.ts";

export interface Account {
  tenantId: string;
  memberId: string;
}

export interface SignInAttempt {
  email: string;
  password: string;
  /** The tenant's slug. Without it, each tenant that knows the email address is tried. */
  tenant: string | undefined;
  /** The network address that the attempt came from. */
  address: string;
}

const MAX_TENANTS_TRIED = 5;

export const accountIdOf = ({ tenantId, memberId }: Account): string => `${tenantId}.${memberId}`;

export function parseAccountId(accountId: string): Account {
  const [tenantId = "", memberId = ""] = accountId.split(".");
  return { tenantId, memberId };
}

export function tenantsKnowing(directory: Queries, email: string): Promise<{ id: string; slug: string }[]> {
  return directory.all(sql`
    select id, slug from directory.sign_in_hints join directory.tenants on id = tenant_id
    where email_hash = ${sha256(email)} order by created_at`);
}

interface Candidate extends Account {
  passwordHash: string | null;
  /** When the member joined or was reset, if failures from before then may still be counting. */
  renewedAt: Date | null;
}

async function candidatesFor({ db, ledger }: IdentityStore, email: string, tenant?: string): Promise<Candidate[]> {
  const known = (await tenantsKnowing(db.directory, email)).filter(({ slug }) => !tenant || slug === tenant);
  const candidates: Candidate[] = [];
  for (const { id } of known.slice(0, MAX_TENANTS_TRIED)) {
    const member = await ledger.read(id, (tx) =>
      tx.maybeOne<Candidate>(sql`
        select tenant_id, id as member_id, password_hash,
          case when since > now() - make_interval(secs => ${THROTTLE_WINDOW_SECONDS}) then since end as renewed_at
        from tenant.members, greatest(joined_at, sign_in_reset_at) as since
        where email = ${email} and removed_at is null`),
    );
    if (member) candidates.push(member);
  }
  return candidates;
}

/**
 * Counts the attempt, and gives the accounts that it may try. Failures count against the email address. An account with
 * a new password has a count of its own instead, so guesses at the old one do not keep its member out. The email's count
 * is never cleared, or an admin of any tenant could invite that address, reset it, and go on guessing in another tenant.
 */
async function admitAttempt(
  directory: Queries,
  email: string,
  address: string,
  candidates: Candidate[],
): Promise<{ allowed: Candidate[]; counted: string[] }> {
  const counted: string[] = [];
  async function count(key: string, failures: number): Promise<void> {
    if (counted.includes(key)) return;
    await countAttempt(directory, key, failures, "failed sign-ins");
    counted.push(key);
  }
  async function refusalFor(subject: string): Promise<Refusal | undefined> {
    try {
      await count(`sign-in ${subject} ${address}`, MAX_SIGN_IN_FAILURES_PER_ACCOUNT_AND_ADDRESS);
      await count(`sign-in from ${address}`, MAX_SIGN_IN_FAILURES_PER_ADDRESS);
      await count(`sign-in as ${subject}`, MAX_SIGN_IN_FAILURES_PER_ACCOUNT);
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
    return undefined;
  }
  const shared = await refusalFor(email);
  const refusals: (Refusal | undefined)[] = [];
  for (const { memberId, renewedAt } of candidates) {
    refusals.push(renewedAt ? await refusalFor(`${memberId} ${renewedAt.getTime()}`) : shared);
  }
  const allowed = candidates.filter((_, index) => !refusals[index]);
  const refusal = refusals[0] ?? shared;
  if (refusal && allowed.length === 0) throw refusal;
  return { allowed, counted };
}

async function matching(candidates: Candidate[], password: string): Promise<Account[]> {
  if (candidates.length === 0) await passwordMatches(undefined, password);
  const accounts: Account[] = [];
  for (const { tenantId, memberId, passwordHash } of candidates) {
    if (await passwordMatches(passwordHash, password)) accounts.push({ tenantId, memberId });
  }
  return accounts;
}

/**
 * Checks a local account's password. The tightest limit is per account and IP address, so a stranger cannot easily lock
 * a person out.
 */
export async function signIn(
  store: IdentityStore,
  attempt: SignInAttempt,
  purpose: "session" | "link" = "session",
): Promise<Account> {
  const email = emailAddress.safeParse(attempt.email).data ?? "";
  const candidates = await candidatesFor(store, email, attempt.tenant);
  const { allowed, counted } = await admitAttempt(store.db.directory, email, attempt.address, candidates);
  const [account, ...others] = await matching(allowed, attempt.password);
  if (!account) throw new Refusal("unauthenticated", "That email address and password do not match an account here.");
  for (const key of counted) await forgiveAttempt(store.db.directory, key);
  if (others.length > 0) {
    throw new Refusal("invalid_input", "You have accounts in several organisations. Enter the short name of one.");
  }
  await refuseIfSuspended(store.db.directory, account.tenantId);
  // Linking also needs a sign-in at the identity provider, so it is allowed when passwords are off.
  if (purpose === "link") return account;
  await store.ledger.read(account.tenantId, async (tx) => {
    await requirePasswords(tx, account.memberId);
    if (await mayUsePassword(tx, account.memberId)) return;
    throw new Refusal(
      "conflict",
      "This account used an identity provider that is no longer in use. Ask an admin to reset your sign-in.",
    );
  });
  return account;
}
