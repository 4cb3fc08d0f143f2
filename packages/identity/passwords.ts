import { randomUUID } from "node:crypto";
import { hash, verify } from "@node-rs/argon2";
import { z } from "zod";
import { MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS } from "#core";

export const newPassword = z
  .string()
  .min(MIN_PASSWORD_CHARS, `use at least ${MIN_PASSWORD_CHARS} characters`)
  .max(MAX_PASSWORD_CHARS, `use at most ${MAX_PASSWORD_CHARS} characters`);

/** Argon2id, the library's default, with 19 MiB and two passes. NFKC, because keyboards compose accents differently. */
export function hashPassword(password: string): Promise<string> {
  return hash(password.normalize("NFKC"), { memoryCost: 19_456, timeCost: 2, parallelism: 1 });
}

let decoy: Promise<string> | undefined;

/** Takes just as long when there is no account, so timing does not reveal which addresses have one. */
export async function passwordMatches(stored: string | null | undefined, password: string): Promise<boolean> {
  decoy ??= hashPassword(randomUUID());
  return (await verify(stored ?? (await decoy), password.normalize("NFKC"))) && Boolean(stored);
}
