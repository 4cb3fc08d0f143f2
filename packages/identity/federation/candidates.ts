import type { NewIdentityProvider, TestReport } from "#api";
import { IDENTITY_TEST_SECONDS, MAX_IDENTITY_PROVIDER_SAVES, type Principal, Refusal } from "#core";
import { sql, type Tx } from "#db";
import { append } from "#ledger";
import { findMember } from "../members.ts";
import { countAttempt } from "../throttle.ts";
import type { MemberWrite } from "../write-as.ts";
import { staleness } from "./claims.ts";
import { holderOf } from "./identities.ts";
import { identityProviderUri, requireIdentityProvider, saveIdentityProvider } from "./identity-providers.ts";
import type { PendingRedirect, RelyingParty } from "./relying-party.ts";
import { rolesFor, settingsOf } from "./settings.ts";

interface Trial {
  report: TestReport;
  sealedRefreshToken: string | null;
}

const ownerOf = ({ tenantId, memberId }: Principal): string => `admin ${tenantId} ${memberId}`;

export async function saveCandidate(
  party: RelyingParty,
  by: Principal,
  input: NewIdentityProvider,
  write: MemberWrite,
): Promise<string> {
  const { db } = party.store;
  await countAttempt(
    db.directory,
    `provider saves ${by.tenantId}`,
    MAX_IDENTITY_PROVIDER_SAVES,
    "saved configurations",
  );
  const typed = settingsOf(input);
  const { issuer } = await party.discover(typed).catch((error: unknown) => {
    throw error instanceof Refusal ? new Refusal("invalid_input", `issuer: ${error.message}`) : error;
  });
  // Checked here, because openid-client lets some of Microsoft's hosts name another issuer.
  if (URL.parse(issuer)?.href !== new URL(typed.issuer).href) {
    throw new Refusal("invalid_input", "issuer: the provider's metadata names another issuer. Enter that one.");
  }
  const sealed = input.clientSecret && (await party.keyring.seal(input.clientSecret));
  return write((tx) => saveIdentityProvider(tx, by, { ...typed, issuer }, sealed));
}

/** Gives the URL of a test sign-in. It demands fresh credentials, to show whether decisions will work. */
export async function startTest(party: RelyingParty, by: Principal, providerId: string): Promise<string> {
  const { tenantId, tenantSlug } = by;
  return party.startRedirect(await party.store.ledger.read(tenantId, (tx) => requireIdentityProvider(tx, providerId)), {
    tenantId,
    owner: ownerOf(by),
    returnTo: `/t/${tenantSlug}/settings/sign-in`,
    demand: "fresh",
  });
}

export async function isAnothersIdentity(tx: Tx, memberId: string, issuer: string, subject: string): Promise<boolean> {
  const holder = await holderOf(tx, issuer, subject);
  return holder !== undefined && holder !== memberId && Boolean(await findMember(tx, holder));
}

async function runTrial(party: RelyingParty, by: Principal, redirect: PendingRedirect, query: string): Promise<Trial> {
  const { settings, person, proof } = await party.arrive(redirect, query);
  const { subject, email, name, groups } = person;
  const roles = rolesFor(settings, groups);
  const report: TestReport = { warnings: [], received: { subject, email, name, groups, roles } };
  if (staleness(settings, person, redirect.askedAt)) {
    report.warnings.push("The ID token had no fresh auth_time. Nobody can approve or reject with a sign-in like this.");
  }
  if (!proof.sealedRefreshToken) {
    report.warnings.push("There was no refresh token. People will have to sign in and connect hosts every 12 hours.");
  }
  if (!roles.includes("admin")) report.problem = "This account would not be an admin. Map one of its groups to admin.";
  if (await party.store.ledger.read(by.tenantId, (tx) => isAnothersIdentity(tx, by.memberId, proof.issuer, subject))) {
    report.problem = "This account belongs to another member. Test with your own.";
  }
  return { report, sealedRefreshToken: report.problem ? null : proof.sealedRefreshToken };
}

/** Records a test's outcome. It makes no session, links nobody and changes no role. */
export async function finishTest(
  party: RelyingParty,
  by: Principal,
  query: string,
  write: MemberWrite,
): Promise<TestReport> {
  const redirect = await party.takeRedirect(ownerOf(by), query);
  const { report, sealedRefreshToken } = await runTrial(party, by, redirect, query).catch((error: unknown): Trial => {
    if (!(error instanceof Refusal)) throw error;
    return { report: { problem: error.message, warnings: [] }, sealedRefreshToken: null };
  });
  await write(async (tx) => {
    await tx.run(sql`
      insert into tenant.provider_tests (provider_id, member_id, report, sealed_refresh_token, tested_at)
      values (${redirect.providerId}, ${by.memberId}, ${report}, ${sealedRefreshToken}, ${tx.now})
      on conflict (tenant_id, provider_id, member_id) do update
      set report = excluded.report, sealed_refresh_token = excluded.sealed_refresh_token, tested_at = excluded.tested_at`);
    const data = { passed: !report.problem };
    await append(tx, by, { type: "identity_provider.tested", subject: identityProviderUri(redirect.providerId), data });
  });
  return report;
}

export function recentTest(tx: Tx, providerId: string, memberId: string): Promise<Trial | undefined> {
  return tx.maybeOne(sql`
    select report, sealed_refresh_token from tenant.provider_tests
    where provider_id = ${providerId} and member_id = ${memberId}
      and tested_at > now() - make_interval(secs => ${IDENTITY_TEST_SECONDS})`);
}
