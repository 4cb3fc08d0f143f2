import { z } from "zod";
import type { EventData, LedgerEntry, LedgerEventType } from "#api";
import { digestOf } from "#core";
import { BUNDLE_PATHS, documentStem, PinnedDocument, type Receipt } from "#proof";
import { type Case, checkDefinition } from "./case.ts";
import { checkCourse } from "./course.ts";
import {
  checkDecisions,
  checkOpening,
  checkQuorum,
  type Decision,
  entriesOfRequest,
  NOT_ELIGIBLE,
} from "./decisions.ts";
import { parseRecord } from "./flaws.ts";

const FilingRequest = z.object({
  tenant: z.string(),
  requester: z.string(),
  command: z.string(),
  definition: z.string(),
  input: z.object({ draft_id: z.string() }),
  subject: z.object({
    period: z.string(),
    draft: z.object({ id: z.string(), digest: z.string(), author: z.string() }),
    documents: z.array(PinnedDocument),
    currentFiling: z.string().nullable(),
    kind: z.string().optional(),
    title: z.string().optional(),
    citations: z.string().optional(),
  }),
});
export type FilingRequest = z.infer<typeof FilingRequest>;

export async function checkContent({ bundle, receipt, flaws }: Case<Receipt>): Promise<void> {
  const check = (path: string, sha256: string, what: string): Promise<void> =>
    flaws.from(async () => flaws.unless((await bundle.sha256(path)) === sha256, path, `It is not ${what}.`));
  await check(BUNDLE_PATHS.pack, receipt.digest, "the pack that the receipt names");
  for (const [index, { slug, version, sha256 }] of receipt.documents.entries()) {
    const stem = documentStem(index, slug);
    const paths = [...bundle.files.keys()].filter((path) => path.startsWith(`${stem}.`));
    flaws.unless(paths.length > 0, stem, `The original of ${slug} is missing.`);
    for (const path of paths) await check(path, sha256, `version ${version} of ${slug}, which the receipt names`);
  }
}

/** Checks that what the reviewers were asked is what the receipt says was filed. */
export async function checkRequest(matter: Case<Receipt>): Promise<FilingRequest> {
  const { bundle, receipt, flaws } = matter;
  const path = BUNDLE_PATHS.request;
  const { value: request, digest } = parseRecord(path, "a request to file", FilingRequest, await bundle.text(path));
  const { period, draft, documents, currentFiling } = request.subject;
  flaws.unless(digest === receipt.request.digest, path, "It is not the request that the receipt names.");
  flaws.unless(request.command === "file_compliance_pack", path, "It asks for another command.");
  const { kind, title } = request.subject;
  flaws.unless(
    kind === receipt.kind && title === receipt.title,
    path,
    "It is for another kind of record, or another title.",
  );
  flaws.unless(request.tenant === receipt.tenant, path, "It is another tenant's.");
  flaws.unless(
    period === receipt.period && currentFiling === receipt.amends,
    path,
    "It is for another period or revision.",
  );
  flaws.unless(
    draft.digest === receipt.digest && draft.id === request.input.draft_id,
    path,
    "It asks to file another pack.",
  );
  flaws.unless(digestOf(documents) === digestOf(receipt.documents), path, "It names other documents than the receipt.");
  await checkDefinition(matter, request.definition);
  return request;
}

/** Checks that the ledger records what the receipt says, from the uploads to the filing. */
export function checkRecorded(
  { receipt, flaws, ledgerPath }: Case<Receipt>,
  request: FilingRequest,
  entries: LedgerEntry[],
): void {
  const recorded = <T extends LedgerEventType>(
    what: string,
    type: T,
    subject: string,
    data: Partial<EventData[T]>,
    also = (_: LedgerEntry) => true,
  ): void => {
    const found = entries.some(
      (entry) =>
        entry.type === type &&
        entry.subject === subject &&
        entry.seq <= receipt.entry.seq &&
        Object.entries(data).every(([name, value]) => entry.data[name] === value) &&
        also(entry),
    );
    flaws.unless(found, ledgerPath, `It does not record ${what}.`);
  };
  const { period, revision, digest, filedAt } = receipt;
  const { draft } = request.subject;
  for (const { slug, version, sha256 } of receipt.documents) {
    recorded(`version ${version} of ${slug}`, "document.uploaded", `compliance://documents/${slug}`, {
      version,
      sha256,
    });
  }
  const byAuthor = ({ actor }: LedgerEntry): boolean => actor.member === draft.author;
  recorded("the draft and its author", "draft.assembled", `compliance://drafts/${draft.id}`, { digest }, byAuthor);
  const spent = { digest: receipt.request.digest };
  recorded("the spending of the approval", "approval.done", `approvals://requests/${receipt.request.id}`, spent);
  recorded(
    "the filing as the receipt has it",
    "filing.filed",
    `compliance://filings/${receipt.filing}`,
    { period, revision, digest, approval: receipt.request.id },
    ({ seq, hash, at }) => seq === receipt.entry.seq && hash === receipt.entry.hash && at === filedAt,
  );
}

/** A filing's approvers are neither its requester nor its author, whatever the rule says. */
export async function checkApproval(
  matter: Case<Receipt>,
  request: FilingRequest,
  entries: LedgerEntry[],
): Promise<Decision[]> {
  const { receipt, flaws } = matter;
  const opening = await flaws.from(async () => checkOpening(matter, request.requester, entries));
  if (opening) {
    const inTime = Date.parse(receipt.filedAt) < opening.expiresAt;
    flaws.unless(inTime, BUNDLE_PATHS.receipt, "The request had expired when the pack was filed.");
    await flaws.from(async () => checkCourse(matter, entriesOfRequest(matter, entries), opening.expiresAt));
  }
  checkQuorum(matter);
  return checkDecisions(matter, entries, (memberId) => [
    memberId === request.requester && "The requester may not approve a filing.",
    memberId === request.subject.draft.author && "The draft's author may not approve a filing.",
    opening !== undefined && !opening.eligible?.includes(memberId) && NOT_ELIGIBLE,
  ]);
}
