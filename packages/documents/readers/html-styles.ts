import { select } from "./html-page.ts";

export type Style = Map<string, string>;

type Declaration = [name: string, value: string];

function declarations(css: string): Declaration[] {
  return css.split(";").map((declaration) => {
    const [name = "", ...value] = declaration.toLowerCase().split(":");
    return [name.trim(), value.join(":").trim()];
  });
}

function specificity(selector: string): number {
  const count = (pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
  return count(/#/g) * 10_000 + count(/[.[:]/g) * 100 + count(/(^|[\s>+~])[a-z]/gi);
}

/** The rules of the page's own style sheets, one for each selector, the weakest first. */
export function rulesOf(page: Document): { selector: string; body: string }[] {
  return select(page, "style")
    .filter((sheet) => sheet.getAttribute("media") !== "print")
    .map(({ textContent }) => textContent)
    .join("\n")
    .replace(/\/\*.*?(\*\/|$)|<!--|-->|@(?:import|charset)[^;{]*;/gs, "")
    .replace(/@media\s+print[^{]*\{(?:[^{}]*\{[^{}]*\})*\s*\}/gi, "")
    .split("}")
    .flatMap((rule) => {
      const [selectors = "", body = ""] = rule.split("{").slice(-2);
      return selectors.split(/,(?![^(]{0,200}\))/).map((selector) => ({ selector: selector.trim(), body }));
    })
    .sort((a, b) => specificity(a.selector) - specificity(b.selector));
}

export function matching(page: Document, selector: string): Element[] {
  try {
    return selector ? select(page, selector) : [];
  } catch {
    // A browser too ignores a rule whose selector it cannot read.
    return [];
  }
}

/** Gives what the page's style sheets and an element's own `style` say of that element. */
export function stylesOf(page: Document): (element: Element) => Style {
  const sheets = new Map<Element, Declaration[]>();
  for (const { selector, body } of rulesOf(page)) {
    if (/::|:(before|after|hover|focus|active)/.test(selector)) continue;
    const given = declarations(body);
    for (const element of matching(page, selector)) sheets.set(element, [...(sheets.get(element) ?? []), ...given]);
  }
  return (element) => {
    const all = [...(sheets.get(element) ?? []), ...declarations(element.getAttribute("style") ?? "")];
    const important = all.filter(([, value]) => value.includes("!important"));
    return new Map(
      [...all, ...important].map(([name, value]) => [
        name.replace(/^(text-decoration)-line$|^(list-style)-type$/, "$1$2"),
        value.replace("!important", "").trim(),
      ]),
    );
  };
}
