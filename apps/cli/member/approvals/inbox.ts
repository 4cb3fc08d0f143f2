import type { InboxItem } from "#api";
import { memberLabel } from "#core";
import { signedIn } from "../sign-in/session.ts";
import { table, timeLeft } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";
import { isOpen } from "./review.ts";

/** The subcommands of `approvals` that do each task. */
const NEXT: Record<NonNullable<InboxItem["task"]>, string> = {
  decide: "approve or reject",
  run: "run",
  resolve: "resolve",
  follow_up: "ask-again or dismiss",
};

export async function inbox({ others }: { others?: boolean }): Promise<Answer> {
  const items = await (await signedIn()).list("GET /inbox", { query: { waitingFor: others ? "others" : "me" } });
  const rows = items.map((item) => [
    item.id,
    item.state,
    item.task ? NEXT[item.task] : "wait",
    isOpen(item) ? timeLeft(item.expiresAt) : "",
    memberLabel(item.requester),
    item.title,
    item.summary,
  ]);
  const none = others ? "Nothing is waiting for anyone else." : "Nothing is waiting for you.";
  return {
    json: { items },
    text: table(["ID", "STATE", "NEXT", "TIME LEFT", "ASKED BY", "TITLE", "SUMMARY"], rows, none),
  };
}
