import { OPERATOR, parseInput, Refusal } from "#core";
import { migrate } from "#db";
import {
  createLogger,
  MIGRATIONS_DIRECTORY,
  openServices,
  readConfig,
  readMigrationConfig,
  type Services,
  startGateway,
} from "#gateway";
import { createTenant, emailAddress, findTenant, type Invitation, invite } from "#identity";
import { invitationUrl } from "#kits";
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

async function printInvitation(
  slug: string,
  json: boolean,
  make: (services: Services) => Promise<Invitation & { secret: string }>,
): Promise<void> {
  const services = await openServices(readConfig(process.env), createLogger("warn", process.stderr.fd));
  try {
    const { email, secret, expiresAt } = await make(services);
    const links = {
      invitationUrl: invitationUrl(services.origin, slug, secret),
      mcp: services.audiences.mcp(slug).url,
    };
    const text =
      `Send this link to ${email}. It works once, until ${expiresAt.toISOString()}:\n  ${links.invitationUrl}\n` +
      `Hosts connect to:\n  ${links.mcp}`;
    console.log(json ? JSON.stringify(links) : text);
  } finally {
    await services.close();
  }
}

export function addTenant(
  slug: string,
  { admin, name = slug, json = false }: { admin: string; name?: string; json?: boolean },
): Promise<void> {
  return printInvitation(
    slug,
    json,
    async (services) => (await createTenant(services, { slug, name, admin })).invitation,
  );
}

export function inviteAdmin(slug: string, email: string, { json = false }: { json?: boolean }): Promise<void> {
  return printInvitation(slug, json, async ({ db, ledger }) => {
    const tenant = await findTenant(db.directory, slug);
    if (!tenant) throw new Refusal("not_found", `There is no tenant ${slug}.`);
    return ledger.write(tenant.id, (tx) => invite(tx, OPERATOR, parseInput(emailAddress, email), ["admin"]));
  });
}

export async function rotateReceiptKey({ json = false }: { json?: boolean }): Promise<void> {
  const services = await openServices(readConfig(process.env), createLogger("warn", process.stderr.fd));
  try {
    const key = await services.keyring.receipts.rotate();
    const text = `Every replica now signs with key ${key.kid}, generation ${key.generation}. Earlier keys stay published.`;
    console.log(json ? JSON.stringify(key) : text);
  } finally {
    await services.close();
  }
}
