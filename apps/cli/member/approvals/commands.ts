import { type Command, Option } from "commander";
import { add, answer, noBrowser, savingBundle } from "../define.ts";

export function addApprovalCommands(program: Command): void {
  const tasks = (): Promise<typeof import("./requests.ts")> => import("./requests.ts");
  const deciding = (): Promise<typeof import("./queue.ts")> => import("./queue.ts");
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
    async (options) => (await import("./inbox.ts")).inbox(options),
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
    async (id, options) => (await import("./resolve.ts")).resolve(id, options),
  );
  answer(
    savingBundle(onRequest("bundle", "save the proof of a request that ran, as a zip that verifies offline")),
    async (id, options) => (await import("../bundles.ts")).ofRequest(id, options),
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
  const templates = (): Promise<typeof import("./templates.ts")> => import("./templates.ts");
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
