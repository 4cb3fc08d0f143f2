import type { ApprovalState } from "#api";
import type { Api } from "../api.ts";
import { signedIn } from "../sign-in/session.ts";
import { quoted, table, timeLeft } from "../terminal/layout.ts";
import type { Answer } from "../terminal/print.ts";
import { describe, summarise } from "./describe.ts";
import { locate, visit } from "./locate.ts";
import { type Approval, checkIntegrity, fetchReview, isOpen } from "./review.ts";

export async function list(options: { state: ApprovalState; all?: boolean }): Promise<Answer> {
  const state = options.all ? undefined : options.state;
  const items = await (await signedIn()).list("GET /approvals", { query: { state } });
  const rows = items.map((item) => [
    item.id,
    item.state,
    isOpen(item) ? timeLeft(item.expiresAt) : "",
    item.requester.email,
    item.title,
    item.summary,
  ]);
  const none = state ? `No request is ${state}. Add --all to see every state.` : "There are no requests.";
  return { json: { items }, text: table(["ID", "STATE", "TIME LEFT", "ASKED BY", "TITLE", "SUMMARY"], rows, none) };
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
  outcome: string,
  send: (api: Api, params: { id: string }) => Promise<Approval>,
): Promise<Answer> {
  const location = await locate(reference);
  const approval = await visit(location, browser, (api) => send(api, { id: location.id }));
  return { json: approval, text: `${outcome}\n\n${summarise(approval)}` };
}

export function withdraw(reference: string, { browser }: { browser: boolean }): Promise<Answer> {
  return change(reference, browser, "The request is withdrawn.", (api, params) =>
    api.call("POST /approvals/:id/withdrawal", { params }),
  );
}

export async function run(reference: string, { browser }: { browser: boolean }): Promise<Answer> {
  const location = await locate(reference);
  const params = { id: location.id };
  const json = await visit(location, browser, (api) => api.call("POST /approvals/:id/run", { params }));
  return { json, text: `The request has run. Its result:\n${quoted(JSON.stringify(json, null, 2))}` };
}

export function dismiss(reference: string, { browser }: { browser: boolean }): Promise<Answer> {
  return change(reference, browser, "The request is off your inbox.", (api, params) =>
    api.call("POST /approvals/:id/dismissal", { params }),
  );
}

export function askAgain(
  reference: string,
  { browser, reason }: { browser: boolean; reason?: string },
): Promise<Answer> {
  return change(reference, browser, "You have asked again. Give a reviewer the new link.", (api, params) =>
    api.call("POST /approvals/:id/resubmission", { params, body: { reason } }),
  );
}
