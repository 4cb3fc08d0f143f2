import { useMutation } from "@tanstack/react-query";
import { Link, Outlet } from "@tanstack/react-router";
import { type ReactNode, useRef } from "react";
import type { Role } from "#core";
import { useSession } from "./session/member.ts";
import { Button } from "./ui/button.tsx";
import { Notice } from "./ui/notice.tsx";
import { Brand } from "./ui/splash.tsx";
import { Text } from "./ui/text.tsx";

interface Destination {
  to: "/t/$tenant";
  label: string;
  /** Who is offered the link, if not everyone. It is the API that refuses the rest. */
  roles?: Role[];
}

const NAVIGATION: Destination[] = [{ to: "/t/$tenant", label: "Inbox" }];

export function Shell(): ReactNode {
  const { me, leave } = useSession();
  const signOut = useMutation({ mutationFn: leave });
  const main = useRef<HTMLElement>(null);
  const offered = NAVIGATION.filter(({ roles }) => roles?.some((role) => me.roles.includes(role)) ?? true);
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
              <Link key={to} to={to} params={{ tenant: me.tenant.slug }} activeOptions={{ exact: true }}>
                {label}
              </Link>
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
