import { child, descendants, isOn, type XmlNode } from "./xml.ts";

export const valueAt = (node: XmlNode | undefined, ...path: string[]): string | undefined =>
  child(node, ...path)?.attributes.val;

/** Whether a property such as `<w:strike/>` is there, and not turned off. */
export const isSet = (property: XmlNode | undefined): boolean => Boolean(property) && isOn(valueAt(property) ?? "on");

export class Styles {
  readonly #byId: Map<string | undefined, XmlNode>;
  readonly #normal: string;
  readonly #defaults: XmlNode | undefined;

  constructor(root: XmlNode | undefined) {
    const styles = descendants(root, "style");
    this.#byId = new Map(styles.map((style) => [style.attributes.styleId, style]));
    this.#normal =
      styles.find(({ attributes }) => attributes.type === "paragraph" && isOn(attributes.default))?.attributes
        .styleId ?? "Normal";
    this.#defaults = child(root, "docDefaults", "rPrDefault");
  }

  /** A style, and then those that it is based on. */
  chain(id: string | undefined): XmlNode[] {
    const styles: XmlNode[] = [];
    let style = id === undefined ? undefined : this.#byId.get(id);
    for (; style && !styles.includes(style); style = this.#byId.get(valueAt(style, "basedOn") ?? "")) {
      styles.push(style);
    }
    return styles;
  }

  ofParagraph(paragraph: XmlNode): XmlNode[] {
    return this.chain(valueAt(paragraph, "pPr", "pStyle") ?? this.#normal);
  }

  /** The properties that apply to a run, the strongest first. */
  layers(run: XmlNode, paragraph: XmlNode): XmlNode[] {
    return [run, ...this.chain(valueAt(run, "rPr", "rStyle")), ...this.ofParagraph(paragraph), this.#defaults].flatMap(
      (holder) => child(holder, "rPr") ?? [],
    );
  }

  /** ECMA-376 §17.7.3: a character style toggles its paragraph style's `strike`, and the run itself decides. */
  isStruck(run: XmlNode, paragraph: XmlNode): boolean {
    const first = (holders: XmlNode[]): XmlNode | undefined =>
      holders.map((holder) => child(holder, "rPr", "strike")).find(Boolean);
    const own = first([run]);
    const styled =
      isSet(first(this.chain(valueAt(run, "rPr", "rStyle")))) !== isSet(first(this.ofParagraph(paragraph)));
    return (own ? isSet(own) : styled) || isSet(propertyIn(this.layers(run, paragraph), "dstrike"));
  }

  /** From 1 to 6, or `undefined` for body text. */
  headingLevel(paragraph: XmlNode): number | undefined {
    const styles = this.ofParagraph(paragraph);
    const names = [valueAt(styles[0], "name"), valueAt(paragraph, "pPr", "pStyle")];
    if (names.some((name) => name?.toLowerCase() === "title")) return 1;
    const named = names.map((name) => /^heading ?([1-9])$/i.exec(name ?? "")?.[1]).find(Boolean);
    const outline = styles.map((style) => valueAt(style, "pPr", "outlineLvl")).find(Boolean);
    const level = Number(named ?? Number(outline) + 1);
    return level >= 1 && level <= 9 ? Math.min(level, 6) : undefined;
  }
}

export const propertyIn = (layers: XmlNode[], name: string): XmlNode | undefined =>
  layers.map((layer) => child(layer, name)).find(Boolean);
