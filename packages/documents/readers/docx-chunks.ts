import { TextDecoder } from "@exodus/bytes/encoding.js";
import { decodePart } from "./docx-package.ts";
import { escapeHtml } from "./html-page.ts";

function decoded(bytes: Uint8Array, labelled: string): string {
  const charset = /charset=["']?([\w-]+)/i.exec(labelled)?.[1];
  const marked = (bytes[0] ?? 0) >= 0xef;
  return charset && !marked ? new TextDecoder(charset, { fatal: true }).decode(bytes) : decodePart(bytes);
}

/** The page of a web archive (RFC 2557), if it has just one. */
function archivedPage(archive: string): string | undefined {
  const boundary = /boundary="?([^"\r\n;]+)/i.exec(archive)?.[1];
  const pages = (boundary ? archive.split(`--${boundary}`).slice(1) : [archive]).flatMap((part) => {
    const [, head = "", body = ""] = /^(.*?)\r?\n\r?\n(.*)$/s.exec(part) ?? [];
    return /content-type:\s*text\/html/i.test(head) ? { head, body } : [];
  });
  const [page] = pages;
  if (!page || pages.length > 1) return undefined;
  const { head, body } = page;
  if (/encoding:\s*base64/i.test(head)) return decoded(Buffer.from(body, "base64"), head);
  const plain = /encoding:\s*quoted-printable/i.test(head)
    ? body.replace(/=\r?\n|=([0-9a-f]{2})/gi, (_escape, hex?: string) =>
        hex ? String.fromCharCode(Number.parseInt(hex, 16)) : "",
      )
    : body;
  return decoded(Buffer.from(plain, "latin1"), head);
}

/** The HTML of a part that Word takes in on opening a file: a page, a web archive or plain text. */
export function chunkHtml(name: string, bytes: Uint8Array): string | undefined {
  const raw = Buffer.from(bytes).toString("latin1");
  try {
    if (/\.mht(ml)?$/i.test(name) || /^MIME-Version:/i.test(raw)) return archivedPage(raw);
    if (/\.txt$/i.test(name))
      return decodePart(bytes)
        .split(/\r?\n/)
        .map((line) => `<p>${escapeHtml(line)}</p>`)
        .join("");
    const page = /\.x?html?$/i.test(name) || /<(html|body)[\s>]/i.test(raw.slice(0, 1024));
    return page ? decoded(bytes, raw.slice(0, 1024)) : undefined;
  } catch {
    // Its charset is unknown or wrong, so it is reported as left out.
    return undefined;
  }
}
