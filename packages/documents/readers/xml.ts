import { Parser } from "saxen";

/** An element. Names have no prefix, since each program chooses its own. */
export interface XmlNode {
  name: string;
  attributes: Record<string, string | undefined>;
  children: XmlNode[];
  text: string;
}

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** Gives the root. Elements for which `take` gives true are left out, so that a large part fits in memory. */
export function parseXml(xml: string, take?: (node: XmlNode) => boolean): XmlNode {
  const top: XmlNode = { name: "", attributes: {}, children: [], text: "" };
  const open = [top];
  const current = (): XmlNode => open.at(-1) ?? top;
  const parser = new Parser();
  parser.on("openTag", (name, given, decode) => {
    const attributes: XmlNode["attributes"] = {};
    for (const [key, value] of Object.entries(given())) attributes[localName(key)] = decode(value);
    open.push({ name: localName(name), attributes, children: [], text: "" });
  });
  parser.on("closeTag", () => {
    const node = open.pop();
    if (node && !take?.(node)) current().children.push(node);
  });
  parser.on("text", (text, decode) => {
    current().text += decode(text);
  });
  parser.on("cdata", (text) => {
    current().text += text;
  });
  if (xml) parser.parse(xml);
  return top.children[0] ?? top;
}

export function child(node: XmlNode | undefined, ...path: string[]): XmlNode | undefined {
  return path.reduce((parent, name) => parent?.children.find((each) => each.name === name), node);
}

/** The outermost elements of these names below a node. */
export function descendants(node: XmlNode | undefined, ...names: string[]): XmlNode[] {
  return node?.children.flatMap((each) => (names.includes(each.name) ? each : descendants(each, ...names))) ?? [];
}

export function wordsIn(node: XmlNode): string {
  return descendants(node, "t", "delText")
    .map(({ text }) => text)
    .join("");
}

/** An `xsd:boolean`, or Word's `ST_OnOff`. */
export const isOn = (value: string | undefined): boolean => value === "1" || value === "true" || value === "on";
