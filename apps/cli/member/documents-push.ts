import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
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

async function send(
  api: Api,
  folder: string,
  { slug, file, date, adding }: Plan["uploads"][number],
  options: PushOptions,
): Promise<Stored> {
  const asOf = date?.asOf ?? options.asOf;
  let stored = await patiently(() => upload(api, slug, join(folder, file), { ...options, asOf, adding }));
  // An upload of the same bytes changes nothing, so a date that is known only now is recorded as a correction.
  if (options.create && asOf && stored.asOfAssumed) {
    const note = date ? `Taken from the file's ${date.from}.` : "Given for the whole folder.";
    const body = { kind: "correction" as const, version: stored.version, asOf, note };
    const dated = await patiently(() => api.call("POST /documents/:slug/reviews", { params: { slug }, body }));
    stored = { ...stored, ...dated, created: false };
  }
  const source = date?.asOf === stored.asOf ? `, from its ${date.from}` : "";
  tell(`  ${stored.created ? "Stored" : "Already"} version ${stored.version}, as of ${dateText(stored)}${source}.`);
  for (const line of noticeLines(stored)) tell(`  ${line}`);
  return stored;
}

async function planWithNew(api: Api, folder: string, missing: string[], options: PushOptions): Promise<Plan> {
  const { planCreate } = await import("./documents-create.ts");
  const reviewDays = options.reviewDays === undefined ? undefined : Number(options.reviewDays);
  if (reviewDays !== undefined && !(Number.isInteger(reviewDays) && reviewDays > 0))
    throw new Failure("invalid_input", "--review-days takes a whole number of days, such as 366.");
  const stays = (slug: string): boolean => !options.dropMissing || !missing.includes(slug);
  const reserved = (await api.list("GET /library")).map(({ slug }) => slug);
  return planCreate(folder, await api.call("GET /structure"), { ...options, reviewDays, reserved, stays });
}

/** Gives the documents that it dropped: none if it was refused, and then it says why. */
async function drop(api: Api, slugs: string[]): Promise<string[]> {
  if (slugs.length === 0) return [];
  try {
    await patiently(() => changeDocuments(api, (documents) => documents.filter(({ slug }) => !slugs.includes(slug))));
    return slugs;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    warn(inertLine(`No document was dropped. ${error.message}`));
    return [];
  }
}

export async function push(folder: string, options: PushOptions): Promise<Answer> {
  if (!options.create && (options.dropMissing || options.reviewDays))
    throw new Failure("invalid_input", "--drop-missing and --review-days need --create.");
  const api = await signedIn();
  const documents = await api.list("GET /documents");
  const neverUploaded = documents.flatMap(({ slug, current }) => (current ? [] : slug));
  const { uploads, skipped } = options.create
    ? await planWithNew(api, folder, neverUploaded, options)
    : await planPush(folder, documents);
  for (const { file, reason } of skipped) tell(inertLine(`Skipped ${file}, ${reason}`));
  if (uploads.length === 0) {
    const slugs = documents.map(({ slug }) => slug).join(", ");
    const advice = `Name one file or sub-folder for each of: ${slugs}. Or add the folder's own documents with --create.`;
    throw new Failure("invalid_input", `Nothing was uploaded. ${options.create ? "No file could be taken." : advice}`);
  }

  const unwanted = neverUploaded.filter((slug) => options.dropMissing && !uploads.some((one) => one.slug === slug));
  const { uploaded, failed }: Sent = { uploaded: [], failed: [] };
  let dropped: string[] | undefined;
  for (const [index, one] of uploads.entries()) {
    const { slug, file } = one;
    tell(inertLine(`[${index + 1}/${uploads.length}] ${slug}: ${file}`));
    try {
      uploaded.push({ ...(await send(api, folder, one, options)), slug, file });
      // Not sooner, as a pack needs one document. Not later, as the other files may need the room.
      dropped ??= await drop(api, unwanted);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      failed.push({ slug, file, code: error.code, detail: error.message });
      tell(`  Failed: ${inertLine(error.message)}`);
    }
  }
  dropped ??= [];
  const stored = uploaded.filter(({ created }) => created).length;
  const counts = `${stored} stored, ${uploaded.length - stored} unchanged, ${failed.length} failed, ${skipped.length} skipped.`;
  const exitCode = failed.length > 0 || dropped.length < unwanted.length ? EXIT.failed : 0;
  if (!options.create) return { json: { uploaded, failed, skipped }, text: counts, exitCode };

  const slugs = uploaded.map(({ slug }) => slug);
  const added = slugs.filter((slug) => !documents.some((document) => document.slug === slug));
  const missing = neverUploaded.filter((slug) => ![...slugs, ...dropped].includes(slug));
  const assumed = uploaded.filter(({ asOfAssumed }) => asOfAssumed).length;
  const lines = [
    `${counts} ${added.length} added to the pack.`,
    dropped.length > 0 && `Dropped from the pack: ${dropped.join(", ")}.`,
    assumed > 0 &&
      `The date of ${assumed} is assumed. To give one, run this again with --as-of DATE, or: countersign documents date SLUG DATE`,
    missing.length > 0 &&
      `The pack cannot be filed without ${missing.join(", ")}. Upload them, or have an admin drop them: with --drop-missing, or under Settings.`,
  ];
  return {
    json: { uploaded, failed, skipped, added, dropped, missing },
    text: lines.filter(Boolean).join("\n"),
    exitCode,
  };
}
