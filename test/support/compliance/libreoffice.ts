import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { findProgram } from "../../../apps/cli/local/programs.ts";
import { run } from "../product/processes.ts";

export function findLibreOffice(): Promise<string> {
  return findProgram({
    id: "libreoffice",
    title: "LibreOffice",
    executables: ["soffice"],
    folders: () => ["/Applications/LibreOffice.app/Contents/MacOS"],
    packages: { apt: "libreoffice-writer libreoffice-calc fonts-dejavu-core", brew: ["--cask", "libreoffice"] },
  });
}

/**
 * Has LibreOffice open files and save each in a format, such as `docx` or `txt:Text (encoded):UTF8`. Gives the saved
 * files by name. Starting it takes seconds, so give it many files at once.
 */
export async function saveAs(format: string, files: Record<string, string | Uint8Array>) {
  const [soffice, home] = await Promise.all([findLibreOffice(), mkdtemp(join(tmpdir(), "countersign-office-"))]);
  try {
    const saved = join(home, "saved");
    await mkdir(saved);
    for (const [name, content] of Object.entries(files)) await writeFile(join(home, name), content);
    const profile = `-env:UserInstallation=${pathToFileURL(join(home, "profile"))}`;
    const args = [profile, "--headless", "--convert-to", format, "--outdir", saved, ...Object.keys(files)];
    await run(soffice, args, { cwd: home, env: { PATH: process.env.PATH, HOME: home, LANG: "en_US.UTF-8" } });
    const names = await readdir(saved);
    return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await readFile(join(saved, name))])));
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}
