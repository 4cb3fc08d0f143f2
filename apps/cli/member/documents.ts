import { basename } from "node:path";
import { MIMEType } from "node:util";
import { TextDecoder } from "@exodus/bytes/encoding.js";
import type { Output } from "#api";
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
  asOf?: string;
  charset?: string;
}

const UNKNOWN_TYPE = "application/octet-stream";

export async function list(): Promise<Answer> {
  const items = await (await signedIn()).list("GET /documents");
  const rows = items.map(({ slug, title, current, reviewDue }) => [
    slug,
    String(current?.version ?? "missing"),
    current?.asOf ?? "",
    reviewDue ?? "",
    title,
  ]);
  const header = ["SLUG", "VERSION", "AS OF", "REVIEW DUE", "TITLE"];
  return { json: { items }, text: table(header, rows, "There are no documents.") };
}

export async function upload(api: Api, slug: string, file: string, { asOf, charset }: UploadOptions): Promise<Stored> {
  const content = await readNamedFile(file, MAX_DOCUMENT_BYTES);
  // The server chooses the format from the file's name, so the CLI needs no list of formats.
  const type = new MIMEType(UNKNOWN_TYPE);
  if (charset) type.params.set("charset", charset);
  const [query, headers] = [{ filename: basename(file), asOf }, { "content-type": String(type) }];
  return api.call("PUT /documents/:slug", { params: { slug }, query, headers, body: content });
}

export function noticeLines({ notices }: Pick<Stored, "notices">): string[] {
  return notices.map(({ message, excerpt }) =>
    inertLine(`Notice: ${message}${excerpt ? ` It says: "${excerpt}"` : ""}`),
  );
}

export async function put(slug: string, file: string, options: UploadOptions): Promise<Answer> {
  const stored = await upload(await signedIn(), slug, file, options);
  const version = `version ${stored.version} of ${slug}, as of ${stored.asOf}`;
  const text = stored.created ? `Stored ${version}.` : `Nothing changed: these bytes are already ${version}.`;
  return { json: stored, text: [text, `SHA-256 ${stored.sha256}`, ...noticeLines(stored)].join("\n") };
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
