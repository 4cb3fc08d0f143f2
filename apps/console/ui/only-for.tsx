import type { ReactNode } from "react";
import type { Role } from "#core";
import { isAmong, useSession } from "../session/member.ts";
import { Empty } from "./states.tsx";

/** For a page that a member without the role reached by its address. */
export function OnlyFor({ roles, children }: { roles: Role[]; children: ReactNode }): ReactNode {
  if (isAmong(useSession().me, roles)) return children;
  return (
    <Empty icon="info" title={`This page is for ${roles.map((role) => `${role}s`).join(" and ")}`}>
      Ask an admin if you need that role.
    </Empty>
  );
}
