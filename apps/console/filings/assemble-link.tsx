import type { ReactNode } from "react";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Go } from "../ui/go.tsx";
import { Icon } from "../ui/icon.tsx";

export function AssembleLink(): ReactNode {
  return (
    isAmong(useSession().me, AUTHORS) && (
      <Go to="drafts/new" className="button primary">
        <Icon name="plus" />
        Assemble a draft
      </Go>
    )
  );
}
