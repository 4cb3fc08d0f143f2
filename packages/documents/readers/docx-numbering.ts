import { isSet, type Styles, valueAt } from "./docx-styles.ts";
import { inFont } from "./docx-symbols.ts";
import { formatNumber } from "./list-numbers.ts";
import { child, descendants, type XmlNode } from "./xml.ts";

export interface ListItem {
  level: number;
  /** The number that Word shows. A bullet has none. */
  label?: string;
  /** The name of a format that is not known, for which the label has Arabic digits. */
  unknownFormat?: string;
}

const LEVELS = [0, 1, 2, 3, 4, 5, 6, 7, 8];
/** Bullets that say something. */
const TICKS = /^[☐☑☒✓✔✗✘🗸🗹🗴🗵🗶🗷]$/u;

const byId = (root: XmlNode | undefined, name: string, id: string): Map<string | undefined, XmlNode> =>
  new Map(descendants(root, name).map((node) => [node.attributes[id], node]));

const atLevel = (parent: XmlNode | undefined, name: string, level: number): XmlNode | undefined =>
  parent?.children.find((each) => each.name === name && Number(each.attributes.ilvl ?? 0) === level);

/** Counts a document's numbered paragraphs as Word does (ECMA-376 §17.9). */
export class Numbering {
  readonly #styles: Styles;
  readonly #lists: Map<string | undefined, XmlNode>;
  readonly #definitions: Map<string | undefined, XmlNode>;
  /** Lists that share a definition share its counters. */
  readonly #counters = new Map<XmlNode, (number | undefined)[]>();
  readonly #restarted = new Set<XmlNode>();

  constructor(root: XmlNode | undefined, styles: Styles) {
    this.#styles = styles;
    this.#lists = byId(root, "num", "numId");
    this.#definitions = byId(root, "abstractNum", "abstractNumId");
  }

  #definitionOf(list: XmlNode | undefined): XmlNode | undefined {
    const own = this.#definitions.get(valueAt(list, "abstractNumId"));
    const link = valueAt(own, "numStyleLink");
    if (!link) return own;
    const linked = this.#lists.get(valueAt(this.#styles.chain(link)[0], "pPr", "numPr", "numId"));
    return (
      [...this.#definitions.values()].find((each) => valueAt(each, "styleLink") === link) ??
      this.#definitions.get(valueAt(linked, "abstractNumId"))
    );
  }

  /** Counts a paragraph, so call it once for each, in order. */
  next(paragraph: XmlNode): ListItem | undefined {
    const styles = this.#styles.ofParagraph(paragraph);
    const inherited = (name: string): string | undefined =>
      [paragraph, ...styles].map((holder) => valueAt(holder, "pPr", "numPr", name)).find(Boolean);
    const id = inherited("numId");
    const list = id === "0" ? undefined : this.#lists.get(id);
    const definition = this.#definitionOf(list);
    if (!definition) return undefined;
    const override = (level: number): XmlNode | undefined => atLevel(list, "lvlOverride", level);
    const levels = LEVELS.map((level) => child(override(level), "lvl") ?? atLevel(definition, "lvl", level));
    const ofStyle = styles
      .map(({ attributes }) => levels.findIndex((each) => valueAt(each, "pStyle") === attributes.styleId))
      .find((index) => index >= 0);
    const level = Number(valueAt(paragraph, "pPr", "numPr", "ilvl") ?? ofStyle ?? inherited("ilvl") ?? 0);
    const own = levels[level];
    if (!own) return undefined;

    const pattern = valueAt(own, "lvlText");
    const start = (at: number): number =>
      Number(valueAt(override(at), "startOverride") ?? valueAt(levels[at], "start") ?? (pattern === undefined ? 1 : 0));
    const counts = this.#counters.get(definition) ?? [];
    this.#counters.set(definition, counts);
    const restart = child(override(level), "startOverride");
    if (restart && !this.#restarted.has(restart)) {
      this.#restarted.add(restart);
      counts[level] = undefined;
    }
    counts[level] = (counts[level] ?? start(level) - 1) + 1;
    for (const other of LEVELS) {
      if (other < level) counts[other] ??= start(other);
      if (other > level && level < Number(valueAt(levels[other], "lvlRestart") ?? other)) counts[other] = undefined;
    }

    const item: ListItem = { level };
    if (valueAt(own, "numFmt") === "bullet") {
      const bullet = inFont(pattern ?? "", child(own, "rPr", "rFonts")?.attributes.ascii);
      return TICKS.test(bullet) ? { level, label: bullet } : item;
    }
    item.label = (pattern ?? `%${level + 1}.`)
      .replace(/%([1-9])/g, (_place, digit: string) => {
        const at = Number(digit) - 1;
        const number = counts[at] ?? start(at);
        const { val: given = "decimal", format: sample = "" } = descendants(levels[at], "numFmt")[0]?.attributes ?? {};
        if (given === "none" || given === "bullet") return "";
        const padded = /^0+1(?=,)/.exec(sample)?.[0];
        if (padded) return String(number).padStart(padded.length, "0");
        const shown = formatNumber(number, isSet(child(own, "isLgl")) && given !== "decimalZero" ? "decimal" : given);
        if (shown === undefined) item.unknownFormat = given;
        return shown ?? String(number);
      })
      .trim();
    return item.label ? item : undefined;
  }
}
