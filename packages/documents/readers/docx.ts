import type { Notices } from "../notices.ts";
import type { Content } from "./content.ts";
import { Account } from "./docx-account.ts";
import { chunkHtml } from "./docx-chunks.ts";
import { noticeHiddenInWord } from "./docx-hidden.ts";
import { Notes } from "./docx-notes.ts";
import { WordPackage } from "./docx-package.ts";
import { isSet, Styles } from "./docx-styles.ts";
import { PAGE_NUMBER, WordWriter } from "./docx-writer.ts";
import { htmlToMarkdown, shownPage } from "./html.ts";
import { BLOCKS, escapeHtml, MARK, parseHtml, plainText } from "./html-page.ts";
import { child, descendants } from "./xml.ts";

/** "Page 3 of 9" is true of one page only. */
const PAGE_PHRASE = new RegExp(
  `(?:(?:\\b(?:P ?a ?g ?e|Seite|Página|Pagina|Side|Sida|Strona|Pg\\.?|p\\.)|[-–|]) ?:? ?)?${PAGE_NUMBER}(?: ?(?:/|\\p{L}{1,3}) ?${PAGE_NUMBER}| of \\d+)?(?: ?\\| ?P ?a ?g ?e| [-–]$)?`,
  "giu",
);

/** The headers and footers that some page shows. */
function marginsOf(file: WordPackage): { title: string; part: string }[] {
  const sections = descendants(file.xml(file.main), "sectPr");
  const unused = [
    !sections.some((section) => isSet(child(section, "titlePg"))) && "first",
    !isSet(child(file.part("settings"), "evenAndOddHeaders")) && "even",
  ];
  return ["header", "footer"].flatMap((kind) =>
    sections
      .flatMap((section) => descendants(section, `${kind}Reference`))
      .filter(({ attributes }) => !unused.includes(attributes.type ?? "default"))
      .map(({ attributes }) => ({ title: `Page ${kind}`, part: file.target(file.main, attributes.id) ?? "" })),
  );
}

/** A header's or footer's HTML as one line, without its page numbers. */
function marginLine(html: string): string {
  const line = html
    .replace(/<\/?(\w+)[^>]*>/g, (tag, name: string) => (BLOCKS.test(name.toUpperCase()) ? " " : tag))
    .replace(/\s+/g, " ")
    .trim()
    .replace(PAGE_PHRASE, "");
  return /[\p{L}\p{N}]/u.test(plainText(parseHtml(line).body)) ? line.trim() : "";
}

/** The whole file as plain HTML: its body, its notes, and then its headers and footers. */
function wordHtml(bytes: Uint8Array, notices: Notices, embedded: boolean): string {
  const file = new WordPackage(bytes);
  const styles = new Styles(file.part("styles"));
  const account = new Account();
  const notes = new Notes(file);
  const chunk = (name: string): string | undefined => {
    const content = file.bytes(name);
    if (!content) return undefined;
    if (/\.do[ct][xm]$/i.test(name)) return embedded ? undefined : wordHtml(content, notices, true);
    const html = chunkHtml(name, content);
    return html && shownPage(html, notices).body.innerHTML;
  };
  const writer = new WordWriter({ file, styles, account, notices, noteMark: notes.mark, chunk });
  const margins = marginsOf(file);
  const shownParts = [file.main, file.nameOf("footnotes"), file.nameOf("endnotes"), ...margins.map(({ part }) => part)];
  noticeHiddenInWord(file, [...new Set(shownParts)], styles, notices);

  const written = descendants(file.xml(file.main), "body").map((body) => writer.story(body, { part: file.main }));
  for (const [note, { part, mark }] of notes.referred) {
    written.push(writer.story(note, { part }).replace(/^(<p>)?/, `<p>${escapeHtml(mark)} `));
  }
  const lines = margins.flatMap(({ title, part }) => {
    const root = file.xml(part);
    const line = root && marginLine(writer.story(root, { part, margin: true }));
    return line ? `<p ${MARK.aside}>${title}: ${line}</p>` : [];
  });
  const html = [...written, ...new Set(lines)].join("");
  account.noticeRest(file, html, notices);
  return html;
}

export function readDocx(bytes: Uint8Array, notices: Notices): Content {
  return htmlToMarkdown(parseHtml(wordHtml(bytes, notices, false)), notices);
}
