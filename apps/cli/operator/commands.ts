import type { Command } from "commander";

/** The server's code is loaded only by the commands that need it, so the others start quickly. */
const tasks = (): Promise<typeof import("./tasks.ts")> => import("./tasks.ts");

export function addOperatorCommands(program: Command): void {
  program
    .command("serve")
    .description("run one replica, configured by the environment")
    .option("--port <number>", "the port to listen on (default: PORT, or 8080)")
    .action(async (options) => (await tasks()).serve(options));

  program
    .command("migrate")
    .description("bring the database up to date as MIGRATION_DATABASE_URL, and set up the role of DATABASE_URL")
    .action(async () => (await tasks()).migrateDatabase());

  const tenants = program.command("tenants").description("operator tasks, with the environment of `serve`");
  tenants
    .command("create <slug>")
    .description("create a tenant, and the invitation of its first admin")
    .requiredOption("--admin <email>", "the first admin's address")
    .option("--name <name>", "the organisation's name (default: the slug)")
    .option("--json", "print JSON")
    .action(async (slug, options) => (await tasks()).addTenant(slug, options));
  tenants
    .command("invite <slug> <email>")
    .description(
      "invite a member, when no admin can: the first invitation lapsed, or dual control has no reviewer left",
    )
    .option("--role <role...>", "their roles (default: admin)")
    .option("--json", "print JSON")
    .action(async (slug, email, options) => (await tasks()).inviteMember(slug, email, options));
  tenants
    .command("reset-sign-in <slug> <email>")
    .description("end a member's password and passkey, when no admin can, and print a link that sets a new password")
    .option("--json", "print JSON")
    .action(async (slug, email, options) => (await tasks()).resetMember(slug, email, options));
  tenants
    .command("disable-identity-provider <slug>")
    .description("go back to passwords, when the tenant's identity provider lets no admin in")
    .option("--json", "print JSON")
    .action(async (slug, options) => (await tasks()).disableIdentityProvider(slug, options));

  program
    .command("keys")
    .description("operator tasks for signing keys, with the environment of `serve`")
    .command("rotate-receipts")
    .description("sign receipts and checkpoints with a new key from now on; the old keys stay published")
    .option("--json", "print JSON")
    .action(async (options) => (await tasks()).rotateReceiptKey(options));
}
