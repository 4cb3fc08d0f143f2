import { basename } from "node:path";
import { MIMEType } from "node:util";
import { TextDecoder } from "@exodus/bytes/encoding.js";
import type { Output, PackDocument, Structure } from "#api";
import { MAX_DOCUMENT_BYTES, sha256 } from "#core";
import type { Api } from "./api.ts";
import { Failure } from "./failure.ts";
import { readNamedFile, writeNamedFile } from "./files.ts";
import { signedIn } from "./sign-in/session.ts";
import { inertLine } from "./terminal/inert.ts";
import { table } from "./terminal/layout.ts";
import type { Answer } from "./terminal/print.ts";

export type Stored = Output<"PUT /documents/:slug">;

export interface UploadOptions {
  asOf?: string | undefined;
  asEvidence?: boolean;
  /** The document to add to the pack for this file. */
  adding?: Pick<PackDocument, "title" | "reviewDays"> | undefined;
  charset?: string;
}

const UNKNOWN_TYPE = "application/octet-stream";

export const dateText = ({ asOf, asOfAssumed, reviewed }: Pick<Stored, "asOf" | "asOfAssumed" | "reviewed">): string =>
  asOf + (asOfAssumed ? " (assumed)" : reviewed ? " (reviewed)" : "");

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /documents");
  const rows = items.map(({ slug, title, current, reviewDue, owner }) => [
    slug,
    String(current?.version ?? "missing"),
    current ? dateText(current) : "",
    reviewDue ?? "",
    owner ?? "",
    title,
  ]);
  const header = ["SLUG", "VERSION", "AS OF", "REVIEW DUE", "OWNER", "TITLE"];
  return { json: { items }, text: table(header, rows, "There are no documents.") };
}

export async function upload(
  api: Api,
  slug: string,
  file: string,
  { asOf, charset, asEvidence, adding }: UploadOptions,
): Promise<Stored> {
  const content = await readNamedFile(file, MAX_DOCUMENT_BYTES);
  // The server chooses the format from the file's name, so the CLI needs no list of formats.
  const type = new MIMEType(UNKNOWN_TYPE);
  if (charset) type.params.set("charset", charset);
  const [query, headers] = [
    { ...adding, filename: basename(file), asOf, asEvidence: asEvidence ? ("true" as const) : undefined },
    { "content-type": String(type) },
  ];
  return api.call("PUT /documents/:slug", { params: { slug }, query, headers, body: content });
}

export function noticeLines({ notices }: Pick<Stored, "notices">): string[] {
  return notices.map(({ message, excerpt }) =>
    inertLine(`Notice: ${message}${excerpt ? ` It says: "${excerpt}"` : ""}`),
  );
}

export async function put(slug: string, file: string, options: UploadOptions): Promise<Answer> {
  const stored = await upload(await signedIn(), slug, file, options);
  const version = `version ${stored.version} of ${slug}, as of ${dateText(stored)}`;
  const text = stored.created ? `Stored ${version}.` : `Nothing changed: these bytes are already ${version}.`;
  const isUndone =
    !stored.created && options.asOf !== undefined && (options.asOf !== stored.asOf || stored.asOfAssumed);
  const advice = isUndone ? [`To give it this date: countersign documents date ${slug} ${options.asOf}`] : [];
  return { json: stored, text: [text, ...advice, `SHA-256 ${stored.sha256}`, ...noticeLines(stored)].join("\n") };
}

interface ReviewOptions {
  asOf?: string;
  note: string;
  version?: string;
}

export async function review(slug: string, kind: "review" | "correction", options: ReviewOptions): Promise<Answer> {
  const { asOf = new Date().toISOString().slice(0, 10), note, version } = options;
  const body = { kind, asOf, note, version: version === undefined ? undefined : Number(version) };
  const json = await (await signedIn()).call("POST /documents/:slug/reviews", { params: { slug }, body });
  return { json, text: `Version ${json.version} of ${slug} is as of ${dateText(json)}.` };
}

/** Saves a change to the pack's list of documents, unless somebody else has changed the structure meanwhile. */
export async function changeDocuments(api: Api, change: (documents: PackDocument[]) => PackDocument[]): Promise<void> {
  const response = await api.send("GET /structure");
  const structure = (await response.json()) as Structure;
  const headers = { "if-match": response.headers.get("etag") ?? "*" };
  await api.call("PUT /structure", { headers, body: { ...structure, documents: change(structure.documents) } });
}

export async function setOwner(slug: string, owner: string | undefined, { none }: { none?: boolean }): Promise<Answer> {
  if (owner && none) throw new Failure("invalid_input", "Give an email address or --none, not both.");
  const api = await signedIn();
  const { owner: held } = await api.call("GET /documents/:slug", { params: { slug } });
  if (owner || none)
    await changeDocuments(api, (documents) => documents.map((one) => (one.slug === slug ? { ...one, owner } : one)));
  const now = none ? undefined : (owner?.toLowerCase() ?? held);
  return { json: { slug, owner: now ?? null }, text: now ? `${now} owns ${slug}.` : `${slug} has no owner.` };
}

function readable(bytes: Uint8Array, mediaType: string): string {
  if (!/^text\/|^application\/json/.test(mediaType)) {
    throw new Failure(
      "invalid_input",
      "This document is not text, so a terminal cannot show it. Save it with -o FILE.",
    );
  }
  const text = new TextDecoder(new MIMEType(mediaType).params.get("charset") ?? "utf-8").decode(bytes);
  return text.replaceAll("\r\n", "\n").replace(/\n$/, "");
}

export async function get(slug: string, { version, output }: { version?: string; output?: string }): Promise<Answer> {
  const response = await (await signedIn()).send("GET /documents/:slug/content", {
    params: { slug },
    query: { version },
  });
  const bytes = Buffer.from(await response.arrayBuffer());
  const mediaType = response.headers.get("content-type") ?? UNKNOWN_TYPE;
  const facts = { slug, mediaType, size: bytes.length, sha256: sha256(bytes) };
  if (output === undefined) {
    const text = process.stdout.isTTY ? readable(bytes, mediaType) : bytes;
    return { json: { ...facts, base64: bytes.toString("base64") }, text };
  }
  await writeNamedFile(output, bytes);
  return { json: { ...facts, file: output }, text: `Wrote ${bytes.length} bytes to ${output}.` };
}
