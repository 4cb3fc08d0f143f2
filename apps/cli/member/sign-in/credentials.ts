import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { z } from "zod";

const Login = z.object({
  email: z.string(),
  accessToken: z.string(),
  refreshToken: z.string(),
  expiresAt: z.iso.datetime(),
});
export type Login = z.infer<typeof Login>;

/** The address outlives the login, as the default of the next one. */
const Credentials = z.object({ origin: z.url(), tenant: z.string(), login: Login.optional() });
export type Credentials = z.infer<typeof Credentials>;

function credentialsFile(): string {
  // The XDG Base Directory Specification: a relative path is to be ignored.
  const configured = process.env.XDG_CONFIG_HOME ?? "";
  return join(isAbsolute(configured) ? configured : join(homedir(), ".config"), "countersign", "credentials.json");
}

/** A damaged file counts as none, so that signing in again repairs it. */
export async function loadCredentials(): Promise<Credentials | undefined> {
  try {
    return Credentials.safeParse(JSON.parse(await readFile(credentialsFile(), "utf8"))).data;
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

export async function saveCredentials(credentials: Credentials): Promise<void> {
  const file = credentialsFile();
  const next = `${file}.${randomUUID()}`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  try {
    await writeFile(next, `${JSON.stringify(credentials, null, 2)}\n`, { mode: 0o600, flag: "wx", flush: true });
    await rename(next, file);
  } finally {
    await rm(next, { force: true });
  }
}
