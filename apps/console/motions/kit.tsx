import type { ReactNode } from "react";
import { useResource } from "../api/queries.ts";
import { Notice } from "../ui/notice.tsx";

/** What the kit stored can still be read while it is off. */
export function KitNotice(): ReactNode {
  const kits = useResource("GET /kits").data?.items;
  if (!kits?.some(({ name, enabled }) => name === "motions" && !enabled)) return null;
  return (
    <Notice tone="warning" title="The motions kit is off">
      <p>No motion can be committed or run, and no model set, until an admin turns it on under Settings.</p>
    </Notice>
  );
}
