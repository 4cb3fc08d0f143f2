import type { Token } from "markdown-it";
import { createElement, Fragment, type ReactNode } from "react";
import { readTrends } from "#api";
import { Marked, Verbatim } from "../ui/text.tsx";
import { Trends } from "./trends.tsx";

const PLAIN_TAGS = new Set(["p", "ul", "ol", "blockquote", "strong", "em", "s", "thead", "tbody", "tr", "th", "td"]);
/** The page has the h1, and the card that holds the pack an h2. */
const HEADING_OFFSET = 2;

function container({ type, tag, info, hidden }: Token, children: ReactNode[], modelWritten: boolean): ReactNode {
  const wrap = (name: string, props: object | null = null): ReactNode => createElement(name, props, children);
  if (type === "heading_open") {
    if (modelWritten) return wrap("p", { className: "written-heading" });
    return wrap(`h${Math.min(Number(tag.slice(1)) + HEADING_OFFSET, 6)}`);
  }
  // A browser would renumber the items, and the number is part of what was written.
  if (tag === "li") return wrap("li", { value: info || undefined });
  if (tag === "table") {
    return (
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide table.
      <div className="scrolls" tabIndex={0}>
        {wrap("table")}
      </div>
    );
  }
  return PLAIN_TAGS.has(tag) && !hidden ? wrap(tag) : children;
}

function leaf({ type, info, content, children }: Token, modelWritten: boolean): ReactNode {
  const trends = type === "fence" && !modelWritten && readTrends(info, content);
  if (trends) return <Trends trends={trends} />;
  switch (type) {
    case "inline":
      return elementsOf(children ?? [], modelWritten);
    case "softbreak":
      return "\n";
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "code_inline":
      return (
        <code>
          <Marked>{content}</Marked>
        </code>
      );
    case "fence":
    case "code_block":
      return (
        <div className="fence">
          {info && <Verbatim>{info}</Verbatim>}
          <Verbatim>{content}</Verbatim>
        </div>
      );
    default:
      return <Marked>{content}</Marked>;
  }
}

/** Tokens as React elements. No string becomes HTML, and no attribute comes from the text but a list item's number. */
export function elementsOf(tokens: Token[], modelWritten: boolean): ReactNode[] {
  const open: { token: Token; siblings: ReactNode[] }[] = [];
  let nodes: ReactNode[] = [];
  const add = (node: ReactNode): number => nodes.push(<Fragment key={nodes.length}>{node}</Fragment>);
  for (const token of tokens) {
    const parent = token.nesting < 0 ? open.pop() : undefined;
    if (token.nesting > 0) {
      open.push({ token, siblings: nodes });
      nodes = [];
    } else if (parent) {
      const node = container(parent.token, nodes, modelWritten);
      nodes = parent.siblings;
      add(node);
    } else {
      add(leaf(token, modelWritten));
    }
  }
  return nodes;
}
