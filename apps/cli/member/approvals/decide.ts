import { MAX_COMMENT_CHARS } from "#core";
import type { Api } from "../api.ts";
import { Failure } from "../failure.ts";
import { withOwnSignIn } from "../sign-in/session.ts";
import { inertLine } from "../terminal/inert.ts";
import { type Answer, print, tell } from "../terminal/print.ts";
import { describe, summarise } from "./describe.ts";
import { type Location, locate, visit } from "./locate.ts";
import { checkIntegrity, fetchReview, type Review } from "./review.ts";

export interface DecisionOptions {
  comment?: string;
  /** The digest of a request that the person has already read. */
  digest?: string;
  browser: boolean;
  json?: boolean;
}

/** Checked here, because the server would refuse it only after the person had signed in. */
export function checkComment(comment: string | undefined): void {
  if (comment && comment.length > MAX_COMMENT_CHARS) {
    throw new Failure("invalid_input", `A comment or reason may have at most ${MAX_COMMENT_CHARS} characters.`);
  }
}

async function decidable(api: Api, id: string, expectedDigest: string | undefined): Promise<Review> {
  const review = await fetchReview(api, id);
  checkIntegrity(review);
  const { digest, state, reason } = review;
  if (expectedDigest !== undefined && expectedDigest.toLowerCase() !== digest) {
    throw new Failure(
      "digest_mismatch",
      `That is not this request's digest. Read it again: countersign approvals show ${id}`,
    );
  }
  if (state !== "pending") {
    throw new Failure("approval_not_open", `This request is already ${state}.${reason ? `\n${reason}` : ""}`, {
      state,
    });
  }
  return review;
}

/** Shows what will be decided, before any token that can decide exists. */
async function present(location: Location, options: DecisionOptions): Promise<{ digest: string; loginHint?: string }> {
  const [review, me] = await visit(location, options.browser, (api) =>
    Promise.all([decidable(api, location.id, options.digest), api.call("GET /me")]),
  );
  (options.json ? tell : print)(`${options.digest === undefined ? describe(review) : summarise(review)}\n`);
  if (!review.ineligible) return { digest: review.digest, loginHint: me.email };
  // Whoever signs in next is the one who decides, and that may be another person.
  tell(inertLine(`${me.email} cannot decide this: ${review.ineligible} Sign in as someone who can.`));
  return { digest: review.digest };
}

export async function decide(
  decision: "approve" | "reject",
  reference: string,
  options: DecisionOptions,
): Promise<Answer> {
  const { comment, browser } = options;
  checkComment(comment);
  const location = await locate(reference);
  const { id, origin, tenant } = location;
  // With a digest there is nothing to read first, so a person with no login signs in only once.
  const known = location.api ? undefined : options.digest?.toLowerCase();
  const { digest, loginHint } = known === undefined ? await present(location, options) : { digest: known };
  const purpose = `To ${decision} request ${id}, sign in to ${origin} in your browser. Ctrl-C decides nothing.`;
  const signIn = { scope: "api approvals:decide", purpose, tenant, loginHint, browser } as const;
  const approval = await withOwnSignIn(origin, signIn, async (api) => {
    if (known !== undefined) await decidable(api, id, known);
    return api.call("POST /approvals/:id/decisions", { params: { id }, body: { decision, digest, comment } });
  });
  const next = approval.state === "approved" ? " It runs when the requester makes the same call again." : "";
  return { json: approval, text: `Your decision is recorded. Request ${id} is ${inertLine(approval.state)}.${next}` };
}
