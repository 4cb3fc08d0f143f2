import { createWriteStream } from "node:fs";
import { rename, rm, stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { locate, visit } from "./approvals/locate.ts";
import { refuse } from "./files.ts";
import { signedIn } from "./sign-in/session.ts";
import type { Answer } from "./terminal/print.ts";

interface Options {
  output: string;
  since?: string[];
}

/** A bundle can be larger than memory. A download that breaks off leaves an earlier file of that name as it was. */
async function save(response: Response, file: string): Promise<Answer> {
  const partial = `${file}.${process.pid}.part`;
  try {
    await pipeline(response.body ?? [], createWriteStream(partial));
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    if ((error as NodeJS.ErrnoException).syscall) refuse("write", file)(error as Error);
    throw error;
  }
  const { size } = await stat(file);
  return { json: { file, size }, text: `Wrote ${size} bytes to ${file}. Check it with countersign verify.` };
}

export async function ofFiling(id: string, { output, small, since }: Options & { small?: boolean }): Promise<Answer> {
  const query = { proof: small ? ("inclusion" as const) : undefined, since };
  return save(await (await signedIn()).send("GET /filings/:id/bundle", { params: { id }, query }), output);
}

export async function ofRequest(
  reference: string,
  { output, since, browser }: Options & { browser: boolean },
): Promise<Answer> {
  const location = await locate(reference);
  const given = { params: { id: location.id }, query: { since } };
  return visit(location, browser, async (api) => save(await api.send("GET /approvals/:id/bundle", given), output));
}
