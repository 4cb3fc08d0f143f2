import { memo, type ReactNode, useState } from "react";
import { Card } from "../ui/card.tsx";
import { Icon } from "../ui/icon.tsx";
import { Notice } from "../ui/notice.tsx";
import { hasUnseen, Marked, Verbatim } from "../ui/text.tsx";
import { elementsOf } from "./elements.tsx";
import { type Passage, parsePack, splitByAuthor } from "./parse.ts";

function PassageView({ modelWritten, authorship = "", source, tokens }: Passage): ReactNode {
  const body = tokens ? elementsOf(tokens, modelWritten) : <Verbatim>{source}</Verbatim>;
  if (!modelWritten) return body;
  return (
    <figure className="written">
      <figcaption>
        <Icon name="quote" />
        <span>
          <strong>
            <Marked>{authorship}</Marked>
          </strong>
          , not checked by Countersign
        </span>
      </figcaption>
      <blockquote>{body}</blockquote>
    </figure>
  );
}

const Formatted = memo(({ content }: { content: string }) => (
  <div className="pack">
    {parsePack(content).map((passage) => (
      <PassageView key={passage.line} {...passage} />
    ))}
  </div>
));

/** Quoted lines keep their colour here too, since a long one wraps and its `>` scrolls out of sight. */
const Exact = memo(({ content }: { content: string }) => (
  <>
    <p className="aside">
      The shaded lines, which begin with &gt;, were not written by code. The first of each block says who wrote it.
    </p>
    <pre className="exact">
      {splitByAuthor(content).map(({ line, modelWritten, text }) => (
        <span key={line} className={modelWritten ? "quoted" : undefined}>
          <Marked>{text}</Marked>
        </span>
      ))}
    </pre>
  </>
));

/** A draft or a filing, formatted or as the exact text that its digest covers. */
export function Pack({ title, content, pdf }: { title: string; content: string; pdf?: ReactNode }): ReactNode {
  const [exact, setExact] = useState(false);
  const views = (
    <div className="segments">
      <button type="button" aria-pressed={!exact} onClick={() => setExact(false)}>
        Formatted
      </button>
      <button type="button" aria-pressed={exact} onClick={() => setExact(true)}>
        Exact text
      </button>
    </div>
  );
  return (
    <Card title={title} beside={views}>
      {hasUnseen(content) && (
        <Notice tone="warning" title="This text holds invisible or direction-changing characters">
          <p>Each is shown where it stands, as its highlighted code point.</p>
        </Notice>
      )}
      {pdf && <div className="actions">{pdf}</div>}
      {exact ? <Exact content={content} /> : <Formatted content={content} />}
    </Card>
  );
}
