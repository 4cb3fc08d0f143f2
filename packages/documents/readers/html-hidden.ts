import type { Notices } from "../notices.ts";
import { harmlessAmong } from "./comments.ts";
import { NEVER_TEXT, plainText, select } from "./html-page.ts";
import { type Style, stylesOf } from "./html-styles.ts";
import { BLACK, blends, TINY_POINTS, WHITE } from "./legibility.ts";

/** Six hex digits, or the value as it is when it is a colour that is not worked out here. */
function colourOf(value: string): string {
  if (value === "white") return WHITE;
  if (value === "black") return BLACK;
  if (/^#[0-9a-f]{3}$/.test(value)) return value.slice(1).replace(/./g, "$&$&");
  const rgb = /^rgba?\(\s*(\d+)[\s,]+(\d+)[\s,]+(\d+)[\s,/1]*\)$/.exec(value)?.slice(1);
  return rgb?.map((channel) => Number(channel).toString(16).padStart(2, "0")).join("") ?? value;
}

function isConcealed(style: Style): boolean {
  const number = (name: string): number => Number.parseFloat(style.get(name) ?? "");
  const size = style.get("font-size") ?? "";
  const points = number("font-size") * (size.endsWith("em") ? 12 : size.endsWith("%") ? 0.12 : 1);
  const collapsed = ["height", "max-height", "width", "max-width"].some((name) => number(name) <= 1);
  return (
    style.get("display") === "none" ||
    ["hidden", "collapse"].includes(style.get("visibility") ?? "") ||
    /^(transparent|rgba\(.*,\s*0\))$/.test(style.get("color") ?? "") ||
    number("opacity") < 0.05 ||
    /^rect\(([\s,]*[01](px)?){4}\s*\)$/.test(style.get("clip") ?? "") ||
    /^inset\((50|100)%\)$/.test(style.get("clip-path") ?? "") ||
    /scale[xy]?\(0[,)]/.test(style.get("transform") ?? "") ||
    points <= TINY_POINTS ||
    (collapsed && style.get("overflow") === "hidden") ||
    ["left", "top", "text-indent", "margin-left"].some((name) => number(name) <= -999)
  );
}

/** `comments` says what becomes of a comment: Markdown is served with its comments, and HTML without. */
export function noticeHiddenInHtml(page: Document, notices: Notices, comments: "served" | "dropped"): void {
  const styleOf = stylesOf(page);
  const harmless = harmlessAmong(select(page, "h1, h2, h3, h4, h5, h6").map((heading) => plainText(heading)));
  // Word keeps its settings and second copies of drawings in conditional comments.
  const matters = (words: string): boolean => !harmless(words) && !(comments === "dropped" && words.startsWith("[if "));
  const unserved = new Set<Node>(comments === "dropped" ? select(page, NEVER_TEXT) : []);
  const fate = comments === "served" ? "A model reads it." : "It is not served.";
  const visit = (node: Node, colour: string, background: string): void => {
    const words = node.nodeValue ?? "";
    if (node.nodeType === node.COMMENT_NODE && matters(words))
      notices.addWords("comment", `The file holds an HTML comment. ${fate}`, words);
    if (node.nodeType === node.TEXT_NODE && blends(colour, background)) {
      notices.addWords("hidden_text", "Text is in the colour of its background. A model reads it.", words);
    }
    if (unserved.has(node)) return;
    if (node.nodeType === node.ELEMENT_NODE) {
      const element = node as Element;
      const style = styleOf(element);
      const shut = node.nodeName === "DIALOG" && !element.hasAttribute("open");
      if (
        shut ||
        element.hasAttribute("hidden") ||
        /^(SCRIPT|STYLE|TEMPLATE)$/.test(node.nodeName) ||
        isConcealed(style)
      ) {
        notices.addWords("hidden_text", "An HTML element is hidden. A model reads it.", plainText(element));
        return;
      }
      const attribute = (name: string): string | undefined => element.getAttribute(name)?.toLowerCase();
      const behind = style.get("background-color") ?? style.get("background") ?? attribute("bgcolor");
      colour = colourOf(style.get("color") ?? attribute("color") ?? colour);
      if (behind && !["transparent", "none"].includes(behind)) background = colourOf(behind);
    }
    for (let next = node.firstChild; next; next = next.nextSibling) visit(next, colour, background);
  };
  visit(page, "", WHITE);
}
