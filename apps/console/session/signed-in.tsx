import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { keepFresh, queries, queryOf } from "../api/queries.ts";
import type { Me } from "../api/shapes.ts";
import { SessionContext } from "./member.ts";
import { signOut } from "./tokens.ts";

/** Gives the pages their member, and keeps that member's roles up to date. */
export function SignedIn({ initially, children }: { initially: Me; children: ReactNode }): ReactNode {
  const { data: me } = useQuery({
    ...queryOf("GET /me"),
    initialData: initially,
    refetchOnMount: false,
    refetchInterval: keepFresh,
  });
  const roles = me.roles.join();
  const shown = useRef(roles);
  useEffect(() => {
    // What a member may see and do depends on their roles, so all that is on the page is read again.
    if (shown.current !== roles) void queries.invalidateQueries();
    shown.current = roles;
  }, [roles]);
  return <SessionContext value={{ me, leave: signOut }}>{children}</SessionContext>;
}
