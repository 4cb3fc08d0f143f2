import type { Notices } from "../notices.ts";
import type { WordPackage } from "./docx-package.ts";
import { isSet, propertyIn, type Styles, valueAt } from "./docx-styles.ts";
import { BLACK, blends, TINY_POINTS, WHITE } from "./legibility.ts";
import { child, descendants, wordsIn, type XmlNode } from "./xml.ts";

const UNKNOWN = "";

function fillOf(properties: XmlNode | undefined): string | undefined {
  const { fill, val, color } = child(properties, "shd")?.attributes ?? {};
  const colour = val === "solid" ? color : fill;
  return colour === "auto" ? undefined : colour;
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

const styleStrikes = (table: XmlNode, styles: Styles): boolean =>
  styles
    .chain(valueAt(table, "tblPr", "tblStyle"))
    .some((style) => descendants(style, "strike", "dstrike").some(isSet));

function concealment(run: XmlNode, paragraph: XmlNode, styles: Styles, background: string): string | undefined {
  const layers = styles.layers(run, paragraph);
  const property = (name: string): XmlNode | undefined => propertyIn(layers, name);
  if (isSet(property("vanish"))) return "marked as hidden";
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
    if (node.name === "del" || node.name === "moveFrom" || child(node, "trPr", "del")) {
      if (node.name !== "moveFrom" && wordsIn(node)) extend("deleted", wordsIn(node));
      return;
    }
    if (node.name === "tbl" && styleStrikes(node, styles)) {
      const message = "A table's style crosses out some or all of its text. The text is served as live.";
      notices.addWords("maybe_crossed_out", message, descendants(node, "p").map(wordsIn).join(" "));
    }
    const background = backgroundOf(node, styles, outer);
    if (node.name === "r" && child(node, "t")) extend(concealment(node, paragraph, styles, background), wordsIn(node));
    for (const each of node.children) visit(each, node.name === "p" ? node : paragraph, background);
    if (node.name === "p") extend(stretch.how === "deleted" ? undefined : stretch.how, " ");
  };
  visit(root, root, child(root, "background")?.attributes.color ?? WHITE);
  extend(undefined, "");
}

export function noticeHiddenInWord(file: WordPackage, parts: string[], styles: Styles, notices: Notices): void {
  for (const part of parts) {
    const root = file.xml(part);
    if (root) noticeRuns(root, styles, notices);
  }
  for (const comment of descendants(file.part("comments"), "comment")) {
    const words = descendants(comment, "p").map(wordsIn).join(" ");
    notices.addWords("comment", "The file holds a comment. It is not served.", words);
  }
}
