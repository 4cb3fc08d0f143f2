import { z } from "zod";
import type { LedgerEntry } from "#api";
import { sha256 } from "#core";
import { BUNDLE_PATHS, type RequestReceipt } from "#proof";
import { type Case, checkDefinition } from "./case.ts";
import { type Course, checkCourse } from "./course.ts";
import {
  checkDecisions,
  checkOpening,
  checkQuorum,
  type Decision,
  entriesOfRequest,
  NOT_ELIGIBLE,
} from "./decisions.ts";
import { AsWritten, parseRecord } from "./flaws.ts";
import { checkResolutions, mayConfirmOwn, type Resolution } from "./resolutions.ts";

const Request = z.object({
  tenant: z.string(),
  requester: z.string(),
  command: z.string(),
  definition: z.string(),
  input: AsWritten,
  subject: AsWritten,
  motion: AsWritten.optional(),
});
export type Request = z.infer<typeof Request>;

export interface ProvenRequest extends Course {
  kind: "request";
  receipt: RequestReceipt;
  request: Request;
  decisions: Decision[];
  resolutions: Resolution[];
}

/** Checks that what the reviewers were asked is what the receipt says ran. */
export async function checkAsked(matter: Case<RequestReceipt>): Promise<Request> {
  const { bundle, receipt, flaws } = matter;
  const path = BUNDLE_PATHS.request;
  const { value: request, digest } = parseRecord(path, "a request", Request, await bundle.text(path));
  flaws.unless(digest === receipt.request.digest, path, "It is not the request that the receipt names.");
  flaws.unless(request.command === receipt.command, path, "It asks for another command.");
  flaws.unless(request.tenant === receipt.tenant, path, "It is another tenant's.");
  flaws.unless(request.requester === receipt.requester.id, path, "Someone else asked for it.");
  await checkDefinition(matter, request.definition);
  return request;
}

/** Checks who approved a request, and what came of it. */
export async function checkOutcome(
  matter: Case<RequestReceipt>,
  request: Request,
  entries: LedgerEntry[],
): Promise<ProvenRequest> {
  const { receipt, flaws } = matter;
  const decisions = await checkDecisions(matter, entries, (memberId) => [
    memberId === request.requester && !mayConfirmOwn(receipt) && "The rule does not let the requester approve.",
    !receipt.eligible.includes(memberId) && NOT_ELIGIBLE,
  ]);
  const resolutions = await checkResolutions(matter, entries);
  const { eligible, eligibleSha256, expiresAt } = checkOpening(matter, request.requester, entries);
  const sameEligible = (eligible ? sha256(eligible.join(",")) : eligibleSha256) === sha256(receipt.eligible.join(","));
  flaws.unless(sameEligible, BUNDLE_PATHS.receipt, "Who may approve is not what the request opened with.");
  const course = checkCourse(matter, entriesOfRequest(matter, entries), expiresAt);
  if (course.wasApproved) checkQuorum(matter);
  return { kind: "request", receipt, request, decisions, resolutions, ...course };
}
