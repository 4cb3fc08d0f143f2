import type { BatchDecision } from "#api";
import { MAX_BATCH_DECISIONS } from "#core";
import type { Api } from "../api.ts";
import { EXIT, Failure } from "../failure.ts";
import { signedIn, withOwnSignIn } from "../sign-in/session.ts";
import { table } from "../terminal/layout.ts";
import { type Answer, print, tell } from "../terminal/print.ts";
import { compare } from "./compare.ts";
import { checkComment, type DecisionOptions, decide } from "./decide.ts";
import { describe } from "./describe.ts";
import { type Location, locate, visit } from "./locate.ts";
import { checkIntegrity, fetchReview, type Review } from "./review.ts";

async function checkedReviews(api: Api, ids: string[]): Promise<Review[]> {
  const me = await api.call("GET /me");
  const reviews: Review[] = [];
  for (const id of new Set(ids)) reviews.push(await fetchReview(api, id, me));
  for (const review of reviews) checkIntegrity(review);
  return reviews;
}

export async function queue({ command }: { command?: string }): Promise<Answer> {
  const api = await signedIn();
  const waiting = (await api.list("GET /inbox"))
    .filter((item) => item.task === "decide" && (command === undefined || item.command === command))
    .reverse();
  const items = await checkedReviews(
    api,
    waiting.slice(0, MAX_BATCH_DECISIONS).map(({ id }) => id),
  );
  if (items.length === 0) return { json: { items }, text: "Nothing is waiting for your decision." };
  const behind = waiting.length > items.length ? `These are the oldest ${items.length} of ${waiting.length}.\n` : "";
  const next =
    "To read one whole: countersign approvals show ID\nTo decide several on one sign-in: countersign approvals approve ID ID…";
  return { json: { items }, text: `${compare(items)}\n\n${behind}${next}` };
}

/** Where several requests live, which must be one place. */
async function locateAll(references: string[]): Promise<{ place: Location; ids: string[] }> {
  const found: Location[] = [];
  for (const reference of references) found.push(await locate(reference));
  const place = found.find(({ api }) => !api) ?? (found[0] as Location);
  if (found.some(({ origin, tenant }) => origin !== place.origin || tenant !== place.tenant))
    throw new Failure("invalid_input", "One sign-in serves one organisation, and these requests are of several.");
  return { place, ids: found.map(({ id }) => id) };
}

/** Shows each request whole and then what differs, and decides them all on one fresh sign-in. */
export async function decideAll(
  decision: BatchDecision["decision"],
  references: string[],
  options: DecisionOptions,
): Promise<Answer> {
  if (references.length === 1) return decide(decision, references[0] as string, options);
  const { comment, browser, json, digest } = options;
  checkComment(comment);
  if (digest !== undefined)
    throw new Failure("invalid_input", "--digest is of one request. Leave it out to decide several.");
  if (references.length > MAX_BATCH_DECISIONS)
    throw new Failure("invalid_input", `At most ${MAX_BATCH_DECISIONS} requests can be decided at once.`);
  const { place, ids } = await locateAll(references);
  const [reviews, me] = await visit(place, browser, (api) =>
    Promise.all([checkedReviews(api, ids), api.call("GET /me")]),
  );
  (json ? tell : print)(`${[...reviews.map(describe), compare(reviews)].join("\n\n========\n\n")}\n`);

  const { origin, tenant } = place;
  const purpose = `To ${decision} these ${reviews.length} requests, sign in to ${origin} in your browser. Ctrl-C decides nothing.`;
  const loginHint = reviews.some(({ ineligible }) => !ineligible) ? me.email : undefined;
  const decisions = reviews.map(
    (review): BatchDecision => ({ id: review.id, digest: review.digest, decision, comment }),
  );
  const { items } = await withOwnSignIn(
    origin,
    { scope: "api approvals:decide", purpose, tenant, loginHint, browser },
    (api) => api.call("POST /approvals/decisions", { body: { decisions } }),
  );
  const rows = items.map(({ id, ok, state, detail }) => [
    id ?? "",
    ok ? `Recorded. It is ${state}.` : `Not recorded. ${detail}`,
  ]);
  const exitCode = items.every(({ ok }) => ok) ? 0 : EXIT.failed;
  return { json: { items }, text: table(["ID", "OUTCOME"], rows, ""), exitCode };
}
