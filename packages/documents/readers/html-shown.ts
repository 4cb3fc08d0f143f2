import type { Notices } from "../notices.ts";
import { childrenOf, MARK, NEVER_TEXT, plainText, select } from "./html-page.ts";
import { matching, rulesOf, type Style, stylesOf } from "./html-styles.ts";
import { noticeLeftOut, placeInPage } from "./left-out.ts";
import { formatNumber } from "./list-numbers.ts";

const LIST_FORMATS = new Map(
  Object.entries({
    "1": "decimal",
    a: "lower-alpha",
    A: "upper-alpha",
    i: "lowerRoman",
    I: "upperRoman",
    "lower-latin": "lower-alpha",
    "upper-latin": "upper-alpha",
    "lower-roman": "lowerRoman",
    "upper-roman": "upperRoman",
    "decimal-leading-zero": "decimalZero",
  }),
);

function numberItems(list: Element, styleOf: (element: Element) => Style): void {
  const typeOf = (element: Element): string | undefined =>
    styleOf(element)
      .get("list-style")
      ?.replace(/\b(in|out)side\b/, "")
      .trim() ||
    element.getAttribute("type") ||
    undefined;
  const integer = (element: Element, name: string, otherwise: number): number => {
    const given = Number.parseInt(element.getAttribute(name) ?? "", 10);
    return Number.isNaN(given) ? otherwise : given;
  };
  const items = childrenOf(list, /^LI$/);
  const step = list.hasAttribute("reversed") ? -1 : 1;
  let number = integer(list, "start", step < 0 ? items.length : 1) - step;
  for (const item of items) {
    number = integer(item, "value", number + step);
    const type = typeOf(item) ?? typeOf(list) ?? (list.nodeName === "OL" ? "1" : "disc");
    const label = formatNumber(number, LIST_FORMATS.get(type) ?? type);
    if (label) item.setAttribute(MARK.label, `${label}.`);
    else if (list.nodeName === "OL" && !/none|disc|circle|square/.test(type))
      item.setAttribute(MARK.label, `${number}.`);
  }
}

/** What a form's control shows. A placeholder is a prompt, and no value. */
function valueOfControl(control: Element): string {
  if (control.nodeName === "SELECT") {
    const options = select(control, "option");
    const chosen = options.filter((option) => option.hasAttribute("selected"));
    const shown = chosen.length > 0 || control.hasAttribute("multiple") ? chosen : options.slice(0, 1);
    return shown
      .filter((option) => option.getAttribute("value") !== "")
      .map((option) => plainText(option))
      .join(", ");
  }
  const type = control.getAttribute("type")?.toLowerCase() ?? "";
  if (type === "checkbox" || type === "radio") return control.hasAttribute("checked") ? "☒" : "☐";
  return type === "hidden" || type === "password" ? "" : (control.getAttribute("value") ?? "");
}

/** MathML on one line. */
function formula(element: Element): string {
  if (/^annotation/.test(element.localName)) return "";
  const parts = childrenOf(element, /./).map(formula);
  const [first, second, third] = parts.map((part) => (/^[\p{L}\p{N}.]*$/u.test(part) ? part : `(${part})`));
  const forms: Record<string, string> = {
    mfrac: `${first}/${second}`,
    msup: `${first}^${second}`,
    msub: `${first}_${second}`,
    msubsup: `${first}_${second}^${third}`,
    munderover: `${first}_${second}^${third}`,
    msqrt: `√(${parts.join("")})`,
    mroot: `${first}^(1/${second})`,
    mfenced: `(${parts.join(", ")})`,
    mtr: `${parts.join(", ")}; `,
  };
  if (Object.hasOwn(forms, element.localName)) return forms[element.localName] ?? "";
  return parts.length > 0 ? parts.join("") : plainText(element).trim();
}

/** Text that a style sheet adds is put in the page. What needs a counter is reported. */
function addGeneratedText(page: Document, notices: Notices): void {
  const last = { before: new Map<Element, string>(), after: new Map<Element, string>() };
  for (const { selector, body } of rulesOf(page)) {
    const [, owner = "", side] = /^(.*?)::?(before|after|marker)$/s.exec(selector) ?? [];
    const content = /(?:^|[\s;])content\s*:((?:"[^"]*"|'[^']*'|[^;"'])*)/.exec(body)?.[1];
    if (!side || !content || /:(hover|focus|active)/.test(owner)) continue;
    for (const element of matching(page, owner)) last[side === "after" ? "after" : "before"].set(element, content);
  }
  const counted = new Set<string>();
  for (const [side, contents] of Object.entries(last)) {
    for (const [element, content] of contents) {
      if (/counters?\(/.test(content)) {
        if (!counted.has(content))
          noticeLeftOut(notices, "Numbering by a style sheet", placeInPage(element), plainText(element));
        counted.add(content);
        continue;
      }
      const text = [...content.matchAll(/url\([^)]*\)|"([^"]*)"|'([^']*)'/g)]
        .map(([, double, single]) => double ?? single ?? "")
        .join("")
        .replace(/\\([0-9a-f]{1,5}) ?/gi, (_escape, hex: string) => String.fromCodePoint(Number.parseInt(hex, 16)));
      // The rest is decoration: quotation marks, arrows and the glyphs of icon fonts.
      if (!/[\p{L}\p{N}✓✔✗✘☐☑☒]/u.test(text)) continue;
      element.insertBefore(page.createTextNode(text), side === "before" ? element.firstChild : null);
    }
  }
}

function noticeEmbedded(page: Document, notices: Notices): void {
  for (const element of select(page, "iframe, frame, object, embed, noscript, noframes, noembed")) {
    const words = plainText(element)
      .replace(/<[^<>]*>/g, " ")
      .trim();
    const source = ["srcdoc", "src", "data"].map((name) => element.getAttribute(name)).find(Boolean);
    const substitute = element.nodeName.startsWith("NO");
    if (substitute ? !words || /javascript|frames/i.test(words) : !words && !source) continue;
    noticeLeftOut(
      notices,
      `The content of an element <${element.localName}>`,
      placeInPage(element),
      words || source || "",
    );
  }
}

/** Rewrites a page so that its elements and marks alone say what a browser shows. */
export function applyAppearance(page: Document, notices: Notices): void {
  const styleOf = stylesOf(page);
  const shifted: [Element, string][] = [];
  for (const element of select(page, "*")) {
    for (const mark of Object.values(MARK)) element.removeAttribute(mark);
    const style = styleOf(element);
    if (style.get("text-decoration")?.includes("line-through")) element.setAttribute(MARK.struck, "");
    const shift = { super: "sup", sub: "sub" }[style.get("vertical-align") ?? ""];
    if (typeof shift === "string" && /^(SPAN|FONT|SMALL|A|B|I)$/.test(element.nodeName)) shifted.push([element, shift]);
  }
  for (const list of select(page, "ol, ul")) numberItems(list, styleOf);
  addGeneratedText(page, notices);
  noticeEmbedded(page, notices);
  for (const [element, name] of shifted) {
    const wrapper = page.createElement(name);
    element.replaceWith(wrapper);
    wrapper.appendChild(element);
  }
  for (const element of select(page, `${NEVER_TEXT}, datalist, svg desc, svg metadata`)) element.remove();
  for (const control of select(page, "input, select")) control.replaceWith(valueOfControl(control));
  for (const math of select(page, "math")) math.replaceWith(formula(math));
  for (const element of select(page, "svg text, summary, legend, button, textarea")) element.after(" ");
  for (const drawing of select(page, "svg")) drawing.after(page.createElement("img"));
}
