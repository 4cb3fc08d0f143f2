import { posix } from "node:path";
import { unreadable } from "./content.ts";
import { unpackBytes } from "./office.ts";
import { child, descendants, parseXml, type XmlNode } from "./xml.ts";

/** Parts that hold no text, or only as a copy of what another part has. They are not unpacked. */
const NO_TEXT =
  /\/$|\.(png|jpe?g|gif|bmp|tiff?|[ew]m[fz]|svg|wdp|webp|odttf|fntdata|bin|xls\w?)$|(^|\/)(media|embeddings|fonts)\//i;

/** Markup compatibility (ECMA-376 part 3): the branches hold the same content, and Word shows the first that it can. */
function keepOneBranch(node: XmlNode): boolean {
  if (node.name !== "AlternateContent") return false;
  const choice = child(node, "Choice");
  const fallback = child(node, "Fallback");
  const readable = descendants(choice, "t", "graphicData").length > 0;
  node.children = (readable || !fallback ? choice : fallback)?.children ?? [];
  return false;
}

/** A Word file's parts, and the relationships between them. */
export class WordPackage {
  readonly main: string;
  readonly #files: Map<string, Uint8Array>;
  readonly #parsed = new Map<string, XmlNode>();

  constructor(bytes: Uint8Array) {
    this.#files = unpackBytes(bytes, (name) => !NO_TEXT.test(name));
    const main = this.#related("", ({ Type }) => Type?.endsWith("/officeDocument")) ?? "word/document.xml";
    if (!child(this.xml(main), "body")) {
      throw unreadable(
        "The file is not a Word document. Give it the extension and type of what it is, or save it as .docx.",
      );
    }
    this.main = main;
  }

  get names(): string[] {
    return [...this.#files.keys()];
  }

  bytes(name: string | undefined): Uint8Array | undefined {
    return this.#files.get(name ?? "");
  }

  xml(name: string | undefined): XmlNode | undefined {
    const bytes = this.bytes(name);
    if (!name || !bytes) return undefined;
    const root = this.#parsed.get(name) ?? parseXml(decodePart(bytes), keepOneBranch);
    this.#parsed.set(name, root);
    return root;
  }

  /** The part that a relationship's id leads to. */
  target(from: string, id: string | undefined): string | undefined {
    return this.#related(from, ({ Id }) => Id === id);
  }

  /** The document's part of a kind, such as `styles`. */
  nameOf(kind: string): string {
    return this.#related(this.main, ({ Type }) => Type?.endsWith(`/${kind}`)) ?? `word/${kind}.xml`;
  }

  part(kind: string): XmlNode | undefined {
    return this.xml(this.nameOf(kind));
  }

  #related(from: string, wanted: (attributes: XmlNode["attributes"]) => unknown): string | undefined {
    const folder = posix.dirname(from);
    const all = this.xml(posix.join(folder, "_rels", `${posix.basename(from)}.rels`))?.children;
    const target = all?.find(({ attributes }) => wanted(attributes))?.attributes.Target;
    return target && posix.resolve("/", folder, target).slice(1);
  }
}

/** A part is UTF-8, or UTF-16 with a byte order mark. */
export function decodePart(bytes: Uint8Array): string {
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8").decode(bytes);
}
