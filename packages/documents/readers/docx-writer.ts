import type { Notices } from "../notices.ts";
import type { Account } from "./docx-account.ts";
import { drawnFor, type Field, isPageNumber } from "./docx-fields.ts";
import { chartHtml, diagramHtml } from "./docx-graphics.ts";
import { equation } from "./docx-math.ts";
import { type ListItem, Numbering } from "./docx-numbering.ts";
import type { WordPackage } from "./docx-package.ts";
import { isSet, propertyIn, type Styles, valueAt } from "./docx-styles.ts";
import { inFont } from "./docx-symbols.ts";
import { showsPrompt, tableHtml } from "./docx-tables.ts";
import { escapeHtml, MARK } from "./html-page.ts";
import { noticeLeftOut, placeAfter } from "./left-out.ts";
import { child, descendants, isOn, type XmlNode } from "./xml.ts";

/** Stands for a page's number. It is a noncharacter, which no document holds. */
export const PAGE_NUMBER = "\ufdd0";

export interface Sources {
  file: WordPackage;
  styles: Styles;
  account: Account;
  notices: Notices;
  /** The mark of a footnote or an endnote. */
  noteMark(reference: XmlNode): string;
  /** The HTML of an embedded part, if it can be read. */
  chunk(name: string): string | undefined;
}

interface Context {
  part: string;
  /** In a page's header or footer. */
  margin?: boolean;
  prompt?: boolean;
  /** In a table's first row, where a template's prompts are the names of its columns. */
  firstRow?: boolean;
}

interface Block {
  html: string;
  item?: ListItem | undefined;
}

/** A paragraph that is being written, and the text boxes and the like that follow it. */
interface Line {
  paragraph: XmlNode;
  runs: { html: string; tags: string[] }[];
  after: string[];
}

const CHARACTERS = new Map(Object.entries({ tab: " ", ptab: " ", noBreakHyphen: "-" }));
const SHIFTS = new Map(Object.entries({ superscript: "sup", subscript: "sub" }));
const ASIDE = `span ${MARK.aside}`;

/** Nests each list item in the nearest one before it that has a lower level. */
function withLists(blocks: Block[]): string {
  const open: number[] = [];
  const closeAbove = (level: number): string =>
    "</li></ul>".repeat(open.splice(open.filter((each) => each <= level).length).length);
  const written = blocks.map(({ html, item }) => {
    const closed = closeAbove(item?.level ?? -1);
    if (!item) return closed + html;
    const sibling = open.at(-1) === item.level;
    if (!sibling) open.push(item.level);
    return `${closed}${sibling ? "</li>" : "<ul>"}<li${item.label ? ` ${MARK.label}="${escapeHtml(item.label)}"` : ""}>${html}`;
  });
  return written.join("") + closeAbove(-1);
}

const wrapped = ({ html, tags }: Line["runs"][number]): string =>
  tags.reduce(
    (inner, tag) => (tag === "prompt" ? `[not filled in: ${inner.trim()}]` : `<${tag}>${inner}</${tag.split(" ")[0]}>`),
    html,
  );

/** Writes WordprocessingML as plain HTML. It goes into every element that it does not know, to find the runs there. */
export class WordWriter {
  readonly #sources: Sources;
  readonly #numbering: Numbering;
  #fields: Field[] = [];
  /** The last words written, to say where something was left out. */
  #recent = "";

  constructor(sources: Sources) {
    this.#sources = sources;
    this.#numbering = new Numbering(sources.file.part("numbering"), sources.styles);
  }

  /** A body, a note, a header or a text box. No field reaches into it or out of it. */
  story(root: XmlNode, context: Context): string {
    const outer = this.#fields;
    this.#fields = [];
    const html = this.#blocks(root, context);
    this.#fields = outer;
    return html;
  }

  #leftOut(what: string, words?: string): void {
    noticeLeftOut(this.#sources.notices, what, placeAfter(this.#recent), words);
  }

  #blocks(parent: XmlNode, outer: Context): string {
    const { file, account, chunk } = this.#sources;
    const blocks: Block[] = [];
    let line: Line = { paragraph: parent, runs: [], after: [] };
    const end = (paragraph: XmlNode): void => {
      if (paragraph.name === "p" || line.runs.length + line.after.length > 0)
        blocks.push(...this.#paragraph({ ...line, paragraph }));
      line = { paragraph: parent, runs: [], after: [] };
    };
    const visit = (node: XmlNode, context: Context): void => {
      if (node.name === "p") {
        line.paragraph = node;
        this.#inline(node, line, context);
        // Once a tracked change removes a paragraph's mark, its text belongs to the next paragraph.
        if (descendants(child(node, "pPr", "rPr"), "del", "moveFrom").length === 0) end(node);
      } else if (node.name === "tbl") {
        end(parent);
        blocks.push({
          html: tableHtml(node, account, (cell, place) =>
            this.#blocks(cell, { ...context, ...place, prompt: context.prompt || place.prompt }),
          ),
        });
      } else if (node.name === "altChunk") {
        const name = file.target(context.part, node.attributes.id) ?? "";
        const html = chunk(name);
        account.settle(name);
        if (html === undefined) this.#leftOut(`The embedded part ${name}`);
        else blocks.push({ html: `<div>${html}</div>` });
      } else if (/^(r|oMath|oMathPara)$/.test(node.name)) this.#inline(node, line, context);
      else if (node.name !== "del" && node.name !== "moveFrom") {
        for (const each of node.children) visit(each, showsPrompt(node) ? { ...context, prompt: true } : context);
      }
    };
    for (const each of parent.children) visit(each, outer);
    end(parent);
    return withLists(blocks);
  }

  #paragraph({ paragraph, runs, after }: Line): Block[] {
    const { styles } = this.#sources;
    const html = runs.map(wrapped).join("");
    const blank = !html.replaceAll("<br>", "").trim();
    const counted = paragraph.name === "p" && !(blank && child(paragraph, "pPr", "sectPr"));
    const item = counted ? this.#numbering.next(paragraph) : undefined;
    if (item?.unknownFormat) this.#leftOut(`The form (${item.unknownFormat}) of a list's number`, item.label);
    this.#recent += " ";
    const rest = after.filter(Boolean).map((each) => ({ html: each }));
    const mark = child(paragraph, "pPr") ?? paragraph;
    if (blank && (!item?.label || isSet(child(mark, "rPr", "vanish")))) return rest;
    const level = styles.headingLevel(paragraph);
    // A number has the look of its paragraph's mark.
    const struck = item?.label && styles.isStruck(mark, paragraph);
    const label = item?.label ? `${wrapped({ html: escapeHtml(item.label), tags: struck ? ["s"] : [] })} ` : "";
    if (level) return [{ html: `<h${level}>${label}${html}</h${level}>` }, ...rest];
    return [item && !struck ? { html, item } : { html: `<p>${label}${html}</p>` }, ...rest];
  }

  #inline(node: XmlNode, line: Line, outer: Context, run: XmlNode = node): void {
    const { file, styles, account, noteMark } = this.#sources;
    const context = showsPrompt(node) ? { ...outer, prompt: true } : outer;
    const { name, attributes } = node;
    const write = (text: string, tags?: string[]): void => this.#write(text, run, line, context, tags);
    const related = (id: string | undefined): XmlNode | undefined => file.xml(file.target(context.part, id));
    if (/^(del|moveFrom|pPr|rPr|sdtPr)$/.test(name)) return;
    if (name === "t") {
      const font = propertyIn(styles.layers(run, line.paragraph), "rFonts")?.attributes.ascii;
      // Text before a field's result is part of its instruction, unless the field never ends.
      const field = this.#fields.findLast(({ inResult }) => !inResult);
      if (field) field.held.push(node);
      else write(inFont(account.take(node), font));
    } else if (CHARACTERS.has(name)) write(CHARACTERS.get(name) ?? "");
    else if (name === "br" || name === "cr") line.runs.push({ html: "<br>", tags: [] });
    else if (name === "sym") {
      const symbol = inFont(String.fromCharCode(Number.parseInt(attributes.char ?? "", 16)), attributes.font);
      if (/[\p{Co}\0]/u.test(symbol)) this.#leftOut(`A symbol in the font ${attributes.font}`);
      else write(symbol);
    } else if (name === "instrText") {
      const field = this.#fields.at(-1);
      if (field) field.instruction += node.text;
    } else if (name === "fldChar") this.#fieldMark(attributes.fldCharType, node, write, context);
    else if (name === "fldSimple") {
      this.#fieldMark("begin", node, write, context);
      this.#fieldMark("separate", node, write, context);
      for (const each of node.children) this.#inline(each, line, context);
      this.#fieldMark("end", node, write, context);
    } else if (name === "oMath" || name === "oMathPara")
      this.#write(equation(node, account.take), descendants(node, "r")[0] ?? run, line, context);
    else if (/^(foot|end)noteReference$/.test(name)) {
      const mark = noteMark(node);
      if (!isOn(attributes.customMarkFollows)) write(mark, [ASIDE]);
    } else if (name === "txbxContent") line.after.push(this.story(node, context));
    else if (name === "textpath" && attributes.string) line.after.push(`<p>${escapeHtml(attributes.string)}</p>`);
    else if (name === "chart") line.after.push(chartHtml(related(attributes.id), account.take));
    else if (name === "relIds") line.after.push(diagramHtml(related(attributes.dm), account.take));
    else if (/^(blip|imagedata)$/.test(name)) line.after.push(context.margin ? "" : "<img>");
    else if (/^(OLEObject|objectEmbed|objectLink|control|subDoc|contentPart)$/.test(name)) {
      this.#leftOut(`An embedded object (${attributes.ProgID ?? attributes.progId ?? attributes.name ?? name})`);
    } else {
      if (name === "rt") write("(");
      for (const each of node.children) this.#inline(each, line, context, name === "r" ? node : run);
      if (name === "rt") write(")");
      if (name === "p" && node !== line.paragraph) write(" ");
    }
  }

  #fieldMark(
    kind: string | undefined,
    node: XmlNode,
    write: (text: string, tags?: string[]) => void,
    { margin }: Context,
  ): void {
    if (kind === "begin") {
      this.#fields.push({
        begin: node,
        instruction: node.attributes.instr ?? "",
        inResult: false,
        shown: false,
        held: [],
      });
      return;
    }
    const field = kind === "end" ? this.#fields.pop() : this.#fields.at(-1);
    if (!field) return;
    field.inResult = true;
    if (kind !== "end") return;
    for (const text of field.held) this.#sources.account.settle(text);
    if (margin && isPageNumber(field.instruction)) write(PAGE_NUMBER);
    if (field.shown) return;
    const drawn = drawnFor(field);
    if (drawn === undefined) this.#leftOut("What a field shows", field.instruction);
    else
      write(drawn, /^\s*MACROBUTTON\s+(NoMacro|DoFieldClick)/i.test(field.instruction) ? ["prompt", ASIDE] : undefined);
  }

  #write(text: string, run: XmlNode, line: Line, context: Context, given?: string[]): void {
    if (!text) return;
    for (const field of this.#fields) field.shown ||= field.inResult;
    if (this.#fields.some(({ inResult, instruction }) => !inResult || (context.margin && isPageNumber(instruction))))
      return;
    const { styles } = this.#sources;
    const shift = SHIFTS.get(valueAt(propertyIn(styles.layers(run, line.paragraph), "vertAlign")) ?? "");
    const tags = given ?? [
      ...(shift ? [shift] : []),
      ...(styles.isStruck(run, line.paragraph) ? ["s"] : []),
      ...(context.prompt && !context.firstRow ? ["prompt", ASIDE] : []),
    ];
    this.#recent = (this.#recent + text).slice(-100);
    // Word splits a word into arbitrary runs.
    const last = line.runs.at(-1);
    if (last && String(last.tags) === String(tags)) last.html += escapeHtml(text);
    else line.runs.push({ html: escapeHtml(text), tags });
  }
}
