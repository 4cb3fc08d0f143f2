import type { Notices } from "../notices.ts";
import { BLACK, blends, TINY_POINTS, WHITE } from "./legibility.ts";
import { type Parts, partsMatching } from "./office.ts";
import { child, descendants, isOn, parseXml, wordsIn, type XmlNode } from "./xml.ts";

export const WORD_TEXT_PARTS = /^word\/(document\d*|footnotes|endnotes)\.xml$/;

const UNKNOWN = "";

const valueAt = (node: XmlNode | undefined, ...path: string[]): string | undefined =>
  child(node, ...path)?.attributes.val;

function fillOf(properties: XmlNode | undefined): string | undefined {
  const { fill, val, color } = child(properties, "shd")?.attributes ?? {};
  const colour = val === "solid" ? color : fill;
  return colour === "auto" ? undefined : colour;
}

class Styles {
  readonly #byId: Map<string | undefined, XmlNode>;
  readonly defaults: XmlNode | undefined;

  constructor(xml: string) {
    const root = parseXml(xml);
    this.#byId = new Map(descendants(root, "style").map((style) => [style.attributes.styleId, style]));
    this.defaults = child(root, "docDefaults", "rPrDefault");
  }

  /** A style, and then those that it is based on. */
  chain(id: string | undefined): XmlNode[] {
    const styles: XmlNode[] = [];
    let style = id === undefined ? undefined : this.#byId.get(id);
    for (; style && !styles.includes(style); style = this.#byId.get(valueAt(style, "basedOn") ?? UNKNOWN)) {
      styles.push(style);
    }
    return styles;
  }
}

/** The colour behind a node's text. */
function backgroundOf(node: XmlNode, styles: Styles, outer: string): string {
  if (node.name === "txbxContent") return UNKNOWN;
  if (node.name === "tbl") {
    // A table's style can shade rows by rules that are not evaluated here, so the colour is then unknown.
    const chain = styles.chain(valueAt(node, "tblPr", "tblStyle"));
    const shaded = chain.flatMap((style) => descendants(style, "tcPr")).some(fillOf);
    return fillOf(child(node, "tblPr")) ?? (shaded ? UNKNOWN : outer);
  }
  if (node.name === "tc") return fillOf(child(node, "tcPr")) ?? outer;
  if (node.name !== "p") return outer;
  const holders = [node, ...styles.chain(valueAt(node, "pPr", "pStyle"))];
  return holders.map((holder) => fillOf(child(holder, "pPr"))).find(Boolean) ?? outer;
}

function concealment(run: XmlNode, paragraph: XmlNode, styles: Styles, background: string): string | undefined {
  const layers = [
    run,
    ...styles.chain(valueAt(run, "rPr", "rStyle")),
    ...styles.chain(valueAt(paragraph, "pPr", "pStyle") ?? "Normal"),
    styles.defaults,
  ].map((holder) => child(holder, "rPr"));
  const property = (name: string): XmlNode | undefined => layers.map((layer) => child(layer, name)).find(Boolean);
  const vanish = property("vanish");
  if (vanish && isOn(valueAt(vanish) ?? "on")) return "marked as hidden";
  if (Number(valueAt(property("sz"))) / 2 <= TINY_POINTS) return "too small to read";
  const highlight = valueAt(property("highlight")) ?? "none";
  const marker = highlight === "white" ? WHITE : highlight === "black" ? BLACK : UNKNOWN;
  const behind = highlight === "none" ? (layers.map(fillOf).find(Boolean) ?? background) : marker;
  return blends(valueAt(property("color")) ?? UNKNOWN, behind) ? "in the colour of its background" : undefined;
}

function noticeRuns(root: XmlNode, styles: Styles, notices: Notices): void {
  // Word splits a sentence into arbitrary runs, so adjacent runs that are hidden in the same way make one notice.
  let stretch: { how: string | undefined; words: string } = { how: undefined, words: "" };
  const extend = (how: string | undefined, words: string): void => {
    if (how !== stretch.how) {
      if (stretch.how === "deleted") {
        notices.addWords(
          "tracked_deletion",
          "A tracked deletion is still in the file. It is not served.",
          stretch.words,
        );
      } else if (stretch.how)
        notices.addWords("hidden_text", `Text is ${stretch.how}. A model reads it.`, stretch.words);
      stretch = { how, words: "" };
    }
    if (how) stretch.words += words;
  };
  const visit = (node: XmlNode, paragraph: XmlNode, outer: string): void => {
    // Skip `mc:Choice`: mammoth reads `mc:Fallback`, which holds the same text.
    if (node.name === "Choice") return;
    if (node.name === "del" || node.name === "moveFrom") {
      if (node.name === "del" && wordsIn(node)) extend("deleted", wordsIn(node));
      return;
    }
    const background = backgroundOf(node, styles, outer);
    if (node.name === "r" && child(node, "t")) extend(concealment(node, paragraph, styles, background), wordsIn(node));
    for (const each of node.children) visit(each, node.name === "p" ? node : paragraph, background);
    if (node.name === "p") extend(stretch.how === "deleted" ? undefined : stretch.how, " ");
  };
  visit(root, root, child(root, "background")?.attributes.color ?? WHITE);
  extend(undefined, "");
}

export function noticeHiddenInWord(parts: Parts, notices: Notices): void {
  const styles = new Styles(parts.get("word/styles.xml") ?? "");
  for (const xml of partsMatching(parts, WORD_TEXT_PARTS)) noticeRuns(parseXml(xml), styles, notices);
  for (const comment of descendants(parseXml(parts.get("word/comments.xml") ?? ""), "comment")) {
    const words = descendants(comment, "p").map(wordsIn).join(" ");
    notices.addWords("comment", "The file holds a comment. It is not served.", words);
  }
}
