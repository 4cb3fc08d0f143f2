import { useMutation } from "@tanstack/react-query";
import { Outlet, useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef } from "react";
import { Navigation } from "./header/navigation.tsx";
import { useSession } from "./session/member.ts";
import { Button } from "./ui/button.tsx";
import { keepFocusIn } from "./ui/focus.ts";
import { Notice } from "./ui/notice.tsx";
import { Brand } from "./ui/splash.tsx";

export function Shell(): ReactNode {
  const { leave } = useSession();
  const signOut = useMutation({ mutationFn: leave });
  const main = useRef<HTMLElement>(null);
  const router = useRouter();
  useEffect(() => keepFocusIn(main.current as HTMLElement), []);
  // The link that was followed is gone or hidden, so the keyboard goes on from the start of the new page.
  useEffect(
    () =>
      router.subscribe("onResolved", ({ fromLocation, pathChanged }) => {
        const focused = document.activeElement;
        const isOnPage = main.current?.contains(focused) || focused?.closest("dialog");
        if (fromLocation && pathChanged && !isOnPage) main.current?.focus({ preventScroll: true });
      }),
    [router],
  );
  return (
    <>
      <header className="top">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          Skip to the content
        </button>
        <div className="top-inner">
          <Brand />
          <Navigation />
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
