import { isSet, valueAt } from "./docx-styles.ts";
import { child, type XmlNode } from "./xml.ts";

const grouped = (text: string): string => (/^([\p{L}\p{N}.]*|\([^()]*\))$/u.test(text) ? text : `(${text})`);

/** An equation on one line, much as Word's linear format writes it. `take` gives a text element's text. */
export function equation(node: XmlNode | undefined, take: (text: XmlNode) => string): string {
  if (!node || node.name === "del" || node.name.endsWith("Pr")) return "";
  if (node.name === "t") return take(node);
  const part = (name: string): string => equation(child(node, name), take);
  const each = (name?: string): string[] =>
    node.children.filter((inner) => !name || inner.name === name).map((inner) => equation(inner, take));
  const setting = (name: string): string | undefined => valueAt(node, `${node.name}Pr`, name);
  const script = (mark: string, name: string): string => (part(name) ? mark + grouped(part(name)) : "");
  const scripts = (): string => script("_", "sub") + script("^", "sup");
  switch (node.name) {
    case "f":
      return `${grouped(part("num"))}${setting("type") === "noBar" ? "¦" : "/"}${grouped(part("den"))} `;
    case "sSup":
    case "sSub":
    case "sSubSup":
      return `${grouped(part("e"))}${scripts()} `;
    case "sPre":
      return `${scripts()} ${part("e")}`;
    case "rad":
      return part("deg") && !isSet(child(node, "radPr", "degHide"))
        ? `${grouped(part("e"))}^(1/${grouped(part("deg"))})`
        : `√(${part("e")})`;
    case "d":
      return `${setting("begChr") ?? "("}${each("e")
        .join(setting("sepChr") ?? "|")
        .trim()}${setting("endChr") ?? ")"}`;
    case "nary":
      return `${setting("chr") ?? "∫"}${scripts()} ${part("e")}`;
    case "func":
      return `${part("fName")} ${part("e")}`;
    case "limLow":
    case "limUpp":
      return `${part("e")}${script(node.name === "limLow" ? "_" : "^", "lim")} `;
    case "acc":
      return grouped(part("e")) + (setting("chr") ?? "\u0302");
    case "bar":
      return `¯${grouped(part("e"))}`;
    case "m":
      return `[${each("mr").join("; ")}]`;
    case "mr":
      return each("e").join(", ");
    case "eqArr":
      return each("e").join("; ");
    case "oMathPara":
      return each("oMath").join("; ");
    case "r":
    case "box":
      return each().join("");
    default:
      return each().join("").trim();
  }
}
