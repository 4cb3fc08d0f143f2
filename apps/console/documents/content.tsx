import Papa from "papaparse";
import { createElement, memo, type NamedExoticComponent, type ReactNode, useState } from "react";
import type { Output } from "#api";
import { useUnchanging } from "../api/queries.ts";
import { elementsOf } from "../pack/elements.tsx";
import { faithfulTokens } from "../pack/parse.ts";
import { Button } from "../ui/button.tsx";
import { Loaded } from "../ui/states.tsx";
import { Marked, Verbatim } from "../ui/text.tsx";

type Part = Omit<Output<"GET /documents/:slug/text">, "version" | "header">;

const rowOf =
  (tag: "th" | "td") =>
  (cells: string[], key: number): ReactNode =>
    createElement("tr", { key }, ...cells.map((cell) => createElement(tag, null, <Marked>{cell}</Marked>)));

/** Text that does not parse cleanly is shown as it is. */
function Csv({ text, headed }: { text: string; headed: boolean }): ReactNode {
  const { data, errors } = Papa.parse<string[]>(text, { skipEmptyLines: true });
  if (errors.length > 0) return <Verbatim>{text}</Verbatim>;
  const headers = headed ? 1 : 0;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide table.
    <div className="scrolls" tabIndex={0}>
      <table>
        <thead>{data.slice(0, headers).map(rowOf("th"))}</thead>
        <tbody>{data.slice(headers).map(rowOf("td"))}</tbody>
      </table>
    </div>
  );
}

export const Rendered: NamedExoticComponent<Part & { header?: string }> = memo((part): ReactNode => {
  const { mediaType, header = "" } = part;
  const text = header + part.text;
  if (text.trim() === "")
    return <p className="aside">This file has no text to show. Download it to see what it holds.</p>;
  if (mediaType.startsWith("text/csv")) return <Csv text={text} headed={part.part === 1 || header !== ""} />;
  const tokens = mediaType.startsWith("text/markdown") && faithfulTokens(text);
  return tokens ? elementsOf(tokens, false) : <Verbatim>{text}</Verbatim>;
});

interface ContentProps {
  slug: string;
  version: number;
  reading: number;
  /** Shows every character, and takes none for markup. */
  isExact: boolean;
}

/** The text that a host would read. Links and images stay the words that they were written as. */
export function Content({ slug, version, reading, isExact }: ContentProps): ReactNode {
  const [part, setPart] = useState(1);
  return (
    <Loaded
      query={useUnchanging("GET /documents/:slug/text", { params: { slug }, query: { version, reading, part } })}
      noun="the text"
    >
      {(shown) => (
        <>
          {shown.parts > 1 && (
            <div className="actions">
              <Button disabled={part === 1} onClick={() => setPart(part - 1)}>
                Previous part
              </Button>
              <Button disabled={part === shown.parts} onClick={() => setPart(part + 1)}>
                Next part
              </Button>
              <span className="aside">
                Part {part} of {shown.parts}
              </span>
            </div>
          )}
          <div className="pack document">{isExact ? <Verbatim>{shown.text}</Verbatim> : <Rendered {...shown} />}</div>
        </>
      )}
    </Loaded>
  );
}
