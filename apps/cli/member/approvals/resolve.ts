import { MAX_COMMENT_CHARS } from "#core";
import { Failure } from "../failure.ts";
import { withOwnSignIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { type Answer, print, tell } from "../terminal/print.ts";
import { describe } from "./describe.ts";
import { locate, visit } from "./locate.ts";
import { checkIntegrity, fetchReview } from "./review.ts";

interface ResolutionOptions {
  outcome: "done" | "failed";
  comment: string;
  browser: boolean;
  json?: boolean;
}

export async function resolve(
  reference: string,
  { outcome, comment, browser, json }: ResolutionOptions,
): Promise<Answer> {
  // Checked here, because the server would refuse it only after the person had signed in.
  if (!comment.trim() || comment.length > MAX_COMMENT_CHARS) {
    throw new Failure("invalid_input", `--comment says how you found out, in 1 to ${MAX_COMMENT_CHARS} characters.`);
  }
  const location = await locate(reference);
  const { id, origin, tenant } = location;
  const [review, me] = await visit(location, browser, (api) =>
    Promise.all([fetchReview(api, id), api.call("GET /me")]),
  );
  checkIntegrity(review);
  const { state, resolving } = review;
  if (!resolving) {
    throw new Failure("approval_not_open", `This request is ${state}, so there is no outcome to resolve.`, { state });
  }
  if (resolving.requirePasskey)
    throw new Failure("passkey_required", `The rule asks for your passkey. Resolve in a browser: ${review.reviewUrl}`);
  (json ? tell : print)(`${describe(review)}\n`);
  const purpose = `To record request ${id} as ${outcome}, sign in to ${origin} in your browser. Ctrl-C records nothing.`;
  const approval = await withOwnSignIn(
    origin,
    { scope: "api approvals:decide", purpose, tenant, loginHint: me.email, browser },
    (api) => api.call("POST /approvals/:id/resolution", { params: { id }, body: { outcome, comment } }),
  );
  const waiting = approval.resolving ? ` It stays so until ${approval.resolving.quorum} reviewers find the same.` : "";
  return { json: approval, text: `Your finding is recorded. Request ${id} is ${inertLine(approval.state)}.${waiting}` };
}
