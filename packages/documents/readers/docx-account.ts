import type { Notices } from "../notices.ts";
import type { WordPackage } from "./docx-package.ts";
import { noticeLeftOut, placeAfter } from "./left-out.ts";
import { child, type XmlNode } from "./xml.ts";

/** Settings, metadata, Word's stock of prompts, and SmartArt's second copy. Comments have a notice of their own. */
const NOT_CONTENT =
  /\.rels$|^\[|^mimetype$|^(docProps|docMetadata|customXml|customUI|_xmlsignatures|META-INF)\/|\/(theme|glossary|webextensions|activeX|ink|printerSettings)\/|\/(styles\w*|settings|webSettings|fontTable|numbering|people|comments\w*|intelligence\d*|vbaData|customizations|recipientData)\.xml$|\/(diagrams|charts)\/(drawing|layout|colors|quickStyle|style)\w*\.xml$/i;

/** Elements whose text is an instruction, a measure or a tracked deletion. */
const NOT_TEXT = new Set(
  "instrText delInstrText delText del moveFrom fldData binData posOffset align pctWidth pctHeight pctPosHOffset pctPosVOffset formatCode formulaRef sqref separator tableStyleId LinkType LockedField FieldCodes sdtPr extLst".split(
    " ",
  ),
);

const PLACES: [RegExp, string][] = [
  [/header\d*\.xml$/, "a page header"],
  [/footer\d*\.xml$/, "a page footer"],
  [/footnotes\.xml$/, "the footnotes"],
  [/endnotes\.xml$/, "the endnotes"],
  [/charts\//, "a chart"],
  [/diagrams\//, "a diagram"],
];

/** Records what was served of a Word file, in order to report all other text, whatever holds it. */
export class Account {
  readonly #served = new Set<XmlNode | string>();

  /** Gives an element's text, which then counts as served. */
  readonly take = (node: XmlNode): string => {
    this.#served.add(node);
    return node.text;
  };

  /** For an element or a part that is served in another way, or has its own notice. */
  settle(subject: XmlNode | string): void {
    this.#served.add(subject);
  }

  noticeRest(file: WordPackage, servedText: string, notices: Notices): void {
    for (const name of file.names) {
      if (NOT_CONTENT.test(name) || this.#served.has(name)) continue;
      if (/\.xml$/i.test(name)) this.#noticeIn(name, file, servedText, notices);
      else if (file.bytes(name)?.length) noticeLeftOut(notices, "The part", name);
    }
  }

  #noticeIn(name: string, file: WordPackage, servedText: string, notices: Notices): void {
    const place =
      name === file.main ? "the document" : (PLACES.find(([path]) => path.test(name))?.[1] ?? `the part ${name}`);
    let before = "";
    let lost = "";
    const report = (): void => {
      // A header that is not in use often repeats what is shown.
      const repeats = /header|footer/.test(place) ? servedText.includes(lost.trim()) : false;
      if (/[\p{L}\p{N}]/u.test(lost) && !repeats) {
        noticeLeftOut(notices, "Text", `in ${place}${before.trim() && `, ${placeAfter(before)},`}`, lost);
      }
      lost = "";
    };
    const visit = (node: XmlNode): void => {
      if (NOT_TEXT.has(node.name) || (node.name === "f" && place === "a chart") || child(node, "trPr", "del")) return;
      if (this.#served.has(node)) {
        if (node.text.trim()) report();
        before = (before + node.text).slice(-100);
        return;
      }
      if (node.name === "t") lost += node.text;
      else if (node.text.trim()) lost += ` ${node.text} `;
      for (const each of node.children) visit(each);
      if (node.name !== "p") return;
      before += " ";
      lost += " ";
    };
    const root = file.xml(name);
    if (root) visit(root);
    report();
  }
}
