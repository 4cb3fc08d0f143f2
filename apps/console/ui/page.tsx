import { type ReactNode, useEffect, useRef } from "react";
import { PageGuard } from "../saving/page-guard.tsx";
import { isFocusAdrift } from "./focus.ts";
import { OutOfDate } from "./out-of-date.tsx";
import { spellOut, Text } from "./text.tsx";

interface PageProps {
  title: string;
  /** Above the title, such as the way back. */
  before?: ReactNode;
  /** Beside the title: a state. */
  beside?: ReactNode;
  /** At the far end of the title's line. */
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, before, beside, actions, children }: PageProps): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${spellOut(title)} · Countersign`;
    // The link that led here has gone, and without this a screen reader would not notice the new page.
    if (isFocusAdrift()) heading.current?.focus({ preventScroll: true });
  }, [title]);
  return (
    <>
      <div className="page-head">
        {before}
        <div className="page-title">
          <h1 ref={heading} tabIndex={-1}>
            <Text>{title}</Text>
          </h1>
          {beside}
          {actions && <div className="actions">{actions}</div>}
        </div>
      </div>
      <div className="stack">
        <PageGuard />
        <OutOfDate />
        {children}
      </div>
    </>
  );
}
