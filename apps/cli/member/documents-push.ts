import { join } from "node:path";
import { noticeLines, type Stored, type UploadOptions, upload } from "./documents.ts";
import { planPush } from "./documents-folder.ts";
import { EXIT, Failure } from "./failure.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import { type Answer, tell } from "./terminal/print.ts";

export async function push(folder: string, options: UploadOptions): Promise<Answer> {
  const api = await signedIn();
  const documents = await api.list("GET /documents");
  const { uploads, skipped } = await planPush(folder, documents);
  for (const { file, reason } of skipped) tell(inertLine(`Skipped ${file}, ${reason}`));
  if (uploads.length === 0) {
    const slugs = documents.map(({ slug }) => slug).join(", ");
    throw new Failure("invalid_input", `Nothing was uploaded. Name one file or sub-folder for each of: ${slugs}.`);
  }

  const uploaded: (Stored & { slug: string; file: string })[] = [];
  const failed: { slug: string; file: string; code: string; detail: string }[] = [];
  for (const [index, { slug, file }] of uploads.entries()) {
    tell(inertLine(`[${index + 1}/${uploads.length}] ${slug}: ${file}`));
    try {
      const stored = await upload(api, slug, join(folder, file), options);
      uploaded.push({ ...stored, slug, file });
      tell(`  ${stored.created ? "Stored" : "Already"} version ${stored.version}.`);
      for (const line of noticeLines(stored)) tell(`  ${line}`);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      failed.push({ slug, file, code: error.code, detail: error.message });
      tell(`  Failed: ${inertLine(error.message)}`);
    }
  }
  const stored = uploaded.filter(({ created }) => created).length;
  return {
    json: { uploaded, failed, skipped },
    text: `${stored} stored, ${uploaded.length - stored} unchanged, ${failed.length} failed, ${skipped.length} skipped.`,
    exitCode: failed.length > 0 ? EXIT.failed : 0,
  };
}
