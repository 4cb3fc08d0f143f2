import type { ReactNode } from "react";

// Controls, format and direction marks, fillers, private use, and every space but the ordinary one.
const UNSEEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc]/u;
// An emoji's colour selector (U+FE0F) is not marked, because its effect is visible.
const UNSEEN_RUNS = new RegExp(`((?!(?<=\\p{Extended_Pictographic})\\ufe0f)(?:${UNSEEN.source}){1,32})`, "gu");

const codePoints = (run: string): string =>
  [...run].map((unseen) => `U+${unseen.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`).join(" ");

export const hasUnseen = (text: string): boolean => text.search(UNSEEN_RUNS) >= 0;

/** For places that take no markup, such as the tab's title. */
export const spellOut = (text: string): string => text.replace(UNSEEN_RUNS, (run) => `[${codePoints(run)}]`);

/** Text with each character that could hide or reorder something replaced by its code point. */
export function Marked({ children }: { children: string }): ReactNode {
  return children.split(UNSEEN_RUNS).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of a string have no identity but their place.
      <mark key={index} className="unseen" title="Invisible or direction-changing">
        {codePoints(part)}
      </mark>
    ),
  );
}

/** Every string from the server is shown through this. It is isolated, so it cannot reorder the words around it. */
export function Text({ children }: { children: string }): ReactNode {
  return (
    <bdi>
      <Marked>{children}</Marked>
    </bdi>
  );
}

/** An id, a digest or a name in a program. It wraps, and is never cut short. */
export function Code({ children }: { children: string }): ReactNode {
  return (
    <code>
      <Text>{children}</Text>
    </code>
  );
}

/** Text with its own line breaks and spacing. */
export function Verbatim({ children }: { children: string }): ReactNode {
  return (
    <pre>
      <Marked>{children}</Marked>
    </pre>
  );
}
