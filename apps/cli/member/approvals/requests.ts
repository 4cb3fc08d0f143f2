import { signedIn } from "../sign-in/session.ts";
import { table, timeLeft } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";
import { describe, summarise } from "./describe.ts";
import { locate, visit } from "./locate.ts";
import { type Approval, type ApprovalSummary, checkIntegrity, fetchReview, isOpen } from "./review.ts";

export async function list(options: { state: string; all?: boolean }): Promise<Answer> {
  const state = options.all ? undefined : options.state;
  const items = await (await signedIn()).list<ApprovalSummary>("/approvals", { state });
  const rows = items.map((item) => [
    item.id,
    item.state,
    isOpen(item) ? timeLeft(item.expiresAt) : "",
    item.requester.email,
    item.title,
  ]);
  const none = state ? `No request is ${state}. Add --all to see every state.` : "There are no requests.";
  return { json: { items }, text: table(["ID", "STATE", "TIME LEFT", "ASKED BY", "TITLE"], rows, none) };
}

export async function show(reference: string, { browser }: { browser: boolean }): Promise<Answer> {
  const location = await locate(reference);
  const review = await visit(location, browser, (api) => fetchReview(api, location.id));
  checkIntegrity(review);
  return { json: review, text: describe(review) };
}

async function change(
  reference: string,
  browser: boolean,
  route: string,
  outcome: string,
  body?: object,
): Promise<Answer> {
  const location = await locate(reference);
  const approval = await visit(location, browser, (api) =>
    api.submit<Approval>("POST", `/approvals/${location.id}/${route}`, body),
  );
  return { json: approval, text: `${outcome}\n\n${summarise(approval)}` };
}

export function withdraw(reference: string, { browser }: { browser: boolean }): Promise<Answer> {
  return change(reference, browser, "withdrawal", "The request is withdrawn.");
}

export function askAgain(
  reference: string,
  { browser, reason }: { browser: boolean; reason?: string },
): Promise<Answer> {
  return change(reference, browser, "resubmission", "You have asked again. Give a reviewer the new link.", { reason });
}
