import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { VERIFIER_PAGE } from "#api";
import { writeNamedFile } from "../member/files.ts";
import type { Answer } from "../member/terminal/print.ts";

export async function writePage({ output = VERIFIER_PAGE }: { output?: string }): Promise<Answer> {
  // The product runs from the bundle in dist/, where the page is too.
  await writeNamedFile(output, await readFile(new URL(VERIFIER_PAGE, import.meta.url)));
  const file = resolve(output);
  return { json: { file }, text: `Wrote ${file}. Open it in a browser: it needs no network.` };
}
