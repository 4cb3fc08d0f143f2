import { type Command, Option } from "commander";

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
    .command("add-approver <slug> <email>")
    .description(
      "let a member approve under dual control, when too few are left for any admin to get a change approved",
    )
    .option("--json", "print JSON")
    .action(async (slug, email, options) => (await tasks()).addDualControlApprover(slug, email, options));
  tenants
    .command("reset-sign-in <slug> <email>")
    .description("end a member's password and passkeys, when no admin can, and print a link that sets a new password")
    .option("--json", "print JSON")
    .action(async (slug, email, options) => (await tasks()).resetMember(slug, email, options));
  tenants
    .command("disable-identity-provider <slug>")
    .description("go back to passwords, when the tenant's identity provider lets no admin in")
    .option("--json", "print JSON")
    .action(async (slug, options) => (await tasks()).disableIdentityProvider(slug, options));
  tenants
    .command("limits <slug> [name=value...]")
    .description("show a tenant's limits and its use of them, after setting any that are given; `default` unsets one")
    .option("--json", "print JSON")
    .action(async (slug, settings, options) => (await import("./limits.ts")).tenantLimits(slug, settings, options));
  tenants
    .command("export <slug> <folder>")
    .description("write all of a tenant's data, without secrets, to a new folder")
    .option("--json", "print JSON")
    .action(async (slug, folder, options) => (await import("./export.ts")).exportTenant(slug, folder, options));
  tenants
    .command("suspend <slug>")
    .description("refuse a tenant's sign-ins and requests, and hold its jobs")
    .option("--json", "print JSON")
    .action(async (slug, options) => (await import("./suspend.ts")).suspend(slug, options));
  tenants
    .command("resume <slug>")
    .description("end a suspension")
    .option("--json", "print JSON")
    .action(async (slug, options) => (await import("./suspend.ts")).resume(slug, options));
  tenants
    .command("erase <slug>")
    .description("destroy all of a suspended tenant's data, with MIGRATION_DATABASE_URL and SECRET_KEY")
    .option("--confirm <slug>", "the slug again")
    .option("--json", "print JSON")
    .action(async (slug, options) => (await import("./erase.ts")).eraseTenant(slug, options));

  addKeyCommands(program);
  addBackupCommands(program);
}

function addKeyCommands(program: Command): void {
  const keys = program.command("keys").description("operator tasks for keys, with the environment of `serve`");
  keys
    .command("rotate")
    .description("publish new keys for access tokens and cookies; they sign later, and the old ones then retire")
    .option("--notice <seconds>", "how long the keys are published before they sign (default: 900)")
    .addOption(new Option("--leaked", "sign with them now, and refuse all earlier keys").conflicts("notice"))
    .option("--json", "print JSON")
    .action(async (options) => (await import("./keys.ts")).rotateSigningKeys(options));
  keys
    .command("rotate-receipts")
    .description("sign receipts and checkpoints with a new key from now on; the old keys stay published")
    .option("--json", "print JSON")
    .action(async (options) => (await import("./keys.ts")).rotateReceiptKey(options));
  keys
    .command("reseal")
    .description("move the stored keys from SECRET_KEY_PREVIOUS to SECRET_KEY, as MIGRATION_DATABASE_URL")
    .option("--json", "print JSON")
    .action(async (options) => (await import("./keys.ts")).resealKeys(options));

  const storage = keys
    .command("storage")
    .description("change the key that seals stored secrets, as MIGRATION_DATABASE_URL");
  for (const [name, task, description] of [
    ["rotate", "rotateStorageKey", "add a storage key, which running replicas begin to use by themselves"],
    ["reencrypt", "reencryptStorage", "seal all that is stored under the newest key"],
    ["status", "showStorageKeys", "show the keys, and what still needs an earlier one"],
    ["drop", "dropStorageKeys", "delete the earlier keys, if nothing needs them"],
  ] as const) {
    storage
      .command(name)
      .description(description)
      .option("--json", "print JSON")
      .action(async (options) => (await import("./storage-key.ts"))[task](options));
  }
}

function addBackupCommands(program: Command): void {
  const nothingLost = "for a planned move, with every replica stopped before the backup: leave requests and motions";
  program
    .command("backup <file>")
    .description("write one snapshot of the database to a new file, as MIGRATION_DATABASE_URL")
    .option("--json", "print JSON")
    .action(async (file, options) => (await import("./backup.ts")).backUp(file, options));
  program
    .command("restore <file>")
    .description("load a backup into an empty database, with the environment of `migrate`, and do `after-restore`")
    .option("--nothing-lost", nothingLost)
    .option("--json", "print JSON")
    .action(async (file, options) => (await import("./restore.ts")).restore(file, options));
  program
    .command("after-restore")
    .description("after any other kind of restore: migrate, mark open requests unknown and pause motions")
    .option("--nothing-lost", nothingLost)
    .option("--json", "print JSON")
    .action(async (options) => (await import("./restore.ts")).afterRestore(options));
}
