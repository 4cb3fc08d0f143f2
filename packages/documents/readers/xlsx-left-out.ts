import { clip, type Notices } from "../notices.ts";
import type { Parts } from "./office.ts";
import type { RichText } from "./xlsx-cells.ts";
import { relationsOf } from "./xlsx-relations.ts";
import { child, descendants, parseXml, wordsIn, type XmlNode } from "./xml.ts";

/** Parts that describe the file, or copy what its cells or another file's hold. */
const NOT_CONTENT =
  /\.rels$|^(\[Content_Types\]|docProps\/|docMetadata\/|customXml\/|customUI\/|userCustomization\/|_xmlsignatures\/|\[trash\]|xl\/(theme|persons|tables|externalLinks|pivotCache|pivotTables|printerSettings|richData|webextensions|ctrlProps|activeX|media|model|customProperty|vbaProject|metadata|calcChain|connections|volatileDependencies|xmlMaps|attachedToolbars|jsaProject|commentsmeta|featurePropertyBag)|__MACOSX\/)/i;

/** Elements that hold formulas, settings or copies of cells' values. */
const NOT_TEXT = new Set(
  `f formula formula1 formula2 sqref id definedNames from to anchor lvl formatCode separator binary Fallback
  ClientData tableStyleId rPh fld authors dataValidations conditionalFormatting`.split(/\s+/),
);

const KINDS: Record<string, string> = {
  drawing: "A text box, shape or picture",
  vmlDrawing: "A control or text box",
  chartUserShapes: "A text box in a chart",
  chart: "A chart",
  chartEx: "A chart",
  diagramData: "A diagram",
  oleObject: "An embedded object",
  package: "An embedded file",
};

/** Parts that only say how something looks. A diagram's drawing repeats its data. */
const LOOKS =
  /^(image|hyperlink|printerSettings|themeOverride|chart(Color)?Style|diagram(Drawing|Layout|QuickStyle|Colors))$/;

/** Text in a form in which its spacing, letter case and symbols do not count. */
export const wordsKey = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");

function wellFormed(xml: string | undefined): XmlNode | undefined {
  try {
    return xml === undefined ? undefined : parseXml(xml);
  } catch {
    return undefined;
  }
}

/** A picture's description, if a person wrote it and it is long enough to be a sentence. */
const descriptionOf = ({ attributes: { descr = "" } }: XmlNode): string[] =>
  descr.length >= 40 && descr.includes(" ") && !/automatically generated|AI-generated|\.(png|jpe?g|gif)\b/i.test(descr)
    ? [descr]
    : [];

/** A page header without its codes, and without words that only number the pages. */
const headerWords = (codes: string): string =>
  codes
    .replace(/&"[^"]*"|&K[\w+-]{6}|&\d+|&[BIUESXYOH]/g, "")
    .replace(/((page|seite|página|pagina|p\.)\s*)?&P(\s*(of|von|de|sur|di|van|\/)\s*&N)?/gi, " ")
    .replace(/(printed( on)?:?\s*)&D/gi, " ")
    .replace(/&(.)/g, (_, code: string) => (code === "&" ? code : "LCR".includes(code) ? "\n" : " "));

/**
 * Compares the text of every part with what was served. It names only what is known not to be content, so a part or an
 * element of an unknown kind raises a notice.
 */
export class LeftOut {
  readonly #seen: Set<string>;
  /** Page headers and footers and the titles of charts. They are served after the sheets, each once. */
  readonly asides: string[] = [];

  /** `served` holds the `wordsKey` of each cell and of each sheet's name. `read` names the parts that gave them. */
  constructor(
    private readonly parts: Parts,
    private readonly strings: RichText[],
    private readonly served: Set<string>,
    private readonly notices: Notices,
    read: string[],
  ) {
    this.#seen = new Set(read);
  }

  #textsIn(node: XmlNode): string[] {
    if (NOT_TEXT.has(node.name)) return [];
    if (node.name === "cNvPr") return descriptionOf(node);
    if (node.name === "p" && child(node, "r"))
      return [
        descendants(node, "r", "br")
          .map((run) => wordsIn(run) || " ")
          .join(""),
      ];
    if (node.name === "c" && node.attributes.t === "s")
      return [this.strings[Number(child(node, "v")?.text)]?.value ?? ""];
    // A chart keeps a copy of the cells that it draws. Those of another workbook have its number in brackets.
    if (node.name.endsWith("Ref") && child(node, "f")?.text.includes("[") === false) return [];
    const isSetting = node.name !== "t" && node.name !== "v" && !/\p{L}/u.test(node.text);
    return [isSetting ? "" : node.text, ...node.children.flatMap((each) => this.#textsIn(each))];
  }

  #unserved(texts: string[]): string {
    const missing = new Set(
      texts.map((text) => text.trim()).filter((text) => text && !this.served.has(wordsKey(text))),
    );
    // A control's label is stored twice, and a footer is often the same on every sheet.
    for (const text of missing) this.served.add(wordsKey(text));
    return [...missing].join(" / ");
  }

  #compare(what: string, texts: string[]): void {
    this.notices.addWords("text_left_out", `${what} has text that is not served.`, this.#unserved(texts));
  }

  #serve(what: string, texts: string[]): void {
    const words = this.#unserved(texts);
    if (wordsKey(words)) this.asides.push(`${what}: ${words}`);
  }

  #comments(root: XmlNode, label: string, threaded: boolean): void {
    for (const comment of descendants(root, "comment", "threadedComment")) {
      const words = comment.name === "comment" ? wordsIn(comment) : (child(comment, "text")?.text ?? "");
      // Excel keeps a copy of each thread for its older versions.
      const author = child(root, "authors")?.children[Number(comment.attributes.authorId)]?.text;
      if (threaded && author?.startsWith("tc=")) continue;
      const message = `Cell ${clip(comment.attributes.ref ?? "", 12)} of ${label} has a comment. It is not served.`;
      this.notices.addWords("comment", message, words);
    }
  }

  #part(path: string, what: string, label?: string): void {
    const xml = this.parts.get(path);
    if (xml !== undefined && path.endsWith(".vml")) {
      // VML is often not well formed.
      const boxes = xml.split(/<\w+:textbox\b[^>]*(?<!\/)>/).slice(1);
      this.#compare(
        what,
        boxes.map((box) => (box.split(/<\/\w+:textbox>/)[0] ?? "").replace(/<[^<>]*>|&\w+;/g, " ")),
      );
      return;
    }
    const root = wellFormed(xml);
    const titles = descendants(root, "title").flatMap((title) => this.#textsIn(title));
    if (label) this.#serve(`Chart on ${label}`, titles);
    if (root) this.#compare(what, this.#textsIn(root));
    else this.notices.add("text_left_out", `${what} cannot be read. Any text in it is not served.`);
  }

  #related(path: string, label: string): void {
    const relations = relationsOf(this.parts, path);
    const threaded = relations.some(({ kind }) => kind === "threadedComment");
    for (const { kind, path: target } of relations) {
      if (this.#seen.has(target) || NOT_CONTENT.test(target)) continue;
      this.#seen.add(target);
      if (LOOKS.test(kind)) continue;
      if (kind === "comments" || kind === "threadedComment") {
        this.#comments(parseXml(this.parts.get(target) ?? ""), label, threaded);
      } else if (this.parts.has(target) || kind !== "vmlDrawing") {
        this.#part(
          target,
          `${KINDS[kind] ?? `The part "${clip(target, 80)}"`} on ${label}`,
          kind.startsWith("chart") ? label : undefined,
        );
      }
      this.#related(target, label);
    }
  }

  /** `root` is the sheet's XML without the cells that were served. */
  inSheet(path: string, label: string, root: XmlNode): void {
    this.#seen.add(path);
    const headers = descendants(root, "headerFooter").flatMap(({ children }) => children);
    for (const header of headers) {
      this.#serve(`Page ${header.name.endsWith("Footer") ? "footer" : "header"}`, headerWords(header.text).split("\n"));
      header.text = "";
    }
    this.#compare(`Outside its cells, ${label}`, this.#textsIn(root));
    this.#related(path, label);
  }

  /** The workbook's own part, and the parts that no sheet refers to. `names` are those of all the file's entries. */
  inRest(workbook: XmlNode, names: string[]): void {
    this.#compare("Outside its sheets, the workbook", this.#textsIn(workbook));
    for (const path of names) {
      if (this.#seen.has(path) || NOT_CONTENT.test(path) || /\/$|\.(png|jpe?g|gif|[ew]mf)$/i.test(path)) continue;
      if (/comments?\d*\.xml$/i.test(path)) this.#comments(parseXml(this.parts.get(path) ?? ""), "a sheet", false);
      else this.#part(path, `The part "${clip(path, 80)}"`);
    }
  }
}
