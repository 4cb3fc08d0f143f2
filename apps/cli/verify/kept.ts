import { MAX_JSON_BODY_BYTES, Refusal } from "#core";
import { type KeptCheckpoint, parseCheckpoint } from "#verifier";
import { Failure } from "../member/failure.ts";
import { readNamedFile } from "../member/files.ts";

/** Reads a file that the auditor brings beside the bundle. */
export async function readAs<T>(parse: (file: string, bytes: Uint8Array) => T, file: string): Promise<T> {
  const bytes = await readNamedFile(file, MAX_JSON_BODY_BYTES);
  try {
    return parse(file, bytes);
  } catch (error) {
    throw error instanceof Refusal ? new Failure("invalid_input", error.message) : error;
  }
}

export const readCheckpoints = (files: string[]): Promise<KeptCheckpoint[]> =>
  Promise.all(files.map((file) => readAs(parseCheckpoint, file)));
