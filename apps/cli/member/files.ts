import { readFile, stat, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { Failure } from "./failure.ts";

const CAUSES: Record<string, string> = {
  ENOENT: "there is no such file or folder. Check the path",
  ENOTDIR: "part of the path is not a folder. Check the path",
  EISDIR: "it is a folder. Name a file",
  EACCES: "you do not have permission. Check its owner and mode",
};

export function refuse(verb: string, path: string): (error: NodeJS.ErrnoException) => never {
  return ({ code = "", message }) => {
    throw new Failure("invalid_input", `Cannot ${verb} ${resolve(path)}: ${CAUSES[code] ?? message}.`);
  };
}

/** Reads a file that the person named. Its size is checked here, as the server would reset a huge upload. */
export async function readNamedFile(path: string, maxBytes: number): Promise<Buffer<ArrayBuffer>> {
  const { size } = await stat(path).catch(refuse("read", path));
  if (size > maxBytes) throw new Failure("too_large", `${path} is larger than the limit of ${maxBytes / 2 ** 20} MiB.`);
  return readFile(path).catch(refuse("read", path));
}

export function writeNamedFile(path: string, bytes: Uint8Array): Promise<void> {
  return writeFile(path, bytes).catch(refuse("write", path));
}
