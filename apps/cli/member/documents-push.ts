import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { PackDocument } from "#api";
import type { Api } from "./api.ts";
import { changeDocuments, dateText, noticeLines, type Stored, type UploadOptions, upload } from "./documents.ts";
import { type Plan, planPush } from "./documents-folder.ts";
import { EXIT, Failure, hasCode } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import { type Answer, tell, warn } from "./terminal/print.ts";

interface PushOptions extends UploadOptions {
  create?: boolean;
  dropMissing?: boolean;
  reviewDays?: string;
}

interface Sent {
  uploaded: (Stored & { slug: string; file: string })[];
  failed: { slug: string; file: string; code: string; detail: string }[];
}

const RATE_LIMIT_ATTEMPTS = 5;

/** A large folder can outrun a member's requests per minute. */
async function patiently<T>(call: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (!hasCode(error, "rate_limited") || attempt === RATE_LIMIT_ATTEMPTS) throw error;
      const seconds = Math.min(Number((error as Failure).details.retryAfter) || 1, 60);
      tell(`  Waiting ${seconds} s for the rate limit.`);
      await delay(seconds * 1000);
    }
  }
}

async function send(api: Api, folder: string, uploads: Plan["uploads"], options: PushOptions): Promise<Sent> {
  const sent: Sent = { uploaded: [], failed: [] };
  for (const [index, { slug, file, date }] of uploads.entries()) {
    tell(inertLine(`[${index + 1}/${uploads.length}] ${slug}: ${file}`));
    try {
      const asOf = date?.asOf ?? options.asOf;
      let stored = await patiently(() => upload(api, slug, join(folder, file), { ...options, asOf }));
      // An upload of the same bytes changes nothing, so a date that is known only now is recorded as a correction.
      if (options.create && asOf && stored.asOfAssumed) {
        const note = date ? `Taken from the file's ${date.from}.` : "Given for the whole folder.";
        const body = { kind: "correction" as const, version: stored.version, asOf, note };
        const dated = await patiently(() => api.call("POST /documents/:slug/reviews", { params: { slug }, body }));
        stored = { ...stored, ...dated, created: false };
      }
      sent.uploaded.push({ ...stored, slug, file });
      const source = date?.asOf === stored.asOf && stored.created ? `, from its ${date.from}` : "";
      tell(`  ${stored.created ? "Stored" : "Already"} version ${stored.version}, as of ${dateText(stored)}${source}.`);
      for (const line of noticeLines(stored)) tell(`  ${line}`);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      sent.failed.push({ slug, file, code: error.code, detail: error.message });
      tell(`  Failed: ${inertLine(error.message)}`);
    }
  }
  return sent;
}

/** Plans a folder's uploads, and gives the pack the documents that they need. */
async function create(
  api: Api,
  folder: string,
  missing: string[],
  options: PushOptions,
): Promise<Plan & { added: PackDocument[] }> {
  const { planCreate } = await import("./documents-create.ts");
  const reviewDays = options.reviewDays === undefined ? undefined : Number(options.reviewDays);
  if (reviewDays !== undefined && !(Number.isInteger(reviewDays) && reviewDays > 0))
    throw new Failure("invalid_input", "--review-days takes a whole number of days, such as 366.");
  // Under dual control a drop waits for an approval, and must not hold the new documents back.
  const dropsNow = options.dropMissing && !(await api.call("GET /me")).tenant.dualControl;
  const stays = (slug: string): boolean => !dropsNow || !missing.includes(slug);
  const reserved = (await api.list("GET /library")).map(({ slug }) => slug);
  const plan = await planCreate(folder, await api.call("GET /structure"), { ...options, reviewDays, reserved, stays });
  const isKept = ({ slug }: PackDocument): boolean => stays(slug) || plan.uploads.some((one) => one.slug === slug);
  if (plan.added.length > 0) await changeDocuments(api, (documents) => [...documents.filter(isKept), ...plan.added]);
  return plan;
}

/** Gives false, and says why, if the documents had to stay. */
function drop(api: Api, slugs: string[]): Promise<boolean> {
  return patiently(() =>
    changeDocuments(api, (documents) => documents.filter(({ slug }) => !slugs.includes(slug))),
  ).then(
    () => true,
    (error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      warn(inertLine(`Could not drop ${slugs.join(", ")}. ${error.message}`));
      return false;
    },
  );
}

export async function push(folder: string, options: PushOptions): Promise<Answer> {
  if (!options.create && (options.dropMissing || options.reviewDays))
    throw new Failure("invalid_input", "--drop-missing and --review-days need --create.");
  const api = await signedIn();
  const documents = await api.list("GET /documents");
  const neverUploaded = documents.flatMap(({ slug, current }) => (current ? [] : slug));
  const { uploads, skipped, added } = options.create
    ? await create(api, folder, neverUploaded, options)
    : { ...(await planPush(folder, documents)), added: [] };
  for (const { file, reason } of skipped) tell(inertLine(`Skipped ${file}, ${reason}`));
  if (uploads.length === 0) {
    const slugs = documents.map(({ slug }) => slug).join(", ");
    const advice = `Name one file or sub-folder for each of: ${slugs}. Or add the folder's own documents with --create.`;
    throw new Failure("invalid_input", `Nothing was uploaded. ${options.create ? "No file could be taken." : advice}`);
  }

  const { uploaded, failed } = await send(api, folder, uploads, options);
  const stored = uploaded.filter(({ created }) => created).length;
  const counts = `${stored} stored, ${uploaded.length - stored} unchanged, ${failed.length} failed, ${skipped.length} skipped.`;
  const exitCode = failed.length > 0 ? EXIT.failed : 0;
  if (!options.create) return { json: { uploaded, failed, skipped }, text: counts, exitCode };

  // A document that was added for a file which failed, or holds nothing, would only block the pack.
  const isFilled = (slug: string): boolean => uploaded.some((one) => one.slug === slug && !one.empty);
  const created = added.map(({ slug }) => slug).filter(isFilled);
  const needless = added.map(({ slug }) => slug).filter((slug) => !isFilled(slug));
  const lacking = neverUploaded.filter((slug) => !isFilled(slug));
  const unwanted = [
    ...needless,
    ...(options.dropMissing ? lacking.filter((slug) => !uploads.some((one) => one.slug === slug)) : []),
  ];
  const isDropped = unwanted.length === 0 || (await drop(api, unwanted));
  const dropped = isDropped ? unwanted : [];
  const missing = [...needless, ...lacking].filter((slug) => !dropped.includes(slug));
  const assumed = uploaded.filter(({ asOfAssumed, empty }) => asOfAssumed && !empty).length;
  const lines = [
    `${counts} ${created.length} added to the pack.`,
    dropped.length > 0 && `Left out of the pack, having no content: ${dropped.join(", ")}.`,
    assumed > 0 &&
      `${assumed} have no date of their own, so it is assumed. Run this again with --as-of DATE, or: countersign documents date SLUG DATE`,
    missing.length > 0 &&
      `The pack cannot be filed without ${missing.join(", ")}. Upload them${options.dropMissing ? ", or drop them under Settings" : ", or run this again with --drop-missing"}.`,
  ];
  return {
    json: { uploaded, failed, skipped, created, dropped, missing },
    text: lines.filter(Boolean).join("\n"),
    exitCode: isDropped ? exitCode : EXIT.failed,
  };
}
