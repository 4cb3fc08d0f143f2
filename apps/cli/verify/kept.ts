import { z } from "zod";
import { MAX_JSON_BODY_BYTES } from "#core";
import { Failure } from "../member/failure.ts";
import { readNamedFile } from "../member/files.ts";
import type { KeptCheckpoint } from "./verify.ts";

const Answer = z.object({ checkpoint: z.string() });
const Wrapped = z.union([z.object({ data: Answer }).transform(({ data }) => data), Answer]);

export async function readText(file: string): Promise<string> {
  return new TextDecoder().decode(await readNamedFile(file, MAX_JSON_BODY_BYTES)).trim();
}

/** A file holds a bare JWS, a webhook's body, or the answer of `GET /ledger/checkpoint`. */
async function readCheckpoint(file: string): Promise<KeptCheckpoint> {
  const text = await readText(file);
  try {
    return { file, jws: /^[\w-]+\.[\w-]+\.[\w-]+$/.test(text) ? text : Wrapped.parse(JSON.parse(text)).checkpoint };
  } catch {
    throw new Failure("invalid_input", `${file} holds no checkpoint: neither a JWS, nor JSON with data.checkpoint.`);
  }
}

export async function readCheckpoints(files: string[]): Promise<KeptCheckpoint[]> {
  const kept: KeptCheckpoint[] = [];
  for (const file of files) kept.push(await readCheckpoint(file));
  return kept;
}
