import type { WordPackage } from "./docx-package.ts";
import { valueAt } from "./docx-styles.ts";
import { formatNumber } from "./list-numbers.ts";
import { child, descendants, isOn, type XmlNode } from "./xml.ts";

/** Numbers footnotes and endnotes in the order of their marks. */
export class Notes {
  readonly referred = new Map<XmlNode, { part: string; mark: string }>();
  readonly #kinds;

  constructor(file: WordPackage) {
    const section = child(file.xml(file.main), "body", "sectPr");
    const kind = (name: string, format: string) => {
      const setting = (key: string): string | undefined =>
        valueAt(section, `${name}Pr`, key) ?? valueAt(file.part("settings"), `${name}Pr`, key);
      return {
        part: file.nameOf(`${name}s`),
        byId: new Map(descendants(file.part(`${name}s`), name).map((note) => [note.attributes.id, note])),
        format: setting("numFmt") ?? format,
        count: Number(setting("numStart") ?? 1) - 1,
      };
    };
    this.#kinds = { foot: kind("footnote", "decimal"), end: kind("endnote", "lowerRoman") };
  }

  /** A note with a mark of its own has that mark in its text, and takes no number. */
  readonly mark = ({ name, attributes }: XmlNode): string => {
    const kind = this.#kinds[name === "footnoteReference" ? "foot" : "end"];
    const note = kind.byId.get(attributes.id);
    const earlier = note && this.referred.get(note);
    if (earlier) return earlier.mark;
    const own = isOn(attributes.customMarkFollows);
    if (!own) kind.count += 1;
    const mark = own ? "" : `[${formatNumber(kind.count, kind.format) ?? kind.count}]`;
    if (note) this.referred.set(note, { part: kind.part, mark });
    return mark;
  };
}
