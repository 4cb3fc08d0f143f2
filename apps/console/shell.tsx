import { useMutation } from "@tanstack/react-query";
import { Outlet } from "@tanstack/react-router";
import { type ReactNode, useRef } from "react";
import type { Role } from "#core";
import { useResource } from "./api/queries.ts";
import { ADMINS, AUDITORS, isAmong, useSession } from "./session/member.ts";
import { Button } from "./ui/button.tsx";
import { Go } from "./ui/go.tsx";
import { Notice } from "./ui/notice.tsx";
import { Brand } from "./ui/splash.tsx";
import { Text } from "./ui/text.tsx";

interface Destination {
  to: string;
  label: string;
  /** Who sees the link, if not everyone. The API enforces the roles. */
  roles?: Role[];
  /** The kit that must be on. */
  kit?: string;
}

const NAVIGATION: Destination[] = [
  { to: "", label: "Inbox" },
  { to: "documents", label: "Documents" },
  { to: "filings", label: "Filings" },
  { to: "workflows", label: "Workflows" },
  { to: "motions", label: "Motions", kit: "motions" },
  { to: "notes", label: "Notes", kit: "notes" },
  { to: "ledger", label: "Ledger", roles: AUDITORS },
  { to: "providers", label: "Providers", roles: AUDITORS },
  { to: "connect", label: "Connect a host" },
  { to: "settings", label: "Settings", roles: ADMINS },
  { to: "account", label: "Account" },
];

export function Shell(): ReactNode {
  const { me, leave } = useSession();
  const signOut = useMutation({ mutationFn: leave });
  const main = useRef<HTMLElement>(null);
  const kits = useResource("GET /kits").data?.items;
  const isOn = (kit: string): boolean => kits?.some(({ name, enabled }) => name === kit && enabled) ?? false;
  const offered = NAVIGATION.filter(({ roles, kit }) => (!roles || isAmong(me, roles)) && (!kit || isOn(kit)));
  return (
    <>
      <header className="top">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <div className="top-inner">
          <Brand />
          <nav aria-label="Console">
            {offered.map(({ to, label }) => (
              <Go key={to} to={to} exact={to === ""}>
                {label}
              </Go>
            ))}
          </nav>
          <p className="who">
            <Text>{me.name}</Text>
            <span className="aside">
              <Text>{me.tenant.name}</Text>
            </span>
          </p>
          <Button kind="quiet" busy={signOut.isPending} onClick={() => signOut.mutate()}>
            Sign out
          </Button>
        </div>
      </header>
      <main ref={main} className="content" tabIndex={-1}>
        {signOut.isError && (
          <Notice tone="bad" title="You may still be signed in" announce>
            <p>Check your connection, then sign out again.</p>
          </Notice>
        )}
        <Outlet />
      </main>
    </>
  );
}
