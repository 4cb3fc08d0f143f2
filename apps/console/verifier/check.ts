import { MAX_JSON_BODY_BYTES, Refusal } from "#core";
import { listZip, parseCheckpoint, parseConsistency, parseKeys, type Report, reportOf, verifyFiles } from "#verifier";

/** Large enough to be quick, and small enough that the page stays alive between two. */
const CHUNK_BYTES = 2 ** 20;

async function* chunksOf(file: File, start: number, end: number): AsyncGenerator<Uint8Array> {
  for (let at = start; at < Math.min(end, file.size); at += CHUNK_BYTES) {
    yield new Uint8Array(await file.slice(at, Math.min(at + CHUNK_BYTES, end)).arrayBuffer());
  }
}

async function readSmall(file: File): Promise<Uint8Array> {
  if (file.size <= MAX_JSON_BODY_BYTES) return new Uint8Array(await file.arrayBuffer());
  throw new Refusal("too_large", `${file.name} is larger than the limit of ${MAX_JSON_BODY_BYTES / 2 ** 20} MiB.`);
}

/** Checks the files that were chosen in the form. */
export async function check(form: FormData): Promise<Report> {
  // An input with no file gives one that has no name.
  const chosen = (field: string): File[] => (form.getAll(field) as File[]).filter(({ name }) => name);
  const readAs = <T>(parse: (file: string, bytes: Uint8Array) => T, field: string): Promise<T[]> =>
    Promise.all(chosen(field).map(async (file) => parse(file.name, await readSmall(file))));
  const [certificate] = chosen("certificate");
  const [[bundle], [keys]] = [chosen("bundle"), await readAs(parseKeys, "keys")];
  if (!bundle || !keys) throw new Refusal("invalid_input", "Choose a bundle and the public keys.");
  const files = listZip({ size: bundle.size, read: (start, end) => chunksOf(bundle, start, end) });
  const verdict = await verifyFiles(files, {
    keys,
    kept: await readAs(parseCheckpoint, "checkpoints"),
    consistency: await readAs(parseConsistency, "consistency"),
    certificate: certificate && (await readSmall(certificate)),
  });
  return reportOf(verdict, bundle.name);
}
