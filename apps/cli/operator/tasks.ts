import { addApprover } from "#admin";
import { emailAddress, roleList } from "#api";
import { removeAllPasskeys } from "#approvals";
import { OPERATOR, parseInput, Refusal } from "#core";
import { migrate, type Tx } from "#db";
import {
  createLogger,
  MIGRATIONS_DIRECTORY,
  openServices,
  readConfig,
  readMigrationConfig,
  type Services,
  startGateway,
} from "#gateway";
import {
  activeMembers,
  createTenant,
  deactivateIdentityProvider,
  type Invitation,
  invitationUrl,
  invite,
  type Member,
  namedTenant,
  resetSignIn,
  resetUrl,
} from "#identity";
import { type Answer, type Output, operate } from "./operate.ts";
import { untilStopped } from "./signals.ts";

export async function serve({ port }: { port?: string }): Promise<void> {
  const config = readConfig({ ...process.env, PORT: port ?? process.env.PORT });
  const stopped = untilStopped();
  const gateway = await startGateway(await openServices(config, createLogger(config.LOG_LEVEL, process.stdout.fd)));
  await stopped;
  await gateway.close();
}

export async function migrateDatabase(): Promise<void> {
  const { MIGRATION_DATABASE_URL: ownerUrl, DATABASE_URL: runtimeUrl } = readMigrationConfig(process.env);
  const applied = await migrate({ ownerUrl, runtimeUrl, directory: MIGRATIONS_DIRECTORY }).catch((error) => {
    throw new Error(`Could not migrate as MIGRATION_DATABASE_URL: ${error.message || error.code}`);
  });
  console.log(applied.length > 0 ? `Applied ${applied.join(", ")}.` : "The database is up to date.");
}

const handOver = (email: string, url: string, expiresAt: Date): string =>
  `Send this link to ${email}. It works once, until ${expiresAt.toISOString()}:\n  ${url}`;

function invited(
  { origin, audiences }: Services,
  slug: string,
  { email, secret, expiresAt }: Invitation & { secret: string },
): Answer {
  const links = { invitationUrl: invitationUrl(origin, slug, secret), mcp: audiences.mcp(slug).url };
  return [links, `${handOver(email, links.invitationUrl, expiresAt)}\nHosts connect to:\n  ${links.mcp}`];
}

export function addTenant(slug: string, options: Output & { admin: string; name?: string }): Promise<void> {
  const { admin, name = slug } = options;
  return operate(options, async (services) =>
    invited(services, slug, (await createTenant(services, { slug, name, admin })).invitation),
  );
}

export function inviteMember(slug: string, email: string, options: Output & { role?: string[] }): Promise<void> {
  return operate(options, async (services) => {
    const { id } = await namedTenant(services.db.directory, slug);
    const [address, roles] = [parseInput(emailAddress, email), parseInput(roleList, options.role ?? ["admin"])];
    return invited(services, slug, await services.ledger.write(id, (tx) => invite(tx, OPERATOR, address, roles)));
  });
}

async function memberAt(tx: Tx, slug: string, address: string): Promise<Member> {
  const member = (await activeMembers(tx)).find((candidate) => candidate.email === address);
  if (!member) throw new Refusal("not_found", `${slug} has no member ${address}. To invite one: tenants invite`);
  return member;
}

export function addDualControlApprover(slug: string, email: string, options: Output): Promise<void> {
  return operate(options, async ({ db, ledger }) => {
    const address = parseInput(emailAddress, email);
    const added = await ledger.write((await namedTenant(db.directory, slug)).id, async (tx) =>
      addApprover(tx, await memberAt(tx, slug, address)),
    );
    const role = added.madeReviewer ? "is now a reviewer, and " : "";
    const next = added.missing > 0 ? `The rule needs ${added.missing} more.` : "An admin can ask for changes again.";
    return [added, `${address} ${role}may approve under dual control. ${next}`];
  });
}

export function resetMember(slug: string, email: string, options: Output): Promise<void> {
  return operate(options, async ({ db, ledger, origin }) => {
    const address = parseInput(emailAddress, email);
    const link = await ledger.write((await namedTenant(db.directory, slug)).id, async (tx) => {
      const member = await memberAt(tx, slug, address);
      await removeAllPasskeys(tx, OPERATOR, member.id);
      return resetSignIn(tx, OPERATOR, member.id);
    });
    if (!link) return [{}, `${address} is signed out and has no passkey. They sign in through the identity provider.`];
    const url = resetUrl(origin, slug, link.secret);
    return [{ resetUrl: url }, handOver(address, url, link.expiresAt)];
  });
}

export function disableIdentityProvider(slug: string, options: Output): Promise<void> {
  return operate(options, async ({ db, ledger }) => {
    await ledger.write((await namedTenant(db.directory, slug)).id, (tx) => deactivateIdentityProvider(tx, OPERATOR));
    return [
      { passwords: true },
      `${slug} signs in with passwords again. For an admin who used the provider, run tenants reset-sign-in or tenants invite.`,
    ];
  });
}
