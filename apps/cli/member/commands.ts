import { Argument, type Command, Option } from "commander";
import { ROLES } from "#core";
import { addCallCommands } from "./calls/commands.ts";
import { addConnectorCommands } from "./connectors/commands.ts";
import { add, answer, noBrowser } from "./define.ts";
import { addMotionCommands } from "./motions/commands.ts";
import { addConfigCommands, addProviderCommands, addServiceCommands } from "./service/commands.ts";
import { addTeamCommands } from "./team-commands.ts";
import { addToolSetCommands } from "./tool-sets/commands.ts";

function addSignInCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./sign-in/login.ts")> => import("./sign-in/login.ts");
  answer(
    add(program, "login", "sign in through your browser")
      .argument("[url]", "the server, or a tenant's MCP URL (default: the last one, or else the demo)")
      .option("--tenant <slug>", "the tenant, when the URL names none")
      .option("--device", "show a code to enter in a browser on any machine")
      .addOption(noBrowser()),
    async (url, options) => (await tasks()).login(url, options),
  );
  answer(add(program, "logout", "revoke the login and forget it"), async () => (await tasks()).logout());
  answer(add(program, "whoami", "show who is signed in, and where"), async () => (await tasks()).whoami());
}

const savingBundle = (command: Command): Command =>
  command
    .requiredOption("-o, --output <file>", "where to write it")
    .option("--since <seq...>", "the numbers of checkpoints that you kept, to be held against a small bundle");

function addApprovalCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./approvals/requests.ts")> => import("./approvals/requests.ts");
  const deciding = (): Promise<typeof import("./approvals/queue.ts")> => import("./approvals/queue.ts");
  const approvals = add(program, "approvals", "read and decide requests");
  const onRequest = (name: string, description: string): Command =>
    add(approvals, name, description)
      .argument("<id>", "the review link, the request's id, or a unique start of the id")
      .addOption(noBrowser());
  const decision = (name: string): Command =>
    add(approvals, name, `show one or more requests, then ${name} them with one fresh sign-in`)
      .argument("<id...>", "each a review link, a request's id, or a unique start of the id")
      .addOption(noBrowser())
      .option(
        "--digest <digest>",
        "the digest that you have read: it is checked, and the request is not shown in full",
      );

  answer(
    add(approvals, "inbox", "list what you have to do next").option("--others", "what waits for other people"),
    async (options) => (await import("./approvals/inbox.ts")).inbox(options),
  );
  answer(
    add(approvals, "list", "list requests, newest first")
      .option("--state <state>", "such as approved, rejected or done", "pending")
      .addOption(new Option("--all", "every state").conflicts("state")),
    async (options) => (await tasks()).list(options),
  );
  answer(
    add(approvals, "queue", "show what differs between the requests that you may decide").option(
      "--command <name>",
      "only this command's",
    ),
    async (options) => (await deciding()).queue(options),
  );
  answer(onRequest("show", "show all that a request would run"), async (id, options) =>
    (await tasks()).show(id, options),
  );
  answer(decision("approve").option("--comment <text>", "the requester sees it"), async (ids, options) =>
    (await deciding()).decideAll("approve", ids, options),
  );
  answer(decision("reject").option("--reason <text>", "the requester sees it"), async (ids, options) =>
    (await deciding()).decideAll("reject", ids, { ...options, comment: options.reason }),
  );
  answer(
    onRequest("resolve", "say, with a fresh sign-in, what became of a call whose outcome was lost")
      .addOption(
        new Option("--outcome <outcome>", "whether it took effect").choices(["done", "failed"]).makeOptionMandatory(),
      )
      .requiredOption("--comment <text>", "how you found out"),
    async (id, options) => (await import("./approvals/resolve.ts")).resolve(id, options),
  );
  answer(
    savingBundle(onRequest("bundle", "save the proof of a request that ran, as a zip that verifies offline")),
    async (id, options) => (await import("./bundles.ts")).ofRequest(id, options),
  );
  answer(onRequest("withdraw", "withdraw your own request"), async (id, options) =>
    (await tasks()).withdraw(id, options),
  );
  answer(onRequest("run", "run your own approved request"), async (id, options) => (await tasks()).run(id, options));
  answer(onRequest("dismiss", "take your own ended request off your inbox"), async (id, options) =>
    (await tasks()).dismiss(id, options),
  );
  answer(
    onRequest(
      "ask-again",
      "open a new request for your own that has ended, or for a second run of one that is done",
    ).option("--reason <text>", "why, for the reviewer"),
    async (id, options) => (await tasks()).askAgain(id, options),
  );
  const templates = (): Promise<typeof import("./approvals/templates.ts")> => import("./approvals/templates.ts");
  const summaries = add(program, "summaries", "choose the line by which reviewers tell a command's requests apart");
  answer(add(summaries, "list", "list the templates"), async () => (await templates()).list());
  answer(
    add(summaries, "set <command> <template>", "set a template, such as 'Pay {amount} to {payee}'"),
    async (command, template) => (await templates()).set(command, template),
  );
  answer(add(summaries, "remove <command>", "make a command's summaries from its schema again"), async (command) =>
    (await templates()).remove(command),
  );
}

function addMembershipCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./members.ts")> => import("./members.ts");
  const members = add(program, "members", "manage who is in the tenant");
  const roles = (): Option => new Option("--role <role...>", "one or more").choices(ROLES).makeOptionMandatory();
  answer(add(members, "list", "list members"), async () => (await tasks()).list());
  answer(add(members, "invite <email>", "make an invitation link").addOption(roles()), async (email, options) =>
    (await tasks()).invite(email, options),
  );
  answer(add(members, "roles <email>", "replace a member's roles").addOption(roles()), async (email, options) =>
    (await tasks()).setRoles(email, options),
  );
  answer(add(members, "reset <email>", "end a member's password and passkeys"), async (email) =>
    (await tasks()).reset(email),
  );
  answer(add(members, "remove <email>", "end a member's access"), async (email) => (await tasks()).remove(email));
  const passkeys = add(program, "passkeys", "see your own passkeys");
  answer(add(passkeys, "list", "list your passkeys"), async () => (await tasks()).passkeys());
}

function addDocumentCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./documents.ts")> => import("./documents.ts");
  const documents = add(program, "documents", "upload and download the pack's documents");
  answer(add(documents, "list", "list the documents and their current versions"), async () => (await tasks()).list());
  answer(
    add(documents, "put <slug> <file>", "upload a version, in the format that the file's extension names")
      .option("--as-of <date>", "the date that the content speaks for, as YYYY-MM-DD (without it, today is assumed)")
      .option("--as-evidence", "keep a file that cannot be read, such as a screenshot, with no text")
      .option("--charset <charset>", "the file's encoding, such as windows-1252 (default: UTF-8)"),
    async (slug, file, options) => (await tasks()).put(slug, file, options),
  );
  answer(
    add(documents, "push <folder>", "upload each file, or sub-folder's file, that is named for a document")
      .option("--create", "read all sub-folders, add a document for each other file, and use the files' own dates")
      .option("--drop-missing", "with --create: drop the pack's documents that were never uploaded and have no file")
      .option(
        "--review-days <days>",
        "with --create: the review interval of new documents (default: 92 for spreadsheets, else 366)",
      )
      .option("--as-of <date>", "the date that the content speaks for, as YYYY-MM-DD (without it, today is assumed)")
      .option("--as-evidence", "keep a file that cannot be read, such as a screenshot, with no text")
      .option("--charset <charset>", "the encoding of the text files, such as windows-1252 (default: UTF-8)"),
    async (folder, options) => (await import("./documents-push.ts")).push(folder, options),
  );
  answer(
    add(documents, "review <slug>", "mark a document as reviewed, with no change")
      .option("--as-of <date>", "the day of the review (default: today)")
      .option("--note <text>", "what was reviewed", "Reviewed, no change."),
    async (slug, options) => (await tasks()).review(slug, "review", options),
  );
  answer(
    add(documents, "date <slug> <date>", "give or correct the date that a document speaks for")
      .option("--note <text>", "why", "The date was corrected.")
      .option("--version <number>", "an older version"),
    async (slug, asOf, options) => (await tasks()).review(slug, "correction", { ...options, asOf }),
  );
  answer(
    add(documents, "owner <slug> [email]", "show or set a document's owner").option(
      "--none",
      "let any author replace it",
    ),
    async (slug, email, options) => (await tasks()).setOwner(slug, email, options),
  );
  answer(
    add(documents, "reread [slug]", "have a later reader read a document again, or every document").option(
      "--version <number>",
      "an older version of that document",
    ),
    async (slug, options) => (await import("./documents-reread.ts")).reread(slug, options),
  );
  answer(
    add(documents, "get <slug>", "download the original bytes")
      .option("--version <number>", "an older version")
      .option("-o, --output <file>", "where to write them (default: standard output)"),
    async (slug, options) => (await tasks()).get(slug, options),
  );
}

function addNoteCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./notes.ts")> => import("./notes.ts");
  const notes = add(program, "notes", "write, share and search notes");
  const charset = (): Option => new Option("--charset <charset>", "such as windows-1252 (default: UTF-8)");
  const ifVersion = (): Option => new Option("--if-version <number>", "the version that you read");
  const sharing = (command: Command): Command =>
    command
      .addOption(new Option("--with <email...>", "these members may read it").conflicts("everyone"))
      .option("--everyone", "every member may read it");

  answer(add(notes, "list", "list the notes that you may read"), async () => (await tasks()).list());
  answer(
    add(notes, "search <words...>", "find notes, best match first")
      .option("--limit <number>", "how many (default: 10)")
      .option("--cursor <cursor>", "go on from the last answer"),
    async (words, options) => (await tasks()).search(words, options),
  );
  answer(add(notes, "show <id>", "print a note's text"), async (id, options) => (await tasks()).show(id, options));
  answer(
    sharing(add(notes, "add [file]", "add a note from a file or standard input, private unless shared"))
      .option("--title <title>", "(default: the first line)")
      .addOption(charset()),
    async (file, options) => (await tasks()).add(file ?? "-", options),
  );
  answer(
    add(notes, "edit <id> [file]", "replace a note's text from a file or standard input, or its title")
      .addOption(ifVersion().makeOptionMandatory())
      .option("--title <title>", "with no file, only the title changes")
      .addOption(charset()),
    async (id, file, options) => (await tasks()).edit(id, file, options),
  );
  answer(
    sharing(add(notes, "share <id>", "replace who may read your note")).addOption(
      new Option("--private", "only you may read it").conflicts(["with", "everyone"]),
    ),
    async (id, options) => (await tasks()).share(id, options),
  );
  answer(add(notes, "delete <id>", "delete your note for good").addOption(ifVersion()), async (id, options) =>
    (await tasks()).remove(id, options),
  );
}

function addNotificationCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./notifications.ts")> => import("./notifications.ts");
  const notifications = add(program, "notifications", "look after mail and the channels that hear of requests");
  answer(add(notifications, "list", "show how mail is doing, and list the channels"), async () =>
    (await tasks()).list(),
  );
  answer(
    add(notifications, "add", "add a channel")
      .addArgument(new Argument("<kind>").choices(["email", "slack", "webhook"]))
      .argument("<to>", "an email address, or the receiver's URL")
      .option("--name <name>", "default: its address or host")
      .option("--team <team>", "serve only this team")
      .option("--show-summary", "put each request's title and summary in its messages"),
    async (kind, to, options) => (await tasks()).add(kind, to, options),
  );
  answer(
    add(notifications, "set <channel>", "change which requests a channel hears of, and how much")
      .option("--team <team>", "serve only this team")
      .option("--no-team", "serve everyone")
      .option("--show-summary", "put each request's title and summary in its messages")
      .option("--no-show-summary", "send links only"),
    async (channel, options) => (await tasks()).set(channel, options),
  );
  answer(add(notifications, "rename <channel> <name>", "rename a channel"), async (channel, name) =>
    (await tasks()).rename(channel, name),
  );
  answer(
    add(
      notifications,
      "test [channel]",
      "send a test to a channel or a mail to yourself, and exit with 1 if that fails",
    ),
    async (channel) => (await tasks()).test(channel),
  );
  answer(add(notifications, "remove <channel>", "remove a channel"), async (channel) =>
    (await tasks()).remove(channel),
  );
}

function addRecordCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./records.ts")> => import("./records.ts");
  answer(
    add(program, "citations <draft-id>", "show each claim of a draft with the passages that it cites"),
    async (id) => (await tasks()).showCitations(id),
  );
  const answers = add(program, "answers", "import an auditor's questions, and export the answers");
  answer(
    add(answers, "import <file>", "list the questions in an XLSX or CSV file, with earlier approved answers").option(
      "--column <header>",
      "the header above the questions",
    ),
    async (file, options) => (await tasks()).importQuestions(file, options),
  );
  answer(
    add(answers, "export <filing-id> <file>", "save filed answers as XLSX").option("--draft", "the id is a draft's"),
    async (id, file, options) => (await tasks()).exportAnswers(id, file, options),
  );
}

/** The commands that a member runs. They use the public API alone. */
export function addMemberCommands(program: Command): void {
  addSignInCommands(program);
  addApprovalCommands(program);
  addDocumentCommands(program);
  addNoteCommands(program);
  addMotionCommands(program);
  addMembershipCommands(program);
  addTeamCommands(program);
  addServiceCommands(program);
  addProviderCommands(program);
  addConnectorCommands(program);
  addNotificationCommands(program);
  addCallCommands(program);
  addToolSetCommands(program);
  addConfigCommands(program);
  addRecordCommands(program);

  const filings = add(program, "filings", "read the record of filings");
  const kind = new Option("--kind <kind>", "which records (default: packs)").choices([
    "pack",
    "audit-response",
    "board-pack",
  ]);
  answer(add(filings, "list", "list filings, newest first").addOption(kind), async (options) =>
    (await import("./filings.ts")).list(options),
  );
  answer(
    add(filings, "pdf <id>", "save a filing, or a draft, as a PDF")
      .option("--draft", "the id is a draft's")
      .requiredOption("-o, --output <file>", "where to write it"),
    async (id, options) => (await import("./filings.ts")).pdf(id, options),
  );
  answer(
    savingBundle(
      add(filings, "bundle <id>", "save a filing with its proof and the whole ledger, as a zip that verifies offline"),
    ).option("--small", "with only the filing's own ledger entries"),
    async (id, options) => (await import("./bundles.ts")).ofFiling(id, options),
  );

  const ledger = add(program, "ledger", "check the audit trail");
  const kept = (): Option => new Option("--checkpoint <file...>", "checkpoints that the ledger must still contain");
  answer(
    add(ledger, "verify", "have the server recompute the chain, and exit with 1 if it fails").addOption(kept()),
    async (options) => (await import("./ledger.ts")).verify(options),
  );
  answer(
    add(ledger, "check", "check the entries that are newer than the last result, and exit with 1 if it fails").option(
      "--full",
      "also start a check of the whole ledger, which runs in the background",
    ),
    async (options) => (await import("./ledger.ts")).check(options),
  );
  answer(
    add(
      ledger,
      "consistency <checkpoint>",
      "check that the ledger only grew since a checkpoint, and exit with 1 if not",
    )
      .requiredOption("--jwks <file>", "the server's /.well-known/countersign-receipt-keys.json")
      .option("--later <file>", "a later checkpoint, in place of the current one")
      .option("--proof <file>", "the proof between the two, with which no server is needed"),
    async (checkpoint, options) => (await import("./consistency.ts")).consistency(checkpoint, options),
  );
  answer(
    add(program, "verify <bundle>", "check the bundle of a filing or a request, as a zip or a folder, with no server")
      .requiredOption("--jwks <file>", "the server's /.well-known/countersign-receipt-keys.json")
      .addOption(kept())
      .option("--consistency <file...>", "proofs that tie checkpoints to the bundle, from GET /ledger/consistency")
      .option("--timestamp-cert <file>", "the timestamp authority's certificate, or its issuer's"),
    async (bundle, options) => (await import("../verify/command.ts")).verify(bundle, options),
  );
  answer(
    add(program, "verifier-page", "save the page that checks a bundle in a browser, offline").option(
      "-o, --output <file>",
      "where to write it (default: countersign-verifier.html)",
    ),
    async (options) => (await import("../verify/page.ts")).writePage(options),
  );
}
