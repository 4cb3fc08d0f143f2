import { emailAddress } from "#api";
import {
  MAX_SIGN_IN_FAILURES_PER_ACCOUNT,
  MAX_SIGN_IN_FAILURES_PER_ACCOUNT_AND_ADDRESS,
  MAX_SIGN_IN_FAILURES_PER_ADDRESS,
  Refusal,
  sha256,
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

async function matchingAccounts(
  { db, ledger }: IdentityStore,
  email: string,
  attempt: SignInAttempt,
): Promise<Account[]> {
  const tenants = await tenantsKnowing(db.directory, email);
  const candidates = tenants
    .filter(({ slug }) => !attempt.tenant || slug === attempt.tenant)
    .slice(0, MAX_TENANTS_TRIED);
  if (candidates.length === 0) await passwordMatches(undefined, attempt.password);
  const accounts: Account[] = [];
  for (const { id: tenantId } of candidates) {
    const member = await ledger.read(tenantId, (tx) =>
      tx.maybeOne<{ id: string; passwordHash: string | null }>(sql`
        select id, password_hash from tenant.members where email = ${email} and removed_at is null`),
    );
    const matches = await passwordMatches(member?.passwordHash, attempt.password);
    if (member && matches) accounts.push({ tenantId, memberId: member.id });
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
  const limits: [string, number][] = [
    [`sign-in ${email} ${attempt.address}`, MAX_SIGN_IN_FAILURES_PER_ACCOUNT_AND_ADDRESS],
    [`sign-in from ${attempt.address}`, MAX_SIGN_IN_FAILURES_PER_ADDRESS],
    [`sign-in as ${email}`, MAX_SIGN_IN_FAILURES_PER_ACCOUNT],
  ];
  for (const [key, limit] of limits) await countAttempt(store.db.directory, key, limit, "failed sign-ins");
  const [account, ...others] = await matchingAccounts(store, email, attempt);
  if (!account) throw new Refusal("unauthenticated", "That email address and password do not match an account here.");
  for (const [key] of limits) await forgiveAttempt(store.db.directory, key);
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
