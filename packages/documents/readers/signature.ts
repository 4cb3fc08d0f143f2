import { unreadable } from "./content.ts";

export type Container = "zip" | "pdf" | "text";

const COMPOUND_FILE = Buffer.from("d0cf11e0a1b11ae1", "hex");
// As bytes: on Node 20, a search for a UTF-16 string never returns when the buffer is not aligned.
const ENCRYPTED_STREAM = Buffer.from("EncryptedPackage", "utf16le");
const LOOKS: Record<Container, string> = { zip: "a Word, Excel or zip file", pdf: "a PDF", text: "something else" };

const view = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

/** Office keeps both its old formats and its locked files in a compound file, whatever their names say. */
export function refuseCompoundFile(bytes: Uint8Array): void {
  if (!view(bytes).subarray(0, COMPOUND_FILE.length).equals(COMPOUND_FILE)) return;
  throw unreadable(
    view(bytes).includes(ENCRYPTED_STREAM)
      ? "The Office file is locked with a password. Open it, save a copy with no password, and upload that."
      : "The file is in an old binary Office format (.doc or .xls). Open it, save it as .docx or .xlsx, and upload that.",
  );
}

export function requireContainer(bytes: Uint8Array, expected: Container, format: string): void {
  const head = view(bytes).toString("latin1", 0, 1024);
  // Readers of PDF allow rubbish before the header.
  const isPdf = expected === "pdf" ? head.includes("%PDF-") : head.startsWith("%PDF-");
  const found = head.startsWith("PK\x03\x04") ? "zip" : isPdf ? "pdf" : "text";
  if (found === expected) return;
  throw unreadable(
    `The file was sent as ${format}, but it is ${bytes.length > 0 ? LOOKS[found] : "empty"}. ` +
      `Give it the extension and type of what it is, or save it as ${format}.`,
  );
}
