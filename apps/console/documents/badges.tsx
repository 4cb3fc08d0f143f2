import type { ReactNode } from "react";
import type { ListedDocument, Version } from "../api/shapes.ts";
import { Badge } from "../ui/badge.tsx";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";
import { count, Day } from "../ui/time.tsx";

/** In UTC, as in the server's checks. */
export const today = (): string => new Date().toISOString().slice(0, 10);

function State({ current, reviewDue }: ListedDocument): ReactNode {
  if (!current) return <Badge tone="bad">Missing</Badge>;
  if (current.empty) return <Badge tone="bad">Empty</Badge>;
  if (reviewDue && reviewDue < today()) return <Badge tone="warning">Overdue</Badge>;
  return current.asOfAssumed ? <Badge tone="warning">No date given</Badge> : <Badge tone="good">Current</Badge>;
}

export function AsOf({ asOf, asOfAssumed, reviewed }: Pick<Version, "asOf" | "asOfAssumed" | "reviewed">): ReactNode {
  return (
    <>
      <Day on={asOf} />
      {(asOfAssumed || reviewed) && <span className="aside"> ({asOfAssumed ? "assumed" : "reviewed"})</span>}
    </>
  );
}

/** That a file was kept unread is no fault, and its page says that it has no text. */
const faultsIn = (notices: Version["notices"] = []): Version["notices"] =>
  notices.filter(({ code }) => code !== "kept_unread");

export function DocumentBadges({ document }: { document: ListedDocument }): ReactNode {
  const notices = faultsIn(document.current?.notices).length;
  return (
    <span className="badges">
      <State {...document} />
      {notices > 0 && <Badge tone="warning">{count(notices, "notice")}</Badge>}
    </span>
  );
}

export function Notices({ notices }: Pick<Version, "notices">): ReactNode {
  if (faultsIn(notices).length === 0) return null;
  return (
    <Notice tone="warning" title="What a reviewer should know about this file">
      <ul className="plain-list">
        {notices.map(({ message, excerpt }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: two notices can be alike, and the list never changes.
          <li key={index}>
            <Text>{message}</Text>
            {excerpt && (
              <p className="comment">
                <Text>{excerpt}</Text>
              </p>
            )}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
