import { digestOf, sha256 } from "./digest.ts";

/** The parts of `GET /approvals/{id}` that a client checks against each other. */
interface ShownRequest {
  id: string;
  digest: string;
  requester: { id: string };
  definition: object;
  request: { tenant: string; requester: string; definition: string; subject: object };
}

interface Reading {
  /** The request that the person asked to see, and the tenant that they are signed in to. */
  id: string;
  tenantId: string;
  approval: ShownRequest;
  draft: { content: string } | undefined;
}

const pinnedDraft = ({ request }: ShownRequest): { id: string; digest: string } | undefined =>
  (request.subject as { draft?: { id: string; digest: string } }).draft;

/** The draft that must be fetched and shown with a request, if it names one. */
export const draftIdOf = (approval: ShownRequest): string | undefined => pinnedDraft(approval)?.id;

/**
 * A decision quotes the digest, so all that a reviewer reads must hash to it. Gives a sentence for each part that does
 * not. If there is any, a client must offer no decision and no resolution.
 */
export async function mismatchesOf({ id, tenantId, approval, draft }: Reading): Promise<string[]> {
  const { request } = approval;
  const checks: [holds: boolean, otherwise: string][] = [
    [approval.id === id.toLowerCase(), "This is not the request that you asked for."],
    [(await digestOf(request)) === approval.digest, "The request does not match its digest."],
    [
      (await digestOf(approval.definition)) === request.definition,
      "The command is not the one that the request names.",
    ],
    [request.requester === approval.requester.id, "The requester is not the one that the request names."],
    [request.tenant === tenantId, "The request names another organisation."],
    [
      (draft && (await sha256(draft.content))) === pinnedDraft(approval)?.digest,
      "The draft is not the one that the request names.",
    ],
  ];
  return checks.filter(([holds]) => !holds).map(([, otherwise]) => otherwise);
}
